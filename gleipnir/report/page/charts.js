// What all charts share. Each is one SVG with its own styles and legend, so that it can be saved.

const FULL_WIDTH = 1160;
const HALF_WIDTH = 565;
const FONT_SIZE = 12;
const FONT = "system-ui, sans-serif";
const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);
ruler.font = `${FONT_SIZE}px ${FONT}`;

/** @param {string} text */
const textWidth = text => ruler.measureText(text).width;

/** @param {string} text @param {number} width */
function fitted(text, width) {
  let length = text.length;
  while (length > 1 && textWidth(shortened(text, length)) > width) length--;
  return length > 2 || length === text.length ? shortened(text, length) : "";
}

/** @param {string} name @param {string} url */
function download(name, url) {
  Object.assign(document.createElement("a"), { download: name, href: url }).click();
}

/**
 * XML cannot hold the control characters that a mark may have.
 * @param {SVGSVGElement} svg
 */
function svgUrl(svg) {
  const text = new XMLSerializer()
    .serializeToString(svg)
    .replace(/[^\t\n -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, "\ufffd");
  return `data:image/svg+xml;charset=utf-8,${encodeURIComponent(text)}`;
}

/** @param {SVGSVGElement} svg @param {string} name */
async function savePng(svg, name) {
  const image = new Image();
  image.src = svgUrl(svg);
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), {
    width: 2 * image.width,
    height: 2 * image.height,
  });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  download(name, canvas.toDataURL());
}

/** @param {any} parent @param {number} x @param {number} y */
const groupAt = (parent, x, y) => parent.append("g").attr("transform", `translate(${x},${y})`);

/** @param {any} parent @param {number} x @param {number} y @param {string} text */
const addText = (parent, x, y, text, anchor = "start", colour = INK) =>
  parent
    .append("text")
    .attr("x", x)
    .attr("y", y)
    .attr("dy", "0.35em")
    .attr("text-anchor", anchor)
    .attr("fill", colour)
    .attr("pointer-events", "none")
    .text(text);

/**
 * @param {any} parent @param {number} x @param {number} y
 * @param {number} width @param {number} height @param {string} fill
 */
const addBox = (parent, x, y, width, height, fill) =>
  parent
    .append("rect")
    .attr("x", x)
    .attr("y", y)
    .attr("width", width)
    .attr("height", height)
    .attr("fill", fill);

/** @param {any} parent @param {number} x @param {number} top @param {number} bottom */
const addRule = (parent, x, top, bottom) =>
  parent
    .append("path")
    .attr("d", `M${x},${top}V${bottom}`)
    .attr("stroke", INK)
    .attr("stroke-dasharray", "3 3")
    .attr("pointer-events", "none");

/**
 * Rows of keys that wrap.
 * @param {Key[]} keys @param {number} width
 */
function placeKeys(keys, width) {
  let x = 0;
  let y = 0;
  return keys.map(key => {
    const name = shortened(key.name, 36);
    const room = textWidth(name) + 32;
    if (x && x + room > width) [x, y] = [0, y + 18];
    x += room;
    return { name, colour: key.colour, x: x - room, y };
  });
}

/**
 * Adds a chart with its title, legend and buttons. Returns the group to draw in.
 * @param {HTMLElement} parent
 * @param {{name: string, title: string, height: number, width?: number, keys?: Key[]}} chart
 */
function addChart(parent, { name, title, height, width = FULL_WIDTH, keys = [] }) {
  const placed = placeKeys(keys, width);
  const top = placed.length ? placed[placed.length - 1].y + 50 : 30;
  const svg = d3
    .create("svg")
    .attr("width", width)
    .attr("height", top + height)
    .attr("viewBox", [0, 0, width, top + height])
    .attr("font-family", FONT)
    .attr("font-size", FONT_SIZE)
    .attr("color", FAINT_INK)
    .attr("role", "img")
    .attr("aria-label", title);
  addBox(svg, 0, 0, width, top + height, "white");
  addText(svg, 0, 11, fitted(title, (width - 100) * 0.82))
    .attr("font-weight", 600)
    .attr("font-size", 13);
  for (const key of placed) {
    addBox(svg, key.x, key.y + 28, 11, 11, key.colour).attr("rx", 2);
    addText(svg, key.x + 16, key.y + 34, key.name);
  }
  const saving = element(
    "span.save",
    button("SVG", () => download(`gleipnir-${name}.svg`, svgUrl(svg.node()))),
    button("PNG", () => savePng(svg.node(), `gleipnir-${name}.png`)),
  );
  saving.title = "Save this chart";
  const figure = element("figure", svg.node(), saving);
  figure.dataset.chart = name;
  figure.style.maxWidth = `${width}px`;
  parent.append(figure);
  return groupAt(svg, 0, top);
}

/** @param {any} group @param {any} axis */
const drawAxis = (group, axis) =>
  group.call(axis.tickSizeOuter(0)).attr("font-family", null).attr("font-size", 11);

/** @param {any} plot @param {any} axis @param {number} y @param {string} title */
function addBottomAxis(plot, axis, y, title) {
  drawAxis(groupAt(plot, 0, y), axis);
  addText(plot, d3.mean(axis.scale().range()), y + 33, title, "middle", FAINT_INK);
}

/**
 * With grid lines as long as `width`.
 * @param {any} plot @param {any} axis @param {string} title
 */
function addLeftAxis(plot, axis, title, width = 0, distance = 52) {
  const group = drawAxis(
    plot.append("g"),
    width ? axis.tickSizeInner(-width).tickPadding(6) : axis,
  );
  if (width) group.selectAll("line, .domain").attr("stroke", RULE);
  addText(plot, -d3.mean(axis.scale().range()), -distance, title, "middle", FAINT_INK).attr(
    "transform",
    "rotate(-90)",
  );
}

/** @param {any} scale @param {number} count */
const wholeTicks = (scale, count) => scale.ticks(count).filter(Number.isInteger);

/** @param {any} scale @param {number} count */
function timeAxis(scale, count) {
  const ticks = wholeTicks(scale, count);
  return d3.axisBottom(scale).tickValues(ticks).tickFormat(d3.format(".6~s"));
}

const TIME_TITLE = "time (data accesses)";
