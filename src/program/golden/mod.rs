//! Compares small renders of scenes with pictures that were approved before.

mod grid;
mod noise;

use super::device;
use image::{ImageEncoder, RgbImage, codecs::png};
use noise::Change;
use rts::disk::{Disk, Output, guard};
use rts::language::eval::Scene;
use rts::tracer::integrator::Shot;
use std::path::{Path, PathBuf};

/// The longest side of a golden picture.
const SIDE: u32 = 160;
const MOST_SAMPLES: u32 = 32;
/// How many more renders, each with another seed, show the noise of a scene that is not the same as its golden.
const OTHER_SEEDS: u32 = 7;

pub enum Verdict {
    Same,
    SameButForNoise,
    Written,
    Failed(String),
}

/// `goldens/NAME.png` beside `NAME.rts`.
pub fn path_for(script: &Path) -> PathBuf {
    script.with_file_name("goldens").join(script.with_extension("png").file_name().unwrap_or_default())
}

fn render(shot: &Shot) -> RgbImage {
    RgbImage::from_raw(shot.image.width, shot.image.height, shot.render().to_rgb8()).unwrap_or_default()
}

/// Says how the golden differs from `actual`, the shot's render, unless the shot's noise explains that.
fn beyond_noise(golden: &RgbImage, actual: &RgbImage, shot: &Shot) -> Option<String> {
    let reseeded = |step: u32| {
        let mut other = *shot;
        other.settings.seed = shot.settings.seed.wrapping_add(step);
        render(&other)
    };
    let others: Vec<RgbImage> = (1..=OTHER_SEEDS).map(reseeded).collect();
    noise::change(golden, actual, &others, shot.look().encoding).map(|change| match change {
        Change::Pixels(share) => format!("{:.1}% of its pixels differ", share * 100.0),
        Change::Area { x, y } => format!("it differs around pixel {x}, {y}"),
    })
}

/// With `update`, a golden that is missing or not the same is written, even if only its noise differs, since a faint
/// change can hide in that. `disk` has read the scene's files.
pub fn check(script: &Path, disk: &Disk, scene: &Scene, update: bool) -> Verdict {
    let shot = device::shot(scene).within(SIDE).with_at_most(MOST_SAMPLES);
    let actual = render(&shot);
    let golden = path_for(script);
    let expected = image::open(&golden).map(|image| image.into_rgb8());
    let has_size = |expected: &RgbImage| expected.dimensions() == actual.dimensions();
    if expected.as_ref().is_ok_and(|expected| has_size(expected) && noise::is_same(expected, &actual)) {
        return Verdict::Same;
    }
    if update {
        return save(&actual, &golden, disk).map_or_else(Verdict::Failed, |()| Verdict::Written);
    }
    let expected = match expected {
        Ok(expected) => expected,
        Err(_) if !golden.exists() => {
            return Verdict::Failed(format!("it has no golden picture; `--update` writes {}", golden.display()));
        }
        Err(error) => return Verdict::Failed(format!("{} cannot be read: {error}", golden.display())),
    };
    let complaint = match has_size(&expected) {
        true => beyond_noise(&expected, &actual, &shot),
        false => Some("its size has changed".into()),
    };
    let Some(complaint) = complaint else { return Verdict::SameButForNoise };
    Verdict::Failed(match keep_evidence(&golden, &expected, &actual, disk) {
        Ok(pattern) => format!("{complaint}; see {}", pattern.display()),
        Err(refusal) => format!("{complaint}; {refusal}"),
    })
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
