// Starts the page, and shows the view that the address names.

import { readAddress } from "./address.js";
import { call, desk, token } from "./api.js";
import { showArchive } from "./archive.js";
import { showArticle } from "./article.js";
import { byId, fill, make, toast } from "./dom.js";
import { showFeeds } from "./feeds.js";
import { showList } from "./list.js";
import { keepUp, live, refresh } from "./live.js";
import { showPaste } from "./paste.js";
import { forgetTokens, showSignIn, showWho, takeToken } from "./session.js";
import { startUndo } from "./undo.js";
import { acceptDrops } from "./upload.js";

/** Ends all that the view on the screen has under way. */
let leaving = new AbortController();

/** The tab, and the function that fills the view. */
function viewOf({ view, id, settings }) {
  if (view === "article" && (id || settings.draft)) return [settings.from ? "list" : "article", showArticle];
  const views = { list: ["list", showList], queues: ["list", showList], article: ["article", showPaste], feeds: ["feeds", showFeeds], archive: ["archive", showArchive], login: [null, (place) => showSignIn(place)] };
  return Object.hasOwn(views, view) ? views[view] : views[live.queues.length > 0 ? "list" : "article"];
}

async function route() {
  leaving.abort();
  const [{ signal }, address, place] = [(leaving = new AbortController()), readAddress(), byId("view")];
  const [tab, show] = viewOf(address);
  for (const link of byId("tabs").children) link.ariaCurrent = link.id === `${tab}-tab` ? "page" : null;
  place.focus({ preventScroll: true });
  scrollTo(0, 0);
  try {
    await show(place, address, signal);
  } catch (error) {
    if (signal.aborted) return;
    fill(place, make("section.card.empty", {}, make("h1", {}, "This cannot be shown"), make("p", {}, error.message), make("a", { href: "#list" }, "Go to the list")));
  }
}

async function start() {
  takeToken();
  addEventListener("hashchange", () => (takeToken() ? location.reload() : desk.me && route()));
  try {
    const [about, me] = [await call("desk"), await call("me")];
    Object.assign(desk, about, { me });
  } catch (error) {
    if (error.status !== 401) throw error;
    const hadToken = Boolean(token());
    forgetTokens();
    // A desk that needs no login opens without the token that it refused.
    return hadToken && (await fetch("api/me")).ok ? location.reload() : showSignIn(byId("view"), hadToken);
  }
  // Before any field is shown, or the first view would take the focus from someone who is typing.
  await refresh();
  const parts = [["Panel", desk.panel], ["Model", desk.model], ["Ensemble", desk.ensemble]];
  byId("setup").textContent = parts.filter(([, name]) => name).map((part) => `${part.join(": ")}.`).join(" ");
  byId("archive-tab").hidden = !desk.takes_archive;
  byId("tabs").hidden = false;
  showWho();
  startUndo();
  acceptDrops();
  keepUp();
  await route();
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (event.reason.name !== "AbortError") toast(event.reason.message);
});

// A held Enter, or a double click's second half, would bear on whatever has just taken a button's place.
for (const [kind, isEcho] of [["keydown", (event) => event.repeat && event.key === "Enter"], ["click", (event) => event.detail > 1]]) {
  addEventListener(kind, (event) => {
    if (!isEcho(event) || !event.target.closest("a, button, input:not([type=checkbox]), #rows li")) return;
    event.preventDefault();
    event.stopPropagation();
  }, { capture: true });
}

start();
