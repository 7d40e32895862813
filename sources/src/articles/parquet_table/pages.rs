//! Refuses a page by the size that it claims.

use std::io::{BufRead, BufReader, Read};

use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use crate::articles::gzip::{MAX_GROWTH, grows_too_far};
use crate::articles::handle::Handle;
use crate::error::ReadError;

/// Usual writers make pages of 1 MB, and a few of 100 MB.
const MAX_PAGE_BYTES: u64 = 256_000_000;
/// The library makes room for as many as a page claims, at 32 bytes each.
const MAX_DICTIONARY_VALUES: u64 = 10_000_000;

/// The file, with a look at each page's size before the library makes room for it.
pub(super) struct Pages {
    pub(super) file: Handle,
    pub(super) len: u64,
}

impl Length for Pages {
    fn len(&self) -> u64 {
        self.len
    }
}

impl ChunkReader for Pages {
    type T = BufReader<Handle>;

    /// The library asks for this at each page's header.
    fn get_read(&self, start: u64) -> parquet::errors::Result<Self::T> {
        let mut reader = BufReader::new(self.file.at(start));
        let (bytes, dictionary) = claimed_sizes(reader.fill_buf()?);
        if bytes > MAX_PAGE_BYTES || dictionary > MAX_DICTIONARY_VALUES {
            return Err(ParquetError::External(Box::new(ReadError::new(format!(
                "a page unpacks to over the limit of {} MB, or of {MAX_DICTIONARY_VALUES} \
                 different values; write the table with smaller row groups",
                MAX_PAGE_BYTES / 1_000_000
            )))));
        }
        // A value takes 32 bytes beside its own.
        if grows_too_far(self.len, bytes.max(dictionary * 32)) {
            return Err(ParquetError::External(Box::new(grown_too_far())));
        }
        Ok(reader)
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<Bytes> {
        let mut bytes = Vec::new();
        if self.file.at(start).take(length as u64).read_to_end(&mut bytes)? < length {
            return Err(ParquetError::EOF("the file ends early".into()));
        }
        Ok(bytes.into())
    }
}

/// A page's unpacked size and, for a dictionary, its count of values. In Thrift's compact form the
/// header is a run of integers (type, this size, packed size, perhaps a checksum), and then a
/// structure that opens with that count.
fn claimed_sizes(mut header: &[u8]) -> (u64, u64) {
    const DICTIONARY: u64 = 2;
    let (kind, bytes) = (next_integer(&mut header), next_integer(&mut header));
    while next_integer(&mut header).is_some() {}
    header.split_off_first();
    let values = next_integer(&mut header).filter(|_| kind == Some(DICTIONARY));
    (bytes.unwrap_or(0), values.unwrap_or(0))
}

/// The byte 0x15, then a zigzag varint.
fn next_integer(header: &mut &[u8]) -> Option<u64> {
    let varint = header.strip_prefix(&[0x15])?;
    let length = varint.iter().take(10).position(|byte| byte & 0x80 == 0)? + 1;
    *header = &varint[length..];
    let digits = varint[..length].iter().rev();
    Some(digits.fold(0, |zigzag, byte| zigzag << 7 | u64::from(byte & 0x7F)) / 2)
}

pub(super) fn grown_too_far() -> ReadError {
    ReadError::new(format!(
        "it unpacks to over the limit of {MAX_GROWTH} times its size; if that is right, save it as CSV"
    ))
}
