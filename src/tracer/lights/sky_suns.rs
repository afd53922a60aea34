//! Finds the suns in a sky, so that `whitted` can treat them as lights.
//!
//! A sky is parted at a ceiling of brightness. What rises above that is a sun where it is a fair share of all the light,
//! and lies together with little round it. A bright horizon or a field of stars is none.

use super::Light;
use super::sky_cell::{Cell, FACES};
use super::sky_survey::{Survey, colors_at};
use crate::tracer::lanes::{Color, Lanes, Point};
use crate::tracer::math::Rgb;
use crate::tracer::tape::Compiled;
use glam::DVec3;
use std::f64::consts::PI;

/// The ceiling, in means of the sky below it.
const CEILING: f64 = 4.0;
/// The least share of the sky's light that a sun gives.
const LEAST_SHARE: f64 = 0.05;
/// The radii that are tried for a sun's core, in degrees. Its glow reaches twice as far.
const RADII: [f64; 6] = [0.75, 1.5, 3.0, 6.0, 12.0, 24.0];
/// The most light that the glow may have, for each unit in the core.
const MOST_GLOW: f64 = 0.2;
/// Suns are looked for in the brightest few of the regions, which are the cells of this level.
const REGION_LEVEL: u32 = 2;
const MOST_SEARCHES: usize = 8;

/// The suns of a sky, which may be none.
#[derive(Default)]
pub struct Suns {
    all: Vec<Sun>,
    /// Brightness is the sum of the channels.
    ceiling: f32,
}

struct Sun {
    light: Light,
    /// What it adds to the sky's mean colour.
    mean: Rgb,
    /// It stands for all that is above the ceiling in this cone.
    cone: Cone,
}

/// The light above the ceiling in one cell.
struct Excess {
    region: usize,
    /// The mean of all its directions, which is a little shorter than 1.
    direction: DVec3,
    brightness: f32,
    /// What it adds to the sky's mean colour.
    mean: DVec3,
}

#[derive(Clone, Copy)]
struct Cone {
    axis: DVec3,
    cosine: f64,
}

impl Suns {
    pub(super) fn find(function: &Compiled, survey: &Survey) -> Self {
        let whole = f64::from(survey.mean.element_sum());
        // A sun may be most of the mean, so a first ceiling serves to leave it out.
        let first = CEILING * whole;
        let above = survey.brighter_than(first as f32).map(|(cell, seen)| (f64::from(seen) - first) * cell.share());
        let above: f64 = above.sum();
        if above <= 0.0 {
            return Self::default();
        }
        let ceiling = (CEILING * (whole - above).max(0.0)) as f32;
        let mut excess = excess_over(ceiling, function, survey);
        let mut is_searched = [false; (FACES << (2 * REGION_LEVEL)) as usize];
        let mut all = Vec::new();
        for _ in 0..MOST_SEARCHES {
            let Some(seed) = seed(&excess, &is_searched) else { break };
            match Sun::around(seed.direction.normalize(), &excess, whole * LEAST_SHARE) {
                Some(sun) => {
                    excess.retain(|part| !sun.cone.holds(part));
                    all.push(sun);
                }
                None => is_searched[seed.region] = true,
            }
        }
        Self { all, ceiling }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn lights(&self) -> impl Iterator<Item = Light> {
        self.all.iter().map(|sun| sun.light.clone())
    }

    /// What they add to the sky's mean colour.
    pub fn mean(&self) -> Rgb {
        self.all.iter().map(|sun| sun.mean).sum()
    }

    /// What is left of the sky's radiance in a direction without them.
    #[inline(always)]
    pub fn removed_from<L: Lanes>(&self, radiance: Color<L>, direction: Point<L>) -> Color<L> {
        let lanes = radiance.lanes();
        let mut is_in_sun = lanes.mask(false);
        for Sun { cone, .. } in &self.all {
            is_in_sun = is_in_sun | direction.dot(lanes.given(cone.axis)).ge(lanes.given(cone.cosine));
        }
        let brightness = radiance.element_sum();
        let ceiling = lanes.given(self.ceiling);
        (is_in_sun & brightness.gt(ceiling)).select(radiance * (ceiling / brightness), radiance)
    }
}

impl Sun {
    /// The smallest that lies near a direction, and adds at least so much to the sky's mean brightness.
    fn around(mut axis: DVec3, excess: &[Excess], least: f64) -> Option<Self> {
        for radius in RADII {
            // A sun's brightest point need not be its middle.
            for _ in 0..2 {
                axis = Cone::new(axis, radius).light(excess).1.normalize_or(axis);
            }
            let cone = Cone::new(axis, 2.0 * radius);
            let core = Cone::new(axis, radius).light(excess).0.element_sum();
            let (mean, moment) = cone.light(excess);
            if (least..=core * (1.0 + MOST_GLOW)).contains(&mean.element_sum()) {
                // An even disc with the same mean cosine casts about the same shadows.
                let mean_cosine = (moment.length() / mean.element_sum()).min(1.0);
                let sine = (1.0 - (2.0 * mean_cosine - 1.0).powi(2)).sqrt();
                let color = (mean * 4.0 * mean_cosine).as_vec3a();
                let light = Light::Sun { direction: -moment.try_normalize()?, color, sine };
                return Some(Self { light, mean: mean.as_vec3a(), cone });
            }
        }
        None
    }
}

impl Cone {
    fn new(axis: DVec3, degrees: f64) -> Self {
        Self { axis, cosine: degrees.to_radians().cos() }
    }

    fn holds(self, part: &Excess) -> bool {
        part.direction.dot(self.axis) >= self.cosine * part.direction.length()
    }

    /// What the parts in it add to the sky's mean colour, and the sum of their directions, weighted by that.
    fn light(self, excess: &[Excess]) -> (DVec3, DVec3) {
        excess.iter().filter(|part| self.holds(part)).fold(Default::default(), |(mean, moment), part| {
            (mean + part.mean, moment + part.direction * part.mean.element_sum())
        })
    }
}

fn excess_over(ceiling: f32, function: &Compiled, survey: &Survey) -> Vec<Excess> {
    let cells: Vec<Cell> = survey.brighter_than(ceiling).map(|(cell, _)| cell).collect();
    let mut excess = Vec::with_capacity(cells.len());
    colors_at(function, &cells, |cell, color| {
        let Cell { x, y, .. } = cell.ancestor(REGION_LEVEL);
        let brightness = color.element_sum();
        let mean = color.as_dvec3() * f64::from(1.0 - ceiling / brightness) * cell.share();
        let direction = cell.center() * (1.0 - cell.share() * PI / 3.0);
        excess.push(Excess { region: (y << REGION_LEVEL | x) as usize, direction, brightness, mean });
    });
    excess
}

/// The brightest part of the region that has the most light, of those that are not yet searched.
fn seed<'a>(excess: &'a [Excess], is_searched: &[bool]) -> Option<&'a Excess> {
    let mut lights = vec![0.0; is_searched.len()];
    for part in excess.iter().filter(|part| !is_searched[part.region]) {
        lights[part.region] += part.mean.element_sum();
    }
    let (region, _) = lights.iter().enumerate().filter(|(_, light)| **light > 0.0).max_by(|a, b| a.1.total_cmp(b.1))?;
    excess.iter().filter(|part| part.region == region).max_by(|a, b| a.brightness.total_cmp(&b.brightness))
}
