//! `newsjury check`.

mod explain;
mod text;

use std::io::{Write, stdout};

use anyhow::Result;
use newsjury_agents::articles::Article;
use newsjury_agents::models::Model;

use self::explain::Explainer;
use crate::Outcome;
use crate::checker::{Checker, Finding, needed_column};
use crate::checkthat::RunFile;
use crate::input::InputArgs;
use crate::scorer::ScorerArgs;

/// Enough to keep the cores or connections busy while explanations are written.
const EXPLAINED_AT_ONCE: usize = 8;

/// Tell how far articles read like unreliable news, and why, or put another panel's question
#[derive(clap::Args)]
#[command(after_help = "Examples:
  newsjury check article.txt
  newsjury check queue.csv --json --ensemble run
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
    /// Have a generating model add a sentence of reasons to each label: the one that --model or
    /// --endpoint names, or else the build's default
    #[arg(long)]
    explain: bool,
    /// A local model that writes the reasons, and scores nothing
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
    let mut checker = Checker::new(plan)?;
    let panel = checker.scorer.panel.clone();
    if let Some(name) = &args.run_id {
        anyhow::ensure!(checker.has_ensemble(), "a run needs verdicts, and so an ensemble");
        let mut run = RunFile::start(stdout().lock(), name, panel.labels())?;
        checker.check_all(&input, false, |article, finding| {
            let reason = finding.error.as_deref().unwrap_or_default();
            run.add(&article.id, finding.verdict.as_deref().ok_or(reason))
        })?;
        return Ok(Outcome::with_failures(run.finish()?));
    }
    let explainer = args.explain.then(|| args.writer()).transpose()?;
    let explainer = explainer.map(|writer| Explainer::new(writer, &panel));
    let mut printer = Printer { is_json: args.json, explainer, waiting: Vec::new(), failures: 0 };
    checker
        .check_all(&input, !args.no_evidence, |article, finding| printer.add(article, finding))?;
    printer.flush()?;
    if !args.json && panel.labels().iter().any(|label| label == "fake") {
        writeln!(
            stdout(),
            "newsjury judges how a text is written and argued. It has checked no fact."
        )?;
    }
    Ok(Outcome::with_failures(printer.failures))
}

impl Args {
    fn writer(&self) -> Result<newsjury_agents::Writer> {
        let ScorerArgs { model, server, .. } = &self.scorer;
        match &self.explain_model {
            Some(name) => {
                Ok(newsjury_agents::Writer::new(&Model::fetch(name)?, &model.resources())?)
            }
            None => model.writer(server, Model::default_name()),
        }
    }
}

struct Printer {
    is_json: bool,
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
            self.failures += explainer.explain(&mut self.waiting)?;
        }
        let mut out = stdout().lock();
        for (article, finding) in self.waiting.drain(..) {
            if self.is_json {
                writeln!(out, "{}", serde_json::to_string(&finding)?)?;
            } else {
                text::write(&mut out, &article, &finding)?;
            }
        }
        Ok(())
    }
}
