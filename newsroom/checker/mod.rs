//! One model with its ensemble: articles in, findings out.

mod grounds;
mod judge;

use newsjury_agents::articles::Article;
use newsjury_agents::cues::Cues;
use newsjury_agents::models::Model;
use newsjury_agents::{Marker, Progress, fingerprint};
use newsjury_ensemble::{Ensemble, Identity};

use self::grounds::Grounds;
pub(crate) use self::grounds::Profile;
use self::judge::Judge;
pub(crate) use self::judge::rounded;
use super::config::Config;
use super::entailment::Entailment;
use super::error::{Result, require};
use super::finding::Finding;
use super::named::split_identity;
use super::plan::{Plan, REMOTE};
use super::scorer::{Scored, Scorer};
use super::shipped;

pub(crate) struct Checker {
    pub scorer: Scorer,
    judge: Judge,
    /// With it, `coherence` shows two sentences that are at odds.
    entailment: Option<Entailment>,
}

impl Checker {
    /// Takes the plan's ensemble, or else the one that ships for its scores.
    pub(crate) fn new(plan: Plan) -> Result<Self> {
        let scorer = Scorer::new(plan, Model::SMALL)?;
        let (own, task) = (scorer.plan.ensemble.clone(), shipped::task_of(&scorer.plan.panel));
        let fitted = task.map(|task| task.fitted_on(&scorer.identity)).transpose()?.flatten();
        let grounds = Grounds::new(&scorer, fitted);
        let fitted = fitted.filter(|_| own.is_none());
        let ensemble = own.map(Ok).or_else(|| fitted.map(|it| it.ensemble())).transpose()?;
        let agents = scorer.agents();
        ensemble.iter().try_for_each(|ensemble| check_features(ensemble, &agents))?;
        let seeks_contradictions =
            scorer.has_evidence() && agents.iter().any(|it| it == "coherence");
        let entailment =
            seeks_contradictions.then(|| Entailment::new(&scorer.plan.config.resources));
        let judge = Judge {
            ensemble,
            panel: scorer.plan.panel.clone(),
            agents,
            model: scorer.jury.is_some().then(|| scorer.model().to_owned()),
            grounds,
            undecided_from: fitted.and_then(|fitted| fitted.undecided_from),
        };
        Ok(Self { entailment: entailment.transpose()?, scorer, judge })
    }

    /// A panel on a model that it ships for. Of `config`, only the resources count.
    pub(crate) fn shipped(panel: &str, model: &str, config: &Config) -> Result<Self> {
        Self::new(Plan::new(&config.shipped(panel, Some(model)))?)
    }

    pub(crate) fn ensemble(&self) -> Option<&Ensemble> {
        self.judge.ensemble.as_ref()
    }

    /// For a user who wants verdicts. Without an ensemble, it says how to train one.
    pub(crate) fn ask_for_ensemble(&self) -> Result<()> {
        if self.ensemble().is_none() {
            require!(
                self.scorer.jury.is_some(),
                Config,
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
        ensemble.extend(shipped::task_of(&self.scorer.plan.panel).map(shipped::Task::fingerprint));
        ensemble.extend(self.scorer.marker.as_ref().map(Marker::fingerprint));
        fingerprint([model, panel, probes, readout, &ensemble].join("\n").as_bytes())
            + &self.scorer.plan.cues_fingerprint
    }

    /// Each article's scores, and the finding that is made of them.
    pub(crate) fn assess(
        &mut self,
        articles: Vec<Article>,
        with_evidence: bool,
        prior: Option<f64>,
        progress: Progress,
    ) -> Result<Vec<(Finding, Scored)>> {
        let prior = prior.map(|share| self.judge.at_prior(share)).transpose()?;
        let scored = self.scorer.score(articles, with_evidence, progress)?;
        let judged = |scored: Scored| {
            let text = Profile::new(&scored.article, &self.scorer.plan.cues);
            (self.judge.finding(&scored, &text, prior.as_ref()), scored)
        };
        Ok(scored.into_iter().map(judged).collect())
    }

    /// It takes a further model, and the verdicts stand without it.
    pub(crate) fn add_contradictions(&mut self, assessed: &mut [(Finding, Scored)]) {
        for (finding, scored) in assessed {
            let is_understood = finding.language == "en" && finding.has_grounds();
            let Some(entailment) = self.entailment.as_ref().filter(|_| is_understood) else {
                continue;
            };
            match entailment.contradiction(&scored.article) {
                Ok(found) => finding.contradiction = found,
                Err(error) => {
                    tracing::warn!("contradictions are not looked for: {error}");
                    self.entailment = None;
                }
            }
        }
    }

    /// One finding per article, without evidence.
    pub(crate) fn check(
        &mut self,
        articles: Vec<Article>,
        progress: Progress,
    ) -> Result<Vec<Finding>> {
        let assessed = self.assess(articles, false, None, progress)?;
        Ok(assessed.into_iter().map(|(finding, _)| finding).collect())
    }
}

fn check_features(ensemble: &Ensemble, agents: &[String]) -> Result<()> {
    for feature in ensemble.features() {
        require!(
            agents.iter().any(|agent| agent.to_lowercase() == *feature)
                || Cues::NAMES.contains(&feature.as_str()),
            Config,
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
    let verdict = match scorer.plan.panel.labels().len() {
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
