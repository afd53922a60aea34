//! Small lamps through glass and off mirrors, and light through small openings, under `path`.

use crate::support::{picture, scene};
use rts::tracer::film::{Film, Picture};
use rts::tracer::integrator::{Progress, Shot};

/// A small piece of a floor that shows half of its light.
const FLOOR: &str = "image { width: 16, height: 16 }
render { method: \"path\" }
camera { position: [0, 0.5, 0], look_at: [0, 0, 0], fov: 20deg }
plane { color: 0.5 }
";
/// What a slab of index 1.5 passes, head on.
const SLAB: f32 = 0.96 / 1.04;

/// The mean of the red channel, and the root mean square of the pixels' differences from it, as a share of it.
fn level(picture: &Picture) -> (f32, f32) {
    let count = picture.pixels().count() as f32;
    let mean = picture.pixels().map(|pixel| pixel.x).sum::<f32>() / count;
    (mean, (picture.pixels().map(|pixel| (pixel.x / mean - 1.0).powi(2)).sum::<f32>() / count).sqrt())
}

/// With no probes, photons or guiding.
fn plain_picture(text: &str) -> Picture {
    Shot { last_survey: None, ..scene(text).shot() }.render()
}

#[track_caller]
fn assert_even(text: &str, want: f32, most_noise: f32) {
    let (mean, noise) = level(&picture(text));
    assert!((mean / want - 1.0).abs() < 0.025 && noise < most_noise, "{mean} for {want}, noise {noise}:\n{text}");
}

/// Each would make a white floor show 1 from 3 units above it.
const LAMPS: [&str; 5] = [
    "background { color: 0 }\nsun { direction: [0, -1, 0], angle: 0.5deg }",
    "background { color: 0 }\nlight { position: [0, 3, 0], radius: 0.03 }",
    "background { color: 0 }\nsphere { center: [0, 3, 0], radius: 0.03, material: emissive { intensity: 1e4 } }",
    "background { color: 0 }\ndisk { center: [0, 3, 0], normal: [0, -1, 0], radius: 0.03, material: emissive { intensity: 1e4 } }",
    "background { color: |d| if length(d.xz) < 0.02 && d.y > 0 { 2500 } else { 0 } }",
];

#[test]
fn every_kind_of_small_lamp_shines_cleanly_through_a_pane() {
    for lamp in LAMPS {
        let pane = "box { center: [0, 2, 0], size: [1.5, 0.001, 1.5], material: glass {} }";
        assert_even(&format!("{FLOOR}{lamp}\n{pane}"), 0.5 * SLAB, 0.1);
    }
}

#[test]
fn a_lamp_in_a_thin_bulb_lights_the_floor() {
    let bulb =
        "difference { material: glass {}, sphere { radius: 0.3 }, sphere { radius: 0.29 } }.translate([0, 3, 0])";
    assert_even(&format!("{FLOOR}{}\n{bulb}", LAMPS[2]), 0.5 * SLAB, 0.02);
    let patterned = LAMPS[2].replace("intensity", "color: |hit| 1 + 10 * hit.position.x, intensity");
    assert_even(&format!("{FLOOR}{patterned}\n{bulb}"), 0.5 * SLAB, 0.3);
}

#[test]
fn a_mirror_lights_a_shaded_floor_as_the_lamp_behind_it_would() {
    let shade = "background { color: 0 }\ndisk { center: [0, 2, 0], radius: 0.3, color: 0 }\n";
    let mirror = "box { center: [1.05, 1.5, 0], size: [0.1, 1, 1], material: metal { color: 1 } }";
    // The lamp's image is at [2, 3, 0].
    let cosine = 3.0 / 13f32.sqrt();
    for (lamp, value) in [
        ("sphere { center: [0, 3, 0], radius: 0.03, material: emissive { intensity: 1e4 } }", 9.0 / 13.0),
        ("light { position: [0, 3, 0], radius: 0.03 }", 1.0),
    ] {
        assert_even(&format!("{FLOOR}{shade}{mirror}\n{lamp}"), 0.5 * value * cosine, 0.1);
        // The light meets two surfaces on its way.
        let shallow = FLOOR.replace("\"path\"", "\"path\", depth: 1");
        assert_eq!(level(&picture(&format!("{shallow}{shade}{mirror}\n{lamp}"))).0, 0.0);
    }
}

#[test]
fn caustics_agree_with_plain_path_tracing() {
    let text = |side: u32, samples: u32| {
        format!(
            "image {{ width: {side}, height: {side} }}
render {{ method: \"path\", samples: {samples} }}
camera {{ position: [0, 5, 4], look_at: [0.3, 0, 0], fov: 30deg }}
background {{ color: 0 }}
plane {{ color: 0.6 }}
sphere {{ center: [-3, 4, 0], radius: 0.65, material: emissive {{ intensity: 30 }} }}
disk {{ center: [-1, 1.2, 1.2], normal: [-1, 1, 0], radius: 0.6, material: glass {{}} }}
sphere {{ center: [-0.5, 0.9, -0.5], radius: 0.6, material: glass {{ color: 0.6, distance: 1 }} }}
box {{ center: [0.9, -0.2, 0.6], size: [1, 0.8, 1], material: glass {{ ior: 1.33 }} }}
box {{ center: [1.7, 0.5, 0], size: [0.1, 1, 2], material: metal {{}} }}"
        )
    };
    let plain = plain_picture(&text(24, 4096));
    let own = picture(&text(96, 256));
    for block in 0..9 {
        let mean = |picture: &Picture| {
            let side = picture.look.width / 3;
            let pixel = |at: u32| picture.pixel(block % 3 * side + at % side, block / 3 * side + at / side).x;
            (0..side * side).map(pixel).sum::<f32>() / (side * side) as f32
        };
        assert!((mean(&own) / mean(&plain) - 1.0).abs() < 0.03, "{block}: {} {}", mean(&own), mean(&plain));
    }
}

#[test]
fn a_lamp_keeps_its_light_beside_a_ceiling_within_glass_and_behind_a_close_pane() {
    let mean = |text: &str| {
        let view = "image { width: 32, height: 32 }\nrender { method: \"path\", samples: 512 }\nbackground { color: 0 }
camera { position: [0, 1.5, 3], look_at: [0, 0, 0] }\nplane {}\n";
        level(&picture(&format!("{view}{text}"))).0
    };
    let assert_alike = |own: &str, twin: &str, share: f32| {
        let (got, want) = (mean(own), mean(twin) * share);
        assert!((got / want - 1.0).abs() < 0.05, "{got} for {want}:\n{own}");
    };
    let strip = "box { center: [0, -0.5, 0], size: [9, 2, 9], material: glass { ior: 1.33 } }
box { center: [-2, 2.97, 0], size: [1, 0.02, 0.1], material: emissive { intensity: 100 } }\n";
    assert_alike(&format!("{strip}disk {{ center: [-2, 3, 0], color: 0 }}"), strip, 1.0);

    // Without falloff, the light's strength goes by how far away the floor appears from within the glass.
    let globe = "sphere { center: [0, 3, 0], radius: 0.6, material: glass {} }\n";
    let light = "light { position: [0, 3, 0], radius: 0.1 }";
    let apparent = |distance: f32| 0.6 + (distance - 0.6) * 1.5;
    assert_alike(&format!("{globe}{light}"), light, (apparent(3.3) / 3.3).powi(2));

    let mirrored = "sun { direction: [1, -0.02, 0], angle: 1deg }\ndisk { center: [0.5, 2, 0], normal: [-1, -0.9, 0], material: metal {} }\n";
    let pane = "box { center: [0, 1.5, 2.99998], size: [0.1, 0.1, 0.00001], material: glass { ior: 1.01 } }";
    assert_alike(&format!("{mirrored}{pane}"), mirrored, 1.0);
}

/// The mean of a scene over that of plain path tracing; and its noise, by two seeds.
fn beside_plain_paths(scene: &str) -> (f32, f32) {
    let text = |side: u32, samples: u32, seed: u32| {
        let settings = format!("render {{ method: \"path\", samples: {samples}, seed: {seed} }}");
        format!("image {{ width: {side}, height: {side} }}\n{settings}\n{scene}")
    };
    let plain = level(&plain_picture(&text(16, 4096, 0))).0;
    let [own, other] = [0, 1].map(|seed| picture(&text(64, 64, seed)));
    let squares = own.pixels().zip(other.pixels()).map(|(a, b)| (a.x - b.x).powi(2) / 2.0);
    (level(&own).0 / plain, (squares.sum::<f32>() / (64.0 * 64.0)).sqrt() / plain)
}

#[test]
fn pebbles_a_few_pixels_wide_get_all_of_a_mirrors_light() {
    let (share, _) = beside_plain_paths(
        "background { color: 0 }
camera { position: [0, 2, 2], look_at: [0, 0, 0], fov: 30deg }
box { center: [3, 2.5, 0], size: [0.01, 5, 6], material: metal {} }
sun { direction: [1, -1, 0], angle: 15deg }
for i in 0..1000 { sphere { center: [random() * 2 - 1, random() * 0.1, random() * 2 - 1], radius: 0.035 } }",
    );
    assert!((share - 1.0).abs() < 0.04, "{share}");
}

#[test]
fn lamps_of_any_make_shine_out_of_a_bulb() {
    for lamp in [
        "sphere { radius: 0.1, material: emissive { color: |hit| 200 + 1500 * hit.position.x } }",
        "torus { radius: 0.1, tube: 0.03, material: emissive { color: |hit| 200 + 1500 * hit.position.x } }",
        "difference { material: emissive { intensity: 200 }, sphere { radius: 0.1 }, box { size: [1, 1, 0.05] } }",
        "sdf { distance: |p| sd_box(p, 0.08) - 0.02, material: emissive { intensity: 200 } }",
    ] {
        let (share, noise) = beside_plain_paths(&format!(
            "background {{ color: 0 }}
camera {{ position: [0, 0.5, 0.5], look_at: [0, 0, 0] }}
plane {{}}
group {{ sphere {{ radius: 0.3, material: glass {{}} }}, {lamp} }}.translate([0, 1.5, 0])"
        ));
        assert!((share - 1.0).abs() < 0.05 && noise < 0.2, "{share}, noise {noise}: {lamp}");
    }
}

#[test]
fn a_long_filament_in_solid_glass_lights_the_floor_evenly() {
    let (share, noise) = beside_plain_paths(
        "background { color: 0 }
camera { position: [0, 1.5, 3], look_at: [0, 0, 0], fov: 30deg }
plane {}
cylinder { from: [-0.9, 4, 0], to: [0.9, 4, 0], radius: 0.03, material: emissive { intensity: 40 } }
cylinder { from: [-1, 4, 0], to: [1, 4, 0], radius: 0.1, material: glass {} }",
    );
    assert!((share - 1.0).abs() < 0.04 && noise < 0.07, "{share}, noise {noise}");
}

#[test]
fn rough_glass_and_metal_cast_clean_caustics() {
    let (share, noise) = beside_plain_paths(
        "background { color: 0 }
camera { position: [0, 0.5, 0], look_at: [0, 0, 0] }
plane {}
sphere { center: [-1, 4, 0], radius: 0.1, material: emissive { intensity: 1000 } }
box { center: [-0.5, 2, 0], size: [1, 0.02, 1], material: glass { roughness: 0.2 } }
box { center: [1, 1, 0], size: [0.1, 2, 2], material: metal { roughness: 0.2 } }",
    );
    assert!((share - 1.0).abs() < 0.04 && noise < 0.2, "{share}, noise {noise}");
}

#[test]
fn a_caustic_does_not_leak_under_a_wall() {
    let wall = "background { color: 0 }
sun { direction: [-1, -1, 0], angle: 1deg }
difference { color: 0, box { size: [0.22, 1.4, 0.22] }, box { size: [0.2, 1.2, 0.2] } }
box { center: [-1, 1, 0], size: [0.1, 2, 4], material: metal {} }";
    assert!(level(&picture(&format!("{FLOOR}{wall}"))).0 < 1e-3);
}

const SKYLIGHT: &str = "background { color: 100.5 }
difference { color: 0, box { size: 6.02 }, box { size: 6 }, cylinder { from: [0, 2, 0], to: [0, 4, 0], radius: 0.3 } }
";

#[test]
fn the_sky_through_a_small_opening_is_found_by_most_samples() {
    // The share of the sky that a disk shows is the square of the sine of its radius. Plain bounces have a noise of 0.3 here.
    let want = 0.5 * 100.5 * 0.09 / (0.09 + 3.01 * 3.01);
    assert_even(&format!("{FLOOR}{SKYLIGHT}"), want, 0.1);
    let pane = "box { center: [0, 3.1, 0], size: [1, 0.01, 1], material: glass {} }";
    assert_even(&format!("{FLOOR}{SKYLIGHT}{pane}"), want * SLAB, 0.1);
}

#[test]
fn guiding_agrees_with_plain_path_tracing_in_a_room_with_a_deep_window() {
    let room = "camera { position: [1.7, 1.4, 2.8], look_at: [1, 0.9, -1], fov: 40deg }
background { color: 10 }
sun { direction: [1, -0.8, -0.3], intensity: 4, angle: 40deg }
difference { box { size: [4.4, 5.4, 6.4] }, box { size: [4, 5, 6] }, box { center: [-2.1, 0, 0], size: [0.5, 1, 1] } }";
    for pane in ["", "box { center: [-2.1, 0, 0], size: [0.01, 1.1, 1.1], material: glass {} }"] {
        let (share, noise) = beside_plain_paths(&format!("{room}\n{pane}"));
        assert!((share - 1.0).abs() < 0.02 && noise < 0.17, "{share}, noise {noise}");
    }
}

#[test]
fn dust_in_a_room_is_guided_to_the_window_and_takes_the_sun_once() {
    // The sun gives two fifths of the light. With no scouts from the dust, the noise is 0.76.
    let (share, noise) = beside_plain_paths(
        "camera { position: [1.7, 1.4, 2.8], look_at: [1, 0.9, -1], fov: 40deg }
background { color: 10 }
sun { direction: [1, 0.2, -0.3], intensity: 4, angle: 10deg }
difference {
    color: 0.2
    box { size: [4.4, 5.4, 6.4] }, box { size: [4, 5, 6] }, box { center: [-2.1, 0, 0], size: [0.5, 1, 1] }
}
box { size: [4, 5, 6], material: volume { density: 0.1, forward: 0.3 } }",
    );
    assert!((share - 1.0).abs() < 0.03 && noise < 0.35, "{share}, noise {noise}");
}

#[test]
fn photons_and_guiding_give_the_same_bytes_in_any_passes_and_for_any_tiles() {
    let more = "light { position: [1, 2, 0], radius: 0.05, intensity: 0.1 }
sphere { center: [0.1, 0.1, 0], radius: 0.06, material: glass {} }
box { center: [0, 3.1, 0], size: [1, 0.01, 1], material: glass {} }";
    let text = format!("{}{SKYLIGHT}{more}", FLOOR.replace("width: 16", "width: 70"));
    let film_of = |passes: &[u32], tiles: std::ops::Range<usize>| {
        let mut film = Film::new(70, 16);
        film.tiles = film.tiles[tiles].to_vec();
        for samples in passes {
            assert!(scene(&text).shot().expose(&mut film, *samples, &Progress::default(), None));
        }
        film.tiles.iter().map(|tile| tile.sums.to_vec()).collect::<Vec<_>>()
    };
    assert!(film_of(&[40], 0..3)[1..] == film_of(&[3, 7, 33, 40], 1..3));
}
