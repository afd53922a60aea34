//! Puts any text through the whole of rts, on small budgets and without the disk. The fuzzer uses it too.

use rts::language::eval::{Options, evaluate};
use rts::language::value::{Decoded, Decoder, FileError, Host, Limits};
use std::path::{Path, PathBuf};

const PARTS: &str = "let gold = matte { color: orange }\nfn bolt(size = 1) { sphere { radius: size } }\nbolt()\n";

/// Holds `scene.rts`, `parts.rts`, and one file that goes by any name that begins with `a.`.
struct Memory<'a> {
    scene: &'a str,
    file: &'a [u8],
}

impl Host for Memory<'_> {
    fn read(&self, path: &Path, decoder: Decoder) -> Result<Decoded, FileError> {
        let bytes = match path.to_str() {
            Some("scene.rts") => self.scene.as_bytes(),
            Some("parts.rts") => PARTS.as_bytes(),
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
pub fn picture_or_reports(text: &str, file: &[u8]) {
    let limits = Limits { steps: 200_000, shapes: 2_000, ..Limits::default() };
    let options = Options { size: Some((4, 3)), samples: Some(1), limits, ..Options::default() };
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
}
