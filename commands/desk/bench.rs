//! All that reads articles for the desk: its own panel, the claims' examiner, and the other panels.

use anyhow::{Context, Result};
use newsjury_agents::articles::Article;
use serde::{Deserialize, Serialize};

use crate::checker::{Checker, Finding, Keyed, needed_column};
use crate::claims::Examiner;
use crate::claims::report::Report;
use crate::progress::Progress;
use crate::scorer::sources::split_identity;
use crate::scorer::{Maker, Plan, REMOTE, ScorerArgs};
use crate::scores_file::RowScores;
use crate::shipped;

/// A single check waits for one such step of a queue.
const MOST_ROWS_A_STEP: usize = 8;

pub(crate) struct Bench {
    checker: Checker,
    /// The input's column that the ensemble needs.
    column: Option<String>,
    rows_a_step: usize,
    own_ensemble: Option<String>,
    /// Or why there is none.
    examiner: Result<Examiner, String>,
    others: Vec<Checker>,
}

/// As JSON, the answer of `GET /api/desk`.
#[derive(Serialize)]
pub(super) struct About {
    panel: String,
    labels: Vec<String>,
    agents: Vec<AgentEnds>,
    model: String,
    ensemble: Option<String>,
    pub judge: String,
    has_ensemble: bool,
    has_evidence: bool,
    pub claims_error: Option<String>,
    other_panels: Vec<String>,
    #[serde(skip)]
    pub maker: Maker,
    #[serde(skip)]
    pub column: Option<String>,
}

/// What an agent's 0 and 1 mean.
#[derive(Deserialize, Serialize)]
struct AgentEnds {
    name: String,
    low: Option<String>,
    high: Option<String>,
}

#[derive(Deserialize)]
struct PanelFile {
    agents: Vec<AgentEnds>,
}

impl Bench {
    pub(crate) fn new(plan: Plan) -> Result<Self> {
        let (column, threads) = (needed_column(&plan), plan.threads());
        let own_ensemble = plan.ensemble_folder().and_then(|folder| folder.file_name());
        let own_ensemble = own_ensemble.map(|name| name.display().to_string());
        let mut checker = Checker::new(plan)?;
        // This loads the model, so that a damaged one is met now, and the first check is quick.
        if let Some(jury) = &mut checker.scorer.jury {
            let _ = jury.prompts(&Article::new("", "Ready."))?;
        }
        let is_remote = checker.scorer.identity.model.starts_with(REMOTE);
        let rows_a_step = if is_remote { MOST_ROWS_A_STEP } else { threads.min(MOST_ROWS_A_STEP) };
        let examiner = Err("the desk was started with --check-only".into());
        Ok(Self { checker, column, rows_a_step, own_ensemble, examiner, others: Vec::new() })
    }

    /// One whose model cannot be had is left out, since the desk is of use without it.
    pub(crate) fn seat_others(&mut self, flags: &ScorerArgs, panels: &[String]) {
        let mut model = flags.model.clone();
        model.model.take_if(|name| shipped::ENCODERS.contains(&name.as_str()));
        self.examiner = Examiner::new(&model, &flags.server, None, false).map_err(|error| {
            tracing::warn!("claims are left out: {error:#}");
            format!("{error:#}")
        });
        self.examiner.iter_mut().for_each(Examiner::stop_caching);
        for panel in panels.iter().filter(|panel| !panel.is_empty()) {
            match Checker::shipped(panel, None, &flags.model) {
                Ok(other) if other.scorer.panel.name() == self.panel_name() => {}
                Ok(other) => self.others.push(other),
                Err(error) => tracing::warn!("the panel {panel} is left out: {error:#}"),
            }
        }
    }

    pub(crate) fn panel_name(&self) -> &str {
        self.checker.scorer.panel.name()
    }

    pub(crate) fn fingerprint(&self) -> String {
        self.checker.fingerprint()
    }

    pub(super) fn about(&self) -> Result<About> {
        let maker = self.checker.scorer.maker();
        let PanelFile { mut agents } = toml::from_str(self.checker.scorer.panel.to_toml())?;
        agents.retain(|agent| maker.agents.contains(&agent.name));
        Ok(About {
            panel: self.panel_name().to_owned(),
            labels: maker.labels.clone(),
            agents,
            model: split_identity(&maker.identity.model).0.to_owned(),
            ensemble: self.own_ensemble.clone(),
            judge: self.fingerprint(),
            has_ensemble: self.checker.has_ensemble(),
            has_evidence: self.checker.scorer.has_evidence(),
            claims_error: self.examiner.as_ref().err().cloned(),
            other_panels: self.others.iter().map(|it| it.scorer.panel.name().to_owned()).collect(),
            maker,
            column: self.column.clone(),
        })
    }

    pub(super) fn column(&self) -> Option<&str> {
        self.column.as_deref()
    }

    pub(super) fn rows_a_step(&self) -> usize {
        self.rows_a_step
    }

    pub(super) fn check(&mut self, article: Article) -> Result<Finding> {
        check_one(&mut self.checker, article, true)
    }

    pub(super) fn claims(&mut self, article: Article) -> Result<Report> {
        let examiner = self.examiner.as_mut().map_err(|reason| anyhow::anyhow!("{reason}"))?;
        examiner.examine(&[article], &Progress::new(0))?.pop().context("no report came back")
    }

    pub(super) fn other_panels(&mut self, article: Article) -> Result<Keyed<Finding>> {
        let answer = |other: &mut Checker| {
            Ok((other.scorer.panel.name().to_owned(), check_one(other, article.clone(), false)?))
        };
        self.others.iter_mut().map(answer).collect::<Result<_>>().map(Keyed)
    }

    /// Without evidence, so that cached readings serve.
    pub(super) fn score_rows(
        &mut self,
        articles: Vec<Article>,
    ) -> Result<Vec<(Finding, RowScores)>> {
        let assessed = self.checker.assess(articles, false, &Progress::new(0))?;
        Ok(assessed
            .into_iter()
            .map(|(finding, scored)| (finding, RowScores::of(&scored)))
            .collect())
    }
}

fn check_one(checker: &mut Checker, article: Article, with_evidence: bool) -> Result<Finding> {
    let mut assessed = checker.assess(vec![article], with_evidence, &Progress::new(0))?;
    Ok(assessed.pop().context("no score came back")?.0)
}
