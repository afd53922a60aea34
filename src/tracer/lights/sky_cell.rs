//! Directions, as the points of a cube round the origin whose faces are divided into square cells.
//!
//! A panorama's cells would crowd round its poles, where a small sun would lie in thousands of them.

use crate::tracer::math::magnitude;
use crate::tracer::tape::{Centered, Interval, Number, Op};
use glam::{DVec2, DVec3};
use std::f64::consts::PI;

pub const FACES: u32 = 6;

/// Each face has `2 ^ level` rows and columns. The rows are counted on from one face to the next.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cell {
    pub level: u32,
    pub x: u32,
    pub y: u32,
}

impl Cell {
    /// The cell of a coarser level that holds it.
    pub fn ancestor(self, level: u32) -> Self {
        Self { level, x: self.x >> (self.level - level), y: self.y >> (self.level - level) }
    }

    /// Row by row.
    pub fn quarters(self) -> [Self; 4] {
        [0, 1, 2, 3].map(|index| Self { level: self.level + 1, x: 2 * self.x + index % 2, y: 2 * self.y + index / 2 })
    }

    /// On the cube, whose faces run from -1 to 1.
    fn width(self) -> f64 {
        2.0 / f64::from(1 << self.level)
    }

    /// Where on its face the point at shares of its width and height lies.
    fn on_face(self, within: DVec2) -> DVec2 {
        (DVec2::new(self.x.into(), (self.y % (1 << self.level)).into()) + within) * self.width() - 1.0
    }

    fn on_cube<T: Number>(self, across: T, up: T) -> [T; 3] {
        let face = self.y >> self.level;
        let mut point = [T::real(if face.is_multiple_of(2) { 1.0 } else { -1.0 }), across, up];
        point.rotate_right(face as usize / 2);
        point
    }

    /// Through the point at shares of its width and height.
    pub fn direction(self, within: DVec2) -> DVec3 {
        let DVec2 { x, y } = self.on_face(within);
        DVec3::from(self.on_cube(x, y)).normalize()
    }

    pub fn center(self) -> DVec3 {
        self.direction(DVec2::splat(0.5))
    }

    /// Through all its points at once.
    pub fn directions(self) -> [Centered; 3] {
        let [low, high] = [DVec2::ZERO, DVec2::ONE].map(|corner| self.on_face(corner));
        let [across, up] = [0, 1].map(|axis| Centered::parameter(axis, Interval::new(low[axis], high[axis])));
        let length = Centered::apply(Op::Length, across, up, Centered::real(1.0));
        self.on_cube(across, up).map(|coordinate| coordinate.binary(Op::Div, length))
    }

    /// The solid angle that it would have if all of it were seen as the point in one of its directions is.
    pub fn solid_angle_at(self, direction: DVec3) -> f64 {
        self.width().powi(2) * magnitude(direction).powi(3)
    }

    /// Its share of all directions.
    pub fn share(self) -> f64 {
        self.solid_angle_at(self.center()) / (4.0 * PI)
    }
}
