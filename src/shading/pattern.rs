//! Materials whose fields are functions of the hit.

use super::Finish;
use crate::math::Rgb;
use crate::tape::{Compiled, LANES};
use std::ops::Range;
use std::sync::Arc;

/// What a function learns of a hit, and where each part stands among its inputs.
pub const HIT: [(&str, Range<usize>); 7] = [
    ("position", 0..3),
    ("world", 3..6),
    ("normal", 6..9),
    ("uv", 9..11),
    ("view", 11..14),
    ("distance", 14..15),
    ("color", 15..18),
];
/// Two more inputs, which no script sees: whether `u` and `v` end at 0 and 1 on this shape.
pub const UV_ENDS: Range<usize> = 18..20;
pub const HIT_INPUTS: usize = UV_ENDS.end;
pub type HitInputs = [f64; HIT_INPUTS];

/// A material's fields, in the order of its declaration. A number fills all three channels.
pub type Fields = [Rgb; 8];

#[derive(Clone)]
pub struct Varying {
    pub field: usize,
    pub function: Arc<Compiled>,
    /// What its values are kept within.
    pub range: [f32; 2],
}

pub struct Pattern {
    make: fn(&Fields) -> Finish,
    fixed: Fields,
    varying: Vec<Varying>,
    /// A height, in the shape's own units.
    pub bump: Option<Arc<Compiled>>,
    pub reads_uv: bool,
    pub reads_color: bool,
}

impl Pattern {
    pub fn new(make: fn(&Fields) -> Finish, fixed: Fields, varying: Vec<Varying>, bump: Option<Arc<Compiled>>) -> Self {
        let reads = |part: usize| {
            varying
                .iter()
                .map(|varying| &varying.function)
                .chain(&bump)
                .any(|function| HIT[part].1.clone().any(|input| function.tape.reads(input)))
        };
        Self { reads_uv: reads(3), reads_color: reads(6), make, fixed, varying, bump }
    }

    /// With 1 for each function.
    pub fn typical(&self) -> Finish {
        (self.make)(&self.fixed)
    }

    /// Hands the finish at each hit to `take`, with its tag.
    pub fn finishes(&self, hits: &[(usize, HitInputs)], mut take: impl FnMut(usize, Finish)) {
        for batch in hits.chunks(LANES) {
            let mut fields: arrayvec::ArrayVec<Fields, LANES> = batch.iter().map(|_| self.fixed).collect();
            for Varying { field, function, range: [low, high] } in &self.varying {
                let mut next = fields.iter_mut();
                function.for_each(
                    batch,
                    |(_, inputs)| *inputs,
                    |_, value| {
                        next.next()
                            .into_iter()
                            .for_each(|fields| fields[*field] = value.clamp(Rgb::splat(*low), Rgb::splat(*high)));
                    },
                );
            }
            batch.iter().zip(&fields).for_each(|((tag, _), fields)| take(*tag, (self.make)(fields)));
        }
    }
}
