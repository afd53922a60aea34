//! Ordinary scenes that once gave wrong pictures. These tests use only the command and the library's public face, so
//! that they hold for any tracer.

mod functions;
mod light;
mod limits;
mod meshes;
mod surfaces;

use crate::support::Folder;

type Color = [f32; 3];

/// The linear pixels of the folder's scene.
#[track_caller]
fn render_in(folder: &Folder) -> Vec<Color> {
    let scene = rts::Scene::open(folder.path("scene.rts")).unwrap();
    scene.render().linear().collect()
}

#[track_caller]
fn render(script: &str) -> Vec<Color> {
    render_in(&Folder::with(script))
}

/// Of the red channel.
fn mean(pixels: &[Color]) -> f32 {
    (pixels.iter().map(|pixel| f64::from(pixel[0])).sum::<f64>() / pixels.len() as f64) as f32
}

/// The share of the pixels that differ by more than `tolerance`.
fn differing(a: &[Color], b: &[Color], tolerance: f32) -> f32 {
    let differ = |(a, b): &(&Color, &Color)| (0..3).any(|channel| (a[channel] - b[channel]).abs() > tolerance);
    a.iter().zip(b).filter(differ).count() as f32 / a.len() as f32
}

#[track_caller]
fn assert_all(pixels: &[Color], want: Color, tolerance: f32, case: &str) {
    let is_wrong = |pixel: &&Color| !(0..3).all(|channel| (pixel[channel] - want[channel]).abs() <= tolerance);
    let wrong: Vec<&Color> = pixels.iter().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{case}: {} pixels are not {want:?}, such as {:?}", wrong.len(), wrong[0]);
}

#[track_caller]
fn assert_within(got: f32, want: f32, share: f32, case: &str) {
    assert!((got / want - 1.0).abs() <= share, "{case}: {got} is not {want}");
}

/// A square picture of `side` pixels, `height` units across, that looks straight down on the origin.
fn from_above(side: u32, height: f64) -> String {
    format!(
        "image {{ width: {side}, height: {side} }}
camera {{ position: [0, 9, 0], look_at: [0, 0, 0], projection: \"orthographic\", height: {height} }}\n"
    )
}
