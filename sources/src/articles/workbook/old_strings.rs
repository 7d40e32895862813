//! How much text the cells of an Excel 97 workbook come to. The library copies a shared string into
//! each cell that names it, and does so for all of them before it returns. [MS-XLS] has the records.

use std::io::{BufReader, Read};
use std::iter::from_fn;

use crate::articles::handle::Handle;

const SHARED_STRINGS: u16 = 0x00FC;
const CONTINUATION: u16 = 0x003C;
const CELL_OF_STRING: u16 = 0x00FD;

/// In characters. `None` for a file that is no such workbook.
pub(super) fn total(file: Handle, max_bytes: u64) -> Option<u64> {
    let mut container = cfb::CompoundFile::open(BufReader::new(file)).ok()?;
    let mut book = Vec::new();
    container.open_stream("Workbook").ok()?.take(max_bytes).read_to_end(&mut book).ok()?;
    let mut from_strings = records(&book).skip_while(|(kind, _)| *kind != SHARED_STRINGS);
    let mut table = Table {
        part: from_strings.next()?.1.get(8..)?,
        rest: from_strings.take_while(|(kind, _)| *kind == CONTINUATION).map(|(_, data)| data),
    };
    let lengths = Vec::from_iter(from_fn(|| table.next_length()));
    let cells = records(&book).filter(|(kind, _)| *kind == CELL_OF_STRING);
    let named =
        cells.filter_map(|(_, data)| Some(u32::from_le_bytes(*data.get(6..)?.first_chunk()?)));
    Some(named.filter_map(|index| lengths.get(index as usize)).map(|&it| u64::from(it)).sum())
}

fn records(mut book: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    from_fn(move || {
        let (kind, length) = (take(&mut book)?, take(&mut book)?);
        Some((u16::from_le_bytes(kind), book.split_off(..usize::from(u16::from_le_bytes(length)))?))
    })
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

/// The shared strings, which run on through several records.
struct Table<'a, Rest> {
    part: &'a [u8],
    rest: Rest,
}

impl<'a, Rest: Iterator<Item = &'a [u8]>> Table<'a, Rest> {
    fn next_length(&mut self) -> Option<u16> {
        while self.part.is_empty() {
            self.part = self.rest.next()?;
        }
        let (length, [mut flags]) =
            (u16::from_le_bytes(take(&mut self.part)?), take(&mut self.part)?);
        let runs = if flags & 8 == 0 { 0 } else { u16::from_le_bytes(take(&mut self.part)?) };
        let phonetics = if flags & 4 == 0 { 0 } else { u32::from_le_bytes(take(&mut self.part)?) };
        // Each record says anew whether a character has two bytes.
        let mut left = usize::from(length);
        while self.part.split_off(..left << (flags & 1)).is_none() {
            left -= self.part.len() >> (flags & 1);
            self.part = self.rest.next()?;
            [flags] = take(&mut self.part)?;
        }
        let mut left = 4 * usize::from(runs) + phonetics as usize;
        while self.part.split_off(..left).is_none() {
            left -= self.part.len();
            self.part = self.rest.next()?;
        }
        Some(length)
    }
}
