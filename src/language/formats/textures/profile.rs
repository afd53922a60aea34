//! From the colour space that a picture's file names to sRGB. What lies outside sRGB is cut off.

use crate::tracer::tape::Texels;
use glam::{Mat3, Vec2, Vec3};
use moxcms::{ColorProfile, DataColorSpace, Layout, TransformExecutor, TransformOptions};

pub enum ColorSpace {
    Icc(Vec<u8>),
    /// The chromaticities of red, green, blue and white.
    Linear([Vec2; 4]),
}

const SRGB: [Vec2; 4] = [Vec2::new(0.64, 0.33), Vec2::new(0.3, 0.6), Vec2::new(0.15, 0.06), Vec2::new(0.3127, 0.329)];
/// From XYZ to the cone responses in which one white is adapted to another.
const BRADFORD: Mat3 =
    Mat3::from_cols_array(&[0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296]);

impl ColorSpace {
    /// There is nothing if it is sRGB already, or makes no sense.
    pub fn to_srgb(&self, texels: &Texels) -> Option<Texels> {
        match (self, texels) {
            (Self::Linear(own), Texels::Floats(floats)) => with_other_primaries(*own, floats).map(Texels::Floats),
            (Self::Icc(bytes), Texels::Bytes(_) | Texels::Shorts(_)) => {
                by_profile(&ColorProfile::new_from_slice(bytes).ok()?, texels)
            }
            _ => None,
        }
    }
}

fn by_profile(profile: &ColorProfile, texels: &Texels) -> Option<Texels> {
    let layout = match profile.color_space {
        DataColorSpace::Rgb => Layout::Rgba,
        DataColorSpace::Gray => Layout::GrayAlpha,
        _ => return None,
    };
    let (srgb, options) = (ColorProfile::new_srgb(), TransformOptions::default());
    let of_bytes = profile.create_transform_8bit(layout, &srgb, Layout::Rgba, options).ok()?;
    // Most profiles are some maker's sRGB, which is not worth a second copy of the pixels.
    let probes: Vec<u8> =
        (0..64u8).flat_map(|at| [at % 4, at / 4 % 4, at / 16, 3].map(|step| 40 + 60 * step)).collect();
    let is_same = |(pixel, probe): (&[u8], &[u8])| {
        let is_grey = probe[0] == probe[1] && probe[1] == probe[2];
        layout == Layout::GrayAlpha && !is_grey || pixel.iter().zip(probe).all(|(a, b)| a.abs_diff(*b) <= 1)
    };
    if transformed(&*of_bytes, layout, &probes)?.chunks(4).zip(probes.chunks(4)).all(is_same) {
        return None;
    }
    match texels {
        Texels::Bytes(bytes) => transformed(&*of_bytes, layout, bytes).map(Texels::Bytes),
        Texels::Shorts(shorts) => {
            let transform = profile.create_transform_16bit(layout, &srgb, Layout::Rgba, options).ok()?;
            transformed(&*transform, layout, shorts).map(Texels::Shorts)
        }
        Texels::Floats(_) => None,
    }
}

fn transformed<T: Copy + Default>(
    transform: &dyn TransformExecutor<T>,
    layout: Layout,
    pixels: &[T],
) -> Option<Vec<T>> {
    let mut converted = vec![T::default(); pixels.len()];
    let greys = || pixels.chunks(4).flat_map(|pixel| [pixel[0], pixel[3]]).collect::<Vec<T>>();
    let greys = (layout == Layout::GrayAlpha).then(greys);
    transform.transform(greys.as_deref().unwrap_or(pixels), &mut converted).ok()?;
    Some(converted)
}

fn with_other_primaries(own: [Vec2; 4], floats: &[f32]) -> Option<Vec<f32>> {
    let matrix = to_cones(SRGB).inverse() * to_cones(own);
    let convert = |[red, green, blue, alpha]: &[f32; 4]| {
        (matrix * Vec3::new(*red, *green, *blue)).clamp(Vec3::ZERO, Vec3::splat(1e20)).extend(*alpha).to_array()
    };
    let differs = matrix.is_finite() && !matrix.abs_diff_eq(Mat3::IDENTITY, 1e-3);
    differs.then(|| floats.as_chunks().0.iter().flat_map(convert).collect())
}

/// From a space's three values to the responses of the cones, as shares of those to its white.
fn to_cones(chromaticities: [Vec2; 4]) -> Mat3 {
    let [red, green, blue, white] = chromaticities.map(|xy| xy.extend(1.0 - xy.x - xy.y));
    let primaries = Mat3::from_cols(red, green, blue);
    let to_xyz = primaries * Mat3::from_diagonal(primaries.inverse() * white);
    Mat3::from_diagonal((BRADFORD * white).recip()) * BRADFORD * to_xyz
}
