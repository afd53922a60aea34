//! Where a picture may show shapes that are too narrow for one ray a pixel to be sure of: dust, stars, wires.

use super::antialias::{FEW, MANY};
use super::{Lens, Projection, Shot};
use crate::tracer::film::Tile;
use crate::tracer::lights::Background;
use crate::tracer::math::Bounds;
use glam::{DVec2, UVec2};
use rayon::prelude::*;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

/// A shape that is this many pixels wide is hit by some pixel's ray.
const NARROW: f64 = 2.0;
/// The side of the squares of pixels that are marked.
const CELL: u32 = 4;
/// A long shape is marked in pieces of about so many pixels, and in no more than so many.
const PIECE: f64 = 16.0;
const MOST_PIECES: usize = 256;
/// Once the cells have been marked this many times over on average, marking them all is as good, and quicker.
const CROWDED: u64 = 32;

pub struct Specks {
    across: u32,
    /// Row by row: the fewest samples for each pixel.
    cells: Vec<u8>,
    /// Whether the background may have stars.
    pub is_starry: bool,
}

/// Finds where boxes show.
struct View<'a> {
    shot: &'a Shot<'a>,
    lens: Lens,
}

impl View<'_> {
    /// How wide a pixel is at the far side of a box.
    fn pixel_at(&self, bounds: Bounds) -> f64 {
        let camera = &self.shot.camera;
        let farthest = ((bounds.center() - camera.position).abs() + bounds.size() / 2.0).length();
        self.shot.pixel_at(farthest)
    }

    /// The corners of a rectangle of pixels round all that a box may cover, unless it is behind the camera.
    fn rectangle(&self, bounds: Bounds) -> Option<[DVec2; 2]> {
        let camera = &self.shot.camera;
        let along = |axis: glam::DVec3| {
            let middle = (bounds.center() - camera.position).dot(axis);
            let reach = (bounds.size() / 2.0).dot(axis.abs());
            DVec2::new(middle - reach, middle + reach)
        };
        let (right, up, ahead) = (along(camera.right), along(camera.up), along(camera.forward));
        let whole = [DVec2::ZERO, DVec2::INFINITY];
        let scale = match camera.settings.projection {
            Projection::Panorama => return Some(whole),
            _ if ahead.y <= 0.0 => return None,
            Projection::Orthographic => DVec2::ONE,
            Projection::Perspective if ahead.x > 0.0 => ahead.recip(),
            // It reaches past the camera, so its near part may show anywhere.
            Projection::Perspective => DVec2::new(1e30, ahead.y.recip()),
        };
        let blur = ((1.0 - ahead / self.lens.focus.get()) * scale).abs().max_element() * self.lens.aperture.get();
        let low = DVec2::new((right.x * scale).min_element(), -(up.y * scale).max_element()) - blur;
        let high = DVec2::new((right.y * scale).max_element(), -(up.x * scale).min_element()) + blur;
        let [middle, pixel] = [self.lens.middle, self.lens.pixel].map(|[x, y]| DVec2::new(x.get(), y.get()));
        Some([middle + low / pixel, middle + high / pixel])
    }
}

impl Specks {
    pub fn of(shot: &Shot) -> Self {
        let parts = &shot.world.parts;
        let view = View { shot, lens: shot.camera.lens(shot.image.width, shot.image.height) };
        let size = UVec2::new(shot.image.width.div_ceil(CELL), shot.image.height.div_ceil(CELL));
        let cells: Vec<AtomicU8> = (0..size.element_product()).map(|_| AtomicU8::new(1)).collect();
        let budget = CROWDED * cells.len() as u64;
        // For few samples, and for many.
        let marks = [AtomicU64::new(0), AtomicU64::new(0)];
        let mark = |[low, high]: [DVec2; 2], samples: u32| {
            let low = (low / f64::from(CELL)).as_uvec2().min(size);
            let high = (high / f64::from(CELL)).ceil().as_uvec2().clamp(low, size);
            if marks[usize::from(samples == MANY)].fetch_add((high - low).element_product().into(), Relaxed) <= budget {
                for y in low.y..high.y {
                    cells[(y * size.x + low.x) as usize..(y * size.x + high.x) as usize]
                        .iter()
                        .filter(|cell| cell.load(Relaxed) < samples as u8)
                        .for_each(|cell| _ = cell.fetch_max(samples as u8, Relaxed));
                }
            }
        };
        parts.assemblies[0].members.clone().into_par_iter().with_min_len(4096).for_each(|index| {
            let bounds = parts.bounds_of(index);
            let pixel = view.pixel_at(bounds);
            let widths = parts.widths_of(index);
            if marks[1].load(Relaxed) > budget {
                return;
            }
            if bounds.is_finite() && widths.x < NARROW * pixel {
                let pieces = ((bounds.size().max_element() / (PIECE * pixel)) as usize)
                    .min(parts.most_pieces(index))
                    .clamp(1, MOST_PIECES);
                let rectangles = (0..pieces).filter_map(|piece| view.rectangle(parts.piece_of(index, piece, pieces)));
                rectangles.for_each(|rectangle| mark(rectangle, MANY));
            } else if bounds.is_finite() && widths.y < NARROW * pixel {
                // Where in its box the small parts lie is not known, so that gets fewer.
                view.rectangle(bounds).into_iter().for_each(|rectangle| mark(rectangle, FEW));
            } else if widths.y == 0.0 && !bounds.is_empty() {
                mark([DVec2::ZERO, DVec2::INFINITY], FEW);
            }
        });
        let least = match marks.map(|marks| marks.into_inner() > budget) {
            [_, true] => MANY,
            [true, _] => FEW,
            _ => 1,
        };
        let cells = cells.into_iter().map(|cell| cell.into_inner().max(least as u8)).collect();
        let is_starry = matches!(&shot.world.background, Background::Sky(sky) if sky.function.tape.may_speckle());
        Self { across: size.x, cells, is_starry }
    }

    /// The fewest samples that a pixel needs.
    pub fn samples_at(&self, x: u32, y: u32) -> u32 {
        self.cells[(y / CELL * self.across + x / CELL) as usize].into()
    }

    /// Whether they cover any pixel of a tile.
    pub fn touch(&self, tile: &Tile) -> bool {
        let steps = |start: u32, length: u32| (start..start + length).step_by(CELL as usize);
        steps(tile.top, tile.height).any(|y| steps(tile.left, tile.width).any(|x| self.samples_at(x, y) > 1))
    }
}
