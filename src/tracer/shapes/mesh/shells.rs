//! Finds the closed shells of a mesh, and turns their triangles to face outwards.
//!
//! A patch is the triangles that hang together by edges which just two of them share, and they can be made to run the
//! same way. Most patches are whole shells. Those that end where four or more triangles share an edge, as the blocks
//! of a wall do, make a shell together.

use super::topology::{Fans, Label, Sets};
use super::{MeshData, NONE};
use crate::tracer::math::Bounds;
use glam::DVec3;
use rayon::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closure {
    Open,
    /// Closed, but its triangles cannot all be made to face outwards, as on a Klein bottle.
    Jumbled,
    Wound,
}

/// A shell that is wound, and encloses something.
pub struct Shell {
    pub bounds: Bounds,
    /// Whether most of its triangles were given facing its inside.
    pub was_inward: bool,
    pub triangles: Vec<u32>,
}

/// Gives how closed the whole is, and the shells that face outwards now, if there are several.
/// The triangles of an open surface stay as they are, since their order says where its front is.
pub fn turn_outwards(data: &mut MeshData, fans: &Fans) -> (Closure, Vec<Shell>) {
    let mut patches = Patches::of(data, fans);
    let (shell_of, closures) = patches.gather_into_shells();
    // Only the wound shells are measured, since a soup has as many open ones as it has triangles.
    let mut measures = Vec::new();
    let mut add_measure = || {
        measures.push(Measure { bounds: Bounds::EMPTY, volume: 0.0, gross: 0.0 });
        measures.len() as u32 - 1
    };
    let places: Vec<u32> = closures.iter().map(|it| if *it == Closure::Wound { add_measure() } else { NONE }).collect();
    let place_of = |triangle: usize| places[shell_of[patches.labels[triangle].set()].set()] as usize;
    for triangle in 0..data.triangles.len() {
        if let Some(measure) = measures.get_mut(place_of(triangle)) {
            measure.add(data.triangle(triangle).points(), patches.is_reversed(triangle));
        }
    }

    let are_several = measures.iter().filter(|measure| measure.encloses()).count() > 1;
    let mut members = vec![Vec::new(); if are_several { measures.len() } else { 0 }];
    for triangle in 0..data.triangles.len() {
        let Some(measure) = measures.get(place_of(triangle)).filter(|measure| measure.encloses()) else { continue };
        if patches.is_reversed(triangle) != (measure.volume < 0.0) {
            data.reverse(triangle);
        }
        if are_several {
            members[place_of(triangle)].push(triangle as u32);
        }
    }
    let enclosing = measures.iter().zip(members).filter(|(measure, _)| measure.encloses());
    let shells = enclosing.map(|(it, triangles)| Shell { bounds: it.bounds, was_inward: it.volume < 0.0, triangles });
    (closures.into_iter().min().unwrap_or(Closure::Open), shells.collect())
}

/// Of a shell.
struct Measure {
    bounds: Bounds,
    /// Six times the volume that it encloses, which is negative if it faces inwards.
    volume: f64,
    /// The sum of the sizes of the volume's terms, which its rounding error grows with.
    gross: f64,
}

impl Measure {
    #[inline]
    fn add(&mut self, corners @ [a, b, c]: [DVec3; 3], is_reversed: bool) {
        let volume = a.dot((b - a).cross(c - a));
        self.bounds = self.bounds.union(Bounds::of_points(corners));
        self.volume += if is_reversed { -volume } else { volume };
        self.gross += volume.abs();
    }

    /// A sheet whose faces are all doubled is closed, but has no inside.
    #[inline]
    fn encloses(&self) -> bool {
        self.volume.abs() > self.gross * 1e-12
    }
}

/// One triangle's side of an edge, seen from the edge's lesser vertex. From the highest bits down, it holds the other
/// vertex, the triangle, and whether that runs towards the other vertex.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Side(u64);

impl Side {
    fn new(other: u32, triangle: u32, is_forward: bool) -> Self {
        Self(u64::from(other) << 32 | u64::from(triangle) << 1 | u64::from(is_forward))
    }

    fn other(self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn triangle(self) -> usize {
        self.0 as u32 as usize >> 1
    }

    fn is_forward(self) -> bool {
        self.0 & 1 == 1
    }
}

struct Patches {
    /// By triangle.
    labels: Vec<Label>,
    /// By patch: how many more of its triangles run with its first than against it.
    votes: Vec<i32>,
    /// By patch, leaving the junctions aside.
    closures: Vec<Closure>,
    /// The edges that four, six or more triangles share.
    junctions: Vec<Vec<Side>>,
}

/// How many vertices' edges one thread lists at a time, and how many such lists are made before they are used up.
const VERTICES_IN_A_LIST: usize = 1 << 12;
const LISTS_AT_ONCE: usize = 16;

impl Patches {
    fn of(data: &MeshData, fans: &Fans) -> Self {
        let mut sets = Sets::new(data.triangles.len());
        let mut by_triangle = vec![Closure::Wound; data.triangles.len()];
        let mut junctions = Vec::new();
        let firsts: Vec<usize> = (0..fans.welded.len()).step_by(VERTICES_IN_A_LIST).collect();
        for firsts in firsts.chunks(LISTS_AT_ONCE) {
            let lists: Vec<Edges> = firsts.par_iter().map(|first| Edges::from(*first, data, fans)).collect();
            for list in lists {
                for [a, b] in list.shared {
                    // Neighbours that face the same way run along their edge in opposite directions.
                    if !sets.join(a.triangle(), b.triangle(), a.is_forward() == b.is_forward()) {
                        by_triangle[a.triangle()] = by_triangle[a.triangle()].min(Closure::Jumbled);
                    }
                }
                list.open.iter().for_each(|side| by_triangle[side.triangle()] = Closure::Open);
                junctions.extend(list.junctions);
            }
        }
        let (labels, count) = sets.into_labels();
        let mut votes = vec![0; count];
        let mut closures = vec![Closure::Wound; count];
        for (label, closure) in labels.iter().zip(by_triangle) {
            votes[label.set()] += if label.is_against() { -1 } else { 1 };
            closures[label.set()] = closures[label.set()].min(closure);
        }
        Self { labels, votes, closures, junctions }
    }

    /// Whether a triangle runs against most of those in its patch.
    #[inline]
    fn is_reversed(&self, triangle: usize) -> bool {
        let label = self.labels[triangle];
        label.is_against() != (self.votes[label.set()] < 0)
    }

    /// Joins the patches that end at a junction. Gives each patch's shell, and how closed each shell is.
    fn gather_into_shells(&mut self) -> (Vec<Label>, Vec<Closure>) {
        let mut shells = Sets::new(self.votes.len());
        for mut sides in std::mem::take(&mut self.junctions) {
            let patch_of = |side: &Side| self.labels[side.triangle()].set();
            let is_forward = |side: &&Side| side.is_forward() != self.is_reversed(side.triangle());
            let is_balanced = |sides: &[Side]| 2 * sides.iter().filter(is_forward).count() == sides.len();
            sides.sort_unstable_by_key(patch_of);
            let by_patch = sides.chunk_by(|a, b| patch_of(a) == patch_of(b));
            let mut ending = by_patch.filter(|own| !is_balanced(own)).map(|own| patch_of(&own[0]));
            let Some(first) = ending.next() else { continue };
            ending.for_each(|other| _ = shells.join(first, other, false));
            if !is_balanced(&sides) {
                self.closures[first] = self.closures[first].min(Closure::Jumbled);
            }
        }
        let (shell_of, count) = shells.into_labels();
        let mut closures = vec![Closure::Wound; count];
        for (shell, closure) in shell_of.iter().zip(&self.closures) {
            closures[shell.set()] = closures[shell.set()].min(*closure);
        }
        (shell_of, closures)
    }
}

/// Edges, by how many triangles share them: two, an odd number, or more.
#[derive(Default)]
struct Edges {
    shared: Vec<[Side; 2]>,
    open: Vec<Side>,
    junctions: Vec<Vec<Side>>,
}

impl Edges {
    /// Those whose lesser vertex is in the list that begins at `first`.
    fn from(first: usize, data: &MeshData, fans: &Fans) -> Self {
        let mut edges = Self::default();
        let mut sides = Vec::new();
        for vertex in first..fans.welded.len().min(first + VERTICES_IN_A_LIST) {
            sides.clear();
            for &corner in fans.around(vertex) {
                let [_, next, previous] = data.positions_from(corner).map(|position| fans.welded[position as usize]);
                let vertex = vertex as u32;
                // A triangle with two corners in one place joins nothing.
                if next != previous && next != vertex && previous != vertex {
                    sides.extend((next > vertex).then_some(Side::new(next, corner / 3, true)));
                    sides.extend((previous > vertex).then_some(Side::new(previous, corner / 3, false)));
                }
            }
            sides.sort_unstable();
            for edge in sides.chunk_by(|a, b| a.other() == b.other()) {
                match *edge {
                    [a, b] => edges.shared.push([a, b]),
                    _ if edge.len() % 2 == 1 => edges.open.extend(edge),
                    _ => edges.junctions.push(edge.to_vec()),
                }
            }
        }
        edges
    }
}
