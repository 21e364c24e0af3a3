// Address against time.

/**
 * Names each run of rows that one variable leads, if it has room.
 * @param {any} plot @param {any} y @param {number} x
 */
function addOwnersOfRows(plot, y, x) {
  const { rows } = data.addresses;
  const runs = [];
  rows.forEach(([, variable], row) => {
    if (row && variable === rows[row - 1][1]) runs[runs.length - 1].end++;
    else runs.push({ variable, start: row, end: row + 1 });
  });
  const taken = [];
  const isNegligible = place =>
    place >= data.run.coloured &&
    (!data.table[0][place] || accessesOf(data.table[0][place][2]) < data.timeline.end / 2000);
  for (const { variable, start, end } of runs.sort(
    (a, b) => a.variable - b.variable || b.end - b.start - (a.end - a.start),
  )) {
    const middle = y((start + end) / 2);
    addBox(plot, x, y(start), 6, Math.max(1, y(end) - y(start) - 1), colourOf(variable));
    if (isNegligible(variable)) continue;
    if (
      taken.some(other => Math.abs(other.middle - middle) < (other.variable === variable ? 60 : 14))
    )
      continue;
    taken.push({ middle, variable });
    addText(plot, x + 11, middle, fitted(variableName(variable), 150));
  }
}

/**
 * Addresses stand where a gap ends, and then wherever there is room.
 * @param {any} plot @param {any} y @param {number} width
 */
function addAddressLabels(plot, y, width) {
  const { rows } = data.addresses;
  const afterGaps = d3.range(rows.length).filter(row => !rows[row][2]);
  const labelled = [];
  for (const row of [...afterGaps, ...d3.range(rows.length)]) {
    if (labelled.some(other => Math.abs(y(other) - y(row)) < (rows[row][2] ? 48 : 16))) continue;
    labelled.push(row);
    addText(plot, -10, y(row), rows[row][0], "end", FAINT_INK)
      .attr("font-family", "monospace")
      .attr("font-size", 11);
    addBox(plot, -6, y(row) - 0.5, 6, 1, FAINT_INK);
  }
  for (const row of afterGaps.slice(1)) {
    const [x, length] = labelled.includes(row) ? [0, width] : [-4, 4];
    addBox(plot, x, y(row) - 0.5, length, 1, INK)
      .attr("opacity", 0.3)
      .attr("pointer-events", "none");
  }
}

/** @param {HTMLElement} view @param {number} layer */
function drawAddresses(view, layer) {
  const { grid, rows, rowBytes } = data.addresses;
  const [left, width, height] = [116, FULL_WIDTH - 116 - 170, Math.min(512, 24 * rows.length)];
  const top = data.timeline.marks.length ? 24 + MARKS_HEIGHT : 24;
  const chart = addChart(view, {
    name: "addresses",
    title: `Address against time, ${bytes(rowBytes)} to a row`,
    height: top + height + 44,
  });
  const plot = groupAt(chart, left, top);
  const { x, y } = addHeatMap(
    plot,
    grid,
    layer,
    width,
    height,
    (column, row) => [
      `${rows[row][0]}, mostly ${variableName(rows[row][1])}`,
      `time ${spanOf(grid.x, column)}`,
    ],
    top,
  );
  addAddressLabels(plot, y, width);
  addOwnersOfRows(plot, y, width + 4);
  addMarks(plot, x, -16, height);
  addBottomAxis(plot, timeAxis(x, 10), height, TIME_TITLE);
  view.append(note(samplingNote(layer)));
}

sections.push({
  id: "addresses",
  label: "Addresses",
  title: "Address against time",
  draw(body) {
    body.append(
      note(
        "Untouched memory is left out, and a line or a notch stands for each gap. " +
          "On the right is the variable that each row mostly holds.",
      ),
    );
    withChoices(body, [layerQuestion()], drawAddresses);
  },
});
