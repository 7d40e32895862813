// An article's claims, and its verdict as a whole.

import { make, percent, spoken } from "./dom.js";

const TONES = {
  sound: "good", supported: "good", mixed: "doubtful", overstated: "doubtful",
  misleading: "bad", contradicted: "bad", unsupported: "bad",
};

/** @type {(verdict: string) => HTMLElement} */
const badge = (verdict) => make(`span.badge.${TONES[verdict]}`, {}, spoken(verdict));

/** @type {(report: object, choose: (button: HTMLElement, claim: object) => void) => unknown[]} */
export function claimsCard(report, choose) {
  if (report.error) return [make("h2", {}, "Claims"), make("p.callout", {}, `Not judged: ${report.error}.`)];
  const item = (claim) => make("li", {},
    make("button.claim", { ariaPressed: "false", onclick: ({ currentTarget }) => choose(currentTarget, claim) },
      make("span.said", { dir: "auto" }, claim.text),
      make("span.quiet", {}, badge(claim.verdict), ` ${percent(claim.confidence)}. `,
        claim.central && make("strong", {}, "The central claim. "), claim.reason && `${spoken(claim.reason)}.`)));
  const { logical_assessment: assessment, fallacy } = report.analysis ?? {};
  return [
    make("h2", {}, "Claims"),
    make("p.headline", {}, "The argument is ", make(`span.${TONES[report.article_verdict]}`, {}, report.article_verdict)),
    make("p", {}, assessment, fallacy && ` Fallacy: ${fallacy}.`),
    report.why_it_differs && make("p.quiet", {}, report.why_it_differs),
    report.notes.map((note) => make("p.callout", {}, note)),
    make("ol", {}, report.claims.map(item)),
    make("p.legend.quiet", {}, "Each claim is judged by what the article itself offers. Supported does not mean true."),
  ];
}
