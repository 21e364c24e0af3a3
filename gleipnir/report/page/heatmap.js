// Heat maps: a logarithmic colour scale, its legend, and a grid drawn as one image.

/** @param {number} least @param {number} most @returns {(count: number) => string} */
function heatScale(least, most) {
  const span = Math.log(most / least);
  return count =>
    count
      ? d3.interpolateYlGnBu(span ? 0.25 + (0.75 * Math.log(count / least)) / span : 0.7)
      : "#f6f7f9";
}

/** @param {string} fill */
const inkOn = fill => (d3.lab(fill).l < 58 ? "white" : INK);

/**
 * Draws the legend for these counts, and returns their colours.
 * @param {any} parent @param {number} x @param {number} y @param {ArrayLike<number>} counts
 * @param {string} unit
 */
function addHeatLegend(parent, x, y, counts, unit) {
  const [smallest = 1, most = 1] = d3.extent(counts, count => count || undefined);
  // A narrow range would make small differences look large.
  const least = Math.min(smallest, Math.ceil(most / 30));
  const colour = heatScale(least, most);
  const legend = groupAt(parent, x, y).attr("shape-rendering", "crispEdges");
  const steps = 40;
  addBox(legend, 0, -5, 11, 11, colour(0)).attr("stroke", RULE);
  addText(legend, 16, 0, "0");
  addText(legend, 74, 0, brief(least), "end");
  for (let i = 0; i < steps; i++)
    addBox(legend, 80 + 3 * i, -5, 3, 11, colour(least * (most / least) ** (i / (steps - 1))));
  addText(legend, 86 + 3 * steps, 0, `${brief(most)} ${unit} (log scale)`);
  return colour;
}

/** @param {GridData} grid @param {number} layer */
function cellsOf(grid, layer) {
  const cells = new Float64Array(grid.x.cells * grid.y.cells);
  let at = 0;
  for (const count of grid.layers[layer]) {
    if (count < 0) at -= count;
    else cells[at++] = count * data.timeline.layers[layer].weight;
  }
  return cells;
}

/** @param {GridData} grid @param {Float64Array} cells @param {(count: number) => string} colour */
function imageOf(grid, cells, colour) {
  const canvas = Object.assign(document.createElement("canvas"), {
    width: grid.x.cells,
    height: grid.y.cells,
  });
  const image = new ImageData(grid.x.cells, grid.y.cells);
  const known = new Map();
  cells.forEach((count, i) => {
    if (!known.has(count)) {
      const { r, g, b } = d3.rgb(colour(count));
      known.set(count, [r, g, b, 255]);
    }
    image.data.set(known.get(count), 4 * i);
  });
  /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")).putImageData(image, 0, 0);
  return canvas.toDataURL();
}

/**
 * The values of one cell, such as "8 to 15".
 * @param {AxisData} axis @param {number} cell
 */
function spanOf(axis, cell, base = 0) {
  const first = base + cell * axis.step;
  const last = base + Math.min((cell + 1) * axis.step, axis.count) - 1;
  return first === last ? grouped(first) : `${grouped(first)} to ${grouped(last)}`;
}

/**
 * The first row is at the top. The legend starts `above` the grid.
 * @param {any} plot @param {GridData} grid @param {number} layer
 * @param {number} width @param {number} height
 * @param {(column: number, row: number) => string[]} describe
 */
function addHeatMap(plot, grid, layer, width, height, describe, above = 24) {
  const cells = cellsOf(grid, layer);
  const { name, weight } = data.timeline.layers[layer];
  const colour = addHeatLegend(plot, 0, 8 - above, cells, `${name} per cell`);
  const x = d3.scaleLinear([0, grid.x.cells * grid.x.step], [0, width]);
  const y = d3.scaleLinear([0, grid.y.cells * grid.y.step], [0, height]);
  const image = plot
    .append("image")
    .attr("width", width)
    .attr("height", height)
    .attr("preserveAspectRatio", "none")
    .style("image-rendering", "pixelated")
    .attr("xlink:href", imageOf(grid, cells, colour));
  withTip(image, (_, left, top) => {
    /** @param {AxisData} axis @param {number} share */
    const cellAt = (axis, share) =>
      Math.max(0, Math.min(axis.cells - 1, Math.floor(share * axis.cells)));
    const [column, row] = [cellAt(grid.x, left / width), cellAt(grid.y, top / height)];
    const count = grouped(cells[row * grid.x.cells + column]);
    return [...describe(column, row), `${name}: ${weight > 1 ? "about " : ""}${count}`];
  });
  return { x, y };
}

/** @returns {[string, string[], number]} */
const layerQuestion = () => ["Show", data.timeline.layers.map(layer => layer.name), 0];
