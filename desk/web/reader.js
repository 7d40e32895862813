// A queue's row, opened over the table.

import { call } from "./api.js";
import { byId, isCommand, toast } from "./dom.js";
import { labelOfKey, showMarkButtons } from "./marks.js";
import { showReport } from "./report.js";
import { focusRow, markRow, moveFrom } from "./rows.js";

/** The row on the screen, which is the only one that a key may mark. */
let shown = null;
let requests = new AbortController();
let isBusy = false;

/** Presses are dropped until the next row shows, or they would bear on one that nobody has read. */
const alone = (action) => async (choice) => {
  if (isBusy) return;
  isBusy = true;
  await action(choice).finally(() => (isBusy = false));
};

/** @type {(row: number) => Promise<void>} */
async function open(row) {
  requests.abort();
  const { signal } = (requests = new AbortController());
  const opened = await call(`rows/${row}`, { signal });
  shown = row;
  byId("reader-id").textContent = opened.id;
  showMarkButtons(byId("reader-marks"), opened.mark, alone(mark));
  showReport(byId("reader-report"), opened, opened.finding, signal);
  if (!byId("reader").open) byId("reader").showModal();
  byId("reader-report").focus();
  byId("reader-report").scrollTo(0, 0);
}

/** @type {(step: number) => Promise<void>} */
async function move(step) {
  const next = await moveFrom(shown, step);
  if (next === undefined) toast(`This is the ${step > 0 ? "last" : "first"} article of the list.`);
  else await open(next);
}

/** @type {(label: string | null) => Promise<void>} */
async function mark(label) {
  const row = shown;
  const saved = await markRow(row, label);
  if (!saved || row !== shown || !byId("reader").open) return;
  showMarkButtons(byId("reader-marks"), saved.mark, alone(mark));
  if (label) await move(1);
}

export function startReader() {
  const reader = byId("reader");
  byId("rows").addEventListener("open", ({ detail }) => open(detail));
  byId("reader-close").onclick = () => reader.close();
  byId("reader-previous").onclick = () => alone(move)(-1);
  byId("reader-next").onclick = () => alone(move)(1);
  reader.onclose = () => {
    requests.abort();
    focusRow(shown);
  };
  addEventListener("keydown", (event) => {
    if (!reader.open || !isCommand(event)) return;
    const [step, label] = [{ j: 1, k: -1 }[event.key], labelOfKey(event)];
    if (!step && label === undefined) return;
    event.preventDefault();
    if (step) alone(move)(step);
    else alone(mark)(label);
  });
}
