//! `--shard I/N`: one of N runs that share an input.

use std::str::FromStr;

/// Rows are dealt out like cards, so that shards differ by one row at most and each gets its share
/// of every file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shard {
    /// From 1.
    index: usize,
    count: usize,
}

impl Shard {
    pub(crate) const WHOLE: Self = Self { index: 1, count: 1 };
    pub(crate) const WHOLE_STAMP: &str = "1/1";

    /// The numbers of this shard's rows, which count from 1 in an input of `total`.
    pub(crate) fn rows(self, total: usize) -> impl Iterator<Item = usize> {
        (self.index..=total).step_by(self.count)
    }

    pub(crate) fn holds(self, row: usize) -> bool {
        (row - 1) % self.count + 1 == self.index
    }

    /// The `shard` cell of the scores, by which `ensemble` knows a whole set.
    pub(crate) fn stamp(self, total: usize, fingerprint: &str) -> String {
        match self {
            Self::WHOLE => Self::WHOLE_STAMP.to_owned(),
            Self { index, count } => format!("{index}/{count} of {total}#{fingerprint}"),
        }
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
