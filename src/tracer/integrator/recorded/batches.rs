//! From the tiles of a film to runs of samples for a GPU, and back. It needs many pixels at once, so tiles go together.

use super::Pass;
use crate::tracer::film::{Guide, Tile};
use crate::tracer::integrator::Progress;
use crate::tracer::integrator::antialias::{Antialiasing, MANY};
use crate::tracer::integrator::wavefront::Request;
use glam::Vec4;
use rayon::prelude::*;
use web_time::Instant;

/// Some samples of one pixel: its column and its row, the index of the first, and how many.
pub type Run = [u32; 4];

/// What runs a pass's shader.
pub trait Dispatcher {
    /// How many samples it takes in a moment, as far as it knows.
    fn pace(&self) -> f64;

    /// How many pixels keep it busy.
    fn breadth(&self) -> usize;

    /// Adds the samples of each run to its [`Pass::outputs`], in order. Gives `None` if it cannot, or is stopped.
    fn add(&mut self, runs: &[Run], outputs: &mut [Vec4]) -> Option<()>;
}

impl Pass<'_> {
    /// As [`crate::tracer::integrator::Shot::expose`], within its epoch. Gives `None` if the dispatcher does.
    pub fn expose(
        &self,
        dispatcher: &mut impl Dispatcher,
        (tiles, samples): (&mut [Tile], u32),
        progress: &Progress,
        until: Option<Instant>,
    ) -> Option<()> {
        let target = self.shot.noise_target();
        for tile in tiles.iter_mut() {
            self.shot.counting(tile, progress, |tile| tile.judge_anew(target));
        }
        let mut left: Vec<(u32, &mut Tile)> = (0..).zip(tiles).filter(|(_, tile)| !tile.is_finished(samples)).collect();
        // Each batch is spread over the picture. The pace of an empty sky would give what lies below it far too long a slice.
        left.sort_unstable_by_key(|(place, _)| place.reverse_bits());
        let mut batch: Vec<&mut Tile> = Vec::new();
        loop {
            batch.retain(|tile| !tile.is_finished(samples));
            let mut pixels: usize = batch.iter().map(|tile| tile.area()).sum();
            while pixels < dispatcher.breadth()
                && let Some((_, tile)) = left.pop()
            {
                pixels += tile.area();
                batch.push(tile);
            }
            if batch.is_empty() {
                return Some(());
            }
            let is_fresh = samples == MANY && batch.iter().all(|tile| tile.samples == 0);
            if is_fresh && self.setup.specks.is_some() {
                self.antialias(dispatcher, &mut batch, progress)?;
            } else {
                let more = (dispatcher.pace() / pixels as f64).clamp(1.0, 1e6) as u32;
                let goal = |tile: &Tile| tile.next_stop(samples, target).min(tile.samples.saturating_add(more));
                self.add_samples(dispatcher, &mut batch, goal, progress)?;
            }
            if until.is_some_and(|until| Instant::now() >= until) {
                return Some(());
            }
        }
    }

    fn add_samples(
        &self,
        dispatcher: &mut impl Dispatcher,
        batch: &mut [&mut Tile],
        goal: impl Fn(&Tile) -> u32 + Sync,
        progress: &Progress,
    ) -> Option<()> {
        let (shot, each) = (self.shot, self.outputs());
        let order = |tile: &Tile| Request::covering(tile.left as i32, tile.top as i32, tile.width, tile.height);
        let pixels: usize = batch.iter().map(|tile| tile.area()).sum();
        let mut runs = vec![[0; 4]; pixels];
        let mut outputs = vec![Vec4::ZERO; pixels * each];
        let shares = shares_of(&mut runs, batch, 1).into_par_iter().zip(shares_of(&mut outputs, batch, each));
        shares.zip(&*batch).for_each(|((runs, outputs), tile)| {
            let count = goal(tile) - tile.samples;
            for ((pixel, run), own) in order(tile).iter().zip(runs).zip(outputs.chunks_exact_mut(each)) {
                let place = pixel.place as usize;
                let Guide { albedo, normal } = tile.guides.get(place).copied().unwrap_or_default();
                *run = [pixel.x as u32, pixel.y as u32, tile.samples, count];
                own.copy_from_slice(&[tile.sums.get(place).copied().unwrap_or_default(), albedo, normal][..each]);
            }
        });
        dispatcher.add(&runs, &mut outputs)?;
        shares_of(&mut outputs, batch, each).into_par_iter().zip(batch).for_each(|(outputs, tile)| {
            let mut sums = vec![Vec4::ZERO; tile.area()];
            tile.guides.resize(if each > 1 { tile.area() } else { 0 }, Guide::default());
            for (pixel, own) in order(tile).iter().zip(outputs.chunks_exact(each)) {
                sums[pixel.place as usize] = own[0];
                if let &[_, albedo, normal] = own {
                    tile.guides[pixel.place as usize] = Guide { albedo, normal };
                }
            }
            shot.counting(tile, progress, |tile| {
                (tile.samples, tile.sums) = (goal(tile), sums.into());
                tile.judge(shot.noise_target());
            });
        });
        Some(())
    }

    /// The tiles take their rounds together.
    fn antialias(&self, dispatcher: &mut impl Dispatcher, batch: &mut [&mut Tile], progress: &Progress) -> Option<()> {
        let (shot, specks) = (self.shot, self.setup.specks.as_ref()?);
        let mut all: Vec<Antialiasing> = batch.par_iter().map(|tile| Antialiasing::new(shot, tile, specks)).collect();
        loop {
            let requests = all.iter().flat_map(|own| &own.requests);
            let runs: Vec<Run> = requests.map(|own| [own.x as u32, own.y as u32, own.index, 1]).collect();
            if runs.is_empty() {
                break;
            }
            let mut samples = vec![Vec4::ZERO; runs.len()];
            dispatcher.add(&runs, &mut samples)?;
            let mut rest = &samples[..];
            let shares: Vec<_> = all.iter().filter_map(|own| rest.split_off(..own.requests.len())).collect();
            all.par_iter_mut().zip(shares).for_each(|(own, samples)| own.take(samples));
        }
        for (tile, own) in batch.iter_mut().zip(all) {
            shot.counting(tile, progress, |tile| (tile.samples, tile.sums) = (MANY, own.sums(tile).into()));
        }
        Some(())
    }
}

/// Cuts a list into a piece for each tile, with so many items for each of its pixels.
fn shares_of<'l, T>(mut list: &'l mut [T], tiles: &[&mut Tile], each: usize) -> Vec<&'l mut [T]> {
    tiles.iter().filter_map(|tile| list.split_off_mut(..tile.area() * each)).collect()
}
