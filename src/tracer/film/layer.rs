//! Passes: data that an EXR file holds beside its picture.

use super::Picture;

/// How the samples of a pass make a pixel.
#[derive(Clone, Copy, PartialEq)]
enum Values {
    Averaged,
    /// Likewise, from -1 to 1. The film holds them from 0 to 1, as a picture can show them.
    Signed,
    /// The mean of two would be the value of no surface, so a pixel takes one ray.
    OfOneSurface,
}

macro_rules! passes {
    ($($(#[$doc:meta])* $pass:ident($name:literal, $channels:expr, $values:ident),)*) => {
        /// `Stages::measure` works out the value of each at a surface.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Pass {
            $($(#[$doc])* $pass,)*
        }

        impl Pass {
            pub const ALL: &[Self] = &[$(Self::$pass),*];
            pub const NAMES: &[&str] = &[$($name),*];

            pub fn channels(self) -> &'static [&'static str] {
                match self {
                    $(Self::$pass => &$channels,)*
                }
            }

            fn values(self) -> Values {
                match self {
                    $(Self::$pass => Values::$values,)*
                }
            }
        }
    };
}

passes! {
    Albedo("albedo", ["R", "G", "B"], Averaged),
    Normals("normals", ["X", "Y", "Z"], Signed),
    /// The distance along the ray.
    Depth("depth", ["Z"], OfOneSurface),
    /// A number for each shape, and for each instance of one.
    Shape("shape", ["ID"], OfOneSurface),
}

impl Pass {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|pass| pass.name() == name)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// Whether the mean of two of its values would be that of no surface.
    pub fn is_of_one_surface(self) -> bool {
        self.values() == Values::OfOneSurface
    }
}

#[derive(Clone)]
pub struct Layer {
    pub pass: Pass,
    pub picture: Picture,
}

impl Layer {
    /// Row by row from the top.
    pub fn channel(&self, index: usize) -> impl Iterator<Item = f32> {
        let is_signed = self.pass.values() == Values::Signed;
        // Only the share of a pixel that is covered was moved.
        self.picture.pixels().map(move |pixel| if is_signed { 2.0 * pixel[index] - pixel.w } else { pixel[index] })
    }
}
