//! A scorer with its ensemble: articles in, findings out.

mod finding;
mod review;

use anyhow::{Result, ensure};
use newsjury_agents::articles::Article;
use newsjury_agents::cues::Cues;
use newsjury_agents::fingerprint;
use newsjury_ensemble::{Ensemble, Identity};

use self::finding::Judge;
pub(crate) use self::finding::{Finding, Keyed};
use crate::input::Input;
use crate::progress::Progress;
use crate::scorer::sources::split_identity;
use crate::scorer::{ModelArgs, Plan, REMOTE, Scored, Scorer, ScorerArgs};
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
        let mut scorer = Scorer::new(plan, shipped::CHECK_MODEL)?;
        let ensemble = match scorer.ensemble.take() {
            Some(ensemble) => Some(ensemble),
            None => shipped::ensemble(&scorer.identity)?,
        };
        let agents = scorer.agents();
        match &ensemble {
            Some(ensemble) => check_features(ensemble, &agents)?,
            None => {
                ensure!(
                    !agents.is_empty(),
                    "the cues alone need statistics: save them with `ensemble train --label-free`, and pass --ensemble"
                );
                tracing::warn!("{}", training_advice(&scorer));
            }
        }
        let (panel, languages) = (scorer.panel.clone(), scorer.languages.clone());
        Ok(Self { scorer, judge: Judge { ensemble, panel, agents, languages }, cues_fingerprint })
    }

    /// A panel on a model that it ships for, by default its own. Of `flags`, only the threads count.
    pub(crate) fn shipped(panel: &str, model: Option<&str>, flags: &ModelArgs) -> Result<Self> {
        let mut args = ScorerArgs::default();
        args.model = flags.clone();
        (args.model.panel, args.model.model) = (Some(panel.into()), model.map(String::from));
        Self::new(args.plan()?)
    }

    pub(crate) fn has_ensemble(&self) -> bool {
        self.judge.ensemble.is_some()
    }

    /// Names all that decides a finding: model, panel, readout, probes, ensemble and word lists.
    pub(crate) fn fingerprint(&self) -> String {
        let Identity { model, panel, probes, readout, .. } = &self.scorer.identity;
        let [model, panel, probes] = [model, panel, probes].map(|it| split_identity(it).1);
        let ensemble = self.judge.ensemble.as_ref().map(Ensemble::to_json).unwrap_or_default();
        fingerprint([model, panel, probes, readout, &ensemble].join("\n").as_bytes())
            + &self.cues_fingerprint
    }

    /// Each article's scores, and the finding that is made of them.
    pub(crate) fn assess(
        &mut self,
        articles: Vec<Article>,
        with_evidence: bool,
        progress: &Progress,
    ) -> Result<Vec<(Finding, Scored)>> {
        let scored = self.scorer.score(articles, with_evidence, progress)?;
        Ok(scored.into_iter().map(|scored| (self.judge.finding(&scored), scored)).collect())
    }

    /// One finding per article, without evidence.
    pub(crate) fn check(
        &mut self,
        articles: Vec<Article>,
        progress: &Progress,
    ) -> Result<Vec<Finding>> {
        Ok(self
            .assess(articles, false, progress)?
            .into_iter()
            .map(|(finding, _)| finding)
            .collect())
    }

    /// Hands every article of `input` to `take` with its finding, in order.
    pub(crate) fn check_all(
        &mut self,
        input: &Input,
        with_evidence: bool,
        mut take: impl FnMut(Article, Finding) -> Result<()>,
    ) -> Result<()> {
        self.scorer.score_all(input, with_evidence, |scored| {
            let finding = self.judge.finding(&scored);
            take(scored.article, finding)
        })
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
