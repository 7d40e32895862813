//! Words, marks and openings that give the label away.

use newsjury_text::words;
use rustc_hash::FxHashMap;

use super::evidence::Sample;
use super::excerpt;
use super::report::{Giveaway, Kind};

const OPENING_PARTS: usize = 3;
/// Of words, and of the rest, from one place. Two labels in two languages would bring hundreds of words.
const MAX_REPORTED: usize = 50;
/// What English contractions and possessives end in.
const CONTRACTION_ENDINGS: [&str; 7] = ["s", "t", "d", "m", "re", "ve", "ll"];

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Feature {
    Word(u64),
    Mark(char),
    Habit(&'static str),
    Opening(String),
}

struct Occurrences {
    /// How many rows of each label have the feature.
    counts: Vec<usize>,
    last_row: Option<usize>,
}

/// The words, strongest first, and then the rest.
pub(super) fn giveaways(place: &str, cells: &[&str], sample: &Sample<'_>) -> Vec<Giveaway> {
    let mut features = FxHashMap::default();
    for (row, (cell, &label)) in cells.iter().zip(&sample.labels).enumerate() {
        visit_features(cell, |feature, _| {
            let unseen = || Occurrences { counts: vec![0; sample.sizes.len()], last_row: None };
            let seen = features.entry(feature).or_insert_with(unseen);
            seen.counts[label] += usize::from(seen.last_row.replace(row) != Some(row));
        });
    }
    let test = |(feature, seen): (_, &Occurrences)| {
        Some((feature, sample.test(&seen.counts, features.len())?))
    };
    let mut passed: Vec<(&Feature, _)> = features.iter().filter_map(test).collect();
    passed.sort_by(|one, other| other.1.gap().total_cmp(&one.1.gap()).then(one.0.cmp(other.0)));
    let (words, rest): (Vec<_>, Vec<_>) =
        passed.into_iter().partition(|(feature, _)| matches!(feature, Feature::Word(_)));
    let reported = words.into_iter().take(MAX_REPORTED).chain(rest.into_iter().take(MAX_REPORTED));
    let giveaways = reported.filter_map(|(feature, evidence)| {
        let mut rows =
            cells.iter().zip(&sample.labels).filter(|(_, it)| evidence.is_shown_by(**it));
        let (cell, at) = rows.find_map(|(cell, _)| Some((cell, position(feature, cell)?)))?;
        let (kind, name) = describe(feature, &cell[at..]);
        let example = Some(excerpt(cell, at)).filter(|example| !example.trim().is_empty());
        Some(Giveaway { example, ..sample.giveaway(evidence, kind, place, name) })
    });
    giveaways.collect()
}

fn describe(feature: &Feature, from_feature: &str) -> (Kind, String) {
    match feature {
        Feature::Word(_) => {
            (Kind::Word, words(from_feature).take(1).map(|word| word.text.to_lowercase()).collect())
        }
        Feature::Mark(mark) if mark.is_whitespace() || mark.is_control() => {
            (Kind::Mark, format!("U+{:04X}", u32::from(*mark)))
        }
        Feature::Mark(mark) => (Kind::Mark, mark.to_string()),
        Feature::Habit(habit) => (Kind::Mark, (*habit).to_owned()),
        Feature::Opening(shape) => (Kind::Opening, shape.clone()),
    }
}

fn position(wanted: &Feature, text: &str) -> Option<usize> {
    let mut first = None;
    visit_features(text, |feature, at| first = first.or((feature == *wanted).then_some(at)));
    first
}

/// Calls `visit` with each feature of the text and the byte at which it stands.
fn visit_features(text: &str, mut visit: impl FnMut(Feature, usize)) {
    if text.trim().is_empty() {
        return visit(Feature::Habit("left empty"), 0);
    }
    visit(Feature::Opening(opening(text)), 0);
    let mut previous_end = None;
    for word in words(text) {
        match previous_end.map(|end| &text[end..word.start]) {
            Some(" ") if CONTRACTION_ENDINGS.contains(&word.text) => {
                visit(Feature::Habit("a space in place of an apostrophe"), word.start);
            }
            Some("'") => visit(Feature::Habit("a straight apostrophe (')"), word.start),
            Some("’") => visit(Feature::Habit("a curly apostrophe (’)"), word.start),
            _ => visit(Feature::Word(word.key), word.start),
        }
        previous_end = Some(word.end());
    }
    for (at, mark) in text.char_indices().filter(|&(_, it)| !it.is_alphanumeric() && it != ' ') {
        let is_inside_word = || {
            text[..at].ends_with(char::is_alphanumeric)
                && text[at + mark.len_utf8()..].starts_with(char::is_alphanumeric)
        };
        match mark {
            '\n' | '\r' => visit(Feature::Habit("a line break"), at),
            '\'' | '’' if is_inside_word() => {}
            _ => visit(Feature::Mark(mark), at),
        }
    }
    let last = text.trim_end().len();
    let habits = [
        ("two spaces in a row", text.find("  ")),
        ("a space at the start", text.starts_with(' ').then_some(0)),
        ("a space at the end", text.ends_with(' ').then_some(last)),
        ("no capital letters", (!text.contains(char::is_uppercase)).then_some(0)),
        ("a word in capitals", words(text).find(|it| it.is_long_capitals()).map(|it| it.start)),
    ];
    for (habit, at) in habits {
        at.into_iter().for_each(|at| visit(Feature::Habit(habit), at));
    }
}

/// The shapes of the first words, with a run of one shape as one: "AA (Aa) -" for a dateline.
fn opening(text: &str) -> String {
    let mut parts: Vec<_> = text.split_whitespace().take(4 * OPENING_PARTS).map(shape).collect();
    parts.dedup();
    parts.truncate(OPENING_PARTS);
    parts.join(" ")
}

/// The text with each number as 9 and each word as AA, Aa or a, going by its letter case.
pub(super) fn shape(text: &str) -> String {
    let characters: Vec<_> = text.chars().collect();
    let same_run = |one: &char, other: &char| {
        (one.is_alphabetic() && other.is_alphabetic()) || (one.is_numeric() && other.is_numeric())
    };
    let mut shape = String::new();
    for run in characters.chunk_by(same_run) {
        match run[0] {
            first if first.is_numeric() => shape.push('9'),
            _ if run.len() > 1 && run.iter().all(|it| it.is_uppercase()) => shape.push_str("AA"),
            first if first.is_uppercase() => shape.push_str("Aa"),
            first if first.is_alphabetic() => shape.push('a'),
            mark => shape.push(mark),
        }
    }
    shape
}
