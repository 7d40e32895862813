//! `newsjury triage`.

mod chooser;
mod fields;
mod rules;
mod veracity;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use newsjury_agents::articles::Article;
use newsjury_agents::models::Model;

use self::chooser::Chooser;
use self::fields::{Fields, Row};
use self::rules::Cuts;
use self::veracity::Judged;
use crate::checker::{Checker, needed_column};
use crate::ensemble::options::Features;
use crate::input::{Input, InputArgs};
use crate::output::write_output;
use crate::progress::Progress;
use crate::scorer::sources::split_identity;
use crate::scorer::{Plan, Scorer, ScorerArgs};
use crate::{Outcome, shipped};

/// Fewer rows have no steady quantiles.
const STEADY_ROWS: usize = 20;
/// Bounds the articles that are in memory at once.
const BATCH_ARTICLES: usize = 256;
/// With a smaller share of English rows, the model for many languages does better.
const ENGLISH_SHARE: f64 = 0.9;
/// The satire panel takes half of the fakes for satire, where it is one type of five.
const SATIRE_FROM: f64 = 0.8;

/// Give every article six fields, with no labels: veracity, type, target, confidence, harm and
/// whether it needs a fact-check
#[derive(clap::Args)]
#[command(after_help = "Examples:
  newsjury triage queue.csv --prior 0.3 -o triage.csv
  newsjury triage queue.csv --readout cues --long -o submission.csv")]
pub(super) struct Args {
    /// The table; - is stdout
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Write RowId,Prediction, six rows to an article
    #[arg(long)]
    long: bool,
    /// The share of the rows that you expect to be fake [default: 0.5]
    #[arg(long, value_name = "P", conflicts_with = "ensemble")]
    prior: Option<f64>,
    /// What is summed [default: agents for English, signs for any other language or mix]
    #[arg(long, value_name = "SET", conflicts_with = "ensemble")]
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
    let is_share = args.prior.is_none_or(|prior| prior > 0.0 && prior < 1.0);
    ensure!(is_share, "--prior must lie between 0 and 1");
    let plan = args.scorer.plan()?;
    let is_news = plan.labels().iter().map(|label| label.to_lowercase()).eq(["real", "fake"]);
    ensure!(is_news, "triage takes a panel with the labels real and fake");
    let keep = needed_column(&plan);
    let input = args.input.open(&[], keep.as_slice())?;
    let inputs = [args.input.paths(), plan.paths()].concat();
    let rows = write_output(&args.output, &["csv"], &inputs, |file| {
        let (model, features) = match is_english(&plan, &input)? {
            true => (shipped::CHECK_MODEL, None),
            false => (shipped::MANY_LANGUAGES_MODEL, Some(Features::Signs)),
        };
        let features = args.features.or(features).map(Into::into);
        let mut scorer = Scorer::new(plan, model)?;
        let judged = veracity::judge(&mut scorer, &input, keep.as_slice(), args.prior, features)?;
        let rows = triage(judged, &input, args.helper(scorer)?)?;
        if args.long { fields::write_long(file, &rows) } else { fields::write_wide(file, &rows) }?;
        Ok(rows)
    })?;
    Ok(Outcome::with_failures(report(&rows)))
}

fn is_english(plan: &Plan, input: &Input) -> Result<bool> {
    let mut english = 0;
    for article in input.articles() {
        english += usize::from(plan.language(&article?) == "en");
    }
    Ok(english as f64 >= ENGLISH_SHARE * input.len() as f64)
}

/// What reads the articles again, once their veracity is settled.
enum Helper {
    Nobody,
    Satire(Box<Checker>),
    Model(Box<Chooser>),
}

impl Args {
    /// Drops the scorer first, so that one model is in memory at a time.
    fn helper(&self, scorer: Scorer) -> Result<Helper> {
        let identity = scorer.identity.clone();
        drop(scorer);
        let (model, _) = split_identity(&identity.model);
        let can_write = !["probe", "cues"].contains(&identity.readout.as_str());
        if self.fields.map_or(can_write, |who| who == Who::Model) {
            let default = if can_write { model } else { Model::default_name() };
            let writer = self.scorer.model.writer(&self.scorer.server, default)?;
            return Ok(Helper::Model(Box::new(Chooser::new(writer))));
        }
        if !shipped::is_fitted("satire", &identity.model)? {
            return Ok(Helper::Nobody);
        }
        Ok(Helper::Satire(Box::new(Checker::shipped("satire", Some(model), &self.scorer.model)?)))
    }
}

fn triage(judged: Vec<Judged>, input: &Input, mut helper: Helper) -> Result<Vec<Row>> {
    let rates: Vec<_> = judged.iter().map(|row| row.rates).collect();
    let counted = rates.iter().filter(|rates| rates.is_counted()).count();
    let cuts = if counted < STEADY_ROWS { Cuts::USUAL } else { Cuts::among(&rates) };
    let by_rules = |Judged { id, rates, verdict }| {
        let fields = verdict.map(|verdict| {
            let no_lists = "no word lists for its language, so type, target and harm are defaults";
            let is_blind = !rates.is_counted() && !matches!(helper, Helper::Model(_));
            Fields {
                is_fake: verdict.label.eq_ignore_ascii_case("fake"),
                confidence: verdict.confidence,
                traits: cuts.traits(&rates, None),
                note: is_blind.then(|| no_lists.into()).or(verdict.note),
            }
        });
        (id, fields)
    };
    let mut rows: Vec<Row> = judged.into_iter().map(by_rules).collect();
    if matches!(helper, Helper::Nobody) {
        return Ok(rows);
    }
    let (mut articles, progress) = (input.articles(), Progress::new(rows.len()));
    for (rows, rates) in rows.chunks_mut(BATCH_ARTICLES).zip(rates.chunks(BATCH_ARTICLES)) {
        let (mut wanted, mut texts): (_, Vec<Article>) = (Vec::new(), Vec::new());
        for (((_, fields), rates), article) in rows.iter_mut().zip(rates).zip(articles.by_ref()) {
            let is_wanted = |it: &&mut Fields| it.is_fake || matches!(helper, Helper::Model(_));
            match fields.as_mut().ok().filter(is_wanted) {
                Some(fields) => {
                    wanted.push((fields, rates));
                    texts.push(article?);
                }
                None => progress.0.inc(1),
            }
        }
        match &mut helper {
            Helper::Nobody => {}
            Helper::Satire(checker) => {
                for (finding, (fields, rates)) in
                    checker.check(texts, &progress)?.iter().zip(wanted)
                {
                    let is_satire = finding.probability.map(|chance| chance >= SATIRE_FROM);
                    fields.traits = cuts.traits(rates, is_satire);
                }
            }
            Helper::Model(chooser) => {
                for (chosen, (fields, _)) in
                    chooser.choose(&texts, &progress)?.into_iter().zip(wanted)
                {
                    match chosen {
                        Ok(traits) => fields.traits = traits,
                        Err(reason) => fields.note = Some(format!("the rules chose: {reason}")),
                    }
                }
            }
        }
    }
    Ok(rows)
}

/// Gives the number of rows without fields.
fn report(rows: &[Row]) -> usize {
    let judged = || rows.iter().filter_map(|(_, fields)| fields.as_ref().ok());
    let (total, failures) = (rows.len(), rows.len() - judged().count());
    tracing::info!("Judged fake: {} of {total} rows.", judged().filter(|it| it.is_fake).count());
    let notes: Vec<_> = judged().filter_map(|fields| fields.note.as_ref()).collect();
    if let Some(first) = notes.first() {
        tracing::warn!("{} of {total} rows were judged on less; the first: {first}", notes.len());
    }
    if let Some((id, reason)) = rows.iter().find_map(|(id, it)| Some((id, it.as_ref().err()?))) {
        tracing::warn!(
            "{failures} of {total} rows have no fields; the first is id {id:?}: {reason}"
        );
    }
    failures
}
