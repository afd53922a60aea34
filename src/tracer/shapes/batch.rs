//! The [`Formulas`] of whichever shapes a batch of lanes has, by their ids.

use super::{
    Chart, Crossing, Device, Extent, Formulas, Patch, Rounded, Search, ShapeId, Shapes, Span, Spot, Uv, by_shape,
    with_shape,
};
use crate::tracer::lanes::{Double, Float, Mask, Point, Ray, Wide, Word, each_key, kernel};

impl Shapes {
    #[inline(always)]
    pub fn cross<L: Device>(&self, ids: Word<L>, search: &Search<L>) -> Crossing<L> {
        kernel!(ids.lanes(), {
            let mut crossing = Crossing::none(ids.lanes());
            by_shape!(self, ids, search.active, &mut crossing, |crossing, shape, active| {
                *crossing = active.select(shape.cross(&Search { active, ..*search }), *crossing);
            });
            crossing
        })
    }

    /// For one shape in all the lanes.
    #[inline(always)]
    pub fn span<L: Wide>(&self, id: ShapeId, ray: &Ray<L>) -> Option<Span<L>> {
        with_shape!(ray.origin.lanes(), self, id, |shape| shape.span(ray))
    }

    /// It is off for a shape that does not tell its inside this way.
    #[inline(always)]
    pub fn contains<L: Device>(&self, ids: Word<L>, point: Point<L>, active: Mask<L>) -> Mask<L> {
        let mut is_inside = ids.lanes().mask(false);
        by_shape!(self, ids, active, &mut is_inside, |is_inside, shape, active| {
            if let Some(contains) = Formulas::contains(shape, point, active) {
                *is_inside = *is_inside | active & contains;
            }
        });
        is_inside
    }

    /// Also gives the curved surfaces, and the lanes that may have one.
    #[inline(always)]
    pub fn patch<L: Device>(&self, ids: Word<L>, spot: &Spot<L>) -> (Patch<L>, Rounded<L>, Mask<L>) {
        let zero = Point::even(ids.lanes().double(0.0));
        let flat = Rounded { normal: zero, lifts: [zero; 2] };
        let mut found = (Patch { normal: spot.point, error: spot.point.x }, flat, ids.lanes().mask(false));
        by_shape!(self, ids, spot.active, &mut found, |found, shape, active| {
            let spot = Spot { active, ..*spot };
            found.0 = active.select(shape.patch(&spot), found.0);
            if let Some(own) = shape.rounded(&spot) {
                found.1 = active.select(own, found.1);
                found.2 = found.2 | active;
            }
        });
        found
    }

    /// A shape that lacks the second set of uv gives its first.
    #[inline(always)]
    pub fn uv<L: Device>(&self, ids: Word<L>, spot: &Spot<L>, set: usize) -> Uv<L> {
        kernel!(ids.lanes(), {
            let mut uv = Uv::new([spot.point.x; 2], [false; 2]);
            let mut left = spot.active;
            if set > 0 {
                let (chart, has_set) = self.chart(ids, spot, set);
                (uv, left) = (chart.uv, left & !has_set);
            }
            by_shape!(self, ids, left, &mut uv, |uv, shape, active| {
                *uv = active.select(shape.uv(&Spot { active, ..*spot }), *uv);
            });
            uv
        })
    }

    /// As [`Formulas::chart`].
    #[inline(always)]
    pub fn chart<L: Device>(&self, ids: Word<L>, spot: &Spot<L>, set: usize) -> (Chart<L>, Mask<L>) {
        kernel!(ids.lanes(), {
            let blank = Chart { uv: Uv::new([spot.point.x; 2], [false; 2]), gradients: [spot.point; 2] };
            let mut found = (blank, ids.lanes().mask(false));
            by_shape!(self, ids, spot.active, &mut found, |found, shape, active| {
                if let Some(own) = shape.chart(&Spot { active, ..*spot }, set) {
                    *found = active.select(own, *found);
                }
            });
            found
        })
    }

    /// As [`Formulas::tangent`].
    #[inline(always)]
    pub fn tangent<L: Device>(&self, ids: Word<L>, spot: &Spot<L>) -> (Point<L>, Double<L>) {
        let zero = ids.lanes().double(0.0);
        let mut tangent = (Point::even(zero), zero);
        by_shape!(self, ids, spot.active, &mut tangent, |tangent, shape, active| {
            if let Some(own) = shape.tangent(&Spot { active, ..*spot }) {
                *tangent = active.select(own, *tangent);
            }
        });
        tangent
    }

    #[inline(always)]
    pub fn anchor<L: Device>(&self, ids: Word<L>, spot: &Spot<L>) -> (Point<L>, Double<L>) {
        let mut anchor = (spot.point, ids.lanes().double(0.0));
        by_shape!(self, ids, spot.active, &mut anchor, |anchor, shape, active| {
            let (point, grain) = shape.anchor(&Spot { active, ..*spot });
            *anchor = active.select((point, ids.lanes().given(grain)), *anchor);
        });
        anchor
    }

    /// It is opaque white for a shape that is not painted.
    #[inline(always)]
    pub fn color<L: Device>(&self, ids: Word<L>, spot: &Spot<L>) -> (Point<L>, Double<L>) {
        let mut color = (Point::even(ids.lanes().double(1.0)), ids.lanes().double(1.0));
        by_shape!(self, ids, spot.active, &mut color, |color, shape, active| {
            if let Some(own) = shape.color(&Spot { active, ..*spot }) {
                *color = active.select(own, *color);
            }
        });
        color
    }

    /// A point and the normal there, for shapes that know their area. The normal is zero for a sample that is passed over.
    #[inline(always)]
    pub fn sample_area<L: Device>(&self, ids: Word<L>, u: [Float<L>; 2], active: Mask<L>) -> [Point<L>; 2] {
        let mut found = [Point::even(ids.lanes().double(0.0)); 2];
        by_shape!(self, ids, active, &mut found, |found, shape, active| {
            if let Some((point, part)) = shape.sample_area(u, active) {
                let active = active & part.ne(super::NO_PART);
                *found = active.select([point, shape.patch(&Spot { point, part, active }).normal], *found);
            }
        });
        found
    }

    /// The lanes of whose shapes something holds. Of a closed-form kind, it must hold for all or for none.
    #[inline(always)]
    pub fn lanes_where<L: Device>(
        &self,
        ids: Word<L>,
        active: Mask<L>,
        holds: impl Fn(&dyn Extent) -> bool,
    ) -> Mask<L> {
        let mut found = ids.lanes().mask(false);
        let holding = self.batches().filter(|batch| self.with_extent(ShapeId::of_batch(*batch), &holds));
        each_key!(ShapeId::batches(ids), active, holding, &mut found, |found, batch, alike| {
            if self.with_extent(ShapeId::of_batch(batch), &holds) {
                *found = *found | alike;
            }
        });
        found
    }
}
