// Shows the view that the address names, once the server is ready, and says how the server is doing.

import { get, hasToken, server, setToken } from "./api.js";
import { askView, programView } from "./asking.js";
import { entityView, graphView } from "./browsing.js";
import { button, count, fill, h, sentence, waiting } from "./dom.js";
import { lessonsView } from "./lessons.js";

const VIEWS = {
  "": [askView, "#/"],
  program: [programView, "#/"],
  graph: [graphView, "#/graph"],
  entity: [entityView, "#/graph"],
  lessons: [lessonsView, "#/lessons"],
};
const main = document.querySelector("main");
const banner = document.getElementById("banner");
let shownGraph = null; // the fingerprint of the graph that the view was drawn from
let timer = null;

function showView() {
  if (!server.health?.fingerprint) return;
  const [, name, query] = location.hash.match(/^#\/([a-z]*)\??(.*)$/) ?? [];
  const [view, section] = Object.hasOwn(VIEWS, name) ? VIEWS[name] : VIEWS[""];
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === section ? "page" : null;
  }
  const parameters = new URLSearchParams(query);
  document.title = `${parameters.get("q") ?? server.health.kb} · metakbqa`;
  shownGraph = server.health.fingerprint;
  showState(server.health);
  // A view of its own each time, so that a late reply lands in one that is gone.
  const place = h("div.view", { tabindex: -1 });
  fill(main, place);
  place.focus({ preventScroll: true });
  scrollTo(0, 0);
  view(place, parameters);
}

function say(kind, text, ...more) {
  if (banner.dataset.text === text) return; // a screen reader would repeat it
  banner.dataset.text = text;
  fill(banner, text !== "" && h(`p.notice.${kind}`, text, ...more));
}

function showState({ status, problem, kb, fingerprint }) {
  if (status === "stale")
    say(
      "warning",
      `${kb} has changed, but cannot be imported. Answers come from the earlier data. The cause: ${problem}`,
    );
  else if (status === "updating")
    say("info", `${kb} has changed, and is being imported. Until then, answers come from the earlier data.`);
  else if (shownGraph && fingerprint !== shownGraph)
    say("info", "The data has changed since this was shown. ", button("Refresh", showView, ".plain"));
  else say("info", "");
}

function showImport({ kb, seconds }) {
  const since = seconds ? `${count(seconds, "second")} so far. ` : "";
  fill(
    main,
    h(
      "section.card.alone",
      h("h1", `Importing ${kb}`),
      waiting(`${since}You can ask as soon as it is done.`),
    ),
  );
}

function askForToken() {
  const field = h("input", {
    id: "token",
    type: "password",
    autocomplete: "current-password",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    setToken(field.value.trim());
    check();
  };
  const advice = hasToken() ? h("p.notice.bad", { role: "alert" }, "That token was refused.") : null;
  const form = h("form.line", { onsubmit }, field, h("button.primary", "Open"));
  const label = h("label", { for: "token" }, "Enter the token that this server was started with.");
  fill(main, h("section.card.alone", h("h1", "This server needs a token"), label, form, advice));
  field.focus();
}

async function check() {
  clearTimeout(timer);
  try {
    const health = (server.health = await get("health"));
    fill(document.getElementById("kb"), health.kb);
    const facts = [
      `metakbqa ${health.version}`,
      health.triples && count(health.triples, "triple"),
      health.read_only && "read-only",
    ];
    fill(document.getElementById("about"), facts.filter(Boolean).join(" · "));
    if (health.status === "starting" && !shownGraph) showImport(health);
    else if (!shownGraph) showView();
    if (health.status === "starting") say("info", shownGraph ? "The server is starting." : "");
    else showState(health);
  } catch (error) {
    if (error.status === 401) {
      server.health = shownGraph = null;
      say("info", "");
      return askForToken();
    }
    say("bad", `${sentence(error.message)} Trying again.`);
  }
  timer = setTimeout(check, server.health?.status === "ready" ? 3000 : 700);
}

addEventListener("hashchange", showView);
check();
