//! Ordinary mistakes, and the habits of other languages: one report each, on the right line, that says what to type.

use crate::support::{Folder, shown};
use rts::language::eval::Options;

/// Each case of the file is a script. A line that ends in `//~ WORDS` must get a report with those words, and no
/// other line any.
#[test]
fn each_mistake_gives_one_report_that_says_what_to_type() {
    let mut wrong = String::new();
    for case in include_str!("mistakes.txt").replace("\r\n", "\n").split("\n\n") {
        let lines = case.lines().map(|line| line.split_once(" //~ ").unwrap_or((line, "")));
        let (script, words): (Vec<&str>, Vec<&str>) = lines.unzip();
        let expected: Vec<_> = (1..).zip(words).filter(|(_, words)| !words.is_empty()).collect();
        let evaluation = Folder::with(script.join("\n")).evaluate(&Options::default());
        let fits = evaluation.reports.iter().zip(&expected).all(|(report, (line, words))| {
            let (source, span) = evaluation.sources.locate(report.label.span);
            source.position(span.start).0 == *line && format!("{} {}", report.message, report.help).contains(words)
        });
        if !fits || evaluation.reports.len() != expected.len() {
            wrong += &format!("{case}\n{}\n", shown(&evaluation));
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_fix_mends_its_mistake() {
    for text in [
        "sphere { center: <0, 1, 0> }",
        "sphere { center: {0, 1, 0} }",
        "sphere { center: 0, 1, 0 }",
        "sphere { \"radius\": 2 }",
        "sphere { radius = 2 }",
        "sphere { radius: 2 ** 2 }",
        "sphere { colour: red }",
        "sphere { color: ff8800 }",
        "sphere { center: [0, –1, 0] }",
        "sphere { radius: \x1b[31m2 }",
        "camera { fov: 40° }",
        "render { method: whitted }",
        "render { method: “depth” }",
        "var n = 0\nn++",
        "camera { fov: 2 * atan(0.3) }",
        "sphere { radius: 2 + sin(30) }",
        "sphere { radius: 2 + sin(30.) }",
        "union() { sphere {} }",
    ] {
        let evaluation = Folder::with(text).evaluate(&Options::default());
        let fix = evaluation.reports[0].fix.as_ref().unwrap_or_else(|| panic!("no fix in {}", shown(&evaluation)));
        let mut mended = text.to_owned();
        mended.replace_range(fix.span.range(), &fix.text);
        assert_eq!(shown(&Folder::with(mended).evaluate(&Options::default())), "", "{text}");
    }
}

#[test]
fn a_key_that_is_no_name_keeps_its_quotes() {
    for (key, typed) in [("in", "In"), ("aream²", "aream2")] {
        let text = format!("let row = record {{ \"{key}\": 1 }}\nprint(row.{typed})");
        let evaluation = Folder::with(text).evaluate(&Options::default());
        assert!(evaluation.reports[0].help.contains(&format!("[\"{key}\"]")), "{}", shown(&evaluation));
    }
}

/// The advice is put in the place of the phrase, and must give what the phrase gives in its own language.
#[test]
fn advice_gives_what_was_meant() {
    let names = "let v = [5, 6, 7, 8]\nlet n = 3\nlet half = atan(1)\n";
    for (phrase, meant) in [
        ("[0:2:10]", "[0, 2, 4, 6, 8, 10]"),
        ("[0:3:10]", "[0, 3, 6, 9]"),
        ("[3:-1:1]", "[3, 2, 1]"),
        ("[1:n]", "[1, 2, 3]"),
        ("[0:n:n + 4]", "[0, 3, 6]"),
        ("[n - 1:n - 1:2 * n]", "[2, 4, 6]"),
        ("range(n)", "[0, 1, 2]"),
        ("0..6 step 2", "[0, 2, 4]"),
        ("v[1:3]", "[6, 7]"),
        ("v[1:]", "[6, 7, 8]"),
        ("v[:-1]", "[5, 6, 7]"),
        ("v[::2]", "[5, 7]"),
        ("v[::-1]", "[8, 7, 6, 5]"),
        ("n + 3 in v", "true"),
        ("2 in [1, n]", "false"),
        ("2 not in v", "true"),
    ] {
        let evaluation = Folder::with(format!("{names}let got = {phrase}")).evaluate(&Options::default());
        let [report] = &evaluation.reports[..] else { panic!("{phrase}\n{}", shown(&evaluation)) };
        let advice = report.help.split('`').nth(1).unwrap();
        let mended = Folder::with(format!("{names}assert(({advice}) == {meant})")).evaluate(&Options::default());
        assert_eq!(shown(&mended), "", "{phrase}");
    }
}

#[test]
fn an_import_of_another_kind_of_file_says_how_to_read_it() {
    let mut wrong = String::new();
    for (name, advice) in [
        ("a.glb", "mesh { file: \"a.glb\" }"),
        ("a.webp", "texture(\"a.webp\")"),
        ("a.exr", "background { file: \"a.exr\" }"),
        ("a.ttf", "font: \"a.ttf\""),
        ("a.csv", "csv(\"a.csv\")"),
        ("a.json", "json(\"a.json\")"),
        ("a.fbx", "glTF"),
        ("a.pfm", "EXR"),
    ] {
        let said =
            shown(&Folder::with(format!("import \"{name}\"")).write(name, "1 2 3").evaluate(&Options::default()));
        wrong += if said.contains(advice) { "" } else { &said };
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_file_that_is_no_script_gets_one_report() {
    let rows = "name,x,y\n".to_owned() + &"a b,1.5,2 cm\n".repeat(80);
    let folder = Folder::with("");
    folder.write("rows.csv", &rows).write("rows.txt", &rows).write("points.dat", "1,2,3\n".repeat(80));
    folder.write("rows.json", "{\"a\": [1, 2]}").write("truck.glb", b"glTF\x02\0\0\0");
    folder
        .write("part.OBJ", "v 0 0 0\n".repeat(80))
        .write("wood.png", b"\x89PNG\xff\0")
        .write("gear.scad", "module gear() { cube(1); }");
    for (name, advice) in [
        ("rows.csv", "is a table"),
        ("rows.txt", "is data"),
        ("points.dat", "is data"),
        ("part.OBJ", "mesh { file: \"part.OBJ\" }"),
        ("wood.png", "texture(\"wood.png\")"),
        ("gear.scad", "another language"),
    ] {
        folder.write("scene.rts", format!("import \"{name}\"\nsphere {{ radius: x }}"));
        let evaluation = folder.evaluate(&Options::default());
        let said = shown(&evaluation);
        assert!(evaluation.reports.len() == 1 && said.contains(advice) && said.contains("scene.rts:1:"), "{said}");
    }
    assert_eq!(folder.says("render part.OBJ", 1).matches("help: ").count(), 1);
    folder.write("parts.inc", "let x = 2").write("scene.rts", "import \"parts.inc\"\nsphere { radius: x }").scene();
}

#[test]
fn an_unknown_name_is_reported_after_many_calls_of_a_records_function() {
    let calls = "assert(r.f())\n".repeat(1100);
    for last in ["print(nope)", "nope()", "r.nope()"] {
        let text = format!("let r = record {{ f: || true }}\n{calls}{last}");
        assert_eq!(crate::support::reports(&text), [("unknown-name", 1102)], "{last}");
    }
}
