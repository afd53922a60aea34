//! Definitions, references and renaming.

use super::editor::{Editor, SCENE, items, position};
use crate::support::shown;
use rts::language::syntax::scan::{self, Class};
use serde_json::{Value, json};

#[test]
fn a_name_leads_to_the_definition_that_it_means() {
    let mut editor = Editor::new();
    for marked in [
        "let 공 = 1\n/* 🎱 */ let @공 = 공 + 1\nprint(\"🎱\", §공)",
        "let @r = 1\nlet r = §r + 1",
        "let r = 1\nfn f(@r) { sphere { radius: §r",
        "let @r = 1\nfn f(r = §r) {}",
        "fn f() { §later }\nlet @later = 1\nlet later = 2",
        "§f()\nfn @f() {}",
        "fn @f() {}\nlet f = 1\n§f()",
        "fn f(@size = 1) {}\nf(§size: 2)",
        "let @i = [1]\nfor i in §i {}",
        "let i = 1\nlet l = [§i for @i in 0..3]",
        "let @p = 1\nlet f = map([1], |p| p) + §p",
        "fn @twice(x) { x }\nlet y = pi.§twice()",
        "let mars = record { @mass: 1 }\nprint(mars.§mass)",
        "group { color: §c, let @c = red }",
        "let [a, [@b, c]] = v\nfn f() {\n    if a {\n        box { size: [§b,\n}",
    ] {
        let found = editor.set(SCENE, &marked.replace('@', "")).ask("definition", json!({}));
        let text = marked.replace('§', "");
        assert_eq!(found["range"]["start"], position(&text, text.find('@').unwrap()), "{marked}");
    }
    for text in ["print(§x)\nlet x = 1", "let floor = plane {}\nlet y = §floor(1)", "let x = 1\nlet y = v.§x"] {
        assert_eq!(editor.set(SCENE, text).ask("definition", json!({})), Value::Null, "{text}");
    }
    editor.folder.write("lib/parts.rts", "\n/* 🎱 */ fn 나사() {}");
    for (text, line, character) in [
        ("import \"lib/parts.rts\"\n§나사()", 1, 12),
        ("import \"lib\\parts.rts\" as p\np.§나사(", 1, 12),
        ("import \"lib/pa§rts.rts\"", 0, 0),
    ] {
        let found = editor.set(SCENE, text).ask("definition", json!({}));
        assert_eq!(found["uri"], editor.uri("lib/parts.rts"));
        assert_eq!(found["range"]["start"], json!({ "line": line, "character": character }));
    }
}

/// Each script asserts that the name at the cursor gives 7, which only the marked definition does.
#[test]
fn the_editor_and_a_run_agree_on_what_a_name_means() {
    let mut editor = Editor::new();
    editor.folder.write("parts.rts", "let n = 1");
    let mut wrong = Vec::new();
    for marked in [
        "fn @f() { 7 }\nvar f = || 1\nfn g() { §f() }\nassert(g() == 7)",
        "let @n = 7\nfor n in if true { [§n] } else { [] } { assert(n == 7) }",
        "for @n in if true { [7] } else { [] } { assert(§n == 7) }",
        "let @n = 7\nassert([n for n in if true { [§n] } else { [] }] == [7])",
        "let @n = 7\nassert(len([|n| n for i in 0..§n]) == 7)",
        "let @n = 7\nfn f(g = |n| n, m = §n) { m }\nassert(f() == 7)",
        "fn f() { §n }\nlet @n = 7\nimport \"parts.rts\"\nassert(f() == 7)",
        "import \"parts.rts\"\nlet @n = 7\nassert(§n == 7)",
        "let n = 1\ngroup { shadow: { assert(§n == 7); true }, let n = 2; let @n = 7 }",
        "let @n = 7\nif true {\n    fn f() { §n }\n    assert(f() == 7)\n}\nlet n = 1",
    ] {
        let text = marked.replace('§', "");
        let run = editor.folder.write(SCENE, text.replace('@', "")).evaluate(&Default::default());
        assert!(run.scene.is_some(), "{}", shown(&run));
        let found = editor.set(SCENE, &marked.replace('@', "")).ask("definition", json!({}));
        if found["range"]["start"] != position(&text, text.find('@').unwrap()) {
            wrong.push(marked);
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_name_is_found_beside_nesting_that_the_parser_refuses() {
    let mut editor = Editor::new();
    for nested in ["{ let a = ", "|a| ", "[a for a in ", "fn f(a = ", "for a in a { "] {
        let text = format!("let n = 1\nprint(§n)\n{}", nested.repeat(5_000));
        assert_eq!(editor.set(SCENE, &text).ask("definition", json!({}))["range"]["start"], position(&text, 4));
    }
}

#[test]
fn references_and_renaming_cross_files() {
    let mut editor = Editor::new();
    editor.folder.write("lib/parts.rts", "let 크기 = 1\nfn f(크기) { 크기 }").write("stranger.rts", "let 크기 = 2");
    editor.folder.write("far/user.rts", "import \"../lib/parts.rts\" as p\nbox { size: p.크기 }");
    editor.set(SCENE, "import \"lib/parts.rts\"\nprint(\"크기 🎱\", 크§기) // 크기\nsphere { radius: 크기 *");
    let mut files = |declaration: bool| {
        let found = editor.ask("references", json!({ "context": { "includeDeclaration": declaration } }));
        items(&found).map(|one| editor.name(one["uri"].as_str().unwrap())).collect::<Vec<_>>()
    };
    assert_eq!(files(true), ["far/user.rts", "lib/parts.rts", SCENE, SCENE]);
    assert_eq!(files(false), ["far/user.rts", SCENE, SCENE]);
    assert_eq!(items(&editor.ask("documentHighlight", json!({}))).len(), 2);
    let range = editor.ask("prepareRename", json!({}));
    assert_eq!(editor.quote(SCENE, &range), "크기");

    let edit = editor.ask("rename", json!({ "newName": "big" }));
    let after = |name: &str| editor.edited(name, &edit["changes"][editor.uri(name)]);
    assert_eq!(edit["changes"].as_object().unwrap().len(), 3);
    assert_eq!(after(SCENE), "import \"lib/parts.rts\"\nprint(\"크기 🎱\", big) // 크기\nsphere { radius: big *");
    assert_eq!(after("lib/parts.rts"), "let big = 1\nfn f(크기) { 크기 }");
    assert_eq!(after("far/user.rts"), "import \"../lib/parts.rts\" as p\nbox { size: p.big }");
}

#[test]
fn a_rename_that_would_change_the_scene_is_refused() {
    let mut editor = Editor::new();
    for (text, name, reason) in [
        ("let §a = 1\nlet b = 2\nprint(a)", "b", "clash with another of that name at scene.rts:3"),
        ("let §a = 1\nprint(a, pi)", "pi", "clash"),
        ("fn §f() {}\nfn g() {}", "g", "clash"),
        ("let §a = 1", "for", "cannot be a name"),
        ("let §a = 1", "b = 1; let c", "cannot be a name"),
        ("let §a = 1", "🎱", "cannot be a name"),
        ("§sphere {}", "ball", "predefined"),
        ("let r = record { §a: 1 }", "b", "field of a record"),
    ] {
        let refusal = editor.set(SCENE, text).try_ask("rename", json!({ "newName": name })).unwrap_err();
        assert!(refusal.message.contains(reason), "{text}: {}", refusal.message);
    }
}

/// The editor reads statements from tokens and brackets, and this holds its reading against the parser's.
#[test]
fn renaming_every_name_of_the_examples_keeps_their_pictures() {
    let (mut editor, mut renamed) = (Editor::new(), 0);
    for data in ["plot.csv", "protein.pdb"] {
        editor.folder.write(data, std::fs::read(format!("examples/{data}")).unwrap());
    }
    for path in rts::disk::scripts_in(&["examples".into()]) {
        let original = std::fs::read_to_string(&path).unwrap();
        if ["import ", "file:", "texture("].iter().any(|word| original.contains(word)) {
            continue;
        }
        let mut text = original.clone();
        for index in 0..scan::tokens(&original, 0).count() {
            let token = scan::tokens(&text, 0).nth(index).unwrap();
            if token.class == Class::Name && !token.text.starts_with("이름") {
                editor.set(SCENE, &text).cursor = position(&text, token.span.start as usize);
                if let Ok(edit) = editor.try_ask("rename", json!({ "newName": format!("이름{index}") })) {
                    text = editor.edited(SCENE, &edit["changes"][editor.uri(SCENE)]);
                    renamed += 1;
                }
            }
        }
        assert!(text.split("\nlet ").skip(1).all(|rest| rest.starts_with(['이', '['])), "{text}");
        let picture =
            |text: &str| editor.folder.write("a.rts", text).run("render a.rts -o - --size 16x12 --samples 1", 0).stdout;
        assert!(picture(&original) == picture(&text), "{}\n{text}", path.display());
    }
    assert!(renamed > 50, "{renamed}");
}
