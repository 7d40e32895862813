//! Scores that come from no file.

use super::{Scores, Texts};
use crate::error::{Error, Result, require};
use crate::features::{CUES, fault_of_value, is_cue};

impl Scores {
    /// Unlabelled rows for [`fit_label_free`](crate::Ensemble::fit_label_free) and
    /// [`judge_all`](crate::Ensemble::judge_all). `labels` are the panel's. A row has a value for
    /// each of the `columns`, agents or cues, with `None` for a blank; an empty row is all blanks.
    pub fn from_rows(
        labels: &[impl AsRef<str>],
        columns: &[impl AsRef<str>],
        rows: impl IntoIterator<Item = impl AsRef<[Option<f64>]>>,
    ) -> Result<Self> {
        let mut scores = Self {
            declared_labels: labels.iter().map(AsRef::as_ref).collect::<Vec<_>>().join("|"),
            numbers: columns.iter().map(|name| (name.as_ref().to_lowercase(), vec![])).collect(),
            ..Self::default()
        };
        for (number, row) in (1usize..).zip(rows) {
            let (row, wanted) = (row.as_ref(), columns.len());
            let given = row.len();
            require!(
                [0, wanted].contains(&given),
                Scores,
                "row {number} has {given} of {wanted} scores"
            );
            for (place, (name, values)) in scores.numbers.iter_mut().enumerate() {
                let value = row.get(place).copied().flatten();
                if let Some(fault) = value.and_then(|value| fault_of_value(name, value)) {
                    return Err(Error::Scores(format!("row {number}: {fault}")));
                }
                values.push(value.unwrap_or(f64::NAN));
            }
            let [ids, others @ ..] = scores.texts();
            ids.push(&number.to_string());
            others.into_iter().for_each(|texts| texts.push(""));
        }
        require!(!scores.is_empty(), Scores, "there are no rows of scores");
        scores.numbers.retain(|(name, _)| !is_cue(name) || CUES.contains(&name.as_str()));
        Ok(scores)
    }

    /// Gives the rows their headlines and texts, in order, as the columns `title` and `text` of a
    /// file would. Training then has a TF-IDF baseline, and finds more repeats.
    pub fn with_texts<'a>(mut self, texts: impl IntoIterator<Item = [&'a str; 2]>) -> Result<Self> {
        (self.wordings, self.excerpts) = (Some(Texts::default()), Texts::default());
        texts.into_iter().for_each(|[title, text]| self.push_text(title.trim(), text.trim()));
        let (given, rows) = (self.excerpts.ends.len(), self.len());
        require!(given == rows, Scores, "{given} texts were given for {rows} rows");
        Ok(self)
    }
}
