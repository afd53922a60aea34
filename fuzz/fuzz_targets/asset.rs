//! Any bytes, as a model with its materials, give a picture or a report.

#![no_main]

#[path = "../../tests/suite/trial.rs"]
mod trial;

const SCENES: &[&str] = &[
    // glTF, PLY and STL are known by their bytes. An OBJ file with `mtllib a.mtl` is its own library, since each of
    // the two formats passes over the statements of the other.
    r#"mesh { file: "a.obj" }"#,
    r#"mesh { file: "a.obj", part: "top", smooth: true }"#,
    r#"mesh { file: "a.glb", animation: "0", time: 0.4 }"#,
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for scene in SCENES {
        trial::picture_or_reports(scene, bytes, trial::FUZZING_STEPS);
    }
});
