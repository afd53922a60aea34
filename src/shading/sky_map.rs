//! Draws directions where a sky is bright.

use super::direction_at;
use crate::math::sampling::{pick, running_sums};
use glam::{DVec2, DVec3, Vec2};
use std::f64::consts::{PI, TAU};

pub struct SkyMap {
    /// Running sums: along each row from the bottom, and over the rows.
    cells: Vec<Vec<f64>>,
    rows: Vec<f64>,
}

impl SkyMap {
    /// Bounces find an even sky well, so only what is above the mean counts. There is none if nothing is far above it.
    pub(super) fn new(brightness: &[Vec<f32>], mean: f32) -> Option<Self> {
        let (height, width) = (brightness.len(), brightness[0].len());
        let row = |y: usize| {
            // A bright pixel is filtered into the cells round it.
            let band = &brightness[y.saturating_sub(1)..height.min(y + 2)];
            let around = |x: usize| {
                band.iter().map(|row| row[(x + width - 1) % width] + row[x] + row[(x + 1) % width]).sum::<f32>()
                    / (3 * band.len()) as f32
            };
            running_sums(
                (0..width)
                    .map(|x| f64::from((around(x) - mean).max(0.0)) * ((y as f64 + 0.5) / height as f64 * PI).sin()),
            )
        };
        brightness
            .iter()
            .flatten()
            .any(|cell| *cell > 4.0 * mean)
            .then(|| {
                let cells: Vec<_> = (0..height).map(row).collect();
                Self { rows: running_sums(cells.iter().map(|row| row[width - 1])), cells }
            })
            .filter(|map| map.rows[height - 1] > 0.0)
    }

    /// A direction and its density.
    pub fn sample(&self, u: Vec2) -> (DVec3, f32) {
        let (y, up) = pick(&self.rows, u.y.into());
        let (x, along) = pick(&self.cells[y], u.x.into());
        let direction = direction_at(DVec2::new(
            (x as f64 + along) / self.cells[y].len() as f64,
            (y as f64 + up) / self.rows.len() as f64,
        ));
        (direction, self.density(x, y, direction))
    }

    pub fn pdf(&self, direction: DVec3) -> f32 {
        let cell = |share: f64, count: usize| ((share * count as f64) as usize).min(count - 1);
        let (u, v) = (direction.x.atan2(-direction.z) / TAU + 0.5, direction.y.clamp(-1.0, 1.0).asin() / PI + 0.5);
        self.density(cell(u, self.cells[0].len()), cell(v, self.rows.len()), direction)
    }

    fn density(&self, x: usize, y: usize, direction: DVec3) -> f32 {
        let row = &self.cells[y];
        let chance = (row[x] - x.checked_sub(1).map_or(0.0, |before| row[before])) / self.rows[self.rows.len() - 1];
        let level = (direction.x * direction.x + direction.z * direction.z).sqrt().max(1e-9);
        (chance * (row.len() * self.rows.len()) as f64 / (TAU * PI * level)) as f32
    }
}
