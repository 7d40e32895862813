//! Cues: rhetorical features that are counted, and so need no model.
//!
//! One pass over the words counts every cue and the function words that tell the language.

mod language;
mod lexicon;
#[cfg(test)]
mod tests;
mod words;

use language::Votes;
pub use lexicon::WordListError;
use lexicon::{Entry, LISTED_CUES, Lexicon};
use words::Word;
pub(crate) use words::{phrase_key, words};

const MAX_DATELINE_WORDS: usize = 3;

/// Counts the cues with the word lists of some languages.
#[derive(Debug)]
pub struct Cues {
    lexicon: Lexicon,
}

/// The cues of one article.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CueCounts {
    /// In the order of [`Cues::NAMES`]. `None` for a text without words, and for the cues that need
    /// word lists where its language has none.
    pub values: [Option<f64>; 8],
    /// An ISO 639 code, of two letters where there is one, or `und` if there is no telling.
    pub language: String,
    /// The number of words in the headline and the text.
    pub words: usize,
}

#[derive(Default)]
struct Tally<'a> {
    words: usize,
    exclamations: usize,
    shouted: usize,
    votes: Votes,
    /// Which of these count is known only once the language is.
    listed: Vec<&'a Entry>,
}

impl Cues {
    /// The cues' column names. The first five point to fake, the next two to real.
    pub const NAMES: [&str; 8] = [
        "cue_exclamations",
        "cue_shouting",
        "cue_first_person",
        "cue_second_person",
        "cue_sharing",
        "cue_reporting",
        "cue_length",
        "cue_politics",
    ];

    /// `lists` holds one TOML text for each language.
    pub fn new(lists: &[&str]) -> Result<Self, WordListError> {
        Ok(Self { lexicon: Lexicon::new(lists)? })
    }

    /// With n words in headline and text together, length = ln n and every other cue = count / n.
    pub fn count(&self, title: &str, text: &str) -> CueCounts {
        let mut tally = Tally::default();
        self.scan(title, 0, &mut tally);
        self.scan(text, dateline_end(text), &mut tally);
        let sample = if text.len() > title.len() { text } else { title };
        let language = tally.votes.language(&self.lexicon, tally.words, sample);
        let lists = tally.votes.lists_in_use(&self.lexicon, language, tally.words);
        let rate = |count: usize| (tally.words > 0).then(|| count as f64 / tally.words as f64);
        let listed: [_; LISTED_CUES] = std::array::from_fn(|cue| {
            let lists = lists?;
            rate(tally.listed.iter().filter(|entry| entry.cues[cue] & lists != 0).count())
        });
        let [first_person, second_person, sharing, reporting, politics] = listed;
        let values = [
            rate(tally.exclamations),
            rate(tally.shouted),
            first_person,
            second_person,
            sharing,
            reporting,
            (tally.words > 0).then(|| (tally.words as f64).ln()),
            politics,
        ];
        CueCounts { values, language: language.to_owned(), words: tally.words }
    }

    fn scan<'a>(&'a self, text: &str, dateline_end: usize, tally: &mut Tally<'a>) {
        tally.exclamations += text.bytes().filter(|&byte| byte == b'!').count();
        let mut open_phrases = Vec::new();
        for word in words(text) {
            tally.words += usize::from(!word.is_suffix);
            open_phrases.retain_mut(|key| {
                *key = phrase_key(*key, word.key);
                let entry = self.lexicon.get(*key);
                tally.listed.extend(entry.filter(|entry| entry.is_cue));
                entry.is_some_and(|entry| entry.starts_phrase)
            });
            // "US" is the country far more often than a shouted "us".
            let entry = self.lexicon.get(word.key).filter(|_| word.text != "US");
            if let Some(entry) = entry {
                tally.votes.add(entry, word.key);
                tally.listed.extend(entry.is_cue.then_some(entry));
                open_phrases.extend(entry.starts_phrase.then_some(word.key));
            }
            if word.is_capitals() && word.start >= dateline_end {
                tally.shouted += usize::from(is_shouted(&word, entry, text));
            }
        }
    }
}

/// Whether a word in capitals is no abbreviation, as "(NASA)" and "DPWH" are.
fn is_shouted(word: &Word<'_>, entry: Option<&Entry>, text: &str) -> bool {
    let (before, after) = (&text[..word.start], &text[word.start + word.text.len()..]);
    let is_bracketed = before.ends_with('(') && after.starts_with(')');
    let has_vowel =
        word.text.contains(|letter: char| "AEIOUY".contains(letter) || !letter.is_ascii());
    let is_function_word = entry.is_some_and(|entry| entry.function_word != 0);
    !is_bracketed && (is_function_word || (word.is_long_capitals() && has_vowel))
}

/// Where a place name in capitals ends that opens the text, as in "NEW YORK (Agency) - ".
fn dateline_end(text: &str) -> usize {
    let place = words(text).take(MAX_DATELINE_WORDS).take_while(Word::is_capitals);
    let end = place.last().map_or(0, |word| word.start + word.text.len());
    if text[end..].trim_start().starts_with(['(', ',', '-', '–', '—']) { end } else { 0 }
}
