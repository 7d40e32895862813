// The open queue's table, a page at a time. The desk sorts and filters.

import { call, desk, query } from "./api.js";
import { byId, fill, gauge, isCommand, make, percent, spoken } from "./dom.js";
import { labelOfKey, saveMark, signature } from "./marks.js";
import { agentColour, hasGrounds, reading, reasonsInWords, scaleOf, tone } from "./verdict.js";

const PAGE_ROWS = 50;
const TYPING_MILLISECONDS = 250;
/** More would not fit. The rest can still be chosen as the measure. */
const AGENT_COLUMNS = 4;
const STEPS = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };

/** As it was when its first page was loaded, and the marks that this page has added since. */
let queue = {};
let ownMarks = 0;
let offset = 0;
let page = { total: 0, rows: [] };
let request = new AbortController();
let keysPressed = Promise.resolve();

const table = () => byId("rows");
const filters = () => byId("filters").elements;
const riskName = () => (desk.has_ensemble ? (desk.labels.length === 2 ? "Risk" : "Probability") : "Mean score");
const placeOf = (row) => page.rows.findIndex((listed) => listed.row === row);
const lineOf = (row) => table().tBodies[0].rows[placeOf(row)];

function shownAgents() {
  const names = desk.agents.map(({ name }) => name);
  return names.filter((name, index) => index < AGENT_COLUMNS || name === filters().agent.value);
}

function heading(name, agent) {
  const { agent: measure, order } = filters();
  const direction = measure.value === agent ? { highest: "descending", lowest: "ascending" }[order.value] : null;
  const sort = () => {
    [measure.value, order.value] = [agent, direction === "descending" ? "lowest" : "highest"];
    return turnTo(0);
  };
  return make("th.score", { ariaSort: direction ?? null }, make("button", { onclick: sort }, name));
}

function cells({ id, opening, finding, mark }) {
  const score = (kind, value) => make(`td.${kind}`, {}, value != null && [make("span.number", {}, percent(value)), gauge(value)]);
  const doubt = finding?.error ? `Not scored: ${finding.error}.` : finding?.needs_review && `${finding.verdict ? "Needs review. " : ""}${reasonsInWords(finding)}`;
  const reader = finding?.model && finding.model !== desk.model && ` · read by ${finding.model}`;
  const grounded = hasGrounds(finding) ? finding : null;
  const agentKind = (agent) => `score.${agentColour(agent)}${agent === filters().agent.value ? "" : ".spare"}`;
  return [
    make("td.article", {}, make("span.opening", { dir: "auto" }, opening || "(empty)"),
      make("span.quiet", {}, make("bdi", {}, id), reader), doubt && make("span.doubt", {}, doubt)),
    make("td.label.reading", {}, finding ? make(`span.badge.${tone(finding.verdict)}`, {}, reading(finding.verdict)) : make("span.quiet", {}, "Waiting")),
    score(`score.risk.${tone(finding?.verdict)}`, desk.has_ensemble ? finding?.probability : grounded?.mean_score),
    shownAgents().map((agent) => score(agentKind(agent), grounded?.scores[agent])),
    make("td.label.mark", {}, mark && make(`span.badge.marked.${tone(mark.label)}`, { title: signature(mark) }, `✓ ${spoken(mark.label)}`)),
  ];
}

async function loadRows() {
  request.abort();
  request = new AbortController();
  const selection = query(byId("filters"), { offset, limit: PAGE_ROWS });
  const loaded = await call(`queues/${queue.id}/rows?${selection}`, { signal: request.signal });
  const focused = focusedRow();
  page = loaded;
  if (page.rows.length === 0 && offset > 0) return turnTo(0);
  fill(table().tHead, make("tr", {},
    make("th.article", {}, "Article"), make("th.label.reading", {}, "Verdict"), heading(riskName(), ""),
    shownAgents().map((agent) => heading(spoken(scaleOf(agent)), agent)), make("th.label", {}, "Mark")));
  const line = (row, index) => make("tr", { tabIndex: index === 0 ? 0 : -1, onclick: () => openRow(row.row) }, cells(row));
  fill(table().tBodies[0], page.rows.map(line));
  focusRow(focused);
  const [first, last, total] = [offset + 1, offset + page.rows.length, page.total].map((number) => number.toLocaleString("en"));
  byId("page-state").textContent = page.total > 0 ? `${first}–${last} of ${total}` : "No article passes these filters.";
  byId("earlier").disabled = offset === 0;
  byId("later").disabled = offset + page.rows.length >= page.total;
}

function turnTo(start) {
  offset = Math.max(0, start);
  return loadRows();
}

/** Rows that a mark has taken out of the selection no longer count towards the offset. */
function turnPage(step) {
  const { value: wanted } = filters().marked;
  const staying = page.rows.filter(({ mark }) => !wanted || String(Boolean(mark)) === wanted);
  return turnTo(offset + (step > 0 ? staying.length : -PAGE_ROWS));
}

/** @type {(shown: object) => Promise<void>} */
export function showRows(shown) {
  [queue, ownMarks] = [shown, 0];
  byId("stale").hidden = true;
  return turnTo(0);
}

/**
 * Focuses the row after or before this one, on another page if need be. Undefined at either end.
 * @type {(row: number, step: number) => Promise<number | undefined>}
 */
export async function moveFrom(row, step) {
  let next = page.rows[placeOf(row) + step];
  if (!next && !byId(step > 0 ? "later" : "earlier").disabled) {
    await turnPage(step);
    next = page.rows.at(step > 0 ? 0 : -1);
  }
  if (next) focusRow(next.row);
  return next?.row;
}

/** @type {(row: number) => void} */
export const focusRow = (row) => lineOf(row)?.focus();

/** @type {(row: number, label: string | null) => Promise<object | null>} */
export async function markRow(row, label) {
  const saved = await saveMark(row, label);
  if (!saved || !lineOf(row)) return saved;
  ownMarks += Boolean(saved.mark) - Boolean(page.rows[placeOf(row)].mark);
  fill(lineOf(row), cells((page.rows[placeOf(row)] = saved)));
  return saved;
}

/**
 * Keeps up with the scoring and with colleagues' marks, but moves no row under a reviewer's hands.
 * @type {(now: {id: number, rows: number, done: number, marked: number}) => Promise<void>}
 */
export async function follow(now) {
  const isStale = now.rows !== queue.rows || now.done !== queue.done || now.marked !== queue.marked + ownMarks;
  const isInUse = offset > 0 || byId("reader").open || focusedRow() !== undefined;
  if (now.id !== queue.id || (isStale && !isInUse)) return showRows(now);
  Object.assign(byId("stale"), { hidden: !isStale, onclick: () => showRows(now) });
}

/** reader.js listens. */
const openRow = (row) => table().dispatchEvent(new CustomEvent("open", { detail: row }));

const focusedRow = () => page.rows[[...table().tBodies[0].rows].indexOf(document.activeElement)]?.row;

async function act(step, label) {
  const row = focusedRow();
  if (row === undefined) return;
  if (step) await moveFrom(row, step);
  else if (label === undefined) openRow(row);
  else if ((await markRow(row, label)) && label) await moveFrom(row, 1);
}

function obey(event) {
  if (!table().checkVisibility() || byId("reader").open || !isCommand(event)) return;
  const [step, label] = [STEPS[event.key], labelOfKey(event)];
  if (focusedRow() === undefined) {
    if (event.key === "j") focusRow(page.rows[0]?.row);
  } else if (step || label !== undefined || event.key === "Enter") {
    event.preventDefault();
    // In turn, or a quick second mark would land on the row of the first. A failure drops those behind it.
    keysPressed = keysPressed.then(() => act(step, label));
    keysPressed.catch((error) => {
      keysPressed = Promise.resolve();
      throw error;
    });
  }
}

export function startRows() {
  const option = (value, name) => make("option", { value }, name);
  filters().agent.append(option("", riskName()), ...desk.agents.map(({ name, scale }) => option(name, spoken(scale))));
  filters().verdict.append(...desk.labels.map((label) => option(label, reading(label))));
  let typing = 0;
  byId("filters").oninput = ({ target }) => {
    clearTimeout(typing);
    typing = setTimeout(() => turnTo(0), target.type === "search" ? TYPING_MILLISECONDS : 0);
  };
  byId("filters").onsubmit = (event) => event.preventDefault();
  for (const [id, step] of [["earlier", -1], ["later", 1]]) {
    byId(id).onclick = async () => {
      // A double click must not turn two pages.
      byId(id).disabled = true;
      await turnPage(step);
      byId("queue").scrollIntoView();
    };
  }
  const hint = (keys, what) => [keys.map((key) => make("kbd", {}, key)), ` ${what} `].flat();
  fill(byId("list-keys"), hint(["j", "k"], "move"), hint(["Enter"], "open"),
    desk.labels.slice(0, 9).map((label, index) => hint([String(index + 1)], label)), hint(["0"], "clear"));
  addEventListener("keydown", obey);
}
