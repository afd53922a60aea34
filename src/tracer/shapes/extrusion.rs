//! Meshes of regions: a sheet, or a slab whose edges may be bevelled at 45 degrees.
//!
//! A face is one constrained Delaunay triangulation, of the rim and of an inset ring at which the bevel ends. Where a stroke
//! is too thin to have that ring, triangles reach from rim to rim. The middles of those chords are raised, to make a ridge.

use super::mesh::{MeshData, Smoothing};
use super::region::{Island, Region};
use crate::tracer::bvh::Bvh;
use crate::tracer::math::Bounds;
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use spade::handles::{FixedFaceHandle, InnerTag};
use spade::{ConstrainedDelaunayTriangulation, HasPosition, Point2, Triangulation, mitigate_underflow};

/// Edges whose ways have a smaller cosine than this meet in a corner, which is not shaded as a curve.
const CORNER: f64 = 0.9;
/// The most points that a rim is given, so that it has chords enough for a ridge.
const RIDGE_POINTS: f64 = 1000.0;

/// The region lies in z = 0 and faces +z, and its slab reaches towards -z.
#[derive(Clone, Copy)]
pub struct Extrusion {
    pub depth: f64,
    /// At most half of the depth.
    pub bevel: f64,
    /// Whether a picture goes once round the walls. Otherwise it fills the region's box, and runs straight through.
    pub wraps: bool,
}

#[derive(Clone, Copy)]
struct Vertex {
    at: DVec2,
    /// How far the bevel has taken it below the face.
    drop: f64,
    /// For a vertex of the rim: the edge that leaves it.
    edge: Option<Edge>,
}

#[derive(Clone, Copy)]
struct Edge {
    /// Edges with no corner between them have the same.
    run: u32,
    /// The length of the island's rim before it.
    along: f64,
}

impl HasPosition for Vertex {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        mitigate_underflow(Point2::new(self.at.x, self.at.y))
    }
}

type Cdt = ConstrainedDelaunayTriangulation<Vertex>;

struct Facet {
    corners: [DVec3; 3],
    smoothing: Smoothing,
    /// On a wall: how far round the island each corner lies, from 0 to 1.
    around: Option<[f64; 3]>,
}

impl Extrusion {
    pub fn of(self, region: &Region) -> MeshData {
        let facets: Vec<Facet> = region.0.par_iter().flat_map_iter(|island| self.facets(island)).collect();
        let corners: Vec<DVec3> = facets.iter().flat_map(|facet| facet.corners).collect();
        let bounds = Bounds::of_points(corners.iter().copied());
        let mut data = MeshData::at(&corners);
        for (Facet { corners, smoothing, around }, first) in facets.into_iter().zip((0..).step_by(3)) {
            data.set_smoothing(smoothing);
            data.triangles.push([first, first + 1, first + 2]);
            let shares = corners.map(|corner| (corner - bounds.min) / bounds.size());
            data.uvs.values.extend((0..3).map(|corner| match around.filter(|_| self.wraps) {
                Some(around) => DVec2::new(around[corner], shares[corner].z).as_vec2(),
                None => shares[corner].truncate().as_vec2(),
            }));
        }
        data
    }

    fn facets(self, island: &Island) -> Vec<Facet> {
        let rim = Rim::new(island, self.bevel);
        let Some(cdt) = self.face(island, &rim) else { return Vec::new() };
        let front = |vertex: &Vertex| vertex.at.extend(-vertex.drop);
        let back = |vertex: &Vertex| vertex.at.extend(vertex.drop - self.depth);
        let mut facets = Vec::new();
        for face in inner_faces(&cdt).into_iter().map(|face| cdt.face(face)) {
            let [a, b, c] = face.vertices().map(|vertex| *vertex.data());
            let run = (a.drop + b.drop + c.drop > 0.0).then(|| rim.nearest((a.at + b.at + c.at) / 3.0).1);
            let smoothing = |side: u32| run.map_or(Smoothing::Off, |run| Smoothing::Group(3 * run + side));
            facets.push(Facet { corners: [&a, &b, &c].map(front), smoothing: smoothing(0), around: None });
            if self.depth > 0.0 {
                facets.push(Facet { corners: [&a, &c, &b].map(back), smoothing: smoothing(1), around: None });
            }
            let has_walls = self.depth > 2.0 * self.bevel;
            for side in face.adjacent_edges().into_iter().filter(|side| has_walls && side.is_constraint_edge()) {
                let [from, to] = side.vertices().map(|vertex| *vertex.data());
                let Some(Edge { run, along }) = from.edge else { continue };
                let [start, end] = [along, along + from.at.distance(to.at)].map(|along| along / rim.length);
                let smoothing = Smoothing::Group(3 * run + 2);
                let wall = |corners: [DVec3; 3], around: [f64; 3]| Facet { corners, smoothing, around: Some(around) };
                facets.push(wall([front(&from), back(&from), back(&to)], [start, start, end]));
                facets.push(wall([front(&from), back(&to), front(&to)], [start, end, end]));
            }
        }
        facets.sort_by_key(|facet| facet.smoothing);
        facets
    }

    /// The front of an island, with its bevel.
    fn face(self, island: &Island, rim: &Rim) -> Option<Cdt> {
        if self.bevel == 0.0 {
            return triangulate(rim.rings.iter().cloned());
        }
        let inset = island.inset(self.bevel);
        let top = || inset.rings().map(|ring| ring.iter().map(|&at| Vertex { at, drop: 0.0, edge: None }).collect());
        let cdt = triangulate(rim.rings.iter().cloned().chain(top()))?;
        if chords(&cdt).is_empty() {
            return Some(cdt);
        }
        let longest = self.bevel.max(rim.length / RIDGE_POINTS);
        let mut cdt = triangulate(rim.rings.iter().map(|ring| subdivided(ring, longest)).chain(top()))?;
        for at in chords(&cdt) {
            cdt.insert(Vertex { at, drop: (self.bevel - rim.nearest(at).0).max(0.0), edge: None }).ok()?;
        }
        Some(cdt)
    }
}

/// The outlines of an island.
struct Rim {
    rings: Vec<Vec<Vertex>>,
    length: f64,
    /// If there is a bevel: its edges, and a tree over boxes that hold all of the bevel.
    edges: Option<(Vec<[Vertex; 2]>, Bvh)>,
}

/// Each vertex of a ring with the next.
fn edges_of(ring: &[Vertex]) -> impl Iterator<Item = [Vertex; 2]> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(from, to)| [*from, *to])
}

impl Rim {
    fn new(island: &Island, bevel: f64) -> Self {
        let mut edge = Edge { run: 0, along: 0.0 };
        let mut rings: Vec<Vec<Vertex>> = Vec::new();
        for points in &island.0 {
            let way = |from: usize| points[(from + 1) % points.len()] - points[from % points.len()];
            let is_corner =
                |place: usize| way(place + points.len() - 1).normalize().dot(way(place).normalize()) < CORNER;
            // Starting at a corner keeps the last run apart from the first.
            let first = (0..points.len()).find(|place| is_corner(*place)).unwrap_or(0);
            let vertex = |place: usize| {
                edge.run += u32::from(place == first || is_corner(place));
                let own = Vertex { at: points[place % points.len()], drop: bevel, edge: Some(edge) };
                edge.along += way(place).length();
                own
            };
            rings.push((first..first + points.len()).map(vertex).collect());
        }
        let edges = (bevel > 0.0).then(|| {
            let edges: Vec<[Vertex; 2]> = rings.iter().flat_map(|ring| edges_of(ring)).collect();
            let around = |vertex: Vertex| Bounds::around(vertex.at.extend(0.0), DVec3::splat(3.0 * bevel));
            let tree = Bvh::build(edges.len(), |index| around(edges[index][0]).union(around(edges[index][1])));
            (edges, tree)
        });
        Self { rings, length: edge.along, edges }
    }

    /// How far a point of the bevel is from the nearest edge, and the run of that.
    fn nearest(&self, point: DVec2) -> (f64, u32) {
        let mut nearest = (f64::INFINITY, 0);
        let Some((edges, tree)) = &self.edges else { return nearest };
        tree.each_at(point.extend(0.0), |index| {
            let [from, to] = edges[index];
            let way = to.at - from.at;
            let share = ((point - from.at).dot(way) / way.length_squared()).clamp(0.0, 1.0);
            let own = (point.distance(from.at + way * share), from.edge.map_or(0, |edge| edge.run));
            nearest = if own < nearest { own } else { nearest };
        });
        nearest
    }
}

fn subdivided(ring: &[Vertex], longest: f64) -> Vec<Vertex> {
    let steps_of = |[from, to]: [Vertex; 2]| {
        let length = from.at.distance(to.at);
        let count = (length / longest).ceil();
        (0..count as u32).map(move |step| {
            let share = f64::from(step) / count;
            let edge = from.edge.map(|edge| Edge { along: edge.along + length * share, ..edge });
            Vertex { at: from.at.lerp(to.at, share), edge, ..from }
        })
    };
    edges_of(ring).flat_map(steps_of).collect()
}

fn triangulate(rings: impl Iterator<Item = Vec<Vertex>>) -> Option<Cdt> {
    let mut vertices = Vec::new();
    let mut edges = Vec::new();
    for ring in rings {
        let first = vertices.len();
        edges.extend((0..ring.len()).map(|place| [first + place, first + (place + 1) % ring.len()]));
        vertices.extend(ring);
    }
    // Only rounding can make edges cross, and then a sliver is lost.
    Cdt::try_bulk_load_cdt(vertices, edges, drop).ok()
}

/// The faces that an odd number of the rim's edges part from the outside.
fn inner_faces(cdt: &Cdt) -> Vec<FixedFaceHandle<InnerTag>> {
    let mut is_seen = vec![false; cdt.num_all_faces()];
    let mut inner = Vec::new();
    let mut waiting: Vec<_> = cdt.convex_hull().map(|side| (side, false)).collect();
    while let Some((side, is_inside)) = waiting.pop() {
        let Some(face) = side.rev().face().as_inner() else { continue };
        if !std::mem::replace(&mut is_seen[face.index()], true) {
            let is_inside = is_inside ^ (side.is_constraint_edge() && side.from().data().edge.is_some());
            inner.extend(is_inside.then(|| face.fix()));
            waiting.extend(face.adjacent_edges().map(|side| (side, is_inside)));
        }
    }
    inner
}

/// The middles of the edges that cross the island from rim to rim.
fn chords(cdt: &Cdt) -> Vec<DVec2> {
    let sides = inner_faces(cdt).into_iter().flat_map(|face| cdt.face(face).adjacent_edges());
    let ends = sides.filter(|side| !side.is_constraint_edge() && side.from().index() < side.to().index());
    let ends = ends.map(|side| side.vertices().map(|vertex| *vertex.data()));
    ends.filter(|[from, to]| from.edge.is_some() && to.edge.is_some())
        .map(|[from, to]| from.at.midpoint(to.at))
        .collect()
}
