//! Fog, volumes, wax, daylight, the spectrum and the shutter.

mod daylight;
mod lamps;
mod outputs;
mod sampling;
mod shutter;
mod skin;
mod spectrum;
mod volumes;

use crate::support::{Folder, picture, shown};
use glam::Vec3;
use rts::tracer::film::Picture;

const METHODS: [&str; 2] = ["whitted", "path"];
/// It keeps the default light away.
const NO_LIGHT: &str = "sun { direction: [0, -1, 0], intensity: 0 }";

fn mean_of(picture: &Picture) -> Vec3 {
    picture.pixels().map(|pixel| pixel.truncate()).sum::<Vec3>() / picture.pixels().count() as f32
}

/// What a thin beam of rays sees, from [0, 0, 5] along -z. `render` has the fields of that setting.
#[track_caller]
fn beam(render: &str, text: &str) -> Vec3 {
    mean_of(&picture(&format!(
        "image {{ width: 4, height: 4 }}
        camera {{ position: [0, 0, 5], look_at: [0, 0, 0], projection: \"orthographic\", height: 0.001 }}
        render {{ {render} }}
        {text}"
    )))
}

#[track_caller]
fn assert_within(share: f32, got: f32, want: f64, what: &str) {
    assert!((got / want as f32 - 1.0).abs() <= share, "{got} is not {want}: {what}");
}

#[track_caller]
fn assert_refused(script: &str, words: &str) {
    let evaluation = Folder::with(script).evaluate(&Default::default());
    let said = shown(&evaluation);
    assert!(evaluation.scene.is_none() && said.contains(words), "{script}\n{said}");
}

/// The integral of a function from 0 to `end`.
fn integral(end: f64, function: impl Fn(f64) -> f64) -> f64 {
    const STEPS: u32 = 4000;
    let step = end / f64::from(STEPS);
    (0..STEPS).map(|index| function((f64::from(index) + 0.5) * step) * step).sum()
}
