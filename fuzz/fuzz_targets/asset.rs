//! Any bytes, as a glTF file, an MTL file, a table or a texture, give a picture or a report.

#![no_main]

#[path = "../../tests/suite/trial.rs"]
mod trial;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let scenes: &[&str] = match bytes {
        [b'{', ..] | [b'g', b'l', b'T', b'F', ..] => {
            &["mesh { file: \"a.glb\" }", "mesh { file: \"a.glb\", animation: \"0\", time: 0.4 }"]
        }
        // It is its own library, since each of the two formats passes over the other's statements.
        [b'm', b't', b'l', ..] => &["mesh { file: \"a.obj\" }"],
        [b'[', ..] => &["print(json(\"a.json\"))"],
        [b'x' | b'#' | b's', b'=' | b',' | b';' | b' ' | b'e', ..] => {
            &["print(csv(\"a.csv\"))", "print(csv(\"a.csv\", header: false))"]
        }
        _ => &["sphere { color: texture(\"a.tga\") }"],
    };
    scenes.iter().for_each(|scene| trial::picture_or_reports(scene, bytes));
});
