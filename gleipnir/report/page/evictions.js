// Which variable pushes out which.

/** In the order of PairKind. */
const PAIR_KINDS = [
  {
    name: "evictions",
    other: "evictor",
    meaning: "How often each row pushed out a line that the column had brought in.",
  },
  {
    name: "conflict misses",
    other: "evictor",
    meaning: "Each column's conflict misses on lines that the row had pushed out.",
  },
  {
    name: "true-sharing misses",
    other: "writer",
    meaning: "Each column's misses on bytes that the row had written on another core.",
  },
  {
    name: "false-sharing misses",
    other: "writer",
    meaning: "Each column's misses because the row wrote elsewhere in the line, on another core.",
  },
];

/** @param {HTMLElement} view @param {typeof PAIR_KINDS[0] & {cells: number[][]}} kind */
function drawPairs(view, { name, other, meaning, cells }) {
  const places = d3
    .range(cells.length)
    .filter(place => cells.some((row, i) => row[place] || cells[place][i]));
  const nameOf = place => (place === cells.length - 1 ? "others" : variableName(place));
  const longest = Math.min(
    170,
    d3.max(places, place => textWidth(nameOf(place))),
  );
  const [left, top, cellWidth, cellHeight] = [longest + 40, longest / 2 + 62, 62, 28];
  const total = d3.sum(cells.flat());
  view.append(note(meaning));
  const chart = addChart(view, {
    name: "evictions",
    title: `${chosen.level.name} ${name}, ${other} by victim`,
    height: top + cellHeight * places.length + 4,
  });
  const colour = addHeatLegend(chart, left, 6, cells.flat(), name);
  const plot = groupAt(chart, left, top);
  addText(plot, 0, 32 - top, "victim →", "start", FAINT_INK);
  addText(plot, -8, -12, `${other} ↓`, "end", FAINT_INK);
  places.forEach((place, row) => {
    const label = fitted(nameOf(place), longest + 1);
    addText(plot, -8, cellHeight * (row + 0.5), label, "end");
    addText(plot, 0, 0, label).attr(
      "transform",
      `translate(${cellWidth * (row + 0.3)},-9)rotate(-30)`,
    );
    places.forEach((victim, column) => {
      const count = cells[place][victim];
      const cell = groupAt(plot, cellWidth * column, cellHeight * row);
      withTip(addBox(cell, 0, 0, cellWidth - 2, cellHeight - 2, colour(count)), () => [
        `${grouped(count)} ${name}, ${percent(count / total)}`,
        `${other}: ${nameOf(place)}`,
        `victim: ${nameOf(victim)}`,
      ]);
      if (count)
        addText(
          cell,
          cellWidth / 2 - 1,
          cellHeight / 2 - 1,
          brief(count),
          "middle",
          inkOn(colour(count)),
        );
    });
  });
}

sections.push({
  id: "evictions",
  label: "Evictions",
  title: "Who evicts whom",
  followsLevel: true,
  draw(body) {
    const matrices = data.pairs[chosen.level.name];
    const kinds = (matrices || [])
      .map((cells, i) => ({ ...PAIR_KINDS[i], cells }))
      .filter(kind => kind.cells.flat().some(Boolean));
    const commonest = d3.scan(kinds, (a, b) => d3.sum(b.cells.flat()) - d3.sum(a.cells.flat()));
    if (kinds.length)
      withChoices(body, [["Count", kinds.map(kind => kind.name), commonest]], (view, index) =>
        drawPairs(view, kinds[index]),
      );
    else
      body.append(
        note(
          matrices
            ? `${chosen.level.name} never evicted a line.`
            : "Evictions are not followed in TLBs.",
        ),
      );
  },
});
