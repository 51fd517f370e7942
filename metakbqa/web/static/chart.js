// Bars for numbers by group. They follow the table's page and order, on the scale of the whole answer.

import { cellText, isCode, isTotal } from "./cells.js";
import { fill, h } from "./dom.js";

const WIDEST = 4; // columns. A wider table lists things, and does not compare them.

/** The chart, or null if the rows are not numbers by group, and a function that draws some of the rows. */
export function chartOf(columns, rows, numeric) {
  let amounts = [...columns.keys()].filter((at) => numeric[at] && !isCode(columns[at]));
  // Among numbers alone, only what was worked out tells the amounts from their groups.
  if (amounts.length === columns.length) amounts = amounts.filter((at) => isTotal(columns[at]));
  const keys = [...columns.keys()].filter((at) => !amounts.includes(at));
  if (!amounts.length || !keys.length || rows.length < 2 || columns.length > WIDEST) return [null, () => {}];

  const options = amounts.map((at) => h("option", { value: at }, columns[at]));
  const choice = h("select", { "aria-label": "Column to chart", onchange: () => draw(page) }, options);
  const bars = h("div.bars", { "aria-hidden": "true" }); // the table beside it says the same
  let page = [];

  function draw(shown) {
    page = shown;
    const at = Number(choice.value);
    const values = rows.map((row) => Number(row[at]));
    const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
    const share = (length) => `${(100 * length) / (high - low || 1)}%`;
    const bar = (row) => [
      h("bdi", keys.map((key) => cellText(rows[row][key], columns[key])).join(" · ")),
      h(
        "div.track",
        { title: cellText(rows[row][at], columns[at]) },
        h("div.bar", {
          style: { marginLeft: share(Math.min(0, values[row]) - low), width: share(Math.abs(values[row])) },
        }),
      ),
    ];
    const scale = h(
      "div.scale",
      [low, high].map((end) => h("span", cellText(end, ""))),
    );
    fill(bars, page.map(bar), h("span"), scale);
  }

  const caption = h(
    "figcaption",
    amounts.length > 1 ? choice : columns[amounts[0]],
    ` by ${keys.map((key) => columns[key]).join(" and ")}`,
  );
  return [h("figure.chart", caption, bars), draw];
}
