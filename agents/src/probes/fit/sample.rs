//! The labelled articles and contrast texts of one fit, as the model read them.

use newsjury_models::{Layers, Progress, Reading, States};
use newsjury_text::Extent;

use super::contrast::{Contrast, Version};
use super::words::Counts;
use crate::articles::Article;
use crate::error::{Result, Unscored};
use crate::panel::{FitOptions, Panel};
use crate::probes::opening;
use crate::probes::view::{Features, View, merged};
use crate::probes::words::terms;
use crate::reading::{Reader, Resources};

pub(super) struct Sample<'a> {
    /// Those that could be read. Their readings come first, and then the contrast texts'.
    pub articles: Vec<&'a Article>,
    pub openings: Vec<String>,
    /// Those of each article, where word weights are wanted.
    pub counts: Option<Counts>,
    pub versions: Vec<Version>,
    pub width: usize,
    /// Why the first text that is left out could not be read.
    pub first_fault: Option<Unscored>,
    layers: Vec<usize>,
    /// Per text budget, then per text, then per layer and for the statistics.
    readings: Vec<(Option<usize>, Vec<Vec<Reading>>)>,
}

pub(super) struct Source<'a> {
    pub model: &'a dyn States,
    pub panel: &'a Panel,
    pub resources: &'a Resources,
    pub progress: Progress<'a>,
    pub is_encoder: bool,
    pub with_statistics: bool,
}

impl<'a> Sample<'a> {
    pub fn read(
        source: &Source,
        labelled: &[&'a Article],
        contrast: &Contrast,
        layers: Vec<usize>,
        options: &FitOptions,
    ) -> Result<Self> {
        let texts: Vec<&Article> = labelled.iter().copied().chain(&contrast.articles).collect();
        let (mut readings, mut openings) = (Vec::new(), vec![String::new(); texts.len()]);
        let mut is_usable = vec![true; texts.len()];
        let Source { model, panel, resources, progress, is_encoder, with_statistics } = *source;
        let states_per_reading = 2 + if is_encoder { 0 } else { panel.file.asked().len() };
        let (mut first_fault, mut wording) = (None, vec![Vec::new(); texts.len()]);
        let has_words = options.word_share > 0.0;
        for budget in options.budgets() {
            let whole = Extent::Whole { ignores_case: options.ignores_case };
            let extent = budget.map_or(whole, Extent::Start);
            let wanted = Layers { numbers: layers.clone(), with_statistics };
            let mut reader = Reader::of_states(model, panel, wanted, extent, resources)?;
            let mut of_budget = Vec::new();
            for batch in reader.batches_of(texts.iter().copied()) {
                for (passage, outcome) in batch.iter().zip(reader.read(&batch, false, progress)?) {
                    let row = of_budget.len();
                    of_budget.push(match outcome {
                        Ok(read) => {
                            openings[row] = passage.as_ref().map(opening).unwrap_or_default();
                            let sentences =
                                passage.iter().filter(|_| has_words).flat_map(|it| &it.sentences);
                            wording[row] = sentences.flat_map(|it| terms(&it.text)).collect();
                            merged(&read)
                        }
                        Err(fault) => {
                            is_usable[row] = false;
                            first_fault.get_or_insert(fault);
                            Vec::new()
                        }
                    });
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
            counts: has_words.then(|| Counts::new(&usable(wording, of_articles))),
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
