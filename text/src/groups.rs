//! Rows that belong together, directly or through others.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::Hash;

use crate::article::text_digest;
use crate::sketch::Sketch;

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

    /// Of repeats and near-repeats. A text without words is a group by itself.
    pub fn of_repeats(texts: &[&str]) -> Self {
        let sketches: Vec<_> = texts.iter().map(|text| Sketch::of(text)).collect();
        let mut groups = Self::new(texts.len());
        groups.join_equal(|row| (!sketches[row].is_empty()).then(|| text_digest(texts[row])));
        groups.join_near(&sketches);
        groups
    }

    /// Makes one group of those of two rows. It panics if either is past the last.
    pub fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.first(one), self.first(other));
        self.0[one.max(other)] = one.min(other);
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

    fn story(number: usize) -> String {
        (0..200).map(|word| format!("s{number}w{word} ")).collect()
    }

    #[test]
    fn reprints_join_the_first_of_their_kind() {
        let reprint = format!("CITY (Wire) - {} Read more.", story(1).replace("s1w90 ", "edited "));
        let quoting = format!("{} {}", &story(0)[..200], story(2));
        let texts = [&story(0), &story(1), "", &reprint, &quoting, "", "Don't go", "DONT GO!"];
        assert_eq!(Groups::of_repeats(&texts).firsts(), [0, 1, 2, 1, 4, 5, 6, 6]);
    }

    #[test]
    fn a_shared_footer_neither_joins_texts_nor_hides_repeats() {
        let footer = &story(999)[..400];
        let text = |index: usize| format!("{} {footer} page {index}", story(index % 100));
        let texts: Vec<_> = (0..200).map(text).collect();
        let groups =
            Groups::of_repeats(&texts.iter().map(String::as_str).collect::<Vec<_>>()).firsts();
        assert_eq!(groups, (0..200).map(|index| index % 100).collect::<Vec<_>>());
    }
}
