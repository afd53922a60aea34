//! Any bytes, as a font, give a picture or a report.

#![no_main]

#[path = "../../tests/suite/trial.rs"]
mod trial;

const SCENES: &[&str] = &[
    // A kerned pair, a ligature and an accent; then a solid; then a script that joins and runs from the right.
    r#"text { string: ["AV", "fié"], font: "a.ttf" }"#,
    r#"text { string: "o", font: "a.ttf", depth: 0.2, bevel: 0.02 }"#,
    r#"text { string: "باب", font: "a.ttf" }"#,
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for scene in SCENES {
        trial::picture_or_reports(scene, bytes, trial::FUZZING_STEPS);
    }
});
