//! `rts test` allows for a scene's noise, and for nothing else.

use crate::support::Folder;

const ROOM: &str = r#"
image { width: 96, height: 72 }
render { method: "path", samples: 32, seed: 0 }
camera { position: [0, 2.5, 6], look_at: [0, 0.7, 0], fov: 35deg }
background { color: 0.05 }
sphere { center: [-2, 5, 2], radius: 0.8, material: emissive { intensity: 30 } }
plane { color: 0.6 }
box { center: [-1.2, 0.6, 0], size: 1.2, color: [0.7, 0.2, 0.1] }
sphere { center: [0.5, 0.6, 0.5], radius: 0.6, material: glass {} }
sphere { center: [1.8, 0.5, 0], radius: 0.5, material: metal { roughness: 0.1 } }
"#;

/// With a golden that was made from `scene`.
fn approved(scene: &str) -> Folder {
    let folder = Folder::with(scene);
    folder.run("test --update", 0);
    folder
}

/// What `rts test` says of `scene` with another seed.
#[track_caller]
fn reseeded(folder: &Folder, scene: &str, seed: u32, status: i32) -> String {
    folder.write("scene.rts", scene.replace("seed: 0", &format!("seed: {seed}"))).says("test", status)
}

/// The room, path-traced, and with soft shadows under the default antialiasing.
fn rooms() -> [String; 2] {
    let soft = ROOM.replace(r#"method: "path", samples: 32, "#, "") + "light { position: [-2, 3, 3], radius: 0.8 }";
    [ROOM.into(), soft]
}

#[test]
fn other_noise_passes() {
    for scene in rooms() {
        let folder = approved(&scene);
        for seed in [100, 200] {
            assert!(reseeded(&folder, &scene, seed, 0).contains("only its noise differs"));
        }
        assert!(!folder.path("goldens/failed").exists());
    }
}

#[test]
fn a_golden_from_a_noisier_or_a_calmer_tracer_passes() {
    let noisier = ROOM.replace("samples: 32", "samples: 16");
    reseeded(&approved(&noisier), ROOM, 100, 0);
    reseeded(&approved(ROOM), &noisier, 100, 0);
}

#[test]
fn a_moved_shape_or_a_changed_colour_fails_among_the_noise() {
    let changes = [
        // About one pixel.
        ("[-1.2, 0.6, 0]", "[-1.14, 0.6, 0]"),
        ("[0.7, 0.2, 0.1]", "[0.7, 0.24, 0.1]"),
        // About four levels, which is less than the noise of a pixel.
        ("plane { color: 0.6 }", "plane { color: 0.56 }"),
    ];
    for scene in rooms() {
        let folder = approved(&scene);
        for (before, after) in changes {
            assert!(reseeded(&folder, &scene.replace(before, after), 100, 1).contains("differ"));
        }
    }
}

#[test]
fn a_scene_without_noise_gets_no_allowance() {
    // One level of sRGB is about 0.005 here.
    let flat = |grey: f64| format!("render {{ samples: 1 }}\nsphere {{}}\nbackground {{ color: {grey} }}");
    let folder = approved(&flat(0.3));
    folder.write("scene.rts", flat(0.309)).run("test", 0);
    assert!(folder.write("scene.rts", flat(0.32)).says("test", 1).contains("% of its pixels differ"));
}

#[test]
fn update_renews_a_golden_whose_noise_differs() {
    let folder = approved(ROOM);
    assert!(folder.write("scene.rts", ROOM.replace("seed: 0", "seed: 1")).says("test --update", 0).contains("updated"));
    assert!(!folder.says("test", 0).contains("noise"));
}
