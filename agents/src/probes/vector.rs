//! The little linear algebra that probes need.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Sixteen running sums, in a fixed order: the compiler can vectorise it, and the result repeats.
pub(super) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..16 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().copied().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

/// total += factor · x
pub(super) fn add_scaled(total: &mut [f32], factor: f32, x: &[f32]) {
    total.iter_mut().zip(x).for_each(|(total, x)| *total += factor * x);
}

/// The weighted mean of rows whose weights sum to 1, and one over each column's deviation.
pub(super) fn centre_and_scale<'a>(
    rows: impl Iterator<Item = (&'a [f32], f32)> + Clone,
    width: usize,
) -> (Vec<f32>, Vec<f32>) {
    let (mut centre, mut variance) = (vec![0.0; width], vec![0.0; width]);
    rows.clone().for_each(|(row, weight)| add_scaled(&mut centre, weight, row));
    for (row, weight) in rows {
        for ((variance, x), centre) in variance.iter_mut().zip(row).zip(&centre) {
            *variance += weight * (x - centre) * (x - centre);
        }
    }
    (centre, variance.iter().map(|variance| (variance + 1e-6).sqrt().recip()).collect())
}

/// Stored as Base64 of little-endian f32: exact, and a third the size of decimals.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Floats(pub Vec<f32>);

impl Floats {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Serialize for Floats {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let bytes: Vec<u8> = self.0.iter().flat_map(|x| x.to_le_bytes()).collect();
        serializer.serialize_str(&STANDARD.encode(bytes))
    }
}

impl<'de> Deserialize<'de> for Floats {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes =
            STANDARD.decode(String::deserialize(deserializer)?).map_err(de::Error::custom)?;
        let (whole, rest) = bytes.as_chunks();
        let values: Vec<f32> = whole.iter().copied().map(f32::from_le_bytes).collect();
        if rest.is_empty() && values.iter().all(|x| x.is_finite()) {
            Ok(Self(values))
        } else {
            Err(de::Error::custom("a list of weights is damaged"))
        }
    }
}
