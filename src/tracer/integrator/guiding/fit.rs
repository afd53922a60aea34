//! Finds the beacons that the brightest bounces of a trial pass through.
//!
//! Beacons are added one by one, each where it lowers the variance of those bounces most. Half of the bounces choose it,
//! and the other half must bear it out, so that no beacon is set on a chance meeting of a few fireflies.

use super::beacon::Beacon;
use super::flatten::flattened;
use super::{MOST_BEACONS, Segment};
use crate::tracer::math::random::Sequence;
use crate::tracer::sampling::{pick, running_sums};
use arrayvec::ArrayVec;
use glam::Vec3A;

/// How many bright bounces are drawn, and how many of the very brightest count only as much as the next.
const DRAWN: usize = 4096;
const OUTLIERS: usize = 16;
/// The most of them that a ball is fitted to.
const FOR_A_BALL: usize = 700;
/// How many places are tried for a beacon, and how many small changes to the best of them.
const PLACES: usize = 48;
const CHANGES: usize = 240;
/// While it is being placed, a beacon is taken to get a scout at this share of the bounces.
const TRIED_SHARE: f32 = 0.5;
/// A beacon is kept if it takes away this share of the variance that is left, and a smaller share of what there was.
const WORTHWHILE: f32 = 0.15;
const NOTICEABLE: f32 = 0.02;

/// A bright bounce.
#[derive(Clone, Copy)]
pub struct Witness {
    pub origin: Vec3A,
    pub direction: Vec3A,
    /// The density of its direction, with the beacons so far; and what it adds to the variance, times that.
    density: f32,
    stake: f32,
}

impl Witness {
    /// The density of its direction with one more beacon.
    fn density_with(&self, beacon: &Beacon) -> f32 {
        self.density + TRIED_SHARE * beacon.density(self.origin, self.direction)
    }
}

/// What a beacon lowers the variance by. The loss of the other bounces is left out, since that is the same for all.
pub fn saving(beacon: &Beacon, witnesses: &[Witness]) -> f32 {
    witnesses.iter().map(|own| own.stake / own.density - own.stake / own.density_with(beacon)).sum()
}

/// The fewer witnesses a beacon has, the more of the bright place may lie outside it. That part would make fireflies.
fn widened(beacon: Beacon, witnesses: &[Witness]) -> Beacon {
    let count = witnesses.iter().filter(|own| beacon.density(own.origin, own.direction) > 0.0).count();
    beacon.scaled(1.0 + 1.5 / (count.max(1) as f32).sqrt())
}

fn variance(witnesses: &[Witness]) -> f32 {
    witnesses.iter().map(|own| own.stake / own.density).sum()
}

pub fn beacons(segments: &[Segment]) -> ArrayVec<Beacon, MOST_BEACONS> {
    let mut lights: Vec<f32> = segments.iter().map(|segment| segment.light).filter(|light| *light > 0.0).collect();
    if lights.len() < 2 * OUTLIERS {
        return ArrayVec::new();
    }
    let most = *lights.select_nth_unstable_by(OUTLIERS, |a, b| b.total_cmp(a)).1;
    let [mut choosing, mut checking] = witnesses(segments, most);
    let at_first = variance(&checking);
    let mut random = Sequence::default();
    let mut beacons = ArrayVec::<Beacon, MOST_BEACONS>::new();
    while !beacons.is_full() {
        // A ball needs far fewer witnesses than the edges of a pane do.
        let some: Vec<Witness> = choosing.iter().copied().step_by(1 + choosing.len() / FOR_A_BALL).collect();
        let Some(ball) = best_ball(&some, &mut random) else { break };
        let forms = [ball, flattened(ball, &choosing, &mut random)].map(|form| widened(form, &choosing));
        let [round, flat] = forms.map(|form| (form, saving(&form, &checking)));
        let (beacon, saving) = if flat.1 > round.1 { flat } else { round };
        if saving <= (WORTHWHILE * variance(&checking)).max(NOTICEABLE * at_first) {
            break;
        }
        choosing.iter_mut().chain(&mut checking).for_each(|witness| witness.density = witness.density_with(&beacon));
        beacons.push(beacon);
    }
    with_contrasts(&beacons, segments, most)
}

/// Two sets, drawn evenly over the squares of the light, which counts up to `most`.
fn witnesses(segments: &[Segment], most: f32) -> [Vec<Witness>; 2] {
    let square = |segment: &Segment| f64::from(segment.light.min(most) / most).powi(2);
    let step = segments.iter().map(square).sum::<f64>() / DRAWN as f64;
    let mut sets = [Vec::new(), Vec::new()];
    let mut sum = 0.0;
    for segment @ &Segment { origin, direction, pdf, .. } in segments {
        sum += square(segment) / step;
        if sum >= 1.0 {
            let smaller = usize::from(sets[1].len() < sets[0].len());
            sets[smaller].push(Witness { origin, direction, density: pdf, stake: sum.floor() as f32 * pdf });
            sum = sum.fract();
        }
    }
    sets
}

/// Starts from the places where two bounces pass each other, and climbs from the best of those.
fn best_ball(witnesses: &[Witness], random: &mut Sequence) -> Option<Beacon> {
    let sums = running_sums(witnesses.iter().map(|own| f64::from(own.stake / own.density)));
    let mut best: Option<(Beacon, f32)> = None;
    let consider = |best: &mut Option<(Beacon, f32)>, ball: Beacon| {
        let saving = saving(&ball, witnesses);
        if saving > best.map_or(0.0, |(_, most)| most) {
            *best = Some((ball, saving));
        }
    };
    for _ in 0..PLACES {
        let [a, b] = [(); 2].map(|_| witnesses[pick(&sums, random.draw()).0]);
        let across = a.direction.cross(b.direction);
        let [along_a, along_b] =
            [b, a].map(|other| (b.origin - a.origin).cross(other.direction).dot(across) / across.length_squared());
        if along_a > 0.0 && along_b > 0.0 {
            let [on_a, on_b] = [a.origin + a.direction * along_a, b.origin + b.direction * along_b];
            let radius = on_a.distance(on_b).max(1e-3 * along_a);
            for wider in [1.0, 2.5, 6.0] {
                consider(&mut best, Beacon::ball(on_a.midpoint(on_b), radius * wider));
            }
        }
    }
    for change in 0..CHANGES {
        let (Beacon { center, radius, .. }, _) = best?;
        let boldness = 0.6 * (1.0 - change as f32 / CHANGES as f32).powi(2) + 0.05;
        let center = center + random.point().as_vec3a() * radius * boldness;
        consider(&mut best, Beacon::ball(center, radius * (1.0 + boldness * (random.draw() as f32 - 0.5))));
    }
    best.map(|(ball, _)| ball)
}

/// A beacon's contrast is the root mean square of the radiance that bounces found in it, over the mean of all the rest.
fn with_contrasts(beacons: &[Beacon], segments: &[Segment], most: f32) -> ArrayVec<Beacon, MOST_BEACONS> {
    let mut squares = [[0.0f64; 2]; MOST_BEACONS];
    let mut rest = [0.0f64; 2];
    for segment in segments.iter().filter(|_| !beacons.is_empty()) {
        let [light, throughput] = [segment.light.min(most), segment.throughput].map(f64::from);
        // The light was also found, further on, by each of the bounces before this one.
        rest[0] += light * f64::from(segment.depth - 1);
        rest[1] += throughput;
        // The smallest beacon that it meets takes the credit.
        let densities = beacons.iter().map(|beacon| beacon.density(segment.origin, segment.direction)).enumerate();
        match densities.filter(|(_, density)| *density > 0.0).max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((beacon, _)) => {
                squares[beacon] = [squares[beacon][0] + light * light, squares[beacon][1] + throughput.powi(2)]
            }
            None => rest[0] += light,
        }
    }
    let with_contrast = |(beacon, [light, throughput]): (&Beacon, [f64; 2])| {
        let contrast = (light / throughput.max(1e-30)).sqrt() / (rest[0] / rest[1]).max(1e-30);
        Beacon { contrast: contrast.min(1e9) as f32, ..*beacon }
    };
    beacons.iter().zip(squares).map(with_contrast).collect()
}
