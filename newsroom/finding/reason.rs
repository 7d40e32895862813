//! Why a person should look at an article: its verdict is in doubt, or there is none.

use serde::Serialize;
use utoipa::ToSchema;

use super::fact_check::Match;

/// docs/model-card.md has the accuracy inside and outside this band.
const DOUBT: f64 = 0.15;

#[derive(Debug, Serialize, ToSchema)]
pub struct Reason {
    pub code: &'static str,
    pub message: String,
    /// Whether the article gets no verdict because of it.
    #[serde(skip)]
    pub withholds: bool,
}

impl Reason {
    fn doubt(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), withholds: false }
    }

    fn bar(code: &'static str, message: impl Into<String>) -> Self {
        Self { withholds: true, ..Self::doubt(code, message) }
    }

    pub(crate) fn too_short(words: usize, least: usize) -> Self {
        Self::bar(
            "too_short",
            format!("the text is too short to judge: {words} words, under {least}"),
        )
    }

    /// `other_model` was measured on that language.
    pub(crate) fn language(code: &str, other_model: Option<&str>) -> Self {
        let message = match (code, other_model) {
            ("und", _) => "the text's language cannot be told".to_owned(),
            (_, None) => format!("nothing was measured for the text's language ({code})"),
            (_, Some(model)) => format!(
                "this model was not measured on the text's language ({code}); try --model {model}"
            ),
        };
        Self::bar("language", message)
    }

    pub(crate) fn unfamiliar(message: &str) -> Self {
        Self::bar("unfamiliar", message)
    }

    pub(crate) fn undecided() -> Self {
        Self::bar("undecided", "the signs are too weak for either verdict")
    }

    /// `needed` is in words, as in "reads as unreliable".
    pub(crate) fn not_applicable(needed: &str) -> Self {
        Self::bar("not_applicable", format!("the question arises only for a text that {needed}"))
    }

    pub(crate) fn uncalibrated() -> Self {
        Self::doubt("uncalibrated", "no ensemble is trained for this model")
    }

    pub(crate) fn incomplete(message: String) -> Self {
        Self::doubt("incomplete", message)
    }

    pub(crate) fn unscored() -> Self {
        Self::bar("unscored", "the article could not be scored")
    }

    pub(super) fn fact_checked(cited: &Match) -> Self {
        let code = if cited.asserts_refuted() { "refuted" } else { "fact_checked" };
        Self::doubt(code, cited.summary())
    }

    pub(crate) fn near_threshold(probability: f64, threshold: f64) -> Option<Self> {
        // A threshold close to an end must not put all verdicts of that side in doubt.
        let room = if probability < threshold { threshold } else { 1.0 - threshold };
        ((probability - threshold).abs() < DOUBT.min(room / 2.0))
            .then(|| Self::doubt("near_threshold", "the probability is near the threshold"))
    }

    /// Of more than two labels, the likeliest may lead by little.
    pub(crate) fn close_call(probabilities: &[f64], labels: &[String]) -> Option<Self> {
        let mut ranked: Vec<_> = probabilities.iter().zip(labels).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(a.0));
        let [(best, _), (second, rival), ..] = ranked[..] else { return None };
        (best - second < 2.0 * DOUBT)
            .then(|| Self::doubt("close_call", format!("{rival} is nearly as likely")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubt_lies_on_both_sides_of_the_threshold_and_spares_the_ends() {
        let doubted = |threshold| {
            [0.02, 0.3, 0.4, 0.6, 0.7].map(|p| Reason::near_threshold(p, threshold).is_some())
        };
        assert_eq!(doubted(0.5), [false, false, true, true, false]);
        assert_eq!(doubted(0.1), [false; 5]);
    }

    #[test]
    fn a_close_call_names_the_rival() {
        let labels = ["a", "b", "c"].map(String::from);
        let message =
            |probabilities| Reason::close_call(probabilities, &labels).map(|it| it.message);
        assert_eq!(message(&[0.4, 0.1, 0.5]).as_deref(), Some("a is nearly as likely"));
        assert_eq!(message(&[0.2, 0.1, 0.7]), None);
    }
}
