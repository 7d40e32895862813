//! A text as it is compared with another: its prose and its terms.
//!
//! Archives store terms, so a change to them needs a new version of the format.

use std::sync::LazyLock;

use newsjury_text::words;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

/// They tell nothing of a claim, and a small archive cannot show that they are common.
const IDLE: &str = "a about am an and are as at be been being but by can could did do does for from \
    had has have he her him his i if in is it its just me my no not of on or our she so than that \
    the their them then there these they this those to us was we were what which who will with \
    would you your";
/// Cutting words short joins their forms in most languages, and serves English as well as Porter's rules.
const STEM_LETTERS: usize = 6;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Without links, and with hashtags and handles as words. Of the line under an embedded post the
/// author stays, since many claims are about who said a thing.
pub(crate) fn prose(text: &str) -> String {
    static IDLE_PARTS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?:https?://|pic\.twitter\.com/|www\.)\S+|\(@[0-9A-Za-z_]+\) *[A-Z][a-z]+ [0-9]+, [0-9]{4}",
        )
    });
    static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"[#@]([0-9A-Za-z_]+)"));
    static HUMP: LazyLock<Regex> = LazyLock::new(|| pattern("[A-Z][a-z]+|[0-9]+"));
    let text = IDLE_PARTS.replace_all(text, " ");
    let text = TAG.replace_all(&text, |tag: &regex::Captures| {
        format!(" {}", HUMP.replace_all(&tag[1], " $0 ").replace('_', " "))
    });
    text.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

/// In small letters, and without accents.
fn plain(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase().replace(['.', '-'], "");
    }
    let letters = word.nfkd().filter(|letter| letter.is_alphanumeric());
    letters.flat_map(char::to_lowercase).map(|it| if it == 'ı' { 'i' } else { it }).collect()
}

pub(crate) fn plain_words(text: &str) -> Vec<String> {
    words(text).map(|word| plain(word.text)).collect()
}

pub(crate) struct Term {
    pub stem: String,
    /// It has a capital or a digit, and so may be the same in any language.
    pub is_name: bool,
}

pub(crate) fn terms(text: &str) -> Vec<Term> {
    static IDLE_WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| IDLE.split(' ').collect());
    let mut terms = Vec::new();
    for word in words(text).filter(|word| !word.is_suffix || word.text.len() > 2) {
        let plain = plain(word.text);
        if plain.contains(is_unspaced) {
            let letters: Vec<_> = plain.chars().collect();
            let pairs = letters.windows(2.min(letters.len()));
            terms.extend(pairs.map(|it| Term { stem: it.iter().collect(), is_name: false }));
        } else if !plain.is_empty() && IDLE_WORDS.binary_search(&plain.as_str()).is_err() {
            let is_name = word.text.contains(|it: char| it.is_uppercase() || it.is_numeric());
            terms.push(Term { stem: stem(&plain), is_name });
        }
    }
    terms
}

/// Thai, Lao, Japanese and Chinese put no spaces between words.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}')
}

fn stem(word: &str) -> String {
    if word.contains(char::is_numeric) {
        return word.to_owned();
    }
    let leaves_enough = |rest: &&str| rest.len() >= 3;
    let single = word.strip_suffix('s').filter(|it| leaves_enough(it) && !it.ends_with('s'));
    let word = single.unwrap_or(word);
    let endings = ["ing", "ed", "ie", "e", "y"];
    let root = endings.iter().find_map(|it| word.strip_suffix(it).filter(leaves_enough));
    root.unwrap_or(word).chars().take(STEM_LETTERS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stems(text: &str) -> String {
        terms(text).into_iter().map(|term| term.stem).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_post_loses_its_links_and_keeps_its_tags_and_author_as_words() {
        let post =
            "Wow #WrenholmeWater2031 https://t.co/x via @BBCNews — Al Roe (@al_r) May 3, 2031";
        assert_eq!(prose(post), "Wow Wrenholme Water 2031 via BBC News — Al Roe");
    }

    #[test]
    fn forms_of_a_word_are_one_term_and_no_term_is_query_syntax() {
        assert!(IDLE.split(' ').is_sorted());
        assert_eq!(stems("The cities' vaccines, Pérez's"), stems("city vaccinated PEREZ"));
        assert_eq!(stems("\"tap\" OR NEAR(x-ray*) 1234567"), "tap near xra 1234567");
        assert_eq!(stems("自来水"), "自来 来水");
    }
}
