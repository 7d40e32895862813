//! What a font's codes spell, and how wide they are.

use std::collections::BTreeMap;

use lopdf::{Dictionary, Document, Encoding, Object};

use super::{MAX_STREAM_BYTES, refused};
use crate::error::Result;

/// Of a letter, in thousandths of the font's size. The fourteen standard fonts may state none.
const USUAL_WIDTH: f32 = 500.0;

pub(super) struct Font<'a> {
    /// `None` where the codes are only the numbers of shapes.
    encoding: Option<Encoding<'a>>,
    code_bytes: usize,
    /// By a run's first code: its last code, and the width of each.
    widths: BTreeMap<u32, (u32, f32)>,
    other_width: f32,
    scale: f32,
}

impl<'a> Font<'a> {
    pub(super) fn new(document: &'a Document, font: &'a Dictionary) -> Result<Self> {
        let direct = |object: &'a Object| document.dereference(object).map_or(object, |it| it.1);
        let number = |object: &'a Object| direct(object).as_float().ok();
        let list = |of: &'a Dictionary, key: &str| {
            of.get_deref(key.as_bytes(), document)
                .and_then(Object::as_array)
                .map_or(&[][..], |it| it)
        };
        let mut widths = BTreeMap::new();
        let run = |first: f32, each: &'a [Object]| {
            let each = (first as u32..=0xFFFF).zip(each);
            each.filter_map(move |(code, width)| Some((code, (code, number(width)?))))
        };
        let inner = list(font, "DescendantFonts").first().and_then(|it| direct(it).as_dict().ok());
        let mut stated = inner.map_or(&[][..], |inner| list(inner, "W"));
        let mut room = 0x10000usize;
        while let [first, second, rest @ ..] = stated
            && let Some(first) = number(first)
        {
            stated = rest;
            if let Ok(each) = direct(second).as_array() {
                widths.extend(run(first, each).take(room));
                room = room.saturating_sub(each.len());
            } else if let Some((last, width)) =
                number(second).zip(stated.split_off_first().and_then(number))
            {
                widths.insert(first as u32, (last as u32, width));
            }
        }
        widths.extend(run(
            font.get(b"FirstChar").ok().and_then(number).unwrap_or(0.0),
            list(font, "Widths"),
        ));
        let encoding =
            font.get_font_encoding_with_limit(document, MAX_STREAM_BYTES).map_err(refused)?;
        let is_spelled = inner.is_none() || !matches!(encoding, Encoding::OneByteEncoding(_));
        Ok(Self {
            encoding: is_spelled.then_some(encoding),
            code_bytes: if inner.is_some() { 2 } else { 1 },
            widths,
            other_width: inner
                .map_or(USUAL_WIDTH, |it| it.get(b"DW").ok().and_then(number).unwrap_or(1000.0)),
            scale: list(font, "FontMatrix").first().and_then(number).unwrap_or(0.001),
        })
    }

    /// What making it took, in bytes of a page.
    pub(super) fn cost(&self) -> usize {
        100 + self.widths.len()
    }

    pub(super) fn spell(&self, codes: &[u8]) -> String {
        let text = self.encoding.as_ref().and_then(|it| it.bytes_to_string(codes).ok());
        text.unwrap_or_else(|| "\u{fffd}".repeat(codes.len() / self.code_bytes))
    }

    /// Each code's width as a share of the font's size, and whether it is a space.
    pub(super) fn widths(&self, codes: &[u8]) -> impl Iterator<Item = (f32, bool)> {
        codes.chunks(self.code_bytes).map(|bytes| {
            let code = bytes.iter().fold(0, |code, &byte| code << 8 | u32::from(byte));
            let run = self.widths.range(..=code).next_back().filter(|(_, (last, _))| code <= *last);
            (self.scale * run.map_or(self.other_width, |(_, (_, width))| *width), bytes == b" ")
        })
    }
}
