//! The text of a Word document, as it reads with its changes accepted.

use std::io::{BufReader, Read};

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::Event;

use crate::error::{ReadError, Result};

/// Deleted and moved text, the second copy of a text box, and settings, among which are tab stops.
const SKIPPED: [&str; 4] = ["del", "moveFrom", "Fallback", "pPr"];

/// `xml` is the archive's `word/document.xml`. A blank line follows each paragraph.
pub(super) fn text(xml: impl Read) -> Result<String> {
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(xml));
    reader.config_mut().expand_empty_elements = true;
    let (mut text, mut buffer) = (String::new(), Vec::new());
    let (mut depth, mut skipped_from, mut is_in_text) = (0usize, None, false);
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Start(_) if depth == 512 => return Err(damaged("it is nested too deeply")),
            Event::Start(tag) => {
                depth += 1;
                match tag.local_name().as_ref() {
                    _ if skipped_from.is_some() => {}
                    name if SKIPPED.contains(&name) => skipped_from = Some(depth),
                    "t" => is_in_text = true,
                    "tab" => text.push(' '),
                    "br" | "cr" => text.push('\n'),
                    "noBreakHyphen" => text.push('-'),
                    _ => {}
                }
            }
            Event::End(tag) => {
                if skipped_from.is_none() && tag.local_name().as_ref() == "p" {
                    text.truncate(text.trim_end().len());
                    text.push_str("\n\n");
                }
                skipped_from.take_if(|from| *from == depth);
                (depth, is_in_text) = (depth.saturating_sub(1), false);
            }
            Event::Text(part) if is_in_text => text.push_str(&part),
            Event::CData(part) if is_in_text => text.push_str(&part),
            Event::GeneralRef(name) if is_in_text => {
                match name.resolve_char_ref().map_err(damaged)? {
                    Some(character) => text.push(character),
                    None => text.push_str(resolve_predefined_entity(&name).unwrap_or_default()),
                }
            }
            Event::Eof if depth > 0 => return Err(damaged("it ends early")),
            Event::Eof => return Ok(text.trim().to_owned()),
            _ => {}
        }
    }
}

fn damaged(cause: impl std::fmt::Display) -> ReadError {
    ReadError::damaged("Word document", cause)
}
