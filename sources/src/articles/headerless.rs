//! Tables without a header, whose columns are known by their numbers.

use std::io::Cursor;

use tracing::info;

use super::columns::{Role, role_of};
use super::options::ReadOptions;
use crate::cells::split_row;
use crate::choices::Choices;
use crate::error::{ReadError, Result};
use crate::header::Header;
use crate::lines::Lines;

const SAMPLE: usize = 6;
/// No column's name is this long, unless it is a survey's question.
const PROSE_WORDS: usize = 6;

/// A table, and where its rows start.
#[derive(Debug)]
pub(super) struct Table {
    pub(super) header: Header,
    pub(super) lines_to_skip: usize,
    /// A sheet's rows may be of any width.
    pub(super) is_sheet: bool,
    /// The sheets of its workbook, and which one it is.
    pub(super) choices: Box<Choices>,
}

/// A file's first rows, parted by the separator that gives all of them one width.
struct Grid {
    separator: Option<char>,
    rows: Vec<Vec<String>>,
}

impl Grid {
    fn with(lines: &[String], separator: Option<char>) -> Self {
        let mut lines = Lines::new(Box::new(Cursor::new(lines.concat())));
        let mut rows = Vec::new();
        while rows.len() < SAMPLE
            && let Ok(Some(line)) = lines.read()
            // With this width, a quote that opens a cell of TSV and never closes is text.
            && let width = line.matches('\t').count() + 1
            && let Ok(row) = split_row(line, &mut lines, separator, width)
        {
            rows.extend(
                Some(row.cells).filter(|cells| cells.iter().any(|it| !it.trim().is_empty())),
            );
        }
        Self { separator, rows }
    }

    fn even(lines: &[String]) -> Option<Self> {
        let grids = ['\t', ',', ';', '|'].map(|separator| Self::with(lines, Some(separator)));
        let is_even =
            |grid: &Self| grid.width() > 1 && grid.rows.iter().all(|it| it.len() == grid.width());
        grids.into_iter().filter(is_even).min_by_key(Self::is_spaced)
    }

    fn width(&self) -> usize {
        self.rows.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// As the commas of a sentence leave it.
    fn is_spaced(&self) -> bool {
        self.separator != Some('\t') && self.rows.iter().flatten().any(|cell| cell.starts_with(' '))
    }

    fn opens_with_prose(&self) -> bool {
        self.rows.first().is_some_and(|row| has_prose(row))
    }
}

fn has_prose(cells: &[String]) -> bool {
    cells
        .iter()
        .any(|cell| cell.split_whitespace().nth(PROSE_WORDS - 1).is_some() || cell.len() > 100)
}

/// Whether a file that might be prose is rows of data.
pub(super) fn is_table(lines: &[String]) -> bool {
    Grid::even(lines).is_some_and(|grid| {
        let is_token = |cell: &String| !cell.is_empty() && cell.len() < 100 && !cell.contains(' ');
        let has_tokens = (0..grid.width()).any(|it| grid.rows.iter().all(|row| is_token(&row[it])));
        grid.rows.len() > 1 && !grid.is_spaced() && grid.opens_with_prose() && has_tokens
    })
}

/// `found` is the row with the best claim to be the header.
pub(super) fn table(
    found: Option<Header>,
    lines: &[String],
    is_sheet: bool,
    options: &ReadOptions,
) -> Result<Table> {
    let number = options.text_column_number();
    let grid = match is_sheet {
        true => Grid::with(lines, Some(',')),
        false => Grid::even(lines)
            .filter(|it| !it.is_spaced() || number != Some(1))
            .unwrap_or_else(|| {
                Grid::with(
                    lines,
                    found.as_ref().and_then(|it| it.separator).filter(|_| number != Some(1)),
                )
            }),
    };
    if let Some(header) =
        found.filter(|it| !options.has_no_header && is_header(it, &grid, lines, options))
    {
        if number.is_some() && header.known_names == 0 {
            info!("Reading the first row as a header. If it is an article, add --no-header");
        }
        let lines_to_skip = header.lines_above + 1;
        return Ok(Table { lines_to_skip, header, is_sheet, choices: Box::default() });
    }
    let names = (1..=grid.width()).map(|number| number.to_string()).collect();
    if number.is_none() {
        let length = |&column: &usize| {
            grid.rows.iter().flat_map(|it| it.get(column)).map(String::len).sum::<usize>()
        };
        let longest = (0..grid.width()).max_by_key(length).unwrap_or(0) + 1;
        return Err(ReadError::new(format!(
            "the table has no header, such as id,text,label; give the number of the column of \
             texts, as in --text-column {longest}. If the file is one article, add --input-format text"
        ))
        .offering(|it| it.columns = names));
    }
    let header = Header { names, separator: grid.separator, ..Header::default() };
    Ok(Table { header, lines_to_skip: 0, is_sheet, choices: Box::default() })
}

fn is_header(header: &Header, grid: &Grid, lines: &[String], options: &ReadOptions) -> bool {
    let names = &header.names;
    let is_number = |name: &String| name.parse::<f64>().is_ok();
    // As pandas names the columns of a table that had no names.
    let is_count = names.len() > 1
        && names
            .iter()
            .skip_while(|it| it.is_empty())
            .zip(0..)
            .all(|(it, count)| *it == count.to_string());
    let has_prose_below = |column: usize| {
        let below = Grid::with(&lines[header.lines_above + 1..], header.separator).rows;
        below
            .iter()
            .flat_map(|row| row.get(column))
            .any(|cell| cell.trim().contains(' ') || cell.len() > 30)
    };
    let text = names.iter().position(|name| role_of(name, options) == Some(Role::Text));
    match (options.text_column_number(), text) {
        _ if is_count => true,
        (Some(_), _) if has_prose(names) || names.iter().any(is_number) => false,
        (Some(number), _) if header.known_names < 2 => {
            let is_name = names.get(number - 1).is_some_and(|name| name.split(' ').count() <= 2);
            is_name && !grid.opens_with_prose() && has_prose_below(number - 1)
        }
        // In a row of data, a cell may happen to read "story" or "claim".
        (None, Some(text)) if has_prose(names) => {
            has_prose_below(text) || options.text_column.is_some() || !grid.opens_with_prose()
        }
        (None, None) => !grid.opens_with_prose() || (header.known_names > 0 && !has_prose(names)),
        _ => true,
    }
}
