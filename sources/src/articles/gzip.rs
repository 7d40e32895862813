//! Gzip, unpacked as it is read, and refused once it grows as no corpus does.

use std::io::{self, Read, Take};

use flate2::read::MultiGzDecoder;

pub(super) const SIGNATURE: &[u8] = b"\x1F\x8B";
/// Prose packs about threefold, and a run of one byte a thousandfold.
pub(super) const MAX_GROWTH: u64 = 500;
/// A small file may be as repetitive as it likes.
const FREE_BYTES: u64 = 12_000_000;

pub(super) fn grows_too_far(packed: u64, unpacked: u64) -> bool {
    unpacked > FREE_BYTES && unpacked / MAX_GROWTH > packed
}

pub(super) struct Unpacked<Packed> {
    /// `Take` counts the packed bytes.
    decoder: MultiGzDecoder<Take<Packed>>,
    unpacked: u64,
}

impl<Packed: Read> Unpacked<Packed> {
    pub(super) fn new(packed: Packed) -> Self {
        Self { decoder: MultiGzDecoder::new(packed.take(u64::MAX)), unpacked: 0 }
    }
}

impl<Packed: Read> Read for Unpacked<Packed> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer).map_err(|error| {
            io::Error::other(format!("its gzip data is damaged or cut short ({error})"))
        })?;
        self.unpacked += count as u64;
        let packed = u64::MAX - self.decoder.get_ref().limit();
        if grows_too_far(packed, self.unpacked) {
            return Err(io::Error::other(format!(
                "it unpacks to over the limit of {MAX_GROWTH} times its size; if that is right, \
                 unpack it first"
            )));
        }
        Ok(count)
    }
}
