// The data, how to read it, and how to spell its numbers.

/** @type {ReportData} */
const data = JSON.parse(d3.select("#data").text());

/**
 * Each section's file adds itself.
 * @type {Section[]}
 */
const sections = [];

const levels = data.caches.filter(cache => cache.holdsData);
const firstLevel = levels.find(cache => !cache.isTlb) || levels[0];

/** The cache that the user has picked. */
const chosen = { level: firstLevel };

// Okabe and Ito's colours for variables, and Paul Tol's for causes: both suit colour-blind readers.
const PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"];
const GREY = "#b4bac2";
const INK = "#1c2430";
const FAINT_INK = "#5d6877";
const RULE = "#dde1e6";
const CAUSES = [
  { name: "compulsory", colour: "#ddcc77" },
  { name: "capacity", colour: "#332288" },
  { name: "conflict", colour: "#cc6677" },
  { name: "true sharing", colour: "#44aa99" },
  { name: "false sharing", colour: "#882255" },
];

const FIRST_CACHE_FIGURE = 4;

/** @param {Figures} figures */
const accessesOf = figures => figures[0] || 0;

/** @param {Figures} figures */
const writesOf = figures => figures[1] || 0;

/**
 * The share of the fetched bytes that were used.
 * @param {Figures} figures
 */
const lineUseOf = figures => (figures[3] || 0) / figures[2];

/** @param {CacheData} level */
const figureOfMisses = level => FIRST_CACHE_FIGURE + levels.indexOf(level) * (1 + CAUSES.length);

/** @param {Figures} figures */
const missesOf = (figures, level = chosen.level) => figures[figureOfMisses(level)] || 0;

/** @param {Figures} figures */
const causesOf = figures =>
  CAUSES.map((_, i) => figures[figureOfMisses(chosen.level) + 1 + i] || 0);

/** @param {Figures} figures */
function mainCauseOf(figures) {
  const counts = causesOf(figures);
  const most = Math.max(...counts);
  return most ? CAUSES[counts.indexOf(most)].name : "";
}

/** @param {Figures} whole @param {Figures[]} parts */
const restOf = (whole, parts) => whole.map((count, i) => count - d3.sum(parts, part => part[i]));

/** @param {number} place */
const colourOf = place => (place < data.run.coloured ? PALETTE[place] : GREY);

/**
 * Variables of one name are told apart by their declarations.
 * @param {number} place
 */
function variableName(place) {
  const row = data.table[0][place];
  if (!row) return "others";
  const isAmbiguous = data.table[0]
    .slice(0, 20)
    .some(other => other !== row && other[0] === row[0]);
  return isAmbiguous ? `${row[0]} (${(row[5] || "").split(", ").pop()})` : row[0];
}

/** @param {number} place @returns {Key} */
const variableKey = place => ({
  name: place < data.run.coloured ? variableName(place) : "others",
  colour: colourOf(place),
});

/** @type {(count: number) => string} */
const grouped = d3.format(",");

/** @param {number} value */
const brief = value => d3.format(value && Math.abs(value) < 1 ? ".2~r" : ".3~s")(value);

/** @param {number} share */
function percent(share) {
  if (!Number.isFinite(share)) return "";
  return share > 0 && share < 0.0005 ? "<0.1%" : d3.format(".1%")(share);
}

/** @param {number} count */
function bytes(count) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(count, 1)) / 10));
  return `${d3.format(count % 1024 ** power ? ".3~r" : "d")(count / 1024 ** power)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** @param {number} count @param {string} noun */
const counted = (count, noun, plural = `${noun}s`) =>
  `${grouped(count)} ${count === 1 ? noun : plural}`;

/** @param {string} text @param {number} most */
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** @param {string} path */
const baseName = path => path.slice(path.lastIndexOf("/") + 1);

/**
 * A sentence for a chart that is drawn from this layer of samples.
 * @param {number} layer
 */
function samplingNote(layer) {
  const { name, weight } = data.timeline.layers[layer];
  return weight > 1 ? `Estimated from a random sample of 1 in ${grouped(weight)} ${name}.` : "";
}
