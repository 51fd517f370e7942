// The work behind an answer: its words, steps, triples, support questions and SPARQL.

import { address, copyButton, count, h, inParts, thing } from "./dom.js";
import { drawing } from "./triples.js";

let isOpen = true; // as the reader last left it

const part = (title, ...content) => h("section", h("h3", title), content);

function words(question, linked, triples) {
  // A text can be linked as an entity too. It is its own id, and has no view.
  const entities = new Set(triples.flat().map(({ id }) => id));
  const hasView = (kind, id, label) =>
    kind === "type" || (kind === "entity" && (id !== label || entities.has(id)));
  const padded = ` ${question.normalize()} `;
  const place = ({ mention }) =>
    mention ? padded.indexOf(` ${mention}`) + 1 || padded.indexOf(mention) : padded.length;
  const meaning = ({ mention, kind, id, label }) =>
    h(
      "li",
      mention ? h("mark", mention) : h("em", "implied"),
      h("span.arrow", "→"),
      thing({ id: hasView(kind, id, label) ? id : null, label }),
      h("small", kind),
    );
  const distinct = Map.groupBy(
    linked.toSorted((a, b) => place(a) - place(b)),
    (link) => [link.mention, link.kind, link.label].join("\n"),
  );
  return h(
    "ul.words",
    [...distinct.values()].map(([first]) => meaning(first)),
  );
}

function triples(all) {
  const row = ([subject, relation, object]) =>
    h("tr", h("td", thing(subject)), h("td.muted", relation.label), h("td", thing(object)));
  const [body, more] = inParts(h("tbody"), all, 20, row);
  const list = h(
    "details",
    h("summary", `As a list of ${count(all.length, "triple")}`),
    h("div.scroll", h("table", body)),
    more,
  );
  return [drawing(all), list];
}

export function workOf({ question, linked = [], steps, support = [], work }) {
  const step = ({ action, result }) => h("li", h("code", action), h("span", result));
  const similar = (q) => h("li", h("a", { href: address("", { q }) }, q));
  const parts = [
    linked.length > 0 && part("Which words meant what", words(question, linked, work.triples)),
    steps.length > 0 && part("Steps", h("ol.steps", steps.map(step))),
    work.triples.length > 0 && part("Supporting triples", triples(work.triples)),
    support.length > 0 &&
      part(
        "Support questions",
        h("p.muted", "The nearest questions whose answers it knows."),
        h("ul.support", support.map(similar)),
      ),
    work.sparql &&
      h(
        "details",
        h("summary", "SPARQL"),
        h("pre", work.sparql),
        copyButton("Copy the query", () => work.sparql),
      ),
  ].filter(Boolean);
  const ontoggle = (event) => (isOpen = event.target.open);
  return (
    parts.length > 0 &&
    h("details.card.work", { open: isOpen, ontoggle }, h("summary", h("h2", "The work")), parts)
  );
}
