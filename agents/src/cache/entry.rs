//! How each kind of result is spelled in the cache.

use half::f16;
use newsjury_models::{Reading, Reply, SentenceStates};
use serde_json::json;

pub(crate) trait Entry: Sized {
    fn encode(&self) -> Vec<u8>;
    fn decode(bytes: &[u8]) -> Option<Self>;

    fn has_states(&self) -> bool {
        false
    }
}

/// The JSON `[value, is_cut]`.
impl Entry for Reply {
    fn encode(&self) -> Vec<u8> {
        json!([self.value, self.is_cut]).to_string().into_bytes()
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice(bytes).ok().map(|(value, is_cut)| Self { value, is_cut })
    }
}

/// A sentence's mean state at the precision that the cache keeps, so that a cached score is the
/// same as a fresh one.
pub(crate) fn mean_state(sentence: &SentenceStates) -> impl Iterator<Item = f16> {
    sentence.sum.iter().map(|sum| f16::from_f32(sum / sentence.tokens.max(1) as f32))
}

/// Little-endian. Two u32 count the headline's tokens and the body's. Two u16 hold 1 if it is cut,
/// and the number of sentences. If there are any, a u32 holds the width of a state, and each has
/// its tokens as a u32 and its mean state. The values come last. States and values are f16.
impl Entry for Reading {
    fn encode(&self) -> Vec<u8> {
        let count = |count: usize| (count as u32).to_le_bytes();
        let shape = usize::from(self.is_cut) | self.sentences.len() << 16;
        let mut bytes = [self.headline_tokens, self.body_tokens, shape].map(count).concat();
        bytes.extend(self.sentences.first().into_iter().flat_map(|it| count(it.sum.len())));
        for sentence in &self.sentences {
            bytes.extend(count(sentence.tokens));
            bytes.extend(mean_state(sentence).flat_map(f16::to_le_bytes));
        }
        bytes.extend(self.values.iter().flat_map(|value| value.to_le_bytes()));
        bytes
    }

    fn decode(mut bytes: &[u8]) -> Option<Self> {
        // A server's answer may be stored as its reply. The counts have zero bytes, and JSON none.
        if !bytes.contains(&0) {
            return Reply::decode(bytes).map(Self::from);
        }
        let rest = &mut bytes;
        let (headline_tokens, body_tokens, shape) = (count(rest)?, count(rest)?, count(rest)?);
        let width = if shape >> 16 > 0 { count(rest)? } else { 0 };
        let sentence = |_| {
            let tokens = count(rest)?;
            let mean = halves(rest.split_off(..2 * width)?);
            Some(SentenceStates { tokens, sum: mean.map(|x| x.to_f32() * tokens as f32).collect() })
        };
        let sentences = (0..shape >> 16).map(sentence).collect::<Option<_>>()?;
        let (is_cut, values) = (shape & 1 == 1, halves(rest).collect());
        Some(Self { headline_tokens, body_tokens, is_cut, values, sentences })
    }

    fn has_states(&self) -> bool {
        !self.sentences.is_empty()
    }
}

fn count(bytes: &mut &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?) as usize)
}

fn halves(bytes: &[u8]) -> impl Iterator<Item = f16> {
    bytes.as_chunks().0.iter().copied().map(f16::from_le_bytes)
}
