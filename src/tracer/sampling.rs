//! From numbers that are uniform in [0, 1) to choices, points and directions.

use super::lanes::{Double, Float, Lanes, Mask, One, Table, Vec3, Vector, Word, partition_point, series::circle};

/// Wellons's `lowbias32`.
#[inline(always)]
pub fn stir<L: Lanes>(x: Word<L>) -> Word<L> {
    let x = (x ^ (x >> 16)) * 0x7feb_352d;
    let x = (x ^ (x >> 15)) * 0x846c_a68b;
    x ^ (x >> 16)
}

/// A number in [0, 1) that has no pattern in common with its seed.
#[inline(always)]
pub fn uniform<L: Lanes>(seed: Word<L>) -> Float<L> {
    (stir(seed) >> 9 | 1f32.to_bits()).as_float() - 1.0
}

/// Three new numbers that have no pattern in common with the old, for a sample that was rejected.
#[inline(always)]
pub fn redrawn<L: Lanes>([a, b, c]: [Float<L>; 3]) -> [Float<L>; 3] {
    let seed = stir(stir(a.to_bits()) + b.to_bits()) + c.to_bits();
    [uniform(seed + 0x68bc_21eb), uniform(seed + 0x02e5_be93), uniform(seed + 0x967a_889b)]
}

/// Picks the first or the second of two things by their weights. Gives whether it is the first, and a fresh number from
/// what is left of `u`.
#[inline(always)]
pub fn split<L: Lanes>(u: Double<L>, first: Double<L>, second: Double<L>) -> (Mask<L>, Double<L>) {
    let target = u * (first + second);
    let is_first = target.lt(first);
    let rest = is_first.select(target, target - first) / is_first.select(first, second);
    (is_first, rest.clamp(0.0, 1.0))
}

/// The point of the unit circle at a share of a turn. Its angle is good to six digits, and its length to twelve.
#[inline(always)]
pub fn unit_circle<L: Lanes>(turn: Float<L>) -> [Double<L>; 2] {
    let [x, y] = circle(turn);
    let (x, y) = (x.widen(), y.widen());
    let correction = 1.5 - 0.5 * (x.square() + y.square());
    [x * correction, y * correction]
}

/// The point at a height on the unit sphere, and a share of a turn round it. `level` is its distance from the axis.
#[inline(always)]
pub fn on_sphere<L: Lanes>(height: Float<L>, level: Float<L>, turn: Float<L>) -> Vector<L> {
    let [x, y] = circle(turn);
    Vec3::new(x * level, y * level, height)
}

/// A direction whose density is its cosine with the normal, divided by pi. And that cosine.
#[inline(always)]
pub fn cosine_weighted<L: Lanes>(normal: Vector<L>, [u, turn]: [Float<L>; 2]) -> (Vector<L>, Float<L>) {
    let cosine = (1.0 - u).sqrt();
    (normal.about(on_sphere(cosine, u.sqrt(), turn)), cosine)
}

/// The weight of a sample that was drawn with density `own`, beside another way to draw it: multiple importance sampling
/// (MIS) by Veach's power heuristic.
#[inline(always)]
pub fn mis_weight<L: Lanes>(own: Float<L>, other: Float<L>) -> Float<L> {
    ((other / own).square() + 1.0).recip()
}

/// The index that `u` picks among weights that are given as running sums, and a fresh number from what is left of `u`.
#[inline]
pub fn pick(sums: &[f64], u: f64) -> (usize, f64) {
    let target = u * sums[sums.len() - 1];
    let index = sums.partition_point(|sum| *sum <= target).min(sums.len() - 1);
    let before = index.checked_sub(1).map_or(0.0, |before| sums[before]);
    (index, ((target - before) / (sums[index] - before)).clamp(0.0, 1.0))
}

/// As [`pick`], among the running sums in a table from one row up to another. It also gives the chance of that row.
#[inline(always)]
pub fn pick_among<L: Lanes>(
    sums: &Table<Double<One>>,
    [first, end]: [Word<L>; 2],
    u: Double<L>,
    active: Mask<L>,
) -> (Word<L>, Double<L>, Double<L>) {
    let lanes = u.lanes();
    let total: Double<L> = lanes.gather(sums, end - 1, active);
    let target = u * total;
    let row = partition_point(
        sums,
        [first, end - 1],
        active,
        #[inline(always)]
        |sum: Double<L>| sum.le(target),
    );
    let [before, own] = sums_round(sums, first, row, active);
    (row, ((target - before) / (own - before)).clamp(0.0, 1.0), (own - before) / total)
}

/// The running sums before a row and with it. They start anew at `first`.
#[inline(always)]
pub fn sums_round<L: Lanes>(
    sums: &Table<Double<One>>,
    first: Word<L>,
    row: Word<L>,
    active: Mask<L>,
) -> [Double<L>; 2] {
    let before: Double<L> = row.lanes().gather(sums, row - 1, active & row.ne(first));
    [row.ne(first).select(before, 0.0), row.lanes().gather(sums, row, active)]
}

pub fn running_sums(weights: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let add = |sum: &mut f64, weight: f64| {
        *sum += weight;
        Some(*sum)
    };
    weights.into_iter().scan(0.0, add).collect()
}
