//! Which rows tell the same story, within one table of scores or between it and a `split.csv`.

use std::path::Path;

use newsjury_sources::scores::Table;
use newsjury_text::{Groups, Sketch};

use super::Scores;
use super::layout::SKETCH;
use super::read::read_sketch;
use crate::error::{Result, require};

pub(crate) const SPLIT_FILE: &str = "split.csv";
pub(crate) const SPLIT_COLUMNS: [&str; 5] = ["id", "part", "text_hash", SKETCH, "scores"];

/// What a row is known by when it comes again. Any part may be blank.
#[derive(Clone, Debug)]
pub(crate) struct Mark {
    id: String,
    text_hash: String,
    sketch: Sketch,
    /// The values of the ensemble's features, which with the id must do where there is no hash.
    values: String,
}

/// For each of some marks, the first that belongs with it.
pub(crate) struct Stories {
    /// Joined by equal texts only.
    pub(crate) exact: Vec<usize>,
    /// Joined by near-repeats too.
    pub(crate) near: Groups,
}

impl Scores {
    pub(crate) fn mark(&self, row: usize, values: &[f64]) -> Mark {
        Mark {
            id: self.id(row).to_owned(),
            text_hash: self.text_hash(row).to_owned(),
            sketch: self.sketches.get(row).cloned().unwrap_or_default(),
            values: values.iter().map(f64::to_string).collect::<Vec<_>>().join("|"),
        }
    }
}

impl Mark {
    /// Under [`SPLIT_COLUMNS`].
    pub(crate) fn into_cells(self, part: &str) -> [String; 5] {
        [self.id, part.to_owned(), self.text_hash, self.sketch.to_string(), self.values]
    }

    /// Those of the training and validation rows in a `split.csv`.
    pub(crate) fn read_fitted(path: &Path) -> Result<Vec<Self>> {
        let mut table = Table::open(path)?;
        let [id, part, text_hash, sketch, values] =
            SPLIT_COLUMNS.map(|name| table.header.iter().position(|heading| heading == name));
        require!(
            part.is_some(),
            Saved,
            "{} has no column `part`, so it is not the one that `ensemble train` wrote; train again",
            table.name()
        );
        let mut marks = Vec::new();
        while table.advance()? {
            if matches!(table.text(part), "training" | "validation") {
                let [id, text_hash, values] =
                    [id, text_hash, values].map(|it| table.text(it).into());
                marks.push(Self { id, text_hash, sketch: read_sketch(&table, sketch)?, values });
            }
        }
        Ok(marks)
    }

    /// Whether the row can be known again at all.
    pub(crate) fn is_telling(&self) -> bool {
        !(self.text_hash.is_empty() && self.values.is_empty())
    }
}

impl Stories {
    /// Says what it cannot tell. `purpose` is what would be done with the repeats.
    pub(crate) fn of(marks: &[&Mark], purpose: &str) -> Self {
        let mut near = Groups::new(marks.len());
        near.join_equal(|row| Some(&marks[row].text_hash).filter(|hash| !hash.is_empty()));
        let lacks_hashes = marks.iter().any(|mark| mark.text_hash.is_empty());
        if lacks_hashes {
            // An apostrophe may have been put before an id that looks like a formula.
            near.join_equal(|row| {
                Some((marks[row].id.trim_start_matches('\''), &marks[row].values))
            });
        }
        let exact = near.firsts();
        near.join_near(&marks.iter().map(|mark| &mark.sketch).collect::<Vec<_>>());
        if marks.iter().any(|mark| mark.sketch.is_empty()) {
            let known = if lacks_hashes { "rows of equal id and scores" } else { "equal texts" };
            tracing::warn!(
                "with no `{SKETCH}` or `text` column, only {known} are {purpose}, and not \
                 near-repeats; extract the scores again and train on those"
            );
        }
        Self { exact, near }
    }
}
