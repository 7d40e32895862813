//! Which form a file has, going by its first bytes, its name and its first lines.

use std::path::{Path, PathBuf};

use super::delimited::{self, first_lines, is_convincing};
use super::options::{Format, ReadOptions};
use super::source::{Kind, Source};
use super::workbook;
use crate::error::{ReadError, Result};
use crate::header::Header;

const PAGE_STARTS: [&str; 3] = ["<!doctypehtml", "<html", "<!--savedfromurl"];

#[derive(Debug)]
pub(super) enum Layout {
    Table(Header),
    /// The copy of a workbook's sheet.
    Sheet(Header),
    JsonLines,
    /// An array, or objects that span lines.
    JsonDocument,
    Parquet,
    Text,
    WebPage,
}

impl Layout {
    /// Also returns the source to read, which for a workbook is the copy of one sheet.
    pub(super) fn of(path: &Path, source: Source, options: &ReadOptions) -> Result<(Self, Source)> {
        Ok(match source.kind {
            Kind::Text | Kind::Gzip => (Self::of_text(&extension(path), &source, options)?, source),
            Kind::Parquet => (Self::Parquet, source),
            Kind::Zip | Kind::OldOffice => {
                let (sheet, header) = workbook::table(&source, options)?;
                (Self::Sheet(header), sheet)
            }
        })
    }

    fn of_text(extension: &str, source: &Source, options: &ReadOptions) -> Result<Self> {
        let start = source.start()?;
        let format = options.format.or_else(|| evident_format(extension, &start));
        let first_line = start.trim_start().lines().next().unwrap_or_default().trim_end();
        // An array may be one line of any length, so lines are read only after this.
        if format == Some(Format::JsonLines) && (first_line.starts_with('[') || first_line == "{") {
            return Ok(Self::JsonDocument);
        }
        let lines = first_lines(source.lines()?)?;
        let header = delimited::header(&lines, options);
        let is_table = (options.text_column.is_some() && extension != "txt")
            || header.as_ref().is_some_and(|header| is_convincing(header, &lines));
        match (format.unwrap_or(if is_table { Format::Table } else { Format::Text }), header) {
            (Format::Text, _) => Ok(Self::Text),
            (Format::WebPage, _) => Ok(Self::WebPage),
            _ if lines.iter().all(|line| line.trim().is_empty()) => Err(ReadError::new("is empty")),
            (Format::JsonLines, _) => Ok(Self::JsonLines),
            (Format::Table, Some(header)) => Ok(Self::Table(header)),
            (Format::Table, None) => Err(ReadError::new("has no header, such as id,text,label")),
        }
    }
}

fn evident_format(extension: &str, start: &str) -> Option<Format> {
    let start = start.split_whitespace().collect::<String>().to_lowercase();
    let is_xhtml = start.starts_with("<?xml") && start.contains("<html");
    match extension {
        _ if is_xhtml || PAGE_STARTS.iter().any(|it| start.starts_with(it)) => {
            Some(Format::WebPage)
        }
        "html" | "htm" | "xhtml" => Some(Format::WebPage),
        _ if start.starts_with("{\"") || start.starts_with("[{\"") => Some(Format::JsonLines),
        "jsonl" | "ndjson" | "json" => Some(Format::JsonLines),
        // A download that failed keeps its name, and is no article.
        "csv" | "tsv" | "tab" | "parquet" | "xlsx" | "xlsm" | "xls" => Some(Format::Table),
        _ => None,
    }
}

/// `a.csv` for `a.csv.gz`.
pub(super) fn unpacked_name(path: &Path) -> PathBuf {
    let is_packed = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    if is_packed { path.with_extension("") } else { path.to_owned() }
}

/// In lower case, and without `.gz`.
pub(super) fn extension(path: &Path) -> String {
    unpacked_name(path).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
