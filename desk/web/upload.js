// Files that are dropped or chosen become queues, once the user has seen how they will be read.

import { call, desk, may } from "./api.js";
import { actions, dialog, field, fill, form, make, select, tick } from "./dom.js";
import { refresh } from "./live.js";
import { plainly } from "./words.js";

const ENCODINGS = [["", "UTF-8"], ["windows-1252", "Western (Windows)"], ["windows-1250", "Central European"], ["windows-1251", "Cyrillic"],
  ["windows-1256", "Arabic"], ["macintosh", "Western (Mac)"], ["shift_jis", "Japanese"], ["gb18030", "Chinese"], ["utf-16le", "UTF-16"]];
const COLUMNS = ["text_column", "title_column", "id_column"];

/** By queue, what was said of its file when this page added it. */
export const uploadNotices = new Map();

/** @type {(path: string, file: File, chosen: object) => Promise<any>} */
const post = (path, file, chosen) => call(`${path}?${new URLSearchParams({ ...chosen, name: file.name })}`, { method: "POST", body: file });

/** @type {(file: File, chosen?: object) => Promise<void>} */
export async function addQueue(file, chosen = {}) {
  const { id, notices } = await post("queues", file, chosen);
  uploadNotices.set(id, notices.map(plainly));
  await refresh();
  location.hash = `queues/${id}`;
}

function choices(preview, chosen) {
  const { sheets, columns } = preview;
  const among = (label, name, names, none) => {
    const value = chosen[name] ?? preview[name] ?? "";
    return field(label, select(name, [...(!value || name === "title_column" ? [["", none]] : []), ...names.filter(Boolean).map((it) => [it, it])], value));
  };
  const flag = (label, name) => tick(label, { name, value: "true", checked: name in chosen });
  return [
    sheets.length > 1 && among("Sheet", "sheet", sheets, "Choose one"),
    columns.length > 0 && [among("Text", "text_column", columns, "Choose a column"), among("Headline", "title_column", columns, "None"), among("Id", "id_column", columns, "The row's number")],
    sheets.length === 0 && field("Characters", select("encoding", ENCODINGS, chosen.encoding)),
    (columns.length > 0 || "no_header" in chosen) && flag("The first row is an article", "no_header"),
    flag("Read the linked pages", "full_text"),
  ];
}

function firstRows({ rows, problem, notices }) {
  const cells = (tag, texts) => make("tr", {}, texts.map((text) => make(tag, { dir: "auto" }, make("span", {}, text))));
  return [
    problem && make("p.callout.refusal", {}, plainly(problem)),
    notices.map((notice) => make("p.callout", {}, plainly(notice))),
    rows.length > 0 && make("table", {}, make("caption", {}, "The first articles, as they will be read"),
      make("thead", {}, cells("th", ["Id", "Headline", "Text"])), make("tbody", {}, rows.map(({ id, title, text }) => cells("td", [id, title, text])))),
  ];
}

/** @type {(file: File, close: () => void) => HTMLElement} */
function previewForm(file, close) {
  const [chosen, fields, result] = [{}, make("div.fields"), make("div#preview", { role: "status" }, make("p.waiting", {}, "Reading…"))];
  const refuse = (error) => result.prepend(make("p.callout.refusal", {}, error.message));
  let looks = Promise.resolve();
  // One at a time, so that the last choice is the one that shows.
  const look = () => (looks = looks.then(async () => {
    const preview = await post("preview", file, chosen);
    const focused = document.activeElement.name;
    fill(fields, choices(preview, chosen));
    own.elements[focused]?.focus();
    fill(result, firstRows(preview));
    add.disabled = Boolean(preview.problem);
  }).catch(refuse));
  const send = ({ share }) => addQueue(file, { ...chosen, ...(share && { prior: share / 100 }) }).then(() => close(), refuse);
  const expected = desk.panel === "news" ? "unreliable" : desk.labels[1];
  const own = form("form.stack", send, fields, result,
    desk.takes_prior && make("details", {}, make("summary.quiet", {}, `Say how rare ${expected} articles are`),
      field("How many you expect in a hundred. It moves the risks, and changes no verdict",
        make("input", { name: "share", type: "number", min: 0.1, max: 99.9, step: "any", placeholder: desk.prior ? desk.prior * 100 : "" }))),
    actions("Add to the desk", close));
  const add = Object.assign(own.querySelector(".primary"), { disabled: true });
  fields.onchange = ({ target }) => {
    const { name, value, type, checked } = target;
    // Another sheet or header has other columns.
    if (["sheet", "no_header", "encoding"].includes(name)) COLUMNS.forEach((column) => delete chosen[column]);
    if (type === "checkbox" ? checked : value || name === "title_column") chosen[name] = value;
    else delete chosen[name];
    add.disabled = true;
    look();
  };
  look();
  return own;
}

/** @type {(files: File[]) => Promise<void>} */
async function offer(files) {
  for (const file of files) await dialog("dialog#upload", file.name, (close) => previewForm(file, close));
}

/**
 * A place to choose files.
 * @type {(title?: string, detail?: string, take?: (files: File[]) => unknown) => HTMLElement}
 */
export function chooser(title = "Add a file", detail = "A table, a feed, an export, a PDF or a page. You see how it is read first.", take = offer) {
  const input = make("input#file", { type: "file", multiple: take === offer });
  input.onchange = () => {
    const files = [...input.files];
    // Or choosing the same file again would be no change.
    input.value = "";
    return take(files);
  };
  return make("label.drop", {}, input, make("strong", {}, title), make("span.quiet", {}, detail));
}

/** Anywhere on the page, since a near miss would have the browser open the file. */
export function acceptDrops() {
  for (const kind of ["dragover", "drop"]) {
    addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files") || event.target.type === "file") return;
      event.preventDefault();
      if (kind === "drop" && may("reviewer")) offer([...event.dataTransfer.files]);
    });
  }
}
