//! The form of lanes that fills the processor's vectors: sixteen with AVX-512, eight with AVX2, and else four.

use super::backend::{Conversions, RealOps, WordOps};
use super::one::methods;
use super::{Double, Float, Lanes, MOST_LANES, Mask, Real, Record, Stamp, Table, Wide, Word};
use fearless_simd::{Simd, prelude::*};

/// The vectors of one instruction set. Doubles take two of them.
#[derive(Clone, Copy)]
pub struct Native<S>(pub S);

/// Works an expression out with the widest lanes that the processor has.
macro_rules! with_wide {
    ($lanes:ident => $work:expr) => {{
        use $crate::tracer::lanes::Native;
        let level = $crate::tracer::math::simd::level();
        // Processors that have more than SSE2 and less than AVX2 are too rare to earn a fourth copy of the tracer.
        #[cfg(target_arch = "x86_64")]
        let result = if let Some($lanes) = level.as_avx512().map(Native) {
            $work
        } else if let Some($lanes) = level.as_avx2().map(Native) {
            $work
        } else {
            let $lanes = Native(level.as_sse2().expect("every x86-64 has SSE2"));
            $work
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!(level, simd => {
            let $lanes = Native(simd);
            $work
        });
        result
    }};
}
pub(crate) use with_wide;

impl<S: Simd> WordOps for Native<S> {
    type Bool = S::mask32s;
    type U32 = S::u32s;

    methods! {
        splat_mask(self, value: bool) -> S::mask32s = SimdMask::splat(self.0, value);
        and_masks(self, a: S::mask32s, b: S::mask32s) -> S::mask32s = a & b;
        or_masks(self, a: S::mask32s, b: S::mask32s) -> S::mask32s = a | b;
        xor_masks(self, a: S::mask32s, b: S::mask32s) -> S::mask32s = a ^ b;
        not_mask(self, a: S::mask32s) -> S::mask32s = !a;
        splat_word(self, value: u32) -> S::u32s = S::u32s::splat(self.0, value);
        add_words(self, a: S::u32s, b: S::u32s) -> S::u32s = a + b;
        sub_words(self, a: S::u32s, b: S::u32s) -> S::u32s = a - b;
        mul_words(self, a: S::u32s, b: S::u32s) -> S::u32s = a * b;
        and_words(self, a: S::u32s, b: S::u32s) -> S::u32s = a & b;
        or_words(self, a: S::u32s, b: S::u32s) -> S::u32s = a | b;
        xor_words(self, a: S::u32s, b: S::u32s) -> S::u32s = a ^ b;
        shift_left(self, a: S::u32s, by: u32) -> S::u32s = a << by;
        shift_right(self, a: S::u32s, by: u32) -> S::u32s = a >> by;
        words_equal(self, a: S::u32s, b: S::u32s) -> S::mask32s = a.simd_eq(b);
        words_less(self, a: S::u32s, b: S::u32s) -> S::mask32s = a.simd_lt(b);
        select_word(self, mask: S::mask32s, yes: S::u32s, no: S::u32s) -> S::u32s = mask.select(yes, no);
    }
}

impl<S: Simd> RealOps<f32> for Native<S> {
    type Raw = S::f32s;

    methods! {
        splat_real(self, value: f32) -> S::f32s = S::f32s::splat(self.0, value);
        add(self, a: S::f32s, b: S::f32s) -> S::f32s = a + b;
        sub(self, a: S::f32s, b: S::f32s) -> S::f32s = a - b;
        mul(self, a: S::f32s, b: S::f32s) -> S::f32s = a * b;
        div(self, a: S::f32s, b: S::f32s) -> S::f32s = a / b;
        neg(self, a: S::f32s) -> S::f32s = -a;
        abs(self, a: S::f32s) -> S::f32s = a.abs();
        sqrt(self, a: S::f32s) -> S::f32s = a.sqrt();
        copysign(self, a: S::f32s, sign: S::f32s) -> S::f32s = a.copysign(sign);
        min(self, a: S::f32s, b: S::f32s) -> S::f32s = lesser(a, b);
        max(self, a: S::f32s, b: S::f32s) -> S::f32s = greater(a, b);
        less(self, a: S::f32s, b: S::f32s) -> S::mask32s = a.simd_lt(b);
        at_most(self, a: S::f32s, b: S::f32s) -> S::mask32s = a.simd_le(b);
        equal(self, a: S::f32s, b: S::f32s) -> S::mask32s = a.simd_eq(b);
        select(self, mask: S::mask32s, yes: S::f32s, no: S::f32s) -> S::f32s = mask.select(yes, no);
    }
}

/// x86 gives the second operand if either is no number, as the contract asks. Other processors must be told to.
#[inline(always)]
fn lesser<S: Simd, T: SimdFloat<S>>(a: T, b: T) -> T {
    if cfg!(target_arch = "x86_64") { a.min(b) } else { a.simd_lt(b).select(a, b) }
}

#[inline(always)]
fn greater<S: Simd, T: SimdFloat<S>>(a: T, b: T) -> T {
    if cfg!(target_arch = "x86_64") { a.max(b) } else { a.simd_gt(b).select(a, b) }
}

type Pair<S> = [<S as Simd>::f64s; 2];

impl<S: Simd> RealOps<f64> for Native<S> {
    type Raw = Pair<S>;

    methods! {
        splat_real(self, value: f64) -> Pair<S> = [S::f64s::splat(self.0, value); 2];
        add(self, a: Pair<S>, b: Pair<S>) -> Pair<S> = [a[0] + b[0], a[1] + b[1]];
        sub(self, a: Pair<S>, b: Pair<S>) -> Pair<S> = [a[0] - b[0], a[1] - b[1]];
        mul(self, a: Pair<S>, b: Pair<S>) -> Pair<S> = [a[0] * b[0], a[1] * b[1]];
        div(self, a: Pair<S>, b: Pair<S>) -> Pair<S> = [a[0] / b[0], a[1] / b[1]];
        neg(self, a: Pair<S>) -> Pair<S> = [-a[0], -a[1]];
        abs(self, a: Pair<S>) -> Pair<S> = [a[0].abs(), a[1].abs()];
        sqrt(self, a: Pair<S>) -> Pair<S> = [a[0].sqrt(), a[1].sqrt()];
        copysign(self, a: Pair<S>, sign: Pair<S>) -> Pair<S> = [a[0].copysign(sign[0]), a[1].copysign(sign[1])];
        min(self, a: Pair<S>, b: Pair<S>) -> Pair<S> = [lesser(a[0], b[0]), lesser(a[1], b[1])];
        max(self, a: Pair<S>, b: Pair<S>) -> Pair<S> = [greater(a[0], b[0]), greater(a[1], b[1])];
        less(self, a: Pair<S>, b: Pair<S>) -> S::mask32s = a[0].simd_lt(b[0]).narrow(a[1].simd_lt(b[1]));
        at_most(self, a: Pair<S>, b: Pair<S>) -> S::mask32s = a[0].simd_le(b[0]).narrow(a[1].simd_le(b[1]));
        equal(self, a: Pair<S>, b: Pair<S>) -> S::mask32s = a[0].simd_eq(b[0]).narrow(a[1].simd_eq(b[1]));
        select(self, mask: S::mask32s, yes: Pair<S>, no: Pair<S>) -> Pair<S> = {
            let (low, high) = mask.widen();
            [low.select(yes[0], no[0]), high.select(yes[1], no[1])]
        };
    }
}

impl<S: Simd> Conversions for Native<S> {
    methods! {
        widen(self, a: S::f32s) -> Pair<S> = a.widen().into();
        narrow(self, a: Pair<S>) -> S::f32s = a[0].narrow(a[1]);
        bits_of(self, a: S::f32s) -> S::u32s = a.to_bits();
        with_bits(self, a: S::u32s) -> S::f32s = S::f32s::from_bits(a);
        to_float(self, a: S::u32s) -> S::f32s = a.cast_signed().to_float();
    }
}

impl<S: Simd> Lanes for Native<S> {
    #[inline(always)]
    fn may_be_any(self, mask: Mask<Self>) -> bool {
        mask.any()
    }

    #[inline(always)]
    fn each_key<R: Record<Self>>(
        self,
        (keys, mut left): (Word<Self>, Mask<Self>),
        _: impl Iterator<Item = u32>,
        state: &mut R,
        mut work: impl FnMut(&mut R, u32, Mask<Self>),
    ) {
        while let Some((key, alike)) = left.take_alike(keys) {
            work(state, key, alike);
        }
    }

    #[inline(always)]
    fn tabulated<R: Record<Self>>(
        self,
        _: (Stamp, usize),
        index: Word<Self>,
        active: Mask<Self>,
        row: impl Fn(usize) -> R::Single,
    ) -> R {
        super::gather::tabulated(active.select(index, 0), active, row)
    }

    #[inline(always)]
    fn branch<R: Record<Self>>(self, when: Mask<Self>, otherwise: R, then: impl FnOnce() -> R) -> R {
        if when.any() { when.select(then(), otherwise) } else { otherwise }
    }

    #[inline(always)]
    fn repeat<R: Record<Self>>(
        self,
        mut going: Mask<Self>,
        mut state: R,
        mut step: impl FnMut(R, Mask<Self>) -> (R, Mask<Self>),
    ) -> R {
        while going.any() {
            let (next, goes_on) = step(state, going);
            state = going.select(next, state);
            going = going & goes_on;
        }
        state
    }

    #[inline(always)]
    fn gather<R: Record<Self>>(self, table: &Table<R::Single>, index: Word<Self>, active: Mask<Self>) -> R {
        super::gather::gather(table, index, active)
    }

    #[inline(always)]
    fn gather_alike<R: Record<Self>>(self, table: &Table<R::Single>, index: Word<Self>) -> R {
        table.splat(self, index.raw[0])
    }

    #[inline(always)]
    fn with_instructions<T>(self, work: impl FnOnce() -> T) -> T {
        self.0.vectorize(work)
    }
}

impl<S: Simd> Wide for Native<S> {
    type Simd = S;
    const WIDTH: usize = S::f32s::LEN;

    methods! {
        simd(self) -> S = self.0;
        mask_of(self, bits: u32) -> Mask<Self> = Mask::new(self, SimdMask::from_bitmask(self.0, bits.into()));
        load_words(self, from: &[u32]) -> Word<Self> = {
            Word::new(self, S::u32s::from_slice(self.0, &from[..Self::WIDTH]))
        };
        load_doubles(self, from: &[f64]) -> Double<Self> = {
            let (low, high) = from[..Self::WIDTH].split_at(S::f64s::LEN);
            Real::new(self, [S::f64s::from_slice(self.0, low), S::f64s::from_slice(self.0, high)])
        };
        transpose_fours(self, fours: &[[u32; 4]; MOST_LANES]) -> [Word<Self>; 4] = {
            let all = fours.as_flattened();
            let (a, b) = self.load_words(all).raw.deinterleave(self.load_words(&all[Self::WIDTH..]).raw);
            let rest = &all[2 * Self::WIDTH..];
            let (c, d) = self.load_words(rest).raw.deinterleave(self.load_words(&rest[Self::WIDTH..]).raw);
            let (first, third) = a.deinterleave(c);
            let (second, fourth) = b.deinterleave(d);
            [Word::new(self, first), Word::new(self, second), Word::new(self, third), Word::new(self, fourth)]
        };
        transpose_twos(self, twos: &[[f64; 2]; MOST_LANES]) -> [Double<Self>; 2] = {
            let [a, b] = self.load_doubles(twos.as_flattened()).raw;
            let [c, d] = self.load_doubles(&twos.as_flattened()[Self::WIDTH..]).raw;
            let (low, high) = (a.deinterleave(b), c.deinterleave(d));
            [Real::new(self, [low.0, high.0]), Real::new(self, [low.1, high.1])]
        };
    }

    #[inline(always)]
    fn bits(mask: Mask<Self>) -> u32 {
        mask.raw.to_bitmask() as u32
    }

    #[inline(always)]
    fn first_of(words: Word<Self>, mask: Mask<Self>) -> u32 {
        // Only AVX-512 compresses in one step.
        match Self::WIDTH {
            MOST_LANES => words.raw.compress(mask.raw)[0],
            _ => words.to_array()[mask.bits().trailing_zeros() as usize % MOST_LANES],
        }
    }

    #[inline(always)]
    fn store_words(values: Word<Self>, to: &mut [u32]) {
        values.raw.store_slice(&mut to[..Self::WIDTH]);
    }

    #[inline(always)]
    fn store_doubles(values: Double<Self>, to: &mut [f64]) {
        let (low, high) = to[..Self::WIDTH].split_at_mut(S::f64s::LEN);
        values.raw[0].store_slice(low);
        values.raw[1].store_slice(high);
    }

    #[inline(always)]
    fn pack_words(values: Word<Self>, mask: Mask<Self>, to: &mut [u32]) {
        values.raw.compress(mask.raw).store_slice(&mut to[..Self::WIDTH]);
    }

    #[inline(always)]
    fn pack_doubles(values: Double<Self>, mask: Mask<Self>, to: &mut [f64]) {
        let half = S::f64s::LEN;
        let (low, high) = mask.raw.widen();
        let in_low = ((mask.bits() & !(!0 << half)).count_ones() as usize).min(half);
        let to = &mut to[..Self::WIDTH];
        values.raw[0].compress(low).store_slice(&mut to[..half]);
        values.raw[1].compress(high).store_slice(&mut to[in_low..in_low + half]);
    }

    #[inline(always)]
    fn to_fours([a, b, c, d]: [Float<Self>; 4]) -> [[f32; 4]; MOST_LANES] {
        let (even, odd) = (a.raw.interleave(c.raw), b.raw.interleave(d.raw));
        let (low, high) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
        let mut fours = [[0.0; 4]; MOST_LANES];
        for (quarter, to) in
            [low.0, low.1, high.0, high.1].iter().zip(fours.as_flattened_mut().chunks_exact_mut(Self::WIDTH))
        {
            quarter.store_slice(to);
        }
        fours
    }

    #[inline(always)]
    fn mul_sub(a: Float<Self>, b: Float<Self>, c: Float<Self>) -> Float<Self> {
        Real::new(a.lanes(), a.raw.mul_sub(b.raw, c.raw))
    }

    #[inline(always)]
    fn signed_min(a: Word<Self>, b: Word<Self>) -> Word<Self> {
        Word::new(a.lanes(), a.raw.cast_signed().min(b.raw.cast_signed()).cast_unsigned())
    }

    #[inline(always)]
    fn signed_max(a: Word<Self>, b: Word<Self>) -> Word<Self> {
        Word::new(a.lanes(), a.raw.cast_signed().max(b.raw.cast_signed()).cast_unsigned())
    }

    #[inline(always)]
    fn signed_less(a: Word<Self>, b: Word<Self>) -> Mask<Self> {
        Mask::new(a.lanes(), a.raw.cast_signed().simd_lt(b.raw.cast_signed()))
    }
}
