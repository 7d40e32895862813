//! One file of any format as a header and rows of cells.

use std::iter::from_fn;
use std::sync::{Arc, OnceLock};

use encoding_rs::Encoding;
use tracing::warn;

use super::columns::{Columns, position};
use super::frame::Frame;
use super::input_file::InputFile;
use super::json::{Document, Objects, Values};
use super::layout::{Form, Layout};
use super::links::{Fetcher, MAX_DOWNLOAD_BYTES, as_link};
use super::options::ReadOptions;
use super::records::{self, Record, Spool, Spooled};
use super::source::Source;
use super::{delimited, job_titles, parquet_table, plain_text};
use crate::choices::Choices;
use crate::error::{ReadError, Result};

type Rows<'a> = Box<dyn Iterator<Item = Result<Vec<String>>> + Send + 'a>;

/// What the files of one input share while they are opened.
pub(super) struct Opener {
    pub(super) options: Arc<ReadOptions>,
    pub(super) spool: Spool,
    pub(super) fetcher: Fetcher,
    encoding: Option<&'static Encoding>,
}

#[derive(Debug)]
enum Contents {
    Read(Layout, Source),
    /// With whether its links lead to more than it holds.
    Spooled(Spooled, bool),
    Held(Frame),
}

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
    contents: Contents,
    options: Arc<ReadOptions>,
    /// Set once a doubt about the last row has been told, since there are several passes.
    doubted: OnceLock<()>,
}

impl Contents {
    fn choices(&self, header: &[String]) -> Choices {
        let columns = header.to_vec();
        match self {
            Self::Read(Layout::Table(table), _) => Choices { columns, ..*table.choices.clone() },
            Self::Read(Layout::Text, _) | Self::Spooled(..) => Choices::default(),
            Self::Read(..) | Self::Held(_) => Choices { columns, ..Choices::default() },
        }
    }
}

impl Opener {
    pub(super) fn new(options: &ReadOptions) -> Result<Self> {
        Ok(Self {
            encoding: options.encoding()?,
            options: Arc::new(options.clone()),
            spool: Spool::default(),
            fetcher: Fetcher::new(options.allows_private_links),
        })
    }

    /// `among_others`, a page or a link that fails becomes a row that says why.
    pub(super) fn open(&mut self, file: &InputFile, among_others: bool) -> Result<ArticleFile> {
        let name = file.name();
        let opened = self.contents(file, &name, among_others).and_then(|contents| {
            ArticleFile::new(name.clone(), file.label.clone(), contents, Arc::clone(&self.options))
        });
        opened.map_err(|error| error.in_file(spoken(&name)))
    }

    fn contents(&mut self, file: &InputFile, name: &str, among_others: bool) -> Result<Contents> {
        let link = as_link(&file.path).map(|_| name);
        let is_document = file.path.extension().is_some_and(|it| it == "pdf" || it == "docx");
        let mut is_single = link.is_some() || is_document;
        let mut read = || {
            let file = file.fetched(&mut self.fetcher, MAX_DOWNLOAD_BYTES)?;
            match Form::of(&file.path, file.source(self.encoding)?, &self.options)? {
                (Form::Rows(layout), source) => Ok(Contents::Read(layout, source)),
                (Form::Document(document), source) => {
                    is_single = document.is_single();
                    let has_links = document.has_links();
                    let rows = self.spool.add(self.options.limit, |records| {
                        document.read(spoken(name), &source, &self.options, records)
                    })?;
                    Ok(Contents::Spooled(rows, has_links))
                }
            }
        };
        match read() {
            Err::<_, ReadError>(error) if is_single && among_others => {
                let record = Record { url: link.unwrap_or_default().into(), ..Record::default() };
                let rows = self.spool.add(None, |records| records.add(record.unread(error)))?;
                Ok(Contents::Spooled(rows, false))
            }
            other => other,
        }
    }
}

impl ArticleFile {
    pub(super) fn of_frame(frame: Frame, options: &ReadOptions) -> Result<Self> {
        let name = frame.name.clone();
        Self::new(name.clone(), None, Contents::Held(frame), Arc::new(options.clone()))
            .map_err(|error| error.in_file(&name))
    }

    fn new(
        name: String,
        label: Option<String>,
        contents: Contents,
        options: Arc<ReadOptions>,
    ) -> Result<Self> {
        let usual = &ReadOptions::default();
        let (header, naming) = match &contents {
            Contents::Read(Layout::Table(table), _) => (table.header.names.clone(), &*options),
            Contents::Read(Layout::Parquet, source) => {
                (parquet_table::header(source.handle()?)?, &*options)
            }
            Contents::Read(Layout::Text, _) => (plain_text::header(), usual),
            Contents::Read(json, source) => (objects(json, source, &options)?.header()?, &*options),
            Contents::Spooled(..) => (records::HEADER.map(String::from).to_vec(), usual),
            Contents::Held(frame) => (frame.header.clone(), &*options),
        };
        let is_json =
            matches!(contents, Contents::Read(Layout::JsonLines | Layout::JsonDocument, _));
        let columns = match header.is_empty() {
            true => Err(ReadError::new("is empty")),
            false => Columns::find(&header, naming),
        };
        let columns = columns
            .map_err(|error| error.offering(|it| *it = contents.choices(&header)))
            .map_err(|error| if is_json { error.of_other_kind() } else { error })?;
        let used = used_columns(&header, &columns, &options);
        if let Contents::Read(Layout::Parquet, source) = &contents {
            parquet_table::check_size(source.handle()?, &used, options.limit)?;
        }
        if let Contents::Held(frame) = &contents {
            frame.check(columns.text)?;
        }
        let doubted = OnceLock::new();
        let mut file = Self { name, label, header, columns, used, contents, options, doubted };
        if file.is_table() && file.columns.title.is_some_and(|title| file.has_job_titles(title)) {
            warn!("{}: {}", file.spoken_name(), job_titles::NOTICE);
            file.columns.title = None;
        }
        Ok(file)
    }

    pub(super) fn choices(&self) -> Choices {
        let choices = self.contents.choices(&self.header);
        let Columns { id, title, text, .. } = self.columns;
        let [id_column, title_column, text_column] =
            [id, title, Some(text)].map(|column| choices.columns.get(column?).cloned());
        Choices { id_column, title_column, text_column, ..choices }
    }

    fn has_job_titles(&self, column: usize) -> bool {
        let rows = self.rows().take(job_titles::SAMPLE).flatten();
        let titles = rows.map(|cells| newsjury_text::first_characters(&cells[column], 200).into());
        job_titles::are_in(&self.header, column, &Vec::from_iter(titles), &self.options)
    }

    pub(super) fn is_plain_text(&self) -> bool {
        matches!(self.contents, Contents::Read(Layout::Text, _))
    }

    /// Whether its cells are as someone else wrote them.
    pub(super) fn is_table(&self) -> bool {
        !matches!(self.contents, Contents::Spooled(..)) && !self.is_plain_text()
    }

    /// Its frame, if that is a part of a larger corpus.
    pub(super) fn as_part(&self) -> Option<&Frame> {
        match &self.contents {
            Contents::Held(frame) if !frame.numbers.is_empty() => Some(frame),
            _ => None,
        }
    }

    pub(super) fn has_links(&self) -> bool {
        self.is_table() || matches!(self.contents, Contents::Spooled(_, true))
    }

    pub(super) fn replace_rows(&mut self, rows: Spooled) {
        self.contents = Contents::Spooled(rows, false);
    }

    /// The file's name in a message.
    pub(super) fn spoken_name(&self) -> &str {
        spoken(&self.name)
    }

    /// A new pass over the rows, each as wide as the header. A cell beyond those says why the row
    /// has no text. It ends at the first error.
    pub(super) fn rows(&self) -> impl Iterator<Item = Result<Vec<String>>> + Send {
        let mut rows = self.pass().unwrap_or_else(|error| Box::new([Err(error)].into_iter()));
        let mut has_failed = false;
        let until_error = from_fn(move || {
            let row = if has_failed { None } else { rows.next() }?;
            has_failed = row.is_err();
            Some(row.map_err(|error| error.in_file(self.spoken_name())))
        });
        until_error.take(self.options.limit.unwrap_or(usize::MAX))
    }

    fn pass(&self) -> Result<Rows<'_>> {
        let (header, columns) = (&self.header, &self.columns);
        Ok(match &self.contents {
            Contents::Spooled(rows, _) => Box::new(rows.rows()),
            Contents::Held(frame) => {
                Box::new(frame.rows.iter().map(|row| Ok(Frame::cells(row, columns.text))))
            }
            Contents::Read(Layout::Text, source) => {
                Box::new([Ok(vec![String::new(), plain_text::whole(source.lines()?)?])].into_iter())
            }
            Contents::Read(Layout::Parquet, source) => {
                let mut rows = parquet_table::Rows::new(source.handle()?, &self.used)?;
                Box::new(from_fn(move || rows.next_cells(Some(columns.text)).transpose()))
            }
            Contents::Read(Layout::Table(table), source) => {
                let mut lines = source.lines()?;
                for _ in 0..table.lines_to_skip {
                    lines.read()?;
                }
                let doubt = move |line| {
                    if self.doubted.set(()).is_ok() {
                        warn!("{}: line {line}: {}", self.spoken_name(), delimited::HALF_A_PAIR);
                    }
                };
                Box::new(from_fn(move || {
                    delimited::next_cells(
                        &mut lines,
                        &table.header,
                        table.is_sheet,
                        columns.text,
                        doubt,
                    )
                    .transpose()
                }))
            }
            Contents::Read(json, source) => {
                let mut objects = objects(json, source, &self.options)?;
                let used =
                    self.used.iter().map(|&column| (header[column].as_str(), column)).collect();
                Box::new(from_fn(move || objects.next_cells(&used, header, columns).transpose()))
            }
        })
    }
}

fn spoken(name: &str) -> &str {
    if name == "-" { "stdin" } else { name }
}

fn objects<'a>(layout: &Layout, source: &Source, options: &'a ReadOptions) -> Result<Objects<'a>> {
    let values = match layout {
        Layout::JsonDocument => Values::Document(Document::new(source)?),
        _ => Values::Lines(source.lines()?),
    };
    Ok(Objects::new(values, options))
}

fn used_columns(header: &[String], columns: &Columns, options: &ReadOptions) -> Vec<usize> {
    let mut used = vec![columns.id, columns.title, Some(columns.text), columns.label];
    used.extend(columns.fields.columns().map(Some));
    used.extend(options.keep.iter().map(|name| position(header, name)));
    (0..header.len()).filter(|&column| options.discover || used.contains(&Some(column))).collect()
}
