//! All that reads articles for the desk: its own panel, the claims' examiner, and the other panels.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use newsjury_agents::articles::Article;
use serde::Serialize;
use utoipa::ToSchema;

use super::store::{Done, Waiting};
use crate::archive::{Candidate, Delivery, Matcher};
use crate::claims::Report;
use crate::newsroom::forms::scores::RowScores;
use crate::newsroom::list::Brief;
use crate::newsroom::plan::{Plan, REMOTE};
use crate::newsroom::scorer::Maker;
use crate::newsroom::shipped;
use crate::{Config, Examiner, Finding, Keyed, Newsroom, Request, Wording};

/// A single check waits for one such step of a queue.
const MOST_ROWS_A_STEP: usize = 8;

pub(crate) struct Bench {
    newsroom: Newsroom,
    /// For single articles, and for queues that state none.
    prior: Option<f64>,
    /// The input's column that the ensemble needs.
    pub(super) column: Option<String>,
    pub(super) rows_a_step: usize,
    own_ensemble: Option<String>,
    /// Or why there is none.
    examiner: Result<Examiner, String>,
    others: Vec<Newsroom>,
}

/// What a desk serves.
#[derive(Serialize, ToSchema)]
pub(super) struct About {
    pub panel: String,
    labels: Vec<String>,
    /// By panel, then by label: what people read in its place.
    #[schema(value_type = BTreeMap<String, BTreeMap<String, String>>)]
    wording: Keyed<Keyed<&'static str>>,
    agents: Vec<Scale>,
    model: String,
    /// The name of the `--ensemble` folder.
    #[schema(required)]
    ensemble: Option<String>,
    /// Changes with whatever decides a finding, but for the archive.
    pub judge: String,
    /// As `--prior`.
    pub prior: Option<f64>,
    pub takes_prior: bool,
    has_ensemble: bool,
    has_evidence: bool,
    /// Why `/api/claims` answers 503.
    #[schema(required)]
    pub claims_error: Option<String>,
    other_panels: Vec<String>,
    /// Whether its findings cite fact-checks, once there are some.
    takes_archive: bool,
    #[serde(skip)]
    pub archive: Option<PathBuf>,
    #[serde(skip)]
    pub maker: Maker,
    #[serde(skip)]
    pub column: Option<String>,
}

/// What an agent's score means: a name for its scale, and its two ends.
#[derive(Serialize, ToSchema)]
struct Scale {
    name: String,
    scale: String,
    #[schema(required)]
    low: Option<String>,
    #[schema(required)]
    high: Option<String>,
}

impl Bench {
    pub(crate) fn new(plan: Plan, prior: Option<f64>) -> Result<Self> {
        let (column, threads) = (plan.needed_column(), plan.config.resources.threads.get());
        let own_ensemble = plan.config.ensemble.as_ref().and_then(|folder| folder.file_name());
        let own_ensemble = own_ensemble.map(|name| name.display().to_string());
        let mut newsroom = Newsroom::planned(plan)?;
        newsroom.expect_verdicts(prior)?;
        let scorer = &mut newsroom.lead()?.scorer;
        // This loads the model, so that a damaged one is met now, and the first check is quick.
        if let Some(jury) = &mut scorer.jury {
            let _ = jury.prompts(&Article::new("", "Ready."))?;
        }
        let is_remote = scorer.identity.model.starts_with(REMOTE);
        let rows_a_step = if is_remote { MOST_ROWS_A_STEP } else { threads.min(MOST_ROWS_A_STEP) };
        let examiner = Err("the desk was started with --check-only".into());
        Ok(Self { newsroom, prior, column, rows_a_step, own_ensemble, examiner, others: vec![] })
    }

    /// One whose model cannot be had is left out, since the desk is of use without it.
    pub(crate) fn seat_others(&mut self, config: &Config, panels: &[String]) {
        let mut writing = config.clone();
        writing.model.take_if(|name| shipped::is_encoder(name));
        self.examiner = Examiner::new(&writing, None, false).map_err(|error| {
            let error = anyhow::Error::from(error);
            tracing::warn!("claims are left out: {error:#}");
            format!("{error:#}")
        });
        self.examiner.iter_mut().for_each(Examiner::stop_caching);
        let seat = |panel: &str| {
            let mut other = Newsroom::new(&config.shipped(panel, None))?;
            other.expect_verdicts(None)?;
            other.lead()?;
            anyhow::Ok(other)
        };
        for panel in panels.iter().filter(|panel| !panel.is_empty()) {
            match seat(panel) {
                Ok(other) if other.panel().name() == self.panel_name() => {}
                Ok(other) => self.others.push(other),
                Err(error) => tracing::warn!("the panel {panel} is left out: {error:#}"),
            }
        }
    }

    fn panel_name(&self) -> &str {
        self.newsroom.panel().name()
    }

    pub(super) fn about(&mut self) -> Result<About> {
        let wording = [&self.newsroom].into_iter().chain(&self.others).map(|newsroom| {
            let (panel, words) = (newsroom.panel(), Wording::of(newsroom.panel()));
            let labels = panel.labels().iter();
            let readings = labels.filter_map(|label| Some((label.clone(), words.reading(label)?)));
            (panel.name().to_owned(), Keyed(readings.collect()))
        });
        let wording = Keyed(wording.collect());
        let archive = self.newsroom.matcher().and_then(|it| it.path()).map(Path::to_owned);
        let (judge, checker) = (self.newsroom.fingerprint()?, self.newsroom.lead()?);
        let (maker, panel) = (checker.scorer.maker(), &checker.scorer.plan.panel);
        let scale = |name: &String| {
            let [low, high] = panel
                .ends(name)
                .filter(|[_, high]| !high.is_empty())
                .map_or([None, None], |ends| ends.map(|end| Some(end.to_owned())));
            Scale { name: name.clone(), scale: Wording::of(panel).scale(name).into(), low, high }
        };
        Ok(About {
            panel: panel.name().to_owned(),
            labels: maker.labels.clone(),
            wording,
            agents: maker.agents.iter().map(scale).collect(),
            model: checker.scorer.model().to_owned(),
            ensemble: self.own_ensemble.clone(),
            judge,
            prior: self.prior,
            takes_prior: checker.ensemble().is_some_and(|it| it.with_prior(0.5).is_ok()),
            has_ensemble: checker.ensemble().is_some(),
            has_evidence: checker.scorer.has_evidence(),
            claims_error: self.examiner.as_ref().err().cloned(),
            other_panels: self.others.iter().map(|it| it.panel().name().to_owned()).collect(),
            takes_archive: archive.is_some(),
            archive,
            maker,
            column: self.column.clone(),
        })
    }

    pub(super) fn check(&mut self, article: Article) -> Result<Finding> {
        check_one(
            &mut self.newsroom,
            article,
            Request { with_evidence: true, prior: self.prior, ..Request::default() },
        )
    }

    pub(super) fn claims(&mut self, article: Article) -> Result<Report> {
        let examiner = self.examiner.as_mut().map_err(|reason| anyhow::anyhow!("{reason}"))?;
        examiner.examine(&[article], &|_| {})?.pop().context("no report came back")
    }

    pub(super) fn other_panels(&mut self, article: Article) -> Result<Keyed<Finding>> {
        let answer = |other: &mut Newsroom| {
            let finding = check_one(other, article.clone(), Request::default())?;
            Ok((other.panel().name().to_owned(), finding))
        };
        self.others.iter_mut().map(answer).collect::<Result<_>>().map(Keyed)
    }

    /// `None` without an archive.
    pub(super) fn archive_fingerprint(&mut self) -> Result<Option<String>> {
        Ok(self.newsroom.matcher().map(Matcher::fingerprint).transpose()?.flatten())
    }

    fn matcher(&mut self) -> Result<&mut Matcher> {
        self.newsroom.matcher().context("this panel cites no fact-checks")
    }

    pub(super) fn add_fact_checks(&mut self, delivery: &Delivery) -> Result<()> {
        Ok(self.matcher()?.add(delivery)?)
    }

    pub(super) fn search(&mut self, article: &Article) -> Result<Vec<Candidate>> {
        Ok(self.matcher()?.search(article)?)
    }

    /// For a row that an earlier release scored.
    pub(super) fn brief(&self, Waiting { row, article, stored, .. }: Waiting) -> Done {
        let words = Wording::of(self.newsroom.panel());
        let brief = Brief::new(&article, &stored.unwrap_or_default(), &words);
        Done { row, article, brief, found: None }
    }

    /// The findings keep no evidence, so that the database stays small. A scores file has one
    /// model, so the corrections hold only the scores of the desk's own.
    pub(super) fn score_rows(
        &mut self,
        rows: impl Iterator<Item = i64>,
        articles: Vec<Article>,
        prior: Option<f64>,
    ) -> Result<Vec<Done>> {
        let lead = self.newsroom.lead()?;
        let own = lead.scorer.model().to_owned();
        // The queue may have come when the desk had another ensemble.
        let prior = prior.filter(|&it| lead.ensemble().is_some_and(|e| e.with_prior(it).is_ok()));
        let assessed = self.newsroom.assess(articles, Brief::request(prior), &|_| {})?;
        let words = Wording::of(self.newsroom.panel());
        let done = |(row, (mut finding, scored)): (i64, (Finding, _))| {
            let scores = match finding.model.as_ref().filter(|&model| *model != own) {
                Some(other) => RowScores::unread(&format!("it was read by {other}, not {own}")),
                None => RowScores::of(&scored),
            };
            let brief = Brief::new(&scored.article, &serde_json::json!(finding), &words);
            (finding.evidence, finding.counter_evidence) = Default::default();
            Done { row, article: scored.article, brief, found: Some((finding, scores)) }
        };
        Ok(rows.zip(assessed).map(done).collect())
    }
}

fn check_one(newsroom: &mut Newsroom, article: Article, request: Request) -> Result<Finding> {
    let mut assessed = newsroom.assess(vec![article], request, &|_| {})?;
    Ok(assessed.pop().context("no score came back")?.0)
}
