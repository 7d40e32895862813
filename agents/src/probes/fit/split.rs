//! A sample's rows in folds and parts, and the heads that each leaves.

use std::collections::BTreeSet;

use super::heads::Training;
use super::sample::Sample;
use super::search::Settings;
use super::{Auc, folds};
use crate::error::{Error, Result};
use crate::panel::{FitOptions, Panel};
use crate::probes::head::Head;
use crate::probes::view::Features;
use crate::probes::words::WordHead;

pub(super) struct Split<'a> {
    sample: &'a Sample<'a>,
    panel: &'a Panel,
    pub fold_of_row: Vec<usize>,
    pub fold_names: Vec<String>,
    pub part_of_row: Vec<usize>,
    pub parts: usize,
    word_share: f32,
}

pub(super) struct Trial {
    pub fold_heads: Vec<Vec<Head>>,
    pub word_heads: Vec<WordHead>,
    pub aucs: Vec<Option<f64>>,
}

impl<'a> Split<'a> {
    pub fn new(sample: &'a Sample<'a>, options: &FitOptions, panel: &'a Panel) -> Result<Self> {
        let Sample { articles, openings, .. } = sample;
        let (file_of_row, files) = folds::files(articles);
        let (fold_of_row, fold_names): (_, Vec<String>) = match options.folds {
            Some(count) => (
                folds::stratified(articles, openings, count, options.is_grouped),
                (1..=count).map(|fold| format!("fold {fold}")).collect(),
            ),
            None => {
                (folds::by_file(articles, openings), files.iter().map(|&it| it.into()).collect())
            }
        };
        let (part_of_row, parts) = match options.separates_files {
            true => (file_of_row, files.len()),
            false => (vec![0; articles.len()], 1),
        };
        let word_share = options.word_share;
        let split = Self { sample, panel, fold_of_row, fold_names, part_of_row, parts, word_share };
        for (fold, name) in split.fold_names.iter().enumerate() {
            if let Some(part) = (0..parts).find(|&part| !split.has_all_labels(part, fold)) {
                let rows =
                    if parts > 1 { format!("rows of {}", files[part]) } else { "rows".into() };
                let all = if panel.labels().len() == 2 { "both" } else { "all" };
                return Err(Error::Probes(format!(
                    "without {name} the {rows} do not have {all} labels: there are too few different texts, groups or files"
                )));
            }
        }
        Ok(split)
    }

    fn is_fitted(&self, row: usize, part: usize, left_out: Option<usize>) -> bool {
        self.part_of_row[row] == part && Some(self.fold_of_row[row]) != left_out
    }

    fn has_all_labels(&self, part: usize, fold: usize) -> bool {
        let rows = (0..self.fold_of_row.len()).filter(|&row| self.is_fitted(row, part, Some(fold)));
        let labels: BTreeSet<_> = rows.map(|row| self.sample.articles[row].label).collect();
        labels.len() == self.panel.labels().len()
    }

    /// Per part, then per agent.
    pub fn heads(
        &self,
        features: &[Features],
        settings: &Settings,
        left_out: Option<usize>,
    ) -> Vec<Head> {
        let of_part = |part: usize| {
            Training::new(self.sample, features, settings, |row| {
                self.is_fitted(row, part, left_out)
            })
            .heads(settings.view.agents(self.panel))
        };
        (0..self.parts).flat_map(of_part).collect()
    }

    /// One for all parts, with the logit of every article.
    pub fn word_head(
        &self,
        settings: &Settings,
        left_out: Option<usize>,
    ) -> Option<(WordHead, Vec<f32>)> {
        let is_fitted = |row: usize| Some(self.fold_of_row[row]) != left_out;
        let counts = self.sample.counts.as_ref()?;
        Some(Training::new(self.sample, &[], settings, is_fitted).word_head(counts))
    }

    pub fn cross_validate(&self, settings: &Settings, auc: Auc) -> Trial {
        let features = self.sample.features(&settings.view);
        let agents = settings.view.agents(self.panel);
        let labels: BTreeSet<usize> = agents.iter().map(|agent| agent.label).collect();
        let fit_without = |fold: usize| {
            let heads = self.heads(&features, settings, Some(fold));
            let (word_head, by_words) = self.word_head(settings, Some(fold)).unzip();
            let rows = || (0..self.fold_of_row.len()).filter(|&row| self.fold_of_row[row] == fold);
            let auc_of = |&label: &usize| {
                let scored = rows().map(|row| {
                    let heads = &heads[self.part_of_row[row] * agents.len()..];
                    let its = (0..agents.len()).filter(|&agent| agents[agent].label == label);
                    let logits = its.map(|agent| {
                        let by_states = heads[agent].logit(&features[row], agent);
                        by_states
                            + by_words
                                .as_ref()
                                .map_or(0.0, |it| self.word_share * (it[row] - by_states))
                    });
                    (f64::from(logits.sum::<f32>()), self.sample.articles[row].label == Some(label))
                });
                let (scores, truth): (Vec<_>, Vec<_>) = scored.unzip();
                auc(&scores, &truth)
            };
            let aucs: Vec<f64> = labels.iter().filter_map(auc_of).collect();
            let mean = (!aucs.is_empty()).then(|| aucs.iter().sum::<f64>() / aucs.len() as f64);
            (heads, word_head, mean)
        };
        let (fold_heads, word_heads, aucs): (_, Vec<_>, _) =
            (0..self.fold_names.len()).map(fit_without).collect();
        Trial { fold_heads, word_heads: word_heads.into_iter().flatten().collect(), aucs }
    }
}
