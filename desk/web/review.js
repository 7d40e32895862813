// What people have made of an article: its note, assignee, copies and history.

import { desk, may } from "./api.js";
import { field, form, make, outside, redraw } from "./dom.js";
import { ownCheck } from "./finish.js";
import { firstSeen } from "./rows.js";
import { myName } from "./session.js";
import { when } from "./words.js";

/** @type {(event: object) => string} */
export function eventInWords({ kind, value, by }) {
  if (kind === "mark") return value ? `${by} marked it ${value}` : `${by} cleared the mark`;
  return value ? `${by} assigned it to ${value}` : `${by} took the assignment back`;
}

function historyList(events) {
  const item = (event) => make("li", {},
    make("bdi", {}, eventInWords(event)),
    make("span.quiet", {}, ` ${when(event.at)}`, !event.signed_in && desk.me.colleagues.length > 0 && ", not signed in"),
    event.note && make("p.note", { dir: "auto" }, event.note), event.link && make("p", {}, outside(event.link, event.link)));
  return events.length > 0 && [make("h3", {}, "History"), make("ol#history", {}, events.toReversed().map(item))];
}

function copies({ story, mark }) {
  return story?.copies > 1 && make(story.conflict ? "p.callout" : "p", {},
    story.conflict && make("strong", {}, "Copies of this story have different marks. "),
    !mark && story.mark && `${story.mark.reviewer} marked a copy ${story.mark.label}. `,
    make("a", { href: `#list?story=${story.id}&order=newest` }, `${story.copies} copies`), `. ${firstSeen(story)}.`);
}

/**
 * `draw` takes the row, or null for an article that is not stored. What the user is typing stays,
 * and is kept under `key` for when they come back.
 * @type {(key: string, actions: {take: Function, keep: Function, saveNote: Function, assign: Function}) => {element: HTMLElement, draw: (row: object | null) => void, typed: () => object}}
 */
export function reviewCard(key, { take, keep, saveNote, assign }) {
  const note = make("textarea#note", { rows: 2, dir: "auto", maxLength: 4000 });
  const link = make("input#link", { type: "url", placeholder: "https://" });
  const assignee = make("input#assignee", { maxLength: 100, autocomplete: "off", placeholder: "Nobody" });
  assignee.setAttribute("list", "people");
  const people = [...new Set([myName(), ...desk.me.colleagues])].filter(Boolean);
  const [above, below] = [make("div"), make("div")];
  const element = make("section.card.review", {}, make("h2", {}, "Review"), above,
    may("reviewer") && [
      form("form.stack", saveNote, field("Note", note), make("div.bar", {}, field("Link to your evidence", link), make("button#save-note", {}, "Save"))),
      form("form.bar.ruled", () => assign(assignee.value.trim() || null), field("Assigned to", assignee), make("button#assign", {}, "Assign"),
        make("datalist#people", {}, people.map((value) => make("option", { value })))),
    ], below);

  const stored = new Map();
  const show = (input, value) => {
    if ([stored.get(input) ?? "", value].includes(input.value.trim())) input.value = value ?? "";
    stored.set(input, value);
    keepTyping(input);
  };
  const keepTyping = (input) => {
    if (input.value === (stored.get(input) ?? "")) sessionStorage.removeItem(`${input.id} ${key}`);
    else sessionStorage.setItem(`${input.id} ${key}`, input.value);
  };
  for (const input of [note, link, assignee]) {
    input.value = sessionStorage.getItem(`${input.id} ${key}`) ?? "";
    input.oninput = () => keepTyping(input);
  }
  const draw = (row) => {
    [[note, row?.mark?.note], [link, row?.mark?.link], [assignee, row?.assignee]].forEach((pair) => show(...pair));
    element.hidden = !may("reviewer") && !(row?.history.length > 0 || row?.story?.copies > 1 || row?.fact_check);
    redraw(above, [row?.story, row?.mark, !row], () => (row ? copies(row)
      : make("p.quiet", {}, "Only this tab has the article. ", make("button#keep", { onclick: keep }, "Keep it on the desk"))));
    redraw(below, row && [row.history, row.fact_check, row.top_claim], () => row && [ownCheck(row, take), historyList(row.history)]);
  };
  return { element, draw, typed: () => ({ note: note.value, link: link.value }) };
}
