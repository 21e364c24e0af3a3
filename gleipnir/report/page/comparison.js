// The sections of the page that `gleipnir diff` writes.

const comparison = /** @type {ComparisonData} */ (data.comparison);
const RUNS = ["a", "b"].map((key, i) => ({
  key,
  name: key.toUpperCase(),
  colour: PALETTE[i],
  length: comparison[`length_${key}`],
  misses: comparison.misses[i],
}));
const PARTING_KEY = { name: "where they part", colour: "#f3c1d3" };
const VERDICT_COLOURS = { better: "#00714f", worse: "#b3261e" };
const PLOT_LEFT = 66;
const PLOT_WIDTH = FULL_WIDTH - PLOT_LEFT - 20;

/** @param {Record<string, any>} row */
function comparedName({ name, name_a: a, name_b: b }) {
  if (a === null || b === null) return `${name} (only in ${a === null ? "B" : "A"})`;
  return a === b ? name : `${a} → ${b}`;
}

/** @param {string} verdict */
function verdictCell(verdict) {
  const node = element(verdict in VERDICT_COLOURS ? "b" : "span", verdict);
  node.style.color = VERDICT_COLOURS[verdict] || FAINT_INK;
  return node;
}

/** @param {string} title @param {(row: Record<string, any>) => string} cell */
const figureColumn = (title, cell) => ({ title, cell, isNumber: true });

/** @param {string} title @param {string} key */
const columnOfEach = (title, key) =>
  RUNS.map(run => figureColumn(`${run.name} ${title}`, row => grouped(row[`${key}_${run.key}`])));

function changesTable() {
  const ranges = RUNS.map(({ name, key }) =>
    figureColumn(
      `${name} placed anew`,
      row => `${grouped(row[`low_${key}`])} to ${grouped(row[`high_${key}`])}`,
    ),
  );
  return plainTable(
    [
      { title: `By ${comparison.by}`, cell: row => shortened(comparedName(row), 70) },
      ...columnOfEach("misses", "misses"),
      figureColumn("Change", row =>
        row.misses_a ? d3.format("+.1%")(row.misses_b / row.misses_a - 1) : "",
      ),
      { title: "Verdict", cell: row => verdictCell(row.verdict) },
      ...(comparison.placements ? ranges : []),
    ],
    comparison.rows.filter((row, i) => !i || row.misses_a || row.verdict !== "same"),
  );
}

/** @param {Record<string, any>} parting @param {string} key */
const partingSpan = (parting, key) => [
  parting[`start_${key}`],
  parting[`start_${key}`] + parting[`length_${key}`],
];

/** @param {Record<string, any>} parting @param {number} i */
const describeParting = (parting, i) => [
  `Parting ${i + 1}${parting.function ? `, in ${parting.function}` : ""}`,
  parting.after_mark ? `After the mark ${parting.after_mark}` : "",
  ...RUNS.map(
    ({ name, key }) =>
      `${name}: ${grouped(parting[`length_${key}`])} ${comparison.unit}, ` +
      counted(parting[`misses_${key}`], "miss", "misses"),
  ),
];

/** A above B, with threads between the moments that belong together. @param {HTMLElement} body */
function drawAlignedRuns(body) {
  const [height, gap, top] = [110, 70, 8];
  const tops = [top, top + height + gap];
  const bottom = tops[1] + height;
  const chart = addChart(body, {
    name: "aligned",
    title: `${firstLevel.name} misses per 1,000 ${comparison.unit}`,
    height: bottom + 44,
    keys: [...RUNS, PARTING_KEY],
  });
  const plot = groupAt(chart, PLOT_LEFT, 0);
  const x = d3.scaleLinear([0, d3.max(RUNS, run => run.length)], [0, PLOT_WIDTH]);
  const rates = RUNS.map(run => run.misses.map(n => (1000 * n * run.misses.length) / run.length));
  const most = d3.max(rates.flat()) || 1;
  const y = d3.scaleLinear([0, most], [height, 0]);
  comparison.partings.forEach((parting, i) => {
    const [a, b] = RUNS.map(run => partingSpan(parting, run.key).map(x));
    const outline = `M${a[0]},${top}v${height}L${b[0]},${tops[1]}v${height}H${b[1]}v${-height}L${a[1]},${top + height}V${top}Z`;
    const band = plot.append("path").attr("class", "parting").attr("d", outline);
    band.attr("fill", PARTING_KEY.colour).attr("stroke", "#cc79a7");
    withTip(band, () => describeParting(parting, i));
  });
  const every = Math.ceil(comparison.path.length / 60);
  const threads = comparison.path
    .filter((_, i, all) => i % every === 0 || i === all.length - 1)
    .map(([a, b]) => `M${x(a).toFixed(1)},${top + height}L${x(b).toFixed(1)},${tops[1]}`);
  const drawn = plot.append("g").attr("pointer-events", "none");
  drawn.append("path").attr("d", threads.join("")).attr("stroke", GREY);
  RUNS.forEach((run, side) => {
    const lane = groupAt(drawn, 0, tops[side]);
    addLeftAxis(lane, d3.axisLeft(y).tickValues([0, most]).tickFormat(brief), run.name, PLOT_WIDTH);
    const area = d3.area().curve(d3.curveStepAfter).y0(height).y1(y);
    area.x((_, i) => x((i * run.length) / run.misses.length).toFixed(1));
    const values = [...rates[side], ...rates[side].slice(-1)];
    lane.append("path").attr("fill", run.colour).attr("opacity", 0.85).attr("d", area(values));
  });
  comparison.partings.forEach((parting, i) => {
    const middle = d3.mean(RUNS.flatMap(run => partingSpan(parting, run.key)));
    addText(drawn, x(middle), tops[1] - gap / 2, `${i + 1}`, "middle").attr("font-weight", 600);
  });
  addBottomAxis(plot, timeAxis(x, 10), bottom, `time (${comparison.unit})`);
}

/** @param {HTMLElement} body */
function drawLag(body) {
  const height = 110;
  const title = `How far B is behind A, in ${comparison.unit}`;
  const plot = groupAt(addChart(body, { name: "lag", title, height: height + 44 }), PLOT_LEFT, 0);
  const longest = d3.max(RUNS, run => run.length);
  const x = d3.scaleLinear([0, longest], [0, PLOT_WIDTH]);
  const lags = comparison.path.map(([a, b]) => b - a);
  const y = d3.scaleLinear(d3.extent([...lags, longest / 100]), [height, 0]).nice();
  addLeftAxis(plot, d3.axisLeft(y).ticks(4).tickFormat(brief), "", PLOT_WIDTH);
  const line = d3.line()(comparison.path.map(([a, b]) => [x(a), y(b - a)]));
  plot.append("path").attr("d", line).attr("fill", "none").attr("stroke", INK);
  addBottomAxis(plot, timeAxis(x, 10), height, `time in A (${comparison.unit})`);
}

const partingsTable = () =>
  plainTable(
    [
      { title: "", cell: row => `${comparison.partings.indexOf(row) + 1}` },
      { title: "Function", cell: row => shortened(row.function || "", 50) },
      { title: "After the mark", cell: row => shortened(row.after_mark || "", 30) },
      ...columnOfEach("starts at", "start"),
      ...columnOfEach("takes", "length"),
      ...columnOfEach("misses", "misses"),
    ],
    comparison.partings,
  );

sections.push(
  {
    id: "changes",
    label: "Changes",
    title: comparison.conclusion,
    draw(body) {
      const tiles = RUNS.map(({ name, key, length }) =>
        element(
          "div.tile",
          element("span", `${name}: ${comparison[`trace_${key}`]}`),
          element("b", `${grouped(comparison.rows[0][`misses_${key}`])} ${firstLevel.name} misses`),
          element("small", `${grouped(length)} ${comparison.unit}`),
        ),
      );
      body.append(element("div.tiles", ...tiles), element("div.scroll.short", changesTable()));
      if (!comparison.placements) return;
      body.append(
        note(
          `Each run was replayed under ${comparison.placements} random placements of its stack, ` +
            "heap and globals. A change is real if the usual ranges of the two do not meet.",
        ),
      );
    },
  },
  {
    id: "alignment",
    label: "Time",
    title: "Where the runs part",
    draw(body) {
      body.append(
        note(
          "Grey threads join the moments that belong together. They are anchored on " +
            `${counted(comparison.mark_anchors, "mark")} and ${counted(comparison.call_anchors, "call")}.`,
        ),
      );
      drawAlignedRuns(body);
      drawLag(body);
      body.append(
        comparison.partings.length
          ? element("div.scroll", partingsTable())
          : note("The runs keep in step from start to end."),
      );
    },
  },
);
