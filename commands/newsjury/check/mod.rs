//! `newsjury check`.

mod explain;
mod text;

use std::io::{Write, stdout};

use anyhow::{Result, ensure};
use newsjury_agents::articles::Article;
use newsjury_agents::{Panel, Writer};

use self::explain::Explainer;
use crate::Outcome;
use crate::checker::{Finding, needed_column};
use crate::checkthat::RunFile;
use crate::input::{Input, InputArgs};
use crate::newsroom::{Newsroom, Request, parse_share};
use crate::scorer::{EndpointArgs, ScorerArgs};
use crate::shipped::DEFAULT_PANEL;

/// Enough to keep the cores or connections busy while explanations are written.
const EXPLAINED_AT_ONCE: usize = 8;

/// Tell how far articles read like unreliable news, and why, or put another panel's question
#[derive(clap::Args)]
#[command(after_help = "Examples:
  newsjury check article.txt
  newsjury check queue.csv --json --prior 0.1
  newsjury check posts.tsv --panel checkworthy --run-id team-run1 > run.tsv")]
pub(super) struct Args {
    /// Print one JSON object per article
    #[arg(long)]
    json: bool,
    /// Print a CheckThat! run of this name: tab-separated id, class_label and run_id
    #[arg(long, value_name = "NAME", conflicts_with_all = ["json", "explain"])]
    run_id: Option<String>,
    /// Leave out the evidence, so that cached readings serve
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
    scorer: ScorerArgs,
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let plan = args.scorer.plan()?;
    let input = args.input.clone().or_stdin().open(&[], needed_column(&plan).as_slice())?;
    let is_shipped = plan.ensemble.is_none() && plan.leaves_model_open();
    let mut newsroom = Newsroom::new(plan)?;
    newsroom.expect_verdicts(args.prior)?;
    if let Some(name) = &args.run_id {
        return write_run(&mut newsroom, &input, name);
    }
    let panel = newsroom.panel().clone();
    let writer = if args.explain { args.writer(&newsroom)? } else { None };
    let explainer = args.explain.then(|| Explainer::new(writer, &panel));
    let mut printer =
        Printer { is_json: args.json, panel, explainer, waiting: Vec::new(), failures: 0 };
    let request = Request { with_evidence: !args.no_evidence, prior: args.prior };
    newsroom.assess_all(&input, request, |finding, scored| printer.add(scored.article, finding))?;
    printer.flush()?;
    if !args.json && printer.panel.labels().iter().any(|label| label == "fake") {
        let mut out = stdout().lock();
        writeln!(out, "newsjury judges how a text is written and argued. It has checked no fact.")?;
        if is_shipped && args.prior.is_none() && printer.panel.name() == DEFAULT_PANEL {
            writeln!(
                out,
                "Probabilities are for a queue that is half unreliable; --prior sets yours."
            )?;
        }
    }
    Ok(Outcome::with_failures(printer.failures))
}

/// A run is scored on every row, so a guess stands in for a verdict.
fn write_run(newsroom: &mut Newsroom, input: &Input, name: &str) -> Result<Outcome> {
    ensure!(newsroom.has_ensemble()?, "a run needs verdicts, and so an ensemble");
    let mut run = RunFile::start(stdout().lock(), name, newsroom.panel().labels())?;
    newsroom.reads_all = true;
    newsroom.assess_all(input, Request::default(), |finding, _| {
        let label = finding.guess.as_ref().map(|guess| guess.label.as_str());
        run.add(&finding.id, label.ok_or(finding.why_none()))
    })?;
    Ok(Outcome::with_failures(run.finish()?))
}

impl Args {
    /// `None` unless a model is at hand that has passed the trial.
    fn writer(&self, newsroom: &Newsroom) -> Result<Option<Writer>> {
        let ScorerArgs { model, server, .. } = &self.scorer;
        let Some(name) = &self.explain_model else {
            let scorer = newsroom.reader(None).map(|checker| &checker.scorer);
            let trusted = scorer.filter(|scorer| scorer.is_trusted_to_write);
            return trusted.map(|scorer| model.writer(server, scorer.model())).transpose();
        };
        let (mut named, local) = (model.clone(), EndpointArgs::default());
        named.model = Some(name.clone());
        if let Some(trial) = named.failed_trial(&local, name)? {
            tracing::warn!("{name} failed the trial: {trial}. The reasons come from the evidence");
            return Ok(None);
        }
        named.writer(&local, name).map(Some)
    }
}

struct Printer {
    is_json: bool,
    panel: Panel,
    explainer: Option<Explainer>,
    waiting: Vec<(Article, Finding)>,
    failures: usize,
}

impl Printer {
    fn add(&mut self, article: Article, finding: Finding) -> Result<()> {
        self.failures += usize::from(finding.error.is_some());
        self.waiting.push((article, finding));
        if self.explainer.is_none() || self.waiting.len() == EXPLAINED_AT_ONCE {
            self.flush()?;
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        if let Some(explainer) = &mut self.explainer {
            explainer.explain(&mut self.waiting)?;
        }
        let mut out = stdout().lock();
        for (article, finding) in self.waiting.drain(..) {
            if self.is_json {
                writeln!(out, "{}", serde_json::to_string(&finding)?)?;
            } else {
                text::write(&mut out, &self.panel, &article, &finding)?;
            }
        }
        Ok(())
    }
}
