// The archive of fact-checks: searching it, loading it, and the desk's own.

import { linkTo } from "./address.js";
import { call, download, may, query } from "./api.js";
import { confirmed, fill, form, gauge, make, outside, redraw } from "./dom.js";
import { follow } from "./live.js";
import { chooser } from "./upload.js";
import { counted, dotted, number, percent, plainly } from "./words.js";

const OWN = "this desk";
const PUBLIC_FEED = "https://storage.googleapis.com/datacommons-feeds/claimreview/latest/data.json";
const TONES = { refuted: "bad", disputed: "doubtful", confirmed: "good", unrated: "plain" };

function candidate({ claim, rating, ruling, publisher, date, url, probability, matched }) {
  return make("li", {}, make("q.opening", { dir: "auto" }, claim),
    make("p.quiet", {}, dotted(rating && make(`span.badge.${TONES[ruling]}`, {}, rating), outside(url, publisher ?? "The fact-check"), date, matched && `${percent(probability)} likely to be this claim`)));
}

async function results(text, signal) {
  const { matches } = await call("archive/search", { json: { text }, signal });
  const [found, near] = [true, false].map((wanted) => matches.filter(({ matched }) => matched === wanted));
  return [
    found.length > 0 ? make("ul.entries", {}, found.map(candidate)) : make("p", {}, "No fact-check in the archive matches."),
    near.length > 0 && [make("h2", {}, "The nearest others, which are likely about another claim"), make("ul.entries", {}, near.map(candidate))],
  ];
}

function progress({ origin, total, done, unusable, error }) {
  if (error) return make("p.callout.refusal", {}, `Loading ${origin} stopped after ${number(done)}. ${plainly(error)} Load it again to go on.`);
  const left = unusable > 0 && ` ${counted(unusable, "record")} held no claim in words.`;
  return make("p.callout.plain", { role: "status" }, done < total ? [`Loading ${origin}: ${number(done)} of ${number(total)}.`, gauge(done / total)] : `${origin} is loaded.`, left);
}

/** @type {(place: HTMLElement, address: import("./address.js").Address, signal: AbortSignal) => Promise<void>} */
export async function showArchive(place, { settings: { claim } }, signal) {
  const [found, holdings] = [make("div#found.stack", {}, claim && make("p.waiting", {}, "Searching…")), make("div#holdings")];
  const remove = async ({ name, fact_checks: count }) => {
    if (!(await confirmed(`Remove ${counted(count, "fact-check")}?`, `Loading ${name} again brings them back.`, "Remove"))) return;
    await call(`archive?${query({ origin: name })}`, { method: "DELETE" });
    await draw();
  };
  const origin = (own) => make("li.bar", {},
    make("div", {}, make("strong", { dir: "auto" }, own.name === OWN ? "This desk's own checks" : own.name), make("p.quiet", {}, counted(own.fact_checks, "fact-check"))),
    own.name === OWN ? make("button#claim-review", { onclick: () => download("fact-checks.json", "claimreview.json") }, "Export as ClaimReview")
      : may("editor") && make("button", { onclick: () => remove(own) }, "Remove"));
  const draw = async () => {
    const now = await call("archive", { signal });
    redraw(holdings, now, () => [now.load && progress(now.load), make("ul.entries", {}, now.origins.length > 0 ? now.origins.map(origin) : make("li.quiet", {}, "The archive is empty, so no article can cite a fact-check yet."))]);
  };
  const load = (settings, body) => call(`archive?${query(settings)}`, { method: "POST", body }).then(draw);
  const linked = form("form.fields", ({ url }) => load({ url }),
    make("label.wide", {}, "Or a link to a feed of ClaimReview, or to one fact-check", make("input", { name: "url", type: "url", required: true, placeholder: "https://" })),
    make("button", {}, "Load"),
    make("button", { type: "button", onclick: () => (linked.url.value = PUBLIC_FEED) }, "Use the public feed"));
  fill(place, make("div.page.stack", {},
    make("section.card.stack", {}, make("h1", {}, "Fact-checks"),
      make("p.quiet", {}, "Every article is looked up in this archive. Nothing vouches for a publisher, so read a fact-check before you cite it."),
      form("form#search.fields", (settings) => (location.hash = linkTo({ view: "archive", settings })),
        make("label.wide", {}, "Has this claim been checked?", make("input", { name: "claim", type: "search", dir: "auto", required: true, value: claim ?? "" })),
        make("button.primary", {}, "Search")),
      found),
    make("section.card.stack", {}, make("h2", {}, "In the archive"), holdings,
      may("editor") && [chooser("Load a file of fact-checks", "ClaimReview as JSON, or a table with a column named claim", ([file]) => load({ name: file.name }, file)), linked])));
  await draw();
  follow(signal, draw);
  if (claim) fill(found, await results(claim, signal));
}
