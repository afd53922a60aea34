//! Furnaces: what absorbs nothing vanishes in even light, however rough it is and however its normals are bent.

use crate::light::{bsdf, facing, sample};
use crate::support::{assert_near, picture, pixel};
use glam::Vec3A;
use rts::tracer::lanes::One;
use rts::tracer::materials::{AnyBsdf, Frame};
use rts::tracer::math::random::Sequence;
use std::f32::consts::{PI, TAU};

/// It keeps the default light away.
const NO_LIGHT: &str = "sun { direction: [0, -1, 0], intensity: 0 }";

/// The flux that leaves, for each unit of radiance in a direction.
fn flux(at: &Frame<One>, radiance: f32, height: f32) -> f64 {
    f64::from(if height < 0.0 { radiance / at.gain.get() } else { radiance })
}

/// What it gives back of even light, as its own samples find it.
pub fn sampled_albedo(bsdf: &AnyBsdf<One>, at: &Frame<One>) -> f64 {
    const COUNT: u32 = 10_000;
    let mut random = Sequence(2);
    let samples = (0..COUNT).map(|_| sample(bsdf, at, (random.point() * 0.499_999 + 0.5).as_vec3()));
    samples.map(|drawn| flux(at, drawn.weight.x.get(), drawn.direction.z.get())).sum::<f64>() / f64::from(COUNT)
}

/// The same as the samples of lamps find it, summed on a grid over the sphere.
fn evaluated_albedo(bsdf: &AnyBsdf<One>, at: &Frame<One>) -> f64 {
    const SIDE: u16 = 300;
    let steps = || (0..SIDE).map(|step| (f32::from(step) + 0.5) / f32::from(SIDE));
    let mut sum = 0.0;
    for (sine, cosine) in steps().map(|down| (down * PI).sin_cos()) {
        // The two sides of the plane of the view are alike.
        for (y, x) in steps().map(|round| (round * PI).sin_cos()) {
            let value = bsdf.eval(at, Vec3A::new(x * sine, y * sine, cosine).into());
            sum += flux(at, (value.diffuse + value.glossy).x.get() * sine, cosine);
        }
    }
    sum * f64::from(TAU) / f64::from(SIDE).powi(2)
}

/// White materials, each with a ratio of indices: into and out of glass, of glass in water, and of diamond.
fn lossless(roughness: f32) -> Vec<(String, f32)> {
    let opaque = [
        "metal {",
        "plastic {",
        "plastic { ior: 1.1,",
        "plastic { ior: 3,",
        "plastic { translucency: 0.4,",
        "pbr {",
        "pbr { metallic: 0.5, specular: 0.5, ior: 2,",
        "pbr { coat: 1, coat_roughness: 0.6,",
        "pbr { sheen: 1, sheen_roughness: 0.4,",
        "pbr { metallic: 1, anisotropy: 0.6,",
        "pbr { metallic: 1, anisotropy: 0.6, anisotropy_angle: 90deg,",
    ];
    let opaque = opaque.map(|start| (start, 1.0));
    let partly_clear = [1.5, 1.0 / 1.5].map(|ior_ratio| ("pbr { transmission: 0.7, metallic: 0.2,", ior_ratio));
    let clear = [1.5, 1.5 / 1.33, 2.4].into_iter().flat_map(|ior| [("glass {", ior), ("glass {", 1.0 / ior)]);
    let complete = |(start, ior_ratio)| (format!("{start} color: 1, roughness: {roughness} }}"), ior_ratio);
    opaque.into_iter().chain(clear).chain(partly_clear).map(complete).collect()
}

#[test]
fn a_white_materials_samples_keep_all_light() {
    for (material, ior_ratio) in [0.0, 0.1, 0.37, 0.7, 1.0].into_iter().flat_map(lossless) {
        let bsdf = bsdf(&material);
        for (cosine, tolerance) in [(1.0, 0.02), (0.7, 0.02), (0.3, 0.02), (0.03, 0.04)] {
            let albedo = sampled_albedo(&bsdf, &facing(cosine, ior_ratio));
            assert!((albedo - 1.0).abs() < tolerance, "{material} at {cosine} and {ior_ratio}: {albedo}");
        }
    }
}

#[test]
fn a_white_materials_values_add_up_to_all_light() {
    for (material, ior_ratio) in [0.5, 0.77, 1.0].into_iter().flat_map(lossless) {
        let bsdf = bsdf(&material);
        for cosine in [0.95, 0.6, 0.1] {
            let albedo = evaluated_albedo(&bsdf, &facing(cosine, ior_ratio));
            assert!((albedo - 1.0).abs() < 0.02, "{material} at {cosine} and {ior_ratio}: {albedo}");
        }
    }
}

#[test]
fn each_bounce_between_a_metals_facets_deepens_its_colour() {
    // Seen head on at roughness 1, this share of the light gets away at each bounce.
    let leaving = 1.0 - 2f32.ln();
    let series =
        |color: f32| (1..99).map(|bounces| color.powi(bounces) * (1.0 - leaving).powi(bounces - 1)).sum::<f32>();
    for method in ["whitted", "path"] {
        let seen = pixel(&format!(
            "render {{ method: \"{method}\", samples: 256 }}\nbackground {{ color: 1 }}\n{NO_LIGHT}
sphere {{ material: metal {{ color: [1, 0.8, 0.3], roughness: 1 }} }}"
        ));
        assert_near(seen, [1.0, 0.8, 0.3].map(|color| series(color) * leaving), 0.015);
    }
}

/// A shape in a light of 1 from all round, which fills the picture.
fn furnace(render: &str, shapes: &str) -> Vec<f32> {
    let text = format!(
        "image {{ width: 16, height: 16 }}\nrender {{ {render} }}\nbackground {{ color: 1 }}\n{NO_LIGHT}
camera {{ position: [0, 0, 5], look_at: [0, 0, 0], projection: \"orthographic\", height: 2 }}\n{shapes}"
    );
    picture(&text).pixels().map(|pixel| pixel.x).collect()
}

fn mean(levels: &[f32]) -> f32 {
    levels.iter().sum::<f32>() / levels.len() as f32
}

#[test]
fn rough_glass_vanishes_in_air_in_water_and_among_lamps() {
    let ball = "sphere { material: glass { roughness: 0.8 } }";
    let in_water = format!("box {{ size: 3, material: glass {{ ior: 1.33 }} }}\n{ball}");
    let among_lamps = format!("sphere {{ radius: 9, material: emissive {{ intensity: 1 }} }}\n{ball}");
    for (method, shapes) in [("whitted", ball), ("path", ball), ("path", &in_water), ("path", &among_lamps)] {
        let level = mean(&furnace(&format!("method: \"{method}\", samples: 64, depth: 256"), shapes));
        assert!((level - 1.0).abs() < 0.02, "{method} {shapes}: {level}");
    }
}

#[test]
fn veils_leaves_and_mixes_vanish() {
    for material in [
        "matte { color: 1, opacity: |hit| 0.5 + 0.4 * sin(9 * hit.position.x) }",
        "matte { color: 1, translucency: 0.5 }",
        "mix(pbr { color: 1, coat: 1 }, metal { color: 1, roughness: 0.5, opacity: 0.7 }, 0.4)",
        "glass { opacity: 0.5 }",
        "glass { opacity: |hit| if hit.position.z > 0.5 { 0 } else { 1 } }",
        "mix(glass {}, matte { color: 1 }, 0.4)",
    ] {
        let level =
            mean(&furnace("method: \"path\", samples: 64, depth: 256", &format!("sphere {{ material: {material} }}")));
        assert!((level - 1.0).abs() < 0.02, "{material}: {level}");
    }
}

/// An octahedron with the normals of a ball, and a ball with steep bumps.
fn bent(material: &str) -> [String; 2] {
    let vertices = "[[1, 0, 0], [0, 1, 0], [0, 0, 1], [-1, 0, 0], [0, -1, 0], [0, 0, -1]]";
    let faces = "[[x, y, z] for x in [0, 3] for y in [1, 4] for z in [2, 5]]";
    [
        format!(
            "mesh {{ vertices: {vertices}, faces: {faces}, smooth: true, material: {material} }} }}.rotate_y(25deg)"
        ),
        format!("sphere {{ material: {material}, bump: |hit| 0.1 * noise(8 * hit.position) }} }}"),
    ]
}

#[test]
fn bent_normals_lose_no_light_off_a_convex_shape_at_one_bounce() {
    let materials = [
        "matte { color: 1",
        "plastic { color: 1",
        "plastic { color: 1, roughness: 0",
        "metal { color: 1",
        "metal { color: 1, roughness: 0.5",
        "phong { diffuse: 0.5, reflect: 0.5",
        "pbr { color: 1, coat: 1",
        "pbr { color: 1, metallic: 0.5, normal_map: |hit| [0.5 + 0.4 * sin(40 * hit.uv.x), 0.7, 0.8]",
    ];
    for shape in materials.into_iter().flat_map(bent) {
        let levels = furnace("method: \"path\", samples: 256, depth: 1", &shape);
        let worst = levels.iter().map(|level| (level - 1.0).abs()).fold(0.0, f32::max);
        assert!(worst < 0.06, "{shape}: {worst}");
    }
}

#[test]
fn bent_normals_lose_no_light_in_glass() {
    let rippled = "sphere { material: glass { bump: |hit| 0.02 * noise(8 * hit.position) } }".to_owned();
    for shape in ["glass { roughness: 0", "glass { roughness: 0.4"].into_iter().flat_map(bent).chain([rippled]) {
        let level = mean(&furnace("method: \"path\", samples: 64, depth: 256", &shape));
        assert!((level - 1.0).abs() < 0.02, "{shape}: {level}");
    }
}

#[test]
fn bumps_let_no_light_through_a_wall() {
    for material in ["matte { color: 1", "metal { roughness: 0", "plastic { roughness: 0.5"] {
        let wall = format!(
            "plane {{ normal: [0, 3, 1], material: {material}, bump: |hit| 0.3 * noise(8 * hit.position) }} }}
sphere {{ center: [0, -6, -2], radius: 5, material: emissive {{}} }}\nsun {{ direction: [0, 1, -1] }}
image {{ width: 16, height: 16 }}\nbackground {{ color: 0 }}\nrender {{ method: \"path\", samples: 16 }}
camera {{ position: [0, 0, 5], look_at: [0, 0, 0], fov: 10deg }}"
        );
        assert!(picture(&wall).pixels().all(|pixel| pixel.x == 0.0), "{material}");
    }
}
