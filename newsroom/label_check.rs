//! Holds labels that were read by convention, such as 0 and 1, against the shipped agents.
//!
//! A sample of each label is scored ahead of the other rows, since a file may be sorted by label.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::mem::take;

use newsjury_agents::articles::Article;
use newsjury_ensemble::contradicts;

use super::error::{Error, Result};
use super::named::split_identity;
use super::printable::printable;
use super::scorer::{Scored, Scorer};
use super::shipped;

/// Of each label, from each file: corpora differ in their conventions.
const ROWS_A_FILE: usize = 50;
/// Of each label. Every look at the sample is a small chance of a false alarm.
const MOST_ROWS: usize = 500;

#[derive(Default)]
pub(crate) struct LabelCheck {
    /// By label, then by file.
    counts: [HashMap<String, usize>; 2],
    texts: HashSet<String>,
    waiting: Vec<Article>,
    /// Each with its mean score. The agents of every shipped panel speak for its second label.
    sample: Vec<(Article, f64)>,
    /// The tokens of each article that the model read for the sample.
    pub(crate) computed: Vec<usize>,
}

impl LabelCheck {
    /// Takes the article into the sample if that has room, and judges the sample as it fills.
    pub(crate) fn add(&mut self, article: &Article, scorer: &mut Scorer) -> Result<()> {
        let Some(label) = article.label.filter(|_| article.label_by_convention.is_some()) else {
            return Ok(());
        };
        let counts = &mut self.counts[label];
        if counts.get(&article.source).is_none_or(|&count| count < ROWS_A_FILE)
            && counts.values().sum::<usize>() < MOST_ROWS
            && self.texts.insert(article.text_hash())
        {
            *counts.entry(article.source.clone()).or_default() += 1;
            self.waiting.push(article.clone());
        }
        if self.waiting.len() == 2 * ROWS_A_FILE { self.judge(scorer) } else { Ok(()) }
    }

    /// Judges what has been added. It does nothing unless the scorer has shipped probes.
    pub(crate) fn judge(&mut self, scorer: &mut Scorer) -> Result<()> {
        let articles = take(&mut self.waiting);
        let probes = split_identity(&scorer.identity.probes).0;
        if articles.is_empty() || shipped::fitted(probes).is_none() {
            return Ok(());
        }
        for Scored { article, cues, assessment } in scorer.score(articles, false, &|_| {})? {
            let Ok(Some(assessment)) = assessment else { continue };
            self.computed.extend(Some(assessment.computed_tokens).filter(|&tokens| tokens > 0));
            if scorer.languages.contains(&cues.language) {
                let scores = assessment.scores;
                self.sample.push((article, scores.iter().sum::<f64>() / scores.len() as f64));
            }
        }
        // All files together too, since each may hold one label only.
        let files: BTreeSet<_> = self.sample.iter().map(|(it, _)| Some(&it.source)).collect();
        for file in [None].into_iter().chain(files) {
            self.judge_file(file, scorer.plan.panel.labels())?;
        }
        Ok(())
    }

    fn judge_file(&self, file: Option<&String>, labels: &[String]) -> Result<()> {
        let rows = self.sample.iter().filter(|(it, _)| file.is_none_or(|file| *file == it.source));
        let (scores, is_positive): (Vec<_>, Vec<_>) =
            rows.clone().map(|(article, score)| (*score, article.label == Some(1))).unzip();
        if !contradicts(&scores, &is_positive) {
            return Ok(());
        }
        let values: BTreeSet<_> =
            rows.filter_map(|(it, _)| it.label_by_convention.as_ref().zip(it.label)).collect();
        let map = |flip: usize| {
            let pairs =
                values.iter().map(|(value, label)| format!("{value}={}", labels[label ^ flip]));
            pairs.collect::<Vec<_>>().join(",")
        };
        let (read, opposite) = (map(0), map(1));
        let (place, reach) = match file {
            Some(file) => (
                format!(" of {}", printable(file)),
                ". The flag holds for every file, so if the others are right, write the labels' \
                 names into this one",
            ),
            None => Default::default(),
        };
        Err(Error::Rows(format!(
            "the labels{place} seem to be the wrong way round: they were read as {read}, and on {} \
             rows the shipped agents clearly find the opposite. Add --label-map {opposite}, or \
             give the reading above with that flag if it is right{reach}",
            scores.len()
        )))
    }
}
