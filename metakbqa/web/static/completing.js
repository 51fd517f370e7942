// A text field that offers names as they are typed: the ARIA pattern of a combobox with a list.

import { get } from "./api.js";
import { fill, h } from "./dom.js";

const PAUSE = 90; // milliseconds without a key, before it asks the server
let made = 0;

/** `look(text)` finds `{names}` for the text before the cursor, and `take(name, found)` uses the chosen one. */
export function combobox(field, look, take) {
  const id = `offers-${made++}`;
  const list = h("ul.offers", { id, role: "listbox", "aria-label": "Names", hidden: true });
  let [found, active, timer, turn] = [{ names: [] }, -1, null, 0];

  function highlight(at) {
    active = at;
    [...list.children].forEach((option, place) => (option.ariaSelected = String(place === at)));
    if (at < 0) return field.removeAttribute("aria-activedescendant");
    field.setAttribute("aria-activedescendant", `${id}-${at}`);
    list.children[at].scrollIntoView({ block: "nearest" });
  }

  function offer(next) {
    found = next;
    const option = (name, at) =>
      h(
        "li",
        { id: `${id}-${at}`, role: "option", onclick: () => choose(at) },
        h("bdi", name.label),
        h("small", name.types.join(", ") || name.kind),
      );
    fill(list, found.names.map(option)).hidden = !found.names.length;
    field.ariaExpanded = String(!list.hidden);
    highlight(-1);
  }

  function close() {
    clearTimeout(timer);
    turn++; // a reply that is on its way is out of date
    offer({ names: [] });
  }

  function choose(at) {
    take(found.names[at], found);
    close();
  }

  field.addEventListener("input", () => {
    clearTimeout(timer);
    highlight(-1);
    const [own, text] = [++turn, field.value.slice(0, field.selectionStart)];
    if (!text.trim()) return close();
    timer = setTimeout(async () => {
      const next = await look(text).catch(() => ({ names: [] }));
      if (own === turn) offer(next);
    }, PAUSE);
  });
  field.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const places = found.names.length + 1;
    if (event.isComposing) return;
    if (step && !list.hidden) highlight(((active + 1 + step + places) % places) - 1);
    else if (["Enter", "Tab"].includes(event.key) && active >= 0) choose(active);
    else return void (["Enter", "Escape"].includes(event.key) && close());
    event.preventDefault();
  });
  field.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the field keeps the focus
  Object.assign(field, {
    role: "combobox",
    ariaAutoComplete: "list",
    ariaExpanded: "false",
    autocomplete: "off",
  });
  field.setAttribute("aria-controls", id);
  return h("div.combobox", field, list);
}

/** Completes the name before the cursor. */
export function completing(field) {
  const look = async (text) => {
    const { typed, names } = await get("completions", { text });
    const distinct = [...Map.groupBy(names, (name) => name.label).values()].map(([first]) => first);
    return {
      start: text.length - typed.length,
      end: text.length,
      names: distinct.filter((name) => name.label !== typed),
    };
  };
  return combobox(field, look, ({ label }, { start, end }) => {
    field.setRangeText(label, start, Math.max(end, field.selectionStart), "end");
  });
}
