//! More than two labels, on simulated agents: against the highest score, and beyond it.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::stats::{argmax, logistic, mean};

const TEST_ROWS: usize = 1000;

/// One agent for each label. With even shares and no leaning, the highest score is the best rule.
#[derive(Clone, Copy, Debug)]
struct Panel {
    labels: usize,
    rows: usize,
    /// Label k has a share in proportion to 1 / k^skew.
    skew: i32,
    /// Every other agent scores this much higher, in log odds.
    leaning: f64,
    /// How many places each label's agent is from the label's own.
    shift: usize,
}

const EVEN: Panel = Panel { labels: 4, rows: 50, skew: 0, leaning: 0.0, shift: 0 };

fn noise(random: &mut impl Rng) -> f64 {
    (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0
}

impl Panel {
    /// Every label has a row, as in a real split.
    fn sample(self, rows: usize, random: &mut impl Rng) -> Sample {
        let Self { labels, skew, leaning, shift, .. } = self;
        let shares = (1..=labels).map(|rank| (rank as f64).powi(-skew));
        let shares = rand::distr::weighted::WeightedIndex::new(shares).unwrap();
        let truth: Vec<_> =
            (0..labels).chain((labels..rows).map(|_| random.sample(&shares))).collect();
        let mut cells = Vec::new();
        for label in &truth {
            let shared = 0.5 * noise(random) - 1.5;
            cells.extend((0..labels).map(|agent| {
                let signal = 2.2 * f64::from(agent == (label + shift) % labels);
                logistic(signal + leaning * (agent % 2) as f64 + shared + noise(random))
            }));
        }
        Sample {
            values: Matrix::new(labels, cells),
            weights: vec![1.0; truth.len()],
            truth,
            labels,
        }
    }

    /// The mean accuracy of the ensemble, and of the highest score given whose agent is whose.
    fn accuracies(self, seeds: u64) -> (f64, f64) {
        let run = |seed| {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            let sizes = [self.rows * 16 / 25, self.rows * 4 / 25, TEST_ROWS];
            let [training, validation, test] = sizes.map(|rows| self.sample(rows, &mut random));
            let learned = fit(&training, &validation).network;
            let highest = |row: &[f64]| (argmax(row) + self.labels - self.shift) % self.labels;
            (accuracy(&learned, &test), share_right(&test, highest))
        };
        let (learned, highest): (Vec<_>, Vec<_>) = (0..seeds).map(run).unzip();
        (mean(&learned), mean(&highest))
    }
}

/// No agent has a label's name.
fn fit(training: &Sample, validation: &Sample) -> Fitted {
    let names = |kind, count| (0..count).map(|n| format!("{kind}{n}")).collect::<Vec<_>>();
    let (labels, agents) = (names("l", training.labels), names("a", training.values.width()));
    Learned::fit(training, validation, &Agents::guess(&labels, &agents), &Default::default())
        .unwrap()
}

fn share_right(test: &Sample, verdict: impl Fn(&[f64]) -> usize) -> f64 {
    mean(&test.iter().map(|(row, label, _)| f64::from(verdict(row) == label)).collect::<Vec<_>>())
}

fn accuracy(model: &Learned, test: &Sample) -> f64 {
    share_right(test, |row| argmax(&model.probabilities(row)))
}

#[test]
fn keeps_up_with_the_highest_score_on_few_rows() {
    for (panel, seeds) in [
        (EVEN, 6),
        (Panel { skew: 2, ..EVEN }, 6),
        (Panel { shift: 1, ..EVEN }, 6),
        (Panel { labels: 13, ..EVEN }, 4),
        (Panel { labels: 13, skew: 1, ..EVEN }, 4),
        (Panel { labels: 13, rows: 200, shift: 5, ..EVEN }, 1),
    ] {
        let (learned, highest) = panel.accuracies(seeds);
        assert!(learned > highest - 0.01, "{learned} {highest} {panel:?}");
    }
}

#[test]
fn beats_the_highest_score_where_agents_lean_or_labels_are_rare() {
    for (panel, seeds) in [
        (Panel { leaning: 2.0, ..EVEN }, 5),
        (Panel { rows: 200, skew: 2, ..EVEN }, 3),
        (Panel { labels: 13, rows: 200, leaning: 2.0, ..EVEN }, 1),
        (Panel { labels: 13, rows: 200, skew: 2, ..EVEN }, 1),
    ] {
        let (learned, highest) = panel.accuracies(seeds);
        assert!(learned > highest + 0.02, "{learned} {highest} {panel:?}");
    }
}

/// Fits on `rows` rows whose labels take turns, and gives the network's and linear model's accuracy.
fn learn<const N: usize>(
    labels: usize,
    rows: usize,
    scores: fn(usize, &mut ChaCha8Rng) -> [f64; N],
) -> [f64; 2] {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let [training, validation, test] = [rows * 16 / 25, rows * 4 / 25, TEST_ROWS].map(|rows| {
        let truth: Vec<_> = (0..rows).map(|row| row % labels).collect();
        let values = Matrix::new(N, truth.iter().flat_map(|&label| scores(label, &mut random)));
        Sample { values, truth, weights: vec![1.0; rows], labels }
    });
    let Fitted { network, linear, .. } = fit(&training, &validation);
    [network, linear].map(|model| accuracy(&model, &test))
}

#[test]
fn one_or_two_agents_are_enough() {
    // The best possible accuracies are 0.93, 0.93, 0.94 and 0.95.
    let found = [
        learn(2, 50, |label, random| [3.0 * label as f64 + noise(random)]),
        learn(2, 50, |label, random| [3.0 * label as f64 + noise(random), noise(random)]),
        learn(3, 50, |label, random| [3.4 * label as f64 + noise(random)]),
        learn(4, 50, |label, random| {
            [label / 2, label % 2].map(|x| 4.0 * x as f64 + noise(random))
        }),
    ];
    assert!(found.iter().all(|[network, _]| *network > 0.87), "{found:?}");
}

#[test]
fn learns_what_no_linear_model_can() {
    // Each label holds two opposite sectors of a disc.
    let [network, linear] = learn(3, 600, |label, random| {
        let sector = (label + 3 * random.random_range(0..2)) as f64 + random.random_range(0.1..0.9);
        let (y, x) = (sector * std::f64::consts::FRAC_PI_3).sin_cos();
        [x, y]
    });
    assert!(network > 0.9 && linear < 0.5, "{network} {linear}");
}
