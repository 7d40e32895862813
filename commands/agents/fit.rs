//! `agents fit`.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use newsjury_agents::articles::Article;
use newsjury_agents::cues::Cues;
use newsjury_agents::models::Model;
use newsjury_agents::{Contrast, FitOptions, Panel, Probes};

use super::label_check::LabelCheck;
use crate::input::InputArgs;
use crate::output::write_output;
use crate::progress::Progress;
use crate::scorer::{ModelArgs, Scorer, ScorerArgs, sources};
use crate::shipped::DEFAULT_PANEL;
use crate::terminal::printable;
use crate::{Outcome, shipped};

/// Fitting holds every row's states in memory, about 50 kB a row on the default model.
const MAX_ROWS: usize = 100_000;
/// A language with a smaller share of the rows is a stray, which the probes have not learned.
const LEAST_LANGUAGE_SHARE: f64 = 0.05;

/// Fit the agents' probes to your own labels or, with no FILE, to the panel's examples
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agents fit labelled.csv -o probes.json
  agents fit a.csv b.csv c.csv --leave-one-file-out --layers 12,8+12 --ridge 1,3 -o probes.json")]
pub(super) struct Args {
    /// The probes' file, for --probes
    #[arg(short, long, value_name = "PROBES")]
    output: PathBuf,
    /// A contrast set, which tells the agents apart [default: the built-in panel's, if its agents are the same]
    #[arg(long, value_name = "FILE")]
    contrast: Option<PathBuf>,
    /// The weight of all contrast texts, the articles having 1; with 0 they are not read [default: the panel's, or 1]
    #[arg(long, value_name = "WEIGHT")]
    contrast_weight: Option<f32>,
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
    /// How many tokens of an article are read [default: 224]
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
    let panel = sources::panel(args.model.panel.as_deref().unwrap_or(DEFAULT_PANEL))?;
    let articles = args.labelled(&panel.value)?;
    let contrast = args.contrast(&panel.value)?;
    let languages = match args.languages.as_slice() {
        [] => languages(&articles, &sources::cues(&panel.value, &panel.source)?.0),
        codes => codes.iter().map(|code| code.trim().to_lowercase()).collect(),
    };
    let mut inputs = args.input.paths();
    inputs.extend(sources::word_list_files(&panel.value, &panel.source));
    inputs.extend(args.contrast.iter().cloned().chain([panel.source.into()]));
    inputs.extend(args.model.model.iter().map(PathBuf::from));
    let fitted = write_output(&args.output, &["json"], &inputs, |file| {
        let name = args.model.model.as_deref().or(panel.value.model());
        let model = Model::fetch(name.unwrap_or(Model::default_name()))?;
        args.check_labels(&articles, &model, &panel.value)?;
        let mut options = args.options(panel.value.fit_options(&model));
        options.languages = languages;
        let progress = Progress::new((articles.len() + contrast.len()) * options.max_tokens.len());
        let (texts, advance) =
            ((articles.as_slice(), &contrast), |was_read| progress.advance(was_read));
        let fitted =
            Probes::fit(&model, &panel.value, texts, &options, &args.model.resources(), &advance)?;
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
    fn labelled(&self, panel: &Panel) -> Result<Vec<Article>> {
        let examples = panel.examples();
        if self.input.is_empty() {
            ensure!(
                !examples.is_empty(),
                "name a FILE of labelled rows, or write `examples` into the panel"
            );
            tracing::info!(
                "No file is named, so the panel's descriptions and examples are fitted on."
            );
            return Ok(examples);
        }
        let input = self.input.open(panel.labels(), self.group.as_slice())?;
        ensure!(
            input.len() <= MAX_ROWS,
            "fitting takes up to {MAX_ROWS} rows, not {}; use --limit",
            input.len()
        );
        let mut articles = input.articles().collect::<Result<Vec<_>>>()?;
        articles.retain(|article| article.label.is_some());
        Ok(articles)
    }

    fn check_labels(&self, articles: &[Article], model: &Model, panel: &Panel) -> Result<()> {
        if articles.iter().all(|article| article.label_by_convention.is_none())
            || sources::shipped_probes(model, panel)?.is_none()
        {
            return Ok(());
        }
        let (mut shipped, mut check) = (ScorerArgs::default(), LabelCheck::default());
        shipped.model = self.model.clone();
        let mut scorer = Scorer::new(shipped.plan()?, Model::default_name())?;
        articles.iter().try_for_each(|article| check.add(article, &mut scorer))?;
        check.judge(&mut scorer)
    }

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
        options.contrast_weight = self.contrast_weight.unwrap_or(options.contrast_weight);
        options.folds = (!self.leave_one_file_out).then_some(self.folds);
        options.separates_files = self.separate_files;
        options.is_grouped = self.group.is_some();
        options
    }

    fn contrast(&self, panel: &Panel) -> Result<Contrast> {
        if self.contrast_weight == Some(0.0) {
            return Ok(Contrast::default());
        }
        if let Some(path) = &self.contrast {
            let lines = fs::read_to_string(path)
                .with_context(|| format!("cannot read {}", path.display()))?;
            return Contrast::from_json_lines(&lines, panel)
                .with_context(|| path.display().to_string());
        }
        if let Some(lines) = shipped::contrast_set(panel)? {
            return Ok(Contrast::from_json_lines(lines, panel)?);
        }
        if panel.has_twin_agents() {
            tracing::warn!(
                "with no --contrast set, agents that learn the same label will score much alike"
            );
        }
        Ok(Contrast::default())
    }
}

fn languages(articles: &[Article], cues: &Cues) -> Vec<String> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for article in articles {
        *counts.entry(cues.count(&article.title, &article.text).language).or_default() += 1;
    }
    counts.retain(|_, count| *count as f64 >= LEAST_LANGUAGE_SHARE * articles.len() as f64);
    counts.into_keys().collect()
}
