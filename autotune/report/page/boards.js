// For each FPGA board, what speed costs in resources.

const RESOURCES = [
  {name: "Fullest die", of: (row) => row.utilisation, words: percent},
  ...Object.entries({
    dsp: "DSPs",
    bram18k: "BRAMs",
    uram: "URAMs",
    lut: "LUTs",
    ff: "Flip-flops",
  }).map(([key, name]) => ({name, of: (row) => row.resources?.[key], words: count, whole: true})),
];

function designWords(row) {
  const used = RESOURCES.filter((resource) => resource.of(row) > 0).map(
    (resource) => `${resource.name} ${resource.words(resource.of(row))}`,
  );
  return `${rowWords(row)}. ${used.join(", ")}.${row.limit && ` Limit: ${row.limit}.`}`;
}

function boardChart(problem, resource) {
  const kind = basisClass(problem.basis);
  const points = problem.timed
    .map((item) => ({x: resource.of(item) ?? 0, y: item.seconds, item}))
    .sort((one, other) => one.x - other.x || one.y - other.y);
  const front = recordLows(points),
    end = points.at(-1).x;
  return chart({
    label: `Time against ${resource.name}`,
    axes: {
      x: {...resource, values: [end], label: resource.name},
      y: timeAxis(
        points.map((point) => point.y),
        problem.basis,
      ),
    },
    draw(pen) {
      pen.marks(`faint ${kind}`, points);
      pen.line(`curve ${kind}`, staircase(front, end));
      pen.marks(kind, front);
      for (const point of points) if (point.item === problem.winner) pen.name("winner", point, -13);
    },
    words: designWords,
    hint:
      `${counted(points.length, "design")}, ${BASIS_MEANINGS[problem.basis]}. ` +
      "The line joins those that no other beats in both time and size.",
  });
}

function boardCard(tuned) {
  let [problem, resource] = [tuned[0], RESOURCES[0]];
  const body = element("div");
  const draw = () => {
    show(body, boardChart(problem, resource));
    drawCharts();
  };
  const choose = (chosen) => {
    picker.control.selectedIndex = tuned.indexOf((problem = chosen));
    draw();
  };
  const picker = chooser(
    "Problem",
    tuned.map(({subject, basis}) => `${subject}, ${basis}`),
    0,
    (index) => choose(tuned[index]),
  );
  const against = chooser(
    "against",
    RESOURCES.map(({name}) => name),
    0,
    (index) => {
      resource = RESOURCES[index];
      draw();
    },
  );
  selection.follow((chosen) =>
    choose(
      tuned.includes(chosen)
        ? chosen
        : (tuned.find(({subject}) => subject === chosen.subject) ?? problem),
    ),
  );
  return card(problem.machineWords, tag(problem.target), bar(picker, against), body);
}

function showBoards() {
  const tuned = problems.filter(
    (problem) => problem.isBoard && problem.timed.some((row) => row.resources),
  );
  if (tuned.length)
    show(
      section("boards"),
      heading("Time against resources"),
      element("div.cards", {}, groupBy(tuned, (problem) => problem.machine).map(boardCard)),
    );
}
