//! Fonts, and the outlines of a line of text in one.

use crate::language::value::{Decode, FileError, FileKind, Limits};
use glam::DVec2;
use harfrust::font::glyph::outline::{DrawMemory, DrawOptions, PathElement};
use harfrust::{Buffer, Direction, GlyphId, Script, ShapeOptions, ShaperFont};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, LazyLock};
use unicode_bidi::ParagraphBidiInfo;

pub const FONTS: FileKind = FileKind { what: "a font", extensions: &["ttf", "otf", "ttc"] };

/// Curves become lines that stay within this share of the em.
const TOLERANCE: f64 = 3e-4;
const MOST_STEPS: f64 = 64.0;

pub struct Font(harfrust::Font);

/// A line of text that starts at the origin, in ems.
#[derive(Default)]
pub struct Line {
    pub contours: Vec<Vec<DVec2>>,
    pub width: f64,
}

/// Why a line cannot be set.
pub enum Unset {
    Missing(char),
    Damaged(char),
}

impl Decode for Font {
    const MOST_BYTES: u64 = Limits::DATA_BYTES;

    fn decode(bytes: Vec<u8>, _: &Path) -> Result<Self, FileError> {
        if bytes.starts_with(b"wOF") {
            let help = "use the font's TTF or OTF file; `fonttools ttLib.woff2 decompress` makes one of a WOFF2 file";
            return Err(FileError::new("it is a web font, which is compressed", help));
        }
        let font = harfrust::Font::new(bytes, 0).filter(|font| font.num_glyphs() > 0);
        let font =
            font.ok_or_else(|| FileError::new("it is not a font, or not a whole one", "give a TTF or OTF file"))?;
        if font.outline_glyphs().is_empty() {
            return Err(FileError::new("it has no outlines", "give a whole font whose letters are not pictures"));
        }
        Ok(Self(font))
    }
}

impl Font {
    /// The path by which WebAssembly asks its host for the built-in font, so that only those who need it download it.
    pub const BUILT_IN: &str = "<DejaVu Sans>";

    /// DejaVu Sans.
    pub fn built_in() -> Arc<Self> {
        static FONT: LazyLock<Arc<Font>> =
            LazyLock::new(|| Arc::new(Font(harfrust::Font::new(dejavu::sans::regular(), 0).expect("it is a font"))));
        FONT.clone()
    }

    fn em(&self) -> f64 {
        self.0.units_per_em().into()
    }

    /// From one line's baseline to the next, in ems.
    pub fn leading(&self) -> f64 {
        let own = self.0.metrics().h_line().map(|line| (line.ascender - line.descender + line.line_gap).to_f64());
        own.filter(|own| *own > 0.0).map_or(1.2, |own| own / self.em())
    }

    pub fn set(&self, text: &str) -> Result<Line, Unset> {
        let shaper = ShaperFont::new(&self.0);
        let mut line = Line::default();
        for (run, direction) in runs(text) {
            let mut buffer = Buffer::new();
            buffer.push_str(&text[run.clone()]);
            buffer.set_direction(direction);
            buffer.guess_segment_properties();
            let from = |cluster: u32| text[run.start + cluster as usize..run.end].chars();
            let first_of = |cluster: u32| from(cluster).next().unwrap_or_default();
            harfrust::shape(&shaper, &mut buffer, ShapeOptions::default()).map_err(|_| Unset::Damaged(first_of(0)))?;
            for (glyph, position) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
                if glyph.glyph_id == 0 {
                    // A cluster begins with its letter, and the one that is missing may be an accent on that.
                    let lacking = from(glyph.cluster).find(|letter| self.0.charmap().map_unicode(*letter).is_none());
                    return Err(Unset::Missing(lacking.unwrap_or(first_of(glyph.cluster))));
                }
                let offset = DVec2::new(position.x_offset.into(), position.y_offset.into()) / self.em();
                let start = DVec2::X * line.width + offset;
                let contours = self.contours(glyph.glyph_id, start).ok_or(Unset::Damaged(first_of(glyph.cluster)))?;
                line.contours.extend(contours);
                line.width += f64::from(position.x_advance) / self.em();
            }
        }
        Ok(line)
    }

    fn contours(&self, glyph: u32, start: DVec2) -> Option<Vec<Vec<DVec2>>> {
        let mut path = Vec::<PathElement>::new();
        self.0
            .outline_glyphs()
            .get(GlyphId::new(glyph))?
            .draw(&DrawOptions::new(), DrawMemory::Scratch, &mut path)
            .ok()?;
        let at = |x: f32, y: f32| start + DVec2::new(x.into(), y.into()) / self.em();
        let mut contours: Vec<Vec<DVec2>> = Vec::new();
        for element in path {
            match element {
                PathElement::MoveTo { x, y } => contours.push(vec![at(x, y)]),
                PathElement::LineTo { x, y } => contours.last_mut()?.push(at(x, y)),
                PathElement::QuadTo { cx0, cy0, x, y } => add_bezier(contours.last_mut()?, &[at(cx0, cy0), at(x, y)]),
                PathElement::CurveTo { cx0, cy0, cx1, cy1, x, y } => {
                    add_bezier(contours.last_mut()?, &[at(cx0, cy0), at(cx1, cy1), at(x, y)]);
                }
                PathElement::Close => {}
            }
        }
        Some(contours)
    }
}

/// Goes on from the contour's last point, by de Casteljau's rule. Wang's formula gives the number of steps.
fn add_bezier(contour: &mut Vec<DVec2>, controls: &[DVec2]) {
    let points = [&contour[contour.len() - 1..], controls].concat();
    let bend = points.array_windows().map(|[a, b, c]| (a - b * 2.0 + c).length()).fold(0.0, f64::max);
    let degree = controls.len() as f64;
    let steps = (degree * (degree - 1.0) * bend / (8.0 * TOLERANCE)).sqrt().ceil().clamp(1.0, MOST_STEPS);
    for share in (1..=steps as u32).map(|step| f64::from(step) / steps) {
        let mut points = points.clone();
        for count in (1..points.len()).rev() {
            (0..count).for_each(|place| points[place] = points[place].lerp(points[place + 1], share));
        }
        contour.push(points[0]);
    }
}

/// The stretches of a line that have one direction and one script, from left to right.
fn runs(text: &str) -> Vec<(Range<usize>, Direction)> {
    if text.is_empty() {
        return Vec::new();
    }
    let (levels, runs) = ParagraphBidiInfo::new(text, None).visual_runs(0..text.len());
    let split = |run: Range<usize>| {
        let mut starts = vec![run.start];
        let mut script = None;
        for (place, letter) in text[run.clone()].char_indices() {
            // Digits, signs and accents go with whatever is round them.
            let own = Some(harfrust::unicode::script(letter.into()));
            let own = own.filter(|own| ![Script::COMMON, Script::INHERITED, Script::UNKNOWN].contains(own));
            starts.extend((own.is_some() && script.is_some() && own != script).then_some(run.start + place));
            script = own.or(script);
        }
        starts.push(run.end);
        let direction = if levels[run.start].is_rtl() { Direction::RightToLeft } else { Direction::LeftToRight };
        let mut own: Vec<_> = starts.array_windows().map(|[start, end]| (*start..*end, direction)).collect();
        if direction == Direction::RightToLeft {
            own.reverse();
        }
        own
    };
    runs.into_iter().flat_map(split).collect()
}
