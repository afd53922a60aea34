//! Texture coordinates that several shapes share.

use crate::tracer::lanes::{Double, Lanes, Point, Vec3, series::atan2};
use glam::DVec3;
use std::f64::consts::{PI, TAU};

/// From 0 to 1 once round the y axis, with the seam at the back.
#[inline(always)]
pub fn longitude<L: Lanes>(offset: Point<L>) -> Double<L> {
    atan2(offset.x, offset.z) * TAU.recip() + 0.5
}

/// Longitude and latitude, each from 0 to 1.
#[inline(always)]
pub fn globe<L: Lanes>(offset: Point<L>) -> [Double<L>; 2] {
    [longitude(offset), atan2(offset.y, off_axis(offset)) * PI.recip() + 0.5]
}

/// The distance from the y axis.
#[inline(always)]
pub fn off_axis<L: Lanes>(offset: Point<L>) -> Double<L> {
    (offset.x.square() + offset.z.square()).sqrt()
}

/// The way straight out from the y axis.
#[inline(always)]
pub fn radial<L: Lanes>(offset: Point<L>) -> Point<L> {
    let lanes = offset.lanes();
    Vec3::new(offset.x, lanes.double(0.0), offset.z).normalize_or(Point::splat(lanes, DVec3::X))
}

/// An offset within a plane: to the right and up, as seen from its front. Up is y, or -z on a floor.
#[inline(always)]
pub fn flat<L: Lanes>(offset: Point<L>, normal: Point<L>) -> [Double<L>; 2] {
    let right = radial(Vec3::new(normal.z, normal.y, -normal.x));
    [offset.dot(right), offset.dot(normal.cross(right))]
}
