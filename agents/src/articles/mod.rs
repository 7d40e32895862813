//! Articles from users' files: tables, JSON, Parquet, workbooks, texts and pages, a row at a time.
//!
//! [`Input::open`] reads the files through once, so that a broken one is refused before any model
//! work, and gives its notices through `tracing`. [`Input::articles`] then streams the rows.
//! A [`Stream`] reads JSON Lines from stdin in one pass, as they come.

mod article;
mod columns;
mod delimited;
mod error;
mod file;
mod folder;
mod gzip;
mod header;
mod input;
mod json;
mod labels;
mod layout;
mod lines;
mod object;
mod options;
mod parquet_table;
mod plain_text;
mod source;
mod stream;
mod survey;
#[cfg(test)]
mod tests;
mod web_page;
mod workbook;

pub use article::Article;
pub(crate) use article::text_digest;
pub use error::ReadError;
pub(crate) use error::listed;
pub use input::Input;
pub use options::{Format, InputFile, ReadOptions};
pub use stream::{Stream, StreamRow};
