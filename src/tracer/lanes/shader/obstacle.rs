//! Why a GPU cannot render a shot. `docs/gpu.md` has a row for each.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    /// The scene's tables, or one invocation's lists, are larger than a buffer may be.
    Size,
    Length,
    Nesting,
    Scales,
    Hash,
    Patience,
    /// With what the driver says.
    Lost(String),
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Size => "the scene does not fit in the GPU's memory",
            Self::Length => "the scene's functions are too long for one shader",
            Self::Nesting => "groups or set operations are nested too deeply for the GPU",
            Self::Scales => "the picture depends on more digits than the GPU's 32 bits hold",
            Self::Hash => "`hash` is given a number whose 64 bits the GPU cannot work out",
            Self::Patience => "one sample takes more steps than the GPU allows",
            Self::Lost(cause) => return write!(out, "the GPU has failed ({cause})"),
        })
    }
}
