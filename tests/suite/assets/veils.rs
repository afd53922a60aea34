//! Opacity, translucency and mixes, against closed forms.

use crate::support::{assert_near, picture, pixel};

const METHODS: [&str; 2] = ["whitted", "path"];
const WALL: &str = "plane { normal: [0, 0, 1], color: 1 }";
/// It reaches the origin by way of [3, 0, 4], with a cosine of 0.8.
const SUN: &str = "sun { direction: [-3, 0, -4] }";

fn shown(method: &str, depth: u32, scene: &str) -> [f32; 3] {
    pixel(&format!(
        "render {{ method: \"{method}\", samples: 4096, depth: {depth}, ambient: 0 }}\nbackground {{ color: 0 }}\n{scene}"
    ))
}

fn card(center: &str, material: &str) -> String {
    format!("disk {{ center: {center}, normal: [0, 0, 1], radius: 0.4, material: {material} }}")
}

#[test]
fn light_goes_through_many_veils_and_uses_up_no_depth() {
    let veils = format!("for i in 1..=20 {{ {} }}", card("[0, 0, i / 10 + 1]", "unlit { color: 0, opacity: 0.05 }"));
    for method in METHODS {
        assert_near(shown(method, 1, &format!("{WALL}\n{SUN}\n{veils}")), [0.8 * 0.95f32.powi(20); 3], 0.015);
    }
}

#[test]
fn a_veil_casts_its_share_of_a_shadow_from_every_kind_of_lamp() {
    let lamps = [
        SUN,
        "light { position: [6, 0, 8], radius: 0.1 }",
        "sphere { center: [6, 0, 8], radius: 0.3, material: emissive { intensity: 900 } }",
    ];
    let cube = "vertices: [[i % 2, floor(i / 2) % 2, floor(i / 4)] for i in 0..8]
faces: [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]]";
    let veil = "matte { color: 0, opacity: |hit| if hit.world.x > 0 { 0.25 } else { 1 } }";
    let shapes = [
        (card("[1.5, 0, 2]", veil), 0.75),
        (format!("sphere {{ center: [1.5, 0, 2], radius: 0.5, material: {veil} }}"), 0.75 * 0.75),
        (format!("mesh {{ {cube}, material: {veil} }}.translate([1, -0.5, 1.5])"), 0.75 * 0.75),
        (
            format!(
                "difference {{ material: {veil}, box {{ center: [1.5, 0, 2] }}, sphere {{ center: [1.5, 0, 2], radius: 0.3 }} }}"
            ),
            0.75f32.powi(4),
        ),
    ];
    for (method, lamp) in METHODS.into_iter().flat_map(|method| lamps.map(|lamp| (method, lamp))) {
        let open = shown(method, 1, &format!("{WALL}\n{lamp}"));
        for (shape, share) in &shapes {
            let got = shown(method, 1, &format!("{WALL}\n{lamp}\n{shape}"));
            assert!((got[0] / open[0] - share).abs() < 0.015, "{method} {lamp} {shape}: {got:?} of {open:?}");
        }
    }
}

#[test]
fn a_label_shows_the_surface_that_it_lies_on() {
    let label = card("[0, 0, 0]", "matte { color: [1, 0, 0], opacity: 0.25 }");
    for method in METHODS {
        assert_near(shown(method, 1, &format!("{WALL}\n{SUN}\n{label}")), [0.8, 0.6, 0.6], 0.01);
    }
}

#[test]
fn a_lamp_shines_through_a_veil_behind_a_pane() {
    let pane = "box { center: [1.5, 0, 2], size: [2, 2, 0.1], material: glass {} }";
    // Some of that light is photons, which one pixel has too few of.
    let total = |veil: &str| {
        let text = format!(
            "image {{ width: 32, height: 32 }}\nrender {{ method: \"path\", samples: 64, depth: 4 }}\nbackground {{ color: 0 }}
camera {{ position: [0, 0, 5], look_at: [0, 0, 0], fov: 2deg }}\nlight {{ position: [6, 0, 8], radius: 0.05 }}
{WALL}\n{pane}\n{veil}"
        );
        picture(&text).pixels().map(|pixel| pixel.x).sum::<f32>()
    };
    for place in ["[0.75, 0, 1]", "[2.25, 0, 3]"] {
        let share = total(&card(place, "matte { color: 0, opacity: 0.5 }")) / total("");
        assert!((share - 0.5).abs() < 0.015, "{place}: {share}");
    }
}

#[test]
fn a_leaf_shares_its_light_between_its_sides() {
    let leaf = card("[0, 0, 0]", "matte { color: [1, 0.5, 0], translucency: 0.25 }");
    for method in METHODS {
        assert_near(shown(method, 1, &format!("{leaf}\n{SUN}")), [0.6, 0.3, 0.0], 1e-3);
        assert_near(shown(method, 1, &format!("{leaf}\nsun {{ direction: [-3, 0, 4] }}")), [0.2, 0.1, 0.0], 1e-3);
    }
}

#[test]
fn a_mix_is_the_blend_of_its_materials_pictures() {
    let layers = [
        "plastic { color: red }",
        "metal { roughness: 0.6 }",
        "emissive { color: [0, 1, 0], intensity: 1, opacity: 0.5 }",
    ];
    for method in METHODS {
        let of =
            |material: &str| glam::Vec3::from(shown(method, 2, &format!("{SUN}\n{}", card("[0, 0, 0]", material))));
        let [first, second, third] = layers;
        let mixed = of(&format!("mix(mix({first}, {second}, 0.25), {third}, |hit| 0.4 + hit.position.x)"));
        assert_near(mixed.into(), of(first).lerp(of(second), 0.25).lerp(of(third), 0.4).into(), 0.015);
    }
}
