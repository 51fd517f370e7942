// The views of a question and of a typed program: the box, the answer, and a decline.

import { get, post, send, server } from "./api.js";
import { completing } from "./completing.js";
import { correction } from "./correcting.js";
import {
  address,
  announce,
  button,
  copyButton,
  count,
  fill,
  go,
  h,
  pending,
  problem,
  sentence,
} from "./dom.js";
import { rowsOf } from "./rows.js";
import { workOf } from "./work.js";

const ROWS = 10000; // the most that the server returns

function questionBox(question) {
  const field = h("input", {
    "aria-label": "Question",
    placeholder: "Ask a question",
    maxlength: 2000,
    enterkeyhint: "go",
  });
  field.value = question;
  const onsubmit = (event) => {
    event.preventDefault();
    if (field.value.trim()) go(address("", { q: field.value.trim() }));
  };
  return [field, h("form.line.question", { onsubmit }, completing(field), h("button.primary", "Ask"))];
}

async function showExamples(place) {
  const { questions } = await get("examples").catch(() => ({ questions: [] }));
  const links = questions.map((q) => h("li", h("a", { href: address("", { q }) }, q)));
  fill(place, links.length > 0 && [h("h2", "For example"), h("ul.examples", links)]);
}

function confidence({ confidence, lesson }) {
  if (lesson !== null) return h("a.badge.good", { href: address("lessons") }, `Taught by lesson ${lesson}`);
  const [kind, words] =
    confidence >= 0.95
      ? ["good", "Confident"]
      : confidence >= 0.8
        ? ["fair", "Fairly sure"]
        : ["warning", "Only a guess"];
  const title = "Its own estimate of the chance that the answer is exactly right";
  return h(`span.badge.${kind}`, { title }, `${words} · ${Math.min(99, Math.round(100 * confidence))}%`);
}

function csvButton(program, place) {
  return button("Download CSV", async () => {
    try {
      // Without the byte-order mark, Excel misreads every letter outside ASCII.
      const parts = ["\ufeff", await (await send("POST", "csv", { program })).blob()];
      const href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
      h("a", { href, download: "answer.csv" }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
    } catch (error) {
      fill(place, problem(error));
    }
  });
}

const readAs = (title, text) => h("p.reading", h("strong", title), " ", text);

function namesakes(answer) {
  const note = ([name, things]) => h("p.notice.warning", `“${name}” fits several: ${things.join(", ")}.`);
  return Object.entries(answer.namesakes ?? {}).map(note);
}

function answered(answer, badge, ...buttons) {
  const trouble = h("div");
  const { rows, total_rows: total } = answer;
  announce(total === 1 ? `Answer: ${rows[0].join(", ")}` : `The answer has ${count(total, "row")}`);
  return h(
    "section.card",
    { "aria-label": "Answer" },
    h("div.heading", h("h2", "Answer"), badge),
    answer.question && h("p.whole", answer.question),
    rowsOf(answer),
    readAs("Read as", answer.reading),
    namesakes(answer),
    h(
      "div.actions",
      buttons,
      csvButton(answer.program, trouble),
      copyButton("Copy link", () => location.href),
    ),
    trouble,
  );
}

function marked(text, words) {
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(${escaped.join("|")})(?![\\p{L}\\p{N}])`, "u");
  return text
    .normalize()
    .split(pattern)
    .map((part, at) => (at % 2 ? h("mark", part) : part));
}

function declined(answer, isGuess, ...buttons) {
  announce(`No answer: ${answer.reason}`);
  const guess = () => go(address("", { q: answer.question, guess: 1 }));
  return h(
    "section.card",
    { "aria-label": "No answer" },
    h("div.heading", h("h2", "No answer")),
    h("p.reason", sentence(answer.reason)),
    answer.unplaced.length > 0 && h("p.asked", marked(answer.question, answer.unplaced)),
    answer.reading && readAs("Its best reading", answer.reading),
    namesakes(answer),
    h(
      "div.actions",
      buttons,
      !isGuess && answer.work.readings.length > 0 && button("Answer that way", guess),
    ),
  );
}

/** `lesson` is the one that has just been taught. */
function showAnswer(place, question, guess, lesson) {
  return pending(place, "Working it out…", async () => {
    const answer = await post("ask", { question, guess, limit: ROWS, work: true });
    const onTaught = async (taught) => {
      await showAnswer(place, question, false, taught);
      place.focus();
    };
    const label = answer.reason ? "Teach it" : "That’s wrong";
    const [opener, panel] = server.health.read_only ? [] : correction(answer, label, onTaught);
    const reach = lesson?.note ? sentence(lesson.note) : "It also holds for similar questions.";
    return [
      lesson && h("p.notice.good", { role: "status" }, `Saved as lesson ${lesson.id}. ${reach}`),
      answer.reason ? declined(answer, guess, opener) : answered(answer, confidence(answer), opener),
      panel,
      workOf(answer),
    ];
  });
}

export function askView(view, parameters) {
  const question = parameters.get("q") ?? "";
  const [field, box] = questionBox(question);
  const place = h("div.view", { tabindex: -1 });
  const welcome = [
    h("h1", "Ask ", h("bdi", server.health.kb)),
    h("p.lead", "In plain English. Each answer shows how the question was read."),
  ];
  fill(view, question ? h("h1.unseen", "Ask") : h("div.welcome", welcome), box, place);
  if (matchMedia("(pointer: fine)").matches) field.focus(); // on a phone, the keyboard would cover the answer
  if (question) showAnswer(place, question, parameters.has("guess"));
  else showExamples(place);
}

export function programView(view, parameters) {
  const program = parameters.get("p") ?? "";
  pending(view, "Running the program…", async () => {
    const result = await post("program", { program, limit: ROWS, work: true });
    return [h("h1.unseen", "A program"), answered(result), workOf(result)];
  });
}
