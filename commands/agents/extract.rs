//! `agents extract`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use newsjury_agents::models::Model;

use super::scores_file::ScoresFile;
use crate::Outcome;
use crate::input::InputArgs;
use crate::output::write_output;
use crate::scorer::{Scored, Scorer, ScorerArgs};
use crate::terminal::printable;

/// More would bury the summary; the scores file has them all.
const FAILURES_NAMED: usize = 5;

/// Score articles, and write one row for each
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents extract --real True.csv --fake Fake.csv -o scores.csv
  agents extract corpus.jsonl --keep outlet --readout cues -o cues.csv")]
pub(super) struct Args {
    /// The scores file; - is stdout
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// A column to copy into the scores file; may be repeated
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    keep: Vec<String>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    scorer: ScorerArgs,
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let started = Instant::now();
    let plan = args.scorer.plan()?;
    let input = args.input.open(plan.labels(), &args.keep)?;
    let inputs = [args.input.paths(), plan.paths()].concat();
    let tally = write_output(&args.output, &inputs, |sink| {
        let mut scorer = Scorer::new(plan, Model::default_name())?;
        let mut file = ScoresFile::start(sink, &scorer, &args.keep)?;
        let mut tally = Tally::default();
        scorer.score_all(&input, false, |scored| {
            tally.add(&scored);
            file.add(&scored)
        })?;
        file.finish()?;
        Ok(tally)
    })?;
    tally.report(started.elapsed().as_secs_f64());
    Ok(Outcome::with_failures(tally.failed))
}

#[derive(Default)]
struct Tally {
    rows: usize,
    failed: usize,
    cut: usize,
    cached: usize,
    tokens: usize,
    without_word_lists: usize,
}

impl Tally {
    fn add(&mut self, scored: &Scored) {
        self.rows += 1;
        match &scored.assessment {
            Err(reason) => {
                self.failed += 1;
                if self.failed <= FAILURES_NAMED {
                    let id = printable(&scored.article.id);
                    tracing::warn!("row {} (id {id}) has no scores: {reason}", self.rows);
                }
            }
            Ok(Some(assessment)) => {
                self.cut += usize::from(assessment.is_cut);
                self.cached += usize::from(assessment.computed_tokens == 0);
                self.tokens += assessment.computed_tokens;
            }
            Ok(None) => self.without_word_lists += usize::from(scored.cues.values.contains(&None)),
        }
    }

    fn report(&self, seconds: f64) {
        let Self { rows, failed, cut, cached, tokens, without_word_lists } = self;
        if *failed > 0 {
            tracing::warn!("{failed} of {rows} rows have no scores; the `error` column says why");
        }
        if *without_word_lists > 0 {
            tracing::warn!(
                "{without_word_lists} rows are in a language with no word lists, so some of their cues are blank"
            );
        }
        if *cut > 0 {
            tracing::info!(
                "{cut} long articles were cut, and only their start was read (the `cut` column)."
            );
        }
        let work = if cached + tokens > 0 {
            format!(" ({cached} from the cache, {tokens} tokens computed)")
        } else {
            String::new()
        };
        tracing::info!("Scored {} of {rows} rows in {seconds:.1} s{work}.", rows - failed);
    }
}
