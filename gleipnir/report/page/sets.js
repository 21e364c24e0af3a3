// The misses of each set of a cache, stacked by variable or function.

/** @param {HTMLElement} view @param {ReportData["sets"][0]} chart */
function drawSets(view, { cache, by, setsPerBar, stacks }) {
  const [left, width, height] = [70, FULL_WIDTH - 90, 260];
  const keys = stacks
    .map((stack, place) => ({
      ...stack,
      ...(by === "variable"
        ? variableKey(place)
        : { colour: stack.name === "others" ? GREY : PALETTE[place] }),
    }))
    .filter(key => key.values.some(Boolean));
  const bars = d3.range(stacks[0].values.length);
  const totals = bars.map(bar => d3.sum(keys, key => key.values[bar]));
  const sets = chosen.level.size / chosen.level.line / chosen.level.ways;
  const plot = groupAt(
    addChart(view, {
      name: "sets",
      title: `${cache} misses per set, by ${by}`,
      keys,
      height: height + 52,
    }),
    left,
    8,
  );
  const x = d3.scaleLinear([0, bars.length * setsPerBar], [0, width]);
  const y = d3.scaleLinear([0, d3.max(totals) || 1], [height, 0]).nice(5);
  addLeftAxis(plot, d3.axisLeft(y).tickValues(wholeTicks(y, 5)).tickFormat(brief), "misses", width);
  const step = x(setsPerBar);
  const gap = step > 6 ? 1 : 0;
  for (const stack of d3
    .stack()
    .keys(keys)
    .value((bar, key) => key.values[bar])(bars)) {
    plot
      .append("path")
      .attr("fill", stack.key.colour)
      .attr(
        "d",
        stack
          .map(
            ([bottom, top], bar) =>
              `M${bar * step + gap},${y(bottom)}V${y(top)}h${step - 2 * gap}V${y(bottom)}z`,
          )
          .join(""),
      );
  }
  addBottomAxis(
    plot,
    indexAxis(d3.axisBottom, x, 0),
    height,
    setsPerBar > 1 ? `set (each bar sums ${setsPerBar} of the ${grouped(sets)})` : "set",
  );
  withTip(addBox(plot, 0, 0, width, height, "transparent"), (_, at) => {
    const bar = Math.max(0, Math.min(bars.length - 1, Math.floor(at / step)));
    return [
      `Set ${spanOf({ count: sets, step: setsPerBar, cells: bars.length }, bar)}: ${counted(totals[bar], "miss", "misses")}`,
      ...keys.map(key => (key.values[bar] ? `${key.name}: ${grouped(key.values[bar])}` : "")),
    ];
  });
}

sections.push({
  id: "sets",
  label: "Sets",
  title: "Cache sets",
  followsLevel: true,
  draw(body) {
    const charts = data.sets.filter(chart => chart.cache === chosen.level.name);
    body.append(
      note(
        "A few tall bars mean that data competes for those sets. " +
          "Even bars can still hide conflicts that move from set to set; the causes above tell.",
      ),
    );
    withChoices(body, [["Stack by", charts.map(chart => chart.by)]], (view, index) =>
      drawSets(view, charts[index]),
    );
  },
});
