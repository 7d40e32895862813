//! How to read.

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
    /// The column of headlines, where it has no usual name.
    pub title_column: Option<String>,
    /// The column of texts, where it has no usual name.
    pub text_column: Option<String>,
    /// The column of labels, where it has no usual name.
    pub label_column: Option<String>,
}
