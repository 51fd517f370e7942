// How a cell of an answer reads.

export const isNumber = (cell) => ["number", "bigint"].includes(typeof cell);

export const isTotal = (name) => /^(count|sum|average|min|max)\b/.test(name);

/** Whether a column's numbers name things, and so have no separators and make no chart. */
export const isCode = (name) =>
  /\b(id|code|zip|postcode|phone|year|month)$/i.test(name) && !/^(count|sum)\b/.test(name);

export function cellText(cell, name) {
  if (cell === null) return "–";
  if (typeof cell === "boolean") return cell ? "Yes" : "No";
  if (!isNumber(cell)) return cell;
  const digits = { maximumFractionDigits: 4, maximumSignificantDigits: 4, roundingPriority: "morePrecision" };
  return cell.toLocaleString("en", { ...digits, useGrouping: isCode(name) ? false : "min2" });
}
