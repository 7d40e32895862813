// The part of the address after `#`, which names all that is on the screen.

import { query } from "./api.js";

/** @typedef {{view: string, id?: number, settings: Record<string, string>}} Address */

/** @type {(hash?: string) => Address} */
export function readAddress(hash = location.hash) {
  const [, view = "", id, settings] = hash.match(/^#?(\w*)(?:\/(\d+))?\/?(?:\?(.*))?$/) ?? [];
  return { view, id: id && Number(id), settings: Object.fromEntries(new URLSearchParams(settings)) };
}

/** @type {(address: Partial<Address>) => string} */
export function linkTo({ view, id, settings = {} }) {
  return `#${view}${id ? `/${id}` : ""}${query(settings) && `?${query(settings)}`}`;
}

/**
 * The address of an article that was opened from a list.
 * @type {(row: number, list?: Address) => string}
 */
export const linkToRow = (row, list) => linkTo({ view: "article", id: row, settings: { from: list && linkTo(list).slice(1) } });
