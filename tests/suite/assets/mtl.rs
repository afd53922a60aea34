//! MTL files as exporters write them, and the objects of an OBJ file.

use super::{png, seen};
use crate::support::{Folder, assert_near};

const SQUARE: &str = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";
const MODEL: &str = "mesh { file: \"a.obj\" }";

fn painted(library: &str) -> Folder {
    let folder = Folder::with("");
    folder.write("a.obj", format!("mtllib a.mtl\n{SQUARE}usemtl paint\nf 1/1 2/2 3/3 4/4\n")).write("a.mtl", library);
    folder.write("veil.png", png(1, &[[255, 255, 255, 51]])).write("grey.png", png(1, &[[102, 102, 102, 255]]));
    folder
}

#[test]
fn each_way_of_writing_transparency_gives_an_opacity() {
    for (entry, opacity) in [
        ("d 0.3", 0.3),
        ("Tr 0.3", 0.7),
        ("d 1\nTr 1", 1.0),
        ("Tr 1", 1.0),
        ("illum 4\nTf 0.6 0.6 0.6", 0.6),
        ("illum 2\nTf 0.6 0.6 0.6", 1.0),
        ("map_d grey.png", 0.4),
        ("map_d veil.png", 0.2),
        ("map_Kd veil.png", 0.2),
        ("map_Kd veil.png\nmap_d veil.png\nd 0.5", 0.1),
    ] {
        let folder = painted(&format!("newmtl paint\nKd 1 1 1\n{entry}"));
        assert_near(seen(&folder, "albedo", [0.1, 0.2], MODEL), [opacity; 3], 1e-3);
    }
}

#[test]
fn glass_lamps_mirrors_and_metals_are_those_that_a_script_would_write() {
    const BLENDER: &str = "# Blender 4.2.0 MTL File: 'a.blend'\n";
    let stage = "sun { direction: [-0.3, -0.2, -1] }\nbackground { color: |d| [0.3, 0.5 + 0.4 * d.z, 0.2] }";
    for (header, entry, material) in [
        ("", "illum 7\nNi 2\nKd 0 0 0\nTf 1 0.9 0.8", "glass { ior: 2, color: [1, 0.9, 0.8] }"),
        ("", "Kd 0 0 0\nKe 5 4 3", "emissive { color: [5, 4, 3], intensity: 1 }"),
        ("", "illum 3\nKd 0 0 0\nKs 0.9 0.9 0.9\nNs 0", "phong { diffuse: 0, reflect: 0.9 }"),
        (
            "",
            "Kd 1 0.5 0\nPm 0.7\nmap_Pr grey.png\nPc 0.5\nPcr 0.3",
            "pbr { color: [1, 0.5, 0], metallic: 0.7, roughness: 0.4, coat: 0.5, coat_roughness: 0.3 }",
        ),
        (
            BLENDER,
            "Ns 250\nKa 1 1 1\nKd 1 0.5 0\nKs 0.5 0.5 0.5\nKe 0 0 0\nNi 1.5\nd 1\nillum 3",
            "pbr { color: [1, 0.5, 0], metallic: 1 }",
        ),
    ] {
        let folder = painted(&format!("{header}newmtl paint\n{entry}"));
        let shown = |shape: &str| seen(&folder, "whitted", [0.1, 0.2], &format!("{stage}\n{shape}"));
        let (got, plain) = (shown(MODEL), shown("mesh { file: \"a.obj\", color: 0.8 }"));
        assert_near(got, shown(&format!("mesh {{ file: \"a.obj\", material: {material} }}")), 1e-4);
        assert_ne!(got, plain);
    }
}

#[test]
fn a_bump_map_is_told_from_a_normal_map_by_its_picture() {
    let ramp: Vec<[u8; 4]> = (0..=255).map(|level| [level, level, level, 255]).collect();
    // The ramp rises by 20 times 1/200 of its width.
    for (entry, [x, y]) in
        [("map_Bump blue.png", [0.6, 0.2]), ("norm blue.png", [0.6, 0.2]), ("bump -bm 20 ramp.png", [-0.1, 0.0])]
    {
        let folder = painted(&format!("newmtl paint\n{entry}"));
        folder.write("blue.png", png(1, &[[204, 153, 255, 255]])).write("ramp.png", png(256, &ramp));
        let normal = glam::vec3(x, y, 1.0).normalize();
        assert_near(seen(&folder, "normals", [0.1, 0.2], MODEL), (normal * 0.5 + 0.5).into(), 2e-3);
    }
}

#[test]
fn vertex_colours_show_under_a_placeholder_and_not_under_a_real_material() {
    for (entry, wanted) in [("Kd 0.752941 0.752941 0.752941", [0.0, 1.0, 0.0]), ("Kd 1 0 0", [1.0, 0.0, 0.0])] {
        let folder = painted(&format!("newmtl paint\n{entry}"));
        folder.write("a.obj", "mtllib a.mtl\nv -1 -1 0 0 1 0\nv 1 -1 0 0 1 0\nv 0 1 0 0 1 0\nusemtl paint\nf 1 2 3");
        assert_near(seen(&folder, "albedo", [0.0, 0.0], MODEL), wanted, 1e-4);
    }
}

#[test]
fn an_object_is_a_part_and_a_material_is_replaced_by_name() {
    let folder = painted("newmtl paint\nKd 0.5");
    folder.write("a.obj", format!("mtllib a.mtl\n{SQUARE}usemtl paint\no Low\nf 1 2 3\no High\nf 1 3 4\n"));
    let scene = "mesh { file: \"a.obj\", part: \"High\", materials: record { paint: matte { color: 0.25 } } }";
    assert_eq!([[-0.5, 0.5], [0.5, -0.5]].map(|place| seen(&folder, "albedo", place, scene)[0]), [0.25, 0.0]);
}
