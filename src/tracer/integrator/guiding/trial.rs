//! Traces some plain paths from the camera, and notes how much light each of their bounces found.

use super::{Beacons, fit};
use crate::tracer::integrator::path::Path;
use crate::tracer::integrator::survey::Focus;
use crate::tracer::integrator::wavefront::{Crew, Request, Task, Wavefront};
use crate::tracer::lanes::{Mask, Ray, WAVE, Wide, Word};
use glam::{DVec3, Vec3A};

/// The indices of a trial's samples start here, so that they are none of the picture's.
const FIRST_INDEX: u32 = 1 << 30;
/// Guiding is worth its time only if the squares of what a path's bounces find add up to more than so many times the square
/// of the picture's mean. An even sky gives up to 1 with no noise at all.
const QUIET: f32 = 1.5;

/// One bounce off a surface that is no mirror. Lengths are in radii of the focus, from its centre.
#[derive(Clone, Copy)]
pub struct Segment {
    pub(super) origin: Vec3A,
    pub(super) direction: Vec3A,
    /// The BSDF's.
    pub(super) pdf: f32,
    pub(super) throughput: f32,
    /// What it added to its pixel before the next such bounce.
    pub(super) light: f32,
    pub(super) depth: u32,
    /// Whether it is the first of its path, so that the camera sees its origin.
    is_first: bool,
    slot: u32,
}

pub struct Trial {
    focus: Focus,
    pub paths: usize,
    segments: Vec<Segment>,
    /// The mean over the picture, of the sum of the channels.
    pub brightness: f32,
}

impl Trial {
    /// Gives `None` if the render is stopped.
    pub fn run<L: Wide>(crew: Crew<L>, focus: Focus) -> Option<Self> {
        Self::of_paths(crew, focus, (crew.shot.pixels() / 2).clamp(8192, 65_536))
    }

    pub fn of_paths<L: Wide>(crew: Crew<L>, focus: Focus, paths: usize) -> Option<Self> {
        let image = crew.shot.image;
        // Roberts's R2 sequence spreads any number of points evenly.
        let request = |number: usize| Request {
            x: ((number as f64 * 0.754_877_666_246_693).fract() * f64::from(image.width)) as i32,
            y: ((number as f64 * 0.569_840_290_998_053).fract() * f64::from(image.height)) as i32,
            index: FIRST_INDEX + number as u32,
            place: 0,
        };
        let requests: Vec<Request> = (0..paths).map(request).collect();
        let parts = crew.map(requests.chunks(2 * WAVE), |wavefront, requests| wavefront.try_out(requests, focus))?;
        let brightness = parts.iter().map(|(_, sum)| sum).sum::<f32>() / paths as f32;
        Some(Self {
            focus,
            paths,
            segments: parts.into_iter().flat_map(|(segments, _)| segments).collect(),
            brightness,
        })
    }

    /// Where its paths bounced, and whether the camera sees that place.
    pub fn landings(&self) -> impl Iterator<Item = (Vec3A, bool)> {
        self.segments.iter().map(|segment| (segment.origin, segment.is_first))
    }

    /// Of what the bounces of a path find.
    fn mean_square(&self) -> f32 {
        self.segments.iter().map(|segment| segment.light.powi(2)).sum::<f32>() / self.paths as f32
    }

    /// Whether it found more light than another trial of the same paths, beyond the noise of that light.
    pub fn is_brighter_than(&self, other: &Self) -> bool {
        let variance = (self.mean_square() - other.mean_square()).max(0.0) / self.paths as f32;
        self.brightness - other.brightness > 2.0 * variance.sqrt() + 0.01 * self.brightness
    }

    pub fn beacons(&self) -> Beacons {
        let is_noisy = self.mean_square() > QUIET * self.brightness.powi(2);
        let all = if is_noisy { fit::beacons(&self.segments) } else { Default::default() };
        Beacons { all, origin: self.focus.center, unit: self.focus.radius }
    }
}

impl<L: Wide> Wavefront<'_, L> {
    /// The segments of some paths, in an order that does not depend on the lanes; and the sum of their light.
    fn try_out(&mut self, requests: &[Request], focus: Focus) -> Option<(Vec<Segment>, f32)> {
        self.buffer.reset(requests.len(), true, false);
        self.media.forget();
        self.task = Task::Trial(focus, Vec::new());
        self.trace_paths(requests)?;
        let Task::Trial(_, mut segments) = std::mem::take(&mut self.task) else { return None };
        segments.iter_mut().for_each(|segment| segment.light = self.buffer.brightness(segment.slot));
        segments
            .sort_unstable_by_key(|own| [own.direction, own.origin].map(|vector| vector.to_array().map(f32::to_bits)));
        // What the camera sees directly counts only up to white, or one lamp in view would outweigh the room.
        let white = 3.0 / self.shot.image.exposure.exp2();
        let seen: f32 = (0..requests.len() as u32).map(|slot| self.buffer.brightness(slot).min(white)).sum();
        let found: f32 = segments.iter().map(|segment| segment.light).sum();
        Some((segments, seen + found))
    }

    /// In a trial, notes the bounces of some paths. Gives the slots that they go on with.
    #[inline(always)]
    pub(in crate::tracer::integrator) fn note_bounces(
        &mut self,
        ray: &Ray<L>,
        path: &Path<L>,
        active: Mask<L>,
    ) -> Word<L> {
        let Task::Trial(focus, segments) = &mut self.task else { return path.slot };
        let firsts = self.buffer.is_request(path.slot).bits();
        let slots = self.buffer.fork(path.slot, active);
        let (origins, directions) = (ray.origin.to_array(), ray.direction.to_array());
        let throughput = path.throughput.element_sum();
        let [pdfs, throughputs] = [path.origin.pdf.to_bits().to_array(), throughput.to_bits().to_array()];
        let (depths, own_slots) = (path.depth.to_array(), slots.to_array());
        segments.extend(active.each().map(|lane| Segment {
            origin: DVec3::as_vec3a((origins[lane] - focus.center) / focus.radius),
            direction: directions[lane].as_vec3a(),
            pdf: f32::from_bits(pdfs[lane]),
            throughput: f32::from_bits(throughputs[lane]),
            light: 0.0,
            depth: depths[lane],
            is_first: firsts >> lane & 1 == 1,
            slot: own_slots[lane],
        }));
        slots
    }
}
