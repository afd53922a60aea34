//! Tells broad surfaces from small things. A square spreads its photons' light over all of its area, so a pebble or a wire
//! that fills only a part of it would come out too dark. Such a square must be cut.

use super::landing::Photon;
use crate::tracer::integrator::wavefront::{Crew, Wavefront};
use crate::tracer::lanes::{Ray, WAVE, Wide};
use glam::DVec3;

/// A surface is felt for at so many widths of a square from a photon, and so many widths above and below its plane.
const REACH: f64 = 3.0;
const LEEWAY: f64 = 1.25;
/// The least cosine between the normals of two places that count as one smooth surface.
const ALIKE: f32 = 0.85;
/// How many rays feel round a photon: two pairs of opposites.
const FEELERS: usize = 4;
/// Among many small things, feelers find others by chance. So they try again at scales that are this much finer.
const FINER: f32 = 4.0;
/// A square with more surfaces than this is cut without a test.
const MOST_SURFACES: usize = 4;

/// One photon for each of the surfaces that some photons lie on, unless those are too many. `width` is their square's.
pub fn surfaces<'p>(
    photons: impl Iterator<Item = &'p Photon>,
    width: f32,
) -> Option<arrayvec::ArrayVec<&'p Photon, MOST_SURFACES>> {
    let mut firsts = arrayvec::ArrayVec::<&Photon, MOST_SURFACES>::new();
    for photon in photons {
        // The chord between two points of a plane or a ball is at a right angle to the sum of their normals.
        let is_beside = |first: &&Photon| {
            let step = (photon.position - first.position).dot(photon.normal + first.normal) / 2.0;
            photon.normal.dot(first.normal) > ALIKE && step.abs() < 0.15 * width
        };
        if !firsts.iter().any(is_beside) {
            firsts.try_push(photon).ok()?;
        }
    }
    Some(firsts)
}

/// A photon, and the width of the finest square that it may get. Lengths are in the pixels of the focus.
pub struct Foothold<'p> {
    pub photon: &'p Photon,
    pub finest: f32,
}

/// For each foothold: whether its surface is broad enough for a square of some width. Gives `None` if the render is stopped.
pub fn are_broad<L: Wide>(crew: Crew<L>, footholds: &[Foothold], width: f32) -> Option<Vec<bool>> {
    let verdicts = crew.map(footholds.chunks(WAVE / FEELERS), |wavefront, footholds| {
        let mut are_broad = vec![true; footholds.len()];
        let mut scale = width;
        loop {
            let is_open = |row: &usize| are_broad[*row] && scale > footholds[*row].finest;
            let open: Vec<usize> = (0..footholds.len()).filter(is_open).collect();
            if open.is_empty() {
                return (!wavefront.is_stopped()).then_some(are_broad);
            }
            let photons: Vec<&Photon> = open.iter().map(|row| footholds[*row].photon).collect();
            for (row, goes_on) in open.into_iter().zip(wavefront.feel_around(&photons, scale)) {
                are_broad[row] = goes_on;
            }
            scale /= FINER;
        }
    })?;
    Some(verdicts.concat())
}

impl<L: Wide> Wavefront<'_, L> {
    /// Whether each photon's surface goes on to one side at least, in both directions. The edge of a table does.
    fn feel_around(&mut self, photons: &[&Photon], width: f32) -> Vec<bool> {
        let focus = self.caustics().focus;
        let width = f64::from(width) * focus.pixel;
        let mut inspector = self.inspector.take().unwrap_or_default();
        for (number, photon) in photons.iter().enumerate() {
            let normal = photon.normal.as_dvec3();
            let above = focus.center + photon.position.as_dvec3() * focus.pixel + normal * (LEEWAY * width);
            let (across, along) = normal.normalize().any_orthonormal_pair();
            let sides: [DVec3; FEELERS] = [across, -across, along, -along];
            for (row, side) in (number * FEELERS..).zip(sides) {
                let origin = above + side * (REACH * width);
                inspector.rays.set(row, Ray { origin: origin.into(), direction: (-normal).into() });
            }
        }
        self.inspect(&mut inspector, (0..photons.len() * FEELERS).map(|row| (row, 2.0 * LEEWAY * width)));
        let is_found = |row: usize| {
            // Glass may hide the surface, as shallow water does.
            inspector.boundaries_of(row).first().is_some_and(|boundary| {
                let cosine = boundary.normal.get().dot(photons[row / FEELERS].normal.into());
                boundary.is_glass.get() || cosine.abs() > ALIKE
            })
        };
        let goes_on = |first: usize| [first, first + 2].into_iter().all(|row| is_found(row) || is_found(row + 1));
        let verdicts = (0..photons.len()).map(|number| goes_on(number * FEELERS)).collect();
        self.inspector = Some(inspector);
        verdicts
    }
}
