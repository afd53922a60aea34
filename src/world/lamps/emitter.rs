//! An emissive shape, as a light to be sampled.

use super::spherical;
use super::tree::{Site, Sites, Source};
use crate::bvh::REACH;
use crate::geometry::{Shape, Sheet};
use crate::math::wide::{self, Colors, Doubles, Floats, LANES, Mask, Points, narrow, narrow_mask, widen};
use crate::math::{Ray, Rgb, magnitude, sampling};
use crate::shading::{Cap, Finish, Material, Reach, Reaches};
use crate::world::{Body, Object};
use fearless_simd::prelude::*;
use glam::{DAffine3, DVec2, DVec3, Vec2};
use std::f32::consts::FRAC_1_PI;
use std::f64::consts::PI;

pub struct Emitter {
    pub order: u32,
    /// In world space.
    object: Object,
    form: Form,
    /// What its front and its back show, if that is the same all over.
    even: Option<[Rgb; 2]>,
    /// A ball round it.
    center: DVec3,
    radius: f64,
    power: f64,
}

enum Form {
    /// By the solid angle of the ball round it; from inside that, by the cosine.
    Round {
        is_ball: bool,
    },
    /// A flat quad or a triangle: by solid angle from near, and by area from afar, where that is as good.
    Flat(Box<Flat>),
    Sheet(Box<(Sheet, DAffine3)>),
}

struct Flat {
    corners: [DVec3; 4],
    normal: DVec3,
    /// Of the triangles 0-1-2 and 0-2-3.
    areas: [f64; 2],
    is_parallelogram: bool,
}

impl Flat {
    fn new(corners @ [a, b, c, d]: [DVec3; 4]) -> Option<Self> {
        let (first, second) = ((b - a).cross(c - a), (c - a).cross(d - a));
        let (normal, areas) = ((first + second).try_normalize()?, [first.length() / 2.0, second.length() / 2.0]);
        let is_flat = first.length() + second.length() <= (first + second).length() * (1.0 + 1e-14);
        is_flat.then(|| Self {
            corners,
            normal,
            areas,
            is_parallelogram: (a + c).distance(b + d) < a.distance(c) * 1e-10,
        })
    }

    /// Its halves as seen from a point, and their solid angles.
    fn seen_from(&self, point: DVec3) -> ([[DVec3; 3]; 2], [f64; 2]) {
        let [a, b, c, d] = self.corners.map(|corner| (corner - point).normalize_or_zero());
        ([[a, b, c], [a, c, d]], [[a, b, c], [a, c, d]].map(spherical::solid_angle))
    }

    #[inline]
    fn point_at(&self, u: DVec2) -> DVec3 {
        let [a, b, c, d] = self.corners;
        if self.is_parallelogram {
            return a + (b - a) * u.x + (d - a) * u.y;
        }
        let (half, rest) = sampling::pick(&[self.areas[0], self.areas[0] + self.areas[1]], u.y);
        a + (if half == 0 { b.lerp(c, rest) } else { c.lerp(d, rest) } - a) * u.x.sqrt()
    }
}

impl Emitter {
    pub(super) fn new(object: Object, brightness: f32) -> Self {
        let (bounds, to_world) =
            (object.bounds(), object.to_local.as_ref().map_or(DAffine3::IDENTITY, |to_local| to_local.inverse()));
        let shape = if let Body::Shape(shape) = &object.body { Some(shape) } else { None };
        let (mut center, mut radius) = (bounds.center(), bounds.size().length() / 2.0);
        let mut area = 2.0 * radius * radius;
        let baked = shape.and_then(|shape| shape.baked(&to_world));
        let flat = match &baked {
            Some(Shape::Quad(quad)) => Flat::new(quad.corners),
            Some(Shape::Triangle(triangle)) => Flat::new([0, 1, 2, 2].map(|corner| triangle.corners[corner])),
            _ => None,
        };
        let form = if let Some(Shape::Sphere(ball)) = baked {
            (center, radius, area) = (ball.center, ball.radius, 4.0 * PI * ball.radius * ball.radius);
            Form::Round { is_ball: true }
        } else if let Some(flat) = flat {
            area = 2.0 * (flat.areas[0] + flat.areas[1]);
            Form::Flat(Box::new(flat))
        } else if let Some(sheet) = shape.and_then(Sheet::new) {
            area = sheet.area() * to_world.matrix3.determinant().abs().cbrt().powi(2);
            Form::Sheet(Box::new((sheet, to_world)))
        } else {
            Form::Round { is_ball: false }
        };
        let even = object
            .material
            .as_ref()
            .filter(|material| shape.is_some() && !matches!(material, Material::Pattern(_)))
            .map(|material| [true, false].map(|is_front| material.finish().glow(is_front)));
        Self {
            order: object.order,
            object,
            form,
            even,
            center,
            radius,
            power: f64::from(brightness) * area / (4.0 * PI),
        }
    }

    pub(super) fn source(&self) -> Option<Source> {
        (magnitude(self.center) + self.radius < REACH).then_some(Source {
            center: self.center,
            radius: self.radius,
            power: self.power,
            falls_off: true,
            is_vague: matches!(self.form, Form::Round { is_ball: false }),
        })
    }

    /// The ball round it, as seen from outside.
    #[inline]
    fn ball_from(&self, point: DVec3) -> Option<Cap> {
        let distance = self.center.distance(point);
        (distance > self.radius).then(|| Cap::new((self.center - point) / distance, (self.radius / distance).powi(2)))
    }

    #[inline]
    fn is_near(&self, point: DVec3) -> bool {
        self.center.distance_squared(point) < 2.0 * self.radius * self.radius
    }

    /// As [`Self::reach`] for the lanes that are `wanted`. Even balls, and even parallelograms from afar, go together.
    #[inline(always)]
    pub fn reaches<S: Simd>(all: &[&Self; LANES], sites: &Sites<S>, u: &[Floats<S>; 2], wanted: Mask<S>) -> Reaches<S> {
        let simd = wanted.token();
        let (mut reaches, mut left) = (Reaches::splat(simd, &Reach::NONE), wanted);
        let offset = Points::gather(simd, |lane| all[lane].center) - sites.position;
        let (radius, apart) = (Doubles::from_fn(simd, |lane| all[lane].radius), offset.length_squared());
        let shown = |side: usize| move |lane: usize| all[lane].even.as_ref().map_or(Rgb::ZERO, |sides| sides[side]);
        let front = Colors::gather(simd, shown(0));

        let balls = wide::bits_where(|lane| {
            all[lane].even.is_some() && matches!(all[lane].form, Form::Round { is_ball: true })
        });
        if balls != 0 {
            let (distance, is_done) =
                (apart.sqrt(), Mask::from_bitmask(simd, balls) & narrow_mask(apart.simd_gt(radius * radius)));
            let (inverse, pdf) = (distance.recip(), reaches.pdf);
            let mut spread = Reaches { direction: offset * inverse, distance, value: front, pdf }
                .spread(radius * inverse * (radius * inverse), *u);
            spread.value = front * (FRAC_1_PI / spread.pdf);
            (reaches, left) = (spread, left & !is_done);
        }
        let panel = |lane: usize| match &all[lane].form {
            Form::Flat(flat) if flat.is_parallelogram && all[lane].even.is_some() => Some(&**flat),
            _ => None,
        };
        if let Some((flats, panels)) = wide::some(panel) {
            let is_done = Mask::from_bitmask(simd, panels) & narrow_mask(apart.simd_ge(2.0 * radius * radius));
            let corner = Points::gather(simd, |lane| flats[lane].corners[0]);
            let across = Points::gather(simd, |lane| flats[lane].corners[1]) - corner;
            let up = Points::gather(simd, |lane| flats[lane].corners[3]) - corner;
            let offset = corner + across * widen(u[0]) + up * widen(u[1]) - sites.position;
            let (distance, slope) =
                (offset.length_squared().sqrt(), offset.dot(Points::gather(simd, |lane| flats[lane].normal)));
            let (inverse, area) =
                (distance.recip(), Doubles::from_fn(simd, |lane| flats[lane].areas[0] + flats[lane].areas[1]));
            let angle = narrow(slope * inverse * (inverse * inverse * area));
            let value = front.or(Colors::gather(simd, shown(1)), angle.simd_lt(0.0)) * (angle.abs() * FRAC_1_PI);
            let flat = Reaches { direction: offset * inverse, distance, value, pdf: angle.abs().recip() };
            (reaches, left) = (if balls == 0 { flat } else { flat.or(reaches, is_done) }, left & !is_done);
        }
        for lane in wide::each(left) {
            reaches.set(
                lane,
                &all[lane].reach(&sites.lane(lane), Vec2::new(u[0][lane], u[1][lane])).unwrap_or(Reach::NONE),
            );
        }
        reaches
    }

    /// How the point of it that two numbers in [0, 1) pick reaches a site.
    #[inline(never)]
    pub fn reach(&self, site: &Site, u: Vec2) -> Option<Reach> {
        let (from, towards) = (site.position, |point: DVec3| (point - site.position).normalize_and_length());
        // Where the direction is known to lead: how far, and whether to the front.
        let (direction, pdf, known) = match &self.form {
            Form::Round { .. } if let Some(cap) = self.ball_from(from) => (cap.sample(u), cap.pdf(), None),
            Form::Round { .. } => {
                let cosine = (1.0 - u.x).sqrt();
                let normal = Some(site.normal).filter(|normal| *normal != glam::Vec3A::ZERO)?;
                (
                    sampling::about(normal, sampling::disc(u).extend(cosine).into()).as_dvec3(),
                    f64::from(cosine) / PI,
                    None,
                )
            }
            Form::Flat(flat) if self.is_near(from) => {
                let (halves, angles) = flat.seen_from(from);
                let (half, rest) = sampling::pick(&[angles[0], angles[0] + angles[1]], u.x.into());
                let direction = spherical::sample(halves[half], angles[half], DVec2::new(rest, u.y.into()));
                let slope = direction.dot(flat.normal);
                (
                    direction,
                    (angles[0] + angles[1]).recip(),
                    Some(((flat.corners[0] - from).dot(flat.normal) / slope, slope < 0.0)),
                )
            }
            Form::Flat(flat) => {
                let (direction, distance) = towards(flat.point_at(u.as_dvec2()));
                (
                    direction,
                    self.pdf(site, direction, distance, flat.normal),
                    Some((distance, direction.dot(flat.normal) < 0.0)),
                )
            }
            Form::Sheet(both) => {
                let ((sheet, to_world), Body::Shape(shape)) = (&**both, &self.object.body) else { return None };
                let (point, part) = sheet.sample(u);
                let (direction, distance) = towards(to_world.transform_point3(point));
                let normal = shape.patch(point, part).normal;
                let normal = self
                    .object
                    .to_local
                    .as_ref()
                    .map_or(normal, |to_local| (to_local.matrix3.transpose() * normal).normalize());
                (direction, self.pdf(site, direction, distance, normal), Some((distance, direction.dot(normal) < 0.0)))
            }
        };
        if !(pdf > 0.0 && pdf < 1e30) {
            return None;
        }
        let (distance, radiance) = match (known, &self.even) {
            (Some((distance, is_front)), Some(sides)) => (distance, sides[usize::from(!is_front)]),
            _ => self.look(&Ray::new(from, direction), known.map(|(distance, _)| distance))?,
        };
        Some(Reach { direction, distance, value: radiance / (PI * pdf) as f32, pdf: pdf as f32 })
    }

    /// Where a ray meets it, at about `distance` if that is given, and what it shows there.
    #[inline(never)]
    fn look(&self, ray: &Ray, distance: Option<f64>) -> Option<(f64, Rgb)> {
        let mut hit = None;
        self.object.hit(ray, distance.map_or(0.0, |distance| distance * (1.0 - 1e-6)), f64::INFINITY, &mut hit);
        let (surface, finish) = hit?.finished(ray);
        matches!(finish, Finish::Emissive(..))
            .then(|| (surface.distance, finish.glow(surface.normal.dot(ray.direction) < 0.0)))
    }

    /// The density with which [`Self::reach`] leads to a point of it.
    pub fn pdf(&self, site: &Site, direction: DVec3, distance: f64, normal: DVec3) -> f64 {
        let by_area = distance * distance / direction.dot(normal).abs();
        match &self.form {
            Form::Round { .. } if let Some(cap) = self.ball_from(site.position) => cap.pdf(),
            Form::Round { .. } => site.normal.as_dvec3().dot(direction).max(0.0) / PI,
            Form::Flat(flat) if self.is_near(site.position) => {
                flat.seen_from(site.position).1.iter().sum::<f64>().recip()
            }
            Form::Flat(flat) => by_area / (flat.areas[0] + flat.areas[1]),
            Form::Sheet(both) => {
                by_area * (both.1.matrix3.transpose() * normal).length()
                    / (both.1.matrix3.determinant().abs() * both.0.area())
            }
        }
    }
}
