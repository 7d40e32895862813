// All that the desk has to say of one article, filled in as the answers come.

import { call, desk } from "./api.js";
import { claimsCard } from "./claims.js";
import { fill, make } from "./dom.js";
import { agentSpots, claimSpots, findingSpots, showText } from "./highlight.js";
import { agentsCard, hasGrounds, panelsCard, verdictCard } from "./verdict.js";

/** A reviewer who only skims through a queue asks the model nothing. */
const SKIM_MILLISECONDS = 300;

/**
 * `stored` is a queue's finding, which is there at once but has no evidence.
 * @type {(place: HTMLElement, article: {title: string, text: string, row?: number}, stored: object | null, signal: AbortSignal) => Promise<void>}
 */
export async function showReport(place, article, stored, signal) {
  const card = (kind) => make(`section.card.${kind}`, {}, make("p.waiting", {}, "Reading…"));
  const [verdict, agents, text, claims, panels] = ["verdict", "agents", "story", "claims", "panels"].map(card);
  verdict.role = "status";
  claims.hidden = Boolean(desk.claims_error);
  panels.hidden = desk.other_panels.length === 0;
  fill(place, make("div.report", {}, make("div.main", {}, text, claims), make("div.side", {}, verdict, agents, panels)));

  let read = null;
  let chosen = null;
  /** A second press on an agent or a claim goes back to all marks. */
  const choose = (button, spots) => {
    chosen?.setAttribute("aria-pressed", "false");
    chosen = button === chosen ? null : button;
    chosen?.setAttribute("aria-pressed", "true");
    showText(text, article, chosen ? spots : findingSpots(read), hasGrounds(read) && read.cut);
    (chosen && text.querySelector("mark"))?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  };
  const showFinding = (finding) => {
    fill(verdict, verdictCard(finding));
    fill(agents, agentsCard(finding, (button, agent) => choose(button, agentSpots(read, agent))));
    agents.hidden = Object.keys(finding.scores).length === 0 || !hasGrounds(finding);
  };
  const request = async (path, shown, take) => {
    if (shown.hidden || signal.aborted) return;
    try {
      take(await call(path, { json: { title: article.title, text: article.text }, signal }));
    } catch (error) {
      shown.querySelector(".waiting")?.remove();
      shown.append(make("p.callout", {}, error.message));
    }
  };

  showText(text, article, []);
  if (stored) showFinding(stored);
  else agents.hidden = true;
  await new Promise((resolve) => setTimeout(resolve, article.row ? SKIM_MILLISECONDS : 0));
  // One at a time: the model takes them so anyway, and a reviewer who moves on leaves less behind.
  await request("check", stored ? agents : verdict, (finding) => {
    read = finding;
    showFinding(stored ?? finding);
    choose(null);
  });
  await request("claims", claims, (report) => {
    fill(claims, claimsCard(report, (button, claim) => choose(button, claimSpots(claim))));
  });
  await request("panels", panels, (answers) => fill(panels, panelsCard(answers)));
}
