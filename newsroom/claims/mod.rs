//! An article's claims, each with the grounds for its verdict, and its verdict as a whole.

mod claim;
mod headline;
mod holistic;
mod hybrid;
mod judged;
mod outline;
mod report;
mod source;
#[cfg(test)]
mod tests;
mod top;
mod worth;

use newsjury_agents::articles::Article;
use newsjury_agents::models::Model;
use newsjury_agents::{Progress, Writer};

pub use self::claim::{Claim, Status};
pub use self::headline::HeadlineCheck;
use self::hybrid::Hybrid;
pub use self::judged::{Analysis, Average, Review, Verdict};
use self::outline::{Case, Outline};
pub use self::report::{Method, Report};
pub(crate) use self::top::top_claim;
use super::archive::Matcher;
use super::config::Config;
use super::error::{Result, require};
use super::scorer::tried_writer;
use super::shipped;

const NO_ARCHIVE: &str =
    "No fact was looked up: `newsjury archive add` starts an archive of fact-checks.";

/// Lists articles' claims, and holds them against fact-checks and against the article itself.
pub struct Examiner {
    way: Way,
    matcher: Matcher,
}

enum Way {
    Hybrid { agents: Box<Hybrid>, judge: Option<Writer> },
    Holistic { writer: Writer, with_judge: bool },
}

impl Examiner {
    /// With no `method`, a model that is too small to write gets the hybrid one. `with_judge` has
    /// the model check each verdict in a second pass. Of `config`, the panel and readout do not count.
    pub fn new(config: &Config, method: Option<Method>, with_judge: bool) -> Result<Self> {
        let default = Model::default_name();
        let is_named = config.server.is_some() || config.model.is_some();
        let is_small = match (&config.server, &config.model, shipped::task("strength")) {
            (None, Some(name), Some(task)) => {
                task.fitted_for(Model::fetch(name)?.fingerprint())?.is_some()
            }
            _ => !is_named && default == Model::SMALL,
        };
        let way_out =
            "Use a larger one, or --method hybrid without --judge, --model and --endpoint";
        let writer = || tried_writer(config, default, way_out);
        let way = if method.map_or(is_small, |method| method == Method::Hybrid) {
            require!(
                is_small || with_judge || !is_named,
                Config,
                "the hybrid method has models of its own; leave out --model and --endpoint, or \
                 use --method holistic"
            );
            let judge = with_judge.then(writer).transpose()?;
            Way::Hybrid { agents: Box::new(Hybrid::new(config)?), judge }
        } else {
            Way::Holistic { writer: writer()?, with_judge }
        };
        Ok(Self { way, matcher: Matcher::new(config)? })
    }

    /// For the desk, where a removed article must leave no quotation behind.
    pub(crate) fn stop_caching(&mut self) {
        if let Way::Holistic { writer, .. } | Way::Hybrid { judge: Some(writer), .. } =
            &mut self.way
        {
            writer.stop_caching();
        }
    }

    /// One report per article, in order.
    pub fn examine(&mut self, articles: &[Article], progress: Progress) -> Result<Vec<Report>> {
        let (method, most_characters) = match self.way {
            Way::Hybrid { .. } => (Method::Hybrid, hybrid::MOST_CHARACTERS),
            Way::Holistic { .. } => (Method::Holistic, holistic::MOST_CHARACTERS),
        };
        let (mut cases, mut errors) = (Vec::new(), Vec::new());
        for article in articles {
            let outline = Outline::new(article, most_characters);
            errors.push(outline.as_ref().err().cloned());
            match outline {
                Ok(outline) => {
                    cases.push(Case { article, outline, matches: self.matcher.matches(article)? })
                }
                Err(_) => progress(false),
            }
        }
        let (mut judged, judge) = match &mut self.way {
            Way::Hybrid { agents, judge } => {
                let judged = cases.iter().map(|it| agents.judge(it).inspect(|_| progress(true)));
                (judged.map(|it| it.map(Ok)).collect::<Result<_>>()?, judge.as_mut())
            }
            Way::Holistic { writer, with_judge } => {
                (holistic::judge(writer, &mut cases, progress)?, with_judge.then_some(writer))
            }
        };
        let read = cases.iter().zip(&mut judged);
        let mut read: Vec<_> =
            read.filter_map(|(case, it)| Some((case, it.as_mut().ok()?))).collect();
        for (Case { outline, matches, .. }, judged) in &mut read {
            claim::settle(&mut judged.claims, matches.clone().unwrap_or_default(), outline);
            judged.is_cut |= outline.is_cut;
            let is_unsearched = matches.is_none() && !judged.claims.is_empty();
            judged.notes.extend(is_unsearched.then(|| NO_ARCHIVE.into()));
        }
        if let Some(writer) = judge {
            holistic::review(writer, read)?;
        }
        let mut judged = judged.into_iter();
        let report = |(article, error): (&Article, Option<String>)| {
            let judged = error.map(Err).or_else(|| judged.next())?;
            Some(Report::new(article.id.clone(), method, judged))
        };
        Ok(articles.iter().zip(errors).filter_map(report).collect())
    }
}
