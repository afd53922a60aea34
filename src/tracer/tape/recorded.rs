//! A tape as lines of a shader.
//!
//! It works in 32 bits. `hash` goes by every bit of its operands, though, so the steps that lead from whole numbers and
//! constants to a hash are worked out in [`Binary64`] as well.

use super::binary64::{Binary64, Long};
use super::op::HASH_SEED;
use super::{Channel, Op, Step, Tape, noise};
use crate::tracer::lanes::series::atan2;
use crate::tracer::lanes::{Double, Lanes, Mask, Obstacle, Vec3, Wgsl, branch, repeat};
use rustc_hash::FxHashMap;

type Real = Double<Wgsl>;

/// A driver takes minutes over a function that is much longer.
const MOST_STEPS: usize = 5000;

/// What is known of the 64 bits of a slot.
#[derive(Clone, Copy)]
enum Bits {
    /// They differ from point to point, so their hash is mere noise on any device.
    Varying,
    /// They are the same throughout a cell.
    Known(Binary64<Wgsl>),
    Unknown,
}

impl Tape {
    /// Gives its outputs.
    pub fn record(&self, inputs: &[Real]) -> Vec<Real> {
        if self.size() > MOST_STEPS {
            Wgsl.refuse(Obstacle::Length);
            return vec![inputs[0]; self.outputs.len()];
        }
        if self.magnifies_a_sine() {
            Wgsl.refuse(Obstacle::Scales);
        }
        let mut slots = inputs[..self.inputs].to_vec();
        slots.extend(self.constants.iter().map(|constant| Wgsl.given(*constant)));
        let has_hash = self.count(|op| op == Op::Hash) > 0;
        let mut bits = vec![Bits::Varying; self.inputs];
        bits.extend(self.constants.iter().map(|constant| Bits::Known(Wgsl.splat(Binary64::from(*constant)))));
        let is_exact = self.count(Op::may_jump) > 0;
        let mut texels = FxHashMap::default();
        for step in &self.steps {
            let [a, b, c] = step.operands.map(|slot| slots[slot as usize]);
            let own_bits = if has_hash { bits_of(step, &slots, &bits) } else { Bits::Varying };
            let value = match (step.op, own_bits) {
                (Op::Hash, Bits::Known(hash)) => hash.narrowed().widen(),
                (Op::Texel(Channel { texture, channel }), _) => {
                    let look_up = || self.textures[usize::from(texture)].sample([a, b], c, Wgsl.mask(true));
                    texels.entry(step.lookup()).or_insert_with(look_up)[usize::from(channel)]
                }
                (op, _) => apply(op, [a, b, c], is_exact),
            };
            slots.push(value);
            bits.push(if is_whole(step.op) { Bits::Known(Binary64::widened(value.narrow())) } else { own_bits });
        }
        self.outputs(&slots).collect()
    }

    /// Whether it has Shadertoy's `fract(sin(x) * 43758.5453)`, whose value is made of a sine's last digits. The points of
    /// a starry sky are too small for a comparison of samples to be sure of finding that.
    fn magnifies_a_sine(&self) -> bool {
        let step_of = |slot: u32| self.steps.get((slot as usize).checked_sub(self.inputs + self.constants.len())?);
        let is_sine = |slot: u32| step_of(slot).is_some_and(|step| matches!(step.op, Op::Sin | Op::Cos));
        let is_large = |slot: u32| self.constant(slot).is_some_and(|factor| factor.abs() >= 1000.0);
        let wrapped = self.steps.iter().filter(|step| matches!(step.op, Op::Fract | Op::Mod));
        wrapped.filter_map(|step| step_of(step.operands[0])).any(|&Step { op, operands: [a, b, _] }| {
            op == Op::Mul && (is_sine(a) && is_large(b) || is_large(a) && is_sine(b))
        })
    }
}

fn is_whole(op: Op) -> bool {
    matches!(op, Op::Floor | Op::Ceil | Op::Round | Op::Sign | Op::Less | Op::AtMost | Op::Equal)
}

/// What is recorded here and leads to no hash is left out of the shader.
fn bits_of(step: &Step, slots: &[Real], bits: &[Bits]) -> Bits {
    let [a, b, _] = step.operands.map(|slot| slots[slot as usize]);
    let operands = step.operands.map(|slot| bits[slot as usize]);
    if step.op == Op::Hash {
        let hash = step.operands.iter().fold(Long::constant(Wgsl, HASH_SEED), |hash, slot| {
            let operand = match bits[*slot as usize] {
                Bits::Known(known) => known,
                other => {
                    if let Bits::Unknown = other {
                        Wgsl.refuse(Obstacle::Hash);
                    }
                    Binary64::widened(slots[*slot as usize].narrow())
                }
            };
            hash.stirred(operand.bits())
        });
        return Bits::Known(Binary64::unit(hash));
    }
    // A condition may vary, and yet choose between two that do not.
    let counted = &operands[usize::from(step.op == Op::Select)..];
    if counted.iter().any(|operand| matches!(operand, Bits::Varying)) {
        return Bits::Varying;
    }
    let floor = |value: Real| Binary64::widened(value.floor().narrow());
    Bits::Known(match (step.op, operands) {
        (Op::Select, [_, Bits::Known(y), Bits::Known(z)]) => a.eq(0.0).select(z, y),
        (op, [Bits::Known(x), Bits::Known(y), Bits::Known(z)]) => match op {
            Op::Neg => x.negated(),
            Op::Abs => x.is_negative().select(x.negated(), x),
            Op::Add => x.plus(y),
            Op::Sub => x.plus(y.negated()),
            Op::Mul => x.times(y),
            Op::Square => x.times(x),
            Op::Div => x.over(y),
            Op::Fract => x.plus(floor(x.narrowed().widen()).negated()),
            Op::Mod => x.plus(y.times(floor(quotient(a, b))).negated()),
            Op::Min => x.plus(y.negated()).is_negative().select(x, y),
            Op::Max => x.plus(y.negated()).is_negative().select(y, x),
            Op::Blend => z.plus(x.times(y.plus(z.negated()))),
            _ => return Bits::Unknown,
        },
        _ => return Bits::Unknown,
    })
}

/// A GPU multiplies by a rough reciprocal, so that 49 / 49 may be below 1. One step of Newton's method mends that.
fn quotient(a: Real, b: Real) -> Real {
    let rough = a / b;
    let mended = rough + (-rough).mul_add(b, a) / b;
    mended.narrow().has_finite_bits().select(mended, rough)
}

fn truth(holds: Mask<Wgsl>) -> Real {
    holds.select(Wgsl.double(1.0), 0.0)
}

/// WGSL's own takes no negative base, and gives no whole number exactly.
fn power(base: Real, exponent: Real) -> Real {
    let is_whole = exponent.floor().eq(exponent) & exponent.abs().lt(1e9);
    let start = (Wgsl.double(1.0), base, exponent.abs().to_word());
    let (product, ..) = repeat!(is_whole, start, |(product, square, bits), _| {
        ((bits.has(1).select(product * square, product), square.square(), bits >> 1), bits.gt(1))
    });
    branch!(!is_whole, exponent.lt(0.0).select(product.recip(), product), {
        base.eq(0.0).select(exponent.gt(0.0).select(base, f64::INFINITY), base.powf(exponent))
    })
}

/// As [`Op::apply`]. With `is_exact`, a quotient that is a whole number comes out as one.
fn apply(op: Op, [a, b, c]: [Real; 3], is_exact: bool) -> Real {
    let cosine_of = |sine: Real| ((1.0 - sine) * (1.0 + sine)).sqrt();
    // `atan2` passes over what is no number.
    let within_one = |angle: Real| a.abs().le(1.0).select(angle, cosine_of(a));
    match op {
        Op::Neg => -a,
        Op::Abs => a.abs(),
        Op::Sign => truth(a.gt(0.0)) - truth(a.lt(0.0)),
        Op::Floor => a.floor(),
        Op::Ceil => -(-a).floor(),
        Op::Round => (a.abs().floor() + truth((a.abs() - a.abs().floor()).ge(0.5))).copysign(a),
        Op::Fract => a - a.floor(),
        Op::Square => a.square(),
        Op::Sqrt => a.sqrt(),
        // An overflow would spoil `exp(x) / (1 + exp(x))`, where 64 bits have long been level.
        Op::Exp => a.min(85.0).exp(),
        Op::Log => a.ln(),
        Op::Sin => a.sin(),
        Op::Cos => a.cos(),
        Op::Tan => a.sin() / a.cos(),
        Op::Asin => within_one(atan2(a, cosine_of(a))),
        Op::Acos => within_one(atan2(cosine_of(a), a)),
        Op::Atan => atan2(a, Wgsl.double(1.0)),
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div if is_exact => quotient(a, b),
        Op::Div => a / b,
        Op::Mod => a - b * quotient(a, b).floor(),
        Op::Pow => power(a, b),
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::Atan2 => atan2(a, b),
        Op::Less => truth(a.lt(b)),
        Op::AtMost => truth(a.le(b)),
        Op::Equal => truth(a.eq(b)),
        Op::Select => a.eq(0.0).select(c, b),
        Op::Length => Vec3::new(a, b, c).length(),
        Op::SmoothMin => a.min(b) - (c - (a - b).abs()).max(0.0).square() / (c * 4.0).max(f64::MIN_POSITIVE),
        Op::Blend => c + a * (b - c),
        Op::Fade => noise::recorded::fade(a),
        Op::Noise => noise::recorded::noise([a, b, c]),
        Op::Voronoi => noise::recorded::voronoi([a, b, c]),
        Op::Hash | Op::Texel(_) => unreachable!("these take more than their operands' values"),
    }
}
