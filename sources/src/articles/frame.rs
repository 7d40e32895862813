//! A table that a program holds in memory, such as a DataFrame.

use crate::error::{ReadError, Result, quoted};
use crate::lines::MAX_ROW_BYTES;

/// Its columns are found as a file's are, and each row makes one article.
#[derive(Debug, Default)]
pub struct Frame {
    /// Stands for it in messages, and is each article's source.
    pub name: String,
    pub header: Vec<String>,
    /// A missing value is a blank cell.
    pub rows: Vec<Vec<String>>,
    /// The columns that hold other things than text, such as nested data as JSON.
    pub nested: Vec<usize>,
    /// For a part of a corpus, each row's number in the whole. Otherwise empty.
    pub numbers: Vec<usize>,
}

impl Frame {
    /// The number of a row that counts from 1 here.
    pub fn number(&self, row: usize) -> usize {
        self.numbers.get(row - 1).copied().unwrap_or(row)
    }

    pub(super) fn check(&self, text_column: usize) -> Result<()> {
        if self.rows.iter().any(|row| row.len() != self.header.len()) {
            return Err(ReadError::new("its rows are not all as wide as its header"));
        }
        if self.nested.contains(&text_column) {
            return Err(ReadError::new(format!(
                "the column {} holds nested data, or bytes that are not UTF-8; give a column of \
                 strings",
                quoted(&self.header[text_column])
            )));
        }
        Ok(())
    }

    /// A text that is too long fails only its own row, with the reason in one more cell.
    pub(super) fn cells(row: &[String], text_column: usize) -> Vec<String> {
        let mut cells = row.to_vec();
        if cells.iter().map(String::len).sum::<usize>() > MAX_ROW_BYTES {
            cells[text_column] = String::new();
            cells.iter_mut().filter(|it| it.len() > MAX_ROW_BYTES).for_each(String::clear);
            cells.push(format!("the row is over the limit of {} MB", MAX_ROW_BYTES / 1_000_000));
        }
        cells
    }
}
