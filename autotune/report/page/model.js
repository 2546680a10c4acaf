// The results, as autotune/report/page.c writes them.

const results = JSON.parse(section("results").textContent);
const shared = (index) => results.shared[index] ?? "";

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}

// A row's knobs are [name, value] pairs, of which equal ones are one object.
function readRow(cells, problem) {
  const [
    id,
    knobs,
    status,
    recorded,
    spent,
    current,
    seconds,
    low,
    high,
    message,
    transfer,
    limit,
    utilisation,
    resources,
    counters,
  ] = cells;
  return {
    problem,
    id,
    spent,
    current,
    seconds,
    low,
    high,
    transfer,
    utilisation,
    resources,
    counters,
    knobs: knobs.map(shared),
    status: shared(status),
    recorded: shared(recorded),
    message: shared(message),
    limit: shared(limit),
  };
}

function deviceWords({target, device, driver, threads}) {
  if (target.startsWith("fpga:")) return device + (driver.match(/ at [\d.]+ MHz/) ?? "");
  if (target !== "cpu") return device;
  const narrowing = driver.match(/, (as \w+|in Fortran).*/)?.[0] ?? "";
  return `${device}${narrowing}, ${counted(threads, "thread")}`;
}

function readProblem(problem) {
  const rows = problem.rows.map((cells) => readRow(cells, problem));
  const {id, source, won_finals: wonFinals} = problem.winner;
  return Object.assign(problem, {
    rows,
    source,
    wonFinals,
    winner: rows.find((row) => row.id === id),
    timed: rows.filter((row) => row.seconds > 0 && row.current),
    failed: rows.filter((row) => row.status !== "ok"),
    sizesWords: settingsWords(Object.entries(problem.sizes)),
    machine: JSON.stringify([problem.device, problem.driver, problem.threads]),
    machineWords: deviceWords(problem),
    isBoard: problem.target.startsWith("fpga:"),
    remarks: problem.data ? [`data from ${problem.data}`] : [],
  });
}

// Says what sets apart problems that would otherwise read the same. They come the latest first.
function addRemarks(all) {
  const looks = (problem) => [
    problem.kernel,
    problem.sizesWords,
    problem.machineWords,
    problem.basis,
  ];
  for (const alike of groupBy(all, (problem) => JSON.stringify(looks(problem)))) {
    for (const problem of alike) {
      if (alike.some((other) => other.driver !== problem.driver))
        problem.remarks.push(problem.driver);
      if (problem.algorithm !== alike[0].algorithm) problem.remarks.push("another formula");
    }
  }
  for (const problem of all) {
    problem.subject = `${problem.kernel} ${problem.sizesWords}`.trim();
    problem.place = [problem.machineWords, ...problem.remarks].join("; ");
    problem.label = `${problem.subject} on ${problem.target} (${problem.place}), ${problem.basis}`;
  }
}

// Every ordering by time goes through this, so that no estimate is ranked among measurements.
const byBasis = (one, other) => BASES.indexOf(one.basis) - BASES.indexOf(other.basis);
const winningTime = (problem) => problem.winner?.seconds ?? Number.MAX_VALUE;

const problems = results.problems.map(readProblem);
addRemarks(problems);
const latest = problems.find((problem) => problem.winner) ?? problems[0];
problems.sort(
  (one, other) =>
    byName(one.subject, other.subject) ||
    byBasis(one, other) ||
    winningTime(one) - winningTime(other),
);
problems.forEach((problem, index) => (problem.index = index));

// One problem at a time is looked at closely, and the sections follow it.
const selection = {
  problem: latest,
  listeners: [],
  follow(listener) {
    this.listeners.push(listener);
    listener(this.problem);
  },
  choose(problem) {
    this.problem = problem;
    for (const listener of this.listeners) listener(problem);
    drawCharts();
  },
};

function problemLink(problem, text) {
  const click = () => {
    selection.choose(problem);
    section("search").querySelector("h2").focus({preventScroll: true});
    section("search").scrollIntoView();
  };
  return element("button.plain.link", {type: "button", title: problem.label, click}, text);
}

// `narrow` hears of the selected problem for as long as that is chosen, and otherwise of none.
function scopeChooser(narrow) {
  const update = () => narrow(scope.control.selectedIndex ? selection.problem : undefined);
  const scope = chooser("Of", ["all problems", "the problem above"], 0, update);
  selection.follow(() => scope.control.selectedIndex && update());
  update();
  return scope;
}
