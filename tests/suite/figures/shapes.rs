//! Tubes and surfaces. `geometry` tests the insides of the solids that are exact.

use super::{assert_crosses, assert_refused, crossings};
use crate::support::{assert_near, pixel, scene};

#[test]
fn a_smooth_closed_tube_round_a_circle_is_a_torus() {
    let ring = "[[cos(i * 15deg), sin(i * 15deg), 0] for i in 0..24]";
    let tube = format!("tube {{ points: {ring}, radius: 0.2, smooth: true, closed: true, material: glass {{}} }}");
    let world = scene(&tube).world;
    for turn in 0..50 {
        let (sin, cos) = (f64::from(turn) * 0.1257).sin_cos();
        assert_crosses(&world, [cos * 1.05, sin * 1.05], &[0.1936, -0.1936]);
    }
}

#[test]
fn a_tube_of_many_points_keeps_each_of_its_wiggles() {
    let world = scene("tube { points: [[i / 1000, sin(i / 50), 0] for i in 0..20000], radius: 0.01 }").world;
    for place in (0..20000).step_by(173).map(f64::from) {
        let top = crossings(&world, place / 1000.0, (place / 50.0).sin());
        assert!(top.first().is_some_and(|top| (top - 0.01).abs() < 1e-4), "{place}: {top:?}");
    }
}

#[test]
fn a_tubes_u_goes_by_its_length() {
    let paint = "material: unlit { color: |hit| hit.uv.x }";
    let tube = format!("tube {{ points: [[-1, -2, 0], [-1, 0, 0], [7, 0, 0]], {paint} }}");
    assert_near(pixel(&tube), [0.3; 3], 1e-3);
}

#[test]
fn a_surface_has_its_functions_points_and_uv() {
    let at = "|[u, v]| [4 * u - 1, 2 * v - 1.5, u * v]";
    assert_crosses(&scene(&format!("surface {{ at: {at} }}")).world, [1.0, 0.1], &[0.4]);
    let paint = "unlit { color: |hit| [hit.uv.x, hit.uv.y, hit.normal.z] }";
    let facing = 1.0 / glam::Vec3::new(0.75 / 4.0, 0.25 / 2.0, 1.0).length();
    assert_near(pixel(&format!("surface {{ at: {at}, material: {paint} }}")), [0.25, 0.75, facing], 2e-3);
}

#[test]
fn a_closed_surface_is_a_solid_whichever_way_it_runs() {
    for turn in ["360deg", "-360deg"] {
        let at =
            format!("|[u, v]| [cos(u * {turn}) * sin(v * 180deg), cos(v * 180deg), sin(u * {turn}) * sin(v * 180deg)]");
        let world = scene(&format!("difference {{ box {{ size: 4 }}, surface {{ at: {at} }} }}")).world;
        assert_crosses(&world, [0.0, 0.6], &[2.0, 0.8, -0.8, -2.0]);
    }
}

#[test]
fn what_cannot_be_made_is_refused_with_its_cause() {
    assert_refused("surface { at: |u, v| [u, v, 0] }", "`|[u, v]|`");
    assert_refused("surface { at: |[u, v]| [u, v, 1e300 * u] }", "too far out");
    assert_refused("surface { at: |[u, v]| [u, v, 0], steps: 100000 }", "limit");
    assert_refused("tube { points: [[0, 0, 0], [1, 0, 0]], radius: [1, 2, 3, 4] }", "radi");
    assert_refused("box { round: 0.6 }", "half");
}
