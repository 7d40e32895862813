//! What a page, a feed or an export holds, parsed once and kept on disk for the later passes.

use std::io::{BufRead, BufReader, BufWriter, Read, Write};

use super::handle::{Handle, cannot_copy};
use super::source::MAX_COPY_BYTES;
use crate::error::{ReadError, Result};
use crate::lines::{MAX_ROW_BYTES, over_the_limit};

pub(super) const HEADER: [&str; 6] = ["id", "title", "text", "url", "source", "date"];

/// One article of a file that is no table. What the file does not say is blank.
#[derive(Debug, Default)]
pub(super) struct Record {
    pub(super) id: String,
    pub(super) title: String,
    pub(super) text: String,
    pub(super) url: String,
    pub(super) source: String,
    pub(super) date: String,
    /// Why it has no text.
    pub(super) unread: String,
}

impl Record {
    pub(super) fn unread(self, cause: impl ToString) -> Self {
        Self { text: String::new(), unread: cause.to_string(), ..self }
    }
}

/// One temporary file for all the inputs, since thousands of files cannot all stay open.
#[derive(Default)]
pub(super) struct Spool(Option<Handle>);

/// Rows of cells in a [`Spool`]. Each has one cell more than its header: why it has no text.
#[derive(Debug)]
pub(super) struct Spooled {
    start: Handle,
    bytes: u64,
}

/// Takes one file's rows.
pub(super) struct Records<'a> {
    writer: BufWriter<&'a mut Handle>,
    bytes: u64,
    room: usize,
}

impl Spool {
    /// Keeps the first `limit` rows that `read` gives.
    pub(super) fn add(
        &mut self,
        limit: Option<usize>,
        read: impl FnOnce(&mut Records) -> Result<()>,
    ) -> Result<Spooled> {
        let end = match &mut self.0 {
            Some(end) => end,
            none => none.insert(Handle::new(tempfile::tempfile().map_err(cannot_copy)?)),
        };
        let (start, room) = (end.clone(), limit.unwrap_or(usize::MAX));
        let mut records = Records { writer: BufWriter::new(end), bytes: 0, room };
        read(&mut records)?;
        records.writer.flush().map_err(cannot_copy)?;
        Ok(Spooled { start, bytes: records.bytes })
    }
}

impl Records<'_> {
    pub(super) fn is_full(&self) -> bool {
        self.room == 0
    }

    pub(super) fn add(&mut self, record: Record) -> Result<()> {
        let Record { id, title, text, url, source, date, unread } = record;
        self.add_cells(&[id, title, text, url, source, date, unread])
    }

    pub(super) fn add_cells(&mut self, cells: &[String]) -> Result<()> {
        let Some(room) = self.room.checked_sub(1) else { return Ok(()) };
        if cells.iter().map(String::len).sum::<usize>() > MAX_ROW_BYTES {
            return Err(ReadError::new(over_the_limit()));
        }
        let line = serde_json::to_string(cells).map_err(cannot_copy)? + "\n";
        (self.room, self.bytes) = (room, self.bytes + line.len() as u64);
        if self.bytes > MAX_COPY_BYTES {
            let limit = MAX_COPY_BYTES / 1_000_000_000;
            return Err(ReadError::new(format!("its texts are over the limit of {limit} GB")));
        }
        self.writer.write_all(line.as_bytes()).map_err(cannot_copy)
    }
}

impl Spooled {
    pub(super) fn rows(&self) -> impl Iterator<Item = Result<Vec<String>>> + Send + use<> {
        let lines = BufReader::new(self.start.clone().take(self.bytes)).lines();
        lines.map(|line| serde_json::from_str(&line?).map_err(cannot_copy))
    }
}
