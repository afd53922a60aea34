//! Lights that are no shapes. One with a size shows in mirrors, but not to the camera, and casts no shadow.

use crate::math::{Ray, Rgb, sampling};
use glam::{DAffine3, DVec3, Vec2};
use std::f64::consts::{PI, TAU};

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

/// How a light reaches a point, if nothing is in the way.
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

/// The directions in which a ball or a disc is seen.
pub struct Cap {
    axis: DVec3,
    /// One less the cosine of its radius.
    depth: f64,
}

impl Cap {
    #[inline]
    pub fn new(axis: DVec3, sine_squared: f64) -> Self {
        Self { axis, depth: sine_squared / (1.0 + (1.0 - sine_squared).max(0.0).sqrt()) }
    }

    #[inline]
    pub fn pdf(&self) -> f64 {
        self.solid_angle().recip()
    }

    #[inline]
    pub fn solid_angle(&self) -> f64 {
        TAU * self.depth
    }

    #[inline]
    pub fn sample(&self, u: Vec2) -> DVec3 {
        let (drop, (across, up)) = (self.depth * f64::from(u.x), self.axis.any_orthonormal_pair());
        let turned = sampling::circle(u.y).as_dvec2() * (drop * (2.0 - drop)).sqrt();
        across * turned.x + up * turned.y + self.axis * (1.0 - drop)
    }

    fn holds(&self, direction: DVec3) -> bool {
        direction.normalize().distance_squared(self.axis) <= 2.0 * self.depth
    }
}

impl Light {
    /// As if it had no size; and the squared sine of its radius from there, which is 0 from inside it.
    #[inline(always)]
    fn middle(&self, point: DVec3) -> (Reach, f64) {
        match self {
            Self::Point { position, color, falloff, radius, beam } => {
                let distance = position.distance(point);
                let (direction, sine) = ((*position - point) * distance.recip(), radius * distance.recip());
                let mut value = if *falloff { *color / (distance * distance) as f32 } else { *color };
                if let Some(Beam { axis, cosines: [inner, outer] }) = beam.as_deref() {
                    let t = ((-direction.dot(*axis) - outer) / (inner - outer).max(1e-15)).clamp(0.0, 1.0);
                    value *= (t * t * (3.0 - 2.0 * t)) as f32;
                }
                (Reach { direction, distance, value, pdf: 0.0 }, if sine < 1.0 { sine * sine } else { 0.0 })
            }
            Self::Sun { direction, color, sine } => {
                (Reach { direction: -*direction, distance: f64::INFINITY, value: *color, pdf: 0.0 }, sine * sine)
            }
        }
    }

    #[inline]
    pub fn has_size(&self) -> bool {
        matches!(self, Self::Point { radius: size, .. } | Self::Sun { sine: size, .. } if *size > 0.0)
    }

    #[inline(always)]
    pub fn reach(&self, point: DVec3, u: Vec2) -> Reach {
        let (middle, sine_squared) = self.middle(point);
        if sine_squared < 1e-14 {
            return middle;
        }
        let cap = Cap::new(middle.direction, sine_squared);
        let (direction, pdf) = (cap.sample(u), cap.pdf());
        let distance = middle.distance * to_ball(direction, middle.direction, sine_squared);
        Reach { direction, distance, value: middle.value / (sine_squared * PI * pdf) as f32, pdf: pdf as f32 }
    }

    /// The radiance that a ray finds in it before `far`, and the density of [`Self::reach`] for that direction.
    pub fn seen(&self, ray: &Ray, far: f64) -> Option<(Rgb, f32)> {
        let (middle, sine_squared) = self.middle(ray.origin);
        let cap = Cap::new(middle.direction, sine_squared);
        let is_seen = sine_squared >= 1e-14
            && cap.holds(ray.direction)
            && middle.distance * to_ball(ray.direction, middle.direction, sine_squared) <= far;
        is_seen.then(|| (middle.value / sine_squared as f32, cap.pdf() as f32))
    }

    pub fn transformed(&self, transform: &DAffine3) -> Self {
        let mut light = self.clone();
        match &mut light {
            Self::Point { position, radius, beam, .. } => {
                (*position, *radius) =
                    (transform.transform_point3(*position), *radius * transform.matrix3.determinant().abs().cbrt());
                beam.iter_mut().for_each(|beam| beam.axis = transform.transform_vector3(beam.axis).normalize());
            }
            Self::Sun { direction, .. } => *direction = transform.transform_vector3(*direction).normalize(),
        }
        light
    }
}

/// How far along `direction` a ball begins whose centre is at `axis`, one unit away.
#[inline]
pub fn to_ball(direction: DVec3, axis: DVec3, sine_squared: f64) -> f64 {
    direction.dot(axis) - (sine_squared - direction.cross(axis).length_squared()).max(0.0).sqrt()
}
