// Building the page. Strings become text nodes, so users' text is never markup.

const TOAST_MILLISECONDS = 9000;
let toastTimer = 0;

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => document.getElementById(id);

/**
 * An element. `shape` is a tag with an id and classes, as in "p#note.quiet". Falsy children are left out.
 * @type {(shape: string, properties?: object, ...children: unknown[]) => HTMLElement}
 */
export function make(shape, properties = {}, ...children) {
  const [head, ...classes] = shape.split(".");
  const [tag, id] = head.split("#");
  const element = fill(document.createElement(tag), ...children);
  element.classList.add(...classes);
  return Object.assign(element, id && { id }, properties);
}

/** @type {(element: HTMLElement, ...children: unknown[]) => HTMLElement} */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(3).filter(Boolean));
  return element;
}

const drawn = new WeakMap();

/**
 * Fills an element anew only if `state` has changed, since that takes the focus from it.
 * @type {(element: HTMLElement, state: unknown, children: () => unknown) => void}
 */
export function redraw(element, state, children) {
  const now = JSON.stringify(state);
  if (drawn.get(element) === now) return;
  drawn.set(element, now);
  const controls = () => [...element.querySelectorAll("a, button, summary")];
  const focused = controls().indexOf(document.activeElement);
  fill(element, children());
  controls()[focused]?.focus({ preventScroll: true });
}

/** @type {(label: string, control: HTMLElement) => HTMLElement} */
export const field = (label, control) => make("label", {}, label, control);

/** @type {(label: string, properties: object) => HTMLElement} */
export const tick = (label, properties) => make("label.tick", {}, make("input", { type: "checkbox", ...properties }), label);

/** @type {(name: string, choices: [string, string][], value?: string) => HTMLSelectElement} */
export function select(name, choices, value = "") {
  const all = choices.some(([own]) => own === value) ? choices : [...choices, [value, value]];
  return make("select", { name, value }, all.map(([own, words]) => make("option", { value: own }, words)));
}

/**
 * A form whose filled-in fields go to `send`, one submission at a time.
 * @type {(shape: string, send: (values: Record<string, string>) => unknown, ...children: unknown[]) => HTMLFormElement}
 */
export function form(shape, send, ...children) {
  const onsubmit = async (event) => {
    event.preventDefault();
    if (own.ariaBusy) return;
    own.ariaBusy = "true";
    try {
      await send(Object.fromEntries(new FormData(own)));
    } finally {
      own.ariaBusy = null;
    }
  };
  const own = make(shape, { onsubmit }, ...children);
  return own;
}

/**
 * A link to another site. An address of any other kind stays text.
 * @type {(url: string | null | undefined, words: string) => HTMLElement}
 */
export function outside(url, words) {
  const href = url && !url.includes(":") ? `https://${url}` : url;
  return /^https?:\/\//i.test(href) ? make("a", { href, target: "_blank", rel: "noopener noreferrer", dir: "auto" }, words) : make("bdi", {}, words);
}

/**
 * A bar filled from 0 to 1, with an optional notch.
 * @type {(share: number, notch?: number | null) => HTMLElement}
 */
export function gauge(share, notch = null) {
  const [filled, line] = [make("span.filled"), notch !== null && make("span.notch")];
  filled.style.width = `${share * 100}%`;
  if (line) line.style.left = `${notch * 100}%`;
  return make("span.gauge", { ariaHidden: "true" }, filled, line);
}

/** @type {(...children: unknown[]) => void} */
export function toast(...children) {
  const box = byId("toast");
  // Shown anew, it lies above a dialog that has opened since.
  box.togglePopover(false);
  fill(box, ...children).togglePopover(true);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.togglePopover(false), TOAST_MILLISECONDS);
}

/**
 * Resolves to what is passed to `close`, or to null if the user leaves.
 * @type {(shape: string, title: string, children: (close: (answer?: unknown) => void) => unknown) => Promise<any>}
 */
export function dialog(shape, title, children) {
  return new Promise((resolve) => {
    const close = (answer = null) => {
      resolve(answer);
      box.close();
      box.remove();
    };
    const box = make(`${shape}.card`, { ariaLabel: title, onclose: () => close() }, make("h2", { dir: "auto" }, title), children(close));
    document.body.append(box);
    box.showModal();
  });
}

/** @type {(action: string, close: () => void, properties?: object) => HTMLElement} */
export const actions = (action, close, properties = {}) =>
  make("div.bar", {}, make("button.primary", {}, action), make("button", { type: "button", onclick: () => close(), ...properties }, "Cancel"));

/**
 * For what cannot be undone, so Enter declines.
 * @type {(question: string, detail: string, action: string) => Promise<boolean | null>}
 */
export const confirmed = (question, detail, action) =>
  dialog("dialog", question, (close) => form("form.stack", () => close(true), make("p", {}, detail), actions(action, close, { autofocus: true })));

/**
 * Whether a key press is meant as a command, and not as typing or a browser's shortcut.
 * @type {(event: KeyboardEvent) => boolean}
 */
export function isCommand(event) {
  const isTyping = event.target.matches?.("input:not([type=checkbox], [type=file]), textarea, select");
  return !(isTyping || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]"));
}
