//! `newsjury triage`.

mod chooser;
mod fields;
mod rules;
mod typist;
mod veracity;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use newsjury_agents::articles::Article;
use newsjury_agents::models::Model;

use self::chooser::Chooser;
use self::fields::{Row, Veracity};
use self::rules::Cuts;
use self::typist::Typist;
use crate::Outcome;
use crate::checker::needed_column;
use crate::ensemble::options::Features;
use crate::input::{Input, InputArgs};
use crate::newsroom::{Newsroom, parse_share};
use crate::output::write_output;
use crate::progress::Progress;
use crate::scorer::{ScorerArgs, in_batches};

/// Fewer rows have no steady quantiles.
const STEADY_ROWS: usize = 20;

/// Give every article six fields, with no labels: veracity, type, target, confidence, harm and
/// whether it needs a fact-check
#[derive(clap::Args)]
#[command(after_help = "Examples:
  newsjury triage queue.csv -o triage.csv
  newsjury triage queue.csv --prior 0.3 --readout cues --long -o submission.csv")]
pub(super) struct Args {
    /// The table; - is stdout
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Write RowId,Prediction, six rows to an article
    #[arg(long)]
    long: bool,
    /// Rank the rows against each other, and call this share of them fake [default: each row is
    /// judged alone]
    #[arg(long, value_name = "P", conflicts_with = "ensemble", value_parser = parse_share)]
    prior: Option<f64>,
    /// What is summed for that ranking [default: agents for English, signs for other languages]
    #[arg(long, value_name = "SET", requires = "prior")]
    features: Option<Features>,
    /// Who chooses type, target and harm [default: the model if its answers are read, else the rules]
    #[arg(long, value_name = "WHO", ignore_case = true)]
    fields: Option<Who>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    scorer: ScorerArgs,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Who {
    /// The rules on the cues, and the satire agent where the model has one
    Rules,
    /// A generating model, from a few-shot prompt
    Model,
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let plan = args.scorer.plan()?;
    let is_news = plan.labels().iter().map(|label| label.to_lowercase()).eq(["real", "fake"]);
    ensure!(is_news, "triage takes a panel with the labels real and fake");
    let input = args.input.open(&[], needed_column(&plan).as_slice())?;
    let inputs = [args.input.paths(), plan.paths()].concat();
    let rows = write_output(&args.output, &["csv"], &inputs, |file| {
        let rows = args.triage(Newsroom::new(plan)?, &input)?;
        if args.long { fields::write_long(file, &rows) } else { fields::write_wide(file, &rows) }?;
        Ok(rows)
    })?;
    Ok(Outcome::with_failures(report(&rows)))
}

impl Args {
    fn triage(&self, mut newsroom: Newsroom, input: &Input) -> Result<Vec<Row>> {
        ensure!(
            newsroom.has_ensemble()? || self.prior.is_some(),
            "no ensemble ships for this model and readout, so rows can only be ranked against each \
             other; give the share that you expect to be fake with --prior, or use --ensemble"
        );
        let chooser = self.chooser(&newsroom)?;
        newsroom.reads_all = self.prior.is_some();
        let (mut judged, mut cuts) = (veracity::alone(&mut newsroom, input)?, Cuts::USUAL);
        if let Some(prior) = self.prior {
            veracity::rank(&newsroom, &mut judged, prior, self.features.map(Into::into))?;
            let ranked = judged.iter().filter(|row| row.veracity.is_fake().is_some());
            let rates = Vec::from_iter(ranked.map(|row| row.rates).filter(|it| it.is_counted()));
            cuts = if rates.len() < STEADY_ROWS { cuts } else { Cuts::among(&rates) };
        }
        let mut typist = Typist::new(cuts, chooser, &self.scorer.model);
        let (mut judged, mut rows) = (judged.into_iter(), Vec::new());
        let describe = |articles: Vec<Article>, progress: &Progress| {
            typist.describe(articles.into_iter().zip(judged.by_ref()).collect(), progress)
        };
        in_batches(input, false, describe, |row| {
            rows.push(row);
            Ok(())
        })?;
        Ok(rows)
    }

    fn chooser(&self, newsroom: &Newsroom) -> Result<Option<Chooser>> {
        let ScorerArgs { model, server, .. } = &self.scorer;
        let scorer = newsroom.reader(None).map(|checker| &checker.scorer);
        let trusted = scorer.filter(|scorer| scorer.is_trusted_to_write);
        let writer = match (self.fields, trusted) {
            (Some(Who::Rules), _) | (None, None) => return Ok(None),
            (_, Some(scorer)) => model.writer(server, scorer.model()),
            (_, None) => model.tried_writer(server, Model::default_name(), "Use --fields rules"),
        };
        Ok(Some(Chooser::new(writer?)))
    }
}

/// Gives the number of rows that could not be scored.
fn report(rows: &[Row]) -> usize {
    let count = |is_fake| rows.iter().filter(|row| row.veracity.is_fake() == is_fake).count();
    let [unreliable, reliable, neither] = [Some(true), Some(false), None].map(count);
    tracing::info!(
        "Of {} rows, {unreliable} read as unreliable and {reliable} as reliable, and of {neither} we \
         cannot tell.",
        rows.len()
    );
    let failed: Vec<_> =
        rows.iter().filter(|it| matches!(it.veracity, Veracity::Failed(_))).collect();
    if let Some(first) = failed.first() {
        let (count, [_, error]) = (failed.len(), first.remarks());
        tracing::warn!("{count} rows could not be scored; the first is id {:?}: {error}", first.id);
    }
    failed.len()
}
