//! The immutable world that rays are traced through, and how it is compiled from what a script placed.
//!
//! ```text
//! Group ─ sharing ─ compile ─ assembly ─ World ─ trace ─ Hit ─ surface ─ SurfaceHit
//! ```

mod air;
mod assembly;
mod chart;
mod compile;
mod filling;
mod framing;
mod group;
mod hit;
mod inputs;
mod lamps;
mod layers;
mod links;
mod motion;
mod object;
mod picking;
mod placements;
mod primitive;
mod recentre;
mod recorded;
mod roles;
mod sharing;
mod solid;
mod specular;
mod surface;
mod texturing;
mod trace;

pub use air::{Dice, FARTHEST, Flight, Fog, MOST_VOLUMES, Passage, Sweeper, Tracking, depth_of};
pub use chart::{PixelCone, Sight};
pub use compile::TooLarge;
pub use filling::Misfill;
pub use framing::subject;
pub use group::{Group, Operation};
pub use hit::{Goal, Hit, ShadowFilter, tie};
pub use lamps::MOST_LAMPS;
pub use layers::Choice;
pub use motion::Motion;
pub use object::{Body, Object};
pub use picking::Surface;
pub use primitive::{IDENTITY, NONE, Primitive, Rank, SOLID};
pub use recorded::Quest;
pub use roles::{RayKind, Role};
pub use surface::SurfaceHit;
pub use trace::Traversal;

use super::lanes::{Affine, One, Stamp, Table, Word};
use super::lights::{Background, Emitters, Lamps, Light, Lights};
use super::materials::Materials;
use super::math::Bounds;
use super::shapes::Shapes;
use air::Volumes;
use arrayvec::ArrayVec;
use assembly::{Assembly, Instance};
use glam::{DAffine3, DMat3};
use roles::Sparse;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// The shapes and materials of a world, as flat arrays that are linked by `u32`.
#[derive(Clone, Default)]
pub struct Parts {
    stamp: Stamp,
    pub shapes: Shapes,
    pub materials: Materials,
    pub transforms: Table<Affine>,
    pub primitives: Table<Primitive>,
    /// By primitive: the tag of its object.
    pub tags: Vec<u32>,
    /// By primitive: the [`RayKind`]s that pass through it.
    pub unseen_by: Sparse,
    /// By primitive: its place among the links of its tube, or the pieces of its mesh.
    pub places: Sparse,
    /// The primitives that face the camera, in rising order, each with its place in the world before it is turned.
    billboards: Vec<(u32, DAffine3)>,
    /// The root is first. After it comes a further root for each of so many moments, with what moves.
    pub assemblies: Vec<Assembly>,
    moments: usize,
    /// By mesh: what its triangles are made of where the scene does not say, if they differ in that.
    mesh_materials: Vec<Table<Word<One>>>,
    /// The instances of all the assemblies, and by assembly the first row of its own and the end of them.
    instances: Table<Instance>,
    instance_rows: Table<[Word<One>; 2]>,
    pub has_glass: bool,
    pub has_tinted_glass: bool,
    /// Whether any surface is [`super::materials::Opacity::Veiled`].
    pub has_veils: bool,
    pub has_catchers: bool,
    /// Whether any material is [`super::materials::Flags::is_turbid`].
    pub has_turbid: bool,
    pub overruns: Arc<Overruns>,
}

/// Which limits have cut a ray short so far. Each is reported after the render.
#[derive(Default)]
pub struct Overruns {
    /// The surfaces that a straight ray crosses, of glass or inside a set operation.
    pub crossings: AtomicBool,
    /// The surfaces that one sample shades.
    pub surfaces: AtomicBool,
}

impl Overruns {
    pub fn clear(&self) {
        [&self.crossings, &self.surfaces]
            .into_iter()
            .for_each(|flag| flag.store(false, std::sync::atomic::Ordering::Relaxed));
    }
}

pub struct World {
    /// Tells it from every other.
    pub stamp: Stamp,
    pub parts: Arc<Parts>,
    /// The assemblies that rays start in: the root, and that of its moment if it is one.
    pub roots: ArrayVec<usize, 2>,
    pub volumes: Arc<Volumes>,
    pub fog: Option<Fog>,
    pub lamps: Lamps,
    pub background: Background,
    /// The box that a default camera frames.
    pub subject: Bounds,
    /// The number of shapes, counted through instancing.
    pub count: u64,
}

impl World {
    pub fn new(shapes: Group, lights: &[Light], background: Background) -> Result<Self, TooLarge> {
        Self::compile(shapes, &Motion::default(), (lights, background), true)
    }

    /// The same world with no trees: the brute force that the trees are tested against.
    #[cfg(test)]
    fn without_trees(shapes: Group, lights: &[Light], background: Background) -> Result<Self, TooLarge> {
        Self::compile(shapes, &Motion::default(), (lights, background), false)
    }

    /// The same shapes under other lights.
    pub fn relit(&self, lights: &[Light], background: Background) -> Self {
        let lamps = Lamps { lights: Lights::new(lights), emitters: self.lamps.emitters.clone() };
        Self {
            stamp: Stamp::default(),
            parts: self.parts.clone(),
            roots: self.roots.clone(),
            volumes: self.volumes.clone(),
            lamps,
            background,
            ..*self
        }
    }

    /// With its billboards turned so that their axes lie along these. There is none if it has no billboard.
    pub fn facing(&self, axes: DMat3) -> Option<Self> {
        let parts = (!self.parts.billboards.is_empty()).then(|| self.parts.facing(axes))?;
        Some(self.with_parts(parts, &self.lamps.lights.given))
    }

    /// Like it, but with its shapes and lights in other places.
    fn with_parts(&self, parts: Parts, lights: &[Light]) -> Self {
        let (volumes, emitters) = parts.volumes_and_emitters(&self.roots);
        let mut lamps = Lamps { lights: Lights::new(lights), emitters };
        if let Some(suns) = self.background.suns().filter(|_| !self.lamps.lights.of_sky.is_empty()) {
            lamps.lights = Lights::with_suns(lights, suns);
        }
        Self {
            stamp: Stamp::default(),
            parts: Arc::new(parts),
            roots: self.roots.clone(),
            volumes,
            lamps,
            background: self.background.clone(),
            ..*self
        }
    }

    fn compile(
        shapes: Group,
        motion: &Motion,
        (lights, background): (&[Light], Background),
        has_trees: bool,
    ) -> Result<Self, TooLarge> {
        let count = shapes.count();
        let subject = framing::subject(&shapes);
        let (mut parts, drafts) = compile::compile(&shapes, motion)?;
        drop(shapes);
        parts.assemble(drafts, has_trees);
        parts.show_lamps();
        parts.has_catchers = parts.materials.has_any(|flags| flags.catches_shadows);
        parts.has_turbid = parts.materials.has_any(|flags| flags.is_turbid);
        parts.materials.prepare_textures();
        let (volumes, emitters) = parts.volumes_and_emitters(&[0]);
        Ok(Self {
            stamp: Stamp::default(),
            roots: [0].into_iter().collect(),
            volumes,
            fog: None,
            lamps: Lamps { lights: Lights::new(lights), emitters },
            parts: Arc::new(parts),
            background,
            subject,
            count,
        })
    }
}

impl Parts {
    fn volumes_and_emitters(&self, roots: &[usize]) -> (Arc<Volumes>, Arc<Emitters>) {
        let (volumes, mut lamps) = Volumes::new(self, roots);
        lamps.extend(self.lamps(roots));
        (Arc::new(volumes), Arc::new(Emitters::new(lamps)))
    }
}

#[cfg(test)]
mod tests;
