// Charts of marks and lines, drawn at the width that they have.

const MARGIN = {left: 66, right: 14, top: 10, bottom: 40};
const CHART_HEIGHT = 290;
const MOST_MARKS = 4000; // beyond it, marks that nearly cover each other are drawn as one

const shape = (name, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);

function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) [low, high] = [Math.min(low, value), Math.max(high, value)];
  return [low, high];
}

function linearTicks(low, high, most) {
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = power * [1, 2, 5, 10].find((times) => (high - low) / (times * power) <= most + 1e-9);
  const ticks = [];
  for (let i = Math.ceil(low / step); i * step <= high; i++) ticks.push(i * step);
  return ticks;
}

function logarithmicTicks(low, high, most) {
  if (high / low < 5) return linearTicks(low, high, most - 1);
  const within = (multiples) => {
    const ticks = [];
    for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++)
      ticks.push(...multiples.map((times) => times * 10 ** power));
    return ticks.filter((tick) => tick >= low && tick <= high);
  };
  const ticks =
    [
      [1, 2, 5],
      [1, 3],
    ]
      .map(within)
      .find((some) => some.length <= most) ?? within([1]);
  return ticks.filter((_, i) => i % Math.ceil(ticks.length / most) === 0);
}

// An axis has `values` to hold, `words` for a tick and a `label`. It may be `logarithmic`, or have
// only `whole` ticks.
function scale(axis, from, to, tickSpacing) {
  const warp = axis.logarithmic ? Math.log : Number,
    unwarp = axis.logarithmic ? Math.exp : Number;
  let [low, high] = extent(axis.values).map(warp);
  const room = axis.logarithmic ? Math.max(0.05 * (high - low), 0.05) : 0.03 * high || 1;
  [low, high] = [axis.logarithmic ? low - room : 0, high + room];
  const most = Math.max(2, Math.floor(Math.abs(to - from) / tickSpacing));
  const ticks = (axis.logarithmic ? logarithmicTicks : linearTicks)(
    unwarp(low),
    unwarp(high),
    most,
  );
  return {
    at: (value) => +(from + ((warp(value) - low) / (high - low)) * (to - from)).toFixed(1),
    ticks: axis.whole ? ticks.filter(Number.isInteger) : ticks,
    low: unwarp(low),
    high: unwarp(high),
  };
}

const timeAxis = (values, basis) => ({
  values,
  logarithmic: true,
  label: isEstimate(basis) ? "Estimated time" : "Time",
  words: (seconds) => timeWords(seconds, round),
});

function frame(axes, x, y, width) {
  const [right, bottom] = [width - MARGIN.right, CHART_HEIGHT - MARGIN.bottom];
  const text = (words, anchor, place) => shape("text", {"text-anchor": anchor, ...place}, words);
  const grid = [
    ...x.ticks.map((tick) => `M${x.at(tick)} ${MARGIN.top}V${bottom}`),
    ...y.ticks.map((tick) => `M${MARGIN.left} ${y.at(tick)}H${right}`),
  ];
  return [
    shape("path", {class: "grid", d: grid.join("")}),
    x.ticks.map((tick) => text(axes.x.words(tick), "middle", {x: x.at(tick), y: bottom + 16})),
    y.ticks.map((tick) => text(axes.y.words(tick), "end", {x: MARGIN.left - 6, y: y.at(tick) + 4})),
    text(axes.x.label, "middle", {x: (MARGIN.left + right) / 2, y: CHART_HEIGHT - 5}),
    text(axes.y.label, "middle", {transform: `translate(10 ${bottom / 2}) rotate(-90)`}),
  ];
}

function markPath(kind, left, top, size) {
  if (kind.includes("failed")) return `M${left - 0.75} ${top - 7}h1.5v7h-1.5z`;
  const reach = size + 1,
    arc = `a${size} ${size} 0 1 0`;
  if (kind.includes("estimate"))
    return `M${left} ${top - reach}l${reach} ${reach} ${-reach} ${reach} ${-reach} ${-reach}z`;
  return `M${left - size} ${top}${arc} ${2 * size} 0${arc} ${-2 * size} 0`;
}

// What a chart's `draw` works with. A point is {x, y, item}.
function makePen(svg, x, y) {
  const pen = {x, y, spots: [], stops: [], names: []};
  pen.line = (kind, points) => {
    const path = points.map((point) => `${x.at(point.x)} ${y.at(point.y)}`).join("L");
    if (path) svg.append(shape("path", {class: kind, d: `M${path}`}));
  };
  // The arrow keys visit the marks that are neither faint nor failures.
  pen.marks = (kind, points) => {
    const isMinor = /faint|failed/.test(kind),
      cell = points.length > MOST_MARKS ? 4 : 1;
    const taken = new Set();
    let path = "";
    for (const point of points) {
      const spot = {left: x.at(point.x), top: y.at(point.y), item: point.item};
      const place = Math.round(spot.left / cell) * 1000 + Math.round(spot.top / cell);
      if (isMinor && taken.has(place)) continue;
      taken.add(place);
      path += markPath(kind, spot.left, spot.top, isMinor ? 2.5 : 4);
      pen.spots.push(spot);
      if (!isMinor) pen.stops.push(spot);
    }
    svg.append(shape("path", {class: `marks ${kind}`, d: path}));
  };
  // A name takes the first of the heights above its point at which it covers no other, if any.
  pen.name = (text, point, ...rises) => {
    const [left, width] = [x.at(point.x), 6.5 * text.length];
    const start = left + 9 + width < x.at(x.high) ? left + 9 : Math.max(left - 9 - width, 0);
    const beside = pen.names.filter(
      (other) => start < other.start + other.width && other.start < start + width,
    );
    const top = rises
      .map((rise) => y.at(point.y) - rise)
      .find((height) => beside.every((other) => Math.abs(other.top - height) > 12));
    if (top === undefined) return;
    pen.names.push({start, top, width});
    const place = start > left ? {x: start} : {x: start + width, "text-anchor": "end"};
    svg.append(shape("text", {class: "name", y: top, ...place}, text));
  };
  return pen;
}

// `words` tells of a point's item, under the chart, as the pointer or the arrow keys reach it.
function chart({label, axes, draw, words, hint}) {
  const readout = element("p.note.readout", {"aria-live": "polite"}, hint);
  const cursor = shape("circle", {class: "cursor", r: 0});
  let pen,
    stop = -1;

  function reach(spot) {
    fill(cursor, spot ? {cx: spot.left, cy: spot.top, r: 8} : {r: 0}, []);
    readout.textContent = spot ? words(spot.item) : hint;
  }

  function pointermove(event) {
    const box = holder.getBoundingClientRect();
    let nearest,
      least = 30;
    for (const spot of pen.spots) {
      const distance = Math.hypot(
        box.left + spot.left - event.clientX,
        box.top + spot.top - event.clientY,
      );
      if (distance <= least) [nearest, least] = [spot, distance];
    }
    reach(nearest);
  }

  function keydown(event) {
    const wanted = {ArrowLeft: stop - 1, ArrowRight: stop + 1, Home: 0, End: Infinity}[event.key];
    if (wanted === undefined || event.altKey) return;
    event.preventDefault();
    stop = Math.max(0, Math.min(wanted, pen.stops.length - 1));
    reach(pen.stops[stop]);
  }

  const holder = element("div.chart", {
    tabindex: 0,
    role: "img",
    "aria-label": `${label}. The left and right keys step through it.`,
    pointermove,
    pointerdown: pointermove,
    keydown,
    blur: () => reach(),
    mouseleave: () => reach(),
  });
  holder.redraw = (width) => {
    const svg = shape("svg", {width, height: CHART_HEIGHT});
    const x = scale(axes.x, MARGIN.left, width - MARGIN.right, 70);
    const y = scale(axes.y, CHART_HEIGHT - MARGIN.bottom, MARGIN.top, 32);
    fill(svg, {}, frame(axes, x, y, width));
    draw((pen = makePen(svg, x, y)));
    pen.stops.sort((one, other) => one.left - other.left);
    show(holder, fill(svg, {}, [cursor]));
  };
  return [holder, readout];
}

function drawCharts() {
  /** @type {NodeListOf<Element & {drawnWidth?: number, redraw(width: number): void}>} */
  const holders = document.querySelectorAll(".chart");
  for (const holder of holders) {
    if (holder.drawnWidth !== holder.clientWidth)
      holder.redraw((holder.drawnWidth = holder.clientWidth));
  }
}

// The points that are lower than all before them, and the staircase through those.
function recordLows(points) {
  const lows = [];
  for (const point of points) if (!lows.length || point.y < lows.at(-1).y) lows.push(point);
  return lows;
}

const staircase = (lows, end) =>
  lows.flatMap((point, i) => [point, {x: lows[i + 1]?.x ?? end, y: point.y}]);
