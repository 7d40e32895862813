// Taking back what was done on this page, the latest first.

import { byId, isCommand, make, toast } from "./dom.js";
import { refresh } from "./live.js";

const steps = [];

function showButton() {
  Object.assign(byId("undo"), { hidden: steps.length === 0, title: steps.at(-1)?.done ?? "" });
}

/**
 * `done` says in a sentence what was done.
 * @type {(done: string, takeBack: () => Promise<unknown>) => void}
 */
export function offerUndo(done, takeBack) {
  steps.push({ done, takeBack });
  showButton();
  toast(make("bdi", {}, done), make("button", { onclick: undo }, "Undo"));
}

let last = Promise.resolve();

/** In turn, since two steps may bear on one row. */
function undo() {
  last = last.catch(() => {}).then(async () => {
    const step = steps.pop();
    if (!step) return;
    showButton();
    await step.takeBack();
    toast(make("bdi", {}, `Undone: ${step.done}`));
    await refresh();
  });
  return last;
}

export function startUndo() {
  byId("undo").onclick = undo;
  addEventListener("keydown", (event) => event.key === "u" && !event.repeat && isCommand(event) && undo());
}
