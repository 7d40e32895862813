//! Users' files, in and out: [`articles`] and [`scores`] are read from them, and [`output`] is
//! written to them whole or not at all. Notices go to `tracing`.
//!
//! The default feature `articles` brings the module of that name, the table writer, scores in
//! Parquet, and the libraries that they need.

// Scores need only a part of what the readers share.
#![cfg_attr(not(feature = "articles"), allow(dead_code))]

#[cfg(feature = "articles")]
pub mod articles;
mod cells;
mod choices;
mod error;
mod header;
mod lines;
pub mod output;
pub mod private;
pub mod scores;
mod shard;

pub use error::listed;
pub use lines::read_at_most;
pub use shard::Shard;
