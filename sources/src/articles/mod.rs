//! Articles from users' files and links: tables, JSON, feeds, exports, crawls, documents, texts and
//! pages, a row at a time.
//!
//! [`Input::open`] reads the files through once, so that a broken one is refused before any model
//! work, and gives its notices through `tracing`. [`Input::articles`] then streams the rows.
//! A [`Stream`] reads JSON Lines from stdin in one pass, as they come, and
//! [`Input::of_frame`] a table that is in memory.

mod columns;
mod delimited;
mod documents;
mod exports;
mod feed;
mod fields;
mod file;
mod folder;
mod follow;
mod frame;
mod gzip;
mod handle;
mod headerless;
mod html;
mod input;
mod input_file;
mod job_titles;
mod json;
mod labels;
mod layout;
mod links;
mod options;
pub(crate) mod parquet_table;
mod pdf;
mod plain_text;
mod records;
mod source;
mod stream;
mod survey;
#[cfg(test)]
mod tests;
mod warc;
mod word;
mod workbook;
mod zipped;

pub use frame::Frame;
pub use html::json_ld;
pub use input::Input;
pub use input_file::InputFile;
pub use newsjury_text::Article;
pub use options::{Format, ReadOptions};
pub use stream::{Stream, StreamRow};

pub use crate::choices::Choices;
pub use crate::error::ReadError;
