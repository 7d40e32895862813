//! An article's claims, and its verdict as a whole.

mod holistic;
mod hybrid;
mod judged;
mod outline;
mod report;
mod summary;

use newsjury_agents::articles::Article;
use newsjury_agents::models::Model;
use newsjury_agents::{Progress, Writer};

use self::hybrid::Hybrid;
pub use self::judged::{Analysis, Average, Claim, Review, Support, Verdict};
use self::outline::Outline;
pub use self::report::{Method, Report};
use super::config::Config;
use super::error::{Result, require};
use super::scorer::tried_writer;
use super::shipped;

/// Lists articles' claims, and judges whether they bear out each article's conclusion.
pub struct Examiner(Way);

enum Way {
    Hybrid { agents: Box<Hybrid>, judge: Option<Writer> },
    Holistic { writer: Writer, with_judge: bool },
}

impl Examiner {
    /// With no `method`, a model that ships with the hybrid method's agents gets that. `with_judge` has
    /// the model check each verdict in a second pass. Of `config`, the panel and readout do not count.
    pub fn new(config: &Config, method: Option<Method>, with_judge: bool) -> Result<Self> {
        let default = match method {
            Some(Method::Hybrid) => Model::SMALL,
            _ => Model::default_name(),
        };
        let mut hybrid = None;
        if method != Some(Method::Holistic) && config.server.is_none() {
            let local = Model::fetch(config.model.as_deref().unwrap_or(default))?;
            let fitted = shipped::task("strength").map(|task| task.fitted_for(local.fingerprint()));
            let is_fitted = fitted.transpose()?.flatten().is_some();
            hybrid = is_fitted.then(|| Hybrid::new(config, local.source())).transpose()?;
        }
        require!(
            hybrid.is_some() || method != Some(Method::Hybrid),
            Config,
            "the hybrid method's agents are fitted for {default} on this machine; leave out \
             --model and --endpoint, or use --method holistic"
        );
        let way_out =
            "Use a larger one, or --method hybrid without --judge, --model and --endpoint";
        let writer = || tried_writer(config, default, way_out);
        Ok(Self(match hybrid.map(Box::new) {
            Some(agents) => Way::Hybrid { agents, judge: with_judge.then(writer).transpose()? },
            None => Way::Holistic { writer: writer()?, with_judge },
        }))
    }

    /// For the desk, where a removed article must leave no quotation behind.
    pub(crate) fn stop_caching(&mut self) {
        if let Way::Holistic { writer, .. } | Way::Hybrid { judge: Some(writer), .. } = &mut self.0
        {
            writer.stop_caching();
        }
    }

    /// One report per article, in order.
    pub fn examine(&mut self, articles: &[Article], progress: Progress) -> Result<Vec<Report>> {
        let (method, most_characters) = match self.0 {
            Way::Hybrid { .. } => (Method::Hybrid, hybrid::MOST_CHARACTERS),
            Way::Holistic { .. } => (Method::Holistic, holistic::MOST_CHARACTERS),
        };
        let outlines: Vec<_> =
            articles.iter().map(|it| Outline::new(it, most_characters)).collect();
        let readable: Vec<_> = outlines.iter().flatten().collect();
        (readable.len()..articles.len()).for_each(|_| progress(false));
        let (mut judged, judge) = match &mut self.0 {
            Way::Hybrid { agents, judge } => (agents.judge(&readable, progress)?, judge.as_mut()),
            Way::Holistic { writer, with_judge } => {
                (holistic::judge(writer, &readable, progress)?, with_judge.then_some(writer))
            }
        };
        if let Some(writer) = judge {
            let cases = readable.iter().zip(&mut judged);
            let cases =
                cases.filter_map(|(&outline, judged)| Some((outline, judged.as_mut().ok()?)));
            holistic::review(writer, cases.collect())?;
        }
        let mut judged = judged.into_iter();
        let report = |(article, outline): (&Article, Result<Outline, String>)| {
            let judged = outline.map_or_else(|reason| Some(Err(reason)), |_| judged.next())?;
            Some(Report::new(article.id.clone(), method, judged))
        };
        Ok(articles.iter().zip(outlines).filter_map(report).collect())
    }
}
