//! What the linear model of more than two labels believes before it weighs the rows.
//!
//! A few rows cannot settle a weight for every pair of agent and label. Where each label has an
//! agent, they can settle which is whose, and one slope for all: the highest score wins.

use super::Sample;
use super::calibration::softmax_slope;
use super::scaler::Scaler;
use crate::features::is_cue;
use crate::matrix::Matrix;
use crate::scores::namesakes;
use crate::stats::{log_sum_exp, mean};

/// Just enough to keep the slope finite.
const SLOPE_PULL: f64 = 0.5;

/// A first guess at each label's agent, as places among the features: the one of its name, or else
/// the one in its position. `None` if there is not one for each label.
pub(crate) struct Agents(Option<Vec<usize>>);

impl Agents {
    pub(crate) fn guess(labels: &[String], features: &[String]) -> Self {
        let agents: Vec<_> = (0..features.len()).filter(|&f| !is_cue(&features[f])).collect();
        Self(namesakes(labels, features).or((agents.len() == labels.len()).then_some(agents)))
    }
}

/// Each label's slopes and intercept over the standardised `sample`. Without an agent for each
/// label, these give every row the labels' shares.
pub(super) fn anchor(sample: &Sample, scaler: &Scaler, agents: &Agents) -> Matrix {
    let width = sample.values.width() + 1;
    let Some(guess) = &agents.0 else {
        let unseen = 1.0 / sample.truth.len() as f64;
        let row = |label| {
            let intercept = (sample.share(label) + unseen).ln();
            std::iter::repeat_n(0.0, width - 1).chain([intercept])
        };
        return Matrix::new(width, (0..sample.labels).flat_map(row));
    };
    // The guess is held as likely as all K! pairings together.
    let handicap: f64 = (1..=sample.labels).map(|count| (count as f64).ln()).sum();
    let (guessed, guessed_loss) = highest_wins(sample, scaler, guess);
    let (found, found_loss) = highest_wins(sample, scaler, &best_pairing(sample, guess));
    if found_loss + handicap < guessed_loss { found } else { guessed }
}

/// The model in which each label's logit is one slope times its agent's raw score, and its loss.
fn highest_wins(sample: &Sample, scaler: &Scaler, pairing: &[usize]) -> (Matrix, f64) {
    let average = |of: &[f64]| mean(&pairing.iter().map(|&agent| of[agent]).collect::<Vec<_>>());
    let (centre, unit) = (average(&scaler.means), average(&scaler.deviations));
    let unit = if unit > 0.0 { unit } else { 1.0 };
    let gain = |agent: usize| scaler.deviations[agent] / unit;
    let offset = |agent: usize| (scaler.means[agent] - centre) / unit;
    let rows = sample.values.rows();
    let logits = rows.flat_map(|row| pairing.iter().map(|&a| gain(a) * row[a] + offset(a)));
    let logits = Matrix::new(pairing.len(), logits);
    let slope = softmax_slope(&logits, sample, SLOPE_PULL);
    let losses = logits.rows().zip(sample.iter()).map(|(logits, (_, label, weight))| {
        let scaled: Vec<_> = logits.iter().map(|logit| slope * logit).collect();
        weight * (log_sum_exp(&scaled) - scaled[label])
    });
    let features = sample.values.width();
    let coefficients = pairing.iter().flat_map(|&agent| {
        let slopes = (0..features).map(move |feature| f64::from(feature == agent) * gain(agent));
        slopes.chain([offset(agent)]).map(|coefficient| slope * coefficient)
    });
    (Matrix::new(features + 1, coefficients), losses.sum())
}

/// Passes agents round among two or three labels for as long as that raises the sum, over the rows,
/// of the standardised score that the row's own label's agent gave it.
fn best_pairing(sample: &Sample, guess: &[usize]) -> Vec<usize> {
    let mut merit = vec![vec![0.0; sample.values.width()]; sample.labels];
    for (row, label, weight) in sample.iter() {
        merit[label].iter_mut().zip(row).for_each(|(sum, score)| *sum += weight * score);
    }
    let (mut pairing, labels) = (guess.to_vec(), sample.labels);
    let pairs = (0..labels).flat_map(|a| (a + 1..labels).map(move |b| (a, b)));
    let rounds: Vec<Vec<_>> = pairs
        .flat_map(|(a, b)| {
            (a + 1..labels).map(move |c| if c == b { vec![a, b] } else { vec![a, b, c] })
        })
        .collect();
    loop {
        let gain = |round: &[usize]| -> f64 {
            let takers = round.iter().zip(round.iter().cycle().skip(1));
            takers.map(|(&to, &from)| merit[to][pairing[from]] - merit[to][pairing[to]]).sum()
        };
        let best =
            rounds.iter().map(|round| (gain(round), round)).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, round)) = best.filter(|(gain, _)| *gain > 1e-6) else { return pairing };
        round.windows(2).for_each(|pair| pairing.swap(pair[0], pair[1]));
    }
}
