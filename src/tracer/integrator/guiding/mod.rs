//! Path guiding: sends scouts towards the few places from which bright light comes.
//!
//! Light that no lamp's sample finds mostly comes from somewhere small: the sky from a window, a room's glow from the patch
//! of sun on its floor. A [`trial`] of plain paths shows that, and [`fit`] puts a ball round each such place: a beacon.
//!
//! At each bounce, a scout may then set out towards a beacon. It takes what the sky or the next surface shows, direct light
//! included, and ends. The path itself goes on by the BSDF, and MIS shares that much of the light between the two. This
//! changes the noise and not the mean. Bending the path itself towards the beacons would starve all its later bounces.

mod fit;
mod trial;

pub use trial::{Segment, Trial};

use super::path::Path;
use super::surface::Vertex;
use super::wavefront::Wavefront;
use crate::tracer::lanes::{Float, Lanes, Mask, Point, Vector, Wide};
use crate::tracer::materials::BsdfSample;
use crate::tracer::sampling::on_sphere;
use arrayvec::ArrayVec;
use glam::{DVec3, Vec3A};
use std::f32::consts::{PI, TAU};

const MOST_BEACONS: usize = 6;
/// A path whose throughput is below this sends fewer scouts.
const FAINT: f32 = 0.5;

#[derive(Clone, Copy)]
struct Beacon {
    center: Vec3A,
    radius: f32,
    /// How many times as bright it looks as the rest of the surroundings.
    contrast: f32,
}

/// They count lengths in `unit`, from `origin`.
#[derive(Default)]
pub struct Beacons {
    all: ArrayVec<Beacon, MOST_BEACONS>,
    origin: DVec3,
    unit: f64,
}

/// The directions in which a beacon is seen.
#[derive(Clone, Copy)]
struct Cone<L: Lanes> {
    axis: Vector<L>,
    /// One less the cosine of its radius.
    depth: Float<L>,
    worth: Float<L>,
}

impl Beacon {
    /// Its worth is the light that it gives a matte surface, if the rest of the surroundings give 1.
    #[inline(always)]
    fn seen_from<L: Lanes>(&self, position: Vector<L>, normal: Vector<L>) -> Cone<L> {
        let offset = Vector::splat(position.lanes(), self.center) - position;
        let inverse = offset.length().recip();
        let axis = offset * inverse;
        // From within the ball, it is taken to fill nearly half of the view.
        let sine = (inverse * self.radius).clamp(1e-3, 0.95);
        let depth = sine.square() / (1.0 + (1.0 - sine.square()).sqrt());
        let cosine = (axis.dot(normal) + sine * 0.25).max(0.0);
        Cone { axis, depth, worth: depth * cosine * (2.0 * self.contrast) }
    }
}

impl Beacons {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }
}

/// The beacons' cones at some surfaces, each with the chance that a scout takes it as its worth.
struct Cones<L: Lanes>(ArrayVec<Cone<L>, MOST_BEACONS>);

impl<L: Wide> Cones<L> {
    #[inline(always)]
    fn at(beacons: &Beacons, Vertex { path, surface, bsdf, frame, .. }: &Vertex<L>) -> Self {
        let lanes = frame.gain.lanes();
        let position = ((surface.position - Point::splat(lanes, beacons.origin)) * beacons.unit.recip()).narrow();
        let mut cones = ArrayVec::<Cone<L>, MOST_BEACONS>::new();
        let mut total = lanes.float(1e-30);
        for beacon in &beacons.all {
            cones.push(beacon.seen_from(position, frame.normal));
            total = total + cones[cones.len() - 1].worth;
        }
        // A glossy lobe mostly looks elsewhere. The density straight up tells how much of the BSDF is matte.
        let matte = (bsdf.eval(frame, frame.normal).pdf * PI).min(1.0);
        // A faint path adds little to its pixel.
        let keenness = (path.throughput.max_element() * path.boost * FAINT.recip()).min(1.0);
        let to_chance = (total * matte).min(1.0) * keenness / total;
        for cone in &mut cones {
            cone.worth = cone.worth * to_chance;
        }
        Self(cones)
    }

    /// A scout's direction, and where there is one.
    #[inline(always)]
    fn sample(&self, [u, turn, which]: [Float<L>; 3]) -> (Vector<L>, Mask<L>) {
        let mut picked = (self.0[0].axis, self.0[0].depth);
        let mut before = which.constant(0.0);
        for cone in &self.0 {
            picked = which.ge(before).select((cone.axis, cone.depth), picked);
            before = before + cone.worth;
        }
        let (axis, depth) = picked;
        let drop = depth * u;
        (axis.about(on_sphere(1.0 - drop, (drop * (2.0 - drop)).sqrt(), turn)), which.lt(before))
    }

    #[inline(always)]
    fn pdf(&self, direction: Vector<L>) -> Float<L> {
        let mut pdf = direction.x.constant(0.0);
        for cone in &self.0 {
            let is_within = (direction - cone.axis).length_squared().le(cone.depth * 2.0);
            pdf = pdf + is_within.select(cone.worth / (cone.depth * TAU), 0.0);
        }
        pdf
    }
}

impl<L: Wide> Wavefront<'_, L> {
    /// Sends scouts from a vertex, and takes their share off the path that goes on along the BSDF's `sample`.
    #[inline(always)]
    pub(super) fn scout(&mut self, beacons: &Beacons, vertex: &Vertex<L>, sample: &BsdfSample<L>, path: &mut Path<L>) {
        let active = vertex.live & vertex.path.boost.gt(0.0);
        if !active.any() {
            return;
        }
        let cones = Cones::at(beacons, vertex);
        // These are the weights of the balance heuristic.
        let boost = sample.pdf.gt(0.0).select(cones.pdf(sample.direction) / sample.pdf + 1.0, 1.0).min(1e9);
        path.throughput = path.throughput * boost.recip();
        path.boost = path.boost * boost;

        let [u @ .., _] = path.sampler.draw(active);
        let (direction, is_sent) = cones.sample(u);
        let own = vertex.frame.sampled(direction, vertex.bsdf.eval(&vertex.frame, direction));
        let density = cones.pdf(direction);
        let (ray, scout) = vertex.onward(&BsdfSample { weight: own.weight * (own.pdf / (own.pdf + density)), ..own });
        let scout = Path { boost: self.lanes.float(0.0), sampler: path.sampler.fork(), ..scout };
        // Rounding may put a direction just outside its cone.
        self.waiting.push(&ray, &scout, active & is_sent & own.weight.is_any() & density.gt(0.0));
    }
}
