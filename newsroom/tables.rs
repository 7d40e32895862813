//! `newsjury check` and `agents extract` for tables that are in memory, such as Python's.

use newsjury_agents::articles::{Frame, Input, ReadOptions};
use newsjury_agents::cues::Cues;
use newsjury_agents::models::Model;
use newsjury_agents::{Panel, Progress};
use newsjury_sources::Shard;

use super::config::Config;
use super::error::Result;
use super::finding::Finding;
use super::forms::scores::{Form, RowScores, ScoresFile};
use super::label_check::LabelCheck;
use super::named::split_identity;
use super::plan::Plan;
use super::room::{Newsroom, Request, batches};
use super::scorer::Scorer;

/// Keeps its models from one table to the next. Each is loaded when a row first needs it.
pub struct Tables {
    plan: Plan,
    newsroom: Option<Newsroom>,
    scorer: Option<Scorer>,
    labels: LabelCheck,
}

/// What the numbers of [`Tables::extract`] are.
#[derive(Debug)]
pub struct Features {
    pub agents: Vec<String>,
    pub cues: Vec<String>,
    /// Changes with the model, the panel, the probes or the readout, wherever their files lie.
    pub fingerprint: String,
}

impl Tables {
    pub fn new(config: &Config) -> Result<Self> {
        let labels = LabelCheck::default();
        Ok(Self { plan: Plan::new(config)?, newsroom: None, scorer: None, labels })
    }

    pub fn panel(&self) -> &Panel {
        &self.plan.panel
    }

    /// One finding for each row, in order.
    pub fn check(
        &mut self,
        frame: Frame,
        mut options: ReadOptions,
        request: Request,
        progress: Progress,
    ) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        options.keep = Vec::from_iter(self.plan.needed_column());
        let Some(input) = open(frame, &options)? else { return Ok(findings) };
        let newsroom = match &mut self.newsroom {
            Some(newsroom) => newsroom,
            none => none.insert(Newsroom::planned(self.plan.clone())?),
        };
        newsroom.expect_verdicts(request.prior)?;
        for batch in batches(input.articles().map(|it| Ok(it?)), false) {
            findings.extend(newsroom.check_all(batch?, request, progress)?);
        }
        Ok(findings)
    }

    /// The scores file, in JSON Lines. A part of a corpus has the `stamp` of its shard.
    pub fn extract(
        &mut self,
        frame: Frame,
        options: &ReadOptions,
        stamp: Option<String>,
        progress: Progress,
    ) -> Result<Vec<u8>> {
        let mut lines = Vec::new();
        let mut numbers =
            Vec::from_iter((1..=frame.rows.len()).map(|row| frame.number(row))).into_iter();
        let Some(input) = open(frame, options)? else { return Ok(lines) };
        // The parts of one corpus share a sample, since each new look might be a false alarm.
        let mut labels =
            if stamp.is_some() { std::mem::take(&mut self.labels) } else { LabelCheck::default() };
        let scorer = self.scorer()?;
        input.articles().try_for_each(|article| labels.add(&article?, scorer))?;
        labels.judge(scorer)?;
        let shard = stamp.clone().unwrap_or(Shard::WHOLE_STAMP.into());
        let mut file =
            ScoresFile::start(&mut lines, Form::JsonLines, &scorer.maker(), &options.keep, shard)?;
        for batch in batches(input.articles().map(|it| Ok(it?)), false) {
            for (scored, row) in scorer.score(batch?, false, progress)?.iter().zip(&mut numbers) {
                file.add(row, &scored.article, RowScores::of(scored))?;
            }
        }
        drop(file);
        if stamp.is_some() {
            self.labels = labels;
        }
        Ok(lines)
    }

    /// Fetches the model, and does not load it.
    pub fn features(&mut self) -> Result<Features> {
        let scorer = self.scorer()?;
        let made = &scorer.identity;
        let parts = [&made.model, &made.panel, &made.probes].map(|it| split_identity(it).1);
        let fingerprint = format!("{} {}", made.readout, parts.join(" "));
        let cues = Cues::NAMES.map(String::from).to_vec();
        Ok(Features { agents: scorer.agents(), cues, fingerprint })
    }

    fn scorer(&mut self) -> Result<&mut Scorer> {
        Ok(match &mut self.scorer {
            Some(scorer) => scorer,
            none => none.insert(Scorer::new(self.plan.clone(), Model::default_name())?),
        })
    }
}

/// An empty file is a mistake, but a program's table may well have no rows.
fn open(frame: Frame, options: &ReadOptions) -> Result<Option<Input>> {
    Ok((!frame.rows.is_empty()).then(|| Input::of_frame(frame, options)).transpose()?)
}
