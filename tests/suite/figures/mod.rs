//! What figures are made of: text, tubes and surfaces, shapes that hide, and the files that they go to.

mod hiding;
mod outputs;
mod shapes;
mod text;

use crate::support::{Folder, shown};
use glam::DVec3;
use rts::tracer::math::Ray;
use rts::tracer::world::World;

/// The z of each surface that a ray meets on its way down from z = 10.
fn crossings(world: &World, x: f64, y: f64) -> Vec<f64> {
    let mut ray = Ray::new(DVec3::new(x, y, 10.0), DVec3::NEG_Z);
    let mut all = Vec::new();
    while let Some(surface) = world.trace(&ray, 100.0) {
        all.push(surface.position.z);
        ray = surface.spawn(ray.direction);
    }
    all
}

#[track_caller]
fn assert_crosses(world: &World, [x, y]: [f64; 2], wanted: &[f64]) {
    let got = crossings(world, x, y);
    let is_near = got.iter().zip(wanted).all(|(got, wanted)| (got - wanted).abs() < 2e-3);
    assert!(got.len() == wanted.len() && is_near, "at {x}, {y}: {got:?} is not {wanted:?}");
}

#[track_caller]
fn assert_refused(script: &str, words: &str) {
    let evaluation = Folder::with(script).evaluate(&Default::default());
    let said = shown(&evaluation);
    assert!(evaluation.scene.is_none() && said.contains(words), "{script}\n{said}");
}
