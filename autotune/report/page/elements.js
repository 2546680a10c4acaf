// The parts that sections are built of. Strings only ever become text nodes and attributes.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat(3)) if (child) node.append(child);
  return node;
}

// `tag` may carry classes: "td.number".
function element(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = fill(document.createElement(name), attributes, children);
  node.classList.add(...classes);
  return node;
}

function show(parent, ...children) {
  parent.replaceChildren();
  parent.hidden = false;
  return fill(parent, {}, children);
}

const section = (name) => document.getElementById(name);
const note = (...children) => element("p.note", {}, children);
// A note of the page's own, in which commands stand between backticks.
const advice = (text) =>
  note(text.split("`").map((part, i) => (i % 2 ? element("code", {}, part) : part)));
const bar = (...children) => element("div.bar", {}, children);
const heading = (text) => element("h2", {tabindex: -1}, text);
const tag = (text, kind = "") => element("span.tag", {class: kind}, text);
const statusTag = (status) => tag(status.replace("_", " "), status === "ok" ? "" : "failed");
const scrolling = (label, child) =>
  element("div.scrolls", {tabindex: 0, role: "group", "aria-label": label}, child);

const card = (title, controls, ...children) =>
  element("div.card", {}, bar(element("h3", {}, title), controls), children);

const basisTag = (basis) =>
  element("span.tag", {class: basisClass(basis), title: BASIS_MEANINGS[basis]}, basis);

const timeText = (seconds, basis) =>
  element("span.time", {class: basisClass(basis)}, basisTime(seconds, basis));

const meter = (share, kind) =>
  element(
    "span.meter",
    {class: kind, "aria-hidden": true},
    element("i", {style: `width: ${100 * Math.min(share, 1)}%`}),
  );

const settingsText = (pairs) =>
  element(
    "code.settings",
    {},
    pairs.map(([name, value]) => [`${name}=`, element("b", {}, valueWords(value)), " "]),
  );

// `choices` are texts, and `choose` hears the index of one.
function chooser(label, choices, chosen, choose) {
  const select = element(
    "select",
    {change: () => choose(select.selectedIndex)},
    choices.map((text) => element("option", {}, text)),
  );
  select.selectedIndex = chosen;
  return element("label", {}, label, select);
}

// `search` hears the words typed, in lower case.
function searchBox(label, placeholder, search) {
  const input = () => {
    const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
    search(words);
  };
  const box = element("input", {type: "search", placeholder, "aria-label": label, input});
  return box;
}

// Hands `draw` one page of a long list at a time, so that the length costs nothing to lay out.
function pager(length, noun, draw, alwaysCounts = false) {
  let items = [],
    first = 0;
  const status = element("span.note", {role: "status"});
  const button = (text, step) => element("button", {type: "button", click: () => turn(step)}, text);
  const previous = button("Previous", -length),
    next = button("Next", length);
  const controls = bar(status, previous, next);

  function turn(step) {
    if (first + step >= 0 && first + step < items.length) first += step;
    const end = Math.min(first + length, items.length),
      isWhole = items.length <= length;
    status.textContent =
      (isWhole ? "" : `${count(first + 1)}–${count(end)} of `) + counted(items.length, noun);
    controls.hidden = isWhole && items.length > 0 && !alwaysCounts;
    previous.hidden = next.hidden = isWhole;
    previous.setAttribute("aria-disabled", first === 0);
    next.setAttribute("aria-disabled", end === items.length);
    draw(items.slice(first, end));
  }

  return {
    controls,
    list(all) {
      [items, first] = [all, 0];
      turn(0);
    },
  };
}
