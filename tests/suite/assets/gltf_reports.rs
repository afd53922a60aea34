//! What is said of a glTF file that is wrong, or wrongly asked for.

use super::file::Gltf;
use super::{RED, png};
use crate::support::{Folder, shown};
use rts::disk::Disk;
use rts::language::eval::Options;
use serde_json::{Value, json};

#[track_caller]
fn assert_says(folder: &Folder, has_scene: bool, words: &[&str]) {
    let evaluation = folder.evaluate(&Options::default());
    let said = shown(&evaluation).split_whitespace().filter(|word| *word != "│").collect::<Vec<_>>().join(" ");
    assert!(words.iter().all(|word| said.contains(word)), "{words:?}\n{said}");
    assert_eq!(evaluation.scene.is_some(), has_scene, "{said}");
}

#[test]
fn a_damaged_file_names_its_fault() {
    let cases: [(&str, Value, &str); 9] = [
        ("/asset/version", "1.0".into(), "glTF 1.0"),
        ("/nodes/0", json!({ "mesh": 7 }), "refers to mesh 7, but has only 1"),
        ("/nodes/0", json!({ "mesh": 0, "children": [0] }), "own ancestors"),
        ("/nodes/0", json!({ "mesh": 0, "scale": "big" }), "`nodes[0].scale` is wrong"),
        ("/nodes/0", json!({ "mesh": 0, "translation": [1e30, 0, 0] }), "too large"),
        ("/nodes/0", json!({}), "no faces and no points"),
        ("/accessors/0/count", 2.into(), "vertex index 2, but only 2"),
        ("/accessors/0/count", 9_000_000.into(), "reaches past"),
        ("/bufferViews/0/byteOffset", u64::MAX.into(), "shorter than its views"),
    ];
    for (place, value, words) in cases {
        let mut gltf = Gltf::square();
        *gltf.json.pointer_mut(place).unwrap() = value;
        assert_says(&gltf.folder(), false, &[words, "scene.rts:1:14"]);
    }
    let whole = Gltf::square().glb();
    assert_says(Gltf::square().folder().write("a.glb", &whole[..whole.len() - 9]), false, &["cut short"]);
}

#[test]
fn only_a_required_extension_that_rts_lacks_is_an_error() {
    let mut gltf = Gltf::square();
    gltf.json["extensionsUsed"] = json!(["KHR_draco_mesh_compression", "ACME_glitter"]);
    gltf.json["cameras"] = json!([{ "type": "fisheye" }]);
    gltf.folder().scene();
    for (name, advice) in [("KHR_draco_mesh_compression", "gltf-transform"), ("ACME_glitter", "Blender")] {
        gltf.json["extensionsRequired"] = json!(["KHR_materials_unlit", name]);
        assert_says(&gltf.folder(), false, &[name, advice]);
    }
}

#[test]
fn a_link_leads_to_no_network_and_a_buffer_lies_within_the_models_folder() {
    let gltf = Gltf::square();
    let folder = Folder::with("mesh { file: \"m/a.gltf\" }");
    let outside = folder.write("a.bin", &gltf.buffer).path("a.bin");
    for (uri, words) in [
        ("https://example.invalid/a.bin", "network address"),
        ("\\\\server\\share\\a.bin", "network address"),
        ("../a.bin", "outside the model's folder"),
        ("%2e%2e%2fa.bin", "outside the model's folder"),
        (outside.to_str().unwrap(), "put it beside the model"),
    ] {
        assert_says(folder.write("m/a.gltf", gltf.text(Some(uri))), false, &[words]);
    }
}

#[test]
fn a_missing_texture_is_a_warning_and_a_damaged_one_an_error_and_both_are_watched() {
    let mut gltf = Gltf::square();
    gltf.material()["emissiveTexture"] = gltf.texture(&[], json!({}));
    gltf.json["images"][0] = json!({ "uri": "glow.png" });
    let (folder, picture) = (gltf.folder(), png(1, &[RED]));
    assert_says(&folder, true, &["`glow.png` cannot be read"]);
    assert_says(folder.write("glow.png", &picture[..40]), false, &["`glow.png`", "damaged"]);

    let disk = Disk::default();
    rts::language::eval::evaluate(&folder.path("scene.rts"), &disk, &Options::default());
    assert_eq!(folder.write("glow.png", picture).scene().world.lamps.emitters.all.len(), 0);
    assert_eq!(disk.changed(), [folder.path("glow.png")]);
}

#[test]
fn a_misspelt_name_is_answered_with_the_files_own() {
    let gltf = Gltf::robot();
    for (fields, words) in [
        ("part: \"Haed\"", "did you mean `\"Head\"`"),
        ("materials: record { steel: metal {} }", "did you mean `\"Steel\"`"),
        ("animation: \"Pirouette\"", "it has `\"Walk\"` (3 s)"),
        ("point_radius: 1", "the model has none"),
    ] {
        assert_says(gltf.folder().write("scene.rts", format!("mesh {{ file: \"a.glb\", {fields} }}")), false, &[words]);
    }
}

#[test]
fn a_script_reads_the_length_of_each_animation() {
    let mut gltf = Gltf::robot();
    let walk = gltf.json["animations"][0].clone();
    let (mut unnamed, mut namesake) = (walk.clone(), walk);
    let input = gltf.accessor(&[[0f32], [4.5]]);
    namesake["samplers"][0]["input"] = input.into();
    unnamed["samplers"].as_array_mut().unwrap().insert(0, namesake["samplers"][0].clone());
    unnamed["name"] = "".into();
    gltf.add("animations", unnamed);
    gltf.add("animations", namesake);
    let script = r#"let lengths = animations("a.glb")
        assert(keys(lengths) == ["Walk", "1"] && values(lengths) == [3, 4.5])
        assert(len(animations("a.obj")) == 0)
        sphere {}"#;
    gltf.folder().write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").write("scene.rts", script).scene();

    let input = gltf.accessor(&[[0.0], [f32::INFINITY]]);
    gltf.json["animations"][0]["samplers"][0]["input"] = input.into();
    assert_says(gltf.folder().write("scene.rts", "print(animations(\"a.glb\"))"), false, &["not finite"]);
}
