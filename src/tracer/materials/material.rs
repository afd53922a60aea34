//! A material as a script holds it.

use super::pattern::{COLOR, HIT_INPUTS};
use super::{AnyBsdf, Fill, MaterialKind, Substance, pbr};
use crate::tracer::lanes::One;
use crate::tracer::math::Rgb;
use crate::tracer::tape::{Compiled, Interval, Tape, Term};
use glam::Vec3;
use smallvec::SmallVec;
use std::sync::{Arc, LazyLock};

/// What a shape is made of. It takes 16 bytes, and the commonest kind needs no allocation.
#[derive(Clone)]
pub enum Material {
    Matte(Vec3),
    Other(Arc<Recipe>),
}

#[derive(Clone)]
pub struct Recipe {
    kind: MaterialKind,
    /// With 1 for each field that varies.
    fields: SmallVec<[Vec3; 4]>,
    pattern: Option<Box<Pattern>>,
    traits: Traits,
    /// How many materials it is a mix of, through all its mixes.
    layers: u32,
    mixed: Option<Box<[Material; 2]>>,
    substance: Option<Arc<Substance>>,
}

/// The parts of a material that are functions of the hit.
#[derive(Clone, Default)]
pub struct Pattern {
    pub varying: Vec<Varying>,
    /// A height, in the shape's own units.
    pub bump: Option<Arc<Compiled>>,
    /// A normal in tangent space, of any length.
    pub normal_map: Option<Arc<Compiled>>,
}

/// What a colour is kept within, and any number that has no most.
pub const ANY_COLOR: [f32; 2] = [0.0, 1e30];

/// A field that is a function of the hit.
#[derive(Clone)]
pub struct Varying {
    pub field: usize,
    pub function: Arc<Compiled>,
    /// What its values are kept within.
    pub range: [f32; 2],
}

impl Varying {
    /// What another field must be multiplied by to give this one, as `ambient` often follows from `diffuse`.
    pub(super) fn multiple_of(&self, other: &Self) -> Option<Rgb> {
        // Cutting values off at 0 commutes with scaling them, and cutting them off elsewhere does not.
        if [self.range, other.range] != [ANY_COLOR; 2] {
            return None;
        }
        let factors = self.function.tape.multiple_of(&other.function.tape)?.map(|factor| factor as f32);
        // The product must stay finite.
        factors.iter().all(|factor| (0.0..=1e6).contains(factor)).then(|| Rgb::from_array(factors))
    }
}

/// A share from 0 to 1.
pub enum Amount {
    Fixed(f32),
    Varying(Arc<Compiled>),
}

/// What a material does to a shadow ray that may cross glass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opacity {
    Opaque,
    /// It lets light through in some places or in part, so that each ray has to find out.
    Veiled,
    Tinted,
    Clear,
}

/// All that compiling a shape needs to know of its material.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Traits {
    /// A pattern lies in the shape's own space, so that must be kept.
    pub is_patterned: bool,
    pub opacity: Opacity,
    /// Whether a ray may get into it.
    pub has_glass: bool,
    pub is_lamp: bool,
    pub fill: Option<Fill>,
}

impl Traits {
    pub const PLAIN: Self =
        Self { is_patterned: false, opacity: Opacity::Opaque, has_glass: false, is_lamp: false, fill: None };

    /// Those of a surface that has both materials.
    pub fn with(self, other: Self) -> Self {
        let is_opaque = self.opacity == Opacity::Opaque && other.opacity == Opacity::Opaque;
        Self {
            is_patterned: self.is_patterned || other.is_patterned,
            opacity: if is_opaque { Opacity::Opaque } else { Opacity::Veiled },
            has_glass: self.has_glass || other.has_glass,
            is_lamp: self.is_lamp || other.is_lamp,
            fill: self.fill.or(other.fill).filter(|fill| *fill == Fill::Inside),
        }
    }
}

impl Pattern {
    pub(super) fn has(&self, field: usize) -> bool {
        self.varying.iter().any(|varying| varying.field == field)
    }
}

static GAP: LazyLock<Material> = LazyLock::new(|| Material::new(MaterialKind::Gap, &[], Pattern::default()));

static VERTEX_COLORS: LazyLock<Material> = LazyLock::new(|| {
    let tape = Tape::new(HIT_INPUTS, &COLOR.map(Term::input).collect::<Vec<_>>());
    Material::painted(Compiled::new(tape.expect("it has no steps")))
});

impl Material {
    pub const DEFAULT: Self = Self::Matte(Vec3::splat(0.8));
    /// The most materials in one mix. `whitted` shades every one.
    pub const MOST_LAYERS: u32 = 256;

    /// `fields` are the first of those in [`super::Fields`], and the rest are left to the material.
    #[inline]
    pub fn new(kind: MaterialKind, fields: &[Rgb], pattern: Pattern) -> Self {
        let is_used = |field: usize| pattern.has(field) || fields.get(field).is_some_and(|value| *value != Rgb::ZERO);
        let kind = kind.without(|field| !is_used(field));
        let is_plain = pattern.varying.is_empty() && pattern.bump.is_none() && pattern.normal_map.is_none();
        if kind == MaterialKind::Matte && is_plain {
            return Self::Matte(fields[0].into());
        }
        let field = |field: usize| fields.get(field).map_or(Vec3::NEG_ONE, |value| (*value).into());
        let mut own: SmallVec<[Vec3; 4]> = (0..kind.fields()).map(field).collect();
        let mut has_directions = false;
        // A direction in tangent space is dear to turn into the world, so one that makes no difference is dropped.
        if kind.has_directions() {
            if !is_used(pbr::ANISOTROPY) {
                own[pbr::GRAIN] = Vec3::ZERO;
            }
            let is_apart = is_used(pbr::COAT) && pattern.normal_map.is_some();
            own[pbr::COAT_NORMAL] = if is_apart { Vec3::Z } else { Vec3::ZERO };
            has_directions = is_used(pbr::ANISOTROPY);
        }
        let pattern = (!is_plain || has_directions).then(|| Box::new(pattern));
        let mut recipe =
            Recipe { kind, fields: own, pattern, traits: Traits::PLAIN, layers: 1, mixed: None, substance: None };
        recipe.traits = recipe.find_traits();
        Self::Other(Arc::new(recipe))
    }

    /// A matte one whose colour is a function of the hit.
    pub fn painted(function: Arc<Compiled>) -> Self {
        let varying = vec![Varying { field: 0, function, range: ANY_COLOR }];
        Self::new(MaterialKind::Matte, &[Rgb::ONE], Pattern { varying, ..Pattern::default() })
    }

    /// Matte, in the colours of a model's vertices.
    pub fn of_vertex_colors() -> Self {
        VERTEX_COLORS.clone()
    }

    /// The first where the amount is 0, and the second where it is 1.
    pub fn mix(first: Self, second: Self, amount: Amount) -> Self {
        let mut traits = first.traits().with(second.traits());
        let (amount, varying) = match amount {
            Amount::Fixed(..=0.0) => return first,
            Amount::Fixed(1.0..) => return second,
            Amount::Fixed(amount) => (amount, Vec::new()),
            Amount::Varying(function) => (1.0, vec![Varying { field: 0, function, range: [0.0, 1.0] }]),
        };
        traits.is_patterned |= !varying.is_empty();
        Self::Other(Arc::new(Recipe {
            kind: MaterialKind::Mix,
            fields: [Vec3::splat(amount)].into_iter().collect(),
            pattern: traits.is_patterned.then(|| Box::new(Pattern { varying, ..Pattern::default() })),
            traits,
            layers: first.layers() + second.layers(),
            substance: first.substance().or(second.substance()).cloned(),
            mixed: Some(Box::new([first, second])),
        }))
    }

    /// One that has no surface, and fills its solid.
    pub fn volume(substance: Substance) -> Self {
        GAP.filled(Arc::new(substance), Fill::Alone)
    }

    /// The same surface, round a substance.
    pub fn filled(&self, substance: Arc<Substance>, fill: Fill) -> Self {
        let Self::Other(recipe) = self else { return self.clone() };
        let is_patterned = recipe.traits.is_patterned || substance.varies();
        let traits = Traits { is_patterned, fill: Some(fill), ..recipe.traits };
        Self::Other(Arc::new(Recipe { traits, substance: Some(substance), ..Recipe::clone(recipe) }))
    }

    #[inline]
    pub fn is_volume(&self) -> bool {
        self.traits().fill == Some(Fill::Alone)
    }

    #[inline]
    pub fn substance(&self) -> Option<&Arc<Substance>> {
        if let Self::Other(recipe) = self { recipe.substance.as_ref() } else { None }
    }

    /// The rest of the light goes straight on.
    pub fn with_opacity(self, opacity: Amount) -> Self {
        if let Amount::Fixed(1.0..) = opacity { self } else { Self::mix(GAP.clone(), self, opacity) }
    }

    /// Whether the two are plainly the same.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Matte(own), Self::Matte(other)) => own == other,
            (Self::Other(own), Self::Other(other)) => Arc::ptr_eq(own, other),
            _ => false,
        }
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
            Self::Other(recipe) => &recipe.fields,
        }
    }

    #[inline]
    pub fn pattern(&self) -> Option<&Pattern> {
        if let Self::Other(recipe) = self { recipe.pattern.as_deref() } else { None }
    }

    /// The two that it is a mix of.
    #[inline]
    pub fn mixed(&self) -> Option<&[Self; 2]> {
        if let Self::Other(recipe) = self { recipe.mixed.as_deref() } else { None }
    }

    /// A bound on what it emits at hits whose inputs lie in some ranges. It is endless where no function gives that.
    pub fn brightest_glow(&self, inputs: &[Interval]) -> f64 {
        if !self.traits().is_lamp {
            return 0.0;
        }
        if let Some([first, second]) = self.mixed() {
            return first.brightest_glow(inputs).max(second.brightest_glow(inputs));
        }
        let field = if self.kind() == MaterialKind::Emissive { 0 } else { pbr::EMISSION };
        let varying = self.pattern().and_then(|pattern| pattern.varying.iter().find(|it| it.field == field));
        let Some(Varying { function, .. }) = varying else { return f64::INFINITY };
        let mut slots = Vec::new();
        function.tape.run(inputs, &mut slots);
        function.tape.outputs(&slots).map(|channel| channel.high).fold(0.0, f64::max)
    }

    pub fn layers(&self) -> u32 {
        if let Self::Other(recipe) = self { recipe.layers } else { 1 }
    }

    #[inline]
    pub fn traits(&self) -> Traits {
        if let Self::Other(recipe) = self { recipe.traits } else { Traits::PLAIN }
    }
}

impl Recipe {
    fn find_traits(&self) -> Traits {
        let flags = self.kind.flags();
        let is_patterned = self.pattern.is_some();
        if !flags.transmits && !flags.emits {
            let opacity = if flags.is_gap { Opacity::Veiled } else { Opacity::Opaque };
            return Traits { is_patterned, opacity, has_glass: flags.is_turbid, ..Traits::PLAIN };
        }
        let field = |index: usize| Rgb::from(self.fields.get(index).copied().unwrap_or_default()).into();
        let typical = AnyBsdf::<One>::new(self.kind, &std::array::from_fn(field));
        let opacity = match typical.interior() {
            None => Opacity::Opaque,
            Some(inside) if is_patterned || inside.tint.get() != Rgb::ONE || inside.absorption.is_any().get() => {
                Opacity::Tinted
            }
            Some(_) => Opacity::Clear,
        };
        let is_lamp = flags.emits && typical.emission(true.into()).is_some_and(|radiance| radiance.is_any().get());
        Traits { is_patterned, opacity, has_glass: flags.transmits, is_lamp, fill: None }
    }
}
