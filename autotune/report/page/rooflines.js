// The winners of each device, under its limits.

const MOST_ROOFLINE_SHARES = 12;

const intensity = (problem) => problem.flops / problem.bytes;
const roofAt = ({roofline}, flopsPerByte) =>
  Math.min(roofline.flops_per_second, flopsPerByte * roofline.bytes_per_second) / 1e9;
const ridge = ({roofline}) => roofline.flops_per_second / roofline.bytes_per_second;

function rooflineWords(problem) {
  const {roofline, winner} = problem;
  return (
    `${problem.subject}: ${speedWords(problem, winner.seconds)} (${problem.basis}), ` +
    `${percent(roofline.share)} of its roofline, limited by ${roofline.limit}. Its memory moves ` +
    `${figure(roofline.bytes_per_second / 1e9)} GB/s.`
  );
}

// A copy's speed depends on its size, so each winner has a slope of its own. That of the largest is
// drawn, with a roof for each precision, and a guide joins every winner to its own limit.
function rooflineChart(winners) {
  const largest = winners.reduce((one, other) => (other.bytes > one.bytes ? other : one));
  const slope = largest.roofline.bytes_per_second;
  const roofs = groupBy(winners, (problem) => problem.precision).map(([{precision, roofline}]) => ({
    precision,
    roofline: {...roofline, bytes_per_second: slope},
  }));
  const points = winners.map((item) => ({
    x: intensity(item),
    y: item.flops / item.winner.seconds / 1e9,
    item,
  }));
  const [left, right] = extent([...points.map((point) => point.x), ...roofs.map(ridge)]);
  const heights = [
    ...points.flatMap((point) => [point.y, roofAt(point.item, point.x)]),
    ...roofs.flatMap((roof) => [roofAt(roof, left / 3), 1.4 * roofAt(roof, Infinity)]),
  ];
  const isMeasured = largest.roofline.source === "measured";
  return chart({
    label: "The winners' speeds against their flops for each byte, under the roofline",
    axes: {
      x: {values: [left / 2, 3 * right], logarithmic: true, label: "Flops per byte", words: round},
      y: {values: heights, logarithmic: true, label: "GFLOP/s", words: round},
    },
    draw(pen) {
      for (const roof of roofs) {
        const corners = [pen.x.low, ridge(roof), pen.x.high].map((x) => ({x, y: roofAt(roof, x)}));
        pen.line(isMeasured ? "roof" : "roof estimate", corners);
        pen.name(`${roof.precision} peak, ${figure(corners[2].y)} GFLOP/s`, corners[2], 5);
      }
      for (const point of points)
        pen.line("guide", [point, {x: point.x, y: roofAt(point.item, point.x)}]);
      for (const peers of groupBy(points, (point) => point.item.basis))
        pen.marks(basisClass(peers[0].item.basis), peers);
      for (const point of points) pen.name(point.item.kernel, point, -12, -4, -25);
    },
    words: rooflineWords,
    hint: isMeasured
      ? `The slope is the largest problem's copy, at ${figure(slope / 1e9)} GB/s. ` +
        "A dotted line leads to each winner's own limit."
      : `From the board's file, not measured: ${figure(slope / 1e9)} GB/s in all its banks.`,
  });
}

function rooflineCard(winners) {
  const drawn = winners.filter((problem) => problem.roofline.flops_per_second);
  const shares = element("div.shares");
  const pages = pager(MOST_ROOFLINE_SHARES, "winner", (some) =>
    show(
      shares,
      some.map((problem) => [
        element(
          "span",
          {},
          problemLink(problem, problem.kernel),
          " ",
          element("span.note", {}, problem.sizesWords),
        ),
        meter(problem.roofline.share, basisClass(problem.basis)),
        element(
          "span.number",
          {},
          approximately(problem.basis) + percent(problem.roofline.share),
          " ",
          element("span.note", {}, problem.roofline.limit),
        ),
      ]),
    ),
  );
  pages.list([...winners].sort(byBasis));
  return card(
    winners[0].machineWords,
    tag(winners[0].target),
    drawn.length > 0 && rooflineChart(drawn),
    shares,
    pages.controls,
  );
}

function showRooflines() {
  const winners = problems.filter((problem) => problem.winner?.seconds);
  const known = winners.filter((problem) => problem.roofline),
    unknown = winners.length - known.length;
  if (!winners.length) return;
  show(
    section("rooflines"),
    heading("Rooflines"),
    element(
      "div.cards.small",
      {},
      groupBy(known.sort(byBasis), (problem) => problem.machine).map(rooflineCard),
    ),
    unknown > 0 &&
      advice(
        `The limits for ${counted(unknown, "winner")} have not been measured. ` +
          "`whet tune` does that in a run of 20 s or more, or with `WHET_ROOFLINE=1`.",
      ),
  );
}
