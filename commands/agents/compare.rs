//! `agents compare`.

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::Result;
use newsjury_agents::Variant;
use newsjury_ensemble::Confusion;
use newsjury_sources::output::write_output;

use crate::commands::Outcome;
use crate::commands::input::InputArgs;
use crate::commands::model_flags::ModelArgs;
use crate::commands::progress::Bar;
use crate::commands::server_flags::EndpointArgs;
use crate::newsroom::compare::compare;
use crate::newsroom::plan::Plan;
use crate::{Config, Readout};

/// Try a panel's prompt variants on labelled development rows, and pick the best
#[derive(clap::Args)]
#[command(after_help = "Example:
  agents compare dev.tsv --panel checkworthy --model qwen2.5-7b -o best.toml")]
pub(super) struct Args {
    /// Write the panel with the best variant's settings here
    #[arg(short, long, value_name = "PANEL")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    server: EndpointArgs,
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let (readout, server) = (Some(Readout::Answer), args.server.server());
    let plan = Plan::new(&Config { readout, server, ..args.model.config() })?;
    let input = args.input.open(plan.panel.labels(), &[])?;
    let mut articles = input.articles().collect::<Result<Vec<_>, _>>()?;
    articles.retain(|article| article.label.is_some());
    let write = |file: &mut dyn Write| -> Result<_> {
        let bar = Bar::new(articles.len() * plan.panel.variants()?.len());
        let (trials, best) = compare(&plan, &articles, &bar.advance())?;
        file.write_all(trials[best].0.panel.to_toml().as_bytes())?;
        Ok((trials, best))
    };
    let (trials, best) = match &args.output {
        Some(path) => {
            write_output(path, &["toml"], &[args.input.paths(), plan.paths()].concat(), write)?
        }
        None => write(&mut std::io::sink())?,
    };
    show(&trials, best, plan.panel.labels())?;
    tracing::info!("These {} rows chose the variant, so measure it on others.", articles.len());
    Ok(Outcome::with_failures(trials[best].1.unjudged()))
}

fn show(trials: &[(Variant, Confusion)], best: usize, labels: &[String]) -> Result<()> {
    let mut out = stdout().lock();
    let last = labels.len() - 1;
    writeln!(out, "persona  examples  calibrated  macro-F1  unscored  F1 of {}", labels[last])?;
    for (index, (variant, confusion)) in trials.iter().enumerate() {
        writeln!(
            out,
            "{:7}  {:8}  {:10}  {:8.3}  {:8}  {:.3}{}",
            if variant.is_plain { "plain" } else { "panel" },
            variant.shots,
            if variant.is_calibrated { "yes" } else { "no" },
            confusion.macro_f1().unwrap_or(0.0),
            confusion.unjudged(),
            confusion.f1(last).unwrap_or(0.0),
            if index == best { "  best" } else { "" },
        )?;
    }
    Ok(())
}
