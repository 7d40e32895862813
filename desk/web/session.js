// Who is at the page: signing in and out, or the name that they type.

import { call, desk } from "./api.js";
import { actions, byId, dialog, field, fill, form, make } from "./dom.js";

/** @type {(token: string) => void} */
function keepDeskToken(token) {
  // A header cannot hold other characters, and no token does.
  sessionStorage.token = token.replace(/[^!-~]/g, "");
}

/** Takes the token out of the link that the desk printed, and so out of the history. */
export function takeToken() {
  const token = location.hash.match(/^#token=(.+)/)?.[1];
  if (!token) return false;
  keepDeskToken(token);
  history.replaceState(null, "", location.pathname);
  return true;
}

export function forgetTokens() {
  delete sessionStorage.token;
  delete localStorage.session;
}

/** @type {(place: HTMLElement, wasRefused?: boolean) => void} */
export function showSignIn(place, wasRefused = false) {
  const refusal = make("p.callout.refusal", { role: "alert", hidden: !wasRefused }, "Your session has ended, or that token is wrong.");
  const signIn = async (json) => {
    try {
      const { token } = await call("login", { json });
      forgetTokens();
      localStorage.session = token;
      if (location.hash === "#login") history.replaceState(null, "", location.pathname);
      location.reload();
    } catch (error) {
      fill(refusal, error.message).hidden = false;
    }
  };
  const useToken = ({ token }) => {
    keepDeskToken(token);
    location.reload();
  };
  fill(place, make("section#login.card.narrow.stack", {},
    make("h1", {}, "Sign in to the desk"), refusal,
    form("form.stack", signIn,
      field("Name", make("input", { name: "name", required: true, autocomplete: "username", autocapitalize: "none" })),
      field("Password", make("input", { name: "password", type: "password", required: true, autocomplete: "current-password" })),
      make("button.primary", {}, "Sign in")),
    make("p.quiet", {}, "Whoever runs this desk makes the accounts."),
    form("form.bar.ruled", useToken,
      field("Or the desk's token", make("input", { name: "token", type: "password", required: true, autocomplete: "off" })),
      make("button", {}, "Open"))));
}

async function signOut() {
  await call("logout", { method: "POST" });
  forgetTokens();
  sessionStorage.clear();
  location.reload();
}

export function showWho() {
  const { name, role, colleagues } = desk.me;
  const typed = make("input#reviewer", { value: localStorage.reviewer ?? "", maxLength: 100, placeholder: "Your name", ariaLabel: "Your name", autocomplete: "name" });
  typed.oninput = () => (localStorage.reviewer = typed.value);
  fill(byId("who"), name
    ? [make("span", {}, make("bdi", {}, name), make("span.quiet", {}, ` ${role}`)), make("button", { onclick: signOut }, "Sign out")]
    : [typed, colleagues.length > 0 && make("a", { href: "#login" }, "Sign in")]);
}

/** @type {() => string} */
export const myName = () => desk.me.name ?? byId("reviewer").value.trim();

/**
 * Asks for the name the first time. Resolves to an empty one if the user declines.
 * @type {() => Promise<string>}
 */
export async function signature() {
  if (!myName()) {
    const asked = (close) => form("form.stack", ({ name }) => close(name),
      field("It is kept with what you do here", make("input#answer", { name: "name", required: true, maxLength: 100 })), actions("Go on", close));
    localStorage.reviewer = byId("reviewer").value = (await dialog("dialog", "Your name", asked)) ?? "";
  }
  return myName();
}
