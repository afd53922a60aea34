//! Lights that are no shapes. One with a size shows in mirrors, but not to the camera, and casts no shadow.

use super::sample::{Cap, LightSample};
use super::tree::Source;
use crate::tracer::bvh::REACH;
use crate::tracer::lanes::{Color, Double, Float, Lanes, Mask, Point, Ray, branch, record};
use crate::tracer::math::{Rgb, magnitude};
use crate::tracer::shapes::Span;
use glam::{DAffine3, DVec3};
use std::f32::consts::PI;

/// A light whose radius has a smaller squared sine than this is taken to have no size.
const POINT: f64 = 1e-14;

/// A light as a script holds it.
#[derive(Clone)]
pub enum Light {
    Point {
        position: DVec3,
        color: Rgb,
        falloff: bool,
        radius: f64,
        beam: Option<Box<Beam>>,
    },
    /// `sine` is that of the disc's radius.
    Sun {
        direction: DVec3,
        color: Rgb,
        sine: f64,
    },
}

/// A spot's cone: full within the inner cosine, and dark past the outer.
#[derive(Clone)]
pub struct Beam {
    pub axis: DVec3,
    pub cosines: [f64; 2],
}

impl Light {
    pub fn has_size(&self) -> bool {
        matches!(self, Self::Point { radius: size, .. } | Self::Sun { sine: size, .. } if *size > 0.0)
    }

    pub fn transformed(&self, transform: &DAffine3) -> Self {
        let mut light = self.clone();
        match &mut light {
            Self::Point { position, radius, beam, .. } => {
                *position = transform.transform_point3(*position);
                *radius *= transform.matrix3.determinant().abs().cbrt();
                beam.iter_mut().for_each(|beam| beam.axis = transform.transform_vector3(beam.axis).normalize());
            }
            Self::Sun { direction, .. } => *direction = transform.transform_vector3(*direction).normalize(),
        }
        light
    }

    /// A sun has no place.
    pub(super) fn source(&self) -> Option<Source> {
        let Self::Point { position, color, falloff, radius, .. } = *self else { return None };
        let source =
            Source { center: position, radius, power: color.element_sum().into(), falls_off: falloff, is_vague: false };
        (magnitude(position) + radius < REACH).then_some(source)
    }
}

record! {
    /// Any [`Light`], in one form.
    pub struct Luminaire {
        /// For a sun, the direction towards it, and the sine of its radius.
        pub position: Point<L>,
        pub radius: Double<L>,
        color: Color<L>,
        pub is_sun: Mask<L>,
        pub falls_off: Mask<L>,
        has_beam: Mask<L>,
        axis: Point<L>,
        /// The beam begins where the cosine is this far below 1, and its brightness rises this fast with the cosine.
        edge: Double<L>,
        sharpness: Double<L>,
    }
}

impl Luminaire {
    pub fn new(light: &Light) -> Self {
        let (position, radius, color, falls_off, beam) = match light {
            Light::Point { position, color, falloff, radius, beam } => {
                (*position, *radius, *color, *falloff, beam.as_deref())
            }
            Light::Sun { direction, color, sine } => (-*direction, *sine, *color, false, None),
        };
        let [inner, outer] = beam.map_or([0.0; 2], |beam| beam.cosines);
        Self {
            position: position.into(),
            radius: radius.into(),
            color: color.into(),
            is_sun: matches!(light, Light::Sun { .. }).into(),
            falls_off: falls_off.into(),
            has_beam: beam.is_some().into(),
            axis: beam.map_or(DVec3::Y, |beam| beam.axis).into(),
            edge: (1.0 - outer).into(),
            sharpness: (inner - outer).max(1e-15).recip().into(),
        }
    }
}

impl<L: Lanes> Luminaire<L> {
    #[inline(always)]
    pub fn has_size(&self) -> Mask<L> {
        self.radius.gt(0.0)
    }

    /// Whether what a medium scatters of it comes mostly from a small part of a ray.
    #[inline(always)]
    pub fn has_halo(&self) -> Mask<L> {
        self.falls_off | self.has_beam
    }

    /// The part of a range of a ray that lies in its beam. That of a wide beam is not convex, and is left whole.
    #[inline(always)]
    pub fn lit_part(&self, ray: &Ray<L>, range: Span<L>) -> Span<L> {
        let cosine = 1.0 - self.edge;
        branch!(self.has_beam & cosine.gt(0.01), range, {
            // Counting from abreast of the apex keeps the digits.
            let abreast = (self.position - ray.origin).dot(ray.direction);
            let offset = ray.at(abreast) - self.position;
            let (height, climb) = (offset.dot(self.axis), ray.direction.dot(self.axis));
            let a = climb.square() - cosine.square();
            let a = a.abs().max(1e-9).copysign(a);
            let discriminant =
                (height * climb).square() - a * (height.square() - cosine.square() * offset.length_squared());
            let middle = abreast - height * climb / a;
            let half = discriminant.safe_sqrt() / a.abs();
            // A ray that is steeper than the cone's wall stays in it on one side. Any other may cross the cone behind the apex.
            let endless = Span::whole_if(cosine.lanes().mask(true));
            let steep =
                climb.gt(0.0).select(Span { enter: middle + half, ..endless }, Span { exit: middle - half, ..endless });
            let half = height.gt(0.0).select(half, 0.0);
            let Span { enter, exit } = a.gt(0.0).select(steep, Span { enter: middle - half, exit: middle + half });
            Span { enter: enter.max(range.enter), exit: exit.min(range.exit) }
        })
    }

    /// As if it had no size; and the squared sine of its radius from there, which is 0 from inside it.
    #[inline(always)]
    fn middle(&self, point: Point<L>) -> (LightSample<L>, Double<L>) {
        let lanes = point.lanes();
        let sun = LightSample {
            direction: self.position,
            distance: lanes.double(f64::INFINITY),
            value: self.color,
            pdf: lanes.float(0.0),
        };
        branch!(!self.is_sun, (sun, self.radius.square()), {
            let offset = self.position - point;
            let distance = offset.length();
            let inverse = distance.recip();
            let direction = offset * inverse;
            let mut value = self.falls_off.select(self.color * inverse.square().narrow(), self.color);
            value = branch!(self.has_beam, value, {
                // The chord gives one less the cosine, and keeps the digits of a narrow beam.
                let inwards = ((self.edge - (direction + self.axis).length_squared() * 0.5) * self.sharpness)
                    .narrow()
                    .clamp(0.0, 1.0);
                value * (inwards.square() * (3.0 - 2.0 * inwards))
            });
            let sine = self.radius * inverse;
            (LightSample { direction, distance, value, ..sun }, sine.lt(1.0).select(sine.square(), 0.0))
        })
    }

    /// How the point of it that two numbers in [0, 1) pick reaches a place.
    #[inline(always)]
    pub fn sample(&self, point: Point<L>, u: [Float<L>; 2]) -> LightSample<L> {
        let (middle, sine_squared) = self.middle(point);
        branch!(sine_squared.ge(POINT), middle, {
            let cap = Cap::new(middle.direction, sine_squared);
            let (direction, to_ball) = cap.sample(u);
            let pdf = cap.pdf();
            let value = middle.value * (sine_squared.narrow() * PI * pdf).recip();
            LightSample { direction, distance: middle.distance * to_ball, value, pdf }
        })
    }

    /// The radiance that a ray finds in it before `far`, and the density of [`Self::sample`] for that direction.
    ///
    /// A beam, and the lack of falloff, make the radiance depend on the point that is lit. Where a ray has come through
    /// glass or off a mirror, the light sees that point `behind` the ray's origin.
    #[inline(always)]
    pub fn seen(&self, ray: &Ray<L>, behind: Double<L>, far: Double<L>) -> (Color<L>, Float<L>) {
        let (middle, sine_squared) = self.middle(ray.at(-behind));
        let zero = middle.pdf;
        // The test is loose, since the direction has the length of a 32-bit number. Most rays pass far from the light.
        let may_be_seen = ray.direction.cross(middle.direction).length_squared().le(sine_squared * 1.001);
        branch!(may_be_seen & sine_squared.ge(POINT), (Color::even(zero), zero), {
            let cap = Cap::new(middle.direction, sine_squared);
            let (is_within, to_ball) = cap.meets(ray.direction);
            let distance = middle.distance * to_ball - behind;
            let is_seen = is_within & distance.ge(0.0) & distance.le(far);
            (is_seen.select(middle.value * sine_squared.narrow().recip(), 0.0), is_seen.select(cap.pdf(), 0.0))
        })
    }
}
