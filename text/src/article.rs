//! One row of input.

use std::sync::Arc;

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::markup::Given;
use crate::sentences::sentences;
use crate::sketch::Sketch;

/// A text to be scored, with what its file says about it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Article {
    /// The file's own id, or else the row's number: `17`, or `True:17` among several files.
    pub id: String,
    /// May be empty.
    pub title: String,
    /// As it is in the file, unless that is HTML. May be empty.
    pub text: String,
    /// An index into the label names. `None` is unlabelled.
    pub label: Option<usize>,
    /// The value that the label was read from, where only convention says what it means, as with
    /// `1` or `true`. There are then two labels.
    pub label_by_convention: Option<String>,
    /// The cells of the kept columns, in the order in which they were asked for.
    pub kept: Vec<String>,
    /// The file's name as it was given.
    pub source: String,
    /// For a plain text file, the characters at which the title and the text start in it.
    pub file_offsets: Option<[usize; 2]>,
    pub provenance: Provenance,
    /// The title and the text before their markup was removed, if they had any.
    pub(crate) given: [Option<Arc<Given>>; 2],
    /// Why the text is empty, where the reader knows: a paywall, say, or a link that failed.
    pub unread: Option<String>,
}

/// Where and when an article appeared, as far as its input says. It never feeds a score.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Provenance {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The outlet, or the sender of a message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
}

impl Article {
    /// An unlabelled article that comes from no file.
    pub fn new(title: impl Into<String>, text: impl Into<String>) -> Self {
        Self { title: title.into(), text: text.into(), ..Self::default() }
    }

    /// Puts plain words in place of a title or a text in HTML. Spans still count in the HTML.
    pub fn remove_markup(&mut self) {
        self.given = [&mut self.title, &mut self.text].map(Given::take_from);
    }

    /// Sixteen hex digits, equal for texts that differ only in letter case, spacing or punctuation.
    /// The headline counts only where there is no text, since reprints often get a new one.
    pub fn text_hash(&self) -> String {
        format!("{:016x}", text_digest(self.text_or_title()))
    }

    /// From which its near-repeats can be told, as the scores file has it. It is of the same text
    /// as [`text_hash`](Self::text_hash).
    pub fn text_sketch(&self) -> String {
        Sketch::of(self.text_or_title()).to_string()
    }

    /// The sentences of the text, as ranges of its Unicode characters.
    pub fn sentences(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let (mut bytes, mut characters) = (0, 0);
        let mut advance = move |to: usize| {
            characters += self.text[std::mem::replace(&mut bytes, to)..to].chars().count();
            characters
        };
        let ranges = sentences(&self.text).into_iter();
        ranges.map(move |range| advance(range.start)..advance(range.end))
    }

    /// The text, or the headline where the text is blank.
    pub fn text_or_title(&self) -> &str {
        if self.text.trim().is_empty() { &self.title } else { &self.text }
    }
}

/// A hash of the lower-cased letters and digits. It is stored in files, so it must never change.
pub fn text_digest(text: &str) -> u64 {
    let mut letters = String::with_capacity(text.len());
    for character in text.nfc().filter(|character| character.is_alphanumeric()) {
        if character.is_ascii() {
            letters.push(character.to_ascii_lowercase());
        } else {
            // By way of capitals, so that ß meets SS and ς meets Σ.
            letters.extend(character.to_uppercase().flat_map(char::to_lowercase));
        }
    }
    let mut digest = [0; 8];
    digest.copy_from_slice(&blake3::hash(letters.as_bytes()).as_bytes()[..8]);
    u64::from_be_bytes(digest)
}

#[cfg(test)]
mod tests {
    use super::Article;

    #[test]
    fn sentences_are_counted_in_characters() {
        assert_eq!(
            Article::new("", "Café due. Où?").sentences().collect::<Vec<_>>(),
            [0..9, 10..13]
        );
    }

    #[test]
    fn the_text_hash_ignores_case_spacing_and_punctuation_only() {
        let hash = |title, text| Article::new(title, text).text_hash();
        assert_eq!(hash("One", "Don’t go, Straße!"), hash("Two", "don t  GO STRASSE"));
        assert_ne!(hash("", "Up 5%"), hash("", "Up 6%"));
        assert_ne!(hash("One", " "), hash("Two", " "));
        // The start of BLAKE3's published hash of no bytes.
        assert_eq!(hash("", ""), "af1349b9f5f9a1a6");
    }
}
