// An article's claims with their grounds, and its verdict as a whole.

import { make } from "./dom.js";
import { factCheck } from "./verdict.js";
import { percent, plainly, spoken } from "./words.js";

/** Only a fact-check makes a claim look good. */
const TONES = {
  confirmed: "good", mixed: "doubtful", disputed: "doubtful", overstated: "doubtful",
  misleading: "bad", refuted: "bad", contradicted: "bad",
};

/** @type {(verdict: string) => string} */
const tone = (verdict) => TONES[verdict] ?? "plain";

/** @type {(report: object, choose: (button: HTMLElement, claim: object) => void) => unknown[]} */
export function claimsCard(report, choose) {
  const item = (claim) => make("li", {},
    make("button.claim", { ariaPressed: "false", onclick: ({ currentTarget }) => choose(currentTarget, claim) },
      make("span.said", { dir: "auto" }, claim.text),
      make("span.quiet", {}, make(`span.badge.${tone(claim.verdict)}`, {}, spoken(claim.verdict)), " ",
        claim.confidence !== null && `${percent(claim.confidence)}. `,
        claim.central && make("strong", {}, "The central claim. "), claim.reason && `${spoken(claim.reason)}. `,
        claim.rests_on.map((ground) => make("q", { dir: "auto" }, ground.text)))),
    claim.matches.map(factCheck));
  const { article_verdict: verdict, analysis, claims } = report;
  return [
    make("h2", {}, "Claims"),
    verdict ? make("p.headline", {}, "Article verdict: ", make(`span.${tone(verdict)}`, {}, verdict.replaceAll("_", " ")))
      : make("p.quiet", {}, `No verdict: ${report.error ?? report.withheld.message}.`),
    analysis && make("p", {}, analysis.logical_assessment, analysis.fallacy && ` Fallacy: ${analysis.fallacy}.`),
    [report.why_it_differs, ...report.notes].map((note) => note && make("p.quiet", {}, plainly(note))),
    claims.length > 0 && [
      make("p.quiet", {}, "Only a fact-check says whether a claim is true. An attributed or unchecked claim may be false."),
      make("ol", {}, claims.map(item)),
    ],
  ];
}
