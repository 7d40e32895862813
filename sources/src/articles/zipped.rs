//! What a ZIP archive holds: a workbook, a Word document, or a chat with its pictures.

use std::io::{BufReader, Seek, SeekFrom};

use zip::ZipArchive;

use super::gzip::{MAX_GROWTH, grows_too_far};
use super::handle::Handle;
use super::source::Source;
use super::word;
use crate::error::{ReadError, Result, without_panic};

/// For a document's or a chat's text. A document's markup is some ten times its words.
const MAX_PART_BYTES: u64 = 100_000_000;
const OTHER: &str = "is not a text file: it is a ZIP archive, a document other than Excel's or \
                     Word's, or one that is cut short; unpack it, or save it as XLSX, CSV or text";

pub(super) type Archive = ZipArchive<BufReader<Handle>>;

pub(super) enum Zipped {
    Workbook,
    Document(String),
    Chat(Source),
}

pub(super) fn open(file: Handle) -> Result<Archive> {
    ZipArchive::new(BufReader::new(file)).map_err(|_| ReadError::new(OTHER))
}

impl Zipped {
    pub(super) fn of(source: &Source) -> Result<Self> {
        let packed = source.handle()?.seek(SeekFrom::End(0))?;
        without_panic("ZIP archive", || {
            let mut archive = open(source.handle()?)?;
            if archive.index_for_name("xl/workbook.xml").is_some() {
                return Ok(Self::Workbook);
            }
            let document = ["word/document.xml", "word/document2.xml"];
            let document = document.iter().find_map(|name| archive.index_for_name(name));
            let index =
                document.or_else(|| chat(&mut archive)).ok_or_else(|| ReadError::new(OTHER))?;
            // The reader holds an entry to the size that it claims.
            let part =
                archive.by_index(index).map_err(|it| ReadError::damaged("ZIP archive", it))?;
            if part.size() > MAX_PART_BYTES || grows_too_far(packed, part.size()) {
                return Err(ReadError::new(format!(
                    "unpacks to over the limit of {} MB, or of {MAX_GROWTH} times its size; save \
                     its text",
                    MAX_PART_BYTES / 1_000_000
                )));
            }
            match document {
                Some(_) => word::text(part).map(Self::Document),
                None => Source::copy(part, None).map(Self::Chat),
            }
        })
    }
}

/// iOS calls it `_chat.txt`, and Android names it in the phone's language.
fn chat(archive: &mut Archive) -> Option<usize> {
    let is_chat = |name: &str| {
        let name = name.rsplit('/').next().unwrap_or(name);
        name == "_chat.txt"
            || (name.contains("WhatsApp") && name.ends_with(".txt") && !name.starts_with('.'))
    };
    let names = archive.file_names().enumerate();
    let mut chats =
        names.filter(|(_, name)| name.as_ref().is_ok_and(|it| is_chat(it))).map(|it| it.0);
    chats.next().filter(|_| chats.next().is_none())
}
