//! `--shard I/N`: one of N runs that share an input.

use std::fmt;
use std::str::FromStr;

/// Rows are dealt out like cards, so that shards differ by one row at most and each gets its share
/// of every file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shard {
    /// From 1.
    index: usize,
    count: usize,
}

impl Shard {
    /// All the rows.
    pub const WHOLE: Self = Self { index: 1, count: 1 };
    /// Its [stamp](Self::stamp).
    pub const WHOLE_STAMP: &str = "1/1";

    /// The shards of a run that has `count`.
    pub fn all(count: usize) -> impl Iterator<Item = Self> {
        (1..=count).map(move |index| Self { index, count })
    }

    /// How many shards there are.
    pub fn count(self) -> usize {
        self.count
    }

    /// The numbers of this shard's rows, which count from 1 in an input of `total`.
    pub fn rows(self, total: usize) -> impl Iterator<Item = usize> {
        (self.index..=total).step_by(self.count)
    }

    /// How many rows it has of `total`.
    pub fn size(self, total: usize) -> usize {
        total.checked_sub(self.index).map_or(0, |later| later / self.count + 1)
    }

    /// Whether it has the row of this number.
    pub fn holds(self, row: usize) -> bool {
        (row - 1) % self.count + 1 == self.index
    }

    /// The `shard` cell of the scores, by which `ensemble` knows a whole set.
    pub fn stamp(self, total: usize, fingerprint: &str) -> String {
        match self {
            Self::WHOLE => Self::WHOLE_STAMP.to_owned(),
            _ => format!("{self} of {total}#{fingerprint}"),
        }
    }

    /// The shard, the total and the fingerprint of a stamp. `None` for scores that are no shard.
    pub fn from_stamp(stamp: &str) -> Option<(Self, usize, &str)> {
        let (shard, input) = stamp.split_once(" of ")?;
        let (total, fingerprint) = input.split_once('#')?;
        Some((shard.parse().ok()?, total.parse().ok()?, fingerprint))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, count)| {
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        });
        let shard = numbers.filter(|shard| (1..=shard.count).contains(&shard.index));
        shard.ok_or("write I/N, with I from 1 to N, as in 2/8")
    }
}
