// A finding: the verdict, why it needs review, the agents, and the other panels' answers.

import { desk } from "./api.js";
import { gauge, make, outside } from "./dom.js";
import { language, percent, plainly, spoken } from "./words.js";

const QUESTIONS = { checkworthy: "Fact-check", authorship: "Author", topic: "Topic", satire: "Satire" };
/** The reasons that take a verdict away and leave the scores meaning something. */
const WITH_SCORES = ["undecided", "uncalibrated"];
const SHOWN_AS_MATCHES = ["refuted", "fact_checked"];
/** By a reason's code. Any other is shown as the desk words it. */
const REASONS = {
  near_threshold: () => "This is a close call. Read it yourself before you quote the verdict.",
  undecided: () => "It has some signs of either kind, and too few to say.",
  uncalibrated: () => "This desk's model has not been taught where to draw the line, so it gives only scores.",
  incomplete: () => "The desk knows too little of this language or group to be sure.",
  unscored: () => "The desk could not read it.",
  language: ({ language: code }) => (code === "und" ? "Its language cannot be told." : `It is in ${language(code)}, which this desk cannot judge.`),
};
const COLOURS = 6;
const PASSAGE_SHOWN = 90;

/**
 * The class that colours a label. Only of two labels is one a warning.
 * @type {(label: string) => string}
 */
export function tone(label) {
  return (desk.labels.length === 2 && ["good", "bad"][desk.labels.indexOf(label)]) || "plain";
}

/** @type {(agent: string) => string} */
export const agentColour = (agent) => `agent-${desk.agents.findIndex(({ name }) => name === agent) % COLOURS}`;

/** @type {(finding: object) => string} */
const reasonsInWords = (finding) => finding.review_reasons.filter(({ code }) => !SHOWN_AS_MATCHES.includes(code))
  .map(({ code, message }) => REASONS[code]?.(finding) ?? plainly(message)).join(" ");

/**
 * A verdict in the words that a desk can quote.
 * @type {(verdict: string | null, panel?: string) => string}
 */
export const reading = (verdict, panel = desk.panel) => spoken(verdict ? desk.wording[panel][verdict] ?? verdict : "cannot tell");

/** @type {(agent: string) => string} */
export const scaleOf = (agent) => desk.agents.find(({ name }) => name === agent).scale;

/**
 * Whether a finding's scores say anything about its text.
 * @type {(finding: object | null) => boolean}
 */
export const hasGrounds = (finding) => Boolean(finding?.verdict) || WITH_SCORES.includes(finding?.review_reasons[0]?.code);

/** @type {(match: object) => HTMLElement} */
export function factCheck({ claim, rating, ruling, publisher, date, url, stance }) {
  const source = [publisher ?? "The fact-check", date].filter(Boolean).join(", ");
  return make(ruling === "refuted" && stance === "asserts" ? "div.callout.refusal" : "div.callout", {},
    make("strong", {}, `It ${stance ?? "holds"} a claim that was `, rating ? `rated “${rating}”` : "checked"),
    make("p", {}, make("q", { dir: "auto" }, claim)),
    (url || publisher) && outside(url, source));
}

/** @type {(finding: object) => unknown[]} */
export function verdictCard(finding) {
  const { verdict, probability, threshold, confidence, prior, model, error } = finding;
  if (error) return [make("h2", {}, "Verdict"), make("p.headline", {}, "Not scored"), make("p.callout", {}, plainly(error))];
  const reasons = reasonsInWords(finding);
  const basis = [prior && `if ${percent(prior)} of the queue is of this kind`, !finding.calibrated && "as a rough guide"].filter(Boolean);
  return [
    make("h2", {}, "Verdict"),
    // What qualifies a verdict comes before it.
    (finding.matches ?? []).map(factCheck),
    verdict && reasons && make("p.callout", {}, reasons),
    make(`p.headline.${tone(verdict)}`, {}, reading(verdict)),
    !verdict && make("p", {}, reasons),
    threshold === null && confidence !== null && make("p", {}, [`Probability ${percent(confidence)}`, ...basis].join(", ")),
    threshold !== null && make(`div.scale.${tone(verdict)}`, {},
      gauge(probability, threshold),
      make("p.quiet", {}, [`Risk ${percent(probability)}`, ...basis].join(", "), `. The line is drawn at ${percent(threshold)}.`)),
    finding.worst_passage && make("p", {}, "The scores are those of a passage that stands out. It starts: ",
      make("q", { dir: "auto" }, `${Array.from(finding.worst_passage.text).slice(0, PASSAGE_SHOWN).join("")}…`)),
    model && hasGrounds(finding) && make("p.quiet", {}, `Read by ${model}.`),
  ];
}

/** @type {(finding: object, choose: (button: HTMLElement, agent: string) => void) => unknown[]} */
export function agentsCard(finding, choose) {
  const row = ({ name, scale, low, high }) => {
    const score = finding.scores[name];
    const meaning = score >= 0.5 ? high : low;
    return score !== undefined && make(`button.agent.${agentColour(name)}`,
      { ariaPressed: "false", disabled: !desk.has_evidence, onclick: ({ currentTarget }) => choose(currentTarget, name) },
      make("span.name", {}, spoken(scale)), gauge(score), make("span.number", {}, percent(score)),
      make("span.meaning.quiet", {}, `The ${name} agent`, meaning && meaning !== scale && ` leans to: ${meaning}`));
  };
  return [make("h2", {}, "Agents"), desk.agents.map(row)];
}

/** @type {(answers: object) => unknown[]} */
export function panelsCard(answers) {
  const row = ([panel, finding]) => {
    const { verdict, confidence, error } = finding;
    const isClose = verdict && finding.needs_review;
    const doubt = error ? plainly(error) : !verdict && reasonsInWords(finding);
    return finding.review_reasons[0]?.code !== "not_applicable" && make("div.answer", {},
      make("dt", {}, QUESTIONS[panel] ?? spoken(panel)),
      isClose ? make("dd.quiet", {}, `Too close to call, but leans to: ${reading(verdict, panel).toLowerCase()}`)
        : make("dd", {}, make("strong", {}, reading(verdict, panel)), confidence !== null && make("span.number.quiet", {}, percent(confidence))),
      doubt && make("dd.doubt", {}, doubt));
  };
  return [make("h2", {}, "Other panels"), make("dl", {}, Object.entries(answers).map(row))];
}
