//! `visible`, `shadow`, `backdrop` and shadow catchers, under both methods.

use crate::support::{assert_near, picture, pixel, scene};

fn under_both(test: impl Fn(&str)) {
    test("render { ambient: 0 }\n");
    test("render { method: \"path\", samples: 256 }\n");
}

/// The wall gets a light of 1 at the origin, unless `BALL` is in the way.
const WALL: &str = "plane { normal: [0, 0, 1], color: 0.5 }";
const SUN: &str = "background { color: 0 }\nsun { direction: [-1, 0, -1], angle: 0deg, intensity: sqrt(2) }";
const BALL: &str = "center: [1, 0, 1], radius: 0.2, color: 0";

#[test]
fn an_invisible_shape_casts_its_shadow_and_a_shadowless_one_is_seen() {
    under_both(|render| {
        let lit = |shapes: &str| pixel(&format!("{render}{SUN}\n{WALL}\n{shapes}"));
        let open = lit("");
        assert!(open[0] > 0.1);
        assert_near(lit(&format!("sphere {{ {BALL}, visible: false }}")), [0.0; 3], 1e-3);
        assert_near(lit(&format!("sphere {{ {BALL}, shadow: false }}")), open, 1e-3);
        assert_near(lit(&format!("group {{ shadow: false, sphere {{ {BALL} }} }}")), open, 1e-3);
        let before = "center: [0, 0, 4], radius: 0.01, color: 0";
        assert_near(lit(&format!("sphere {{ {before}, visible: false }}")), open, 1e-3);
        assert_near(lit(&format!("sphere {{ {before}, shadow: false }}")), [0.0; 3], 1e-3);
    });
}

#[test]
fn the_default_camera_frames_nothing_invisible() {
    let camera_of = |more: &str| scene(&format!("sphere {{}}\n{more}")).shot().camera;
    assert_eq!(camera_of("sphere { center: [50, 0, 0], visible: false }"), camera_of(""));
}

#[test]
fn a_mirror_shows_the_background_and_the_invisible_but_not_the_backdrop() {
    under_both(|render| {
        let sky = format!("{render}background {{ color: 0.25, backdrop: [1, 0, 0] }}\n");
        let mirror = "plane { normal: [0, 0, 1], material: metal { color: 1, roughness: 0 } }\n";
        let hidden = "sphere { center: [0, 0, 2], visible: false, material: unlit { color: [0, 1, 0] } }";
        assert_near(pixel(&format!("{sky}{hidden}")), [1.0, 0.0, 0.0], 1e-3);
        assert_near(pixel(&format!("{sky}{mirror}")), [0.25; 3], 1e-3);
        assert_near(pixel(&format!("{sky}{mirror}{hidden}")), [0.0, 1.0, 0.0], 1e-3);
    });
}

const CATCHER: &str = "plane { normal: [0, 0, 1], material: shadow_catcher {} }";

#[test]
fn a_catcher_takes_from_what_is_behind_it_the_share_of_the_light_that_is_blocked() {
    under_both(|render| {
        // The ball hides a quarter of the light.
        let suns = "sun { direction: [-1, 0, -1], angle: 0deg, intensity: 1 }
            sun { direction: [1, 0, -1], angle: 0deg, intensity: 3 }";
        let stage = format!("{render}{suns}\n{CATCHER}\nbackground {{ color: 0, backdrop: 0.8 }}\n");
        assert_near(pixel(&stage), [0.8; 3], 1e-3);
        assert_near(pixel(&format!("{stage}sphere {{ {BALL} }}")), [0.6; 3], 0.01);

        let frame = "image { width: 1, height: 1, transparent: true }
            camera { position: [0, 0, 5], look_at: [0, 0, 0], fov: 0.001deg }";
        let cut_out = picture(&format!("{frame}\n{stage}sphere {{ {BALL} }}")).pixel(0, 0);
        assert!(cut_out.truncate().max_element() < 1e-3 && (cut_out.w - 0.25).abs() < 0.01, "{cut_out}");
    });
}

#[test]
fn fog_casts_no_shadow_on_a_catcher() {
    under_both(|render| {
        // The camera is so near the catcher that the fog between them covers nothing.
        let cut_out = picture(&format!(
            "{render}image {{ width: 1, height: 1, transparent: true }}
            camera {{ position: [0, 0.001, 0], look_at: [0, 0, 0], fov: 1deg }}
            sun {{ direction: [1, -1, 0] }}
            fog {{ distance: 2, height: 1 }}
            plane {{ material: shadow_catcher {{}} }}"
        ));
        assert!(cut_out.pixel(0, 0).w < 0.002, "{}", cut_out.pixel(0, 0));
    });
}

#[test]
fn opacity_lightens_a_catchers_shadows() {
    under_both(|render| {
        let shaded = pixel(&format!(
            "{render}background {{ color: 0, backdrop: 0.8 }}
            sun {{ direction: [-3, 0, -4] }}
            sphere {{ center: [3, 0, 4] }}
            plane {{ normal: [0, 0, 1], material: shadow_catcher {{ opacity: 0.25, bump: |hit| 0.1 * hit.position.y }} }}"
        ));
        assert_near(shaded, [0.6; 3], 0.01);
    });
}

#[test]
fn glass_shades_a_catcher_under_path() {
    let stage = "render { method: \"path\" }\nbackground { color: 0, backdrop: 1 }
        sun { direction: [-1, 0, -1], angle: 2deg }\nsphere { center: [1, 0, 1], radius: 0.2, material: glass {} }";
    assert_near(pixel(&format!("{stage}\n{CATCHER}")), [0.0; 3], 0.01);
}
