//! The `mesh` kind: its lists, its files' materials, and its reports.

use crate::support::{Folder, assert_near, pixel, shown};
use rts::disk::Disk;
use rts::language::eval::Options;
use rts::language::formats::models::Model;
use rts::language::value::ModelUse;
use rts::tracer::{shapes::Shape, world::Body};

/// One pixel of the plane z = 0, lit from straight in front, so that a matte surface shows its colour.
const FRAME: &str = "image { width: 1, height: 1 }; render { samples: 1, ambient: 0 }; sun { direction: [0, 0, -1] }
camera { position: [0, 0, 5], look_at: [0, 0, 0], fov: 0.001deg }; background { color: 0 }\n";

/// Its `uv` at the origin is [0.25, 0.5].
const SQUARE: &str = "v -1 -1 0\nv 3 -1 0\nv 3 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";
const FACE: &str = "f 1/1 2/2 3/3 4/4\n";
/// Red on the left, and blue on the right.
const PICTURE: &str = "P3 2 1 255 255 0 0 0 0 255\n";

/// Holds `m/a.obj`, which has the material `paint` from `libraries`.
fn folder(scene: &str, libraries: &str) -> Folder {
    let folder = Folder::with(format!("{FRAME}{scene}"));
    folder.write("m/a.obj", format!("mtllib {libraries}\n{SQUARE}usemtl paint\n{FACE}"));
    folder
}

const MESH: &str = "mesh { file: \"m/a.obj\" }";

#[track_caller]
fn color(folder: &Folder) -> [f32; 3] {
    folder.scene().shot().render().pixel(0, 0).truncate().to_array()
}

#[test]
fn lists_make_polygons() {
    let letter = "mesh { vertices: [[2, 1, 0], [1, 1, 0], [1, 2, 0], [0, 2, 0], [0, 0, 0], [2, 0, 0]], faces: [0..6], \
                  material: unlit { color: 1 } }";
    for (at, seen) in [("[0.4, 1.5, 0]", 1.0), ("[1.5, 0.4, 0]", 1.0), ("[1.2, 1.2, 0]", 0.0)] {
        assert_near(pixel(&format!("background {{ color: 0 }}\n{letter}.translate(-{at})")), [seen; 3], 0.0);
    }
}

#[test]
fn every_misuse_has_its_report() {
    for (fields, code, words) in [
        ("", "missing-field", "`file`, or `vertices` and `faces`"),
        ("vertices: v", "missing-field", "`faces` to go with"),
        ("faces: [[0, 1, 2]]", "missing-field", "`vertices` to go with"),
        ("file: \"a.obj\", faces: []", "repeated", "`file` and `faces`"),
        ("file: \"none.obj\"", "unreadable", "does not exist"),
        ("vertices: [], faces: []", "bad-shape", "0 points"),
        ("vertices: [..v, [1, 2]], faces: []", "wrong-type", "`vertices[3]`"),
        ("vertices: 0..1e15, faces: []", "wrong-type", "`vertices[0]`"),
        ("vertices: [..v, [1e200, 0, 0]], faces: []", "out-of-range", "too far"),
        ("vertices: v, faces: []", "bad-shape", "no faces"),
        ("vertices: v, faces: [0, 1, 2]", "wrong-type", "give each face a list"),
        ("vertices: v, faces: [[0, 1, 2], [0, 1]]", "bad-shape", "`faces[1]` has 2 corners"),
        ("vertices: v, faces: [[1, 2, 3]]", "bad-index", "from 0 to 2"),
        ("vertices: v, faces: [[0, 1, -1]]", "bad-index", "index -1"),
        ("vertices: v, faces: [0..1e15]", "bad-index", "index 3"),
        ("vertices: v, faces: [[0, 1, 1.5]]", "wrong-type", "floor"),
        ("vertices: v, faces: [v]", "wrong-type", "places in `vertices`"),
    ] {
        let text = format!("let v = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]\nmesh {{ {fields} }}");
        let said = shown(&Folder::with(text).evaluate(&Options::default()));
        assert!(said.starts_with(code) && said.contains(words) && said.contains("scene.rts:2:"), "{fields}\n{said}");
    }
}

#[test]
fn an_mtl_gives_colours_highlights_and_textures() {
    for (entry, want) in [
        ("Kd 0.2 0.4 0.6", [0.2, 0.4, 0.6]),
        ("KD 0.5\nKs 0.25\nNs 10\nillum 2\nd 1\ndisp -bm 2 none.png", [0.75; 3]),
        ("Kd 0.5\nKs 0.25\nillum 1", [0.5; 3]),
        ("Kd xyz 0.4752 0.5 0.5445", [0.5; 3]),
        ("Kd spectral a.rfl", [0.8; 3]),
        ("map_Kd a b.ppm", [1.0, 0.0, 0.0]),
        ("Kd 0 0 0\nmap_Kd a b.ppm", [1.0, 0.0, 0.0]),
        ("Kd 0.5\nmap_Kd -blendu on -o 0.5 -t 0 0 0 -bm 1 a b.ppm", [0.0, 0.0, 0.5]),
        ("map_Kd -s 5 1 1 -clamp on -mm 0.1 0.5 \"a b.ppm\"", [0.1, 0.1, 0.6]),
        ("Kd 0.5\nKs 0.25\nmap_Ks a b.ppm", [0.75, 0.5, 0.5]),
        ("Kd 0.5\nmap_Kd", [0.5; 3]),
    ] {
        let folder = folder(MESH, "a.mtl");
        folder.write("m/a b.ppm", PICTURE).write("m/a.mtl", format!("newmtl other\nKd 1\nnewmtl paint\n{entry}\n"));
        assert_near(color(&folder), want, 1e-3);
    }
}

#[test]
fn the_first_library_that_has_a_material_gives_it_unless_the_scene_does() {
    let group = format!("group {{ color: 0.1, {MESH} }}");
    for (scene, want) in [(MESH, 0.3), ("mesh { file: \"m/a.obj\", color: 0.1 }", 0.1), (&group, 0.1)] {
        let folder = folder(scene, "gone.mtl a.mtl\nmtllib b.mtl c.mtl");
        folder.write("m/a.mtl", "newmtl other").write("m/b.mtl", "newmtl paint\nKd 0.3");
        assert_near(color(folder.write("m/c.mtl", "newmtl paint\nKd 0.6")), [want; 3], 1e-4);
    }
}

#[test]
fn a_file_is_found_under_a_name_from_another_computer() {
    for (library, texture) in [
        ("Lib\\A.MTL", "MAPS\\Wood.PPM"),
        ("C:\\Users\\Ana María\\lib\\a.mtl", "D:\\\\work\\\\Maps\\\\wood.ppm"),
        ("./lib/a.mtl", "/home/nobody/there/maps/wood.ppm"),
        ("lib/a.mtl", "..\\elsewhere\\maps\\wood.ppm"),
    ] {
        let folder = folder(MESH, library);
        folder.write("m/lib/a.mtl", format!("newmtl paint\nmap_Kd {texture}")).write("m/lib/maps/WOOD.ppm", PICTURE);
        assert_near(color(&folder), [1.0, 0.0, 0.0], 1e-3);
    }
}

#[test]
fn a_ply_gives_colours_by_vertex_by_face_or_by_texture() {
    let colors = "property uchar red\nproperty uchar green\nproperty uchar blue\n";
    let textured = "property list uchar float texcoord\nproperty int texnumber\ncomment TextureFile gone.png\n\
                    comment TextureFile a b.ppm\n";
    for (of_vertex, vertex, of_face, face) in
        [(colors, "0 0 255", "", ""), ("", "", colors, "0 0 255"), ("", "", textured, "6 0.75 0 0.75 0 0.75 1 1")]
    {
        let folder = Folder::with(format!("{FRAME}mesh {{ file: \"a.ply\" }}"));
        let file = format!(
            "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n{of_vertex}\
             element face 1\nproperty list uchar int vertex_indices\n{of_face}end_header\n\
             -1 -1 0 {vertex}\n1 -1 0 {vertex}\n0 1 0 {vertex}\n3 0 1 2 {face}\n"
        );
        assert_near(color(folder.write("a b.ppm", PICTURE).write("a.ply", file)), [0.0, 0.0, 1.0], 1e-3);
    }
}

#[test]
fn a_missing_mtl_is_a_warning_only_where_it_would_have_been_used() {
    for (scene, warnings) in [
        ("M", 1),
        ("for i in 0..100 { group { M.scale(2), sphere {} } }", 1),
        ("let m = M\ngroup { color: red, m }\n[m]", 1),
        ("let m = M\nmesh { ..m, color: red }", 0),
        ("group { color: red, group { M, M } }", 0),
        ("union { color: red, sphere {} }\nassert(len(bounds(M)) == 2)", 0),
    ] {
        let evaluation = folder(&scene.replace('M', MESH), "gone.mtl").evaluate(&Options::default());
        let said = shown(&evaluation);
        assert!(evaluation.scene.is_some() && evaluation.reports.len() == warnings, "{scene}\n{said}");
        assert!(warnings == 0 || said.contains("`gone.mtl` cannot be read") && said.contains("a.obj:1:8"), "{said}");
    }
    for unused in [format!("mtllib gone.mtl\n{SQUARE}{FACE}"), format!("{SQUARE}usemtl paint\n{FACE}")] {
        assert_near(color(folder(MESH, "").write("m/a.obj", unused)), [0.8; 3], 1e-4);
    }
}

#[test]
fn what_is_wrong_with_a_material_is_shown_in_its_own_file() {
    for (library, status, words) in [
        ("newmtl paint\nmap_Kd a.png\nmap_Ks b.png\nnewmtl idle\nmap_Kd c.png", 0, &["a.mtl:2:8", "a.mtl:3:8"][..]),
        ("newmtl paint\nmap_Kd cut.ppm", 1, &["cut short"]),
        ("newmtl piant", 0, &["did you mean `piant`"]),
        ("newmtl paint\nKd 0,5 0,5 0,5", 1, &["a.mtl:2:4"]),
    ] {
        let said = folder(MESH, "a.mtl")
            .write("m/a.mtl", library)
            .write("m/cut.ppm", &PICTURE[..15])
            .says("check scene.rts", status);
        assert!(words.iter().all(|word| said.contains(word)), "{said}");
        assert_eq!(said.matches("scene.rts:3:14").count(), words.len(), "{said}");
    }
}

#[test]
fn names_may_be_in_an_older_encoding_or_have_escaped_spaces() {
    let names: [(&[u8], &str); 4] = [
        (b"h\xeatre.ppm", "hêtre.ppm"),
        (b"\x96\xd8.ppm", "木.ppm"),
        (b"\xe4\xf3\xe1.ppm", "дуб.ppm"),
        (b"a\\ b.ppm", "a b.ppm"),
    ];
    for (written, name) in names {
        let folder = folder(MESH, "my\\ own.mtl");
        folder.write("m/my own.mtl", [b"newmtl paint\nmap_Kd ", written].concat()).write(&format!("m/{name}"), PICTURE);
        assert_near(color(&folder), [1.0, 0.0, 0.0], 1e-3);
    }
    let folder = folder(MESH, "");
    folder.write("m/a.obj", [b"mtllib a.mtl\nusemtl \xe9\n", SQUARE.as_bytes(), FACE.as_bytes()].concat());
    assert_near(color(folder.write("m/a.mtl", b"newmtl \xe8\nKd 0.2\nnewmtl \xe9\nKd 0.4")), [0.4; 3], 1e-4);
}

#[test]
fn a_wrong_model_shows_its_own_line_and_the_scene_s() {
    let folder = Folder::with("sphere {}\nmesh { file: \"a.obj\" }");
    folder.write("a.obj", "v 0 0 0\n".repeat(70_000) + "f 1 2 70001 # \x1b[2J\n");
    insta::assert_snapshot!(folder.says("check scene.rts", 1), @r#"
    unreadable
      × `a.obj` cannot be read: on line 70001, a face has the vertex index 70001, but the file has only 70,000
       ╭─[scene.rts:2:14]
     1 │ sphere {}
     2 │ mesh { file: "a.obj" }
       ·              ───────
       ╰────
      help: correct the file, or export the model again
      ☞ the file has this
           ╭─[a.obj:70001:7]
     70001 │ f 1 2 70001 # ␛[2J
           ·       ─────
           ╰────
    "#);
    let json: serde_json::Value =
        serde_json::from_slice(&folder.run("check --format json scene.rts", 1).stdout).unwrap();
    let place = |at: &serde_json::Value| format!("{}:{}:{}", at["file"].as_str().unwrap(), at["line"], at["column"]);
    assert_eq!([place(&json), place(&json["related"][0])], ["scene.rts:2:14", "a.obj:70001:7"]);

    let said = folder
        .write("a.obj", format!("v 0 0 0\nf{} é{}", " 1".repeat(100_000), "é".repeat(999)))
        .says("check scene.rts", 1);
    assert!(said.len() < 1500 && said.contains("a.obj:2:200003"), "{said}");
}

#[test]
fn a_file_is_loaded_once_under_all_its_names() {
    let (folder, disk) = (folder("", "a.mtl"), Disk::default());
    let [first, again, other] = ["m/a.obj", "m/a.obj", "m/../m/a.obj"].map(|name| {
        let (model, _) = Model::open(&disk, &folder.path(name), &ModelUse::default()).unwrap();
        let Ok(Body::Shape(Shape::Mesh(mesh))) = model.body(&ModelUse::default()) else { panic!("it is no mesh") };
        mesh
    });
    assert!(std::ptr::eq(first.tree(), again.tree()) && std::ptr::eq(first.tree(), other.tree()));
}

#[test]
fn a_change_to_a_model_its_mtl_or_its_texture_is_noticed() {
    let (folder, disk) = (folder(MESH, "a.mtl"), Disk::default());
    let obj = format!("mtllib a.mtl\n{SQUARE}usemtl paint\nf 1/1 2/2 4/4\n");
    for (name, text) in [("m/a.mtl", "newmtl paint\nmap_Kd C:\\x\\t.ppm"), ("m/T.PPM", PICTURE), ("m/a.obj", &obj)] {
        disk.start_over();
        rts::language::eval::evaluate(&folder.path("scene.rts"), &disk, &Options::default());
        folder.write(name, text);
        assert_eq!(disk.changed(), [folder.path(name)]);
    }
}
