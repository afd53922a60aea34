//! The denoiser. It smooths the light that falls on a surface and not the surface's colour, so patterns stay sharp.
//!
//! | Stage | Does |
//! |---|---|
//! | [`guides`] | Divides the albedo out of the film, and tells which pixels show the same surface |
//! | [`fireflies`] | Dims the lone bright samples, which no filter could hide |
//! | [`wavelets`] | Smooths the light ever more widely, as far as its differences may be noise |
//! | [`outlines`] | Puts the albedo back, and smooths along outlines, where the guides are noisy themselves |
//!
//! A large picture goes through them region by region, each with an apron as wide as the stages reach. So the memory does
//! not grow with the picture, and no seam shows. The stages' numbers were fitted by least squares to long renders of rooms,
//! meshes, patterns, glass and defocus, from 4 to 64 samples.

mod fireflies;
mod guides;
mod outlines;
mod sheet;
#[cfg(test)]
mod tests;
mod wavelets;

use super::{Film, Picture, TILE};
use crate::tracer::lanes::{Wide, with_wide};
use glam::{UVec2, Vec4};
use guides::Guides;
use sheet::{Region, Sheet};
use std::sync::atomic::AtomicBool;

/// The most pixels that are finished together. Like the apron, it is of whole tiles.
const CORE: UVec2 = UVec2::new(16 * TILE, 24 * TILE);
const APRON: u32 = 2 * TILE;

/// Tiles that have no guides are left as they are. If `stop` is set, it gives `None`, and the picture is of no use.
pub fn denoise(film: &Film, picture: &mut Picture, stop: &AtomicBool) -> Option<()> {
    with_wide!(lanes => denoise_in(lanes, CORE, film, picture, stop))
}

fn denoise_in<L: Wide>(lanes: L, core: UVec2, film: &Film, picture: &mut Picture, stop: &AtomicBool) -> Option<()> {
    let size = UVec2::new(film.width, film.height);
    for top in (0..size.y).step_by(core.y as usize) {
        for left in (0..size.x).step_by(core.x as usize) {
            let start = UVec2::new(left, top);
            let end = (start + core).min(size);
            let origin = start.saturating_sub(UVec2::splat(APRON));
            let region = Region { lanes, origin, size: (end + APRON).min(size) - origin, stop };
            let clean = denoise_region(&region, film, picture.look.exposure.exp2())?;
            picture.repaint(
                film,
                |tile| {
                    (start.x..end.x).contains(&tile.left)
                        && (start.y..end.y).contains(&tile.top)
                        && !tile.guides.is_empty()
                },
                |x, y| Vec4::from(clean.pixel(UVec2::new(x, y) - origin)),
            );
        }
    }
    Some(())
}

/// Gives the colour, with `gain` applied, and the coverage.
fn denoise_region<L: Wide>(region: &Region<L>, film: &Film, gain: f32) -> Option<Sheet<4>> {
    let (guides, mut light) = Guides::read(region, film, gain)?;
    let mut spare = region.blank();
    fireflies::dim(region, &guides, &light, &mut spare)?;
    wavelets::smooth(region, &guides, &mut spare, &mut light)?;
    outlines::finish(region, &guides, spare, light)
}
