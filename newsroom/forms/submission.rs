//! The answers to a test table of authorship and topic rows. It is marked on every row, so a guess
//! stands in for a verdict.

use std::io::Write;
use std::path::PathBuf;

use newsjury_agents::Progress;
use newsjury_agents::articles::Article;
use newsjury_sources::output::text_cell;

use crate::newsroom::config::Config;
use crate::newsroom::error::{Error, Result, require};
use crate::newsroom::plan::Plan;
use crate::newsroom::printable::printable;
use crate::newsroom::room::{Newsroom, Request};

/// The articles keep this column first.
pub(crate) const SUBTASK_COLUMN: &str = "subtaskID";
/// The panels of subtasks 1 and 2.
pub(crate) const PANELS: [&str; 2] = ["authorship", "topic"];

/// With no ensemble, the shipped one answers.
pub(crate) fn plan(subtask: usize, ensemble: Option<PathBuf>) -> Result<Plan> {
    let panel = ensemble.is_none().then(|| PANELS[subtask].to_owned());
    let plan = Plan::new(&Config { panel, ensemble, ..Config::default() })?;
    require!(plan.needed_column().is_none(), Config, "it takes no ensemble trained with --per");
    let has_labels = subtask > 0 || plan.panel.labels().len() == 2;
    require!(has_labels, Config, "it takes an ensemble with two labels");
    Ok(plan)
}

/// From 0. A spreadsheet may have made 1 into 1.0.
fn subtask(article: &Article) -> Result<usize> {
    let cell = article.kept.first().map_or("", |cell| cell.trim());
    match cell.replace(',', ".").parse::<f64>() {
        Ok(1.0) => Ok(0),
        Ok(2.0) => Ok(1),
        _ => Err(Error::Rows(format!(
            "id {} has the {SUBTASK_COLUMN} {cell:?}; it must be 1 (authorship) or 2 (topic)",
            printable(&article.id)
        ))),
    }
}

/// Gives the number of rows that could not be scored.
pub(crate) fn write(
    file: &mut dyn Write,
    plans: [Plan; 2],
    articles: &[Article],
    progress: Progress,
) -> Result<usize> {
    let subtasks = articles.iter().map(subtask).collect::<Result<Vec<_>>>()?;
    let mut answers = Vec::new();
    for (subtask, plan) in plans.into_iter().enumerate() {
        let own = articles.iter().zip(&subtasks).filter(|(_, other)| **other == subtask);
        let own = own.map(|(article, _)| article.clone()).collect();
        answers.push(answer(subtask, plan, own, progress)?.into_iter());
    }
    let (mut table, mut failures) = (csv::Writer::from_writer(file), 0);
    table.write_record([SUBTASK_COLUMN, "datapointID", "answer"])?;
    for (article, subtask) in articles.iter().zip(subtasks) {
        let (number, answer) = ((subtask + 1).to_string(), answers[subtask].next().flatten());
        failures += usize::from(answer.is_none());
        table.write_record([&number, &*text_cell(&article.id), &answer.unwrap_or_default()])?;
    }
    table.flush()?;
    Ok(failures)
}

fn answer(
    subtask: usize,
    plan: Plan,
    articles: Vec<Article>,
    progress: Progress,
) -> Result<Vec<Option<String>>> {
    let positive = plan.panel.labels()[1].clone();
    let request = Request { reads_all: true, ..Request::default() };
    let (mut answers, mut guesses) = (Vec::new(), 0);
    for finding in Newsroom::planned(plan)?.check_all(articles, request, progress)? {
        if finding.guess.is_none() {
            tracing::warn!("id {} has no answer: {}", printable(&finding.id), finding.why_none());
        }
        guesses += usize::from(finding.guess.is_some() && finding.verdict.is_none());
        answers.push(finding.guess.map(|guess| match subtask {
            0 => u8::from(guess.label == positive).to_string(),
            _ => guess.label.to_uppercase(),
        }));
    }
    if guesses > 0 {
        let panel = PANELS[subtask];
        tracing::warn!(
            "{guesses} {panel} answers are guesses; `newsjury check --panel {panel}` gives those \
             rows no verdict, and says why"
        );
    }
    Ok(answers)
}
