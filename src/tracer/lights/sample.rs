//! How a lamp reaches a point, if nothing is in the way.

use crate::tracer::lanes::{Color, Double, Float, Lanes, Mask, Point, Vec3, Vector, record};
use crate::tracer::sampling::unit_circle;
use std::f64::consts::TAU;

/// The least share of the way to a ball's centre at which it begins. A sun that fills half of the sky is still endlessly far.
const NEAREST: f64 = 1e-30;

record! {
    /// A point that is being lit. Its normal is zero if it takes light from both sides.
    pub struct Site {
        pub position: Point<L>,
        pub normal: Vector<L>,
    }

    pub struct LightSample {
        /// Towards the light.
        pub direction: Point<L>,
        pub distance: Double<L>,
        /// What a white matte surface that faces that way shows: the radiance, divided by pi and by `pdf`.
        pub value: Color<L>,
        /// The density with which the direction was drawn. It is 0 for a light with no size.
        pub pdf: Float<L>,
    }
}

impl<L: Lanes> LightSample<L> {
    #[inline(always)]
    pub fn none(lanes: L) -> Self {
        let zero = lanes.float(0.0);
        Self {
            direction: Point::splat(lanes, glam::DVec3::Y),
            distance: zero.widen(),
            value: Color::even(zero),
            pdf: zero,
        }
    }
}

/// The directions in which a ball or a disc is seen.
pub(super) struct Cap<L: Lanes> {
    axis: Point<L>,
    /// Of its radius.
    sine_squared: Double<L>,
    /// One less the cosine of its radius.
    depth: Double<L>,
}

impl<L: Lanes> Cap<L> {
    #[inline(always)]
    pub fn new(axis: Point<L>, sine_squared: Double<L>) -> Self {
        Self { axis, sine_squared, depth: sine_squared / (1.0 + (1.0 - sine_squared).safe_sqrt()) }
    }

    #[inline(always)]
    pub fn pdf(&self) -> Float<L> {
        (self.depth * TAU).narrow().recip()
    }

    /// A direction, evenly over the cap. And how far along it the ball begins, if its centre is one unit away.
    #[inline(always)]
    pub fn sample(&self, [u, turn]: [Float<L>; 2]) -> (Point<L>, Double<L>) {
        let drop = self.depth * u.widen();
        let level_squared = drop * (2.0 - drop);
        let level = level_squared.sqrt();
        let [x, y] = unit_circle(turn);
        (self.axis.about(Vec3::new(x * level, y * level, 1.0 - drop)), self.to_ball(1.0 - drop, level_squared))
    }

    /// Whether a direction lies in it, and how far along that the ball begins.
    #[inline(always)]
    pub fn meets(&self, direction: Point<L>) -> (Mask<L>, Double<L>) {
        let direction = direction.normalize();
        let is_within = (direction - self.axis).length_squared().le(self.depth * 2.0);
        (is_within, self.to_ball(direction.dot(self.axis), direction.cross(self.axis).length_squared()))
    }

    #[inline(always)]
    fn to_ball(&self, cosine: Double<L>, sine_squared: Double<L>) -> Double<L> {
        (cosine - (self.sine_squared - sine_squared).safe_sqrt()).max(NEAREST)
    }
}
