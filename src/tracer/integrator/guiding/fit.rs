//! Finds the balls that the brightest bounces of a trial pass through.
//!
//! Beacons are added one by one, each where it lowers the variance of those bounces most. Half of the bounces choose it,
//! and the other half must bear it out, so that no beacon is set on a chance meeting of a few fireflies.

use super::{Beacon, MOST_BEACONS, Segment};
use crate::tracer::math::random::Sequence;
use crate::tracer::sampling::{pick, running_sums};
use arrayvec::ArrayVec;
use glam::Vec3A;
use std::f32::consts::TAU;

/// How many bright bounces are drawn, and how many of the very brightest count only as much as the next.
const DRAWN: usize = 1024;
const OUTLIERS: usize = 16;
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
struct Witness {
    origin: Vec3A,
    direction: Vec3A,
    /// The density of its direction, with the beacons so far; and what it adds to the variance, times that.
    density: f32,
    stake: f32,
}

#[derive(Clone, Copy)]
struct Ball {
    center: Vec3A,
    radius: f32,
}

impl Ball {
    /// The density of a direction that is drawn evenly over the ball's cone.
    #[inline]
    fn density(&self, origin: Vec3A, direction: Vec3A) -> f32 {
        let offset = self.center - origin;
        let sine_squared = (self.radius.powi(2) / offset.length_squared()).clamp(1e-6, 0.9);
        let is_within = offset.dot(direction) > 0.0
            && offset.cross(direction).length_squared() < sine_squared * offset.length_squared();
        if is_within { (1.0 + (1.0 - sine_squared).sqrt()) / (TAU * sine_squared) } else { 0.0 }
    }

    /// What the variance falls by. The loss of the other bounces is left out, since that is the same for every ball.
    fn saving(&self, witnesses: &[Witness]) -> f32 {
        let saving = |own: &Witness| own.stake / own.density - own.stake / self.mixed(own);
        witnesses.iter().map(saving).sum()
    }

    /// The fewer witnesses it has, the more of the bright place may lie outside it. That part would make fireflies.
    fn widened(self, witnesses: &[Witness]) -> Self {
        let count = witnesses.iter().filter(|own| self.density(own.origin, own.direction) > 0.0).count();
        Self { radius: self.radius * (1.0 + 2.0 / (count.max(1) as f32).sqrt()), ..self }
    }

    fn mixed(&self, witness: &Witness) -> f32 {
        witness.density + TRIED_SHARE * self.density(witness.origin, witness.direction)
    }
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
    let mut balls = ArrayVec::<Ball, MOST_BEACONS>::new();
    while !balls.is_full() {
        let Some(ball) = best_ball(&choosing, &mut random) else { break };
        let saving = ball.saving(&checking);
        if saving <= (WORTHWHILE * variance(&checking)).max(NOTICEABLE * at_first) {
            break;
        }
        let ball = ball.widened(&choosing);
        choosing.iter_mut().chain(&mut checking).for_each(|witness| witness.density = ball.mixed(witness));
        balls.push(ball);
    }
    with_contrasts(&balls, segments, most)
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
fn best_ball(witnesses: &[Witness], random: &mut Sequence) -> Option<Ball> {
    let sums = running_sums(witnesses.iter().map(|own| f64::from(own.stake / own.density)));
    let mut best: Option<(Ball, f32)> = None;
    let consider = |best: &mut Option<(Ball, f32)>, ball: Ball| {
        let saving = ball.saving(witnesses);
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
                consider(&mut best, Ball { center: on_a.midpoint(on_b), radius: radius * wider });
            }
        }
    }
    for change in 0..CHANGES {
        let (Ball { center, radius }, _) = best?;
        let boldness = 0.6 * (1.0 - change as f32 / CHANGES as f32).powi(2) + 0.05;
        let center = center + random.point().as_vec3a() * radius * boldness;
        consider(&mut best, Ball { center, radius: radius * (1.0 + boldness * (random.draw() as f32 - 0.5)) });
    }
    best.map(|(ball, _)| ball)
}

/// A ball's contrast is the root mean square of the radiance that bounces found in it, over the mean of all the rest.
fn with_contrasts(balls: &[Ball], segments: &[Segment], most: f32) -> ArrayVec<Beacon, MOST_BEACONS> {
    let mut squares = [[0.0f64; 2]; MOST_BEACONS];
    let mut rest = [0.0f64; 2];
    for segment in segments.iter().filter(|_| !balls.is_empty()) {
        let [light, throughput] = [segment.light.min(most), segment.throughput].map(f64::from);
        // The light was also found, further on, by each of the bounces before this one.
        rest[0] += light * f64::from(segment.depth - 1);
        rest[1] += throughput;
        // The smallest ball that it meets takes the credit.
        let densities = balls.iter().map(|ball| ball.density(segment.origin, segment.direction)).enumerate();
        match densities.filter(|(_, density)| *density > 0.0).max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((ball, _)) => {
                squares[ball] = [squares[ball][0] + light * light, squares[ball][1] + throughput.powi(2)]
            }
            None => rest[0] += light,
        }
    }
    let beacon = |(&Ball { center, radius }, [light, throughput]): (&Ball, [f64; 2])| {
        let contrast = (light / throughput.max(1e-30)).sqrt() / (rest[0] / rest[1]).max(1e-30);
        Beacon { center, radius, contrast: contrast.min(1e9) as f32 }
    };
    balls.iter().zip(squares).map(beacon).collect()
}
