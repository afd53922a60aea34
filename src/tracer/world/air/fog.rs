//! Fog that is even up to a level, and thins exponentially above it. Its depth and the inverse of that are closed forms.

use super::flight::{Collision, Dice, Flight, Tracking, depth_of, opacity_of};
use super::{FARTHEST, Passage};
use crate::tracer::lanes::series::{exp2, log2};
use crate::tracer::lanes::{Double, Float, Lanes, Mask, Point, Ray, kernel, record};
use crate::tracer::materials::Phase;
use crate::tracer::math::Rgb;
use crate::tracer::shapes::Span;
use crate::tracer::world::NONE;
use std::f32::consts::{LN_2, LOG2_E};

/// Over a stretch that rises by less than this share of the height, collisions are spread evenly.
const LEVEL: f32 = 0.003;

record! {
    pub struct Fog {
        /// At the level and below.
        density: Float<L>,
        level: Double<L>,
        /// The inverse of the height over which it thins by e.
        thinning: Float<L>,
        pub(super) phase: Phase<L>,
    }
}

impl Fog {
    /// A ray keeps 1/e after `distance`.
    pub fn new(distance: f64, level: f64, height: f64, color: Rgb, forward: f32) -> Self {
        let inverse = |length: f64| (length.recip().clamp(1e-18, 1e18) as f32).into();
        let phase = Phase::of(color.min(Rgb::ONE).into(), forward.into());
        Self { density: inverse(distance), level: level.into(), thinning: inverse(height), phase }
    }

    pub fn raised(self, by: f64) -> Self {
        Self { level: self.level + by, ..self }
    }
}

impl<L: Lanes> Fog<L> {
    #[inline(always)]
    pub(super) fn density_at(&self, point: Point<L>) -> Float<L> {
        self.density_above(point.y - self.level)
    }

    #[inline(always)]
    fn density_above(&self, height: Double<L>) -> Float<L> {
        self.density * exp2(height.max(0.0).narrow() * self.thinning * -LOG2_E)
    }

    /// The share of light that it leaves along a ray.
    #[inline(always)]
    pub fn transmittance(&self, ray: &Ray<L>, far: Double<L>, active: Mask<L>) -> Float<L> {
        let lanes = active.lanes();
        kernel!(lanes, {
            let mut flight = Flight::new(Dice::new([lanes.float(0.0); 2]));
            let tracking = Tracking { wants_collision: false, is_analog: lanes.mask(false), is_fine: false };
            self.cross(&mut flight, &Passage::of_shadow(*ray, far, lanes.word(NONE)), tracking, active);
            flight.transmittance
        })
    }

    #[inline(always)]
    pub(super) fn cross(&self, flight: &mut Flight<L>, passage: &Passage<L>, tracking: Tracking<L>, active: Mask<L>) {
        let Passage { ray, range, .. } = passage;
        let far = range.exit.min(FARTHEST);
        let height = ray.origin.y - self.level;
        let slope = ray.direction.y.abs().max(1e-18).copysign(ray.direction.y);
        let rises = slope.gt(0.0);
        // The ray is cut where it passes the level, into an even stretch and a thin one.
        let cut = (-height / slope).clamp(0.0, far);
        let [even_length, thin_length] = rises.select([cut, far - cut], [far - cut, cut]);
        let even_depth = self.density * even_length.narrow();
        let densest = self.density_above(height + slope * cut);
        let rate = slope.abs().narrow() * self.thinning;
        let climb = rate * thin_length.narrow();
        let is_level = climb.lt(LEVEL);
        let thin_depth =
            densest * is_level.select(thin_length.narrow() * (1.0 - climb * 0.5), opacity_of(climb) / rate);

        flight.note_extent(Span { enter: far.constant(0.0), exit: far }, active);
        flight.add_depth(
            even_depth + thin_depth,
            tracking,
            active,
            #[inline(always)]
            |depth| {
                let first_depth = rises.select(even_depth, thin_depth);
                let is_in_first = depth.lt(first_depth);
                let depth = is_in_first.select(depth, depth - first_depth);
                let share = depth * rate / densest.max(1e-30);
                let upwards = depth_of(share) / rate;
                let downwards = thin_length.narrow() + log2((exp2(climb * -LOG2_E) + share).max(1e-30)) * LN_2 / rate;
                let in_thin = is_level.select(depth / densest.max(1e-30), rises.select(upwards, downwards));
                let way = (is_in_first ^ rises).select(in_thin, depth / self.density).widen();
                let t = is_in_first.select(way, cut + way).clamp(0.0, far);
                Collision { t, volume: t.lanes().word(NONE), density: self.density_above(height + slope * t) }
            },
        );
    }
}
