//! The rows of a CSV or TSV table of articles.

use super::columns::{Role, role_of};
use super::options::ReadOptions;
use crate::cells::{Row, split_row};
use crate::error::{ReadError, Result};
use crate::header::{Header, Sign};
use crate::lines::{Lines, MAX_ROW_BYTES};

/// How far down a file the header is looked for.
const HEADER_SEARCH_LINES: usize = 30;
const MAX_HEADER_BYTES: usize = 20_000;
pub(super) const HALF_A_PAIR: &str = "the file ends on a quote that may be half of a doubled one; was \
                                      it cut short? If it is whole, end it with a line break";

/// The lines among which the header is looked for.
pub(super) fn first_lines(mut lines: Lines) -> Result<Vec<String>> {
    let (mut first, mut bytes) = (Vec::new(), 0);
    while first.len() < HEADER_SEARCH_LINES && bytes < MAX_ROW_BYTES {
        let Some(line) = lines.read()? else { break };
        bytes += line.len();
        first.push(line);
    }
    Ok(first)
}

/// Its strong name, if it has one, is that of the column of texts.
pub(super) fn header(lines: &[String], options: &ReadOptions) -> Option<Header> {
    let rows = lines.iter().map(|line| if line.len() > MAX_HEADER_BYTES { "" } else { line });
    let sign = |role| if role == Role::Text { Sign::Strong } else { Sign::Weak };
    // A column may be chosen by its number, which any row may hold.
    let is_name = |name: &str| name.trim().parse::<usize>().is_err();
    Header::find(rows, |name| role_of(name, options).filter(|_| is_name(name)).map(sign))
}

/// Whether a file that might be prose is a table, going by its header.
pub(super) fn is_convincing(header: &Header, lines: &[String]) -> bool {
    let is_first = lines[..header.lines_above].iter().all(|line| line.trim().is_empty());
    let has_rows = lines.get(header.lines_above + 1).is_some_and(|line| !line.trim().is_empty());
    let is_plain = |name: &String| name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let looks_like_names = match header.names.as_slice() {
        [only] => only.eq_ignore_ascii_case("text"),
        names => !header.is_spaced && (header.known_names > 0 || names.iter().all(is_plain)),
    };
    (header.is_unmistakable && (is_first || !header.is_spaced))
        || (is_first && has_rows && looks_like_names)
}

/// The next row that holds anything, as wide as the header. `doubt` gets the line of a row that has
/// all its cells, yet may be [`HALF_A_PAIR`]. A sheet's rows may be of any width, since no cell can
/// have slipped.
pub(super) fn next_cells(
    lines: &mut Lines,
    header: &Header,
    is_sheet: bool,
    text_column: usize,
    doubt: impl Fn(usize),
) -> Result<Option<Vec<String>>> {
    let width = header.names.len();
    // Spreadsheets leave nameless columns on the right.
    let named_width = header.names.iter().rposition(|it| !it.is_empty()).map_or(0, |last| last + 1);
    while let Some(line) = lines.read()? {
        if line.trim().is_empty() {
            continue;
        }
        let first_line = lines.number();
        let Row { mut cells, ends_in_quote, looks_cut } =
            split_row(line, lines, header.separator, width)?;
        if is_sheet {
            cells.resize(width, String::new());
        }
        // Files joined end to end bring their headers along.
        let names = cells.iter().map(|cell| cell.trim_start_matches('\u{feff}').trim());
        if cells.iter().all(|cell| cell.trim().is_empty()) || names.eq(&header.names) {
            continue;
        }
        let overflows = cells.iter().skip(width).any(|cell| !cell.trim().is_empty());
        // People leave off the blank cells after the text. Only a closing quote shows it is whole.
        let ends_with_text = ends_in_quote && cells.len() == text_column + 1;
        if overflows || (cells.len() < named_width && !ends_with_text) {
            let problem = format!(
                "the header has {width} cells and this row has {}; the row is cut short, or a \
                 text with a separator or a line break in it lacks its quotes",
                cells.len()
            );
            return Err(ReadError::at(first_line, problem));
        }
        if looks_cut && cells.len() < named_width {
            return Err(ReadError::at(first_line, HALF_A_PAIR));
        } else if looks_cut {
            doubt(first_line);
        }
        cells.resize(width, String::new());
        return Ok(Some(cells));
    }
    Ok(None)
}
