//! One model with its ensemble: articles in, findings out.

mod finding;
mod grounds;
mod judge;
mod review;

use anyhow::{Result, ensure};
use newsjury_agents::articles::Article;
use newsjury_agents::cues::Cues;
use newsjury_agents::fingerprint;
use newsjury_ensemble::{Ensemble, Identity};

pub(crate) use self::finding::{Finding, Keyed};
use self::grounds::Grounds;
pub(crate) use self::grounds::Outline;
use self::judge::Judge;
pub(crate) use self::judge::rounded;
pub(crate) use self::review::Reason;
use crate::progress::Progress;
use crate::scorer::sources::split_identity;
use crate::scorer::{ModelArgs, Plan, REMOTE, Scored, Scorer};
use crate::shipped;

pub(crate) struct Checker {
    pub scorer: Scorer,
    judge: Judge,
    cues_fingerprint: String,
}

impl Checker {
    /// Takes the plan's ensemble, or else the one that ships for its scores.
    pub(crate) fn new(plan: Plan) -> Result<Self> {
        let cues_fingerprint = plan.cues_fingerprint.clone();
        let mut scorer = Scorer::new(plan, shipped::default_model())?;
        let (own, task) = (scorer.ensemble.take(), shipped::task_of(&scorer.panel));
        let fitted = task.map(|task| task.fitted_on(&scorer.identity)).transpose()?.flatten();
        let grounds = Grounds::new(&scorer, fitted, own.as_ref());
        let fitted = fitted.filter(|_| own.is_none());
        let ensemble = own.map(Ok).or_else(|| fitted.map(|it| it.ensemble())).transpose()?;
        let agents = scorer.agents();
        ensemble.iter().try_for_each(|ensemble| check_features(ensemble, &agents))?;
        let judge = Judge {
            ensemble,
            panel: scorer.panel.clone(),
            agents,
            model: scorer.jury.is_some().then(|| scorer.model().to_owned()),
            grounds,
            undecided_from: fitted.and_then(|fitted| fitted.undecided_from),
        };
        Ok(Self { scorer, judge, cues_fingerprint })
    }

    /// A panel on a model that it ships for. Of `flags`, only the threads count.
    pub(crate) fn shipped(panel: &str, model: &str, flags: &ModelArgs) -> Result<Self> {
        Self::new(flags.shipped_plan(panel, Some(model))?)
    }

    pub(crate) fn ensemble(&self) -> Option<&Ensemble> {
        self.judge.ensemble.as_ref()
    }

    /// For a user who wants verdicts. Without an ensemble, it says how to train one.
    pub(crate) fn ask_for_ensemble(&self) -> Result<()> {
        if self.ensemble().is_none() {
            ensure!(
                self.scorer.jury.is_some(),
                "the cues alone need statistics: save them with `ensemble train --label-free \
                 --prior P`, and pass --ensemble"
            );
            tracing::warn!("{}", training_advice(&self.scorer));
        }
        Ok(())
    }

    /// Names all that decides a finding: model, panel, readout, probes, ensemble, word lists, and
    /// for a built-in panel all else that ships for it.
    pub(crate) fn fingerprint(&self) -> String {
        let Identity { model, panel, probes, readout, .. } = &self.scorer.identity;
        let [model, panel, probes] = [model, panel, probes].map(|it| split_identity(it).1);
        let mut ensemble = self.ensemble().map(Ensemble::to_json).unwrap_or_default();
        ensemble.extend(shipped::task_of(&self.scorer.panel).map(shipped::Task::fingerprint));
        fingerprint([model, panel, probes, readout, &ensemble].join("\n").as_bytes())
            + &self.cues_fingerprint
    }

    /// Each article's scores, and the finding that is made of them.
    pub(crate) fn assess(
        &mut self,
        articles: Vec<Article>,
        with_evidence: bool,
        prior: Option<f64>,
        progress: &Progress,
    ) -> Result<Vec<(Finding, Scored)>> {
        let prior = prior.map(|share| self.judge.at_prior(share)).transpose()?;
        let scored = self.scorer.score(articles, with_evidence, progress)?;
        let judged = |scored: Scored| {
            let text = Outline::new(&scored.article, &self.scorer.cues);
            (self.judge.finding(&scored, &text, prior.as_ref()), scored)
        };
        Ok(scored.into_iter().map(judged).collect())
    }

    /// One finding per article, without evidence.
    pub(crate) fn check(
        &mut self,
        articles: Vec<Article>,
        progress: &Progress,
    ) -> Result<Vec<Finding>> {
        let assessed = self.assess(articles, false, None, progress)?;
        Ok(assessed.into_iter().map(|(finding, _)| finding).collect())
    }
}

/// The input's column that an ensemble needs beside the scores. The language is ours to tell.
pub(crate) fn needed_column(plan: &Plan) -> Option<String> {
    let column = plan.ensemble.as_ref().and_then(Ensemble::group_column);
    let column = column.filter(|&column| column != "language")?;
    Some(column.strip_prefix("kept_").unwrap_or(column).to_owned())
}

fn check_features(ensemble: &Ensemble, agents: &[String]) -> Result<()> {
    for feature in ensemble.features() {
        ensure!(
            agents.iter().any(|agent| agent.to_lowercase() == *feature)
                || Cues::NAMES.contains(&feature.as_str()),
            "the ensemble needs the score `{feature}`, which this panel and readout do not give"
        );
    }
    Ok(())
}

fn training_advice(scorer: &Scorer) -> String {
    let Identity { model, panel, probes, readout, .. } = &scorer.identity;
    let flag = |name: &str, identity: &str| match split_identity(identity).0 {
        "" => String::new(),
        source => format!(" --{name} '{}'", source.replace('\'', r"'\''")),
    };
    let readout = match readout.as_str() {
        "classic" => " --classic".to_owned(),
        readout => format!(" --readout {readout}"),
    };
    let server = if model.starts_with(REMOTE) { " --endpoint URL" } else { "" };
    let verdict = match scorer.panel.labels().len() {
        2 => "give no verdict",
        _ => "the highest decides",
    };
    format!(
        "no ensemble is trained for this model, so the scores are uncalibrated and {verdict}. \
         To train one:\n  agents extract labelled.csv{}{}{readout}{}{server} -o scores.csv\n  \
         ensemble train scores.csv -o run\n  newsjury check article.txt --ensemble run{server}",
        flag("model", model),
        flag("panel", panel),
        flag("probes", probes),
    )
}
