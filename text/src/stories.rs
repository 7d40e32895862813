//! Tells which earlier story an article retells, in other words if need be.
//!
//! An article's gist is the set of word stems in its headline and opening. Among N stories, of
//! which n have it, a stem weighs (ln((N + K) / (n + 1)) / ln(N + K))², so a word counts for less
//! the more stories use it. With W for a set's weight, two gists A and B tell one story if
//!
//! (W(A ∩ B) − slack) / √(W(A) · W(B)) ≥ bar
//!
//! An article is held only against the first of each story, so that stories do not run together.

use std::collections::HashMap;

use crate::article::Article;
use crate::words::{EMPTY_KEY, with_letter, words};

const OPENING_WORDS: usize = 160;
const STEM_LETTERS: usize = 5;
/// Shorter words say little, unless they are numbers or abbreviations.
const LEAST_LETTERS: usize = 4;
/// K. Until there are about so many stories, stems weigh nearly the same.
const PRIOR_STORIES: f64 = 300.0;
/// Any two short texts may share a few words.
const SLACK: f64 = 2.5;
const BAR: f64 = 0.29;
/// A common stem leads only to the latest stories that have it, which keeps the time linear.
const STORIES_A_STEM: usize = 16;
const CANDIDATES: usize = 5;

/// The stems of an article's opening, as hashes. It is stored, so nothing that makes one may change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Gist(Vec<u32>);

impl Gist {
    pub fn of(article: &Article) -> Self {
        let opening = words(&article.title).chain(words(&article.text)).take(OPENING_WORDS);
        let telling = opening.filter(|word| {
            word.text.chars().nth(LEAST_LETTERS - 1).is_some()
                || word.text.starts_with(char::is_numeric)
                || word.is_capitals()
        });
        let stem = |text: &str| {
            let letters = text.chars().flat_map(char::to_lowercase).take(STEM_LETTERS);
            let key = letters.fold(EMPTY_KEY, with_letter);
            (key >> 32) as u32 ^ key as u32
        };
        let mut stems: Vec<_> = telling.map(|word| stem(word.text)).collect();
        stems.sort_unstable();
        stems.dedup();
        Self(stems)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|stem| stem.to_le_bytes()).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
    }
}

/// The stories so far, numbered from 0.
#[derive(Debug, Default)]
pub struct Stories {
    gists: Vec<Gist>,
    /// For each stem, the stories that have it, in order.
    uses: HashMap<u32, Vec<u32>>,
}

impl Stories {
    /// The story that this gist is most like, if it is like any.
    pub fn find(&self, gist: &Gist) -> Option<usize> {
        let all = self.gists.len() as f64 + PRIOR_STORIES;
        let users = |stem: &u32| self.uses.get(stem).map_or(&[][..], Vec::as_slice);
        let weight = |stem: &u32| ((all / (users(stem).len() + 1) as f64).ln() / all.ln()).powi(2);
        let (mut own, mut shares) = (0.0, HashMap::<u32, f64>::new());
        for stem in &gist.0 {
            let weight = weight(stem);
            own += weight;
            for &story in users(stem).iter().rev().take(STORIES_A_STEM) {
                *shares.entry(story).or_default() += weight;
            }
        }
        let mut nearest: Vec<_> = shares.into_iter().filter(|(_, share)| *share > 1.0).collect();
        nearest.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let likeness = |story: usize| {
            let other = &self.gists[story].0;
            let shared = other.iter().filter(|stem| gist.0.binary_search(stem).is_ok());
            let whole: f64 = other.iter().map(weight).sum();
            (shared.map(weight).sum::<f64>() - SLACK) / (own * whole).sqrt()
        };
        let stories = nearest.into_iter().take(CANDIDATES).map(|(story, _)| story as usize);
        let alike = stories.map(|story| (story, likeness(story))).filter(|it| it.1 >= BAR);
        alike.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(story, _)| story)
    }

    /// Gives the number of the new story.
    pub fn start(&mut self, gist: Gist) -> usize {
        let story = self.gists.len();
        gist.0.iter().for_each(|&stem| self.uses.entry(stem).or_default().push(story as u32));
        self.gists.push(gist);
        story
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BRIDGE: &str = "Ostlewick council voted on Monday to close the Ambrel bridge for \
        eighteen months, after engineers found corrosion in its cables. Repairs will cost 14 million.";
    const REWRITE: &str = "Corroded cables will shut the bridge over the Ambrel for eighteen \
        months, OSTLEWICK councillors have decided. Engineers put the cost of repairing it at 14 million.";
    const BUDGET: &str = "Ostlewick council voted on Monday to raise parking charges in the \
        town centre, after its finance officers warned of a deficit of 3 million next year.";

    fn gist(text: &str) -> Gist {
        Gist::of(&Article::new("", text))
    }

    #[test]
    fn a_rewrite_joins_its_story_and_a_neighbouring_subject_does_not() {
        let mut stories = Stories::default();
        stories.start(gist("Rain is due in the north this week."));
        let bridge = stories.start(Gist::from_bytes(&gist(BRIDGE).to_bytes()));
        assert_eq!(
            [REWRITE, BUDGET, ""].map(|it| stories.find(&gist(it))),
            [Some(bridge), None, None]
        );
    }

    #[test]
    fn a_preamble_that_many_stories_have_joins_none_of_them() {
        let preamble: String = (0..20).map(|word| format!("{word}p ")).collect();
        let own = |story| (0..20).map(|word| format!("{} ", 20 * story + word)).collect::<String>();
        let mut stories = Stories::default();
        for story in 0..100 {
            stories.start(gist(&(preamble.clone() + &own(story))));
        }
        let find = |story| stories.find(&gist(&(preamble.clone() + &own(story))));
        assert_eq!([find(3), find(500)], [Some(3), None]);
    }
}
