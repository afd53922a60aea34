//! Lanes whose values the program can look at, as traversal and queues must.

use super::record::Loose;
use super::{Double, Float, Lanes, Mask, One, Point, Record, Sink, Word, inlined};
use fearless_simd::Simd;
use glam::DVec3;

pub const MOST_LANES: usize = 16;

/// Lanes whose values the program can look at, which traversal and queues need. Formulas keep to [`Lanes`].
pub trait Wide: Lanes + Send + Sync {
    type Simd: Simd;
    const WIDTH: usize;

    fn simd(self) -> Self::Simd;
    /// A bit for each lane that is on.
    fn bits(mask: Mask<Self>) -> u32;
    fn mask_of(self, bits: u32) -> Mask<Self>;
    /// These four take slices of at least [`Self::WIDTH`].
    fn load_words(self, from: &[u32]) -> Word<Self>;
    fn load_doubles(self, from: &[f64]) -> Double<Self>;
    fn store_words(values: Word<Self>, to: &mut [u32]);
    fn store_doubles(values: Double<Self>, to: &mut [f64]);
    /// Stores the lanes that are on, one after another, and anything after them.
    fn pack_words(values: Word<Self>, mask: Mask<Self>, to: &mut [u32]);
    fn pack_doubles(values: Double<Self>, mask: Mask<Self>, to: &mut [f64]);
    /// The word in the first lane that is on. If none is, it is that of some lane, or 0.
    fn first_of(words: Word<Self>, mask: Mask<Self>) -> u32;
    /// Turns four words for each lane into four words of lanes.
    fn transpose_fours(self, fours: &[[u32; 4]; MOST_LANES]) -> [Word<Self>; 4];
    fn transpose_twos(self, twos: &[[f64; 2]; MOST_LANES]) -> [Double<Self>; 2];
    /// The other way round.
    fn to_fours(values: [Float<Self>; 4]) -> [[f32; 4]; MOST_LANES];
    /// `a * b - c`, fused or not: only for tests whose answer may err on the safe side.
    fn mul_sub(a: Float<Self>, b: Float<Self>, c: Float<Self>) -> Float<Self>;

    /// These three take words as signed.
    fn signed_min(a: Word<Self>, b: Word<Self>) -> Word<Self>;
    fn signed_max(a: Word<Self>, b: Word<Self>) -> Word<Self>;
    fn signed_less(a: Word<Self>, b: Word<Self>) -> Mask<Self>;

    /// Each lane's own number.
    #[inline(always)]
    fn numbers(self) -> Word<Self> {
        self.load_words(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
    }

    /// Turns the first `count` lanes on.
    #[inline(always)]
    fn first(self, count: usize) -> Mask<Self> {
        self.numbers().lt(count as u32)
    }

    /// One lane of a record.
    #[inline(always)]
    fn lane<R: Record<Self>>(record: R, lane: usize) -> R::Single {
        let mut one = OneLane { lane: lane % MOST_LANES, loose: Loose::EMPTY };
        record.write(&mut one);
        one.loose.read(One)
    }

    /// Gathers four words for each lane.
    #[inline(always)]
    fn fours(self, of: impl Fn(usize) -> [u32; 4]) -> [Word<Self>; 4] {
        let mut fours = [[0; 4]; MOST_LANES];
        for (lane, four) in fours[..Self::WIDTH].iter_mut().enumerate() {
            *four = of(lane);
        }
        self.transpose_fours(&fours)
    }
}

/// Takes one lane of each field.
struct OneLane {
    lane: usize,
    loose: Loose,
}

impl<L: Wide> Sink<L> for OneLane {
    #[inline(always)]
    fn word(&mut self, value: Word<L>) {
        self.loose.word(value.to_array()[self.lane].into());
    }

    #[inline(always)]
    fn double(&mut self, value: Double<L>) {
        self.loose.double(value.to_array()[self.lane].into());
    }
}

/// The places of the bits that are set.
#[inline(always)]
pub fn each_bit(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

impl<L: Wide> Mask<L> {
    #[inline(always)]
    pub fn bits(self) -> u32 {
        L::bits(self)
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.bits() != 0
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.bits().count_ones() as usize
    }

    /// The lanes that are on.
    #[inline(always)]
    pub fn each(self) -> impl Iterator<Item = usize> {
        each_bit(self.bits()).map(|lane| lane % MOST_LANES)
    }

    /// Takes the first lane that is on out of the mask, with all that have the same key. Gives the key and those lanes.
    #[inline(always)]
    pub fn take_alike(&mut self, keys: Word<L>) -> Option<(u32, Self)> {
        let key = self.any().then(inlined!(|| L::first_of(keys, *self)))?;
        let alike = *self & keys.eq(key);
        *self = *self & !alike;
        Some((key, alike))
    }
}

impl<L: Wide> Word<L> {
    #[inline(always)]
    pub fn to_array(self) -> [u32; MOST_LANES] {
        let mut all = [0; MOST_LANES];
        L::store_words(self, &mut all);
        all
    }
}

impl<L: Wide> Double<L> {
    #[inline(always)]
    pub fn to_array(self) -> [f64; MOST_LANES] {
        let mut all = [0.0; MOST_LANES];
        L::store_doubles(self, &mut all);
        all
    }
}

impl<L: Wide> Point<L> {
    #[inline(always)]
    pub fn to_array(self) -> [DVec3; MOST_LANES] {
        let [x, y, z] = [self.x.to_array(), self.y.to_array(), self.z.to_array()];
        std::array::from_fn(|lane| DVec3::new(x[lane], y[lane], z[lane]))
    }

    #[inline(always)]
    pub fn from_array(lanes: L, points: &[DVec3; MOST_LANES]) -> Self {
        let x = lanes.load_doubles(&points.map(|point| point.x));
        let y = lanes.load_doubles(&points.map(|point| point.y));
        let z = lanes.load_doubles(&points.map(|point| point.z));
        Self::new(x, y, z)
    }
}
