//! The limits on what a workbook grows to, which hold before it is in memory.

use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};

use super::damaged;
use crate::articles::gzip::{MAX_GROWTH, grows_too_far};
use crate::articles::source::Source;
use crate::articles::zipped;
use crate::error::{ReadError, Result};
use crate::lines::MAX_ROW_BYTES;

/// A workbook's strings are all held in memory.
const MAX_UNPACKED_BYTES: u64 = 500_000_000;
/// Each takes some 60 bytes beside its own.
const MAX_STRINGS: usize = 4_000_000;

/// What a workbook has grown to.
pub(super) struct Size {
    pub(super) packed: u64,
    unpacked: u64,
}

impl Size {
    pub(super) fn of(source: &Source) -> Result<Self> {
        Ok(Self { packed: source.handle()?.seek(SeekFrom::End(0))?, unpacked: 0 })
    }

    pub(super) fn add(&mut self, bytes: u64) -> Result<()> {
        self.unpacked = self.unpacked.saturating_add(bytes);
        if self.unpacked > MAX_UNPACKED_BYTES || grows_too_far(self.packed, self.unpacked) {
            let limit = MAX_UNPACKED_BYTES / 1_000_000;
            return Err(ReadError::new(format!(
                "unpacks to over the limit of {limit} MB, or of {MAX_GROWTH} times its size; save it as CSV"
            )));
        }
        Ok(())
    }
}

/// The ZIP reader holds each entry to the size that is added up here.
pub(super) fn check_archive(source: &Source) -> Result<()> {
    let mut size = Size::of(source)?;
    let mut archive = zipped::open(source.handle()?)?;
    for index in 0..archive.len() {
        size.add(archive.by_index_raw(index).map_err(damaged)?.size())?;
    }
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(damaged)?;
        let is_xml = entry.name_raw().to_ascii_lowercase().ends_with(b".xml");
        let is_picture = entry.name_raw().starts_with(b"xl/media/") && !is_xml;
        if entry.size() > MAX_ROW_BYTES as u64 && !is_picture {
            check_strings(BufReader::new(entry))?;
        }
    }
    Ok(())
}

/// The library would hold a long text three times over before it could be measured, and all the
/// shared strings at once. A text may come in many runs, so it is measured from its `si` or `c`.
fn check_strings(mut xml: impl BufRead) -> Result<()> {
    let (mut piece, mut bytes, mut strings) = (Vec::new(), 0, 0);
    while xml.by_ref().take(MAX_ROW_BYTES as u64).read_until(b'<', &mut piece).map_err(damaged)? > 0
    {
        let name = piece.split(|byte| b" />".contains(byte)).next().unwrap_or_default();
        match name.rsplit(|&byte| byte == b':').next() {
            Some(b"si") => (bytes, strings) = (0, strings + 1),
            Some(b"c" | b"row") => bytes = 0,
            _ => {}
        }
        bytes += piece.len();
        if bytes >= MAX_ROW_BYTES || strings > MAX_STRINGS {
            return Err(ReadError::new(format!(
                "a cell is over the limit of {} MB, or the workbook over that of {MAX_STRINGS} \
                 different texts; save it as CSV",
                MAX_ROW_BYTES / 1_000_000
            )));
        }
        piece.clear();
    }
    Ok(())
}
