// Figures and settings as people read them.

const BASES = ["measured", "report", "model"]; // the most trusted first
const BASIS_MEANINGS = {
  measured: "timed on the device",
  report: "estimated by the vendor's synthesis report",
  model: "estimated by whet's model",
};

const isEstimate = (basis) => basis !== "measured";
const basisClass = (basis) => (isEstimate(basis) ? `${basis} estimate` : basis);
const count = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${count(number)}\u00a0${noun}${number === 1 ? "" : "s"}`;
const figure = (number) => (number >= 99.95 ? count(Math.round(number)) : number.toPrecision(3));
const round = (number) =>
  number >= 1000 ? count(Math.round(number)) : `${+number.toPrecision(3)}`;
const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.0095 ? 1 : 0)}%`;
const byName = new Intl.Collator("en", {numeric: true}).compare;

function timeWords(seconds, digits = figure) {
  const units = ["s", "ms", "µs", "ns"];
  for (; seconds > 0 && seconds < 0.9995 && units.length > 1; seconds *= 1000) units.shift();
  return `${digits(seconds)}\u00a0${units[0]}`;
}

const approximately = (basis) => (isEstimate(basis) ? "≈\u202f" : "");
const basisTime = (seconds, basis) => approximately(basis) + timeWords(seconds);
const valueWords = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value));
const settingsWords = (pairs) =>
  pairs.map(([name, value]) => `${name}=${valueWords(value)}`).join(" ");

function speedWords({flops, bytes, basis}, seconds) {
  const [amount, unit] = flops > 0 ? [flops, "GFLOP/s"] : [bytes, "GB/s"];
  return `${approximately(basis)}${figure(amount / seconds / 1e9)} ${unit}`;
}

function rowWords(row) {
  const outcome = row.seconds ? basisTime(row.seconds, row.problem.basis) : row.status;
  return `${outcome} with ${settingsWords(row.knobs) || "no knobs"}`;
}
