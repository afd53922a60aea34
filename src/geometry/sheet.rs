//! A surface as flat pieces and bands, for drawing points evenly over it.

use super::{Cone, Cuboid, Disk, Shape, Torus, Triangle};
use crate::math::sampling::{circle, pick, running_sums};
use glam::{DVec2, DVec3, Vec2};
use std::f64::consts::{PI, TAU};

/// Draws points on a shape with the same density everywhere.
pub struct Sheet {
    shape: Shape,
    /// The running sum of its parts' areas.
    areas: Vec<f64>,
}

impl Triangle {
    pub fn area(&self) -> f64 {
        self.normal().length() / 2.0
    }

    fn point_at(&self, u: DVec2) -> DVec3 {
        let [a, b, c] = self.corners;
        a + (b.lerp(c, u.y) - a) * u.x.sqrt()
    }
}

impl Disk {
    fn point_at(&self, share_of_radius: f64, turn: f64) -> DVec3 {
        let ((across, up), way) =
            (self.normal.any_orthonormal_pair(), Vec2::from(circle(turn as f32)).as_dvec2().normalize());
        self.center + (across * way.x + up * way.y) * (self.radius * share_of_radius)
    }
}

impl Sheet {
    /// There is none for a shape whose area is not known.
    pub fn new(shape: &Shape) -> Option<Self> {
        let areas = match shape {
            Shape::Sphere(sphere) => vec![4.0 * PI * sphere.radius * sphere.radius],
            Shape::Triangle(triangle) => vec![triangle.area()],
            Shape::Quad(quad) => vec![quad.half(0).area(), quad.half(1).area()],
            Shape::Disk(disk) => vec![PI * disk.radius * disk.radius],
            Shape::Cuboid(cuboid) => {
                (0..6).map(|face| cuboid.0.size().element_product() / cuboid.0.size()[face / 2]).collect()
            }
            Shape::Cone(cone) => {
                let [a, b] = [0, 1].map(|end| cone.end(end));
                let slant = a.center.distance(b.center).hypot(a.radius - b.radius);
                vec![PI * (a.radius + b.radius) * slant, PI * a.radius * a.radius, PI * b.radius * b.radius]
            }
            Shape::Torus(torus) if torus.tube < torus.radius => vec![TAU * TAU * torus.radius * torus.tube],
            Shape::Mesh(mesh) => (0..mesh.count()).map(|part| mesh.triangle(part).area()).collect(),
            _ => return None,
        };
        let areas = running_sums(areas);
        (*areas.last()? > 0.0).then(|| Self { shape: shape.clone(), areas })
    }

    pub fn area(&self) -> f64 {
        self.areas[self.areas.len() - 1]
    }

    /// A point, and the part that it lies on.
    #[inline]
    pub fn sample(&self, u: Vec2) -> (DVec3, u32) {
        let (part, x) = pick(&self.areas, u.x.into());
        let u = DVec2::new(x, u.y.into());
        let point = match &self.shape {
            Shape::Sphere(sphere) => Disk {
                center: sphere.center + DVec3::Y * sphere.radius * (2.0 * x - 1.0),
                normal: DVec3::Y,
                radius: sphere.radius,
            }
            .point_at(2.0 * (x - x * x).sqrt(), u.y),
            Shape::Triangle(triangle) => triangle.point_at(u),
            Shape::Quad(quad) => quad.half(part as u32).point_at(u),
            Shape::Disk(disk) => disk.point_at(x.sqrt(), u.y),
            Shape::Cuboid(cuboid) => on_cuboid(cuboid, part, u),
            Shape::Cone(cone) if part > 0 => cone.end(part - 1).point_at(x.sqrt(), u.y),
            Shape::Cone(cone) => on_cone(cone, u),
            Shape::Torus(torus) => on_torus(torus, u),
            Shape::Mesh(mesh) => mesh.triangle(part).point_at(u),
            other => other.bounds().center(),
        };
        (point, part as u32)
    }
}

fn on_cuboid(Cuboid(bounds): &Cuboid, face: usize, u: DVec2) -> DVec3 {
    let mut shares = DVec3::splat((face & 1) as f64);
    (shares[(face / 2 + 1) % 3], shares[(face / 2 + 2) % 3]) = (u.x, u.y);
    bounds.min + bounds.size() * shares
}

fn on_cone(cone: &Cone, u: DVec2) -> DVec3 {
    let [a, b] = [0, 1].map(|end| cone.end(end));
    let radius = (a.radius * a.radius * (1.0 - u.x) + b.radius * b.radius * u.x).sqrt();
    let share = u.x * (a.radius + b.radius) / (a.radius + radius).max(f64::MIN_POSITIVE);
    Disk { center: a.center.lerp(b.center, share), radius, ..b }.point_at(1.0, u.y)
}

/// The outer side has more area, which takes solving Kepler's equation.
fn on_torus(torus: &Torus, u: DVec2) -> DVec3 {
    let (even, bulge) = ((u.x - 0.5) * TAU, torus.tube / torus.radius);
    let angle =
        (0..8).fold(0.0, |angle: f64, _| angle - (angle + bulge * angle.sin() - even) / (1.0 + bulge * angle.cos()));
    Disk {
        center: torus.center + DVec3::Y * torus.tube * angle.sin(),
        normal: DVec3::Y,
        radius: torus.radius + torus.tube * angle.cos(),
    }
    .point_at(1.0, u.y)
}
