//! Lamps behind glass and mirrors, and small suns in the sky.

use super::{Folder, assert_all, assert_within, mean, render, render_in};
use std::f32::consts::PI;

/// A spot of a floor, seen from just above it.
const FLOOR: &str = "image { width: 8, height: 8 }\ncamera { position: [0, 0.2, 0], look_at: [0, 0, 0], fov: 1deg }\n";

/// The median pixel. A light without falloff makes a rare firefly of a ray that has run far along a slab.
fn lit(scene: &str) -> f32 {
    let settings = "render { method: \"path\", samples: 4096 }\nbackground { color: 0 }\n";
    let mut pixels = render(&format!("{FLOOR}{settings}disk {{ radius: 0.01, color: 0.5 }}\n{scene}"));
    pixels.sort_by(|a, b| a[0].total_cmp(&b[0]));
    pixels[pixels.len() / 2][0]
}

fn pane(y: f64, ior: f64) -> String {
    format!("box {{ center: [0, {y}, 0], size: [40, 0.02, 40], material: glass {{ ior: {ior} }} }}\n")
}

#[test]
fn a_pane_of_index_one_changes_no_lamp() {
    let slant = 3.0 / 13f32.sqrt();
    for (lamp, want) in [
        ("light { position: [0, 3, 0], radius: 0.8 }", 0.5),
        ("light { position: [2, 3, 0], radius: 0.8 }", 0.5 * slant),
        ("light { position: [0, 3, 0], radius: 0.8, falloff: true, intensity: 9 }", 0.5),
        ("spot { position: [0, 3, 0], look_at: [0, 0, 0], radius: 0.8, angle: 10deg }", 0.5),
        ("sun { direction: [0, -1, 0], angle: 30deg }", 0.5),
        ("sphere { center: [0, 3, 0], radius: 0.75, material: emissive { intensity: 16 } }", 0.5),
    ] {
        for panes in [pane(2.0, 1.0), pane(0.5, 1.0) + &pane(2.1, 1.0), pane(2.5, 1.0)] {
            assert_within(lit(&format!("{panes}{lamp}")), want, 0.04, &format!("{panes}{lamp}"));
        }
    }
}

#[test]
fn a_light_without_falloff_keeps_its_strength_through_glass_and_off_a_mirror() {
    let light = "light { position: [0, 3, 0], radius: 0.5 }";
    let passed = 0.96 / 1.04;
    assert_within(lit(&(pane(2.0, 1.5) + light)), 0.5 * passed, 0.04, "a pane");
    let slab = "box { center: [0, 1.2, 0], size: [40, 1.6, 40], material: glass {} }\n";
    assert_within(lit(&format!("{slab}{light}")), 0.5 * passed, 0.04, "a slab");
    let bulb = "sphere { center: [0, 3, 0], radius: 0.6, material: glass { ior: 1 } }\n";
    assert_within(lit(&format!("{bulb}{light}")), 0.5, 0.04, "a bulb");
    // The light's image stands at [2, 3, 0].
    let mirror = "plane { point: [1, 0, 0], normal: [-1, 0, 0], material: metal { color: 1 } }\n";
    assert_within(lit(&format!("{mirror}{light}")), 0.5 + 1.5 / 13f32.sqrt(), 0.04, "a mirror");
}

#[test]
fn a_pane_of_index_one_changes_no_highlight() {
    for method in ["whitted", "path"] {
        for lamp in
            ["light { position: [0, 3, 0], radius: 0.8 }", "sphere { center: [0, 3, 0], material: emissive {} }"]
        {
            for roughness in [0.0, 0.4] {
                let scene = format!(
                    "{FLOOR}render {{ method: \"{method}\", samples: 512 }}\nbackground {{ color: 0 }}\n{lamp}
disk {{ radius: 0.01, material: metal {{ roughness: {roughness} }} }}\n"
                );
                assert_within(mean(&render(&(pane(1.5, 1.0) + &scene))), mean(&render(&scene)), 0.03, &scene);
            }
        }
    }
}

/// Each sun is a function of the direction `d` and its own direction `to`, and gives an irradiance of pi.
const SUNS: [&str; 6] = [
    "if dot(d, to) > cos(0.25deg) { 1 / sin(0.25deg) ^ 2 } else { 0 }",
    "step(cos(0.02deg), dot(normalize(d), to)) / sin(0.02deg) ^ 2",
    "max(dot(d, to), 0) ^ 200_000 * 100_001",
    "smoothstep(cos(0.3deg), cos(0.2deg), dot(d, to)) / (2 - cos(0.3deg) - cos(0.2deg))",
    "exp(-(distance(d, to) / 0.002) ^ 2) / 0.002 ^ 2",
    "if acos(min(dot(d, to), 1)) < 0.003 { 1 / 0.003 ^ 2 } else { 0 }",
];

#[test]
fn a_small_sun_in_a_function_lights_a_floor_wherever_it_stands() {
    // Among the directions are the zenith, and those where maps of the sky have seams.
    for [x, y, z] in [[1.0f32, 1.3, 0.4], [0.0, 1.0, 0.0], [0.0, 0.6, 1.0], [1.0; 3], [-0.83, 0.21, -0.37]] {
        let height = y / (x * x + y * y + z * z).sqrt();
        for sun in SUNS {
            let scene = format!(
                "{FLOOR}let to = normalize([{x}, {y}, {z}])\nbackground {{ color: |d| 0.25 + ({sun}) }}\nplane {{ color: 0.5 }}\n"
            );
            let pixels = render(&format!("{scene}render {{ method: \"path\" }}"));
            assert_all(&pixels, [0.5 * (0.25 + height); 3], 0.04, &scene);
            assert_within(mean(&pixels), 0.5 * (0.25 + height), 0.01, &scene);
        }
    }
}

#[test]
fn many_suns_are_found_among_clouds_and_stars() {
    let sky = |rest: &str| {
        let sun = SUNS[0];
        format!(
            "{FLOOR}render {{ method: \"path\" }}\nplane {{ color: 0.5 }}\nfn disc(d, to) {{ {sun} }}
let suns = [[0.8, 0.6, 0].rotate_y(i * 37deg) for i in 0..8]
background {{ color: |d| sum([disc(d, to) for to in suns]) / 8 + ({rest}) }}"
        )
    };
    // The rest of each sky adds next to nothing to the floor.
    for rest in [
        "0",
        "0.001 * max(fbm(d / d.y), 0)",
        "if d.y < 0 { 0.001 / -d.y } else { 0 }",
        "if d.y < 0 && hash(floor(d * 300)) > 0.9995 { 40 } else { 0 }",
    ] {
        assert_within(mean(&render(&sky(rest))), 0.3, 0.02, rest);
    }
}

#[test]
fn the_ambient_light_is_the_rest_of_the_sky_wherever_the_sun_stands() {
    for turn in [0.0, 0.6, 17.3] {
        // The sun is under the floor, so that only the ambient light tells of it.
        let scene = format!(
            "{FLOOR}let to = normalize([1, -1.3, 0.4]).rotate_y({turn}deg)\nbackground {{ color: |d| 0.25 + ({}) }}
plane {{ color: 1 }}\nlight {{ position: [0, 9, 0], intensity: 1e-9 }}",
            SUNS[0]
        );
        assert_within(mean(&render(&scene)), 0.25, 0.01, &scene);
    }
}

#[test]
fn a_sun_of_one_pixel_is_found_in_a_picture_of_any_size() {
    let (width, height, row) = (64u32, 4096u32, 1001);
    let latitude = PI * (0.5 - (row as f32 + 0.5) / height as f32);
    let solid_angle = 2.0 * PI * PI / (width * height) as f32 * latitude.cos();
    let pixel = |x, y| image::Rgb([if (x, y) == (20, row) { PI / solid_angle } else { 0.0 }; 3]);
    let folder = Folder::with("");
    image::Rgb32FImage::from_fn(width, height, pixel).save(folder.path("sky.exr")).unwrap();
    for background in [
        "file: \"sky.exr\"",
        "file: \"sky.exr\", rotation: 50deg",
        "color: |d| texture(\"sky.exr\")([atan2(d.x, d.z) / tau, asin(clamp(d.y, -1, 1)) / pi + 0.5])",
    ] {
        let scene =
            format!("{FLOOR}render {{ method: \"path\" }}\nplane {{ color: 0.5 }}\nbackground {{ {background} }}");
        assert_within(mean(&render_in(folder.write("scene.rts", scene))), 0.5 * latitude.sin(), 0.02, background);
    }
}
