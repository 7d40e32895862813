// A reviewer's marks: the buttons, the keys, and the name that goes with them.

import { call, desk } from "./api.js";
import { ask, byId, fill, make, spoken } from "./dom.js";

export function startMarks() {
  const field = byId("reviewer");
  field.value ||= localStorage.reviewer ?? "";
  field.oninput = () => (localStorage.reviewer = field.value);
}

/**
 * Asks for the name the first time. Resolves to an empty one if the user declines.
 * @type {() => Promise<string>}
 */
export async function reviewer() {
  const field = byId("reviewer");
  if (!field.value.trim()) {
    field.value = (await ask("Your name, to be kept with your marks", "Mark", "text")) ?? "";
    localStorage.reviewer = field.value;
  }
  return field.value.trim();
}

/**
 * Resolves to the row as it is stored, or to null if the user gave no name.
 * @type {(row: number, label: string | null) => Promise<object | null>}
 */
export async function saveMark(row, label) {
  const name = await reviewer();
  return name ? call(`rows/${row}/mark`, { method: "PUT", json: { label, reviewer: name } }) : null;
}

/**
 * The label of a digit, null for 0, and undefined for any other key. A held key marks once.
 * @type {(event: KeyboardEvent) => string | null | undefined}
 */
export function labelOfKey({ key, repeat }) {
  return /^\d$/.test(key) && !repeat ? [null, ...desk.labels][key] : undefined;
}

/** @type {(mark: object) => string} */
export function signature({ reviewer: name, reviewed_at: time }) {
  return `${name}, ${new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}`;
}

/** @type {(place: HTMLElement, mark: object | null, choose: (label: string | null) => void) => void} */
export function showMarkButtons(place, mark, choose) {
  const button = (label, text, key) =>
    make("button", { ariaPressed: label && String(mark?.label === label), onclick: () => choose(label) },
      text, key <= 9 && make("kbd", {}, String(key)));
  fill(place,
    make("span.quiet", { role: "status" }, mark ? `Marked by ${signature(mark)}` : "Mark the right label"),
    desk.labels.map((label, index) => button(label, spoken(label), index + 1)),
    mark && button(null, "Clear", 0));
}
