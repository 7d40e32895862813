//! A fitted ensemble, learned or label-free, and its verdicts.

mod coverage;
mod file;
mod prior;

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, require};
use crate::features::{fault_of_value, needs_word_lists};
use crate::identity::Identity;
use crate::label_free::{
    HighestZ, LabelFree, LabelFreeSettings, STEADY_ROWS, fit_highest, fit_sum,
};
use crate::learned::Learned;
use crate::scores::{Mark, ReadSettings, Scores, label_key};
use crate::stats::{both_labels, choose};
use coverage::Coverage;

/// Turns one row of scores into a verdict. It comes from fitting or from a checked file, so it is
/// always ready to judge.
#[derive(Clone, Debug)]
pub struct Ensemble {
    stored: Stored,
    pub(crate) origin: Origin,
}

/// Where to learn more of the rows that it was fitted on.
#[derive(Clone, Debug)]
pub(crate) enum Origin {
    Unknown,
    Folder(PathBuf),
    /// It was just trained, on these rows.
    Training(Arc<[Mark]>),
    /// It was trained on the rows that its probes were fitted on, which the scores mark.
    Probes,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Stored {
    format: u64,
    labels: Vec<String>,
    identity: Identity,
    features: Vec<String>,
    #[serde(flatten)]
    coverage: Coverage,
    rule: Rule,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Rule {
    Network(Learned),
    LabelFree(LabelFree),
    HighestZ(HighestZ),
}

/// What an ensemble makes of one text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// Of two labels, the positive one if `probability` reaches the threshold, else the negative
    /// one. Of more, the likeliest.
    pub label: String,
    /// The probability of the positive label, or of `label` where there are more than two. It is
    /// in whole millionths, and never 0 or 1.
    pub probability: f64,
    /// Every label's probability, in the order of [`Ensemble::labels`].
    pub probabilities: Vec<f64>,
    /// The probability of `label`.
    pub confidence: f64,
    /// What the verdict had to do without, such as word lists for the text's language.
    pub note: Option<String>,
}

impl Ensemble {
    /// The name of the file that [`load`](Self::load) reads.
    pub const FILE: &str = "ensemble.json";

    /// `rows` are those of the scores that it was fitted on.
    pub(crate) fn new(
        scores: &Scores,
        rows: &[usize],
        features: Vec<String>,
        rule: Rule,
    ) -> Result<Self> {
        if let Some(cause) = file::absurd_number("rule", &serde_json::json!(rule)) {
            return Err(Error::Fit(format!("training diverged ({cause}); lower --learning-rate")));
        }
        let (labels, identity) = (scores.label_names()?, scores.identity().behind(&features));
        let (format, coverage) =
            (if labels.len() == 2 { 1 } else { 2 }, Coverage::of(scores, rows));
        let stored = Stored { format, labels, identity, features, coverage, rule };
        Ok(Self { stored, origin: Origin::Unknown })
    }

    /// Fits the robust-z sum to all rows that have scores, or for more than two labels the scale
    /// of each label's agent. The rows' labels are not read.
    pub fn fit_label_free(scores: &Scores, settings: &LabelFreeSettings) -> Result<Self> {
        let labels = scores.label_names()?;
        let (features, rule) = match labels.len() {
            2 => fit_sum(scores, &labels[1], settings)
                .map(|(names, it)| (names, Rule::LabelFree(it)))?,
            _ => fit_highest(scores, &labels, settings)
                .map(|(names, it)| (names, Rule::HighestZ(it)))?,
        };
        let rows: Vec<_> = (0..scores.len()).filter(|&row| scores.error(row).is_empty()).collect();
        if rows.len() < STEADY_ROWS && settings.prior.is_some() {
            tracing::warn!("the statistics of only {} rows are rough", rows.len());
        }
        Self::new(scores, &rows, features, rule)
    }

    /// What made the scores that it was fitted on. Over cues alone it names no model or probes.
    pub fn identity(&self) -> &Identity {
        &self.stored.identity
    }

    /// The labels' names. Of two, the last is the positive one.
    pub fn labels(&self) -> &[String] {
        &self.stored.labels
    }

    /// The columns that it reads, in lower case and in the order that [`judge`](Self::judge) wants.
    pub fn features(&self) -> &[String] {
        &self.stored.features
    }

    /// The column whose values have label-free statistics of their own, in lower case.
    pub fn group_column(&self) -> Option<&str> {
        match &self.stored.rule {
            Rule::Network(_) => None,
            Rule::LabelFree(statistics) => statistics.per.as_deref(),
            Rule::HighestZ(rule) => rule.per.as_deref(),
        }
    }

    /// The probability from which the verdict is the positive label. More than two labels have no
    /// threshold, and this is then 0: the likeliest is the verdict at any probability.
    pub fn threshold(&self) -> f64 {
        self.binary_threshold().unwrap_or(0.0)
    }

    pub(crate) fn binary_threshold(&self) -> Option<f64> {
        match &self.stored.rule {
            Rule::Network(learned) => learned.threshold(),
            Rule::LabelFree(_) => Some(LabelFree::THRESHOLD),
            Rule::HighestZ(_) => None,
        }
    }

    /// Whether it was fitted without labels.
    pub fn is_label_free(&self) -> bool {
        !matches!(self.stored.rule, Rule::Network(_))
    }

    /// The settings that read just what this ensemble needs.
    pub fn read_settings(&self) -> ReadSettings {
        ReadSettings {
            columns: self.group_column().map(str::to_owned).into_iter().collect(),
            features: Some(self.features().to_vec()),
            ..ReadSettings::default()
        }
    }

    /// Judges one text by its value for each of the [`features`](Self::features), `None` being a
    /// blank, and its value in the [`group_column`](Self::group_column), if there is one.
    pub fn judge(&self, values: &[Option<f64>], group: Option<&str>) -> Result<Verdict> {
        let (given, wanted) = (values.len(), self.features().len());
        require!(given == wanted, Unscored, "{given} scores were given for {wanted} features");
        let mut named = self.features().iter().zip(values);
        if let Some(fault) = named.find_map(|(name, value)| fault_of_value(name, (*value)?)) {
            return Err(Error::Unscored(fault));
        }
        let values: Vec<_> = values.iter().map(|value| value.unwrap_or(f64::NAN)).collect();
        self.judge_row(&values, group)
    }

    /// A verdict, or the reason for none, for each row in order. Refuses scores of another maker.
    pub fn judge_all<'a>(
        &'a self,
        scores: &'a Scores,
    ) -> Result<impl Iterator<Item = Result<Verdict>> + 'a> {
        self.identity().admit(scores.identity(), self.features())?;
        if let Some(theirs) = scores.declared_names() {
            let keys = |names: &[String]| names.iter().map(|n| label_key(n)).collect::<Vec<_>>();
            let ours = self.labels();
            require!(
                keys(&theirs) == keys(ours),
                Mismatch,
                "the ensemble has the labels {ours:?}, but the scores' panel has {theirs:?}"
            );
        }
        let (values, groups) =
            (scores.matrix(self.features())?, scores.column(self.group_column())?);
        Ok((0..scores.len()).map(move |row| {
            require!(scores.error(row).is_empty(), Unscored, "{}", scores.error(row));
            self.judge_row(values.row(row), groups.map(|groups| groups.get(row)))
        }))
    }

    fn judge_row(&self, values: &[f64], group: Option<&str>) -> Result<Verdict> {
        let blanks = || self.features().iter().zip(values).filter(|(_, value)| value.is_nan());
        if let Some((feature, _)) = blanks().find(|(feature, _)| !needs_word_lists(feature)) {
            return Err(Error::Unscored(format!("no score for {feature}")));
        }
        let (probabilities, note) = match &self.stored.rule {
            Rule::Network(learned) => {
                require!(
                    blanks().next().is_none(),
                    Unscored,
                    "no word lists for its language, and the ensemble reads cues that need them"
                );
                (learned.probabilities(values), None)
            }
            Rule::LabelFree(statistics) => {
                let (probability, note) = statistics.judge(values, group)?;
                (both_labels(probability), note)
            }
            Rule::HighestZ(rule) => rule.judge(values, group),
        };
        let is_defined = probabilities.iter().all(|probability| !probability.is_nan());
        require!(is_defined, Unscored, "its scores are too large for this ensemble");
        let chosen = choose(&probabilities, self.binary_threshold());
        Ok(Verdict {
            label: self.labels()[chosen].clone(),
            probability: probabilities[if probabilities.len() == 2 { 1 } else { chosen }],
            confidence: probabilities[chosen],
            probabilities,
            note,
        })
    }
}

pub(crate) fn pretty_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("our maps have text keys") + "\n"
}
