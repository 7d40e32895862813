//! As much of a text as a token budget allows, and the readings that are pooled from its tokens.
//! Every token's state would take 44 GB for ISOT.

use crate::error::Unscored;
use crate::prompt::Text;
use crate::reading::{Reading, SentenceStates};

pub(crate) const NORM_EPSILON: f32 = 1e-6;

pub(crate) struct Excerpt<Token> {
    pub tokens: Vec<Token>,
    pub is_cut: bool,
    /// How many of the tokens belong to each sentence of the text, for those reached.
    pub sentence_lengths: Vec<usize>,
    has_headline: bool,
}

impl<Token> Excerpt<Token> {
    /// Sentences are tokenised one by one, so that each token has its sentence.
    pub fn new<'a>(
        text: &'a Text,
        max_tokens: usize,
        tokenize: impl Fn(&'a str) -> Vec<Token>,
    ) -> Self {
        let Text { has_headline, mut is_cut, .. } = *text;
        let (mut tokens, mut sentence_lengths) = (Vec::new(), Vec::new());
        for (index, sentence) in text.sentences.iter().enumerate() {
            let is_headline = has_headline && index == 0;
            let room = if is_headline { max_tokens / 2 } else { max_tokens - tokens.len() };
            let mut own = tokenize(sentence);
            is_cut |= own.len() > room;
            if room == 0 {
                break;
            }
            own.truncate(room);
            sentence_lengths.push(own.len());
            tokens.extend(own);
        }
        Self { tokens, is_cut, sentence_lengths, has_headline }
    }

    fn headline_tokens(&self) -> usize {
        self.sentence_lengths.first().filter(|_| self.has_headline).map_or(0, |&count| count)
    }

    /// Refuses an excerpt in which no token of the body is left.
    pub fn with_body(self) -> Result<Self, Unscored> {
        if self.tokens.len() > self.headline_tokens() { Ok(self) } else { Err(Unscored::NoWords) }
    }

    pub fn reading(&self, values: Vec<f32>) -> Result<Reading, Unscored> {
        let headline_tokens = self.headline_tokens();
        let body_tokens = self.tokens.len() - headline_tokens;
        Ok(Reading { headline_tokens, ..Reading::new(&values, body_tokens, self.is_cut)? })
    }

    /// The headline's mean state, the body's, and the state at the end of each question. `sums` has
    /// one layer's normalised states: their sum for each sentence, and then each question's last.
    pub fn pooled(&self, mut sums: Vec<Vec<f32>>) -> Result<Reading, Unscored> {
        let width = sums.first().map_or(0, Vec::len);
        let ends = sums.split_off(self.sentence_lengths.len());
        let sentence = |(&tokens, sum)| SentenceStates { tokens, sum };
        let sentences: Vec<_> = self.sentence_lengths.iter().zip(sums).map(sentence).collect();
        let (headline, body) = sentences.split_at(usize::from(self.has_headline));
        let mean = |part: &[SentenceStates]| {
            let count = part.iter().map(|sentence| sentence.tokens).sum::<usize>().max(1) as f32;
            let at = |index: usize| part.iter().map(|it| it.sum[index]).sum::<f32>() / count;
            (0..width).map(at).collect::<Vec<_>>()
        };
        let values = [mean(headline), mean(body), ends.concat()].concat();
        Ok(Reading { sentences, ..self.reading(values)? })
    }
}

/// Adds x / sqrt(mean(x²)): a few tokens have states a hundred times the rest, and would be the mean.
pub(crate) fn add_normalised(sum: &mut [f32], state: &[f32]) {
    let mean_square = state.iter().map(|x| x * x).sum::<f32>() / state.len() as f32;
    let scale = (mean_square + NORM_EPSILON).sqrt().recip();
    sum.iter_mut().zip(state).for_each(|(total, x)| *total += x * scale);
}

/// Cuts one text or two to `room` tokens together, the longer first, as transformers does. Returns
/// whether any were lost. A text without tokens is refused.
pub(crate) fn cut_to<Token>(texts: &mut [Vec<Token>], mut room: usize) -> Result<bool, Unscored> {
    if texts.iter().any(Vec::is_empty) {
        return Err(Unscored::Empty);
    }
    let is_cut = texts.iter().map(Vec::len).sum::<usize>() > room;
    let mut shortest_first = Vec::from_iter(texts);
    shortest_first.sort_by_key(|text| text.len());
    for (left, text) in (1..=shortest_first.len()).rev().zip(shortest_first) {
        text.truncate(room / left);
        room -= text.len();
    }
    Ok(is_cut)
}
