use super::{native, takes, vectors::vector};
use crate::language::value::{Function, Type::*};
use crate::tracer::tape::{Op, Term};

pub const FUNCTIONS: &[Function] = &[
    native(
        "rgb",
        &[takes("r", Scalar), takes("g", Scalar), takes("b", Scalar)],
        "A colour from three sRGB values from 0 to 255, as a colour picker gives them.",
        "rgb(255, 0, 0) == #ff0000",
        |call| vector("rgb", call.args::<3>().map(|channel| linear(channel.term() / 255.0))),
    ),
    native(
        "hsv",
        &[takes("hue", Turn), takes("saturation", Scalar), takes("value", Scalar)],
        "A colour from an angle round the colour wheel, and two numbers from 0 to 1, in sRGB.",
        "hsv(240deg, 1, 1) == blue",
        |call| {
            let [hue, saturation, value] = call.args().map(|arg| arg.term());
            let channel = |offset: f64| {
                let sector = (&hue / 60.0 + offset).binary(Op::Mod, 6.0);
                let dip = (Term::Real(4.0) - &sector).min(sector).min(1.0).max(0.0);
                linear(&value - &value * &saturation * dip)
            };
            vector("hsv", [5.0, 3.0, 1.0].map(channel))
        },
    ),
];

fn linear(srgb: Term) -> Term {
    let curve = ((srgb.clone().max(0.0) + 0.055) / 1.055).binary(Op::Pow, 2.4);
    srgb.clone().binary(Op::AtMost, 0.04045).select(srgb / 12.92, curve)
}
