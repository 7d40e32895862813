// One line of the list.

import { desk } from "./api.js";
import { gauge, make, outside } from "./dom.js";
import { markBadge } from "./marks.js";
import { agentColour, hasGrounds, scaleOf, tone } from "./verdict.js";
import { capital, dotted, language, percent, spoken, when } from "./words.js";

/** @type {(row: object) => unknown[]} */
export function origin({ id, source, url, date, added_at: added, finding }) {
  const code = finding?.language;
  const place = source ?? (url && "The page");
  return dotted(place ? outside(url, place) : id && make("bdi", {}, id), (date ?? added) && when(date ?? added), code && !["en", "und"].includes(code) && language(code));
}

/** @type {(story: object) => string} */
export const firstSeen = ({ first }) => `First seen ${when(first.date)}${first.source ? ` in ${first.source}` : ""}`;

/** @type {(row: object) => string} */
const rowTone = ({ finding }) => (finding?.review_reasons.some(({ code }) => code === "refuted") ? "bad" : finding?.verdict ? tone(finding.verdict) : "doubtful");

function figures({ finding }, agent) {
  const figure = (kind, name, share) => share != null && make(`div.figure.${kind}`, {}, `${name} `, make("strong.number", {}, percent(share)), gauge(share));
  const grounded = hasGrounds(finding) ? finding : null;
  return [
    desk.has_ensemble ? figure(tone(finding?.verdict), desk.labels.length === 2 ? "Risk" : "Probability", finding?.probability) : figure("plain", "Mean score", grounded?.mean_score),
    agent && figure(agentColour(agent), spoken(scaleOf(agent)), grounded?.scores[agent]),
  ];
}

function work({ mark, story, assignee }) {
  return [
    mark && make("div.work", {}, markBadge(mark), " ", make("bdi", {}, mark.reviewer)),
    !mark && story?.mark && make("div.work", {}, `A copy is marked ${story.mark.label}`),
    story?.conflict && make("div.work", {}, make("span.badge.doubtful", {}, "Marks disagree")),
    assignee && make("div.work", {}, "For ", make("bdi", {}, assignee)),
  ];
}

/**
 * `agent` is the one that the list goes by, if any.
 * @type {(row: object, href: string, agent?: string) => unknown[]}
 */
export function line(row, href, agent) {
  const { opening, priority, reason, story, mark, finding } = row;
  const match = finding?.matches?.[0];
  // What reads as reliable has a worst passage too, but nothing to answer for.
  const isDoubted = rowTone(row) !== "good" || finding.needs_review;
  const quote = (name, text) => isDoubted && text && text !== opening && make("p.quoted", {}, make("span.name", {}, `${name} `), make("q", { dir: "auto" }, text));
  return [
    make(`div.priority.number.${rowTone(row)}`, {}, make("span.unseen", {}, "Priority "), priority === null ? "–" : String(Math.floor(priority))),
    make("div.about", {},
      make("a.opening", { href, dir: "auto" }, opening || "(no text)"),
      make(`p.reason.${rowTone(row)}`, {}, reason ? capital(reason) : "Waiting to be read"),
      quote("Claim", row.top_claim),
      row.worst_passage !== row.top_claim && quote("Passage", row.worst_passage),
      make("p.quiet", {}, dotted(origin(row),
        story?.copies > 1 && make("a", { href: `#list?story=${story.id}&order=newest` }, `${story.copies} copies`),
        story?.copies > 1 && make("bdi", {}, firstSeen(story)),
        match && outside(match.url, `Fact-check${match.publisher ? ` by ${match.publisher}` : ""}`))),
      mark?.note && make("p.note", { dir: "auto" }, mark.note)),
    make("div.state", {}, figures(row, agent), work(row)),
  ];
}
