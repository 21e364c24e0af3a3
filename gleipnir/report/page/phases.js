// The band of phases above the timeline's other lanes.

// Paul Tol's light colours, on which dark text can be read.
const PHASE_COLOURS =
  "#77aadd #eedd88 #ee8866 #44bb99 #ffaabb #99ddff #bbcc33 #dddddd #aaaa00 #cbb5e2".split(" ");

const runPhases = data.phases || { functions: [], stretches: [] };

/** @param {number} phase */
const phaseName = phase => `${phase}: ${runPhases.functions[phase]}`;

/** @param {any} group @param {any} x @param {number} height */
function drawPhases(group, x, height) {
  const [from, to] = x.domain();
  runPhases.stretches.forEach(([end, phase], i, all) => {
    const left = x(Math.max(i ? all[i - 1][0] : 0, from));
    const width = x(Math.min(end, to)) - left;
    if (width <= 0) return;
    addBox(group, left, 0, width, height, PHASE_COLOURS[phase]).attr("class", "phase");
    const label = [phaseName(phase), phaseName(phase).split(", ")[0], `${phase}`].find(
      text => textWidth(text) + 8 < width,
    );
    if (label) addText(group, left + 4, height / 2, label);
  });
}

/** @param {number} time */
function describePhase(time) {
  const { stretches } = runPhases;
  const [, phase] = stretches.find(([end]) => end > time) || stretches[stretches.length - 1];
  return `Phase ${phaseName(phase)}`;
}

if (data.phases)
  timeLanes.unshift({
    title: "Phases",
    unit: "stretches of one colour run the same code",
    series: [],
    height: 22,
    draw: drawPhases,
    describe: describePhase,
  });
