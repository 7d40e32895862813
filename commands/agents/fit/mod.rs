//! `agents fit`.

mod sentences;

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use newsjury_agents::FitOptions;
use newsjury_sources::output::write_output;

use crate::commands::Outcome;
use crate::commands::input::InputArgs;
use crate::commands::model_flags::ModelArgs;
use crate::commands::progress::Bar;
use crate::newsroom::fitting::Fitting;
use crate::newsroom::named;
use crate::newsroom::plan::Plan;
use crate::newsroom::printable::printable;

/// Fit the agents' probes to your own labels or, with no FILE, to the panel's examples
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents fit labelled.csv -o probes.json
  agents fit a.csv b.csv c.csv --leave-one-file-out --layers 12,8+12 --ridge 1,3 -o probes.json
  agents fit sentences.csv --panel techniques --group article -o techniques.json")]
pub(super) struct Args {
    /// The probes' file, for --probes, or with a panel of sentences for --techniques
    #[arg(short, long, value_name = "PROBES")]
    output: PathBuf,
    /// A contrast set, which tells the agents apart [default: the built-in panel's, if its agents are the same]
    #[arg(long, value_name = "FILE")]
    contrast: Option<PathBuf>,
    /// The weight of all contrast texts, the articles having 1; with 0 they are not read [default: the panel's, or 1]
    #[arg(long, value_name = "WEIGHT")]
    contrast_weight: Option<f32>,
    /// How much it counts that one label scores alike in every file; 15 helps on new sources
    #[arg(long, value_name = "WEIGHT", default_value_t = 0.0)]
    file_agreement: f32,
    /// The share of each score that weights for the plain words give; 0.4 helps on known outlets
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    word_share: f32,
    /// With a panel of sentences, the probes whose reading it shares [default: those that ship]
    #[arg(long, value_name = "FILE")]
    probes: Option<String>,
    /// The folds for out-of-fold scores
    #[arg(long, value_name = "K", default_value_t = 5)]
    folds: usize,
    /// Keep rows with the same value in this column, such as the outlet, in one fold
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// Make each file a fold, to fit for sources that are in none of them
    #[arg(long, conflicts_with_all = ["folds", "group"])]
    leave_one_file_out: bool,
    /// Give each file heads of its own, which score the texts that are most like that file
    #[arg(long, conflicts_with = "leave_one_file_out")]
    separate_files: bool,
    /// The languages that the probes are meant for, as in en,fil [default: those of the rows]
    #[arg(long, value_name = "CODES", value_delimiter = ',')]
    languages: Vec<String>,
    #[command(flatten)]
    candidates: Candidates,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    model: ModelArgs,
}

#[derive(clap::Args)]
#[command(
    next_help_heading = "Settings (of several values, as in 1,3,10, the best out of fold is taken; a panel may set other defaults)"
)]
struct Candidates {
    /// The layer to read, from 1; 8+12 reads both [default: 3/8 of a decoder's depth, 3/4 of an encoder's]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = parse_layers)]
    layers: Vec<Layers>,
    /// How many tokens of an article are read [default: the panel's, or all]
    #[arg(long, value_name = "N", value_delimiter = ',')]
    max_tokens: Vec<usize>,
    /// How many tokens of the body a token of the headline counts for [default: 1]
    #[arg(long, value_name = "WEIGHT", value_delimiter = ',')]
    headline_weight: Vec<f32>,
    /// The weight of the state at an agent's question, the article's mean state having 1 [default: 0.5]
    #[arg(long, value_name = "WEIGHT", value_delimiter = ',')]
    question_weight: Vec<f32>,
    /// The penalty on the probes' weights [default: 2]
    #[arg(long, value_name = "PENALTY", value_delimiter = ',')]
    ridge: Vec<f32>,
    /// From 0, where every row counts the same, to 1, where every file does [default: 0]
    #[arg(long, value_name = "SHARE", value_delimiter = ',')]
    file_balance: Vec<f32>,
}

#[derive(Clone)]
struct Layers(Vec<usize>);

fn parse_layers(layers: &str) -> Result<Layers, std::num::ParseIntError> {
    layers.split('+').map(|layer| layer.trim().parse()).collect::<Result<_, _>>().map(Layers)
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    ensure!(args.output.as_os_str() != "-", "the probes go to a file; name one with -o");
    let panel = args.model.panel.as_deref().map(named::any_panel).transpose()?;
    if let Some(panel) = panel.filter(|it| it.value.sentences_of().is_some()) {
        return sentences::run(args, &panel);
    }
    ensure!(
        args.probes.is_none(),
        "--probes goes with a panel of sentences; -o names the new probes"
    );
    let plan = Plan::new(&args.model.config())?;
    let inputs = [args.input.paths(), plan.paths(), Vec::from_iter(args.contrast.clone())].concat();
    let mut fitting = if args.input.is_empty() {
        Fitting::of_examples(plan)?
    } else {
        let input = args.input.open(plan.panel.labels(), args.group.as_slice())?;
        Fitting::of_rows(plan, input.len(), input.articles())?
    };
    if args.contrast_weight != Some(0.0) {
        fitting.add_contrast(args.contrast.as_deref())?;
    }
    let Fitting { articles, contrast, .. } = &fitting;
    let fitted = write_output(&args.output, &["json"], &inputs, |file| -> Result<_> {
        let (model, usual) = fitting.prepare()?;
        let options = args.options(usual);
        let bar = Bar::new((articles.len() + contrast.len()) * options.budgets().len());
        let fitted = fitting.fit(&model, &options, &bar.advance())?;
        file.write_all(fitted.json.as_bytes())?;
        Ok(fitted)
    })?;

    let mut out = stdout().lock();
    writeln!(out, "Fitted on {} articles and {} contrast texts.", fitted.rows, contrast.len())?;
    writeln!(out, "Settings: {}", fitted.settings)?;
    let caveat = if args.candidates.are_several() {
        " (these folds chose the settings, so it flatters)"
    } else {
        ""
    };
    writeln!(out, "Out-of-fold AUC{caveat}:")?;
    for (fold, auc) in &fitted.fold_aucs {
        writeln!(out, "  {auc:.3}  {}", printable(fold))?;
    }
    let unread = articles.len() - fitted.rows;
    if unread > 0 {
        tracing::warn!("{unread} labelled rows have no text to read, and were left out");
    }
    Ok(Outcome::with_failures(unread))
}

impl Candidates {
    fn are_several(&self) -> bool {
        let weights =
            [&self.headline_weight, &self.question_weight, &self.ridge, &self.file_balance];
        self.layers.len() > 1
            || self.max_tokens.len() > 1
            || weights.iter().any(|list| list.len() > 1)
    }
}

impl Args {
    fn options(&self, mut options: FitOptions) -> FitOptions {
        fn prefer<T: Clone>(given: &[T], usual: &mut Vec<T>) {
            if !given.is_empty() {
                *usual = given.to_vec();
            }
        }
        let candidates = &self.candidates;
        let layers: Vec<_> = candidates.layers.iter().map(|layers| layers.0.clone()).collect();
        prefer(&layers, &mut options.layers);
        prefer(&candidates.max_tokens, &mut options.max_tokens);
        prefer(&candidates.headline_weight, &mut options.headline_weight);
        prefer(&candidates.question_weight, &mut options.question_weight);
        prefer(&candidates.ridge, &mut options.ridge);
        prefer(&candidates.file_balance, &mut options.file_balance);
        let codes = self.languages.iter().map(|code| code.trim().to_lowercase());
        prefer(&codes.collect::<Vec<_>>(), &mut options.languages);
        options.contrast_weight = self.contrast_weight.unwrap_or(options.contrast_weight);
        options.file_agreement = self.file_agreement;
        options.word_share = self.word_share;
        options.folds = (!self.leave_one_file_out).then_some(self.folds);
        options.separates_files = self.separate_files;
        options.is_grouped = self.group.is_some();
        options
    }
}
