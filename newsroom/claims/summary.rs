//! The summary, and why a verdict is not the claims' average. They are put together from the
//! findings, so that they cannot be at odds with them.

use super::judged::{Judged, Support, Verdict};

const QUOTED_WORDS: usize = 40;

/// Four to six sentences.
pub(super) fn write(judged: &Judged) -> String {
    let Judged { claims, analysis, .. } = judged;
    let mut sentences = Vec::new();
    if let Some(central) = claims.iter().find(|claim| claim.central) {
        let words: Vec<_> = central.span.text.split_whitespace().collect();
        let start = words[..words.len().min(QUOTED_WORDS)].join(" ");
        let more = if words.len() > QUOTED_WORDS { "…" } else { "" };
        let start = start.trim_end_matches(['.', '!', '?']);
        sentences.push(format!("The central claim is “{start}{more}”."));
        sentences.push(match &central.reason {
            Some(reason) => format!("It is {}: {reason}.", central.verdict.name()),
            None => format!("It is {}.", central.verdict.name()),
        });
    }
    let counts = Support::ALL.map(|support| {
        let count = claims.iter().filter(|claim| claim.verdict == support).count();
        (count > 0).then(|| format!("{count} {}", support.name()))
    });
    let counts: Vec<_> = counts.into_iter().flatten().collect();
    let plural = if claims.len() == 1 { "" } else { "s" };
    sentences.push(format!(
        "The article has {} claim{plural}: {}.",
        claims.len(),
        counts.join(", ")
    ));
    let verdict = judged.verdict().name();
    sentences.push(match analysis {
        Ok(_) => format!("As a whole it is {verdict}."),
        Err(_) => {
            format!("It could not be judged as a whole, and its claims average to {verdict}.")
        }
    });
    sentences.extend(difference(judged));
    sentences.push("This weighs the article's own evidence, and no fact was looked up.".into());
    sentences.join(" ")
}

pub(super) fn difference(judged: &Judged) -> Option<String> {
    let (verdict, average) = (judged.verdict(), judged.average().verdict);
    let central = judged.claims.iter().find(|claim| claim.central).map(|claim| claim.verdict);
    let is_harsher = verdict as usize > average as usize;
    let cause = match (&judged.review, central) {
        _ if verdict == average => return None,
        (Some(Ok(review)), _) if review.verdict != review.first_verdict => {
            "the checking pass changed the verdict".to_owned()
        }
        (_, Some(support)) if is_harsher && support != Support::Supported => {
            format!("the central claim is {}, and the others do not make up for it", support.name())
        }
        (_, Some(Support::Supported)) if verdict != Verdict::Misleading && !is_harsher => {
            "the central claim holds, and weighs more than those that do not".to_owned()
        }
        _ => "the argument that joins them was judged, and not each alone".to_owned(),
    };
    Some(format!("The claims alone average to {}, but {cause}.", average.name()))
}
