// The first screen: what the desk does, and the form for one article or a link.

import { call, desk, may } from "./api.js";
import { field, fill, form, make } from "./dom.js";
import { addQueue, chooser } from "./upload.js";

const PROMISES = [
  ["A verdict with its grounds", "It tells how far a text reads like unreliable news, and marks the sentences that made it say so. Without grounds, it gives no verdict."],
  ["A list to start the day", "Add a file or watch some feeds. Copies of a story become one line, and what most needs a look comes first."],
  ["No facts of its own", "It judges writing and reasoning. On facts, it only cites the fact-checks that you load."],
];

/**
 * A pasted article stays in its browser tab until someone marks or keeps it.
 * @type {(key: string) => object | null}
 */
export const draft = (key) => JSON.parse(sessionStorage.getItem(`draft ${key}`));

/** @type {(key: string, article: object) => void} */
const keepDraft = (key, article) => sessionStorage.setItem(`draft ${key}`, JSON.stringify(article));

/** @type {(text: string) => string} */
const unspaced = (text) => text.replace(/\s/g, "");

/** An article that the desk has already is shown as that row. One that differs a little points to it. */
async function check(pasted) {
  const isLink = /^https?:\/\/\S+$/i.test(pasted.text.trim());
  const article = isLink ? await call("fetch", { json: { url: pasted.text } }) : pasted;
  const { row } = await call("lookup", { json: article });
  const [stored, key] = [row && (await call(`rows/${row}`)), Date.now().toString(36)];
  const isSame = stored && ["title", "text"].every((part) => unspaced(stored[part]) === unspaced(article[part]));
  if (!isSame) keepDraft(key, { ...article, twin: stored && { row, mark: stored.mark } });
  location.hash = isSame ? `article/${row}` : `article?draft=${key}`;
}

const sample = async (name) => (await fetch(`samples/${name}`)).text();

async function checkSample(name) {
  const [title, ...paragraphs] = (await sample(name)).trim().split("\n\n");
  await check({ title, text: paragraphs.join("\n\n") });
}

function samples() {
  const name = "overnight.csv";
  return make("div#samples.bar", {}, make("span.quiet", {}, "Or try an invented sample:"),
    make("button", { type: "button", onclick: () => checkSample("unreliable.txt") }, "A hoax"),
    make("button", { type: "button", onclick: () => checkSample("reliable.txt") }, "A sober report"),
    may("reviewer") && make("button", { type: "button", onclick: async () => addQueue(new File([await sample(name)], "A sample night.csv")) }, "A night's arrivals"));
}

/** @type {(place: HTMLElement, address: import("./address.js").Address) => void} */
export function showPaste(place, { settings }) {
  // Each step of the history has its own text, so Back finds it and the tab starts empty.
  const key = history.state?.typed ?? `typed ${Date.now()}`;
  history.replaceState({ typed: key }, "");
  const typed = draft(key) ?? draft(settings.edit) ?? { title: "", text: "" };
  const own = form("form#paste.card.stack", check,
    field("Headline", make("input#title", { name: "title", dir: "auto", placeholder: "Optional", autocomplete: "off", value: typed.title })),
    field(may("reviewer") ? "Text or link" : "Text", make("textarea#text", { name: "text", dir: "auto", rows: 7, required: true, placeholder: `Paste an article${may("reviewer") ? ", or a link to one" : ""}`, value: typed.text })),
    make("div.bar", {}, make("button#check.primary", {}, "Check"), desk.panel === "news" && samples()));
  own.oninput = () => keepDraft(key, Object.fromEntries(new FormData(own)));
  own.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) own.requestSubmit();
  };
  fill(place, make("div.welcome.stack", {},
    make("h1", {}, desk.panel === "news" ? "Does it read like unreliable news?" : "Check a text"), own,
    may("reviewer") && chooser("Many articles? Drop or choose a file"),
    desk.panel === "news" && make("div.promises", {}, PROMISES.map(([name, words]) => make("section", {}, make("h2", {}, name), make("p", {}, words))))));
}
