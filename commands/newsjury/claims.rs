//! `newsjury claims`.

use std::io::{Write, stdout};

use anyhow::{Result, ensure};
use newsjury_agents::articles::Article;

use crate::claims::{self, Report};
use crate::commands::Outcome;
use crate::commands::input::InputArgs;
use crate::commands::model_flags::ModelArgs;
use crate::commands::progress::in_batches;
use crate::commands::server_flags::EndpointArgs;
use crate::newsroom::printable::{one_line, printable};
use crate::{Config, Examiner, Progress};

/// List an article's claims, and judge whether they bear out its conclusion
#[derive(clap::Args)]
#[command(mut_arg("panel", |panel| panel.hide(true)))]
#[command(after_help = "Examples:
  newsjury claims article.txt
  newsjury claims queue.csv --json --endpoint http://localhost:8080/v1 --judge")]
pub(super) struct Args {
    /// Print one JSON object per article
    #[arg(long)]
    json: bool,
    /// How to judge [default: hybrid on smollm2-360m, holistic on any other model]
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
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Method {
    /// Fitted agents find the claims, and rules hold them against the article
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
    let config = Config { server: args.server.server(), ..args.model.config() };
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
    let (Some(verdict), Some(summary)) = (report.article_verdict, &report.summary) else {
        return Ok(writeln!(
            out,
            "Not judged: {}.\n",
            report.error.as_deref().unwrap_or_default()
        )?);
    };
    writeln!(out, "{}\n", printable(summary))?;
    for (number, claim) in (1..).zip(&report.claims) {
        let role = if claim.central { ", central" } else { "" };
        let (support, confidence) = (claim.verdict.name(), claim.confidence);
        writeln!(out, "{number:2}. {}", one_line(&claim.span.text))?;
        let reason =
            claim.reason.as_ref().map_or(String::new(), |it| format!(": {}", printable(it)));
        writeln!(out, "    {support} ({confidence:.2}{role}){reason}")?;
        for ground in claim.rests_on.iter().filter(|_| claim.central) {
            writeln!(out, "    > {}", one_line(&ground.text))?;
        }
    }
    writeln!(out, "\nArticle verdict: {}.", verdict.name())?;
    let analysis = report.analysis.as_ref();
    let lines = [
        ("Reasoning", analysis.map(|analysis| &analysis.reasoning)),
        ("Fallacy", analysis.and_then(|analysis| analysis.fallacy.as_ref())),
        ("Checking pass", report.judge.as_ref().map(|review| &review.reasoning)),
        ("Why it differs", report.why_it_differs.as_ref()),
    ];
    for (name, line) in lines.into_iter().chain(report.notes.iter().map(|it| ("Note", Some(it)))) {
        line.iter().try_for_each(|line| writeln!(out, "{name}: {}", printable(line)))?;
    }
    Ok(writeln!(out)?)
}
