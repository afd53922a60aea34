//! Starting, ending, and bad input.

use super::editor::{Editor, SCENE, position};
use crate::support::Folder;
use serde_json::{Value, json};
use std::io::Write;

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

fn framed(body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

/// A notification, in which `half` stands for each `§`.
fn with_half(method: &str, params: Value, half: &[u8]) -> Vec<u8> {
    let body = json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string();
    framed(body.split('§').map(str::as_bytes).collect::<Vec<_>>().join(half))
}

#[test]
fn half_a_surrogate_pair_keeps_its_place() {
    let mut editor = Editor::new();
    for half in [&br"\ud83c"[..], br"\uDFB1", b"\xed\xa0\xbc", b"\xff"] {
        editor.set(SCENE, "");
        let document = json!({ "uri": editor.uri(SCENE), "version": 0 });
        let changes = json!([{ "text": "/* § 🎱 \\ud83c §§ */ bax {}" }]);
        let change = json!({ "textDocument": document, "contentChanges": changes });
        editor.server.stdin.as_mut().unwrap().write_all(&with_half("textDocument/didChange", change, half)).unwrap();
        let range = json!({ "start": { "line": 0, "character": 22 }, "end": { "line": 0, "character": 22 } });
        editor.change(SCENE, json!([{ "range": range, "text": "o" }]), "/* ? 🎱 \\ud83c ?? */ boax {}".into());
        editor.await_reports(SCENE, &["unknown-kind boax"]);
    }
}

#[test]
fn an_edit_may_split_a_surrogate_pair() {
    let mut editor = Editor::new();
    for (from, to, left) in [(2, 3, "/*?*/ spere {}"), (3, 4, "/*?*/ spere {}"), (3, 3, "/*??*/ spere {}")] {
        let range = json!({ "start": { "line": 0, "character": from }, "end": { "line": 0, "character": to } });
        editor.set(SCENE, "/*🎱*/ spere {}").change(SCENE, json!([{ "range": range, "text": "" }]), left.into());
        editor.await_reports(SCENE, &["unknown-kind spere"]);
    }
}

#[test]
fn a_malformed_message_ends_nothing() {
    let deep = format!(r#"{{"id":2,"method":"textDocument/hover","params":{}{}}}"#, "[".repeat(9999), "]".repeat(9999));
    let input = [
        framed(r#"{"id":9,"result":null}"#),
        framed(r#"{"id":1,"method":"initialize","params":{"capabilities":{}}}"#),
        framed(r#"{"method":"$/setTrace"}"#),
        framed("{\"id\":"),
        framed("7"),
        framed(deep),
        framed(r#"{"id":2.5,"method":"textDocument/hover"}"#),
        framed(r#"{"id":3,"method":4}"#),
        b"noise\r\nContent-Length: many\r\n\r\n{}".into(),
        b"Content-Length: 99999999999999\r\n\r\n{}".into(),
        b"Content-Length: 4\n\n{\"method\":\"cut short\"}".into(),
        framed(r#"{"id":4,"method":"shutdown"}"#),
        framed(r#"{"method":"exit"}"#),
    ];
    let folder = Folder::with(input.concat());
    let output = folder.command("lsp").stdin(std::fs::File::open(folder.path(SCENE)).unwrap()).output().unwrap();
    assert_eq!(output.status.code(), Some(0), "{}", String::from_utf8_lossy(&output.stderr));
    let output = String::from_utf8(output.stdout).unwrap();
    let bodies = output.split("Content-Length").filter_map(|message| Some(message.split_once("\r\n\r\n")?.1));
    let responses = bodies.map(|body| serde_json::from_str::<Value>(body).unwrap());
    let answers: Value = responses.map(|response| json!([response["id"], response["error"]["code"]])).collect();
    let (unparsed, invalid) = (-32700, -32600);
    let wanted = json!([
        [1, null],
        [null, unparsed],
        [null, invalid],
        [2, invalid],
        [2.5, invalid],
        [3, invalid],
        [null, unparsed],
        [4, null]
    ]);
    assert_eq!(answers, wanted);
}
