// The feeds and folders that are watched, and how the last look at each went.

import { call, may } from "./api.js";
import { confirmed, field, fill, form, make, redraw } from "./dom.js";
import { follow, live, refresh } from "./live.js";
import { counted, dotted, plainly, when } from "./words.js";

const act = (path, options) => call(path, options).then(refresh);

async function stop({ id, name }) {
  if (await confirmed(`Stop watching ${name}?`, "Its articles stay on the desk.", "Stop watching")) await act(`watches/${id}`, { method: "DELETE" });
}

function entry(queue) {
  const { address, named, checked_at: checked, succeeded_at: succeeded, error } = queue.watch;
  const [tone, state] = checked ? (error ? ["bad", "Failing"] : ["good", "Working"]) : ["plain", "Looking…"];
  return make("li.bar", {},
    make("div", {},
      make("a.opening", { href: `#queues/${queue.id}`, dir: "auto" }, queue.name), " ", make(`span.badge.${tone}`, {}, state),
      make("p.quiet", {}, dotted(address, counted(queue.rows, "article"), succeeded ? `last read ${when(succeeded)}` : "never read yet")),
      error && make("p.callout.refusal", {}, checked && `${when(checked)}: `, plainly(error))),
    may("reviewer") && make("button", { onclick: () => act(`watches/${queue.id}/check`, { method: "POST" }) }, "Look now"),
    may("editor") && !named && make("button", { onclick: () => stop(queue) }, "Stop"));
}

/** @type {(place: HTMLElement, address: object, signal: AbortSignal) => void} */
export function showFeeds(place, _, signal) {
  const list = make("ul#feeds.entries");
  const draw = () => {
    const watched = live.queues.filter(({ watch }) => watch);
    redraw(list, watched, () => (watched.length > 0 ? watched.map(entry) : make("li.quiet", {}, "Nothing is watched yet.")));
  };
  const adding = form("form#watch.fields", (json) => act("watches", { json }).then(() => adding.reset()),
    make("label.wide", {}, "Link of an RSS, Atom or JSON feed", make("input", { name: "url", type: "url", required: true, placeholder: "https://" })),
    field("Its name here", make("input", { name: "name", maxLength: 100, placeholder: "Optional" })),
    make("button.primary", {}, "Watch"));
  draw();
  follow(signal, draw);
  fill(place, make("section.card.page.stack", {}, make("h1", {}, "Feeds"),
    make("p.quiet", {}, "The desk looks at each feed every few minutes, even while this page is closed, and reads what is new. Whoever runs the desk can also have it watch a folder."),
    may("editor") && adding, list));
}
