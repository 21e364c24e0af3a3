// One variable by its indexes: over time, and as a matrix if it is one.

const ARRAY_HEIGHT = 384;
const ARRAY_LEFT = 70;

/**
 * Ticks stand in the middle of their elements.
 * @param {any} scale @param {number} base
 */
function indexAxis(makeAxis, scale, base) {
  const [, end] = scale.domain();
  const centred = scale.copy().domain([base - 0.5, base + end - 0.5]);
  return makeAxis(centred)
    .tickValues(wholeTicks(centred, 6))
    .tickFormat(index => d3.format("~s")(index || 0));
}

/** @param {ArrayData} array */
function indexTitles(array) {
  if (!array.isTyped) return ["byte offset"];
  if (!array.matrix) return ["index"];
  return array.isFortran ? ["last index", "index before it"] : ["first index", "second index"];
}

/**
 * @param {HTMLElement} parent @param {ArrayData} array @param {GridData} grid
 * @param {number} layer @param {number} width
 */
function addArrayChart(parent, array, grid, layer, width) {
  const isMatrix = grid === array.matrix;
  const [rowTitle, columnTitle] = indexTitles(array);
  const [rowBase, columnBase] = array.lowerBounds;
  const chart = addChart(parent, {
    name: isMatrix ? "matrix" : "array",
    width,
    height: ARRAY_HEIGHT + 68,
    title: `${shortened(array.name, 40)}, ${isMatrix ? "by both indexes" : `${rowTitle} against time`}`,
  });
  const plot = groupAt(chart, ARRAY_LEFT, 24);
  const { x, y } = addHeatMap(
    plot,
    grid,
    layer,
    width - ARRAY_LEFT - 20,
    ARRAY_HEIGHT,
    (column, row) => [
      `${rowTitle} ${spanOf(grid.y, row, rowBase)}`,
      isMatrix
        ? `${columnTitle} ${spanOf(grid.x, column, columnBase)}`
        : `time ${spanOf(grid.x, column)}`,
    ],
  );
  addLeftAxis(plot, indexAxis(d3.axisLeft, y, rowBase), rowTitle);
  addBottomAxis(
    plot,
    isMatrix ? indexAxis(d3.axisBottom, x, columnBase) : timeAxis(x, width / 110),
    ARRAY_HEIGHT,
    isMatrix ? columnTitle : TIME_TITLE,
  );
}

/** @param {HTMLElement} view @param {number} index @param {number} layer */
function drawArray(view, index, layer) {
  const array = data.arrays[index];
  const pair = element(array.matrix ? "div.columns" : "div");
  if (array.matrix) addArrayChart(pair, array, array.matrix, layer, HALF_WIDTH);
  addArrayChart(pair, array, array.overTime, layer, array.matrix ? HALF_WIDTH : FULL_WIDTH);
  const remark = data.table[0][array.variable][5] || "";
  view.append(
    pair,
    note(
      [
        array.isTyped
          ? `One step of the ${indexTitles(array)[0]} is ${bytes(array.stride)}.`
          : "It has no known array type.",
        remark.startsWith("heap") ? "All blocks from this site lie on top of each other." : "",
        samplingNote(layer),
      ].join(" "),
    ),
  );
}

sections.push({
  id: "arrays",
  label: "Arrays",
  title: "Arrays by index",
  draw(body) {
    if (data.arrays.length)
      withChoices(
        body,
        [["Variable", data.arrays.map(array => array.name)], layerQuestion()],
        drawArray,
      );
    else body.append(note("None of the costliest variables is known to be an array."));
  },
});
