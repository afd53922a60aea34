//! The default antialiasing: sixteen rays where the picture has detail, and four where it has none.
//!
//! Only its neighbours' samples decide what a pixel gets, never its own. Either way the pixel is an unbiased estimate,
//! so a line that is thinner than a pixel keeps its brightness. The neighbours beyond a tile's edge are sampled again,
//! so nothing depends on where the tile ends.

use super::film::Tile;
use super::tracer::{Request, Tracer};
use super::{Method, Shot};
use glam::Vec4;

const FEW: u32 = 4;
pub const MANY: u32 = 16;
/// The spread of square roots, about ten levels of sRGB, below which four samples are within a level of sixteen.
const CALM: f32 = 0.04;

/// Whether a shot may spare rays. Nothing tells a speck's neighbours of it, so a scene with specks may not.
pub fn applies(shot: &Shot) -> bool {
    let Shot { world, camera, image, settings } = shot;
    let is_speck = |object: &crate::world::Object| {
        let bounds = object.bounds();
        let pixel = camera.height_at(bounds.center().distance(camera.position)) / f64::from(image.height);
        bounds.size().max_element() < 3.0 * pixel * object.count() as f64
    };
    settings.samples.is_none()
        && !settings.is_guided()
        && matches!(settings.method, Method::Whitted | Method::Normals)
        && !world.root.objects().iter().any(is_speck)
}

/// The first samples of a pixel.
#[derive(Clone, Copy)]
struct Pilot {
    sum: Vec4,
    least: Vec4,
    most: Vec4,
}

impl Tracer<'_> {
    /// Gives the tile's sums as if each pixel had had [`MANY`] samples.
    pub(super) fn antialias(&mut self, tile: &Tile) -> Option<Vec<Vec4>> {
        let (across, gain) = (tile.width as usize + 2, self.shot.image.exposure.exp2());
        let (left, top) = (tile.left as i32, tile.top as i32);
        let row = |y: i32| (left - 1..=left + tile.width as i32).map(move |x| Request { x, y, index: 0 });
        let mut requests: Vec<Request> = (top - 1..=top + tile.height as i32).flat_map(row).collect();
        let mut pilots = vec![Pilot { sum: Vec4::ZERO, least: Vec4::INFINITY, most: Vec4::ZERO }; requests.len()];
        for index in 0..FEW {
            requests.iter_mut().for_each(|request| request.index = index);
            self.serve(&requests, |at, sample| {
                let Pilot { sum, least, most } = pilots[at];
                pilots[at] = Pilot { sum: sum + sample, least: least.min(sample), most: most.max(sample) };
            })?;
        }
        let (mut sums, mut busy) = (Vec::with_capacity(pilots.len()), Vec::new());
        requests.clear();
        for (x, y) in tile.pixels() {
            let at = (y - tile.top + 1) as usize * across + (x - tile.left + 1) as usize;
            let (above, below) = (at - across, at + across);
            let around = [above - 1, above, above + 1, at - 1, at + 1, below - 1, below, below + 1];
            let (least, most) = around.iter().fold((Vec4::INFINITY, Vec4::ZERO), |(least, most), &i| {
                (least.min(pilots[i].least), most.max(pilots[i].most))
            });
            let is_calm = ((most * gain).sqrt() - (least * gain).sqrt()).max_element() < CALM;
            if !is_calm {
                busy.push(sums.len());
                requests.extend((FEW..MANY).map(|index| Request { x: x as i32, y: y as i32, index }));
            }
            sums.push(pilots[at].sum * if is_calm { (MANY / FEW) as f32 } else { 1.0 });
        }
        self.serve(&requests, |at, sample| sums[busy[at / (MANY - FEW) as usize]] += sample)?;
        Some(sums)
    }
}
