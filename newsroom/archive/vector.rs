//! Sentence embeddings, as the archive keeps and compares them.

use rusqlite::types::{FromSql, FromSqlResult, ToSql, ToSqlOutput, ValueRef};

/// A signed byte for each dimension. Only its direction counts.
#[derive(Clone, Debug, Default)]
pub(super) struct Vector(Vec<u8>);

impl Vector {
    pub(super) fn new(values: &[f32]) -> Self {
        let largest = values.iter().fold(f32::MIN_POSITIVE, |most, it| most.max(it.abs()));
        Self(values.iter().map(|it| (it / largest * 127.0).round() as i8 as u8).collect())
    }

    pub(super) fn cosine(&self, other: &Self) -> f64 {
        let (mut both, mut own, mut others) = (0, 0, 0);
        for (&a, &b) in self.0.iter().zip(&other.0) {
            let (a, b) = (a as i8 as i32, b as i8 as i32);
            (both, own, others) = (both + a * b, own + a * a, others + b * b);
        }
        f64::from(both) / (f64::from(own) * f64::from(others)).sqrt().max(1.0)
    }

    /// A bit for each dimension, set where it is negative. The share of bits in which two vectors
    /// differ is about their angle over π (Charikar 2002).
    pub(super) fn signs(&self) -> Vec<u8> {
        let byte = |values: &[u8]| values.iter().fold(0, |bits, value| bits << 1 | value >> 7);
        self.0.chunks(8).map(byte).collect()
    }
}

impl ToSql for Vector {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        self.0.to_sql()
    }
}

impl FromSql for Vector {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Vec::column_result(value).map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::Vector;

    #[test]
    fn bytes_keep_the_cosine_and_bits_the_signs() {
        let (a, b) = (Vector::new(&[0.6, -0.8, 0.0]), Vector::new(&[0.0, -2.0, 0.0]));
        assert!((a.cosine(&b) - 0.8).abs() < 0.005);
        assert_eq!((a.signs(), a.cosine(&Vector::default())), (vec![0b010], 0.0));
    }
}
