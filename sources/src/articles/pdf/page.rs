//! Follows a page's operators, as far as they place text. ISO 32000, section 9.4, defines them.

use std::collections::HashMap;
use std::iter::successors;
use std::rc::Rc;

use lopdf::content::{Content, Operation};
use lopdf::{Dictionary, Document, Object, ObjectId, Stream, decode_text_string};

use super::font::Font;
use super::lines::{Lines, Matrix};
use super::{MAX_STREAM_BYTES, refused, too_large};
use crate::error::Result;

/// Of forms inside forms, and of the pages' tree.
const MAX_DEPTH: usize = 16;
const IDENTITY: Matrix = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0];

fn product([a, b, c, d, e, f]: Matrix, by: Matrix) -> Matrix {
    let turn = |x: f32, y: f32| [x * by[0] + y * by[2], x * by[1] + y * by[3]];
    let ([a, b], [c, d], [e, f]) = (turn(a, b), turn(c, d), turn(e, f));
    [a, b, c, d, e + by[4], f + by[5]]
}

fn moved(matrix: Matrix, x: f32, y: f32) -> Matrix {
    product([1.0, 0.0, 0.0, 1.0, x, y], matrix)
}

#[derive(Clone, Default)]
struct State<'a> {
    page: Matrix,
    line: Matrix,
    pen: Matrix,
    font: Option<Rc<Font<'a>>>,
    size: f32,
    leading: f32,
    letter_spacing: f32,
    word_spacing: f32,
    stretch: f32,
}

pub(super) struct Reader<'a> {
    document: &'a Document,
    /// The bytes that may yet be unpacked or spelled, since one stream may be drawn any number of times.
    room: usize,
    fonts: HashMap<*const Dictionary, Rc<Font<'a>>>,
    /// For each open mark, the text that stands for what it draws.
    marks: Vec<Option<String>>,
    pub(super) lines: Lines,
}

impl<'a> Reader<'a> {
    pub(super) fn new(document: &'a Document, room: usize) -> Self {
        Self { document, room, fonts: HashMap::new(), marks: Vec::new(), lines: Lines::default() }
    }

    pub(super) fn read_page(&mut self, id: ObjectId) -> Result<()> {
        let (document, page) = (self.document, self.document.get_dictionary(id).map_err(refused)?);
        let mut tree = successors(Some(page), |node| self.inner(node, b"Parent")).take(MAX_DEPTH);
        let resources = tree.find_map(|node| self.inner(node, b"Resources")).unwrap_or(page);
        let mut content = Vec::new();
        for part in document.get_page_contents(id) {
            let stream = document.get_object(part).and_then(Object::as_stream).map_err(refused)?;
            content.extend(self.unpack(stream, MAX_STREAM_BYTES.saturating_sub(content.len()))?);
            content.push(b'\n');
        }
        self.marks.clear();
        self.draw(
            &content,
            resources,
            State { page: IDENTITY, stretch: 1.0, ..State::default() },
            0,
        )?;
        self.lines.end_page();
        Ok(())
    }

    fn inner(&self, of: &'a Dictionary, key: &[u8]) -> Option<&'a Dictionary> {
        of.get_deref(key, self.document).and_then(Object::as_dict).ok()
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.room = self.room.checked_sub(bytes).ok_or_else(too_large)?;
        Ok(())
    }

    fn unpack(&mut self, stream: &Stream, most: usize) -> Result<Vec<u8>> {
        let bytes = stream.get_plain_content_with_limit(most).map_err(refused)?;
        self.spend(bytes.len() + 100)?;
        Ok(bytes)
    }

    fn draw(
        &mut self,
        content: &[u8],
        resources: &'a Dictionary,
        mut state: State<'a>,
        depth: usize,
    ) -> Result<()> {
        let mut saved = Vec::new();
        for Operation { operator, operands } in
            Content::decode(content).map_err(refused)?.operations
        {
            let numbers = Vec::from_iter(operands.iter().filter_map(|it| it.as_float().ok()));
            let name = operands.first().and_then(|it| it.as_name().ok()).unwrap_or_default();
            let mut start_line = |line| (state.line, state.pen) = (line, line);
            match (operator.as_str(), numbers.as_slice()) {
                ("BT", _) => start_line(IDENTITY),
                ("Tm", &[a, b, c, d, e, f]) => start_line([a, b, c, d, e, f]),
                ("Td", &[x, y]) => state.next_line(x, y),
                ("TD", &[x, y]) => {
                    state.leading = -y;
                    state.next_line(x, y);
                }
                ("T*", _) => state.next_line(0.0, -state.leading),
                ("q", _) if saved.len() < 1000 => saved.push(state.clone()),
                ("Q", _) => state = saved.pop().unwrap_or(state),
                ("cm", &[a, b, c, d, e, f]) => state.page = product([a, b, c, d, e, f], state.page),
                ("TL", &[leading]) => state.leading = leading,
                ("Tc", &[spacing]) => state.letter_spacing = spacing,
                ("Tw", &[spacing]) => state.word_spacing = spacing,
                ("Tz", &[percent]) => state.stretch = percent / 100.0,
                ("Tf", &[size]) => (state.font, state.size) = (self.font(resources, name)?, size),
                ("Tj", _) => self.show(&operands, &mut state)?,
                ("TJ", _) => {
                    let parts = operands.first().and_then(|it| it.as_array().ok());
                    self.show(parts.map_or(&[], |it| it), &mut state)?;
                }
                ("'" | "\"", spacings) => {
                    if let &[word, letter] = spacings {
                        (state.word_spacing, state.letter_spacing) = (word, letter);
                    }
                    state.next_line(0.0, -state.leading);
                    self.show(operands.last_chunk::<1>().map_or(&[], |it| it), &mut state)?;
                }
                ("BMC" | "BDC", _) => self.open_mark(name, operands.get(1)),
                ("EMC", _) => drop(self.marks.pop()),
                ("Do", _) => self.draw_form(resources, name, &state, depth)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Page heads and numbers are marked as artifacts, and ligatures with the letters that they join.
    fn open_mark(&mut self, name: &[u8], properties: Option<&Object>) {
        let actual = properties.and_then(|it| it.as_dict().ok()?.get(b"ActualText").ok());
        let is_hidden = name == b"Artifact" || self.marks.last().is_some_and(Option::is_some);
        let actual = actual.and_then(|text| decode_text_string(text).ok());
        self.marks.push(if is_hidden { Some(String::new()) } else { actual });
    }

    fn draw_form(
        &mut self,
        resources: &'a Dictionary,
        name: &[u8],
        state: &State<'a>,
        depth: usize,
    ) -> Result<()> {
        let form = self
            .inner(resources, b"XObject")
            .and_then(|all| all.get_deref(name, self.document).ok());
        let is_form =
            |it: &&Stream| it.dict.get(b"Subtype").and_then(Object::as_name).ok() == Some(b"Form");
        let Some(form) = form.and_then(|it| it.as_stream().ok()).filter(is_form) else {
            return Ok(());
        };
        if depth == MAX_DEPTH {
            return Err(too_large());
        }
        let matrix = form.dict.get(b"Matrix").and_then(Object::as_array).ok().and_then(|it| {
            Vec::from_iter(it.iter().take(7).filter_map(|it| it.as_float().ok())).try_into().ok()
        });
        let state =
            State { page: product(matrix.unwrap_or(IDENTITY), state.page), ..state.clone() };
        // Each form that is being drawn is in memory.
        let content = self.unpack(form, (MAX_STREAM_BYTES >> (depth + 1)).max(50_000))?;
        self.draw(
            &content,
            self.inner(&form.dict, b"Resources").unwrap_or(resources),
            state,
            depth + 1,
        )
    }

    fn font(&mut self, resources: &'a Dictionary, name: &[u8]) -> Result<Option<Rc<Font<'a>>>> {
        let described = self.inner(resources, b"Font").and_then(|all| self.inner(all, name));
        let Some(described) = described else { return Ok(None) };
        let key = std::ptr::from_ref(described);
        if !self.fonts.contains_key(&key) {
            if let Ok(map) =
                described.get_deref(b"ToUnicode", self.document).and_then(Object::as_stream)
            {
                self.unpack(map, MAX_STREAM_BYTES)?;
            }
            let font = Font::new(self.document, described)?;
            self.spend(font.cost())?;
            self.fonts.insert(key, Rc::new(font));
        }
        Ok(self.fonts.get(&key).cloned())
    }

    /// Strings, and between them steps back in thousandths of the font's size.
    fn show(&mut self, parts: &[Object], state: &mut State<'a>) -> Result<()> {
        let Some(font) = state.font.clone() else { return Ok(()) };
        for part in parts {
            let Ok(all) = part.as_str() else {
                state.advance(-part.as_float().unwrap_or(0.0) / 1000.0 * state.size);
                continue;
            };
            // A code may spell a long text, so a few are spelled at a time.
            for codes in all.chunks(256) {
                let text = match self.marks.last_mut() {
                    Some(Some(actual)) => std::mem::take(actual),
                    _ => font.spell(codes),
                };
                self.spend(text.len())?;
                let start = product(state.pen, state.page);
                for (width, is_space) in font.widths(codes) {
                    let word_spacing = if is_space { state.word_spacing } else { 0.0 };
                    state.advance(width * state.size + state.letter_spacing + word_spacing);
                }
                self.lines.add(&text, state.size, start, product(state.pen, state.page));
            }
        }
        Ok(())
    }
}

impl State<'_> {
    fn next_line(&mut self, x: f32, y: f32) {
        self.line = moved(self.line, x, y);
        self.pen = self.line;
    }

    fn advance(&mut self, width: f32) {
        self.pen = moved(self.pen, width * self.stretch, 0.0);
    }
}
