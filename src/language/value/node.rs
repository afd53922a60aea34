//! Nodes: what was written, and what it made.

use super::{Kind, Value};
use crate::language::diag::Diagnostic;
use crate::language::source::Span;
use crate::tracer::film::ImageSettings;
use crate::tracer::integrator::{CameraSettings, RenderSettings};
use crate::tracer::lights::{Background, Light};
use crate::tracer::materials::Material;
use crate::tracer::math::Rgb;
use crate::tracer::world::{Fog, Object};
use glam::DAffine3;
use smallvec::SmallVec;
use std::rc::Rc;

#[derive(Clone)]
pub struct Given {
    /// Its place among the kind's fields.
    pub index: usize,
    pub value: Value,
    pub span: Span,
}

pub struct Node {
    pub kind: &'static Kind,
    pub given: SmallVec<[Given; 3]>,
    pub made: Made,
    pub depth: u32,
    /// That of the kind's name.
    pub span: Span,
    pub caveats: Option<Caveats>,
}

/// Reports on a model's own materials, which hold only if it is placed in the scene and given no other.
pub type Caveats = Rc<Vec<Diagnostic>>;

#[repr(u64)]
pub enum Made {
    Shape(Object),
    Material(Material),
    Light(Light),
    Setting(Box<Setting>),
    Parts(Box<Parts>),
}

/// What a group holds.
pub struct Parts {
    pub shapes: Option<Object>,
    pub lights: Vec<(Light, Span)>,
    pub settings: Vec<(Setting, Rc<Node>)>,
    pub caveats: Vec<Caveats>,
}

#[derive(Clone)]
pub enum Setting {
    Camera(Box<CameraSettings>),
    Image(ImageSettings),
    Render(RenderSettings),
    /// With its backdrop.
    Background(Background, Option<Rgb>),
    Fog(Fog),
    Animation(Animation),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Animation {
    pub frames: u32,
    pub fps: f64,
}

impl Animation {
    /// Frames a second, where the scene does not say.
    pub const FPS: f64 = 24.0;
    pub const MOST_FRAMES: u32 = 1_000_000;
}

/// A node under a transform.
pub struct Moved {
    pub node: Rc<Node>,
    pub transform: DAffine3,
}

impl Node {
    /// A field, given or default. `None` if it has no fixed default.
    pub fn field(&self, index: usize) -> Option<Value> {
        let given = self.given.iter().find(|given| given.index == index);
        given.map(|given| given.value.clone()).or_else(|| self.kind.fields[index].preset.value())
    }

    /// Where a field is written, else where the node is.
    pub fn span_of(&self, field: &str) -> Span {
        self.given
            .iter()
            .find(|given| self.kind.fields[given.index].name == field)
            .map_or(self.span, |given| given.span)
    }
}

impl Value {
    /// The node, wherever it has been moved to.
    #[inline]
    pub fn node(&self) -> Option<&Rc<Node>> {
        match self {
            Self::Node(node) => Some(node),
            Self::Moved(moved) => Some(&moved.node),
            _ => None,
        }
    }

    /// Whether a statement with this value places it.
    #[inline]
    pub fn is_placeable(&self) -> bool {
        match self {
            Self::Nothing | Self::Moved(_) => true,
            Self::Node(node) => !matches!(node.made, Made::Material(_)),
            Self::List(list) => list.is_placeable(),
            _ => false,
        }
    }
}
