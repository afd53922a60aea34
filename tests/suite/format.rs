//! The style, and `rts fmt` as a user runs it.

use crate::support::Folder;
use rts::language::syntax::{LONGEST_CHAIN, MOST_NESTING};
use rts::tools::format::format;
use std::io::Write;
use std::process::Stdio;

#[track_caller]
fn becomes(text: &str, want: &str) {
    assert_eq!(format(text).as_deref(), Some(want));
    assert_eq!(format(want).as_deref(), Some(want));
}

#[test]
fn spaces_and_separators_take_one_form() {
    becomes("sphere{radius:2;center:[ 0,- 1,0, ],}", "sphere { radius: 2, center: [0, -1, 0] }\n");
    becomes("var a=-2 ^ 2;a+=f( 1,b:! c )", "var a = -2^2\na += f(1, b: !c)\n");
    becomes("fn f(a,b=1)\n{let c=a,c}", "fn f(a, b = 1) { let c = a; c }\n");
    becomes("if a{1}\nelse if b{2}else{\n}", "if a { 1 } else if b { 2 } else {}\n");
    becomes("param n=1 in 0 ..= 2\nimport\"a\"as b", "param n = 1 in 0..=2\nimport \"a\" as b\n");
    becomes("[| x |x for[i,j]in v if i>0]", "[|x| x for [i, j] in v if i > 0]\n");
    becomes("v[ 1 .. ]+v[ ..2 ]+v[1../* a */]", "v[1..] + v[..2] + v[1 .. /* a */ ]\n");
    becomes(" \n\n", "");
}

#[test]
fn what_would_run_together_is_kept_apart() {
    becomes("0 .. .5; 2. .abs(); 2 .e1", "0 .. .5\n2. .abs()\n2 .e1\n");
    becomes("a; {b}; | | 1", "a;\n{ b };\n|| 1\n");
    becomes("a { b: 1; 2 }", "a { b: 1; 2 }\n");
}

#[test]
fn what_its_author_broke_stays_broken() {
    becomes("box {\nsize: 1, color: red }.scale(2)", "box {\n    size: 1\n    color: red\n}.scale(2)\n");
    becomes("box {}.scale(2)\n.fit(1)", "box {}\n    .scale(2)\n    .fit(1)\n");
    becomes("[\n[0,0],[0,1],\n[1,1]]", "[\n    [0, 0], [0, 1],\n    [1, 1],\n]\n");
    becomes("map(v, |x| {\nx })", "map(v, |x| {\n    x\n})\n");
    becomes("if a {\nb } else { c }", "if a {\n    b\n} else {\n    c\n}\n");
}

#[test]
fn a_long_line_breaks_at_its_outermost_place() {
    let (a, b) = ("a".repeat(60), "b".repeat(60));
    becomes(&format!("box {{ x: f({a}), y: {b} }}"), &format!("box {{\n    x: f({a})\n    y: {b}\n}}\n"));
    becomes(&format!("f({a}, {b})"), &format!("f(\n    {a},\n    {b},\n)\n"));
    becomes(&format!("let x = {a} * 2 - {b}"), &format!("let x = {a} * 2\n    - {b}\n"));
    becomes(&format!("box {{ x: {a} }}.f({b})"), &format!("box {{ x: {a} }}\n    .f({b})\n"));
    let fits = format!("f({}, 1) // {b}\n", "가".repeat(57));
    becomes(&fits, &fits);
    assert_eq!(format(&fits.replace('1', "10")).unwrap().lines().count(), 4);
}

#[test]
fn numbers_are_packed() {
    let row = |count| format!("    {}\n", vec!["100,"; count].join(" "));
    becomes(&format!("[\n{}]", "100,\n".repeat(50)), &format!("[\n{}{}{}]\n", row(23), row(23), row(4)));
    becomes("[\n1,\n2,\n3,\n4,\n5\n]", "[1, 2, 3, 4, 5]\n");
}

#[test]
fn comments_and_blank_lines_stay_in_place() {
    becomes("\n\n// a  \n\n\n\nx   // b\n\n\ny/* c */\n\n// d", "// a\n\nx // b\n\ny /* c */\n\n// d\n");
    becomes(
        "box { // a\n\nx: 1,\n\n// b\ny: 2\n// c\n\n}",
        "box { // a\n    x: 1\n\n    // b\n    y: 2\n    // c\n}\n",
    );
    becomes("f(a/* a */,/* b */b)", "f(a /* a */, /* b */ b)\n");
    becomes("[1, // a\n2 // b\n]", "[\n    1, // a\n    2, // b\n]\n");
    becomes("let x = 1 + // a\n2", "let x = 1 + // a\n    2\n");
    becomes("box {} // a\n// b\n.fit(1)", "box {} // a\n    // b\n    .fit(1)\n");
}

#[test]
fn the_deepest_and_longest_scripts_are_formatted() {
    let nest =
        |open: &str, close: &str| open.repeat(MOST_NESTING) + &"1, ".repeat(999) + "x" + &close.repeat(MOST_NESTING);
    let chain = |link: &str, end: &str| link.repeat(LONGEST_CHAIN / 3) + end;
    let nests = [nest("[", "]"), nest("f(", ")"), nest("group {", "}")];
    let chains = [
        chain("---", "1"),
        chain("1^1^1^", "1"),
        chain("1+1+1+", "1"),
        chain("|x| ", "1"),
        chain("if a {} else ", "{}"),
    ];
    for text in nests.into_iter().chain(chains).chain(["x".to_owned() + &chain(".f()", "")]) {
        let once = format(&text).unwrap_or_else(|| panic!("{}", &text[..20]));
        assert!(once.len() < 100 * text.len() && format(&once) == Some(once), "{}", &text[..20]);
    }
    assert_eq!(format(&format!("[{}]", nest("[", "]"))), None);
}

#[test]
fn a_folder_is_checked_and_formatted_and_a_broken_file_left_alone() {
    let folder = Folder::with("box {}\nsphere{ }");
    folder.write("parts/good.rts", "box {}\n").write("notes.txt", "a=1");
    assert_eq!(folder.says("fmt --check scene.rts parts", 1), "scene.rts:2: not formatted\n");
    assert_eq!(folder.read("scene.rts"), b"box {}\nsphere{ }");
    folder.write("broken.rts", "box{ size: [1 2] }").write("latin.rts", b"box{} // caf\xe9");
    let said = folder.says("fmt", 1);
    assert!(said.contains("broken.rts:1:") && said.contains("not valid UTF-8"), "{said}");
    assert_eq!(folder.read("scene.rts"), b"box {}\nsphere {}\n");
    assert_eq!(folder.read("broken.rts"), b"box{ size: [1 2] }");
    assert_eq!(folder.read("latin.rts"), b"box{} // caf\xe9");
    assert_eq!(folder.read("notes.txt"), b"a=1");
    assert_eq!(folder.says("fmt --check scene.rts parts", 0), "");
    assert!(folder.says("fmt scenes.rts", 1).contains("did you mean `scene.rts`"));
}

#[test]
fn line_ends_and_encodings_are_kept() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let folder = Folder::with(encode("\u{feff}/* 🙂\r\n*/\r\nlet 공=1;공"));
        folder.run("fmt scene.rts", 0);
        assert_eq!(folder.read("scene.rts"), encode("\u{feff}/* 🙂\r\n*/\r\nlet 공 = 1\r\n공\r\n"));
    }
}

#[test]
fn standard_input_goes_to_standard_output() {
    let folder = Folder::with("");
    for (text, status, want) in [("box{}", 0, "box {}\n"), ("box {}\n", 0, "box {}\n"), ("box {", 1, "")] {
        let pipe = Stdio::piped;
        let mut child = folder.command("fmt -").stdin(pipe()).stdout(pipe()).stderr(pipe()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &*output.stdout), (Some(status), want.as_bytes()));
    }
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with("box{}");
    let allow = |mode| std::fs::set_permissions(folder.path("scene.rts"), PermissionsExt::from_mode(mode)).unwrap();
    symlink("scene.rts", folder.path("link.rts")).unwrap();
    allow(0o440);
    assert!(folder.says("fmt link.rts", 1).contains("read-only"));
    allow(0o640);
    folder.run("fmt link.rts", 0);
    assert!(folder.path("link.rts").is_symlink());
    assert_eq!(folder.read("scene.rts"), b"box {}\n");
    assert_eq!(folder.path("scene.rts").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
