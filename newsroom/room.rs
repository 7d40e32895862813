//! A panel with all the models that ship for it. Each article goes to the one for its language, so
//! its finding is the same alone and in any queue.

use newsjury_agents::articles::Article;
use newsjury_agents::{Panel, Progress, Unscored, Writer};

use super::archive::Matcher;
use super::checker::{Checker, Profile};
use super::config::Config;
use super::error::{Result, require};
use super::finding::{Finding, Reason};
use super::plan::Plan;
use super::scorer::Scored;
use super::shipped::{self, Fitted};
use super::wording::Wording;

/// Enough to keep every core busy, and few enough for memory to stay flat. A GPU waits while a
/// batch's first articles are cleaned and its last are judged, so it gets more.
const BATCH_ARTICLES: usize =
    if cfg!(any(feature = "cuda", feature = "metal", feature = "vulkan")) { 1024 } else { 128 };
const AWAITED_ARTICLES: usize = 16;

/// Gives articles their findings.
pub struct Newsroom {
    pub(crate) plan: Plan,
    /// One, where the user has chosen the model.
    seats: Vec<Seat>,
    /// The panel whose verdict says whether this one's question arises, and the label that it takes.
    premise: Option<(Box<Self>, &'static str)>,
    /// Fact-checks bear on whether a text is real. For another question they must be asked for.
    matcher: Option<Matcher>,
}

struct Seat {
    fitted: Option<&'static Fitted>,
    /// Its model is fetched for the first article that needs it.
    checker: Option<Checker>,
    /// Why that failed. It is not tried again.
    fault: Option<String>,
}

/// What is asked of a batch of articles.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    /// Whether findings quote the sentences behind each score.
    pub with_evidence: bool,
    /// Whether that leaves out the search for a contradiction, which takes a further model.
    pub skips_contradictions: bool,
    /// The share of articles that is expected to have the positive label.
    pub prior: Option<f64>,
    /// Whether a text is read even if no model was measured on its language, for the sake of its
    /// [guess](Finding::guess).
    pub reads_all: bool,
}

impl Newsroom {
    /// A model is fetched and loaded when an article first needs it.
    pub fn new(config: &Config) -> Result<Self> {
        Self::planned(Plan::new(config)?)
    }

    pub(crate) fn planned(plan: Plan) -> Result<Self> {
        let is_cited = plan.is_news() || plan.config.archive.is_some();
        let matcher = is_cited.then(|| Matcher::new(&plan.config)).transpose()?;
        Ok(Self { matcher, ..Self::without_archive(plan)? })
    }

    fn without_archive(plan: Plan) -> Result<Self> {
        let task = shipped::task_of(&plan.panel).filter(|_| plan.ensemble.is_none());
        let fitted = match task.filter(|_| plan.leaves_model_open()) {
            Some(task) => task.fitted.iter().map(Some).collect(),
            None => vec![None],
        };
        let seats =
            fitted.into_iter().map(|fitted| Seat { fitted, checker: None, fault: None }).collect();
        let premise = task.and_then(|task| task.only_if.as_ref()).map(|[panel, label]| {
            let mut fitted = shipped::task(panel).into_iter().flat_map(|task| &task.fitted);
            let model =
                plan.config.model.as_deref().filter(|&it| fitted.any(|own| own.model == it));
            let first =
                Plan::new(&plan.config.shipped(panel, model)).and_then(Self::without_archive);
            first.map(|it| (Box::new(it), label.as_str()))
        });
        Ok(Self { premise: premise.transpose()?, plan, seats, matcher: None })
    }

    pub fn panel(&self) -> &Panel {
        &self.plan.panel
    }

    /// One article's finding, with its evidence.
    pub fn check(&mut self, article: Article) -> Result<Finding> {
        let request = Request { with_evidence: true, ..Request::default() };
        Ok(self.check_all(vec![article], request, &|_| {})?.remove(0))
    }

    /// One finding per article, in order. Pass many at a time: they are spread over the cores.
    pub fn check_all(
        &mut self,
        articles: Vec<Article>,
        request: Request,
        progress: Progress,
    ) -> Result<Vec<Finding>> {
        Ok(self.assess(articles, request, progress)?.into_iter().map(|it| it.0).collect())
    }

    /// The checker of the user's model, or of the first that ships.
    pub(crate) fn lead(&mut self) -> Result<&mut Checker> {
        self.checker(0)
    }

    /// The checker of a model that has read an article.
    pub(crate) fn reader(&self, model: Option<&str>) -> Option<&Checker> {
        let mut seated = self.seats.iter().filter_map(|it| it.checker.as_ref());
        seated.find(|checker| model.is_none_or(|model| checker.scorer.model() == model))
    }

    /// Changes with whatever decides a finding, but for the archive.
    pub(crate) fn fingerprint(&mut self) -> Result<String> {
        Ok(self.lead()?.fingerprint())
    }

    /// `None` for a panel whose findings cite no fact-checks.
    pub(crate) fn matcher(&mut self) -> Option<&mut Matcher> {
        self.matcher.as_mut()
    }

    pub(crate) fn has_ensemble(&mut self) -> Result<bool> {
        Ok(self.seats[0].fitted.is_some() || self.lead()?.ensemble().is_some())
    }

    /// The model whose answers are read, if it has passed the trial.
    pub(crate) fn writer(&mut self) -> Result<Option<Writer>> {
        if self.seats[0].fitted.is_some() { Ok(None) } else { self.lead()?.scorer.writer() }
    }

    /// Refuses, before any article is read, a setup that cannot give what is asked.
    pub(crate) fn expect_verdicts(&mut self, prior: Option<f64>) -> Result<()> {
        let labels = self.panel().labels().len();
        require!(
            prior.is_none() || labels == 2,
            Config,
            "--prior is for two labels, and this panel has {labels}"
        );
        if self.seats[0].fitted.is_none() {
            self.lead()?.ask_for_ensemble()?;
            self.lead()?.assess(Vec::new(), false, prior, &|_| {})?;
        }
        Ok(())
    }

    fn checker(&mut self, seat: usize) -> Result<&mut Checker> {
        let Seat { fitted, checker, .. } = &mut self.seats[seat];
        let seated = checker.take().map(Ok).unwrap_or_else(|| {
            let mut plan = self.plan.clone();
            plan.config.model = fitted.map(|it| it.model.clone()).or(plan.config.model);
            Checker::new(plan)
        });
        Ok(checker.insert(seated?))
    }

    fn seat_for(&self, text: &Profile, reads_all: bool) -> Option<usize> {
        let first = |fits: &dyn Fn(&Fitted) -> bool| {
            self.seats.iter().position(|seat| seat.fitted.is_none_or(fits))
        };
        let widest = || first(&|fitted| shipped::is_encoder(&fitted.model)).unwrap_or(0);
        first(&|fitted| text.is_in(&fitted.languages)).or(reads_all.then(widest))
    }

    /// Each article's finding and scores, in order.
    pub(crate) fn assess(
        &mut self,
        articles: Vec<Article>,
        Request { with_evidence, skips_contradictions, prior, reads_all }: Request,
        progress: Progress,
    ) -> Result<Vec<(Finding, Scored)>> {
        let (mut waiting, mut done) = (vec![Vec::new(); self.seats.len()], Vec::new());
        for (row, article) in articles.into_iter().enumerate() {
            let text = Profile::new(&article, &self.plan.cues);
            match self.seat_for(&text, reads_all) {
                Some(seat) => waiting[seat].push((row, article)),
                None => done
                    .push((row, self.unread(Finding::unread(&article, &text.language), article))),
            }
        }
        done.iter().for_each(|_| progress(false));
        for (seat, own) in waiting.into_iter().enumerate().filter(|(_, own)| !own.is_empty()) {
            let (rows, articles): (Vec<_>, Vec<_>) = own.into_iter().unzip();
            // The other rows are of use without those that need a further model.
            if seat > 0 && self.seats[seat].fault.is_none() {
                self.seats[seat].fault = self.checker(seat).err().map(|error| error.to_string());
            }
            let assessed = match &self.seats[seat].fault {
                Some(fault) => articles.into_iter().map(|it| self.failed(it, fault)).collect(),
                None => {
                    let checker = self.checker(seat)?;
                    let mut assessed = checker.assess(articles, with_evidence, prior, progress)?;
                    if with_evidence && !skips_contradictions {
                        checker.add_contradictions(&mut assessed);
                    }
                    assessed
                }
            };
            done.extend(rows.into_iter().zip(assessed));
        }
        done.sort_by_key(|(row, _)| *row);
        let mut assessed: Vec<_> = done.into_iter().map(|(_, assessed)| assessed).collect();
        self.hold_to_premise(&mut assessed)?;
        if let Some(matcher) = &mut self.matcher {
            for (finding, scored) in &mut assessed {
                finding.cite(matcher.matches(&scored.article)?);
            }
        }
        Ok(assessed)
    }

    fn unread(&self, finding: Finding, article: Article) -> (Finding, Scored) {
        let cues = self.plan.cues.count(&article.title, &article.text);
        let reason = Unscored::Unaskable(format!("a text in this language ({})", cues.language));
        (finding, Scored { article, cues, assessment: Err(reason) })
    }

    fn failed(&self, article: Article, error: &String) -> (Finding, Scored) {
        let mut finding =
            Finding::blank(&article, &Profile::new(&article, &self.plan.cues).language);
        finding.fail(error);
        self.unread(finding, article)
    }

    fn hold_to_premise(&mut self, assessed: &mut [(Finding, Scored)]) -> Result<()> {
        let Some((first, label)) = &mut self.premise else { return Ok(()) };
        let judged = assessed.iter_mut().filter(|(finding, _)| finding.guess.is_some());
        let (findings, articles): (Vec<_>, _) =
            judged.map(|(finding, scored)| (finding, scored.article.clone())).unzip();
        let premises = first.assess(articles, Request::default(), &|_| {})?;
        let needed = Wording::of(first.panel()).reading(label).unwrap_or(label);
        for (finding, (premise, _)) in findings.into_iter().zip(premises) {
            // Where the premise has no grounds, this panel may have found the reason itself.
            if premise.verdict.as_deref() != Some(label)
                && (premise.has_grounds() || finding.verdict.is_some())
            {
                finding.review_reasons.clear();
                finding.withhold(Reason::not_applicable(needed));
            }
        }
        Ok(())
    }
}

/// `is_awaited` takes smaller steps, for someone who is waiting to read the first.
pub(crate) fn batches(
    mut articles: impl Iterator<Item = Result<Article>>,
    is_awaited: bool,
) -> impl Iterator<Item = Result<Vec<Article>>> {
    let size = if is_awaited { AWAITED_ARTICLES } else { BATCH_ARTICLES };
    let batches = std::iter::repeat_with(move || articles.by_ref().take(size).collect());
    batches.take_while(|batch: &Result<Vec<_>>| !batch.as_ref().is_ok_and(Vec::is_empty))
}

/// For `--prior`.
pub(crate) fn parse_share(text: &str) -> Result<f64, &'static str> {
    let share = text.trim().parse().ok().filter(|share| *share > 0.0 && *share < 1.0);
    share.ok_or("a prior is a share between 0 and 1, such as 0.1")
}
