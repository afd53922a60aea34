//! Puts any text through the whole of rts, on small budgets and without the disk. The fuzzer uses it too.

use rts::language::eval::{Options, evaluate};
use rts::language::value::{Decoded, Decoder, FileError, Host, Limits};
use std::path::{Path, PathBuf};

/// Enough for a sky, or a few letters with bevels.
pub const FUZZING_STEPS: u64 = 2_000_000;

/// A small, sound file for each reader. `fuzz/script.dict` has their names.
const FILES: [(&str, &str); 6] = [
    ("parts.rts", "let gold = matte { color: orange }\nfn bolt(size = 1) { sphere { radius: size } }\nbolt()\n"),
    ("rows.csv", "name,x\na,1\nb,2.5\n"),
    ("tree.json", r#"{ "name": "a", "x": [1, 2, 3] }"#),
    ("wood.ppm", "P3 2 1 255 255 0 0 0 0 255\n"),
    ("tile.obj", "mtllib tile.mtl\no top\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 3/1\n"),
    ("tile.mtl", "newmtl paint\nmap_Kd wood.ppm\n"),
];

/// Holds `scene.rts`, the [`FILES`], and one file that goes by any name that begins with `a.`.
struct Memory<'a> {
    scene: &'a str,
    file: &'a [u8],
}

impl Host for Memory<'_> {
    fn read(&self, path: &Path, decoder: Decoder) -> Result<Decoded, FileError> {
        let bytes = match path.to_str() {
            Some("scene.rts") => self.scene.as_bytes(),
            Some(name) if let Some((_, text)) = FILES.iter().find(|(own, _)| *own == name) => text.as_bytes(),
            Some(name) if name.starts_with("a.") => self.file,
            _ => return Err(FileError::new("it does not exist", "check the path")),
        };
        (decoder.decode)(bytes.into(), path)
    }

    fn find(&self, _: &Path, written: &str) -> PathBuf {
        written.into()
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.into()
    }

    fn print(&self, _: &str) {}

    fn memory_used(&self) -> u64 {
        0
    }

    fn is_cancelled(&self) -> bool {
        false
    }
}

/// Panics unless the text gives either a picture or an error, and every report is fit to show. It may read the `file`.
/// Gives whether there was a picture.
pub fn picture_or_reports(text: &str, file: &[u8], steps: u64) -> bool {
    let limits = Limits { steps, shapes: 2_000, ..Limits::default() };
    // One sample sees one moment, in which nothing blurs.
    let samples = if text.contains("shutter") { 2 } else { 1 };
    let options = Options { size: Some((4, 3)), samples: Some(samples), limits, ..Options::default() };
    let path = Path::new("scene.rts");
    let evaluation = evaluate(path, &Memory { scene: text, file }, &options);
    for report in &evaluation.reports {
        let shown = rts::report::text(report, &evaluation.sources, false);
        assert!(shown.contains("help: ") && !report.help.is_empty(), "no help in\n{shown}");
        assert!(shown.contains(".rts:"), "no place in\n{shown}");
        assert!(!shown.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')), "control bytes in {shown:?}");
        assert!(shown.len() < 20_000, "a report of {} bytes", shown.len());
        assert!(rts::report::json(report, &evaluation.sources, path)["line"].as_u64() >= Some(1));
    }
    let has_errors = evaluation.reports.iter().any(|report| report.is_error());
    assert_eq!(evaluation.scene.is_none(), has_errors, "there must be a scene or an error, and not both");
    if let Some(scene) = evaluation.scene {
        let mut shot = scene.shot();
        shot.settings.depth = Some(shot.settings.depth().min(4));
        assert_eq!(shot.render().pixels().count(), 12);
    }
    !has_errors
}
