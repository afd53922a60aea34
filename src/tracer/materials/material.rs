//! A material as a script holds it.

use super::{AnyBsdf, MOST_FIELDS, MaterialKind};
use crate::tracer::lanes::One;
use crate::tracer::math::Rgb;
use crate::tracer::tape::Compiled;
use glam::Vec3;
use std::sync::Arc;

/// What a shape is made of. It takes 16 bytes, and the commonest kind needs no allocation.
#[derive(Clone)]
pub enum Material {
    Matte(Vec3),
    Other(Arc<Recipe>),
}

pub struct Recipe {
    kind: MaterialKind,
    /// With 1 for each field that varies.
    fields: [Vec3; MOST_FIELDS],
    pattern: Option<Box<Pattern>>,
}

/// The parts of a material that are functions of the hit.
pub struct Pattern {
    pub varying: Vec<Varying>,
    /// A height, in the shape's own units.
    pub bump: Option<Arc<Compiled>>,
}

/// A field that is a function of the hit.
#[derive(Clone)]
pub struct Varying {
    pub field: usize,
    pub function: Arc<Compiled>,
    /// What its values are kept within.
    pub range: [f32; 2],
}

/// What a material does to a shadow ray that may cross glass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opacity {
    Opaque,
    Tinted,
    Clear,
}

/// All that compiling a shape needs to know of its material.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Traits {
    /// A pattern lies in the shape's own space, so that must be kept.
    pub is_patterned: bool,
    pub opacity: Opacity,
    pub is_lamp: bool,
}

impl Traits {
    pub const PLAIN: Self = Self { is_patterned: false, opacity: Opacity::Opaque, is_lamp: false };
}

impl Material {
    pub const DEFAULT: Self = Self::Matte(Vec3::splat(0.8));

    /// `fields` are as in [`super::Fields`].
    #[inline]
    pub fn new(kind: MaterialKind, fields: &[Rgb], varying: Vec<Varying>, bump: Option<Arc<Compiled>>) -> Self {
        let pattern = (!varying.is_empty() || bump.is_some()).then(|| Box::new(Pattern { varying, bump }));
        if kind == MaterialKind::Matte && pattern.is_none() {
            return Self::Matte(fields[0].into());
        }
        let fields = std::array::from_fn(|field| fields.get(field).map_or(Vec3::ZERO, |value| (*value).into()));
        Self::Other(Arc::new(Recipe { kind, fields, pattern }))
    }

    /// A matte one whose colour is a function of the hit.
    pub fn painted(function: Arc<Compiled>) -> Self {
        Self::new(MaterialKind::Matte, &[Rgb::ONE], vec![Varying { field: 0, function, range: [0.0, 1e30] }], None)
    }

    #[inline]
    pub fn kind(&self) -> MaterialKind {
        match self {
            Self::Matte(_) => MaterialKind::Matte,
            Self::Other(recipe) => recipe.kind,
        }
    }

    #[inline]
    pub fn fields(&self) -> &[Vec3] {
        match self {
            Self::Matte(color) => std::slice::from_ref(color),
            Self::Other(recipe) => &recipe.fields[..recipe.kind.fields()],
        }
    }

    #[inline]
    pub fn pattern(&self) -> Option<&Pattern> {
        if let Self::Other(recipe) = self { recipe.pattern.as_deref() } else { None }
    }

    /// With 1 for each field that varies.
    pub fn typical(&self) -> AnyBsdf<One> {
        let field = |index: usize| Rgb::from(self.fields().get(index).copied().unwrap_or_default()).into();
        AnyBsdf::new(self.kind(), &std::array::from_fn(field))
    }

    #[inline]
    pub fn traits(&self) -> Traits {
        let flags = self.kind().flags();
        let is_patterned = self.pattern().is_some();
        if !flags.transmits && !flags.emits {
            return Traits { is_patterned, ..Traits::PLAIN };
        }
        let typical = self.typical();
        let opacity = match typical.interior() {
            None => Opacity::Opaque,
            Some(inside) if is_patterned || inside.tint.get() != Rgb::ONE || inside.absorption.is_any().get() => {
                Opacity::Tinted
            }
            Some(_) => Opacity::Clear,
        };
        let is_lamp = flags.emits && typical.emission(true.into()).is_some_and(|radiance| radiance.is_any().get());
        Traits { is_patterned, opacity, is_lamp }
    }
}
