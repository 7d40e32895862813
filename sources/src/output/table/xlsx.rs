//! A workbook of one sheet, with a header that stays in view and filters the rows.

use std::io::{self, Write};

use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};
use serde_json::Value;

use super::Kind;

/// Under the header.
const MAX_ROWS: u32 = 1_048_575;
const MAX_COLUMNS: usize = 16_384;
/// In UTF-16 units.
const MAX_CELL_LENGTH: usize = 32_767;
const CUT: &str = " [cut at Excel's limit]";
/// Excel keeps 15 digits of a number.
const MAX_INTEGER: u64 = 999_999_999_999_999;
/// In characters.
const MAX_WIDTH: usize = 60;
const NUMBER_WIDTH: usize = 10;
const FILTER_BUTTON_WIDTH: usize = 2;

pub(super) struct Sheet {
    sheet: Worksheet,
    widths: Vec<usize>,
    pub(super) rows: u32,
    cut_cells: usize,
}

impl Sheet {
    pub(super) fn new(columns: &[(&str, Kind)]) -> io::Result<Self> {
        if columns.len() > MAX_COLUMNS {
            return Err(over_limit(MAX_COLUMNS, "columns"));
        }
        let (mut sheet, bold) = (Worksheet::new(), Format::new().set_bold());
        for (column, (name, _)) in (0..).zip(columns) {
            sheet.write_string_with_format(0, column, *name, &bold).map_err(io::Error::other)?;
        }
        let widths = columns.iter().map(|it| it.0.chars().count() + FILTER_BUTTON_WIDTH).collect();
        Ok(Self { sheet, widths, rows: 0, cut_cells: 0 })
    }

    pub(super) fn add(&mut self, values: impl Iterator<Item = Value>) -> io::Result<()> {
        if self.rows == MAX_ROWS {
            return Err(over_limit(MAX_ROWS as usize, "rows"));
        }
        self.rows += 1;
        let mut cells = (0..).zip(values);
        cells.try_for_each(|(column, value)| self.write(column, value)).map_err(io::Error::other)
    }

    fn write(&mut self, column: u16, value: Value) -> Result<(), XlsxError> {
        let is_long = value.as_i64().is_some_and(|it| it.unsigned_abs() > MAX_INTEGER);
        let width = match if is_long { value.to_string().into() } else { value } {
            Value::String(mut text) => {
                self.cut_cells += usize::from(cut(&mut text));
                let width = text.chars().take(MAX_WIDTH).count();
                self.sheet.write_string(self.rows, column, text).map(|_| width)?
            }
            Value::Number(number) => {
                let width =
                    number.to_string().len().min(if number.is_f64() { NUMBER_WIDTH } else { 16 });
                self.sheet.write(self.rows, column, number.as_f64()).map(|_| width)?
            }
            Value::Bool(flag) => {
                self.sheet.write(self.rows, column, flag).map(|_| "FALSE".len())?
            }
            _ => 0,
        };
        let widest = &mut self.widths[usize::from(column)];
        *widest = width.max(*widest);
        Ok(())
    }

    pub(super) fn finish(self, sink: &mut dyn Write) -> io::Result<()> {
        if self.cut_cells > 0 {
            tracing::warn!(
                "{} of the cells were cut at Excel's limit of {MAX_CELL_LENGTH} characters, and \
                 say so at their end; a .csv or .parquet file holds them whole",
                self.cut_cells
            );
        }
        sink.write_all(&self.into_bytes().map_err(io::Error::other)?)
    }

    fn into_bytes(mut self) -> Result<Vec<u8>, XlsxError> {
        for (column, width) in (0..).zip(&self.widths) {
            self.sheet.set_column_width(column, (width + 2).min(MAX_WIDTH) as f64)?;
        }
        let last = self.widths.len().saturating_sub(1) as u16;
        self.sheet.set_freeze_panes(1, 0)?.autofilter(0, 0, self.rows, last)?;
        let mut workbook = Workbook::new();
        workbook.push_worksheet(self.sheet);
        workbook.save_to_buffer()
    }
}

/// Whether the text was too long for a cell. It then ends in [`CUT`].
fn cut(text: &mut String) -> bool {
    let passes = |limit: usize| {
        let mut length = 0;
        text.find(|character: char| {
            length += character.len_utf16();
            length > limit
        })
    };
    let Some(end) = passes(MAX_CELL_LENGTH).and_then(|_| passes(MAX_CELL_LENGTH - CUT.len()))
    else {
        return false;
    };
    text.replace_range(end.., CUT);
    true
}

fn over_limit(limit: usize, what: &str) -> io::Error {
    io::Error::other(format!(
        "a workbook holds at most {limit} {what}; end the output's name in .csv or .parquet"
    ))
}
