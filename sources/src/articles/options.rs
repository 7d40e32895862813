//! How to read.

use encoding_rs::{Encoding, UTF_8};

use crate::error::{ReadError, Result, quoted};

/// How a file is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Cells parted by commas, semicolons, tabs or bars, under a header.
    Table,
    /// One JSON object a line, or an array of objects.
    JsonLines,
    /// One article.
    Text,
    /// HTML with one article in it.
    WebPage,
    /// RSS, Atom or JSON Feed.
    Feed,
}

/// How to read. The default finds the usual columns, ignores labels and keeps nothing else.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The label names. With none, labels are ignored.
    pub labels: Vec<String>,
    /// What the files' label values mean: a label name, or an empty one for unlabelled.
    pub label_map: Vec<(String, String)>,
    /// Columns to carry along in [`Article::kept`](super::Article::kept).
    pub keep: Vec<String>,
    /// Takes the label names from the files and keeps every other column, as an audit needs.
    /// Empty and repeated rows then bring no warning.
    pub discover: bool,
    /// The most rows to read from each file.
    pub limit: Option<usize>,
    /// For text files. Without one, the file's name and first lines decide.
    pub format: Option<Format>,
    /// A workbook's sheet. Without one, the only sheet with a column of texts.
    pub sheet: Option<String>,
    /// A name such as `windows-1252`. Without one: UTF-8, or what a byte order mark says.
    pub encoding: Option<String>,
    /// The column of ids, where it has no usual name.
    pub id_column: Option<String>,
    /// The column of headlines, where it has no usual name. An empty name reads none.
    pub title_column: Option<String>,
    /// The column of texts, where it has no usual name. Like the others, it may be given by its
    /// number from 1, or as a nested field such as `fields.body`.
    pub text_column: Option<String>,
    /// The column of labels, where it has no usual name.
    pub label_column: Option<String>,
    /// Says that a table's first row is an article, where that cannot be told.
    pub has_no_header: bool,
    /// Fetches the link of each row of a feed or a table, and reads that page as its text.
    pub follows_links: bool,
    /// A file with more links to follow is refused.
    pub max_links: Option<usize>,
    /// Lets redirects and followed links reach this machine and private networks.
    pub allows_private_links: bool,
}

impl ReadOptions {
    /// `None` for UTF-8, which is checked and not converted.
    pub(super) fn encoding(&self) -> Result<Option<&'static Encoding>> {
        let Some(name) = &self.encoding else { return Ok(None) };
        let encoding = Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
            let usual = "utf-8, utf-16le, windows-1252, latin1, macintosh and shift_jis";
            ReadError::new(format!(
                "{} is no known --encoding; usual ones are {usual}",
                quoted(name)
            ))
        })?;
        Ok(Some(encoding).filter(|&encoding| encoding != UTF_8))
    }

    pub(super) fn text_column_number(&self) -> Option<usize> {
        self.text_column.as_ref()?.parse().ok().filter(|&number| number > 0)
    }
}
