use super::{METHODS, NO_LIGHT, assert_refused, assert_within, beam, mean_of};
use crate::support::{picture, scene};

/// How much ink the beam goes through, before a white sky.
#[track_caller]
fn assert_depth(text: &str, depth: f64) {
    for method in METHODS {
        let ink = if text.contains("ink") { "let ink = volume { density: 0.5, color: 0 }" } else { "" };
        let got =
            beam(&format!("method: \"{method}\", samples: 1024"), &format!("background {{ color: 1 }}\n{ink}\n{text}"));
        assert_within(0.025, got.x, (-depth).exp(), &format!("{text} under {method}"));
    }
}

#[test]
fn every_kind_of_solid_is_filled() {
    let cube = "vertices: map(0..8, |i| [i % 2, floor(i / 2) % 2, floor(i / 4)] - 0.4)
        faces: [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]]";
    assert_depth(&format!("mesh {{ {cube}, material: ink }}"), 0.5);
    assert_depth("torus { radius: 1, tube: 0.25, material: ink }", 0.5);
    assert_depth("sdf { distance: |p| abs(length(p) - 1) - 0.25, material: ink }", 0.5);
    assert_depth("tube { points: [[0, 0, -1], [0, 0, 0], [0, 0.01, 1]], radius: 0.5, material: ink }", 1.5);
    assert_depth("difference { material: ink, box { size: 3 }, sphere {} }", 0.5);
    assert_depth("difference { box { size: 3, material: ink }, sphere {} }", 0.5);
    assert_depth("union { material: ink, sphere {}, sphere { center: [0, 0, 1] } }", 1.5);
    assert_depth("plane { normal: [0, 0, -1], material: ink }.translate([0, 0, 3])", 1.0);
}

#[test]
fn an_empty_operand_of_a_union_needs_no_volume() {
    assert_depth("union { material: ink, sphere {}, if false { box {} } }", 1.0);
    assert_depth("union { sphere { material: ink }, intersection { box {}, box { center: [5, 0, 0] } } }", 1.0);
}

#[test]
fn a_density_is_for_a_length_in_the_world_at_a_point_of_the_shape() {
    assert_depth("sphere { material: ink }.scale([1, 1, 2])", 2.0);
    assert_depth(
        "box { size: 2, material: volume { density: |p| p.x + 1, color: 0 } }.scale(0.5).translate([0.25, 0, 0])",
        0.5,
    );
    assert_depth(
        "intersection { box { size: 2, material: volume { density: |p| p.x + 1, color: 0 } }.translate([0.5, 0, 0]), box { size: 9 } }",
        1.0,
    );
}

#[test]
fn instances_overlap_and_add() {
    let puffs = "let puffs = group { for i in 0..300 { sphere { center: [3 * i, 0, 0], radius: 0.02 } } }";
    assert_depth(
        &format!("{puffs}\ngroup {{ material: ink, for i in 0..50 {{ puffs.translate([0, 0, i / 100]) }} }}"),
        1.0,
    );
}

#[test]
fn a_surface_within_a_volume_or_flush_with_it_shows() {
    assert_depth("box { size: 4, material: ink }\nsphere { material: unlit { color: 1 } }", 0.5);
    assert_depth(
        "box { size: 2, material: ink }\nbox { center: [0, 0, -2], size: 2, material: unlit { color: 1 } }",
        1.0,
    );
}

#[test]
fn a_later_glass_takes_the_place_of_an_inside() {
    let murk = "box { size: 4, material: glass { ior: 1, inside: ink } }";
    assert_depth(murk, 2.0);
    assert_depth(&format!("{murk}\nsphere {{ material: glass {{ ior: 1 }} }}"), 1.0);
    assert_depth("box { size: 4, material: glass { ior: 1 } }\nsphere { material: ink }", 1.0);
}

#[test]
fn a_pole_and_a_spike_need_no_bound() {
    assert_depth("box { size: 2, material: volume { density: |p| 0.25 / sqrt(abs(p.z) + 1e-12), color: 0 } }", 1.0);
    assert_depth(
        "box { size: 2, material: volume { density: |p| if abs(p.z - 0.3) < 0.005 { 100 } else { 0 }, color: 0 } }",
        1.0,
    );
}

#[test]
fn a_volume_casts_a_shadow_unless_it_is_told_not_to() {
    let stage = "sun { direction: [-1, 0, -1] }\nbackground { color: 0 }\nplane { normal: [0, 0, 1], color: 1 }";
    for (fields, depth) in [("", 1.0f64), ("shadow: false,", 0.0)] {
        let ball = format!("sphere {{ {fields} center: [2, 0, 2], material: volume {{ density: 0.5, color: 0 }} }}");
        assert_within(0.001, beam("", &format!("{stage}\n{ball}")).x, 0.5f64.sqrt() * (-depth).exp(), &ball);
    }
    assert_depth("sphere { visible: false, material: ink }", 0.0);
}

#[test]
fn shadow_rays_that_a_volume_stops_leave_the_others_as_they_are() {
    let render = |ball: &str| {
        picture(&format!(
            "image {{ width: 64, height: 64 }}\nrender {{ samples: 1 }}\nbackground {{ color: 0 }}
            camera {{ position: [0, 5, 0], look_at: [0, 0, 0] }}
            sun {{ direction: [-1, -1, 0] }}\nsun {{ direction: [0, -1, 1] }}\nplane {{}}
            sphere {{ center: [6, 5, 0], {ball} }}\nsphere {{ center: [0, 5, -5], {ball} }}"
        ))
    };
    let (solid, ink) = (render("color: 0"), render("material: volume { density: 1e9, color: 0 }"));
    assert_eq!(solid.pixels().zip(ink.pixels()).filter(|(a, b)| a.distance(*b) > 1e-4).count(), 0);
}

#[test]
fn white_media_vanish_in_even_light() {
    let white = |fields: &str| format!("volume {{ color: 1, {fields} }}");
    let text = format!(
        "background {{ color: 1 }}
        sphere {{ material: {} }}
        torus {{ radius: 0.8, tube: 0.4, material: {} }}
        box {{ material: glass {{ roughness: 0.2, inside: {} }} }}",
        white("forward: 0.5"),
        white("density: |p| 2 + 2 * noise(3 * p), forward: -0.3"),
        white("density: 2"),
    );
    assert_within(0.02, beam("method: \"path\", samples: 1024, depth: 256", &text).x, 1.0, &text);
}

#[test]
fn a_medium_that_cannot_end_is_bounded_by_the_depth() {
    for medium in [
        "fog { distance: 1e-9, color: 1 }",
        "plane { normal: [0, 0, 1], material: volume { density: 1e20, color: 1 } }",
        "sphere { material: volume { density: |p| 1e9 * (noise(p) + 2), color: 1 } }",
        "plane { normal: [0, 0, 1], material: volume { density: |p| 1 / (p.x - p.x), color: 1 } }",
        "sphere { material: subsurface { color: 1, distance: 0 } }",
    ] {
        for method in METHODS {
            let got = beam(
                &format!("method: \"{method}\", samples: 2"),
                &format!("{NO_LIGHT}\nbackground {{ color: 1 }}\n{medium}"),
            );
            assert!(got.is_finite() && got.x < 2.0, "{medium}: {got}");
        }
    }
}

#[test]
fn whitted_adds_the_ambient_light() {
    let got = beam(
        "ambient: 1",
        &format!("{NO_LIGHT}\nbackground {{ color: 0 }}\nsphere {{ material: volume {{ color: 0.5 }} }}"),
    );
    assert_within(0.001, got.x, 0.5 * (1.0 - (-2f64).exp()), "ambient");
}

#[test]
fn the_new_words_are_still_free_as_names() {
    let text = "let fog = true\nlet sky = |dir| 0.5\nlet volume = 2\nimage { width: 2, height: 2 }
        background { color: sky }\nif fog { sphere { radius: volume } }";
    assert_eq!(scene(text).world.count, 1);
    assert!(mean_of(&picture(text)).x > 0.0);
}

#[test]
fn what_cannot_be_filled_is_refused() {
    assert_refused("disk { material: volume {} }", "no inside for a `volume`");
    assert_refused("sphere { material: glass { inside: matte {} } }", "`inside` must be a `volume`");
    assert_refused("sphere { material: mix(matte {}, volume {}, 0.5) }", "a `volume` has none");
    assert_refused("sphere { material: volume { density: |p| \"thick\" } }", "must give a number");
    assert_refused("sphere {}\nfog {}", "`distance`");
}

#[test]
fn a_flat_shape_cannot_inherit_a_volume() {
    let words = "no inside for its group's `volume`";
    assert_refused("group { material: volume {}, sphere {}, disk {} }", words);
    let shared = "let disks = group { for i in 0..300 { disk { center: [0, i, 0] } } }";
    assert_refused(&format!("{shared}\ngroup {{ material: volume {{}}, for i in 0..50 {{ disks }} }}"), words);
    scene("group { material: volume {}, sphere {}, disk { color: red } }");
}

#[test]
fn a_union_cannot_be_filled_in_part() {
    let words = "other operands of its `union` have none";
    let partial = "union { sphere { material: volume {} }, box {} }";
    assert_refused(partial, words);
    assert_refused(&format!("intersection {{ {partial}, box {{}} }}"), words);
    assert_refused("union { sphere { material: glass { inside: volume {} } }, box {} }", words);
    scene(&format!("group {{ material: volume {{}}, {partial} }}"));
    // A cutter's volume fills nothing, whether it is dissolved or not.
    scene(&format!("difference {{ box {{ size: 3 }}, {partial} }}"));
    scene(&format!("difference {{ box {{ size: 3 }}, intersection {{ {partial}, box {{}} }} }}"));
}
