//! Picks among many lamps by their likely contribution.

use crate::math::wide::{Points, Vectors};
use crate::math::{Bounds, simd};
use fearless_simd::{dispatch, f32x16, prelude::*};
use glam::{DVec3, Vec3A};

const WIDTH: usize = 16;
const LAMP: u32 = 1 << 31;
/// So few lamps are all sampled.
const FEW: usize = 3;

#[derive(Clone, Copy)]
pub struct Source {
    pub center: DVec3,
    pub radius: f64,
    /// What it gives at a distance of 1.
    pub power: f64,
    pub falls_off: bool,
    /// Whether most of its samples may miss it.
    pub is_vague: bool,
}

/// A point that is being lit. Its normal is zero if light comes from both sides.
#[derive(Clone, Copy)]
pub struct Site {
    pub position: DVec3,
    pub normal: Vec3A,
}

/// Eight of them.
pub struct Sites<S: Simd> {
    pub position: Points<S>,
    pub normal: Vectors<S>,
}

impl<S: Simd> Sites<S> {
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Site {
        Site { position: self.position.lane(lane), normal: self.normal.lane(lane) }
    }
}

/// A ball round each child's lamps, and their power: that which falls off, and that which does not.
#[derive(Default)]
#[repr(C, align(64))]
struct Node {
    centers: [[f32; WIDTH]; 3],
    radii: [f32; WIDTH],
    powers: [[f32; WIDTH]; 2],
    children: [u32; WIDTH],
}

pub struct Choice {
    /// The lamps that are sampled at every point.
    pub always: Vec<usize>,
    nodes: Vec<Node>,
    /// By lamp: the child to take at each level, the first in the lowest four bits.
    trails: Vec<Option<u64>>,
    vague: Vec<bool>,
    origin: DVec3,
    /// The nodes count lengths in units of this.
    unit: f64,
}

impl Choice {
    /// A lamp that has no place is always sampled.
    pub fn new(sources: Vec<Option<Source>>) -> Self {
        let mut placed: Vec<(usize, Source)> =
            sources.iter().enumerate().filter_map(|(index, source)| Some((index, (*source)?))).collect();
        let around = Bounds::of_points(placed.iter().map(|(_, source)| source.center));
        let unit = placed.iter().map(|(_, source)| source.radius).fold(around.size().max_element(), f64::max);
        let mut choice = Self {
            always: Vec::new(),
            nodes: Vec::new(),
            trails: vec![None; sources.len()],
            vague: sources.iter().map(|source| source.is_some_and(|source| source.is_vague)).collect(),
            origin: around.center(),
            unit: if unit > 0.0 { unit } else { 1.0 },
        };
        if placed.len() > FEW {
            choice.add_node(&mut placed, 0, 0);
        }
        choice.always = (0..sources.len()).filter(|index| choice.trails[*index].is_none()).collect();
        choice
    }

    fn add_node(&mut self, lamps: &mut [(usize, Source)], trail: u64, depth: u32) -> u32 {
        let (index, mut parts) = (self.nodes.len(), Vec::new());
        self.nodes.push(Node::default());
        divide(lamps, lamps.len().min(WIDTH), &mut parts);
        for (slot, part) in parts.into_iter().enumerate() {
            let weight = |source: &Source| source.power + 1e-30;
            let center = part.iter().map(|(_, source)| source.center * weight(source)).sum::<DVec3>()
                / part.iter().map(|(_, source)| weight(source)).sum::<f64>();
            let radius =
                part.iter().map(|(_, source)| source.center.distance(center) + source.radius).fold(0.0, f64::max);
            let node = &mut self.nodes[index];
            (0..3).for_each(|axis| node.centers[axis][slot] = ((center - self.origin)[axis] / self.unit) as f32);
            node.radii[slot] = (radius / self.unit) as f32 + 1e-6;
            for (_, source) in &*part {
                node.powers[usize::from(!source.falls_off)][slot] +=
                    (source.power / if source.falls_off { self.unit * self.unit } else { 1.0 }) as f32;
            }
            let trail = trail | (slot as u64) << (4 * depth);
            self.nodes[index].children[slot] = if let [(lamp, _)] = part {
                self.trails[*lamp] = Some(trail);
                *lamp as u32 | LAMP
            } else {
                self.add_node(part, trail, depth + 1)
            };
        }
        index as u32
    }

    /// How often to sample one of [`Self::always`].
    #[inline]
    pub fn tries(&self, lamp: usize) -> u32 {
        if self.vague[lamp] { 12 } else { 1 }
    }

    /// The most that [`Self::picks`] gives.
    pub const MOST_PICKS: usize = 3;

    /// How many lamps to draw at a surface with so many before it.
    #[inline]
    pub fn picks(&self, depth: u32) -> u32 {
        if self.nodes.is_empty() { 0 } else { Self::MOST_PICKS as u32 - depth.min(1) }
    }

    /// The running sums of what each child may give.
    #[inline]
    fn sums(&self, node: &Node, site: &Site) -> [f32; WIDTH] {
        let (at, normal) = (((site.position - self.origin) / self.unit).as_vec3(), site.normal);
        dispatch!(simd::level(), simd => {
            macro_rules! load {
                ($values:expr) => {
                    f32x16::load_array_ref(simd, &$values)
                };
            }
            let (x, y, z, radius) = (
                load!(node.centers[0]) - at.x,
                load!(node.centers[1]) - at.y,
                load!(node.centers[2]) - at.z,
                load!(node.radii),
            );
            let inverse = (x * x + y * y + z * z + radius * radius * 0.25 + 1e-20).sqrt().recip();
            // No lamp in the ball stands higher over the horizon than this.
            let cosine = ((x * normal.x + y * normal.y + z * normal.z + radius) * inverse
                + f32::from(normal == Vec3A::ZERO))
            .max(0.0)
            .min(1.0);
            let sums = (load!(node.powers[0]) * inverse * inverse + load!(node.powers[1])) * cosine;
            let sums = sums + sums.shift_elements_right::<1>(0.0);
            let sums = sums + sums.shift_elements_right::<2>(0.0);
            let sums = sums + sums.shift_elements_right::<4>(0.0);
            (sums + sums.shift_elements_right::<8>(0.0)).to_array()
        })
    }

    /// Hands `take` each of `count` lamps that are spread evenly from `u`, and how often it is drawn on average.
    #[inline]
    pub fn draw(&self, site: &Site, count: u32, u: f32, mut take: impl FnMut(usize, f32)) {
        let top = self.sums(&self.nodes[0], site);
        'picks: for pick in 0..count {
            let (mut node, mut sums, mut u, mut chance) =
                (&self.nodes[0], top, (pick as f32 + u) / count as f32, count as f32);
            loop {
                let target = u * sums[WIDTH - 1];
                let slot = sums.iter().map(|sum| u32::from(*sum <= target)).sum::<u32>().min(WIDTH as u32 - 1) as usize;
                let (before, weight) = part(&sums, slot);
                (u, chance) = (((target - before) / weight).clamp(0.0, 0.999_999), chance * weight / sums[WIDTH - 1]);
                // Rounding may give an empty slot a sliver.
                match node.children[slot] {
                    child if child == 0 || !(chance > 0.0 && chance.is_finite()) => continue 'picks,
                    lamp if lamp & LAMP != 0 => break take((lamp & !LAMP) as usize, chance),
                    child => node = &self.nodes[child as usize],
                }
                sums = self.sums(node, site);
            }
        }
    }

    /// How often a lamp is sampled on average.
    pub fn chance(&self, site: &Site, count: u32, lamp: usize) -> f32 {
        let Some(mut trail) = self.trails[lamp] else { return self.tries(lamp) as f32 };
        let (mut child, mut chance) = (0, count as f32);
        while child & LAMP == 0 {
            let (node, slot) = (&self.nodes[child as usize], trail as usize % WIDTH);
            let sums = self.sums(node, site);
            (child, chance, trail) = (node.children[slot], chance * part(&sums, slot).1 / sums[WIDTH - 1], trail >> 4);
        }
        chance.max(0.0)
    }
}

/// The sum before a slot, and its own weight.
#[inline(always)]
fn part(sums: &[f32; WIDTH], slot: usize) -> (f32, f32) {
    let before = slot.checked_sub(1).map_or(0.0, |before| sums[before]);
    (before, sums[slot] - before)
}

/// Into `count` runs of neighbours, of about equal length.
fn divide<'a>(lamps: &'a mut [(usize, Source)], count: usize, parts: &mut Vec<&'a mut [(usize, Source)]>) {
    if count == 1 {
        return parts.push(lamps);
    }
    let (axis, cut) = (
        Bounds::of_points(lamps.iter().map(|(_, source)| source.center)).size().max_position(),
        lamps.len() * (count / 2) / count,
    );
    lamps.select_nth_unstable_by(cut, |(_, a), (_, b)| a.center[axis].total_cmp(&b.center[axis]));
    let (low, high) = lamps.split_at_mut(cut);
    divide(low, count / 2, parts);
    divide(high, count - count / 2, parts);
}
