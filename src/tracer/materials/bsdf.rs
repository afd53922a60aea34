//! What a material is asked, and what it answers.

use super::MaterialKind;
use crate::tracer::lanes::{Color, Float, Lanes, Mask, One, Record, Vector, record};
use crate::tracer::sampling::cosine_weighted;
use std::f32::consts::FRAC_1_PI;

/// The most fields that a material may have, beside `bump` and `normal_map`.
pub const MOST_FIELDS: usize = 17;

/// A material's fields at a point, in the order of its declaration. A number fills all three channels, and a field that
/// the scene leaves for the material to work out is negative.
pub type Fields<L> = [Color<L>; MOST_FIELDS];

/// Numbers in [0, 1) that pick a direction: two for the direction itself, and one for the lobe.
pub type Draws<L> = [Float<L>; 3];

/// What holds for every material of a kind. The integrator goes by these, and names no kind.
#[derive(Clone, Copy)]
pub struct Flags {
    /// It gives back some of the light that falls on it.
    pub scatters: bool,
    /// It shows something with no light at all.
    pub glows: bool,
    /// Its glow lights other surfaces, so that it is sampled as a lamp.
    pub emits: bool,
    /// It is glass: the boundary of an [`Interior`], which shadow rays may cross.
    pub transmits: bool,
    /// Its [`Interior`] scatters, and no shadow ray crosses it.
    pub is_turbid: bool,
    /// It takes light from behind as well.
    pub is_two_sided: bool,
    /// It stands for two others.
    pub is_mix: bool,
    /// Rays go straight on, as if it were not there.
    pub is_gap: bool,
    /// The camera sees through it, but for the shadows on it.
    pub catches_shadows: bool,
    /// Its highlights stand for the mirror images of lights, which it must therefore not show as well.
    pub has_highlights: bool,
    /// It turns into a mirror as the view grazes it, and so must not be seen far more obliquely than its true surface is.
    pub has_fresnel: bool,
}

impl Flags {
    pub const NONE: Self = Self {
        scatters: false,
        glows: false,
        emits: false,
        transmits: false,
        is_turbid: false,
        is_two_sided: false,
        is_mix: false,
        is_gap: false,
        catches_shadows: false,
        has_highlights: false,
        has_fresnel: false,
    };
    pub const SCATTERS: Self = Self { scatters: true, ..Self::NONE };
}

/// The point that is being shaded, as the viewer sees it.
#[derive(Clone, Copy)]
pub struct Frame<L: Lanes> {
    /// The shading normal, on the viewer's side.
    pub normal: Vector<L>,
    /// Towards the viewer.
    pub view: Vector<L>,
    /// At a boundary between media: the index on the viewer's side, divided by that on the other.
    pub ior_ratio: Float<L>,
    /// What radiance is multiplied by as it comes through. It is denser in the denser glass.
    pub gain: Float<L>,
    pub is_outside: Mask<L>,
    /// Whether rays go on from diffuse lobes too, and not from glossy ones alone.
    pub follows_diffuse: bool,
}

record! {
    /// What shows of a light that would make a white matte surface that faces it show 1: pi times the BSDF and the cosine.
    pub struct BsdfValue {
        /// The part that only the light's own samples find under `whitted`.
        pub diffuse: Color<L>,
        pub glossy: Color<L>,
        /// The density with which [`Bsdf::sample`] goes that way.
        pub pdf: Float<L>,
    }

    pub struct BsdfSample {
        pub direction: Vector<L>,
        /// What the throughput is multiplied by. It is zero where no ray goes on.
        pub weight: Color<L>,
        /// It is 0 for a delta lobe: a perfect mirror or a perfect refraction.
        pub pdf: Float<L>,
    }

    /// The delta lobes of a surface that may both mirror and refract, each with its whole weight. A refraction that is
    /// no delta has none.
    pub struct DeltaLobes {
        pub mirrored: BsdfSample<L>,
        pub refracted: BsdfSample<L>,
        /// Where these are all the glossy lobes that there are.
        pub are_all: Mask<L>,
    }

    /// What lies behind a surface that transmits. It is also the filter of the shadow rays that cross it.
    pub struct Interior {
        /// Multiplies at each crossing.
        pub tint: Color<L>,
        /// The share that is lost in a unit of length, as an exponent.
        pub absorption: Color<L>,
        /// Likewise the share that is scattered.
        pub scattering: Color<L>,
        pub ior: Float<L>,
        /// As [`super::dispersion::spread`].
        pub spread: Float<L>,
        /// Where it is only a wall, with no inside for a ray to be in.
        pub is_thin: Mask<L>,
    }
}

/// How a surface treats light at a point. A method that gives `None` does so for every material of the kind.
pub trait Bsdf<L: Lanes>: Record<L> {
    const FLAGS: Flags;
    /// How many fields it reads.
    const FIELDS: usize;
    /// The field that is its colour.
    const COLOR: usize = 0;
    /// A field, and the kind that it is where that field is 0, whose own fields are the first of these.
    const PLAINER: Option<(usize, MaterialKind)> = None;

    fn new(fields: &Fields<L>) -> Self;

    /// Its colour, for a denoiser to go by, and where it has one and does not just show other things.
    fn albedo(&self, at: &Frame<L>) -> (Color<L>, Mask<L>);

    /// For light that comes from `direction`. Delta lobes are left out.
    #[inline(always)]
    fn eval(&self, _at: &Frame<L>, direction: Vector<L>) -> BsdfValue<L> {
        BsdfValue::glossy(Color::even(direction.lanes().float(0.0)), direction.lanes().float(0.0))
    }

    #[inline(always)]
    fn sample(&self, at: &Frame<L>, _u: &Draws<L>) -> BsdfSample<L> {
        BsdfSample::delta(at.normal, Color::even(at.gain.lanes().float(0.0)))
    }

    /// Where it has a lobe that is no delta, so that sampling the lights is of use.
    #[inline(always)]
    fn takes_light(&self, at: &Frame<L>) -> Mask<L> {
        at.gain.lanes().mask(Self::FLAGS.scatters)
    }

    /// Where all of its lobes are so narrow that it casts caustics, though they may be no deltas.
    #[inline(always)]
    fn is_polished(&self, lanes: L) -> Mask<L> {
        lanes.mask(false)
    }

    /// Whether [`Self::sample`] has anything to give when diffuse lobes are not followed.
    const IS_GLOSSY: bool = Self::FLAGS.scatters;

    #[inline(always)]
    fn delta_lobes(&self, _at: &Frame<L>) -> Option<DeltaLobes<L>> {
        None
    }

    /// Where [`Flags::has_highlights`] holds, and they are not black.
    #[inline(always)]
    fn shows_highlights(&self, lanes: L) -> Mask<L> {
        lanes.mask(false)
    }

    /// What it shows with no light at all.
    #[inline(always)]
    fn emission(&self, _is_outside: Mask<L>) -> Option<Color<L>> {
        None
    }

    /// What it shows of `whitted`'s ambient light.
    #[inline(always)]
    fn ambient_response(&self, _at: &Frame<L>) -> Option<Color<L>> {
        None
    }

    /// For a material that may give back more than it gets: the most that it gives back of even light.
    #[inline(always)]
    fn total_reflectance(&self, _at: &Frame<L>) -> Option<Float<L>> {
        None
    }

    #[inline(always)]
    fn interior(&self) -> Option<Interior<L>> {
        None
    }
}

impl<L: Lanes> Interior<L> {
    #[inline(always)]
    pub fn clear(ior: Float<L>) -> Self {
        let black = Color::even(ior.constant(0.0));
        let is_thin = ior.lanes().mask(false);
        Self { tint: black + 1.0, absorption: black, scattering: black, ior, spread: black.x, is_thin }
    }

    #[inline(always)]
    pub fn is_murky(&self) -> Mask<L> {
        (self.absorption + self.scattering).is_any()
    }
}

impl Frame<One> {
    /// The outside of a surface that faces along z, for asking what a material is like.
    pub fn plain(view: Vector<One>) -> Self {
        let one = One.float(1.0);
        let normal = glam::Vec3A::Z.into();
        Self { normal, view, ior_ratio: one, gain: one, is_outside: true.into(), follows_diffuse: true }
    }
}

impl<L: Lanes> Frame<L> {
    #[inline(always)]
    pub fn cosine(&self) -> Float<L> {
        self.normal.dot(self.view).max(1e-6)
    }

    #[inline(always)]
    pub fn mirrored(&self, about: Vector<L>) -> Vector<L> {
        about * (2.0 * about.dot(self.view)) - self.view
    }

    /// The mirror image of a direction in the surface.
    #[inline(always)]
    pub fn flipped(&self, direction: Vector<L>) -> Vector<L> {
        direction - self.normal * (2.0 * self.normal.dot(direction))
    }

    /// `cos_out` is what [`super::optics::fresnel`] gives.
    #[inline(always)]
    pub fn refracted(&self, about: Vector<L>, ior_ratio: Float<L>, cos_out: Float<L>) -> Vector<L> {
        about * (ior_ratio * about.dot(self.view) - cos_out) - self.view * ior_ratio
    }

    #[inline(always)]
    pub fn eval_lambert(&self, color: Color<L>, direction: Vector<L>) -> BsdfValue<L> {
        let cosine = self.normal.dot(direction).max(0.0);
        let pdf = cosine * if self.follows_diffuse { FRAC_1_PI } else { 0.0 };
        BsdfValue { diffuse: color * cosine, glossy: Color::even(cosine.constant(0.0)), pdf }
    }

    #[inline(always)]
    pub fn sample_lambert(&self, color: Color<L>, u: &Draws<L>) -> BsdfSample<L> {
        let (direction, cosine) = cosine_weighted(self.normal, [u[0], u[1]]);
        BsdfSample { direction, weight: color, pdf: cosine * FRAC_1_PI }
    }

    /// The sample in a direction that was drawn with the value's density.
    #[inline(always)]
    pub fn sampled(&self, direction: Vector<L>, BsdfValue { diffuse, glossy, pdf }: BsdfValue<L>) -> BsdfSample<L> {
        let followed = if self.follows_diffuse { glossy + diffuse } else { glossy };
        BsdfSample { direction, weight: followed * (FRAC_1_PI / pdf), pdf }.only(pdf.gt(0.0))
    }
}

impl<L: Lanes> BsdfValue<L> {
    #[inline(always)]
    pub fn glossy(glossy: Color<L>, pdf: Float<L>) -> Self {
        Self { diffuse: Color::even(pdf.constant(0.0)), glossy, pdf }
    }
}

impl<L: Lanes> BsdfSample<L> {
    #[inline(always)]
    pub fn delta(direction: Vector<L>, weight: Color<L>) -> Self {
        Self { direction, weight, pdf: weight.lanes().float(0.0) }
    }

    /// No ray goes on where the mask is off.
    #[inline(always)]
    pub fn only(self, mask: Mask<L>) -> Self {
        Self { weight: mask.select(self.weight, 0.0), pdf: mask.select(self.pdf, 0.0), ..self }
    }
}
