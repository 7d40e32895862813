//! Whether two devices come to the same scores and verdicts.

use std::num::NonZero;

use newsjury_agents::articles::Article;
use newsjury_agents::models::Model;
use serde::{Deserialize, Serialize};

use super::speed::{score, uncached};
use crate::newsroom::checker::Checker;
use crate::newsroom::config::{Config, Readout};
use crate::newsroom::error::Result;
use crate::newsroom::room::batches;
use crate::newsroom::scorer::{Scored, Scorer};

/// All that another process needs to judge the same articles in the same way.
#[derive(Serialize, Deserialize)]
pub(crate) struct Inquiry {
    panel: Option<String>,
    model: Option<String>,
    probes: Option<String>,
    readout: Option<String>,
    threads: NonZero<usize>,
    /// Each one's title and text.
    articles: Vec<[String; 2]>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Opinion {
    /// That of `newsjury check` where an ensemble ships, and otherwise the label that the scores
    /// lean to.
    verdict: Option<String>,
    /// Empty for an article that has none.
    scores: Vec<f64>,
}

#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Agreement {
    /// Those that either device scored.
    pub articles: usize,
    pub equal_verdicts: usize,
    pub mean_score_difference: f64,
    pub largest_score_difference: f64,
}

impl Inquiry {
    pub(super) fn new(config: &Config, articles: &[Article]) -> Self {
        let Config { panel, model, probes, readout, resources, .. } = config.clone();
        let readout = readout.map(|readout| readout.name().to_owned());
        let articles = articles.iter().map(|it| [it.title.clone(), it.text.clone()]).collect();
        Self { panel, model, probes, readout, threads: resources.threads, articles }
    }

    /// On this process's device.
    pub(crate) fn answer(&self) -> Result<Vec<Opinion>> {
        let (panel, model, probes) = (self.panel.clone(), self.model.clone(), self.probes.clone());
        let readout = self.readout.as_deref().and_then(Readout::named);
        let mut config = Config { panel, model, probes, readout, ..Config::default() };
        config.resources.threads = self.threads;
        let (plan, _cache) = uncached(&config)?;
        let panel = plan.panel.clone();
        let opinion = |scored: Scored| {
            let scores = scored.assessment.ok().flatten().map(|it| it.scores);
            let verdict = scores.as_ref().map(|it| panel.labels()[panel.leaning(it)].clone());
            Opinion { verdict, scores: scores.unwrap_or_default() }
        };
        let articles = self.articles.iter().map(|[title, text]| Article::new(title, text));
        if readout != Some(Readout::Probe) {
            let mut scorer = Scorer::untried(plan, Model::SMALL)?;
            return Ok(score(&mut scorer, articles.collect())?.into_iter().map(opinion).collect());
        }
        let (mut checker, mut opinions) = (Checker::new(plan)?, Vec::new());
        for batch in batches(articles.map(Ok), false) {
            for (finding, scored) in checker.assess(batch?, false, None, &|_| {})? {
                let own = opinion(scored);
                let verdict = checker.ensemble().map_or(own.verdict, |_| finding.verdict);
                opinions.push(Opinion { verdict, scores: own.scores });
            }
        }
        Ok(opinions)
    }
}

impl Agreement {
    pub(super) fn of(ours: &[Opinion], theirs: &[Opinion]) -> Self {
        let is_scored = |(a, b): &(&Opinion, &Opinion)| a.scores.len() + b.scores.len() > 0;
        let pairs = ours.iter().zip(theirs).filter(is_scored);
        let agrees = |(a, b): &(&Opinion, &Opinion)| {
            a.verdict == b.verdict && a.scores.len() == b.scores.len()
        };
        let scores = pairs.clone().flat_map(|(a, b)| a.scores.iter().zip(&b.scores));
        let gaps = Vec::from_iter(scores.map(|(a, b)| (a - b).abs()));
        Self {
            articles: pairs.clone().count(),
            equal_verdicts: pairs.filter(agrees).count(),
            mean_score_difference: gaps.iter().sum::<f64>() / gaps.len().max(1) as f64,
            largest_score_difference: gaps.iter().copied().fold(0.0, f64::max),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_article_that_only_one_device_scores_is_a_disagreement() {
        let opinion = |verdict: Option<&str>, scores: &[f64]| Opinion {
            verdict: verdict.map(String::from),
            scores: scores.to_vec(),
        };
        let (real, fake) = (Some("real"), Some("fake"));
        let gpu = [(real, &[0.25][..]), (fake, &[0.75]), (None, &[]), (None, &[])];
        let cpu = [(real, &[0.25][..]), (real, &[0.25]), (None, &[0.5]), (None, &[])];
        let [gpu, cpu] =
            [gpu, cpu].map(|all| all.map(|(verdict, scores)| opinion(verdict, scores)));
        let expected = Agreement {
            articles: 3,
            equal_verdicts: 1,
            mean_score_difference: 0.25,
            largest_score_difference: 0.5,
        };
        assert_eq!(Agreement::of(&gpu, &cpu), expected);
    }
}
