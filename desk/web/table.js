// A page of the list. It follows colleagues and the scoring, but moves no row under a reviewer's hands.

import { linkTo, linkToRow } from "./address.js";
import { call, desk, may } from "./api.js";
import { fill, isCommand, make, redraw } from "./dom.js";
import { labelOfKey, saveMark } from "./marks.js";
import { loadPage, shown, turned } from "./pages.js";
import { line } from "./rows.js";
import { myName } from "./session.js";
import { number } from "./words.js";

const STEPS = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };

/** For so long after the pointer has moved, a click may be on its way. */
const POINTING_MILLISECONDS = 3000;

const numbers = (page) => page.rows.map(({ row }) => row).join();

function keyHints() {
  const hint = (keys, what) => [keys.map((key) => make("kbd", {}, key)), ` ${what} `];
  const marks = [...desk.labels.slice(0, 9).map((label, index) => hint([String(index + 1)], label)), hint(["0"], "clear")];
  return make("span.quiet.keys", {}, hint(["j", "k"], "move"), hint(["Enter"], "open"), may("reviewer") && marks);
}

/**
 * `go` shows another page of the list, and `empty` gives what stands in place of no rows.
 * @type {(go: (address: object) => Promise<void>, empty: () => unknown, signal: AbortSignal) => {element: HTMLElement, load: (address: object) => Promise<void>, update: (hasChanged: boolean) => Promise<void>}}
 */
export function rowsTable(go, empty, signal) {
  let [address, page, latestLoad, keysPressed] = [null, { rows: [] }, null, Promise.resolve()];
  const [list, pager, none] = [make("ol#rows"), make("div.bar.pager"), make("div.empty", { hidden: true })];
  const stale = make("button#stale", { hidden: true, onclick: () => load(address) }, "The list has changed. Show it anew");

  const focused = () => [...list.children].findIndex((item) => item.contains(document.activeElement));
  const focus = (place) => list.children[place]?.querySelector(".opening").focus();
  let pointedAt = -Infinity;
  list.onpointermove = list.onpointerdown = () => void (pointedAt = performance.now());
  const isInUse = () => focused() >= 0 || list.getBoundingClientRect().top < 0 || performance.now() - pointedAt < POINTING_MILLISECONDS;
  const draw = (place) => {
    const row = page.rows[place];
    list.children[place].classList.toggle("done", Boolean(row.mark));
    redraw(list.children[place], row, () => line(row, linkToRow(row.row, address), address.settings.agent));
  };
  const turn = async (step) => {
    const other = turned(address, page, step);
    if (!other) return;
    await go(other);
    // A filter that was chosen meanwhile keeps the focus, so the keys that wait mark nothing.
    if (address === other) focus(step > 0 ? 0 : page.rows.length - 1);
  };

  function show(loaded) {
    const kept = page.rows[focused()]?.row;
    page = loaded;
    Object.assign(shown, { link: linkTo(address), page });
    const open = ({ target, currentTarget }) => {
      if (!target.closest("a") && getSelection().isCollapsed) currentTarget.querySelector(".opening").click();
    };
    fill(list, page.rows.map(() => make("li", { onclick: open })));
    page.rows.forEach((_, place) => draw(place));
    focus(page.rows.findIndex(({ row }) => row === (kept ?? shown.row)));
    shown.row = null;
    [stale.hidden, none.hidden] = [true, page.total > 0];
    fill(none, page.total === 0 && empty());
    const button = (id, words, step) => make(`button#${id}`, { disabled: !turned(address, page, step), onclick: () => turn(step) }, words);
    fill(pager, page.total > 0 && [
      make("span#page-state", {}, `${number(page.offset + 1)}–${number(page.offset + page.rows.length)} of ${number(page.total)}`),
      (page.next ?? page.previous) && [button("earlier", "Previous", -1), button("later", "Next", 1)],
    ]);
  }

  async function take(wanted, loaded) {
    address = wanted;
    // Marks have emptied the last page.
    if (loaded.rows.length === 0 && loaded.total > 0) return go({ ...wanted, settings: { ...wanted.settings, after: null, before: null } });
    show(loaded);
  }

  function load(wanted) {
    const own = loadPage(wanted, signal).then((loaded) => own === latestLoad && take(wanted, loaded));
    return (latestLoad = own);
  }

  function replace(row) {
    const place = page.rows.findIndex((listed) => listed.row === row.row);
    // An answer that was overtaken by a later mark is old.
    if (place < 0 || row.version < page.rows[place].version) return;
    page.rows[place] = row;
    draw(place);
  }

  /** Without any change, it only catches up with one that had to wait. */
  async function update(hasChanged) {
    if (!hasChanged && (stale.hidden || isInUse())) return;
    // A page that is on its way may be older than the change. One that is asked for later is not.
    const awaited = latestLoad;
    await Promise.allSettled([awaited]);
    const now = await loadPage(address, signal);
    if (awaited !== latestLoad) return;
    const isSame = numbers(now) === numbers(page) && now.total === page.total;
    if (!isSame && (page.rows.length === 0 || !isInUse())) return take(address, now);
    stale.hidden = isSame;
    if (page.rows.length > 0) (isSame ? now : await call(`rows?rows=${numbers(page)}`, { signal })).rows.forEach(replace);
  }

  /** `seen` is the page as it was when the key was pressed. */
  async function act(step, label, seen) {
    const place = focused();
    if (place < 0) return;
    if (!step) {
      const [row, { note, link, reviewer }] = [page.rows[place], page.rows[place].mark ?? {}];
      const isOwn = reviewer === myName();
      const version = isOwn ? row.version : seen.get(row.row) ?? row.version;
      const saved = await saveMark({ ...row, version }, { label, ...(isOwn && label && { note, link }) });
      if (saved) replace(saved);
      focus(place);
      if (!saved || !label) return;
    }
    const move = step ?? 1;
    if (page.rows[place + move]) focus(place + move);
    else await turn(move);
  }

  addEventListener("keydown", (event) => {
    if (!isCommand(event) || !list.checkVisibility()) return;
    const [step, label] = [STEPS[event.key], may("reviewer") ? labelOfKey(event) : undefined];
    if (focused() < 0) {
      if (event.key === "j") focus(0);
    } else if (step || label !== undefined) {
      event.preventDefault();
      const seen = new Map(page.rows.map(({ row, version }) => [row, version]));
      // In turn, or a quick second mark would land on the row of the first. A failure drops those behind it.
      keysPressed = keysPressed.then(() => act(step, label, seen));
      keysPressed.catch((error) => {
        keysPressed = Promise.resolve();
        throw error;
      });
    }
  }, { signal });

  return { element: make("div", {}, make("div.bar.above-rows", {}, keyHints(), stale), list, none, pager), load, update };
}
