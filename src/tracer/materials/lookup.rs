//! Looks a texture up over the footprint of a ray, and so that no colour leaks in from the opposite side of the picture.
//!
//! A texture repeats, so its filter blends the last row with the first. That is right on a floor and round a sphere's
//! equator, but not at a pole or at the edge of a quad, where the coordinate ends.

use super::pattern::{HIT_INPUTS, UV, UV_ENDS, width_of};
use crate::tracer::tape::{Bitmap, CHANNELS, Interval, Op, Reading, Sampler, Tape, Term, Texture};
use std::sync::Arc;

/// A coordinate whose formula is deeper than this is not looked into, which keeps a loop of lookups quick to compile.
const DEEPEST: u32 = 24;

/// What lies beyond a picture's edge.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

/// A picture, and how it is read.
#[derive(Clone)]
pub struct Lookup {
    pub bitmap: Arc<Bitmap>,
    pub reading: Reading,
    /// Along `u` and `v`.
    pub wraps: [Wrap; 2],
    /// These two are as in [`Sampler`].
    pub is_pixelated: bool,
    pub blends_stored: bool,
    /// Whether it stops repeating where the coordinates end.
    pub minds_ends: bool,
}

impl Lookup {
    pub fn new(bitmap: Arc<Bitmap>, reading: Reading, wrap: Wrap) -> Self {
        Self { bitmap, reading, wraps: [wrap; 2], is_pixelated: false, blends_stored: false, minds_ends: true }
    }

    /// In a function of a hit.
    pub fn filtered(&self, at: [Term; 2]) -> [Term; CHANNELS] {
        let width = |at: &Term| if at.depth() <= DEEPEST { at.spread(&width_of) } else { Term::ZERO };
        let footprint = (width(&at[0]) * self.bitmap.width as f64).max(width(&at[1]) * self.bitmap.height as f64);
        // Beyond an edge that goes on lies the edge's own colour, and not that of the pixels near it.
        let is_within = |axis: usize| match self.wraps[axis] {
            Wrap::Clamp => (&at[axis] - 0.5).unary(Op::Abs).binary(Op::AtMost, 0.5),
            _ => Term::Real(1.0),
        };
        let footprint = footprint * is_within(0) * is_within(1);
        self.over(at, footprint)
    }

    /// In a function of a point or a direction, which has no footprint.
    pub fn sharp(&self, at: [Term; 2]) -> [Term; CHANNELS] {
        self.over(at, Term::ZERO)
    }

    /// `footprint` is in the picture's pixels.
    fn over(&self, at: [Term; 2], footprint: Term) -> [Term; CHANNELS] {
        let sides = [self.bitmap.width, self.bitmap.height];
        let at = [0, 1].map(|axis| match self.wraps[axis] {
            Wrap::Repeat if self.minds_ends => {
                kept_off_ends(&at[axis], &(footprint.clone().max(0.5) / sides[axis] as f64).min(0.5))
            }
            Wrap::Repeat | Wrap::Clamp => at[axis].clone(),
            Wrap::Mirror => ((&at[axis] + 1.0).binary(Op::Mod, 2.0) - 1.0).unary(Op::Abs),
        });
        let sampler = Sampler {
            clamps: self.wraps.map(|wrap| wrap != Wrap::Repeat),
            is_pixelated: self.is_pixelated,
            blends_stored: self.blends_stored,
        };
        Term::texel(&Texture::new(self.bitmap.clone(), self.reading, sampler), at, footprint)
    }
}

/// Keeps a coordinate a margin from each end of its range that lies on the picture's border.
fn kept_off_ends(at: &Term, margin: &Term) -> Term {
    let tape = (at.depth() <= DEEPEST).then(|| Tape::new(HIT_INPUTS, std::slice::from_ref(at))).flatten();
    // A coordinate that jumps, as `fract` and `atan2` do, goes round.
    let Some(tape) = tape.filter(|tape| tape.count(Op::may_jump) == 0) else { return at.clone() };
    let clamped = |at: &Term, inputs: &[Interval]| {
        let range = tape.run(inputs, &mut Vec::new());
        let is_border = |end: f64| (end - end.round()).abs() < 1e-9 && range.width() > 0.0;
        let raised = if is_border(range.low) { at.clone().max(margin + range.low) } else { at.clone() };
        if is_border(range.high) { raised.min(Term::Real(range.high) - margin) } else { raised }
    };
    let mut inputs = [Interval::ALL; HIT_INPUTS];
    let anywhere = clamped(at, &inputs);
    let mut ends = Term::Real(1.0);
    for (input, flag) in UV.zip(UV_ENDS).filter(|(input, _)| tape.reads(*input)) {
        inputs[input] = Interval::UNIT;
        ends = ends * Term::input(flag);
    }
    if ends.real().is_some() { anywhere } else { ends.select(clamped(at, &inputs), anywhere) }
}
