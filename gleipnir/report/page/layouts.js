// A struct's members as they lie in cache lines.

const LAYOUT_ROW = 42;

/**
 * The members, and the holes between them, in order.
 * @param {LayoutData} layout
 */
function piecesOf(layout) {
  /** @type {(MemberData & {isHole?: boolean})[]} */
  const pieces = [];
  let end = 0;
  /** @param {number} until @param {string} name */
  const fill = (until, name, isHole = true) => {
    if (until > end)
      pieces.push({ name, declaration: "", firstBit: end, bits: until - end, figures: [], isHole });
  };
  for (const member of layout.members) {
    fill(member.firstBit, "(hole)");
    pieces.push(member);
    end = Math.max(end, member.firstBit + member.bits);
  }
  const unlisted = layout.memberCount - layout.members.length;
  fill(
    8 * layout.size,
    unlisted ? `(${counted(unlisted, "more member")})` : "(padding)",
    !unlisted,
  );
  if (unlisted)
    pieces[pieces.length - 1].figures = restOf(
      layout.figures,
      layout.members.map(member => member.figures),
    );
  return pieces;
}

/** @param {number} bits */
const spellBits = bits => (bits % 8 ? counted(bits, "bit") : `${grouped(bits / 8)} B`);

/** @param {number} bit */
const spellOffset = bit => grouped(Math.floor(bit / 8)) + (bit % 8 ? `:${bit % 8}` : "");

/** @param {MemberData} member */
const declarationOf = member =>
  member.declaration ? member.declaration.replace("@", () => member.name) : member.name;

/**
 * Lines that lie wholly inside one member are left out.
 * @param {HTMLElement} view @param {LayoutData} layout @param {ReturnType<typeof piecesOf>} pieces
 * @param {{name: string, of: (figures: Figures) => number}} heat
 */
function addLayoutChart(view, layout, pieces, heat) {
  const lineBits = 8 * firstLevel.line;
  const linesOf = piece =>
    [piece.firstBit, piece.firstBit + Math.max(piece.bits, 1) - 1].map(bit =>
      Math.floor(bit / lineBits),
    );
  const lines = [...new Set(pieces.flatMap(linesOf))].sort((a, b) => a - b);
  const [left, width] = [84, FULL_WIDTH - 84 - 12];
  const chart = addChart(view, {
    name: "layout",
    title: `${shortened(layout.name, 70)}: ${grouped(layout.size)} bytes, in cache lines of ${firstLevel.line}`,
    height: 70 + LAYOUT_ROW * lines.length,
  });
  const plot = groupAt(chart, left, 26);
  const colour = addHeatLegend(
    plot,
    0,
    -18,
    pieces.map(piece => heat.of(piece.figures)),
    heat.name,
  );
  const hatch = chart
    .append("pattern")
    .attr("id", "hatch")
    .attr("width", 6)
    .attr("height", 6)
    .attr("patternUnits", "userSpaceOnUse")
    .attr("patternTransform", "rotate(45)");
  addBox(hatch, 0, 0, 1.5, 6, GREY);
  addBox(plot, width - 130, -23, 22, 11, "url(#hatch)").attr("stroke", GREY);
  addText(plot, width - 102, -18, "hole or padding");
  const shownBytes = Math.min(
    firstLevel.line,
    2 ** Math.ceil(Math.log2(Math.max(layout.size, 16))),
  );
  const x = d3.scaleLinear([0, 8 * shownBytes], [0, width]);
  lines.forEach((line, row) => {
    const group = groupAt(plot, 0, LAYOUT_ROW * row);
    const start = line * lineBits;
    addText(
      group,
      -8,
      18,
      `${row && line > lines[row - 1] + 1 ? "⋮ " : ""}line ${line}`,
      "end",
      FAINT_INK,
    );
    for (const piece of pieces) {
      const [from, to] = [
        Math.max(piece.firstBit - start, 0),
        Math.min(piece.firstBit + piece.bits - start, lineBits),
      ];
      if (from >= to) continue;
      const fill = colour(heat.of(piece.figures));
      const box = addBox(
        group,
        x(from),
        0,
        x(to - from),
        36,
        piece.isHole ? "url(#hatch)" : fill,
      ).attr("stroke", GREY);
      withTip(box, () => [
        declarationOf(piece),
        `${spellBits(piece.bits)} at offset ${spellOffset(piece.firstBit)}`,
        piece.isHole ? "" : `${grouped(heat.of(piece.figures))} ${heat.name}`,
      ]);
      if (!piece.isHole)
        addText(
          group,
          x((from + to) / 2),
          18,
          fitted(piece.name, x(to - from) - 4),
          "middle",
          inkOn(fill),
        );
    }
    const end = shownBytes < firstLevel.line ? "" : "z";
    group
      .append("path")
      .attr("d", `M${width},0H0V36H${width}${end}`)
      .attr("fill", "none")
      .attr("stroke", INK)
      .attr("stroke-width", 1.5);
  });
  const offsets = d3.scaleLinear([0, shownBytes], [0, width]);
  addBottomAxis(
    plot,
    d3.axisBottom(offsets).tickValues(d3.range(9).map(i => (i * shownBytes) / 8)),
    LAYOUT_ROW * lines.length,
    "bytes into the line, if the struct starts at a line's border",
  );
}

/** @param {HTMLElement} view @param {number} index @param {number} measure */
function drawLayout(view, index, measure) {
  const layout = data.layouts[index];
  const pieces = piecesOf(layout);
  const misses = { name: `${chosen.level.name} misses`, of: figures => missesOf(figures) };
  addLayoutChart(view, layout, pieces, measure ? misses : { name: "accesses", of: accessesOf });
  const bitsOf = wanted => d3.sum(pieces.filter(wanted), piece => piece.bits);
  const count = (title, of) => ({
    title,
    isNumber: true,
    cell: piece => (piece.isHole ? "" : grouped(of(piece.figures))),
  });
  view.append(
    note(
      `${layout.declared ? `Declared at ${layout.declared}. ` : ""}` +
        `Holes and padding take ${spellBits(bitsOf(piece => piece.isHole))}. ` +
        "An access counts for the member that holds its first byte.",
    ),
    element(
      "div.scroll.short",
      plainTable(
        [
          { title: "Offset", isNumber: true, cell: piece => spellOffset(piece.firstBit) },
          { title: "Size", isNumber: true, cell: piece => spellBits(piece.bits) },
          {
            title: "Member",
            cell: piece => element(piece.isHole ? "small" : "code", declarationOf(piece)),
          },
          count("Accesses", accessesOf),
          count("Stores", writesOf),
          count(misses.name, misses.of),
          {
            title: "Share of its misses",
            isNumber: true,
            cell: piece => shareBar(missesOf(piece.figures) / missesOf(layout.figures)),
          },
        ],
        pieces,
      ),
    ),
  );
}

sections.push({
  id: "layouts",
  label: "Structs",
  title: "Struct layouts",
  followsLevel: true,
  draw(body) {
    if (data.layouts.length) {
      withChoices(
        body,
        [
          ["Struct", data.layouts.map(layout => layout.name)],
          ["Heat", ["accesses", `${chosen.level.name} misses`]],
        ],
        drawLayout,
      );
    } else {
      body.append(
        note("No struct is known to have a share of the accesses or misses worth showing."),
      );
    }
  },
});
