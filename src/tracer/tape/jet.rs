//! Numbers that a tape can run on, and those that carry their gradient along.

use super::{Op, Texture, noise};

pub trait Number: Copy {
    fn real(value: f64) -> Self;
    fn apply(op: Op, a: Self, b: Self, c: Self) -> Self;
    fn texel(channel: (&Texture, usize), u: Self, v: Self) -> Self;

    #[inline(always)]
    fn unary(self, op: Op) -> Self {
        Self::apply(op, self, Self::real(0.0), Self::real(0.0))
    }

    #[inline(always)]
    fn binary(self, op: Op, other: Self) -> Self {
        Self::apply(op, self, other, Self::real(0.0))
    }
}

/// A number that a [`Jet`] can be made of.
pub trait Base: Number {
    fn is_zero(self) -> bool;
    /// [`Op::Noise`] or [`Op::Voronoi`], with its slope along each operand.
    fn field(op: Op, point: [Self; 3]) -> Jet<Self>;
    fn texel_slopes(channel: (&Texture, usize), u: Self, v: Self) -> [Self; 2];
}

impl Number for f64 {
    #[inline(always)]
    fn real(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn apply(op: Op, a: Self, b: Self, c: Self) -> Self {
        op.apply(a, b, c)
    }

    fn texel((texture, channel): (&Texture, usize), u: Self, v: Self) -> Self {
        texture.sample_one(channel, u, v).0
    }
}

impl Base for f64 {
    fn is_zero(self) -> bool {
        self == 0.0
    }

    fn field(op: Op, point: [Self; 3]) -> Jet<Self> {
        if op == Op::Noise {
            let corner = point.map(f64::floor);
            return noise::in_cell(corner, Jet::point([0, 1, 2].map(|axis| point[axis] - corner[axis])));
        }
        let offset = noise::to_nearest_site(point.into());
        Jet { value: offset.length(), slope: (-offset.normalize_or_zero()).into() }
    }

    fn texel_slopes((texture, channel): (&Texture, usize), u: Self, v: Self) -> [Self; 2] {
        texture.sample_one(channel, u, v).1
    }
}

/// A value, and its slope along each axis. A jump adds nothing to the slope.
#[derive(Clone, Copy, Debug)]
pub struct Jet<T> {
    pub value: T,
    pub slope: [T; 3],
}

impl<T: Base> Jet<T> {
    /// The coordinates of a point.
    pub fn point(coordinates: [T; 3]) -> [Self; 3] {
        [0, 1, 2].map(|axis| Self {
            value: coordinates[axis],
            slope: [0, 1, 2].map(|along| T::real((along == axis).into())),
        })
    }

    /// The chain rule, for a value that changes by each rate with its operand.
    #[inline(always)]
    fn chain<const N: usize>(value: T, rates: [(T, Self); N]) -> Self {
        let mut slope = [T::real(0.0); 3];
        for (rate, operand) in rates {
            for (sum, part) in slope.iter_mut().zip(operand.slope) {
                if !part.is_zero() {
                    *sum = sum.binary(Op::Add, rate.binary(Op::Mul, part));
                }
            }
        }
        Self { value, slope }
    }

    #[inline(always)]
    fn paired(value: T, a: Self, b: Self, pair: impl Fn(T, T) -> T) -> Self {
        Self {
            value,
            slope: [pair(a.slope[0], b.slope[0]), pair(a.slope[1], b.slope[1]), pair(a.slope[2], b.slope[2])],
        }
    }
}

impl<T: Base> Number for Jet<T> {
    #[inline(always)]
    fn real(value: f64) -> Self {
        Self { value: T::real(value), slope: [T::real(0.0); 3] }
    }

    #[inline]
    fn apply(op: Op, a: Self, b: Self, c: Self) -> Self {
        use Op::*;
        let (x, y, z, real) = (a.value, b.value, c.value, T::real);
        if let Noise | Voronoi = op {
            let Self { value, slope } = T::field(op, [x, y, z]);
            return Self::chain(value, [(slope[0], a), (slope[1], b), (slope[2], c)]);
        }
        let value = T::apply(op, x, y, z);
        let over = |top: f64, bottom: T| real(top).binary(Div, bottom);
        let within = |v: T, low: f64| v.binary(Max, real(low)).binary(Min, real(1.0));
        let choose =
            |truth: T, yes: Self, no: Self| Self::paired(value, yes, no, |yes, no| T::apply(Select, truth, yes, no));
        let blend =
            |share: T, to: Self, from: Self| Self::paired(value, to, from, |to, from| T::apply(Blend, share, to, from));
        let rate = match op {
            Sign | Floor | Ceil | Round | Less | AtMost | Equal | Hash | Noise | Voronoi | Texel(_) => {
                return Self { value, ..Self::real(0.0) };
            }
            Neg => real(-1.0),
            Abs => x.unary(Sign),
            Fract => real(1.0),
            Square => x.binary(Add, x),
            Sqrt => over(0.5, value),
            Exp => value,
            Log => over(1.0, x),
            Sin => x.unary(Cos),
            Cos => x.unary(Sin).unary(Neg),
            Tan => value.unary(Square).binary(Add, real(1.0)),
            Asin | Acos => {
                over(if op == Asin { 1.0 } else { -1.0 }, real(1.0).binary(Sub, x.unary(Square)).unary(Sqrt))
            }
            Atan => over(1.0, x.unary(Square).binary(Add, real(1.0))),
            Fade => {
                real(0.25).binary(Sub, x.binary(Sub, real(0.5)).unary(Square)).unary(Square).binary(Mul, real(30.0))
            }
            Add => return Self::paired(value, a, b, |a, b| a.binary(Add, b)),
            Sub => return Self::paired(value, a, b, |a, b| a.binary(Sub, b)),
            Mul => return Self::chain(value, [(y, a), (x, b)]),
            Div => return Self::chain(value, [(over(1.0, y), a), (value.binary(Div, y).unary(Neg), b)]),
            Mod => return Self::chain(value, [(real(1.0), a), (x.binary(Div, y).unary(Floor).unary(Neg), b)]),
            Pow => {
                return Self::chain(
                    value,
                    [(y.binary(Mul, x.binary(Pow, y.binary(Sub, real(1.0)))), a), (value.binary(Mul, x.unary(Log)), b)],
                );
            }
            Atan2 => {
                let square = x.unary(Square).binary(Add, y.unary(Square));
                return Self::chain(value, [(y.binary(Div, square), a), (x.binary(Div, square).unary(Neg), b)]);
            }
            Min => return choose(x.binary(AtMost, y), a, b),
            Max => return choose(y.binary(AtMost, x), a, b),
            Select => return choose(x, b, c),
            Length => {
                let inverse = over(1.0, value.binary(Max, real(1e-300)));
                let rate = |part: Self| (within(part.value.binary(Mul, inverse), -1.0), part);
                return Self::chain(value, [rate(a), rate(b), rate(c)]);
            }
            SmoothMin => {
                let lead = within(y.binary(Sub, x).binary(Div, z.binary(Max, real(1e-300))), -1.0);
                let blended = blend(lead.binary(Add, real(1.0)).binary(Mul, real(0.5)), a, b);
                return Self::chain(
                    value,
                    [(real(1.0), blended), (lead.unary(Square).binary(Sub, real(1.0)).binary(Mul, real(0.25)), c)],
                );
            }
            Blend => return Self::chain(value, [(real(1.0), blend(x, b, c)), (y.binary(Sub, z), a)]),
        };
        Self::chain(value, [(rate, a)])
    }

    fn texel(channel: (&Texture, usize), u: Self, v: Self) -> Self {
        let [across, up] = T::texel_slopes(channel, u.value, v.value);
        Self::chain(T::texel(channel, u.value, v.value), [(across, u), (up, v)])
    }
}
