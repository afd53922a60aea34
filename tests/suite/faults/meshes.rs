//! Which side of a mesh is out, and which of its faces are smoothed.

use super::{Color, Folder, assert_all, differing, from_above, render, render_in};
use glam::DVec3;
use std::fmt::Write;

type Face = Vec<DVec3>;

/// A cube's faces, counter-clockwise from outside.
fn cube(center: [f64; 3], side: f64) -> Vec<Face> {
    let corner = |i: u32| DVec3::from(center) + (glam::UVec3::new(i % 2, i / 2 % 2, i / 4).as_dvec3() - 0.5) * side;
    let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    faces.iter().map(|face| face.map(corner).to_vec()).collect()
}

/// No two faces share a vertex in it.
fn obj(faces: &[Face], before_face: impl Fn(usize) -> String) -> String {
    let mut text = String::new();
    for (index, face) in faces.iter().enumerate() {
        face.iter().for_each(|DVec3 { x, y, z }| writeln!(text, "v {x} {y} {z}").unwrap());
        let corners: String = (1..=face.len()).rev().map(|back| format!(" -{back}")).collect();
        writeln!(text, "{}\nf{corners}", before_face(index)).unwrap();
    }
    text
}

fn render_model(scene: &str, model: String) -> Vec<Color> {
    render_in(Folder::with(scene).write("model.obj", model))
}

fn render_faces(scene: &str, faces: &[Face]) -> Vec<Color> {
    render_model(scene, obj(faces, |_| String::new()))
}

/// The faces with none reversed, all, one, all of the first cube's, all but those, and every third.
fn windings(faces: &[Face]) -> Vec<Vec<Face>> {
    let choices: [fn(usize) -> bool; 6] = [|_| false, |_| true, |i| i == 3, |i| i < 6, |i| i >= 6, |i| i % 3 == 0];
    let wound = |is_reversed: fn(usize) -> bool| {
        let mut faces = faces.to_vec();
        faces.iter_mut().enumerate().filter(|(index, _)| is_reversed(*index)).for_each(|(_, face)| face.reverse());
        faces
    };
    choices.map(wound).into()
}

const VIEW: &str = "image { width: 40, height: 40 }\ncamera { position: [3, 3.3, 4], look_at: [0, 0, 0], fov: 35deg }
plane { point: [0, -2, 0], color: checker(0.8, 0.2, size: 0.5) }\nlet model = mesh { file: \"model.obj\" }\n";

#[test]
fn a_closed_mesh_is_the_same_glass_whichever_way_its_faces_run() {
    let at_origin = |sides: &[f64]| sides.iter().flat_map(|side| cube([0.0; 3], *side)).collect::<Vec<_>>();
    for (faces, solid) in [
        (at_origin(&[1.5]), "box { size: 1.5 }"),
        (at_origin(&[1.5, 1.0]), "difference { box { size: 1.5 }, box {} }"),
        (at_origin(&[0.5, 1.5, 1.0]), "union { difference { box { size: 1.5 }, box {} }, box { size: 0.5 } }"),
        (
            [cube([-0.7, 0.0, 0.0], 1.0), cube([0.7, 0.0, 0.0], 1.0)].concat(),
            "for x in [-0.7, 0.7] { box { center: [x, 0, 0] } }",
        ),
        (
            [cube([-0.5, 0.0, -0.5], 1.0), cube([0.5, 0.0, 0.5], 1.0)].concat(),
            "for x in [-0.5, 0.5] { box { center: [x, 0, x] } }",
        ),
    ] {
        for moved in ["", ".scale([-1, 1, 0.8])"] {
            let glass = |shape: &str| format!("{VIEW}group {{ material: glass {{}}, {shape} }}{moved}");
            let want = render_faces(&glass(solid), &faces);
            for (index, faces) in windings(&faces).iter().enumerate() {
                assert!(
                    differing(&render_faces(&glass("model"), faces), &want, 0.01) < 0.005,
                    "{solid}{moved}, {index}"
                );
            }
        }
    }
}

#[test]
fn a_cut_shows_a_cavity_as_hollow_and_shells_that_cross_as_solid() {
    let tower = [cube([0.0; 3], 1.5), cube([0.3, 0.6, 0.0], 0.7), cube([-0.3, -0.3, 0.0], 0.5)].concat();
    let solid = "difference { union { box { size: 1.5 }, box { center: [0.3, 0.6, 0], size: 0.7 } }
box { center: [-0.3, -0.3, 0], size: 0.5 } }";
    let cut = |shape: &str| {
        format!("{VIEW}render {{ method: \"normals\" }}\nintersection {{ {shape}, plane {{ normal: [0, 0, 1] }} }}")
    };
    let want = render_faces(&cut(solid), &tower);
    for (index, faces) in windings(&tower).iter().enumerate() {
        assert!(differing(&render_faces(&cut("model"), faces), &want, 0.01) < 0.005, "{index}");
    }
}

#[test]
fn an_open_mesh_keeps_the_front_that_it_was_given() {
    let scene = from_above(2, 0.5) + "render { method: \"normals\" }\nmesh { file: \"model.obj\" }";
    let open = &windings(&cube([0.0; 3], 1.0))[1][1..];
    assert_all(&render_faces(&scene, open), [0.5, 0.0, 0.5], 1e-6, "a box without a side, inside out");
}

/// A profile of `[radius, y]` points, turned round the y axis in so many sides, with a flat top.
fn turned(profile: &[[f64; 2]], sides: usize) -> Vec<Face> {
    let at = |[radius, y]: [f64; 2], side: usize| {
        let (sine, cosine) = (std::f64::consts::TAU * (side % sides) as f64 / sides as f64).sin_cos();
        DVec3::new(radius * sine, y, radius * cosine)
    };
    let band = |&[low, high]: &[[f64; 2]; 2]| {
        (0..sides).map(move |i| vec![at(low, i), at(low, i + 1), at(high, i + 1), at(high, i)])
    };
    let top = (0..sides).map(|side| at(profile[profile.len() - 1], side)).collect();
    profile.array_windows().flat_map(band).chain([top]).collect()
}

#[test]
fn a_flat_face_stays_flat_beside_a_bevel_or_a_fillet() {
    let fillet =
        (0..=6).map(|step| (f64::from(step) * 15.0).to_radians()).map(|a| [1.0 + 0.1 * a.cos(), 0.1 * a.sin() - 0.1]);
    let scene = from_above(16, 0.98) + "render { method: \"normals\" }\nmesh { file: \"model.obj\" }.rotate_y(45deg)";
    for profile in [vec![[1.05, -0.029], [1.0, 0.0]], vec![[1.1, -0.015], [1.0, 0.0]], fillet.collect()] {
        for sides in [4, 24, 400] {
            assert_all(
                &render_faces(&scene, &turned(&profile, sides)),
                [0.5, 1.0, 0.5],
                1e-4,
                &format!("{profile:?}, {sides}"),
            );
        }
    }
}

#[test]
fn reversed_faces_leave_no_mark_on_a_smooth_mesh() {
    let ball = "let at = |i, j| [sin(j * pi / 8) * sin(i * tau / 16), cos(j * pi / 8), sin(j * pi / 8) * cos(i * tau / 16)]
let quads = [[17 * j + i, 17 * j + i + 17, 17 * j + i + 18, 17 * j + i + 1] for j in 0..8 for i in 0..16]
mesh { vertices: [at(i, j) for j in 0..=8 for i in 0..=16], faces: [if i % every == 0 { reverse(f) } else { f } for [i, f] in enumerate(quads)] }";
    let view = from_above(16, 1.2) + "render { method: \"normals\", samples: 1 }\n";
    let want = render(&format!("{view}sphere {{}}"));
    for every in [1, 3, 1000] {
        assert_eq!(differing(&render(&format!("{view}let every = {every}\n{ball}")), &want, 0.03), 0.0, "{every}");
    }
}

const POST: &str = "image { width: 24, height: 24 }\nrender { method: \"normals\", samples: 1 }
camera { position: [0, 0, 5], look_at: [0, 0, 0], projection: \"orthographic\", height: 1.6 }\n";

#[test]
fn a_round_side_stays_round_and_upright_beside_a_bevel() {
    let want = render(&format!("{POST}cylinder {{ from: [0, -1, 0], to: [0, 1, 0] }}"));
    for sides in [24, 400] {
        let post = turned(&[[1.0, -1.0], [1.0, 0.9], [0.95, 1.0]], sides);
        assert_eq!(
            differing(&render_faces(&format!("{POST}mesh {{ file: \"model.obj\" }}"), &post), &want, 0.006),
            0.0
        );
    }
}

#[test]
fn smoothing_groups_say_which_faces_are_smoothed_together() {
    let post = turned(&[[1.0, -1.0], [1.0, 1.0]], 12);
    let shown = |fields: &str, group_of: fn(usize) -> String| {
        render_model(&format!("{POST}mesh {{ file: \"model.obj\"{fields} }}"), obj(&post, group_of))
    };
    let flat = shown(", smooth: false", |_| String::new());
    let smooth = shown("", |_| String::new());
    assert!(differing(&flat, &smooth, 0.01) > 0.5);
    assert_eq!(differing(&shown("", |_| "s off".into()), &flat, 1e-5), 0.0);
    assert_eq!(differing(&shown("", |_| "s 0".into()), &flat, 1e-5), 0.0);
    assert_eq!(differing(&shown("", |face| format!("s {}", 1 + face % 2)), &flat, 1e-5), 0.0);
    assert_eq!(differing(&shown("", |_| "s 1".into()), &smooth, 1e-5), 0.0);
    assert_eq!(shown(", smooth: true", |_| "s off".into()), shown(", smooth: true", |_| String::new()));
    // The right half is flat. On the left, only the face beside it differs from the smooth post.
    let mixed = shown("", |face| if face < 6 { "s off" } else { "s 2" }.into());
    assert_eq!(differing(&mixed[12..24], &flat[12..24], 1e-5), 0.0);
    assert_eq!(differing(&mixed[..4], &smooth[..4], 1e-5), 0.0);
}
