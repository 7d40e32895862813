//! The two labels' names, and which of them each row has.

use super::Scores;
use super::read::parse_number;
use crate::error::{Error, Result, require};

const DEFAULT_LABELS: [&str; 2] = ["real", "fake"];

impl Scores {
    /// The names for a new ensemble, negative first.
    pub(crate) fn label_names(&self) -> Result<Vec<String>> {
        let names = match (self.declared_names(), &self.spelling) {
            (Some(declared), _) => declared,
            (None, Some(spelling)) => spelling.clone(),
            (None, None) => DEFAULT_LABELS.map(str::to_owned).to_vec(),
        };
        require_two(&names)?;
        Ok(names)
    }

    /// The names in the `labels` column, if there is one.
    pub(crate) fn declared_names(&self) -> Option<Vec<String>> {
        let names = self.declared_labels.split('|').map(|name| name.trim().to_owned());
        (!self.declared_labels.is_empty()).then(|| names.collect())
    }

    /// Whether each row has the positive label, `names[1]`; `None` for an unlabelled row.
    pub(crate) fn truth(&self, names: &[String]) -> Result<Vec<Option<bool>>> {
        let spelling = self.spelling.as_deref().unwrap_or(names);
        require_two(spelling)?;
        let [negative, positive] = [&names[0], &names[1]];
        require!(
            key(&spelling[0]) != key(positive) && key(&spelling[1]) != key(negative),
            Scores,
            "--labels would swap the labels: it takes the value for {negative} first, then the \
             value for {positive}"
        );
        let known = [key(&spelling[0]), key(&spelling[1])];
        let mut read_digits = false;
        let read = |row| {
            let label = self.label(row);
            match key(label) {
                key if key.is_empty() => Ok(None),
                key if known.contains(&key) => Ok(Some(key == known[1])),
                key if self.spelling.is_none() && (key == "0" || key == "1") => {
                    read_digits = true;
                    Ok(Some(key == "1"))
                }
                _ => Err(Error::Scores(format!(
                    "the row with id {:?} has the label {label:?}, which is neither {} nor {}; \
                     name the two values in the label column with --labels, the one for \
                     {negative} first, and leave other rows' labels blank",
                    self.id(row),
                    spelling[0],
                    spelling[1]
                ))),
            }
        };
        let truth = (0..self.len()).map(read).collect::<Result<Vec<_>>>()?;
        if read_digits {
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
}

/// Equal for labels that differ in letter case, or as 1 and 1.0 do.
pub(crate) fn key(label: &str) -> String {
    parse_number(label).map_or_else(|| label.trim().to_lowercase(), |number| number.to_string())
}

fn require_two(names: &[String]) -> Result<()> {
    require!(
        matches!(names, [a, b] if key(a) != key(b) && !a.is_empty() && !b.is_empty()),
        Scores,
        "an ensemble tells two different labels apart, and these are {names:?}"
    );
    Ok(())
}
