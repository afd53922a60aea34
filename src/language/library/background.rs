//! The background, from a colour, a function or a file.

use super::patterns::painter;
use crate::language::diag::Code;
use crate::language::formats::textures::SceneTexture;
use crate::language::value::{Call, Outcome, Purpose, Value, arithmetic};
use crate::tracer::lights::Background;
use crate::tracer::materials::{Lookup, Wrap};
use crate::tracer::tape::{ALPHA, Op, Reading};
use std::f64::consts::{PI, TAU};

pub fn background(call: &mut Call) -> Outcome<Background> {
    let [color, file, intensity, rotation] = call.args();
    let (sky, rows) = match (color.given, file.given) {
        (Some(_), Some(_)) => {
            return Err(file.refuse(Code::Repeated, "both `color` and `file` are given", "keep one of them"));
        }
        (_, Some(_)) => {
            let bitmap = call.decode::<SceneTexture>(file)?.0.clone();
            let rows = bitmap.height;
            let lookup = Lookup::new(bitmap, Reading::Color, Wrap::Repeat);
            let panorama = painter(Value::Nothing, move |_, _, direction, _| {
                let direction = direction.terms().unwrap_or_default();
                let u = direction[0].clone().binary(Op::Atan2, &direction[2] * -1.0) / TAU + 0.5;
                let v = direction[1].clone().min(1.0).max(-1.0).unary(Op::Asin) / PI + 0.5;
                Ok(Value::from_terms(lookup.sharp([u, v]).into_iter().take(ALPHA)))
            });
            (panorama, rows)
        }
        _ if color.value().is_function() => (color.value(), 128),
        _ => return Ok(Background::Plain(color.color() * intensity.color())),
    };
    let ((sine, cosine), gain) = (rotation.radians().sin_cos(), intensity.value());
    let adjusted = painter(sky, move |engine, sky, direction, span| {
        let d = direction.terms().unwrap_or_default();
        let turned = Value::from_terms([&d[0] * cosine - &d[2] * sine, d[1].clone(), &d[0] * sine + &d[2] * cosine]);
        let color = engine.call(sky, &[turned], span)?;
        Ok(arithmetic::apply(Op::Mul, "*", &color, &gain).unwrap_or(color))
    });
    let span = color.given.map_or(call.span, |given| given.span);
    Ok(Background::sky(
        call.engine.compile(&adjusted, Purpose::Sky, span).map_err(|fault| fault.about(color.index))?,
        rows,
    ))
}
