//! From a mix of materials to those that it is made of, which are its layers.

use super::{Parts, SurfaceHit};
use crate::tracer::lanes::{Float, Lanes, Mask, Ray, Record, Word, kernel, record, repeat, until_none};
use crate::tracer::materials::MaterialId;
use crate::tracer::shapes::Device;

/// Once this much of a surface is accounted for, the rest is rounding.
const WHOLE: f32 = 0.999_99;

/// Which layers of a mix are wanted.
#[derive(Clone, Copy)]
pub enum Choice<L: Lanes> {
    /// Each, with its share.
    All,
    /// The one that a number in [0, 1) picks, as often as its share.
    Drawn(Float<L>),
}

record! {
    /// On the way down from a mix to one layer.
    struct Descent {
        material: Word<L>,
        share: Float<L>,
        /// The number of the first layer beneath it, among all those of the whole mix.
        first: Word<L>,
        /// What is left of the drawn number.
        u: Float<L>,
    }
}

impl Parts {
    /// Hands `work` the materials of the active lanes, layer after layer, with their shares and the lanes that have one.
    /// It is also handed the surface, which it must leave as it is.
    #[inline(always)]
    pub fn each_layer<L: Device, R: Record<L>>(
        &self,
        (materials, active): (Word<L>, Mask<L>),
        (ray, surface): (&Ray<L>, &mut SurfaceHit<L>),
        choice: Choice<L>,
        state: &mut R,
        mut work: impl FnMut(&mut R, &mut SurfaceHit<L>, (Word<L>, Float<L>, Mask<L>)),
    ) {
        let lanes = active.lanes();
        if L::IS_NARROW && self.materials.most_layers == 1 {
            return work(state, surface, (materials, lanes.float(1.0), active));
        }
        let mut all = (*state, lanes.word(0), lanes.float(0.0));
        until_none!(active, &mut all, |(state, next, done), active| {
            let layer = kernel!(lanes, self.layer((materials, active), (ray, surface), choice, *next));
            work(state, surface, (layer.material, layer.share, active & layer.share.gt(0.0)));
            *next = layer.first + 1;
            *done = *done + layer.share;
            done.lt(WHOLE) & next.lt(lanes.given(self.materials.most_layers))
        });
        *state = all.0;
    }

    /// The layer that is drawn, or else the first that has a share from the `wanted` one on.
    #[inline(always)]
    fn layer<L: Device>(
        &self,
        (material, active): (Word<L>, Mask<L>),
        (ray, surface): (&Ray<L>, &SurfaceHit<L>),
        choice: Choice<L>,
        wanted: Word<L>,
    ) -> Descent<L> {
        let lanes = active.lanes();
        let u = if let Choice::Drawn(u) = choice { u } else { lanes.float(0.0) };
        let top = Descent { material, share: lanes.float(1.0), first: lanes.word(0), u };
        repeat!(active & MaterialId::are_mixes(material), top, |Descent { material, share, first, u }, active| {
            let amount = self.amount(material, active, ray, surface);
            let (both, layers) = self.materials.mixed(material, active);
            let is_second = match choice {
                Choice::All => !wanted.lt(first + layers) | amount.ge(1.0),
                Choice::Drawn(_) => u.lt(amount),
            };
            let own = is_second.select(amount, 1.0 - amount);
            let next = Descent {
                material: is_second.select(both[1], both[0]),
                share: if let Choice::All = choice { share * own } else { share },
                first: is_second.select(first + layers, first),
                u: (is_second.select(u, u - amount) / own).min(WHOLE),
            };
            (next, MaterialId::are_mixes(next.material))
        })
    }
}
