//! The labels' names, and which of them each row has.

use std::collections::HashSet;

use super::{Scores, parse_number};
use crate::error::{Error, Result, require};
use crate::metrics::contradicts;

const DEFAULT_LABELS: [&str; 2] = ["real", "fake"];
pub(crate) const MOST_LABELS: usize = 32;

impl Scores {
    /// The names for a new ensemble. Of two, the negative one is first.
    pub(crate) fn label_names(&self) -> Result<Vec<String>> {
        let names = match (self.declared_names(), &self.spelling) {
            (Some(declared), _) => declared,
            (None, Some(spelling)) => spelling.clone(),
            (None, None) => DEFAULT_LABELS.map(str::to_owned).to_vec(),
        };
        require_distinct(&names)?;
        Ok(names)
    }

    /// The names in the `labels` column, if there is one.
    pub(crate) fn declared_names(&self) -> Option<Vec<String>> {
        let names = self.declared_labels.split('|').map(|name| name.trim().to_owned());
        (!self.declared_labels.is_empty()).then(|| names.collect())
    }

    /// Whether the panel declares labels other than those of news.
    pub(crate) fn has_other_labels(&self) -> bool {
        self.declared_names().is_some_and(|names| !names.iter().map(|n| key(n)).eq(DEFAULT_LABELS))
    }

    /// The place of each row's label among `names`; `None` for an unlabelled row.
    pub(crate) fn truth(&self, names: &[String]) -> Result<Vec<Option<usize>>> {
        let spelling = self.spelling.as_deref().unwrap_or(names);
        require_distinct(spelling)?;
        let order = names.join(", then ");
        require!(
            spelling.len() == names.len(),
            Scores,
            "--labels has {} values, and it takes one for each label: {order}",
            spelling.len()
        );
        let known: Vec<_> = spelling.iter().map(|value| key(value)).collect();
        let place = |key: &str| known.iter().position(|known| known == key);
        require!(
            names.iter().enumerate().all(|(own, name)| place(&key(name)).is_none_or(|p| p == own)),
            Scores,
            "--labels would swap the labels: it takes the value for {order}"
        );
        // Among more labels, digits may count from 0 or from 1, in any order.
        let takes_digits = self.spelling.is_none() && names.len() == 2;
        let mut read_digits = false;
        let read = |row| {
            let label = self.label(row);
            let key = key(label);
            match place(&key) {
                _ if key.is_empty() => Ok(None),
                Some(place) => Ok(Some(place)),
                None if takes_digits && (key == "0" || key == "1") => {
                    read_digits = true;
                    Ok(Some(usize::from(key == "1")))
                }
                None => Err(Error::Scores(format!(
                    "the row with id {:?} has the label {label:?}, which is neither {}; name the \
                     values in the label column with --labels{}, and leave other rows' labels blank",
                    self.id(row),
                    spelling.join(" nor "),
                    match self.declared_names() {
                        None if names.len() == 2 => " (of two, the negative one first)".to_owned(),
                        _ => format!(" (the one for {order})"),
                    }
                ))),
            }
        };
        let truth = (0..self.len()).map(read).collect::<Result<Vec<_>>>()?;
        if let (true, [negative, positive]) = (read_digits, names) {
            tracing::info!(
                "Reading label 0 as {negative} and 1 as {positive}; --labels 1,0 reverses that."
            );
        }
        require!(
            truth.iter().any(Option::is_some),
            Scores,
            "no row has a label; fill the `label` column, or use `train` or `predict` with \
             --label-free, which needs none"
        );
        Ok(truth)
    }

    /// Refuses labels 0 and 1 that were read by convention, if the evidence says that they mean the
    /// opposite. It has one row of each story, with a score that is high for the positive label.
    pub(crate) fn check_convention(
        &self,
        names: &[String],
        evidence: impl Iterator<Item = (usize, f64)>,
    ) -> Result<()> {
        let ([negative, positive], None) = (names, &self.spelling) else { return Ok(()) };
        let named = [key(negative), key(positive)];
        let labelled = evidence.map(|(row, score)| (score, key(self.label(row))));
        let digits = labelled.filter(|(_, label)| !named.contains(label));
        let (scores, is_one): (Vec<_>, Vec<_>) = digits.map(|(x, label)| (x, label == "1")).unzip();
        require!(
            !contradicts(&scores, &is_one),
            Scores,
            "label 0 was read as {negative} and 1 as {positive}, but the scores clearly say the \
             opposite; if 1 means {negative} here, pass --labels 1,0, or give `agents extract` \
             --label-map 1={negative},0={positive}; --labels 0,1 keeps the reading"
        );
        Ok(())
    }
}

/// Equal for labels that differ in letter case, in a space, `-` or `_`, or as 1 and 1.0 do.
pub(crate) fn key(label: &str) -> String {
    let word = || label.trim().to_lowercase().replace([' ', '-'], "_");
    parse_number(label).map_or_else(word, |number| number.to_string())
}

/// For each label, the place of the feature that bears its name; `None` unless every label has one.
pub(crate) fn namesakes(labels: &[String], features: &[String]) -> Option<Vec<usize>> {
    labels.iter().map(|label| namesake(label, features)).collect()
}

/// The place of the one among `names` that is spelt like `name`.
pub(crate) fn namesake(name: &str, names: &[String]) -> Option<usize> {
    names.iter().position(|other| key(other) == key(name))
}

fn require_distinct(names: &[String]) -> Result<()> {
    let count = names.len();
    require!(count <= MOST_LABELS, Scores, "{count} labels are over the limit of {MOST_LABELS}");
    let keys: HashSet<_> = names.iter().map(|n| key(n)).filter(|key| !key.is_empty()).collect();
    require!(
        count >= 2 && keys.len() == count,
        Scores,
        "an ensemble needs at least two different labels, none blank or repeated, and these are \
         {names:?}"
    );
    Ok(())
}
