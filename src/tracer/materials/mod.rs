//! Materials, each in its own file. A new one implements [`Bsdf`], and gets a line in the list below.

mod albedo;
mod bsdf;
mod catcher;
pub mod dispersion;
mod emissive;
mod ggx;
mod glass;
mod lookup;
mod material;
mod matte;
mod metal;
mod mix;
mod optics;
pub mod pattern;
pub mod pbr;
mod phase;
mod phong;
mod plastic;
mod store;
mod substance;
mod subsurface;
mod translucent;
mod unlit;

pub use bsdf::{Bsdf, BsdfSample, BsdfValue, DeltaLobes, Draws, Fields, Flags, Frame, Interior, MOST_FIELDS};
pub use lookup::{Lookup, Wrap};
pub use material::{ANY_COLOR, Amount, Material, Opacity, Pattern, Traits, Varying};
pub use phase::Phase;
pub use store::{Field, MaterialId, Materials};
pub use substance::{Fill, Quantity, Substance};

use crate::tracer::lanes::{Color, Float, Lanes, Mask, One, Vector, Word, kernel};

macro_rules! materials {
    ($($module:ident::$name:ident),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum MaterialKind {
            $($name),*
        }

        impl MaterialKind {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            #[inline(always)]
            pub fn flags(self) -> Flags {
                match self {
                    $(Self::$name => <$module::$name as Bsdf<One>>::FLAGS),*
                }
            }

            #[inline(always)]
            pub fn fields(self) -> usize {
                match self {
                    $(Self::$name => <$module::$name as Bsdf<One>>::FIELDS),*
                }
            }

            /// Which of its fields is its colour.
            #[inline(always)]
            pub fn color(self) -> usize {
                match self {
                    $(Self::$name => <$module::$name as Bsdf<One>>::COLOR),*
                }
            }

            /// The kind that does the same more quickly, if there is one, given which fields are 0.
            #[inline(always)]
            pub fn without(self, is_zero: impl Fn(usize) -> bool) -> Self {
                let plainer = match self {
                    $(Self::$name => <$module::$name as Bsdf<One>>::PLAINER),*
                };
                plainer.filter(|(field, _)| is_zero(*field)).map_or(self, |(_, kind)| kind)
            }

            #[inline(always)]
            pub fn is_glossy(self) -> bool {
                match self {
                    $(Self::$name => <$module::$name as Bsdf<One>>::IS_GLOSSY),*
                }
            }
        }

        /// A [`Bsdf`] of any one kind. Its methods are those of the trait.
        #[derive(Clone, Copy)]
        pub enum AnyBsdf<L: Lanes> {
            $($name($module::$name<L>)),*
        }

        impl<L: Lanes> AnyBsdf<L> {
            #[inline(always)]
            pub fn new(kind: MaterialKind, fields: &Fields<L>) -> Self {
                let mut bsdf = Self::blank(fields[0].lanes());
                bsdf.set(kind, fields);
                bsdf
            }

            /// Unlike an assignment, it writes no more than the kind has.
            #[inline(always)]
            pub fn set(&mut self, kind: MaterialKind, fields: &Fields<L>) {
                match kind {
                    $(MaterialKind::$name => *self = Self::$name(Bsdf::new(fields))),*
                }
            }

            /// As [`Self::set`], for materials of one kind with no pattern. No more fields are touched than that has.
            #[inline(always)]
            pub fn load(&mut self, materials: &Materials, kind: MaterialKind, ids: Word<L>, active: Mask<L>) {
                match kind {
                    $(MaterialKind::$name => kernel!(ids.lanes(), {
                        *self = Self::$name(Bsdf::new(&materials.fixed_fields(MaterialKind::$name, ids, active)))
                    })),*
                }
            }

            #[inline(always)]
            pub fn kind(&self) -> MaterialKind {
                match self {
                    $(Self::$name(_) => MaterialKind::$name),*
                }
            }
        }

        /// Works an expression out for the kind that a material is of.
        macro_rules! by_kind {
            ($any:expr, |$own:ident| $work:expr) => {
                match $any {
                    $(AnyBsdf::$name($own) => $work),*
                }
            };
        }
    };
}

materials! {
    matte::Matte,
    phong::Phong,
    metal::Metal,
    glass::Glass,
    plastic::Plastic,
    emissive::Emissive,
    unlit::Unlit,
    translucent::TranslucentMatte,
    translucent::TranslucentPlastic,
    pbr::Pbr,
    pbr::ClearPbr,
    mix::Mix,
    mix::Gap,
    catcher::ShadowCatcher,
    subsurface::Subsurface,
    phase::Phase,
}

impl MaterialKind {
    /// Whether it has [`pbr::DIRECTIONS`].
    #[inline(always)]
    pub fn has_directions(self) -> bool {
        matches!(self, Self::Pbr | Self::ClearPbr)
    }
}

impl<L: Lanes> AnyBsdf<L> {
    #[inline(always)]
    pub fn blank(lanes: L) -> Self {
        Self::Matte(Bsdf::new(&[Color::even(lanes.float(0.0)); MOST_FIELDS]))
    }

    #[inline(always)]
    pub fn albedo(&self, at: &Frame<L>) -> (Color<L>, Mask<L>) {
        by_kind!(self, |own| own.albedo(at))
    }

    #[inline(always)]
    pub fn eval(&self, at: &Frame<L>, direction: Vector<L>) -> BsdfValue<L> {
        by_kind!(self, |own| kernel!(direction.lanes(), own.eval(at, direction)))
    }

    #[inline(always)]
    pub fn sample(&self, at: &Frame<L>, u: &Draws<L>) -> BsdfSample<L> {
        by_kind!(self, |own| kernel!(at.gain.lanes(), own.sample(at, u)))
    }

    #[inline(always)]
    pub fn takes_light(&self, at: &Frame<L>) -> Mask<L> {
        by_kind!(self, |own| own.takes_light(at))
    }

    #[inline(always)]
    pub fn is_polished(&self, lanes: L) -> Mask<L> {
        by_kind!(self, |own| own.is_polished(lanes))
    }

    #[inline(always)]
    pub fn delta_lobes(&self, at: &Frame<L>) -> Option<DeltaLobes<L>> {
        by_kind!(self, |own| own.delta_lobes(at))
    }

    #[inline(always)]
    pub fn shows_highlights(&self, lanes: L) -> Mask<L> {
        by_kind!(self, |own| own.shows_highlights(lanes))
    }

    #[inline(always)]
    pub fn emission(&self, is_outside: Mask<L>) -> Option<Color<L>> {
        by_kind!(self, |own| own.emission(is_outside))
    }

    #[inline(always)]
    pub fn ambient_response(&self, at: &Frame<L>) -> Option<Color<L>> {
        by_kind!(self, |own| own.ambient_response(at))
    }

    #[inline(always)]
    pub fn total_reflectance(&self, at: &Frame<L>) -> Option<Float<L>> {
        by_kind!(self, |own| own.total_reflectance(at))
    }

    #[inline(always)]
    pub fn interior(&self) -> Option<Interior<L>> {
        by_kind!(self, |own| own.interior())
    }
}
