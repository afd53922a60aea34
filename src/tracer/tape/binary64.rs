//! Numbers of 64 bits for lanes that have none, so that `hash` gives a GPU the values that it gives the processor.
//!
//! Sums, products and quotients are rounded as IEEE 754 says. All the numbers must be finite, and zero or normal.

use crate::tracer::lanes::{Float, Lanes, Mask, One, Word, record, repeat};
use crate::tracer::math::random::STIRRERS;

record! {
    /// A whole number, whose arithmetic wraps round.
    pub struct Long {
        high: Word<L>,
        low: Word<L>,
    }

    pub struct Binary64 {
        is_negative: Mask<L>,
        /// With the bias of an `f64`'s, and 0 for zero.
        exponent: Word<L>,
        /// Its leading one is bit 62, and the ten lowest bits are zero.
        digits: Long<L>,
    }
}

const BIAS: u32 = 1023;
const SPARE_BITS: u32 = 10;

impl From<u64> for Long {
    fn from(value: u64) -> Self {
        Self { high: ((value >> 32) as u32).into(), low: (value as u32).into() }
    }
}

impl<L: Lanes> Long<L> {
    pub fn constant(lanes: L, value: u64) -> Self {
        Self { high: lanes.word((value >> 32) as u32), low: lanes.word(value as u32) }
    }

    fn of(low: Word<L>) -> Self {
        Self { high: low.lanes().word(0), low }
    }

    fn of_truth(truth: Mask<L>) -> Self {
        Self::of(truth.select(truth.lanes().word(1), 0))
    }

    fn is_any(self) -> Mask<L> {
        (self.high | self.low).ne(0)
    }

    fn lt(self, other: Self) -> Mask<L> {
        self.high.lt(other.high) | self.high.eq(other.high) & self.low.lt(other.low)
    }

    fn xor(self, other: Self) -> Self {
        Self { high: self.high ^ other.high, low: self.low ^ other.low }
    }

    fn plus(self, other: Self) -> Self {
        let low = self.low + other.low;
        Self { high: self.high + other.high + Self::of_truth(low.lt(self.low)).low, low }
    }

    fn minus(self, other: Self) -> Self {
        Self { high: self.high - other.high - Self::of_truth(self.low.lt(other.low)).low, low: self.low - other.low }
    }

    fn up(self, by: u32) -> Self {
        match by {
            ..32 => Self { high: self.high << by | self.low >> (32 - by), low: self.low << by },
            _ => Self { high: self.low << (by - 32), low: self.low.lanes().word(0) },
        }
    }

    fn down(self, by: u32) -> Self {
        match by {
            ..32 => Self { high: self.high >> by, low: self.low >> by | self.high << (32 - by) },
            _ => Self::of(self.high >> (by - 32)),
        }
    }

    /// Sets the lowest bit where something has been lost, which is all that rounding needs to know of it.
    fn sticky(self, is_inexact: Mask<L>) -> Self {
        Self { low: self.low | Self::of_truth(is_inexact).low, ..self }
    }

    fn down_sticky(self, by: u32) -> Self {
        self.down(by).sticky(self.up(64 - by).is_any())
    }

    fn product(a: Word<L>, b: Word<L>) -> Self {
        let [a_high, a_low, b_high, b_low] = [a >> 16, a & 0xffff, b >> 16, b & 0xffff];
        let middle = Self::of(a_high * b_low).plus(Self::of(a_low * b_high));
        Self { high: a_high * b_high, low: a_low * b_low }.plus(middle.up(16))
    }

    fn times(self, other: Self) -> Self {
        let Self { high, low } = Self::product(self.low, other.low);
        Self { high: high + self.high * other.low + self.low * other.high, low }
    }

    /// As [`crate::tracer::math::random::stir`], after `other` is mixed in.
    pub fn stirred(self, other: Self) -> Self {
        STIRRERS.iter().fold(self.xor(other), |x, (shift, factor)| match factor {
            1 => x.xor(x.down(*shift)),
            _ => x.xor(x.down(*shift)).times(Self::constant(x.low.lanes(), *factor)),
        })
    }
}

impl From<f64> for Binary64 {
    fn from(value: f64) -> Self {
        let exponent = (value.to_bits() >> 52) as u32 & 0x7ff;
        let digits = if exponent == 0 { 0 } else { (value.to_bits() << 12 >> 2) | 1 << 62 };
        Self { is_negative: One.mask(value < 0.0), exponent: exponent.into(), digits: digits.into() }
    }
}

impl<L: Lanes> Binary64<L> {
    pub fn widened(value: Float<L>) -> Self {
        let bits = value.to_bits();
        let exponent = bits >> 23 & 0xff;
        let high = exponent.ne(0).select(bits << 9 >> 2 | 1 << 30, 0);
        let exponent = exponent.ne(0).select(exponent + (BIAS - 127), 0);
        Self { is_negative: value.lt(0.0), exponent, digits: Long::of(high).up(32) }
    }

    /// As [`crate::tracer::math::random::unit`].
    pub fn unit(bits: Long<L>) -> Self {
        let lanes = bits.low.lanes();
        Self::rounded(lanes.mask(false), lanes.word(BIAS + 9), bits.down(11))
    }

    /// Towards zero. It must lie within the range of an `f32`.
    pub fn narrowed(self) -> Float<L> {
        let size = ((self.exponent - (BIAS - 127)) << 23 | self.digits.high << 2 >> 9).as_float();
        self.exponent.gt(BIAS - 127).select(self.is_negative.select(-size, size), 0.0)
    }

    /// Those of the `f64`, with no sign on a zero.
    pub fn bits(self) -> Long<L> {
        let sign = (self.is_negative & self.digits.is_any()).select(self.exponent.lanes().word(1 << 31), 0);
        let fraction = self.digits.up(2).down(12);
        Long { high: sign | self.exponent << 20 | fraction.high, low: fraction.low }
    }

    pub fn is_negative(self) -> Mask<L> {
        self.is_negative & self.digits.is_any()
    }

    pub fn negated(self) -> Self {
        Self { is_negative: !self.is_negative, ..self }
    }

    /// The nearest to digits whose bit 62 stands for the power of two that the exponent gives.
    fn rounded(is_negative: Mask<L>, mut exponent: Word<L>, mut digits: Long<L>) -> Self {
        let lanes = exponent.lanes();
        let without_carry = |exponent: Word<L>, digits: Long<L>| {
            digits.high.has(1 << 31).select((exponent + 1, digits.down_sticky(1)), (exponent, digits))
        };
        (exponent, digits) = without_carry(exponent, digits);
        for by in [32, 16, 8, 4, 2, 1] {
            (exponent, digits) =
                digits.down(63 - by).is_any().select((exponent, digits), (exponent - by, digits.up(by)));
        }
        // A tie goes to the even neighbour.
        let half = Long::of((digits.low >> SPARE_BITS & 1) + ((1 << (SPARE_BITS - 1)) - 1));
        (exponent, digits) = without_carry(exponent, digits.plus(half).down(SPARE_BITS).up(SPARE_BITS));
        Self { is_negative, exponent: digits.is_any().select(exponent, lanes.word(0)), digits }
    }

    pub fn plus(self, other: Self) -> Self {
        let is_smaller =
            self.exponent.lt(other.exponent) | self.exponent.eq(other.exponent) & self.digits.lt(other.digits);
        let [large, small] = is_smaller.select([other, self], [self, other]);
        let gap = large.exponent - small.exponent;
        let gap = gap.lt(63).select(gap, 63);
        let align = |digits: Long<L>, by: u32| gap.has(by).select(digits.down_sticky(by), digits);
        let aligned = [32, 16, 8, 4, 2, 1].into_iter().fold(small.digits, align);
        let digits =
            (large.is_negative ^ small.is_negative).select(large.digits.minus(aligned), large.digits.plus(aligned));
        Self::rounded(large.is_negative, large.exponent, digits)
    }

    pub fn times(self, other: Self) -> Self {
        let (a, b) = (self.digits, other.digits);
        let lowest = Long::product(a.low, b.low);
        // The high words have 31 bits, so this sum does not wrap.
        let middle = Long::product(a.high, b.low).plus(Long::product(a.low, b.high)).plus(Long::of(lowest.high));
        let digits = Long::product(a.high, b.high).plus(Long::of(middle.high)).sticky((middle.low | lowest.low).ne(0));
        Self::rounded(self.is_negative ^ other.is_negative, self.exponent + other.exponent - (BIAS - 2), digits)
    }

    /// By long division.
    pub fn over(self, other: Self) -> Self {
        let lanes = self.exponent.lanes();
        let start = (self.digits, Long::constant(lanes, 0), lanes.word(1));
        let (rest, digits, _) = repeat!(lanes.mask(true), start, |(rest, digits, count), _| {
            let goes = !rest.lt(other.digits);
            let rest = goes.select(rest.minus(other.digits), rest);
            ((rest.up(1), digits.up(1).sticky(goes), count + 1), count.lt(63))
        });
        let exponent = self.exponent - other.exponent + BIAS;
        Self::rounded(self.is_negative ^ other.is_negative, exponent, digits.sticky(rest.is_any()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tracer::math::random::{Sequence, stir, unit};

    fn whole(long: Long) -> u64 {
        u64::from(long.high.get()) << 32 | u64::from(long.low.get())
    }

    #[test]
    fn it_gives_the_bits_that_the_processor_does() {
        let mut random = Sequence(3);
        let mut draw = || match (random.draw() * 4.0) as u32 {
            0 => (random.draw() * 9.0).floor() - 4.0,
            1 => (random.draw() * 200.0).floor() * 0.1 - 10.0,
            2 => 1.0 + (random.draw() * 8.0).floor() * f64::EPSILON,
            _ => (random.draw() - 0.5) * (random.draw() * 160.0 - 80.0).exp2(),
        };
        for _ in 0..50_000 {
            let (a, b) = (draw(), draw());
            let (x, y) = (Binary64::from(a), Binary64::from(b));
            let agrees =
                |got: Binary64, wanted: f64| assert_eq!(whole(got.bits()), (wanted + 0.0).to_bits(), "{a} {b}");
            agrees(x.plus(y), a + b);
            agrees(x.plus(y.negated()), a - b);
            agrees(x.times(y), a * b);
            if b != 0.0 {
                agrees(x.over(y), a / b);
            }
            agrees(Binary64::widened((a as f32).into()), (a as f32).into());
            assert_eq!(Binary64::widened((a as f32).into()).narrowed().get(), a as f32);
            agrees(Binary64::unit(x.bits().stirred(y.bits())), unit(stir((a + 0.0).to_bits() ^ (b + 0.0).to_bits())));
        }
    }
}
