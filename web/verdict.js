// A finding: the verdict, why it needs review, the agents, and the other panels' answers.

import { desk } from "./api.js";
import { gauge, make, percent, spoken } from "./dom.js";

const NEWS_READINGS = { real: "Reads like reliable news", fake: "Reads like unreliable news" };
const QUESTIONS = { checkworthy: "Worth a fact check", authorship: "Written by", topic: "Topic", satire: "Satire or hoax" };
const ANSWERS = { ai: "AI" };
const COLOURS = 6;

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
export const reasonsInWords = (finding) => finding.review_reasons.map(({ message }) => `${spoken(message)}.`).join(" ");

/** @type {(finding: object) => unknown[]} */
export function verdictCard(finding) {
  const { verdict, probability, threshold, confidence, error } = finding;
  if (error) return [make("h2", {}, "Verdict"), make("p.headline", {}, "Not scored"), make("p.callout", {}, `${spoken(error)}.`)];
  const reading = verdict ? (desk.panel === "news" && NEWS_READINGS[verdict]) || spoken(verdict) : "No verdict";
  const reasons = finding.review_reasons.map(({ message }) => make("li", {}, `${spoken(message)}.`));
  const basis = finding.calibrated ? "" : ", not calibrated";
  return [
    make("h2", {}, "Verdict"),
    make(`p.headline.${tone(verdict)}`, {}, reading),
    confidence !== null && make("p", {}, `${spoken(verdict)}, with `, make("strong", {}, `${percent(confidence)} confidence`), basis),
    threshold !== null && make(`div.scale.${tone(verdict)}`, {},
      gauge(probability, threshold),
      make("p.quiet", {}, `Risk ${percent(probability)}. The verdict is ${desk.labels[1]} from ${percent(threshold)}.`)),
    finding.needs_review && make("div.callout", {}, make("strong", {}, "Needs review"), make("ul", {}, reasons)),
  ];
}

/** @type {(finding: object, choose: (button: HTMLElement, agent: string) => void) => unknown[]} */
export function agentsCard(finding, choose) {
  const row = ({ name, low, high }) => {
    const score = finding.scores[name];
    const meaning = score >= 0.5 ? high : low;
    return score !== undefined && make(`button.agent.${agentColour(name)}`,
      { ariaPressed: "false", disabled: !desk.has_evidence, onclick: ({ currentTarget }) => choose(currentTarget, name) },
      make("span.name", {}, spoken(name)), gauge(score), make("span.number", {}, percent(score)),
      meaning && make("span.meaning.quiet", {}, `Leans to: ${meaning}`));
  };
  const direction = desk.labels.length === 2 && `A high score points to ${desk.labels[1]}. `;
  return [make("h2", {}, "Agents"), desk.agents.map(row), make("p.quiet", {}, direction, desk.has_evidence && "Choose an agent to see its sentences alone.")];
}

/** @type {(answers: object) => unknown[]} */
export function panelsCard(answers) {
  const row = ([panel, finding]) => {
    const { verdict, confidence, error } = finding;
    const answer = verdict ? ANSWERS[verdict] ?? spoken(verdict) : "No answer";
    const doubt = error ? `${spoken(error)}.` : reasonsInWords(finding);
    return make("div.answer", {},
      make("dt", {}, QUESTIONS[panel] ?? spoken(panel)),
      make("dd", {}, make("strong", {}, answer), confidence !== null && make("span.number.quiet", {}, percent(confidence))),
      doubt && make("dd.doubt", {}, doubt));
  };
  // The satire panel knows only satire and hoaxes, so it calls any plain report one or the other.
  const caveat = answers.satire && make("p.quiet", {}, "Satire or hoax is a question only for a text that is untrue.");
  return [make("h2", {}, "Other panels"), make("dl", {}, Object.entries(answers).map(row)), caveat];
}
