//! `agents show`.

use std::io::{Write, stdout};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use indicatif::HumanDuration;
use newsjury_agents::Prompts;
use newsjury_agents::articles::Article;
use newsjury_agents::models::Model;

use crate::commands::Outcome;
use crate::commands::input::InputArgs;
use crate::commands::model_flags::ScorerArgs;
use crate::newsroom::plan::REMOTE;
use crate::newsroom::printable::printable;
use crate::newsroom::scorer::Scorer;

const SAMPLE: &str = include_str!("../../data/samples/reliable.txt");
/// Articles whose tokens are counted; the rest are taken to be like them.
const COUNTED: usize = 200;

/// Print the prompts, their token counts and a time estimate
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  agents show\n  agents show corpus.csv --classic")]
pub(super) struct Args {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    scorer: ScorerArgs,
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let plan = args.scorer.plan()?;
    let (articles, total) = if args.input.is_empty() {
        let (title, text) = SAMPLE.split_once('\n').unwrap_or(("", SAMPLE));
        (vec![Article::new(title, text)], 1000)
    } else {
        let input = args.input.open(&[], &[])?;
        let spread = input.articles().step_by(input.len().div_ceil(COUNTED).max(1));
        (spread.collect::<Result<_, _>>()?, input.len())
    };
    let scorer = Scorer::untried(plan, Model::default_name())?;
    let agents = scorer.agents();
    let mut jury =
        scorer.jury.context("the cues are counted without a model, so there are no prompts")?;
    let mut readable = Vec::new();
    for article in &articles {
        readable.extend(jury.prompts(article)?.ok().map(|prompts| (article, prompts)));
    }
    let (first, windows) = readable.first().context("no row has a text to read")?;

    let mut out = stdout().lock();
    let identity = &scorer.identity;
    writeln!(
        out,
        "model {}, panel {}, readout {}",
        identity.model, identity.panel, identity.readout
    )?;
    let names =
        if windows[0].texts.len() == agents.len() { agents } else { vec![agents.join(", ")] };
    for (prompts, number) in windows.iter().zip(1..) {
        let window = (windows.len() > 1).then(|| format!(", window {number} of {}", windows.len()));
        for (name, (text, tokens)) in names.iter().zip(&prompts.texts) {
            let window = window.as_deref().unwrap_or_default();
            writeln!(out, "\n--- {name}{window}: {tokens} tokens ---")?;
            text.lines().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
        }
    }
    let computed = |windows: &[Prompts]| windows.iter().map(|it| it.computed_tokens).sum::<usize>();
    writeln!(out, "\nThe model computes {} tokens for this article.", computed(windows))?;

    let started = Instant::now();
    jury.read_afresh(first)?;
    let seconds_per_token = started.elapsed().as_secs_f64() / computed(windows) as f64;
    let counted: usize = readable.iter().map(|(_, windows)| computed(windows)).sum();
    let tokens = counted * total / articles.len();
    let is_remote = identity.model.starts_with(REMOTE);
    let place = if is_remote { "on the server, one article at a time" } else { "on this machine" };
    writeln!(
        out,
        "Estimate for {total} such articles, none cached: {tokens} tokens, about {} {place}.",
        HumanDuration(Duration::from_secs_f64(seconds_per_token * tokens as f64))
    )?;
    Ok(Outcome::Complete)
}
