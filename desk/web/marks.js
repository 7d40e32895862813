// Saving marks and assignments. Each goes with the version of the row that was on the screen.

import { call, desk } from "./api.js";
import { make } from "./dom.js";
import { refresh } from "./live.js";
import { signature } from "./session.js";
import { offerUndo } from "./undo.js";
import { tone } from "./verdict.js";
import { spoken } from "./words.js";

const OPENING_SHOWN = 40;
/** For a row and a version, the version that an undo gave it when it brought that state back. */
const restored = new Map();

/**
 * Resolves to the row as it is stored, or to null if the user gave no name.
 * @type {(row: object, part: string, now: object, before: object, done: string) => Promise<object | null>}
 */
async function save({ row, version, opening }, part, now, before, done) {
  const reviewer = await signature();
  if (!reviewer) return null;
  const put = (values, seen) => call(`rows/${row}/${part}`, { method: "PUT", json: { ...values, reviewer, version: seen } });
  const saved = await put(now, version).catch(async (error) => {
    if (error.status === 409) await refresh();
    throw error;
  });
  const start = Array.from(opening);
  offerUndo(`“${start.slice(0, OPENING_SHOWN).join("")}${start.length > OPENING_SHOWN ? "…" : ""}” ${done}.`, async () => {
    const back = await put(before, restored.get(`${row} ${saved.version}`) ?? saved.version);
    restored.set(`${row} ${version}`, back.version);
  });
  return saved;
}

/** @type {(row: object, mark: {label: string | null, note?: string, link?: string}) => Promise<object | null>} */
export async function saveMark(row, mark) {
  const { label = null, note, link } = row.mark ?? {};
  if (!label && !mark.label) return null;
  return save(row, "mark", mark, { label, note, link }, mark.label ? `is marked ${mark.label}` : "has no mark now");
}

/** @type {(row: object, assignee: string | null) => Promise<object | null>} */
export const saveAssignee = (row, assignee) =>
  save(row, "assignee", { assignee }, { assignee: row.assignee }, `is assigned to ${assignee ?? "nobody"}`);

/**
 * The label of a digit, null for 0, and undefined for any other key. A held key marks once.
 * @type {(event: KeyboardEvent) => string | null | undefined}
 */
export function labelOfKey({ key, repeat }) {
  return /^\d$/.test(key) && !repeat ? [null, ...desk.labels][key] : undefined;
}

/** @type {(mark: object) => HTMLElement} */
export const markBadge = ({ label }) => make(`span.badge.marked.${tone(label)}`, {}, `✓ ${spoken(label)}`);
