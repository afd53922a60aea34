//! Data that an EXR file holds beside its picture.

use super::Picture;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pass {
    Albedo,
    Normals,
    Depth,
    Shape,
}

#[derive(Clone)]
pub struct Layer {
    pub pass: Pass,
    pub picture: Picture,
}

impl Pass {
    pub const ALL: [Self; 4] = [Self::Albedo, Self::Normals, Self::Depth, Self::Shape];

    pub fn name(self) -> &'static str {
        ["albedo", "normals", "depth", "shape"][self as usize]
    }

    pub fn channels(self) -> &'static [&'static str] {
        match self {
            Self::Albedo => &["R", "G", "B"],
            Self::Normals => &["X", "Y", "Z"],
            Self::Depth => &["Z"],
            Self::Shape => &["ID"],
        }
    }
}

impl Layer {
    /// Row by row from the top.
    pub fn channel(&self, index: usize) -> impl Iterator<Item = f32> {
        // A picture of normals has them moved to between 0 and 1, where it is covered.
        let is_moved = self.pass == Pass::Normals;
        self.picture.pixels().map(move |pixel| if is_moved { 2.0 * pixel[index] - pixel.w } else { pixel[index] })
    }
}
