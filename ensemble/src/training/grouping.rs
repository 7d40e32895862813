//! What the `group` and `role` columns say of each example.

use std::collections::BTreeMap;

use crate::error::{Error, Result};
use crate::predictions::BLANK;
use crate::scores::{Scores, Texts, group_key};

pub(super) struct Grouping {
    /// In alphabetical order, each as it is first spelt.
    pub(super) names: Vec<String>,
    pub(super) of_example: Vec<usize>,
}

impl Grouping {
    pub(super) fn of(column: &Texts, rows: &[usize]) -> Self {
        let cells = || rows.iter().map(|&row| column.get(row));
        let spellings: BTreeMap<_, _> = cells().rev().map(|cell| (group_key(cell), cell)).collect();
        let keys: Vec<_> = spellings.keys().collect();
        let name = |cell: &&str| if cell.is_empty() { BLANK } else { cell }.to_owned();
        Self {
            of_example: cells()
                .map(group_key)
                .map(|key| keys.partition_point(|it| **it < key))
                .collect(),
            names: spellings.values().map(name).collect(),
        }
    }

    /// The examples of each group.
    pub(super) fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.names.len()];
        self.of_example
            .iter()
            .enumerate()
            .for_each(|(example, &group)| members[group].push(example));
        members
    }
}

/// What a row may be used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Only to learn from.
    Train,
    /// Only to measure.
    Test,
    /// To measure in its own fold, and to learn from in the others.
    Both,
}

impl Role {
    /// Reads the cell of the row with this id.
    pub fn parse(cell: &str, id: &str) -> Result<Self> {
        match group_key(cell).as_str() {
            "train" => Ok(Self::Train),
            "test" => Ok(Self::Test),
            "" | "both" => Ok(Self::Both),
            _ => Err(Error::Scores(format!(
                "the row with id {id:?} has the role {cell:?}; the roles are train, test, and both \
                 or a blank"
            ))),
        }
    }

    pub(super) fn of_each(
        scores: &Scores,
        column: Option<&str>,
        rows: &[usize],
    ) -> Result<Vec<Self>> {
        let column = scores.column(column)?;
        rows.iter()
            .map(|&row| Self::parse(column.map_or("", |it| it.get(row)), scores.id(row)))
            .collect()
    }
}
