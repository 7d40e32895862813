//! Standardising: z = (x - mean) / deviation, with the training rows' mean and deviation.

use serde::{Deserialize, Serialize};

use crate::matrix::Matrix;
use crate::stats::{mean, scale};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Scaler {
    pub(crate) means: Vec<f64>,
    pub(crate) deviations: Vec<f64>,
}

impl Scaler {
    pub(super) fn fit(values: &Matrix) -> Self {
        let columns = (0..values.width()).map(|feature| values.column(feature));
        let (means, deviations) = columns.map(|column| (mean(&column), scale(&column))).unzip();
        Self { means, deviations }
    }

    /// A feature that was constant in training taught the network nothing, so it stays 0.
    pub(super) fn apply(&self, row: &[f64]) -> impl Iterator<Item = f64> {
        let scales = self.means.iter().zip(&self.deviations);
        row.iter().zip(scales).map(|(x, (mean, &sd))| if sd > 0.0 { (x - mean) / sd } else { 0.0 })
    }

    pub(super) fn apply_all(&self, values: &Matrix) -> Matrix {
        Matrix::new(values.width(), values.rows().flat_map(|row| self.apply(row)))
    }
}
