//! Noise, and functions of a hit that are ready to use.

use super::{field, native, path, takes, textures};
use crate::language::diag::Code;
use crate::language::formats::textures::PICTURES;
use crate::language::source::Span;
use crate::language::value::arithmetic::{choose, finite};
use crate::language::value::{Arg, Bound, Engine, Fault, Field, Function, Outcome, Painter, Preset, Type::*, Value};
use crate::tracer::tape::{Op, Term};
use std::rc::Rc;

const POINT: Field = takes("p", Numeric);
const NOISE_STEPS: u64 = 28;

pub const FUNCTIONS: &[Function] = &[
    native(
        "noise",
        &[POINT],
        "Smooth noise from -1 to 1, with about one hill to a unit, of a number or a vector of two or three.",
        "abs(noise([0.3, 1.2, 4])) <= 1",
        |call| {
            call.engine.spend(NOISE_STEPS)?;
            finite("noise", noise(&point(call.arg(0))?, 0)).map(Value::from)
        },
    ),
    native(
        "fbm",
        &[POINT, field("octaves", Whole(Bound::From(1.0, 24.0)), Preset::Number(5.0), "")],
        "Layers of `noise`, each twice as fine and half as strong as the last, from -1 to 1.",
        "abs(fbm([0.3, 1.2, 4], octaves: 3)) <= 1",
        |call| {
            let (p, octaves) = (point(call.arg(0))?, call.arg(1).number() as i32);
            call.engine.spend(NOISE_STEPS * octaves as u64)?;
            let strength = |octave: i32| 0.5f64.powi(octave) / (2.0 - 0.5f64.powi(octaves - 1));
            finite("fbm", (0..octaves).fold(Term::ZERO, |sum, octave| sum + noise(&p, octave) * strength(octave)))
                .map(Value::from)
        },
    ),
    native(
        "voronoi",
        &[POINT],
        "The distance to the nearest of one scattered point in each unit cell.",
        "voronoi([0.3, 1.2, 4]) >= 0",
        |call| {
            let [x, y, z] = point(call.arg(0))?;
            call.engine.spend(60)?;
            finite("voronoi", Term::apply(Op::Voronoi, x, y, z)).map(Value::from)
        },
    ),
    native(
        "checker",
        &[
            takes("a", Numeric).varying(),
            takes("b", Numeric).varying(),
            field("size", Number(Bound::Above(0.0)), Preset::Number(1.0), ""),
        ],
        "A function of a hit or a point: solid cells of `a` and `b`, which may be such functions too.",
        "checker(0.8, 0.2, size: 2)([3, 0, 1]) == 0.2",
        |call| {
            let size = call.arg(2).number();
            Ok(painter(call.args::<2>().map(Arg::value).into_iter().collect(), move |engine, held, at, span| {
                // The cells are shifted a hair, so that a surface between two layers lies in one.
                let cells = part(at, "position", "checker")?.into_iter().map(|x| (x / size + 1e-6).unary(Op::Floor));
                let is_odd = cells.fold(Term::ZERO, |sum, cell| sum + cell).binary(Op::Mod, 2.0);
                let mut side = |index: usize| match held.items().map(|items| items.get(index)).unwrap_or_default() {
                    function if function.is_function() => engine.call(&function, std::slice::from_ref(at), span),
                    value => Ok(value),
                };
                let (a, b) = (side(0)?, side(1)?);
                choose(&is_odd, &b, &a).ok_or_else(|| {
                    Fault::new(
                        Code::WrongType,
                        format!("`checker` cannot mix {} and {}", a.describe(), b.describe()),
                        "give it two colours or two numbers",
                    )
                })
            }))
        },
    ),
    native(
        "texture",
        &[
            path("file", &PICTURES, Preset::Required, ""),
            field("linear", Bool, Preset::Auto("true unless it is on its way to a colour"), ""),
            field("channel", Choice(&textures::CHANNELS), Preset::Auto("the colour"), ""),
            field("wrap", Choice(&textures::WRAPS), Preset::Text("repeat"), ""),
        ],
        "A function of a hit or of `[u, v]`: the colour of a picture, filtered, with `[0, 0]` at its lower left corner. On its way to a \
         colour it is decoded from sRGB, and to a number, a `surface` or a `normal_map` it is read as stored. Called outside any \
         field's function, it is decoded unless it has a `channel`. `linear` overrides all that. \
         `channel` is `\"r\"`, `\"g\"`, `\"b\"` or `\"alpha\"`, and `wrap` may be `\"clamp\"` or `\"mirror\"`.",
        "sphere { color: texture(\"wood.png\") }",
        textures::texture,
    ),
];

pub fn paint(held: Value, work: impl Fn(&mut dyn Engine, &Value, &Value, Span) -> Outcome + 'static) -> Painter {
    Painter { held, paint: Box::new(work), alpha: None }
}

pub fn painter(held: Value, work: impl Fn(&mut dyn Engine, &Value, &Value, Span) -> Outcome + 'static) -> Value {
    Value::Painter(Rc::new(paint(held, work)))
}

/// A vector of two or three, or that field of a hit.
pub fn part(at: &Value, name: &str, owner: &str) -> Outcome<smallvec::SmallVec<[Term; 4]>> {
    let vector = if let Value::Record(hit) = at { hit.get(name) } else { Some(at) };
    vector.and_then(Value::terms).filter(|terms| matches!(terms.len(), 2 | 3)).ok_or_else(|| {
        Fault::new(
            Code::WrongType,
            format!("a `{owner}` takes a hit or a point, but this is {}", at.describe()),
            format!("pass `hit`, or `hit.{name}`"),
        )
    })
}

/// A number, or a vector of up to three, made three long.
fn point(arg: Arg) -> Outcome<[Term; 3]> {
    let value = arg.value();
    let Some(terms) = value
        .terms()
        .or_else(|| Some(smallvec::smallvec![value.term()?]))
        .filter(|terms| (1..=3).contains(&terms.len()))
    else {
        let message = format!("`p` must be a number or a vector of up to 3, but this is {}", value.describe());
        return Err(arg.refuse(Code::WrongType, message, "for example, `hit.position * 4`"));
    };
    Ok(std::array::from_fn(|axis| terms.get(axis).cloned().unwrap_or(Term::ZERO)))
}

/// Gradient noise is 0 on its lattice, so each octave is shifted off whole numbers, and off the others.
fn noise(p: &[Term; 3], octave: i32) -> Term {
    let [x, y, z] = [(0, 17.382), (1, 5.618), (2, 9.271)]
        .map(|(axis, shift)| &p[axis] * 2f64.powi(octave) + shift * f64::from(octave + 1));
    Term::apply(Op::Noise, x, y, z)
}
