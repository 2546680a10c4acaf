// Failures, grouped by their reasons.

const REASONS_PER_PAGE = 10,
  MOST_EXAMPLES = 3;

const firstLine = (text) => text.split("\n", 1)[0];

function failureExamples(rows) {
  const examples = groupBy(rows, (row) => row.problem).slice(0, MOST_EXAMPLES);
  return element(
    "div",
    {},
    examples.map(([row, ...others]) => [
      element(
        "p",
        {},
        problemLink(row.problem, `${row.problem.subject} on ${row.problem.target}`),
        " ",
        settingsText(row.knobs),
        others.length > 0 && element("span.note", {}, `and ${count(others.length)} more`),
      ),
      element("pre.message", {}, row.message),
    ]),
  );
}

const failureGroup = (rows) =>
  element(
    "details",
    {},
    element(
      "summary",
      {},
      element("b", {}, count(rows.length)),
      statusTag(rows[0].status),
      element("span.reason", {}, firstLine(rows[0].message)),
    ),
    failureExamples(rows),
  );

function showFailures() {
  const failed = problems.flatMap((problem) => problem.failed);
  if (!failed.length) return;
  // Messages that differ only in their numbers give one reason.
  const reason = (row) => row.status + firstLine(row.message).replace(/[-+]?\d[\d.e+-]*/g, "");
  const list = element("div");
  const pages = pager(REASONS_PER_PAGE, "reason", (groups) => show(list, groups.map(failureGroup)));
  const scope = scopeChooser((problem) =>
    pages.list(
      groupBy(problem?.failed ?? failed, reason).sort((one, other) => other.length - one.length),
    ),
  );
  show(
    section("failures"),
    bar(heading("Failures"), scope),
    element("div.card.flush", {}, list, pages.controls),
  );
}
