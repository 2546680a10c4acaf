// One problem, looked at closely.

const tile = (title, value, detail) =>
  element(
    "div.card",
    {},
    element("dt", {}, title),
    element("dd.figure", {}, value),
    element("dd.note", {}, detail),
  );

function timeTile({winner, basis, wonFinals}) {
  const parts = [BASIS_MEANINGS[basis]];
  if (winner.low) parts[0] = `95% interval ${timeWords(winner.low)} to ${timeWords(winner.high)}`;
  if (winner.low && !wonFinals) parts.push("no finals yet");
  if (winner.transfer) parts.push(`${basisTime(winner.transfer, basis)} more for transfers`);
  return tile(["Winner ", basisTag(basis)], timeText(winner.seconds, basis), parts.join("; "));
}

function tiles(problem) {
  const {winner, roofline, referenceSeconds, basis, rows, failed} = problem,
    seconds = winner?.seconds;
  const reference =
    problem.reference === "algorithm" ? "the unscheduled formula" : "the first variant";
  const stale = rows.filter((row) => !row.current).length;
  const spent = rows.reduce((sum, row) => sum + row.spent, 0);
  return element(
    "dl.tiles",
    {},
    seconds && timeTile(problem),
    seconds &&
      tile(
        "Speed",
        speedWords(problem, seconds),
        problem.flops > 0 && speedWords({...problem, flops: 0}, seconds),
      ),
    roofline &&
      tile(
        "Of the roofline",
        approximately(basis) + percent(roofline.share),
        `limited by ${roofline.limit}, at ${timeWords(roofline.seconds)}`,
      ),
    seconds &&
      referenceSeconds > 0 &&
      !isEstimate(basis) &&
      tile(
        "Gain",
        `${figure(referenceSeconds / seconds)}×`,
        `over ${reference}, at ${timeWords(referenceSeconds)}`,
      ),
    tile(
      "Variants",
      count(rows.length),
      [
        spent > 0 && `in ${timeWords(spent)}`,
        `${count(failed.length)} failed`,
        stale > 0 && `${count(stale)} stale`,
      ]
        .filter(Boolean)
        .join(", "),
    ),
  );
}

function showSearch() {
  const picker = chooser(
    "Problem",
    problems.map((problem) => problem.label),
    0,
    (index) => selection.choose(problems[index]),
  );
  const figures = element("div"),
    cards = element("div.cards");
  show(section("search"), bar(heading("Search"), picker), figures, cards);
  selection.follow((problem) => {
    picker.control.selectedIndex = problem.index;
    show(figures, tiles(problem));
    show(
      cards,
      problem.timed.length > 0 && [progressCard(problem), knobCards(problem)],
      problem.winner && sourceCard(problem),
    );
    scrollToKernel(problem);
  });
}
