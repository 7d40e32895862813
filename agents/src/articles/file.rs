//! One file of any format as a header and rows of cells.

use std::path::Path;

use encoding_rs::Encoding;

use super::columns::Columns;
use super::error::{ReadError, Result};
use super::header::{HEADER_SEARCH_LINES, Header};
use super::lines::{Lines, MAX_ROW_BYTES};
use super::options::{Format, InputFile, ReadOptions};
use super::source::Source;
use super::{delimited, json_lines, plain_text};

#[derive(Debug)]
pub(super) struct ArticleFile {
    /// The path as it was given.
    pub(super) name: String,
    /// The label of every row, where the file has one.
    pub(super) label: Option<String>,
    pub(super) header: Vec<String>,
    pub(super) columns: Columns,
    source: Source,
    layout: Layout,
    limit: usize,
}

#[derive(Debug)]
enum Layout {
    Table(Header),
    JsonLines,
    Text,
}

impl ArticleFile {
    pub(super) fn open(
        file: &InputFile,
        options: &ReadOptions,
        encoding: Option<&'static Encoding>,
    ) -> Result<Self> {
        let name = file.path.display().to_string();
        let limit = options.limit.unwrap_or(usize::MAX);
        let open = || {
            let source = Source::open(&file.path, encoding)?;
            let layout = layout(&file.path, &first_lines(source.lines()?)?, options)?;
            let (header, options) = match &layout {
                Layout::Table(header) => (header.names.clone(), options),
                Layout::JsonLines => (json_lines::header(source.lines()?, limit)?, options),
                Layout::Text => (plain_text::header(), &ReadOptions::default()),
            };
            let columns = Columns::find(&header, options)?;
            let (name, label) = (name.clone(), file.label.clone());
            Ok(Self { name, label, header, columns, source, layout, limit })
        };
        open().map_err(|error: ReadError| error.in_file(spoken(&name)))
    }

    pub(super) fn is_plain_text(&self) -> bool {
        matches!(self.layout, Layout::Text)
    }

    /// The file's name in a message.
    pub(super) fn spoken_name(&self) -> &str {
        spoken(&self.name)
    }

    /// A new pass over the rows, each as wide as the header. It ends at the first error.
    pub(super) fn rows(&self) -> impl Iterator<Item = Result<Vec<String>>> + Send {
        let mut pass = Some(self.lines_after_header());
        let rows = std::iter::from_fn(move || {
            let mut lines = match pass.take()? {
                Ok(lines) => lines,
                Err(error) => return Some(Err(error)),
            };
            let row = match &self.layout {
                Layout::Text => return Some(plain_text::cells(lines)),
                Layout::JsonLines => json_lines::next_cells(&mut lines, &self.header),
                Layout::Table(header) => {
                    delimited::next_cells(&mut lines, header, self.columns.text)
                }
            };
            pass = matches!(row, Ok(Some(_))).then_some(Ok(lines));
            row.transpose()
        });
        rows.take(self.limit).map(|row| row.map_err(|error| error.in_file(self.spoken_name())))
    }

    fn lines_after_header(&self) -> Result<Lines> {
        let mut lines = self.source.lines()?;
        if let Layout::Table(header) = &self.layout {
            for _ in 0..header.line {
                lines.read()?;
            }
        }
        Ok(lines)
    }
}

fn spoken(name: &str) -> &str {
    if name == "-" { "stdin" } else { name }
}

fn first_lines(mut lines: Lines) -> Result<Vec<String>> {
    let (mut first, mut bytes) = (Vec::new(), 0);
    while first.len() < HEADER_SEARCH_LINES && bytes < MAX_ROW_BYTES {
        let Some(line) = lines.read()? else { break };
        bytes += line.len();
        first.push(line);
    }
    Ok(first)
}

fn layout(path: &Path, lines: &[String], options: &ReadOptions) -> Result<Layout> {
    let header = Header::find(lines, options);
    let format = match options.format {
        Some(format) => format,
        None => apparent_format(path, lines, header.as_ref(), options)?,
    };
    match (format, header) {
        (Format::Text, _) => Ok(Layout::Text),
        _ if lines.iter().all(|line| line.trim().is_empty()) => Err(ReadError::new("is empty")),
        (Format::JsonLines, _) => Ok(Layout::JsonLines),
        (Format::Table, Some(header)) => Ok(Layout::Table(header)),
        (Format::Table, None) => Err(ReadError::new("has no header, such as id,text,label")),
    }
}

fn apparent_format(
    path: &Path,
    lines: &[String],
    header: Option<&Header>,
    options: &ReadOptions,
) -> Result<Format> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let characters = lines.iter().flat_map(|line| line.chars()).filter(|c| !c.is_whitespace());
    let start = characters.take(20).collect::<String>().to_lowercase();
    let starts_with = |any: [&str; 2]| any.iter().any(|prefix| start.starts_with(prefix));
    if matches!(extension.as_str(), "html" | "htm") || starts_with(["<!doctypehtml", "<html"]) {
        return Err(ReadError::new("is a web page; save the article's text in a text file"));
    }
    let names_a_column = options.text_column.is_some() && extension != "txt";
    Ok(match extension.as_str() {
        _ if starts_with(["{\"", "[{\""]) => Format::JsonLines,
        "jsonl" | "ndjson" | "json" => Format::JsonLines,
        "csv" | "tsv" | "tab" => Format::Table,
        _ if names_a_column || header.is_some_and(|it| it.is_convincing(lines)) => Format::Table,
        _ => Format::Text,
    })
}
