//! What fills a solid: smoke, cloud, milk or flame.

use crate::tracer::math::Rgb;
use crate::tracer::tape::Compiled;
use std::sync::Arc;

/// A number fills all three channels.
pub enum Quantity {
    Fixed(Rgb),
    /// A function of a point in the shape's own space.
    Varying(Arc<Compiled>),
}

pub struct Substance {
    /// The extinction for each unit of length in the world.
    pub density: Quantity,
    /// The share that is scattered at each collision.
    pub color: Quantity,
    /// The radiance that each unit of length adds.
    pub emission: Quantity,
    /// Henyey and Greenstein's g.
    pub forward: f32,
}

/// How a material fills its shape with a [`Substance`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fill {
    /// The shape has no surface.
    Alone,
    /// It lies behind a surface of glass.
    Inside,
}

impl Quantity {
    pub fn function(&self) -> Option<&Arc<Compiled>> {
        if let Self::Varying(function) = self { Some(function) } else { None }
    }

    /// It is 1 for a function.
    pub fn typical(&self) -> Rgb {
        if let Self::Fixed(value) = self { *value } else { Rgb::ONE }
    }
}

impl Substance {
    pub fn quantities(&self) -> [&Quantity; 3] {
        [&self.density, &self.color, &self.emission]
    }

    pub fn varies(&self) -> bool {
        self.quantities().iter().any(|quantity| quantity.function().is_some())
    }

    pub fn glows(&self) -> bool {
        self.emission.typical() != Rgb::ZERO
    }
}
