use super::editor::{Editor, SCENE, items};
use serde_json::json;

impl Editor {
    fn labels(&mut self, text: &str) -> Vec<String> {
        let offers = self.set(SCENE, text).ask("completion", json!({}));
        items(&offers).map(|offer| offer["label"].as_str().unwrap().into()).collect()
    }

    /// Both lists are split at spaces.
    #[track_caller]
    fn offers(&mut self, text: &str, present: &str, absent: &str) {
        let labels = self.labels(text);
        let has = |word: &str| labels.iter().any(|label| label == word);
        assert!(present.split_whitespace().all(has) && !absent.split_whitespace().any(has), "{text}\n{labels:?}");
    }

    #[track_caller]
    fn accept(&mut self, text: &str, label: &str) -> String {
        let offers = self.set(SCENE, text).ask("completion", json!({}));
        let offer = items(&offers).find(|offer| offer["label"] == label).unwrap_or_else(|| panic!("{text}\n{offers}"));
        self.edited(SCENE, &json!([offer["textEdit"]]))
    }
}

#[test]
fn kinds_come_with_what_they_need() {
    let mut editor = Editor::new();
    editor.offers("§", "sphere camera let for mix", "radius");
    assert_eq!(editor.accept("/* 공 🎱 */ sph§", "sphere"), "/* 공 🎱 */ sphere { $0 }");
    assert_eq!(editor.accept("unl§", "unlit"), "unlit { color: ${1:#ff8800}$0 }");
    assert_eq!(editor.accept("sp§ere { radius: 2 }", "sphere"), "sphere { radius: 2 }");
    assert_eq!(editor.labels("sphere { material: §")[0..2], ["matte", "phong"]);
    assert_eq!(Editor::able_to(json!({})).accept("sphere { rad§", "radius"), "sphere { radius: ");
}

#[test]
fn the_fields_not_yet_given_are_offered_in_a_broken_file() {
    let mut editor = Editor::new();
    for text in [
        "sphere { radius: 1, § }",
        "sphere { c§, radius: 1 }",
        "sphere { radius: 1, §",
        "sphere {\n    radius: 1\n    §\nbox { color: red }",
        "sphere {\n    ce§\n    radius:\n}",
        "fn 공() {\n    for i in 0..3 {\n        sphere { radius: [1, 2][i], §\n    }\n}\nbox { color: red }",
        "let x = (1 +\nsphere { radius: 1, § }",
        "if true { sphere { radius: 1; cen§ter: [0, 0, 0] } }",
    ] {
        assert_eq!(editor.labels(text), ["center", "shadow", "visible", "material", "color"], "{text}");
    }
    assert_eq!(editor.accept("sphere { § }", "radius"), "sphere { radius: ${1:1} }");
    editor.offers("group { color: red\n    § }", "material sphere let", "color");
    editor.offers("let sphere = true\nif sphere { § }", "box", "radius");
    editor.offers("sphere { color: checker(0, §) }", "b size red", "a radius");
}

#[test]
fn every_declared_field_and_choice_is_offered() {
    let mut editor = Editor::new();
    for kind in rts::language::library::kinds() {
        let fields: Vec<_> = kind.fields.iter().map(|field| field.name).collect();
        editor.offers(&format!("{} {{ §", kind.name), &fields.join(" "), "");
        for field in kind.fields {
            if let rts::language::value::Type::Choice(choices) = field.ty {
                assert_eq!(editor.labels(&format!("{} {{ {}: \"§\" }}", kind.name, field.name)), choices);
            }
        }
    }
    assert_eq!(editor.accept("render { method: \"p§ }", "path"), "render { method: \"path\" }");
    assert_eq!(editor.accept("render { method: § }", "\"path\""), "render { method: \"path\" }");
    editor.offers("render { method: if § }", "frame", "");
    assert_eq!(editor.labels("light { falloff: § }")[..2], ["true", "false"]);
}

#[test]
fn names_are_those_in_scope() {
    let mut editor = Editor::new();
    editor.folder.write("parts.rts", "let 금 = 1\nvar own = 2\nfn bolt(n) { let inner = n }");
    let before = "import \"parts.rts\"\nlet 크기 = 1\nfor gone in 0..2 { let lost = 1 }\n";
    let text = format!("{before}fn f(a, [b, c]) {{\n    for i in 0..a {{\n        box {{ size: mix(§\nlet later = 1");
    editor.offers(&text, "크기 금 bolt f a b c i later pi", "gone lost own inner n");
    editor.offers("let early = 1\nlet this = §\nlet later = 1\nfn g() {}", "early g", "this later");
    editor.offers("var count = 0\nlet fixed = 1\nfn f() { §", "fixed", "count");
    editor.offers("var count = 0\nlet f = |x| §", "count x", "f");
    editor.offers("fn f() {\n    let inner = 1\nprint(§)", "f", "inner");
    editor.offers("for i in 0..3 { print(2 * §\nbox {}", "i", "");
    editor.offers("for i in 0..3 {}\n{ let inner = 1; § }", "inner", "i");
    editor.offers("for i in 0..3 {\n    if §\n    } else { box {} }\n}", "i", "");
    editor.offers("sdf { distance: |p| length(§", "p", "");
    editor.offers("sdf { distance: |p| p.x, color: § }", "red", "p");
    editor.offers("let l = [§ for i in 0..2 for j in 0..i]", "i j", "l");
    assert_eq!(editor.accept("let 크기 = 1\nprint(\"🎱\", 크§)", "크기"), "let 크기 = 1\nprint(\"🎱\", 크기)");
    assert_eq!(editor.labels("import \"parts.rts\" as parts\nparts.§\nbox {}"), ["금", "bolt", "scene"]);
}

#[test]
fn members_suit_what_stands_before_the_dot() {
    let mut editor = Editor::new();
    editor.offers("let ball = sphere {}\nball.§", "radius translate", "x sin");
    editor.offers("box {}\n    .ro§", "rotate_y size", "radius");
    editor.offers("let mars = record { 질량: 1 }\nmars.§", "질량", "radius");
    assert_eq!(editor.labels("matte { color: |h| h.§ }"), ["position", "world", "normal", "uv", "view", "distance"]);
    editor.offers("fn twice(x) { x * 2 }\nsdf { distance: |p| p.§", "x xz length twice", "uv");
}

#[test]
fn paths_are_those_of_the_right_files() {
    let mut editor = Editor::new();
    for name in [
        "부품.rts",
        "wood.png",
        "models/토끼.OBJ",
        "models/notes.txt",
        ".hidden.rts",
        "a.glb",
        "b.TTF",
        "c.csv",
        "d.json",
    ] {
        editor.folder.write(name, "");
    }
    assert_eq!(editor.labels("import \"§\""), ["부품.rts", "models/"]);
    assert_eq!(editor.labels("sphere { color: texture(\"§"), ["wood.png", "models/"]);
    for (start, name) in
        [("mesh { file: ", "a.glb"), ("text { font: ", "b.TTF"), ("csv(", "c.csv"), ("json(", "d.json")]
    {
        assert_eq!(editor.labels(&format!("{start}\"§")), [name, "models/"]);
    }
    assert!(editor.labels("lines(\"§").iter().any(|label| label == "d.json"));
    assert_eq!(editor.labels("mesh { file: \"models\\§\" }"), ["토끼.OBJ"]);
    assert_eq!(editor.accept("mesh { file: \"models/토§.ob\" }", "토끼.OBJ"), "mesh { file: \"models/토끼.OBJ\" }");
    assert_eq!(editor.accept("import \"부§", "부품.rts"), "import \"부품.rts\"");
}

#[test]
fn nothing_is_offered_where_nothing_fits() {
    let mut editor = Editor::new();
    for text in
        ["// sph§", "/* § */", "let ra§", "let §", "fn f(a, §) {}", "print(\"§\")", "let x = 1.§", "box { color: #f§ }"]
    {
        assert_eq!(editor.labels(text), [""; 0], "{text}");
    }
    let divided = json!({ "context": { "triggerKind": 2, "triggerCharacter": "/" } });
    assert_eq!(editor.set(SCENE, "let x = 1 /§").ask("completion", divided), json!([]));
}
