//! The colours that are written out in a script, and the ways to write one. Channels are sRGB, from 0 to 1.

use super::meaning::Meaning;
use super::{Files, Sketch};
use crate::language::diag::words::{hex, number};
use crate::language::library;
use crate::language::source::Span;
use crate::language::syntax::scan::{self, Class};
use crate::language::value::Type;
use crate::tracer::math::color::{linear_to_srgb, srgb_to_linear};
use std::sync::Arc;

/// A generated file may have more than an editor can draw.
const MOST_SWATCHES: usize = 10_000;

pub fn swatches(files: &dyn Files, sketch: &Arc<Sketch>) -> Vec<(Span, [f64; 3])> {
    (0..sketch.words.len()).filter_map(|word| swatch(files, sketch, word)).take(MOST_SWATCHES).collect()
}

fn swatch(files: &dyn Files, sketch: &Arc<Sketch>, word: usize) -> Option<(Span, [f64; 3])> {
    let (text, span) = (sketch.text(word), sketch.words[word].span);
    let of_bytes = |bytes: [u8; 3]| (span, bytes.map(|byte| f64::from(byte) / 255.0));
    match sketch.words[word].class {
        Class::Color => scan::color(text).map(of_bytes),
        Class::Name if text == "rgb" || library::constant(text).is_some() => match sketch.meaning(files, word)? {
            Meaning::Constant(&library::Constant { meaning: library::Meaning::Srgb(bytes), .. }) => {
                Some(of_bytes(bytes))
            }
            Meaning::Function(_) if sketch.is_called(word) => {
                let (list, channels) = three_numbers(sketch, word + 1, 255.0)?;
                Some((span.to(list), channels))
            }
            _ => None,
        },
        Class::Open if text == "[" && sketch.is_label(word.wrapping_sub(2).min(word)) => {
            let Meaning::Field(_, field) = sketch.meaning(files, word - 2)? else { return None };
            let (list, channels) = three_numbers(sketch, word, 1.0).filter(|_| matches!(field.ty, Type::Color))?;
            Some((list, channels.map(linear_to_srgb)))
        }
        _ => None,
    }
}

/// Brackets that hold just three numbers from 0 to `most`, and those as parts of it.
fn three_numbers(sketch: &Sketch, open: usize, most: f64) -> Option<(Span, [f64; 3])> {
    let level = &sketch.levels[sketch.opened_by(open)?];
    let channel = |entry: &std::ops::Range<usize>| {
        let value: f64 = sketch.text(entry.start).parse().ok()?;
        (entry.len() == 1 && (0.0..=most).contains(&value)).then_some(value / most)
    };
    let [r, g, b] = &level.entries[..] else { return None };
    let is_closed = sketch.words[level.after - 1].class == Class::Close;
    is_closed.then_some((sketch.span_of(open..level.after), [channel(r)?, channel(g)?, channel(b)?]))
}

/// The ways to write a colour, that of `written` first.
pub fn spellings(color: [f64; 3], written: &str) -> [String; 3] {
    let color = color.map(|channel| channel.clamp(0.0, 1.0));
    let bytes @ [r, g, b] = color.map(|channel| (channel * 255.0).round() as u8);
    let linear = color.map(|channel| number((srgb_to_linear(channel) * 1e4).round() / 1e4));
    let mut spellings = [hex(bytes), format!("rgb({r}, {g}, {b})"), format!("[{}]", linear.join(", "))];
    spellings.swap(0, ["#", "rgb(", "["].iter().position(|start| written.starts_with(start)).unwrap_or(0));
    spellings
}
