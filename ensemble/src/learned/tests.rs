//! The whole learned ensemble, on rows whose best possible result is known.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::metrics::Ranked;
use crate::stats::mean;

/// Four scores that share most of their noise; the best AUC is about 0.87.
fn noisy(is_positive: bool, noise: &mut dyn FnMut() -> f64) -> [f64; 4] {
    let shared = noise();
    [1.5, 1.3, 1.1, 0.9].map(|gap| gap * f64::from(is_positive) + 0.8 * shared + 0.6 * noise())
}

/// Positive where the first two scores agree in sign: no line parts the labels.
fn crossed(is_positive: bool, noise: &mut dyn FnMut() -> f64) -> [f64; 4] {
    let first = noise();
    [first, noise().copysign(if is_positive { first } else { -first }), noise(), noise()]
}

/// The mean test AUC over the seeds, of the network and of the linear model.
fn mean_aucs(
    row: fn(bool, &mut dyn FnMut() -> f64) -> [f64; 4],
    rows: usize,
    seeds: u64,
) -> (f64, f64) {
    let run = |seed| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut noise = || (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0;
        let [training, validation, test] = [rows * 16 / 25, rows * 4 / 25, 2000].map(|rows| {
            let truth: Vec<_> = (0..rows).map(|row| 1 - row % 2).collect();
            let values =
                Matrix::new(4, truth.iter().flat_map(|&label| row(label == 1, &mut noise)));
            Sample { values, truth, weights: vec![1.0; rows], labels: 2 }
        });
        let settings = TrainSettings { seed, ..TrainSettings::default() };
        let Fitted { network: learned, linear, history } =
            Learned::fit(&training, &validation, &Agents::guess(&[], &[]), &settings).unwrap();
        let kept = learned.network.loss(&validation.standardised(&learned.scaler));
        assert_eq!(kept, history.validation_loss[history.best_epoch - 1]);
        assert!(history.validation_loss.iter().all(|&loss| loss >= kept));
        assert!((21..=history.best_epoch + 20).contains(&history.validation_loss.len()));

        let auc = |model: &Learned| {
            let positive: Vec<_> =
                test.values.rows().map(|row| model.probabilities(row)[1]).collect();
            Ranked::new(&positive, &having(1, &test.truth)).auc().unwrap()
        };
        (auc(&learned), auc(&linear))
    };
    let (network, linear): (Vec<_>, Vec<_>) = (0..seeds).map(run).unzip();
    (mean(&network), mean(&linear))
}

#[test]
fn keeps_up_with_a_linear_model_on_noisy_scores() {
    for (rows, seeds) in [(100, 10), (1000, 3)] {
        let (network, linear) = mean_aucs(noisy, rows, seeds);
        assert!(network > 0.82 && network > linear - 0.005, "{network} {linear} on {rows} rows");
    }
}

#[test]
fn learns_what_no_linear_model_can() {
    let (network, linear) = mean_aucs(crossed, 600, 2);
    assert!(network > 0.95 && linear < 0.6, "{network} {linear}");
}
