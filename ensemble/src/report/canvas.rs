//! plotters' bitmap, with text of our own setting. plotters 0.3 drops each glyph's side bearing and
//! misplaces the baseline, so its letters collide and its labels sit above their ticks.

use ab_glyph::{Font, FontRef, Glyph, ScaleFont, point};
use plotters::backend::BitMapBackend;
use plotters_backend::text_anchor::{HPos, VPos};
use plotters_backend::{
    BackendColor, BackendCoord, BackendTextStyle, DrawingBackend, DrawingErrorKind,
};

/// The height of DejaVu's digits, and of the box that plotters lays a line out in, in font sizes.
const DIGIT_HEIGHT: f32 = 0.63;
const LINE_HEIGHT: f32 = 0.8;

type Drawn = Result<(), DrawingErrorKind<<Canvas<'static> as DrawingBackend>::ErrorType>>;

pub(super) struct Canvas<'a> {
    pub(super) bitmap: BitMapBackend<'a>,
    pub(super) font: FontRef<'static>,
}

impl Canvas<'_> {
    /// The glyphs along a baseline that starts at the origin, and their total width.
    fn set(&self, text: &str, size: f32) -> (Vec<Glyph>, f32) {
        let font = self.font.as_scaled(size);
        let (mut glyphs, mut width) = (Vec::<Glyph>::new(), 0.0);
        for id in text.chars().map(|letter| font.glyph_id(letter)) {
            width += glyphs.last().map_or(0.0, |before| font.kern(before.id, id));
            glyphs.push(id.with_scale_and_position(size, point(width, 0.0)));
            width += font.h_advance(id);
        }
        (glyphs, width)
    }
}

impl DrawingBackend for Canvas<'_> {
    type ErrorType = <BitMapBackend<'static> as DrawingBackend>::ErrorType;

    fn get_size(&self) -> (u32, u32) {
        self.bitmap.get_size()
    }

    fn ensure_prepared(&mut self) -> Drawn {
        self.bitmap.ensure_prepared()
    }

    fn present(&mut self) -> Drawn {
        self.bitmap.present()
    }

    fn draw_pixel(&mut self, at: BackendCoord, colour: BackendColor) -> Drawn {
        self.bitmap.draw_pixel(at, colour)
    }

    fn draw_text<S: BackendTextStyle>(&mut self, text: &str, style: &S, at: BackendCoord) -> Drawn {
        let size = style.size() as f32;
        let (glyphs, width) = self.set(text, size);
        let left = match style.anchor().h_pos {
            HPos::Left => 0.0,
            HPos::Center => -width / 2.0,
            HPos::Right => -width,
        };
        let middle = match style.anchor().v_pos {
            VPos::Top => LINE_HEIGHT / 2.0,
            VPos::Center => 0.0,
            VPos::Bottom => -LINE_HEIGHT / 2.0,
        };
        let baseline = size * (middle + DIGIT_HEIGHT / 2.0);
        let mut ink = Vec::new();
        for outline in glyphs.into_iter().filter_map(|glyph| self.font.outline_glyph(glyph)) {
            let corner = outline.px_bounds().min + point(left.round(), baseline.round());
            outline.draw(|x, y, cover| {
                ink.push((corner.x as i32 + x as i32, corner.y as i32 + y as i32, cover));
            });
        }
        ink.into_iter().try_for_each(|(x, y, cover)| {
            let (x, y) = style.transform().transform(x, y);
            let colour = BackendColor { alpha: f64::from(cover.min(1.0)), ..style.color() };
            self.draw_pixel((at.0 + x, at.1 + y), colour)
        })
    }
}
