//! From a number between 0 and 1 to a colour.

use super::{lists::items, native, numbers::mix, takes};
use crate::language::diag::Code;
use crate::language::value::arithmetic::{choose, spread};
use crate::language::value::{Call, Field, Function, Outcome, Type, Value};
use crate::tracer::materials::{Lookup, Wrap};
use crate::tracer::math::color::srgb_to_linear;
use crate::tracer::tape::{ALPHA, Bitmap, Op, Reading, Texels};
use std::sync::{Arc, LazyLock};

const T: Field = takes("t", Type::Scalar);

/// Moreland's diverging map at each eighth, in sRGB.
const COOLWARM: [[u8; 3]; 9] = [
    [59, 76, 192],
    [98, 130, 234],
    [141, 176, 254],
    [184, 208, 249],
    [221, 221, 221],
    [245, 196, 173],
    [244, 154, 123],
    [222, 96, 77],
    [180, 4, 38],
];

/// Each is a picture of one row, which costs a pattern one lookup.
static MAPS: LazyLock<[Arc<Bitmap>; 4]> = LazyLock::new(|| {
    const STEPS: usize = 256;
    let of_gradient = |gradient: colorous::Gradient| {
        row_of((0..STEPS).map(|step| gradient.eval_rational(step, STEPS).as_array().map(f64::from)))
    };
    let coolwarm = (0..=STEPS).map(|step| {
        let (from, share) = (step * 8 / STEPS, (step * 8 % STEPS) as f64 / STEPS as f64);
        let [from, to] = [from, (from + 1).min(8)].map(|stop| glam::DVec3::from(COOLWARM[stop].map(f64::from)));
        from.lerp(to, share).to_array()
    });
    [of_gradient(colorous::VIRIDIS), of_gradient(colorous::MAGMA), of_gradient(colorous::TURBO), row_of(coolwarm)]
});

pub const FUNCTIONS: &[Function] = &[
    native(
        "viridis",
        &[T],
        "From purple through green to yellow as `t` goes from 0 to 1, evenly in lightness. Like every map, it holds still outside that range.",
        "distance(viridis(0), #440154) < 0.01",
        |call| look_up(call, 0),
    ),
    native(
        "magma",
        &[T],
        "From black through red to pale yellow, evenly in lightness.",
        "length(magma(0)) < 0.01",
        |call| look_up(call, 1),
    ),
    native("turbo", &[T], "A rainbow from dark blue to dark red.", "turbo(0.5).g > turbo(0.5).b", |call| {
        look_up(call, 2)
    }),
    native(
        "coolwarm",
        &[T],
        "From blue through grey to red, for values on two sides of a middle.",
        "distance(coolwarm(0.5), #dddddd) < 0.01",
        |call| look_up(call, 3),
    ),
    native(
        "ramp",
        &[T, takes("colors", Type::List)],
        "A blend along colours, or other values, that are evenly spaced from 0 to 1.",
        "ramp(0.25, [black, white, red]) == [0.5, 0.5, 0.5]",
        ramp,
    ),
];

/// The colours are sRGB, from 0 to 255.
fn row_of(colors: impl Iterator<Item = [f64; 3]>) -> Arc<Bitmap> {
    let linear = colors.map(|color| color.map(|level| srgb_to_linear(level / 255.0) as f32));
    let texels: Vec<f32> = linear.flat_map(|[red, green, blue]| [red, green, blue, 1.0]).collect();
    Arc::new(Bitmap::new(texels.len() / 4, 1, Texels::Floats(texels), None))
}

fn look_up(call: &mut Call, map: usize) -> Outcome {
    call.engine.spend(60)?;
    let width = MAPS[map].width as f64;
    let across = (call.arg(0).term() * (width - 1.0) + 0.5) / width;
    let texel = Lookup::new(MAPS[map].clone(), Reading::Stored, Wrap::Clamp).sharp([across, 0.5.into()]);
    Ok(Value::from_terms(texel.into_iter().take(ALPHA)))
}

fn ramp(call: &mut Call) -> Outcome {
    let [t, colors] = call.args();
    let list = colors.value();
    let stops = items(&list)?;
    let Some(last) = stops.len().checked_sub(1) else {
        return Err(colors.refuse(Code::Arguments, "`ramp` needs at least one colour", "write `[black, white]`"));
    };
    let place = t.term().max(0.0).min(1.0) * last as f64;
    let stretch = |from: usize| {
        let ends = [stops.get(from), stops.get((from + 1).min(last))];
        spread("ramp", [&ends[0], &ends[1], &(&place - from as f64).into()], &mix)
            .map_err(|fault| fault.about(colors.index))
    };
    if let Some(known) = place.real() {
        return stretch(known as usize);
    }
    call.engine.spend(40 * list.weight())?;
    (1..last).try_fold(stretch(0)?, |earlier, from| {
        let is_earlier = place.clone().binary(Op::Less, from as f64);
        choose(&is_earlier, &earlier, &stretch(from)?)
            .ok_or_else(|| colors.refuse(Code::WrongType, "these must all be of one kind", "give colours, or numbers"))
    })
}
