// One article: a row of a queue, or a pasted one that is not stored.

import { linkTo, linkToRow, readAddress } from "./address.js";
import { call, desk, may } from "./api.js";
import { fill, isCommand, make, redraw, toast } from "./dom.js";
import { follow, live } from "./live.js";
import { labelOfKey, saveAssignee, saveMark } from "./marks.js";
import { neighbour, shown } from "./pages.js";
import { draft } from "./paste.js";
import { report } from "./report.js";
import { eventInWords, reviewCard } from "./review.js";
import { myName, signature } from "./session.js";
import { spoken, when } from "./words.js";

function markButtons(mark, choose) {
  const button = (label, text, key) =>
    make("button", { ariaPressed: label && String(mark?.label === label), onclick: () => choose(label) }, text, key <= 9 && make("kbd", {}, String(key)));
  return [
    make("span.quiet", { role: "status" }, mark ? `Marked ${mark.label} by ${mark.reviewer}, ${when(mark.reviewed_at)}` : may("reviewer") && "Mark the right label"),
    may("reviewer") && [desk.labels.map((label, index) => button(label, spoken(label), index + 1)), mark && button(null, "Clear", 0)],
  ];
}

/** @type {(place: HTMLElement, address: import("./address.js").Address, signal: AbortSignal) => Promise<void>} */
export async function showArticle(place, { id, settings }, signal) {
  let [row, revision, isBusy] = [id ? await call(`rows/${id}`, { signal }) : null, live.revision, false];
  const [article, list] = [row ?? draft(settings.draft), settings.from && readAddress(settings.from)];
  if (!article) throw new Error("This article was pasted in another tab, and nobody has marked or kept it.");
  shown.row = id;

  /** Presses are dropped meanwhile, or they would bear on what nobody has seen. */
  const alone = (action) => async (...given) => {
    if (isBusy || signal.aborted) return;
    isBusy = true;
    await action(...given).finally(() => (isBusy = false));
  };
  const take = (now) => {
    if (!now || signal.aborted || now.version < row?.version) return false;
    row = now;
    draw();
    return true;
  };
  const stored = async () => {
    if (!row && take(await call("rows", { json: article }))) history.replaceState(null, "", linkToRow(row.row));
    return row;
  };
  const mark = async (label) => (label || row?.mark) && (await signature()) && take(await saveMark(await stored(), { label, ...(label && review.typed()) }));
  const move = async (step) => {
    const next = await neighbour(list, id, step, signal);
    if (!next) return toast(`This is the ${step > 0 ? "last" : "first"} article of the list.`);
    const left = new Promise((resolve) => signal.addEventListener("abort", resolve));
    location.replace(linkToRow(...next));
    await left;
  };
  const review = reviewCard(id || settings.draft, {
    take,
    keep: alone(stored),
    saveNote: alone(async () => (row?.mark ? mark(row.mark.label) : toast("Choose a label, and the note is saved with it."))),
    assign: alone(async (name) => (await signature()) && take(await saveAssignee(await stored(), name))),
  });
  const marks = make("div#marks.marks");
  const { twin } = article;
  const draw = () => {
    redraw(marks, row?.mark ?? null, () => markButtons(row?.mark, alone(mark)));
    review.draw(row);
  };
  const step = (words, key, by) => make("button", { ariaLabel: `${words} article`, onclick: () => alone(move)(by) }, by > 0 ? "↓" : "↑", make("kbd", {}, key));
  draw();
  fill(place, make("div#reader", {},
    make("div.bar.tools", {},
      list ? [make("a#back.button", { href: linkTo(list) }, "← The list", make("kbd", {}, "Esc")), step("Previous", "k", -1), step("Next", "j", 1)]
        : [make("a#another.button", { href: "#article" }, "New article"), !id && make("a.button", { href: `#article?edit=${settings.draft}` }, "Edit")],
      marks),
    twin && make("p.callout.plain", {}, make("a", { href: linkToRow(twin.row) }, "The desk has nearly this very article"), twin.mark ? `, and ${twin.mark.reviewer} marked it ${twin.mark.label}.` : "."),
    report(article, review.element, signal)));

  follow(signal, async () => {
    if (!row || revision === live.revision) return;
    revision = live.revision;
    const now = await call(`rows/${row.row}`, { signal }).catch((error) => {
      if (error.status !== 404) throw error;
      toast("This article has been erased from the desk.");
    });
    const last = now?.history.at(-1);
    if (now?.version > row.version && last.by !== myName()) toast(`${eventInWords(last)}.`);
    take(now);
  });
  addEventListener("keydown", (event) => {
    if (!isCommand(event)) return;
    const [by, label] = [{ j: 1, k: -1 }[event.key], may("reviewer") ? labelOfKey(event) : undefined];
    if (event.key === "Escape" && list) location.hash = linkTo(list);
    if (!(by && list) && label === undefined) return;
    event.preventDefault();
    // Only a key goes on to the next article. After a click, a note may follow.
    alone(async () => (by ? move(by) : (await mark(label)) && label && list && move(1)))();
  }, { signal });
}
