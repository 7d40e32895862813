//! What a rating means, going by its words. Publishers' numbers run in both directions.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::terms::plain_words;
use crate::newsroom::finding::Ruling;

const LONGEST_PHRASE: usize = 6;

#[derive(Clone, Copy, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "lowercase")]
enum Sense {
    False,
    True,
    Between,
    Not,
    Idle,
    Unknown,
}

static SENSES: LazyLock<HashMap<Vec<String>, Sense>> = LazyLock::new(|| {
    let lists: HashMap<Sense, Vec<String>> =
        toml::from_str(include_str!("../../data/archive/ratings.toml"))
            .expect("the lists are valid");
    let each = |(sense, phrases): (Sense, Vec<String>)| {
        phrases.into_iter().map(move |phrase| (plain_words(&phrase), sense))
    };
    lists.into_iter().flat_map(each).collect()
});

fn senses(text: &str) -> Vec<Sense> {
    let words = plain_words(text);
    let (mut rest, mut senses) = (words.as_slice(), Vec::new());
    while !rest.is_empty() {
        let mut lengths = (1..=LONGEST_PHRASE.min(rest.len())).rev();
        let known = lengths.find_map(|length| Some((length, *SENSES.get(&rest[..length])?)));
        let (length, sense) = known.unwrap_or((1, Sense::Unknown));
        senses.extend(Some(sense).filter(|&it| it != Sense::Idle));
        rest = &rest[length..];
    }
    senses
}

/// Many ratings are sentences, whose opening words decide. Since a claim is endorsed only on sure
/// grounds, "true" must stand by itself, and nothing after it may take it back.
pub(super) fn ruling(rating: &str) -> Ruling {
    let mut clauses = rating.split(['.', ':', ';', '!', '–', '—']).map(senses);
    let first = clauses.find(|clause| !clause.is_empty()).unwrap_or_default();
    let opening = first.split(|&it| it == Sense::Unknown).next().unwrap_or_default();
    let is_alone = opening.len() == first.len();
    let has = |sense| opening.contains(&sense);
    let is_taken_back = clauses.flatten().any(|it| matches!(it, Sense::False | Sense::Between));
    match opening {
        [Sense::Not, Sense::True, ..] => Ruling::Refuted,
        [Sense::Not] if is_alone => Ruling::Refuted,
        [Sense::Not, ..] => Ruling::Unrated,
        [Sense::False, ..] if !has(Sense::True) => Ruling::Refuted,
        [Sense::True] if is_alone && !is_taken_back => Ruling::Confirmed,
        [Sense::True] if is_alone => Ruling::Disputed,
        _ if has(Sense::Between) || has(Sense::False) => Ruling::Disputed,
        _ => Ruling::Unrated,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn all_mean(expected: Ruling, ratings: &str) {
        ratings.split('|').for_each(|rating| assert_eq!(ruling(rating), expected, "{rating}"));
    }

    #[test]
    fn ratings_are_read_from_their_words() {
        all_mean(
            Ruling::Refuted,
            "False|pants-fire|Pants on Fire!|barely-true|Mostly False|really_false|Incorrect |\
             Not true|This isn't true.|No.|FALSO: O vídeo é de 2015.|Nicht wahr|Größtenteils falsch|\
             Four Pinocchios|Rating: FAKE NEWS|False and misleading|YANLIŞ|錯誤|زائف|ग़लत|\
             This video has been altered to add the sign",
        );
        all_mean(
            Ruling::Disputed,
            "half-true|Partly false|Mixture|True, but misleading|Not quite true|Enganoso|Engañoso|\
             não_é_bem_assim|There is no evidence for this.|True. But it is from 2009.|部分錯誤",
        );
        all_mean(Ruling::Confirmed, "True|mostly-true|Correct Attribution|Vrai|True. It rose.");
    }

    #[test]
    fn what_is_no_verdict_on_truth_is_unrated() {
        all_mean(
            Ruling::Unrated,
            "|5|1/5|full-flop|half-flip|no-flip|Not false|Excellent|True crime is popular|\
             No one knows yet|The true figure is 40%|Ministers called it false",
        );
    }

    #[test]
    fn no_phrase_is_listed_twice_or_too_long() {
        let lists: HashMap<String, Vec<String>> =
            toml::from_str(include_str!("../../data/archive/ratings.toml")).unwrap();
        for phrases in lists.values() {
            let sense = |phrase: &String| SENSES[&plain_words(phrase)];
            assert!(phrases.iter().all(|it| sense(it) == sense(&phrases[0])), "{phrases:?}");
        }
        assert!(SENSES.keys().all(|words| (1..=LONGEST_PHRASE).contains(&words.len())));
    }
}
