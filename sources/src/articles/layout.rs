//! Which form a file has, going by its first bytes, its name and its first lines.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::delimited::{self, first_lines, is_convincing};
use super::documents::Document;
use super::exports::Export;
use super::headerless::{self, Table};
use super::json::{self, X_ARCHIVE};
use super::options::{Format, ReadOptions};
use super::source::{Kind, Source};
use super::workbook;
use super::zipped::Zipped;
use crate::error::{ReadError, Result};

/// The first element, under any declarations and comments.
static ROOT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(?s:\s|<\?.*?\?>|<!--.*?-->|<![^-][^>\[]*(?:\[.*?\])?>)*<([a-z][a-z0-9:]*)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Those that are read anew in each pass.
#[derive(Debug)]
pub(super) enum Layout {
    Table(Table),
    JsonLines,
    /// An array, or objects that span lines.
    JsonDocument,
    Parquet,
    Text,
}

pub(super) enum Form {
    Rows(Layout),
    Document(Document),
}

impl Form {
    /// Also returns the source to read, which for an archive may be the copy of one part.
    pub(super) fn of(path: &Path, source: Source, options: &ReadOptions) -> Result<(Self, Source)> {
        let zipped = (source.kind == Kind::Zip).then(|| Zipped::of(&source)).transpose()?;
        Ok(match (source.kind, zipped) {
            (_, Some(Zipped::Document(text))) => (Self::Document(Document::Word(text)), source),
            (_, Some(Zipped::Chat(chat))) => {
                (Self::Document(Document::Export(Export::WhatsApp)), chat)
            }
            (Kind::Zip | Kind::OldOffice, _) => {
                let (sheet, table) = workbook::table(&source, options)?;
                (Self::Rows(Layout::Table(table)), sheet)
            }
            (Kind::Parquet, _) => (Self::Rows(Layout::Parquet), source),
            (Kind::Pdf, _) => (Self::Document(Document::Pdf), source),
            (Kind::Warc, _) => (Self::Document(Document::Warc), source),
            (Kind::Text, _) => (Self::of_text(&source.extension(path), &source, options)?, source),
        })
    }

    fn of_text(extension: &str, source: &Source, options: &ReadOptions) -> Result<Self> {
        let start = source.start()?;
        let format =
            options.format.map_or_else(|| evident_format(extension, &start), |it| Ok(Some(it)))?;
        match format {
            Some(Format::WebPage) => return Ok(Self::Document(Document::Page)),
            Some(Format::Feed) => return Ok(Self::Document(Document::Feed)),
            Some(Format::Text) => return Ok(Self::Rows(Layout::Text)),
            Some(Format::JsonLines) => {
                return json_layout(extension, &start, source).map(Self::Rows);
            }
            Some(Format::Table) | None => {}
        }
        let lines = first_lines(source.lines()?)?;
        let header = delimited::header(&lines, options);
        if format.is_none() {
            let is_sure = header.as_ref().is_some_and(|it| it.is_unmistakable && !it.is_spaced);
            if !is_sure && let Some(export) = Export::of(|| source.lines(), options.follows_links) {
                return Ok(Self::Document(Document::Export(export)));
            }
            let is_table = (options.text_column.is_some() && extension != "txt")
                || options.text_column_number().is_some()
                || header.as_ref().is_some_and(|header| is_convincing(header, &lines))
                || headerless::is_table(&lines);
            if !is_table {
                return Ok(Self::Rows(Layout::Text));
            }
        }
        if lines.iter().all(|line| line.trim().is_empty()) {
            return Err(ReadError::new("is empty"));
        }
        Ok(Self::Rows(Layout::Table(headerless::table(header, &lines, false, options)?)))
    }
}

/// An array or a wrapper may be one line of any length.
fn json_layout(extension: &str, start: &str, source: &Source) -> Result<Layout> {
    let start = start.trim_start();
    if start.starts_with('[') || start.starts_with(X_ARCHIVE) {
        return Ok(Layout::JsonDocument);
    }
    let mut lines = source.lines()?;
    loop {
        return match lines.read() {
            Ok(None) => Err(ReadError::new("is empty").of_other_kind()),
            Ok(Some(line)) if line.trim().is_empty() => continue,
            Ok(Some(line)) if json::is_whole(&line) || !start.starts_with('{') => {
                Ok(Layout::JsonLines)
            }
            Ok(Some(line)) if ["jsonl", "ndjson"].contains(&extension) && line.trim() != "{" => {
                Ok(Layout::JsonLines)
            }
            _ => Ok(Layout::JsonDocument),
        };
    }
}

fn evident_format(extension: &str, start: &str) -> Result<Option<Format>> {
    let start = start.trim_start().to_lowercase();
    let root = start.starts_with('<').then(|| ROOT.captures(&start)).flatten();
    let root = root.and_then(|it| it.get(1)?.as_str().rsplit(':').next()).unwrap_or_default();
    let start = start.split_whitespace().collect::<String>();
    let is_json =
        start.starts_with("{\"") || start.starts_with("[{\"") || start.starts_with("window.ytd.");
    let is_json_feed = start.replace('\\', "").starts_with(r#"{"version":"https://jsonfeed.org/"#);
    Ok(Some(match extension {
        _ if is_json_feed || ["rss", "feed", "rdf"].contains(&root) => Format::Feed,
        _ if ["html", "head", "body", "meta"].contains(&root) => Format::WebPage,
        _ if start.starts_with("<!doctypehtml") || start.starts_with("<!--savedfromurl") => {
            Format::WebPage
        }
        "html" | "htm" | "xhtml" => Format::WebPage,
        _ if is_json => Format::JsonLines,
        "jsonl" | "ndjson" | "json" => Format::JsonLines,
        "rss" | "atom" => Format::Feed,
        _ if extension == "xml" || start.starts_with("<?xml") => {
            let problem = "is XML, but no RSS or Atom feed; save its articles as CSV or JSON";
            return Err(ReadError::new(problem).of_other_kind());
        }
        // A download that failed keeps its name, and is no article.
        "csv" | "tsv" | "tab" | "parquet" | "xlsx" | "xlsm" | "xls" => Format::Table,
        "pdf" | "docx" | "warc" | "wet" => {
            return Err(ReadError::new(
                "is not what its name says; was it cut short, or is it an error page?",
            ));
        }
        _ => return Ok(None),
    }))
}
