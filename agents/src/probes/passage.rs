//! The worst passage: the run of sentences that stands out most from its article.
//!
//! Some run of a long text stands out by chance alone. So of N tokens, a run of n counts only for
//! what its mean logit leads the article's by, less the allowance
//!
//!   penalty · √((1/n - 1/N) · ln(N/n))
//!
//! The first factor is the variance of that lead, and the second grows with the number of such
//! runs (Dümbgen and Spokoiny 2001). The article itself has no lead and no allowance.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// About 45 words. Any report may have one lurid sentence.
const LEAST_TOKENS: f32 = 60.0;
/// More would be the article itself, less a sober sentence or two.
const MOST_SHARE: f32 = 0.9;
/// A longer passage is found by its parts, and the search stays linear in the text's length.
const MOST_SENTENCES: usize = 256;

/// One sentence's part in the scores.
#[derive(Serialize, Deserialize)]
pub(super) struct Share {
    /// In tokens of the body. It is 0 for a sentence that was not reached.
    pub weight: f32,
    /// For each agent that reads states, the sentence's logit less the article's.
    pub leads: Vec<f32>,
}

pub(super) struct Run {
    pub sentences: Range<usize>,
    pub allowance: f32,
    /// Its lead, as a mean over the agents, less the allowance.
    pub excess: f32,
}

/// The run with the greatest excess, if any has one.
pub(super) fn worst(shares: &[Share], penalty: f32) -> Option<Run> {
    let total: f32 = shares.iter().map(|share| share.weight).sum();
    let sum = |it: &Share| it.weight * it.leads.iter().sum::<f32>() / it.leads.len() as f32;
    let sums: Vec<f32> = shares.iter().map(sum).collect();
    let (mut worst, mut excess) = (None, 0.0);
    for start in 0..shares.len() {
        let (mut tokens, mut sum) = (0.0, 0.0);
        for last in (start..shares.len()).take(MOST_SENTENCES) {
            (tokens, sum) = (tokens + shares[last].weight, sum + sums[last]);
            if tokens < LEAST_TOKENS || tokens > MOST_SHARE * total || sum / tokens <= excess {
                continue;
            }
            let variance = tokens.recip() - total.recip();
            let allowance = penalty * (variance * (total / tokens).ln()).sqrt();
            if sum / tokens - allowance > excess {
                excess = sum / tokens - allowance;
                worst = Some(Run { sentences: start..last + 1, allowance, excess });
            }
        }
    }
    worst
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sentences of 20 tokens with these logits.
    fn worst_of(logits: &[f32]) -> Option<Range<usize>> {
        let mean = logits.iter().sum::<f32>() / logits.len() as f32;
        let shares = logits.iter().map(|it| Share { weight: 20.0, leads: vec![it - mean] });
        worst(&Vec::from_iter(shares), 10.0).map(|run| run.sentences)
    }

    #[test]
    fn a_rant_is_found_anywhere_and_one_lurid_sentence_is_none() {
        let (sober, rant) = ([-2.0; 15].as_slice(), [3.0; 5].as_slice());
        assert_eq!(worst_of(&[sober, rant].concat()), Some(15..20));
        assert_eq!(worst_of(&[sober, rant, sober].concat()), Some(15..20));
        assert_eq!(worst_of(&[sober, &rant[..1], sober].concat()), None);
        assert_eq!(worst_of(rant), None);
    }

    #[test]
    fn a_longer_text_needs_more_to_stand_out() {
        let among = |sentences| worst_of(&[vec![0.0; sentences], vec![2.2; 4]].concat());
        assert_eq!([among(20), among(500)], [Some(20..24), None]);
    }
}
