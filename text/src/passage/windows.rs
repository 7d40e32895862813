//! Windows: the parts of a passage that a model reads one at a time.

use std::ops::Range;

use super::Passage;

/// A transcript or a table may run on without a full stop.
const LONGEST_SENTENCE_BYTES: usize = 600;

impl Passage {
    /// Runs of whole sentences, of about equal length and as few as keep that under `bytes`. One
    /// may be longer by a sentence, and the first also has the headline.
    pub fn windows(&self, bytes: usize) -> Vec<Self> {
        let lengths =
            self.sentences.iter().map(|it| if it.is_headline { 0 } else { it.text.len() });
        let total = lengths.clone().sum::<usize>().max(1);
        let count = total.div_ceil(bytes);
        let mut windows = vec![Self { sentences: Vec::new(), is_cut: false }; count];
        let mut before = 0;
        for (sentence, length) in self.sentences.iter().zip(lengths) {
            windows[(before + length / 2) * count / total].sentences.push(sentence.clone());
            before += length;
        }
        windows.retain(|window| !window.sentences.is_empty());
        windows.last_mut().into_iter().for_each(|last| last.is_cut = self.is_cut);
        windows
    }
}

/// A sentence of `text`, broken at spaces, where it has some, until no part is too long.
pub(super) fn short_parts(text: &str, mut sentence: Range<usize>) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    while sentence.len() > LONGEST_SENTENCE_BYTES {
        let even = sentence.len() / sentence.len().div_ceil(LONGEST_SENTENCE_BYTES);
        let most = text.floor_char_boundary(sentence.start + even);
        let space = text[sentence.start..most].rfind(' ').filter(|&at| at > even / 2);
        let end = space.map_or(most, |at| sentence.start + at);
        parts.push(sentence.start..end);
        sentence.start = end + usize::from(text[end..].starts_with(' '));
    }
    parts.push(sentence);
    parts
}
