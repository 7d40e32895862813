//! A table with typed columns, written a row at a time as CSV, a workbook, Parquet or JSON Lines.
//!
//! The forms hold the same: a blank text and a number that is not finite are empty cells in each.

mod parquet;
#[cfg(test)]
mod tests;
mod xlsx;

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use serde_json::{Map, Value};

use super::text_cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Csv,
    /// CSV behind a byte-order mark, without which Excel misreads UTF-8.
    ExcelCsv,
    /// Its rows stay in memory until the end.
    Xlsx,
    Parquet,
    JsonLines,
}

impl Form {
    /// For [`write_output`](super::write_output).
    pub const EXTENSIONS: &[&str] = &["csv", "xlsx", "parquet", "jsonl", "ndjson"];

    /// The form that a file's extension promises.
    pub fn named(path: impl AsRef<Path>) -> Option<Self> {
        match path.as_ref().extension()?.to_ascii_lowercase().to_str()? {
            "csv" => Some(Self::Csv),
            "xlsx" => Some(Self::Xlsx),
            "parquet" => Some(Self::Parquet),
            "jsonl" | "ndjson" => Some(Self::JsonLines),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    Number,
    Integer,
    Flag,
}

/// Any column takes `Empty`, and otherwise only cells of its own [`Kind`].
#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    Empty,
    Text(Cow<'a, str>),
    /// For a text column: an array in JSON, and elsewhere joined by `|`.
    Names(Vec<String>),
    Number(f64),
    Integer(i64),
    Flag(bool),
}

impl Cell<'_> {
    fn suits(&self, kind: Kind) -> bool {
        match self {
            Self::Empty => true,
            Self::Text(_) | Self::Names(_) => kind == Kind::Text,
            Self::Number(_) => kind == Kind::Number,
            Self::Integer(_) => kind == Kind::Integer,
            Self::Flag(_) => kind == Kind::Flag,
        }
    }

    /// Blank for a cell that counts as empty.
    fn text(&self, decimals: Option<usize>) -> Cow<'_, str> {
        match (self, decimals) {
            (Self::Empty, _) => "".into(),
            (Self::Text(text), _) => Cow::Borrowed(text),
            (Self::Names(names), _) => names.join("|").into(),
            (Self::Number(number), _) if !number.is_finite() => "".into(),
            (Self::Number(number), Some(decimals)) => format!("{number:.decimals$}").into(),
            (Self::Number(number), None) => number.to_string().into(),
            (Self::Integer(integer), _) => integer.to_string().into(),
            (Self::Flag(flag), _) => flag.to_string().into(),
        }
    }

    /// By way of the CSV's text, so that every form holds the same number.
    fn value(&self, decimals: Option<usize>) -> Value {
        match self {
            Self::Integer(integer) => (*integer).into(),
            Self::Flag(flag) => (*flag).into(),
            Self::Number(_) => self.text(decimals).parse::<f64>().ok().into(),
            _ => Some(self.text(None)).filter(|text| !text.is_empty()).into(),
        }
    }
}

/// It is whole only after [`finish`](Self::finish).
pub struct Table<'a> {
    columns: Vec<(String, Kind)>,
    decimals: Option<usize>,
    writer: Writer<'a>,
}

enum Writer<'a> {
    Csv(Box<csv::Writer<&'a mut dyn Write>>),
    Xlsx(Box<xlsx::Sheet>, &'a mut dyn Write),
    Parquet(Box<parquet::Groups>, &'a mut dyn Write),
    JsonLines(&'a mut dyn Write),
}

impl<'a> Table<'a> {
    pub fn new(form: Form, columns: &[(&str, Kind)], sink: &'a mut dyn Write) -> io::Result<Self> {
        let mut seen = HashSet::new();
        if let Some((name, _)) = columns.iter().find(|(name, _)| !seen.insert(name)) {
            return Err(io::Error::other(format!("the table would have two columns {name:?}")));
        }
        let writer = match form {
            Form::Csv | Form::ExcelCsv => {
                if form == Form::ExcelCsv {
                    sink.write_all("\u{feff}".as_bytes())?;
                }
                let mut writer = csv::Writer::from_writer(sink);
                write_record(&mut writer, columns.iter().map(|&(name, _)| name.into()))?;
                Writer::Csv(Box::new(writer))
            }
            Form::Xlsx => Writer::Xlsx(Box::new(xlsx::Sheet::new(columns)?), sink),
            Form::Parquet => Writer::Parquet(Box::new(parquet::Groups::new(columns)?), sink),
            Form::JsonLines => Writer::JsonLines(sink),
        };
        let columns = columns.iter().map(|&(name, kind)| (name.to_owned(), kind)).collect();
        Ok(Self { columns, decimals: None, writer })
    }

    /// Rounds the numbers, in every form. Otherwise they keep all their digits.
    pub fn with_decimals(self, decimals: usize) -> Self {
        Self { decimals: Some(decimals), ..self }
    }

    pub fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        let (columns, decimals) = (&self.columns, self.decimals);
        if cells.len() != columns.len() {
            let problem = format!("a row has {} cells for {} columns", cells.len(), columns.len());
            return Err(io::Error::other(problem));
        }
        if let Some((_, (name, _))) = cells.iter().zip(columns).find(|(a, b)| !a.suits(b.1)) {
            return Err(io::Error::other(format!("a cell does not suit the column {name:?}")));
        }
        let values = cells.iter().map(|cell| cell.value(decimals));
        match &mut self.writer {
            Writer::Csv(writer) => write_record(writer, cells.iter().map(|it| it.text(decimals))),
            Writer::Xlsx(sheet, _) => sheet.add(values),
            Writer::Parquet(groups, sink) => groups.add(values, sink),
            Writer::JsonLines(sink) => {
                let values = cells.iter().map(|cell| match cell {
                    Cell::Names(names) => names.clone().into(),
                    other => other.value(decimals),
                });
                let object: Map<_, _> = columns.iter().map(|it| it.0.clone()).zip(values).collect();
                sink.write_all(format!("{}\n", Value::Object(object)).as_bytes())
            }
        }
    }

    /// Passes the rows so far on, in the forms that can be read before their end.
    pub fn flush(&mut self) -> io::Result<()> {
        match &mut self.writer {
            Writer::Csv(writer) => writer.flush(),
            Writer::Xlsx(_, sink) | Writer::Parquet(_, sink) | Writer::JsonLines(sink) => {
                sink.flush()
            }
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        match self.writer {
            Writer::Xlsx(sheet, sink) => sheet.finish(sink),
            Writer::Parquet(groups, sink) => groups.finish(sink),
            Writer::Csv(_) | Writer::JsonLines(_) => self.flush(),
        }
    }
}

fn write_record<'a>(
    writer: &mut csv::Writer<&mut dyn Write>,
    cells: impl Iterator<Item = Cow<'a, str>>,
) -> io::Result<()> {
    let cells = cells.map(|cell| text_cell(&cell).into_owned());
    // The kind is kept, since a closed pipe and a full disk are told by it.
    writer.write_record(cells).map_err(|error| match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    })
}
