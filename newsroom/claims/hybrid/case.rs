//! An article as the rules see it: what its central claim says, and where its body has which sign.

use super::signs::{SIGNS, Sign, plain, stems};
use crate::newsroom::claims::outline::Outline;

/// A shorter headline is a label, not a claim.
const LEAST_HEADLINE_WORDS: usize = 3;
const GROUNDS: usize = 2;

pub(super) struct Case {
    pub sentences: Vec<String>,
    pub central: usize,
    pub lead: usize,
    /// Whether the strength agent reads a cause in the central claim.
    pub reads_as_cause: bool,
}

impl Case {
    /// The central claim is the headline, unless that only asks or names. Then it is the lead.
    pub(super) fn new(outline: &Outline) -> Self {
        let sentences: Vec<_> = outline.sentences.iter().map(|it| plain(&it.text)).collect();
        let is_claim =
            !sentences[0].ends_with('?') && sentences[0].split(' ').count() >= LEAST_HEADLINE_WORDS;
        let lead = outline.lead();
        Self { sentences, central: if is_claim { 0 } else { lead }, lead, reads_as_cause: false }
    }

    pub(super) fn claim(&self) -> &str {
        &self.sentences[self.central]
    }

    pub(super) fn says(&self, sign: &Sign) -> bool {
        sign.is_in(self.claim())
    }

    pub(super) fn lead_says(&self, sign: &Sign) -> bool {
        sign.is_in(&self.sentences[self.lead])
    }

    /// The sentences after the central claim.
    pub(super) fn body(&self) -> impl Iterator<Item = (usize, &str)> {
        self.sentences.iter().map(String::as_str).enumerate().skip(self.central + 1)
    }

    pub(super) fn all(&self, sign: &Sign) -> Vec<usize> {
        self.body().filter(|(_, text)| sign.is_in(text)).map(|(index, _)| index).collect()
    }

    pub(super) fn find(&self, sign: &Sign) -> Option<usize> {
        self.body().find(|(_, text)| sign.is_in(text)).map(|(index, _)| index)
    }

    /// As `find`, but not where the sign is denied, as in "no randomised trial".
    pub(super) fn find_affirmed(&self, sign: &Sign) -> Option<usize> {
        let is_affirmed = |text| sign.split(text).is_some_and(|[before, ..]| !is_denial(before));
        self.body().find(|(_, text)| is_affirmed(text)).map(|(index, _)| index)
    }

    pub(super) fn is_hedged(&self) -> bool {
        self.says(&SIGNS.hedge)
    }

    pub(super) fn is_causal(&self) -> bool {
        (self.says(&SIGNS.causal) || self.reads_as_cause) && !self.says(&SIGNS.association)
    }

    pub(super) fn shows_a_cause(&self) -> bool {
        let is_inquiry = self.says(&SIGNS.inquiry) || self.lead_says(&SIGNS.inquiry);
        is_inquiry || self.find_affirmed(&SIGNS.experiment).is_some()
    }

    /// How many of the central claim's stems a text has.
    pub(super) fn shared_stems(&self, text: &str) -> usize {
        stems(self.claim()).intersection(&stems(text)).count()
    }

    /// The sentences that have most of a claim's words, figures and sources first among equals.
    pub(super) fn grounds(&self, claim: usize) -> Vec<usize> {
        let own = stems(&self.sentences[claim]);
        let others = self.body().filter(|(index, _)| *index != claim);
        let mut ranked: Vec<_> = others
            .map(|(index, text)| (own.intersection(&stems(text)).count(), is_backed(text), index))
            .filter(|(shared, ..)| *shared >= if claim == self.central { 1 } else { 2 })
            .collect();
        ranked.sort_by_key(|&(shared, is_backed, _)| std::cmp::Reverse((shared, is_backed)));
        ranked.into_iter().take(GROUNDS).map(|(.., index)| index).collect()
    }
}

fn is_denial(before: &str) -> bool {
    before.rsplit(' ').take(5).any(|word| SIGNS.negation.is_in(word))
}

pub(super) fn is_attributed(text: &str) -> bool {
    (SIGNS.attribution.is_in(text) || is_spoken(text)) && !SIGNS.hearsay.is_in(text)
}

/// Whether a sentence is somebody's words, and not the writer's reading of the evidence.
pub(super) fn is_spoken(text: &str) -> bool {
    SIGNS.speech.is_in(text) || text.contains(['"', '“', '”'])
}

/// Whether a sentence names a source or gives a figure.
pub(super) fn is_backed(text: &str) -> bool {
    is_attributed(text) || text.contains(|c: char| c.is_ascii_digit())
}
