//! A mesh, eight rays at a time.

use super::{Mesh, MeshData, NONE, Triangles};
use crate::bvh::Batch;
use crate::geometry::Patches;
use crate::geometry::triangle::{Sight, depths};
use crate::math::wide::{Column, LANES, Points, Vectors, kernel};
use crate::math::{ROUNDING, RayList};
use fearless_simd::prelude::*;
use glam::DVec3;

/// Fewer rays go through the tree one by one.
const FEW: usize = 6;
/// So many crossings are set aside before their rays are shortened.
const ASIDE: usize = 16;

/// The corners of a triangle for each lane.
#[inline(always)]
fn corners<'a, S: Simd>(simd: S, of: impl Fn(usize) -> (&'a MeshData, u32)) -> [Points<S>; 3] {
    let mut all = [[&glam::Vec3::ZERO; 3]; LANES];
    for (lane, corners) in all.iter_mut().enumerate() {
        let (data, part) = of(lane);
        for (corner, index) in corners.iter_mut().zip(data.triangles[part as usize]) {
            *corner = &data.positions[index as usize];
        }
    }
    [
        Vectors::gather(simd, |lane| (*all[lane][0]).into()).widen(),
        Vectors::gather(simd, |lane| (*all[lane][1]).into()).widen(),
        Vectors::gather(simd, |lane| (*all[lane][2]).into()).widen(),
    ]
}

impl Mesh {
    /// What the rays of [`Self::cross_wave`] are relative to.
    #[inline]
    pub fn origin(&self) -> DVec3 {
        self.shared.data.origin
    }

    /// Lowers `fars` to the first crossings, and gives their parts, or [`NONE`]. With `any`, a ray that meets anything
    /// gets a negative distance.
    pub fn cross_wave<S: Simd>(
        &self,
        simd: S,
        any: bool,
        rays: &RayList,
        fars: &mut Column<f64>,
        parts: &mut Column<u32>,
    ) {
        let Triangles { data, tree, .. } = &*self.shared;
        parts[..rays.count].fill(NONE);
        // Of two at the same distance the first in the mesh shows, whichever is met first.
        let mut offer = |row: usize, t: f64, part: u32, far: &mut f64| {
            if t < *far || t == *far && part < parts[row] && parts[row] != NONE {
                (*far, parts[row]) = (if any { -1.0 } else { t }, part);
            }
        };
        if rays.count < FEW {
            for (row, far) in fars[..rays.count].iter_mut().enumerate() {
                let ray = rays.get(row);
                let sight = Sight::new(&ray);
                tree.nearest(&ray, 0.0, *far, |part, _| {
                    let crossing = sight.cross(&data.triangle(part), 0, 0.0, f64::INFINITY);
                    crossing.into_iter().for_each(|crossing| offer(row, crossing.t, part as u32, far));
                    *far
                });
            }
            return;
        }
        tree.stream(rays, fars, &mut |pairs, fars| {
            kernel!(simd, {
                // The crossings are set aside, since a branch for each would be guessed wrong too often.
                let (mut found, mut count) = ([(0, 0, 0.0); 2 * ASIDE], 0);
                let mut batches = pairs.batches(simd);
                loop {
                    let batch = batches.next();
                    if let Some(Batch { rows, items, .. }) = &batch {
                        let t = depths(&rays.gather(simd, rows), &corners(simd, |lane| (data, items[lane])));
                        let hits = t.simd_gt(0.0).to_bitmask();
                        for lane in 0..LANES {
                            found[count % (2 * ASIDE)] = (rows.0[lane], items[lane], t[lane]);
                            count += (hits >> lane & 1) as usize;
                        }
                    }
                    if batch.is_none() || count >= ASIDE {
                        for (row, part, t) in &found[..std::mem::take(&mut count)] {
                            offer(*row as usize, *t, *part, &mut fars[*row as usize]);
                        }
                    }
                    if batch.is_none() {
                        break;
                    }
                }
            })
        });
    }

    /// As [`crate::geometry::Quick::patches`].
    #[inline(always)]
    pub fn patches<S: Simd>(all: &[&Self; LANES], parts: &[u32; LANES], points: Points<S>) -> Patches<S> {
        let simd = points.x.simd;
        let [a, b, c] = corners(simd, |lane| (&all[lane].shared.data, parts[lane]));
        let normal = (b - a).cross(c - a);
        let inverse = normal.length_squared().sqrt().recip();
        Patches {
            normal: (normal * inverse).or(Points::splat(simd, DVec3::Y), inverse.is_finite()),
            error: (a.magnitude() + points.magnitude()) * ROUNDING,
        }
    }
}
