//! One delimited file, as a program or a spreadsheet saved it: finds the header and the separator.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use csv::{ReaderBuilder, StringRecord};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::bounded::{Bounded, OverLimit};
use super::json_lines::AsCsv;
use crate::error::{Error, Result, require};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// The header must start and end within this many bytes.
const HEAD_BYTES: u64 = 1 << 16;

pub(super) struct Table {
    path: PathBuf,
    reader: csv::Reader<Bounded<Box<dyn Read>>>,
    /// In lower case.
    pub(super) header: Vec<String>,
    record: StringRecord,
    /// Counts the rows under the header that hold anything.
    row: usize,
}

impl Table {
    /// `-` is stdin.
    pub(super) fn open(path: &Path) -> Result<Self> {
        let unreadable = |error| Error::Read(path.to_owned(), error);
        let bytes: Box<dyn Read> = if path == Path::new("-") {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path).map_err(unreadable)?)
        };
        let decoder =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let mut text = AsCsv::if_json(BufReader::new(decoder)).map_err(unreadable)?;
        let mut head = Vec::new();
        text.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(unreadable)?;
        let name = path.display();
        require!(!head.trim_ascii().is_empty(), Scores, "{name} is empty");
        require!(!head.contains(&0), Scores, "{name} is not a text file; save it as CSV");
        let (separator, header, end) = find_header(&head).ok_or_else(|| {
            Error::Scores(format!(
                "{name} has no header with a column `id` or `label`; `agents extract` writes \
                 the CSV file that is wanted here"
            ))
        })?;
        let rest: Box<dyn Read> = Box::new(Cursor::new(head.split_off(end)).chain(text));
        let reader = dialect(separator).from_reader(Bounded::new(rest, separator));
        Ok(Self { path: path.to_owned(), reader, header, record: StringRecord::new(), row: 0 })
    }

    /// Moves to the next row. Skips empty rows, and the header where joined files repeat it.
    pub(super) fn advance(&mut self) -> Result<bool> {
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
                    return Err(Error::Read(self.path.clone(), error));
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
    pub(super) fn text(&self, column: Option<usize>) -> &str {
        column.and_then(|column| self.record.get(column)).unwrap_or_default().trim()
    }

    /// The same, for a column of our own, in which R's and databases' words for a blank are blanks.
    pub(super) fn value(&self, column: Option<usize>) -> &str {
        match self.text(column) {
            "NA" | "N/A" | "n/a" | "#N/A" | "<NA>" | "NULL" | "null" => "",
            text => text,
        }
    }

    pub(super) fn name(&self) -> std::path::Display<'_> {
        self.path.display()
    }

    /// An error about the current row.
    pub(super) fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::Scores(format!("{}, row {} under the header: {cause}", self.name(), self.row))
    }
}

pub(super) fn heading(cell: &str) -> String {
    cell.trim_start_matches('\u{feff}').trim().to_lowercase().replace(char::is_control, " ")
}

fn dialect(separator: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    builder
}

/// The first row that names `id` or `label` among other columns: its separator, cells and end.
fn find_header(head: &[u8]) -> Option<(u8, Vec<String>, usize)> {
    let candidates = SEPARATORS.into_iter().filter_map(|separator| {
        let mut reader = dialect(separator).from_reader(head);
        let mut header = reader.byte_records().map_while(|row| row.ok()).find_map(|row| {
            let cells: Vec<_> =
                row.iter().map(|cell| heading(&String::from_utf8_lossy(cell))).collect();
            (cells.len() > 1 && cells.iter().any(|cell| cell == "id" || cell == "label"))
                .then_some(cells)
        })?;
        while header.pop_if(|cell| cell.is_empty()).is_some() {}
        Some((separator, header, reader.position().byte() as usize))
    });
    candidates.min_by_key(|(_, _, end)| *end)
}
