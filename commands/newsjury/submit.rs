//! `newsjury submit`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use newsjury_agents::articles::Article;

use crate::Outcome;
use crate::checker::needed_column;
use crate::input::{Input, InputArgs};
use crate::newsroom::{Newsroom, Request};
use crate::output::{text_cell, write_output};
use crate::scorer::{Plan, ScorerArgs};
use crate::terminal::printable;

const SUBTASK_COLUMN: &str = "subtaskID";
/// The panels of subtasks 1 and 2.
const PANELS: [&str; 2] = ["authorship", "topic"];

/// Answer a test table of authorship and topic rows, as subtaskID,datapointID,answer
#[derive(clap::Args)]
#[command(after_help = "Examples:
  newsjury submit test.csv -o output.csv
  newsjury submit test.csv --authorship run -o output.csv")]
pub(super) struct Args {
    /// The answers; - is stdout
    #[arg(short, long, value_name = "FILE", default_value = "output.csv")]
    output: PathBuf,
    /// Your own ensemble for subtask 1, from `ensemble train` [default: the shipped one]
    #[arg(long, value_name = "DIR")]
    authorship: Option<PathBuf>,
    /// Your own ensemble for subtask 2 [default: the shipped one]
    #[arg(long, value_name = "DIR")]
    topic: Option<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let mut inputs = args.input.paths();
    let plans =
        [plan(PANELS[0], args.authorship, &mut inputs)?, plan(PANELS[1], args.topic, &mut inputs)?];
    ensure!(plans[0].labels().len() == 2, "--authorship takes an ensemble with two labels");
    let input = args.input.open(&[], &[SUBTASK_COLUMN.to_owned()])?;
    let mut rows = Vec::new();
    for article in input.articles() {
        let article = article?;
        rows.push((subtask(&article)?, article));
    }
    let failures = write_output(&args.output, &["csv"], &inputs, |file| {
        let mut answers = Vec::new();
        for (subtask, plan) in plans.into_iter().enumerate() {
            let own = rows.iter().filter(|(other, _)| *other == subtask);
            let own = own.map(|(_, article)| article.clone()).collect();
            answers.push(answer(subtask, plan, own)?.into_iter());
        }
        let (mut table, mut failures) = (csv::Writer::from_writer(file), 0);
        table.write_record([SUBTASK_COLUMN, "datapointID", "answer"])?;
        for (subtask, article) in &rows {
            let answer = answers[*subtask].next().flatten();
            failures += usize::from(answer.is_none());
            let number = (subtask + 1).to_string();
            table.write_record([&number, &*text_cell(&article.id), &answer.unwrap_or_default()])?;
        }
        table.flush()?;
        Ok(failures)
    })?;
    tracing::info!("Answered {} of {} rows.", rows.len() - failures, rows.len());
    Ok(Outcome::with_failures(failures))
}

/// Adds the plan's files to `inputs`.
fn plan(panel: &str, ensemble: Option<PathBuf>, inputs: &mut Vec<PathBuf>) -> Result<Plan> {
    let mut args = ScorerArgs::default();
    args.model.panel = ensemble.is_none().then(|| panel.to_owned());
    args.ensemble = ensemble;
    let plan = args.plan().with_context(|| format!("cannot use --{panel}"))?;
    ensure!(needed_column(&plan).is_none(), "--{panel} takes no ensemble trained with --per");
    inputs.extend(plan.paths());
    Ok(plan)
}

/// From 0. A spreadsheet may have made 1 into 1.0.
fn subtask(article: &Article) -> Result<usize> {
    let cell = article.kept.first().map_or("", |cell| cell.trim());
    match cell.replace(',', ".").parse::<f64>() {
        Ok(1.0) => Ok(0),
        Ok(2.0) => Ok(1),
        _ => bail!(
            "id {} has the {SUBTASK_COLUMN} {cell:?}; it must be 1 (authorship) or 2 (topic)",
            printable(&article.id)
        ),
    }
}

/// One for each article: `None` where it could not be scored. The table is marked on every row, so
/// a guess stands in for a verdict.
fn answer(subtask: usize, plan: Plan, articles: Vec<Article>) -> Result<Vec<Option<String>>> {
    if articles.is_empty() {
        return Ok(Vec::new());
    }
    let positive = plan.labels()[1].clone();
    let (mut answers, mut guesses, mut newsroom) = (Vec::new(), 0, Newsroom::new(plan)?);
    newsroom.reads_all = true;
    newsroom.assess_all(&Input::Held(articles), Request::default(), |finding, _| {
        if finding.guess.is_none() {
            tracing::warn!("id {} has no answer: {}", printable(&finding.id), finding.why_none());
        }
        guesses += usize::from(finding.guess.is_some() && finding.verdict.is_none());
        answers.push(finding.guess.map(|guess| match subtask {
            0 => u8::from(guess.label == positive).to_string(),
            _ => guess.label.to_uppercase(),
        }));
        Ok(())
    })?;
    if guesses > 0 {
        let panel = PANELS[subtask];
        tracing::warn!(
            "{guesses} {panel} answers are guesses; `newsjury check --panel {panel}` gives those \
             rows no verdict, and says why"
        );
    }
    Ok(answers)
}
