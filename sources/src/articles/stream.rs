//! JSON Lines from stdin, as they come. There is no first pass, so each line stands by itself.

use std::io::{self, BufRead, Read};
use std::mem::{replace, take};

use newsjury_text::Article;
use tracing::warn;

use super::columns::{Role, find_role, position};
use super::fields::{Fields, remove_markup};
use super::json::{self, Object};
use super::labels::Labels;
use super::options::{Format, ReadOptions};
use super::survey::{LabelSurvey, RowSurvey};
use super::{gzip, job_titles};
use crate::error::{ReadError, Result, listed, quoted};
use crate::lines::{MAX_ROW_BYTES, NOT_UTF8, Text, decoded, too_long};

/// A caller that sends a part of a corpus gives each row's number in the whole under this key.
const ROW_KEY: &str = "newsjury_row";

/// One line of a [`Stream`].
#[derive(Debug)]
#[non_exhaustive]
pub struct StreamRow {
    /// From 1. Blank lines do not count.
    pub number: usize,
    /// With a fault, it has an id and whatever else could be read.
    pub article: Article,
    /// Why the line holds no article.
    pub fault: Option<ReadError>,
}

/// A row for each line of stdin. An item is an error only if stdin itself fails.
/// The warnings about labels and repeats come at the end.
pub struct Stream {
    text: Text,
    options: ReadOptions,
    labels: Labels,
    lines: usize,
    rows: usize,
    label_survey: LabelSurvey,
    row_survey: RowSurvey,
    /// The rest of the rows that one line wraps.
    waiting: std::vec::IntoIter<Object>,
    has_seen_job_title: bool,
}

impl Stream {
    /// Waits for the first bytes. `None`, with the bytes left unread, if they are not JSON Lines.
    pub fn from_stdin(options: &ReadOptions) -> Result<Option<Self>> {
        let (encoding, labels) = (options.encoding()?, Labels::new(&[], options)?);
        let is_json_lines = {
            let mut stdin = io::stdin().lock();
            let start = stdin.fill_buf()?;
            match options.format {
                Some(format) => {
                    let is_whole = start.starts_with(gzip::SIGNATURE)
                        || start.trim_ascii_start().starts_with(b"[");
                    format == Format::JsonLines && !is_whole
                }
                None => looks_like_json_lines(start),
            }
        };
        Ok((is_json_lines && !options.follows_links).then(|| Self {
            text: decoded(Box::new(io::stdin()), encoding),
            options: options.clone(),
            labels,
            lines: 0,
            rows: 0,
            label_survey: LabelSurvey::default(),
            row_survey: RowSurvey::default(),
            waiting: Default::default(),
            has_seen_job_title: false,
        }))
    }

    fn next_object(&mut self) -> io::Result<Option<Result<Object>>> {
        loop {
            if let Some(object) = self.waiting.next() {
                return Ok(Some(Ok(object)));
            }
            let mut line = Vec::new();
            let most = MAX_ROW_BYTES as u64 + 1;
            if self.text.by_ref().take(most).read_until(b'\n', &mut line)? == 0 {
                return Ok(None);
            }
            self.lines += 1;
            if line.len() > MAX_ROW_BYTES {
                if !line.ends_with(b"\n") {
                    self.text.skip_until(b'\n')?;
                }
                return Ok(Some(Err(too_long(self.lines))));
            }
            let line = str::from_utf8(&line).map_err(|_| ReadError::at(self.lines, NOT_UTF8));
            match line.and_then(|line| json::line_rows(line, self.lines, &self.options)) {
                Ok(rows) => self.waiting = rows.into_iter(),
                Err(fault) => return Ok(Some(Err(fault))),
            }
        }
    }

    fn row(&mut self, object: Result<Object>) -> StreamRow {
        self.rows += 1;
        let given = object.as_ref().ok().and_then(|object| object.get(ROW_KEY)?.get().parse().ok());
        let number = given.unwrap_or(self.rows);
        let mut article = Article::default();
        article.id = number.to_string();
        article.kept = vec![String::new(); self.options.keep.len()];
        article.source = "-".to_owned();
        let line = self.lines;
        let fault = object.and_then(|object| {
            self.fill(&mut article, &object).map_err(|problem| ReadError::at(line, problem))
        });
        if fault.is_ok() {
            self.row_survey.add(&article);
        }
        StreamRow { number, article, fault: fault.err() }
    }

    fn fill(&mut self, article: &mut Article, object: &Object) -> Result<()> {
        let options = &self.options;
        let mut keys = object.keys();
        let mut cells = keys.iter().map(|key| object.cell(key)).collect::<Result<Vec<_>>>()?;
        // Writers leave out a key whose value is null.
        let named = [&options.id_column, &options.title_column, &options.label_column];
        for name in named.into_iter().flatten().chain(&options.keep) {
            if !name.is_empty() && position(&keys, name).is_none() {
                if self.rows == 1 {
                    warn!("the first line has no key {}. It is left blank", quoted(name));
                }
                keys.push(name.clone());
                cells.push(String::new());
            }
        }
        let find = |role| find_role(role, &keys, options);
        if let Some(id) = find(Role::Id)?.map(|key| cells[key].trim()).filter(|id| !id.is_empty()) {
            id.clone_into(&mut article.id);
        }
        let kept = options.keep.iter().filter_map(|name| position(&keys, name));
        article.kept = kept.map(|key| cells[key].clone()).collect();
        if !options.labels.is_empty()
            && let Some(key) = find(Role::Label)?
        {
            let meaning = self.labels.meaning(&cells[key], &keys[key]);
            self.label_survey.add(&cells[key], meaning);
            meaning.give_to(article, &cells[key]);
        }
        match find(Role::Title)? {
            Some(key) if !job_titles::are_in(&keys, key, &cells[key..=key], options) => {
                article.title.clone_from(&cells[key]);
            }
            Some(_) if !replace(&mut self.has_seen_job_title, true) => {
                warn!("{}", job_titles::NOTICE)
            }
            _ => {}
        }
        let text = find(Role::Text)?.ok_or_else(|| {
            let keys = listed(object.keys());
            ReadError::new(format!(
                "no key is named text, or the like, among [{keys}]; name one with --text-column"
            ))
        })?;
        object.require_text(&keys[text], None)?;
        let fields = Fields::find(&keys, options);
        article.provenance = fields.provenance(&cells);
        let text = fields.text_column(&cells, text);
        article.text = take(&mut cells[text]);
        remove_markup(article);
        Ok(())
    }

    fn report(&mut self) {
        // The rows are out already, so what refuses a file can only be a warning.
        if let Err(problem) = take(&mut self.label_survey).report(&self.labels.names) {
            warn!("{problem}");
        }
        take(&mut self.row_survey).report();
    }
}

impl Iterator for Stream {
    type Item = Result<StreamRow>;

    fn next(&mut self) -> Option<Self::Item> {
        let is_at_limit = self.options.limit.is_some_and(|limit| self.rows >= limit);
        let object = if is_at_limit { None } else { self.next_object().transpose() };
        if object.is_none() {
            self.report();
        }
        Some(object?.map(|object| self.row(object)).map_err(ReadError::from))
    }
}

/// Whether the first line opens an object, or the second is one and the first may be a bad line.
/// No line at all is an empty stream.
fn looks_like_json_lines(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(start);
    let mut lines = start.trim_start_matches('\u{feff}').trim_start().lines().map(str::trim_end);
    match lines.next() {
        None => true,
        // A brace alone on its line opens an indented object.
        Some("{") => !start.contains('\n'),
        Some(first) if first.starts_with('{') => {
            // So does a line that goes on in the next one, and a JSON Feed is a whole.
            let goes_on = lines
                .next()
                .is_some_and(|next| first.ends_with('[') || next.trim_start().starts_with('"'));
            (json::is_whole(first) || !goes_on) && !first.contains("jsonfeed.org/version/")
        }
        Some(first) if first.starts_with('[') || first.starts_with(json::X_ARCHIVE) => false,
        Some(_) => lines.next().is_some_and(|line| {
            json::line_rows(line, 2, &ReadOptions::default()).is_ok_and(|rows| !rows.is_empty())
        }),
    }
}
