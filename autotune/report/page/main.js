// Puts the page together.

function followTheme() {
  const button = section("theme"),
    system = matchMedia("(prefers-color-scheme: dark)");
  const darken = (isDark) =>
    button.setAttribute(
      "aria-pressed",
      String(document.documentElement.classList.toggle("dark", isDark)),
    );
  button.addEventListener("click", () => darken(button.getAttribute("aria-pressed") === "false"));
  system.addEventListener("change", () => darken(system.matches));
  darken(system.matches);
}

function summaryWords() {
  const distinct = (keyOf) => new Set(problems.map(keyOf)).size;
  const rows = problems.flatMap((problem) => problem.rows);
  const last = rows.reduce((day, row) => (row.recorded > day ? row.recorded : day), "");
  return (
    `${counted(rows.length, "result")} of ${counted(
      distinct((problem) => problem.kernel),
      "kernel",
    )} ` +
    `on ${counted(
      distinct((problem) => problem.device),
      "device",
    )}, recorded in ${results.title} ` +
    `up to ${last.slice(0, 10)}.`
  );
}

followTheme();
document.title = `whet report: ${results.title}`;
show(
  section("footer"),
  advice(
    `Written by whet ${results.version}. A winner here is the best on record; ` +
      "`whet best` tells whether it still stands for the kernel as it is now.",
  ),
);
if (problems.length) {
  show(section("summary"), summaryWords());
  for (const part of [showWinners, showSearch, showRooflines, showBoards, showFailures, showTable])
    part();
  drawCharts();
  addEventListener("resize", drawCharts);
} else {
  show(section("summary"), `No result in ${results.title} matches.`);
}
for (const link of document.querySelector("nav").querySelectorAll("a"))
  link.hidden = section(link.hash.slice(1)).hidden;
