//! Any bytes, as a texture or a panorama, give a picture or a report.

#![no_main]

#[path = "../../tests/suite/trial.rs"]
mod trial;

const SCENES: &[&str] = &[
    // Only TGA is known by its name.
    r#"sphere { color: texture("a.tga") }"#,
    r#"background { file: "a.tga" }"#,
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for scene in SCENES {
        trial::picture_or_reports(scene, bytes, trial::FUZZING_STEPS);
    }
});
