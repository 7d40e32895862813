// Files that are dropped or chosen become queues.

import { call, desk, query } from "./api.js";
import { byId, fill, make } from "./dom.js";

let refused = [];

/** @type {(files: File[]) => Promise<void>} */
async function upload(files) {
  const [title, notes] = [byId("drop-title"), fill(byId("upload-notes"))];
  const invitation = (title.dataset.invitation ??= title.textContent);
  refused = [];
  for (const file of files) {
    title.textContent = `Reading ${file.name}…`;
    try {
      const options = query(byId("reading-options"), { name: file.name });
      const { id, notices } = await call(`queues?${options}`, { method: "POST", body: file });
      notes.append(...notices.map((notice) => make("p.callout", {}, notice)));
      location.hash = `queues/${id}`;
    } catch (error) {
      notes.append(make("p.callout.refusal", {}, error.message));
      refused.push(file);
    }
  }
  title.textContent = invitation;
  byId("retry").hidden = refused.length === 0;
  byId("reading").open = refused.length > 0;
  // Out of sight, they would bear on the next file unnoticed.
  if (refused.length === 0) byId("reading-options").reset();
}

export function startUpload() {
  byId("prior").hidden = !desk.takes_prior;
  if (desk.panel !== "news") byId("prior").firstChild.data = `Share that you expect to be ${desk.labels[1]} `;
  if (desk.prior) byId("prior").control.placeholder = desk.prior;
  const chooser = byId("file");
  chooser.onchange = () => {
    const files = [...chooser.files];
    // Or choosing the same file again would be no change.
    chooser.value = "";
    upload(files);
  };
  byId("reading-options").onsubmit = (event) => {
    event.preventDefault();
    if (refused.length > 0) upload(refused);
  };
  // Anywhere on the page, since a near miss would have the browser open the file.
  for (const kind of ["dragover", "dragleave", "drop"]) {
    addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      byId("drop").classList.toggle("ready", kind === "dragover");
      if (kind !== "drop") return;
      if (byId("queues-view").hidden) location.hash = "queues";
      upload([...event.dataTransfer.files]);
    });
  }
}
