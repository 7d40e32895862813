//! What heads see of one sentence.

use newsjury_text::Passage;

use super::words::terms;
use crate::cache::mean_state;
use crate::reading::Read;

pub(super) struct Sentence {
    /// Its mean state in each layer, end to end. Empty if it was not reached.
    pub state: Vec<f32>,
    pub tokens: usize,
    pub terms: Vec<u32>,
}

impl Sentence {
    /// Whether it was reached, and has a word.
    pub fn is_whole(&self) -> bool {
        self.tokens > 0 && !self.terms.is_empty()
    }

    /// One for each of the passage's.
    pub fn all(passage: &Passage, read: &Read) -> Vec<Self> {
        let places = read.windows.iter().flat_map(|it| (0..it.sentences).map(move |at| (it, at)));
        let sentences = places.zip(&passage.sentences).map(|((window, at), sentence)| {
            let layers = || window.readings.iter().filter_map(|layer| layer.sentences.get(at));
            Self {
                state: layers().flat_map(mean_state).map(f32::from).collect(),
                tokens: layers().next().map_or(0, |it| it.tokens),
                terms: terms(&sentence.text),
            }
        });
        sentences.collect()
    }
}
