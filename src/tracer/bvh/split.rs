//! Cuts a set of boxes in two, by the surface area heuristic.

use glam::Vec3A;
use rayon::prelude::*;

#[derive(Clone, Copy)]
pub struct Box32 {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Box32 {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    #[inline]
    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn area(self) -> f32 {
        let size = self.max - self.min;
        size.dot(Vec3A::new(size.y, size.z, size.x))
    }

    /// Twice the centre.
    #[inline]
    fn middle(self) -> Vec3A {
        self.min + self.max
    }
}

/// An item's box and number, in 32 bytes.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub struct Entry {
    min: [f32; 4],
    max: [f32; 3],
    pub item: u32,
}

impl Entry {
    pub fn new(bounds: Box32, item: u32) -> Self {
        Self { min: bounds.min.extend(0.0).to_array(), max: bounds.max.to_array(), item }
    }

    #[inline]
    pub fn bounds(&self) -> Box32 {
        Box32 { min: Vec3A::from_vec4(self.min.into()), max: self.max.into() }
    }
}

/// Entries that stay together, and the box round them.
pub struct Cluster<'a> {
    pub entries: &'a mut [Entry],
    pub bounds: Box32,
    /// The longest sides that any one entry has.
    longest: Vec3A,
}

/// The most entries that one thread goes through in a pass.
const SHARE: usize = 1 << 15;
const BINS: usize = 16;
/// A cut is chosen from about this many entries, however many there are.
const SAMPLE: usize = 192;

impl<'a> Cluster<'a> {
    pub fn new(entries: &'a mut [Entry]) -> Self {
        let join = |a: (Box32, Vec3A), b: (Box32, Vec3A)| (a.0.union(b.0), a.1.max(b.1));
        let measure = |entries: &[Entry]| {
            entries
                .iter()
                .map(Entry::bounds)
                .map(|one| (one, one.max - one.min))
                .fold((Box32::EMPTY, Vec3A::ZERO), join)
        };
        let (bounds, longest) = if entries.len() <= SHARE {
            measure(entries)
        } else {
            entries.par_chunks(SHARE).map(measure).reduce(|| measure(&[]), join)
        };
        Self { entries, bounds, longest }
    }

    /// Two clusters, neither empty. With `evenly` they are of equal count.
    pub fn split(mut self, evenly: bool) -> [Self; 2] {
        let cut = if evenly { None } else { self.cut_off_giants().or_else(|| self.cut_by_area()) };
        let cut = cut.unwrap_or_else(|| self.cut_in_half());
        let (left, right) = self.entries.split_at_mut(cut);
        [Self::new(left), Self::new(right)]
    }

    /// A floor among marbles would swell every box on the way down to it.
    fn cut_off_giants(&mut self) -> Option<usize> {
        let giant = self.bounds.area() * 0.4;
        if (Box32 { min: Vec3A::ZERO, max: self.longest }).area() <= giant {
            return None;
        }
        let cut = partition(self.entries, |entry| entry.bounds().area() > giant);
        (cut > 0 && cut <= self.entries.len() / 2).then_some(cut)
    }

    fn cut_by_area(&mut self) -> Option<usize> {
        let stride = (self.entries.len() / SAMPLE) | 1;
        let sample = || self.entries.iter().step_by(stride).map(Entry::bounds);
        let middles = sample().fold(Box32::EMPTY, |all, b| all.union(Box32 { min: b.middle(), max: b.middle() }));
        let bins = (self.entries.len() / 3).clamp(4, BINS);
        let scale = (bins as f32 - 0.01) / (middles.max - middles.min).max(Vec3A::splat(1e-30));
        let mut boxes = [[Box32::EMPTY; BINS]; 3];
        let mut counts = [[0.0f32; BINS]; 3];
        for bounds in sample() {
            let place = ((bounds.middle() - middles.min) * scale).as_ivec3();
            for axis in 0..3 {
                let bin = place[axis] as usize % BINS;
                boxes[axis][bin] = boxes[axis][bin].union(bounds);
                counts[axis][bin] += 1.0;
            }
        }
        let mut best = (f32::INFINITY, 0, 0);
        for axis in 0..3 {
            let mut costs = [0.0; BINS];
            let (mut bounds, mut count) = (Box32::EMPTY, 0.0);
            for bin in (1..bins).rev() {
                (bounds, count) = (bounds.union(boxes[axis][bin]), count + counts[axis][bin]);
                costs[bin] = bounds.area() * count;
            }
            (bounds, count) = (Box32::EMPTY, 0.0);
            for bin in 1..bins {
                (bounds, count) = (bounds.union(boxes[axis][bin - 1]), count + counts[axis][bin - 1]);
                // An empty side costs NaN, which never wins.
                let cost = bounds.area() * count + costs[bin];
                if cost < best.0 {
                    best = (cost, axis, bin);
                }
            }
        }
        let (_, axis, bin) = best;
        let plane = middles.min[axis] + bin as f32 / scale[axis];
        let cut = partition(self.entries, |entry| entry.min[axis] + entry.max[axis] < plane);
        (cut > 0 && cut < self.entries.len()).then_some(cut)
    }

    fn cut_in_half(&mut self) -> usize {
        let axis = (self.bounds.max - self.bounds.min).max_position();
        let (half, key) = (self.entries.len() / 2, |entry: &Entry| entry.bounds().middle()[axis]);
        self.entries.select_nth_unstable_by(half, |a, b| key(a).total_cmp(&key(b)));
        half
    }
}

/// Moves the entries that pass to the front and counts them. It swaps always, because a branch here cannot be predicted.
fn partition(entries: &mut [Entry], passes: impl Fn(&Entry) -> bool + Copy + Send + Sync) -> usize {
    if entries.len() > SHARE {
        let (left, right) = entries.split_at_mut(entries.len() / 2);
        let (first, second) = rayon::join(|| partition(left, passes), || partition(right, passes));
        let misplaced = second.min(left.len() - first);
        let (failed, passed) = (&mut left[first..first + misplaced], &mut right[second - misplaced..second]);
        failed.par_chunks_mut(SHARE).zip(passed.par_chunks_mut(SHARE)).for_each(|(a, b)| a.swap_with_slice(b));
        return first + second;
    }
    let mut front = 0;
    for i in 0..entries.len() {
        let passed = passes(&entries[i]);
        entries.swap(front, i);
        front += usize::from(passed);
    }
    front
}
