// Every metric on one time axis. To add one, push a lane onto timeLanes.

const LANE_LEFT = 66;
const LANE_WIDTH = FULL_WIDTH - LANE_LEFT - 20;
const LANE_GAP = 26;
const MARKS_HEIGHT = 20;

function usualLanes() {
  const { end, binWidth, writes, misses, layers, windows } = data.timeline;
  const ends = writes.map((_, bin) => Math.min(end, (bin + 1) * binWidth));
  /** @param {number[]} counts @param {number} scale */
  const rates = (counts, scale) =>
    counts.map((count, bin) => (scale * count) / (ends[bin] - bin * binWidth));
  /** @param {number[]} values */
  const plain = (values, until = ends) => [{ name: "", colour: "#66788f", ends: until, values }];
  /** @param {number} layer @param {number[]} totals the exact ones, which the samples divide up */
  const byVariable = (layer, totals) =>
    layers[layer].byVariable.map((counts, place, all) => ({
      ...variableKey(place),
      ends,
      values: counts.map((count, bin) => {
        const sampled = d3.sum(all, other => other[bin]);
        return totals[bin] * (sampled ? count / sampled : Number(place === all.length - 1));
      }),
    }));
  const caches = data.caches
    .map((cache, i) => ({ cache, values: rates(misses[i], 1000) }))
    .filter(({ cache }) => cache.accesses)
    .sort((a, b) => Number(b.cache.holdsData) - Number(a.cache.holdsData));
  const windowEnds = windows.map(([until]) => until);
  /** @type {Lane[]} */
  const lanes = [
    {
      title: "Accesses",
      unit: "% by variable",
      series: byVariable(
        0,
        ends.map(() => 100),
      ),
      height: 60,
    },
    ...caches.map(({ cache, values }) => ({
      title: `${cache.name} misses`,
      unit: "per 1,000 accesses",
      ...(cache === firstLevel
        ? { series: byVariable(1, values), height: 110 }
        : { series: plain(values) }),
    })),
    { title: "Stores", unit: "% of accesses", series: plain(rates(writes, 100)) },
  ];
  if (windows.length) {
    const sizes = column =>
      plain(
        windows.map(window => window[column] * firstLevel.line),
        windowEnds,
      );
    lanes.push(
      {
        title: "Working set",
        unit: `touched in ${counted(windowEnds[0], "access", "accesses")}`,
        series: sizes(1),
        format: bytes,
      },
      { title: "Footprint", unit: "touched so far", series: sizes(2), format: bytes },
    );
  }
  return lanes;
}

const timeLanes = usualLanes();

/** @param {Lane} lane */
const laneHeight = lane => lane.height || 40;

/** @param {Series} series @param {number} time */
const stepAt = (series, time) =>
  Math.min(d3.bisectRight(series.ends, time), series.ends.length - 1);

/** @param {any} group @param {Lane} lane */
const addLaneTitle = (group, lane) =>
  addText(group, 0, -10, lane.title)
    .attr("font-weight", 600)
    .append("tspan")
    .attr("dx", 8)
    .attr("font-weight", 400)
    .attr("fill", FAINT_INK)
    .text(lane.unit);

/** @param {any} group @param {Lane} lane @param {any} x */
function drawLane(group, lane, x) {
  if (lane.draw) {
    addLaneTitle(group, lane);
    lane.draw(group, x, laneHeight(lane));
    return;
  }
  const [from, to] = x.domain();
  const { ends } = lane.series[0];
  const steps = d3.range(stepAt(lane.series[0], from), stepAt(lane.series[0], to - 0.5) + 1);
  const stacks = d3
    .stack()
    .keys(lane.series)
    .value((step, series) => series.values[step])(steps);
  // The run's last step may be a sliver, whose rates should not set the scale.
  const isSliver = step =>
    steps.length > 1 && step > 0 && ends[step] - ends[step - 1] < ends[0] / 4;
  const most =
    d3.max(stacks[stacks.length - 1], ([, top], i) => (isSliver(steps[i]) ? 0 : top)) || 1;
  const y = d3.scaleLinear([0, most], [laneHeight(lane), 0]).clamp(true);
  addLeftAxis(
    group,
    d3
      .axisLeft(y)
      .tickValues([0, most])
      .tickFormat(lane.format || brief),
    "",
    LANE_WIDTH,
  );
  addLaneTitle(group, lane);
  const area = d3
    .area()
    .curve(d3.curveStepAfter)
    .x((_, i) => x(i ? Math.min(ends[steps[i - 1]], to) : from).toFixed(1))
    .y0(([bottom]) => y(bottom).toFixed(1))
    .y1(([, top]) => y(top).toFixed(1));
  for (const stack of stacks)
    group
      .append("path")
      .attr("fill", stack.key.colour)
      .attr("d", area([...stack, stack[stack.length - 1]]));
}

/** @param {[number, string, number]} mark */
const markText = ([, text, count]) =>
  count > 1 ? `${text} (and ${grouped(count - 1)} more)` : text;

/**
 * Every mark gets a tick, and those that have room a label and a line.
 * @param {any} plot @param {any} x @param {number} top @param {number} bottom
 */
function addMarks(plot, x, top, bottom) {
  const [from, to] = x.domain();
  const marks = data.timeline.marks.filter(([time]) => time >= from && time <= to);
  const right = x.range()[1];
  plot
    .append("path")
    .attr("stroke", INK)
    .attr("d", marks.map(([time]) => `M${x(time).toFixed(1)},${top + 7}v5`).join(""));
  let free = -Infinity;
  for (const mark of marks) {
    const at = x(mark[0]);
    if (at < free) continue;
    const label = shortened(mark[1], 30);
    const start = Math.min(at + 4, right + 16 - textWidth(label));
    if (start < free) continue;
    addRule(plot, at, top + (start > at ? -6 : 7), bottom).attr("opacity", 0.55);
    addText(plot, start, top, label).attr("class", "mark").attr("font-style", "italic");
    free = start + textWidth(label) + 14;
  }
}

/**
 * @param {number} time @param {Lane | undefined} pointed
 * @param {number} reach of marks, in time
 */
function describeTime(time, pointed, reach) {
  const marks = data.timeline.marks.filter(mark => Math.abs(mark[0] - time) <= reach).slice(0, 5);
  return [
    `After ${counted(Math.floor(time), "access", "accesses")}`,
    ...marks.map(mark => `Mark: ${markText(mark)}`),
    ...timeLanes.flatMap(lane => {
      if (lane.describe) return [lane.describe(time)];
      const spell = lane.format || brief;
      const values = lane.series.map(series => series.values[stepAt(series, time)]);
      const parts = lane.series.map(({ name }, i) =>
        name && values[i] ? `    ${name}: ${spell(values[i])}` : "",
      );
      return [
        `${lane.title}: ${spell(d3.sum(values))} ${lane.unit}`,
        ...(lane === pointed ? parts : []),
      ];
    }),
  ];
}

/** @param {HTMLElement} view @param {number[]} span @param {(span?: number[]) => void} zoom */
function drawTimeline(view, span, zoom) {
  const x = d3.scaleLinear(span, [0, LANE_WIDTH]);
  let bottom = data.timeline.marks.length ? MARKS_HEIGHT : 0;
  const tops = timeLanes.map(lane => (bottom += LANE_GAP + laneHeight(lane)) - laneHeight(lane));
  const keys = new Map(
    timeLanes
      .flatMap(lane => lane.series)
      .filter(({ name, values }) => name && values.some(Boolean))
      .map(key => [key.name, key]),
  );
  const chart = addChart(view, {
    name: "timeline",
    title: "The run over time",
    height: bottom + 44,
    keys: [...keys.values()],
  });
  const plot = groupAt(chart, LANE_LEFT, 0);
  timeLanes.forEach((lane, i) => drawLane(groupAt(plot, 0, tops[i]), lane, x));
  addMarks(plot, x, 6, bottom);
  addBottomAxis(plot, timeAxis(x, 10), bottom, TIME_TITLE);

  const brush = d3
    .brushX()
    .extent([
      [0, 0],
      [LANE_WIDTH, bottom],
    ])
    .on("end", () => {
      if (!d3.event.selection) return;
      const [from, to] = d3.event.selection.map(x.invert);
      zoom([Math.floor(from), Math.ceil(to)]);
    });
  const surface = plot
    .append("g")
    .call(brush)
    .on("dblclick", () => zoom());
  withTip(surface, (_, left, top) =>
    describeTime(x.invert(left), timeLanes[d3.bisectRight(tops, top) - 1], x.invert(4) - span[0]),
  );
}

sections.push({
  id: "timeline",
  label: "Time",
  title: "Over time",
  draw(body) {
    const view = element("div");
    const reset = button("Show the whole run", () => zoom());
    /** @param {number[]} [span] */
    function zoom(span) {
      reset.toggleAttribute("disabled", !span);
      view.replaceChildren();
      drawTimeline(view, span || [0, data.timeline.end], zoom);
    }
    const isSampled = data.timeline.layers[0].weight > 1;
    body.append(
      note(
        `Drag across the chart to zoom. Each step is ${counted(data.timeline.binWidth, "access", "accesses")}. ` +
          (isSampled
            ? "Totals are exact; their division among variables is estimated from a random sample. "
            : "") +
          (data.timeline.marks.length
            ? "Dashed lines are the program's marks."
            : "GL_MARK_STR() puts marks on this axis."),
      ),
      element("div.controls", reset),
      view,
    );
    zoom();
  },
});
