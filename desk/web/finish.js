// The desk's own finished check of an article's claim.

import { call, desk, may } from "./api.js";
import { actions, confirmed, dialog, field, form, make, outside, select, toast } from "./dom.js";

const RATINGS = ["False", "Mostly false", "Misleading", "Missing context", "No evidence", "Mostly true", "True"];

function finish({ row, top_claim: topClaim, opening, fact_check: earlier }, take) {
  const send = (close) => async (json) => {
    take(await call(`rows/${row}/fact-check`, { method: "PUT", json }));
    localStorage.publisher = json.publisher;
    close();
    toast("The check is in the archive. Articles with this claim will now cite it.");
  };
  const rating = select("rating", [["", "Choose one"], ...RATINGS.map((it) => [it, it])], earlier?.reviewRating.alternateName);
  return dialog("dialog#finish", "A finished check", (close) => form("form.stack", send(close),
    make("p.quiet", {}, "It joins the archive and the export as ClaimReview. Notes and reviewers' names stay out of it."),
    field("The claim, in a sentence that stands by itself", make("textarea", { name: "claim", rows: 3, dir: "auto", required: true, maxLength: 1000, value: earlier?.claimReviewed ?? topClaim ?? opening })),
    field("Your rating", Object.assign(rating, { required: true })),
    field("Your organisation", make("input", { name: "publisher", required: true, maxLength: 200, value: earlier?.author.name ?? localStorage.publisher ?? "" })),
    field("Where you have published the check", make("input", { name: "url", type: "url", placeholder: "https://", value: earlier?.url ?? "" })),
    actions("Add to the archive", close)));
}

async function withdraw({ row }, take) {
  if (await confirmed("Withdraw this check?", "It leaves the archive and the export.", "Withdraw")) take(await call(`rows/${row}/fact-check`, { method: "DELETE" }));
}

/**
 * `take` gets the row once it has changed.
 * @type {(row: object, take: (row: object) => void) => unknown}
 */
export function ownCheck(row, take) {
  const [check, mayFinish] = [row.fact_check, may("editor") && desk.takes_archive];
  return (check || mayFinish) && make("div#own-check.ruled", {},
    check && make("p", {}, outside(check.url, "This desk's check"), " rates ", make("q", { dir: "auto" }, check.claimReviewed), " as ", make("strong", {}, check.reviewRating.alternateName), "."),
    mayFinish && make("div.bar", {},
      make("button", { onclick: () => void finish(row, take) }, check ? "Change the check" : "Record a finished check"),
      check && make("button", { onclick: () => withdraw(row, take) }, "Withdraw")));
}
