//! Articles from users' files: CSV, TSV, JSON Lines and plain text, one row at a time.
//!
//! [`Input::open`] reads the files through once, so that a broken one is refused before any model
//! work, and gives its notices through `tracing`. [`Input::articles`] then streams the rows.
//! A [`Stream`] reads JSON Lines from stdin in one pass, as they come.

mod article;
mod columns;
mod delimited;
mod error;
mod file;
mod header;
mod input;
mod json_lines;
mod labels;
mod lines;
mod options;
mod plain_text;
mod source;
mod stream;
mod survey;
#[cfg(test)]
mod tests;

pub use article::Article;
pub(crate) use article::text_digest;
pub use error::ReadError;
pub(crate) use error::listed;
pub use input::Input;
pub use options::{Format, InputFile, ReadOptions};
pub use stream::{Stream, StreamRow};
