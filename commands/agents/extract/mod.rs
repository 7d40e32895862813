//! `agents extract`.

mod filter;
mod tally;

use std::io::{BufRead, IsTerminal, Write, stdin};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use newsjury_agents::Progress;
use newsjury_agents::articles::Stream;
use newsjury_agents::models::Model;
use newsjury_sources::Shard;
use newsjury_sources::output::write_output;

use self::tally::Tally;
use crate::commands::Outcome;
use crate::commands::input::{Input, InputArgs};
use crate::commands::model_flags::ScorerArgs;
use crate::commands::progress::in_batches;
use crate::newsroom::forms::scores::{Form, RowScores, ScoresFile};
use crate::newsroom::label_check::LabelCheck;
use crate::newsroom::scorer::Scorer;

const FORMS: [&str; 4] = ["csv", "jsonl", "parquet", "ndjson"];

/// Score articles, and write one row for each
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents extract --real True.csv --fake Fake.csv -o scores.csv
  agents extract corpus.jsonl --keep outlet --readout cues -o cues.parquet
  agents extract corpus.csv --shard 2/8 -o scores-2.csv
  cat posts.jsonl | agents extract > scores.jsonl")]
pub(super) struct Args {
    /// The scores file: CSV, or what a name in .parquet or .jsonl says; - is CSV on stdout
    /// [default: JSON Lines on stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// A column to copy into the scores file; may be repeated
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    keep: Vec<String>,
    /// Score every Nth row, starting at row I; `ensemble` takes the N files together
    #[arg(long, value_name = "I/N", default_value = Shard::WHOLE_STAMP)]
    shard: Shard,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    scorer: ScorerArgs,
}

enum Rows {
    Checked(Input),
    Arriving(Box<Stream>),
}

pub(super) fn run(mut args: Args) -> Result<Outcome> {
    let started = Instant::now();
    let plan = args.scorer.plan()?;
    let form =
        args.output.as_ref().map_or(Form::JsonLines, |it| Form::named(it).unwrap_or(Form::Csv));
    if args.input.is_empty() && is_piped_to(args.output.as_deref())? {
        args.input = args.input.or_stdin();
    }
    // A shard's rows name the whole input, so it must all be read first.
    let may_stream = form == Form::JsonLines && args.shard == Shard::WHOLE;
    let stream =
        if may_stream { args.input.stream(plan.panel.labels(), &args.keep)? } else { None };
    let rows = match stream {
        Some(stream) => Rows::Arriving(Box::new(stream)),
        None => {
            Rows::Checked(args.input.open_shard(plan.panel.labels(), &args.keep, args.shard)?)
        }
    };
    let inputs = [args.input.paths(), plan.paths()].concat();
    let is_stream = matches!(rows, Rows::Arriving(_));
    let fill = |sink: &mut dyn Write| -> Result<_> {
        let mut scorer = Scorer::new(plan, Model::default_name())?;
        let mut labels = LabelCheck::default();
        let stamp = match &rows {
            Rows::Checked(input) => {
                input.articles().try_for_each(|article| labels.add(&article?, &mut scorer))?;
                labels.judge(&mut scorer)?;
                input.stamp()
            }
            Rows::Arriving(_) => Shard::WHOLE_STAMP.to_owned(),
        };
        let mut file = ScoresFile::start(sink, form, &scorer.maker(), &args.keep, stamp)?;
        let mut tally = Tally::default();
        match rows {
            Rows::Checked(input) => {
                score(&input, args.shard.rows(usize::MAX), &mut scorer, &mut file, &mut tally)?;
            }
            Rows::Arriving(stream) => {
                filter::score(*stream, &mut scorer, &mut labels, &mut file, &mut tally)?
            }
        }
        tally.add_read_ahead(&labels.computed);
        file.finish()?;
        Ok(tally)
    };
    let tally = match args.output.as_deref() {
        None if is_stream => filter::with_backlog(fill)?,
        output => write_output(output.unwrap_or(Path::new("-")), &FORMS, &inputs, fill)?,
    };
    tally.report(started.elapsed().as_secs_f64());
    Ok(Outcome::with_failures(tally.failed))
}

/// A filter may get no lines, but a command with `-o` and nothing on stdin lacks its FILE.
fn is_piped_to(output: Option<&Path>) -> Result<bool> {
    Ok(!stdin().is_terminal() && (output.is_none() || !stdin().lock().fill_buf()?.is_empty()))
}

/// `numbers` are the articles' places in the whole input.
fn score(
    input: &Input,
    mut numbers: impl Iterator<Item = usize>,
    scorer: &mut Scorer,
    file: &mut ScoresFile,
    tally: &mut Tally,
) -> Result<()> {
    let score = |batch, progress: Progress| scorer.score(batch, false, progress);
    in_batches(input, false, score, |scored| {
        let row = numbers.next().context("the input has grown since it was checked")?;
        tally.add(row, &scored);
        Ok(file.add(row, &scored.article, RowScores::of(&scored))?)
    })
}
