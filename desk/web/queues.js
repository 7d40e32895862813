// The list of queues, and the progress of the one that is open.

import { call, desk, download, query } from "./api.js";
import { ask, byId, counted, fill, gauge, make, percent, toast } from "./dom.js";
import { startReader } from "./reader.js";
import { follow, showRows, startRows } from "./rows.js";
import { startUpload } from "./upload.js";

const POLL_MILLISECONDS = 1500;

let queues = [];
let open = null;

function listItem(queue) {
  const isRunning = queue.done < queue.rows;
  const size = counted(queue.rows, "article");
  return make("li", {}, make("a", { href: `#queues/${queue.id}`, ariaCurrent: queue.id === open?.id ? "true" : null },
    make("strong", { dir: "auto" }, queue.name),
    make("span.quiet", {}, isRunning ? `${queue.done.toLocaleString("en")} of ${size}` : `${size}, ${queue.marked} marked`),
    isRunning && gauge(queue.done / queue.rows)));
}

function state({ rows, done, failed, needs_review: doubted, marked, prior }) {
  const counts = [[doubted, "to review"], [failed, "could not be scored"], [marked, "marked"]];
  const told = counts.filter(([count]) => count > 0).map(([count, what]) => `${count.toLocaleString("en")} ${what}`);
  const size = counted(rows, "article");
  return [done < rows ? `Scoring: ${done.toLocaleString("en")} of ${size}` : size, ...told, ...(prior ? [`prior ${percent(prior)}`] : [])].join(" · ");
}

/** @type {(wanted?: number) => Promise<void>} */
async function refresh(wanted) {
  const answer = await call("queues");
  // The desk has been started again with another ensemble, so every verdict here is outdated.
  if (answer.judge !== desk.judge) location.reload();
  const before = JSON.stringify([queues, open]);
  queues = answer.queues;
  open = queues.find(({ id }) => id === (wanted || open?.id)) ?? queues[0] ?? null;
  // Drawing the list anew takes the focus from it.
  if (JSON.stringify([queues, open]) !== before) fill(byId("queue-list"), queues.map(listItem));
  byId("export").hidden = queues.every(({ marked }) => marked === 0);
  Object.assign(byId("stalled"), { hidden: !answer.stalled, textContent: `Scoring has stalled, and will be tried again: ${answer.stalled}.` });
  byId("no-queue").hidden = Boolean(open);
  byId("queue").hidden = !open;
  if (!open) return;
  byId("queue-name").textContent = open.name;
  byId("queue-state").textContent = state(open);
}

/** @type {(wanted?: number) => Promise<void>} */
export async function showQueues(wanted) {
  await refresh(wanted);
  if (open) await showRows(open);
}

async function poll() {
  try {
    if (byId("queues-view").hidden || document.hidden || byId("question").open) return;
    await refresh();
    if (open) await follow(open);
  } finally {
    setTimeout(poll, POLL_MILLISECONDS);
  }
}

async function remove() {
  const { id, name, rows, marked } = open;
  const staying = marked > 0 ? ` Its ${counted(marked, "marked article")} will stay.` : "";
  if ((await ask(`Remove ${counted(rows - marked, "article")} of ${name}?${staying}`, "Remove")) === null) return;
  const { rows_kept: kept } = await call(`queues/${id}`, { method: "DELETE" });
  if (kept > 0) toast(`Kept ${counted(kept, "marked article")}. Clear a mark to let its article go.`);
  await showQueues();
}

export function startQueues() {
  startUpload();
  startRows();
  startReader();
  byId("remove").onclick = remove;
  byId("export").onclick = () => download("corrections.csv", "corrections.csv");
  byId("download").onclick = () =>
    download(`queues/${open.id}/results.csv?${query(byId("filters"))}`, `${open.name.replace(/\.\w+$/, "")}-results.csv`);
  setTimeout(poll, POLL_MILLISECONDS);
}
