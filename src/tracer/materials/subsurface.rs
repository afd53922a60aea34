//! Wax, skin and marble: a clear coat over a dense medium, in which paths take a random walk.
//!
//! Light crosses the surface diffusely, both ways. So lamps can be sampled where a walk comes out, and a thick piece has
//! the albedo of a half-space, which has a closed form. `whitted` takes no walk, and shades a plastic of that colour.

use super::plastic::Plastic;
use super::translucent::{TranslucentMatte, TranslucentPlastic};
use super::{Bsdf, BsdfSample, BsdfValue, Draws, Fields, Flags, Frame, Interior, MOST_FIELDS};
use crate::tracer::lanes::{Color, Float, Lanes, Mask, Vector, branch, by_axis, record};

record! {
    pub struct Subsurface {
        quick: Plastic<L>,
        way_in: TranslucentPlastic<L>,
        way_out: TranslucentMatte<L>,
        interior: Interior<L>,
    }
}

/// The share that each collision must absorb, for a half-space to give back so much of even light. It is the inverse of
/// van de Hulst's approximation.
#[inline(always)]
fn absorbed<L: Lanes>(albedo: Float<L>) -> Float<L> {
    const LINEAR: f32 = 1.139;
    const SQUARE: f32 = 0.139;
    // The albedo is (1 - s)(1 - 0.139 s) / (1 + 1.17 s), where s is the root of that share.
    let slope = albedo * 1.17 + LINEAR;
    let lost = 1.0 - albedo;
    (lost * 2.0 / (slope + (slope.square() - lost * (4.0 * SQUARE)).sqrt())).square()
}

/// The fields of a kind whose first are these.
#[inline(always)]
fn fields_of<L: Lanes>(first: [Color<L>; 4]) -> Fields<L> {
    let mut fields = [first[0]; MOST_FIELDS];
    fields[..4].copy_from_slice(&first);
    fields
}

impl<L: Lanes> Bsdf<L> for Subsurface<L> {
    const FLAGS: Flags = Flags { is_two_sided: true, has_fresnel: true, is_turbid: true, ..Flags::SCATTERS };
    const FIELDS: usize = 4;

    #[inline(always)]
    fn new(&[color, distance, roughness, ior, ..]: &Fields<L>) -> Self {
        let white = Color::even(color.lanes().float(1.0));
        let color = by_axis!(channel = color => channel.clamp(1e-3, 1.0));
        // The coat adds its own reflection, so the body gives back a little less than the whole is to, but never nothing.
        let coat = ((ior.x - 1.0) / (ior.x + 1.0)).square();
        let body = by_axis!(whole = color => ((whole - coat) / (1.0 - coat)).max(whole * 0.1));
        // A walk whose steps are lost in the rounding would never come out.
        let least = (distance.max_element() * 1e-3).max(1e-7);
        let extinction = by_axis!(length = distance => length.max(least).recip());
        let absorption = by_axis!(albedo = body => absorbed(albedo).min(0.999)) * extinction;
        Self {
            quick: Bsdf::new(&fields_of([body, roughness, ior, white])),
            way_in: Bsdf::new(&fields_of([white, roughness, ior, white])),
            way_out: Bsdf::new(&fields_of([white; 4])),
            interior: Interior { absorption, scattering: extinction - absorption, ..Interior::clear(ior.x) },
        }
    }

    #[inline(always)]
    fn albedo(&self, at: &Frame<L>) -> (Color<L>, Mask<L>) {
        self.quick.albedo(at)
    }

    #[inline(always)]
    fn eval(&self, at: &Frame<L>, direction: Vector<L>) -> BsdfValue<L> {
        if !at.follows_diffuse {
            return self.quick.eval(at, direction);
        }
        branch!(at.is_outside, self.way_out.eval(at, direction), self.way_in.eval(at, direction))
    }

    #[inline(always)]
    fn sample(&self, at: &Frame<L>, u: &Draws<L>) -> BsdfSample<L> {
        if !at.follows_diffuse {
            return self.quick.sample(at, u);
        }
        branch!(at.is_outside, self.way_out.sample(at, u), self.way_in.sample(at, u))
    }

    #[inline(always)]
    fn ambient_response(&self, at: &Frame<L>) -> Option<Color<L>> {
        self.quick.ambient_response(at)
    }

    #[inline(always)]
    fn interior(&self) -> Option<Interior<L>> {
        Some(self.interior)
    }
}
