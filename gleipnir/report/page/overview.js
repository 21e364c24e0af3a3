// The first screen: totals, the costliest variables, the segments' shares and the advice.

/** @param {string} label @param {number} count @param {string[]} remarks */
function tile(label, count, ...remarks) {
  return element(
    "div.tile",
    element("span", label),
    element("b", grouped(count)),
    ...remarks.map(remark => element("small", remark)),
  );
}

function totalTiles() {
  const { figures, instructions, threads, cores } = data.run;
  const accesses = accessesOf(figures);
  return element(
    "div.tiles",
    tile(
      "Data accesses",
      accesses,
      `${percent(writesOf(figures) / accesses)} are stores`,
      instructions ? `${brief(instructions)} instructions` : "",
      threads > 1 ? `${threads} threads on ${counted(cores, "core")}` : "",
    ),
    ...data.caches
      .filter(cache => cache.accesses)
      .map(cache => {
        const size = cache.isTlb ? counted(cache.size / cache.line, "page") : bytes(cache.size);
        const node = tile(
          `${cache.name} misses`,
          cache.misses,
          `${percent(cache.misses / cache.accesses)} of ${brief(cache.accesses)}`,
          `${size}, ${counted(cache.ways, "way")}`,
        );
        node.title = `--${cache.name}=${cache.geometry}`;
        return node;
      }),
  );
}

/**
 * Of variables, or with tier 1 of their fields.
 * @param {HTMLElement} parent
 */
function addCostliest(parent, tier = 0) {
  const { name: level, misses: total } = chosen.level;
  const noun = tier ? "fields" : "variables";
  const rows = data.table[tier]
    .map((row, i) => ({
      row,
      place: tier ? row[1] : i,
      name: tier ? row[0] : variableName(i),
      misses: missesOf(row[2]),
    }))
    .filter(({ row, place }) => !tier || (data.table[0][place] || row)[0] !== row[0])
    .filter(({ misses }) => misses > total / 2000)
    .sort((a, b) => b.misses - a.misses)
    .slice(0, tier ? 5 : 7);
  if (!rows.length) {
    if (!tier) parent.append(note(`${level} has no misses.`));
    return;
  }
  const keys = CAUSES.filter((_, i) => rows.some(({ row }) => causesOf(row[2])[i]));
  const plot = addChart(parent, {
    name: noun,
    title: `The ${noun} with the most ${level} misses`,
    keys,
    width: HALF_WIDTH,
    height: 26 * rows.length + 4,
  });
  const left =
    Math.min(
      190,
      d3.max(rows, ({ name }) => textWidth(name)),
    ) + 10;
  const x = d3.scaleLinear([0, rows[0].misses], [0, HALF_WIDTH - left - 115]);
  rows.forEach(({ row, place, name, misses }, i) => {
    const bar = groupAt(plot, left, 26 * i);
    const causes = causesOf(row[2]);
    addText(bar, -8, 11, fitted(name, left - 9), "end");
    addBox(bar, -left, 0, HALF_WIDTH, 24, "transparent");
    addBox(bar, 0, 2, x(misses), 18, GREY);
    causes.forEach((count, n) =>
      addBox(bar, x(d3.sum(causes.slice(0, n))), 2, x(count), 18, CAUSES[n].colour),
    );
    addText(
      bar,
      x(misses) + 6,
      11,
      `${brief(misses)} · ${percent(misses / total)}`,
      "start",
      FAINT_INK,
    );
    withTip(bar, () => [
      row[0],
      tier ? `in ${variableName(place)}` : row[5] || "",
      `${grouped(misses)} ${level} misses`,
      ...causes.map((count, n) => (count ? `${grouped(count)} ${CAUSES[n].name}` : "")),
      "Click for its fields and lines",
    ]);
    bar.style("cursor", "pointer").on("click", () => showInTable(place));
  });
}

/** @param {HTMLElement} parent */
function addSegments(parent) {
  const segments = data.segments
    .map((segment, i) => ({ ...segment, colour: PALETTE[i] }))
    .filter(segment => segment.figures.length);
  const measures = [
    { name: "accesses", of: accessesOf },
    ...levels.map(level => ({
      name: `${level.name} misses`,
      of: figures => missesOf(figures, level),
    })),
  ];
  const plot = addChart(parent, {
    name: "segments",
    title: "Shares by kind of memory",
    keys: segments,
    width: HALF_WIDTH,
    height: 24 * measures.length,
  });
  const left = 90;
  measures.forEach((measure, row) => {
    const total = measure.of(data.run.figures);
    let x = left;
    addText(plot, left - 8, 24 * row + 10, measure.name, "end");
    for (const { name, figures, colour } of segments.filter(segment =>
      measure.of(segment.figures),
    )) {
      const share = measure.of(figures) / total;
      const width = share * (HALF_WIDTH - left);
      withTip(addBox(plot, x, 24 * row, width, 20, colour), () => [
        name,
        `${grouped(measure.of(figures))} ${measure.name}, ${percent(share)}`,
      ]);
      if (width > 48)
        addText(plot, x + width / 2, 24 * row + 10, percent(share), "middle", inkOn(colour));
      x += width;
    }
  });
}

/** @param {AdviceData} advice @param {number} index */
function adviceCard(advice, index) {
  const file = data.sources.find(source => source.path === advice.file);
  const savings = data.caches
    .map((cache, i) => ({ cache, before: advice.before[i], after: advice.after[i] }))
    .filter(
      ({ cache, before, after }) => cache.holdsData && Math.abs(before - after) > before / 200,
    )
    .map(({ cache, before, after }) => `${cache.name} misses ${brief(before)} → ${brief(after)}`);
  const card = element(
    "details.advice",
    element(
      "summary",
      element("b", `${index + 1}. ${advice.title}`),
      element(
        "span.saving",
        `Saves ${d3.format(".0%")(advice.savedShare)} of the estimated wait for memory` +
          (advice.alternativeTo ? `, instead of ${advice.alternativeTo}` : ""),
      ),
      element("small", savings.join(" · ")),
    ),
    element(
      "p",
      advice.file
        ? sourceLink(`${baseName(advice.file)}:${advice.line}`, file ? file.id : 0, advice.line)
        : "",
      advice.file ? ": " : "",
      advice.evidence,
    ),
    advice.code ? element("pre", advice.code) : "",
    advice.whatIf ? element("p.note", "For sim --what-if: ", element("code", advice.whatIf)) : "",
  );
  card.toggleAttribute("open", index === 0);
  return card;
}

sections.push({
  id: "overview",
  label: "Overview",
  title: data.run.title,
  followsLevel: true,
  draw(body) {
    body.append(...data.run.notices.map(notice => element("p.notice", `${notice}.`)));
    if (!data.timeline.end) {
      body.append(note("The trace is empty of loads and stores, so there is nothing to show."));
      return;
    }
    const charts = element("div");
    const { list, whyNone } = data.advice;
    const advice = element("div", element("h3", "What to change"), ...list.map(adviceCard));
    if (whyNone) advice.append(element("p.advice", whyNone));
    body.append(totalTiles(), element("div.columns", charts, advice));
    addCostliest(charts);
    addCostliest(charts, 1);
    addSegments(list.length ? charts : advice);
  },
});
