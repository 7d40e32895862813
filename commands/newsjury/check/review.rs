//! When a person should look at an article, whatever its verdict.

use newsjury_agents::Assessment;
use newsjury_agents::cues::CueCounts;
use serde::Serialize;

/// The probes were fitted on texts several times as long.
const LEAST_WORDS: usize = 40;
/// docs/model-card.md has the accuracy inside and outside this band.
const DOUBT: f64 = 0.15;

#[derive(Serialize)]
pub(super) struct Reason {
    pub code: &'static str,
    pub message: String,
}

impl Reason {
    pub(super) fn uncalibrated() -> Self {
        Self { code: "uncalibrated", message: "no ensemble is trained for this model".into() }
    }

    pub(super) fn incomplete(message: String) -> Self {
        Self { code: "incomplete", message }
    }

    pub(super) fn unscored() -> Self {
        Self { code: "unscored", message: "the article could not be scored".into() }
    }
}

pub(super) fn near_threshold(probability: f64, threshold: f64) -> Option<Reason> {
    // A threshold close to an end must not put all verdicts of that side in doubt.
    let room = if probability < threshold { threshold } else { 1.0 - threshold };
    ((probability - threshold).abs() < DOUBT.min(room / 2.0)).then(|| Reason {
        code: "near_threshold",
        message: format!("the probability is near the threshold of {threshold:.2}"),
    })
}

/// What makes the text itself a poor subject. `languages` is empty where nothing is known.
pub(super) fn limits(
    cues: &CueCounts,
    assessment: Option<&Assessment>,
    languages: &[String],
) -> Vec<Reason> {
    let mut reasons = Vec::new();
    let is_short = cues.words < LEAST_WORDS;
    if is_short {
        let message =
            format!("the text is too short to judge: {} words, under {LEAST_WORDS}", cues.words);
        reasons.push(Reason { code: "too_short", message });
    }
    let is_unknown = cues.language == "und";
    let is_covered = languages.is_empty() || languages.contains(&cues.language);
    if !(is_covered || (is_unknown && is_short)) {
        let language = if is_unknown { "unknown" } else { &cues.language };
        let advice = if languages == ["en"] { "; try --model multilingual" } else { "" };
        let message =
            format!("the text's language ({language}) is not one that this model covers{advice}");
        reasons.push(Reason { code: "language", message });
    }
    // Short and foreign texts are unfamiliar too, which would add nothing.
    let is_explained = is_short || !(is_covered || is_unknown);
    if !is_explained && assessment.is_some_and(|assessment| assessment.is_unfamiliar) {
        let message =
            "the text is unlike any that the agents were fitted on; it may not be news".into();
        reasons.push(Reason { code: "unfamiliar", message });
    }
    reasons
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubt_lies_on_both_sides_of_the_threshold_and_spares_the_ends() {
        let doubted =
            |threshold| [0.02, 0.3, 0.4, 0.6, 0.7].map(|p| near_threshold(p, threshold).is_some());
        assert_eq!(doubted(0.5), [false, false, true, true, false]);
        assert_eq!(doubted(0.1), [false; 5]);
    }
}
