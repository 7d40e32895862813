//! The wordings that the rules look for, from data/claims/signs.toml.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Deserializer, de};

pub(super) static SIGNS: LazyLock<Signs> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../data/claims/signs.toml")).expect("the signs are valid")
});

const NUMBER: &str = r"(?:\d+|one|two|three|four|five|six|seven|eight|nine|ten|twenty|thirty)";
/// Enough to take "closes" for "closed", and "nap" for "naps".
const STEM_LETTERS: usize = 5;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Signs {
    pub causal: Sign,
    pub hedge: Sign,
    pub association: Sign,
    pub secondhand: Sign,
    pub negation: Sign,
    pub attribution: Sign,
    pub speech: Sign,
    pub hearsay: Sign,
    pub grave: Sign,
    pub remedy_or_poison: Sign,
    pub hype: Sign,
    pub trend: Sign,
    pub decision: Sign,
    pub plan: Sign,
    pub own_crowd: Sign,
    pub research: Sign,
    pub experiment: Sign,
    pub inquiry: Sign,
    pub observational: Sign,
    pub adjusted: Sign,
    pub no_cause_shown: Sign,
    pub lab_subject: Sign,
    pub stays_in_lab: Sign,
    pub people_tested: Sign,
    pub tiny_sample: Sign,
    pub self_selected: Sign,
    pub one_person: Sign,
    pub everyone: Sign,
    pub composition: Sign,
    pub inference: Sign,
    pub null_finding: Sign,
    pub null_result: Sign,
    pub undecided: Sign,
    pub recounted: Sign,
    pub long_period: Sign,
    pub record_set: Sign,
    pub short_period: Sign,
    pub odd_start: Sign,
    pub caveat: Sign,
    pub modest: Sign,
    pub opposites: Vec<[Sign; 2]>,
    stop_words: String,
}

/// ASCII patterns, which compile many times faster than Unicode ones.
pub(super) struct Sign(Regex);

impl<'de> Deserialize<'de> for Sign {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let choices = Vec::<String>::deserialize(deserializer)?.join("|");
        let choices = choices.replace(" ~", "(?: [^ ]+){0,6}").replace('#', NUMBER);
        let pattern = format!(r"\b(?:{choices})(?:\b|\B$| )");
        let built = RegexBuilder::new(&pattern).unicode(false).case_insensitive(true).build();
        built.map(Self).map_err(de::Error::custom)
    }
}

impl Sign {
    pub(super) fn is_in(&self, text: &str) -> bool {
        self.0.is_match(text.as_bytes())
    }

    /// What comes before its first match, the match, and what follows.
    pub(super) fn split<'a>(&self, text: &'a str) -> Option<[&'a str; 3]> {
        let found = self.0.find(text.as_bytes())?;
        Some([text.get(..found.start())?, text.get(found.range())?, text.get(found.end()..)?])
    }
}

/// A sentence as the signs expect it.
pub(super) fn plain(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace('’', "'")
}

/// The starts of the words that carry a text's meaning.
pub(super) fn stems(text: &str) -> BTreeSet<String> {
    let is_stop_word = |word: &String| SIGNS.stop_words.split_whitespace().any(|it| it == word);
    let words = text.split(|c: char| !c.is_alphabetic()).map(str::to_lowercase);
    let words = words.filter(|word| word.len() > 2 && !is_stop_word(word));
    words.map(|word| word.trim_end_matches('s').chars().take(STEM_LETTERS).collect()).collect()
}
