// The article's text, with sentences marked.

import { fill, make } from "./dom.js";
import { agentColour, scaleOf } from "./verdict.js";
import { spoken } from "./words.js";

/** With every agent shown, more would mark all that was read. */
const SENTENCES_AN_AGENT = 2;

/**
 * A sentence to mark. The offsets count Unicode characters.
 * @typedef {{field: string, start: number, end: number, tag: string, colour: string, isFilled: boolean, weight: number, definition?: [string, string]}} Spot
 */

/**
 * One agent's sentences for and against, or for every agent those that point its score's way.
 * @type {(finding: object | null, only?: string) => Spot[]}
 */
export function agentSpots(finding, only) {
  return Object.entries(finding?.scores ?? {}).flatMap(([agent, score]) => {
    const [raising, lowering] = [finding.evidence[agent] ?? [], finding.counter_evidence[agent] ?? []];
    const deciding = (score >= 0.5 ? raising : lowering).slice(0, SENTENCES_AN_AGENT);
    const sentences = only ? (agent === only ? [...raising, ...lowering] : []) : deciding;
    const spot = (sentence) => {
      const points = Math.round(Math.abs(sentence.effect) * 100);
      const tag = `${scaleOf(agent)} ${sentence.effect > 0 ? "+" : "−"}${points || "<1"}`;
      return { ...sentence, tag, colour: agentColour(agent), isFilled: sentence.effect > 0, weight: Math.abs(sentence.effect) };
    };
    // No one sentence moves a score that is near its end, so the first is always shown.
    return sentences.map(spot).filter(({ weight }, place) => place === 0 || weight >= 0.005);
  });
}

/**
 * What can be said of single sentences: fact-checks, a contradiction and techniques. A finding
 * that has none of them shows the agents' sentences.
 * @type {(finding: object | null) => Spot[]}
 */
export function findingSpots(finding) {
  const spot = (span, tag, colour, isFilled = true) => ({ ...span, tag, colour, isFilled, weight: 0 });
  const inWords = ({ name }) => name.replaceAll("_", " ");
  const { first, second } = finding?.contradiction ?? {};
  const spots = [
    ...(finding?.matches ?? []).map(({ span, rating }) => spot(span, rating ? `fact-checked: ${rating}` : "fact-checked", "claim-spot")),
    ...(first ? [spot(first, "may be at odds with a later sentence", agentColour("coherence")), spot(second, "may be at odds with an earlier sentence", agentColour("coherence"))] : []),
    ...(finding?.techniques ?? []).map((it) => ({
      ...spot(it, it.name !== "unnamed" && inWords(it) + (it.quoted ? ", quoted" : ""), it.agent ? agentColour(it.agent) : "unnamed", !it.quoted),
      definition: [it.name === "unnamed" ? "Grey sentences" : spoken(it.name), it.name === "unnamed" ? "they read as meant to sway, but no one technique can be named with confidence" : it.meaning],
    })),
  ];
  return spots.length > 0 ? spots : agentSpots(finding);
}

/** @type {(claim: object) => Spot[]} */
export function claimSpots(claim) {
  const spot = (sentence, tag) => ({ ...sentence, tag, colour: "claim-spot", isFilled: sentence === claim, weight: 0 });
  return [spot(claim, "claim"), ...claim.rests_on.map((ground) => spot(ground, "rests on this"))];
}

/** @type {(text: string, spots: Spot[]) => unknown[]} */
function marked(text, spots) {
  const characters = Array.from(text);
  const pieces = [];
  let at = 0;
  const inOrder = spots.toSorted((a, b) => a.start - b.start || b.isFilled - a.isFilled || b.weight - a.weight);
  for (const { start, end, colour, isFilled, tag } of inOrder) {
    // A sentence takes the colour of its first spot, and the tags of all.
    if (start >= at) {
      const sentence = characters.slice(start, end).join("");
      pieces.push(characters.slice(at, start).join(""), make(`mark.${colour}.${isFilled ? "raised" : "lowered"}`, {}, sentence));
      at = end;
    }
    if (!tag) continue;
    // Drawn by the style sheet, so that copied text stays clean.
    const label = make(`span.tag.${colour}`);
    label.dataset.tag = tag;
    pieces.push(label);
  }
  return [...pieces, characters.slice(at).join("")];
}

/** @type {(place: HTMLElement, article: {title: string, text: string}, spots: Spot[], isCut?: boolean) => void} */
export function showText(place, article, spots, isCut = false) {
  const part = (field) => marked(article[field], spots.filter((spot) => spot.field === field));
  const hasEvidence = spots.some(({ weight }) => weight > 0);
  const definitions = new Map(spots.map(({ definition }) => definition).filter(Boolean));
  fill(place,
    article.title.trim() ? make("h1", { dir: "auto" }, part("title")) : make("h1.unseen", {}, "An article without a headline"),
    make("p.body", { dir: "auto" }, part("text")),
    definitions.size > 0 && make("div.legend.quiet", {},
      Array.from(definitions, ([name, meaning]) => make("p", {}, make("strong", {}, name), `: ${meaning}.`)),
      spots.some(({ isFilled }) => !isFilled) && make("p", {}, make("mark.lowered", {}, "Underlined"), " words are someone else's.")),
    (hasEvidence || isCut) && make("p.legend.quiet", {},
      hasEvidence && [make("mark.raised", {}, "Shaded"), " sentences raised an agent's score by so many points, and ",
        make("mark.lowered", {}, "underlined"), " ones lowered it. "],
      isCut && "The agents read only the start of this article."));
}
