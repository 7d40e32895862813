//! Tells a text that is unlike those the probes were fitted on, where their scores mean little.

use serde::{Deserialize, Serialize};

use super::vector::{Floats, Packed, centre_and_scale};
use super::view::Features;

/// Corpora have their own share of cookie banners and style sheets, which must not set the limit.
const FAMILIAR_SHARE: f64 = 0.975;
/// Texts of the same kind that were not fitted on lie a little further out.
const MARGIN: f32 = 1.2;

/// distance = Σ ((mean state - centre) · scale)²
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Familiar {
    centre: Floats,
    scale: Floats,
    limit: f32,
}

impl Familiar {
    pub fn fit(texts: &[Features]) -> Self {
        let weight = (texts.len() as f32).recip();
        let rows = texts.iter().map(|text| (text.mean.as_slice(), weight));
        let (centre, scale) = centre_and_scale(rows, texts[0].mean.len());
        let mut familiar = Self { centre: Packed(centre), scale: Packed(scale), limit: 0.0 };
        let mut distances: Vec<f32> =
            texts.iter().map(|text| familiar.distance(&text.mean)).collect();
        distances.sort_by(f32::total_cmp);
        familiar.limit = distances[(FAMILIAR_SHARE * texts.len() as f64) as usize];
        familiar
    }

    pub fn has_length(&self, length: usize) -> bool {
        self.centre.0.len() == length && self.scale.0.len() == length
    }

    pub fn excludes(&self, mean: &[f32]) -> bool {
        self.distance(mean) > MARGIN * self.limit
    }

    fn distance(&self, mean: &[f32]) -> f32 {
        self.distance_from(&self.centre.0, mean)
    }

    pub fn distance_from(&self, centre: &[f32], mean: &[f32]) -> f32 {
        let columns = mean.iter().zip(centre).zip(&self.scale.0);
        columns.map(|((x, centre), scale)| ((x - centre) * scale).powi(2)).sum()
    }
}
