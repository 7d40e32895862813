//! The limits on one row of scores, which hold before the row is in memory.

use std::fmt;
use std::io::{self, Read};

pub(super) const MAX_BYTES: usize = 64 << 20;
/// An empty cell takes one byte in the file, and many in memory.
pub(super) const MAX_SEPARATORS: usize = 1_000_000;

/// What is said of such a row.
pub(super) struct OverLimit;

impl fmt::Display for OverLimit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mib = MAX_BYTES >> 20;
        write!(out, "is longer than the limit of {mib} MiB, or of {MAX_SEPARATORS} separators")
    }
}

/// Text that ends once the current row is over a limit.
pub(super) struct Bounded<Text> {
    text: Text,
    separator: u8,
    bytes: usize,
    separators: usize,
}

impl<Text> Bounded<Text> {
    pub(super) fn new(text: Text, separator: u8) -> Self {
        Self { text, separator, bytes: 0, separators: 0 }
    }

    pub(super) fn start_row(&mut self) {
        (self.bytes, self.separators) = (0, 0);
    }

    pub(super) fn is_over_limit(&self) -> bool {
        self.bytes > MAX_BYTES || self.separators > MAX_SEPARATORS
    }
}

impl<Text: Read> Read for Bounded<Text> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = if self.is_over_limit() { 0 } else { self.text.read(buffer)? };
        self.bytes += count;
        self.separators += buffer[..count].iter().filter(|&&byte| byte == self.separator).count();
        Ok(count)
    }
}
