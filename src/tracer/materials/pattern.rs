//! Functions of a hit, and what they are given.

use super::MaterialKind;
use crate::tracer::lanes::{Double, Lanes, MOST_LANES, Mask, Point, Vec3, Wgsl, Wide, each_bit};
use crate::tracer::tape::{Compiled, Registers, Term};
use std::ops::Range;
use std::sync::Arc;

pub const POSITION: Range<usize> = 0..3;
pub const WORLD: Range<usize> = 3..6;
pub const NORMAL: Range<usize> = 6..9;
pub const UV: Range<usize> = 9..11;
pub const VIEW: Range<usize> = 11..14;
pub const DISTANCE: Range<usize> = 14..15;
pub const COLOR: Range<usize> = 15..18;
// No script sees the rest.
/// Whether `u` and `v` end at 0 and 1 on this shape.
pub const UV_ENDS: Range<usize> = 18..20;
/// These two come from a model's vertices.
pub const ALPHA: Range<usize> = 20..21;
pub const SECOND_UV: Range<usize> = 21..23;
/// How long a unit of the world is in the shape's own space.
pub const SCALE: Range<usize> = 23..24;
/// How much the inputs of these names vary over the ray's footprint.
pub const POSITION_WIDTH: Range<usize> = 24..25;
pub const WORLD_WIDTH: Range<usize> = 25..26;
pub const UV_WIDTHS: Range<usize> = 26..28;
pub const SECOND_UV_WIDTHS: Range<usize> = 28..30;
pub const WIDTHS: Range<usize> = POSITION_WIDTH.start..SECOND_UV_WIDTHS.end;
pub const HIT_INPUTS: usize = WIDTHS.end;

/// How much an input varies over the ray's footprint, as far as that is known.
pub fn width_of(input: usize) -> Term {
    Term::input(match input {
        _ if POSITION.contains(&input) => POSITION_WIDTH.start,
        _ if WORLD.contains(&input) => WORLD_WIDTH.start,
        _ if UV.contains(&input) => input - UV.start + UV_WIDTHS.start,
        _ if SECOND_UV.contains(&input) => input - SECOND_UV.start + SECOND_UV_WIDTHS.start,
        _ => return Term::ZERO,
    })
}

/// What a script's function learns of a hit, and where each part stands among its inputs.
pub const HIT: [(&str, Range<usize>); 7] = [
    ("position", POSITION),
    ("world", WORLD),
    ("normal", NORMAL),
    ("uv", UV),
    ("view", VIEW),
    ("distance", DISTANCE),
    ("color", COLOR),
];

/// A bit for each input that a function reads, so that the dear ones are worked out only for those that do.
#[derive(Clone, Copy, Default)]
pub struct Reads(pub u32);

impl Reads {
    pub fn of(function: &Compiled) -> Self {
        Self((0..HIT_INPUTS).filter(|input| function.tape.reads(*input)).fold(0, |bits, input| bits | 1 << input))
    }

    #[inline(always)]
    pub fn of_range(inputs: Range<usize>) -> Self {
        Self(!(!0 << inputs.len()) << inputs.start)
    }

    #[inline(always)]
    pub fn any(self, inputs: Range<usize>) -> bool {
        self.0 & Self::of_range(inputs).0 != 0
    }

    /// With the widths of each set of uv that it has.
    #[inline(always)]
    pub fn with_widths(self) -> Self {
        let of = |set: Range<usize>, widths: Range<usize>| if self.any(set) { Self::of_range(widths).0 } else { 0 };
        Self(self.0 | of(UV, UV_WIDTHS) | of(SECOND_UV, SECOND_UV_WIDTHS))
    }

    #[inline(always)]
    pub fn without_widths(self) -> Self {
        Self(self.0 & !Self::of_range(WIDTHS).0)
    }
}

#[derive(Clone)]
pub struct Function {
    /// The kind of the material, and which of its fields this gives.
    pub place: (MaterialKind, usize),
    pub compiled: Arc<Compiled>,
    pub reads: Reads,
    /// What its values are kept within.
    pub range: [f32; 2],
}

/// How a form of lanes runs a function.
pub trait Evaluates: Lanes {
    /// Its first `N` outputs, for the active lanes. It reads only the inputs that `reads` names. Where any output is not
    /// finite, they are all 0.
    fn evaluate<const INPUTS: usize, const N: usize>(
        function: &Compiled,
        reads: Reads,
        inputs: &[Double<Self>; INPUTS],
        active: Mask<Self>,
    ) -> [Double<Self>; N];
}

impl Evaluates for Wgsl {
    fn evaluate<const INPUTS: usize, const N: usize>(
        function: &Compiled,
        _: Reads,
        inputs: &[Double<Self>; INPUTS],
        _: Mask<Self>,
    ) -> [Double<Self>; N] {
        let outputs = function.tape.record(inputs);
        let are_finite = outputs[..N].iter().fold(Self.mask(true), |all, value| all & value.narrow().has_finite_bits());
        std::array::from_fn(|index| are_finite.select(outputs[index], 0.0))
    }
}

impl<L: Wide> Evaluates for L {
    #[inline(always)]
    fn evaluate<const INPUTS: usize, const N: usize>(
        function: &Compiled,
        reads: Reads,
        inputs: &[Double<L>; INPUTS],
        active: Mask<L>,
    ) -> [Double<L>; N] {
        evaluate_in_columns(function, reads, inputs, active)
    }
}

#[inline(always)]
fn evaluate_in_columns<L: Wide, const INPUTS: usize, const N: usize>(
    function: &Compiled,
    reads: Reads,
    inputs: &[Double<L>; INPUTS],
    active: Mask<L>,
) -> [Double<L>; N] {
    let lanes = active.lanes();
    // The other lanes repeat an active one, since what they hold might make the function misfire.
    let stand_in = active.each().next().unwrap_or(0);
    let mut outputs = [[0.0; MOST_LANES]; N];
    Registers::with(
        #[inline(always)]
        |registers| {
            let given = registers.first(INPUTS);
            for index in each_bit(reads.0).take_while(|index| *index < INPUTS) {
                let column = active.select(inputs[index], inputs[index].to_array()[stand_in]);
                L::store_doubles(column, given[index].as_mut_slice());
            }
            function.evaluate_in(registers, L::WIDTH, &mut outputs.each_mut().map(|output| &mut output[..L::WIDTH]));
        },
    );
    let mut values = [lanes.double(0.0); N];
    for (value, output) in values.iter_mut().zip(&outputs) {
        *value = lanes.load_doubles(output);
    }
    values
}

/// As [`Evaluates::evaluate`], for a function that gives a colour.
#[inline(always)]
pub fn evaluate_color<L: Evaluates, const INPUTS: usize>(
    function: &Compiled,
    reads: Reads,
    inputs: &[Double<L>; INPUTS],
    active: Mask<L>,
) -> Point<L> {
    let [red, green, blue] = L::evaluate(function, reads, inputs, active);
    Vec3::new(red, green, blue)
}
