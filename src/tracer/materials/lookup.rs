//! Looks a texture up so that no colour leaks in from the opposite side of the picture.
//!
//! A texture repeats, so its filter blends the last row with the first. That is right on a floor and round a sphere's
//! equator, but not at a pole or at the edge of a quad, where the coordinate ends.

use super::pattern::{HIT_INPUTS, UV, UV_ENDS};
use crate::tracer::tape::{Interval, Op, Tape, Term, Texture};
use std::sync::Arc;

/// A coordinate whose formula is deeper than this is not looked into, which keeps a loop of lookups quick to compile.
const DEEPEST: u32 = 24;

pub fn look_up(texture: &Arc<Texture>, u: &Term, v: &Term) -> [Term; 3] {
    Term::texel(texture, &kept_off_ends(u, texture.width), &kept_off_ends(v, texture.height))
}

/// Keeps a coordinate half a pixel from each end of its range that lies on the picture's border.
fn kept_off_ends(at: &Term, pixels: usize) -> Term {
    let tape = (at.depth() <= DEEPEST).then(|| Tape::new(HIT_INPUTS, std::slice::from_ref(at))).flatten();
    // A coordinate that jumps, as `fract` and `atan2` do, goes round.
    let Some(tape) = tape.filter(|tape| tape.count(Op::may_jump) == 0) else { return at.clone() };
    let clamped = |at: &Term, inputs: &[Interval]| {
        let range = tape.run(inputs, &mut Vec::new());
        let is_border = |end: f64| (end - end.round()).abs() < 1e-9 && range.width() > 0.0;
        let margin = 0.5 / pixels as f64;
        let raised = if is_border(range.low) { at.clone().max(range.low + margin) } else { at.clone() };
        if is_border(range.high) { raised.min(range.high - margin) } else { raised }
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
