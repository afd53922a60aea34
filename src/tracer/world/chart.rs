//! How textures lie on a surface: the gradients of its uv, its tangent space, and the footprint of a pixel on it.

use super::{Parts, SurfaceHit};
use crate::tracer::lanes::{Double, Float, Lanes, Point, Ray, branch, inlined, kernel};
use crate::tracer::shapes::{Chart, Device, Spot};
use glam::DVec3;

/// How wide a texture is filtered. It goes by the straight way from the camera, even behind mirrors and glass, so that a
/// path need carry nothing and all rays find the same surface.
#[derive(Clone, Copy)]
pub struct PixelCone {
    pub eye: DVec3,
    /// For a pixel's first sample: the width at the eye, and what each unit of distance adds.
    pub width: f64,
    pub growth: f64,
    /// The share of a slanting footprint's length that counts. The samples of a pixel spread along the rest.
    pub of_length: f64,
}

pub(super) struct Footprint<L: Lanes> {
    /// Its length, in the world.
    pub width: Double<L>,
    /// Along the ray and across it, in the shape's own space.
    axes: [Point<L>; 2],
}

/// A batch of rays, as textures are filtered for them.
#[derive(Clone, Copy)]
pub struct Sight<'a, L: Lanes> {
    pub ray: &'a Ray<L>,
    pub cone: &'a PixelCone,
    /// How many samples share the cone so far. The more there are, the less each need cover, so that a picture converges to
    /// the unfiltered one.
    pub samples: Float<L>,
}

impl<'a, L: Lanes> Sight<'a, L> {
    #[inline(always)]
    pub fn unfiltered(ray: &'a Ray<L>) -> Self {
        let cone = &PixelCone { eye: DVec3::ZERO, width: 0.0, growth: 0.0, of_length: 0.0 };
        Self { ray, cone, samples: ray.origin.lanes().float(1.0) }
    }

    #[inline(always)]
    pub(super) fn footprint(&self, surface: &SurfaceHit<L>) -> Footprint<L> {
        let Self { ray, cone, samples } = *self;
        let lanes = samples.lanes();
        let distance = (surface.position - lanes.given(cone.eye)).length();
        let first = lanes.given(cone.width) + distance * lanes.given(cone.growth);
        let narrow = first / samples.sqrt().widen();
        let cosine = ray.direction.dot(surface.normal).abs().max(1e-6);
        let long = narrow * (lanes.given(cone.of_length) / cosine).max(1.0);
        let across = ray.direction.cross(surface.normal).normalize_or(surface.normal.tangents()[0]);
        let along = surface.normal.cross(across);
        let axes = [surface.placed.vector_in_shape(along * long), surface.placed.vector_in_shape(across * narrow)];
        Footprint { width: long, axes }
    }
}

impl<L: Lanes> Footprint<L> {
    #[inline(always)]
    pub fn local_width(&self) -> Double<L> {
        self.axes[0].length_squared().max(self.axes[1].length_squared()).sqrt()
    }

    /// How much a coordinate with this gradient varies over it.
    #[inline(always)]
    pub fn width_of(&self, gradient: Point<L>) -> Double<L> {
        (gradient.dot(self.axes[0]).square() + gradient.dot(self.axes[1]).square()).sqrt()
    }
}

impl<L: Lanes> SurfaceHit<L> {
    /// A length in the shape's own space over which slopes are taken: well above the rounding, and well below a pixel.
    #[inline(always)]
    pub(super) fn tiny_step(&self, ray: &Ray<L>) -> Double<L> {
        let [of_distance, of_place] = if L::IS_NARROW { [3e-5, 5e-5] } else { [1e-7, 1e-11] };
        let way = self.placed.vector_in_shape(ray.direction);
        way.magnitude() * self.distance * of_distance + self.spot.point.magnitude() * of_place
    }
}

impl Parts {
    /// Where a shape has no chart of its own, the gradients are taken over a tiny step.
    #[inline(always)]
    pub(super) fn chart<L: Device>(&self, set: usize, ray: &Ray<L>, surface: &SurfaceHit<L>) -> Chart<L> {
        let SurfaceHit { placed, spot, .. } = surface;
        let lanes = spot.active.lanes();
        kernel!(lanes, {
            let (own, has_own) = self.shapes.chart(placed.shape, spot, set);
            let active = spot.active & !has_own;
            branch!(active, own, {
                let uv_at =
                    inlined!(|point: Point<L>| self.shapes.uv(placed.shape, &Spot { point, active, ..*spot }, 0));
                let uv = uv_at(spot.point);
                let step = surface.tiny_step(ray);
                let mut gradients = [Point::even(lanes.double(0.0)); 2];
                for tangent in surface.local_normal.normalize().tangents() {
                    let there = uv_at(spot.point + tangent * step).at;
                    for (axis, gradient) in gradients.iter_mut().enumerate() {
                        // Across a seam, uv jumps by a whole number.
                        let change = there[axis] - uv.at[axis];
                        *gradient = *gradient + tangent * ((change - lanes.round(change)) / step);
                    }
                }
                Chart { uv, gradients }
            })
        })
    }

    /// The tangent, the bitangent and the normal, in the shape's own space. The first two run along `u` and towards `v`.
    #[inline(always)]
    pub(super) fn tangent_space<L: Device>(
        &self,
        [of_u, of_v]: [Point<L>; 2],
        surface: &SurfaceHit<L>,
    ) -> [Point<L>; 3] {
        let normal = surface.local_normal.normalize();
        let (given, handedness) = self.shapes.tangent(surface.placed.shape, &surface.spot);
        let along = of_v.cross(normal);
        let way = along.dot(of_u).sign();
        let (tangent, handedness) =
            given.length_squared().gt(0.0).select((given, handedness.sign()), (along * way, way));
        let tangent = (tangent - normal * tangent.dot(normal)).normalize_or(normal.tangents()[0]);
        [tangent, normal.cross(tangent) * handedness, normal]
    }
}
