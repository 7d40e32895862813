//! What can be chosen about how a file is read, for a form to offer.

/// A file's sheets and columns, and those that were taken. Where the file was refused, it has as
/// much as was known by then.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choices {
    /// Empty unless it is a workbook.
    pub sheets: Vec<String>,
    pub sheet: Option<String>,
    /// Empty unless it is a table. Without a header they are numbers.
    pub columns: Vec<String>,
    pub text_column: Option<String>,
    pub title_column: Option<String>,
    pub id_column: Option<String>,
}
