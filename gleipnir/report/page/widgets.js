// HTML building blocks. Text from the trace enters the page only as text nodes.

/**
 * @param {string} selector a tag, and perhaps classes, such as "p.note"
 * @param {...(Node | string)} children
 */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children);
  return node;
}

/** @param {string} text */
const note = text => element("p.note", text);

/** @param {string} label @param {() => void} action */
function button(label, action) {
  const node = element("button", label);
  node.addEventListener("click", action);
  return node;
}

/**
 * Buttons for a few short options, and else a menu.
 * @param {string} label @param {string[]} options @param {(index: number) => void} pick
 */
function chooser(label, options, pick, first = 0) {
  if (options.length > 6 || options.join("").length > 70) {
    const menu = document.createElement("select");
    menu.append(...options.map(option => new Option(shortened(option, 80))));
    menu.selectedIndex = first;
    menu.addEventListener("change", () => pick(menu.selectedIndex));
    return element("label.chooser", element("span", label), menu);
  }
  /** @param {number} index */
  const press = index =>
    buttons.forEach((node, i) => node.setAttribute("aria-pressed", `${i === index}`));
  const buttons = options.map((option, i) =>
    button(option, () => {
      press(i);
      pick(i);
    }),
  );
  press(first);
  return element("span.chooser", element("span", label), ...buttons);
}

/**
 * A row of choosers, and below it what `draw` makes of their choices.
 * @param {HTMLElement} body
 * @param {[label: string, options: string[], first?: number][]} questions
 * @param {(view: HTMLElement, ...choices: number[]) => void} draw
 */
function withChoices(body, questions, draw) {
  const choices = questions.map(([, , first]) => first || 0);
  const view = element("div");
  const redraw = () => {
    view.replaceChildren();
    draw(view, ...choices);
  };
  const choosers = questions.map(([label, options], i) =>
    chooser(
      label,
      options,
      index => {
        choices[i] = index;
        redraw();
      },
      choices[i],
    ),
  );
  body.append(element("div.controls", ...choosers), view);
  redraw();
}

/**
 * @template Row
 * @param {Column<Row>[]} columns @param {Row[]} rows
 */
function plainTable(columns, rows) {
  /** @param {string} tag @param {Column<Row>} column @param {Node | string} content */
  const cell = (tag, column, content) => element(column.isNumber ? `${tag}.number` : tag, content);
  return element(
    "table",
    element("thead", element("tr", ...columns.map(column => cell("th", column, column.title)))),
    element(
      "tbody",
      ...rows.map(row =>
        element("tr", ...columns.map(column => cell("td", column, column.cell(row)))),
      ),
    ),
  );
}

/**
 * A percentage on a bar of that length.
 * @param {number} share
 */
function shareBar(share) {
  const node = element("span.share", share ? percent(share) : "");
  node.style.backgroundSize = `${100 * (share || 0)}% 100%`;
  return node;
}

/**
 * Shows text beside the pointer while it is over the selection.
 * @param {any} selection
 * @param {(datum: any, x: number, y: number) => string[]} describe the first line is the heading
 */
function withTip(selection, describe) {
  const tip = d3.select("#tip").node();
  selection.on("mouseleave.tip", () => {
    tip.hidden = true;
  });
  selection.on("mousemove.tip", (datum, i, nodes) => {
    const [x, y] = d3.mouse(nodes[i]);
    const lines = describe(datum, x, y).filter(Boolean);
    tip.replaceChildren(...lines.map(line => element("div", line)));
    tip.hidden = !lines.length;
    const { clientX, clientY } = d3.event;
    const fitsRight = clientX + tip.offsetWidth + 30 < innerWidth;
    tip.style.left = `${Math.max(0, fitsRight ? clientX + 14 : clientX - 14 - tip.offsetWidth)}px`;
    tip.style.top = `${Math.min(clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
  });
}
