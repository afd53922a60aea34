//! Thin things such as leaves and paper, which send a share of their diffuse light out of the far side.
//!
//! That light leaves in the mirror image of the pattern that it would have had on the near side.

use super::matte::Matte;
use super::plastic::Plastic;
use super::{Bsdf, BsdfSample, BsdfValue, Draws, Fields, Flags, Frame, MaterialKind};
use crate::tracer::lanes::{Color, Float, Lanes, Mask, Vector, record};
use crate::tracer::sampling::redrawn;

/// `translucent!(Name of Base)` declares the kind whose fields are those of another, and then the share.
macro_rules! translucent {
    ($name:ident of $base:ident) => {
        record! {
            pub struct $name {
                base: $base<L>,
                share: Float<L>,
            }
        }

        impl<L: Lanes> Bsdf<L> for $name<L> {
            const FLAGS: Flags = Flags { is_two_sided: true, ..<$base<L>>::FLAGS };
            const FIELDS: usize = <$base<L>>::FIELDS + 1;
            const IS_GLOSSY: bool = <$base<L>>::IS_GLOSSY;
            const PLAINER: Option<(usize, MaterialKind)> = Some((<$base<L>>::FIELDS, MaterialKind::$base));

            #[inline(always)]
            fn new(fields: &Fields<L>) -> Self {
                Self { base: Bsdf::new(fields), share: fields[<$base<L>>::FIELDS].x }
            }

            #[inline(always)]
            fn albedo(&self, at: &Frame<L>) -> (Color<L>, Mask<L>) {
                self.base.albedo(at)
            }

            #[inline(always)]
            fn eval(&self, at: &Frame<L>, direction: Vector<L>) -> BsdfValue<L> {
                let is_beyond = direction.dot(at.normal).lt(0.0);
                let near = self.base.eval(at, is_beyond.select(at.flipped(direction), direction));
                on_side(at, near, self.share, is_beyond)
            }

            #[inline(always)]
            fn sample(&self, at: &Frame<L>, u: &Draws<L>) -> BsdfSample<L> {
                let own = self.base.sample(at, u);
                let near = self.base.eval(at, own.direction);
                let is_beyond = redrawn(*u)[0].lt(crossing_chance(at, &near, self.share));
                let direction = is_beyond.select(at.flipped(own.direction), own.direction);
                own.pdf.gt(0.0).select(at.sampled(direction, on_side(at, near, self.share, is_beyond)), own)
            }

            #[inline(always)]
            fn ambient_response(&self, at: &Frame<L>) -> Option<Color<L>> {
                self.base.ambient_response(at)
            }
        }
    };
}

translucent!(TranslucentMatte of Matte);
translucent!(TranslucentPlastic of Plastic);

/// How often a sample with this value on the near side is sent out of the far one.
#[inline(always)]
fn crossing_chance<L: Lanes>(at: &Frame<L>, near: &BsdfValue<L>, share: Float<L>) -> Float<L> {
    let diffuse = near.diffuse.max_element();
    let chance = share * diffuse / (diffuse + near.glossy.max_element()).max(1e-30);
    share.lanes().mask(at.follows_diffuse).select(chance, 0.0)
}

/// The part of a value that leaves on one side.
#[inline(always)]
fn on_side<L: Lanes>(at: &Frame<L>, near: BsdfValue<L>, share: Float<L>, is_beyond: Mask<L>) -> BsdfValue<L> {
    let chance = crossing_chance(at, &near, share);
    BsdfValue {
        diffuse: near.diffuse * is_beyond.select(share, 1.0 - share),
        glossy: (!is_beyond).select(near.glossy, 0.0),
        pdf: near.pdf * is_beyond.select(chance, 1.0 - chance),
    }
}
