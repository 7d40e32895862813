//! The rows of a CSV or TSV table.
//!
//! The `csv` crate closes an open quote at the end of the file and reads on past a stray one. That
//! would pass half an article, or two run together, as a whole one, so cells are parted here.

use super::error::{ReadError, Result};
use super::header::Header;
use super::lines::{Lines, MAX_ROW_BYTES, too_long};

/// Above the widest header, and far below what would fill memory.
const MAX_CELLS: usize = 50_000;
const OPEN_QUOTE: &str = "a quote opens here and is never closed; was the file cut short?";
const STRAY_QUOTE: &str = "a quote opens here and is not closed at the end of a cell; \
                           inside quotes, a quotation mark is written twice (\"\")";

pub(super) const HALF_A_PAIR: &str = "the file ends on a quote that may be half of a doubled one; was \
                                      it cut short? If it is whole, end it with a line break";

/// The next row that holds anything, as wide as the header. `doubt` gets the line of a row that has
/// all its cells, yet may be [`HALF_A_PAIR`].
pub(super) fn next_cells(
    lines: &mut Lines,
    header: &Header,
    text_column: usize,
    doubt: impl Fn(usize),
) -> Result<Option<Vec<String>>> {
    let width = header.names.len();
    while let Some(line) = lines.read()? {
        if line.trim().is_empty() {
            continue;
        }
        let first_line = lines.number();
        let Row { mut cells, ends_in_quote, looks_cut } =
            split_row(line, Some(lines), header.separator, width)?;
        if header.is_of_sheet {
            cells.resize(width, String::new());
        }
        if cells.iter().all(|cell| cell.trim().is_empty()) || header.is_repeated_by(&cells) {
            continue;
        }
        let overflows = cells.iter().skip(width).any(|cell| !cell.trim().is_empty());
        // People leave off the blank cells after the text. Only a closing quote shows it is whole.
        let ends_with_text = ends_in_quote && cells.len() == text_column + 1;
        if overflows || (cells.len() < header.named_width() && !ends_with_text) {
            let problem = format!(
                "the header has {width} cells and this row has {}; the row is cut short, or a \
                 text with a separator or a line break in it lacks its quotes",
                cells.len()
            );
            return Err(ReadError::at(first_line, problem));
        }
        if looks_cut && cells.len() < header.named_width() {
            return Err(ReadError::at(first_line, HALF_A_PAIR));
        } else if looks_cut {
            doubt(first_line);
        }
        cells.resize(width, String::new());
        return Ok(Some(cells));
    }
    Ok(None)
}

/// The cells of a line that is a row by itself.
pub(super) fn split_line(line: &str, separator: Option<char>) -> Option<Vec<String>> {
    split_row(line.to_owned(), None, separator, 0).ok().map(|row| row.cells)
}

struct Row {
    cells: Vec<String>,
    ends_in_quote: bool,
    looks_cut: bool,
}

/// A file cut between the two marks of `""` is sound CSV. Its last text shows the cut by stopping
/// where a quotation would open, or inside one.
fn stops_at_a_quotation(text: &str) -> bool {
    let would_open = text.ends_with([' ', '\n', '(', ':']) && !text.trim().is_empty();
    would_open || text.matches('"').count() % 2 == 1
}

fn split_row(
    mut row: String,
    mut lines: Option<&mut Lines>,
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
            closing = quoted_cell_end(&mut row, opening, &mut lines, separator, tabs_fill_row)?;
        }
        let after = closing.map_or(start, |closing| closing + 1);
        let end = row[after..].find(is_separator).map(|offset| after + offset);
        cells.push(match (closing, end) {
            (Some(closing), _) => row[opening + 1..closing].replace("\"\"", "\""),
            (None, Some(end)) => row[start..end].to_owned(),
            (None, None) => row[start..].trim_end_matches(['\n', '\r']).to_owned(),
        });
        if cells.len() > MAX_CELLS {
            let line = lines.map_or(1, |lines| lines.number());
            return Err(ReadError::at(line, format!("is over the limit of {MAX_CELLS} cells")));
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
    lines: &mut Option<&mut Lines>,
    separator: Option<char>,
    tabs_fill_row: bool,
) -> Result<Option<usize>> {
    let line_number = lines.as_ref().map_or(1, |lines| lines.number());
    let first_line_end = row.len();
    let mut from = opening + 1;
    loop {
        let Some(closing) = closing_quote(row, from) else {
            if tabs_fill_row {
                return Ok(None);
            }
            let next = lines.as_mut().map_or(Ok(None), |lines| lines.read())?;
            from = row.len();
            row.push_str(&next.ok_or_else(|| ReadError::at(line_number, OPEN_QUOTE))?);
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
