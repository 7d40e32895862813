//! Holds shards to being one whole set, and puts their rows back in the order of the input.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use newsjury_sources::Shard;
use newsjury_sources::scores::Table;

use super::layout::Layout;
use super::{Scores, Texts, parse_number};
use crate::error::{Error, Result, require};

const SHARDS_NAMED: usize = 10;
const TO_USE_A_PART: &str = "To use a part of the rows on purpose, remove the `shard` column";

/// What the shards of one run have in common.
#[derive(PartialEq, Eq)]
struct Set {
    count: usize,
    rows: usize,
    fingerprint: String,
}

impl Set {
    fn parse(cell: &str) -> Option<(Shard, Self)> {
        let (shard, rows, fingerprint) = Shard::from_stamp(cell)?;
        Some((shard, Self { count: shard.count(), rows, fingerprint: fingerprint.to_owned() }))
    }
}

#[derive(Default)]
pub(super) struct Shards {
    /// The first row's file, and its set if it is a shard.
    first: Option<(String, Option<Set>)>,
    /// Each shard's file and the rows found.
    found: BTreeMap<Shard, (String, usize)>,
    /// By row of the input: where it stands among the rows read.
    places: BTreeMap<usize, usize>,
    empty_file: Option<PathBuf>,
}

impl Shards {
    /// In JSON Lines a shard without rows has no bytes. Whether that is right shows at the end.
    pub(super) fn skips_empty(&mut self, path: &Path) -> bool {
        let is_empty = path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0);
        if is_empty {
            self.empty_file.get_or_insert_with(|| path.to_owned());
        }
        is_empty
    }

    /// Takes note of the table's current row.
    pub(super) fn add(&mut self, table: &Table, layout: &Layout) -> Result<()> {
        let (cell, file) = (table.text(layout.shard), table.name());
        let (first_file, first_set) = self
            .first
            .get_or_insert_with(|| (file.to_string(), Set::parse(cell).map(|(_, set)| set)));
        let mixed =
            |cause| Err(Error::Mismatch(format!("{cause}; give the shards of one run only")));
        let (shard, set) = match (Set::parse(cell), first_set) {
            (None, None) => return Ok(()),
            (None, Some(_)) => return mixed(format!("{first_file} is a shard and {file} is not")),
            (Some(_), None) => return mixed(format!("{file} is a shard and {first_file} is not")),
            (Some((_, Set { count, .. })), Some(first)) if count != first.count => {
                let other = first.count;
                return mixed(format!(
                    "{file} is one of {count} shards and {first_file} one of {other}"
                ));
            }
            (Some((_, set)), Some(first)) if set != *first => {
                return mixed(format!(
                    "{file} and {first_file} are shards of different inputs: their ids, labels or \
                     texts differ ({} and {} rows)",
                    set.rows, first.rows
                ));
            }
            (Some(shard), Some(_)) => shard,
        };
        let row = parse_number(table.value(layout.row)).map(|row| row as usize);
        let Some(row) = row.filter(|&row| (1..=set.rows).contains(&row) && shard.holds(row)) else {
            return Err(table.fault(format!("its `row` is none of shard {shard}")).into());
        };
        let (earlier, rows) = self.found.entry(shard).or_insert_with(|| (file.to_string(), 0));
        *rows += 1;
        require!(
            self.places.insert(row, self.places.len()).is_none(),
            Mismatch,
            "shard {shard} is given twice: row {row} of the input is in {earlier} and again in \
             {file}"
        );
        Ok(())
    }

    /// Refuses a set that lacks a row, and gives `scores` the order of an unsharded run.
    pub(super) fn arrange(self, scores: &mut Scores) -> Result<()> {
        let Some((_, Some(set))) = &self.first else {
            let empty = self.empty_file.map(|file| format!("{} is empty", file.display()));
            return empty.map_or(Ok(()), |cause| Err(Error::Scores(cause)));
        };
        let with_rows = set.count.min(set.rows);
        let missing =
            Shard::all(set.count).take(with_rows).filter(|it| !self.found.contains_key(it));
        let named: Vec<_> = missing.take(SHARDS_NAMED).map(|shard| shard.to_string()).collect();
        let missing = match with_rows - self.found.len() {
            1 => format!("shard {} is", named[0]),
            ..=SHARDS_NAMED => format!("shards {} are", named.join(", ")),
            all => format!("shards {} and {} more are", named.join(", "), all - SHARDS_NAMED),
        };
        require!(
            named.is_empty(),
            Scores,
            "{missing} missing or without rows; give the files of all shards together. {TO_USE_A_PART}"
        );
        for (shard, (file, rows)) in &self.found {
            let size = shard.size(set.rows);
            require!(
                *rows == size,
                Scores,
                "{file} is cut short: it has {rows} of the {size} rows of shard {shard}; \
                 extract that shard again. {TO_USE_A_PART}"
            );
        }
        scores.reorder(&self.places.into_values().collect::<Vec<_>>());
        Ok(())
    }
}

impl Scores {
    fn reorder(&mut self, order: &[usize]) {
        for (_, values) in &mut self.numbers {
            *values = order.iter().map(|&place| values[place]).collect();
        }
        let sketch = |&place: &usize| self.sketches.get_mut(place).map(std::mem::take);
        self.sketches = order.iter().filter_map(sketch).collect();
        let reorder = |texts: &mut Texts| {
            let mut ordered = Texts::default();
            order.iter().for_each(|&place| ordered.push(texts.get(place)));
            *texts = ordered;
        };
        self.texts().into_iter().for_each(reorder);
        self.kept.iter_mut().chain(&mut self.traits).for_each(|(_, texts)| reorder(texts));
        self.wordings.iter_mut().for_each(reorder);
    }
}
