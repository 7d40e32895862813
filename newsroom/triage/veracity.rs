//! Real or fake for every row: by itself, or with a prior by its rank among the others.

use std::collections::BTreeMap;

use newsjury_agents::cues::Cues;
use newsjury_ensemble::{Ensemble, FeatureSet, LabelFreeSettings, Scores};

use super::STEADY_ROWS;
use super::fields::Veracity;
use super::rules::Rates;
use crate::newsroom::checker::rounded;
use crate::newsroom::error::Result;
use crate::newsroom::finding::{Finding, Match};
use crate::newsroom::room::Newsroom;
use crate::newsroom::scorer::Scored;

/// Fewer rows have no quantiles at all.
const FEWEST_ROWS: usize = 5;
/// With a smaller share of English rows, the agents gain from the cues that point to fake, and the
/// other cues follow house styles.
const ENGLISH_SHARE: f64 = 0.9;

pub(super) struct Judged {
    pub id: String,
    pub model: Option<String>,
    pub language: String,
    pub rates: Rates,
    pub veracity: Veracity,
    pub matches: Option<Vec<Match>>,
    /// The code of the reason for having no grounds.
    lack: Option<&'static str>,
    /// The agents' scores, then the cues. Empty if it was not read.
    features: Vec<Option<f64>>,
}

fn veracity(finding: &Finding) -> Veracity {
    let note = finding.review_reasons.iter().find(|reason| reason.code == "incomplete");
    match (&finding.error, finding.verdict.as_ref().zip(finding.confidence)) {
        (Some(error), _) => Veracity::Failed(error.clone()),
        (None, None) => Veracity::Withheld(finding.why_none().to_owned()),
        (None, Some((label, confidence))) => {
            Veracity::found(label, confidence, note.map(|note| note.message.clone()))
        }
    }
}

/// A row as `check` judges it.
pub(super) fn alone((finding, scored): (Finding, Scored)) -> Judged {
    let scores = finding.scores.0.iter().map(|(_, score)| Some(*score));
    let features = scores.chain(scored.cues.values.map(|value| value.map(rounded)));
    Judged {
        rates: Rates::of(&scored.cues),
        veracity: veracity(&finding),
        lack: finding.withheld_for().filter(|_| !finding.has_grounds()).map(|it| it.code),
        features: features.filter(|_| scored.assessment.is_ok()).collect(),
        id: finding.id,
        model: finding.model,
        language: finding.language,
        matches: finding.matches,
    }
}

/// A row that asserts a refuted claim is fake, however it reads.
pub(super) fn heed_fact_checks(row: &mut Judged) {
    let Some(cited) = row.matches.iter().flatten().find(|it| it.asserts_refuted()) else { return };
    let confidence = match row.veracity {
        Veracity::Failed(_) => return,
        Veracity::Found { is_fake: true, confidence, .. } => confidence.max(cited.probability),
        _ => cited.probability,
    };
    row.veracity = Veracity::Found { is_fake: true, confidence, note: Some(cited.summary()) };
}

/// The quantile method. Two models' scores are not on one scale, so each one's rows are ranked
/// apart, and those that are too few for that keep the verdict that they have alone.
pub(super) fn rank(
    newsroom: &Newsroom,
    rows: &mut [Judged],
    prior: f64,
    features: Option<FeatureSet>,
) -> Result<()> {
    let mut by_model: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for row in comparable(rows) {
        by_model.entry(row.model.clone()).or_default().push(row);
    }
    let least = if by_model.len() == 1 { FEWEST_ROWS } else { STEADY_ROWS };
    for (model, mut rows) in by_model {
        let Some(checker) = newsroom.reader(model.as_deref()) else { continue };
        if rows.len() < least && checker.ensemble().is_some() {
            let why =
                format!("{} such rows are too few to rank, so it was judged alone", rows.len());
            rows.iter_mut().for_each(|row| row.veracity.add_note(&why));
            continue;
        }
        let columns = [checker.scorer.agents(), Cues::NAMES.map(String::from).to_vec()].concat();
        let values = rows.iter().map(|row| &row.features);
        let scores = Scores::from_rows(newsroom.panel().labels(), &columns, values)?;
        let mut settings = LabelFreeSettings::default();
        let english = rows.iter().filter(|row| row.language == "en").count() as f64;
        let signs = (english < ENGLISH_SHARE * rows.len() as f64).then_some(FeatureSet::Signs);
        (settings.prior, settings.features) = (Some(prior), features.or(signs));
        let sum = Ensemble::fit_label_free(&scores, &settings)?;
        for (row, verdict) in rows.iter_mut().zip(sum.judge_all(&scores)?) {
            row.veracity = match verdict {
                Ok(it) => Veracity::found(&it.label, it.confidence, it.note),
                Err(error) => Veracity::Failed(error.to_string()),
            };
        }
    }
    Ok(())
}

/// Rows are held against each other here, so a short text or another language is no bar where the
/// queue has many of its kind. What is not news is never ranked.
fn comparable(rows: &mut [Judged]) -> impl Iterator<Item = &mut Judged> {
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    for row in rows.iter() {
        *counts.entry((row.lack, row.language.clone())).or_default() += 1;
    }
    let many = STEADY_ROWS.min(rows.len() / 2 + 1).max(FEWEST_ROWS);
    rows.iter_mut().filter(move |row| match row.lack {
        None => true,
        Some("too_short" | "language") => {
            !row.features.is_empty() && counts[&(row.lack, row.language.clone())] >= many
        }
        Some(_) => false,
    })
}
