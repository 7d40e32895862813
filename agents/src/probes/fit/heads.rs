//! Fits the agents' heads on some of a sample's rows.
//!
//! With x the standardised states, each agent's weights b minimise
//!
//!   Σ articles w·(y - b·x)² + Σ edits c·(t - b·(x - x of its base))² + Σ bases a·(-1 - b·x)² + ridge·|b|²
//!     + agreement·Σ articles w·(b·(mean x of its label in its file - mean x of its label))²
//!
//! where y is 1 for the agent's label and -1 for any other, and the w sum to 1. t is `EDIT` for an edit of
//! the agent's own dimension and 0 for any other. So every agent learns its label, each by the signs of
//! its own dimension alone. For an agent that reads a token statistic, x is that one number.
//!
//! The last term is that of anchor regression (Rothenhäusler et al. 2021). It steers the weights away
//! from what sets one corpus apart from another, such as its subjects or its country.

use std::collections::BTreeMap;

use super::folds::files;
use super::ridge::Problem;
use super::sample::Sample;
use super::search::Settings;
use super::words::Counts;
use crate::panel::Agent;
use crate::probes::head::{Head, LOGIT_SPREAD};
use crate::probes::vector::{add_scaled, centre_and_scale, dot};
use crate::probes::view::Features;
use crate::probes::words::WordHead;

/// One edited dimension is taken to go the whole way from one label to the other. With half, the
/// agents' scores on real articles are nearly the same, and their AUC no better.
const EDIT: f32 = 2.0;
/// Of all bases, the edits having 1. Without it, plain prose unlike the corpora's scores high.
const BASE_WEIGHT: f32 = 0.2;
const WORD_RIDGE: f32 = 1.0;
/// Each has its own copy of the states.
const HEADS_AT_ONCE: usize = 4;

pub(super) struct Training<'a> {
    sample: &'a Sample<'a>,
    features: &'a [Features],
    settings: &'a Settings,
    /// The rows to fit on, with their weights.
    rows: Vec<(usize, f32)>,
    labels: usize,
    file_of_row: Vec<usize>,
}

impl<'a> Training<'a> {
    /// Each label gets the same weight, however many rows it has.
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
        let label = |row: usize| sample.articles[row].label.unwrap_or(0);
        let labels = 1 + fitted.iter().map(|&row| label(row)).max().unwrap_or(0);
        let (share, mut label_weights) = ((labels as f32).recip(), vec![0.0; labels]);
        fitted.iter().for_each(|&row| label_weights[label(row)] += weight(row));
        let rows =
            fitted.into_iter().map(|row| (row, share * weight(row) / label_weights[label(row)]));
        Self { sample, features, settings, rows: rows.collect(), labels, file_of_row }
    }

    pub fn heads(&self, agents: &[Agent]) -> Vec<Head> {
        let (numbered, mut heads): (Vec<_>, _) = (agents.iter().enumerate().collect(), Vec::new());
        for some in numbered.chunks(HEADS_AT_ONCE) {
            std::thread::scope(|scope| {
                let start = |&(index, agent)| scope.spawn(move || self.head(index, agent));
                for thread in some.iter().map(start).collect::<Vec<_>>() {
                    heads.push(thread.join().unwrap_or_else(|it| std::panic::resume_unwind(it)));
                }
            });
        }
        heads
    }

    /// For two labels. It also gives the logit of every article.
    pub fn word_head(&self, counts: &Counts) -> (WordHead, Vec<f32>) {
        let target =
            |row: usize| if self.sample.articles[row].label == Some(1) { 1.0 } else { -1.0 };
        counts.head(self.rows.iter().map(|&(row, weight)| (row, target(row), weight)), WORD_RIDGE)
    }

    fn states(&self, row: usize, agent: usize) -> Vec<f32> {
        let Features { mean, questions, .. } = &self.features[row];
        let question = questions.get(agent).filter(|_| self.settings.question_weight > 0.0);
        [mean.as_slice(), question.map_or(&[], Vec::as_slice)].concat()
    }

    fn head(&self, index: usize, agent: &Agent) -> Head {
        let statistic = agent.statistic.map(|statistic| statistic as usize);
        let mut problem = Problem::default();
        for &(row, weight) in &self.rows {
            let x = match statistic {
                Some(statistic) => vec![self.features[row].statistics[statistic]],
                None => self.states(row, index),
            };
            let is_its_label = self.sample.articles[row].label == Some(agent.label);
            problem.add(x, if is_its_label { 1.0 } else { -1.0 }, weight);
        }
        let weighted = problem.rows.iter().map(Vec::as_slice).zip(problem.weights.iter().copied());
        let (centre, mut scale) = centre_and_scale(weighted, problem.rows[0].len());
        let mean_length = self.features[0].mean.len();
        let of_question = scale.iter_mut().skip(mean_length);
        of_question.for_each(|scale| *scale *= self.settings.question_weight);
        problem.rows.iter_mut().for_each(|row| add_scaled(row, -1.0, &centre));
        if self.settings.file_agreement > 0.0 {
            self.add_agreement(&mut problem);
        }
        if statistic.is_none() {
            self.add_contrast(&mut problem, index, &centre);
        }
        // So that a penalty means the same for any width and any number of layers.
        let penalty = self.settings.ridge * mean_length as f32 / 1000.0;
        for row in &mut problem.rows {
            row.iter_mut().zip(&scale).for_each(|(x, scale)| *x *= scale);
        }

        let solution = problem.solve(penalty);
        let (gain, midpoint) = self.gain_and_midpoint(&problem, &solution);
        let mut weights: Vec<f32> =
            solution.iter().zip(&scale).map(|(b, scale)| gain * b * scale).collect();
        let mut head = Head { bias: -dot(&weights, &centre) - gain * midpoint, ..Head::default() };
        match statistic {
            Some(before) => head.statistic_weights.0 = [vec![0.0; before], weights].concat(),
            None => {
                head.question_weights.0 = weights.split_off(mean_length);
                head.mean_weights.0 = weights;
            }
        }
        head
    }

    /// The midpoint lies halfway between the agent's label and the rest. With m the label's mean
    /// output and K labels, the rest have -m / (K - 1), so it is m·(K - 2) / (2·(K - 1)).
    fn gain_and_midpoint(&self, problem: &Problem, solution: &[f32]) -> (f32, f32) {
        let labels = self.labels as f32;
        let (mut variance, mut mean) = (0.0, 0.0);
        for ((row, target), (_, weight)) in
            problem.rows.iter().zip(&problem.targets).zip(&self.rows)
        {
            let output = dot(row, solution);
            variance += weight * output.powi(2);
            mean += if *target > 0.0 { labels * weight * output } else { 0.0 };
        }
        (LOGIT_SPREAD / (variance + 1e-12).sqrt(), mean * (labels - 2.0) / (2.0 * (labels - 1.0)))
    }

    /// The problem must hold just the articles.
    fn add_agreement(&self, problem: &mut Problem) {
        let mut groups = BTreeMap::new();
        for (x, &(row, weight)) in problem.rows.iter().zip(&self.rows) {
            for file in [None, Some(self.file_of_row[row])] {
                let key = (self.sample.articles[row].label, file);
                let (total, sum) = groups.entry(key).or_insert_with(|| (0.0, vec![0.0; x.len()]));
                *total += weight;
                add_scaled(sum, weight, x);
            }
        }
        for ((label, _), (weight, sum)) in groups.iter().filter(|((_, file), _)| file.is_some()) {
            let (of_label, its_sum) = &groups[&(*label, None)];
            let gap = sum.iter().zip(its_sum).map(|(own, all)| own / weight - all / of_label);
            problem.add(gap.collect(), 0.0, self.settings.file_agreement * weight);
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
