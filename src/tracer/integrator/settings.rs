//! How a picture is sampled.

use crate::tracer::film::{Encoding, ImageSettings, Pass, Tonemap};
use crate::tracer::math::Rgb;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Whitted,
    Path,
    /// The picture is that of a pass.
    Data(Pass),
}

impl Method {
    /// Those that a scene may ask for. Only some passes are among them.
    pub const NAMES: [&str; 5] = ["whitted", "path", "normals", "depth", "albedo"];

    pub fn named(name: &str) -> Option<Self> {
        let of_light = [Self::Whitted, Self::Path].into_iter().find(|method| method.name() == name);
        of_light.or(Pass::named(name).map(Self::Data)).filter(|_| Self::NAMES.contains(&name))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Whitted => "whitted",
            Self::Path => "path",
            Self::Data(pass) => pass.name(),
        }
    }

    /// Whether the picture holds measurements and not light.
    pub fn is_data(self) -> bool {
        matches!(self, Self::Data(_))
    }

    /// Whether the mean of two of its values would be that of no surface.
    pub fn is_of_one_surface(self) -> bool {
        matches!(self, Self::Data(pass) if pass.is_of_one_surface())
    }

    /// Data is written as it is, and only `path` is dithered.
    pub(super) fn look(self, image: ImageSettings) -> ImageSettings {
        if self.is_data() {
            ImageSettings { tonemap: Tonemap::Clamp, encoding: Encoding::Linear, ..image }
        } else {
            ImageSettings { dither: self == Self::Path, ..image }
        }
    }
}

/// `None` stands for the default, which depends on the method or the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RenderSettings {
    pub method: Method,
    pub samples: Option<u32>,
    /// The error at which a part of the picture stops, as a share of white.
    pub noise: Option<f32>,
    pub depth: Option<u32>,
    pub seed: u32,
    pub clamp: Option<f32>,
    pub ambient: Option<Rgb>,
    /// What the camera sees in place of the background.
    pub backdrop: Option<Rgb>,
    pub denoise: bool,
}

impl RenderSettings {
    /// The least and the most that `noise` may be.
    pub const NOISES: [f64; 2] = [0.0001, 1.0];

    pub const MOST_SAMPLES: u32 = 1_000_000;

    /// With a `noise`, this is the most.
    pub fn samples(&self) -> u32 {
        match self.method {
            method if method.is_of_one_surface() => 1,
            _ if self.noise().is_some() => self.samples.unwrap_or(4096),
            Method::Path => self.samples.unwrap_or(256),
            Method::Whitted | Method::Data(_) => self.samples.unwrap_or(16),
        }
    }

    /// Data has no noise.
    #[inline]
    pub fn noise(&self) -> Option<f32> {
        self.noise.filter(|_| !self.method.is_data())
    }

    /// Whether a pixel may get fewer than its samples where the picture is calm. It must then get them in one go.
    pub fn may_spare(&self) -> bool {
        self.samples.is_none() && !self.is_guided()
    }

    /// Samples that differ in this cannot be added up.
    pub fn sampling(&self) -> [bool; 3] {
        [self.samples() == 1, self.may_spare(), self.is_guided()]
    }

    /// Whether the film takes the guides, which the denoiser and the estimate of noise go by.
    #[inline]
    pub fn is_guided(&self) -> bool {
        self.method == Method::Path || (self.denoise || self.noise.is_some()) && !self.method.is_data()
    }

    pub fn depth(&self) -> u32 {
        self.depth.unwrap_or(if self.method == Method::Path { 32 } else { 12 })
    }
}
