//! glTF's material: a clear coat over sheen, over a blend of metal, a glossy dielectric over matte, and glass.

mod brushed;
mod clear;
mod layers;
mod sheen;

use super::ggx::Ggx;
use super::glass::Glass;
use super::{Bsdf, BsdfSample, BsdfValue, DeltaLobes, Draws, Fields, Flags, Frame, Interior, MaterialKind};
use crate::tracer::lanes::{Color, Float, Lanes, Mask, Vector, by_axis, kernel, record};
use brushed::Brushed;
use clear::Clear;
use layers::Layers;
use sheen::Sheen;

// Its fields. A script gives those up to the emission, and only a model's file the rest.
pub const COLOR: usize = 0;
pub const METALLIC: usize = 1;
pub const ROUGHNESS: usize = 2;
pub const IOR: usize = 3;
pub const SPECULAR: usize = 4;
pub const TRANSMISSION: usize = 5;
pub const COAT: usize = 6;
pub const COAT_ROUGHNESS: usize = 7;
pub const SHEEN: usize = 8;
pub const SHEEN_ROUGHNESS: usize = 9;
pub const ANISOTROPY: usize = 10;
/// One of the [`DIRECTIONS`].
pub const GRAIN: usize = 11;
pub const EMISSION: usize = 12;
/// Multiplies what the dielectric reflects head on.
pub const SPECULAR_COLOR: usize = 13;
/// One of the [`DIRECTIONS`]. Where it is zero, the coat has the normal of what lies beneath it.
pub const COAT_NORMAL: usize = 14;
/// As [`Interior::absorption`].
pub const ABSORPTION: usize = 15;
/// Above 0 for a thin wall.
pub const THIN: usize = 16;

/// The fields that are given in tangent space, and that the BSDF gets in the world.
pub const DIRECTIONS: [usize; 2] = [GRAIN, COAT_NORMAL];

/// Less matte than this does not keep a shiny metal from casting caustics. A map of metal seldom holds exactly 1.
const TRACE_OF_MATTE: f32 = 0.1;

record! {
    /// With no transmission.
    pub struct Pbr {
        color: Color<L>,
        /// The shares of the base that are metal, and a dielectric over matte.
        metallic: Float<L>,
        dielectric: Float<L>,
        facets: Brushed<L>,
        /// At least 1.
        ior: Float<L>,
        specular: Float<L>,
        tint: Color<L>,
        coat: Float<L>,
        coat_facets: Ggx<L>,
        coat_normal: Vector<L>,
        sheen: Sheen<L>,
        emission: Color<L>,
    }

    pub struct ClearPbr {
        opaque: Pbr<L>,
        clear: Clear<L>,
    }
}

impl<L: Lanes> Bsdf<L> for Pbr<L> {
    const FLAGS: Flags = Flags { has_fresnel: true, glows: true, emits: true, ..Flags::SCATTERS };
    const FIELDS: usize = COAT_NORMAL + 1;

    #[inline(always)]
    fn new(fields: &Fields<L>) -> Self {
        let metallic = fields[METALLIC].x;
        Self {
            color: fields[COLOR],
            metallic,
            dielectric: (1.0 - metallic) * (1.0 - fields[TRANSMISSION].x),
            facets: Brushed::new(fields[ROUGHNESS].x, fields[ANISOTROPY].x, fields[GRAIN]),
            ior: fields[IOR].x,
            specular: fields[SPECULAR].x,
            tint: fields[SPECULAR_COLOR].x.ge(0.0).select(fields[SPECULAR_COLOR], 1.0),
            coat: fields[COAT].x,
            coat_facets: Ggx::new(fields[COAT_ROUGHNESS].x),
            coat_normal: fields[COAT_NORMAL],
            sheen: Sheen { color: fields[SHEEN], roughness: fields[SHEEN_ROUGHNESS].x },
            emission: fields[EMISSION],
        }
    }

    #[inline(always)]
    fn albedo(&self, at: &Frame<L>) -> (Color<L>, Mask<L>) {
        (self.color + self.dielectric * 0.05 + self.emission, self.takes_light(at))
    }

    #[inline(always)]
    fn eval(&self, at: &Frame<L>, direction: Vector<L>) -> BsdfValue<L> {
        Layers::new(self, None, at).eval(direction)
    }

    #[inline(always)]
    fn sample(&self, at: &Frame<L>, u: &Draws<L>) -> BsdfSample<L> {
        Layers::new(self, None, at).sample(u)
    }

    #[inline(always)]
    fn takes_light(&self, _: &Frame<L>) -> Mask<L> {
        let is_rough = !self.facets.is_smooth() | self.coat.gt(0.0) & !self.coat_facets.is_smooth();
        is_rough | (self.color * self.dielectric).is_any() | self.sheen.exists()
    }

    #[inline(always)]
    fn is_polished(&self, _: L) -> Mask<L> {
        let is_shiny = self.facets.is_polished() & (self.coat.eq(0.0) | self.coat_facets.is_polished());
        is_shiny & self.dielectric.lt(TRACE_OF_MATTE) & !self.sheen.exists()
    }

    #[inline(always)]
    fn emission(&self, _: Mask<L>) -> Option<Color<L>> {
        Some(self.emission)
    }

    #[inline(always)]
    fn ambient_response(&self, at: &Frame<L>) -> Option<Color<L>> {
        Some(kernel!(at.gain.lanes(), Layers::new(self, None, at).diffuse_albedo()))
    }
}

impl<L: Lanes> Bsdf<L> for ClearPbr<L> {
    const FLAGS: Flags = Flags { transmits: true, is_two_sided: true, ..Pbr::<L>::FLAGS };
    const FIELDS: usize = THIN + 1;
    const PLAINER: Option<(usize, MaterialKind)> = Some((TRANSMISSION, MaterialKind::Pbr));

    #[inline(always)]
    fn new(fields: &Fields<L>) -> Self {
        let opaque = Pbr::new(fields);
        let absorption = by_axis!(rate = fields[ABSORPTION] => rate.max(0.0));
        let interior =
            Interior { tint: opaque.color, absorption, is_thin: fields[THIN].x.gt(0.0), ..Interior::clear(opaque.ior) };
        let share = (1.0 - opaque.metallic) * fields[TRANSMISSION].x;
        Self { opaque, clear: Clear { share, glass: Glass { interior, facets: opaque.facets.plain() } } }
    }

    #[inline(always)]
    fn albedo(&self, at: &Frame<L>) -> (Color<L>, Mask<L>) {
        self.opaque.albedo(at)
    }

    #[inline(always)]
    fn eval(&self, at: &Frame<L>, direction: Vector<L>) -> BsdfValue<L> {
        Layers::new(&self.opaque, Some(&self.clear), at).eval(direction)
    }

    #[inline(always)]
    fn sample(&self, at: &Frame<L>, u: &Draws<L>) -> BsdfSample<L> {
        Layers::new(&self.opaque, Some(&self.clear), at).sample(u)
    }

    #[inline(always)]
    fn takes_light(&self, at: &Frame<L>) -> Mask<L> {
        self.opaque.takes_light(at)
    }

    #[inline(always)]
    fn is_polished(&self, lanes: L) -> Mask<L> {
        self.opaque.is_polished(lanes)
    }

    #[inline(always)]
    fn delta_lobes(&self, at: &Frame<L>) -> Option<DeltaLobes<L>> {
        Some(kernel!(at.gain.lanes(), Layers::new(&self.opaque, Some(&self.clear), at).delta_lobes(&self.clear)))
    }

    #[inline(always)]
    fn emission(&self, is_outside: Mask<L>) -> Option<Color<L>> {
        self.opaque.emission(is_outside)
    }

    #[inline(always)]
    fn ambient_response(&self, at: &Frame<L>) -> Option<Color<L>> {
        self.opaque.ambient_response(at)
    }

    #[inline(always)]
    fn interior(&self) -> Option<Interior<L>> {
        let Clear { share, glass } = self.clear;
        Some(Interior { tint: glass.interior.tint * share, ..glass.interior })
    }
}
