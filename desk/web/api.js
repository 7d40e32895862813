// Requests to the desk.

import { make } from "./dom.js";
import { plainly } from "./words.js";

/** The panel, the model and `me`, once `main.js` has asked for them. */
export const desk = {};

/** @type {(role: "reviewer" | "editor") => boolean} */
export const may = (role) => desk.me.role === "editor" || desk.me.role === role;

/** The desk's own token stays in its tab. An account's session is for the whole browser. */
export const token = () => sessionStorage.token ?? localStorage.session;

/** @type {(path: string, options?: RequestInit) => Promise<Response>} */
async function send(path, options = {}) {
  const headers = { ...options.headers, ...(token() && { Authorization: `Bearer ${token()}` }) };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The desk does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: `the desk answered with status ${response.status}` }));
  throw Object.assign(new Error(plainly(error)), { status: response.status });
}

/** @type {(path: string, options?: RequestInit & {json?: object}) => Promise<any>} */
export async function call(path, { json, ...options } = {}) {
  const sent = json && { method: "POST", body: JSON.stringify(json), headers: { "Content-Type": "application/json" } };
  return (await send(path, { ...sent, ...options })).json();
}

/**
 * A plain link could not carry the token.
 * @type {(path: string, name: string) => Promise<void>}
 */
export async function download(path, name) {
  const response = await send(path);
  // Excel takes CSV for UTF-8 only after a byte order mark. `text` drops any that is there.
  const file = name.endsWith(".csv") ? new Blob(["\ufeff", await response.text()], { type: "text/csv" }) : await response.blob();
  const href = URL.createObjectURL(file);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Blank values are left out.
 * @type {(values: object) => string}
 */
export const query = (values) => String(new URLSearchParams(Object.entries(values).filter(([, value]) => String(value ?? "").trim())));
