//! `newsjury claims`.

use std::io::{Write, stdout};

use anyhow::{Result, ensure};
use newsjury_agents::articles::Article;

use crate::claims::{self, Claim, Report, Verdict};
use crate::commands::Outcome;
use crate::commands::input::InputArgs;
use crate::commands::model_flags::{ArchiveArgs, ModelArgs};
use crate::commands::progress::in_batches;
use crate::commands::server_flags::EndpointArgs;
use crate::newsroom::printable::{one_line, printable, unbroken};
use crate::{Config, Examiner, Progress};

/// List an article's claims, and hold them against fact-checks and the article itself
#[derive(clap::Args)]
#[command(mut_arg("panel", |panel| panel.hide(true)))]
#[command(after_help = "Examples:
  newsjury claims article.txt
  newsjury claims queue.csv --json --endpoint http://localhost:8080/v1 --judge")]
pub(super) struct Args {
    /// Print one JSON object per article
    #[arg(long)]
    json: bool,
    /// How to judge [default: hybrid, or holistic with a GPU, a server or a larger model]
    #[arg(long, value_name = "METHOD", ignore_case = true)]
    method: Option<Method>,
    /// Have the model check each verdict against the article in a second pass
    #[arg(long)]
    judge: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    server: EndpointArgs,
    #[command(flatten)]
    archive: ArchiveArgs,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Method {
    /// Small fitted models rank the claims, and hold the headline against the body
    Hybrid,
    /// A generating model judges claims and article in one pass; for 7B and up
    Holistic,
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    ensure!(args.model.panel.is_none(), "claims has panels of its own; leave out --panel");
    let input = args.input.or_stdin().open(&[], &[])?;
    let method = args.method.map(|method| match method {
        Method::Hybrid => claims::Method::Hybrid,
        Method::Holistic => claims::Method::Holistic,
    });
    let (server, archive) = (args.server.server(), args.archive.path);
    let config = Config { server, archive, ..args.model.config() };
    let mut examiner = Examiner::new(&config, method, args.judge)?;
    let (mut out, mut failures) = (stdout().lock(), 0);
    let examine = |batch: Vec<Article>, progress: Progress| {
        Ok(examiner.examine(&batch, progress)?.into_iter().zip(batch).collect())
    };
    in_batches(&input, true, examine, |(report, article)| {
        failures += usize::from(report.error.is_some());
        match args.json {
            true => Ok(writeln!(out, "{}", serde_json::to_string(&report)?)?),
            false => write(&mut out, &article, &report),
        }
    })?;
    Ok(Outcome::with_failures(failures))
}

fn write(out: &mut impl Write, article: &Article, report: &Report) -> Result<()> {
    let opening = if article.title.trim().is_empty() { &article.text } else { &article.title };
    writeln!(out, "[{}] {}", printable(&report.id), one_line(opening))?;
    match report.article_verdict {
        Some(Verdict::NoFaultFound) => {
            writeln!(out, "Article verdict: no fault found. That does not make its claims true.")
        }
        Some(verdict) => writeln!(out, "Article verdict: {}.", verdict.name()),
        None => writeln!(out, "No verdict: {}.", printable(report.why_none())),
    }?;
    let analysis = report.analysis.as_ref();
    let lines = [
        ("Why", report.why_it_differs.as_ref()),
        ("The model's reasoning", analysis.map(|analysis| &analysis.reasoning)),
        ("Fallacy", analysis.and_then(|analysis| analysis.fallacy.as_ref())),
        ("Checking pass", report.judge.as_ref().map(|review| &review.reasoning)),
    ];
    for (name, line) in lines.into_iter().chain(report.notes.iter().map(|it| ("Note", Some(it)))) {
        line.iter().try_for_each(|line| writeln!(out, "{name}: {}", printable(line)))?;
    }
    for (number, claim) in (1..).zip(&report.claims) {
        write!(out, "{}{number:2}. ", if number == 1 { "\n" } else { "" })?;
        write_claim(out, claim)?;
    }
    Ok(writeln!(out)?)
}

fn write_claim(out: &mut impl Write, claim: &Claim) -> Result<()> {
    let role = if claim.central { " (the central claim)" } else { "" };
    let confidence = claim.confidence.map(|it| format!(" ({it:.2})")).unwrap_or_default();
    let reason = claim.reason.as_ref().map(|it| format!(": {}", printable(it))).unwrap_or_default();
    writeln!(out, "{}{role}", unbroken(&claim.span.text))?;
    writeln!(out, "    {}{confidence}{reason}", claim.verdict.name())?;
    for ground in &claim.rests_on {
        writeln!(out, "    > {}", unbroken(&ground.text))?;
    }
    for found in &claim.matches {
        writeln!(out, "    Fact-check: {}", printable(&found.summary()))?;
        writeln!(out, "      “{}”", unbroken(&found.fact_check.claim))?;
        found
            .fact_check
            .url
            .iter()
            .try_for_each(|url| writeln!(out, "      {}", printable(url)))?;
    }
    Ok(())
}
