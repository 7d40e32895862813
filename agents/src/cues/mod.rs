//! Cues: rhetorical features that are counted, and so need no model.
//!
//! One pass over the words counts every cue and the function words that tell the language.

mod lexicon;
#[cfg(test)]
mod tests;

use std::ops::Range;

use newsjury_text::language::{LanguageSet, Votes};
use newsjury_text::{Word, phrase_key, words};

pub use lexicon::WordListError;
use lexicon::{Entry, LISTED_CUES, Lexicon};

const MAX_LEAD_WORDS: usize = 3;

/// Its place among the cues that have lists.
const REPORTING: usize = 3;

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
    listed: Vec<(&'a Entry, Range<usize>)>,
}

impl Tally<'_> {
    /// Phrases that overlap, as in "please share this", count once.
    fn matches(&self, cue: usize, lists: LanguageSet) -> usize {
        let mut end = 0;
        let on_list = self.listed.iter().filter(|(entry, _)| entry.cues[cue] & lists != 0);
        on_list.filter(|(_, bytes)| std::mem::replace(&mut end, bytes.end) <= bytes.start).count()
    }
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
        self.scan(title, 0, 0, &mut tally);
        self.scan(text, title.len(), lead_end(text), &mut tally);
        let sample = if text.len() > title.len() { text } else { title };
        let language = tally.votes.language(&self.lexicon.languages, tally.words, sample);
        let lists = tally.votes.lists_in_use(&self.lexicon.languages, language, tally.words);
        let rate = |count: usize| (tally.words > 0).then(|| count as f64 / tally.words as f64);
        let listed: [_; LISTED_CUES] = std::array::from_fn(|cue| rate(tally.matches(cue, lists?)));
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

    /// Whether a sentence in this language has a reporting verb, such as "said".
    pub fn reports(&self, sentence: &str, language: &str) -> bool {
        let mut tally = Tally::default();
        self.scan(sentence, 0, 0, &mut tally);
        let own = self.lexicon.languages.iter().find(|it| it.code == language);
        own.is_some_and(|own| tally.matches(REPORTING, own.lists) > 0)
    }

    /// `offset` is the number of bytes scanned before this text.
    fn scan<'a>(&'a self, text: &str, offset: usize, lead_end: usize, tally: &mut Tally<'a>) {
        tally.exclamations += text.bytes().filter(|&byte| byte == b'!').count();
        let mut open_phrases = Vec::new();
        for word in words(text) {
            tally.words += usize::from(!word.is_suffix);
            // "US" is the country far more often than a shouted "us".
            let entry = self.lexicon.get(word.key).filter(|_| word.text != "US");
            let end = offset + word.end();
            open_phrases.retain_mut(|(key, start)| {
                *key = phrase_key(*key, word.key);
                let phrase = self.lexicon.get(*key);
                tally.listed.extend(phrase.filter(|it| it.is_cue).map(|it| (it, *start..end)));
                phrase.is_some_and(|phrase| phrase.starts_phrase)
            });
            if let Some(entry) = entry {
                let start = offset + word.start;
                let [_, _, sharing, reporting, politics] = entry.cues;
                tally.votes.add(word.key, entry.function_word, sharing | reporting | politics);
                tally.listed.extend(entry.is_cue.then_some((entry, start..end)));
                open_phrases.extend(entry.starts_phrase.then_some((word.key, start)));
            }
            if word.is_capitals() && word.start >= lead_end {
                tally.shouted += usize::from(is_shouted(&word, entry, text));
            }
        }
    }
}

/// Whether a word in capitals is no abbreviation, as "(NASA)" and "DPWH" are.
fn is_shouted(word: &Word<'_>, entry: Option<&Entry>, text: &str) -> bool {
    let (before, after) = (&text[..word.start], &text[word.end()..]);
    let is_bracketed = before.ends_with('(') && after.starts_with(')');
    let has_vowel =
        word.text.contains(|letter: char| "AEIOUY".contains(letter) || !letter.is_ascii());
    let is_function_word = entry.is_some_and(|entry| entry.function_word != 0);
    !is_bracketed && (is_function_word || (word.is_long_capitals() && has_vowel))
}

/// The end of the capitals with which newspapers open a text: a dateline, or the first few words.
fn lead_end(text: &str) -> usize {
    let lead: Vec<_> = words(text).take(MAX_LEAD_WORDS + 1).take_while(Word::is_capitals).collect();
    let end = lead.last().map_or(0, Word::end);
    let is_shout = lead.len() > MAX_LEAD_WORDS || text[end..].starts_with(['!', '?', ':', '.']);
    if is_shout { 0 } else { end }
}
