// One pasted article.

import { call } from "./api.js";
import { byId, isCommand } from "./dom.js";
import { labelOfKey, reviewer, saveMark, showMarkButtons } from "./marks.js";
import { showReport } from "./report.js";

let article = null;
let isMarked = false;
let requests = new AbortController();

function check(event) {
  event.preventDefault();
  article = { title: byId("title").value, text: byId("text").value };
  requests = new AbortController();
  byId("paste").hidden = true;
  byId("result").hidden = false;
  byId("result").focus();
  showMark(null);
  showReport(byId("paste-report"), article, null, requests.signal);
}

function showForm() {
  requests.abort();
  article = null;
  byId("result").hidden = true;
  byId("paste").hidden = false;
  byId("text").focus();
}

function showMark(saved) {
  isMarked = Boolean(saved);
  showMarkButtons(byId("paste-marks"), saved, mark);
}

/** Only a marked article is stored. */
async function mark(label) {
  const marked = article;
  if (!(label || isMarked) || !(await reviewer())) return;
  const { row } = await call("rows", { json: marked });
  const saved = await saveMark(row, label);
  if (saved && article === marked) showMark(saved.mark);
}

export function startPaste() {
  const form = byId("paste");
  form.onsubmit = check;
  form.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  byId("edit").onclick = showForm;
  byId("another").onclick = () => {
    form.reset();
    showForm();
  };
  addEventListener("keydown", (event) => {
    const label = labelOfKey(event);
    if (article && !byId("article-view").hidden && isCommand(event) && label !== undefined) {
      event.preventDefault();
      mark(label);
    }
  });
}
