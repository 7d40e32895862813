//! `agents bench`.

use std::io::{self, Write, stdin, stdout};
use std::process::Stdio;
use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::commands::Outcome;
use crate::commands::input::InputArgs;
use crate::commands::model_flags::ModelArgs;
use crate::newsroom::bench::{self, Bench, Inquiry, Opinion, Report, Speed};
use crate::newsroom::plan::Plan;
use crate::{Config, Readout};

/// Measure a model's speed and memory on this machine, on your articles or on built-in ones
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents bench
  agents bench labelled.csv --readout probe --classic-model smollm2-360m --json
  agents bench --model qwen2.5-7b")]
pub(super) struct Args {
    /// The readouts to time; the first is the one that is compared [default: all that the model has]
    #[arg(long, value_name = "READOUT", value_delimiter = ',', value_parser = readouts())]
    readout: Vec<Readout>,
    /// The model of the published method, as --model takes it [default: the same]
    #[arg(long, value_name = "NAME|REPO|PATH")]
    classic_model: Option<String>,
    /// Probes from `agents fit`; they bring their model
    #[arg(long, value_name = "FILE")]
    probes: Option<String>,
    /// About how long each readout reads
    #[arg(long, value_name = "N", default_value_t = 10)]
    seconds: u16,
    /// How many articles the CPU reads again [default: on a GPU, 100 with probes and otherwise 2]
    #[arg(long, value_name = "N")]
    compare: Option<usize>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Be the process that reads them again
    #[arg(long, hide = true, exclusive = true)]
    second_opinion: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    model: ModelArgs,
}

fn readouts() -> impl TypedValueParser<Value = Readout> {
    let local = Readout::ALL.into_iter().filter(|&readout| readout != Readout::AnswerJson);
    let names = PossibleValuesParser::new(local.map(Readout::name));
    names.try_map(|name| Readout::named(&name).ok_or("there is no such readout"))
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    if args.second_opinion {
        let inquiry: Inquiry = serde_json::from_reader(stdin().lock())?;
        writeln!(stdout(), "{}", serde_json::to_string(&inquiry.answer()?)?)?;
        return Ok(Outcome::Complete);
    }
    let config = Config { probes: args.probes, ..args.model.config() };
    let articles = if args.input.is_empty() {
        bench::built_in()
    } else {
        let input = args.input.open(Plan::new(&config)?.panel.labels(), &[])?;
        bench::sample(input.articles(), input.len())?
    };
    let bench = Bench {
        config,
        readouts: args.readout,
        classic_model: args.classic_model,
        period: Duration::from_secs(args.seconds.into()),
        compared_articles: args.compare,
    };
    let report = bench.run(&articles, ask_cpu)?;
    if args.json {
        writeln!(stdout(), "{}", serde_json::to_string_pretty(&report)?)?;
    } else {
        show(&report, &mut stdout().lock())?;
    }
    Ok(Outcome::Complete)
}

fn ask_cpu(inquiry: &Inquiry) -> io::Result<Vec<Opinion>> {
    let mut command = crate::invocation::again()?;
    command.args(["bench", "--second-opinion"]).env("NEWSJURY_GPU_LAYERS", "0");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let inquiry = serde_json::to_vec(inquiry)?;
    // A child that has ended early says why itself.
    let _ = child.stdin.take().map(|mut stdin| stdin.write_all(&inquiry));
    let output = child.wait_with_output()?;
    if !output.status.success() {
        return Err(io::Error::other(format!("the run on the CPU failed: {}", output.status)));
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn show(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let Report { device, threads, readouts, equal_text, bare, agreement } = report;
    writeln!(out, "{device}, {threads} thread{}\n", if *threads == 1 { "" } else { "s" })?;
    writeln!(
        out,
        "readout   articles  articles/s  tokens/s  load s  peak MB  GPU MB    AUC  model"
    )?;
    readouts.iter().try_for_each(|speed| show_row(speed, out))?;
    writeln!(out)?;
    for Speed { readout, unscored, .. } in readouts.iter().filter(|it| it.unscored > 0) {
        writeln!(out, "With {readout}, {unscored} articles got no scores.")?;
    }
    let first = &readouts[0].readout;
    if let Some(equal) = equal_text {
        let (times, Speed { articles, cut, .. }) = (equal.times_classic, &equal.speed);
        let cut = if *cut > 0 { format!(", but cut {cut} of {articles} short") } else { "".into() };
        writeln!(out, "On equal text, {first} is {times:.1} times as fast as classic{cut}.")?;
    }
    if let Some(bare) = bare {
        let layers = bare.layers.map_or("all".to_owned(), |layers| layers.to_string());
        let (share, best) = (100.0 * bare.share, bare.shapes[0]);
        writeln!(
            out,
            "{first} reads at {share:.0}% of llama.cpp's bare {:.0} tokens/s ({layers} layers, \
             {} × {} tokens at a time).",
            best.tokens_per_second, best.sessions, best.batch_tokens
        )?;
    }
    if let Some(it) = agreement {
        writeln!(
            out,
            "The CPU gives the same verdict on {} of {} articles. Scores differ by {:.4} on \
             average and {:.4} at most.",
            it.equal_verdicts, it.articles, it.mean_score_difference, it.largest_score_difference
        )?;
    }
    Ok(())
}

fn show_row(speed: &Speed, out: &mut impl Write) -> io::Result<()> {
    let Speed { readout, articles, articles_per_second, tokens_per_second, load_seconds, .. } =
        speed;
    let [process, gpu] =
        [speed.peak.process, speed.peak.gpu].map(|it| it.map_or("-".into(), |it| it.to_string()));
    let auc = speed.auc.map_or("-".into(), |auc| format!("{auc:.3}"));
    writeln!(
        out,
        "{readout:8}  {articles:8}  {articles_per_second:10.3}  {tokens_per_second:8.0}  \
         {load_seconds:6.2}  {process:>7}  {gpu:>6}  {auc:>5}  {}",
        speed.model.as_deref().unwrap_or("-")
    )
}
