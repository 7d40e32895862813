// One pasted article.

import { call } from "./api.js";
import { byId, isCommand } from "./dom.js";
import { labelOfKey, reviewer, saveMark, showMarkButtons } from "./marks.js";
import { showReport } from "./report.js";

let article = null;
/** The last mark that was saved, and its article. */
let last = null;
let requests = new AbortController();

function check(event) {
  event.preventDefault();
  article = { title: byId("title").value, text: byId("text").value };
  requests = new AbortController();
  byId("paste").hidden = true;
  byId("result").hidden = false;
  byId("result").focus();
  showMark();
  showReport(byId("paste-report"), article, null, requests.signal);
}

function showForm() {
  requests.abort();
  article = null;
  byId("result").hidden = true;
  byId("paste").hidden = false;
  byId("text").focus();
}

const ownMark = () => (last?.title === article.title && last.text === article.text ? last.mark : null);
const showMark = () => showMarkButtons(byId("paste-marks"), ownMark(), mark);

/** Only a marked article is stored. */
async function mark(label) {
  const marked = article;
  if (!(label || ownMark()) || !(await reviewer())) return;
  const { row } = await call("rows", { json: marked });
  last = await saveMark(row, label);
  if (article) showMark();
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
