//! Pictures against closed forms.

use crate::support::{assert_near, picture, pixel, scene};

const WALL: &str = "corners: [[-9, -9, 0], [9, -9, 0], [9, 9, 0], [-9, 9, 0]]";

#[test]
fn phong_follows_its_formula() {
    let got = pixel(&format!(
        "quad {{ {WALL}, material: phong {{ ambient: [0.1, 0, 0], diffuse: [0, 0.5, 0], specular: [0, 0, 1], shininess: 3 }} }}
         light {{ position: [3, 0, 4], intensity: 50, falloff: true }}"
    ));
    assert_near(got, [0.1, 2.0 * 0.5 * 0.8, 2.0 * 0.8f32.powi(3)], 1e-4);
}

#[test]
fn fields_that_share_a_pattern_keep_their_own_values() {
    let shown = |ambient: &str, diffuse: &str, specular: &str| {
        pixel(&format!(
            "fn paint(hit) {{ [0.5, 0.25, -1] * (1 + hit.position.z) }}
             let wood = phong {{ ambient: |hit| {ambient}, diffuse: |hit| {diffuse}, specular: |hit| {specular} }}
             quad {{ {WALL}, material: wood }}
             sun {{ direction: [0, 0, -1] }}"
        ))
    };
    assert_near(shown("0.1 * paint(hit)", "0.6 * paint(hit)", "paint(hit)"), [0.85, 0.425, 0.0], 1e-4);
    assert_near(shown("paint(hit)", "-2 * paint(hit)", "0"), [0.5, 0.25, 2.0], 1e-4);
    assert_near(shown("[1, 0, 1] * paint(hit)", "paint(hit)", "0.5 * paint(hit)"), [1.25, 0.375, 0.0], 1e-4);
    assert_near(shown("paint(hit)", "paint(hit) + 0.5", "2 * paint(hit)"), [2.5, 1.5, 0.0], 1e-4);
}

#[test]
fn a_lamp_whose_glow_follows_from_its_colour_gives_the_same_light() {
    let lit = |emission: &str| {
        let text = format!(
            "image {{ width: 24, height: 16 }}\nrender {{ method: \"path\", samples: 16 }}\nplane {{}}
             fn paint(hit) {{ 0.5 + 0.4 * sin(5 * hit.position) }}
             sphere {{ center: [0, 1, 0], material: pbr {{ color: paint, emission: |hit| {emission} }} }}"
        );
        picture(&text).pixels().collect::<Vec<_>>()
    };
    // Nothing shows that the second is a multiple.
    for (got, wanted) in lit("3 * paint(hit)").into_iter().zip(lit("abs(3 * paint(hit))")) {
        assert_near(got.truncate().to_array(), wanted.truncate().to_array(), 1e-4);
    }
}

#[test]
fn a_shadow_shows_only_the_ambient_light() {
    let lit = format!("quad {{ {WALL}, color: 0.5 }}\nbackground {{ color: 0.4 }}\nsun {{ direction: [-3, 0, -4] }}");
    assert_near(pixel(&lit), [0.5 * (0.8 + 0.1); 3], 1e-5);
    assert_near(pixel(&format!("{lit}\nsphere {{ center: [3, 0, 4] }}")), [0.5 * 0.1; 3], 1e-5);
}

#[test]
fn glass_passes_what_fresnel_leaves() {
    let glass = "background { color: 1 }\nsphere { material: phong { diffuse: 0, refract: 1 } }";
    assert_near(pixel(glass), [0.96 * 0.96; 3], 1e-5);
    assert_near(pixel(&glass.replace("refract: 1", "refract: 1, reflect: 1")), [1.0; 3], 1e-4);
    assert_near(pixel(&format!("{glass}\nrender {{ depth: 1 }}")), [0.96; 3], 1e-5);
}

#[test]
fn normals_and_depth_are_data() {
    assert_near(pixel("render { method: \"depth\" }\nsphere {}.scale([1, 1, 2])"), [3.0; 3], 1e-5);
    assert_near(pixel("render { method: \"normals\" }\nsphere { center: [0.6, 0, 0] }"), [0.2, 0.5, 0.9], 1e-4);
    assert_near(
        pixel(&format!("render {{ method: \"normals\" }}\nquad {{ {WALL} }}.scale([-1, 1, 1])")),
        [0.5, 0.5, 1.0],
        1e-5,
    );
}

#[test]
fn edges_are_smoothed_by_default() {
    let half = "background { color: 0 }\nquad { corners: [[0, -1, 0], [1, -1, 0], [1, 1, 0], [0, 1, 0]], material: unlit { color: 1 } }";
    assert_near(pixel(half), [0.5; 3], 1e-5);
}

#[test]
fn the_camera_frames_the_subject_and_not_the_floor() {
    let ball = "image { width: 30, height: 60 }\nsphere { center: [500, 3, 0], radius: 3, color: red }\n";
    let alone = scene(ball).camera;
    for floor in [
        "plane {}",
        "sphere { center: [500, -1000, 0], radius: 1000 }",
        "quad { corners: [[0, 0, 900], [900, 0, 900], [900, 0, -900], [0, 0, -900]] }",
    ] {
        assert_eq!(scene(&format!("{ball}{floor}")).camera, alone, "{floor}");
    }
    let pixels = picture(ball).pixels().collect::<Vec<_>>();
    assert!(pixels.chunks(30).all(|row| row[0].w == 0.0 && row[29].w == 0.0));
    assert!(pixels.iter().filter(|pixel| pixel.x > 0.5).count() > 100);
}

#[test]
fn default_antialiasing_gives_calm_pixels_one_ray_and_finds_every_speck() {
    let rays = |text: &str| {
        let scene = scene(text);
        let progress = rts::tracer::integrator::Progress::default();
        scene.shot().expose(&mut rts::tracer::film::Film::new(128, 128), 16, &progress, None);
        progress.rays.into_inner() as f64 / (128.0 * 128.0)
    };
    let view = "image { width: 128, height: 128 }\nbackground { color: 0 }
camera { position: [0, 0, 5], look_at: [0, 0, 0], projection: \"orthographic\", height: 2 }\n";
    assert!(rays(&format!("{view}sphere {{ radius: 0.5, material: unlit {{ color: 1 }} }}")) < 2.0);

    // Each speck covers a quarter of a pixel, and they lie too far apart for one to lead to the next.
    let specks = "for i in 0..100 {
    let center = [i % 10, floor(i / 10), 0] * 0.19 - 0.9 + random(0, [0.02, 0.02, 0])
    sphere { center: center, radius: sqrt(0.25 / pi) / 64, material: unlit { color: 1 } }
}";
    let light: f32 = picture(&format!("{view}{specks}")).pixels().map(|pixel| pixel.x).sum();
    assert!((light / 25.0 - 1.0).abs() < 0.08, "{light}");
}

#[test]
fn default_antialiasing_keeps_dust_that_is_no_shape_of_its_own() {
    let view = "image { width: 96, height: 96 }
camera { position: [0, 0, 8], look_at: [0, 0, 0] }\n";
    for dust in [
        "background { color: 0 }
let spots = [random([-2, -2, 0], [2, 2, 0]) for i in 0..300]
mesh {
    vertices: [spots[floor(i / 3)] + [[0, 0, 0], [0.06, 0, 0], [0, 0.06, 0]][i % 3] for i in 0..900]
    faces: [3 * i + [0, 1, 2] for i in 0..300]
    material: unlit { color: 1 }
}",
        "background { color: 0 }
sdf { distance: |p| max(length([..(p.xy % 0.31 - 0.155), p.z]) - 0.025, length(p) - 2), material: unlit { color: 1 } }",
        "background { color: |d| if hash(floor(d * 170)) > 0.98 { 1 } else { 0 } }\nsphere { radius: 0.1, color: 0 }",
    ] {
        let light = |more: &str| picture(&format!("{view}{dust}\n{more}")).pixels().map(|pixel| pixel.x).sum::<f32>();
        let share = light("") / light("render { samples: 64 }");
        assert!((share - 1.0).abs() < 0.15, "{dust}: {share}");
    }
}

#[test]
fn default_antialiasing_is_as_good_as_sixteen_rays_and_keeps_thin_things() {
    let text =
        "image { width: 96, height: 64 }\ncamera { position: [0, 0, 5], look_at: [0, 0, 0] }\nbackground { color: 0 }
        sphere { center: [1.3, 0, 0] }
        quad { corners: [[-2, -2, 0], [-1.99, -2, 0], [-0.99, 2, 0], [-1, 2, 0]], material: unlit { color: 1 } }\n";
    let [default, truth] =
        ["", "render { samples: 256 }"].map(|more| picture(&format!("{text}{more}")).pixels().collect::<Vec<_>>());
    let line = |pixels: &[glam::Vec4]| pixels.chunks(96).flat_map(|row| &row[..40]).map(|pixel| pixel.x).sum::<f32>();
    assert!((line(&default) / line(&truth) - 1.0).abs() < 0.15);
    assert!(default.iter().zip(&truth).map(|(a, b)| (a.x - b.x).abs()).sum::<f32>() / (truth.len() as f32) < 0.002);
}
