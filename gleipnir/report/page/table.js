// The table from variable to field to source line.

/**
 * @typedef {object} TableNode
 * @property {string} name
 * @property {string} remark
 * @property {Figures} figures
 * @property {number} file
 * @property {number} line
 * @property {TableNode[]} children
 * @property {boolean} isOpen
 * @property {boolean} isRest it sums the rows that the page has no room for
 */

/** @typedef {{node: TableNode, depth: number, isOpen: boolean}} ShownRow */

const TABLE_PAGE = 12;

const UNNAMED = new Map([
  ["(stack)", "return addresses, saved registers, spills, unnamed locals"],
  ["(heap)", "mostly the allocator's own data"],
  ["(static)", "static data without a name"],
  ["(code)", "instruction fetches"],
]);

/** @param {TableRow} row @returns {TableNode} */
const tableNode = ([name, , figures, file, line, remark]) => ({
  name,
  remark: UNNAMED.get(name) || remark || "",
  figures,
  file,
  line,
  children: [],
  isOpen: false,
  isRest: false,
});

/** @param {TableNode} node */
function completeNode(node) {
  const rest = restOf(
    node.figures,
    node.children.map(child => child.figures),
  );
  if (node.children.length && rest.some(Boolean))
    node.children.push({
      ...tableNode(["(others)", 0, rest, 0, 0, "too small to list"]),
      isRest: true,
    });
  node.children.forEach(completeNode);
}

function buildTree() {
  const root = tableNode(["", 0, data.run.figures, 0, 0, null]);
  let parents = [root];
  for (const tier of data.table) {
    const nodes = tier.map(tableNode);
    tier.forEach(([, parent], i) => parents[parent] && parents[parent].children.push(nodes[i]));
    parents = nodes;
  }
  const variables = root.children.slice();
  completeNode(root);
  // Outside any struct, the field is the variable again.
  for (const variable of variables) {
    const plain = variable.children.find(field => field.name === variable.name);
    if (plain && variable.children.length === 1) variable.children = plain.children;
    else if (plain) Object.assign(plain, { name: "(no field)", remark: "" });
  }
  return { root, variables };
}

const tree = buildTree();
const tableState = { query: "", sortedBy: "", isReversed: false, limit: TABLE_PAGE };

/** @returns {(Column<TableNode> & {key(node: TableNode): number | string})[]} */
function tableColumns() {
  /**
   * @param {string} title @param {(figures: Figures) => number} of
   * @param {(value: number) => Node | string} spell
   */
  const number = (title, of, spell = grouped) => ({
    title,
    isNumber: true,
    key: node => of(node.figures) || 0,
    cell: node => spell(of(node.figures)),
  });
  const level = chosen.level;
  return [
    { title: "Variable, field, line", key: node => node.name, cell: node => node.name },
    number("Accesses", accessesOf),
    ...levels
      .filter(each => each.isTlb === level.isTlb)
      .map(each => number(`${each.name} misses`, figures => missesOf(figures, each))),
    number(`${level.name} share`, figures => missesOf(figures) / level.misses, shareBar),
    number("Miss rate", figures => missesOf(figures) / (accessesOf(figures) || NaN), percent),
    number("Line used", lineUseOf, percent),
    {
      title: "Main cause",
      key: node => mainCauseOf(node.figures),
      cell: node => mainCauseOf(node.figures),
    },
  ];
}

/**
 * A search opens the rows on the way to each match.
 * @param {TableNode} parent
 * @param {(a: TableNode, b: TableNode) => number} order @param {string} query
 * @returns {ShownRow[][]} a list for each child
 */
function visibleRows(parent, order, query, depth = 0) {
  return parent.children
    .slice()
    .sort(order)
    .map(node => {
      const matches = `${node.name} ${node.remark}`.toLowerCase().includes(query);
      const below =
        matches && !node.isOpen
          ? []
          : visibleRows(node, order, matches ? "" : query, depth + 1).flat();
      return matches || below.length ? [{ node, depth, isOpen: below.length > 0 }, ...below] : [];
    })
    .filter(rows => rows.length);
}

/** @param {ShownRow} row @param {() => void} redraw */
function nameCell({ node, depth, isOpen }, redraw) {
  const isLine = depth > 0 && !node.children.length;
  const cell = element("div.name");
  cell.style.paddingLeft = `${20 * depth + (node.children.length ? 0 : 16)}px`;
  cell.title = `${node.name}\n${node.remark}`;
  if (node.children.length) {
    const toggle = button(node.name, () => {
      node.isOpen = !node.isOpen;
      redraw();
    });
    toggle.setAttribute("aria-expanded", `${isOpen}`);
    cell.append(toggle);
  } else {
    cell.append(isLine ? sourceLink(node.name, node.file, node.line) : node.name);
  }
  cell.append(element("small", node.remark));
  return cell;
}

/** @param {HTMLElement} view */
function drawTable(view) {
  const redraw = () => drawTable(view);
  const columns = tableColumns();
  const byTitle = title => columns.find(column => column.title === title);
  const sorted =
    byTitle(tableState.sortedBy) || byTitle(`${chosen.level.name} misses`) || columns[0];
  const isDescending = Boolean(sorted.isNumber) !== tableState.isReversed;
  const order = (a, b) =>
    a.isRest - b.isRest ||
    (isDescending ? d3.descending : d3.ascending)(sorted.key(a), sorted.key(b));
  const found = visibleRows(tree.root, order, tableState.query.trim().toLowerCase());
  /** @type {Column<ShownRow>[]} */
  const shownColumns = columns.map((column, i) => ({
    ...column,
    cell: row => (i ? column.cell(row.node) : nameCell(row, redraw)),
  }));
  const table = plainTable(shownColumns, found.slice(0, tableState.limit).flat());
  table.querySelectorAll("th").forEach((heading, i) => {
    const column = columns[i];
    if (column === sorted)
      heading.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
    heading.replaceChildren(
      button(column.title, () => {
        tableState.isReversed = column === sorted && !tableState.isReversed;
        tableState.sortedBy = column.title;
        redraw();
      }),
    );
  });
  view.replaceChildren(element("div.scroll", table));
  if (!found.length) view.append(note("Nothing matches."));
  if (found.length > tableState.limit) {
    view.append(
      element(
        "p",
        button(`Show more (${grouped(found.length - tableState.limit)} left)`, () => {
          tableState.limit *= 4;
          redraw();
        }),
      ),
    );
  }
}

/** @type {Section} */
const tableSection = {
  id: "table",
  label: "Variables",
  title: "From variable to field to line",
  followsLevel: true,
  draw(body) {
    const view = element("div");
    const search = Object.assign(document.createElement("input"), {
      type: "search",
      placeholder: "Search variables, fields, files and functions",
      value: tableState.query,
    });
    search.setAttribute("aria-label", search.placeholder);
    search.addEventListener("input", () => {
      tableState.query = search.value;
      drawTable(view);
    });
    body.append(
      note(
        "Click a name to open it, or a heading to sort. " +
          `The miss rate is ${chosen.level.name} misses per access; “line used” is the share of the bytes ` +
          `fetched into ${firstLevel.name} that were touched.`,
      ),
      element("div.controls", search),
      view,
    );
    drawTable(view);
  },
};
sections.push(tableSection);

/** @param {number} place of a variable */
function showInTable(place) {
  tree.variables[place].isOpen = true;
  Object.assign(tableState, { query: "", sortedBy: "", isReversed: false });
  drawSection(tableSection).scrollIntoView();
}
