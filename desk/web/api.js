// Requests to the desk.

import { ask, make } from "./dom.js";

let tokenAsked = null;

/** Takes the token out of the link that the desk printed, and so out of the history. */
export function keepToken() {
  const token = location.hash.match(/^#token=(.+)/)?.[1];
  if (!token) return;
  sessionStorage.token = token;
  history.replaceState(null, "", location.pathname);
}

/** @type {(path: string, options?: RequestInit) => Promise<Response>} */
async function send(path, options = {}) {
  const { token } = sessionStorage;
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The desk does not answer. Is it still running?");
  });
  if (response.status === 401) {
    tokenAsked ??= ask("This desk needs its token.", "Open", "password").finally(() => (tokenAsked = null));
    const given = await tokenAsked;
    if (given) {
      // A header cannot hold other characters, and no token does.
      sessionStorage.token = given.replace(/[^!-~]/g, "");
      return send(path, options);
    }
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: `status ${response.status}` }));
  throw new Error(`${response.status < 500 ? "Refused" : "Failed"}: ${error}.`);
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
  const href = URL.createObjectURL(await (await send(path)).blob());
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * A form's filled fields as a query.
 * @type {(form: HTMLFormElement, more?: object) => URLSearchParams}
 */
export function query(form, more = {}) {
  const filled = [...new FormData(form)].filter(([, value]) => value.trim());
  return new URLSearchParams([...filled, ...Object.entries(more)]);
}

/** The panel and the model, once `main.js` has asked for them. */
export const desk = {};
