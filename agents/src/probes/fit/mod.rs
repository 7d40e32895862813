//! Fits probes to labelled articles and contrast texts.

mod contrast;
mod folds;
mod heads;
mod marker;
mod ridge;
mod sample;
mod search;
mod split;
mod words;

use newsjury_models::{Outline, Progress, States};

pub use self::contrast::Contrast;
pub use self::marker::{FittedMarker, Skill};
use self::sample::{Sample, Source};
use self::split::Split;
use super::familiar::Familiar;
use super::parts::Parts;
use super::words::Words;
use super::{FORMAT, Probes, Stored};
use crate::articles::Article;
use crate::error::{Error, Result};
use crate::panel::{FitOptions, Panel};
use crate::reading::Resources;

/// Shared among the labels, each needing at least `LEAST_ROWS_PER_LABEL`.
const LEAST_ROWS: usize = 20;
const LEAST_ROWS_PER_LABEL: usize = 3;

/// Measures how well scores tell the rows that are `true` from the others: their AUC, or `None`
/// where all are alike. Metrics are the ensemble's, so pass `newsjury_ensemble::auc`.
pub type Auc = fn(&[f64], &[bool]) -> Option<f64>;

/// What [`Probes::fit`] made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fitted {
    /// The probes' file, for [`Probes::from_json`].
    pub json: String,
    /// The settings that were used, in words.
    pub settings: String,
    /// The labelled articles that could be read.
    pub rows: usize,
    /// For each fold that has two labels, its name and the AUC of the agents' mean on its rows.
    /// With more labels, it is the mean of each label's AUC against the rest.
    pub fold_aucs: Vec<(String, f64)>,
}

impl Probes {
    /// Fits one probe per agent. Unlabelled articles are left out. The probes remember which fold
    /// each article was in, and score it ever after with weights that never saw it.
    ///
    /// `progress` hears of each labelled article and contrast text once per text budget.
    pub fn fit(
        model: &dyn States,
        panel: &Panel,
        (articles, contrast): (&[Article], &Contrast),
        options: &FitOptions,
        auc: Auc,
        resources: &Resources,
        progress: Progress,
    ) -> Result<Fitted> {
        options.check()?;
        let labelled: Vec<_> = articles.iter().filter(|article| article.label.is_some()).collect();
        check_labels(&labelled, panel, "")?;
        if (options.passage_penalty.is_some() || options.word_share > 0.0)
            && panel.labels().len() > 2
        {
            return Err(Error::Probes(
                "a worst passage and word weights take a panel of two labels".into(),
            ));
        }
        if options.folds.is_none() && folds::files(&labelled).1.len() < 2 {
            return Err(Error::Probes("leaving one file out takes two files or more".into()));
        }
        let Outline { layers, is_encoder } = model.outline()?;
        let mut options = options.clone();
        if options.layers.is_empty() {
            // A decoder's later layers turn to predicting the next token, and an encoder's to its
            // own task.
            let eighths = if is_encoder { 6 } else { 3 };
            options.layers.push(vec![(layers * eighths / 8).max(1)]);
        }
        let has_statistics = panel.file.asked().len() < panel.file.agents.len();
        if has_statistics && is_encoder {
            tracing::info!("An encoder has no token statistics, so those agents are left out.");
        }
        let with_statistics = has_statistics && !is_encoder;
        options.layers = options.layers.into_iter().map(rising).collect();
        let source = Source { model, panel, resources, progress, is_encoder, with_statistics };
        let layers = rising(options.layers.concat());
        let sample = Sample::read(&source, &labelled, contrast, layers, &options)?;
        if let Some(fault) = &sample.first_fault {
            check_labels(
                &sample.articles,
                panel,
                &format!(" that could be read (in the first of the others, {fault})"),
            )?;
        }
        let split = Split::new(&sample, &options, panel)?;
        if sample.is_constant() {
            return Err(Error::Probes(
                "the model's states are constant, the same for every text, so there is nothing to \
                 fit; its weights may be damaged"
                    .into(),
            ));
        }

        let (settings, trial) = search::best(&options, with_statistics, |settings| {
            let trial = split.cross_validate(settings, auc);
            let aucs: Vec<f64> = trial.aucs.iter().flatten().copied().collect();
            (aucs.iter().sum::<f64>() / aucs.len().max(1) as f64, trial)
        });
        let features = sample.features(&settings.view);
        let words = split.word_head(&settings, None).zip(sample.counts.as_ref()).map(
            |((head, _), counts)| Words {
                share: options.word_share,
                terms: counts.terms.clone(),
                heads: trial.word_heads.into_iter().chain([head]).collect(),
            },
        );
        let stored = Stored {
            format: match settings.view.max_tokens {
                None => FORMAT,
                Some(_) => 1 + u32::from(with_statistics || split.parts > 1),
            },
            model_source: model.source().to_owned(),
            model_fingerprint: model.fingerprint().to_owned(),
            panel_name: panel.name().to_owned(),
            panel_fingerprint: panel.probe_fingerprint(),
            languages: options.languages,
            width: sample.width,
            heads: split.heads(&features, &settings, None),
            fold_heads: trial.fold_heads,
            fold_of_opening: sample.openings.iter().cloned().zip(split.fold_of_row).collect(),
            familiar: Familiar::fit(&features),
            parts: Parts::fit(&features, &split.part_of_row, split.parts),
            view: settings.view.clone(),
            words,
        };
        let named = split.fold_names.into_iter().zip(trial.aucs);
        Ok(Fitted {
            json: serde_json::to_string_pretty(&stored)
                .map_err(|error| Error::Probes(error.to_string()))?
                + "\n",
            settings: settings.to_string(),
            rows: sample.articles.len(),
            fold_aucs: named.filter_map(|(name, auc)| Some((name, auc?))).collect(),
        })
    }
}

fn rising(mut layers: Vec<usize>) -> Vec<usize> {
    layers.sort_unstable();
    layers.dedup();
    layers
}

fn check_labels(articles: &[&Article], panel: &Panel, which: &str) -> Result<()> {
    let least = (LEAST_ROWS / panel.labels().len()).max(LEAST_ROWS_PER_LABEL);
    for (label, name) in panel.labels().iter().enumerate() {
        let count = articles.iter().filter(|article| article.label == Some(label)).count();
        if count < least {
            return Err(Error::Probes(format!(
                "there are {count} rows labelled {name}{which}, and fitting takes at least \
                 {least} of each label"
            )));
        }
    }
    Ok(())
}
