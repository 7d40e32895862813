//! Articles from users' files: tables, JSON, Parquet, workbooks, texts and pages, a row at a time.
//!
//! [`Input::open`] reads the files through once, so that a broken one is refused before any model
//! work, and gives its notices through `tracing`. [`Input::articles`] then streams the rows.
//! A [`Stream`] reads JSON Lines from stdin in one pass, as they come.

mod columns;
mod delimited;
mod file;
mod folder;
mod gzip;
mod handle;
mod input;
mod json;
mod labels;
mod layout;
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

pub use input::Input;
pub use newsjury_text::Article;
pub use options::{Format, ReadOptions};
pub use source::InputFile;
pub use stream::{Stream, StreamRow};

pub use crate::error::ReadError;
