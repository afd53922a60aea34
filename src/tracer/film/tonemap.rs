//! Curves that bring any amount of light into the range of a screen.

use crate::tracer::math::Rgb;
use glam::Mat3A;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tonemap {
    Clamp,
    Normalize,
    Reinhard,
    Aces,
    Agx,
    Neutral,
}

/// Every curve is white long before this, and no square of it overflows.
const BLINDING: f32 = 1e6;

impl Tonemap {
    pub const NAMES: [&str; 6] = ["clamp", "normalize", "reinhard", "aces", "agx", "neutral"];
    const ALL: [Self; 6] = [Self::Clamp, Self::Normalize, Self::Reinhard, Self::Aces, Self::Agx, Self::Neutral];

    pub fn named(name: &str) -> Option<Self> {
        Some(Self::ALL[Self::NAMES.iter().position(|known| *known == name)?])
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// The result is linear too, and from 0 to 1.
    #[inline(always)]
    pub fn apply(self, color: Rgb) -> Rgb {
        let mapped = match self {
            Self::Clamp => color,
            Self::Normalize => color / color.max_element().max(1.0),
            Self::Reinhard => color / (color + 1.0),
            Self::Aces => aces(color.min(Rgb::splat(BLINDING))),
            Self::Agx => agx(color.clamp(Rgb::ZERO, Rgb::splat(BLINDING))),
            Self::Neutral => neutral(color.clamp(Rgb::ZERO, Rgb::splat(BLINDING))),
        };
        mapped.max(Rgb::ZERO).min(Rgb::ONE)
    }
}

/// Narkowicz's fit to the ACES curve.
#[inline(always)]
fn aces(color: Rgb) -> Rgb {
    let x = color * 0.6;
    x * (x * 2.51 + 0.03) / (x * (x * 2.43 + 0.59) + 0.14)
}

/// Sobotka's AgX, with the primaries that Filament and three.js use and Wrensch's fit to its sigmoid.
fn agx(color: Rgb) -> Rgb {
    const TO_REC_2020: Mat3A =
        Mat3A::from_cols_array(&[0.6274, 0.0691, 0.0164, 0.3293, 0.9195, 0.0880, 0.0433, 0.0113, 0.8956]);
    const FROM_REC_2020: Mat3A =
        Mat3A::from_cols_array(&[1.6605, -0.1246, -0.0182, -0.5876, 1.1329, -0.1006, -0.0728, -0.0083, 1.1187]);
    // The curve is applied to paler primaries, so that even a pure colour ends in white.
    const INSET: Mat3A =
        Mat3A::from_cols_array(&[0.85663, 0.13732, 0.11190, 0.09512, 0.76124, 0.07680, 0.04825, 0.10144, 0.81130]);
    const OUTSET: Mat3A = Mat3A::from_cols_array(&[
        1.12710, -0.14133, -0.14133, -0.11061, 1.15782, -0.11061, -0.01649, -0.01649, 1.25194,
    ]);
    const MIDDLE_GREY: f32 = 0.18;
    const STOPS_BELOW: f32 = 10.0;
    const STOPS_ABOVE: f32 = 6.5;
    /// From the highest power down.
    const SIGMOID: [f32; 7] = [15.5, -40.14, 31.96, -6.868, 0.4298, 0.1191, -0.00232];

    let stops = (INSET * (TO_REC_2020 * color) / MIDDLE_GREY).map(f32::log2);
    let x = ((stops + STOPS_BELOW) / (STOPS_BELOW + STOPS_ABOVE)).clamp(Rgb::ZERO, Rgb::ONE);
    let curved = SIGMOID.iter().fold(Rgb::ZERO, |sum, factor| sum * x + *factor);
    FROM_REC_2020 * (OUTSET * curved).max(Rgb::ZERO).powf(2.2)
}

/// Khronos PBR Neutral, under which an evenly lit plastic shows its own colour.
fn neutral(color: Rgb) -> Rgb {
    /// What a common dielectric mirrors head on.
    const FRESNEL: f32 = 0.04;
    const KNEE: f32 = 0.8 - FRESNEL;
    const DESATURATION: f32 = 0.15;

    let least = color.min_element().min(2.0 * FRESNEL);
    let color = color - (least - least * least / (4.0 * FRESNEL));
    let peak = color.max_element();
    if peak <= KNEE {
        return color;
    }
    let compressed = 1.0 - (1.0 - KNEE).powi(2) / (peak + 1.0 - 2.0 * KNEE);
    let saturation = 1.0 / (DESATURATION * (peak - compressed) + 1.0);
    Rgb::ONE.lerp(color / peak, saturation) * compressed
}
