//! Starting, ending, and bad input.

use super::editor::{Editor, SCENE, position};
use crate::support::Folder;
use serde_json::{Value, json};

const REQUESTS: [&str; 7] =
    ["completion", "hover", "signatureHelp", "definition", "documentHighlight", "documentSymbol", "documentColor"];

#[test]
fn it_ends_well_only_after_shutdown() {
    let mut editor = Editor::new();
    editor.set(SCENE, "while true {}");
    assert_eq!(editor.request("shutdown", Value::Null).unwrap(), Value::Null);
    assert_eq!(editor.try_ask("hover", json!({})).unwrap_err().code, -32600);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));

    let mut editor = Editor::new();
    drop(editor.set(SCENE, "while true {}").server.stdin.take());
    assert_eq!(editor.server.wait().unwrap().code(), Some(1));
}

#[test]
fn input_that_is_not_the_protocol_gets_a_report() {
    let folder = Folder::with("sphere {}\n");
    let output = folder.command("lsp").stdin(std::fs::File::open(folder.path(SCENE)).unwrap()).output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    assert!(String::from_utf8_lossy(&output.stderr).contains("its input is not the protocol"));
}

#[test]
fn a_bad_message_is_refused_and_the_server_goes_on() {
    let mut editor = Editor::new();
    assert_eq!(editor.try_ask("hover", json!({})).unwrap_err().code, -32602);
    assert_eq!(editor.request("textDocument/hover", json!(7)).unwrap_err().code, -32602);
    assert_eq!(editor.request("no/such", json!({})).unwrap_err().code, -32601);
    editor.notify("textDocument/didOpen", json!([]));
    editor.set(SCENE, "/*🎱*/ spere {}").await_reports(SCENE, &["unknown-kind spere"]);
    for (line, character) in [(0, 3), (0, 999), (99, 0)] {
        editor.cursor = json!({ "line": line, "character": character });
        assert_eq!(editor.ask("hover", json!({})), Value::Null);
    }
}

#[test]
fn every_request_is_answered_at_every_keystroke() {
    let whole = "import \"p.rts\" as p\n// 🎱\nfn 말([a, b], c = |x| x) {\n    for i in [j for j in 0..=a if j > 1] {\n\
                 \tbox { color: [1, 0, 0], size: rgb(1, 2, 3).x }.scale(p.s); ..a\n    }\n}\nlet r = record { f: || #f80 }";
    let mut editor = Editor::new();
    for (cut, _) in whole.char_indices() {
        let (head, tail) = whole.split_at(cut);
        for text in [format!("{head}§"), format!("§{tail}"), format!("{head}§{}", &tail[tail.ceil_char_boundary(3)..])]
        {
            editor.set(SCENE, &text);
            for method in REQUESTS {
                assert!(editor.try_ask(method, json!({})).is_ok(), "{method} in {text}");
            }
        }
    }
}

#[test]
fn deep_nesting_is_answered() {
    let mut editor = Editor::new();
    for (piece, wanted) in [("group { ", "{"), ("f(", "("), ("[", "[")] {
        let text = piece.repeat(20_000);
        editor.set(SCENE, &text).cursor = position(&text, text.len());
        REQUESTS.iter().for_each(|method| assert!(editor.try_ask(method, json!({})).is_ok(), "{method} in {piece}"));
        editor.await_reports(SCENE, &[&format!("limit {wanted}")]);
    }
}
