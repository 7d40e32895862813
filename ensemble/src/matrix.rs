//! Rows of numbers in one allocation. NaN stands for a blank cell; the reader admits no other NaN.

#[derive(Clone, Debug)]
pub(crate) struct Matrix {
    width: usize,
    cells: Vec<f64>,
}

impl Matrix {
    /// `cells` runs row by row, and `width` is at least 1.
    pub(crate) fn new(width: usize, cells: impl IntoIterator<Item = f64>) -> Self {
        Self { width, cells: cells.into_iter().collect() }
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn cells(&self) -> &[f64] {
        &self.cells
    }

    pub(crate) fn row(&self, index: usize) -> &[f64] {
        &self.cells[index * self.width..][..self.width]
    }

    pub(crate) fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.cells.chunks_exact(self.width)
    }

    pub(crate) fn column(&self, index: usize) -> Vec<f64> {
        self.rows().map(|row| row[index]).collect()
    }

    /// Adds the rows of another that is as wide.
    pub(crate) fn append(&mut self, other: &Self) {
        self.cells.extend(&other.cells);
    }

    pub(crate) fn keep_columns(&self, columns: &[usize]) -> Self {
        Self::new(columns.len(), self.rows().flat_map(|row| columns.iter().map(|&c| row[c])))
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self::new(self.width, rows.iter().flat_map(|&row| self.row(row)).copied())
    }
}
