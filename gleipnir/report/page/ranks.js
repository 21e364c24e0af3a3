// Several traces: their merged misses, and how unevenly those are spread.

const MOST_MERGED_ROWS = 20;
const MOST_PROBLEMS = 10;

/** @param {number | string | null} label */
const rankName = label => (typeof label === "number" ? `rank ${label}` : baseName(label || ""));

/** @param {HTMLElement} body @param {RanksData} ranks @param {string} noun */
function drawRankBars(body, ranks, noun) {
  const { labels, worst, size } = ranks;
  const { misses } = ranks.levels[chosen.level.name];
  const [left, width, height] = [70, FULL_WIDTH - 90, 170];
  const plot = groupAt(
    addChart(body, {
      name: "ranks",
      title: `${chosen.level.name} misses of each ${noun}`,
      keys: [{ name: `${rankName(labels[worst])}, shown below`, colour: PALETTE[5] }],
      height: height + 52,
    }),
    left,
    8,
  );
  const places = labels.map((label, i) => (size ? Number(label) : i));
  const x = d3.scaleLinear([-0.5, (size || labels.length) - 0.5], [0, width]);
  const y = d3.scaleLinear([0, d3.max(misses) || 1], [height, 0]).nice(5);
  addLeftAxis(plot, d3.axisLeft(y).tickValues(wholeTicks(y, 5)).tickFormat(brief), "misses", width);
  const step = x(1) - x(0);
  const thickness = step > 6 ? Math.min(0.8 * step, 80) : Math.max(step, 1);
  misses.forEach((count, i) => {
    const colour = i === worst ? PALETTE[5] : PALETTE[0];
    const start = x(places[i]) - thickness / 2;
    const bar = addBox(plot, start, y(count), thickness, height - y(count), colour);
    withTip(bar, () => [rankName(labels[i]), counted(count, "miss", "misses")]);
  });
  const axis = d3.axisBottom(x).tickValues(wholeTicks(x, 10));
  addBottomAxis(plot, axis.tickFormat(place => grouped(size ? place : place + 1)), height, noun);
}

/** @param {RanksData} ranks */
function mergedTable(ranks) {
  const { total, rows } = ranks.levels[chosen.level.name];
  const count = ranks.labels.length;
  const named = rows.filter(row => row[3] && row[4] !== null).sort((a, b) => b[3] - a[3]);
  /** @type {MergedRow[]} */
  const shown = [[...total], ...named.slice(0, MOST_MERGED_ROWS)];
  shown[0][0] = "all";
  /** @param {string} title @param {(row: MergedRow) => Node | string} cell */
  const figure = (title, cell) => ({ title, isNumber: true, cell });
  return plainTable(
    [
      { title: "Variable", cell: row => shortened(row[0], 50) },
      { title: "Declared", cell: row => row[1] || "" },
      figure("Accesses", row => grouped(row[2])),
      figure(`${chosen.level.name} misses`, row => grouped(row[3])),
      figure("Share", row => shareBar(row[3] / total[3])),
      figure("Least", row => grouped(row[4] || 0)),
      { title: "in", cell: row => rankName(row[5]) },
      figure("Mean", row => grouped(Math.round(row[3] / count))),
      figure("Greatest", row => grouped(row[6] || 0)),
      { title: "in", cell: row => rankName(row[7]) },
      figure("Greatest / mean", row => (row[6] ? ((row[6] * count) / row[3]).toFixed(2) : "")),
    ],
    shown,
  );
}

if (data.ranks) {
  const { ranks } = data;
  const { labels, problems, size, worst, worstTrace } = ranks;
  const noun = size ? "rank" : "trace";
  const whole = labels.length < size ? `${grouped(labels.length)} of ` : "";
  const unsaid = problems.length - MOST_PROBLEMS;
  sections.push({
    id: "ranks",
    label: size ? "Ranks" : "Traces",
    title: `${whole}${counted(size || labels.length, noun)}, merged by name`,
    followsLevel: true,
    draw(body) {
      body.append(...problems.slice(0, MOST_PROBLEMS).map(text => element("p.notice", `${text}.`)));
      if (unsaid > 0) body.append(element("p.notice", `The command named ${unsaid} more.`));
      drawRankBars(body, ranks, noun);
      body.append(
        mergedTable(ranks),
        element(
          "p.notice",
          `Everything below is about ${rankName(labels[worst])} alone, which has the most ` +
            `${firstLevel.name} misses. Its trace is ${worstTrace}.`,
        ),
      );
    },
  });
}
