//! Where photons are sent.
//!
//! The specular shapes are put into boxes. A ray from a lamp to a shape in a box leaves that box at exactly one point, even
//! if the lamp is inside. So a photon is drawn as a point on a box's face, and a sample of a lamp from there. It counts only
//! if the first thing that it meets belongs to that box, so boxes may overlap.
//!
//! Trial photons then show which patches of the faces send light to where the camera looks, and those are cut finer.

use super::Caustics;
use super::importance::Importance;
use super::landing::Photon;
use super::map::PhotonMap;
use crate::tracer::integrator::guiding::Trial;
use crate::tracer::integrator::survey::Focus;
use crate::tracer::integrator::wavefront::Crew;
use crate::tracer::lanes::{WAVE, Wide};
use crate::tracer::math::Bounds;
use crate::tracer::math::random::Sequence;
use crate::tracer::sampling::running_sums;
use glam::DVec3;
use rustc_hash::FxHashMap;
use std::ops::Range;

const MOST_BOXES: usize = 256;
/// A box is wider than its shapes by this share of its diagonal at least.
const MARGIN: f64 = 0.05;
const TRIALS: u32 = 5;
/// A patch is cut into quarters while it would get so many photons of a trial.
const CROWDED: f64 = 64.0;
/// Fewer photons than this in view tell nothing.
const FRUITFUL: f64 = 32.0;
/// Photons for each sample of a pixel, where caustics are all the light; and the least share of that where they are none.
const PHOTONS: f64 = 0.4;
const LEAST_NEED: f64 = 0.01;
/// The fewest photons for each sample, however small the picture; and the most of an epoch.
const FEWEST: f64 = 1024.0;
const MOST: f64 = 2e6;

/// A rectangle on a face of a box.
#[derive(Clone, Copy)]
pub struct Patch {
    pub corner: DVec3,
    pub sides: [DVec3; 2],
    /// Into the box.
    pub normal: DVec3,
    pub target: u32,
    /// The share of the photons that it gets, and the share that it would get if nothing were known.
    chance: f64,
    prior: f64,
}

impl Patch {
    fn quarters(self) -> [Self; 4] {
        let [across, up] = self.sides.map(|side| side / 2.0);
        let quarter = Self { sides: [across, up], chance: self.chance / 4.0, prior: self.prior / 4.0, ..self };
        [DVec3::ZERO, across, up, across + up].map(|offset| Self { corner: self.corner + offset, ..quarter })
    }
}

/// One photon's patch, its number among those of that patch, and the area that it stands for.
#[derive(Clone, Copy)]
pub struct Draw {
    pub patch: u32,
    pub index: u32,
    pub area: f32,
}

pub struct Aim {
    pub boxes: Vec<Bounds>,
    /// The box of each specular member of the root.
    pub targets: FxHashMap<u32, u32>,
    pub patches: Vec<Patch>,
    /// From [`LEAST_NEED`] to 1.
    need: f64,
    /// How many photons of the last trial the picture would effectively show.
    effective: f64,
}

/// The photons of a face that lies right beside a lamp would differ greatly in their flux. So a box keeps its distance from
/// its shapes, and from a long lamp among them by that lamp's own size.
fn with_margin(bounds: Bounds, emitters: &[Bounds]) -> Bounds {
    let housed = emitters.iter().filter(|emitter| bounds.holds(emitter.center()));
    let margin = housed.map(|emitter| emitter.size().x / 2.0).fold(bounds.size().length() * MARGIN, f64::max);
    Bounds::around(bounds.center(), bounds.size() / 2.0 + margin)
}

impl Aim {
    /// It takes the specular members of the root, each with its box; and the boxes of the emitters that may lie among them.
    pub fn at(mut members: Vec<(u32, Bounds)>, emitters: &[Bounds]) -> Self {
        let mut aim =
            Self { boxes: Vec::new(), targets: FxHashMap::default(), patches: Vec::new(), need: 1.0, effective: 0.0 };
        let count = members.len().min(MOST_BOXES);
        aim.add_boxes(&mut members, count);
        aim.boxes.iter_mut().for_each(|bounds| *bounds = with_margin(*bounds, emitters));
        for (target, bounds) in (0..).zip(&aim.boxes) {
            let size = bounds.size();
            let whole = 2.0 * size.dot(DVec3::new(size.y, size.z, size.x));
            for (axis, is_high) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
                let sides = [1, 2].map(|next| DVec3::AXES[(axis + next) % 3] * size);
                let inwards = DVec3::AXES[axis];
                let corner = bounds.min + if is_high { inwards * size } else { DVec3::ZERO };
                let normal = if is_high { -inwards } else { inwards };
                let prior = sides[0].length() * sides[1].length() / whole / count as f64;
                aim.patches.extend((prior > 0.0).then_some(Patch {
                    corner,
                    sides,
                    normal,
                    target,
                    chance: prior,
                    prior,
                }));
            }
        }
        aim
    }

    fn add_boxes(&mut self, members: &mut [(u32, Bounds)], count: usize) {
        if count == 1 {
            self.targets.extend(members.iter().map(|(member, _)| (*member, self.boxes.len() as u32)));
            let bounds = members.iter().map(|(_, bounds)| *bounds).fold(Bounds::EMPTY, Bounds::union);
            return self.boxes.push(bounds);
        }
        let axis = Bounds::of_points(members.iter().map(|(_, bounds)| bounds.center())).size().max_position();
        let cut = members.len() * (count / 2) / count;
        members.select_nth_unstable_by(cut, |(_, a), (_, b)| a.center()[axis].total_cmp(&b.center()[axis]));
        let (low, high) = members.split_at_mut(cut);
        self.add_boxes(low, count / 2);
        self.add_boxes(high, count - count / 2);
    }

    /// Gives `None` if the render is stopped.
    pub fn refined<L: Wide>(mut self, crew: Crew<L>, focus: Focus, paths: &Trial) -> Option<Self> {
        let importance = Importance::new(paths, focus);
        let count = (crew.shot.pixels() / 8).clamp(4096, 32_768).max(4 * self.patches.len());
        for trial in 0..TRIALS {
            let mut squares = vec![0.0; self.patches.len()];
            let mut seen = 0.0;
            for photon in self.shoot(crew, count, !trial)? {
                let worth = f64::from(photon.flux.element_sum()) * f64::from(importance.at(photon.position));
                squares[photon.patch as usize] += worth * worth;
                seen += worth;
            }
            self.effective = seen * seen / squares.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            // The variance is least if each patch's chance goes by the root of the mean square of what it yields.
            let merits: Vec<f64> =
                self.patches.iter().zip(squares).map(|(patch, squares)| (squares * patch.chance).sqrt()).collect();
            let total: f64 = merits.iter().sum();
            for (patch, merit) in self.patches.iter_mut().zip(merits).filter(|_| total.is_normal()) {
                // A patch that one trial happens to find nothing in must not starve: its few photons would be blotches.
                patch.chance = 0.5 * merit / total + 0.4 * patch.chance + 0.1 * patch.prior;
            }
            for _ in 0..2 {
                let is_crowded = |patch: &mut Patch| patch.chance * count as f64 > CROWDED;
                let crowded: Vec<Patch> = self.patches.extract_if(.., is_crowded).collect();
                self.patches.extend(crowded.into_iter().flat_map(Patch::quarters));
            }
            // A surface typically shows about a sixth of the light that falls on it.
            let shown = seen / 6.0;
            let share = shown / (shown + f64::from(paths.brightness)).max(1e-30);
            // Where a few photons carry most of that light, more are needed.
            let unevenness = (100.0 / self.effective.max(1.0)).clamp(1.0, 4.0);
            self.need = (share * unevenness).sqrt().clamp(LEAST_NEED, 1.0);
        }
        Some(self)
    }

    pub fn has_targets_of(&self, other: &Self) -> bool {
        self.boxes == other.boxes && self.targets == other.targets
    }

    /// Whether hardly a photon comes into view: because there is no light for them to carry, or because the view is tiny.
    pub fn is_fruitless(&self) -> bool {
        self.effective < FRUITFUL
    }

    /// Gives `None` if the render is stopped.
    pub fn photon_map<L: Wide>(&self, crew: Crew<L>, caustics: &Caustics, epoch: Range<u32>) -> Option<PhotonMap> {
        let for_each_sample = (crew.shot.pixels() as f64 * PHOTONS * self.need).max(FEWEST);
        let count = ((for_each_sample * epoch.len() as f64).min(MOST) / caustics.sources.len() as f64).max(FEWEST);
        PhotonMap::new(crew, &self.shoot(crew, count as usize, epoch.start)?, caustics.focus, epoch)
    }

    /// Spreads so many draws evenly over the patches' chances. Each `round` gives other photons.
    fn shoot<L: Wide>(&self, crew: Crew<L>, count: usize, round: u32) -> Option<Vec<Photon>> {
        let shift = Sequence(u64::from(round) << 32 | u64::from(crew.shot.settings.seed)).draw();
        let sums = running_sums(self.patches.iter().map(|patch| patch.chance * count as f64));
        let mut draws = Vec::with_capacity(count);
        for ((number, patch), sum) in (0..).zip(&self.patches).zip(sums) {
            let area = (patch.sides[0].length() * patch.sides[1].length() / (patch.chance * count as f64)) as f32;
            let own = ((sum + shift) as usize).saturating_sub(draws.len());
            draws.extend((0..own as u32).map(|index| Draw { patch: number, index, area }));
        }
        let volleys = crew.map(draws.chunks(WAVE), |wavefront, draws| wavefront.shoot(self, draws, round))?;
        Some(volleys.concat())
    }
}
