//! The scoring half of newsjury: articles in, one score per agent out.

pub mod articles;
pub mod audit;
pub mod cues;
mod engine;
pub mod models;

/// Names a file's contents: the first sixteen hex digits of their BLAKE3.
pub fn fingerprint(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..16].to_owned()
}
