//! Puts any text through the whole of rts, on small budgets and without the disk. The fuzzer uses it too.

use rts::language::eval::{Options, evaluate};
use rts::language::value::{Decoded, Decoder, FileError, Host, Limits};
use std::path::{Path, PathBuf};

const PARTS: &str = "let gold = matte { color: orange }\nfn bolt(size = 1) { sphere { radius: size } }\nbolt()\n";

/// Holds `scene.rts` and `parts.rts`.
struct Memory<'a>(&'a str);

impl Host for Memory<'_> {
    fn read(&self, path: &Path, decoder: Decoder) -> Result<Decoded, FileError> {
        let text = match path.to_str() {
            Some("scene.rts") => self.0,
            Some("parts.rts") => PARTS,
            _ => return Err(FileError::new("it does not exist", "check the path")),
        };
        (decoder.decode)(text.into(), path)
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

/// Panics unless the text gives either a picture or an error, and every report is fit to show.
pub fn picture_or_reports(text: &str) {
    let limits = Limits { steps: 200_000, shapes: 2_000, ..Limits::default() };
    let options = Options { size: Some((4, 3)), samples: Some(1), limits, ..Options::default() };
    let path = Path::new("scene.rts");
    let evaluation = evaluate(path, &Memory(text), &options);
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
