//! Fits the agents' heads on some of a sample's rows.
//!
//! With x the standardised states, each agent's weights b minimise
//!
//!   Σ articles w·(y - b·x)² + Σ edits c·(t - b·(x - x of its base))² + Σ bases a·(-1 - b·x)² + ridge·|b|²
//!
//! where y is ±1 by label and the w sum to 1. t is `EDIT` for an edit of the agent's own dimension and
//! 0 for any other. So every agent learns the label, each by the signs of its own dimension alone.

use std::collections::BTreeMap;

use super::folds::files;
use super::ridge::Problem;
use super::sample::Sample;
use super::search::Settings;
use crate::probes::head::Head;
use crate::probes::vector::{Floats, add_scaled, centre_and_scale, dot};
use crate::probes::view::Features;

/// One edited dimension is taken to go the whole way from one label to the other. With half, the
/// agents' scores on real articles are nearly the same, and their AUC no better.
const EDIT: f32 = 2.0;
/// Of all bases, the edits having 1. Without it, plain prose unlike the corpora's scores high.
const BASE_WEIGHT: f32 = 0.2;
/// The logits' standard deviation on the fitted rows. At this, scores spread evenly over 0 to 1.
const LOGIT_SPREAD: f32 = 1.6;

pub(super) struct Training<'a> {
    sample: &'a Sample<'a>,
    features: &'a [Features],
    settings: &'a Settings,
    /// The rows to fit on, with their weights.
    rows: Vec<(usize, f32)>,
}

impl<'a> Training<'a> {
    /// Each label gets half of the weight, however many rows it has.
    pub fn new(
        sample: &'a Sample<'a>,
        features: &'a [Features],
        settings: &'a Settings,
        is_fitted: impl Fn(usize) -> bool,
    ) -> Self {
        let fitted: Vec<usize> = (0..sample.articles.len()).filter(|&row| is_fitted(row)).collect();
        let (file_of_row, names) = files(&sample.articles);
        let mut file_sizes = vec![0.0_f32; names.len()];
        fitted.iter().for_each(|&row| file_sizes[file_of_row[row]] += 1.0);
        let weight = |row: usize| file_sizes[file_of_row[row]].powf(-settings.file_balance);
        let label = |row: usize| usize::from(sample.articles[row].label == Some(1));
        let mut label_weights = [0.0; 2];
        fitted.iter().for_each(|&row| label_weights[label(row)] += weight(row));
        let rows =
            fitted.into_iter().map(|row| (row, 0.5 * weight(row) / label_weights[label(row)]));
        Self { sample, features, settings, rows: rows.collect() }
    }

    pub fn heads(&self, agents: usize) -> Vec<Head> {
        std::thread::scope(|scope| {
            let running: Vec<_> =
                (0..agents).map(|agent| scope.spawn(move || self.head(agent))).collect();
            let joined = running.into_iter().map(|thread| thread.join());
            joined
                .map(|head| head.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        })
    }

    fn states(&self, row: usize, agent: usize) -> Vec<f32> {
        let Features { mean, questions } = &self.features[row];
        let question = questions.get(agent).filter(|_| self.settings.question_weight > 0.0);
        [mean.as_slice(), question.map_or(&[], Vec::as_slice)].concat()
    }

    fn head(&self, agent: usize) -> Head {
        let mut problem = Problem::default();
        for &(row, weight) in &self.rows {
            let target = if self.sample.articles[row].label == Some(1) { 1.0 } else { -1.0 };
            problem.add(self.states(row, agent), target, weight);
        }
        let weighted = problem.rows.iter().map(Vec::as_slice).zip(problem.weights.iter().copied());
        let (centre, mut scale) = centre_and_scale(weighted, problem.rows[0].len());
        let mean_length = self.features[0].mean.len();
        scale[mean_length..].iter_mut().for_each(|scale| *scale *= self.settings.question_weight);
        problem.rows.iter_mut().for_each(|row| add_scaled(row, -1.0, &centre));
        self.add_contrast(&mut problem, agent, &centre);
        // So that a penalty means the same for any width and any number of layers.
        let penalty = self.settings.ridge * mean_length as f32 / 1000.0;
        for row in &mut problem.rows {
            row.iter_mut().zip(&scale).for_each(|(x, scale)| *x *= scale);
        }

        let solution = problem.solve(penalty);
        let articles = problem.rows.iter().zip(&self.rows);
        let variance: f32 =
            articles.map(|(row, (_, weight))| weight * dot(row, &solution).powi(2)).sum();
        let gain = LOGIT_SPREAD / (variance + 1e-12).sqrt();
        let mut weights: Vec<f32> =
            solution.iter().zip(&scale).map(|(b, scale)| gain * b * scale).collect();
        Head {
            bias: -dot(&weights, &centre),
            question_weights: Floats(weights.split_off(mean_length)),
            mean_weights: Floats(weights),
        }
    }

    fn add_contrast(&self, problem: &mut Problem, agent: usize, centre: &[f32]) {
        let Sample { versions, articles, .. } = self.sample;
        let rows = || (articles.len()..).zip(versions);
        let bases: BTreeMap<usize, usize> = rows()
            .filter(|(_, text)| text.agent.is_none())
            .map(|(row, text)| (text.story, row))
            .collect();
        let edit_count = versions.len() - bases.len();
        for (row, text) in rows() {
            let mut states = self.states(row, agent);
            let (target, weight) = match (text.agent, bases.get(&text.story)) {
                (None, _) => {
                    add_scaled(&mut states, -1.0, centre);
                    (-1.0, BASE_WEIGHT / bases.len() as f32)
                }
                (Some(edited), Some(&base)) => {
                    add_scaled(&mut states, -1.0, &self.states(base, agent));
                    (if edited == agent { EDIT } else { 0.0 }, (edit_count as f32).recip())
                }
                // Its base had no text to read.
                (Some(_), None) => continue,
            };
            problem.add(states, target, weight * self.settings.contrast_weight);
        }
    }
}
