// Supporting triples as a small graph, in columns, with each edge going from one column to the next.

import { h, svg, thing } from "./dom.js";

const [EDGES, COLUMNS, IN_A_COLUMN] = [12, 4, 7];
const [ROW, NODE, GAP] = [40, 5, 4]; // a row's pixels; a node's and a gap's shares of the width
const COLOURS = 5;

// Equal values are one node only within a relation: a price of 3 has nothing to do with a count of 3.
const ends = ([subject, relation, object]) =>
  [subject, object].map((end) => end.id ?? `${relation.label}\n${end.label}`);

/** Chooses triples that join up, a relation at a time, and gives each node a column. */
function choose(triples) {
  const [nodes, edges] = [new Map(), []];
  const columnsFor = (triple) => {
    const [from, to] = ends(triple).map((key) => nodes.get(key)?.column);
    return [from ?? (to ?? 1) - 1, to ?? (from ?? 0) + 1];
  };
  const fits = (triple) => {
    const [keys, columns, taken] = [
      ends(triple),
      columnsFor(triple),
      [...nodes.values()].map((node) => node.column),
    ];
    const hasRoom = (key, at) =>
      nodes.has(key) || taken.filter((column) => column === columns[at]).length < IN_A_COLUMN;
    const isNew = !edges.some((edge) => keys.includes(edge.from.key) && keys.includes(edge.to.key));
    const isNext = keys[0] !== keys[1] && Math.abs(columns[0] - columns[1]) === 1;
    return isNew && isNext && keys.every(hasRoom) && new Set([...taken, ...columns]).size <= COLUMNS;
  };
  const known = (triple) => ends(triple).filter((key) => nodes.has(key)).length;
  const uses = (triple) => edges.filter((edge) => edge.label === triple[1].label).length;
  const cost = (triple) => (known(triple) ? 0 : 2 * EDGES) + uses(triple);

  for (let open = triples; edges.length < EDGES && (open = open.filter(fits)).length;) {
    const triple = open.reduce((best, other) => (cost(other) < cost(best) ? other : best));
    const columns = columnsFor(triple);
    const [from, to] = ends(triple).map((key, at) => {
      if (!nodes.has(key)) nodes.set(key, { key, column: columns[at], thing: triple[2 * at] });
      return nodes.get(key);
    });
    edges.push({ from, to, label: triple[1].label });
  }
  return [[...nodes.values()], edges];
}

export function drawing(triples) {
  const [nodes, edges] = choose(triples);
  if (!edges.length) return null;
  const columns = [...Map.groupBy(nodes, (node) => node.column)]
    .sort(([a], [b]) => a - b)
    .map(([, column]) => column);
  const height = ROW * Math.max(...columns.map((column) => column.length));
  const unit = 100 / (columns.length * (NODE + GAP) - GAP);
  columns.forEach((column, at) =>
    column.forEach((node, row) =>
      Object.assign(node, { x: at * (NODE + GAP) * unit, y: (height * (row + 0.5)) / column.length }),
    ),
  );

  const relations = [...new Set(edges.map((edge) => edge.label))];
  const colour = (label) => `colour-${relations.indexOf(label) % COLOURS}`;
  const arrow = (label, at) =>
    svg(
      "marker",
      {
        id: `arrow-${at}`,
        class: colour(label),
        viewBox: "0 0 8 8",
        refX: 8,
        refY: 4,
        markerWidth: 5,
        markerHeight: 5,
        orient: "auto",
      },
      svg("path", { d: "M0 0 8 4 0 8z" }),
    );
  const line = ({ from, to, label }) => {
    const [x1, x2] = from.x < to.x ? [from.x + NODE * unit, to.x] : [from.x, to.x + NODE * unit];
    const marker = `url(#arrow-${relations.indexOf(label)})`;
    const place = { x1: `${x1}%`, x2: `${x2}%`, y1: from.y, y2: to.y };
    return svg("line", { ...place, class: colour(label), "marker-end": marker }, svg("title", {}, label));
  };
  const box = ({ x, y, thing: node }) =>
    h(
      node.id === null ? "div.node.value" : "div.node",
      { title: node.label, style: { left: `${x}%`, top: `${y}px`, width: `${NODE * unit}%` } },
      thing(node),
    );

  const size = {
    height: `${height}px`,
    minWidth: `${columns.length * 165 - 75}px`,
    maxWidth: `${columns.length * 290 - 130}px`,
  };
  const picture = h(
    "div.picture",
    { style: size },
    svg("svg", { "aria-hidden": "true" }, relations.map(arrow), edges.map(line)),
    nodes.map(box),
  );
  const legend = relations.map((label) => h(`span.key.${colour(label)}`, label));
  const share =
    edges.length < triples.length && h("span.muted", `${edges.length} of ${triples.length} drawn`);
  return h("figure.triples", h("div.scroll", picture), h("figcaption", legend, share));
}
