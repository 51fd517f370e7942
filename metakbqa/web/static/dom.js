// Elements are built from nodes and strings, and a string is always text. Nothing here parses markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style")
      Object.assign(element.style, value); // the page's policy forbids the attribute
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replaces an element's children. Lists are flattened, and what is false or missing is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

/** `h("p.note", {title: "x"}, "text")`. The attributes may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  return filled(document.createElement(tag), { class: classes.join(" ") || null, ...attributes }, rest);
}

export function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** The address of a view. It lies in the fragment, so a shared question reaches no proxy's log. */
export function address(view, parameters = {}) {
  const query = new URLSearchParams(parameters).toString();
  return `#/${view}${query && "?"}${query}`;
}

export function go(target) {
  if (location.hash === target) dispatchEvent(new Event("hashchange"));
  else location.hash = target;
}

/** An entity links to its view. A value has no id, and is plain. */
export function thing({ id, label }) {
  return id === null ? h("bdi", label) : h("a", { href: address("entity", { id }) }, h("bdi", label));
}

export const button = (label, onclick, kind = "") => h(`button${kind}`, { type: "button", onclick }, label);
export const waiting = (text) => h("p.waiting", { role: "status" }, text);
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");
export const problem = (error) => h("p.notice.bad", { role: "alert" }, sentence(error.message));
export const announce = (text) => fill(document.getElementById("announcer"), text);

/** Shows in `place` that `work` is running, and then what it returns or why it failed. */
export async function pending(place, text, work) {
  fill(place, waiting(text));
  try {
    fill(place, await work());
  } catch (error) {
    fill(place, problem(error));
  }
}

export function copyButton(label, text) {
  const element = button(label, async () => {
    try {
      await navigator.clipboard.writeText(text());
      fill(element, "Copied");
      announce("Copied");
      setTimeout(() => fill(element, label), 1500);
    } catch {
      prompt("Copy this:", text()); // without HTTPS, only localhost has a clipboard
    }
  });
  return element;
}

/** Fills `list` with the first `size` items, and returns it with a button for the next ones. */
export function inParts(list, items, size, render) {
  let shown = 0;
  const more = button("", show, ".more");
  function show() {
    list.append(...items.slice(shown, (shown += size)).map(render));
    more.hidden = shown >= items.length;
    fill(more, `Show more (${(items.length - shown).toLocaleString("en")})`);
  }
  show();
  return [list, more];
}
