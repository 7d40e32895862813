// All that the desk has to say of one article, filled in as the answers come.

import { call, desk } from "./api.js";
import { claimsCard } from "./claims.js";
import { fill, make } from "./dom.js";
import { agentSpots, claimSpots, findingSpots, showText } from "./highlight.js";
import { origin } from "./rows.js";
import { agentsCard, hasGrounds, panelsCard, scaleOf, verdictCard } from "./verdict.js";

/** A reviewer who only skims through a queue asks the model nothing. */
const SKIM_MILLISECONDS = 300;

/**
 * A queue's row has its finding at once, but without evidence. `review` is the card of people's work.
 * @type {(article: {title: string, text: string, row?: number, finding?: object}, review: HTMLElement, signal: AbortSignal) => HTMLElement}
 */
export function report(article, review, signal) {
  const card = (kind) => make(`section.card.${kind}`, {}, make("p.waiting", {}, "Reading…"));
  const [verdict, agents, claims, panels] = ["verdict", "agents", "claims", "panels"].map(card);
  const [text, remark, stored] = [make("div"), make("p#remark.quiet", { role: "status" }), article.finding];
  verdict.role = "status";
  claims.hidden = Boolean(desk.claims_error);
  panels.hidden = desk.other_panels.length === 0;

  let [read, failure, chosen] = [null, null, null];
  const showChosen = () => {
    const spots = chosen ? chosen.spots() : findingSpots(read);
    showText(text, article, spots, hasGrounds(read) && read.cut);
    const none = read ? `No one sentence stands out for ${chosen?.scale}. The score comes from the text as a whole.` : failure ?? "Finding the sentences…";
    fill(remark, chosen?.scale && spots.length === 0 ? none : desk.has_evidence && "Choose an agent to see the sentences behind its score.");
    (chosen && text.querySelector("mark"))?.scrollIntoView({ block: "center", behavior: "smooth" });
  };
  /** A second press on an agent or a claim goes back to all marks. */
  const choose = (button, spots, scale) => {
    chosen?.button.setAttribute("aria-pressed", "false");
    chosen = button === chosen?.button ? null : { button, spots, scale };
    chosen?.button.setAttribute("aria-pressed", "true");
    showChosen();
  };
  const showAgents = (finding) => {
    fill(agents, agentsCard(finding, (button, agent) => choose(button, () => agentSpots(read, agent), scaleOf(agent))), remark);
    agents.hidden = Object.keys(finding.scores).length === 0 || !hasGrounds(finding);
  };
  const request = async (path, shown, take) => {
    if (shown.hidden || signal.aborted) return;
    try {
      take(await call(path, { json: { title: article.title, text: article.text }, signal }));
    } catch (error) {
      failure ??= error.message;
      shown.querySelector(".waiting")?.remove();
      shown.append(make("p.callout", {}, error.message));
      if (chosen) showChosen();
    }
  };
  const takeFinding = (finding) => {
    read = finding;
    // The stored one has its queue's prior, and the new one what the archive holds now.
    fill(verdict, verdictCard(stored && !stored.error ? { ...stored, matches: finding.matches } : finding));
    if (!stored || stored.error) showAgents(finding);
    showChosen();
  };

  agents.hidden = true;
  if (stored) {
    fill(verdict, verdictCard(stored));
    showAgents(stored);
  }
  showChosen();
  // One at a time: the model takes them so anyway, and a reviewer who moves on leaves less behind.
  setTimeout(async () => {
    await request("check", verdict, takeFinding);
    await request("claims", claims, (found) => fill(claims, claimsCard(found, (button, claim) => choose(button, () => claimSpots(claim)))));
    await request("panels", panels, (answers) => fill(panels, panelsCard(answers)));
  }, article.row ? SKIM_MILLISECONDS : 0);
  return make("div.report", {},
    make("div.main", {}, make("section.card.story", {}, make("p.quiet.origin", {}, origin(article)), text), review, claims),
    make("div.side", {}, verdict, agents, panels));
}
