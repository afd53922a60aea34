//! The form of lanes that has just one.

use super::backend::{Conversions, RealOps, WordOps};
use super::{Lanes, Mask, Real, Record, Stamp, Table, Word};

#[derive(Clone, Copy)]
pub struct One;

/// Writes methods whose bodies are one expression each.
macro_rules! methods {
    ($($name:ident($own:ident $(, $argument:ident: $type:ty)*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($own $(, $argument: $type)*) -> $result {
            $body
        }
    )*};
}
pub(super) use methods;

impl WordOps for One {
    type Bool = bool;
    type U32 = u32;

    methods! {
        splat_mask(self, value: bool) -> bool = value;
        and_masks(self, a: bool, b: bool) -> bool = a & b;
        or_masks(self, a: bool, b: bool) -> bool = a | b;
        xor_masks(self, a: bool, b: bool) -> bool = a ^ b;
        not_mask(self, a: bool) -> bool = !a;
        splat_word(self, value: u32) -> u32 = value;
        add_words(self, a: u32, b: u32) -> u32 = a.wrapping_add(b);
        sub_words(self, a: u32, b: u32) -> u32 = a.wrapping_sub(b);
        mul_words(self, a: u32, b: u32) -> u32 = a.wrapping_mul(b);
        and_words(self, a: u32, b: u32) -> u32 = a & b;
        or_words(self, a: u32, b: u32) -> u32 = a | b;
        xor_words(self, a: u32, b: u32) -> u32 = a ^ b;
        shift_left(self, a: u32, by: u32) -> u32 = a << by;
        shift_right(self, a: u32, by: u32) -> u32 = a >> by;
        words_equal(self, a: u32, b: u32) -> bool = a == b;
        words_less(self, a: u32, b: u32) -> bool = a < b;
        select_word(self, mask: bool, yes: u32, no: u32) -> u32 = if mask { yes } else { no };
    }
}

macro_rules! real_ops {
    ($($element:ident),*) => {$(
        impl RealOps<$element> for One {
            type Raw = $element;

            methods! {
                splat_real(self, value: $element) -> $element = value;
                add(self, a: $element, b: $element) -> $element = a + b;
                sub(self, a: $element, b: $element) -> $element = a - b;
                mul(self, a: $element, b: $element) -> $element = a * b;
                div(self, a: $element, b: $element) -> $element = a / b;
                neg(self, a: $element) -> $element = -a;
                abs(self, a: $element) -> $element = a.abs();
                sqrt(self, a: $element) -> $element = a.sqrt();
                copysign(self, a: $element, sign: $element) -> $element = a.copysign(sign);
                min(self, a: $element, b: $element) -> $element = if a < b { a } else { b };
                max(self, a: $element, b: $element) -> $element = if a > b { a } else { b };
                less(self, a: $element, b: $element) -> bool = a < b;
                at_most(self, a: $element, b: $element) -> bool = a <= b;
                equal(self, a: $element, b: $element) -> bool = a == b;
                select(self, mask: bool, yes: $element, no: $element) -> $element = if mask { yes } else { no };
            }
        }

        impl Real<One, $element> {
            #[inline(always)]
            pub fn get(self) -> $element {
                self.raw
            }
        }

        impl From<$element> for Real<One, $element> {
            #[inline(always)]
            fn from(value: $element) -> Self {
                Self::new(One, value)
            }
        }
    )*};
}
real_ops!(f32, f64);

impl Conversions for One {
    methods! {
        widen(self, a: f32) -> f64 = a.into();
        narrow(self, a: f64) -> f32 = a as f32;
        bits_of(self, a: f32) -> u32 = a.to_bits();
        with_bits(self, a: u32) -> f32 = f32::from_bits(a);
        to_float(self, a: u32) -> f32 = a as i32 as f32;
    }
}

impl Lanes for One {
    #[inline(always)]
    fn may_be_any(self, mask: Mask<Self>) -> bool {
        mask.get()
    }

    #[inline(always)]
    fn each_key<R: Record<Self>>(
        self,
        (key, active): (Word<Self>, Mask<Self>),
        _: impl Iterator<Item = u32>,
        state: &mut R,
        mut work: impl FnMut(&mut R, u32, Mask<Self>),
    ) {
        if active.get() {
            work(state, key.get(), active);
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
        self.splat(row(active.select(index, 0).get() as usize))
    }

    #[inline(always)]
    fn branch<R: Record<Self>>(self, when: Mask<Self>, otherwise: R, then: impl FnOnce() -> R) -> R {
        if when.get() { then() } else { otherwise }
    }

    #[inline(always)]
    fn repeat<R: Record<Self>>(
        self,
        mut going: Mask<Self>,
        mut state: R,
        mut step: impl FnMut(R, Mask<Self>) -> (R, Mask<Self>),
    ) -> R {
        while going.get() {
            (state, going) = step(state, going);
        }
        state
    }

    #[inline(always)]
    fn gather<R: Record<Self>>(self, table: &Table<R::Single>, index: Word<Self>, active: Mask<Self>) -> R {
        table.splat(self, if active.get() { index.get() } else { 0 })
    }
}

impl Mask<One> {
    #[inline(always)]
    pub fn get(self) -> bool {
        self.raw
    }
}

impl Word<One> {
    #[inline(always)]
    pub fn get(self) -> u32 {
        self.raw
    }
}

impl From<bool> for Mask<One> {
    #[inline(always)]
    fn from(value: bool) -> Self {
        One.mask(value)
    }
}

impl From<u32> for Word<One> {
    #[inline(always)]
    fn from(value: u32) -> Self {
        One.word(value)
    }
}
