// The views of the graph's types and relations, and of one entity.

import { get } from "./api.js";
import { combobox } from "./completing.js";
import { address, count, go, h, inParts, pending, thing } from "./dom.js";

const KINDS = { entity: "entity", number: "number", date: "date", string: "text" };
const separated = (items, mark = ", ") => items.flatMap((item, at) => (at ? [mark, item] : [item]));

function finder() {
  const field = h("input", {
    "aria-label": "Find an entity or type",
    placeholder: "Find an entity or type",
    maxlength: 200,
  });
  const look = async (text) => ({
    names: (await get("names", { text })).names.filter(({ kind }) => ["entity", "type"].includes(kind)),
  });
  return combobox(field, look, ({ id }) => go(address("entity", { id })));
}

function typeCard(title, size, relations, types) {
  const row = ({ label, kind, objects, triples }) => {
    const leads =
      objects.length && kind === "entity"
        ? separated(objects.slice(0, 3).map((id) => thing(types.get(id))))
        : KINDS[kind];
    return h(
      "tr",
      { title: count(triples, "triple") },
      h("td", h("bdi", label)),
      h("td.muted", leads, objects.length > 3 && ", …"),
    );
  };
  const [body, more] = inParts(h("tbody"), relations, 12, row);
  const content = relations.length
    ? [h("table", body), more]
    : h("p.muted", "They have only names, and others point to them.");
  return h("section.card", h("div.heading", h("h2", title), h("small", size)), content);
}

export function graphView(view) {
  pending(view, "Loading the graph…", async () => {
    const { types, relations } = await get("schema");
    const byId = new Map(types.map((type) => [type.id, type]));
    const card = (type) =>
      typeCard(
        thing(type),
        count(type.members, "member"),
        relations.filter(({ subjects }) => subjects.includes(type.id)),
        byId,
      );
    const untyped = relations.filter(({ subjects }) => !subjects.length);
    return [
      h(
        "div",
        h("h1", "The graph"),
        h(
          "p.lead",
          `Questions can be about its ${count(types.length, "type")} and ${count(relations.length, "relation")}.`,
        ),
      ),
      finder(),
      types.length > 0 && inParts(h("div.types"), types, 24, card),
      untyped.length > 0 && typeCard("Relations of entities without a type", null, untyped, byId),
    ];
  });
}

function listed({ first, total, program }) {
  const all = h("a.all", { href: address("program", { p: program }) }, `all ${total.toLocaleString("en")}`);
  return [separated(first.map(thing)), total > first.length && [", … ", all]];
}

export function entityView(view, parameters) {
  pending(view, "Loading…", async () => {
    const { id, label, aliases, types, members, edges } = await get("entity", {
      id: parameters.get("id") ?? "",
    });
    const facts = (title, incoming) => {
      const own = edges.filter((edge) => edge.incoming === incoming);
      const pair = (edge) => [h("dt", incoming && "← ", h("bdi", edge.relation)), h("dd", listed(edge))];
      return own.length > 0 && h("section.card", h("h2", title), h("dl.facts", own.map(pair)));
    };
    const about = [members && "A type", ...types.map(thing), id !== label && h("code", id)].filter(Boolean);
    return [
      finder(),
      h(
        "div",
        h("h1", h("bdi", label)),
        h("p.lead", separated(about, " · ")),
        aliases.length > 0 && h("p.muted", `Also called ${aliases.join(", ")}`),
      ),
      members && h("section.card", h("h2", count(members.total, "member")), h("p", listed(members))),
      facts("Facts", false),
      facts("What points to it", true),
    ];
  });
}
