//! The scoring half of newsjury: articles in, one score per agent out.

pub mod articles;
pub mod audit;
pub mod cues;
mod engine;
pub mod models;
