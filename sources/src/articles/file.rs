//! One file of any format as a header and rows of cells.

use std::iter::from_fn;
use std::sync::OnceLock;

use encoding_rs::Encoding;

use super::columns::{Columns, position};
use super::json::{Document, Objects};
use super::layout::Layout;
use super::options::ReadOptions;
use super::source::{InputFile, Source};
use super::{delimited, parquet_table, plain_text, web_page};
use crate::error::{ReadError, Result};

type Rows<'a> = Box<dyn Iterator<Item = Result<Vec<String>>> + Send + 'a>;

#[derive(Debug)]
pub(super) struct ArticleFile {
    /// The path as it was given.
    pub(super) name: String,
    /// The label of every row, where the file has one.
    pub(super) label: Option<String>,
    pub(super) header: Vec<String>,
    pub(super) columns: Columns,
    /// The columns whose cells are looked at, in ascending order.
    used: Vec<usize>,
    source: Source,
    layout: Layout,
    limit: usize,
    /// Set once a doubt about the last row has been told, since there are several passes.
    doubted: OnceLock<()>,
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
            let (layout, source) = Layout::of(&file.path, Source::open(file, encoding)?, options)?;
            let (header, options) = match &layout {
                Layout::Table(header) | Layout::Sheet(header) => (header.names.clone(), options),
                Layout::JsonLines | Layout::JsonDocument => {
                    (objects(&layout, &source)?.header(limit)?, options)
                }
                Layout::Parquet => (parquet_table::header(source.handle()?)?, options),
                Layout::Text | Layout::WebPage => (plain_text::header(), &ReadOptions::default()),
            };
            if header.is_empty() {
                return Err(ReadError::new("is empty"));
            }
            let columns = Columns::find(&header, options)?;
            let used = used_columns(&header, &columns, options);
            let (name, label) = (name.clone(), file.label.clone());
            Ok(Self {
                name,
                label,
                header,
                columns,
                used,
                source,
                layout,
                limit,
                doubted: OnceLock::new(),
            })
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
        let mut rows = self.pass().unwrap_or_else(|error| Box::new([Err(error)].into_iter()));
        let mut has_failed = false;
        let until_error = from_fn(move || {
            let row = if has_failed { None } else { rows.next() }?;
            has_failed = row.is_err();
            Some(row.map_err(|error| error.in_file(self.spoken_name())))
        });
        until_error.take(self.limit)
    }

    fn pass(&self) -> Result<Rows<'_>> {
        let (source, columns) = (&self.source, &self.columns);
        let only = |cells| Box::new([Ok(cells)].into_iter());
        Ok(match &self.layout {
            Layout::Text => only(vec![String::new(), plain_text::whole(source.lines()?)?]),
            Layout::WebPage => only(web_page::cells(&plain_text::whole(source.lines()?)?)?),
            Layout::JsonLines | Layout::JsonDocument => {
                let mut objects = objects(&self.layout, source)?;
                Box::new(from_fn(move || objects.next_cells(&self.header, columns).transpose()))
            }
            Layout::Parquet => {
                let mut rows = parquet_table::Rows::new(source.handle()?, &self.used)?;
                Box::new(from_fn(move || rows.next_cells(columns.text).transpose()))
            }
            Layout::Table(header) | Layout::Sheet(header) => {
                let mut lines = source.lines()?;
                for _ in 0..=header.lines_above {
                    lines.read()?;
                }
                let doubt = move |line| {
                    if self.doubted.set(()).is_ok() {
                        tracing::warn!(
                            "{}: line {line}: {}",
                            self.spoken_name(),
                            delimited::HALF_A_PAIR
                        );
                    }
                };
                let is_sheet = matches!(self.layout, Layout::Sheet(_));
                Box::new(from_fn(move || {
                    delimited::next_cells(&mut lines, header, is_sheet, columns.text, doubt)
                        .transpose()
                }))
            }
        })
    }
}

fn spoken(name: &str) -> &str {
    if name == "-" { "stdin" } else { name }
}

fn objects(layout: &Layout, source: &Source) -> Result<Objects> {
    Ok(match layout {
        Layout::JsonDocument => Objects::Document(Document::new(source.text()?)),
        _ => Objects::Lines(source.lines()?),
    })
}

fn used_columns(header: &[String], columns: &Columns, options: &ReadOptions) -> Vec<usize> {
    let mut used = vec![columns.id, columns.title, Some(columns.text), columns.label];
    used.extend(options.keep.iter().map(|name| position(header, name)));
    (0..header.len()).filter(|&column| options.discover || used.contains(&Some(column))).collect()
}
