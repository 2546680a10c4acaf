// The winner's source.

const LONGEST_COLOURED_SOURCE = 100000; // characters
const SOURCE_PARTS =
  /(\/\*[^]*?\*\/|\/\/.*|^ *![^$].*)|(^ *(?:#|!\$).*)|\b(for|while|if|else|return|do|end|then)\b/m;
const KERNEL_START = /^(int|void|extern "C"|(__)?kernel|__global__) .*\(/;

function colouredSource(source) {
  if (source.length > LONGEST_COLOURED_SOURCE) return source;
  const kinds = [null, "comment", "directive", "keyword"];
  return source
    .split(SOURCE_PARTS)
    .map((text, i) => text && (i % 4 ? element("span", {class: kinds[i % 4]}, text) : text));
}

// Helpers come first in a source, so the view starts at the kernel's own function.
function scrollToKernel({source}) {
  const view = document.querySelector(".source");
  if (!view) return;
  const line = source.split("\n").findIndex((text) => KERNEL_START.test(text));
  view.scrollTop = line * parseFloat(getComputedStyle(view).lineHeight);
}

function sourceCard({winner, source, wonFinals, isBoard}) {
  const missing =
    wonFinals || isBoard ? "Its source is not recorded" : "Its finals have not been held";
  const text =
    source &&
    element(
      "pre.source.scrolls",
      {tabindex: 0, role: "group", "aria-label": "Source"},
      colouredSource(source),
    );
  const select = () => getSelection().selectAllChildren(text);
  return card(
    "The winner's source",
    text && element("button", {type: "button", click: select}, "Select all"),
    settingsText(winner.knobs),
    text || advice(`${missing}; \`whet show\` prints the source.`),
  );
}
