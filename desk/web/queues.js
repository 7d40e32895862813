// The queues beside the list, and their removal.

import { call, download, may } from "./api.js";
import { confirmed, gauge, make, redraw, toast } from "./dom.js";
import { follow, live, refresh } from "./live.js";
import { signature } from "./session.js";
import { offerUndo } from "./undo.js";
import { chooser } from "./upload.js";
import { counted, number } from "./words.js";

/** @type {(id: number, removed: boolean, reviewer?: string) => Promise<unknown>} */
const setRemoved = (id, removed, reviewer) => call(`queues/${id}/removed`, { method: "PUT", json: { removed, reviewer } });

/** @type {(queue: object) => Promise<void>} */
export async function remove({ id, name }) {
  const reviewer = await signature();
  if (!reviewer) return;
  await setRemoved(id, true, reviewer);
  offerUndo(`${name} is removed.`, () => setRemoved(id, false));
  await refresh();
}

/** @type {(queue: object) => Promise<void>} */
export async function restore({ id }) {
  await setRemoved(id, false);
  await refresh();
}

/** @type {(queue: object) => Promise<void>} */
export async function erase({ id, name, rows, marked }) {
  const staying = marked > 0 ? ` Its ${counted(marked, "marked article")} will stay.` : "";
  if (!(await confirmed(`Erase ${name} for good?`, `This deletes ${counted(rows - marked, "article")}, and cannot be undone.${staying}`, "Erase"))) return;
  const { rows_kept: kept } = await call(`queues/${id}`, { method: "DELETE" });
  toast(`${name} is erased${kept > 0 ? `, but for ${counted(kept, "article")} with a mark or a fact-check` : ""}.`);
  await refresh();
}

function entry({ id, name, rows, done, marked, watch, removed_at: removed }, open) {
  const [isRunning, size] = [done < rows && !removed, counted(rows, "article")];
  return make("li", {}, make("a", { href: `#queues/${id}`, ariaCurrent: id === open ? "true" : null },
    make("strong", { dir: "auto" }, name),
    make("span.quiet", {}, isRunning ? `Reading: ${number(done)} of ${size}` : `${size}${marked > 0 ? `, ${number(marked)} marked` : ""}`),
    watch && make(watch.error ? "span.doubt" : "span.quiet", {}, watch.error ? "The last look failed" : "Watched"),
    isRunning && gauge(done / rows)));
}

/** @type {(open: number | undefined, signal: AbortSignal) => HTMLElement} */
export function sidebar(open, signal) {
  const [list, more] = [make("ul#queue-list"), make("div.stack")];
  const draw = () => {
    const { queues, removed } = live;
    redraw(list, queues, () => [
      make("li", {}, make("a", { href: "#list", ariaCurrent: open ? null : "true" }, make("strong", {}, "Everything"))),
      queues.map((queue) => entry(queue, open)),
    ]);
    const hasMarks = [...queues, ...removed].some(({ marked }) => marked > 0);
    redraw(more, [removed, hasMarks], () => [
      removed.length > 0 && make("details#removed", { open: removed.some(({ id }) => id === open) },
        make("summary", {}, `Removed (${removed.length})`), make("ul", {}, removed.map((queue) => entry(queue, open)))),
      hasMarks && make("button#export", { onclick: () => download("corrections.csv", "corrections.csv") }, "Export corrections"),
    ]);
  };
  draw();
  follow(signal, draw);
  return make("aside", { ariaLabel: "Queues" }, list, may("reviewer") && chooser(), more);
}
