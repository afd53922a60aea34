//! What a ray shows if it hits nothing.

use super::SkyMap;
use super::sky_survey::Survey;
use crate::math::Rgb;
use crate::tape::Compiled;
use glam::{DVec2, DVec3};
use std::f64::consts::{PI, TAU};
use std::sync::{Arc, OnceLock};

#[derive(Clone)]
pub enum Background {
    Plain(Rgb),
    Sky(Arc<Sky>),
}

/// A function of the direction.
pub struct Sky {
    function: Arc<Compiled>,
    /// How many rows of a panorama do justice to it.
    rows: usize,
    survey: OnceLock<(Rgb, Option<SkyMap>)>,
}

/// The direction of a point of a panorama, from its lower left corner. Its middle is -z.
pub fn direction_at(point: DVec2) -> DVec3 {
    let ((east, ahead), (up, level)) = (((point.x - 0.5) * TAU).sin_cos(), ((point.y - 0.5) * PI).sin_cos());
    DVec3::new(east * level, up, -ahead * level)
}

impl Background {
    pub fn sky(function: Arc<Compiled>, rows: usize) -> Self {
        Self::Sky(Arc::new(Sky { function, rows: rows.clamp(64, 1024), survey: OnceLock::new() }))
    }

    /// Hands each item to `take`, with the colour in its direction.
    #[inline]
    pub fn for_each<T>(&self, items: &[T], direction: impl Fn(&T) -> DVec3, mut take: impl FnMut(&T, Rgb)) {
        match self {
            Self::Plain(color) => items.iter().for_each(|item| take(item, *color)),
            Self::Sky(sky) => sky.function.for_each(
                items,
                |item| direction(item).to_array(),
                |item, color| take(item, color.max(Rgb::ZERO)),
            ),
        }
    }

    /// Its mean colour, and a map of it if it is uneven. The first call must not come from a worker thread.
    pub fn survey(&self) -> (Rgb, Option<&SkyMap>) {
        let sky = match self {
            Self::Plain(color) => return (*color, None),
            Self::Sky(sky) => sky,
        };
        let (mean, map) = sky.survey.get_or_init(|| {
            let survey = Survey::of(&sky.function, sky.rows);
            (survey.mean, SkyMap::new(survey))
        });
        (*mean, map.as_ref())
    }
}
