//! From a hit to the surface there, in the world.

use super::hit::tie;
use super::links::Placed;
use super::{Hit, Parts};
use crate::tracer::lanes::{Double, Lanes, Mask, Point, Ray, Vector, Word, kernel};
use crate::tracer::shapes::{Device, Patch, Rounded, Spot};

/// Where a batch of rays has landed. It takes kilobytes, so one is filled in place for batch after batch.
#[derive(Clone, Copy)]
pub struct SurfaceHit<L: Lanes> {
    /// From the start of the ray or, for one that has only come through gaps, from the camera.
    pub distance: Double<L>,
    pub position: Point<L>,
    /// Outward, of length 1.
    pub normal: Point<L>,
    /// How far `position` may be from the true surface.
    pub error: Double<L>,
    /// The outward normal that light is worked out with.
    pub shading: Vector<L>,
    /// Where that is not the true one.
    pub is_bent: Mask<L>,
    /// On facets that stand for a curve: from `position` to where a shadow ray starts.
    pub lift: Option<Point<L>>,
    pub(super) placed: Placed<L>,
    pub(super) spot: Spot<L>,
    /// The shading normal in the shape's own space, of any length.
    pub(super) local_normal: Point<L>,
}

impl<L: Lanes> SurfaceHit<L> {
    #[inline(always)]
    pub fn blank(lanes: L) -> Self {
        let zero = Point::even(lanes.double(0.0));
        Self {
            distance: zero.x,
            position: zero,
            normal: zero,
            error: zero.x,
            shading: zero.narrow(),
            is_bent: lanes.mask(false),
            lift: None,
            placed: Placed::blank(lanes),
            spot: Spot { point: zero, part: lanes.word(0), active: lanes.mask(false) },
            local_normal: zero,
        }
    }

    /// Which of all the placed shapes and solids it is on. A later one has a higher number.
    #[inline(always)]
    pub fn owner(&self) -> Word<L> {
        self.placed.owner
    }

    /// Its [`crate::tracer::shapes::ShapeId`].
    #[inline(always)]
    pub fn shape(&self) -> Word<L> {
        self.placed.shape
    }

    /// Just clear of the surface, on the side that a direction leads to.
    #[inline(always)]
    pub fn clear_towards(&self, direction: Point<L>) -> Point<L> {
        self.position + self.normal * self.error.copysign(direction.dot(self.normal))
    }
}

impl<L: Lanes> Placed<L> {
    /// Takes a normal from the shape's own space into the world, and leaves it at any length.
    #[inline(always)]
    pub(super) fn normal_in_world(&self, normal: Point<L>) -> Point<L> {
        match self.way_in() {
            Some((to_local, is_moved)) => is_moved.select(to_local.normal_back(normal), normal),
            None => normal,
        }
    }

    #[inline(always)]
    pub(super) fn vector_in_shape(&self, vector: Point<L>) -> Point<L> {
        match self.way_in() {
            Some((to_local, is_moved)) => is_moved.select(to_local.vector(vector), vector),
            None => vector,
        }
    }

    #[inline(always)]
    pub(super) fn vector_in_world(&self, vector: Point<L>) -> Point<L> {
        match self.way_in() {
            Some((to_local, is_moved)) => is_moved.select(to_local.vector_back(vector), vector),
            None => vector,
        }
    }
}

impl Parts {
    /// Fills `surface` in for the active lanes' hits.
    #[inline(always)]
    pub fn find_surface<L: Device>(&self, surface: &mut SurfaceHit<L>, ray: &Ray<L>, hit: &Hit<L>, active: Mask<L>) {
        let lanes = active.lanes();
        kernel!(lanes, {
            self.place(&mut surface.placed, hit, active);
            surface.distance = hit.t;
            surface.position = ray.at(hit.t);
            surface.spot = Spot { point: surface.position, part: hit.shape_part(), active };
            if let Some((to_local, is_moved)) = surface.placed.way_in() {
                surface.spot.point = is_moved.select(to_local.point(surface.position), surface.position);
            }
            let (mut patch, rounded, is_rounded) = self.shapes.patch(surface.placed.shape, &surface.spot);
            let is_flipped = hit.part.has(Hit::FLIPPED);
            patch.normal = is_flipped.select(-patch.normal, patch.normal);
            surface.local_normal = patch.normal;

            if let Some((to_local, is_moved)) = surface.placed.way_in() {
                let normal = to_local.normal_back(patch.normal);
                let stretch = normal.length().recip();
                let error = (patch.error + surface.spot.point.magnitude() * L::ROUNDING) * stretch;
                patch = is_moved.select(Patch { normal: normal * stretch, error }, patch);
            }
            let along_ray = hit.part.has(Hit::TIED).select(lanes.double(L::ROUNDING + 2.0 * tie::<L>()), L::ROUNDING);
            surface.normal = patch.normal;
            surface.error = patch.error + hit.margin.widen() + ray.origin.magnitude() * L::ROUNDING + hit.t * along_ray;
            surface.shading = patch.normal.narrow();
            surface.is_bent = lanes.mask(false);
            surface.lift = None;
            if is_rounded.may_be_any() {
                kernel!(lanes, surface.round(&rounded, ray, is_flipped));
            }
        })
    }
}

impl<L: Lanes> SurfaceHit<L> {
    /// Gives facets the normal and the lift of the curved surface that they stand for.
    #[inline(always)]
    fn round(&mut self, rounded: &Rounded<L>, ray: &Ray<L>, is_flipped: Mask<L>) {
        let local_normal = is_flipped.select(-rounded.normal, rounded.normal);
        let normal = self.placed.normal_in_world(local_normal);
        self.is_bent = self.spot.active & normal.dot(self.normal).gt(0.0);
        self.shading = self.is_bent.select(normal.normalize().narrow(), self.shading);
        self.local_normal = self.is_bent.select(local_normal, self.local_normal);
        let is_within = ray.direction.dot(self.normal).gt(0.0) ^ is_flipped;
        let lift = self.placed.vector_in_world(is_within.select(rounded.lifts[1], rounded.lifts[0]));
        self.lift = Some(self.is_bent.select(lift, 0.0));
    }
}
