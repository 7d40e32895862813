//! Text that remembers, through every edit, where each of its bytes came from.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

pub(crate) struct Traced {
    text: String,
    /// For each byte of `text`, the characters of the original that it stands for.
    origins: Vec<Range<usize>>,
}

impl Traced {
    /// Accents are composed, since systems save them either way.
    pub fn new(original: &str) -> Self {
        let mut traced = Self { text: String::new(), origins: Vec::new() };
        let mut start = 0;
        for grapheme in original.graphemes(true) {
            let end = start + grapheme.chars().count();
            traced.text.extend(grapheme.nfc());
            traced.origins.resize(traced.text.len(), start..end);
            start = end;
        }
        traced
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The characters of the original behind a non-empty range of bytes.
    pub fn origin(&self, bytes: Range<usize>) -> Range<usize> {
        self.origins[bytes.start].start..self.origins[bytes.end - 1].end
    }

    /// Replaces each match, or only its capture groups where the pattern has any.
    pub fn replace(&mut self, pattern: &Regex, with: &str) {
        self.replace_if(pattern, with, |_| true);
    }

    pub fn replace_if(&mut self, pattern: &Regex, with: &str, applies: impl Fn(&Captures) -> bool) {
        let whole_match = usize::from(pattern.captures_len() > 1);
        let mut ranges = Vec::new();
        for captures in pattern.captures_iter(&self.text).filter(applies) {
            ranges.extend(captures.iter().skip(whole_match).flatten().map(|group| group.range()));
        }
        self.splice(&ranges, with);
    }

    /// Line breaks and spacing depend on how a file was saved, so no panel's model sees them.
    pub fn even_spacing(&mut self) {
        static RULES: LazyLock<[(Regex, &str); 2]> = LazyLock::new(|| {
            [(r"[\s\p{Cc}]{2,}|[[\s\p{Cc}]--[ ]]", " "), ("^ | $", "")]
                .map(|(pattern, with)| (Regex::new(pattern).expect("the patterns are valid"), with))
        });
        RULES.iter().for_each(|(pattern, with)| self.replace(pattern, with));
    }

    /// By way of capitals, since `ß` and `ς` come back from those as other letters.
    pub fn fold_case(&mut self) {
        let mut folded = Self { text: String::new(), origins: Vec::new() };
        for (at, letter) in self.text.char_indices() {
            folded.text.extend(letter.to_uppercase().flat_map(char::to_lowercase));
            folded.origins.resize(folded.text.len(), self.origins[at].clone());
        }
        *self = folded;
    }

    pub fn splice(&mut self, ranges: &[Range<usize>], with: &str) {
        self.edit(ranges.iter().map(|range| (range.clone(), with)).collect());
    }

    /// The ranges are in order and apart. An empty one inserts, and must lie inside the text.
    pub fn edit(&mut self, edits: Vec<(Range<usize>, impl AsRef<str>)>) {
        if edits.is_empty() {
            return;
        }
        let mut edited = Self { text: String::new(), origins: Vec::new() };
        let mut done = 0;
        for (range, with) in edits {
            edited.text.push_str(&self.text[done..range.start]);
            edited.origins.extend_from_slice(&self.origins[done..range.start]);
            if !with.as_ref().is_empty() {
                let origin = self.origin(range.start..range.end.max(range.start + 1));
                edited.text.push_str(with.as_ref());
                edited.origins.resize(edited.text.len(), origin);
            }
            done = range.end;
        }
        edited.text.push_str(&self.text[done..]);
        edited.origins.extend_from_slice(&self.origins[done..]);
        *self = edited;
    }
}
