//! Probes in parts: where corpora draw a label's line differently, each gets heads of its own, and a
//! text is scored by those of the corpus that it is most like.

use serde::{Deserialize, Serialize};

use super::familiar::Familiar;
use super::vector::{Floats, Packed, centre_and_scale};
use super::view::Features;

/// Each part's mean state. Probes of one part need none.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Parts(Vec<Floats>);

impl Parts {
    /// Every part below `count` must have a text.
    pub fn fit(texts: &[Features], part_of_row: &[usize], count: usize) -> Self {
        let centre = |part: usize| {
            let own = texts.iter().zip(part_of_row).filter(move |(_, other)| **other == part);
            let weight = (own.clone().count() as f32).recip();
            let rows = own.map(|(text, _)| (text.mean.as_slice(), weight));
            Packed(centre_and_scale(rows, texts[0].mean.len()).0)
        };
        if count > 1 { Self((0..count).map(centre).collect()) } else { Self::default() }
    }

    pub fn count(&self) -> usize {
        self.0.len().max(1)
    }

    pub fn is_single(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_length(&self, length: usize) -> bool {
        self.0.iter().all(|centre| centre.0.len() == length)
    }

    pub fn nearest(&self, mean: &[f32], metric: &Familiar) -> usize {
        let distances = self.0.iter().map(|centre| metric.distance_from(&centre.0, mean));
        distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(part, _)| part)
    }
}
