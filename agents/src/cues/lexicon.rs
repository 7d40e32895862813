//! The word lists of all languages, merged into one table so that a word is looked up once.

use newsjury_text::language::{Language, LanguageSet, MAX_LANGUAGES};
use newsjury_text::{phrase_key, words};
use rustc_hash::FxHashMap;
use serde::Deserialize;

const FORMAT: u32 = 1;
pub(super) const LISTED_CUES: usize = 5;

/// Why word lists were refused.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the word lists: {0}")]
pub struct WordListError(String);

#[derive(Deserialize)]
struct Version {
    format: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WordLists {
    #[serde(rename = "format")]
    _format: u32,
    language: String,
    #[serde(default)]
    borrows_from: Vec<String>,
    function_words: Vec<String>,
    first_person: Vec<String>,
    second_person: Vec<String>,
    sharing: Vec<String>,
    reporting: Vec<String>,
    politics: Vec<String>,
}

/// The languages in which a word or phrase is on each list.
#[derive(Debug, Default)]
pub(super) struct Entry {
    pub(super) function_word: LanguageSet,
    /// First person, second person, sharing, reporting, politics.
    pub(super) cues: [LanguageSet; LISTED_CUES],
    pub(super) is_cue: bool,
    pub(super) starts_phrase: bool,
}

#[derive(Debug, Default)]
pub(super) struct Lexicon {
    pub(super) languages: Vec<Language>,
    entries: FxHashMap<u64, Entry>,
}

impl Lexicon {
    pub(super) fn new(texts: &[&str]) -> Result<Self, WordListError> {
        if texts.len() > MAX_LANGUAGES {
            let given = texts.len();
            return Err(WordListError(format!("{given} languages, of at most {MAX_LANGUAGES}")));
        }
        let all = texts.iter().map(|text| parse(text)).collect::<Result<Vec<_>, _>>()?;
        let set_of = |code: &String| all.iter().position(|it| it.language == *code).map(|i| 1 << i);
        let mut lexicon = Self::default();
        for (index, lists) in all.iter().enumerate() {
            let (code, own) = (lists.language.clone(), 1 << index);
            if set_of(&code) != Some(own) {
                return Err(WordListError(format!("the language {code:?} is given twice")));
            }
            let lenders = lists.borrows_from.iter().filter_map(set_of);
            lexicon.languages.push(Language { code, lists: lenders.fold(own, |set, it| set | it) });
            lexicon.add(lists, own)?;
        }
        Ok(lexicon)
    }

    pub(super) fn get(&self, key: u64) -> Option<&Entry> {
        self.entries.get(&key)
    }

    fn add(&mut self, lists: &WordLists, language: LanguageSet) -> Result<(), WordListError> {
        for word in &lists.function_words {
            self.entry(word)?.function_word |= language;
        }
        let WordLists { first_person, second_person, sharing, reporting, politics, .. } = lists;
        let by_cue = [first_person, second_person, sharing, reporting, politics];
        for (cue, phrases) in by_cue.into_iter().enumerate() {
            for phrase in phrases {
                let entry = self.entry(phrase)?;
                entry.cues[cue] |= language;
                entry.is_cue = true;
            }
        }
        Ok(())
    }

    fn entry(&mut self, phrase: &str) -> Result<&mut Entry, WordListError> {
        let key = words(phrase).map(|word| word.key).reduce(|start, word| {
            self.entries.entry(start).or_default().starts_phrase = true;
            phrase_key(start, word)
        });
        let key = key.ok_or_else(|| WordListError(format!("{phrase:?} holds no word")))?;
        Ok(self.entries.entry(key).or_default())
    }
}

fn parse(text: &str) -> Result<WordLists, WordListError> {
    let invalid = |error: toml::de::Error| WordListError(error.to_string());
    let Version { format } = toml::from_str(text).map_err(invalid)?;
    if format > FORMAT {
        let problem = format!("they have format {format}, which needs a newer newsjury");
        return Err(WordListError(problem));
    }
    toml::from_str(text).map_err(invalid)
}
