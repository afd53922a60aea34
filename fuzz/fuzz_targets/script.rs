//! Any text gives a picture or a report.

#![no_main]

#[path = "../../tests/suite/trial.rs"]
mod trial;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    trial::picture_or_reports(&String::from_utf8_lossy(bytes), &[], trial::FUZZING_STEPS);
});
