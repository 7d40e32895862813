//! Rows that belong together, directly or through others.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::Hash;

use crate::Sketch;

/// Texts with J = 1/2 share none of this many smallest hashes once in 2^8 times at most.
const INDEXED_HASHES: usize = 8;
/// A stock phrase is in thousands of texts, and comparing them all would take quadratic time.
const TEXTS_PER_HASH: usize = 8;

/// A union-find forest over rows, in which each root is its group's first row.
#[derive(Clone, Debug)]
pub struct Groups(Vec<usize>);

impl Groups {
    /// Each row starts as a group by itself.
    pub fn new(rows: usize) -> Self {
        Self((0..rows).collect())
    }

    /// Joins the rows that have the same key. `None` joins nothing.
    pub fn join_equal<Key: Eq + Hash>(&mut self, key: impl Fn(usize) -> Option<Key>) {
        let mut first_with = HashMap::new();
        for row in 0..self.0.len() {
            if let Some(key) = key(row) {
                self.join(*first_with.entry(key).or_insert(row), row);
            }
        }
    }

    /// Joins near-repeats, in about linear time: only texts that share one of their very smallest
    /// hashes are compared. It panics if there are more sketches than rows.
    pub fn join_near(&mut self, sketches: &[impl Borrow<Sketch>]) {
        let sketch = |row: usize| -> &Sketch { sketches[row].borrow() };
        let smallest =
            |row| sketch(row).0.iter().take(INDEXED_HASHES).map(move |&hash| (hash, row));
        let mut index: Vec<_> = (0..sketches.len()).flat_map(smallest).collect();
        index.sort_unstable();
        for sharing in index.chunk_by(|a, b| a.0 == b.0) {
            for (place, &(_, row)) in sharing.iter().enumerate() {
                for &(_, other) in &sharing[place.saturating_sub(TEXTS_PER_HASH)..place] {
                    if self.first(row) != self.first(other) && sketch(row).is_near(sketch(other)) {
                        self.join(row, other);
                    }
                }
            }
        }
    }

    /// For each row, the first row of its group.
    pub fn firsts(&mut self) -> Vec<usize> {
        (0..self.0.len()).map(|row| self.first(row)).collect()
    }

    fn first(&mut self, mut row: usize) -> usize {
        while self.0[row] != row {
            self.0[row] = self.0[self.0[row]];
            row = self.0[row];
        }
        row
    }

    fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.first(one), self.first(other));
        self.0[one.max(other)] = one.min(other);
    }
}

#[cfg(test)]
mod tests {
    use super::Groups;

    #[test]
    fn links_pass_from_one_key_to_another() {
        let mut groups = Groups::new(6);
        for keys in [["a", "b", "a", "", "", "c"], ["x", "y", "y", "", "z", "z"]] {
            groups.join_equal(|row| Some(keys[row]).filter(|key| !key.is_empty()));
        }
        assert_eq!(groups.firsts(), [0, 0, 0, 3, 4, 4]);
    }
}
