//! One world for all the moments of a blurred frame. What stands still is compiled once, and each moment has a root of its
//! own for the rest, which rays are traced through as well.

use super::{Group, TooLarge, World};
use crate::tracer::lights::Background;
use crate::tracer::math::Rgb;

/// Which moments the objects of a group belong to.
#[derive(Default)]
pub struct Motion {
    pub moments: usize,
    /// By object. One that has none is in every moment.
    pub moment_of: Vec<Option<usize>>,
}

impl Motion {
    /// The assembly that an object goes into.
    pub(super) fn root_of(&self, object: usize) -> usize {
        self.moment_of.get(object).copied().flatten().map_or(0, |moment| 1 + moment)
    }
}

impl World {
    /// The world of each moment, with no lights and no background yet.
    pub fn in_motion(shapes: Group, motion: &Motion) -> Result<Vec<Self>, TooLarge> {
        let still = Self::compile(shapes, motion, (&[], Background::Plain(Rgb::ZERO)), true)?;
        let at = |moment: usize| {
            let mut world = still.relit(&[], still.background.clone());
            let own = &still.parts.assemblies[1 + moment];
            world.roots.push(1 + moment);
            if !own.lamps.is_empty() || !own.filling.members.is_empty() {
                (world.volumes, world.lamps.emitters) = still.parts.volumes_and_emitters(&world.roots);
            }
            world
        };
        Ok((0..motion.moments).map(at).collect())
    }
}
