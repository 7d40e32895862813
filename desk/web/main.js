// Starts the page, and shows the view that the address names.

import { call, desk, keepToken } from "./api.js";
import { byId, toast } from "./dom.js";
import { startMarks } from "./marks.js";
import { startPaste } from "./paste.js";
import { showQueues, startQueues } from "./queues.js";

async function route() {
  keepToken();
  const [, isQueues, queue] = location.hash.match(/^#(queues)(?:\/(\d+))?/) ?? [];
  for (const view of ["article", "queues"]) {
    const isShown = (view === "queues") === Boolean(isQueues);
    byId(`${view}-view`).hidden = !isShown;
    byId(`${view}-tab`).ariaCurrent = isShown ? "page" : null;
  }
  byId("reader").close();
  if (isQueues) await showQueues(Number(queue));
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (event.reason.name !== "AbortError") toast(event.reason.message);
});

async function start() {
  keepToken();
  Object.assign(desk, await call("desk"));
  const parts = [["Panel", desk.panel], ["Model", desk.model], ["Ensemble", desk.ensemble]];
  byId("setup").textContent = parts.filter(([, name]) => name).map((part) => `${part.join(": ")}.`).join(" ");
  startMarks();
  startPaste();
  startQueues();
  addEventListener("hashchange", route);
  await route();
}

start();
