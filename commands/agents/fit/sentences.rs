//! `agents fit` with a panel of sentences.

use std::io::{Write, stdout};

use anyhow::Result;
use newsjury_agents::{Panel, Skill};
use newsjury_sources::output::write_output;

use super::Args;
use crate::Config;
use crate::commands::Outcome;
use crate::commands::progress::Bar;
use crate::newsroom::fitting::Fitting;
use crate::newsroom::named::Sourced;
use crate::newsroom::plan::Plan;
use crate::newsroom::printable::printable;

pub(super) fn run(
    mut args: Args,
    Sourced { source, value: panel }: &Sourced<Panel>,
) -> Result<Outcome> {
    let (host, probes) = (panel.sentences_of().map(String::from), args.probes.clone());
    let plan = Plan::new(&Config { panel: host, probes, ..args.model.config() })?;
    let inputs = [args.input.paths(), plan.paths(), vec![source.into()]].concat();
    let labels = args.input.take_label_column().unwrap_or_else(|| panel.name().into());
    let input =
        args.input.open(&[], &Vec::from_iter([labels].into_iter().chain(args.group.clone())))?;
    let fitting = Fitting::of_all_rows(plan, input.len(), input.articles())?;
    let fitted = write_output(&args.output, &["json"], &inputs, |file| -> Result<_> {
        let articles =
            fitting.articles.chunk_by(|a, b| args.group.is_some() && a.kept[1] == b.kept[1]);
        let bar = Bar::new(articles.count());
        let fitted = fitting.fit_marker(panel, |usual| args.options(usual), &bar.advance())?;
        file.write_all(fitted.json.as_bytes())?;
        Ok(fitted)
    })?;

    let mut out = stdout().lock();
    writeln!(out, "Fitted on {} sentences.", fitted.sentences)?;
    writeln!(out, "Out of fold (the bars were set on these folds, so it flatters):")?;
    for (place, Skill { name, cases, marked, right, .. }) in fitted.skills.iter().enumerate() {
        let name = if place == 0 { "any technique" } else { name };
        match marked {
            0 => writeln!(out, "  {name}: {cases} cases, left out as too seldom right")?,
            _ => {
                writeln!(out, "  {name}: {cases} cases, {marked} marked, {right} of them rightly")?
            }
        }
    }
    if !fitted.unknown.is_empty() {
        let labels: Vec<_> =
            fitted.unknown.iter().map(|(it, rows)| format!("{it} ({rows})")).collect();
        writeln!(
            out,
            "No agent has these labels, so they count only as any technique: {}",
            printable(&labels.join("; "))
        )?;
    }
    Ok(Outcome::with_failures(0))
}
