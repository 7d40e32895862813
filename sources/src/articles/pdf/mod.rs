//! The text layer of a PDF. `lopdf` reads the file, its streams and its fonts' encodings.
//!
//! Its own extraction ignores where text stands, and so joins and splits words. The crates that
//! heed it put no bound on what they unpack. So the places are worked out here.

mod font;
mod lines;
mod page;

use std::cell::Cell;

use lopdf::{DecompressError, Document, LoadOptions, Object, ObjectId};

use self::page::Reader;
use super::source::Source;
use crate::error::{ReadError, Result, without_panic};

const MAX_MEGABYTES: usize = 30;
/// What one page or font may unpack to. In memory, it takes up to a hundred times as much.
const MAX_STREAM_BYTES: usize = 3_000_000;
/// The numbers, names and so on of a whole file, which take 120 bytes each.
const MAX_VALUES: usize = 2_000_000;
const WHAT: &str = "PDF";

thread_local! {
    /// The library's filter cannot be a closure.
    static VALUES: Cell<usize> = const { Cell::new(0) };
}

/// A line for each line of print, and a blank one between paragraphs.
pub(super) fn text(source: &Source) -> Result<String> {
    let bytes = source.whole(MAX_MEGABYTES)?;
    // The library would read what is left, and give half an article.
    if !bytes[bytes.len().saturating_sub(2048)..].windows(5).any(|end| end == b"%%EOF") {
        return Err(damaged("it ends early"));
    }
    // No value starts without one of these, and one list may hold them all.
    if bytes.iter().filter(|byte| b" \t\r\n\0/[(<+-.".contains(byte)).count() > MAX_VALUES {
        return Err(too_large());
    }
    VALUES.set(0);
    let options = LoadOptions {
        filter: Some(count_values),
        ..LoadOptions::with_max_decompressed_size(MAX_STREAM_BYTES)
    };
    let loaded =
        without_panic(WHAT, || Document::load_mem_with_options(&bytes, options).map_err(refused));
    let document = if VALUES.get() > MAX_VALUES { Err(too_large()) } else { loaded }?;
    if document.is_encrypted() {
        return Err(ReadError::new("the PDF has a password; save a copy without one"));
    }
    let text = without_panic(WHAT, || {
        let mut reader = Reader::new(&document, MAX_STREAM_BYTES + 20 * bytes.len());
        document.page_iter().try_for_each(|page| reader.read_page(page))?;
        Ok(reader.lines.text())
    })?;
    let letters = text.chars().filter(|it| it.is_alphabetic()).count();
    if letters <= 10 * text.matches(char::REPLACEMENT_CHARACTER).count() {
        return Err(ReadError::new(
            "the PDF has no text layer that can be read, as in a scan; recognise its text with an \
             OCR program first",
        ));
    }
    Ok(text)
}

fn count_values(id: ObjectId, object: &mut Object) -> Option<(ObjectId, Object)> {
    fn count(object: &Object) -> usize {
        1 + match object {
            Object::Array(items) => items.iter().map(count).sum(),
            Object::Dictionary(entries) => entries.iter().map(|(_, value)| count(value)).sum(),
            Object::Stream(stream) => stream.content.len() / 120,
            Object::String(bytes, _) | Object::Name(bytes) => bytes.len() / 120,
            _ => 0,
        }
    }
    VALUES.set(VALUES.get() + count(object));
    // The filter has no other way to end the loading.
    assert!(VALUES.get() <= MAX_VALUES);
    Some((id, object.clone()))
}

fn refused(error: lopdf::Error) -> ReadError {
    match error {
        lopdf::Error::Decompress(DecompressError::MemoryLimitExceeded { .. }) => too_large(),
        other => damaged(other),
    }
}

fn too_large() -> ReadError {
    ReadError::new(format!(
        "the PDF is over the limit of {} MB a page, of {MAX_VALUES} values, or of 20 times its size \
         unpacked; save its text",
        MAX_STREAM_BYTES / 1_000_000
    ))
}

fn damaged(cause: impl std::fmt::Display) -> ReadError {
    ReadError::damaged(WHAT, cause)
}
