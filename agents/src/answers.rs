//! From a model's answers to a score.

use half::f16;

use crate::articles::Article;
use crate::error::{Error, Result};
use crate::reading::{Reader, Window};

/// Below this the model meant to say something other than a digit.
const LEAST_DIGIT_PROBABILITY: f64 = 0.005;
/// Keeps a digit that the model all but never says from being divided into the likeliest.
const SMOOTHING: f64 = 0.01;

/// Contextual calibration (Zhao et al. 2021): what the model answers to a text without content is
/// its habit, and is divided out.
pub(crate) struct Calibration(Vec<f16>);

impl Calibration {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let nothing = reader.passage(&Article::new("", "N/A"));
        let outcome = reader.read([&nothing], false, &|_| {})?.remove(0);
        let read = outcome.map_err(|reason| {
            Error::Engine(format!(
                "cannot calibrate the answers: {reason}; set `calibrate = false`"
            ))
        })?;
        Ok(Self(answers(&read.windows[0])))
    }

    pub fn habit(&self, agent: usize) -> &[f16] {
        &self.0[10 * agent..][..10]
    }
}

/// The answers of all agents, end to end.
pub(crate) fn answers(window: &Window) -> Vec<f16> {
    window.readings.iter().flat_map(|reading| &reading.values).copied().collect()
}

/// score = Σ w(d)·d / (9·Σ w(d)) over the digits d. w is p, or with a habit h, p / (h / Σh + smoothing).
pub(crate) fn expected_score(digits: &[f16], habit: Option<&[f16]>) -> Option<f64> {
    let sum = |all: &[f16]| all.iter().map(|p| p.to_f64()).sum::<f64>();
    let usual = |digit: usize| {
        habit.map_or(1.0, |habit| habit[digit].to_f64() / (sum(habit) + 1e-9) + SMOOTHING)
    };
    let weights = digits.iter().enumerate().map(|(digit, p)| p.to_f64() / usual(digit));
    let total: f64 = weights.clone().sum();
    let weighted: f64 = weights.enumerate().map(|(digit, weight)| digit as f64 * weight).sum();
    (sum(digits) >= LEAST_DIGIT_PROBABILITY).then(|| weighted / (9.0 * total))
}

/// An agent's score for a text of k windows, given each one's share and score: their mean, moved
/// towards the highest by 1 / √k of the way. The highest of many is high by chance alone.
pub(crate) fn over_windows(windows: impl ExactSizeIterator<Item = (f64, f64)> + Clone) -> f64 {
    let mean: f64 = windows.clone().map(|(share, score)| share * score).sum();
    let highest = windows.clone().map(|(_, score)| score).fold(0.0, f64::max);
    (mean + (highest - mean) / (windows.len() as f64).sqrt()).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digits(zero: f32, nine: f32) -> [f16; 10] {
        [zero, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, nine].map(f16::from_f32)
    }

    #[test]
    fn the_expected_score_ignores_what_is_no_digit() {
        assert_eq!(expected_score(&digits(0.125, 0.375), None), Some(0.75));
    }

    #[test]
    fn a_model_that_gives_no_digit_gives_no_score() {
        assert_eq!(expected_score(&[f16::from_f32(1e-4); 10], None), None);
    }

    #[test]
    fn an_answer_that_is_only_habit_lands_in_the_middle() {
        let habit = digits(0.125, 0.875);
        assert!((expected_score(&habit, Some(&habit)).unwrap() - 0.5).abs() < 0.02);
        assert!(expected_score(&digits(0.25, 0.75), Some(&habit)).unwrap() < 0.35);
    }
}
