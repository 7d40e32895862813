//! The rows of a scores file, as a program or a spreadsheet saved it.
//!
//! It may have millions, so the `csv` crate reads them, into one record.

mod bounded;
mod json_lines;
#[cfg(feature = "articles")]
mod parquet;

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use csv::{ByteRecord, ReaderBuilder, StringRecord};

use self::bounded::{Bounded, OverLimit};
use self::json_lines::AsCsv;
use crate::header::{Header, Sign};
use crate::lines::decoded;

/// The header must lie within this many bytes.
const HEAD_BYTES: u64 = 1 << 16;
/// A spreadsheet's user may break the lines of headings.
const MAX_HEADER_LINES: usize = 100;

/// Why a scores file was refused.
#[derive(Debug, thiserror::Error)]
pub enum TableError {
    #[error("cannot read {}", .0.display())]
    Read(PathBuf, #[source] io::Error),
    #[error("{0}")]
    Malformed(String),
}

type Result<T> = std::result::Result<T, TableError>;

/// CSV, JSON Lines or Parquet, of which one row is in memory at a time.
pub struct Table {
    path: PathBuf,
    reader: csv::Reader<Bounded<Box<dyn Read>>>,
    /// Each name as [`heading`] gives it.
    pub header: Vec<String>,
    record: StringRecord,
    /// Counts the rows under the header that hold anything.
    row: usize,
}

impl Table {
    /// `-` is stdin.
    pub fn open(path: &Path) -> Result<Self> {
        let unreadable = |error| TableError::Read(path.to_owned(), error);
        let malformed = |problem| TableError::Malformed(format!("{} {problem}", path.display()));
        let bytes: Box<dyn Read + Send> = if path == Path::new("-") {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path).map_err(unreadable)?)
        };
        #[cfg(feature = "articles")]
        let bytes = {
            let is_file = path != Path::new("-") && path.is_file();
            let file = is_file.then(|| File::open(path)).transpose().map_err(unreadable)?;
            parquet::AsCsv::if_parquet(bytes, file).map_err(unreadable)?
        };
        let mut text = AsCsv::if_json(decoded(bytes, None)).map_err(unreadable)?;
        let mut head = Vec::new();
        text.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(unreadable)?;
        if head.trim_ascii().is_empty() {
            return Err(malformed("is empty"));
        } else if head.contains(&0) {
            return Err(malformed("is not a text file; save it as CSV"));
        }
        let (start, separator) = find_header(&head).ok_or_else(|| {
            malformed(
                "has no header with a column `id` or `label`; `agents extract` writes the CSV file \
                 that is wanted here",
            )
        })?;
        let rows: Box<dyn Read> = Box::new(Cursor::new(head.split_off(start)).chain(text));
        let mut dialect = ReaderBuilder::new();
        dialect.delimiter(separator).has_headers(false).flexible(true);
        let mut reader = dialect.from_reader(Bounded::new(rows, separator));
        let mut names = ByteRecord::new();
        reader.read_byte_record(&mut names).map_err(|error| unreadable(error.into()))?;
        let mut header: Vec<_> =
            names.iter().map(|it| heading(&String::from_utf8_lossy(it))).collect();
        while header.pop_if(|name| name.is_empty()).is_some() {}
        Ok(Self { path: path.to_owned(), reader, header, record: StringRecord::new(), row: 0 })
    }

    /// Moves to the next row. Skips empty rows, and the header where joined files repeat it.
    pub fn advance(&mut self) -> Result<bool> {
        self.row += 1;
        loop {
            self.reader.get_mut().start_row();
            let more = self.reader.read_record(&mut self.record);
            if self.reader.get_ref().is_over_limit() {
                return Err(self.fault(format!("it {OverLimit}")));
            }
            match more.map_err(csv::Error::into_kind) {
                Ok(false) => return Ok(false),
                Ok(true) => {}
                Err(csv::ErrorKind::Io(error)) => {
                    return Err(TableError::Read(self.path.clone(), error));
                }
                Err(_) => return Err(self.fault("it is not UTF-8; save the file as \"CSV UTF-8\"")),
            }
            let is_empty = self.record.iter().all(|cell| cell.trim().is_empty());
            let is_header = self.record.iter().zip(&self.header).all(|(a, b)| heading(a) == *b);
            if !is_empty && !is_header {
                return self.check_width().map(|()| true);
            }
        }
    }

    fn check_width(&self) -> Result<()> {
        let (found, wanted) = (self.record.len(), self.header.len());
        let cause = if found < wanted {
            "is the file cut short, or a quote left open?"
        } else if self.record.iter().skip(wanted).any(|cell| !cell.trim().is_empty()) {
            "does a cell hold the separator, such as a decimal comma, outside quotes?"
        } else {
            return Ok(());
        };
        Err(self.fault(format!("it has {found} cells where the header has {wanted}; {cause}")))
    }

    /// The current row's cell; blank where the file has no such column.
    pub fn text(&self, column: Option<usize>) -> &str {
        column.and_then(|column| self.record.get(column)).unwrap_or_default().trim()
    }

    /// The same, for a column of our own, in which R's and databases' words for a blank are blanks.
    pub fn value(&self, column: Option<usize>) -> &str {
        match self.text(column) {
            "NA" | "N/A" | "n/a" | "#N/A" | "<NA>" | "NULL" | "null" => "",
            text => text,
        }
    }

    /// The file's path.
    pub fn name(&self) -> std::path::Display<'_> {
        self.path.display()
    }

    /// An error about the current row.
    pub fn fault(&self, cause: impl std::fmt::Display) -> TableError {
        TableError::Malformed(format!(
            "{}, row {} under the header: {cause}",
            self.name(),
            self.row
        ))
    }
}

/// A column's name, trimmed and in lower case.
pub fn heading(cell: &str) -> String {
    cell.trim_start_matches('\u{feff}').trim().to_lowercase().replace(char::is_control, " ")
}

/// The byte at which the header starts, and its separator.
fn find_header(head: &[u8]) -> Option<(usize, u8)> {
    let lines: Vec<_> = head.split_inclusive(|byte| b"\r\n".contains(byte)).collect();
    let rows = (0..lines.len()).map(|first| {
        let row = lines[first..lines.len().min(first + MAX_HEADER_LINES)].concat();
        String::from_utf8_lossy(&row).into_owned()
    });
    let sign = |name: &str| matches!(heading(name).as_str(), "id" | "label").then_some(Sign::Sure);
    let header = Header::find(rows, sign).filter(|header| header.is_unmistakable)?;
    Some((lines[..header.lines_above].concat().len(), header.separator? as u8))
}
