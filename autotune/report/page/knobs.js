// Which knobs matter, alone and in pairs.

const MOST_HEAT_VALUES = 16; // of one knob; beyond it, those that reached the best times are kept

const byValue = ([, one], [, other]) =>
  typeof one === "number" && typeof other === "number"
    ? one - other
    : byName(valueWords(one), valueWords(other));

// The share of the variance of log time that a knob's values explain, less what as many groups
// would explain by chance (omega squared).
function explainedShare(groups) {
  const total = (part) => groups.reduce((sum, group) => sum + part(group), 0);
  const rows = total((group) => group.rows),
    floor = total((group) => group.sum) ** 2 / rows;
  const all = total((group) => group.squares) - floor;
  const between = total((group) => group.sum ** 2 / group.rows) - floor;
  if (rows === groups.length || all < 1e-9) return all < 1e-9 ? 0 : 1;
  const noise = (all - between) / (rows - groups.length);
  return Math.max(0, (between - (groups.length - 1) * noise) / (all + noise));
}

// The knobs that were timed with more than one value, the weightiest first.
function weighKnobs(problem) {
  const groups = new Map(),
    origin = problem.timed[0].seconds;
  for (const row of problem.timed) {
    const cost = Math.log(row.seconds / origin);
    for (const setting of row.knobs) {
      if (!groups.has(setting))
        groups.set(setting, {setting, rows: 0, sum: 0, squares: 0, best: Infinity});
      const group = groups.get(setting);
      group.rows++;
      group.sum += cost;
      group.squares += cost * cost;
      group.best = Math.min(group.best, row.seconds);
    }
  }
  return groupBy(groups.values(), (group) => group.setting[0])
    .filter((values) => values.length > 1)
    .map((values) => ({
      name: values[0].setting[0],
      share: explainedShare(values),
      ranking: values.sort((one, other) => one.best - other.best).map((group) => group.setting),
    }))
    .sort((one, other) => other.share - one.share);
}

function importanceCard(problem, knobs) {
  const lines = knobs.map(({name, share, ranking}) => [
    element("span", {}, settingsText([[name, ranking[0][1]]])),
    meter(share, basisClass(problem.basis)),
    element("span.number", {}, percent(share)),
  ]);
  return card(
    "Which knobs matter",
    null,
    element("div.shares.importance", {}, lines),
    note(
      `Each knob with its best value, and the share of the spread in time that it explains ` +
        `alone, among ${counted(problem.timed.length, "variant")}. A search dwells on what ` +
        `is fast, so knobs that it changed together share the credit.`,
    ),
  );
}

function heatCell(rows, problem, [least, most]) {
  if (!rows) return element("td.untried", {title: "Not tried", "aria-label": "Not tried"}, "·");
  const timed = rows.filter((row) => row.seconds > 0);
  if (!timed.length) return element("td.failed", {title: rows[0].message}, "failed");
  const best = timed.reduce((one, other) => (other.seconds < one.seconds ? other : one));
  const heat = Math.max(0, 1 - Math.log(best.seconds / least) / Math.log(most / least));
  // Text can be read on the pale tints and on the full ones, but not on those between.
  const isStrong = heat > 0.7,
    tint = isStrong ? 85 + 50 * (heat - 0.7) : 5 + 65 * heat;
  return element(
    "td",
    {
      class: `${isStrong ? "strong" : ""} ${best.seconds === least ? "best" : ""}`,
      style: `--heat: ${tint.toFixed()}%`,
      title: `${rowWords(best)}, the best of ${count(rows.length)}`,
    },
    basisTime(best.seconds, problem.basis),
  );
}

function heatMap(problem, down, across) {
  const settingOf = (row, knob) => row.knobs.find(([name]) => name === knob.name);
  const cells = new Map(),
    current = problem.rows.filter((row) => row.current);
  for (const line of groupBy(current, (row) => settingOf(row, down))) {
    const groups = groupBy(line, (row) => settingOf(row, across));
    cells.set(
      settingOf(line[0], down),
      new Map(groups.map((rows) => [settingOf(rows[0], across), rows])),
    );
  }
  const [lines, columns] = [down, across].map((knob) => {
    const tried = new Set([...knob.ranking, ...current.map((row) => settingOf(row, knob))]);
    return [...tried].filter(Boolean).slice(0, MOST_HEAT_VALUES).sort(byValue);
  });
  const bests = [...cells.values()]
    .flatMap((line) => [...line.values()])
    .map((rows) => extent(rows.map((row) => row.seconds || Infinity))[0]);
  const [least, most] = extent(bests.filter(Number.isFinite));
  /** @type {[number, number]} */
  const range = [least, Math.max(1.25 * least, Math.min(most, 10 * least))];
  const title = ([, value], scope) =>
    element("th", {scope, title: valueWords(value)}, valueWords(value));
  return element(
    "table.heat",
    {class: basisClass(problem.basis)},
    element(
      "tr",
      {},
      element("th"),
      columns.map((setting) => title(setting, "col")),
    ),
    lines.map((line) =>
      element(
        "tr",
        {},
        title(line, "row"),
        columns.map((column) => heatCell(cells.get(line)?.get(column), problem, range)),
      ),
    ),
  );
}

function heatCard(problem, knobs) {
  const pair = [0, 1],
    names = knobs.map((knob) => knob.name),
    body = scrolling("Heat map");
  const draw = () => show(body, heatMap(problem, knobs[pair[0]], knobs[pair[1]]));
  const choosers = ["down", "across"].map((label, side) =>
    chooser(label, names, side, (index) => {
      if (index === pair[1 - side])
        choosers[1 - side].control.selectedIndex = pair[1 - side] = pair[side];
      pair[side] = index;
      draw();
    }),
  );
  draw();
  return card(
    "Knobs in pairs",
    bar(choosers),
    body,
    note("The best time with each pair of values. A stronger colour is faster."),
  );
}

function knobCards(problem) {
  const knobs = weighKnobs(problem);
  return [
    knobs.length > 0 && importanceCard(problem, knobs),
    knobs.length > 1 && heatCard(problem, knobs),
  ];
}
