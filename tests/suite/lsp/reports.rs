use super::editor::{Editor, SCENE, items, position};
use serde_json::json;

#[test]
fn reports_follow_the_unsaved_text_after_korean_and_emoji() {
    let (mut editor, text) = (Editor::new(), "let 이름 = \"공 🎱\"\r\n/* 🎱 공 */ sphere { raduis: len(이름) }\r\n");
    let reports = editor.set(SCENE, text).await_reports(SCENE, &["unknown-field raduis"]);
    assert_eq!(reports[0]["range"]["start"], json!({ "line": 1, "character": 20 }));
    assert_eq!(reports[0]["message"], "`sphere` has no field `raduis`\nhelp: did you mean `radius`?");
    assert_eq!(reports[0]["severity"], 1);

    let (at, second) = (text.find("raduis").unwrap(), text.replace("raduis", "radius"));
    let sign = position(&second, second.find("len").unwrap());
    let changes = json!([
        { "range": { "start": position(text, at + 3), "end": position(text, at + 5) }, "text": "iu" },
        { "range": { "start": sign, "end": sign }, "text": "-" },
    ]);
    editor.change(SCENE, changes, second.replace("len", "-len")).await_reports(SCENE, &["out-of-range -len(이름)"]);

    let reports = editor.set(SCENE, "let 남음 = 1\nsphere {}").await_reports(SCENE, &["unused 남음"]);
    assert_eq!((&reports[0]["severity"], &reports[0]["tags"]), (&json!(2), &json!([1])));
    editor.close(SCENE);
    editor.await_reports(SCENE, &[]);
}

#[test]
fn a_text_that_is_no_file_is_checked() {
    Editor::new().set("untitled:Untitled-1", "spere {}").await_reports("untitled:Untitled-1", &["unknown-kind spere"]);
}

#[test]
fn a_quick_fix_mends_the_text() {
    let mut editor = Editor::new();
    editor.set(SCENE, "/* 🎱 */ sphere { radu§is: 1 }\nspere {}");
    editor.await_reports(SCENE, &["unknown-field raduis", "unknown-kind spere"]);
    let range = json!({ "start": editor.cursor, "end": editor.cursor });
    let actions = editor.ask("codeAction", json!({ "range": range, "context": { "diagnostics": [] } }));
    assert_eq!(items(&actions).map(|action| &action["title"]).collect::<Vec<_>>(), ["Replace `raduis` with `radius`"]);
    let mended = editor.edited(SCENE, &actions[0]["edit"]["changes"][editor.uri(SCENE)]);
    assert_eq!(mended, "/* 🎱 */ sphere { radius: 1 }\nspere {}");
    let only = json!({ "range": range, "context": { "diagnostics": [], "only": ["refactor"] } });
    assert_eq!(editor.ask("codeAction", only), json!([]));
}

#[test]
fn reports_of_an_import_follow_its_file_and_its_buffer() {
    let (mut editor, inner) = (Editor::new(), "부품 함/inner.rts");
    editor
        .folder
        .write("other.rts", "let one = 1")
        .write("lib/parts.rts", format!("import \"../{inner}\"\nlet r = 크기"));
    editor.folder.write(inner, "let 크기 = /* 🎱 */ nothing");
    editor.set(SCENE, "import \"other.rts\"\nimport \"lib/parts.rts\"\nsphere { radius: r * one }");
    let echo = editor.await_reports(SCENE, &["unknown-name \"lib/parts.rts\""]);
    assert_eq!(echo[0]["relatedInformation"][0]["location"]["uri"], editor.uri(inner));
    editor.await_reports(inner, &["unknown-name nothing"]);

    editor.folder.write(inner, "let 크기 = -1");
    editor.await_reports(SCENE, &["out-of-range r * one"]);
    editor.await_reports(inner, &[]);
    editor.set(inner, "let 크기 = 2").await_reports(SCENE, &[]);
    editor.close(inner);
    editor.await_reports(SCENE, &["out-of-range r * one"]);
}

#[test]
fn a_mistake_in_an_imported_function_shows_at_its_call() {
    let mut editor = Editor::new();
    editor.set(SCENE, "import \"new.rts\"\nball(-1)").await_reports(SCENE, &["unreadable \"new.rts\""]);
    editor.set("new.rts", "fn ball(r) { sphere { radius: r } }");
    editor.await_reports("new.rts", &["out-of-range r"]);
    editor.await_reports(SCENE, &["out-of-range ball"]);
}

#[test]
fn reports_follow_a_model() {
    let mut editor = Editor::new();
    editor.folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n");
    let reports = editor.set(SCENE, "mesh { file: \"a.obj\" }").await_reports(SCENE, &["unreadable \"a.obj\""]);
    assert_eq!(editor.quote("a.obj", &reports[0]["relatedInformation"][0]["location"]["range"]), "9");
    editor.folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    editor.await_reports(SCENE, &[]);
}

/// A run that had ended would have reported its limit, so each list here came before that.
#[test]
fn a_runaway_holds_up_nothing_and_an_edit_ends_it() {
    let mut editor = Editor::new();
    for turn in 0..20 {
        editor.set(SCENE, &format!("print(\"Content-Length: {turn}\")\nwhile true {{}}\nsphere {{ raduis: 1, § }}"));
        editor.await_reports(SCENE, &["unknown-field raduis"]);
        assert_eq!(editor.ask("completion", json!({}))[0]["label"], "center");
    }
    editor.set(SCENE, "print(1)\nsphere { radius: -1 }").await_reports(SCENE, &["out-of-range -1"]);
}
