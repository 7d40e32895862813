//! One readout, timed as `agents extract` runs it: from articles to scores, with its cache written.

use std::time::{Duration, Instant};

use newsjury_agents::articles::Article;
use newsjury_agents::models::{Gpu, Model, States};
use newsjury_agents::{self as agents, Unscored};
use newsjury_ensemble::auc;
use serde::Serialize;
use tempfile::TempDir;

use super::memory::Peak;
use super::texts;
use crate::newsroom::config::Config;
use crate::newsroom::error::{Result, require};
use crate::newsroom::plan::Plan;
use crate::newsroom::room::batches;
use crate::newsroom::scorer::{Scored, Scorer};

/// The most articles that a CPU reads side by side.
const MOST_AT_ONCE: usize = 8;
/// Rounds of so many articles load a GPU's kernels and grow its buffers, until one takes a second.
const GPU_WARM_UP: [usize; 4] = [1, 4, 16, 64];

#[derive(Default, Serialize)]
pub(crate) struct Speed {
    pub readout: String,
    /// `None` for the cues.
    pub model: Option<String>,
    /// Those that were read. Empty and repeated ones cost nothing, and do not count.
    pub articles: usize,
    pub unscored: usize,
    /// Those of which only the start was read.
    pub cut: usize,
    /// Those of the prompts. What the model writes takes time, but is not counted.
    pub tokens: usize,
    pub seconds: f64,
    pub articles_per_second: f64,
    pub tokens_per_second: f64,
    pub load_seconds: f64,
    #[serde(flatten)]
    pub peak: Peak,
    /// Of the agents' mean score, where the articles that were read have both of two labels.
    pub auc: Option<f64>,
    /// How many articles it was given.
    #[serde(skip)]
    pub offered: usize,
    #[serde(skip)]
    pub last_layer: Option<usize>,
    #[serde(skip)]
    pub is_encoder: bool,
    #[serde(skip)]
    labelled: (Vec<f64>, Vec<bool>),
}

/// The plan with an empty cache, which lasts as long as the folder.
pub(super) fn uncached(config: &Config) -> Result<(Plan, TempDir)> {
    let (folder, mut config) = (tempfile::tempdir()?, config.clone());
    config.resources.cache = folder.path().to_owned();
    Ok((Plan::new(&config)?, folder))
}

/// In the batches of `agents extract`.
pub(super) fn score(scorer: &mut Scorer, articles: Vec<Article>) -> Result<Vec<Scored>> {
    let mut scored = Vec::new();
    for batch in batches(articles.into_iter().map(Ok), false) {
        scored.extend(scorer.score(batch?, false, &|_| {})?);
    }
    Ok(scored)
}

impl Speed {
    /// Reads articles for about `period`, and at least a few.
    pub(super) fn of(
        config: &Config,
        mut articles: impl Iterator<Item = Article>,
        period: Duration,
    ) -> Result<Self> {
        let (plan, _cache) = uncached(config)?;
        let mut scorer = Scorer::untried(plan, Model::SMALL)?;
        let mut speed = Self::loaded(&mut scorer)?;
        let cores = config.resources.threads.get().min(MOST_AT_ONCE);
        let step = if Gpu::in_use().is_some() { 1 } else { cores };
        let mut count = warm_up(&mut scorer, step)?;
        while count > 0 {
            let round = Vec::from_iter(articles.by_ref().take(count));
            let (is_last, started) = (round.len() < count, Instant::now());
            let scored = score(&mut scorer, round)?;
            speed.seconds += started.elapsed().as_secs_f64();
            speed.peak.update();
            scored.iter().try_for_each(|scored| speed.add(scored, &mut scorer))?;
            // As many as the time that is left should take, for every core alike.
            let left = speed.offered as f64 * (period.as_secs_f64() / speed.seconds - 1.0);
            let steps = if speed.articles == 0 { 1.0 } else { (left / step as f64).round() };
            count = if is_last { 0 } else { step.saturating_mul(steps as usize) };
        }
        require!(speed.articles > 0, Rows, "no article has any text to read");
        speed.articles_per_second = speed.articles as f64 / speed.seconds;
        speed.tokens_per_second = speed.tokens as f64 / speed.seconds;
        let has_two_labels = scorer.plan.panel.labels().len() == 2;
        speed.auc = auc(&speed.labelled.0, &speed.labelled.1).filter(|_| has_two_labels);
        let Self { readout, articles, seconds, tokens, .. } = &speed;
        tracing::info!("{readout} read {articles} articles, {tokens} tokens, in {seconds:.1} s.");
        Ok(speed)
    }

    fn loaded(scorer: &mut Scorer) -> Result<Self> {
        let model = scorer.jury.is_some().then(|| scorer.model().to_owned());
        let readout = scorer.identity.readout.clone();
        let mut speed = Self { readout, model, peak: Peak::from_now(), ..Self::default() };
        if let Some((jury, model)) = scorer.jury.as_mut().zip(speed.model.as_deref()) {
            let started = Instant::now();
            // Counting tokens loads the model.
            jury.prompts(&texts::short(0))?.ok();
            speed.load_seconds = started.elapsed().as_secs_f64();
            speed.last_layer = jury.last_layer();
            let outline = Model::fetch(model)?.outline().map_err(agents::Error::from)?;
            speed.is_encoder = outline.is_encoder;
        }
        Ok(speed)
    }

    fn add(&mut self, scored: &Scored, scorer: &mut Scorer) -> Result<()> {
        let tokens = match (&scored.assessment, &mut scorer.jury) {
            (Ok(Some(assessment)), _) => {
                self.cut += usize::from(assessment.is_cut);
                if let Some(label) = scored.article.label {
                    let mean =
                        assessment.scores.iter().sum::<f64>() / assessment.scores.len() as f64;
                    self.labelled.0.push(mean);
                    self.labelled.1.push(label == 1);
                }
                assessment.computed_tokens
            }
            // The model has done its work on these too.
            (Err(Unscored::OffList(_) | Unscored::NotFinite), Some(jury)) => {
                let windows = jury.prompts(&scored.article)?.unwrap_or_default();
                windows.iter().map(|prompts| prompts.computed_tokens).sum()
            }
            _ => 0,
        };
        self.offered += 1;
        self.articles += usize::from(tokens > 0 || matches!(scored.assessment, Ok(None)));
        self.unscored += usize::from(scored.assessment.is_err());
        self.tokens += tokens;
        Ok(())
    }
}

/// Starts the sessions before the clock. Gives the size of a round that does not take long.
fn warm_up(scorer: &mut Scorer, step: usize) -> Result<usize> {
    score(scorer, (0..step).map(texts::short).collect())?;
    let (mut size, mut articles) = (step, texts::made_up(texts::WARM_UP_SEED));
    for count in GPU_WARM_UP.into_iter().filter(|_| Gpu::in_use().is_some()) {
        let started = Instant::now();
        score(scorer, articles.by_ref().take(count).collect())?;
        size = count;
        if started.elapsed().as_secs() > 0 {
            break;
        }
    }
    Ok(size)
}
