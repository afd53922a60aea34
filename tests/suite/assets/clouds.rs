//! Points with no faces.

use super::file::{Gltf, MODEL};
use super::seen;
use crate::support::{Folder, assert_near, picture};
use rts::tracer::math::random::Sequence;
use serde_json::json;

#[test]
fn a_cloud_looks_as_its_balls_do() {
    let mut random = Sequence(4);
    let points: Vec<_> = (0..300).map(|_| random.point().as_vec3()).collect();
    let stage = "image { width: 48, height: 48 }\ncamera { position: [1, 2, 5] }\nsun { direction: [1, -2, -1] }
render { samples: 1 }\n";
    let balls: String = points.iter().map(|point| format!("sphere {{ center: {point}, radius: 0.1 }}\n")).collect();
    let folder = Folder::with(format!("{stage}mesh {{ file: \"a.obj\", point_radius: 0.1 }}"));
    folder.write(
        "a.obj",
        points.iter().map(|point| format!("v {} {} {}\n", point.x, point.y, point.z)).collect::<String>(),
    );
    let (cloud, balls) = (folder.scene().shot().render(), picture(&format!("{stage}{balls}")));
    cloud.pixels().zip(balls.pixels()).for_each(|(a, b)| assert_near(a.truncate().into(), b.truncate().into(), 1e-3));
}

#[test]
fn by_default_the_balls_about_touch_and_have_their_colours() {
    let header = "ply\nformat ascii 1.0\nelement vertex 400\nproperty float x\nproperty float y\nproperty float z
property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n";
    let rows = (0..400).map(|at| format!("{} {} 0 {} 0 255\n", at % 20, at / 20, at % 2 * 255));
    let folder = Folder::with("");
    folder.write("a.ply", rows.fold(header.to_owned(), |all, row| all + &row));
    let places = [[4.0, 4.0], [5.0, 4.45], [4.5, 4.5]];
    let got = places.map(|place| seen(&folder, "albedo", place, "mesh { file: \"a.ply\" }"));
    assert_eq!(got, [[0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [0.0; 3]]);
}

#[test]
fn what_a_scanner_could_not_measure_changes_nothing_else() {
    let header =
        "ply\nformat ascii 1.0\nelement vertex 300\nproperty float x\nproperty float y\nproperty float z\nend_header\n";
    let row = |at: u32| {
        [format!("{} {} 0\n", at % 10, at / 10), "-50 0 0\n".into(), "-50 0 0\n".into()][at as usize / 100].clone()
    };
    let file = (0..300).map(row).collect::<String>().replacen("-50 0 0", "nan nan nan", 9);
    let folder = Folder::with("");
    folder.write("a.ply", header.to_owned() + &file);
    let got = [[4.0, 4.0], [4.5, 4.5]].map(|place| seen(&folder, "albedo", place, "mesh { file: \"a.ply\" }")[0]);
    assert_eq!(got, [0.8, 0.0]);
}

#[test]
fn a_gltf_file_may_have_points_beside_its_faces() {
    let mut gltf = Gltf::square();
    let places = gltf.accessor(&[[5f32, 0.0, 0.0], [6.0, 0.0, 0.0], [7.0, 0.0, 0.0]]);
    let colors = gltf.accessor(&[[0f32, 0.5, 1.0]; 3]);
    let points = json!({ "attributes": { "POSITION": places, "COLOR_0": colors }, "mode": 0 });
    gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(points);
    assert_near(seen(&gltf.folder(), "albedo", [6.0, 0.1], MODEL), [0.0, 0.5, 1.0], 5e-3);
    assert_near(seen(&gltf.folder(), "albedo", [0.0, 0.1], MODEL), [1.0; 3], 1e-5);
}
