//! One row of CSV or TSV as its cells.
//!
//! The `csv` crate closes an open quote at the end of the file and reads on past a stray one. That
//! would pass half an article, or two run together, as a whole one, so cells are parted here.

use crate::error::{ReadError, Result};
use crate::lines::{Lines, MAX_ROW_BYTES, too_long};

/// Above the widest header, and far below what would fill memory.
const MAX_CELLS: usize = 50_000;
const OPEN_QUOTE: &str = "a quote opens here and is never closed; was the file cut short?";
const STRAY_QUOTE: &str = "a quote opens here and is not closed at the end of a cell; \
                           inside quotes, a quotation mark is written twice (\"\")";

pub(crate) struct Row {
    pub(crate) cells: Vec<String>,
    pub(crate) ends_in_quote: bool,
    pub(crate) looks_cut: bool,
}

/// A file cut between the two marks of `""` is sound CSV. Its last text shows the cut by stopping
/// where a quotation would open, or inside one.
fn stops_at_a_quotation(text: &str) -> bool {
    let would_open = text.ends_with([' ', '\n', '(', ':']) && !text.trim().is_empty();
    would_open || text.matches('"').count() % 2 == 1
}

/// `row` is its first line, and `lines` has those that follow.
pub(crate) fn split_row(
    mut row: String,
    lines: &mut Lines,
    separator: Option<char>,
    width: usize,
) -> Result<Row> {
    let is_separator = |character| Some(character) == separator;
    let mut cells = Vec::new();
    let mut start = 0;
    loop {
        let opening = row.len() - row[start..].trim_start_matches(' ').len();
        let mut closing = None;
        if row[opening..].starts_with('"') {
            let tabs_fill_row = separator == Some('\t')
                && cells.len() + 1 < width
                && row[start..].matches('\t').nth(width - cells.len() - 2).is_some();
            closing = quoted_cell_end(&mut row, opening, lines, separator, tabs_fill_row)?;
        }
        let after = closing.map_or(start, |closing| closing + 1);
        let end = row[after..].find(is_separator).map(|offset| after + offset);
        cells.push(match (closing, end) {
            (Some(closing), _) => row[opening + 1..closing].replace("\"\"", "\""),
            (None, Some(end)) => row[start..end].to_owned(),
            (None, None) => row[start..].trim_end_matches(['\n', '\r']).to_owned(),
        });
        if cells.len() > MAX_CELLS {
            return Err(ReadError::at(
                lines.number(),
                format!("is over the limit of {MAX_CELLS} cells"),
            ));
        }
        match end {
            Some(end) => start = end + 1,
            None => {
                // Only the file's last row has no line break.
                let looks_cut = closing == row.len().checked_sub(1)
                    && cells.last().is_some_and(|text| stops_at_a_quotation(text));
                return Ok(Row { cells, ends_in_quote: closing.is_some(), looks_cut });
            }
        }
    }
}

/// Where the quote at `opening` closes, with more lines added to `row` as needed. `None` if it is
/// only a text's first character, as in the many TSV files that quote no cell.
fn quoted_cell_end(
    row: &mut String,
    opening: usize,
    lines: &mut Lines,
    separator: Option<char>,
    tabs_fill_row: bool,
) -> Result<Option<usize>> {
    let line_number = lines.number();
    let first_line_end = row.len();
    let mut from = opening + 1;
    loop {
        let Some(closing) = closing_quote(row, from) else {
            if tabs_fill_row {
                return Ok(None);
            }
            from = row.len();
            row.push_str(&lines.read()?.ok_or_else(|| ReadError::at(line_number, OPEN_QUOTE))?);
            if row.len() > MAX_ROW_BYTES {
                return Err(too_long(line_number));
            }
            continue;
        };
        let next = row[closing + 1..].trim_start_matches(' ').chars().next();
        return if next == separator || matches!(next, None | Some('\n' | '\r')) {
            Ok(Some(closing))
        } else if closing < first_line_end && matches!(separator, None | Some('\t')) {
            Ok(None)
        } else {
            Err(ReadError::at(line_number, STRAY_QUOTE))
        };
    }
}

/// The first quotation mark that is not one of a pair.
fn closing_quote(row: &str, mut from: usize) -> Option<usize> {
    loop {
        let quote = from + row[from..].find('"')?;
        if !row[quote + 1..].starts_with('"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}
