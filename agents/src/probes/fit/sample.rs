//! The labelled articles and contrast texts of one fit, as the model read them.

use super::contrast::{Contrast, Version};
use crate::articles::Article;
use crate::error::{Result, Unscored};
use crate::models::Model;
use crate::panel::Panel;
use crate::probes::opening;
use crate::probes::view::{Features, View};
use crate::reading::{Progress, Reader, Reading, Resources};
use crate::readout::plan_states;

/// Bounds the sentence states that are in memory at once.
const BATCH: usize = 128;

pub(super) struct Sample<'a> {
    /// Those that could be read. Their readings come first, and then the contrast texts'.
    pub articles: Vec<&'a Article>,
    pub openings: Vec<String>,
    pub versions: Vec<Version>,
    pub width: usize,
    /// Why the first text that is left out could not be read.
    pub first_fault: Option<Unscored>,
    layers: Vec<usize>,
    /// Per text budget, then per text, then per layer and for the statistics.
    readings: Vec<(usize, Vec<Vec<Reading>>)>,
}

pub(super) struct Source<'a> {
    pub model: &'a Model,
    pub panel: &'a Panel,
    pub resources: &'a Resources,
    pub progress: Progress<'a>,
    pub with_statistics: bool,
}

impl<'a> Sample<'a> {
    pub fn read(
        source: &Source,
        labelled: &[&'a Article],
        contrast: &Contrast,
        layers: Vec<usize>,
        budgets: &[usize],
    ) -> Result<Self> {
        let texts: Vec<&Article> = labelled.iter().copied().chain(&contrast.articles).collect();
        let (mut readings, mut openings) = (Vec::new(), Vec::new());
        let mut is_usable = vec![true; texts.len()];
        let (mut states_per_reading, mut first_fault) = (2, None);
        for &budget in budgets {
            let (editor, request) =
                plan_states(source.panel, layers.clone(), budget, source.with_statistics)?;
            let mut reader = Reader::new(source.model, request, source.resources)?;
            states_per_reading = 2 + reader.prepared()?.frames.branches.len();
            let mut of_budget = Vec::new();
            openings.clear();
            for batch in texts.chunks(BATCH) {
                let passages: Vec<_> = batch.iter().map(|text| editor.passage(text)).collect();
                openings.extend(
                    passages
                        .iter()
                        .map(|passage| passage.as_ref().map(opening).unwrap_or_default()),
                );
                for outcome in reader.read(&passages, false, source.progress)? {
                    is_usable[of_budget.len()] &= outcome.is_ok();
                    first_fault = first_fault.or_else(|| outcome.as_ref().err().cloned());
                    of_budget.push(outcome.map_or(Vec::new(), |read| read.readings));
                }
            }
            readings.push((budget, of_budget));
        }
        let readings: Vec<_> =
            readings.into_iter().map(|(budget, all)| (budget, usable(all, &is_usable))).collect();
        let (of_articles, of_contrast) = is_usable.split_at(labelled.len());
        let any = readings.first().and_then(|(_, texts)| texts.first()?.first());
        Ok(Self {
            articles: usable(labelled.to_vec(), of_articles),
            openings: usable(openings, of_articles),
            versions: usable(contrast.versions.clone(), of_contrast),
            width: any.map_or(0, |reading| reading.values.len() / states_per_reading),
            first_fault,
            layers,
            readings,
        })
    }

    /// Whether the model gave every article the same states.
    pub fn is_constant(&self) -> bool {
        self.readings.iter().all(|(_, texts)| {
            let values =
                |row: usize| texts[row].iter().take(self.layers.len()).map(|it| &it.values);
            (1..self.articles.len()).all(|row| values(row).eq(values(0)))
        })
    }

    /// Of the articles, and then of the contrast texts.
    pub fn features(&self, view: &View) -> Vec<Features> {
        let texts = self.readings.iter().filter(|(budget, _)| *budget == view.max_tokens).take(1);
        let features = |readings: &Vec<Reading>| {
            let (states, statistics) = readings.split_at(self.layers.len());
            let wanted =
                states.iter().zip(&self.layers).filter(|(_, layer)| view.layers.contains(layer));
            view.features(wanted.map(|(reading, _)| reading).chain(statistics), self.width)
        };
        texts.flat_map(|(_, texts)| texts).map(features).collect()
    }
}

fn usable<T>(items: Vec<T>, is_usable: &[bool]) -> Vec<T> {
    items
        .into_iter()
        .zip(is_usable)
        .filter(|(_, is_usable)| **is_usable)
        .map(|(item, _)| item)
        .collect()
}
