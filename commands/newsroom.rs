//! A panel with all the models that ship for it. Each article goes to the one for its language, so
//! its finding is the same alone and in any queue.

use anyhow::{Result, anyhow, ensure};
use newsjury_agents::articles::Article;
use newsjury_agents::{Panel, Unscored};

use crate::checker::{Checker, Finding, Outline, Reason};
use crate::input::Input;
use crate::progress::Progress;
use crate::scorer::{Plan, Scored, in_batches};
use crate::shipped::{self, Fitted};
use crate::wording::Wording;

pub(crate) struct Newsroom {
    plan: Plan,
    /// One, where the user has chosen the model.
    seats: Vec<Seat>,
    /// The panel whose verdict says whether this one's question arises, and the label that it takes.
    premise: Option<(Box<Self>, &'static str)>,
    /// Whether a text is read even if no model was measured on its language, for the sake of a guess.
    pub reads_all: bool,
}

struct Seat {
    fitted: Option<&'static Fitted>,
    /// Its model is fetched for the first article that needs it.
    checker: Option<Result<Checker, String>>,
}

/// What is asked of a batch of articles.
#[derive(Clone, Copy, Default)]
pub(crate) struct Request {
    pub with_evidence: bool,
    /// The share of articles that is expected to have the positive label.
    pub prior: Option<f64>,
}

impl Newsroom {
    pub(crate) fn new(plan: Plan) -> Result<Self> {
        let task = shipped::task_of(plan.panel()).filter(|_| plan.ensemble.is_none());
        let fitted = match task.filter(|_| plan.leaves_model_open()) {
            Some(task) => task.fitted.iter().map(Some).collect(),
            None => vec![None],
        };
        let seats = fitted.into_iter().map(|fitted| Seat { fitted, checker: None }).collect();
        let premise = task.and_then(|task| task.only_if.as_ref()).map(|[panel, label]| {
            anyhow::Ok((Box::new(Self::new(plan.for_panel(panel)?)?), label.as_str()))
        });
        Ok(Self { premise: premise.transpose()?, plan, seats, reads_all: false })
    }

    pub(crate) fn panel(&self) -> &Panel {
        self.plan.panel()
    }

    /// The checker of the user's model, or of the first that ships.
    pub(crate) fn lead(&mut self) -> Result<&mut Checker> {
        self.checker(0)
    }

    /// The checker of a model that has read an article.
    pub(crate) fn reader(&self, model: Option<&str>) -> Option<&Checker> {
        let mut seated = self.seats.iter().filter_map(|it| it.checker.as_ref()?.as_ref().ok());
        seated.find(|checker| model.is_none_or(|model| checker.scorer.model() == model))
    }

    pub(crate) fn has_ensemble(&mut self) -> Result<bool> {
        Ok(self.seats[0].fitted.is_some() || self.lead()?.ensemble().is_some())
    }

    /// Refuses, before any article is read, a setup that cannot give what is asked.
    pub(crate) fn expect_verdicts(&mut self, prior: Option<f64>) -> Result<()> {
        let labels = self.panel().labels().len();
        ensure!(
            prior.is_none() || labels == 2,
            "--prior is for two labels, and this panel has {labels}"
        );
        if self.seats[0].fitted.is_none() {
            self.lead()?.ask_for_ensemble()?;
            self.lead()?.assess(Vec::new(), false, prior, &Progress::new(0))?;
        }
        Ok(())
    }

    fn checker(&mut self, seat: usize) -> Result<&mut Checker> {
        let Seat { fitted, checker } = &mut self.seats[seat];
        let seated = checker.get_or_insert_with(|| {
            let plan = self.plan.on_model(fitted.map(|fitted| fitted.model.as_str()));
            Checker::new(plan).map_err(|error| format!("{error:#}"))
        });
        seated.as_mut().map_err(|reason| anyhow!("{reason}"))
    }

    fn seat_for(&self, text: &Outline) -> Option<usize> {
        let first = |fits: &dyn Fn(&Fitted) -> bool| {
            self.seats.iter().position(|seat| seat.fitted.is_none_or(fits))
        };
        let widest = || first(&|fitted| shipped::is_encoder(&fitted.model)).unwrap_or(0);
        first(&|fitted| text.is_in(&fitted.languages)).or(self.reads_all.then(widest))
    }

    /// Each article's finding and scores, in order.
    pub(crate) fn assess(
        &mut self,
        articles: Vec<Article>,
        Request { with_evidence, prior }: Request,
        progress: &Progress,
    ) -> Result<Vec<(Finding, Scored)>> {
        let (mut waiting, mut done) = (vec![Vec::new(); self.seats.len()], Vec::new());
        for (row, article) in articles.into_iter().enumerate() {
            let text = Outline::new(&article, &self.plan.cues);
            match self.seat_for(&text) {
                Some(seat) => waiting[seat].push((row, article)),
                None => done.push((row, self.unread(Finding::unread(&article, &text), article))),
            }
        }
        progress.0.inc(done.len() as u64);
        for (seat, own) in waiting.into_iter().enumerate().filter(|(_, own)| !own.is_empty()) {
            let (rows, articles): (Vec<_>, Vec<_>) = own.into_iter().unzip();
            let assessed = match self.checker(seat) {
                Ok(checker) => checker.assess(articles, with_evidence, prior, progress)?,
                Err(error) if seat == 0 => return Err(error),
                // The other rows are of use without these.
                Err(error) => articles.into_iter().map(|it| self.failed(it, &error)).collect(),
            };
            done.extend(rows.into_iter().zip(assessed));
        }
        done.sort_by_key(|(row, _)| *row);
        let mut assessed: Vec<_> = done.into_iter().map(|(_, assessed)| assessed).collect();
        self.hold_to_premise(&mut assessed)?;
        Ok(assessed)
    }

    fn unread(&self, finding: Finding, article: Article) -> (Finding, Scored) {
        let cues = self.plan.cues.count(&article.title, &article.text);
        let reason = Unscored::Unaskable(format!("a text in this language ({})", cues.language));
        (finding, Scored { article, cues, assessment: Err(reason) })
    }

    fn failed(&self, article: Article, error: &anyhow::Error) -> (Finding, Scored) {
        let mut finding =
            Finding::blank(&article, &Outline::new(&article, &self.plan.cues).language);
        finding.fail(error);
        self.unread(finding, article)
    }

    fn hold_to_premise(&mut self, assessed: &mut [(Finding, Scored)]) -> Result<()> {
        let Some((first, label)) = &mut self.premise else { return Ok(()) };
        let judged = assessed.iter_mut().filter(|(finding, _)| finding.verdict.is_some());
        let (findings, articles): (Vec<_>, _) =
            judged.map(|(finding, scored)| (finding, scored.article.clone())).unzip();
        let premises = first.assess(articles, Request::default(), &Progress::new(0))?;
        let needed = Wording::of(first.panel()).reading(label).unwrap_or(label);
        for (finding, (premise, _)) in findings.into_iter().zip(premises) {
            if premise.verdict.as_deref() != Some(label) {
                finding.withhold(Reason::not_applicable(needed));
            }
        }
        Ok(())
    }

    /// Hands every article of `input` to `take` with its finding, in order.
    pub(crate) fn assess_all(
        &mut self,
        input: &Input,
        request: Request,
        mut take: impl FnMut(Finding, Scored) -> Result<()>,
    ) -> Result<()> {
        let assess = |batch, progress: &Progress| self.assess(batch, request, progress);
        in_batches(input, request.with_evidence, assess, |(finding, scored)| take(finding, scored))
    }
}

/// For `--prior`.
pub(crate) fn parse_share(text: &str) -> Result<f64, &'static str> {
    let share = text.trim().parse().ok().filter(|share| *share > 0.0 && *share < 1.0);
    share.ok_or("a prior is a share between 0 and 1, such as 0.1")
}
