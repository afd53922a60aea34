//! Any bytes, as a table, as JSON or as lines, give a value or a report.

#![no_main]

#[path = "../../tests/suite/trial.rs"]
mod trial;

const SCENES: &[&str] = &[
    r#"print(csv("a.csv"))"#,
    r#"print(csv("a.csv", header: false))"#,
    r#"print(json("a.json"))"#,
    r#"print(lines("a.txt"))"#,
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for scene in SCENES {
        trial::picture_or_reports(scene, bytes, trial::FUZZING_STEPS);
    }
});
