//! From a line of balls to the capsules that join them.

use super::capsule::{Hull, Joint};
use super::spline::{CatmullRom, monotone};
use super::{Capsule, Sphere};
use crate::tracer::lanes::One;
use glam::{DQuat, DVec3};

/// The links stay within this share of the radius of what they stand for. Points that lie closer together than that needs
/// would only make a ray test the same surface many times over.
const TOLERANCE: f64 = 0.004;
/// The most links that a curve has between two of its points.
const MOST_STEPS: f64 = 32.0;
/// Links whose ways have a smaller cosine than this meet in a true corner, however many points lie round it.
const CORNER: f64 = 0.94;

#[derive(Clone, Copy)]
pub struct Ball {
    pub center: DVec3,
    pub radius: f64,
}

/// A ball that a link starts or ends in.
#[derive(Clone, Copy)]
struct Knot {
    ball: Sphere,
    /// The length of the tube before it.
    along: f64,
    /// Whether it lies on a curve.
    is_smooth: bool,
}

/// It takes at least one ball.
pub fn links(mut balls: Vec<Ball>, is_smooth: bool, is_closed: bool) -> Vec<Capsule> {
    balls.dedup_by(|next, kept| {
        kept.radius = if next.center == kept.center { kept.radius.max(next.radius) } else { kept.radius };
        next.center == kept.center
    });
    if is_closed
        && balls.len() > 1
        && balls[0].center.abs_diff_eq(balls[balls.len() - 1].center, 1e-9 * balls[0].radius)
    {
        balls.pop();
    }
    let is_closed = is_closed && balls.len() > 2;
    let is_smooth = is_smooth && balls.len() > 2;
    let mut line = if is_smooth { curve(&balls, is_closed) } else { balls };
    if is_closed || line.len() == 1 {
        line.push(line[0]);
    }
    join(&knots(&line, is_smooth), is_closed)
}

/// A curve through the balls, as short lines. A closed one stops just short of its start.
fn curve(balls: &[Ball], is_closed: bool) -> Vec<Ball> {
    let last = balls.len() - 1;
    let beyond =
        |end: Ball, next: Ball| Ball { center: end.center * 2.0 - next.center, radius: end.radius * 2.0 - next.radius };
    let padded = match is_closed {
        true => [&balls[last..], balls, &balls[..2]].concat(),
        false => [&[beyond(balls[0], balls[1])], balls, &[beyond(balls[last], balls[last - 1])]].concat(),
    };
    let span = |four: &[Ball; 4]| {
        let centers = CatmullRom::new(four.map(|ball| ball.center));
        let radii = four.map(|ball| ball.radius);
        // A chord strays from its curve by an eighth of the second derivative, times the square of its share.
        let bend = centers.bend() + 6.0 * (radii[2] - radii[1]).abs();
        let allowed = (8.0 * TOLERANCE * radii[1].max(radii[2])).max(f64::MIN_POSITIVE);
        let steps = (bend / allowed).sqrt().ceil().clamp(1.0, MOST_STEPS);
        let shares = (0..steps as u32).map(move |step| f64::from(step) / steps);
        shares.map(move |share| Ball { center: centers.at(share), radius: monotone(radii, share) })
    };
    padded.array_windows().flat_map(span).chain((!is_closed).then_some(balls[last])).collect()
}

/// The balls of a line that are needed to keep within the tolerance. The first and the last are among them.
fn knots(line: &[Ball], is_smooth: bool) -> Vec<Knot> {
    let mut lengths = vec![0.0];
    line.array_windows().for_each(|[a, b]| lengths.push(lengths[lengths.len() - 1] + a.center.distance(b.center)));
    let is_straight = |first: usize, last: usize| {
        let [from, to] = [line[first], line[last]];
        (first + 1..last).all(|place| {
            let share = (lengths[place] - lengths[first]) / (lengths[last] - lengths[first]);
            let off_line = line[place].center.distance(from.center.lerp(to.center, share));
            let off_radius = (line[place].radius - from.radius - (to.radius - from.radius) * share).abs();
            off_line + off_radius <= TOLERANCE * line[place].radius
        })
    };
    let mut kept = vec![0];
    while let Some(&first) = kept.last().filter(|first| **first < line.len() - 1) {
        // The stretch doubles while it is straight, and then its end is found by halving.
        let fits = |count: usize| first + count < line.len() && is_straight(first, first + count);
        let mut count = 1;
        while fits(2 * count) {
            count *= 2;
        }
        let halves = std::iter::successors(Some(count / 2), |half| Some(half / 2)).take_while(|half| *half > 0);
        kept.push(first + halves.fold(count, |count, half| if fits(count + half) { count + half } else { count }));
    }
    // Points that turn by less than the tolerance can tell are samples of a curve.
    let turns_little = |place: usize| {
        let [before, after] = [place.checked_sub(1).unwrap_or(line.len() - 2), place % (line.len() - 1) + 1];
        let way = |from: usize, to: usize| (line[to].center - line[from].center).normalize_or_zero();
        let turn = way(before, place).cross(way(place, after)).length();
        turn * line[place].center.distance(line[after].center) < 8.0 * TOLERANCE * line[place].radius
    };
    let knot = |&place: &usize| Knot {
        ball: Sphere::new(line[place].center, line[place].radius),
        along: lengths[place],
        is_smooth: is_smooth || turns_little(place),
    };
    kept.iter().map(knot).collect()
}

fn join(knots: &[Knot], is_closed: bool) -> Vec<Capsule> {
    let hulls: Vec<Hull<One>> = knots.array_windows().map(|[from, to]| Hull::of([from.ball, to.ball])).collect();
    let count = hulls.len();
    let length = knots[count].along.max(f64::MIN_POSITIVE);
    let joint = |own: &Hull<One>, knot: &Knot, other: Option<&Hull<One>>| {
        let other = other.filter(|other| knot.is_smooth && other.axis.dot(own.axis).get() > CORNER);
        // The shorter link says more of the way at the knot.
        let share = other.map_or(0.0, |other| (own.length / (own.length + other.length)).get());
        let mixed = other.unwrap_or(own);
        Joint {
            along: ((knot.along / length) as f32).into(),
            is_smooth: other.is_some().into(),
            tangent: own.axis.get().lerp(mixed.axis.get(), share).normalize().as_vec3a().into(),
            taper: (own.taper + (mixed.taper - own.taper) * share).narrow(),
        }
    };
    let mut frame = DQuat::from_rotation_arc(DVec3::X, hulls[0].axis.get());
    let mut capsules = Vec::with_capacity(count);
    for (link, hull) in hulls.iter().enumerate() {
        let before = (link > 0 || is_closed).then_some((link + count - 1) % count);
        let after = (link + 1 < count || is_closed).then_some((link + 1) % count);
        // The frame is carried along with no twist.
        frame = (DQuat::from_rotation_arc((frame * DVec3::X).normalize(), hull.axis.get()) * frame).normalize();
        capsules.push(Capsule {
            ends: [knots[link].ball, knots[link + 1].ball],
            beyond: [knots[before.unwrap_or(link)].ball, knots[after.unwrap_or(link) + 1].ball],
            has_before: before.is_some().into(),
            joints: [(link, before), (link + 1, after)]
                .map(|(knot, other)| joint(hull, &knots[knot], other.map(|other| &hulls[other]))),
            side: (frame * DVec3::Z).as_vec3a().into(),
        });
    }
    capsules
}
