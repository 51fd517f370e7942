// An answer's rows: one value in large type, or a table that sorts and pages, with its chart.

import { cellText, isNumber } from "./cells.js";
import { chartOf } from "./chart.js";
import { button, count, fill, h, thing } from "./dom.js";

const PAGE = 12;
const collator = new Intl.Collator("en", { numeric: true });

function compare(a, b) {
  if (isNumber(a) !== isNumber(b)) return isNumber(a) ? -1 : 1;
  return isNumber(a) ? (a > b) - (a < b) : collator.compare(String(a), String(b));
}

export function rowsOf({ columns, rows, total_rows: total, work }) {
  const shown = (row, at) =>
    thing({ id: work?.ids[row][at] ?? null, label: cellText(rows[row][at], columns[at]) });
  if (!rows.length) return h("p.single", "None", h("small", "Nothing in the data fits."));
  if (total === 1 && columns.length === 1)
    return h("p.single", shown(0, 0), typeof rows[0][0] !== "boolean" && h("small", columns[0]));

  const numeric = columns.map(
    (_, at) =>
      rows.some((row) => isNumber(row[at])) && rows.every((row) => row[at] === null || isNumber(row[at])),
  );
  const aligned = (at) => ({ class: numeric[at] && "number" });
  const [order, body, place] = [[...rows.keys()], h("tbody"), h("span", { role: "status" })];
  const [chart, drawChart] = chartOf(columns, rows, numeric);
  let first = 0;

  const turn = (step) => () => first + step >= 0 && first + step < rows.length && show(first + step);
  const [back, onward] = [button("Previous", turn(-PAGE)), button("Next", turn(PAGE))];

  function show(from) {
    const page = order.slice((first = from), from + PAGE);
    const cell = (row, at) =>
      h("td", { ...aligned(at), title: numeric[at] && rows[row][at] }, shown(row, at));
    fill(
      body,
      page.map((row) =>
        h(
          "tr",
          columns.map((_, at) => cell(row, at)),
        ),
      ),
    );
    fill(
      place,
      `${(from + 1).toLocaleString("en")}–${(from + page.length).toLocaleString("en")} of ${count(rows.length, "row")}`,
    );
    // A disabled button would lose the keyboard's focus.
    [back.ariaDisabled, onward.ariaDisabled] = [String(!from), String(from + PAGE >= rows.length)];
    drawChart(page);
  }

  function sortBy(at) {
    const way = headings[at].ariaSort === "ascending" ? -1 : 1;
    const isEmpty = (row) => rows[row][at] === null;
    order.sort((a, b) => isEmpty(a) - isEmpty(b) || way * compare(rows[a][at], rows[b][at]));
    for (const heading of headings) heading.ariaSort = null;
    headings[at].ariaSort = way > 0 ? "ascending" : "descending";
    show(0);
  }

  const headings = columns.map((name, at) =>
    h(
      "th",
      { scope: "col", ...aligned(at) },
      button(name, () => sortBy(at)),
    ),
  );
  const table = h("div.scroll", h("table.rows", h("thead", h("tr", headings)), body));
  const cut = `These are the first ${rows.length.toLocaleString("en")} of ${count(total, "row")}, and only they are sorted.`;
  show(0);
  return [
    h(chart ? "div.beside" : "div", table, chart),
    rows.length > PAGE && h("div.pager", place, back, onward),
    total > rows.length && h("p.notice.warning", cut),
  ];
}
