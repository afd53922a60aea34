use super::noise;
use crate::tracer::math::random::{stir, unit};

pub(super) const HASH_SEED: u64 = 0x243f_6a88_85a3_08d3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Channel {
    /// Its place among the tape's textures.
    pub texture: u16,
    pub channel: u8,
}

/// One step of arithmetic. Truth is 1 and falsehood 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Op {
    Neg,
    Abs,
    Sign,
    Floor,
    Ceil,
    Round,
    Fract,
    Square,
    Sqrt,
    Exp,
    Log,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Pow,
    Min,
    Max,
    Atan2,
    Less,
    AtMost,
    Equal,
    /// The second operand if the first is true, else the third.
    Select,
    Hash,
    /// Of the vector of all three operands.
    Length,
    SmoothMin,
    /// From the third operand to the second, as the first goes from 0 to 1.
    Blend,
    /// Rises from 0 to 1, and is flat to the second order at both ends.
    Fade,
    Noise,
    Voronoi,
    /// A channel of a texture, at `u` and `v` and over a footprint. Only a tape, which holds the textures, can work it out.
    Texel(Channel),
}

impl Op {
    pub fn may_jump(self) -> bool {
        use Op::*;
        matches!(self, Sign | Floor | Ceil | Round | Fract | Mod | Select | Less | AtMost | Equal | Hash | Atan2 | Tan)
    }

    /// What the operation means. Operands that it does not take are ignored.
    #[inline(always)]
    pub fn apply(self, a: f64, b: f64, c: f64) -> f64 {
        match self {
            Self::Neg => -a,
            Self::Abs => a.abs(),
            Self::Sign => f64::from(i8::from(a > 0.0) - i8::from(a < 0.0)),
            Self::Floor => a.floor(),
            Self::Ceil => a.ceil(),
            Self::Round => a.round(),
            Self::Fract => a - a.floor(),
            Self::Square => a * a,
            Self::Sqrt => a.sqrt(),
            Self::Exp => a.exp(),
            Self::Log => a.ln(),
            Self::Sin => a.sin(),
            Self::Cos => a.cos(),
            Self::Tan => a.tan(),
            Self::Asin => a.asin(),
            Self::Acos => a.acos(),
            Self::Atan => a.atan(),
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Mod => a - b * (a / b).floor(),
            Self::Pow => a.powf(b),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Atan2 => a.atan2(b),
            Self::Less => (a < b).into(),
            Self::AtMost => (a <= b).into(),
            Self::Equal => (a == b).into(),
            Self::Select => std::hint::select_unpredictable(a != 0.0, b, c),
            Self::Length => (a * a + b * b + c * c).sqrt(),
            Self::SmoothMin => {
                let overlap = (c - (a - b).abs()).max(0.0);
                a.min(b) - overlap * overlap / (4.0 * c).max(f64::MIN_POSITIVE)
            }
            Self::Blend => c + a * (b - c),
            Self::Fade => a * a * a * (a * (a * 6.0 - 15.0) + 10.0),
            Self::Noise | Self::Voronoi => self.field([a, b, c]),
            Self::Texel(_) => f64::NAN,
            // Adding zero makes -0 hash as 0.
            Self::Hash => unit([a, b, c].iter().fold(HASH_SEED, |h, v| stir(h ^ (v + 0.0).to_bits()))),
        }
    }

    #[inline(never)]
    fn field(self, point: [f64; 3]) -> f64 {
        if self == Self::Noise { noise::noise(point) } else { noise::to_nearest_site(point.into()).length() }
    }
}
