//! How light becomes pixel values.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tonemap {
    Clamp,
    Normalize,
    Reinhard,
    Aces,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Srgb,
    Linear,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImageSettings {
    pub width: u32,
    pub height: u32,
    /// In stops.
    pub exposure: f32,
    pub tonemap: Tonemap,
    pub encoding: Encoding,
    /// Whether camera rays that miss leave the pixel clear.
    pub transparent: bool,
}
