//! Light in a medium, and the light that one gives, against sums along the ray.

use super::{METHODS, assert_within, beam, integral, mean_of};
use crate::support::picture;
use glam::DVec3;
use std::f64::consts::PI;

const DENSITY: f64 = 0.1;
const FORWARD: f64 = 0.4;
/// Two ways to fill the beam's way, which a black wall ends after 10.
const MEDIA: [&str; 2] = [
    "fog { distance: 10, level: 99, color: 1, forward: 0.4 }",
    "box { size: 30, material: volume { density: |p| 0.1 + 1e-9 * p.x, color: 1, forward: 0.4 } }",
];
const WALL: &str = "plane { normal: [0, 0, 1], color: 0 }.translate([0, 0, -5])\nbackground { color: 0 }";

/// What is scattered once into the beam. `light` gives what a white surface would show, from the way to it.
fn scattered(lamp: DVec3, light: impl Fn(DVec3) -> f64) -> f64 {
    integral(10.0, |t| {
        let way = lamp - DVec3::new(0.0, 0.0, 5.0 - t);
        let cosine = -way.normalize().z;
        let phase =
            (1.0 - FORWARD * FORWARD) / (4.0 * PI * (1.0 + FORWARD * FORWARD - 2.0 * FORWARD * cosine).powf(1.5));
        DENSITY * (-DENSITY * (t + way.length())).exp() * phase * PI * light(way)
    })
}

#[track_caller]
fn assert_scatters(lamps: &str, want: f64) {
    for (medium, method) in MEDIA.into_iter().flat_map(|medium| METHODS.map(|method| (medium, method))) {
        let got =
            beam(&format!("method: \"{method}\", samples: 1024, depth: 1"), &format!("{WALL}\n{medium}\n{lamps}"));
        assert_within(0.03, got.x, want, &format!("{lamps} in {medium} under {method}"));
    }
}

#[test]
fn each_kind_of_lamp_has_its_halo() {
    let lamp = DVec3::new(0.3, 0.0, 1.0);
    let falling = scattered(lamp, |way| way.length_squared().recip());
    assert_scatters("light { position: [0.3, 0, 1] }", scattered(lamp, |_| 1.0));
    assert_scatters("light { position: [0.3, 0, 1], falloff: true }", falling);
    assert_scatters("light { position: [0.3, 0, 1], falloff: true, radius: 0.05 }", falling);
    assert_scatters("sphere { center: [0.3, 0, 1], radius: 0.05, material: emissive { intensity: 400 } }", falling);
    let patterned = "emissive { intensity: |hit| 400 + hit.uv.x }";
    assert_scatters(&format!("sphere {{ center: [0.3, 0, 1], radius: 0.05, material: {patterned} }}"), falling);
    // It gives its emission times its volume, over pi.
    assert_scatters(
        "box { center: [0.3, 0, 1], size: 0.05, material: volume { density: 0, emission: pi * 8000 } }",
        falling,
    );
}

#[test]
fn a_spot_lights_its_cone_from_any_side() {
    let lamp = DVec3::new(1.0, 0.0, 0.0);
    for target in [DVec3::ZERO, DVec3::new(0.0, 0.1, 4.0), DVec3::new(0.0, 0.0, -4.0)] {
        let is_lit = |way: DVec3| (-way).angle_between(target - lamp) < 20f64.to_radians();
        let spot = format!("position: [1, 0, 0], look_at: {:?}, angle: 20deg, softness: 0", target.to_array());
        assert_scatters(&format!("spot {{ {spot} }}"), scattered(lamp, |way| is_lit(way).into()));
    }
}

#[test]
fn many_lamps_are_picked_fairly() {
    let lamps = (0..8).map(|index| DVec3::new(0.2 + 0.3 * f64::from(index), 0.0, f64::from(index) - 4.0));
    let want = lamps.map(|lamp| scattered(lamp, |way| way.length_squared().recip())).sum();
    assert_scatters("for i in 0..8 { light { position: [0.2 + 0.3 * i, 0, i - 4], falloff: true } }", want);
}

#[test]
fn a_halo_is_smooth_with_few_samples() {
    let text = format!(
        "image {{ width: 8, height: 8 }}\nrender {{ samples: 16 }}
        camera {{ position: [0, 0, 5], look_at: [0, 0, 0], projection: \"orthographic\", height: 0.0001 }}
        light {{ position: [0.02, 0, 1], falloff: true }}\n{WALL}\n{}",
        MEDIA[0]
    );
    let picture = picture(&text);
    picture.pixels().for_each(|pixel| assert_within(0.05, pixel.x, mean_of(&picture).x.into(), "a pixel"));
}

#[test]
fn a_sun_makes_its_shaft_through_a_pane() {
    let with = |pane: &str| {
        let text = format!(
            "{WALL}\nsphere {{ material: volume {{}} }}\nsun {{ direction: [-1, 0, 0], angle: 0.5deg }}\n{pane}"
        );
        beam("method: \"path\", samples: 64, depth: 4", &text).x
    };
    assert_within(
        0.05,
        with("box { center: [3, 0, 0], size: [0.01, 4, 4], material: glass {} }"),
        with("").into(),
        "a pane",
    );
}

#[test]
fn a_glowing_volume_lights_a_wall_as_a_ball_of_that_light_would() {
    let floor = "plane { normal: [0, 0, 1], color: 1 }\nbackground { color: 0 }";
    // Outside a clear ball, all of its light seems to come from its centre.
    let cases = [("1", 4.0 / 3.0), ("|p| 2 * (1 - length(p - [2, 0, 2]))", 2.0 / 3.0)];
    for ((emission, power), method) in cases.into_iter().flat_map(|case| METHODS.map(|method| (case, method))) {
        let ball = format!("sphere {{ center: [2, 0, 2], material: volume {{ density: 0, emission: {emission} }} }}");
        let got = beam(&format!("method: \"{method}\", samples: 1024"), &format!("{floor}\n{ball}"));
        assert_within(0.02, got.x, power / 8.0 * 0.5f64.sqrt(), &format!("{ball} under {method}"));
    }
}

#[test]
fn a_glow_is_dimmed_by_what_lies_before_it() {
    let text = "background { color: 0 }
        box { size: 2, material: volume { density: |p| 1 + p.z, color: 0, emission: |p| 2 - p.z } }
        box { center: [0, 0, 2], material: volume { density: 0.5, color: 0 } }";
    let want = integral(2.0, |t| (1.0 + t) * (-0.5 - (2.0 * t - t * t / 2.0)).exp());
    for method in METHODS {
        assert_within(0.02, beam(&format!("method: \"{method}\", samples: 1024"), text).x, want, method);
    }
}
