// The winner of every problem, by kernel and sizes.

const SUBJECTS_PER_PAGE = 12;

function winnerCells(problem, leader) {
  const {winner, basis, roofline} = problem;
  if (!winner)
    return element(
      "td.note",
      {colspan: 4},
      `No valid winner among ${counted(problem.rows.length, "variant")}`,
    );
  const {seconds} = winner,
    under = (child) => element("span.under", {}, child);
  const speed =
    seconds && leader && meter(leader.winner.seconds / seconds, `under ${basisClass(basis)}`);
  return [
    element(
      "td.number",
      {},
      seconds ? timeText(seconds, basis) : "unknown",
      under(basisTag(basis)),
    ),
    element("td.number", {}, seconds && speedWords(problem, seconds), speed),
    element(
      "td.number",
      {},
      roofline && [
        approximately(basis) + percent(roofline.share),
        element("span.note.under", {}, `${roofline.limit}-bound`),
      ],
    ),
    element("td.wide", {}, settingsText(winner.knobs)),
  ];
}

// A bar gives the speed beside the fastest of the same basis, where there is another to compare.
function winnerRows(subject) {
  const title = element(
    "th",
    {colspan: 5, scope: "rowgroup"},
    subject[0].kernel,
    " ",
    settingsText(Object.entries(subject[0].sizes)),
  );
  const rows = groupBy(subject, (problem) => problem.basis).map((peers, place) =>
    peers.map((problem, i) => {
      const row = element(
        "tr",
        {class: place > 0 && i === 0 && "divides"},
        element("td.device", {}, problemLink(problem, problem.target), note(problem.place)),
        winnerCells(problem, peers[1]?.winner && peers[0]),
      );
      return Object.assign(row, {problem});
    }),
  );
  return element("tbody", {}, element("tr.group", {}, title), rows);
}

function showWinners() {
  const titles = {
    Target: "th",
    Time: "th.number",
    Speed: "th.number",
    Roofline: "th.number",
    Knobs: "th",
  };
  const head = element(
    "thead",
    {},
    element(
      "tr",
      {},
      Object.entries(titles).map(([text, kind]) => element(kind, {scope: "col"}, text)),
    ),
  );
  const table = element("table.rows");
  const markChosen = () => {
    for (const row of table.rows)
      row.setAttribute("aria-current", row.problem === selection.problem);
  };
  const pages = pager(SUBJECTS_PER_PAGE, "case", (subjects) => {
    show(table, head, subjects.map(winnerRows));
    markChosen();
  });
  const search = (words) => {
    const matches = (problem) => words.every((word) => problem.label.toLowerCase().includes(word));
    pages.list(groupBy(problems.filter(matches), (problem) => problem.subject));
  };
  const bases = BASES.filter((basis) => problems.some((problem) => problem.basis === basis));
  show(
    section("winners"),
    bar(heading("Winners"), searchBox("Filter the winners", "Kernel, size or device", search)),
    element("div.card.flush", {}, scrolling("Winners", table), pages.controls),
    note(
      bases.map((basis) => [basisTag(basis), ` ${BASIS_MEANINGS[basis]}. `]),
      bases.length > 1 && "Times are ranked only within one basis.",
    ),
  );
  search([]);
  selection.follow(markChosen);
}
