//! A distance field among the other shapes. Its own search is in [`super::sdf`].

use super::sdf::Query;
use super::{Crossing, Extent, Formulas, Marches, Patch, Sdf, Search, Spot, Uv, mapping};
use crate::tracer::lanes::{MOST_LANES, Mask, Point, Wide, kernel};
use crate::tracer::math::{Bounds, Ray, magnitude};
use arrayvec::ArrayVec;
use glam::{DAffine3, DVec3};

impl<L: Wide> Marches for L {
    #[inline(always)]
    fn cross(sdf: &Sdf, search: &Search<L>) -> Crossing<L> {
        kernel!(search.active.lanes(), {
            let lanes = search.active.lanes();
            let origins = search.ray.origin.to_array();
            let directions = search.ray.direction.to_array();
            let near = search.near.to_array();
            let far = search.far.to_array();
            let query = |lane: usize| Query {
                ray: Ray::new(origins[lane], directions[lane]),
                near: near[lane],
                far: far[lane],
            };
            let queries: ArrayVec<Query, MOST_LANES> = search.active.each().map(query).collect();
            let mut found = [None; MOST_LANES];
            sdf.cross_all(&queries, !search.any_will_do, &mut found[..queries.len()]);

            let mut distances = [f64::INFINITY; MOST_LANES];
            let mut parts = [0; MOST_LANES];
            for (lane, crossing) in search.active.each().zip(found) {
                (distances[lane], parts[lane]) = crossing.unwrap_or((f64::INFINITY, 0));
            }
            Crossing { t: lanes.load_doubles(&distances), part: lanes.load_words(&parts) }
        })
    }

    #[inline(always)]
    fn contains(sdf: &Sdf, point: Point<L>, active: Mask<L>) -> Mask<L> {
        let points = point.to_array();
        let inside = active.each().filter(|lane| sdf.contains(points[*lane]));
        active.lanes().mask_of(inside.fold(0, |bits, lane| bits | 1 << lane))
    }

    #[inline(always)]
    fn patch(sdf: &Sdf, spot: &Spot<L>) -> Patch<L> {
        let lanes = spot.active.lanes();
        let points = spot.point.to_array();
        let parts = spot.part.to_array();
        let places: ArrayVec<_, MOST_LANES> = spot.active.each().map(|lane| (points[lane], parts[lane])).collect();
        let mut found = [(DVec3::Y, 0.0); MOST_LANES];
        sdf.normals(&places, &mut found[..places.len()]);

        let mut normals = [DVec3::Y; MOST_LANES];
        let mut errors = [0.0; MOST_LANES];
        for (lane, patch) in spot.active.each().zip(found) {
            (normals[lane], errors[lane]) = patch;
        }
        Patch { normal: Point::from_array(lanes, &normals), error: lanes.load_doubles(&errors) }
    }
}

impl<L: Marches> Formulas<L> for Sdf {
    #[inline(always)]
    fn cross(&self, search: &Search<L>) -> Crossing<L> {
        L::cross(self, search)
    }

    #[inline(always)]
    fn contains(&self, point: Point<L>, active: Mask<L>) -> Option<Mask<L>> {
        Some(L::contains(self, point, active))
    }

    #[inline(always)]
    fn patch(&self, spot: &Spot<L>) -> Patch<L> {
        L::patch(self, spot)
    }

    #[inline(always)]
    fn uv(&self, spot: &Spot<L>) -> Uv<L> {
        let bounds = Sdf::bounds(self);
        if bounds.is_finite() {
            Uv::new(mapping::globe(spot.point - spot.active.lanes().given(bounds.center())), [false, true])
        } else {
            Uv::new([spot.point.x, -spot.point.z], [false; 2])
        }
    }
}

impl Extent for Sdf {
    fn bounds(&self) -> Bounds {
        Sdf::bounds(self)
    }

    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        Sdf::bounds(self).transformed(transform)
    }

    fn finest(&self) -> f64 {
        if self.may_scatter() { 0.0 } else { self.width() }
    }

    /// A root is found to about this share of the solid's size.
    fn grain(&self) -> f64 {
        let bounds = Sdf::bounds(self);
        1e-8 * if bounds.is_finite() { magnitude(bounds.size()) } else { 1.0 }
    }
}
