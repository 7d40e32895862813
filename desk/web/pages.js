// A list's pages, as its address names them. An opened article moves along the one that was shown.

import { linkTo } from "./address.js";
import { call, query } from "./api.js";

/** @typedef {import("./address.js").Address} Address */

const PASSED_ON = ["search", "agent", "at_least", "verdict", "needs_review", "assignee", "source", "story"];

/** The page that was on the screen last, and the row that was opened from it. */
export const shown = { link: "", page: null, row: null };

/**
 * The list of all queues starts with the last day's arrivals.
 * @type {(address: Address) => Record<string, string>}
 */
export const withDefaults = ({ id, settings }) => ({ order: "priority", hours: id || settings.story ? "all" : "24", ...settings });

/** @type {(address: Address) => object} */
export function selection(address) {
  const { order, hours, copies, marked, ...rest } = withDefaults(address);
  return {
    ...Object.fromEntries(PASSED_ON.map((name) => [name, rest[name]])),
    ...(marked === "conflict" ? { conflict: true } : { marked }),
    order, queue: address.id, hours: hours === "all" ? "" : hours, stories: !(copies || rest.story || marked === "conflict"),
  };
}

/** @type {(address: Address, signal: AbortSignal) => Promise<object>} */
export function loadPage(address, signal) {
  const { after, before } = address.settings;
  return call(`rows?${query({ ...selection(address), after, before })}`, { signal });
}

/**
 * The address of the page after or before this one, if there is one.
 * @type {(address: Address, page: object, step: number) => Address | null}
 */
export function turned(address, page, step) {
  const [after, before] = step > 0 ? [page.next, null] : [null, page.previous];
  return (after ?? before) && { ...address, settings: { ...address.settings, after, before } };
}

/**
 * The row after or before this one in a list, and the address of its page.
 * @type {(address: Address, row: number, step: number, signal: AbortSignal) => Promise<[number, Address] | null>}
 */
export async function neighbour(address, row, step, signal) {
  if (shown.link !== linkTo(address)) Object.assign(shown, { page: await loadPage(address, signal), link: linkTo(address) });
  const near = shown.page.rows[shown.page.rows.findIndex((listed) => listed.row === row) + step];
  if (near) return [near.row, address];
  const other = turned(address, shown.page, step);
  if (!other) return null;
  Object.assign(shown, { page: await loadPage(other, signal), link: linkTo(other) });
  const first = shown.page.rows.at(step > 0 ? 0 : -1);
  return first ? [first.row, other] : null;
}
