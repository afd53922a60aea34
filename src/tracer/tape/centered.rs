//! Intervals that stay tight where a function's terms cancel.
//!
//! Plain interval arithmetic overshoots in proportion to the size of the region. Here each step is also bounded by the
//! mean value theorem, from its value at the centre and the range of its slope, which overshoots by the square of that.

use super::{Interval, Jet, Number, Op, Texture};

/// A number that depends on up to three parameters, each of which runs from -1 to 1.
#[derive(Clone, Copy)]
pub struct Centered {
    jet: Jet<Interval>,
    /// Its value where the parameters are 0.
    center: f64,
    /// The theorem holds only for a function that does not jump.
    is_continuous: bool,
}

impl Centered {
    /// Runs evenly through a range as one of the parameters does.
    pub fn parameter(index: usize, range: Interval) -> Self {
        let mut slope = [Interval::real(0.0); 3];
        slope[index] = Interval::real(range.width() / 2.0);
        Self { jet: Jet { value: range, slope }, center: range.low.midpoint(range.high), is_continuous: true }
    }

    pub fn range(&self) -> Interval {
        self.jet.value
    }

    fn tightened(mut jet: Jet<Interval>, center: f64, is_continuous: bool) -> Self {
        if is_continuous {
            let reach: f64 = jet.slope.iter().map(|slope| slope.magnitude()).sum();
            jet.value = jet.value.intersection(Interval::new(center - reach, center + reach)).unwrap_or(jet.value);
        }
        Self { jet, center, is_continuous: is_continuous || jet.value.point().is_some() }
    }
}

impl Number for Centered {
    fn real(value: f64) -> Self {
        Self { jet: Jet::real(value), center: value, is_continuous: true }
    }

    fn apply(op: Op, a: Self, b: Self, c: Self) -> Self {
        let is_continuous = !op.may_jump() && a.is_continuous && b.is_continuous && c.is_continuous;
        Self::tightened(Jet::apply(op, a.jet, b.jet, c.jet), op.apply(a.center, b.center, c.center), is_continuous)
    }

    fn texel(channel: (&Texture, usize), u: Self, v: Self) -> Self {
        Self::tightened(Jet::texel(channel, u.jet, v.jet), f64::texel(channel, u.center, v.center), false)
    }
}
