// The list of lessons, each of which can be taken back.

import { get, send, server } from "./api.js";
import { address, announce, button, fill, h, inParts, pending, sentence } from "./dom.js";

function item({ id, question, program, reading, note }, onRemoved) {
  const place = h("div.actions");
  const remove = () =>
    pending(place, "Removing…", async () => {
      await send("DELETE", `lessons/${id}`);
      announce(`Lesson ${id} is removed`);
      await onRemoved();
    });
  const offer = () => fill(place, button("Remove", confirm)).firstChild;
  function confirm() {
    fill(
      place,
      button("Remove for everyone", remove, ".danger"),
      button("Keep", () => offer().focus()),
    ).lastChild.focus();
  }
  if (!server.health.read_only) offer();
  const text = [
    h("small", `Lesson ${id}`),
    h("a", { href: address("", { q: question }) }, h("strong", question)),
    reading && [h("p", reading), h("code", program)],
    note && h("p.notice.warning", sentence(note)),
  ];
  return h("li", h("div", text), place);
}

export function lessonsView(view) {
  return pending(view, "Loading the lessons…", async () => {
    const lessons = (await get("lessons")).lessons.reverse();
    const again = () => lessonsView(view).then(() => view.focus());
    const advice = server.health.read_only
      ? "This server is read-only, so it cannot be taught."
      : "Where an answer is wrong, choose “That’s wrong” to teach the right one.";
    return [
      h("div", h("h1", "Lessons"), h("p.lead", advice)),
      h(
        "section.card",
        lessons.length
          ? inParts(h("ul.choices"), lessons, 50, (lesson) => item(lesson, again))
          : h("p.muted", "There are no lessons yet."),
      ),
    ];
  });
}
