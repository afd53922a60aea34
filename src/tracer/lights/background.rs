//! What a ray shows if it hits nothing.

use super::sky_survey::Survey;
use super::{Light, SkyMap, Suns};
use crate::tracer::lanes::{Color, Mask, Point, branch, by_axis, kernel};
use crate::tracer::materials::pattern::{Evaluates, Reads, evaluate_color};
use crate::tracer::math::Rgb;
use crate::tracer::tape::Compiled;
use std::sync::{Arc, OnceLock};

#[derive(Clone)]
pub enum Background {
    Plain(Rgb),
    Sky(Arc<Sky>),
}

/// A function of the direction.
pub struct Sky {
    pub function: Arc<Compiled>,
    /// How many rows of a panorama do justice to it.
    rows: usize,
    survey: OnceLock<(Rgb, Option<SkyMap>, Suns)>,
    /// A light that belongs to it, and is no part of its function.
    sun: Option<Light>,
}

impl Background {
    pub fn sky(function: Arc<Compiled>, rows: usize) -> Self {
        Self::Sky(Arc::new(Sky { function, rows: rows.clamp(64, 1024), survey: OnceLock::new(), sun: None }))
    }

    /// A sky that is so smooth that it needs no survey. `mean` is what `whitted` takes as its ambient light.
    pub(super) fn daylight(function: Arc<Compiled>, mean: Rgb, sun: Light) -> Self {
        Self::Sky(Arc::new(Sky { function, rows: 0, survey: (mean, None, Suns::default()).into(), sun: Some(sun) }))
    }

    /// The light that a day brings with it. Unlike other lights, it shows to the camera.
    #[inline(always)]
    pub fn sun(&self) -> Option<&Light> {
        if let Self::Sky(sky) = self { sky.sun.as_ref() } else { None }
    }

    /// What it shows in the direction of each active lane.
    #[inline(always)]
    pub fn radiance<L: Evaluates>(&self, direction: Point<L>, active: Mask<L>) -> Color<L> {
        let lanes = active.lanes();
        match self {
            Self::Plain(color) => lanes.given(*color),
            Self::Sky(sky) => branch!(
                active,
                Color::splat(lanes, Rgb::ZERO),
                kernel!(lanes, {
                    let color =
                        evaluate_color(&sky.function, Reads(0b111), &[direction.x, direction.y, direction.z], active);
                    by_axis!(channel = color.narrow() => channel.max(0.0))
                })
            ),
        }
    }

    /// As [`Self::radiance`], for one direction.
    pub fn along(&self, direction: glam::DVec3) -> Rgb {
        let mut radiance = Rgb::ZERO;
        match self {
            Self::Plain(color) => radiance = *color,
            Self::Sky(sky) => sky.function.for_each(&[direction], |own| own.to_array(), |_, color| radiance = color),
        }
        radiance.max(Rgb::ZERO)
    }

    /// Its mean colour, and a map of it if it is uneven. The first call must not come from a worker thread.
    pub fn survey(&self) -> (Rgb, Option<&SkyMap>) {
        match self {
            Self::Plain(color) => (*color, None),
            Self::Sky(sky) => {
                let (mean, map, _) = sky.surveyed();
                (*mean, map.as_ref())
            }
        }
    }

    /// Its suns, if it has any. They come of the same survey.
    pub fn suns(&self) -> Option<&Suns> {
        let Self::Sky(sky) = self else { return None };
        let (.., suns) = sky.surveyed();
        (!suns.is_empty()).then_some(suns)
    }
}

impl Sky {
    fn surveyed(&self) -> &(Rgb, Option<SkyMap>, Suns) {
        self.survey.get_or_init(|| {
            let survey = Survey::of(&self.function, self.rows);
            let suns = Suns::find(&self.function, &survey);
            (survey.mean, SkyMap::new(survey), suns)
        })
    }
}
