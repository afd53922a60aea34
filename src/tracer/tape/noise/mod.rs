//! Smooth noise and cells. Scenes depend on their values, so these must never change.

pub mod recorded;

use super::series::WHOLE;
use super::{Number, Op};
use fearless_simd::{f64x8, prelude::*, u32x16, u64x8};
use glam::DVec3;

const PRIMES: [u32; 3] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f];
const SALT: u32 = 0x68e3_1da4;
const GAIN: f64 = 1.5;
/// Bounds the slope along an axis: 1 from the corners' own, and the steepest fade times the most that corners differ.
pub const STEEPEST: f64 = GAIN * (1.0 + 1.875 * 3.0);
/// The cells that may hold the nearest site, counted along an axis from a point's own. The likeliest come first.
const NEIGHBOURS: [f64; 5] = [0.0, -1.0, 1.0, -2.0, 2.0];

/// One word of 32 bits, or a vector of them.
trait Word: Copy {
    fn xor(self, other: Self) -> Self;
    fn shifted_down(self, bits: u32) -> Self;
    fn times(self, factor: u32) -> Self;

    /// The first step of the hash. It may be taken for each axis by itself, since it distributes over `xor`.
    #[inline(always)]
    fn folded(self) -> Self {
        self.xor(self.shifted_down(16))
    }

    /// The hash of a point of the lattice, from what each axis has [`Self::folded`].
    #[inline(always)]
    fn hash(x: Self, y: Self, z: Self) -> Self {
        let word = x.xor(y.xor(z)).times(0x7feb_352d);
        word.xor(word.shifted_down(15)).times(0x846c_a68b).folded()
    }
}

impl Word for u32 {
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        self ^ other
    }

    #[inline(always)]
    fn shifted_down(self, bits: u32) -> Self {
        self >> bits
    }

    #[inline(always)]
    fn times(self, factor: u32) -> Self {
        self.wrapping_mul(factor)
    }
}

impl<S: Simd> Word for u32x16<S> {
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        self ^ other
    }

    #[inline(always)]
    fn shifted_down(self, bits: u32) -> Self {
        self >> bits
    }

    #[inline(always)]
    fn times(self, factor: u32) -> Self {
        self * factor
    }
}

/// Three numbers in (0, 1) for a point of the lattice, from ten bits of its hash each.
#[inline(always)]
fn chance(x: f64, y: f64, z: f64) -> [f64; 3] {
    let word = |whole: f64, axis: usize| ((whole + WHOLE).to_bits() as u32).times(PRIMES[axis]);
    let hash = u32::hash((word(x, 0) ^ SALT).folded(), word(y, 1).folded(), word(z, 2).folded());
    let part = |bits: u32| (f64::from((bits & 1023) as i32) + 0.5) / 1024.0;
    [part(hash), part(hash >> 10), part(hash >> 20)]
}

/// What an axis gives to the hashes of eight points of the lattice. Each point has two words, for the places that lie
/// `steps` further along the axis.
#[inline(always)]
fn words<S: Simd>(whole: f64x8<S>, axis: usize, steps: [u32; 2]) -> u32x16<S> {
    let low = (whole + WHOLE).to_bits() & 0xffff_ffff;
    let steps = u64x8::splat(whole.simd, u64::from(steps[0]) | u64::from(steps[1]) << 32);
    let places = (low | low << 32u32).bitcast::<u32x16<S>>() + steps.bitcast::<u32x16<S>>();
    ((places * PRIMES[axis]) ^ if axis == 0 { SALT } else { 0 }).folded()
}

/// For the first or the second word of each point: [`chance`], less a half, times 1024.
#[inline(always)]
fn centered_chance<S: Simd>(hashes: u32x16<S>, word: usize) -> [f64x8<S>; 3] {
    let pairs = hashes.bitcast::<u64x8<S>>();
    let doubled = if word == 0 { pairs << 1u32 } else { pairs >> 31u32 };
    [centered_field(doubled, 1), centered_field(doubled, 11), centered_field(doubled, 21)]
}

/// Ten bits, less their mean. They are read where they lie, under the exponent that makes the lowest count 1.
#[inline(always)]
fn centered_field<S: Simd>(bits: u64x8<S>, lowest: u32) -> f64x8<S> {
    let leading = (1u64 << (52 - lowest)) as f64;
    f64x8::from_bits(bits & 1023 << lowest | leading.to_bits()) - (leading + 511.5)
}

/// A point in a cell of the lattice, in whatever kind of number noise is wanted in.
trait InCell {
    type Value;

    /// The heights at the point of the ramps through the two corners of an edge along x.
    fn ramps(&self, y: usize, z: usize) -> [Self::Value; 2];
    /// Fades from the low side of the cell to the high side.
    fn blend(&self, axis: usize, sides: [Self::Value; 2]) -> Self::Value;

    #[inline(always)]
    fn gradient_noise(&self) -> Self::Value {
        let near = self.blend(1, [self.blend(0, self.ramps(0, 0)), self.blend(0, self.ramps(1, 0))]);
        let far = self.blend(1, [self.blend(0, self.ramps(0, 1)), self.blend(0, self.ramps(1, 1))]);
        self.blend(2, [near, far])
    }
}

/// One point, which may be a range and may carry its gradient.
struct Single<T> {
    corner: [f64; 3],
    offsets: [T; 3],
    fades: [T; 3],
}

impl<T: Number> Single<T> {
    #[inline(always)]
    fn ramp(&self, steps: [f64; 3]) -> T {
        let chance = chance(self.corner[0] + steps[0], self.corner[1] + steps[1], self.corner[2] + steps[2]);
        let rise = |axis: usize| {
            let slope = (chance[axis] - 0.5) * (2.0 * GAIN);
            self.offsets[axis].binary(Op::Sub, T::real(steps[axis])).binary(Op::Mul, T::real(slope))
        };
        rise(0).binary(Op::Add, rise(1)).binary(Op::Add, rise(2))
    }
}

impl<T: Number> InCell for Single<T> {
    type Value = T;

    #[inline(always)]
    fn ramps(&self, y: usize, z: usize) -> [T; 2] {
        [self.ramp([0.0, y as f64, z as f64]), self.ramp([1.0, y as f64, z as f64])]
    }

    #[inline(always)]
    fn blend(&self, axis: usize, [low, high]: [T; 2]) -> T {
        T::apply(Op::Blend, self.fades[axis], high, low)
    }
}

/// Where eight points lie along one axis, from the low and from the high side of their cells.
struct Axis<S: Simd> {
    words: [u32x16<S>; 2],
    offsets: [f64x8<S>; 2],
    fade: f64x8<S>,
}

impl<S: Simd> Axis<S> {
    #[inline(always)]
    fn new(at: f64x8<S>, axis: usize) -> Self {
        let corner = at.floor();
        let t = at - corner;
        // Both ends of an edge along x are hashed in one vector.
        let low = words(corner, axis, [0, u32::from(axis == 0)]);
        Self {
            words: [low, words(corner, axis, [1, 1])],
            offsets: [t, t - 1.0],
            fade: t * t * t * t.mul_add(t.mul_add(6.0, -15.0), 10.0),
        }
    }
}

impl<S: Simd> InCell for [Axis<S>; 3] {
    type Value = f64x8<S>;

    #[inline(always)]
    fn ramps(&self, j: usize, k: usize) -> [f64x8<S>; 2] {
        let [x, y, z] = self;
        let hashes = Word::hash(x.words[0], y.words[j], z.words[k]);
        [
            dot(centered_chance(hashes, 0), [x.offsets[0], y.offsets[j], z.offsets[k]]),
            dot(centered_chance(hashes, 1), [x.offsets[1], y.offsets[j], z.offsets[k]]),
        ]
    }

    #[inline(always)]
    fn blend(&self, axis: usize, [low, high]: [f64x8<S>; 2]) -> f64x8<S> {
        self[axis].fade.mul_add(high - low, low)
    }
}

#[inline(always)]
fn dot<S: Simd>(a: [f64x8<S>; 3], b: [f64x8<S>; 3]) -> f64x8<S> {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

/// Gradient noise at an offset from a cell's lowest corner.
#[inline(always)]
pub fn in_cell<T: Number>(corner: [f64; 3], offsets: [T; 3]) -> T {
    let fades = [offsets[0].unary(Op::Fade), offsets[1].unary(Op::Fade), offsets[2].unary(Op::Fade)];
    Single { corner, offsets, fades }.gradient_noise().binary(Op::Min, T::real(1.0)).binary(Op::Max, T::real(-1.0))
}

#[inline(always)]
pub fn noise([x, y, z]: [f64; 3]) -> f64 {
    let corner = [x.floor(), y.floor(), z.floor()];
    in_cell(corner, [x - corner[0], y - corner[1], z - corner[2]])
}

#[inline(always)]
pub fn noise_in_lanes<S: Simd>([x, y, z]: [f64x8<S>; 3]) -> f64x8<S> {
    let value = [Axis::new(x, 0), Axis::new(y, 1), Axis::new(z, 2)].gradient_noise();
    (value * (GAIN / 512.0)).min_precise(1.0).max_precise(-1.0)
}

/// The length of [`to_nearest_site`]. It is quicker to visit all the cells round a point than to ask which are needed.
#[inline(always)]
pub fn voronoi_in_lanes<S: Simd>([x, y, z]: [f64x8<S>; 3]) -> f64x8<S> {
    let mut least = f64x8::splat(x.simd, f64::INFINITY);
    for steps in [&NEIGHBOURS[..3], &NEIGHBOURS] {
        for i in steps {
            let along_x = Neighbour::new(x, 0, *i);
            for j in steps {
                let along_y = Neighbour::new(y, 1, *j);
                for k in steps {
                    let along_z = Neighbour::new(z, 2, *k);
                    let [a, b, c] = centered_chance(Word::hash(along_x.words, along_y.words, along_z.words), 0);
                    let way = [along_x.way(a), along_y.way(b), along_z.way(c)];
                    least = least.min_precise(dot(way, way));
                }
            }
        }
        // Sites two cells off are over 1 away, so looking there for one lane changes no other.
        if !(least.simd_gt(1.0) & least.is_finite()).any_true() {
            break;
        }
    }
    // A point that is not finite is near to no site.
    least.simd_lt(f64::INFINITY).select(least.sqrt(), f64x8::splat(x.simd, f64::NAN))
}

/// For eight points, the layer of cells that is some steps from their own along an axis.
struct Neighbour<S: Simd> {
    words: u32x16<S>,
    step: f64,
    /// Where the points lie in their own cells.
    within: f64x8<S>,
}

impl<S: Simd> Neighbour<S> {
    #[inline(always)]
    fn new(at: f64x8<S>, axis: usize, step: f64) -> Self {
        Self { words: words(at.floor() + step, axis, [0, 0]), step, within: at - at.floor() }
    }

    /// The way along the axis to a site in the layer.
    #[inline(always)]
    fn way(&self, centered_chance: f64x8<S>) -> f64x8<S> {
        centered_chance.mul_add(1.0 / 1024.0, self.step + 0.5) - self.within
    }
}

/// The way to the nearest of one site in each unit cell.
pub fn to_nearest_site(point: DVec3) -> DVec3 {
    let (corner, within) = (point.floor(), point - point.floor());
    let (mut nearest, mut least) = (DVec3::NAN, f64::INFINITY);
    // Each step, and the squared distance to the cells that it leads to.
    let steps = |at: f64| NEIGHBOURS.map(|step| (step, ((at - (step + 0.5)).abs() - 0.5).max(0.0).powi(2)));
    let (xs, ys, zs) = (steps(within.x), steps(within.y), steps(within.z));
    for (i, a) in xs {
        for (j, b) in ys {
            if a + b >= least {
                continue;
            }
            for (k, c) in zs {
                if a + b + c < least {
                    let offset =
                        DVec3::from(chance(corner.x + i, corner.y + j, corner.z + k)) + DVec3::new(i, j, k) - within;
                    if offset.length_squared() < least {
                        (nearest, least) = (offset, offset.length_squared());
                    }
                }
            }
        }
    }
    nearest
}
