// "That's wrong": teach the question by another reading, by its answer, or by an edited program.

import { get, post } from "./api.js";
import { completing } from "./completing.js";
import { button, fill, h, pending } from "./dom.js";
import { rowsOf } from "./rows.js";

const PREVIEW = 200; // rows

function readings({ work }, teach) {
  const choice = ({ program, reading, answer }) =>
    h(
      "li",
      h("div", h("strong", answer), h("p.muted", reading)),
      button("This is right", (event) => teach({ program }, event.target)),
    );
  const choices = work.readings.length
    ? h("ul.choices", work.readings.map(choice))
    : h("p.muted", "It found none with another answer.");
  return h("section", h("h3", "Choose another reading"), choices);
}

function givenAnswer(teach) {
  const field = h("input", {
    id: "given",
    required: true,
    maxlength: 2000,
    "aria-describedby": "given-help",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    teach({ answer: field.value }, event.target);
  };
  return h(
    "section",
    h("h3", h("label", { for: "given" }, "Give the answer")),
    h("p.muted", { id: "given-help" }, "A number, yes or no, or names with | between them. [] means none."),
    h("form.line", { onsubmit }, completing(field), h("button", "Teach this answer")),
  );
}

function actionHelp() {
  const place = h("div");
  const load = async () =>
    h(
      "dl.help",
      (await get("schema")).actions.map(({ usage, help }) => [h("dt", h("code", usage)), h("dd", help)]),
    );
  const ontoggle = () => place.querySelector("dl") || pending(place, "Loading…", load);
  return h("details", { ontoggle }, h("summary", "The actions"), place);
}

function editor({ work }, teach) {
  const field = h(
    "textarea",
    { id: "program", rows: 3, spellcheck: "false", autocapitalize: "off" },
    work.program,
  );
  const preview = h("div.preview");
  field.addEventListener("input", () => fill(preview)); // what is taught is always what was shown

  async function run() {
    const program = field.value;
    try {
      const result = await post("program", { program: program || " ", limit: PREVIEW });
      const accept = button("Teach this program", (event) => teach({ program }, event.target), ".primary");
      return [
        rowsOf(result),
        h("p.reading", h("strong", "Read as"), " ", result.reading),
        h("div.actions", accept),
      ];
    } catch (error) {
      // The server counts characters, and the field UTF-16 units.
      const place = (at) => [...program].slice(0, at).join("").length;
      field.focus();
      if (error.end) field.setSelectionRange(place(error.start), place(error.end));
      throw error;
    }
  }

  const title = h("h3", h("label", { for: "program" }, "Edit the program"));
  return h(
    "section",
    title,
    field,
    h(
      "div.actions",
      button("Run it", () => pending(preview, "Running…", run)),
    ),
    preview,
    actionHelp(),
  );
}

/** The button that opens the panel, and the panel. `onTaught` gets the lesson once it is stored. */
export function correction(answer, label, onTaught) {
  const state = h("div");

  async function teach(lesson, control) {
    if (panel.ariaBusy) return;
    panel.ariaBusy = "true";
    control.closest("section").append(state);
    await pending(state, "Learning it. This may take a few seconds…", async () => {
      await onTaught(await post("lessons", { question: answer.question, ...lesson }));
    });
    panel.ariaBusy = null;
  }

  const title = h("h2", { tabindex: -1 }, "Teach the right answer");
  const ways = [readings(answer, teach), givenAnswer(teach), editor(answer, teach)];
  const panel = h("section.card.correction", { hidden: true, "aria-label": "Correction" }, title, ways);
  const opener = button(label, () => {
    panel.hidden = !panel.hidden;
    opener.ariaExpanded = String(!panel.hidden);
    if (!panel.hidden) title.focus();
  });
  opener.ariaExpanded = "false";
  return [opener, panel];
}
