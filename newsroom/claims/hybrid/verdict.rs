//! From what the agents and the rules found to the claims' verdicts and the article's.

use super::Candidate;
use super::case::{Case, is_backed};
use super::faults::{self, Finding};
use super::signs::SIGNS;
use crate::newsroom::claims::judged::{Analysis, Average, Claim, Support, Verdict, hundredths};
use crate::newsroom::claims::outline::Outline;

/// How much likelier the rules make sound by their silence, mixed by a mild fault, and misleading
/// by a fatal one. They miss most faults in new articles, so their silence says nothing.
const RULE_ODDS: [f64; 3] = [1.0, 1.5, 5.0];
/// A bold headline is what the agent doubts most, and an experiment earns one.
const EXPERIMENT_ODDS: f64 = 2.0;

/// The central claim's fault, and the confidence in that. `chances` are the argument agent's, for
/// sound, mixed and misleading. A rule says what is wrong and is seldom mistaken, but it knows only
/// its own wordings; the agent knows more of them, and cannot say why.
pub(super) fn weigh(
    case: &Case,
    found: Option<Finding>,
    mut chances: [f64; 3],
) -> (Option<Finding>, f64) {
    let named = found.as_ref().map_or(0, |(fault, _)| if fault.is_fatal { 2 } else { 1 });
    chances[named] *= RULE_ODDS[named];
    if found.is_none() && case.shows_a_cause() {
        chances[0] *= EXPERIMENT_ODDS;
    }
    let best = (0..3).max_by(|&a, &b| chances[a].total_cmp(&chances[b])).unwrap_or(0);
    let fault = match best {
        _ if named == best => found,
        0 => None,
        _ => {
            let shown = found.map_or_else(|| case.grounds(case.central), |(_, shown)| shown);
            Some((if best == 1 { &faults::PARTLY } else { &faults::OVERREACH }, shown))
        }
    };
    (fault, hundredths(chances[best] / chances.iter().sum::<f64>()).min(0.99))
}

pub(super) fn side_fault(
    case: &Case,
    claim: &Candidate,
    central: Option<&Finding>,
) -> Option<Finding> {
    let text = &case.sentences[claim.sentence];
    let repeats_central = case.shared_stems(text) >= 2;
    match claim.strength {
        _ if SIGNS.hearsay.is_in(text) => Some((&faults::HEARSAY, Vec::new())),
        // A lead that only restates the headline stands or falls with it.
        Some(_) if claim.sentence == case.lead || repeats_central => central.cloned(),
        Some(_) if claim.is_cause() && !case.shows_a_cause() => Some((&faults::ASIDE, Vec::new())),
        _ => None,
    }
}

pub(super) fn claim(
    outline: &Outline,
    case: &Case,
    candidate: &Candidate,
    fault: Option<&Finding>,
    total: f64,
) -> Claim {
    let sentence = candidate.sentence;
    let is_backed = is_backed(&case.sentences[sentence]);
    let mut rests_on = fault.map_or_else(|| case.grounds(sentence), |(_, shown)| shown.clone());
    rests_on.dedup();
    rests_on.retain(|&other| other != sentence);
    // The rule of succession, with each sign that points the verdict's way as one success.
    let signs = rests_on.len().min(3) + usize::from(fault.is_some() || is_backed);
    let unfaulted = match (is_backed, rests_on.is_empty()) {
        (true, _) => "it comes with a source or a figure",
        (false, false) => "other sentences take it up, and none was found to undercut it",
        (false, true) => "it is plain reporting, and nothing was found to undercut it",
    };
    Claim {
        span: outline.sentences[sentence].clone(),
        central: sentence == case.central,
        weight: hundredths(candidate.weight / total),
        verdict: fault.map_or(Support::Supported, |(fault, _)| fault.support),
        confidence: hundredths((signs + 1) as f64 / (signs + 2) as f64),
        rule: fault.map(|(fault, _)| fault.rule),
        reason: Some(fault.map_or(unfaulted, |(fault, _)| fault.reason).to_owned()),
        strength: candidate.strength.as_ref().map(|(label, _)| label.clone()),
        rests_on: rests_on.into_iter().take(3).map(|it| outline.sentences[it].clone()).collect(),
    }
}

/// A failed central claim overrides the weighted mean, and only that makes an article misleading.
pub(super) fn analysis(
    central: &str,
    claims: &[Claim],
    fault: Option<&Finding>,
    fallacy: Option<String>,
) -> Analysis {
    let mean = Average::of(claims, |claim| claim.weight);
    let (verdict, consequence) = match fault {
        Some((fault, _)) if fault.is_fatal => {
            (Verdict::Misleading, "The central claim fails, whatever the others are worth")
        }
        Some(_) => (Verdict::Mixed, "The central claim holds only in part"),
        None if mean.verdict == Verdict::Sound => (Verdict::Sound, "The central claim holds"),
        None => (Verdict::Mixed, "The central claim holds, but others have nothing behind them"),
    };
    Analysis {
        verdict,
        main_argument: central.to_owned(),
        logical_assessment: match fault {
            Some((fault, _)) => format!("The claim is {}: {}.", fault.support.name(), fault.reason),
            None => "No gap was found between the claim and the evidence.".into(),
        },
        fallacy,
        reasoning: format!("{consequence}. The claims' weighted mean is {:.2}.", mean.score),
    }
}
