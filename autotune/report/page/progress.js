// How a search went: every variant, and the best so far.

function progressChart(problem, byTime) {
  const kind = basisClass(problem.basis),
    timed = [],
    failed = [];
  let end = 0;
  for (const row of problem.rows) {
    end += byTime ? row.spent : 1;
    if (row.seconds > 0 && row.current) timed.push({x: end, y: row.seconds, item: row});
    else if (row.status !== "ok") failed.push({x: end, item: row});
  }
  const lows = recordLows(timed),
    best = lows.at(-1);
  const near = lows.find((point) => point.y <= 1.05 * best.y);
  const reached = byTime ? timeWords(near.x) : counted(near.x, "variant");
  return chart({
    label: "The best time so far, over the search",
    axes: {
      x: byTime
        ? {values: [end], label: "Tuning time", words: (seconds) => timeWords(seconds, round)}
        : {values: [end], label: "Variants tried", words: count, whole: true},
      y: timeAxis(
        timed.map((point) => point.y),
        problem.basis,
      ),
    },
    draw(pen) {
      pen.marks(
        "failed",
        failed.map((point) => ({...point, y: pen.y.low})),
      );
      pen.marks(`faint ${kind}`, timed);
      pen.line(`curve ${kind}`, staircase(lows, end));
      pen.marks(kind, lows);
    },
    words: rowWords,
    hint:
      `Within 5% of the best after ${reached}.` + (failed.length ? " Red ticks are failures." : ""),
  });
}

function progressCard(problem) {
  const body = element("div");
  const draw = (choice) => {
    show(body, progressChart(problem, choice === 1));
    drawCharts();
  };
  draw(0);
  const hasTimes = problem.rows.some((row) => row.spent > 0);
  return card("Best so far", hasTimes && chooser("by", ["variants", "tuning time"], 0, draw), body);
}
