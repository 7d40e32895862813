//! The source that a sentence names for what it says. "Experts" and "he" name nobody.

use std::iter::successors;
use std::sync::LazyLock;

use regex::{Match, Regex};

use super::outline::Outline;

/// Each captures a name: after "according to", before a verb of saying, or after one.
static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    let word = r"(?:(?:[A-Z]\.)+|(?:Mrs?|Ms|Dr|Prof|Sen|Rep|Gov|Gen|St)\.|[A-ZÀ-Þ][A-Za-zÀ-ſ'&-]+)";
    let name = format!(r"({word}(?: (?:(?:of|for|and|de|van|von|bin) (?:the )?|al-)?{word})*)");
    let says = "said|says|wrote|writes|added|adds|explained|explains|warned|warns|noted|notes";
    let others = "told|tells|announced|reported|stated|confirmed|claimed|claims|estimated|\
        estimates|testified|argued|argues|alleged|alleges|tweeted|concluded|acknowledged|insisted";
    let day = "(?: (?:on )?[A-Z][a-z]+day)?";
    let role = "(?:[a-z]+ ){0,4}?";
    [
        format!(r"[Aa]ccording to {role}{name}"),
        format!(
            r"{name}(?:, [^,“”\x22]{{1,80}},| spokes[a-z]+)?{day}(?: (?:has|had|also|later))? (?i-u:{says}|{others})(?-u:\b)"
        ),
        format!(r"[,”\x22] (?:{says}) (?:[A-Za-z'-]+ ){{0,5}}?{name}(?:[.,]|$| (?:at|in|on|who) )"),
    ]
    .map(|pattern| Regex::new(&pattern).expect("the patterns are valid"))
});

/// After one of these, a name is a place or a subject of talk, as in "people in Texas".
const PLACING: &str = "in at near on with about against over under if";
/// After one of these, it is not the one who speaks, as in "a man from Texas said".
const OWNING: &str = "from of to for by";
const OPENERS: &str = "the but and yet so as a an when while";
const NO_NAMES: &str = "he she it they we you who report reports study experts sources officials";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it.eq_ignore_ascii_case(word))
}

/// Whether a word has its capital in the middle of a sentence too, or is an abbreviation.
fn is_proper(outline: &Outline, word: &str) -> bool {
    let body = outline.body().iter();
    let mut befores = body.flat_map(|text| text.match_indices(word).map(|(at, _)| &text[..at]));
    befores.any(|it| it.ends_with(' ') && it.trim_end().ends_with(char::is_alphabetic))
        || word.chars().all(char::is_uppercase)
}

pub(super) fn source(outline: &Outline, sentence: usize) -> Option<String> {
    let text = outline.text(sentence);
    // In capitals, any word looks like a name.
    text.find(char::is_lowercase)?;
    let named = |found: Match, is_subject: bool| {
        let before = &text[..found.start()];
        let mut name: Vec<_> = found.as_str().split(' ').collect();
        let lead_in = before.split(' ').rfind(|it| !matches!(*it, "" | "the")).unwrap_or_default();
        let is_aside = [lead_in, name[0]]
            .iter()
            .any(|word| is_among(PLACING, word) || (is_subject && is_among(OWNING, word)));
        let is_first = !before.contains(char::is_alphanumeric) && name.len() == 1;
        name.drain(..usize::from(is_among(OPENERS, name[0])));
        name.retain(|word| !word.ends_with("day"));
        let last = name.last().filter(|last| !is_aside && !is_among(NO_NAMES, last))?;
        let is_capital_anyway = is_first || (outline.has_headline && sentence == 0);
        (!is_capital_anyway || is_proper(outline, last)).then(|| name.join(" "))
    };
    PATTERNS.iter().enumerate().find_map(|(kind, pattern)| {
        // A match that names nobody may hide one that starts within it.
        let next = |from| pattern.captures_at(text, from)?.get(1);
        successors(next(0), |last| next(last.end())).find_map(|found| named(found, kind == 1))
    })
}

#[cfg(test)]
mod tests {
    use newsjury_agents::articles::Article;

    use super::*;

    fn named(sentence: &str) -> Option<String> {
        let article = Article::new("", format!("{sentence}\n\nThe mill is run by Roe."));
        source(&Outline::new(&article, 9000).unwrap(), 0)
    }

    #[test]
    fn a_source_is_found_in_each_usual_place() {
        for (sentence, name) in [
            ("Prices rose 4 percent, according to the Bank of Norby.", "Bank of Norby"),
            ("“It will close,” said plant manager Ana Peña.", "Ana Peña"),
            ("On Monday, Dr. Ann Roe, who led the study, said that it works.", "Dr. Ann Roe"),
            ("The Health Ministry on Friday announced a recall.", "Health Ministry"),
            ("Roe said that the mill will close.", "Roe"),
            ("NASA says that the rock will miss us.", "NASA"),
        ] {
            assert_eq!(named(sentence).as_deref(), Some(name), "{sentence}");
        }
    }

    #[test]
    fn a_figure_a_pronoun_or_a_nameless_expert_is_no_source() {
        for sentence in [
            "Bleach cures 99 percent of infections.",
            "Doctors said that diabetics can stop insulin.",
            "He said that it works.",
            "The mayor, in a speech, said the daring U.S. raid was over.",
            "A man from Texas said that it works.",
            "It works, according to experts.",
            "It works, according to people in Texas.",
            "Ann Roe never said that it works.",
            "A study on Monday said that it works.",
            "“It works,” he said on Monday.",
        ] {
            assert_eq!(named(sentence), None, "{sentence}");
        }
    }
}
