//! The immutable world that rays are traced through, and how it is compiled from what a script placed.
//!
//! ```text
//! Group ─ sharing ─ compile ─ assembly ─ World ─ trace ─ Hit ─ surface ─ SurfaceHit
//! ```

mod assembly;
mod compile;
mod framing;
mod group;
mod hit;
mod links;
mod object;
mod picking;
mod primitive;
mod sharing;
mod solid;
mod specular;
mod surface;
mod texturing;
mod trace;

pub use compile::TooLarge;
pub use group::{Group, Operation};
pub use hit::{Goal, Hit, ShadowFilter, TIE};
pub use links::MOST_LAMPS;
pub use object::{Body, Object};
pub use picking::Surface;
pub use primitive::{IDENTITY, NONE, Primitive, Rank, SOLID};
pub use surface::SurfaceHit;
pub use trace::Traversal;

use super::lanes::{Affine, Table};
use super::lights::{Background, Lamps, Light, Lights};
use super::materials::{MaterialId, Materials};
use super::math::Bounds;
use super::shapes::Shapes;
use assembly::Assembly;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// The shapes and materials of a world, as flat arrays that are linked by `u32`.
#[derive(Default)]
pub struct Parts {
    pub shapes: Shapes,
    pub materials: Materials,
    pub transforms: Table<Affine>,
    pub primitives: Table<Primitive>,
    /// By primitive: the tag of its object.
    pub tags: Vec<u32>,
    /// The root is first.
    pub assemblies: Vec<Assembly>,
    /// By mesh: what its triangles are made of where the scene does not say.
    mesh_materials: Vec<Vec<MaterialId>>,
    pub has_glass: bool,
    pub has_tinted_glass: bool,
    pub overruns: Overruns,
}

/// Which limits have cut a ray short so far. Each is reported after the render.
#[derive(Default)]
pub struct Overruns {
    /// The surfaces that a straight ray crosses, of glass or inside a set operation.
    pub crossings: AtomicBool,
    /// The surfaces that one sample shades.
    pub surfaces: AtomicBool,
}

pub struct World {
    pub parts: Arc<Parts>,
    pub lamps: Lamps,
    pub background: Background,
    /// The box that a default camera frames.
    pub subject: Bounds,
    /// The number of shapes, counted through instancing.
    pub count: u64,
}

impl World {
    pub fn new(shapes: Group, lights: &[Light], background: Background) -> Result<Self, TooLarge> {
        Self::compile(shapes, lights, background, true)
    }

    /// The same world with no trees: the brute force that the trees are tested against.
    pub fn without_trees(shapes: Group, lights: &[Light], background: Background) -> Result<Self, TooLarge> {
        Self::compile(shapes, lights, background, false)
    }

    /// The same shapes under other lights.
    pub fn relit(&self, lights: &[Light]) -> Self {
        let lamps = Lamps { lights: Lights::new(lights), emitters: self.lamps.emitters.clone() };
        Self { parts: self.parts.clone(), lamps, background: self.background.clone(), ..*self }
    }

    fn compile(shapes: Group, lights: &[Light], background: Background, has_trees: bool) -> Result<Self, TooLarge> {
        let count = shapes.count();
        let subject = framing::subject(&shapes);
        let (mut parts, drafts) = compile::compile(&shapes)?;
        drop(shapes);
        parts.assemble(drafts, has_trees);
        Ok(Self { lamps: Lamps::new(parts.lamps(), lights), parts: Arc::new(parts), background, subject, count })
    }
}

#[cfg(test)]
mod tests;
