// Uses the report of results.sql as a reader would, and leaves its verdict in the page.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const text = (node) => node.textContent.replace(/\s+/g, " ").trim();
const texts = (selector) => all(selector).map(text);
const button = (root, words) => all(`${root} button`).find((node) => text(node) === words);
const faults = [];

function check(what, found, wanted) {
  const agrees =
    wanted instanceof RegExp
      ? wanted.test(found)
      : JSON.stringify(found) === JSON.stringify(wanted);
  if (!agrees) faults.push(`${what}: ${JSON.stringify(found)}`);
}

function choose(select, words) {
  select.selectedIndex = [...select.options].findIndex((option) => option.text.includes(words));
  select.dispatchEvent(new Event("change"));
}

function type(root, words) {
  one(`${root} input`).value = words;
  one(`${root} input`).dispatchEvent(new Event("input"));
}

function press(chart, key) {
  chart.dispatchEvent(new KeyboardEvent("keydown", {key}));
  return text(chart.nextElementSibling);
}

function readWinners() {
  check("winners, with the faster estimate last", texts("#winners .time"), [
    "1.00 ms",
    "4.40 ms",
    "≈ 100 µs",
  ]);
  const [measured, , estimated] = all("#winners .time").map((node) => getComputedStyle(node));
  check(
    "an estimate looks different",
    [measured.color !== estimated.color, measured.fontStyle, estimated.fontStyle],
    [true, "normal", "italic"],
  );
  check("a problem with no winner", text(one("#winners")), /No valid winner among 1 variant/);
  type("#winners", "CARD");
  check("filtered winners", texts("#winners .link"), ["fpga:card"]);
  type("#winners", "");
}

function readSearch() {
  all("#winners .link")
    .find((link) => link.title.includes("Processor"))
    .click();
  check("the focus follows", text(document.activeElement), "Search");
  check("figures", texts("#search .figure").slice(0, 4), [
    "4.40 ms",
    "22.7 GFLOP/s",
    "45%",
    "22.7×",
  ]);
  check("the curve's start", press(one("#search .chart"), "Home"), /^20.8 ms with noise=0 tile=8/);
  check(
    "the curve's end, not the stale result",
    press(one("#search .chart"), "End"),
    /^4.40 ms .* tile=2 unroll=1/,
  );
  check(
    "knobs by weight",
    texts(".importance > :not(.meter)"),
    /^tile=2,99%,unroll=1,(1|0\.\d)%,noise=0,0(\.\d)?%$/,
  );
  check("the heat map", texts(".heat tr:nth-child(2) > *"), ["2", "4.40 ms", "4.80 ms", "5.20 ms"]);
  choose(all("#search .card select")[1], "unroll");
  check("the heat map, turned", texts(".heat tr:first-child th"), ["", "2", "4", "8", "16"]);
  check(
    "the source",
    text(one(".source")),
    'for (;;) puts("</scr' + 'ipt><img src=x>"); /* the winner */',
  );
}

function readCharts() {
  check(
    "the roofline",
    press(one("#rooflines .chart"), "Home"),
    /45% of its roofline, limited by compute/,
  );
  check(
    "missing limits",
    text(one("#rooflines > .note")),
    /limits for 2 winners have not been measured/,
  );
  choose(all("#boards select")[1], "DSPs");
  const front = ["Home", "ArrowRight", "ArrowRight"].map((key) =>
    press(one("#boards .chart"), key),
  );
  check(
    "the front",
    front.map((words) => words.match(/units=\d/)[0]),
    ["units=1", "units=4", "units=4"],
  );
  check(
    "every mark has a place",
    all("path").filter((path) => /NaN|Infinity/.test(path.getAttribute("d"))).length,
    0,
  );
}

function readTable(rows) {
  const status = () => text(one("#table [role=status]")),
    count = (number) => number.toLocaleString("en-US");
  check("failures", texts("#failures summary b"), [count(rows / 10), "1"]);
  check("all rows", status(), `1–20 of ${count(rows + 6)} results`);
  button("#table", "Next").click();
  check("the next page", text(one("#table tbody td")), "21");
  button("#table", "Time").click();
  check("the fastest first", texts("#table .time").slice(0, 3), ["1.00 µs", "1.00 ms", "4.40 ms"]);
  type("#table", "units");
  check("estimates among themselves", texts("#table .time"), ["≈ 100 µs", "≈ 400 µs", "≈ 500 µs"]);
  type("#table", "");
  button("#table", "Time").click();
  check("the slowest first", text(one("#table .time")), "41.6 ms");
  button("#table", "Knobs").click();
  type("#table", "tile=1");
  check("a knob's value is matched whole", status(), "0 results");
  type("#table", "processor tile=16");
  check("a filter", status(), `1–20 of ${count(rows / 4)} results`);
  choose(one("#table select"), "crashed");
  check("and a status", status(), `1–20 of ${count(rows / 20)} results`);
}

function readOddTexts() {
  choose(one("#search select"), "onerror");
  check("names stay text", text(one("#failures")), /<\/pre><script>window.obeyed=1/);
  check("nothing was obeyed", [window.obeyed, all("img").length], [undefined, 0]);
}

function readPage() {
  const colour = () => getComputedStyle(document.body).backgroundColor;
  const before = colour();
  check(
    "the system's theme",
    one("#theme").ariaPressed,
    `${matchMedia("(prefers-color-scheme: dark)").matches}`,
  );
  one("#theme").click();
  check("the other theme", colour() !== before, true);
  check("no wider than the window", document.documentElement.scrollWidth <= innerWidth, true);
  check("few elements, however many rows", all("*").length < 3000, true);
  const isNamed = (node) => node.ariaLabel || node.labels?.length || node.textContent;
  check(
    "controls without a name",
    all("button, select, input, [tabindex='0']").filter((node) => !isNamed(node)).length,
    0,
  );
}

try {
  const rows = Number(location.search.slice(1));
  for (const read of [readWinners, readSearch, readCharts, readPage, readTable, readOddTexts])
    read(rows);
} catch (error) {
  faults.push(error.stack);
}
document.body.textContent = faults.length
  ? faults.map((fault) => `\nfault: ${fault}`).join("")
  : "all is well";
