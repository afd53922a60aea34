//! One field of all the rays of a wave.

use super::{Doubles, LANES, Mask, Triple};
use fearless_simd::{ExtractToken, mask64x4, prelude::*};

/// The most rays in a wave.
pub const WAVE: usize = 512;

/// Eight lanes can be read and written at any row. What lies past the wave's end is left over from earlier ones.
#[repr(C, align(64))]
pub struct Column<T>([T; WAVE + LANES]);

/// A row for each lane.
#[derive(Clone, Copy)]
pub struct Rows(pub [u32; LANES]);

impl Rows {
    #[inline(always)]
    pub fn of(&self, lane: usize) -> usize {
        self.0[lane] as usize % WAVE
    }
}

/// Puts the lanes that are on one after another, from a row on.
pub struct Packing<S: Simd> {
    mask: Mask<S>,
    halves: [(mask64x4<S>, usize); 2],
}

impl<S: Simd> Packing<S> {
    /// Adds the lanes to `count`, which must be below [`WAVE`].
    #[inline(always)]
    pub fn new(mask: Mask<S>, count: &mut usize) -> Self {
        let ((low, high), bits, start) = (mask.widen(), mask.to_bitmask(), *count % WAVE);
        *count += bits.count_ones() as usize;
        Self { mask, halves: [(low, start), (high, start + (bits & 15).count_ones() as usize)] }
    }

    #[inline(always)]
    pub fn put<T: SimdBase<S, Mask = Mask<S>>>(&self, values: T, column: &mut Column<T::Element>) {
        column.store(self.halves[0].1, values.compress(self.mask));
    }

    #[inline(always)]
    pub fn put_doubles(&self, values: Doubles<S>, column: &mut Column<f64>) {
        let ((low, high), [first, second]) = (values.split(), self.halves);
        column.store(first.1, low.compress(first.0));
        column.store(second.1, high.compress(second.0));
    }

    #[inline(always)]
    pub fn put_vectors(&self, values: super::Vectors<S>, columns: &mut Triple<Column<f32>>) {
        self.put(values.x, &mut columns.x);
        self.put(values.y, &mut columns.y);
        self.put(values.z, &mut columns.z);
    }

    #[inline(always)]
    pub fn put_points(&self, values: super::Points<S>, columns: &mut Triple<Column<f64>>) {
        self.put_doubles(values.x, &mut columns.x);
        self.put_doubles(values.y, &mut columns.y);
        self.put_doubles(values.z, &mut columns.z);
    }
}

impl<E: Copy> Column<E> {
    #[inline(always)]
    pub fn load<S: Simd, T: SimdBase<S, Element = E>>(&self, simd: S, row: usize) -> T {
        T::from_slice(simd, &self.0[row..row + T::LEN])
    }

    #[inline(always)]
    pub fn store<S: Simd, T: SimdBase<S, Element = E>>(&mut self, row: usize, values: T) {
        values.store_slice(&mut self.0[row..row + T::LEN]);
    }

    #[inline(always)]
    pub fn gather<S: Simd, T: SimdBase<S, Element = E>>(&self, simd: S, rows: &Rows) -> T {
        T::from_fn(
            simd,
            #[inline(always)]
            |lane| self.0[rows.of(lane)],
        )
    }
}

impl<E: Copy> Triple<Column<E>> {
    #[inline(always)]
    pub fn load<S: Simd, T: SimdBase<S, Element = E>>(&self, simd: S, row: usize) -> Triple<T> {
        Triple { x: self.x.load(simd, row), y: self.y.load(simd, row), z: self.z.load(simd, row) }
    }

    #[inline(always)]
    pub fn store<S: Simd, T: SimdBase<S, Element = E> + ExtractToken<S = S>>(&mut self, row: usize, values: Triple<T>) {
        self.x.store(row, values.x);
        self.y.store(row, values.y);
        self.z.store(row, values.z);
    }

    #[inline(always)]
    pub fn pick<S: Simd, T: SimdBase<S, Element = E>>(&self, simd: S, rows: &Rows) -> Triple<T> {
        Triple { x: self.x.gather(simd, rows), y: self.y.gather(simd, rows), z: self.z.gather(simd, rows) }
    }

    #[inline(always)]
    pub fn at<V: From<[E; 3]>>(&self, row: usize) -> V {
        [self.x[row], self.y[row], self.z[row]].into()
    }
}

impl<T: Copy + Default> Default for Column<T> {
    fn default() -> Self {
        Self([T::default(); _])
    }
}

impl<T> std::ops::Deref for Column<T> {
    type Target = [T; WAVE + LANES];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> std::ops::DerefMut for Column<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
