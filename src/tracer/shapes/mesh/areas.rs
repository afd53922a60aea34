//! How a mesh is sampled as a lamp.
//!
//! A model's map of emission is mostly black, with a few dim marks. A shadow ray to a black triangle is wasted, and a dim
//! mark needs few.

use super::{Mesh, MeshData};
use crate::tracer::lanes::{Double, One, Table, Word};
use crate::tracer::materials::Material;
use crate::tracer::materials::pattern::{HIT_INPUTS, SECOND_UV, UV, WIDTHS};
use crate::tracer::sampling::running_sums;
use crate::tracer::shapes::{Extent, NO_PART};
use crate::tracer::tape::Interval;
use glam::Vec2;
use rayon::prelude::*;

/// A larger mesh is judged by runs of triangles, which keeps that to some milliseconds.
const MOST_RUNS: usize = 16_384;
/// A mark with this radiance or more gets every sample, and a dimmer one its share of them.
const BRIGHT: f64 = 16.0;

pub(super) struct Areas {
    /// The running sums of the triangles' areas.
    pub sums: Table<Double<One>>,
    /// The triangle of each, unless they are all there in their order. [`NO_PART`] takes the samples that are passed over.
    pub triangles: Option<Table<Word<One>>>,
}

impl Mesh {
    pub(super) fn areas(&self) -> &Areas {
        self.glowing.as_deref().unwrap_or_else(|| {
            self.selection.areas.get_or_init(|| {
                let triangles = self.selection.triangles.as_ref();
                let sums = running_sums(self.triangle_numbers().into_iter().map(|triangle| self.area_of(triangle)));
                Areas {
                    sums: sums.into_iter().map(Into::into).collect(),
                    triangles: triangles.map(|triangles| triangles.iter().map(|it| (*it).into()).collect()),
                }
            })
        })
    }

    fn triangle_numbers(&self) -> Vec<u32> {
        self.selection.triangles.clone().unwrap_or_else(|| (0..self.count() as u32).collect())
    }

    fn area_of(&self, triangle: u32) -> f64 {
        self.triangle(triangle).area().unwrap_or(0.0)
    }

    /// Those of the triangles that may glow with a material, unless that is all of them or none.
    pub(super) fn glowing_areas(&self, material: &Material) -> Option<Areas> {
        let all = self.triangle_numbers();
        let runs = all.par_chunks(all.len().div_ceil(MOST_RUNS));
        let peaks = runs.map(|run| (run, material.brightest_glow(&inputs_over(&self.shared.data, run))));
        let lit: Vec<(&[u32], f64)> = peaks.filter(|(_, peak)| *peak > 0.0).collect();
        let triangles: Vec<u32> = lit.iter().flat_map(|(run, _)| *run).copied().collect();
        let mut sums = running_sums(triangles.iter().map(|triangle| self.area_of(*triangle)));
        let lit_area = *sums.last().filter(|area| **area > 0.0 && triangles.len() < all.len())?;

        // No triangle is sampled less often than it would be as a part of the whole.
        let peak = lit.iter().map(|(_, peak)| *peak).fold(0.0, f64::max);
        let whole: f64 = all.iter().map(|triangle| self.area_of(*triangle)).sum();
        sums.push((lit_area * BRIGHT / peak).min(whole).max(lit_area));
        Some(Areas {
            sums: sums.into_iter().map(Into::into).collect(),
            triangles: Some(triangles.into_iter().chain([NO_PART]).map(Into::into).collect()),
        })
    }
}

/// What a function of a hit may be given on some triangles.
fn inputs_over(data: &MeshData, triangles: &[u32]) -> [Interval; HIT_INPUTS] {
    let mut inputs = [Interval::ALL; HIT_INPUTS];
    inputs[WIDTHS].fill(Interval::new(0.0, 0.0));
    let first = |triangle: &u32| data.uvs.at(data, *triangle as usize);
    let second = |triangle: &u32| {
        let corners = data.triangles[*triangle as usize];
        (!data.second_uvs.is_empty()).then(|| corners.map(|corner| data.second_uvs[corner as usize]))
    };
    inputs[UV].copy_from_slice(&ranges_of(triangles.iter().map(first)));
    inputs[SECOND_UV].copy_from_slice(&ranges_of(triangles.iter().map(second)));
    inputs
}

/// A triangle with no uv of its own may be given any.
fn ranges_of(triangles: impl Iterator<Item = Option<[Vec2; 3]>>) -> [Interval; 2] {
    let corners = triangles.flat_map(|corners| corners.unwrap_or([Vec2::NEG_INFINITY, Vec2::ZERO, Vec2::INFINITY]));
    let (low, high) = corners.fold((Vec2::INFINITY, Vec2::NEG_INFINITY), |(low, high), uv| (low.min(uv), high.max(uv)));
    [0, 1].map(|axis| Interval::new(low[axis].into(), high[axis].into()))
}
