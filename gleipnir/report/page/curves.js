// Miss-ratio curves, from reuse distances.

/** @param {ReportData["curves"]["list"][0]} curve @param {number} size in bytes */
function missesAtSize(curve, size) {
  const reached = d3.bisector(([lines]) => lines).right(curve.points, size / firstLevel.line);
  return reached ? curve.points[reached - 1][1] : curve.accesses;
}

/**
 * @param {HTMLElement} view
 * @param {number} isOwn whether a variable's ratio is of its own accesses
 * @param {number} isLog
 */
function drawCurves(view, isOwn, isLog) {
  const [left, width, height] = [70, FULL_WIDTH - 110, 300];
  const curves = data.curves.list
    .slice()
    .sort((a, b) => a.variable - b.variable)
    .map(curve => ({
      ...curve,
      ...(curve.variable < 0 ? { name: "all data", colour: INK } : variableKey(curve.variable)),
    }));
  const ratio = (curve, size) => missesAtSize(curve, size) / (isOwn ? curve : curves[0]).accesses;
  const caches = levels.filter(cache => !cache.isTlb);
  const largest =
    2 *
    Math.max(
      ...caches.map(cache => cache.size),
      ...curves[0].points.map(([lines]) => lines * firstLevel.line),
    );
  const x = d3.scaleLog([firstLevel.line, largest], [0, width]);
  const most = d3.max(curves, curve => ratio(curve, firstLevel.line));
  const least = d3.min(curves, curve => ratio(curve, largest) || undefined);
  const y = isLog
    ? d3
        .scaleLog([Math.min(least, 0.01), 1], [height, 0])
        .nice()
        .clamp(true)
    : d3.scaleLinear([0, most], [height, 0]).nice();
  const plot = groupAt(
    addChart(view, {
      name: "curves",
      title: "Miss ratio of a fully associative LRU cache",
      keys: curves,
      height: height + 64,
    }),
    left,
    20,
  );
  const ticks = isLog
    ? d3.range(0, Math.log10(y.domain()[0]) - 0.5, -1).map(power => 10 ** power)
    : y.ticks(5);
  addLeftAxis(plot, d3.axisLeft(y).tickValues(ticks).tickFormat(d3.format("~p")), "", width);
  addText(
    plot,
    -left,
    -14,
    isOwn ? "% of its own accesses" : "% of all accesses",
    "start",
    FAINT_INK,
  );
  addBottomAxis(
    plot,
    d3
      .axisBottom(x)
      .tickFormat(bytes)
      .tickValues(
        d3.range(Math.log2(firstLevel.line), Math.log2(largest) + 0.01, 2).map(power => 2 ** power),
      ),
    height,
    "cache size",
  );
  for (const cache of caches) {
    addRule(plot, x(cache.size), -4, height);
    addText(plot, x(cache.size), -12, cache.name, "middle");
  }
  for (const curve of curves) {
    const sizes = [
      firstLevel.line,
      ...curve.points.map(([lines]) => Math.max(lines, 1) * firstLevel.line),
      largest,
    ];
    plot
      .append("path")
      .attr("fill", "none")
      .attr("stroke", curve.colour)
      .attr("stroke-width", curve.variable < 0 ? 3.5 : 1.75)
      .attr(
        "d",
        d3
          .line()
          .curve(d3.curveStepAfter)
          .x(x)
          .y(size => y(ratio(curve, size) || y.domain()[0]))(sizes),
      );
  }
  withTip(addBox(plot, 0, 0, width, height, "transparent"), (_, at) => {
    // The curves are exact at sizes with four significant bits.
    const lines = Math.max(1, x.invert(at) / firstLevel.line);
    const unit = 2 ** Math.max(0, Math.floor(Math.log2(lines)) - 3);
    const size = Math.round(lines / unit) * unit * firstLevel.line;
    return [
      bytes(size),
      ...curves.map(
        curve =>
          `${curve.name}: ${counted(missesAtSize(curve, size), "miss", "misses")}, ${percent(ratio(curve, size))}`,
      ),
    ];
  });
}

sections.push({
  id: "curves",
  label: "Curves",
  title: "Misses at every cache size",
  draw(body) {
    if (data.curves.problem) {
      body.append(element("p.notice", `There are no curves: ${data.curves.problem}.`));
      return;
    }
    body.append(
      note(
        "A cliff is a working set: a cache to its right holds it. Blocking or denser data moves the cliff to the left." +
          (data.run.cores > 1
            ? " Here all threads share one cache, so there are no sharing misses."
            : ""),
      ),
    );
    withChoices(
      body,
      [
        ["Misses per", ["access of the program", "access of the variable"]],
        ["Scale", ["linear", "log"], 1],
      ],
      drawCurves,
    );
  },
});
