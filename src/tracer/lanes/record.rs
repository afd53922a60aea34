//! Structures of lanes, which are declared once and can then be chosen between, stored and loaded.

use super::backend::RealOps;
use super::{Double, Float, Lanes, Mask, One, Real, Vec3, Word};

/// Gives a record's fields, in the order of its declaration.
pub trait Source<L: Lanes> {
    fn word(&mut self) -> Word<L>;
    fn double(&mut self) -> Double<L>;

    #[inline(always)]
    fn float(&mut self) -> Float<L> {
        self.word().as_float()
    }

    #[inline(always)]
    fn mask(&mut self) -> Mask<L> {
        self.word().ne(0)
    }
}

/// Takes a record's fields, in the order of its declaration.
pub trait Sink<L: Lanes> {
    fn word(&mut self, value: Word<L>);
    fn double(&mut self, value: Double<L>);

    #[inline(always)]
    fn float(&mut self, value: Float<L>) {
        self.word(value.to_bits());
    }

    #[inline(always)]
    fn mask(&mut self, value: Mask<L>) {
        self.word(value.select(value.lanes().word(1), 0));
    }
}

/// Anything that is made of lanes alone. It is stored as so many 32-bit words and so many doubles.
pub trait Record<L: Lanes>: Copy {
    /// One lane of it.
    type Single: Record<One>;
    const WORDS: usize;
    const DOUBLES: usize;

    fn read(from: &mut impl Source<L>) -> Self;
    fn write(self, to: &mut impl Sink<L>);
    fn select(mask: Mask<L>, yes: Self, no: Self) -> Self;
}

/// Declares structures that are generic over `L: Lanes`, and makes each a [`Record`].
macro_rules! record {
    ($(
        $(#[$meta:meta])*
        $vis:vis struct $name:ident { $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)? }
    )*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy)]
        $vis struct $name<L: $crate::tracer::lanes::Lanes = $crate::tracer::lanes::One> {
            $($(#[$field_meta])* $field_vis $field: $type),*
        }

        const _: () = {
            use $crate::tracer::lanes::{Lanes, Mask, One, Record, Sink, Source};

            impl<L: Lanes> Record<L> for $name<L> {
                type Single = $name<One>;
                const WORDS: usize = 0 $(+ <$type as Record<L>>::WORDS)*;
                const DOUBLES: usize = 0 $(+ <$type as Record<L>>::DOUBLES)*;

                #[inline(always)]
                fn read(from: &mut impl Source<L>) -> Self {
                    Self { $($field: Record::read(from)),* }
                }

                #[inline(always)]
                fn write(self, to: &mut impl Sink<L>) {
                    $(Record::write(self.$field, to);)*
                }

                #[inline(always)]
                fn select(mask: Mask<L>, yes: Self, no: Self) -> Self {
                    Self { $($field: Record::select(mask, yes.$field, no.$field)),* }
                }
            }
        };
    )*};
}
pub(crate) use record;

/// Makes a value a record of one field, from how it is read, written and chosen.
macro_rules! single_field {
    ($name:ident, $words:literal, |$from:ident| $read:expr, |$own:ident, $to:ident| $write:expr,
     |$mask:ident, $yes:ident, $no:ident| $select:expr) => {
        impl<L: Lanes> Record<L> for $name<L> {
            type Single = $name<One>;
            const WORDS: usize = $words;
            const DOUBLES: usize = 1 - $words;

            #[inline(always)]
            fn read($from: &mut impl Source<L>) -> Self {
                $read
            }

            #[inline(always)]
            fn write(self, $to: &mut impl Sink<L>) {
                let $own = self;
                $write
            }

            #[inline(always)]
            fn select($mask: Mask<L>, $yes: Self, $no: Self) -> Self {
                $select
            }
        }
    };
}

single_field!(Word, 1, |from| from.word(), |own, to| to.word(own), |mask, yes, no| {
    Word::new(mask.lanes(), mask.lanes().select_word(mask.raw, yes.raw, no.raw))
});
single_field!(Float, 1, |from| from.float(), |own, to| to.float(own), |mask, yes, no| {
    Real::new(mask.lanes(), RealOps::<f32>::select(mask.lanes(), mask.raw, yes.raw, no.raw))
});
single_field!(Double, 0, |from| from.double(), |own, to| to.double(own), |mask, yes, no| {
    Real::new(mask.lanes(), RealOps::<f64>::select(mask.lanes(), mask.raw, yes.raw, no.raw))
});
single_field!(Mask, 1, |from| from.mask(), |own, to| to.mask(own), |mask, yes, no| mask & yes | !mask & no);

/// Makes a vector, a tuple or an array of records a record. The loops are written out, so that nothing stays a call.
macro_rules! several_fields {
    ([$($generic:ident),*] $own:ty, $single:ty, $make:tt, $($type:ty: [$($place:tt)*]),*) => {
        impl<L: Lanes, $($generic: Record<L>),*> Record<L> for $own {
            type Single = $single;
            const WORDS: usize = 0 $(+ <$type>::WORDS)*;
            const DOUBLES: usize = 0 $(+ <$type>::DOUBLES)*;

            #[inline(always)]
            fn read(from: &mut impl Source<L>) -> Self {
                several_fields!(@$make $(<$type>::read(from)),*)
            }

            #[inline(always)]
            fn write(self, to: &mut impl Sink<L>) {
                $(self $($place)*.write(to);)*
            }

            #[inline(always)]
            fn select(mask: Mask<L>, yes: Self, no: Self) -> Self {
                several_fields!(@$make $(<$type as Record<L>>::select(mask, yes $($place)*, no $($place)*)),*)
            }
        }
    };
    (@vector $($field:expr),*) => { Vec3::new($($field),*) };
    (@tuple $($field:expr),*) => { ($($field),*) };
    (@array $($field:expr),*) => { [$($field),*] };
}

several_fields!([] Vec3<L, f32>, Vec3<One, f32>, vector, Float<L>: [.x], Float<L>: [.y], Float<L>: [.z]);
several_fields!([] Vec3<L, f64>, Vec3<One, f64>, vector, Double<L>: [.x], Double<L>: [.y], Double<L>: [.z]);
several_fields!([A, B] (A, B), (A::Single, B::Single), tuple, A: [.0], B: [.1]);
several_fields!([A, B, C] (A, B, C), (A::Single, B::Single, C::Single), tuple, A: [.0], B: [.1], C: [.2]);
several_fields!([T] [T; 2], [T::Single; 2], array, T: [[0]], T: [[1]]);
several_fields!([T] [T; 3], [T::Single; 3], array, T: [[0]], T: [[1]], T: [[2]]);
several_fields!([T] [T; 4], [T::Single; 4], array, T: [[0]], T: [[1]], T: [[2]], T: [[3]]);

/// The state of work that is done for its effect.
impl<L: Lanes> Record<L> for () {
    type Single = ();
    const WORDS: usize = 0;
    const DOUBLES: usize = 0;

    #[inline(always)]
    fn read(_: &mut impl Source<L>) {}

    #[inline(always)]
    fn write(self, _: &mut impl Sink<L>) {}

    #[inline(always)]
    fn select(_: Mask<L>, (): (), (): ()) {}
}

/// What [`Lanes::given`] takes.
pub trait Plain<L: Lanes> {
    type Lanes: Record<L>;

    fn single(self) -> <Self::Lanes as Record<L>>::Single;
}

macro_rules! plain {
    ($($plain:ty => $lanes:ty),*) => {$(
        impl<L: Lanes> Plain<L> for $plain {
            type Lanes = $lanes;

            #[inline(always)]
            fn single(self) -> <$lanes as Record<L>>::Single {
                self.into()
            }
        }
    )*};
}
plain!(bool => Mask<L>, u32 => Word<L>, f32 => Float<L>, f64 => Double<L>);
plain!(glam::Vec3A => Vec3<L, f32>, glam::DVec3 => Vec3<L, f64>);

/// One record as it is stored, which gives the same to every lane.
pub(super) struct Row<'a, L> {
    pub lanes: L,
    pub words: &'a [u32],
    pub doubles: &'a [f64],
}

impl<L: Lanes> Source<L> for Row<'_, L> {
    #[inline(always)]
    fn word(&mut self) -> Word<L> {
        let word = self.words[0];
        self.words = &self.words[1..];
        self.lanes.word(word)
    }

    #[inline(always)]
    fn double(&mut self) -> Double<L> {
        let double = self.doubles[0];
        self.doubles = &self.doubles[1..];
        self.lanes.double(double)
    }
}

/// The most words, and the most doubles, of a record that is stored in a table or spread over the lanes.
const LARGEST: usize = 32;

/// Room for one record.
pub(super) struct Loose {
    pub words: [u32; LARGEST],
    pub doubles: [f64; LARGEST],
    /// How many words and doubles are in it.
    filled: (usize, usize),
}

impl Loose {
    pub const EMPTY: Self = Self { words: [0; _], doubles: [0.0; _], filled: (0, 0) };

    #[inline(always)]
    pub fn read<L: Lanes, R: Record<L>>(&self, lanes: L) -> R {
        R::read(&mut Row { lanes, words: &self.words, doubles: &self.doubles })
    }
}

impl Sink<One> for Loose {
    #[inline(always)]
    fn word(&mut self, value: Word<One>) {
        self.words[self.filled.0] = value.get();
        self.filled.0 += 1;
    }

    #[inline(always)]
    fn double(&mut self, value: Double<One>) {
        self.doubles[self.filled.1] = value.get();
        self.filled.1 += 1;
    }
}

#[inline(always)]
pub(super) fn splat<L: Lanes, R: Record<L>>(lanes: L, single: R::Single) -> R {
    let mut loose = Loose::EMPTY;
    single.write(&mut loose);
    loose.read(lanes)
}
