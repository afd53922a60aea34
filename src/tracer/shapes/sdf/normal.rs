//! Finds the normal at a point from the function's values at the corners of a tiny tetrahedron round it.
//!
//! That costs about what carrying the gradient through the tape would, and it also finds the face of a jump.

use super::root::PRECISION;
use super::sampler::Sampler;
use super::{SURFACE, Sdf};
use crate::tracer::math::magnitude;
use crate::tracer::tape::{LANES, Registers};
use fearless_simd::Simd;
use glam::DVec3;

const CORNERS: [DVec3; 4] =
    [DVec3::new(1.0, 1.0, 1.0), DVec3::new(1.0, -1.0, -1.0), DVec3::new(-1.0, 1.0, -1.0), DVec3::new(-1.0, -1.0, 1.0)];
/// How many points' corners one run of the tape takes.
const TOGETHER: usize = LANES / CORNERS.len();
/// The tetrahedron's share of the point's scale: far above the error of a root, and far below what can be seen.
const STEP: f64 = 100.0 * PRECISION;
/// Where the function stops being a number, the solid ends as if by a jump to this.
const VOID: f64 = 1e100;

#[inline(always)]
pub fn find_all<S: Simd>(
    simd: S,
    sdf: &Sdf,
    points: &[(DVec3, u32)],
    registers: &mut Registers,
    found: &mut [(DVec3, f64)],
) {
    let field = &*sdf.field;
    let scale_at = |point: DVec3| magnitude(point) + field.size_at(point);
    // Near its origin, an endless solid may be made of numbers that are much larger than the point's.
    let least_scale = if field.bounds.is_finite() { 0.0 } else { 1.0 };
    let step_at = |point: DVec3| STEP * scale_at(point).max(least_scale);
    let mut sampler = Sampler::new(&sdf.function, &field.whole, registers);
    for (points, found) in points.chunks(TOGETHER).zip(found.chunks_mut(TOGETHER)) {
        let mut lanes = 0;
        for (index, (point, _)) in points.iter().enumerate().filter(|(_, (_, part))| *part == SURFACE) {
            let first = index * CORNERS.len();
            let step = step_at(*point);
            for (axis, inputs) in sampler.points().iter_mut().enumerate() {
                for (lane, corner) in (first..).zip(CORNERS) {
                    inputs[lane] = point[axis] + corner[axis] * step;
                }
            }
            sampler.variants[first..first + CORNERS.len()].fill(field.variant_at(*point));
            lanes |= 0b1111 << first;
        }
        sampler.sample(simd, lanes);
        let (values, _) = sampler.values.as_slice().as_chunks();
        for (((point, part), found), values) in points.iter().zip(found).zip(values) {
            *found = match *part {
                SURFACE => on_surface(*values, step_at(*point), scale_at(*point)),
                face => (face_normal(face), scale_at(*point) * 1e-12),
            };
        }
    }
}

#[inline(always)]
fn on_surface(values: [f64; 4], step: f64, scale: f64) -> (DVec3, f64) {
    let [a, b, c, d] = values.map(|value| value.min(VOID));
    let rise = DVec3::new((a - c) + (b - d), (a - b) + (c - d), (a - b) + (d - c));
    // What is left of the value tells how far off the point is, or several times less where the root is a multiple one.
    let distance = (a + b + c + d).abs() * step * rise.length_recip();
    (rise.normalize_or(DVec3::Y), (8.0 * distance).min(scale * 1e-5) + scale * 4.0 * PRECISION)
}

fn face_normal(face: u32) -> DVec3 {
    [DVec3::NEG_X, DVec3::X, DVec3::NEG_Y, DVec3::Y, DVec3::NEG_Z, DVec3::Z][face as usize]
}
