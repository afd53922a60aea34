//! The function `texture`.

use super::patterns::{paint, part};
use crate::language::formats::textures::SceneTexture;
use crate::language::value::{Call, Outcome, Painter, Purpose, Value};
use crate::tracer::materials::{Lookup, Wrap};
use crate::tracer::tape::{ALPHA, Reading};
use std::rc::Rc;

pub const CHANNELS: [&str; 4] = ["r", "g", "b", "alpha"];
pub const WRAPS: [&str; 3] = ["repeat", "clamp", "mirror"];

pub fn texture(call: &mut Call) -> Outcome {
    let [file, linear, channel, wrap] = call.args();
    let bitmap = call.decode::<SceneTexture>(file)?.0.clone();
    let lookup = Lookup::new(bitmap, Reading::Stored, [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror][wrap.choice()]);
    let channel = channel.given().map(|channel| channel.choice());
    let has_alpha = lookup.bitmap.has_alpha && channel.is_none();
    let alpha = has_alpha.then(|| Value::Painter(Rc::new(reader(lookup.clone(), None, Some(ALPHA)))));
    Ok(Value::Painter(Rc::new(Painter { alpha, ..reader(lookup, linear.given().map(|it| it.flag()), channel) })))
}

/// How its numbers are taken depends on what the function that calls it is for, unless `is_linear` says.
fn reader(lookup: Lookup, is_linear: Option<bool>, channel: Option<usize>) -> Painter {
    paint(Value::Nothing, move |engine, _, at, _| {
        let purpose = engine.purpose();
        let is_color = match purpose {
            Some(purpose) => matches!(purpose, Purpose::Color | Purpose::Sky | Purpose::Tint),
            None if engine.is_for_point() => false,
            // Nothing says where the script will take it, so it goes by what it gives: a colour, or a number.
            None => channel.is_none(),
        };
        let reading = match channel {
            _ if is_linear.unwrap_or(!is_color) => Reading::Stored,
            None => Reading::CutOut,
            Some(_) => Reading::Color,
        };
        let lookup = Lookup { reading, ..lookup.clone() };
        let uv = part(at, "uv", "texture")?;
        let uv = [uv[0].clone(), uv[1].clone()];
        let texel = if purpose.is_some_and(Purpose::is_of_hit) { lookup.filtered(uv) } else { lookup.sharp(uv) };
        Ok(match channel {
            Some(channel) => texel[channel].clone().into(),
            None => Value::from_terms(texel.into_iter().take(ALPHA)),
        })
    })
}
