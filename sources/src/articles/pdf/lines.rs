//! Placed pieces of text as words, lines and paragraphs. Distances are shares of the font's size.

use super::page::Matrix;

const WORD_GAP: f32 = 0.15;
const LINE_DROP: f32 = 0.6;
/// Of the drop to a new paragraph, beside that to a new line.
const PARAGRAPH_DROP: f32 = 1.2;
/// Lines are never further apart than when double-spaced.
const MAX_LINE_DROP: f32 = 2.5;
const LIGATURES: [(char, &str); 5] =
    [('ﬀ', "ff"), ('ﬁ', "fi"), ('ﬂ', "fl"), ('ﬃ', "ffi"), ('ﬄ', "ffl")];

struct Line {
    text: String,
    size: f32,
    /// From the line before. `None` at the top of a page or a column.
    drop: Option<f32>,
}

#[derive(Default)]
pub(super) struct Lines {
    lines: Vec<Line>,
    page_start: usize,
    /// Where the last piece on this page ended.
    pen: Option<[f32; 2]>,
}

impl Lines {
    pub(super) fn add(&mut self, text: &str, font_size: f32, start: Matrix, end: Matrix) {
        let [a, b, c, d, x, y] = start;
        let size = font_size.abs() * c.hypot(d);
        // Along the line and down from it, however the page is turned.
        let step = self.pen.map(|[from_x, from_y]| {
            let along = |dx: f32, dy: f32| ((x - from_x) * dx + (y - from_y) * dy) / dx.hypot(dy);
            (along(a, b) / size, -along(c, d) / size)
        });
        match (step, self.lines.last_mut()) {
            (Some((gap, drop)), Some(line)) if drop.abs() < LINE_DROP => {
                if gap > WORD_GAP && !line.text.ends_with(' ') && !text.starts_with(' ') {
                    line.text.push(' ');
                }
                line.text.push_str(text);
            }
            _ if text.trim().is_empty() => return,
            _ => {
                let drop = step.map(|(_, drop)| drop).filter(|drop| *drop > 0.0);
                self.lines.push(Line { text: text.to_owned(), size, drop });
            }
        }
        self.pen = Some([end[4], end[5]]);
    }

    /// Drops the page's number.
    pub(super) fn end_page(&mut self) {
        let is_number = |line: &mut Line| line.text.trim_matches([' ', '-']).parse::<u8>().is_ok();
        if self.lines.len() > self.page_start {
            self.lines.pop_if(is_number);
        }
        if self.lines.get_mut(self.page_start).is_some_and(is_number) {
            self.lines.remove(self.page_start);
        }
        (self.page_start, self.pen) = (self.lines.len(), None);
    }

    pub(super) fn text(&self) -> String {
        let mut drops = Vec::from_iter(self.lines.iter().filter_map(|line| line.drop));
        drops.sort_by(f32::total_cmp);
        let most =
            drops.get(drops.len() / 5).map_or(0.0, |it| it * PARAGRAPH_DROP).min(MAX_LINE_DROP);
        let (mut text, mut size) = (String::new(), 0.0);
        for line in &self.lines {
            let ends_sentence = || text.trim_end().ends_with(['.', '!', '?', '"', '”']);
            let is_apart = line.drop.map_or_else(ends_sentence, |drop| drop > most);
            if !text.is_empty() && (is_apart || (line.size / size - 1.0).abs() > 0.15) {
                text.push('\n');
            }
            for character in line.text.trim().chars() {
                match LIGATURES.iter().find(|(ligature, _)| *ligature == character) {
                    Some((_, letters)) => text.push_str(letters),
                    None => text.push(if character.is_control() { ' ' } else { character }),
                }
            }
            text.push('\n');
            size = line.size;
        }
        text
    }
}
