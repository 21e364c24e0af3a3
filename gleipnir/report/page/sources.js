// Source files, with the counts of each line.

const sourceState = { file: 0, line: 0 };

/**
 * A link if the page has that line, and else plain text.
 * @param {string} text @param {number} id @param {number} line
 */
function sourceLink(text, id, line) {
  const file = data.sources.findIndex(source => source.id === id);
  if (file < 0 || !(line in data.sources[file].lines || line in (data.sources[file].text || {})))
    return text;
  const link = element("a", text);
  link.setAttribute("href", "#sources");
  link.addEventListener("click", () => {
    Object.assign(sourceState, { file, line });
    drawSection(sourcesSection);
  });
  return link;
}

/**
 * The variables that miss most on each line of a file.
 * @param {SourceData} source
 */
function variablesByLine(source) {
  const [variables, fields, lines] = data.table;
  /** @type {Map<number, Set<string>>} */
  const names = new Map();
  const rows = lines.filter(
    ([, field, figures, file]) => file === source.id && fields[field] && missesOf(figures),
  );
  for (const [, field, , , line] of rows.sort((a, b) => missesOf(b[2]) - missesOf(a[2]))) {
    const variable = variables[fields[field][1]];
    if (variable) names.set(line, (names.get(line) || new Set()).add(variable[0]));
  }
  return names;
}

/** @param {SourceData} source */
function sourceNotices(source) {
  return [
    source.unread ? `${source.path} is missing or cannot be read: ${source.unread}.` : "",
    source.changed
      ? `${source.path} may have changed: ${source.changed}. ` +
        "The counts may stand beside the wrong lines."
      : "",
    source.isCut ? "The page has no room for more source text." : "",
  ]
    .filter(Boolean)
    .map(text => element("p.notice", text));
}

/** @param {HTMLElement} view @param {number} index */
function drawSource(view, index) {
  const source = data.sources[index];
  const text = source.text || {};
  const names = variablesByLine(source);
  const numbers = Object.keys({ ...source.lines, ...text })
    .map(Number)
    .sort((a, b) => a - b);
  const figuresOf = line => source.lines[line] || [];
  const count = (title, of) => ({
    title,
    isNumber: true,
    cell: line => (of(figuresOf(line)) ? grouped(of(figuresOf(line))) : ""),
  });
  const table = plainTable(
    [
      count("Accesses", accessesOf),
      count(`${chosen.level.name} misses`, missesOf),
      {
        title: "Share",
        isNumber: true,
        cell: line => shareBar(missesOf(figuresOf(line)) / chosen.level.misses),
      },
      { title: "Line", isNumber: true, cell: line => element("small", `${line}`) },
      { title: source.path, cell: line => element("code", text[line] || "") },
      {
        title: "Variables that miss",
        cell: line => element("small", shortened([...(names.get(line) || [])].join(", "), 36)),
      },
    ],
    numbers,
  );
  const scroller = element("div.scroll.source", table);
  view.append(...sourceNotices(source), scroller);

  const isLinked = index === sourceState.file && sourceState.line;
  const focus = isLinked
    ? numbers.indexOf(sourceState.line)
    : d3.scan(numbers, (a, b) => missesOf(figuresOf(b)) - missesOf(figuresOf(a)));
  if (!isLinked) Object.assign(sourceState, { file: index, line: 0 });
  const rows = table.querySelectorAll("tbody tr");
  rows.forEach((row, i) =>
    row.classList.toggle("after-gap", i > 0 && numbers[i] > numbers[i - 1] + 1),
  );
  rows[focus].classList.add("focus");
  scroller.scrollTop =
    /** @type {HTMLElement} */ (rows[focus]).offsetTop - scroller.clientHeight / 2;
}

/** @type {Section} */
const sourcesSection = {
  id: "sources",
  label: "Source",
  title: "Annotated source",
  followsLevel: true,
  draw(body) {
    if (!data.sources.length) {
      body.append(
        note(
          "The trace has no source lines. Build the program with -g, and record it with “gleipnir record”.",
        ),
      );
      return;
    }
    const labels = data.sources.map(
      source =>
        `${baseName(source.path)} (${percent(missesOf(source.figures) / (chosen.level.misses || 1))}` +
        `${source.unread ? ", missing" : ""}${source.changed ? ", changed" : ""})`,
    );
    const spoiled = data.sources
      .filter(source => source.changed)
      .map(source => baseName(source.path));
    if (spoiled.length && !data.sources[sourceState.file].changed)
      body.append(element("p.notice", `These files may have changed: ${spoiled.join(", ")}.`));
    body.append(
      note(
        "The loads and stores of the costliest lines. Inlined code counts for the line where it is written.",
      ),
    );
    withChoices(body, [["File", labels, sourceState.file]], drawSource);
  },
};
sections.push(sourcesSection);
