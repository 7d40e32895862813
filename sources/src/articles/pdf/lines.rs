//! Placed pieces of text as words, lines and paragraphs. Distances are shares of the font's size.

use std::sync::LazyLock;

use regex::Regex;

const WORD_GAP: f32 = 0.15;
const LINE_DROP: f32 = 0.6;
/// Of the drop to a new paragraph, beside that to a new line.
const PARAGRAPH_DROP: f32 = 1.2;
/// Lines are never further apart than when double-spaced.
const MAX_LINE_DROP: f32 = 2.5;
const LIGATURES: [(char, &str); 5] =
    [('ﬀ', "ff"), ('ﬁ', "fi"), ('ﬂ', "fl"), ('ﬃ', "ffi"), ('ﬄ', "ffl")];

/// A page's number, or the date and the link that a browser prints beside it.
static MARGIN: LazyLock<Regex> = LazyLock::new(|| {
    let stamp = "[0-9]+[./-][0-9]+[./-][0-9]+,? [0-9]+:[0-9]+";
    let pattern = format!(
        "^[- ]*[0-9]{{1,3}}[- ]*$|^(?:Page )?[0-9]+ ?(?:/|of) ?[0-9]+(?:$| +{stamp})|^{stamp}|://[^ ]+(?: +[0-9]+/[0-9]+)?$"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

/// As PDF writes one: two rows that turn and scale, and then the place.
pub(super) type Matrix = [f32; 6];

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

    /// Drops what stands in the margins, which is drawn first or last and apart from the text.
    pub(super) fn end_page(&mut self) {
        let page = self.lines.split_off(self.page_start);
        let is_apart = |line: Option<&Line>| line.and_then(|it| it.drop).is_none_or(|it| it > 2.0);
        let is_margin = |at: usize| {
            (at < 2 || at + 2 >= page.len())
                && is_apart(page.get(at))
                && is_apart(page.get(at + 1))
                && MARGIN.is_match(page[at].text.trim())
        };
        let margins = Vec::from_iter((0..page.len()).filter(|&at| is_margin(at)));
        let kept = page.into_iter().enumerate().filter(|(at, _)| !margins.contains(at));
        self.lines.extend(kept.map(|(_, line)| line));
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
