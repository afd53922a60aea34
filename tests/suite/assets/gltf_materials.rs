//! A glTF file's textures and materials.

use super::file::{Gltf, MODEL};
use super::{BLUE, DECODED_HALF, GREEN, RED, WHITE, color, encoded, png, seen};
use crate::energy::sampled_albedo;
use crate::light::{assert_follows_its_density, bsdf_in, facing};
use crate::support::{Folder, assert_near};
use serde_json::{Value, json};

const CORE: &str = "pbrMetallicRoughness";
const NEAREST: u32 = 9728;

fn quartered(mut sampler: Value) -> Gltf {
    let mut gltf = Gltf::square();
    sampler["magFilter"] = NEAREST.into();
    gltf.material()[CORE]["baseColorTexture"] = gltf.texture(&png(2, &[RED, GREEN, BLUE, WHITE]), sampler);
    gltf
}

/// By rows from the top.
#[track_caller]
fn assert_quarters(gltf: &Gltf, wanted: [[u8; 4]; 4]) {
    let folder = gltf.folder();
    for (place, wanted) in [[-0.3, 0.4], [0.3, 0.4], [-0.3, -0.4], [0.3, -0.4]].into_iter().zip(wanted) {
        assert_near(seen(&folder, "albedo", place, MODEL), color(wanted), 1e-3);
    }
}

#[test]
fn a_texture_goes_by_its_set_of_uv_its_transform_and_its_sampler() {
    assert_quarters(&quartered(json!({})), [RED, GREEN, BLUE, WHITE]);
    let (clamped, mirrored) = (json!({ "wrapS": 33071 }), json!({ "wrapT": 33648 }));
    for (sampler, transform, wanted) in [
        (json!({}), json!({ "offset": [0.5, 0] }), [GREEN, RED, WHITE, BLUE]),
        (json!({}), json!({ "scale": [1, 0.5] }), [RED, GREEN, RED, GREEN]),
        (json!({}), json!({ "rotation": std::f64::consts::FRAC_PI_2 }), [BLUE, RED, WHITE, GREEN]),
        (clamped, json!({ "offset": [1, 1] }), [GREEN, GREEN, WHITE, WHITE]),
        (mirrored, json!({ "offset": [1, 1] }), [BLUE, WHITE, RED, GREEN]),
        (json!({}), json!({ "texCoord": 3 }), [WHITE, BLUE, GREEN, RED]),
    ] {
        let mut gltf = quartered(sampler);
        gltf.attribute("TEXCOORD_3", &[[255u8, 0], [0, 0], [0, 255], [255, 255]])["normalized"] = true.into();
        gltf.material()[CORE]["baseColorTexture"]["extensions"]["KHR_texture_transform"] = transform;
        assert_quarters(&gltf, wanted);
    }
}

#[test]
fn a_texture_may_be_webp() {
    let mut gltf = Gltf::square();
    let webp = encoded(image::RgbaImage::from_pixel(1, 1, GREEN.into()), image::ImageFormat::WebP);
    gltf.material()[CORE]["baseColorTexture"] = gltf.texture(&webp, json!({}));
    gltf.json["textures"][0] = json!({ "extensions": { "EXT_texture_webp": { "source": 0 } } });
    gltf.json["extensionsRequired"] = json!(["EXT_texture_webp"]);
    assert_quarters(&gltf, [GREEN; 4]);
}

#[test]
fn the_factor_the_texture_and_the_vertices_multiply_and_the_mode_says_what_alpha_does() {
    for (mode, cutoff, opacity) in [("OPAQUE", 0.5, 1.0), ("BLEND", 0.5, 0.2), ("MASK", 0.19, 1.0), ("MASK", 0.21, 0.0)]
    {
        let mut gltf = Gltf::square();
        gltf.attribute("COLOR_0", &[[1f32, 1.0, 0.25, 0.5]; 4]);
        let texture = gltf.texture(&png(1, &[[128, 255, 255, 204]]), json!({}));
        let core = json!({ "baseColorTexture": texture, "baseColorFactor": [1, 0.5, 1, 0.5] });
        *gltf.material() = json!({ CORE: core, "alphaMode": mode, "alphaCutoff": cutoff });
        let wanted = [DECODED_HALF, 0.5, 0.25].map(|channel| channel * opacity);
        assert_near(seen(&gltf.folder(), "albedo", [0.1, 0.2], MODEL), wanted, 1e-3);
    }
}

/// Under a sun at a slant, and before a wall that glows.
fn lit(folder: &Folder, shape: &str) -> [f32; 3] {
    let stage = "sun { direction: [-0.5, -0.2, -1] }\nplane { point: [0, 0, -1], normal: [0, 0, 1], material: unlit { color: 0.1 } }";
    seen(folder, "whitted", [0.1, 0.2], &format!("{stage}\n{shape}"))
}

#[test]
fn each_extension_gives_the_material_that_a_script_would_write() {
    let mut gltf = Gltf::square();
    let map = gltf.texture(&png(1, &[[51, 102, 153, 204]]), json!({}));
    let dielectric = json!({ "metallicFactor": 0, "roughnessFactor": 0.6 });
    let with = |name: &str, fields: Value| json!({ CORE: dielectric, "extensions": { format!("KHR_materials_{name}"): fields } });
    let coat = json!({ "clearcoatFactor": 1, "clearcoatTexture": map, "clearcoatRoughnessFactor": 1, "clearcoatRoughnessTexture": map });
    let sheen = json!({ "sheenColorFactor": [1, 0.5, 0], "sheenRoughnessFactor": 1, "sheenRoughnessTexture": map });
    let mut glowing = with("emissive_strength", json!({ "emissiveStrength": 3 }));
    glowing["emissiveFactor"] = json!([1, 0.5, 0]);
    let glossy =
        json!({ "diffuseFactor": [1, 0.5, 0, 1], "specularFactor": [0.04, 0.04, 0.04], "glossinessFactor": 0.3 });
    let cases = [
        (json!({ CORE: dielectric }), ""),
        (json!({}), "metallic: 1, roughness: 1"),
        (json!({ CORE: { "metallicRoughnessTexture": map } }), "metallic: 0.6, roughness: 0.4"),
        (with("ior", json!({ "ior": 2.2 })), "ior: 2.2"),
        (with("specular", json!({ "specularTexture": map, "specularFactor": 0.5 })), "specular: 0.4"),
        (with("clearcoat", coat), "coat: 0.2, coat_roughness: 0.4"),
        (with("sheen", sheen), "sheen: [1, 0.5, 0], sheen_roughness: 0.8"),
        (
            with("anisotropy", json!({ "anisotropyStrength": 0.9, "anisotropyRotation": 1 })),
            "anisotropy: 0.9, anisotropy_angle: 1rad",
        ),
        (glowing, "emission: [3, 1.5, 0]"),
        (with("pbrSpecularGlossiness", glossy), "color: [1, 0.5, 0], roughness: 0.7"),
    ];
    let mut earlier = Vec::new();
    for (material, fields) in cases {
        *gltf.material() = material;
        let folder = gltf.folder();
        let written = format!(
            "let plain = pbr {{ color: 1, roughness: 0.6 }}
quad {{ corners: [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], material: pbr {{ ..plain, {fields} }} }}"
        );
        let got = lit(&folder, MODEL);
        assert_near(got, lit(&folder, &written), 1e-4);
        assert!(!earlier.contains(&got), "{fields} changes nothing");
        earlier.push(got);
    }
    *gltf.material() = with("unlit", json!({}));
    assert_eq!(lit(&gltf.folder(), MODEL), [1.0; 3]);
}

#[test]
fn glass_with_no_volume_is_a_thin_wall_that_keeps_all_light() {
    let mut gltf = Gltf::square();
    gltf.material()["extensions"] = json!({ "KHR_materials_transmission": { "transmissionFactor": 1 } });
    gltf.material()[CORE]["roughnessFactor"] = 0.6.into();
    let frosted = bsdf_in(&gltf.folder().scene().world);
    assert_follows_its_density("a thin wall", &frosted);
    assert!((sampled_albedo(&frosted, &facing(0.4, 1.0)) - 1.0).abs() < 0.02);

    // A ray that was bent at this slant would miss the ball.
    gltf.material()[CORE]["roughnessFactor"] = 0.into();
    let scene = format!(
        "{MODEL}.rotate_y(30deg)\nsphere {{ center: [0, 0.1, -9], radius: 0.1, material: unlit {{ color: 1 }} }}"
    );
    assert_near(seen(&gltf.folder(), "whitted", [0.0, 0.1], &scene), [1.0 - 0.0415; 3], 1e-3);
}

#[test]
fn a_volume_absorbs_by_the_models_own_units() {
    let mut gltf = Gltf::square();
    let cube: Vec<_> =
        (0..8u8).map(|corner| [1, 2, 4].map(|bit| if corner & bit == 0 { -1f32 } else { 1.0 })).collect();
    *gltf.primitive() = json!({ "material": 0, "mode": 5 });
    gltf.attribute("POSITION", &cube);
    gltf.primitive()["indices"] =
        gltf.accessor(&[6u8, 7, 4, 5, 1, 7, 3, 6, 2, 4, 0, 1, 2, 3].map(|index| [index])).into();
    let extensions = json!({
        "KHR_materials_ior": { "ior": 1 },
        "KHR_materials_transmission": { "transmissionFactor": 1 },
        "KHR_materials_volume": { "thicknessFactor": 1, "attenuationDistance": 1, "attenuationColor": [1, 0.5, 0.1] },
    });
    *gltf.material() = json!({ CORE: { "metallicFactor": 0, "roughnessFactor": 0 }, "extensions": extensions });
    for scale in [1, 3] {
        let scene = format!("background {{ color: 1 }}\n{MODEL}.scale({scale})");
        assert_near(seen(&gltf.folder(), "whitted", [0.1, 0.2], &scene), [1.0, 0.25, 0.01], 2e-3);
    }
}

#[test]
fn a_normal_map_goes_by_the_files_tangents_or_else_by_its_uv() {
    let mut gltf = Gltf::square();
    gltf.attribute("NORMAL", &[[0f32, 0.0, 1.0]; 4]);
    gltf.material()["normalTexture"] = gltf.texture(&png(1, &[[204, 153, 255, 255]]), json!({}));
    let assert_leans = |gltf: &Gltf, [x, y]: [f32; 2]| {
        let normal = glam::vec3(x, y, 1.0).normalize();
        assert_near(seen(&gltf.folder(), "normals", [0.1, 0.2], MODEL), (normal * 0.5 + 0.5).into(), 2e-3);
    };
    assert_leans(&gltf, [0.6, 0.2]);
    gltf.attribute("TEXCOORD_0", &[[1f32, 1.0], [0.0, 1.0], [0.0, 0.0], [1.0, 0.0]]);
    assert_leans(&gltf, [-0.6, 0.2]);
    gltf.attribute("TANGENT", &[[0f32, 1.0, 0.0, 1.0]; 4]);
    assert_leans(&gltf, [-0.2, 0.6]);
    gltf.material()["normalTexture"]["scale"] = 0.5.into();
    assert_leans(&gltf, [-0.1, 0.3]);
}

/// Half of the form factor of a square of side 2, from 1 below its centre.
const HALF_SQUARE: f32 = 0.277;

/// A white floor at that place.
fn lit_by(gltf: &Gltf, method: &str) -> [f32; 3] {
    let text = format!(
        "image {{ width: 1, height: 1 }}\nrender {{ method: \"{method}\", samples: 4096, depth: 1, ambient: 0 }}
background {{ color: 0 }}\ncamera {{ position: [0, 0, 0.5], look_at: [0, 0, 0], fov: 0.001deg }}
plane {{ normal: [0, 0, 1], color: 1 }}\n{MODEL}.translate([0, 0, 1])"
    );
    gltf.folder().write("scene.rts", text).scene().shot().render().pixel(0, 0).truncate().into()
}

#[test]
fn a_models_lamp_lights_as_any_other() {
    let mut gltf = Gltf::square();
    gltf.material()["emissiveFactor"] = json!([1, 1, 1]);
    gltf.material()["emissiveTexture"] = gltf.texture(&png(2, &[RED, GREEN]), json!({ "magFilter": NEAREST }));
    for method in ["whitted", "path"] {
        assert_near(lit_by(&gltf, method), [HALF_SQUARE, HALF_SQUARE, 0.0], 0.01);
    }
}

#[test]
fn a_lamp_that_is_mostly_black_gives_the_light_of_the_rest() {
    let marks: Vec<_> = (0..64).map(|column| if column < 32 { WHITE } else { [0, 0, 0, 255] }).collect();
    for (method, strength) in [("whitted", 1.0), ("path", 1.0), ("path", 50.0)] {
        let mut gltf = Gltf::square();
        // One triangle has only white and the other only black.
        let corners = [[-1f32, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0]];
        *gltf.primitive() = json!({ "material": 0 });
        gltf.attribute("POSITION", &[corners, corners.map(|corner| corner.map(|it| -it))].concat());
        gltf.attribute("TEXCOORD_0", &[[[0.25f32, 0.5]; 3], [[0.75, 0.5]; 3]].concat());
        gltf.material()["emissiveTexture"] = gltf.texture(&png(64, &marks), json!({}));
        gltf.material()["emissiveFactor"] = json!([1, 1, 1]);
        gltf.material()["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"] = strength.into();
        assert_near(lit_by(&gltf, method).map(|level| level / strength), [HALF_SQUARE; 3], 0.01);
    }
}

#[test]
fn a_scene_replaces_materials_by_name() {
    let mut gltf = Gltf::square();
    gltf.material()["name"] = "Steel.001".into();
    let scene = "mesh { file: \"a.glb\", materials: record { \"Steel.001\": matte { color: [0.1, 0.2, 0.3] } } }";
    assert_near(seen(&gltf.folder(), "albedo", [0.1, 0.2], scene), [0.1, 0.2, 0.3], 1e-5);
}
