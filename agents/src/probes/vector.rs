//! The little linear algebra that probes need.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use half::f16;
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

/// A number of a fixed width, in little-endian bytes.
pub(super) trait Number: Copy {
    fn bytes(self) -> impl IntoIterator<Item = u8>;
    /// `None` for too few bytes, and for what is not finite.
    fn read(bytes: &[u8]) -> Option<Self>;
}

macro_rules! number {
    ($($kind:ty),+) => {$(
        impl Number for $kind {
            fn bytes(self) -> impl IntoIterator<Item = u8> {
                self.to_le_bytes()
            }

            fn read(bytes: &[u8]) -> Option<Self> {
                Some(Self::from_le_bytes(bytes.try_into().ok()?)).filter(|&it| f64::from(it).is_finite())
            }
        }
    )+};
}
number!(f32, f16, u32);

/// Stored as Base64: exact, and a third the size of decimals.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Packed<T>(pub Vec<T>);

pub(super) type Floats = Packed<f32>;

impl Floats {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<T: Number> Serialize for Packed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let bytes: Vec<u8> = self.0.iter().flat_map(|x| x.bytes()).collect();
        serializer.serialize_str(&STANDARD.encode(bytes))
    }
}

impl<'de, T: Number> Deserialize<'de> for Packed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes =
            STANDARD.decode(String::deserialize(deserializer)?).map_err(de::Error::custom)?;
        let values: Option<_> = bytes.chunks(size_of::<T>()).map(T::read).collect();
        values.map(Self).ok_or_else(|| de::Error::custom("a list of weights is damaged"))
    }
}
