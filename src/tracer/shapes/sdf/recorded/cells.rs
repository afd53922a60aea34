//! All the cells of a field, as tables for a shader.

use crate::tracer::lanes::{Double, Lanes, Obstacle, Point, Wgsl, Word, record};
use crate::tracer::shapes::sdf::cell::{Cell, Leaf};
use crate::tracer::shapes::sdf::field::Field;
use glam::DVec3;
use rayon::prelude::*;

/// A cell's link is one of these, the row of its first child, or its row among the leaves with [`LEAF`].
const OUTSIDE: u32 = u32::MAX;
pub const INSIDE: u32 = u32::MAX - 1;
pub const LEAF: u32 = 1 << 31;
/// The processor works out only the cells that rays come to, and all of more than these would take too long.
const MOST_CELLS: usize = 2_000_000;

record! {
    /// A [`Leaf`].
    pub struct Bound {
        pub middle: Point<L>,
        pub shortest: Double<L>,
        pub spread: Point<L>,
        pub fine: Double<L>,
        pub radii: Point<L>,
        pub longest: Double<L>,
    }
}

/// The addresses of the links and of the leaves.
pub fn placed(field: &Field) -> [Word<Wgsl>; 2] {
    let flat = std::cell::LazyCell::new(|| flattened(field));
    let links = Wgsl.given(Wgsl.place(field.stamp, || flat.0.iter().map(|link| Word::from(*link))));
    let leaves = Wgsl.given(Wgsl.place(field.stamp.part(1), || flat.1.iter().copied()));
    [links, leaves]
}

/// The links of all the cells, of which the first are the roots, and the leaves.
fn flattened(field: &Field) -> (Vec<u32>, Vec<Bound>) {
    let (mut links, mut leaves) = (Vec::new(), Vec::new());
    let unused = &Cell::Uniform { is_inside: false };
    // Each has half the side of the cube within its own, in which it does not serve.
    let inner_half = |cube: usize| cube.checked_sub(1).map_or(0.0, |inner| field.cubes[inner].0);
    let mut level: Vec<(&Cell, f64)> =
        (0..field.cubes.len()).map(|cube| (field.root(cube), inner_half(cube))).collect();
    while !level.is_empty() {
        let mut forks = Vec::new();
        let first_child = links.len() + level.len();
        for (cell, inner) in level {
            links.push(match cell {
                Cell::Uniform { is_inside } => {
                    if *is_inside {
                        INSIDE
                    } else {
                        OUTSIDE
                    }
                }
                Cell::Leaf(leaf) => {
                    let Leaf { bound, steps, .. } = **leaf;
                    // The square of what stands for an unknown slope must stay finite.
                    let [spread, radii] = [bound.spread, bound.radii].map(|size| size.min(DVec3::splat(1e12)).into());
                    let [shortest, fine, longest] = [steps.shortest, steps.fine, steps.longest].map(Into::into);
                    leaves.push(Bound { middle: bound.middle.into(), shortest, spread, fine, radii, longest });
                    (leaves.len() as u32 - 1) | LEAF
                }
                Cell::Fork(fork) => {
                    forks.push((fork, inner));
                    (first_child + 8 * (forks.len() - 1)) as u32
                }
            });
        }
        if links.len() + 8 * forks.len() > MOST_CELLS {
            Wgsl.refuse(Obstacle::Size);
            break;
        }
        let child = |place: usize| {
            let (fork, inner) = forks[place / 8];
            let is_needed = (fork.center - field.center).abs().max_element() + fork.half > inner;
            (if is_needed { fork.child(field, place as u32 % 8) } else { unused }, inner)
        };
        level = Vec::with_capacity(8 * forks.len());
        while level.len() < 8 * forks.len() {
            if Wgsl.is_cut_short() {
                return (links, leaves);
            }
            let batch = level.len()..(8 * forks.len()).min(level.len() + 256 * rayon::current_num_threads());
            level.par_extend(batch.into_par_iter().map(child));
        }
    }
    (links, leaves)
}
