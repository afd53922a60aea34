use super::{Contents, read};
use crate::tracer::shapes::mesh::{MeshData, NONE};
use glam::{DVec3, Vec2, Vec3};
use proptest::prelude::*;
use std::path::Path;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";
const PLY: &str = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
    element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n2 0 0\n0 1 0\n3 0 1 2\n";
const STL: &str = "solid a b\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 1 0\nendloop\n\
    endfacet\nendsolid a b\n";

#[track_caller]
fn data(name: &str, bytes: impl AsRef<[u8]>) -> MeshData {
    read(bytes.as_ref(), Path::new(name)).unwrap().data
}

/// The reason must hold `words`, and the quote be of `line`, where 0 is for none.
#[track_caller]
fn refused(name: &str, bytes: impl AsRef<[u8]>, line: usize, words: &str) {
    let error = read(bytes.as_ref(), Path::new(name)).err().expect(words);
    assert!(error.reason.contains(words), "`{}` lacks `{words}`", error.reason);
    assert_eq!(error.quote.map_or(0, |quote| quote.line), line, "{}", error.reason);
}

/// The area seen from +z, and that which is covered whichever way it faces.
fn areas(data: &MeshData) -> [f32; 2] {
    let each = data.triangles.iter().map(|corners| {
        let [a, b, c] = corners.map(|corner| data.positions[corner as usize]);
        (b - a).cross(c - a).z / 2.0
    });
    [each.clone().sum(), each.map(f32::abs).sum()]
}

/// A PLY whose rows are `(type, value)`, with types as in Python's `struct`.
fn ply(format: &str, header: &str, rows: &[Vec<(char, f64)>]) -> Vec<u8> {
    let mut file = format!("ply\nformat {format} 1.0\n{header}\nend_header\n").into_bytes();
    for row in rows {
        for &(scalar, value) in row {
            let mut bytes = match scalar {
                _ if format == "ascii" => format!("{value} ").into_bytes(),
                'B' => vec![value as u8],
                'h' => (value as i16).to_le_bytes().into(),
                'i' => (value as i32).to_le_bytes().into(),
                'f' => (value as f32).to_le_bytes().into(),
                _ => value.to_le_bytes().into(),
            };
            if format == "binary_big_endian" {
                bytes.reverse();
            }
            file.extend(bytes);
        }
        file.extend((format == "ascii").then_some(b'\n'));
    }
    file
}

fn row(types: &str, values: &[f64]) -> Vec<(char, f64)> {
    types.chars().zip(values.iter().copied()).collect()
}

const FORMATS: [&str; 3] = ["ascii", "binary_little_endian", "binary_big_endian"];
const XYZ: &str = "property float x\nproperty float y\nproperty float z";

fn square_rows() -> Vec<Vec<(char, f64)>> {
    [[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 1., 0.]].map(|point| row("fff", &point)).into()
}

fn square_ply(format: &str, faces: &str, last: f64) -> Vec<u8> {
    let header = format!("element vertex 4\n{XYZ}\nelement face {faces}\nproperty list uchar int vertex_indices");
    ply(format, &header, &[square_rows(), vec![row("Biiii", &[4., 0., 1., 2., last])]].concat())
}

fn binary_stl(header: &str, count: u32, triangles: &[[f32; 9]]) -> Vec<u8> {
    let mut file = [format!("{header:80}").as_bytes(), &count.to_le_bytes()].concat();
    for triangle in triangles {
        file.extend([f32::NAN; 3].iter().chain(triangle).flat_map(|value| value.to_le_bytes()).chain([0, 0]));
    }
    file
}

const HALVES: [[f32; 9]; 2] = [[0., 0., 0., 1., 0., 0., 1., 1., 0.], [-0., 0., 0., 1., 1., 0., 0., 1., 0.]];

#[test]
fn text_reads_the_same_however_it_is_saved() {
    for (name, text) in [("a.OBJ", "v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\n"), ("a.Ply", PLY), ("a.STL", STL)] {
        let marked = format!("\u{feff}{text}");
        let saves: [Vec<u8>; 9] = [
            text.into(),
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            text.replace('\n', " \n\n  ").replace(' ', "\t ").into(),
            text.trim().into(),
            format!("{text}\x1a").into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.into(),
        ];
        for saved in saves {
            let data = data(name, &saved);
            assert_eq!((data.positions, data.triangles), (vec![Vec3::ZERO, Vec3::X * 2.0, Vec3::Y], vec![[0, 1, 2]]));
        }
    }
}

#[test]
fn an_obj_face_may_be_written_in_many_ways() {
    let faces: [&[u8]; 10] = [
        b"f -4 -3 -2 -1\nv 9 9 9",
        b"f 1 2 \\\r\n 3\\\n4",
        b"# \xe9t\xe9 C:\\dir\\\nf 1 2 3 4 # done",
        b"g one \\\nv two\no a b\ns off\nl 1 2\np 1\nf +1 2 3 4#",
        b"f 1/1/1 2/2/2 3/3/3 4/4/4",
        b"vt 0\nf 1/0 2/ 3// 4/1/",
        b"f 1 2 3 3 4\nf 1 1 1\nf 1 2\n",
        b"f 1 2 3 5\nv 0 1.0E+00 -.0 1.0",
        b"vn -1.#IND00 -1.#IND00 nan\nf 1//1 2//1 3//1 4//1",
        b"maker_note 3\nfo 1 2 3 4",
    ];
    for face in faces {
        let data = data("a.obj", [SQUARE.as_bytes(), face].concat());
        assert_eq!(areas(&data), [1.0; 2], "{}", String::from_utf8_lossy(face));
        assert!(data.normals.values.is_empty() && data.uvs.values.is_empty());
    }
}

#[test]
fn a_concave_face_keeps_its_notch_and_its_corners_their_values() {
    let points = [[2, 1], [1, 1], [1, 2], [0, 2], [0, 0], [2, 0]];
    let vertices = points.map(|[x, y]| format!("v {x} {y} 0\nvt {x} {y}\n")).concat();
    for first in 0..6 {
        let corners = [0, 1, 2, 3, 4, 5].map(|step| (first + step) % 6 + 1).map(|at| format!(" {at}/{at}")).concat();
        let data = data("a.obj", format!("{vertices}f{corners}"));
        assert_eq!(areas(&data), [3.0; 2]);
        assert_eq!(data.uvs.indices, data.triangles);
    }
}

#[test]
fn only_the_faces_that_have_normals_get_them() {
    let data =
        data("a.obj", format!("{SQUARE}vn 0 0 0\nvn 0 0 2\nf 1 2 3\nf 1//2 3//-1 4//2\nf 1//1 2//2 4//2\nf 1//2 2 4"));
    assert_eq!(data.normals.indices, [[NONE; 3], [1; 3], [NONE; 3], [NONE; 3]]);
    assert_eq!(data.normals.values[1], Vec3::Z);
}

#[test]
fn obj_colours_are_srgb_fractions_or_bytes() {
    for colors in ["1 0.50196 0", "255 128 0", "255 128 0 255"] {
        let colors = data("a.obj", format!("v 0 0 0\nv 1 0 0 {colors}\nv 0 1 0\nf 1 2 3")).colors;
        assert!(colors[1].abs_diff_eq(Vec3::new(1.0, 0.2159, 0.0), 1e-3), "{colors:?}");
        assert!([0, 2].iter().all(|at| colors[*at].abs_diff_eq(Vec3::splat(0.8), 1e-5)), "{colors:?}");
    }
}

#[test]
fn a_model_far_from_zero_keeps_its_detail() {
    let data = data("a.obj", "v 5000000.001 0 0\nv 5000000.002 0 0\nv 5000000.001 0.001 0\nf 1 2 3");
    assert!((data.positions[1].as_dvec3() + data.origin).abs_diff_eq(DVec3::X * 5_000_000.002, 1e-8));
}

#[test]
fn materials_and_libraries_are_listed_once_and_only_if_used() {
    let text = format!(
        "mtllib a.mtl my b.MTL \"c d.mtl\"\nmtllib a.mtl\n{SQUARE}f 1 2 3\nusemtl idle\nusemtl Material #25\nf 1 2 3 4\n\
         usemtl b\nf 1 2 3\nusemtl Material #25 # again\nf 1 2 3"
    );
    let Contents { data, looks } = read(text.as_bytes(), Path::new("a.obj")).unwrap();
    assert_eq!(looks.libraries.iter().map(|file| &file.name).collect::<Vec<_>>(), ["a.mtl", "my b.MTL", "c d.mtl"]);
    assert_eq!((data.materials, looks.list.len()), (vec![0, 1, 1, 2, 1], 3));
}

#[test]
fn a_wrong_obj_is_refused_at_its_line() {
    for (rest, line, words) in [
        ("f 1 2 5\n", 5, "vertex index 5, but the file has only 4"),
        ("f 0 1 2\n", 5, "counts from 1"),
        ("f 1 2 \\\n-5\nv 0 0 0", 6, "index -5, but only 4 come before"),
        ("vn 0 0 1\nf 1//1 2//2 3//1\n", 6, "normal index 2"),
        ("f 1 2 99999999999999999999\n", 5, "not the corner"),
        ("f 1 2 3.0\n", 5, "`3.0` is not the corner"),
        ("f 1 2 3/1/1/1\n", 5, "not the corner"),
        ("f 1 2 /3\n", 5, "not the corner"),
        ("v 1,5 0 0\n", 5, "`1,5` has a decimal comma"),
        ("v 1, 0, 0\n", 5, "`1,` is not a number"),
        ("v 1 nan 0\n", 5, "not finite"),
        ("v 1 1e300 0\n", 5, "too large"),
        ("v 1 0\nf 1 2 3\n", 5, "fewer than 3 coordinates"),
        ("v 1 0 0 1 1\nf 1 2 3\n", 5, "5 numbers"),
        ("v1 0 0\n", 5, "not an OBJ statement"),
        ("f 1 2 3\nf 1 2", 6, "where the file ends"),
        ("f 1 2 3\n\0\0\0\0", 6, "not an OBJ statement"),
        ("cstype bezier\nsurf 0 1 0 1 1 2 3 4", 6, "free-form"),
        ("vt 0 0", 0, "4 points but no faces"),
        ("l 1 2", 0, "4 points but no faces"),
    ] {
        refused("a.obj", format!("{SQUARE}{rest}"), line, words);
        refused("a.obj", format!("{SQUARE}{rest}").replace('\n', "\r\n"), line, words);
    }
}

#[test]
fn what_is_no_model_is_named() {
    refused("a.obj", " \n", 0, "empty");
    refused("a.stl", "\n<!DOCTYPE html>", 0, "web page");
    refused("a.ply", "version https://git-lfs.github.com/spec/v1\n", 0, "Git LFS");
    refused("a.ply", b"\x1f\x8b\x08\0", 0, "archive");
    refused("a.glb", SQUARE, 0, "glTF");
    refused("a.3ds", "MM", 0, "does not end in");
    refused("a.mtl", "newmtl a", 0, "holds materials");
    refused("a.ply", SQUARE, 1, "does not begin with `ply`");
}

#[test]
fn ply_reads_the_same_in_every_format() {
    let header = "comment end_header C:\\\nobj_info x\nMade by hand\nelement face 1\nproperty short flags\n\
        property list uint8 int32 vertex_index\nelement nothing 99999999999\nelement vertex 4\nproperty double z\n\
        property float x\nproperty short y\nproperty list uchar short more\nproperty uchar red\nproperty uchar green\n\
        property uchar blue\nproperty float nx\nproperty float ny\nproperty float nz\nproperty float s\n\
        property float t\nelement edge 1\nproperty int a";
    let vertex = |[x, y]: [f64; 2]| row("dfhBhBBBfffff", &[0., x, y, 1., 7., 255., 128., 0., 0., 0., 2., x, y / 2.]);
    let vertices = [[0., -1.], [1., -1.], [1., 0.], [0., 0.]].map(vertex);
    let rows = [&[row("hBiiii", &[10., 4., 0., 1., 2., 3.])][..], &vertices, &[row("i", &[5.])]].concat();
    for format in FORMATS {
        let data = data("a.ply", ply(format, header, &rows));
        assert_eq!(areas(&data), [1.0; 2], "{format}");
        assert_eq!((data.normals.values[1], data.uvs.values[1]), (Vec3::Z, Vec2::new(1.0, -0.5)));
        assert!(data.colors[3].abs_diff_eq(Vec3::new(1.0, 0.2159, 0.0), 1e-3));
    }
}

#[test]
fn a_binary_ply_may_begin_with_the_byte_of_a_line_end() {
    let header = format!(
        "element mark 1\nproperty uchar a\nelement vertex 4\n{XYZ}\nelement tristrips 1\nproperty list int int vertex_indices"
    );
    let rows = [vec![row("B", &[10.])], square_rows(), vec![row("iiiiiiiii", &[8., 0., 1., 3., 2., -1., 0., 1., 2.])]];
    let file = ply(FORMATS[1], &header, &rows.concat());
    let (head, body) = file.split_at(crate::language::value::text_of(&file).find("end_header").unwrap() + 11);
    for ending in ["\n", "\r\n", "\r"] {
        let head = String::from_utf8_lossy(head).replace('\n', ending);
        assert_eq!(areas(&data("a.ply", [head.as_bytes(), body].concat())), [1.5; 2]);
    }
}

#[test]
fn a_wrong_ply_is_refused_at_its_line_or_element() {
    for (from, to, line, words) in [
        ("vertex 3", "vertex 4000000000000", 3, "counts 4,000,000,000,000 of `vertex`"),
        ("vertex 3", "vertex -3", 3, "not a count"),
        ("vertex 3", "vertex 4", 13, "vertex 4 of 4 has too many"),
        ("face 1", "face 2", 13, "face 2 of 2 is missing"),
        ("face 1", "face 0", 13, "more than the header counts"),
        ("2 0 0", "2,5 0 0", 11, "decimal comma"),
        ("2 0 0", "2 inf 0", 11, "`y` of vertex 2 of 3 is not finite"),
        ("3 0 1 2", "3 0 1 3", 13, "index 3, but they run from 0 to 2"),
        ("3 0 1 2", "4000000000 0 1 2", 13, "too few"),
        ("3 0 1 2", "-3 0 1 2", 13, "length -3"),
        ("float z", "real z", 6, "`real` is not a type"),
        ("float z", "float w", 3, "lack one of"),
        ("vertex_indices", "corners", 7, "vertex_indices"),
        ("ascii", "binary", 2, "not a format"),
        ("end_header\n", "", 9, "`end_header` is missing"),
    ] {
        refused("a.ply", PLY.replace(from, to), line, words);
    }
    for format in &FORMATS[1..] {
        let whole = square_ply(format, "1", 3.0);
        refused("a.ply", &whole[..whole.len() - 1], 0, "ends within face 1 of 1");
        refused("a.ply", square_ply(format, "1", -1.0), 0, "face 1 of 1 has the vertex index -1");
        refused("a.ply", square_ply(format, "18446744073709551615", 3.0), 7, "room for at most 17");
        refused("a.ply", square_ply(format, "0", 3.0), 0, "17 bytes more");
    }
}

#[test]
fn stl_corners_at_one_place_are_one_vertex() {
    let padded = [binary_stl("solid x", 2, &HALVES), vec![0; 300]].concat();
    let two = STL.to_uppercase().replace("0 0 1", "1.#QNAN 0,5 nan") + &STL.replace("vertex 0 0 0", "vertex 2 1 0");
    for file in [binary_stl("", 2, &HALVES), binary_stl("solid made by CAD\n", 2, &HALVES), padded] {
        let data = data("a.stl", file);
        assert_eq!((data.positions.len(), areas(&data)), (4, [1.0; 2]));
    }
    assert_eq!(data("a.stl", two).triangles, [[0, 1, 2], [3, 1, 2]]);
}

#[test]
fn a_wrong_stl_is_refused_at_its_line_or_triangle() {
    refused("a.stl", binary_stl("solid", u32::MAX, &HALVES), 0, "counts 4,294,967,295 triangles, but it holds 2");
    refused("a.stl", binary_stl("", 1, &HALVES), 0, "counts 1 triangle, but it holds 2");
    refused("a.stl", binary_stl("", 2, &[HALVES[0], [f32::NAN; 9]]), 0, "triangle 2 of 2");
    refused("a.stl", STL.replace("vertex 2 0 0", "vertex 2,0 0 0"), 5, "decimal comma");
    refused("a.stl", STL.replace("vertex 2 0 0\n", ""), 7, "fewer than 3 vertices");
    refused("a.stl", STL.replace("endfacet", "facet"), 8, "`facet` stands where");
    refused("a.stl", STL.replace("endsolid a b\n", ""), 8, "`endsolid` is missing");
}

#[test]
fn a_download_that_is_cut_anywhere_is_refused() {
    let plys = FORMATS.map(|format| ("a.ply", square_ply(format, "1", 3.0).trim_ascii_end().to_vec()));
    let stls =
        [binary_stl("solid", 2, &HALVES), STL.replace("solid a b\n", "\n").replacen("", "solid", 1).trim().into()];
    for (name, file) in plys.into_iter().chain(stls.map(|file| ("a.stl", file))) {
        data(name, &file);
        (0..file.len()).for_each(|length| assert!(read(&file[..length], Path::new(name)).is_err(), "{name} {length}"));
    }
}

proptest! {
    #[test]
    fn a_damaged_file_gives_a_sound_mesh_or_a_reason(which in 0..5usize, edits in prop::collection::vec((0..400usize, any::<u8>()), 1..4)) {
        let obj = format!("{SQUARE}vt 0 1\nvn 0 0 1\nusemtl a\nf 1/1/1 2/1/1 -2/1/1 4/1/1\n").into_bytes();
        let files = [("a.obj", obj), ("a.ply", PLY.into()), ("a.ply", square_ply(FORMATS[1], "1", 3.0)), ("a.stl", STL.into()), ("a.stl", binary_stl("", 2, &HALVES))];
        let (name, mut file) = files[which].clone();
        for (at, byte) in edits {
            let at = at % file.len();
            file[at] = byte;
        }
        match read(&file, Path::new(name)) {
            Ok(Contents { data, .. }) => {
                prop_assert!(data.positions.iter().all(|point| point.is_finite()));
                prop_assert!(data.triangles.iter().flatten().all(|index| (*index as usize) < data.positions.len()));
            }
            Err(error) => prop_assert!(!error.reason.is_empty() && !error.help.is_empty()),
        }
    }
}
