//! Fits probes to labelled articles and contrast texts.

mod contrast;
mod folds;
mod heads;
mod options;
mod ridge;
mod sample;
mod search;

pub use self::contrast::Contrast;
use self::heads::Training;
pub use self::options::FitOptions;
pub(super) use self::options::MAX_WEIGHT;
use self::sample::{Sample, Source};
use self::search::{Settings, auc};
use super::familiar::Familiar;
use super::head::Head;
use super::{FORMAT, Probes, Stored};
use crate::articles::Article;
use crate::engine::llama::Weights;
use crate::error::{Error, Result};
use crate::models::Model;
use crate::panel::Panel;
use crate::reading::{Progress, Resources};

const LEAST_ROWS_PER_LABEL: usize = 10;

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
    /// For each fold that has both labels, its name and the AUC of the agents' mean on its rows.
    pub fold_aucs: Vec<(String, f64)>,
}

struct Trial {
    fold_heads: Vec<Vec<Head>>,
    aucs: Vec<Option<f64>>,
}

impl Probes {
    /// Fits one probe per agent. Unlabelled articles are left out. The probes remember which fold
    /// each article was in, and score it ever after with weights that never saw it.
    ///
    /// `progress` hears of each labelled article and contrast text once per text budget.
    pub fn fit(
        model: &Model,
        panel: &Panel,
        (articles, contrast): (&[Article], &Contrast),
        options: &FitOptions,
        resources: &Resources,
        progress: Progress,
    ) -> Result<Fitted> {
        options.check()?;
        let labelled: Vec<_> = articles.iter().filter(|article| article.label.is_some()).collect();
        check_labels(&labelled, panel, "")?;
        if options.folds.is_none() && folds::files(&labelled).1.len() < 2 {
            return Err(Error::Probes("leaving one file out takes two files or more".into()));
        }
        let mut options = options.clone();
        if options.layers.is_empty() {
            options.layers.push(usual_layers(model)?);
        }
        options.layers = options.layers.into_iter().map(rising).collect();
        let source = Source { model, panel, resources, progress };
        let layers = rising(options.layers.concat());
        let sample = Sample::read(&source, &labelled, contrast, layers, &options.max_tokens)?;
        check_labels(&sample.articles, panel, " that could be read")?;
        let (fold_of_row, fold_names) = split(&sample, &options)?;

        let agents = panel.file.agents.len();
        let (settings, trial) = search::best(&options, |settings| {
            let trial = cross_validate(&sample, settings, agents, &fold_of_row, fold_names.len());
            let aucs: Vec<f64> = trial.aucs.iter().flatten().copied().collect();
            (aucs.iter().sum::<f64>() / aucs.len().max(1) as f64, trial)
        });
        let features = sample.features(&settings.view);
        let stored = Stored {
            format: FORMAT,
            model_source: model.source().to_owned(),
            model_fingerprint: model.fingerprint().to_owned(),
            panel_name: panel.name().to_owned(),
            panel_fingerprint: panel.probe_fingerprint(),
            languages: options.languages,
            width: sample.width,
            heads: Training::new(&sample, &features, &settings, |_| true).heads(agents),
            fold_heads: trial.fold_heads,
            fold_of_opening: sample.openings.iter().cloned().zip(fold_of_row).collect(),
            familiar: Familiar::fit(&features),
            view: settings.view.clone(),
        };
        let named = fold_names.into_iter().zip(trial.aucs);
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

/// A decoder's later layers turn to predicting the next token, and an encoder's to its own task.
fn usual_layers(model: &Model) -> Result<Vec<usize>> {
    let weights = Weights::load(model.path())?;
    let eighths = if weights.is_encoder() { 6 } else { 3 };
    Ok(vec![(weights.layer_count() * eighths / 8).max(1)])
}

fn check_labels(articles: &[&Article], panel: &Panel, which: &str) -> Result<()> {
    for (label, name) in panel.labels().iter().enumerate() {
        let count = articles.iter().filter(|article| article.label == Some(label)).count();
        if count < LEAST_ROWS_PER_LABEL {
            return Err(Error::Probes(format!(
                "there are {count} rows labelled {name}{which}, and fitting takes at least \
                 {LEAST_ROWS_PER_LABEL} of each label"
            )));
        }
    }
    Ok(())
}

/// Each row's fold, and the folds' names.
fn split(sample: &Sample, options: &FitOptions) -> Result<(Vec<usize>, Vec<String>)> {
    let Sample { articles, openings, .. } = sample;
    let (fold_of_row, names): (_, Vec<String>) = match options.folds {
        Some(count) => (
            folds::stratified(articles, openings, count, options.is_grouped),
            (1..=count).map(|fold| format!("fold {fold}")).collect(),
        ),
        None => (
            folds::by_file(articles, openings),
            folds::files(articles).1.into_iter().map(String::from).collect(),
        ),
    };
    for (fold, name) in names.iter().enumerate() {
        let others = articles.iter().zip(&fold_of_row).filter(|(_, other)| **other != fold);
        if !(0..2).all(|label| others.clone().any(|(article, _)| article.label == Some(label))) {
            return Err(Error::Probes(format!(
                "without {name} the rows do not have both labels: there are too few different texts, groups or files"
            )));
        }
    }
    Ok((fold_of_row, names))
}

fn cross_validate(
    sample: &Sample,
    settings: &Settings,
    agents: usize,
    fold_of_row: &[usize],
    folds: usize,
) -> Trial {
    let features = sample.features(&settings.view);
    let fit_without = |fold: usize| {
        let heads = Training::new(sample, &features, settings, |row| fold_of_row[row] != fold)
            .heads(agents);
        let scored = (0..fold_of_row.len()).filter(|&row| fold_of_row[row] == fold).map(|row| {
            let logits =
                heads.iter().enumerate().map(|(agent, head)| head.logit(&features[row], agent));
            (logits.sum(), sample.articles[row].label == Some(1))
        });
        let auc = auc(scored);
        (heads, auc)
    };
    let (fold_heads, aucs) = (0..folds).map(fit_without).unzip();
    Trial { fold_heads, aucs }
}
