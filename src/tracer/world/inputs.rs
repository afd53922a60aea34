//! What the functions of a material are told of a hit.

use super::chart::Sight;
use super::{Parts, SurfaceHit};
use crate::tracer::lanes::series::log2;
use crate::tracer::lanes::{Double, Lanes, Mask, One, Point, Table, Vec3, branch, kernel};
use crate::tracer::materials::pattern::{self, HIT_INPUTS, Reads};
use crate::tracer::shapes::{Device, Uv};
use std::ops::Range;
use std::sync::LazyLock;

/// A 64-bit number holds the powers of ten up to this one exactly.
const MOST_DECIMALS: u8 = 22;

/// How far from its middle `v` is near a pole.
const POLAR: f64 = 0.4;

static POWERS_OF_TEN: LazyLock<Table<Double<One>>> =
    LazyLock::new(|| (0..=MOST_DECIMALS).map(|decimals| 10f64.powi(decimals.into()).into()).collect());

#[derive(Clone, Copy)]
pub(super) struct Inputs<L: Lanes> {
    /// Those that no function reads may hold anything.
    pub values: [Double<L>; HIT_INPUTS],
    /// For each set of uv whose widths are read: how its two coordinates change along the surface, in the shape's own space.
    pub gradients: [[Point<L>; 2]; 2],
}

/// By set of uv.
pub(super) const UV_SETS: [Range<usize>; 2] = [pattern::UV, pattern::SECOND_UV];
const UV_WIDTHS: [Range<usize>; 2] = [pattern::UV_WIDTHS, pattern::SECOND_UV_WIDTHS];

impl<L: Lanes> Inputs<L> {
    /// With the hit's distance, and nothing else yet.
    #[inline(always)]
    pub fn new(surface: &SurfaceHit<L>) -> Self {
        Self { values: [surface.distance; HIT_INPUTS], gradients: [[surface.normal; 2]; 2] }
    }

    #[inline(always)]
    pub fn put(&mut self, place: Range<usize>, Vec3 { x, y, z }: Point<L>) {
        self.values[place].copy_from_slice(&[x, y, z]);
    }

    #[inline(always)]
    pub fn take(&self, place: Range<usize>) -> Point<L> {
        Vec3::new(self.values[place.start], self.values[place.start + 1], self.values[place.start + 2])
    }
}

impl Parts {
    /// Sets what functions are given, as far as they read it. It is kilobytes, and so is filled where it stays.
    #[inline(always)]
    pub(super) fn find_inputs<L: Device>(
        &self,
        inputs: &mut Inputs<L>,
        reads: Reads,
        sight @ Sight { ray, .. }: Sight<L>,
        surface: &SurfaceHit<L>,
    ) {
        let SurfaceHit { placed, spot, .. } = surface;
        let lanes = spot.active.lanes();
        if reads.any(pattern::POSITION) || reads.any(pattern::WORLD) {
            let [position, world] = kernel!(lanes, self.positions(surface));
            inputs.put(pattern::POSITION, position);
            inputs.put(pattern::WORLD, world);
        }
        if reads.any(pattern::NORMAL) {
            let smooth = placed.normal_in_world(surface.local_normal).normalize();
            inputs.put(pattern::NORMAL, surface.is_bent.select(smooth, surface.normal));
        }
        inputs.put(pattern::VIEW, -ray.direction);
        for set in 0..UV_SETS.len() {
            let Uv { at, ends } = if reads.any(UV_WIDTHS[set].clone()) {
                let chart = self.chart(set, ray, surface);
                inputs.gradients[set] = chart.gradients;
                chart.uv
            } else if reads.any(UV_SETS[set].clone()) || set == 0 && reads.any(pattern::UV_ENDS) {
                self.shapes.uv(placed.shape, spot, set)
            } else {
                continue;
            };
            inputs.values[UV_SETS[set].clone()].copy_from_slice(&at);
            if set == 0 {
                let one = lanes.double(1.0);
                inputs.values[pattern::UV_ENDS].copy_from_slice(&[ends[0].select(one, 0.0), ends[1].select(one, 0.0)]);
            }
        }
        if reads.any(pattern::WIDTHS) {
            let footprint = sight.footprint(surface);
            inputs.values[pattern::WORLD_WIDTH.start] = footprint.width;
            inputs.values[pattern::POSITION_WIDTH.start] = footprint.local_width();
            for (widths, [u, v]) in UV_WIDTHS.into_iter().zip(inputs.gradients).filter(|(it, _)| reads.any(it.clone()))
            {
                inputs.values[widths].copy_from_slice(&[footprint.width_of(u), footprint.width_of(v)]);
            }
        }
        if reads.any(pattern::UV_WIDTHS) {
            // Round a pole `u` races, and a filter that wide would blur `v` as well.
            let (v, ends) = (inputs.values[pattern::UV.end - 1], &inputs.values[pattern::UV_ENDS]);
            let is_polar = ends[0].lt(ends[1]) & (v - 0.5).abs().gt(POLAR);
            let widths = &mut inputs.values[pattern::UV_WIDTHS];
            widths[0] = is_polar.select(widths[0].min(widths[1] * 2.0), widths[0]);
        }
        if reads.any(pattern::SCALE) {
            let diagonal = Point::even(lanes.double(3f64.sqrt().recip()));
            inputs.values[pattern::SCALE.start] = placed.vector_in_shape(diagonal).length();
        }
        if reads.any(pattern::COLOR) || reads.any(pattern::ALPHA) {
            let (color, alpha) = self.shapes.color(placed.shape, spot);
            inputs.put(pattern::COLOR, color);
            inputs.values[pattern::ALPHA.start] = alpha;
        }
    }

    /// Where a hit lies in the shape's own space, and in the world.
    ///
    /// A ray's arithmetic leaves each hit a hair before or behind a face. A function that jumps at that very coordinate, as
    /// a checker does, would turn the difference into speckle. So a hit on a face that lies across an axis is put on it.
    #[inline(always)]
    fn positions<L: Device>(&self, surface: &SurfaceHit<L>) -> [Point<L>; 2] {
        let SurfaceHit { placed, spot, .. } = surface;
        let is_across = is_across_an_axis(surface.normal);
        let Some((to_local, is_moved)) = placed.way_in() else {
            let position = branch!(spot.active & is_across, surface.position, {
                let (anchor, grain) = self.shapes.anchor(placed.shape, spot);
                onto_face(surface.position, surface.normal, anchor, surface.error + grain)
            });
            return [position; 2];
        };
        let (anchor, grain) = self.shapes.anchor(placed.shape, spot);
        let normal = to_local.normal(surface.normal);
        let stretch = is_moved.select(normal.length(), 1.0);
        let normal = is_moved.select(normal * stretch.recip(), surface.normal);
        let position = onto_face(spot.point, normal, anchor, surface.error / stretch + grain);
        let anchor = is_moved.select(to_local.vector_back(anchor - to_local.translation), anchor);
        let world = onto_face(surface.position, surface.normal, anchor, surface.error + grain * stretch);
        [is_across_an_axis(normal).select(position, spot.point), is_across.select(world, surface.position)]
    }
}

#[inline(always)]
fn is_across_an_axis<L: Lanes>(normal: Point<L>) -> Mask<L> {
    let Vec3 { x, y, z } = normal.abs();
    (x + y).min(y + z).min(z + x).lt(L::ROUNDING.max(1e-12))
}

/// For a face that lies across an axis. `anchor` is a point of its plane, and `slack` is how far that may be from where
/// its maker meant.
#[inline(always)]
fn onto_face<L: Lanes>(point: Point<L>, normal: Point<L>, anchor: Point<L>, slack: Double<L>) -> Point<L> {
    let is_x = normal.x.abs().gt(0.5);
    let is_y = normal.y.abs().gt(0.5);
    let level = as_written(is_x.select(anchor.x, is_y.select(anchor.y, anchor.z)), slack);
    Vec3::new(is_x.select(level, point.x), is_y.select(level, point.y), (is_x | is_y).select(point.z, level))
}

/// The short decimal within `slack` of a value, if there is one: transforms and 32-bit vertices spoil the last digits.
#[inline(always)]
fn as_written<L: Lanes>(value: Double<L>, slack: Double<L>) -> Double<L> {
    let lanes = value.lanes();
    let is_round = lanes.round(value * 1024.0).eq(value * 1024.0);
    // Adding zero turns -0 into 0.
    branch!(!is_round, value + 0.0, {
        // The decimals are a thousand slacks apart, so that a value which is not meant as one is seldom near one.
        let decimals = log2((slack * 1000.0).narrow().max(f32::MIN_POSITIVE)) * -std::f32::consts::LOG10_2 - 0.5;
        let decimals = decimals.clamp(0.0, f32::from(MOST_DECIMALS)).nearest_word();
        let scale: Double<L> = lanes.gather(&POWERS_OF_TEN, decimals, !is_round);
        let decimal = lanes.round(value * scale) / scale;
        (decimal - value).abs().le(slack).select(decimal, value)
    })
}
