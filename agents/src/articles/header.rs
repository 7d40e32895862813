//! Finding a table's header and separator, under whatever title stands above them.

use std::cmp::Reverse;

use super::columns::{Role, role_of};
use super::delimited::split_line;
use super::error::Result;
use super::lines::{Lines, MAX_ROW_BYTES};
use super::options::ReadOptions;

/// How far down a file the header is looked for.
const HEADER_SEARCH_LINES: usize = 30;
const MAX_HEADER_BYTES: usize = 20_000;
const SEPARATORS: [char; 4] = [',', '\t', ';', '|'];

#[derive(Clone, Debug)]
pub(super) struct Header {
    pub(super) names: Vec<String>,
    /// `None` for a single column, whose commas are then text.
    pub(super) separator: Option<char>,
    /// The header's own line number.
    pub(super) line: usize,
    pub(super) has_text: bool,
    /// Whether rows may be of any width, since no cell can have slipped.
    pub(super) is_of_sheet: bool,
    known_names: usize,
    /// Whether there is a space after a separator, as in a sentence.
    is_spaced: bool,
}

impl Header {
    /// The line with the best claim: a text column, then other known names. Failing that the first
    /// full row, so that a message can list its names.
    pub(super) fn find(lines: &[String], options: &ReadOptions) -> Option<Self> {
        let mut candidates: Vec<Self> = Vec::new();
        for header in (1..).zip(lines).filter_map(|(n, line)| Self::parse(n, line, options)) {
            // Under a row as full as itself, a line with a cell like "article" is data.
            let is_fullest = candidates.iter().all(|above| above.filled() < header.filled());
            if is_fullest || header.is_unmistakable() {
                candidates.push(header);
            }
        }
        candidates.into_iter().min_by_key(|header| {
            let is_wide = header.filled() > 1;
            Reverse((header.is_unmistakable(), header.has_text, header.known_names > 0, is_wide))
        })
    }

    fn parse(line: usize, text: &str, options: &ReadOptions) -> Option<Self> {
        if text.len() > MAX_HEADER_BYTES {
            return None;
        }
        let readings = SEPARATORS.into_iter().filter_map(|separator| {
            let cells = split_line(text, Some(separator))?;
            let roles: Vec<_> = cells.iter().filter_map(|name| role_of(name, options)).collect();
            Some(Self {
                names: cells.iter().map(|name| name.trim().to_owned()).collect(),
                separator: (cells.len() > 1).then_some(separator),
                line,
                has_text: roles.contains(&Role::Text),
                is_of_sheet: false,
                known_names: roles.len(),
                is_spaced: cells.iter().any(|name| name.starts_with(' ')),
            })
        });
        let best = readings.max_by_key(|header| (header.known_names, header.names.len()));
        best.filter(|header| header.filled() > 0)
    }

    /// This header, on top of the copy of a workbook's sheet.
    pub(super) fn of_sheet(self) -> Self {
        Self { separator: Some(','), is_of_sheet: true, ..self }
    }

    /// Whether a file that might be prose is a table, going by this header.
    pub(super) fn is_convincing(&self, lines: &[String]) -> bool {
        let is_first = lines[..self.line - 1].iter().all(|line| line.trim().is_empty());
        let has_rows = lines.get(self.line).is_some_and(|line| !line.trim().is_empty());
        let is_plain = |name: &String| name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let looks_like_names = match self.names.as_slice() {
            [only] => only.eq_ignore_ascii_case("text"),
            names => !self.is_spaced && (self.known_names > 0 || names.iter().all(is_plain)),
        };
        (self.is_unmistakable() && (is_first || !self.is_spaced))
            || (is_first && has_rows && looks_like_names)
    }

    /// The width without the nameless columns that spreadsheets leave on the right.
    pub(super) fn named_width(&self) -> usize {
        self.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1)
    }

    /// Files joined end to end bring their headers along.
    pub(super) fn is_repeated_by(&self, cells: &[String]) -> bool {
        let names = cells.iter().map(|cell| cell.trim_start_matches('\u{feff}').trim());
        names.eq(self.names.iter().map(String::as_str))
    }

    fn is_unmistakable(&self) -> bool {
        self.has_text && self.known_names > 1
    }

    fn filled(&self) -> usize {
        self.names.iter().filter(|name| !name.is_empty()).count()
    }
}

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
