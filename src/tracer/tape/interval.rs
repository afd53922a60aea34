//! Arithmetic on ranges: the result holds every value that the operands could give.

use super::jet::Base;
use super::{Jet, Number, Op, Texture, noise};
use glam::DVec3;
use std::f64::consts::{FRAC_PI_2, PI, TAU};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const ALL: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };
    pub const UNIT: Self = Self { low: 0.0, high: 1.0 };

    /// An end that is no number is taken as endless.
    #[inline(always)]
    pub fn new(low: f64, high: f64) -> Self {
        Self {
            low: if low > f64::NEG_INFINITY { low } else { f64::NEG_INFINITY },
            high: if high < f64::INFINITY { high } else { f64::INFINITY },
        }
    }

    pub fn point(self) -> Option<f64> {
        (self.low == self.high).then_some(self.low)
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The values that both hold, if there are any.
    #[inline(always)]
    pub fn intersection(self, other: Self) -> Option<Self> {
        let both = Self { low: self.low.max(other.low), high: self.high.min(other.high) };
        (both.low <= both.high).then_some(both)
    }

    #[inline(always)]
    pub fn width(self) -> f64 {
        self.high - self.low
    }

    #[inline(always)]
    pub fn magnitude(self) -> f64 {
        self.high.max(-self.low)
    }

    #[inline(always)]
    pub fn holds(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self { low: self.low.max(-self.high).max(0.0), high: self.magnitude() }
    }

    #[inline(always)]
    fn rising(self, f: impl Fn(f64) -> f64) -> Self {
        Self::new(f(self.low), f(self.high))
    }

    /// For a function that is at its least and most in corners.
    #[inline(always)]
    fn corners(self, other: Self, f: impl Fn(f64, f64) -> f64) -> Self {
        let (a, b, c, d) =
            (f(self.low, other.low), f(self.low, other.high), f(self.high, other.low), f(self.high, other.high));
        Self::new(a.min(b).min(c.min(d)), a.max(b).max(c.max(d)))
    }

    /// For a wave that has a crest at `crest`.
    fn wave(self, f: fn(f64) -> f64, crest: f64) -> Self {
        let passes = |at: f64| ((self.low - at) / TAU).ceil() <= ((self.high - at) / TAU).floor();
        if passes(crest) && passes(crest + PI) {
            return Self::new(-1.0, 1.0);
        }
        let (a, b) = (f(self.low), f(self.high));
        Self::new(if passes(crest + PI) { -1.0 } else { a.min(b) }, if passes(crest) { 1.0 } else { a.max(b) })
    }

    fn truth(surely: bool, possibly: bool) -> Self {
        Self { low: surely.into(), high: possibly.into() }
    }
}

impl Number for Interval {
    #[inline(always)]
    fn real(value: f64) -> Self {
        Self { low: value, high: value }
    }

    #[inline(always)]
    fn apply(op: Op, a: Self, b: Self, c: Self) -> Self {
        use Op::*;
        let of = |x: f64| op.apply(x, 0.0, 0.0);
        match op {
            Neg => Self { low: -a.high, high: -a.low },
            Abs => a.abs(),
            Sign | Floor | Ceil | Round | Exp | Atan | Fade => a.rising(of),
            Sqrt | Log => a.rising(|x| of(x.max(0.0))),
            Asin | Acos => a.corners(b, |x, _| of(x.clamp(-1.0, 1.0))),
            Fract => {
                if a.low.floor() == a.high.floor() {
                    a.rising(of)
                } else {
                    Self::UNIT
                }
            }
            Square => a.abs().rising(|x| x * x),
            Sin => a.wave(f64::sin, FRAC_PI_2),
            Cos => a.wave(f64::cos, 0.0),
            Tan => {
                if (a.low / PI).round() == (a.high / PI).round() {
                    a.rising(of)
                } else {
                    Self::ALL
                }
            }
            Add => Self::new(a.low + b.low, a.high + b.high),
            Sub => Self::new(a.low - b.high, a.high - b.low),
            Mul => a.corners(b, |x, y| if x == 0.0 || y == 0.0 { 0.0 } else { x * y }),
            Div if b.low < 0.0 && b.high >= 0.0 => Self::ALL,
            Div => a.corners(b, |x, y| x / (y + 0.0)),
            Mod if b.point().is_some_and(|b| (a.low / b).floor() == (a.high / b).floor()) => {
                a.rising(|x| op.apply(x, b.low, 0.0))
            }
            Mod => b.union(Self::real(0.0)),
            Pow if let Some(power) = b.point().filter(|power| *power > 0.0 && power.fract() == 0.0) => {
                if power % 2.0 == 0.0 { a.abs() } else { a }.rising(|x| x.powf(power))
            }
            Pow if a.low < 0.0 && b.low.ceil() <= b.high => Self::ALL,
            Pow => a.corners(b, |x, y| x.max(0.0).powf(y)),
            Min => Self { low: a.low.min(b.low), high: a.high.min(b.high) },
            Max => Self { low: a.low.max(b.low), high: a.high.max(b.high) },
            Atan2 if a.holds(0.0) && b.low <= 0.0 => Self::new(-PI, PI),
            Atan2 => a.corners(b, f64::atan2),
            Less => Self::truth(a.high < b.low, a.low < b.high),
            AtMost => Self::truth(a.high <= b.low, a.low <= b.high),
            Equal => Self::truth(a.point().is_some() && a == b, a.low <= b.high && b.low <= a.high),
            Select => a.point().map_or(b.union(c), |truth| if truth != 0.0 { b } else { c }),
            Hash if [a, b, c].iter().all(|x| x.point().is_some()) => Self::real(op.apply(a.low, b.low, c.low)),
            Hash => Self::UNIT,
            Length => {
                let (a, b, c) = (a.abs(), b.abs(), c.abs());
                Self::new(op.apply(a.low, b.low, c.low), op.apply(a.high, b.high, c.high))
            }
            SmoothMin => Self::new(op.apply(a.low, b.low, c.high), op.apply(a.high, b.high, c.low)),
            Blend => {
                let at = |share: f64| Self::new(op.apply(share, b.low, c.low), op.apply(share, b.high, c.high));
                a.point()
                    .filter(|share| share.fract() == 0.0)
                    .map_or_else(|| at(a.low).union(at(a.high)), |share| if share == 0.0 { c } else { b })
            }
            Noise | Voronoi => Self::field(op, [a, b, c]).value,
            Texel(_) => Self::ALL,
        }
    }

    fn texel((texture, channel): (&Texture, usize), u: Self, v: Self) -> Self {
        Self::new(0.0, texture.brightest(channel, u, v).into())
    }
}

impl Base for Interval {
    #[inline(always)]
    fn is_zero(self) -> bool {
        self.low == 0.0 && self.high == 0.0
    }

    fn field(op: Op, point: [Self; 3]) -> Jet<Self> {
        let (low, high) = (DVec3::from(point.map(|x| x.low)), DVec3::from(point.map(|x| x.high)));
        if op == Op::Voronoi {
            let (reach, most) = (low.distance(high) / 2.0, 3f64.sqrt());
            let middle = if reach < most { noise::to_nearest_site(low.midpoint(high)).length() } else { 0.0 };
            return Jet {
                value: Self::new((middle - reach).max(0.0), (middle + reach).min(most)),
                slope: [Self::new(-1.0, 1.0); 3],
            };
        }
        let anywhere = Jet { value: Self::new(-1.0, 1.0), slope: [Self::new(-noise::STEEPEST, noise::STEEPEST); 3] };
        if !(high - low).cmplt(DVec3::splat(0.6)).all() {
            return anywhere;
        }
        let (first, more) = (low.floor(), high.floor().cmpgt(low.floor()).bitmask());
        let in_cell = |step: u32| {
            let corner = [0, 1, 2].map(|axis| first[axis] + f64::from(step >> axis & 1));
            noise::in_cell(
                corner,
                Jet::point([0, 1, 2].map(|axis| point[axis].rising(|x| (x - corner[axis]).clamp(0.0, 1.0)))),
            )
        };
        let union = |a: Jet<Self>, b: Jet<Self>| Jet {
            value: a.value.union(b.value),
            slope: [0, 1, 2].map(|i| a.slope[i].union(b.slope[i])),
        };
        (0..8).filter(|step| step & !more == 0).map(in_cell).reduce(union).unwrap_or(anywhere)
    }

    fn texel_slopes(_: (&Texture, usize), _: Self, _: Self) -> [Self; 2] {
        [Self::ALL; 2]
    }
}
