//! A text's smallest hashes of word runs: a bottom-k sketch.
//!
//! Two texts are near-repeats if J = |A ∩ B| / |A ∪ B| ≥ 1/2, where A and B are their sets of
//! three-word runs. Sketches are stored in files, so nothing that makes one may change unless
//! `VERSION` does.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;

use crate::words::{EMPTY_KEY, phrase_key, with_letter};

/// With runs of four, a dateline and a changed word are enough to part two texts of 30 words.
const RUN_WORDS: usize = 3;
const SIZE: usize = 48;
/// It also keeps a spreadsheet from reading the cell as a number, a date or a formula.
const VERSION: &str = "v1:";

/// What is needed of a text to find its near-repeats. `Display` gives at most 195 characters, and
/// none for a text without words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sketch(
    /// Ascending, and of 24 bits each.
    pub(crate) Vec<u32>,
);

impl Sketch {
    /// Words are runs of letters and digits, in any letter case.
    pub fn of(text: &str) -> Self {
        let (mut sketch, mut run, mut words) = (Self::default(), [0; RUN_WORDS], 0);
        let mut word = EMPTY_KEY;
        for character in text.chars().chain([' ']) {
            match character {
                'a'..='z' | '0'..='9' => word = with_letter(word, character),
                _ if character.is_alphanumeric() => {
                    word = character.to_lowercase().fold(word, with_letter)
                }
                _ if word == EMPTY_KEY => {}
                _ => {
                    (run, word, words) = ([run[1], run[2], word], EMPTY_KEY, words + 1);
                    if words >= RUN_WORDS {
                        sketch.add(run);
                    }
                }
            }
        }
        if (1..RUN_WORDS).contains(&words) {
            sketch.add(run);
        }
        sketch
    }

    fn add(&mut self, run: [u64; RUN_WORDS]) {
        // As a float of 24 bits. That keeps the order, and tells a long text's smallest hashes
        // apart as finely as a short one's.
        let whole = (run.into_iter().fold(0, phrase_key) >> 33) as u32 | 1;
        let hash = ((whole as f32).to_bits() - 1f32.to_bits()) >> 4;
        if hash < self.horizon()
            && let Err(place) = self.0.binary_search(&hash)
        {
            self.0.insert(place, hash);
            self.0.truncate(SIZE);
        }
    }

    /// Reads what `Display` wrote.
    pub fn parse(written: &str) -> Option<Self> {
        if written.is_empty() {
            return Some(Self::default());
        }
        let bytes = BASE64.decode(written.strip_prefix(VERSION)?).ok()?;
        let (hashes, []) = bytes.as_chunks() else { return None };
        let hashes: Vec<_> =
            hashes.iter().map(|&[a, b, c]| u32::from_be_bytes([0, a, b, c])).collect();
        (hashes.len() <= SIZE && hashes.is_sorted_by(|a, b| a < b)).then_some(Self(hashes))
    }

    /// Whether its text has no words.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Up to here, the sketch has every hash of its text.
    fn horizon(&self) -> u32 {
        if self.0.len() == SIZE { self.0[SIZE - 1] } else { u32::MAX }
    }

    /// Takes J over the hashes up to the nearer horizon, which is exact for texts of up to 49
    /// words. A single shared hash could be an accident.
    pub(crate) fn is_near(&self, other: &Self) -> bool {
        let horizon = self.horizon().min(other.horizon());
        let [ours, theirs] =
            [self, other].map(|it| &it.0[..it.0.partition_point(|&h| h <= horizon)]);
        let in_both = ours.iter().filter(|hash| theirs.binary_search(hash).is_ok()).count();
        in_both > 1 && 2 * in_both >= ours.len() + theirs.len() - in_both
    }
}

impl fmt::Display for Sketch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = self.0.iter().flat_map(|hash| hash.to_be_bytes().into_iter().skip(1));
        let version = if self.is_empty() { "" } else { VERSION };
        write!(out, "{version}{}", BASE64.encode(bytes.collect::<Vec<_>>()))
    }
}

#[cfg(test)]
mod tests {
    use super::Sketch;

    #[test]
    fn is_read_as_it_was_written_and_refused_when_damaged() {
        let long: String = (0..900).map(|word| format!("w{word} ")).collect();
        for text in ["", "?!", "One", "Über die Brücke, über den Fluss", &long] {
            let (sketch, written) = (Sketch::of(text), Sketch::of(text).to_string());
            assert!(written.len() <= 195 && sketch == Sketch::of(&text.to_uppercase()));
            assert_eq!(Sketch::parse(&written), Some(sketch));
        }
        for damaged in ["AAAB", "v2:AAAB", "v1:AAA", "v1:AAACAAAB", "v1:é"] {
            assert_eq!(Sketch::parse(damaged), None, "{damaged}");
        }
    }

    #[test]
    fn thirty_words_stay_near_with_another_dateline_and_changed_word_each() {
        let reprint = |city: &str, changed: usize| {
            let word =
                |word| if word == changed { format!("{city}x ") } else { format!("w{word} ") };
            Sketch::of(&format!("{city} ({city}wire) - {}", (0..30).map(word).collect::<String>()))
        };
        assert!((0..30).all(|changed| reprint("LEEDS", 9).is_near(&reprint("YORK", changed))));
    }
}
