//! The operations that a form of lanes must have. Everything else is built from them.

pub trait WordOps: Copy + 'static {
    type Bool: Copy;
    type U32: Copy;

    fn splat_mask(self, value: bool) -> Self::Bool;
    fn and_masks(self, a: Self::Bool, b: Self::Bool) -> Self::Bool;
    fn or_masks(self, a: Self::Bool, b: Self::Bool) -> Self::Bool;
    fn xor_masks(self, a: Self::Bool, b: Self::Bool) -> Self::Bool;
    fn not_mask(self, a: Self::Bool) -> Self::Bool;

    fn splat_word(self, value: u32) -> Self::U32;
    /// Sums, differences and products wrap round.
    fn add_words(self, a: Self::U32, b: Self::U32) -> Self::U32;
    fn sub_words(self, a: Self::U32, b: Self::U32) -> Self::U32;
    fn mul_words(self, a: Self::U32, b: Self::U32) -> Self::U32;
    fn and_words(self, a: Self::U32, b: Self::U32) -> Self::U32;
    fn or_words(self, a: Self::U32, b: Self::U32) -> Self::U32;
    fn xor_words(self, a: Self::U32, b: Self::U32) -> Self::U32;
    fn shift_left(self, a: Self::U32, by: u32) -> Self::U32;
    fn shift_right(self, a: Self::U32, by: u32) -> Self::U32;
    fn words_equal(self, a: Self::U32, b: Self::U32) -> Self::Bool;
    fn words_less(self, a: Self::U32, b: Self::U32) -> Self::Bool;
    fn select_word(self, mask: Self::Bool, yes: Self::U32, no: Self::U32) -> Self::U32;
}

/// Arithmetic on `E`, which is `f32` or `f64`. A form that has no 64 bits may use 32 for both.
pub trait RealOps<E>: WordOps {
    type Raw: Copy;

    fn splat_real(self, value: E) -> Self::Raw;
    fn add(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn sub(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn mul(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn div(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn neg(self, a: Self::Raw) -> Self::Raw;
    fn abs(self, a: Self::Raw) -> Self::Raw;
    fn sqrt(self, a: Self::Raw) -> Self::Raw;
    fn copysign(self, a: Self::Raw, sign: Self::Raw) -> Self::Raw;
    /// `a` if it is less than `b`, and else `b`.
    fn min(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    /// `a` if it is greater than `b`, and else `b`.
    fn max(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn less(self, a: Self::Raw, b: Self::Raw) -> Self::Bool;
    fn at_most(self, a: Self::Raw, b: Self::Raw) -> Self::Bool;
    fn equal(self, a: Self::Raw, b: Self::Raw) -> Self::Bool;
    fn select(self, mask: Self::Bool, yes: Self::Raw, no: Self::Raw) -> Self::Raw;
}

pub type F32<L> = <L as RealOps<f32>>::Raw;
pub type F64<L> = <L as RealOps<f64>>::Raw;

pub trait Conversions: RealOps<f32> + RealOps<f64> {
    fn widen(self, a: F32<Self>) -> F64<Self>;
    fn narrow(self, a: F64<Self>) -> F32<Self>;
    fn bits_of(self, a: F32<Self>) -> Self::U32;
    fn with_bits(self, a: Self::U32) -> F32<Self>;
    /// The word counts as signed.
    fn to_float(self, a: Self::U32) -> F32<Self>;
}
