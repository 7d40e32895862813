//! A text's language: by its function words where there are lists, and by whatlang for the rest.
//!
//! Function words cost nothing beyond the count of the cues, hold up in headlines and capitals, and
//! tell Ilocano and Waray, which whatlang does not know.

use std::cmp::Reverse;

use whatlang::{Lang, Script};

/// One bit for each language that has word lists, by its place among them.
pub type LanguageSet = u32;
/// The most languages that can have word lists.
pub const MAX_LANGUAGES: usize = LanguageSet::BITS as usize;

const UNKNOWN: &str = "und";
/// Running text has about twice this share of listed function words; other languages, by chance,
/// a few that repeat.
const CLEAR_SHARE: f64 = 0.1;
const CLEAR_DISTINCT_WORDS: u32 = 3;
/// The share of function words from which a second language counts as mixed in.
const MIXED_SHARE: f64 = 0.05;
/// A guess of whatlang's below this gives way to a single listed word.
const WEAK_CONFIDENCE: f64 = 0.3;
/// The second is for a text whose start leaves doubt, as between Spanish and Portuguese.
const SAMPLE_BYTES: [usize; 2] = [300, 2000];
/// Below this, whatlang takes English names and headlines for other languages in Latin script.
const MIN_FOREIGN_WORDS: usize = 12;

/// whatlang's ISO 639-3 codes, each with the code in use.
const CODES: &str = "afr:af aka:ak amh:am ara:ar aze:az bel:be ben:bn bul:bg cat:ca ces:cs cmn:zh \
    cym:cy dan:da deu:de ell:el eng:en epo:eo est:et fin:fi fra:fr guj:gu heb:he hin:hi hrv:hr \
    hun:hu hye:hy ind:id ita:it jav:jv jpn:ja kan:kn kat:ka khm:km kor:ko lat:la lav:lv lit:lt \
    mal:ml mar:mr mkd:mk mya:my nep:ne nld:nl nob:nb ori:or pan:pa pes:fa pol:pl por:pt ron:ro \
    rus:ru sin:si slk:sk slv:sl sna:sn spa:es srp:sr swe:sv tam:ta tel:te tgl:fil tha:th tuk:tk \
    tur:tr ukr:uk urd:ur uzb:uz vie:vi yid:yi zul:zu";

/// A language that has word lists.
#[derive(Debug)]
pub struct Language {
    /// An ISO 639 code.
    pub code: String,
    /// Itself and the languages that it borrows from.
    pub lists: LanguageSet,
}

/// What the listed words of one text say for each language.
#[derive(Default)]
pub struct Votes([Vote; MAX_LANGUAGES]);

#[derive(Clone, Copy, Default)]
struct Vote {
    function_words: usize,
    /// One bit, picked by its hash, for each different function word.
    distinct: u64,
    /// Cue words other than pronouns, which are too short to belong to one language.
    telling_words: usize,
}

impl Vote {
    fn is_clear(self, words: usize) -> bool {
        self.distinct.count_ones() >= CLEAR_DISTINCT_WORDS && self.has_share(CLEAR_SHARE, words)
    }

    fn has_share(self, share: f64, words: usize) -> bool {
        self.function_words as f64 >= share * words as f64
    }
}

impl Votes {
    /// Counts the word with this [key](crate::Word::key), for the languages in which it is a
    /// function word and those that it tells in another way.
    #[inline]
    pub fn add(&mut self, key: u64, function_word: LanguageSet, telling: LanguageSet) {
        for language in members(function_word) {
            self.0[language].function_words += 1;
            self.0[language].distinct |= 1 << (key % 61);
        }
        for language in members(telling) {
            self.0[language].telling_words += 1;
        }
    }

    /// The code of the language of a text of so many words, or `und` if there is no telling.
    pub fn language<'a>(&self, languages: &'a [Language], words: usize, text: &str) -> &'a str {
        // Taglish is Filipino, however long its English quotations: a clear borrower goes first.
        let rank = |(vote, language): &(&Vote, &Language)| {
            let borrows = language.lists.count_ones() > 1;
            let is_clear = vote.is_clear(words);
            Reverse((is_clear, is_clear && borrows, vote.function_words, vote.telling_words))
        };
        let leader = self.0.iter().zip(languages).min_by_key(rank);
        let (vote, leader) = leader.map_or((Vote::default(), UNKNOWN), |(it, by)| (*it, &by.code));
        if vote.is_clear(words) {
            return leader;
        }
        let [short, long] = SAMPLE_BYTES;
        let detect = |bytes| whatlang::detect(&sample(text, bytes));
        let first = detect(short).filter(|guess| guess.is_reliable() || text.len() <= short);
        let Some(guess) = first.or_else(|| detect(long)) else { return UNKNOWN };
        let guessed = code(guess.lang());
        let has_enough = words >= MIN_FOREIGN_WORDS || guess.script() != Script::Latin;
        if guess.is_reliable() && (has_enough || guessed == "en") {
            return guessed;
        }
        let listed_words = vote.function_words + vote.telling_words;
        // One short word may belong to any language. English has the benefit of the doubt.
        let is_plausible = (leader == "en" || vote.distinct.count_ones() > 1)
            && listed_words as f64 >= MIXED_SHARE * words as f64
            && (vote.has_share(CLEAR_SHARE, words) || guess.confidence() < WEAK_CONFIDENCE);
        if listed_words > 0 && (guessed == leader || is_plausible) { leader } else { UNKNOWN }
    }

    /// The lists to count with: the language's own, those it borrows from and those mixed in.
    pub fn lists_in_use(
        &self,
        languages: &[Language],
        code: &str,
        words: usize,
    ) -> Option<LanguageSet> {
        let main = languages.iter().position(|language| language.code == code)?;
        let is_mixed_in = |&other: &usize| {
            let vote = self.0[other];
            // Sister languages share function words, which show nothing.
            (vote.distinct & !self.0[main].distinct).count_ones() >= CLEAR_DISTINCT_WORDS
                && vote.has_share(MIXED_SHARE, words)
        };
        let mixed_in = (0..languages.len()).filter(is_mixed_in);
        Some(mixed_in.fold(languages[main].lists, |set, other| set | 1 << other))
    }
}

/// The start of the text without links, hashtags and handles, which are in no language.
fn sample(text: &str, bytes: usize) -> String {
    let start = &text[..text.floor_char_boundary(bytes)];
    let is_prose = |word: &&str| !word.starts_with(['#', '@']) && !word.contains("://");
    start.split_whitespace().filter(is_prose).collect::<Vec<_>>().join(" ")
}

fn members(mut set: LanguageSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = set.trailing_zeros() as usize;
        set &= set.checked_sub(1)?;
        Some(lowest)
    })
}

fn code(language: Lang) -> &'static str {
    let short = CODES.split(' ').find_map(|it| it.strip_prefix(language.code())?.strip_prefix(':'));
    short.unwrap_or(language.code())
}

#[cfg(test)]
mod tests {
    #[test]
    fn languages_have_two_letter_codes() {
        let codes = whatlang::Lang::all().iter().map(|&language| super::code(language));
        assert_eq!(codes.filter(|code| code.len() != 2).collect::<Vec<_>>(), ["fil"]);
    }
}
