//! `newsjury check`.

mod finding;
mod review;
mod text;

use std::io::{Write, stdout};

use anyhow::{Result, ensure};
use newsjury_agents::cues::Cues;
use newsjury_ensemble::{Ensemble, Identity};

use self::finding::Judge;
use crate::input::InputArgs;
use crate::scorer::sources::split_identity;
use crate::scorer::{Scorer, ScorerArgs, difference};
use crate::{Outcome, shipped};

/// Tell how far articles read like unreliable news, and why
#[derive(clap::Args)]
#[command(after_help = "Examples:
  newsjury check article.txt
  newsjury check queue.csv --json --ensemble run")]
pub(super) struct Args {
    /// Print one JSON object per article
    #[arg(long)]
    json: bool,
    /// Leave out the evidence, so that cached readings serve
    #[arg(long)]
    no_evidence: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    scorer: ScorerArgs,
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let plan = args.scorer.plan()?;
    let group_column = plan.ensemble.as_ref().and_then(Ensemble::group_column);
    // The language is ours to tell; any other column comes from the input.
    let keep = group_column.filter(|&column| column != "language");
    let keep = keep.map(|column| column.strip_prefix("kept_").unwrap_or(column).to_owned());
    let input = args.input.or_stdin().open(&[], keep.as_slice())?;
    let mut scorer = Scorer::new(plan, shipped::CHECK_MODEL)?;
    let ensemble = match scorer.ensemble.take() {
        Some(ensemble) => Some(ensemble),
        None => shipped_ensemble(&scorer.identity)?,
    };
    let agents = scorer.agents();
    match &ensemble {
        Some(ensemble) => check_features(ensemble, &agents)?,
        None => {
            ensure!(
                !agents.is_empty(),
                "the cues alone need statistics: save them with `ensemble train --label-free`, and pass --ensemble"
            );
            tracing::warn!("{}", training_advice(&scorer.identity));
        }
    }
    let judge = Judge { ensemble, agents, languages: scorer.languages.clone() };
    let (mut out, mut failures) = (stdout().lock(), 0);
    scorer.score_all(&input, !args.no_evidence, |scored| {
        let finding = judge.finding(&scored);
        failures += usize::from(finding.error.is_some());
        if args.json {
            writeln!(out, "{}", serde_json::to_string(&finding)?)?;
        } else {
            text::write(&mut out, &scored.article, &finding)?;
        }
        Ok(())
    })?;
    if !args.json {
        writeln!(out, "newsjury judges how a text is written and argued. It has checked no fact.")?;
    }
    Ok(Outcome::with_failures(failures))
}

fn shipped_ensemble(identity: &Identity) -> Result<Option<Ensemble>> {
    let ensembles =
        shipped::ENSEMBLES.into_iter().map(Ensemble::from_json).collect::<Result<Vec<_>, _>>()?;
    Ok(ensembles.into_iter().find(|ensemble| difference(ensemble.identity(), identity).is_none()))
}

fn check_features(ensemble: &Ensemble, agents: &[String]) -> Result<()> {
    for feature in ensemble.features() {
        ensure!(
            agents.iter().any(|agent| agent.to_lowercase() == *feature)
                || Cues::NAMES.contains(&feature.as_str()),
            "the ensemble needs the score `{feature}`, which this panel and readout do not give"
        );
    }
    Ok(())
}

fn training_advice(identity: &Identity) -> String {
    let flag = |name: &str, identity: &str| match split_identity(identity).0 {
        "" => String::new(),
        source => format!(" --{name} '{}'", source.replace('\'', r"'\''")),
    };
    let readout = match identity.readout.as_str() {
        "classic" => " --classic".to_owned(),
        readout => format!(" --readout {readout}"),
    };
    format!(
        "no ensemble is trained for this model, so the scores are uncalibrated and give no verdict. \
         To train one:\n  agents extract labelled.csv{}{}{readout}{} -o scores.csv\n  \
         ensemble train scores.csv -o run\n  newsjury check article.txt --ensemble run",
        flag("model", &identity.model),
        flag("panel", &identity.panel),
        flag("probes", &identity.probes),
    )
}
