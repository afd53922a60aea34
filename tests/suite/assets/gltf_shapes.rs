//! Where a glTF file's triangles stand, against what its specification gives by hand.

use super::file::{Gltf, MODEL};
use super::seen;
use crate::support::{Folder, assert_near};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use std::f32::consts::FRAC_1_SQRT_2;

const QUARTER_TURN: [f32; 4] = [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2];

/// `wanted` is the lower left corner of its box, and then the upper right.
#[track_caller]
fn assert_spans(folder: &Folder, fields: &str, wanted: [f32; 4]) {
    let text = format!(
        "let model = mesh {{ {fields} }}\nlet [low, high] = bounds(model)\nmodel
assert(length([..low.xy, ..high.xy] - {wanted:?}) < 0.01)"
    );
    folder.write("scene.rts", text).scene();
}

#[track_caller]
fn assert_model_spans(gltf: &Gltf, fields: &str, wanted: [f32; 4]) {
    assert_spans(&gltf.folder(), &format!("file: \"a.glb\", {fields}"), wanted);
}

/// Whether each place is covered.
fn covers<const N: usize>(gltf: &Gltf, places: [[f64; 2]; N]) -> [bool; N] {
    let folder = gltf.folder();
    let scene = format!("{MODEL}\nplane {{ point: [0, 0, -1], normal: [0, 0, 1], color: 0 }}");
    places.map(|place| seen(&folder, "albedo", place, &scene)[0] > 0.5)
}

#[test]
fn a_file_reads_alike_however_it_is_packed_and_saved() {
    let gltf = Gltf::square();
    let embedded = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&gltf.buffer));
    let files = [
        ("a.GLB", gltf.glb()),
        ("padded.glb", [gltf.glb(), vec![0; 5]].concat()),
        ("misnamed.gltf", gltf.glb()),
        ("embedded.gltf", gltf.text(Some(&embedded)).into()),
        ("escaped.gltf", gltf.text(Some("data/b%C3%A4r%20one.bin")).into()),
        ("windows.gltf", format!("\u{feff}{}\r\n", gltf.text(Some("Data\\BÄR one.BIN")).replace(',', ",\r\n")).into()),
        ("absolute.gltf", gltf.text(Some("file:///C:/Users/ana/data/bär one.bin")).into()),
    ];
    let folder = Folder::with("");
    folder.write("data/bär one.bin", &gltf.buffer);
    for (name, bytes) in files {
        assert_spans(folder.write(name, bytes), &format!("file: \"{name}\""), [-1.0, -1.0, 1.0, 1.0]);
    }
}

fn family() -> Gltf {
    let mut gltf = Gltf::square();
    gltf.json["nodes"] = json!([
        { "name": "Body", "translation": [10, 0, 0], "rotation": QUARTER_TURN, "children": [1, 2] },
        { "name": "Head", "mesh": 0, "translation": [5, 0, 0], "scale": [2, 3, 1] },
        { "name": "Tail", "mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -4, 0, 0, 1] },
        { "name": "Spare", "mesh": 0 },
    ]);
    gltf.json["scenes"] = json!([{ "nodes": [3] }, { "nodes": [0] }]);
    gltf.json["scene"] = 1.into();
    gltf
}

#[test]
fn the_default_scene_is_placed_through_its_hierarchy_and_a_part_stays_where_it_stands() {
    assert_model_spans(&family(), "", [7.0, -5.0, 13.0, 7.0]);
    assert_model_spans(&family(), "part: \"Body\"", [7.0, -5.0, 13.0, 7.0]);
    assert_model_spans(&family(), "part: \"Head\"", [7.0, 3.0, 13.0, 7.0]);
    assert_model_spans(&family(), "part: \"Tail\"", [9.0, -5.0, 11.0, -3.0]);
}

#[test]
fn few_instances_and_many_stand_alike() {
    for count in [3u16, 3000] {
        let mut gltf = Gltf::square();
        let places: Vec<_> = (0..count).map(|step| [4.0 * f32::from(step), 0.0, 0.0]).collect();
        let attributes = json!({
            "TRANSLATION": gltf.accessor(&places),
            "ROTATION": gltf.accessor(&vec![QUARTER_TURN; places.len()]),
            "SCALE": gltf.accessor(&vec![[3f32, 1.0, 1.0]; places.len()]),
        });
        gltf.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = attributes;
        gltf.json["nodes"][0]["translation"] = json!([0, 10, 0]);
        assert_eq!(covers(&gltf, [[8.5, 12.5], [6.0, 10.0]]), [true, false]);
    }
}

#[test]
fn strips_and_fans_make_their_triangles() {
    let [left, right, top, bottom] = [[-0.8, 0.1], [0.8, 0.1], [0.1, 0.8], [0.1, -0.8]];
    for (mode, wanted) in [(5, [false, true, true, true]), (6, [true; 4])] {
        let mut gltf = Gltf::square();
        *gltf.primitive() = json!({ "attributes": { "POSITION": 0 }, "mode": mode });
        assert_eq!(covers(&gltf, [left, right, top, bottom]), wanted);
    }
}

#[test]
fn accessors_may_be_quantised_interleaved_or_sparse() {
    let mut gltf = Gltf::square();
    let corners = [[-32767i16, 0, 0, 7], [32767, 0, 0, 7], [32767, 16384, 0, 7], [-32768, 16384, 0, 7]];
    let accessor = gltf.attribute("POSITION", &corners);
    (accessor["normalized"], accessor["type"]) = (true.into(), "VEC3".into());
    let view = accessor["bufferView"].as_u64().unwrap() as usize;
    gltf.json["bufferViews"][view]["byteStride"] = 8.into();
    assert_model_spans(&gltf, "", [-1.0, 0.0, 1.0, 0.5]);

    let mut gltf = Gltf::square();
    let (indices, values) = (gltf.view(&[1, 2]), gltf.view(bytemuck::cast_slice(&[0.5f32, 0.0, 0.0, 0.0, 5.0, 0.0])));
    gltf.json["accessors"][0]["sparse"] = json!({
        "count": 2, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values },
    });
    assert_model_spans(&gltf, "", [-1.0, -1.0, 0.5, 5.0]);
}

/// `gltfpack -cc -vpf` made the file from a grid of 5 by 5 squares, whose normals are all [0.6, 0, 0.8].
#[test]
fn a_mesh_may_be_compressed_by_meshoptimizer() {
    let folder = Folder::with("");
    assert_spans(folder.write("a.glb", include_bytes!("packed.glb")), "file: \"a.glb\"", [-1.0, -1.0, 4.0, 5.0]);
    for place in [[-0.9, -0.8], [1.5, 2.1], [3.9, 4.8], [-0.7, 4.1]] {
        assert_near(seen(&folder, "normals", place, MODEL), [0.8, 0.5, 0.9], 0.01);
    }
}

#[test]
fn an_animation_poses_it_between_its_keys_and_stands_still_outside_them() {
    let [zero, far] = [[0.0; 3], [8.0, 0.0, 0.0]];
    // The spline leaves at 4 a second, for 2 s: at a quarter of the way it has 9/64 of that and 10/64 of its end.
    let spline = [zero, zero, [4.0, 0.0, 0.0], zero, far, zero];
    for (interpolation, values, time, x) in [
        ("LINEAR", &[zero, far][..], 1.5, 2.0),
        ("LINEAR", &[zero, far], 0.0, 0.0),
        ("LINEAR", &[zero, far], 9.0, 8.0),
        ("STEP", &[zero, far], 2.9, 0.0),
        ("STEP", &[zero, far], 3.0, 8.0),
        ("CUBICSPLINE", &spline, 1.5, 8.0 * 9.0 / 64.0 + 8.0 * 10.0 / 64.0),
    ] {
        let mut gltf = Gltf::square();
        gltf.animate(0, "translation", interpolation, values);
        assert_model_spans(&gltf, &format!("animation: \"Walk\", time: {time}"), [x - 1.0, -1.0, x + 1.0, 1.0]);
    }
}

#[test]
fn morph_targets_go_by_the_meshs_weights_the_nodes_or_the_animations() {
    let mut gltf = Gltf::square();
    let targets = [[2f32, 0.0, 0.0], [0.0, 4.0, 0.0]].map(|shift| json!({ "POSITION": gltf.accessor(&[shift; 4]) }));
    gltf.primitive()["targets"] = json!(targets);
    gltf.json["meshes"][0]["weights"] = json!([0.5, 0]);
    assert_model_spans(&gltf, "", [0.0, -1.0, 2.0, 1.0]);
    gltf.json["nodes"][0]["weights"] = json!([0, 0.25]);
    assert_model_spans(&gltf, "", [-1.0, 0.0, 1.0, 2.0]);
    gltf.animate(0, "weights", "LINEAR", &[[0.0], [0.0], [2.0], [1.0]]);
    assert_model_spans(&gltf, "animation: \"Walk\", time: 2", [1.0, 1.0, 3.0, 3.0]);
}

#[test]
fn a_skin_follows_its_joints_and_not_its_node() {
    let mut gltf = Gltf::square();
    gltf.attribute("JOINTS_0", &[[0u8, 1, 0, 0]; 4]);
    gltf.attribute(
        "WEIGHTS_0",
        &[[1f32, 0.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0]],
    );
    let unbinding = [0.0, 2.0].map(|x| glam::Mat4::from_translation(glam::vec3(x, 0.0, 0.0)).to_cols_array());
    gltf.json["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": gltf.accessor(&unbinding) }]);
    gltf.json["nodes"] = json!([{ "mesh": 0, "skin": 0, "translation": [50, 0, 0] }, { "children": [2] }, { "translation": [-2, 0, 0] }]);
    gltf.json["scenes"][0]["nodes"] = json!([0, 1]);
    assert_model_spans(&gltf, "", [-1.0, -1.0, 1.0, 1.0]);

    // [1, 1] turns round [-2, 0] to [-3, 3], and [1, -1] goes half of the way to [-1, 3].
    gltf.animate(2, "rotation", "LINEAR", &[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 0.0]]);
    assert_model_spans(&gltf, "animation: \"Walk\", time: 2", [-3.0, -1.0, 0.0, 3.0]);
}

#[test]
fn normals_follow_a_node_that_stretches_and_mirrors() {
    let mut gltf = Gltf::square();
    gltf.attribute("NORMAL", &[[0.6f32, 0.0, 0.8]; 4]);
    gltf.json["nodes"][0]["scale"] = json!([-2, 1, 1]);
    let normal = glam::vec3(-0.3, 0.0, 0.8).normalize();
    assert_near(seen(&gltf.folder(), "normals", [0.1, 0.2], MODEL), (normal * 0.5 + 0.5).into(), 1e-3);
}
