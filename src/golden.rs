//! Compares small renders of scenes with pictures that were approved before.

use crate::eval::Scene;
use crate::files::{Disk, Output, guard};
use image::{ImageEncoder, RgbImage, codecs::png};
use std::path::{Path, PathBuf};

/// The longest side of a golden picture.
const SIDE: u32 = 160;
const MOST_SAMPLES: u32 = 32;
/// Another processor rounds otherwise, which moves a value a little, and now and then an edge by a pixel.
const LEVELS: u8 = 3;
const SHARE: f64 = 0.002;

pub enum Verdict {
    Same,
    Written,
    Failed(String),
}

/// `goldens/NAME.png` beside `NAME.rts`.
pub fn path_for(script: &Path) -> PathBuf {
    script.with_file_name("goldens").join(script.with_extension("png").file_name().unwrap_or_default())
}

pub fn render(scene: &Scene) -> RgbImage {
    let mut shot = scene.shot().within(SIDE);
    if shot.settings.samples() > MOST_SAMPLES {
        shot.settings.samples = Some(MOST_SAMPLES);
    }
    RgbImage::from_raw(shot.image.width, shot.image.height, shot.render().to_rgb8()).unwrap_or_default()
}

/// With `update`, a golden that is missing or does not match is written. `disk` has read the scene's files.
pub fn check(script: &Path, disk: &Disk, actual: &RgbImage, update: bool) -> Verdict {
    let golden = path_for(script);
    let expected = image::open(&golden).map(|image| image.into_rgb8());
    let complaint = match &expected {
        Err(_) if !golden.exists() => format!("it has no golden picture; `--update` writes {}", golden.display()),
        Err(error) => format!("{} cannot be read: {error}", golden.display()),
        Ok(expected) if expected.dimensions() != actual.dimensions() => "its size has changed".into(),
        Ok(expected) => match share_that_differs(expected, actual) {
            share if share <= SHARE => return Verdict::Same,
            share => format!("{:.1}% of its pixels differ", share * 100.0),
        },
    };
    let sequel = match expected {
        _ if update => match save(actual, &golden, disk) {
            Ok(()) => return Verdict::Written,
            Err(refusal) => return Verdict::Failed(refusal),
        },
        Ok(expected) => match keep_evidence(&golden, &expected, actual, disk) {
            Ok(pattern) => format!("; see {}", pattern.display()),
            Err(refusal) => format!("; {refusal}"),
        },
        Err(_) => String::new(),
    };
    Verdict::Failed(complaint + &sequel)
}

fn share_that_differs(a: &RgbImage, b: &RgbImage) -> f64 {
    let differs = |(a, b): &(&image::Rgb<u8>, &image::Rgb<u8>)| (0..3).any(|i| a[i].abs_diff(b[i]) > LEVELS);
    a.pixels().zip(b.pixels()).filter(differs).count() as f64 / a.pixels().len() as f64
}

/// Writes the two pictures and their difference, eight times as bright. Gives a pattern for their names.
fn keep_evidence(golden: &Path, expected: &RgbImage, actual: &RgbImage, disk: &Disk) -> Result<PathBuf, String> {
    let goldens = golden.parent().unwrap_or(golden);
    guard::make_own_folder(goldens).map_err(|error| Output::new(&goldens.join("failed")).unwritable(&error).message)?;
    let named = |what: &str| {
        golden
            .with_file_name("failed")
            .join(golden.file_name().unwrap_or_default())
            .with_extension(format!("{what}.png"))
    };
    let difference = RgbImage::from_fn(actual.width(), actual.height(), |x, y| {
        let before = expected.get_pixel_checked(x, y).map_or([0; 3], |pixel| pixel.0);
        image::Rgb([0, 1, 2].map(|i| before[i].abs_diff(actual[(x, y)][i]).saturating_mul(8)))
    });
    for (what, picture) in [("expected", expected), ("actual", actual), ("difference", &difference)] {
        save(picture, &named(what), disk)?;
    }
    Ok(named("*"))
}

fn save(picture: &RgbImage, path: &Path, disk: &Disk) -> Result<(), String> {
    let unwritable = |error: std::io::Error| Output::new(path).unwritable(&error).message;
    let output = Output::own(path).map_err(unwritable)?;
    output.approve(disk).map_err(|refusal| refusal.message)?;
    let written = output.write(|out| {
        let encoder = png::PngEncoder::new_with_quality(out, png::CompressionType::Best, png::FilterType::Adaptive);
        encoder
            .write_image(picture, picture.width(), picture.height(), image::ExtendedColorType::Rgb8)
            .map_err(std::io::Error::other)
    });
    written.map_err(unwritable)
}
