//! Fits a marker to labelled sentences. Each technique gets two ridge regressions, on the states
//! and on the words, and a logistic regression joins what they say out of fold.

mod bars;
mod labelled;

use std::collections::BTreeMap;

use newsjury_models::{Progress, States};

pub use self::bars::Skill;
use self::labelled::{Labelled, key};
use super::ridge::Problem;
use super::words::Counts;
use crate::articles::Article;
use crate::error::{Error, Result};
use crate::panel::{FitOptions, Panel};
use crate::probes::head::logistic;
use crate::probes::marker::{FORMAT, SentenceHead, Shared, Signs, Stored, inputs};
use crate::probes::vector::{Packed, centre_and_scale, dot};
use crate::probes::{Marker, Probes};
use crate::reading::Resources;

/// With and without a technique.
const LEAST_SENTENCES: usize = 20;
const WORD_RIDGE: f32 = 4.0;

/// What [`Marker::fit`] made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FittedMarker {
    /// Its file, for [`Marker::from_json`].
    pub json: String,
    pub sentences: usize,
    /// One for each of the panel's agents.
    pub skills: Vec<Skill>,
    /// The labels that no agent learns by name, with their counts of rows.
    pub unknown: BTreeMap<String, usize>,
}

impl Marker {
    /// Fits `panel` to ride on the reading of `host`, a panel of articles with its probes.
    ///
    /// Each row is a sentence, whose first kept cell has its labels, joined by `|`. Neighbouring
    /// rows with the same second kept cell are read as one article, which `progress` hears of.
    /// Of `options`, the first ridge, the folds and the languages count.
    pub fn fit(
        model: &dyn States,
        (host, probes): (&Panel, &Probes),
        panel: &Panel,
        rows: &[Article],
        options: &FitOptions,
        resources: &Resources,
        progress: Progress,
    ) -> Result<FittedMarker> {
        options.check()?;
        let folds =
            options.folds.ok_or_else(|| Error::Probes("sentences are fitted in --folds".into()))?;
        let mut reader = probes.reader(model, host, resources)?;
        let labelled = Labelled::read((&mut reader, probes), panel, rows, folds, progress)?;
        let Labelled { sentences, truths, fold_of_sentence, article_logits, .. } = &labelled;
        let cases = |agent: usize| truths[agent].iter().filter(|it| **it).count();
        if cases(0).min(sentences.len() - cases(0)) < LEAST_SENTENCES {
            return Err(Error::Probes(format!(
                "{} of {} sentences have a label, and fitting takes at least {LEAST_SENTENCES} with one and as many without",
                cases(0),
                sentences.len()
            )));
        }
        if (0..folds).any(|fold| !fold_of_sentence.contains(&fold)) {
            return Err(Error::Probes(format!(
                "{folds} folds take at least as many different articles"
            )));
        }

        let training = Training::new(&labelled, options.ridge[0]);
        let any = training.out_of_fold(0, folds);
        let (mut heads, mut marked, mut skills) =
            (Vec::<SentenceHead>::new(), Vec::<Vec<bool>>::new(), Vec::new());
        for (at, agent) in panel.file.agents.iter().enumerate() {
            let own = if at == 0 { any.clone() } else { training.out_of_fold(at, folds) };
            let rows: Vec<_> = (0..own.len())
                .map(|row| inputs(own[row], any[row], &sentences[row], article_logits[row]))
                .collect();
            let weights = bars::regress(&rows, &truths[at]);
            let probability = |row: usize| logistic(dot(&weights, &rows[row])) as f32;
            let is_covered =
                |head: &usize| agent.covers.iter().any(|it| key(it) == key(&heads[*head].name));
            let covers: Vec<_> = (1..heads.len()).filter(is_covered).collect();
            let is_open = |row: &usize| {
                marked.first().is_none_or(|any| any[*row])
                    && !covers.iter().any(|&head| marked[head][*row])
            };
            let scored =
                (0..rows.len()).filter(is_open).map(|row| (probability(row), truths[at][row]));
            let mut skill =
                Skill { name: agent.name.clone(), cases: cases(at), ..Skill::default() };
            if let Some(threshold) = bars::bar(scored.collect(), at > 0, &mut skill) {
                marked.push(
                    (0..rows.len())
                        .map(|row| is_open(&row) && probability(row) >= threshold)
                        .collect(),
                );
                let (name, meaning, agent) =
                    (agent.name.clone(), agent.high.clone(), agent.under.clone());
                let signs = training.signs(at, None);
                heads.push(SentenceHead {
                    name,
                    meaning,
                    agent,
                    covers,
                    signs,
                    weights,
                    threshold,
                });
            }
            skills.push(skill);
        }
        let (reading, languages) = (Shared::of(probes), options.languages.clone());
        let stored =
            Stored { format: FORMAT, reading, languages, terms: training.counts.terms, heads };
        let json = serde_json::to_string_pretty(&stored)
            .map_err(|error| Error::Probes(error.to_string()))?;
        Ok(FittedMarker {
            json: json + "\n",
            sentences: sentences.len(),
            skills,
            unknown: labelled.unknown,
        })
    }
}

struct Training<'a> {
    labelled: &'a Labelled,
    /// Standardised by `centre` and `scale`.
    states: Vec<Vec<f32>>,
    centre: Vec<f32>,
    scale: Vec<f32>,
    counts: Counts,
    ridge: f32,
}

impl<'a> Training<'a> {
    fn new(labelled: &'a Labelled, ridge: f32) -> Self {
        let sentences = &labelled.sentences;
        let total = sentences.iter().map(|it| it.tokens).sum::<usize>() as f32;
        let weighted = sentences.iter().map(|it| (it.state.as_slice(), it.tokens as f32 / total));
        let (centre, scale) = centre_and_scale(weighted, sentences[0].state.len());
        let standard = |state: &[f32]| {
            (0..state.len()).map(|at| (state[at] - centre[at]) * scale[at]).collect()
        };
        let states = sentences.iter().map(|it| standard(&it.state)).collect();
        let counts = Counts::new(&Vec::from_iter(sentences.iter().map(|it| it.terms.clone())));
        Self { labelled, states, centre, scale, counts, ridge }
    }

    /// A sign is a mean times the root of the n tokens. So the mean has the weight n, and the
    /// label over that root as its target.
    fn signs(&self, agent: usize, left_out: Option<usize>) -> Signs {
        let Labelled { sentences, truths, fold_of_sentence, .. } = self.labelled;
        let fitted = || (0..sentences.len()).filter(|&row| Some(fold_of_sentence[row]) != left_out);
        let total = fitted().map(|row| sentences[row].tokens).sum::<usize>() as f32;
        let usual =
            fitted().filter(|&row| truths[agent][row]).count() as f32 / fitted().count() as f32;
        let rows = fitted().map(|row| {
            let tokens = sentences[row].tokens as f32;
            (row, (f32::from(truths[agent][row]) - usual) / tokens.sqrt(), tokens / total)
        });
        let mut problem = Problem::default();
        rows.clone()
            .for_each(|(row, target, weight)| problem.add(&self.states[row], target, weight));
        let solution = problem.solve(self.ridge * self.centre.len() as f32 / 1000.0);
        let weights: Vec<f32> =
            solution.iter().zip(&self.scale).map(|(b, scale)| b * scale).collect();
        let words = self.counts.head(rows, WORD_RIDGE).0;
        Signs { state_bias: -dot(&weights, &self.centre), state_weights: Packed(weights), words }
    }

    fn out_of_fold(&self, agent: usize, folds: usize) -> Vec<[f32; 2]> {
        let signs: Vec<_> = (0..folds).map(|fold| self.signs(agent, Some(fold))).collect();
        let placed = self.labelled.sentences.iter().zip(&self.labelled.fold_of_sentence);
        placed.map(|(sentence, &fold)| signs[fold].of(sentence, &self.counts.terms)).collect()
    }
}
