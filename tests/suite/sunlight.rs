//! Under `whitted`, the sun in a background is a light, and is counted once.

use crate::support::{Folder, assert_near, pixel, scene};

const WALL: &str = "plane { normal: [0, 0, 1], color: 1 }\n";
const BLOCKER: &str = "sphere { center: [3, 0, 4] }\n";

/// An even disc, which makes a white surface that faces it show `color`.
fn disc(toward: &str, degrees: f32, color: &str) -> String {
    format!("(if dot(d, normalize({toward})) > cos({degrees}deg) {{ {color} / sin({degrees}deg) ^ 2 }} else {{ 0 }})")
}

fn sky(light: &str) -> String {
    format!("background {{ color: |d| 0.2 + {light} }}\n")
}

#[test]
fn a_sun_of_any_size_lights_a_wall_and_casts_a_shadow() {
    for degrees in [0.01, 0.25, 3.0, 10.0] {
        let sky = sky(&disc("[3, 0, 4]", degrees, "[1, 0.5, 0.25]"));
        assert_near(pixel(&format!("{WALL}{sky}")), [1.0, 0.6, 0.4], 0.03);
        assert_near(pixel(&format!("{WALL}{sky}{BLOCKER}")), [0.2; 3], 0.02);
    }
}

#[test]
fn two_suns_cast_a_shadow_each() {
    let sky = sky(&format!("{} + {}", disc("[3, 0, 4]", 1.0, "[1, 0, 0]"), disc("[0.28, 0, 0.96]", 1.0, "[0, 1, 0]")));
    assert_near(pixel(&format!("{WALL}{sky}")), [1.0, 1.16, 0.2], 0.02);
    assert_near(pixel(&format!("{WALL}{sky}{BLOCKER}")), [0.2, 1.16, 0.2], 0.02);
}

#[test]
fn a_sun_in_a_file_lights_as_it_does_under_path() {
    // Radiance's format, with no compression: three mantissas and an exponent.
    let mut file = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 64 +X 128\n".to_vec();
    file.extend((0..64 * 128).flat_map(|index| [128, 128, 128, if index == 12 * 128 + 40 { 140 } else { 127 }]));
    let [whitted, path] = ["whitted", "path"].map(|method| {
        let folder = Folder::with(format!(
            "image {{ width: 1, height: 1 }}\nrender {{ method: \"{method}\", samples: 1024 }}\nplane {{ color: 0.5 }}
camera {{ position: [0, 1, 1], look_at: [0, 0, 0], fov: 1deg }}\nbackground {{ file: \"sky.hdr\" }}"
        ));
        folder.write("sky.hdr", &file).scene().shot().render().pixel(0, 0).truncate().to_array()
    });
    assert!(path[0] > 0.3, "{path:?}");
    assert_near(whitted, path, 0.03 * path[0]);
}

#[test]
fn mirrors_and_rough_metal_show_the_sun_once() {
    let sky = sky(&disc("[0, 0, 1]", 4.0, "0.5"));
    let seen = |material: &str, method: &str| {
        let wall = format!("plane {{ normal: [0, 0, 1], material: {material} }}");
        pixel(&format!("{sky}{wall}\nrender {{ method: \"{method}\", samples: 4096 }}"))
    };
    let radiance = 0.2 + 0.5 / 4f32.to_radians().sin().powi(2);
    assert_near(seen("metal { color: 1 }", "whitted"), [radiance; 3], 0.01);
    assert_near(seen("phong { diffuse: 0, reflect: 1 }", "whitted"), [radiance; 3], 0.01);
    // A highlight stands for the sun, so the mirror shows little more than the sky.
    assert!(seen("phong { diffuse: 0, specular: 1, reflect: 1 }", "whitted")[0] < 2.0);
    for material in ["metal { roughness: 0.1 }", "metal { roughness: 0.3 }", "plastic { roughness: 0.5 }"] {
        let path = seen(material, "path");
        assert_near(seen(material, "whitted"), path, 0.03 * path[0]);
    }
}

#[test]
fn a_sky_with_no_sun_keeps_the_default_light() {
    let faint = disc("[3, 0, 4]", 3.0, "0.01");
    let lights = ["0 * d.x", "smoothstep(0, 0.6, d.y)", "9 * max(d.y, 0) ^ 4", "50 * exp(-50 * abs(d.y))", &faint];
    for light in lights {
        let scene = scene(&format!("{WALL}{}", sky(light)));
        assert!(scene.world.background.suns().is_none(), "{light}");
        assert_eq!(scene.world.lamps.lights.all.len(), 1, "{light}");
    }
}
