//! `newsjury check`.

mod list;
mod text;

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use newsjury_agents::Progress;
use newsjury_agents::articles::Article;
use newsjury_sources::output::table::Form;
use newsjury_sources::output::write_output;

use crate::commands::Outcome;
use crate::commands::input::{Input, InputArgs};
use crate::commands::model_flags::NewsroomArgs;
use crate::commands::progress::in_batches;
use crate::newsroom::forms::checkthat::RunFile;
use crate::newsroom::forms::page::Page;
use crate::newsroom::list::{Brief, List};
use crate::newsroom::room::parse_share;
use crate::newsroom::shipped::DEFAULT_PANEL;
use crate::{Explainer, Finding, Newsroom, Request, Wording};

/// More articles are shown as a ranked list.
const MOST_SHOWN_EACH: usize = 5;

/// Tell how far articles read like unreliable news, and why, or put another panel's question
#[derive(clap::Args)]
#[command(after_help = "Examples:
  newsjury check article.txt
  newsjury check article.txt --html report.html
  newsjury check overnight.csv feed.xml -o list.xlsx
  newsjury check queue.csv --json --prior 0.1
  newsjury check posts.tsv --panel checkworthy --run-id team-run1 > run.tsv")]
pub(super) struct Args {
    /// Write the ranked list, with a row for each article, as .csv, .xlsx, .parquet or .jsonl
    #[arg(short, long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["json", "html", "run_id", "explain", "each"])]
    output: Option<PathBuf>,
    /// Show each article with its grounds. Without it, more than five are shown as a ranked list
    #[arg(long, conflicts_with_all = ["json", "run_id"])]
    each: bool,
    /// Print one JSON object per article
    #[arg(long)]
    json: bool,
    /// Also write one self-contained web page of the texts with their marks
    #[arg(long, value_name = "FILE", conflicts_with = "run_id")]
    html: Option<PathBuf>,
    /// Print a CheckThat! run of this name: tab-separated id, class_label and run_id
    #[arg(long, value_name = "NAME", conflicts_with_all = ["json", "explain"])]
    run_id: Option<String>,
    /// Leave out each agent's sentences, and the search for a contradiction
    #[arg(long)]
    no_evidence: bool,
    /// The share of articles that you expect to be unreliable, or to have the second label. It
    /// moves the probabilities, and no verdict [default: 0.5, or that of your ensemble's rows]
    #[arg(long, value_name = "P", value_parser = parse_share)]
    prior: Option<f64>,
    /// Give the reasons in words: from the evidence, or by the model whose answers are read
    #[arg(long)]
    explain: bool,
    /// A local model that writes the reasons, if it passes the trial, and scores nothing
    #[arg(long, value_name = "NAME|REPO|PATH", requires = "explain")]
    explain_model: Option<String>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    scorer: NewsroomArgs,
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let plan = args.scorer.plan()?;
    ensure!(args.html.as_ref().is_none_or(|it| it != "-"), "the page goes to a file; name one");
    let files = args.input.clone().or_stdin();
    let inputs = [files.paths(), plan.paths()].concat();
    let input = files.open(&[], plan.needed_column().as_slice())?;
    let (panel, is_shipped) =
        (plan.panel.clone(), plan.ensemble.is_none() && plan.leaves_model_open());
    let mut newsroom = Newsroom::planned(plan)?;
    newsroom.expect_verdicts(args.prior)?;
    if let Some(name) = &args.run_id {
        return write_run(&mut newsroom, &input, name);
    }
    let shows_each = args.each || args.json || args.explain || args.html.is_some();
    // Among more than two labels, none is a warning to rank by.
    let is_many = input.len() > MOST_SHOWN_EACH && panel.labels().len() == 2;
    let failures = match args.output.is_some() || (is_many && !shows_each) {
        true => write_list(&args, &mut newsroom, &input, &inputs)?,
        false => write_each(&args, &mut newsroom, &input, &inputs)?,
    };
    let is_for_people = !args.json && args.output.as_ref().is_none_or(|it| it != "-");
    if let Some(caveat) = Wording::of(&panel).caveat().filter(|_| is_for_people) {
        writeln!(stdout(), "{caveat}")?;
        if is_shipped && args.prior.is_none() && panel.name() == DEFAULT_PANEL {
            let basis =
                "Probabilities are for a queue that is half unreliable; --prior sets yours.";
            writeln!(stdout(), "{basis}")?;
        }
    }
    Ok(Outcome::with_failures(failures))
}

/// Gives the number of articles that could not be scored.
fn write_list(
    args: &Args,
    newsroom: &mut Newsroom,
    input: &Input,
    inputs: &[PathBuf],
) -> Result<usize> {
    let (panel, mut failures) = (newsroom.panel().clone(), 0);
    let request = Request { with_evidence: !args.no_evidence, ..Brief::request(args.prior) };
    let mut rank = || {
        let mut list = List::default();
        let check = |batch, progress: Progress| newsroom.assess(batch, request, progress);
        in_batches(input, false, check, |(finding, scored)| {
            failures += usize::from(finding.error.is_some());
            list.add(&scored.article, &finding, &Wording::of(&panel));
            Ok(())
        })?;
        anyhow::Ok(list.ranked())
    };
    let ranked = match &args.output {
        None => rank()?,
        // Inside, so that a wrong name is refused before any article is read.
        Some(path) => write_output(path, Form::EXTENSIONS, inputs, |file| {
            let ranked = rank()?;
            list::write_file(file, form_of(path), &ranked)?;
            anyhow::Ok(ranked)
        })?,
    };
    if args.output.as_ref().is_none_or(|it| it != "-") {
        list::write_text(&mut stdout().lock(), &ranked, args.output.is_some())?;
    }
    Ok(failures)
}

/// A file of CSV is likely to be opened in Excel, which needs to be told that it is UTF-8.
fn form_of(path: &Path) -> Form {
    match Form::named(path) {
        Some(Form::Csv) => Form::ExcelCsv,
        other => other.unwrap_or(Form::Csv),
    }
}

/// Gives the number of articles that could not be scored.
fn write_each(
    args: &Args,
    newsroom: &mut Newsroom,
    input: &Input,
    inputs: &[PathBuf],
) -> Result<usize> {
    let panel = newsroom.panel().clone();
    let explainer = args.explain.then(|| Explainer::new(newsroom, args.explain_model.as_deref()));
    let (mut explainer, mut out, mut failures) = (explainer.transpose()?, stdout().lock(), 0);
    let request =
        Request { with_evidence: !args.no_evidence, prior: args.prior, ..Request::default() };
    let check = |batch, progress: Progress| {
        let assessed = newsroom.assess(batch, request, progress)?.into_iter();
        let mut checked = Vec::from_iter(assessed.map(|(finding, it)| (it.article, finding)));
        explainer.iter_mut().try_for_each(|explainer| explainer.explain(&mut checked))?;
        Ok(checked)
    };
    let print = |mut page: Option<Page>| -> Result<()> {
        in_batches(input, !args.no_evidence, check, |(article, finding): (Article, Finding)| {
            failures += usize::from(finding.error.is_some());
            page.iter_mut().try_for_each(|page| page.add(&article, &finding))?;
            match args.json {
                true => Ok(writeln!(out, "{}", serde_json::to_string(&finding)?)?),
                false => Ok(text::write(&mut out, &panel, &article, &finding)?),
            }
        })?;
        Ok(page.map_or(Ok(()), Page::finish)?)
    };
    match &args.html {
        Some(path) => write_output(path, &["html", "htm"], inputs, |file| {
            print(Some(Page::start(file, &panel)?))
        })?,
        None => print(None)?,
    }
    Ok(failures)
}

fn write_run(newsroom: &mut Newsroom, input: &Input, name: &str) -> Result<Outcome> {
    ensure!(newsroom.has_ensemble()?, "a run needs verdicts, and so an ensemble");
    let mut run = RunFile::start(stdout().lock(), name, newsroom.panel().labels())?;
    let request = Request { reads_all: true, ..Request::default() };
    let check = |batch, progress: Progress| newsroom.check_all(batch, request, progress);
    in_batches(input, false, check, |finding| Ok(run.add_guess(&finding)?))?;
    Ok(Outcome::with_failures(run.finish()?))
}
