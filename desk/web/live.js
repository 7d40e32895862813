// Keeps up with the desk: its queues, and whether any row has changed.

import { call, desk } from "./api.js";
import { byId, fill } from "./dom.js";
import { plainly } from "./words.js";

const POLL_MILLISECONDS = 1200;
const listeners = new Set();

/** As `/api/queues` last gave it. */
export const live = { queues: [], removed: [], revision: 0 };

/**
 * Calls `listener` after each look at the desk, and waits for it before the next.
 * @type {(signal: AbortSignal, listener: () => unknown) => void}
 */
export function follow(signal, listener) {
  if (signal.aborted) return;
  listeners.add(listener);
  signal.addEventListener("abort", () => listeners.delete(listener));
}

/** @type {(message: string | null) => void} */
function showTrouble(message) {
  if (byId("trouble").textContent !== (message ?? "")) fill(byId("trouble"), message).hidden = !message;
}

export async function refresh() {
  Object.assign(live, await call("queues"));
  // The desk has been started again with another ensemble, so every verdict here is outdated.
  if (live.judge !== desk.judge) location.reload();
  showTrouble(live.stalled && `Scoring has stalled, and will be tried again. ${plainly(live.stalled)}`);
  await Promise.all(Array.from(listeners, (listener) => listener()));
}

export function keepUp() {
  setTimeout(async () => {
    try {
      if (!document.hidden) await refresh();
    } catch (error) {
      // The page then asks the user to sign in, and keeps its address.
      if (error.status === 401) return location.reload();
      if (error.name !== "AbortError") showTrouble(error.message);
    }
    keepUp();
  }, POLL_MILLISECONDS);
}
