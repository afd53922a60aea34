//! Finds the pane that the bright bounces through a ball go through, if they have one.
//!
//! It searches for a plane and for the directions of two sides. The bounces themselves then say where the sides lie.

use super::beacon::Beacon;
use super::fit::{Witness, saving};
use crate::tracer::math::random::Sequence;
use glam::Vec3A;

/// Fewer witnesses than this say nothing of a form.
const FEWEST: usize = 48;
/// How many planes are tried at random, and how many small changes to the best of them.
const PLANES: usize = 48;
const CHANGES: usize = 200;

#[derive(Clone, Copy)]
struct Guess {
    point: Vec3A,
    sides: [Vec3A; 2],
    /// The share of the witnesses that each side leaves out, as having found some other light.
    strays: f32,
}

impl Guess {
    fn pane(&self, witnesses: &[Witness]) -> Beacon {
        let normal = self.sides[0].cross(self.sides[1]);
        let duals = [self.sides[1].cross(normal), normal.cross(self.sides[0])];
        let crossing = |own: &Witness| {
            let offset = own.origin - self.point;
            offset - own.direction * (offset.dot(normal) / own.direction.dot(normal))
        };
        let crossings: Vec<Vec3A> = witnesses.iter().map(crossing).collect();
        let mut center = self.point;
        let halves = [0, 1].map(|side| {
            let along = |crossing: &Vec3A| crossing.dot(duals[side]) / normal.length_squared();
            let mut places: Vec<f32> = crossings.iter().map(along).collect();
            let strays = (places.len() as f32 * self.strays) as usize;
            let [low, high] =
                [strays, places.len() - 1 - strays].map(|rank| *places.select_nth_unstable_by(rank, f32::total_cmp).1);
            center += self.sides[side] * low.midpoint(high);
            self.sides[side] * ((high - low) / 2.0)
        });
        // Rounding must not leave the outermost witnesses outside.
        Beacon::flat(center, halves).scaled(1.001)
    }
}

/// The better of a ball and the best pane that is found in it.
pub fn flattened(ball: Beacon, witnesses: &[Witness], random: &mut Sequence) -> Beacon {
    // The best ball leaves a pane's corners out.
    let wider = ball.scaled(1.15);
    let within: Vec<Witness> =
        witnesses.iter().copied().filter(|own| wider.density(own.origin, own.direction) > 0.0).collect();
    if within.len() < FEWEST {
        return ball;
    }
    let mut best = (Guess { point: ball.center, sides: [Vec3A::X, Vec3A::Z], strays: 0.02 }, 0.0);
    let consider = |best: &mut (Guess, f32), guess: Guess| {
        let saving = saving(&guess.pane(&within), &within);
        if saving > best.1 {
            *best = (guess, saving);
        }
    };
    // Most rooms are built along the axes.
    let upright = [[Vec3A::X, Vec3A::Z], [Vec3A::X, Vec3A::Y], [Vec3A::Y, Vec3A::Z]];
    let slanting = (0..PLANES).map(|_| random.point().as_vec3a().normalize().any_orthonormal_pair().into());
    for sides in upright.into_iter().chain(slanting) {
        let guess = Guess { point: ball.center, sides, strays: 0.02 };
        consider(&mut best, guess);
    }
    for change in 0..CHANGES {
        let mut guess = best.0;
        let boldness = 0.5 * (1.0 - change as f32 / CHANGES as f32).powi(2) + 0.02;
        let step = random.point().as_vec3a() * boldness;
        let normal = guess.sides[0].cross(guess.sides[1]).normalize();
        let side = &mut guess.sides[change % 2];
        match change % 7 {
            0 | 1 => guess.point += step * ball.radius,
            2 | 3 => *side = (*side + normal * step.x).normalize(),
            4 | 5 => *side = (*side + step.reject_from_normalized(normal)).normalize(),
            _ => guess.strays = 0.1 * (random.draw() as f32).powi(4),
        }
        consider(&mut best, guess);
    }
    if best.1 > saving(&ball, &within) { best.0.pane(&within) } else { ball }
}
