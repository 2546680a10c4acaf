// Every result, to sort and to filter.

const ROWS_PER_PAGE = 20;

// Texts are put in order once, as comparing them is slow and most rows share theirs.
function ranksOf(things, wordsOf) {
  const sorted = [...new Set(things)].sort((one, other) => byName(wordsOf(one), wordsOf(other)));
  return new Map(sorted.map((thing, rank) => [thing, rank]));
}

function inOrderOf(rows, thingOf, wordsOf = String) {
  const ranks = ranksOf(rows.map(thingOf), wordsOf);
  return (row) => ranks.get(thingOf(row));
}

function sortByKey(rows, keyOf, direction) {
  const keys = rows.map(keyOf),
    order = rows.map((_, i) => i);
  return order.sort((one, other) => direction * (keys[one] - keys[other])).map((i) => rows[i]);
}

// Either way round, each basis keeps to itself and rows without a time come last.
const sortByTime = (rows, direction) =>
  [
    BASES.map((basis) =>
      sortByKey(
        rows.filter((row) => row.seconds && row.problem.basis === basis),
        (row) => row.seconds,
        direction,
      ),
    ),
    rows.filter((row) => !row.seconds),
  ].flat(2);

function sortByKnobs(rows, direction) {
  const ranks = ranksOf(results.shared.filter(Array.isArray), (setting) =>
    settingsWords([setting]),
  );
  return [...rows].sort((one, other) => {
    const i = one.knobs.findIndex((setting, k) => setting !== other.knobs[k]);
    if (i < 0) return direction * (one.knobs.length - other.knobs.length);
    return direction * (ranks.get(one.knobs[i]) - (ranks.get(other.knobs[i]) ?? -1));
  });
}

const sortByText = (thingOf, wordsOf) => (rows, direction) =>
  sortByKey(rows, inOrderOf(rows, thingOf, wordsOf), direction);

function remarksOn(row) {
  const counts = Object.entries(row.counters ?? {}).map(
    ([name, value]) => `${name}: ${value ?? "missing"}`,
  );
  return [firstLine(row.message) || row.limit, ...counts].filter(Boolean).join("; ");
}

const TABLE_COLUMNS = [
  {
    title: "No.",
    kind: ".number",
    sort: (rows, direction) => sortByKey(rows, (row) => row.id, direction),
    cell: (row) => element("span.note", {title: row.recorded}, String(row.id)),
  },
  {
    title: "Kernel",
    kind: "",
    sort: sortByText((row) => row.problem.subject),
    cell: ({problem}) => [problemLink(problem, problem.kernel), note(problem.sizesWords)],
  },
  {
    title: "Target",
    kind: "",
    sort: sortByText(
      (row) => row.problem,
      ({target, place}) => `${target} ${place}`,
    ),
    cell: ({problem}) => element("span", {title: problem.place}, problem.target),
  },
  {
    title: "Status",
    kind: "",
    sort: sortByText((row) => row.status),
    cell: (row) => [
      row === row.problem.winner ? tag("winner", "winner") : statusTag(row.status),
      !row.current && [" ", tag("stale")],
    ],
  },
  {
    title: "Time",
    kind: ".number",
    sort: sortByTime,
    cell: ({seconds, problem}) =>
      seconds && [timeText(seconds, problem.basis), " ", basisTag(problem.basis)],
  },
  {
    title: "Knobs",
    kind: ".wide",
    sort: sortByKnobs,
    cell: (row) => [settingsText(row.knobs), remarksOn(row) && note(remarksOn(row))],
  },
];

// A word with '=' must be a whole knob or size, so that lanes=1 does not find lanes=16. Any other
// may be part of any text. Each distinct text is searched once.
function rowMatcher(word) {
  const known = new Map();
  const holds = (thing, wordsOf) => {
    if (!known.has(thing)) {
      const text = wordsOf(thing).toLowerCase();
      known.set(thing, /=./.test(word) ? text.split(" ").includes(word) : text.includes(word));
    }
    return known.get(thing);
  };
  const [labelOf, settingOf] = [(problem) => problem.label, (setting) => settingsWords([setting])];
  return (row) =>
    holds(row.problem, labelOf) ||
    row.knobs.some((setting) => holds(setting, settingOf)) ||
    holds(row.status, String) ||
    holds(row.message, String) ||
    holds(row.limit, String);
}

function showTable() {
  const all = problems.flatMap((problem) => problem.rows),
    body = element("tbody");
  const statuses = [...new Set(all.map((row) => row.status))].sort();
  const view = {sorted: TABLE_COLUMNS[0].sort(all, 1), words: []};
  const pages = pager(
    ROWS_PER_PAGE,
    "result",
    (rows) =>
      show(
        body,
        rows.map((row) =>
          element(
            "tr",
            {},
            TABLE_COLUMNS.map(({kind, cell}) => element(`td${kind}`, {}, cell(row))),
          ),
        ),
      ),
    true,
  );

  function update(changes) {
    const {sorted, words, status, problem} = Object.assign(view, changes),
      matchers = words.map(rowMatcher);
    pages.list(
      sorted.filter(
        (row) =>
          (!problem || row.problem === problem) &&
          (!status || row.status === status) &&
          matchers.every((matches) => matches(row)),
      ),
    );
  }

  const titles = TABLE_COLUMNS.map((column, i) => {
    const click = () => {
      const direction = titles[i].getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const title of titles) title.removeAttribute("aria-sort");
      titles[i].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
      update({sorted: column.sort(all, direction)});
    };
    return element(
      `th${column.kind}`,
      {scope: "col", "aria-sort": i === 0 && "ascending"},
      element("button.plain", {type: "button", click}, column.title),
    );
  });

  show(
    section("table"),
    bar(
      heading("All results"),
      searchBox("Filter the results", "Words, or knob=value", (words) => update({words})),
      chooser("Status", ["any", ...statuses], 0, (index) => update({status: statuses[index - 1]})),
      scopeChooser((problem) => update({problem})),
    ),
    element(
      "div.card.flush",
      {},
      scrolling(
        "Results",
        element("table.rows", {}, element("thead", {}, element("tr", {}, titles)), body),
      ),
      pages.controls,
    ),
  );
}
