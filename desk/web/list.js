// The ranked list, of one queue or of all.

import { linkTo } from "./address.js";
import { call, desk, download, may, query } from "./api.js";
import { charts } from "./chart.js";
import { fill, make, redraw } from "./dom.js";
import { filtersForm } from "./filters.js";
import { follow, live, refresh } from "./live.js";
import { selection, withDefaults } from "./pages.js";
import { erase, remove, restore, sidebar } from "./queues.js";
import { rowsTable } from "./table.js";
import { uploadNotices } from "./upload.js";
import { counted, dotted, number, percent, plainly, when } from "./words.js";

const EXPLANATION = "The stories to look at first. Priority joins the risk, how checkable the top claim is, any fact-check, and how often a story recurs.";

function progress({ rows, done, failed, marked, prior, watch }) {
  return dotted(done < rows ? `Reading: ${number(done)} of ${counted(rows, "article")}` : counted(rows, "article"),
    failed > 0 && `${number(failed)} could not be read`, marked > 0 && `${number(marked)} marked`,
    prior && `${percent(prior)} expected to be ${desk.labels[1]}`, watch?.succeeded_at && `looked at ${when(watch.succeeded_at)}`);
}

/** What stands in place of a queue that is no longer on the desk. */
function gone(id) {
  const queue = live.removed.find((removed) => removed.id === id);
  if (!queue) return [make("h1", {}, "There is no such queue"), make("p", {}, "It may have been erased."), make("a", { href: "#list" }, "Go to the list")];
  return [
    make("h1", { dir: "auto" }, `${queue.name} was removed`),
    make("p", {}, make("bdi", {}, queue.removed_by), ` removed it on ${when(queue.removed_at)}. After seven days it is erased, but for its marked articles.`),
    may("editor") && make("div.bar", {},
      make("button#restore", { onclick: () => restore(queue) }, "Restore"),
      queue.rows > queue.marked && make("button#erase", { onclick: () => erase(queue) }, "Erase now")),
  ];
}

function downloads(current, name) {
  const item = (words, path, suffix) => make("button", {
    onclick: () => {
      menu.open = false;
      // A file has every copy of a story.
      return download(`${path}?${query({ ...selection(current()), stories: false })}`, `${name.replace(/\.\w{2,7}$/, "")}-${suffix}`);
    },
  }, words);
  const menu = make("details#download.menu", {}, make("summary", {}, "Download"), make("div.card.stack", {},
    item("The list, for Excel", "list/xlsx", "list.xlsx"), item("The list, as CSV", "list/csv", "list.csv"),
    current().id && item("The agents' scores, as CSV", `queues/${current().id}/results.csv`, "results.csv")));
  return menu;
}

/** @type {(place: HTMLElement, address: import("./address.js").Address, signal: AbortSignal) => Promise<void>} */
export async function showList(place, { id, settings }, signal) {
  let address = { view: id ? "queues" : "list", id, settings };
  const own = () => live.queues.find((queue) => queue.id === id);
  if (id && !own()) await refresh();
  signal.throwIfAborted();
  const changed = (more) => linkTo({ ...address, settings: { ...address.settings, after: null, before: null, ...more } });
  const name = id ? (own() ?? live.removed.find((queue) => queue.id === id))?.name ?? "" : "newsjury";

  const empty = () => {
    if (live.queues.every(({ rows }) => rows === 0)) {
      return [make("p", {}, "Nothing has come in yet."), make("p", {}, "Add a file, ", make("a", { href: "#feeds" }, "watch a feed"), ", or ", make("a", { href: "#article" }, "try a sample"), ".")];
    }
    return [make("p", {}, "No article passes these filters."), make("a", { href: linkTo({ ...address, settings: { hours: "all" } }) }, "Show all that there is")];
  };
  const chart = make("div#chart");
  const loadChart = async () => {
    if (desk.labels.length !== 2) return;
    const asked = address;
    const counts = await call(`chart/${-new Date().getTimezoneOffset()}?${query(selection(address))}`, { signal });
    if (asked === address) redraw(chart, [counts, changed()], () => charts(counts, (source) => changed({ source })));
  };
  const go = async (next, isReplacing) => {
    address = next;
    history[isReplacing ? "replaceState" : "pushState"](null, "", linkTo(address));
    // The keys wait for the rows, and not for the chart.
    loadChart();
    await table.load(address);
  };
  const table = rowsTable(go, empty, signal);
  const filters = filtersForm(withDefaults(address), (values, isTypingOn) => {
    const { source, story } = address.settings;
    const usual = withDefaults({ id, settings: { story } });
    const chosen = Object.entries(values).filter(([key, value]) => value.trim() && usual[key] !== value);
    return go({ ...address, settings: { source, story, ...Object.fromEntries(chosen) } }, isTypingOn);
  });

  const [state, failures, absent] = [make("p#queue-state.quiet"), make("div"), make("section#gone.card.empty")];
  const only = settings.story ? "the copies of one story" : settings.source;
  const present = make("section#queue.card", {},
    make("div.bar", {}, make("h1#queue-name", { dir: "auto" }, id ? name : "The list"), downloads(() => address, name),
      id && may("editor") && make("button#remove", { onclick: () => remove(own()) }, "Remove")),
    state, uploadNotices.get(id)?.map((notice) => make("p.callout", {}, notice)), failures, chart, filters,
    only && make("p.only", {}, "Only ", make("strong", { dir: "auto" }, only), ". ", make("a", { href: changed({ source: null, story: null }) }, "Show the others too")),
    table.element);

  let seen = null;
  const keepUp = async () => {
    [present.hidden, absent.hidden] = [Boolean(id) && !own(), !id || Boolean(own())];
    redraw(absent, live.removed, () => id && gone(id));
    if (present.hidden) return;
    fill(state, id ? progress(own()) : EXPLANATION);
    const failing = live.queues.filter((queue) => queue.watch?.error && (!id || queue.id === id)).map((queue) => [queue.name, queue.watch.error]);
    redraw(failures, failing, () => failing.length > 0 && make("p.callout", {},
      make("a", { href: "#feeds" }, failing.length > 1 ? `${failing.length} feeds` : failing[0][0]), " could not be read. ", failing.length === 1 && plainly(failing[0][1])));
    const [before, now] = [seen, `${live.revision} ${live.queues.map((queue) => queue.id)}`];
    seen = now;
    await Promise.all([before ? table.update(before !== now) : table.load(address), before !== now && loadChart()]).catch((error) => {
      if (error.status !== 404) throw error;
      // The queue has just been removed, as the next look at the desk will show.
      seen = before;
    });
  };
  fill(place, make("div#queues-view", {}, sidebar(id, signal), present, absent));
  await keepUp();
  follow(signal, keepUp);
}
