//! How a lamp reaches a point, if nothing is in the way.

use crate::math::wide::{Colors, Doubles, Floats, Mask, Points, Triple, widen, widen_mask};
use crate::math::{Rgb, sampling};
use fearless_simd::prelude::*;
use glam::{DVec3, Vec2};
use std::f64::consts::TAU;

/// The least share of the way to a ball's centre at which it begins. A sun that fills half of the sky is still endlessly far.
const NEAREST: f64 = 1e-100;

#[derive(Clone, Copy)]
pub struct Reach {
    /// Towards the light.
    pub direction: DVec3,
    pub distance: f64,
    /// What a white matte surface that faces that way shows: the radiance, divided by pi and by `pdf`.
    pub value: Rgb,
    /// The density with which the direction was drawn. It is 0 for a light with no size.
    pub pdf: f32,
}

impl Reach {
    pub const NONE: Self = Self { direction: DVec3::Y, distance: 0.0, value: Rgb::ZERO, pdf: 0.0 };
}

/// A [`Reach`] for each of eight points.
#[derive(Clone, Copy)]
pub struct Reaches<S: Simd> {
    pub direction: Points<S>,
    pub distance: Doubles<S>,
    pub value: Colors<S>,
    pub pdf: Floats<S>,
}

impl<S: Simd> Reaches<S> {
    #[inline(always)]
    pub fn splat(simd: S, reach: &Reach) -> Self {
        Self {
            direction: Points::splat(simd, reach.direction),
            distance: Doubles::splat(simd, reach.distance),
            value: Colors::splat(simd, reach.value),
            pdf: Floats::splat(simd, reach.pdf),
        }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Reach {
        Reach {
            direction: self.direction.lane(lane),
            distance: self.distance[lane],
            value: self.value.lane(lane),
            pdf: self.pdf[lane],
        }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, reach: &Reach) {
        self.direction.set(lane, reach.direction);
        self.value.set(lane, reach.value);
        (self.distance[lane], self.pdf[lane]) = (reach.distance, reach.pdf);
    }

    /// Itself where the mask is on, and elsewhere `other`.
    #[inline(always)]
    pub fn or(self, other: Self, unless: Mask<S>) -> Self {
        Self {
            direction: self.direction.or(other.direction, widen_mask(unless)),
            distance: widen_mask(unless).select(self.distance, other.distance),
            value: self.value.or(other.value, unless),
            pdf: unless.select(self.pdf, other.pdf),
        }
    }

    /// Takes reaches to the middle of a ball, whose radius has this squared sine, to points that are spread evenly over
    /// its solid angle. The value stays as it is.
    #[inline(always)]
    pub fn spread(self, sine_squared: Doubles<S>, [u, turn]: [Floats<S>; 2]) -> Self {
        let depth = sine_squared / (1.0 + (1.0 - sine_squared).max(0.0).sqrt());
        let (drop, [x, y]) = (depth * widen(u), sampling::circle(turn));
        let (level_squared, (x, y)) = (drop * (2.0 - drop), (widen(x), widen(y)));
        // The circle is good to six digits, which would let a direction pass the ball by.
        let level = level_squared.sqrt() * (1.5 - 0.5 * (x * x + y * y));
        Self {
            direction: self.direction.about(Triple { x: x * level, y: y * level, z: 1.0 - drop }),
            distance: self.distance * (1.0 - drop - (sine_squared - level_squared).max(0.0).sqrt()).max(NEAREST),
            pdf: crate::math::wide::narrow(depth * TAU).recip(),
            ..self
        }
    }
}

/// The directions in which a ball or a disc is seen.
pub struct Cap {
    axis: DVec3,
    sine_squared: f64,
    /// One less the cosine of its radius.
    depth: f64,
}

impl Cap {
    #[inline]
    pub fn new(axis: DVec3, sine_squared: f64) -> Self {
        Self { axis, sine_squared, depth: sine_squared / (1.0 + (1.0 - sine_squared).max(0.0).sqrt()) }
    }

    #[inline]
    pub fn pdf(&self) -> f64 {
        (TAU * self.depth).recip()
    }

    #[inline]
    pub fn sample(&self, u: Vec2) -> DVec3 {
        let (drop, (across, up)) = (self.depth * f64::from(u.x), self.axis.any_orthonormal_pair());
        let turned = Vec2::from(sampling::circle(u.y)).as_dvec2() * (drop * (2.0 - drop)).sqrt();
        across * turned.x + up * turned.y + self.axis * (1.0 - drop)
    }

    pub(super) fn holds(&self, direction: DVec3) -> bool {
        direction.normalize().distance_squared(self.axis) <= 2.0 * self.depth
    }

    /// How far along `direction` the ball begins, if its centre is one unit away.
    #[inline]
    pub(super) fn to_ball(&self, direction: DVec3) -> f64 {
        let half_chord = (self.sine_squared - direction.cross(self.axis).length_squared()).max(0.0).sqrt();
        (direction.dot(self.axis) - half_chord).max(NEAREST)
    }
}
