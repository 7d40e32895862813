//! Finding a table's header and separator, under whatever title stands above them.

use std::cmp::Reverse;
use std::io::Cursor;

use crate::cells::split_row;
use crate::lines::Lines;

const SEPARATORS: [char; 4] = [',', '\t', ';', '|'];

/// How much a column's name, known to a reader, says for its row being the header.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sign {
    Weak,
    /// Enough beside any other known name.
    Strong,
    /// Enough beside any other name at all.
    Sure,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Header {
    pub(crate) names: Vec<String>,
    /// `None` for a single column, whose commas are then text.
    pub(crate) separator: Option<char>,
    /// The number of lines above it.
    pub(crate) lines_above: usize,
    pub(crate) known_names: usize,
    pub(crate) has_strong_name: bool,
    pub(crate) is_unmistakable: bool,
    /// Whether there is a space after a separator, as in a sentence.
    pub(crate) is_spaced: bool,
}

impl Header {
    /// The row with the best claim, by the signs of its names. Failing that the first full row, so
    /// that a message can list its names. `rows` has, for each line, what a row that starts there
    /// may take.
    pub(crate) fn find(
        rows: impl Iterator<Item = impl AsRef<str>>,
        sign: impl Fn(&str) -> Option<Sign>,
    ) -> Option<Self> {
        let mut candidates: Vec<Self> = Vec::new();
        for (line, row) in rows.enumerate() {
            let readings =
                SEPARATORS.iter().filter_map(|&it| Self::parse(line, row.as_ref(), it, &sign));
            let best = readings.max_by_key(|header| (header.known_names, header.names.len()));
            let Some(header) = best else { continue };
            if header.is_unmistakable {
                return Some(header);
            }
            // Under a row as full as itself, a line with a cell like "article" is data.
            if header.filled() > candidates.last().map_or(0, Self::filled) {
                candidates.push(header);
            }
        }
        let claim = |it: &Self| Reverse((it.has_strong_name, it.known_names > 0, it.filled() > 1));
        candidates.into_iter().min_by_key(claim)
    }

    fn parse(
        lines_above: usize,
        row: &str,
        separator: char,
        sign: impl Fn(&str) -> Option<Sign>,
    ) -> Option<Self> {
        let mut lines = Lines::new(Box::new(Cursor::new(row.to_owned())));
        let cells = split_row(lines.read().ok()??, &mut lines, Some(separator), 0).ok()?.cells;
        let signs: Vec<_> = cells.iter().filter_map(|name| sign(name)).collect();
        let has_strong_name = signs.contains(&Sign::Strong);
        Some(Self {
            names: cells.iter().map(|name| name.trim().to_owned()).collect(),
            separator: (cells.len() > 1).then_some(separator),
            lines_above,
            known_names: signs.len(),
            has_strong_name,
            is_unmistakable: (has_strong_name && signs.len() > 1)
                || (signs.contains(&Sign::Sure) && cells.len() > 1),
            is_spaced: cells.iter().any(|name| name.starts_with(' ')),
        })
    }

    fn filled(&self) -> usize {
        self.names.iter().filter(|name| !name.is_empty()).count()
    }
}

/// A name without its letter case, spaces and punctuation.
pub(crate) fn bare(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
