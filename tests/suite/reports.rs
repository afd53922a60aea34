//! How reports look. `tests/reports/CODE.rts` raises each code, and its snapshot lies beside it.

use crate::support::{Folder, reports};
use rts::language::diag::Code;

/// A first line of `// rts ARGUMENTS` gives the command, if that is not `rts check`.
#[test]
fn every_code_has_a_snapshot() {
    // No script is known to raise `internal`.
    for code in Code::NAMES.iter().filter(|code| **code != Code::Internal.name()) {
        let path = format!("tests/reports/{code}.rts");
        let source = std::fs::read_to_string(&path).unwrap_or_else(|_| panic!("write {path}, which raises `{code}`"));
        let arguments = source.lines().next().and_then(|line| line.strip_prefix("// rts "));
        let folder = Folder::with(&source);
        let output = folder
            .write("old.part", include_bytes!("../parts/version-1.part"))
            .command(arguments.unwrap_or("check scene.rts"))
            .env("PATH", folder.path("no-programs"))
            .output()
            .unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(said.lines().next() == Some(code) && said.matches("help: ").count() == 1, "{path} gives\n{said}");
        insta::with_settings!({ snapshot_path => "../reports", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(*code, format!("{source}\n{said}"));
        });
    }
}

#[track_caller]
fn said(source: impl AsRef<[u8]>) -> String {
    Folder::with(source).says("check scene.rts", 1)
}

#[test]
fn the_way_a_file_is_saved_changes_no_report() {
    let text = "// 공 🙂\nsphere {\n\tcenter: [0 1, 0]\n}\nplane { pont: 1 }\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(reports(text), [("missing-comma", 3), ("unknown-field", 5)]);
    for saved in [text.replace('\n', "\r\n"), text.replace('\n', "\r"), format!("\u{feff}{text}"), text.trim().into()] {
        assert_eq!(said(&saved), said(text), "{saved:?}");
    }
    assert_eq!(said(utf16), said(text));
}

#[test]
fn a_label_stands_under_its_word() {
    for before in ["\t", "let 반지름 = 1;\t", "/* 🙂 */ "] {
        let said = said(format!("{before}sphere {{ raduis: 1 }}"));
        let column = |word: &str| {
            let line = said.lines().skip(3).find(|line| line.contains(word)).unwrap();
            console::measure_text_width(&line[..line.find(word).unwrap()])
        };
        assert_eq!(column("raduis"), column("───┬──"), "{said}");
        assert!(said.contains(&format!("scene.rts:1:{}", before.chars().count() + 10)), "{said}");
    }
}

#[test]
fn a_megabyte_on_one_line_gives_a_short_report() {
    let late = said(format!("{}plane {{ pont: 1 }}", "sphere {}; ".repeat(100_000)));
    assert!(late.len() < 1000 && late.contains("scene.rts:1:1100009") && late.contains("{ pont: 1 }"), "{late}");
    let long = "a".repeat(1_000_000);
    for text in [format!("print({long})"), format!("sphere {{ {long}: 1 }}"), format!("assert(false, \"{long}\")")] {
        assert!(said(text).len() < 4000);
    }
}

#[test]
fn a_mistake_at_the_end_of_the_file_is_shown() {
    for text in ["let a =", "let a =\n\n", "let a = 1 +\r\n", "sphere {", "sphere {}.", "fn f()", "let a = \"", "/*"] {
        let said = said(text);
        assert!(said.contains("scene.rts:1:") && said.contains(text.trim()), "{said}");
    }
}

#[test]
fn escape_bytes_never_reach_the_terminal() {
    let folder =
        Folder::with("print(\"\x1b[2J\") // \x1b]0;title\x07\nassert(false, \"\x1b[31m\u{9b}\")\nimport \"\x1b[1m\"");
    for arguments in ["check scene.rts", "check \x1b[1m.rts", "\x1b[1m.rts", "render scene.rts --size \x1b[1m"] {
        let said = String::from_utf8(folder.command(arguments).output().unwrap().stderr).unwrap();
        assert!(!said.is_empty() && !said.contains(['\x1b', '\x07', '\u{9b}']), "{said:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_or_a_device_is_refused() {
    let folder = Folder::with("import \"pipe.rts\"");
    assert!(std::process::Command::new("mkfifo").arg(folder.path("pipe.rts")).status().unwrap().success());
    for arguments in ["check scene.rts", "check pipe.rts", "render pipe.rts", "check /dev/zero"] {
        assert!(folder.says(arguments, 1).contains("a pipe or a device"), "{arguments}");
    }
}
