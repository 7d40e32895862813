//! Near-duplicate texts, found in about linear time.
//!
//! Two texts are near-duplicates if J = |A ∩ B| / |A ∪ B| ≥ 1/2, where A and B are their sets of
//! four-word runs. J is estimated from each set's smallest hashes (a bottom-k sketch), and only
//! for texts that share one of the very smallest.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use crate::articles::text_digest;
use crate::cues::{phrase_key, words};

const RUN_WORDS: usize = 4;
const SKETCH_SIZE: usize = 96;
/// Texts with J = 1/2 share none of this many smallest hashes once in 2^8 times at most.
const INDEXED_HASHES: usize = 8;
/// A stock phrase is in thousands of texts, and comparing them all would take quadratic time.
const TEXTS_PER_HASH: usize = 8;

/// For each text, the index of the first text of its group of repeats and near-repeats.
/// A text without words is a group by itself.
pub fn repeat_groups(texts: &[&str]) -> Vec<usize> {
    let mut groups = Groups((0..texts.len()).collect());
    let mut first_with_digest = FxHashMap::default();
    let mut texts_with_hash = FxHashMap::<u64, Vec<usize>>::default();
    let sketches: Vec<_> = texts.iter().map(|text| sketch(text)).collect();
    for (index, sketch) in sketches.iter().enumerate().filter(|(_, sketch)| !sketch.is_empty()) {
        let first = *first_with_digest.entry(text_digest(texts[index])).or_insert(index);
        if first != index {
            groups.join(first, index);
            continue;
        }
        for &hash in sketch.iter().take(INDEXED_HASHES) {
            let earlier = texts_with_hash.entry(hash).or_default();
            for &other in earlier.iter().rev().take(TEXTS_PER_HASH) {
                if groups.first(other) != groups.first(index) && are_near(sketch, &sketches[other])
                {
                    groups.join(other, index);
                }
            }
            earlier.push(index);
        }
    }
    (0..texts.len()).map(|index| groups.first(index)).collect()
}

fn sketch(text: &str) -> Box<[u64]> {
    let keys: Vec<_> = words(text).map(|word| word.key).collect();
    let runs = keys.windows(keys.len().clamp(1, RUN_WORDS));
    let mut hashes: Vec<_> = runs.map(|run| run.iter().copied().fold(0, phrase_key)).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes[..hashes.len().min(SKETCH_SIZE)].into()
}

/// Whether half of the smallest hashes of the union are in both.
fn are_near(mut left: &[u64], mut right: &[u64]) -> bool {
    let (mut in_both, mut in_either) = (0, 0);
    while in_either < SKETCH_SIZE {
        let order = match (left.first(), right.first()) {
            (Some(left), Some(right)) => left.cmp(right),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (None, None) => break,
        };
        left = &left[usize::from(order.is_le())..];
        right = &right[usize::from(order.is_ge())..];
        in_both += usize::from(order.is_eq());
        in_either += 1;
    }
    2 * in_both >= in_either
}

/// A union-find forest in which each root is its group's first member.
struct Groups(Vec<usize>);

impl Groups {
    fn first(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.first(one), self.first(other));
        self.0[one.max(other)] = one.min(other);
    }
}

#[cfg(test)]
mod tests {
    use super::repeat_groups;

    fn story(number: usize) -> String {
        (0..200).map(|word| format!("s{number}w{word} ")).collect()
    }

    #[test]
    fn reprints_join_the_first_of_their_kind() {
        let reprint = format!("CITY (Wire) - {} Read more.", story(1).replace("s1w90 ", "edited "));
        let quoting = format!("{} {}", &story(0)[..200], story(2));
        let texts = [&story(0), &story(1), "", &reprint, &quoting, "", "Don't go", "DONT GO!"];
        assert_eq!(repeat_groups(&texts), [0, 1, 2, 1, 4, 5, 6, 6]);
    }

    #[test]
    fn a_shared_footer_neither_joins_texts_nor_hides_repeats() {
        let footer = &story(999)[..400];
        let text = |index: usize| format!("{} {footer} page {index}", story(index % 100));
        let texts: Vec<_> = (0..200).map(text).collect();
        let groups = repeat_groups(&texts.iter().map(String::as_str).collect::<Vec<_>>());
        assert_eq!(groups, (0..200).map(|index| index % 100).collect::<Vec<_>>());
    }
}
