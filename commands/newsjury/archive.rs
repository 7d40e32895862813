//! `newsjury archive`.

use std::io::{BufWriter, Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use newsjury_agents::articles::{Article, InputFile, ReadOptions};
use serde_json::json;

use crate::archive::{Added, Archive, Candidate, Choice, Delivery, Matcher};
use crate::commands::Outcome;
use crate::commands::input::InputArgs;
use crate::commands::model_flags::{ArchiveArgs, ThreadArgs};
use crate::commands::progress::{Bar, in_batches};
use crate::newsroom::list::headline;
use crate::newsroom::printable::printable;
use crate::{Config, FactCheck, Progress};

/// Keep published fact-checks, and find those of a claim. `check`, `claims`, `triage` and `serve`
/// then cite them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  newsjury archive add fact-checks.csv
  newsjury archive search posts.csv")]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    archive: ArchiveArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Add fact-checks, or bring them up to date. A run that was stopped resumes
    #[command(after_help = "Examples:
  newsjury archive add fact-checks.csv
  newsjury archive add https://storage.googleapis.com/datacommons-feeds/claimreview/latest/data.json")]
    Add(Add),
    /// Print the fact-checks, and where they came from
    #[command(after_help = "Example:\n  newsjury archive list --publisher Snopes --json")]
    List {
        #[command(flatten)]
        choice: ChoiceArgs,
        /// Print one JSON object per fact-check
        #[arg(long)]
        json: bool,
    },
    /// Remove fact-checks by id, by publisher or by where they came from
    #[command(after_help = "Example:\n  newsjury archive remove --from fact-checks.csv")]
    #[command(mut_group("ChoiceArgs", |group| group.required(true)))]
    Remove(ChoiceArgs),
    /// Find the fact-checks of each post or article
    #[command(after_help = "Example:\n  newsjury archive search posts.csv --json")]
    Search(Box<Search>),
}

#[derive(clap::Args)]
struct Add {
    /// ClaimReview as JSON, a page that embeds it, a table with the column claim (and id, title,
    /// rating, url, publisher, date), or a folder of them; - is stdin
    #[arg(value_name = "FILE|URL", required = true)]
    files: Vec<PathBuf>,
    /// A table's column of claims [default: claim]
    #[arg(long, value_name = "NAME")]
    text_column: Option<String>,
    /// The files' encoding, such as windows-1252 [default: UTF-8, or what a byte order mark says]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The sheet of a workbook [default: the only one with a column of claims]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    #[command(flatten)]
    threads: ThreadArgs,
}

#[derive(clap::Args)]
struct ChoiceArgs {
    /// Only those with these ids
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Only those of this publisher
    #[arg(long, value_name = "NAME")]
    publisher: Option<String>,
    /// Only those that came from this file or address
    #[arg(long, value_name = "FILE|URL")]
    from: Option<String>,
}

#[derive(clap::Args)]
struct Search {
    /// Print one JSON object per row, with its five best candidates, matched or not
    #[arg(long)]
    json: bool,
    /// Print every candidate with what was measured of it, for scripts/fit_matcher.py
    #[arg(long, hide = true)]
    features: bool,
    #[command(flatten)]
    threads: ThreadArgs,
    #[command(flatten)]
    input: InputArgs,
}

impl From<ChoiceArgs> for Choice {
    fn from(ChoiceArgs { ids, publisher, from }: ChoiceArgs) -> Self {
        Self { ids, publisher, origin: from }
    }
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let config = Config { archive: args.archive.path, ..Config::default() };
    let path = config.archive_path().context("name a file with --archive")?;
    match args.command {
        Command::Add(args) => add(&path, args),
        Command::List { choice, json } => list(&Archive::open(&path)?, &choice.into(), json),
        Command::Remove(choice) => {
            let removed = Archive::open(&path)?.remove(&choice.into())?;
            ensure!(removed > 0, "no fact-check fits; `newsjury archive list` shows them");
            tracing::info!("Fact-checks removed: {removed}.");
            Ok(Outcome::Complete)
        }
        Command::Search(args) => search(path, *args),
    }
}

fn add(path: &Path, args: Add) -> Result<Outcome> {
    let mut options = ReadOptions::default();
    (options.text_column, options.encoding) = (args.text_column, args.encoding);
    options.sheet = args.sheet;
    // A file that cannot be read is met before any work on the others.
    let files = args.files.iter().flat_map(|path| InputFile::new(path, None).paths());
    let deliveries = files.map(|file| Delivery::read(&file, &options));
    let deliveries = deliveries.collect::<Result<Vec<_>, _>>()?;
    ensure!(!deliveries.is_empty(), "there is no file to add");
    let mut archive = Archive::open_or_create(path)?;
    let bar = Bar::new(deliveries.iter().map(|it| it.fact_checks.len()).sum());
    let added = archive.add(&deliveries, &args.threads.resources(), &bar.advance())?;
    drop(bar);
    for (delivery, Added { new, updated, unchanged }) in deliveries.iter().zip(added) {
        let origin = printable(&delivery.origin);
        tracing::info!("{origin}: {new} new, {updated} updated, {unchanged} unchanged.");
        for (count, what) in [
            (delivery.unusable, "Left out for holding no claim in words"),
            (delivery.repeated, "Replaced by a later record of the same fact-check"),
            (delivery.unrated(), "Without a rating in known words, and so only cited"),
        ] {
            if count > 0 {
                tracing::info!("  {what}: {count}.");
            }
        }
    }
    tracing::info!("The archive is {}.", path.display());
    Ok(Outcome::Complete)
}

fn list(archive: &Archive, choice: &Choice, as_json: bool) -> Result<Outcome> {
    let mut out = BufWriter::new(stdout().lock());
    for fact_check in archive.list(choice)? {
        match as_json {
            true => writeln!(out, "{}", json!(fact_check))?,
            false => write(&mut out, &format!("[{}]", printable(&fact_check.id)), &fact_check)?,
        }
    }
    out.flush()?;
    for (origin, count) in archive.origins()? {
        tracing::info!("The archive holds {count} from {}.", printable(&origin));
    }
    Ok(Outcome::Complete)
}

fn write(out: &mut impl Write, lead: &str, fact_check: &FactCheck) -> Result<()> {
    let link = fact_check.url.as_ref().map(|url| format!(", {url}")).unwrap_or_default();
    let cited = printable(&(fact_check.citation() + &link));
    Ok(writeln!(out, "{lead} {}\n        {cited}", printable(&fact_check.claim))?)
}

fn search(path: PathBuf, args: Search) -> Result<Outcome> {
    let resources = args.threads.resources();
    let mut matcher =
        Matcher::new(&Config { archive: Some(path), resources, ..Config::default() })?;
    let (input, mut out) = (args.input.or_stdin().open(&[], &[])?, stdout().lock());
    if args.features {
        for article in input.articles() {
            writeln!(out, "{}", matcher.measurements(&article?)?)?;
        }
        return Ok(Outcome::Complete);
    }
    let find = |batch: Vec<Article>, progress: Progress| {
        let each = batch.into_iter().map(|article| Ok((matcher.search(&article)?, article)));
        each.inspect(|_| progress(true)).collect()
    };
    in_batches(&input, true, find, |(found, article): (Vec<Candidate>, _)| {
        if args.json {
            return Ok(writeln!(out, "{}", json!({ "id": article.id, "matches": found }))?);
        }
        writeln!(out, "[{}] {}", printable(&article.id), headline(&article))?;
        for it in found.iter().filter(|it| it.matched) {
            write(&mut out, &format!("  {:.2} ", it.probability), &it.fact_check)?;
        }
        if !found.iter().any(|it| it.matched) {
            writeln!(out, "  No fact-check in the archive matches.")?;
        }
        Ok(())
    })?;
    Ok(Outcome::Complete)
}
