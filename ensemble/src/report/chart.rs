//! Draws lines and points on two axes, as an SVG or a PNG of 5 by 4 inches at 300 dots an inch.

use std::ops::Range;

use ab_glyph::FontRef;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ColorType, ImageEncoder};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::{FontStyle, register_font};

use super::canvas::Canvas;
use crate::error::{Error, Result};

const WIDTH: u32 = 1500;
const HEIGHT: u32 = 1200;
/// plotters does not smooth wide lines, so we draw at twice the size and average. The sizes below
/// are at that scale.
const OVERSAMPLING: u32 = 2;
const LINE: u32 = 12;
const THIN_LINE: u32 = 6;
const DOT: i32 = 24;
/// A title fits while its font size times its characters is at most this.
const TITLE_ROOM: usize = 5200;
/// An SVG names these, and a PNG is set in the first.
const FONT: &str = "DejaVu Sans, Verdana, sans-serif";
const SIZE: (u32, u32) = (WIDTH * OVERSAMPLING, HEIGHT * OVERSAMPLING);

/// From Okabe and Ito's palette, which readers with colour blindness can tell apart.
pub(super) const BLUE: RGBColor = RGBColor(0, 114, 178);
pub(super) const VERMILION: RGBColor = RGBColor(213, 94, 0);
pub(super) const PALETTE: [RGBColor; 5] =
    [VERMILION, BLUE, RGBColor(0, 158, 115), RGBColor(204, 121, 167), RGBColor(230, 159, 0)];
pub(super) const PALE: RGBColor = RGBColor(190, 190, 190);
pub(super) const GREY: RGBColor = RGBColor(120, 120, 120);

pub(super) type Point = (f64, f64);
type Outcome = std::result::Result<(), Box<dyn std::error::Error>>;
type Axes<'a, Backend> = ChartContext<'a, Backend, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

pub(super) struct Chart {
    pub(super) title: String,
    pub(super) x: Axis,
    pub(super) y: Axis,
    pub(super) legend: SeriesLabelPosition,
    pub(super) series: Vec<Series>,
}

pub(super) struct Axis {
    pub(super) name: String,
    pub(super) range: Range<f64>,
    pub(super) ticks: Ticks,
}

pub(super) enum Ticks {
    Numbers,
    /// On whole numbers only.
    Counts,
    /// One for each whole number from 0.
    Names(Vec<String>),
}

pub(super) struct Series {
    /// Blank for a series that the legend leaves out.
    pub(super) name: String,
    pub(super) mark: Mark,
    pub(super) colour: RGBColor,
    pub(super) points: Vec<Point>,
}

#[derive(Clone, Copy)]
pub(super) enum Mark {
    Line,
    ThinLine,
    Dashes,
    Dots,
}

pub(super) fn series(
    name: impl Into<String>,
    mark: Mark,
    colour: RGBColor,
    points: Vec<Point>,
) -> Series {
    Series { name: name.into(), mark, colour, points }
}

impl Chart {
    pub(super) fn png(&self) -> Result<Vec<u8>> {
        let mut png = Vec::new();
        self.encode(&mut png).map_err(|error| Error::Plot(error.to_string()))?;
        Ok(png)
    }

    pub(super) fn svg(&self) -> Result<Vec<u8>> {
        let mut svg = String::new();
        let drawn = self.draw(SVGBackend::with_string(&mut svg, SIZE), true);
        drawn.map_err(|error| Error::Plot(error.to_string()))?;
        let pixels = format!("width=\"{}\" height=\"{}\"", SIZE.0, SIZE.1);
        let page = "width=\"5in\" height=\"4in\" stroke-linejoin=\"round\"";
        // Users' labels may hold characters that XML does not allow.
        let is_allowed =
            |it: &char| *it == '\n' || !(it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}'));
        Ok(svg
            .replacen(&pixels, page, 1)
            .chars()
            .filter(is_allowed)
            .collect::<String>()
            .into_bytes())
    }

    fn encode(&self, png: &mut Vec<u8>) -> Outcome {
        let mut pixels = vec![u8::MAX; 3 * SIZE.0 as usize * SIZE.1 as usize];
        let bitmap = BitMapBackend::with_buffer(&mut pixels, SIZE);
        self.draw(
            Canvas { bitmap, font: FontRef::try_from_slice(dejavu::sans::regular())? },
            false,
        )?;
        let encoder = PngEncoder::new_with_quality(png, CompressionType::Default, FilterType::Up);
        Ok(encoder.write_image(&halve(&pixels, SIZE.0 as usize), WIDTH, HEIGHT, ColorType::Rgb8)?)
    }

    fn draw(&self, backend: impl DrawingBackend<ErrorType: 'static>, is_vector: bool) -> Outcome {
        // plotters measures the text, whoever draws it.
        register_font(FONT, FontStyle::Normal, dejavu::sans::regular()).map_err(|_| "bad font")?;
        let page = backend.into_drawing_area();
        if is_vector {
            page.fill(&WHITE)?;
        }
        // The title is centred over the axes, not over the picture.
        let (title, area) = page.margin(50, 0, 0, 0).split_vertically(110);
        let size = (TITLE_ROOM / self.title.chars().count().max(1)).min(104) as u32;
        title.margin(0, 0, 280, 0).titled(&self.title, (FONT, size))?;
        let mut axes = ChartBuilder::on(&area)
            .margin(60)
            .margin_top(30)
            .margin_right(110)
            .x_label_area_size(250)
            .y_label_area_size(self.y.room())
            .build_cartesian_2d(self.x.range.clone(), self.y.range.clone())?;
        axes.configure_mesh()
            .x_desc(&self.x.name)
            .y_desc(&self.y.name)
            .x_labels(self.x.most_ticks())
            .y_labels(self.y.most_ticks())
            .x_label_formatter(&|value| self.x.tick(*value))
            .y_label_formatter(&|value| self.y.tick(*value))
            .label_style((FONT, 80))
            .axis_desc_style((FONT, 92))
            .axis_style(BLACK.stroke_width(4))
            .set_all_tick_mark_size(20)
            .max_light_lines(0)
            .bold_line_style(RGBColor(230, 230, 230).stroke_width(3))
            .draw()?;
        self.series.iter().try_for_each(|series| series.draw(&mut axes, is_vector))?;
        axes.configure_series_labels()
            .position(self.legend.clone())
            .label_font((FONT, 76))
            .legend_area_size(170)
            .margin(40)
            .background_style(WHITE.mix(0.9))
            .border_style(RGBColor(200, 200, 200).stroke_width(3))
            .draw()?;
        Ok(area.present()?)
    }
}

impl Axis {
    fn most_ticks(&self) -> usize {
        match &self.ticks {
            Ticks::Numbers => 9,
            Ticks::Counts => (self.range.end as usize).clamp(2, 9),
            Ticks::Names(_) => (self.range.end - self.range.start) as usize + 1,
        }
    }

    /// For the ticks and the name, beside a vertical axis.
    fn room(&self) -> u32 {
        let Ticks::Names(names) = &self.ticks else { return 330 };
        names.iter().map(|name| 60 + 42 * name.chars().count() as u32).max().unwrap_or(0)
    }

    /// Every tick of an axis has the same number of decimals: enough for the step between them.
    fn tick(&self, value: f64) -> String {
        if let Ticks::Names(names) = &self.ticks {
            let named =
                (0..).zip(names).find(|(place, _)| (f64::from(*place) - value).abs() < 0.01);
            return named.map(|(_, name)| name.clone()).unwrap_or_default();
        }
        let ticks = RangedCoordf64::from(self.range.clone()).key_points(self.most_ticks());
        let step = ticks.get(1).map_or(1.0, |second| second - ticks[0]);
        let decimals = (-(step * 1.001).log10().floor()).max(0.0) as usize;
        format!("{:.decimals$}", value.abs())
    }
}

impl Series {
    fn draw<'a, Backend: DrawingBackend<ErrorType: 'static> + 'a>(
        &self,
        axes: &mut Axes<'a, Backend>,
        is_vector: bool,
    ) -> Outcome {
        let (colour, points) = (self.colour, self.points.iter().copied());
        let dot =
            move |radius: i32| move |point: Point| Circle::new(point, radius, colour.filled());
        let width = if matches!(self.mark, Mark::Line) { LINE } else { THIN_LINE };
        let stroke = colour.stroke_width(width);
        let drawn = match self.mark {
            Mark::Dots => axes.draw_series(points.map(dot(DOT)))?,
            Mark::Dashes => axes.draw_series(DashedLineSeries::new(points, 36, 24, stroke))?,
            Mark::Line | Mark::ThinLine if is_vector => {
                axes.draw_series([PathElement::new(self.points.clone(), stroke)])?
            }
            // Round joints: plotters' own mitres throw spikes at sharp turns.
            Mark::Line | Mark::ThinLine => {
                axes.draw_series(points.map(dot(width as i32 / 2)))?;
                axes.draw_series(self.points.windows(2).map(|ends| PathElement::new(ends, stroke)))?
            }
        };
        if self.name.is_empty() {
            return Ok(());
        }
        let dash = move |from, to| PathElement::new([(from, 0), (to, 0)], stroke);
        let entry = drawn.label(&self.name);
        match self.mark {
            Mark::Dots => {
                entry.legend(move |(x, y)| Circle::new((x + 66, y), DOT, colour.filled()))
            }
            Mark::Dashes => {
                entry.legend(move |at| EmptyElement::at(at) + dash(0, 54) + dash(78, 132))
            }
            Mark::Line | Mark::ThinLine => {
                entry.legend(move |at| EmptyElement::at(at) + dash(0, 132))
            }
        };
        Ok(())
    }
}

/// Averages each square of four RGB pixels.
fn halve(pixels: &[u8], width: usize) -> Vec<u8> {
    let mut halved = Vec::with_capacity(pixels.len() / 4);
    for rows in pixels.chunks_exact(6 * width) {
        let (upper, lower) = rows.split_at(3 * width);
        for (a, b) in upper.as_chunks::<6>().0.iter().zip(lower.as_chunks::<6>().0) {
            let mean = |c: usize| a[c].midpoint(a[c + 3]).midpoint(b[c].midpoint(b[c + 3]));
            halved.extend_from_slice(&[mean(0), mean(1), mean(2)]);
        }
    }
    halved
}
