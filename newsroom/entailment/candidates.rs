//! The few pairs of an article's sentences that may contradict each other, chosen by their words.
//!
//! An article of 600 words has some 400 pairs, and the model reads six in the time that there is.

use std::collections::{BTreeMap, BTreeSet};

use super::cues::Cue;
use super::lines::{Line, stems};

const PAIRS: usize = 6;
const WORDS: std::ops::RangeInclusive<usize> = 4..=70;
/// A stem in more sentences than this pairs none, which bounds the work on a repetitive text.
const COMMONEST: usize = 50;
/// They say nothing of a sentence's subject, beside those that are no terms at all.
const IDLE: &str = "after all also any because before even how may might more most mr mrs ms \
    neither never new nobody none nor nothing now one only other out over into said say should some \
    still such told up very when where while why without";
/// A sentence that opens so cannot be read alone, or owns that it goes against another.
const OPENERS: &str =
    "he she they it that this these those we i you but however yet instead actually";

/// A sentence that states something, in the writer's words.
struct Statement<'a> {
    line: &'a Line,
    subject: BTreeSet<&'a str>,
    figures: BTreeSet<String>,
    is_negated: bool,
    is_attributed: bool,
}

fn is_statement(line: &&Line) -> bool {
    let text = line.text();
    let first = text.split(|it: char| !it.is_alphabetic()).find(|word| !word.is_empty());
    let leans = |word: &str| OPENERS.split(' ').any(|opener| opener.eq_ignore_ascii_case(word));
    let end = text.trim_end_matches(['"', '\'', ')']);
    let is_whole = end.ends_with(['.', '!']) || (line.sentence.is_headline && !end.ends_with('?'));
    is_whole
        && line.quoted <= 0.5
        && WORDS.contains(&text.split(' ').count())
        && !first.is_some_and(leans)
        && !Cue::Doubt.is_in(text)
}

/// The likeliest first, each in the order of the text.
pub(super) fn candidates(lines: &[Line]) -> Vec<[&Line; 2]> {
    let idle = stems(IDLE);
    let statement = |line| Statement::new(line, |stem| !idle.contains(stem));
    let mut statements = Vec::from_iter(lines.iter().filter(is_statement).map(statement));
    statements.retain(|statement| statement.subject.len() >= 2);
    let mut holders = BTreeMap::<&str, Vec<usize>>::new();
    for (at, statement) in statements.iter().enumerate() {
        statement.subject.iter().for_each(|stem| holders.entry(stem).or_default().push(at));
    }
    // A stem weighs by its rarity in the article.
    let (mut whole, mut shared) = (vec![0.0; statements.len()], BTreeMap::<_, f64>::new());
    for holders in holders.values() {
        let weight = (statements.len() as f64 / holders.len() as f64).ln_1p();
        for (index, &first) in holders.iter().enumerate() {
            whole[first] += weight;
            for &second in holders[index + 1..].iter().filter(|_| holders.len() <= COMMONEST) {
                *shared.entry([first, second]).or_default() += weight;
            }
        }
    }
    let ranked = shared.into_iter().filter_map(|(pair, shared)| {
        let ([a, b], [one, other]) = (pair.map(|at| &statements[at]), pair.map(|at| whole[at]));
        let overlap = shared / (one.min(other).powf(0.65) * one.max(other).powf(0.35));
        Some((overlap * a.tension(b)?, [a.line, b.line]))
    });
    let mut ranked = Vec::from_iter(ranked);
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().take(PAIRS).map(|(_, pair)| pair).collect()
}

impl<'a> Statement<'a> {
    fn new(line: &'a Line, tells: impl Fn(&str) -> bool) -> Self {
        let text = line.text();
        let figures = BTreeSet::from_iter(Cue::Figure.found_in(text).map(str::to_lowercase));
        let subject = line.stems.iter().map(String::as_str);
        Self {
            line,
            subject: subject.filter(|stem| tells(stem) && !Cue::Figure.is_in(stem)).collect(),
            figures,
            is_negated: Cue::Negation.is_in(text) || Cue::Reversal.is_in(text),
            is_attributed: Cue::Saying.is_in(text),
        }
    }

    /// How much likelier a clash is than overlap alone says. `None` for two speakers, who may
    /// disagree, and for a repeat.
    fn tension(&self, other: &Self) -> Option<f64> {
        let figures_differ =
            !self.figures.is_subset(&other.figures) && !other.figures.is_subset(&self.figures);
        let negation = if self.is_negated == other.is_negated { 1.0 } else { 1.25 };
        let is_idle =
            (self.is_attributed && other.is_attributed) || self.line.text() == other.line.text();
        (!is_idle).then_some(negation * if figures_differ { 1.15 } else { 1.0 })
    }
}
