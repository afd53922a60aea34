//! Everything that gives light, how each is sampled, and how to pick among many. Each way to draw a direction stands
//! beside its density.

mod background;
mod daylight;
mod emitter;
mod light;
mod panel;
mod sample;
mod sky_cell;
mod sky_map;
mod sky_suns;
mod sky_survey;
mod tree;

pub use background::Background;
pub use daylight::Daylight;
pub use emitter::{Emitter, Emitters, Lamp, Sheet};
pub use light::{Beam, Light, Luminaire};
pub use panel::Panel;
pub use sample::{LightSample, Site};
pub use sky_map::SkyMap;
pub use sky_suns::Suns;
pub use tree::LightTree;

use super::bvh::{Bvh, is_within_reach};
use super::lanes::{One, Table, Word};
use super::math::Bounds;
use glam::DVec3;
use std::ops::Range;
use std::sync::Arc;

/// So few lights with a size are all tested against a ray, with no tree.
const FEW_BULBS: usize = 4;

pub struct Lamps {
    /// The lights that are no shapes.
    pub lights: Lights,
    /// The shapes that emit light.
    pub emitters: Arc<Emitters>,
}

pub struct Lights {
    /// As the scene has them.
    pub given: Vec<Light>,
    pub all: Table<Luminaire>,
    pub tree: LightTree,
    /// Those that have a size, and that a ray may therefore pass through: some in a tree, and the rest.
    pub bulbs: Option<Bvh>,
    pub other_sized: Table<Word<One>>,
    /// Those that stand for the background's suns. They are in neither of the above, since most rays see the real ones.
    pub of_sky: Range<u32>,
}

impl Lights {
    pub fn new(lights: &[Light]) -> Self {
        let sources: Vec<_> = lights.iter().map(Light::source).collect();
        let sized = (0..lights.len() as u32).filter(|index| lights[*index as usize].has_size());
        let bounds_of = |index: u32| {
            let around =
                sources[index as usize].map(|source| Bounds::around(source.center, DVec3::splat(source.radius)));
            around.filter(is_within_reach)
        };
        let has_many = sized.clone().count() > FEW_BULBS;
        let (bulbs, other_sized): (Vec<u32>, Vec<u32>) =
            sized.partition(|index| has_many && bounds_of(*index).is_some());
        Self {
            given: lights.to_vec(),
            all: lights.iter().map(Luminaire::new).collect(),
            bulbs: has_many.then(|| Bvh::over(bulbs.len(), |place| Some((bounds_of(bulbs[place])?, bulbs[place])))),
            other_sized: other_sized.into_iter().map(Into::into).collect(),
            of_sky: 0..0,
            tree: LightTree::new(&sources),
        }
    }

    pub fn with_suns(lights: &[Light], suns: &Suns) -> Self {
        let all: Vec<Light> = lights.iter().cloned().chain(suns.lights()).collect();
        let mut lights =
            Self { given: lights.to_vec(), of_sky: lights.len() as u32..all.len() as u32, ..Self::new(&all) };
        lights.other_sized = lights.other_sized.iter().filter(|index| !lights.of_sky.contains(&index.get())).collect();
        lights
    }

    #[inline(always)]
    pub fn has_sized(&self) -> bool {
        self.bulbs.is_some() || !self.other_sized.is_empty()
    }
}
