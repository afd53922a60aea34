//! Noise and cells as lines of a shader, on the lattice, the hash and the blending that the processor has.

use super::{GAIN, InCell, PRIMES, SALT, Word};
use crate::tracer::lanes::{self, Double, Lanes, Point, Vec3, Wgsl, repeat};

type Real = Double<Wgsl>;

impl Word for lanes::Word<Wgsl> {
    fn xor(self, other: Self) -> Self {
        self ^ other
    }

    fn shifted_down(self, bits: u32) -> Self {
        self >> bits
    }

    fn times(self, factor: u32) -> Self {
        self * factor
    }
}

/// A point, in its cell of the lattice.
struct Located {
    corner: [lanes::Word<Wgsl>; 3],
    within: [Real; 3],
}

impl Located {
    fn new(point: [Real; 3]) -> Self {
        Self { corner: point.map(|at| at.floor().to_word()), within: point.map(|at| at - at.floor()) }
    }

    /// For the point of the lattice that is some steps from the corner: [`super::chance`], and the way from there.
    fn neighbour(&self, steps: [lanes::Word<Wgsl>; 3]) -> [Point<Wgsl>; 2] {
        let word = |axis: usize| (self.corner[axis] + steps[axis]).times(PRIMES[axis]);
        let hash = Word::hash((word(0) ^ SALT).folded(), word(1).folded(), word(2).folded());
        let [a, b, c] = [hash, hash >> 10, hash >> 20].map(|bits| ((bits & 1023).to_float().widen() + 0.5) / 1024.0);
        let [x, y, z] = [0, 1, 2].map(|axis| self.within[axis] - steps[axis].to_float().widen());
        [Vec3::new(a, b, c), Vec3::new(x, y, z)]
    }
}

impl InCell for Located {
    type Value = Real;

    fn ramps(&self, y: usize, z: usize) -> [Real; 2] {
        [0, 1].map(|x| {
            let [chance, way] = self.neighbour([x, y, z].map(|step| Wgsl.word(step as u32)));
            (chance - 0.5).dot(way)
        })
    }

    fn blend(&self, axis: usize, [low, high]: [Real; 2]) -> Real {
        low + fade(self.within[axis]) * (high - low)
    }
}

pub fn fade(t: Real) -> Real {
    t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}

pub fn noise(point: [Real; 3]) -> Real {
    (Located::new(point).gradient_noise() * (2.0 * GAIN)).clamp(-1.0, 1.0)
}

/// It looks one cell off, and two only where no site is nearer than 1.
pub fn voronoi(point: [Real; 3]) -> Real {
    let located = Located::new(point);
    let start = (Wgsl.double(f64::INFINITY), Wgsl.word(1));
    let (least, _) = repeat!(Wgsl.mask(true), start, |(least, reach), _| {
        let first = Wgsl.word(0) - reach;
        let (least, _) = repeat!(Wgsl.mask(true), (least, [first; 3]), |(least, steps @ [x, y, z]), _| {
            let [chance, way] = located.neighbour(steps);
            let ends_row = x.eq(reach);
            let ends_layer = ends_row & y.eq(reach);
            let next = ends_row.select(ends_layer.select([first, first, z + 1], [first, y + 1, z]), [x + 1, y, z]);
            ((least.min((chance - way).length_squared()), next), !(ends_layer & z.eq(reach)))
        });
        ((least, reach + 1), least.gt(1.0) & reach.eq(1))
    });
    least.sqrt()
}
