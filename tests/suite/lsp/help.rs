//! Hover, signatures, the outline, colours and formatting.

use super::editor::{Editor, SCENE, items};
use serde_json::{Value, json};

#[test]
fn hover_gives_the_declarations() {
    let mut editor = Editor::new();
    let (sphere, mix) =
        (rts::language::library::kind("sphere").unwrap(), rts::language::library::function("mix").unwrap());
    for (text, word, wanted) in [
        ("/* 공 🎱 */ sph§ere {", "sphere", &[sphere.doc, sphere.example, "`radius`"][..]),
        ("sphere { radius§: ", "radius", &[sphere.fields[1].doc, "a number above 0", "Default: `1`"]),
        ("let mix = 1\nlet c = §mix(1,", "mix", &[mix.doc, &mix.signature()]),
        ("let c = checker(0, 1, si§ze: 2)", "size", &["of checker", "Default: `1`"]),
        ("l§et r = 1", "let", &["let name = value"]),
        ("box { color: ora§nge }", "orange", &["#ffa500"]),
        ("// 말 🐴\n// Two.\nfn 말(n = 2) { box {} }\ngroup { §말(", "말", &["fn 말(n = 2)\n```", "말 🐴\nTwo."]),
    ] {
        let hover = editor.set(SCENE, text).ask("hover", json!({}));
        assert_eq!(editor.quote(SCENE, &hover["range"]), word);
        wanted.iter().for_each(|part| assert!(hover["contents"]["value"].as_str().unwrap().contains(part), "{hover}"));
    }
    assert_eq!(editor.set(SCENE, "// sph§ere {}").ask("hover", json!({})), Value::Null);
}

#[test]
fn hover_gives_the_value_of_a_let() {
    let mut editor = Editor::new();
    editor.folder.write("parts.rts", "let 폭 = 6 * 7");
    editor.set(SCENE, "import \"parts.rts\"\nlet v = [1, 2, 폭] * 2\nsphere { center: v§, radius: ");
    editor.await_hover("Value: `[2, 4, 84]`");
    editor.set(SCENE, "import \"parts.rts\"\nbox { size: §폭 }").await_hover("let 폭 = 6 * 7\n```\n\nValue: `42`");
}

#[test]
fn signatures_mark_the_parameter_at_the_cursor() {
    let mut editor = Editor::new();
    for (text, wanted) in [
        ("let c = checker(§", "checker(<a>, b, size: 1)"),
        ("let c = checker(mix(1, 2, 3), [1, §", "checker(a, <b>, size: 1)"),
        ("let c = checker(size: §)", "checker(a, b, <size: 1>)"),
        ("let c = checker(1, 2, 3, §)", "checker(a, b, size: 1)"),
        ("box {}.translate(§)", "translate(thing, <offset>)"),
        ("fn 말(이름 = \"🐴\", 키 = 2) {}\n말(1, §", "말(이름 = \"🐴\", <키 = 2>)"),
        (
            "sphere {\n    radius: §\n}",
            "sphere { center: [0, 0, 0], <radius: 1>, shadow: true, visible: true, material, color }",
        ),
    ] {
        let help = editor.set(SCENE, text).ask("signatureHelp", json!({}));
        let (signature, active) = (&help["signatures"][0], help["activeParameter"].as_u64().unwrap() as usize);
        let mut label: Vec<u16> = signature["label"].as_str().unwrap().encode_utf16().collect();
        if let Some(ends) = signature["parameters"][active]["label"].as_array() {
            label.insert(ends[1].as_u64().unwrap() as usize, b'>'.into());
            label.insert(ends[0].as_u64().unwrap() as usize, b'<'.into());
        }
        assert_eq!(String::from_utf16(&label).unwrap(), wanted);
    }
    assert_eq!(editor.set(SCENE, "let x = sin(1)§").ask("signatureHelp", json!({})), Value::Null);
}

#[test]
fn the_outline_nests() {
    fn show(editor: &Editor, symbols: &Value) -> String {
        let one = |symbol: &Value| {
            assert_eq!(editor.quote(SCENE, &symbol["selectionRange"]), symbol["name"]);
            format!("{}({})", symbol["name"].as_str().unwrap(), show(editor, &symbol["children"]))
        };
        items(symbols).map(one).collect::<Vec<_>>().join(" ")
    }
    let text = "/* 🎱 */ param n = 1\nlet [a, b] = [1, 2]\nfn 말(m) {\n    let r =\n    let s = 1\n    cone { radius: \n}\n\
                group { for i in 0..n { box { material: matte {} } } }";
    let mut editor = Editor::new();
    let symbols = editor.set(SCENE, text).ask("documentSymbol", json!({}));
    assert_eq!(show(&editor, &symbols), "n() a() b() 말(r() s() cone()) group(box())");
    let flat = Editor::able_to(json!({})).set(SCENE, text).ask("documentSymbol", json!({}));
    assert_eq!((&flat[6]["name"], &flat[6]["containerName"]), (&json!("cone"), &json!("말")));
}

#[test]
fn colours_have_swatches_and_the_picker_keeps_their_form() {
    let mut editor = Editor::new();
    let text = "let blue = 1 // #123456\nprint(\"공 🎱 #fff\", #F80, rgb(255, 0, 51), red, blue, #12)\n\
                box { center: [1, 0, 0], color: [1, 0.2159, 0], ";
    let swatches = editor.set(SCENE, text).ask("documentColor", json!({}));
    let show = |swatch: &Value| {
        let bytes =
            ["red", "green", "blue"].map(|channel| (swatch["color"][channel].as_f64().unwrap() * 255.0).round());
        format!("{} {bytes:.0?}", editor.quote(SCENE, &swatch["range"]))
    };
    let wanted =
        ["#F80 [255, 136, 0]", "rgb(255, 0, 51) [255, 0, 51]", "red [255, 0, 0]", "[1, 0.2159, 0] [255, 128, 0]"];
    assert_eq!(items(&swatches).map(show).collect::<Vec<_>>(), wanted);
    for (swatch, wanted) in items(&swatches).zip(["#0080ff", "rgb(0, 128, 255)", "#0080ff", "[0, 0.214, 1]"]) {
        let picked = json!({ "range": swatch["range"], "color": { "red": 0, "green": 0.5, "blue": 1, "alpha": 1 } });
        assert_eq!(
            editor.ask("colorPresentation", picked)[0]["textEdit"],
            json!({ "range": swatch["range"], "newText": wanted })
        );
    }
}

#[test]
fn formatting_is_that_of_fmt_and_spares_a_broken_file() {
    let (mut editor, options) = (Editor::new(), json!({ "options": { "tabSize": 8, "insertSpaces": false } }));
    let tidy = "// 공 🎱\nsphere { radius: 2 } // 🎱\nbox {}\n";
    for text in ["// 공 🎱\nsphere{radius:2} // 🎱\nbox {}\n", "// 공 🎱\nsphere { radius: 2 } // 🎱\nbox{}"]
    {
        let edits = editor.set(SCENE, text).ask("formatting", options.clone());
        assert_eq!(editor.edited(SCENE, &edits), tidy);
    }
    assert_eq!(editor.set(SCENE, tidy).ask("formatting", options.clone()), json!([]));
    assert_eq!(editor.set(SCENE, "sphere{radius:").ask("formatting", options), Value::Null);
}
