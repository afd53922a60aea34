//! Where a picture may show shapes that are too narrow for one ray a pixel to be sure of: dust, stars, wires.

use super::{Lens, Projection, Shot};
use crate::tracer::film::Tile;
use crate::tracer::math::Bounds;
use glam::{DVec2, UVec2};
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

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
    /// Row by row.
    cells: Vec<bool>,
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
        camera.height_at(farthest) / f64::from(self.shot.image.height)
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
        let cells: Vec<AtomicBool> = (0..size.element_product()).map(|_| AtomicBool::new(false)).collect();
        let budget = CROWDED * cells.len() as u64;
        let marks = AtomicU64::new(0);
        let mark = |[low, high]: [DVec2; 2]| {
            let low = (low / f64::from(CELL)).as_uvec2().min(size);
            let high = (high / f64::from(CELL)).ceil().as_uvec2().clamp(low, size);
            if marks.fetch_add((high - low).element_product().into(), Relaxed) <= budget {
                for y in low.y..high.y {
                    cells[(y * size.x + low.x) as usize..(y * size.x + high.x) as usize]
                        .iter()
                        .for_each(|cell| cell.store(true, Relaxed));
                }
            }
        };
        parts.assemblies[0].members.clone().into_par_iter().with_min_len(4096).for_each(|index| {
            let bounds = parts.bounds_of(index);
            let pixel = view.pixel_at(bounds);
            if bounds.is_finite() && parts.width_of(index) < NARROW * pixel && marks.load(Relaxed) <= budget {
                let pieces = ((bounds.size().max_element() / (PIECE * pixel)) as usize)
                    .min(parts.most_pieces(index))
                    .clamp(1, MOST_PIECES);
                (0..pieces).filter_map(|piece| view.rectangle(parts.piece_of(index, piece, pieces))).for_each(mark);
            }
        });
        let is_crowded = marks.into_inner() > budget;
        Self { across: size.x, cells: cells.into_iter().map(|cell| is_crowded || cell.into_inner()).collect() }
    }

    pub fn cover(&self, x: u32, y: u32) -> bool {
        self.cells[(y / CELL * self.across + x / CELL) as usize]
    }

    /// Whether they cover any pixel of a tile.
    pub fn touch(&self, tile: &Tile) -> bool {
        let steps = |start: u32, length: u32| (start..start + length).step_by(CELL as usize);
        steps(tile.top, tile.height).any(|y| steps(tile.left, tile.width).any(|x| self.cover(x, y)))
    }
}
