//! Six fields for every article, with no labels: veracity, type, target, confidence, harm, and
//! whether it needs a fact-check.

mod chooser;
mod fields;
mod rules;
mod typist;
mod veracity;

use newsjury_agents::Progress;
use newsjury_agents::articles::Article;
use newsjury_agents::models::Model;
pub use newsjury_ensemble::FeatureSet;

use self::chooser::Chooser;
pub use self::fields::{Manipulation, Row, Traits, Veracity, write_long, write_wide};
use self::rules::Cuts;
use self::typist::Typist;
use super::error::{Result, require};
use super::room::{Newsroom, Request, batches};
use super::scorer::tried_writer;

/// Fewer rows have no steady quantiles.
const STEADY_ROWS: usize = 20;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// With one, the rows are ranked against each other, and this share of them is fake. Without,
    /// no field of a row depends on any other row.
    pub prior: Option<f64>,
    /// What is summed for that ranking.
    pub features: Option<FeatureSet>,
    /// Whether a generating model chooses type, target and harm. By default it does if its answers
    /// are read.
    pub by_model: Option<bool>,
}

/// One row per article, in order. It goes through `articles` twice, so as not to hold their texts.
pub fn triage<Articles: Iterator<Item = Result<Article>>>(
    newsroom: &mut Newsroom,
    Options { prior, features, by_model }: Options,
    articles: impl Fn() -> Articles,
    progress: Progress,
) -> Result<Vec<Row>> {
    require!(newsroom.plan.is_news(), Config, "triage takes a panel with the labels real and fake");
    require!(
        newsroom.has_ensemble()? || prior.is_some(),
        Config,
        "no ensemble ships for this model and readout, so rows can only be ranked against each \
         other; give the share that you expect to be fake with --prior, or use --ensemble"
    );
    let mut writer = if by_model == Some(false) { None } else { newsroom.writer()? };
    if by_model == Some(true) && writer.is_none() {
        let config = &newsroom.plan.config;
        writer = Some(tried_writer(config, Model::default_name(), "Use --fields rules")?);
    }
    let request = Request { reads_all: prior.is_some(), ..Request::default() };
    let (mut judged, mut cuts) = (Vec::new(), Cuts::USUAL);
    for batch in batches(articles(), false) {
        judged.extend(newsroom.assess(batch?, request, progress)?.into_iter().map(veracity::alone));
    }
    if let Some(prior) = prior {
        veracity::rank(newsroom, &mut judged, prior, features)?;
        let ranked = judged.iter().filter(|row| row.veracity.is_fake().is_some());
        let rates = Vec::from_iter(ranked.map(|row| row.rates).filter(|it| it.is_counted()));
        cuts = if rates.len() < STEADY_ROWS { cuts } else { Cuts::among(&rates) };
    }
    judged.iter_mut().for_each(veracity::heed_fact_checks);
    let mut typist = Typist::new(cuts, writer.map(Chooser::new), &newsroom.plan.config);
    let (mut judged, mut rows) = (judged.into_iter(), Vec::new());
    for batch in batches(articles(), false) {
        rows.extend(typist.describe(batch?.into_iter().zip(judged.by_ref()).collect(), progress)?);
    }
    Ok(rows)
}
