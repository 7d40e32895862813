// Building the page. Strings become text nodes, so users' text is never markup.

const TOAST_MILLISECONDS = 6000;
let toastTimer = 0;

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => document.getElementById(id);

/**
 * An element. `shape` is a tag with classes, as in "p.quiet". Falsy children are left out.
 * @type {(shape: string, properties?: object, ...children: unknown[]) => HTMLElement}
 */
export function make(shape, properties = {}, ...children) {
  const [tag, ...classes] = shape.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  return fill(element, ...children);
}

/** @type {(element: HTMLElement, ...children: unknown[]) => HTMLElement} */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(2).filter(Boolean));
  return element;
}

/**
 * Rounding must not turn a near-certainty into a certainty.
 * @type {(share: number) => string}
 */
export const percent = (share) => `${Math.min(99, Math.max(1, Math.round(share * 100)))}%`;

/** @type {(number: number, noun: string) => string} */
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** @type {(name: string) => string} */
export const spoken = (name) => name.replaceAll("_", " ").replace(/^./u, (first) => first.toUpperCase());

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

/** @type {(message: string) => void} */
export function toast(message) {
  const box = byId("toast");
  // Shown anew, it lies above a dialog that has opened since.
  box.togglePopover(false);
  box.textContent = message;
  box.togglePopover(true);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.togglePopover(false), TOAST_MILLISECONDS);
}

/**
 * Resolves to the answer, or to null if the user declines. Without `field` it asks for a yes.
 * @type {(text: string, action: string, field?: string) => Promise<string | null>}
 */
export function ask(text, action, field) {
  const [dialog, answer] = [byId("question"), byId("answer")];
  byId("question-text").textContent = text;
  byId("agree").textContent = action;
  Object.assign(answer, { type: field ?? "text", value: "", hidden: !field, disabled: !field });
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue ? answer.value.trim() : null);
  });
}

/**
 * Whether a key press is meant as a command, and not as typing or a browser's shortcut.
 * @type {(event: KeyboardEvent) => boolean}
 */
export function isCommand(event) {
  const isTyping = event.target.matches("input:not([type=checkbox], [type=file]), textarea, select");
  return !(isTyping || event.ctrlKey || event.metaKey || event.altKey || byId("question").open);
}
