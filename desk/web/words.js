// Numbers, times and the desk's messages, as an editor would say them.

/** The desk's messages are those of the commands. Here their flags have fields. */
const PLAINLY = [
  [/\. If the file is one article, add --input-format text/, ""],
  [/give the number of the column of texts, as in --text-column (\d+)/, "choose the column of texts, which may be number $1"],
  [/Name or number the one that holds the text with --text-column/, "Choose the one that holds the text"],
  [/(with|as in|add|pass|give|name it with) --encoding( [\w-]+)?/g, "under “Characters”"],
  [/(?:for|with) --(text|title|id)-column/g, (_, role) => `under “${{ text: "Text", title: "Headline", id: "Id" }[role]}”`],
  [/--(text|title|id)-column/g, (_, role) => `“${{ text: "Text", title: "Headline", id: "Id" }[role]}”`],
  [/with --sheet/g, "under “Sheet”"],
  [/--encoding/g, "“Characters”"],
  [/(add )?--no-header/g, (_, add) => `${add ? "tick " : ""}“The first row is an article”`],
  [/--full-text/g, "“Read the linked pages”"],
  [/(pass |with )?--allow-private-links/g, "the operator's leave"],
  [/`newsjury archive add` starts an archive of fact-checks/, "the desk has no fact-checks yet"],
  [/; try --model \S+/, ""],
  [/^warning: /, ""],
];

/** @type {(name: string) => string} */
export const spoken = (name) => capital(name.replaceAll("_", " "));

/** @type {(text: string) => string} */
export const capital = (text) => text.replace(/^./u, (first) => first.toUpperCase());

/** @type {(message: string) => string} */
export function plainly(message) {
  const plain = PLAINLY.reduce((text, [pattern, words]) => text.replace(pattern, words), message);
  // A file's name keeps its case.
  return (/^\S+\.\w+\b/.test(plain) ? plain : capital(plain)).replace(/[^.!?]$/, "$&.");
}

/**
 * Rounding must not turn a near-certainty into a certainty.
 * @type {(share: number) => string}
 */
export const percent = (share) => `${Math.min(99, Math.max(1, Math.round(share * 100)))}%`;

/** @type {(count: number) => string} */
export const number = (count) => count.toLocaleString("en");

/** @type {(count: number, noun: string, plural?: string) => string} */
export const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;

/**
 * Only a time with its zone is converted. Any other date stays as its file spelled it.
 * @type {(date: string) => string}
 */
export function when(date) {
  const time = /^\d{4}-\d\d-\d\dT.*(Z|[+-]\d\d:\d\d)$/.test(date) && new Date(date);
  if (!time || Number.isNaN(Number(time))) return date;
  const year = time.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return time.toLocaleString([], { year, month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
}

/** @type {(code: string) => string} */
export const language = (code) => new Intl.DisplayNames(["en"], { type: "language" }).of(code);

/** @type {(...parts: unknown[]) => unknown[]} */
export const dotted = (...parts) => parts.filter(Boolean).flatMap((part, place) => (place > 0 ? [" · ", part] : [part]));
