//! When a person should look at an article, whatever its verdict.

use newsjury_agents::cues::CueCounts;
use newsjury_agents::{Assessment, Panel};
use serde::Serialize;

/// docs/model-card.md has the accuracy inside and outside this band.
const DOUBT: f64 = 0.15;
/// In fewer words, one language is too often taken for another.
const WORDS_TO_TELL_LANGUAGE: usize = 40;

#[derive(Serialize)]
pub(crate) struct Reason {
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

/// Of more than two labels, the likeliest may lead by little.
pub(super) fn close_call(probabilities: &[f64], labels: &[String]) -> Option<Reason> {
    let mut ranked: Vec<_> = probabilities.iter().zip(labels).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(a.0));
    let [(best, _), (second, rival), ..] = ranked[..] else { return None };
    (best - second < 2.0 * DOUBT)
        .then(|| Reason { code: "close_call", message: format!("{rival} is nearly as likely") })
}

/// What makes the text itself a poor subject. `languages` is empty where nothing is known.
pub(super) fn limits(
    panel: &Panel,
    cues: &CueCounts,
    assessment: Option<&Assessment>,
    languages: &[String],
) -> Vec<Reason> {
    let mut reasons = Vec::new();
    let least_words = panel.review().least_words;
    let is_short = cues.words < least_words;
    if is_short {
        let message =
            format!("the text is too short to judge: {} words, under {least_words}", cues.words);
        reasons.push(Reason { code: "too_short", message });
    }
    let is_unknown = cues.language == "und";
    let is_covered = languages.is_empty() || languages.contains(&cues.language);
    if !(is_covered || (is_unknown && cues.words < WORDS_TO_TELL_LANGUAGE)) {
        let language = if is_unknown { "unknown" } else { &cues.language };
        let is_served = languages == ["en"] && ["news", "satire"].contains(&panel.name());
        let advice = if is_served { "; try --model multilingual" } else { "" };
        let message =
            format!("the text's language ({language}) is not one that this model covers{advice}");
        reasons.push(Reason { code: "language", message });
    }
    // Short and foreign texts are unfamiliar too, which would add nothing.
    let is_explained = is_short || !(is_covered || is_unknown);
    if panel.review().unfamiliar
        && !is_explained
        && assessment.is_some_and(|assessment| assessment.is_unfamiliar)
    {
        let doubt = if panel.name() == "news" { "; it may not be news" } else { "" };
        let message = format!("the text is unlike any that the agents were fitted on{doubt}");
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

    #[test]
    fn a_close_call_names_the_rival() {
        let labels = ["a", "b", "c"].map(String::from);
        let message = |probabilities| close_call(probabilities, &labels).map(|it| it.message);
        assert_eq!(message(&[0.4, 0.1, 0.5]).as_deref(), Some("a is nearly as likely"));
        assert_eq!(message(&[0.2, 0.1, 0.7]), None);
    }
}
