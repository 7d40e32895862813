//! `agents compare`.

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use newsjury_agents::Variant;
use newsjury_agents::models::Model;

use crate::Outcome;
use crate::input::{Input, InputArgs};
use crate::output::write_output;
use crate::scorer::{EndpointArgs, ModelArgs, Scorer, ScorerArgs};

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

/// How often each true label got each answer. The last answer is "not scored", and always wrong.
struct Confusion(Vec<Vec<usize>>);

impl Confusion {
    fn f1(&self, label: usize) -> f64 {
        let answered: usize = self.0.iter().map(|row| row[label]).sum();
        let present: usize = self.0[label].iter().sum();
        2.0 * self.0[label][label] as f64 / (answered + present).max(1) as f64
    }

    fn macro_f1(&self) -> f64 {
        (0..self.0.len()).map(|label| self.f1(label)).sum::<f64>() / self.0.len() as f64
    }

    fn unscored(&self) -> usize {
        self.0.iter().filter_map(|row| row.last()).sum()
    }
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let scorer = ScorerArgs::answering(&args.model, &args.server);
    let plan = scorer.plan()?;
    let labels = plan.labels().to_vec();
    let input = args.input.open(&labels, &[])?;
    let mut articles = input.articles().collect::<Result<Vec<_>>>()?;
    articles.retain(|article| article.label.is_some());
    for (label, name) in labels.iter().enumerate() {
        let is_present = articles.iter().any(|article| article.label == Some(label));
        ensure!(is_present, "no row is labelled {name}, and comparing takes rows of every label");
    }
    let (input, inputs) = (Input::Held(articles), [args.input.paths(), plan.paths()].concat());
    let compare = |file: &mut dyn Write| {
        let mut trials = Vec::new();
        for variant in plan.panel().variants()? {
            let plan = scorer.plan()?.with_panel(variant.panel.clone());
            let confusion = try_out(Scorer::untried(plan, Model::default_name())?, &input)?;
            trials.push((variant, confusion));
        }
        // Of equals the first wins, which is the cheapest.
        let best = (0..trials.len())
            .min_by(|&a, &b| trials[b].1.macro_f1().total_cmp(&trials[a].1.macro_f1()))
            .filter(|&best| trials[best].1.unscored() < input.len())
            .context(
                "no variant could score any row; `agents extract --readout answer` says why",
            )?;
        file.write_all(trials[best].0.panel.to_toml().as_bytes())?;
        Ok((trials, best))
    };
    let (trials, best) = match &args.output {
        Some(path) => write_output(path, &["toml"], &inputs, compare)?,
        None => compare(&mut std::io::sink())?,
    };
    show(&trials, best, &labels)?;
    tracing::info!("These {} rows chose the variant, so measure it on others.", input.len());
    Ok(Outcome::with_failures(trials[best].1.unscored()))
}

fn try_out(mut scorer: Scorer, input: &Input) -> Result<Confusion> {
    let panel = scorer.panel.clone();
    let labels = panel.labels().len();
    let mut counts = vec![vec![0; labels + 1]; labels];
    scorer.score_all(input, false, |scored| {
        let answer =
            scored.assessment.ok().flatten().map_or(labels, |it| panel.leaning(&it.scores));
        scored.article.label.iter().for_each(|&label| counts[label][answer] += 1);
        Ok(())
    })?;
    Ok(Confusion(counts))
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
            confusion.macro_f1(),
            confusion.unscored(),
            confusion.f1(last),
            if index == best { "  best" } else { "" },
        )?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unscored_row_counts_as_missed() {
        let confusion = Confusion(vec![vec![3, 1, 0], vec![1, 2, 2]]);
        assert_eq!((confusion.f1(0), confusion.f1(1)), (0.75, 0.5));
        assert_eq!((confusion.macro_f1(), confusion.unscored()), (0.625, 2));
    }
}
