//! The forms of a beacon, and how a direction towards one is drawn.

use crate::tracer::lanes::{Float, Lanes, One, Record, Vector, inlined, when};
use crate::tracer::sampling::on_sphere;
use glam::Vec3A;
use std::f32::consts::TAU;

#[derive(Clone, Copy)]
pub struct Beacon {
    pub center: Vec3A,
    /// Of the ball round it.
    pub radius: f32,
    /// A window or a patch of sun is flat. Seen from the side it fills little of its ball, so most scouts would miss it.
    pub pane: Option<Pane>,
    /// How many times as bright it looks as the rest of the surroundings.
    pub contrast: f32,
}

/// A parallelogram round a beacon's centre.
#[derive(Clone, Copy)]
pub struct Pane {
    /// From the centre to the middle of two of its sides.
    halves: [Vec3A; 2],
    /// A point's dot products with these say how many of each half lead to it.
    duals: [Vec3A; 2],
    normal: Vec3A,
    area: f32,
}

impl Pane {
    const NONE: Self = Self { halves: [Vec3A::ZERO; 2], duals: [Vec3A::ZERO; 2], normal: Vec3A::ZERO, area: 0.0 };
}

/// A beacon, as it is seen from some points.
#[derive(Clone, Copy)]
pub struct Sight<L: Lanes> {
    /// To its centre.
    offset: Vector<L>,
    axis: Vector<L>,
    /// Of the radius of its ball.
    sine: Float<L>,
    /// Its solid angle, as a share of a hemisphere. For a ball that is one less the cosine of its radius.
    size: Float<L>,
}

impl Beacon {
    /// No scout sets out for it.
    pub const DARK: Self = Self { center: Vec3A::splat(1e9), radius: 1.0, pane: None, contrast: 0.0 };

    pub fn ball(center: Vec3A, radius: f32) -> Self {
        Self { center, radius, pane: None, contrast: 1.0 }
    }

    pub fn flat(center: Vec3A, halves @ [across, up]: [Vec3A; 2]) -> Self {
        let product = across.cross(up);
        let duals = [up.cross(product), product.cross(across)].map(|dual| dual / product.length_squared());
        let pane = Pane { halves, duals, normal: product.normalize(), area: 4.0 * product.length() };
        Self { pane: Some(pane), ..Self::ball(center, (across + up).length().max((across - up).length())) }
    }

    pub fn scaled(&self, factor: f32) -> Self {
        match self.pane {
            Some(pane) => Self::flat(self.center, pane.halves.map(|half| half * factor)),
            None => Self::ball(self.center, self.radius * factor),
        }
    }

    #[inline(always)]
    pub fn seen_from<L: Lanes>(&self, position: Vector<L>) -> Sight<L> {
        let lanes = position.lanes();
        let offset = lanes.given(self.center) - position;
        let inverse = offset.length().recip();
        let axis = offset * inverse;
        // From within the ball, it is taken to fill nearly half of the view.
        let sine = (inverse * lanes.given(self.radius)).clamp(1e-3, 0.95);
        let size = self.by_form(
            sine,
            inlined!(|| sine.square() / (1.0 + (1.0 - sine.square()).sqrt())),
            inlined!(|pane: &Pane| {
                let area = lanes.given(pane.area);
                axis.dot(lanes.given(pane.normal)).abs() * area / (offset.length_squared() * TAU + area)
            }),
            lanes,
        );
        Sight { offset, axis, sine, size }
    }

    /// The light that it gives a matte surface, or with no normal a medium, if the rest of the surroundings give 1.
    #[inline(always)]
    pub fn worth<L: Lanes>(&self, sight: &Sight<L>, normal: Option<Vector<L>>) -> Float<L> {
        let cosine = match normal {
            Some(normal) => (sight.axis.dot(normal) + sight.sine * 0.25).max(0.0),
            // That is the mean of a surface's over all directions.
            None => sight.size.constant(0.25),
        };
        sight.size * cosine * cosine.lanes().given(2.0 * self.contrast)
    }

    /// Evenly over a ball's cone, or over a pane's area.
    #[inline(always)]
    pub fn sample<L: Lanes>(&self, sight: &Sight<L>, [u, v]: [Float<L>; 2]) -> Vector<L> {
        let lanes = u.lanes();
        let towards_ball = inlined!(|| {
            let drop = sight.size * u;
            sight.axis.about(on_sphere(1.0 - drop, (drop * (2.0 - drop)).sqrt(), v))
        });
        let towards_pane = inlined!(|pane: &Pane| {
            let across = lanes.given(pane.halves[0]) * (2.0 * u - 1.0);
            let up = lanes.given(pane.halves[1]) * (2.0 * v - 1.0);
            (sight.offset + across + up).normalize()
        });
        self.by_form(sight.axis, towards_ball, towards_pane, lanes)
    }

    #[inline(always)]
    pub fn pdf<L: Lanes>(&self, sight: &Sight<L>, direction: Vector<L>) -> Float<L> {
        let lanes = direction.lanes();
        let of_ball = inlined!(|| {
            let is_within = (direction - sight.axis).length_squared().le(sight.size * 2.0);
            is_within.select((sight.size * TAU).recip(), 0.0)
        });
        let of_pane = inlined!(|pane: &Pane| {
            let normal = lanes.given(pane.normal);
            let slant = direction.dot(normal);
            let distance = sight.offset.dot(normal) / slant;
            let point = direction * distance - sight.offset;
            let across = point.dot(lanes.given(pane.duals[0])).abs();
            let up = point.dot(lanes.given(pane.duals[1])).abs();
            let is_within = distance.gt(0.0) & across.le(1.0) & up.le(1.0);
            is_within.select(distance.square() / (slant.abs().max(1e-9) * lanes.given(pane.area)), 0.0)
        });
        self.by_form(sight.size, of_ball, of_pane, lanes)
    }

    /// What holds for a ball or for a pane, whichever it is. A shader has both, since its form changes with the view.
    /// `result` may be anything.
    #[inline(always)]
    fn by_form<L: Lanes, R: Record<L>>(
        &self,
        mut result: R,
        of_ball: impl Fn() -> R,
        of_pane: impl Fn(&Pane) -> R,
        lanes: L,
    ) -> R {
        let is_ball = lanes.given(self.pane.is_none());
        when!(is_ball, &mut result, |result| *result = of_ball());
        when!(!is_ball, &mut result, |result| *result = of_pane(self.pane.as_ref().unwrap_or(&Pane::NONE)));
        result
    }

    /// [`Self::pdf`] for one ray.
    #[inline]
    pub fn density(&self, origin: Vec3A, direction: Vec3A) -> f32 {
        self.pdf::<One>(&self.seen_from(origin.into()), direction.into()).get()
    }
}
