//! Light that shows unless something is in its way.

use super::media::AIR;
use super::tracer::Tracer;
use crate::math::wide::{self, Colors, Column, Doubles, LANES, Mask, Triple, Words, each, kernel};
use crate::math::{RayList, Rays, Rgb};
use crate::world::Wave;
use fearless_simd::prelude::*;

/// Eight of them.
pub struct Shadow<S: Simd> {
    pub rays: Rays<S>,
    pub far: Doubles<S>,
    pub value: Colors<S>,
    /// The request's slot, with [`THROUGH_GLASS`] and [`SKY`].
    pub mark: Words<S>,
    pub within: Words<S>,
}

/// The light comes through glass as if that did not bend it.
pub const THROUGH_GLASS: u32 = 1 << 30;
/// The value is yet to be multiplied by the background.
pub const SKY: u32 = 1 << 31;

/// A wave of them.
#[derive(Default)]
pub struct Shadows<'w> {
    rays: RayList,
    fars: Column<f64>,
    values: Triple<Column<f32>>,
    marks: Column<u32>,
    withins: Column<u32>,
    wave: Wave<'w>,
}

impl Tracer<'_> {
    /// Adds the lanes that are on to the wave. Gives `None` if the render is stopped.
    #[inline(always)]
    pub(super) fn cast<S: Simd>(&mut self, shadow: &Shadow<S>, mask: Mask<S>) -> Option<()> {
        let Shadows { rays, fars, values, marks, withins, .. } = &mut *self.shadows;
        let packing = rays.pack(&shadow.rays, mask);
        packing.put_doubles(shadow.far, fars);
        packing.put_vectors(shadow.value, values);
        packing.put(shadow.mark, marks);
        packing.put(shadow.within, withins);
        if rays.is_full() { self.test_shadows(mask.token()) } else { Some(()) }
    }

    /// Gives `None` if the render is stopped.
    pub(super) fn test_shadows<S: Simd>(&mut self, simd: S) -> Option<()> {
        let (world, Shadows { rays, fars, values, marks, withins, wave }) = (self.shot.world, &mut *self.shadows);
        if rays.count == 0 {
            return self.go_on();
        }
        world.block_wave(simd, rays, fars, wave);
        kernel!(simd, {
            marks.store(rays.count, Words::splat(simd, 0));
            for row in (0..rays.count).step_by(LANES) {
                let (live, mark) = (wide::first(simd, rays.count - row), marks.load::<S, Words<S>>(simd, row));
                let is_blocked = wide::narrow_mask(fars.load::<S, Doubles<S>>(simd, row).is_sign_negative());
                let (mut value, slot) = (values.load(simd, row).only(!is_blocked), mark & !(THROUGH_GLASS | SKY));
                if world.lamps.has_glass {
                    let may_pass = is_blocked & (mark & THROUGH_GLASS).simd_ne(0);
                    let is_in_glass = !is_blocked & withins.load::<S, Words<S>>(simd, row).simd_ne(AIR);
                    for lane in each(live & (may_pass | is_in_glass)) {
                        let (far, within) = (fars[row + lane], withins[row + lane]);
                        let share = match far.is_sign_negative() {
                            true => self.media.through(world, rays.get(row + lane), -far, within),
                            false => self.media.left(within, far),
                        };
                        value.set(lane, values.at::<Rgb>(row + lane) * share);
                    }
                }
                let is_sky = (mark & SKY).simd_ne(0);
                if is_sky.any_true() {
                    self.tally.add_background(
                        &world.background,
                        (slot, rays.load(simd, row).direction, value),
                        is_sky & !is_blocked,
                    );
                }
                self.tally.add(slot, value, live & !is_sky);
            }
        });
        self.rays += std::mem::take(&mut rays.count) as u64;
        self.go_on()
    }
}
