//! Tables, JSON and lines of text, as people and programs save them.

use super::assert_refused;
use crate::support::Folder;

#[track_caller]
fn assert_reads(file: impl AsRef<[u8]>, call: &str, wanted: &str) {
    let script = format!("let got = {call}\nassert(got == {wanted}, str(got))\nsphere {{}}");
    Folder::with(script).write("a.txt", file).scene();
}

#[test]
fn a_table_reads_alike_however_it_is_saved() {
    let wanted = "[record { name: \"Zoë\", x: 1.5, code: \"007\" }, record { name: \"A, B\", x: -1250, code: \"\" }]";
    let plain = "name,x,code\nZoë,1.5,007\n\"A, B\",-1250,\n";
    let utf16: Vec<u8> = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [Vec<u8>; 15] = [
        plain.into(),
        plain.trim_end().into(),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")).into(),
        plain.replace('\n', "\r").into(),
        utf16,
        b"name,x,code\nZo\xeb,1.5,007\n\"A, B\",-1250,\n".into(),
        plain.replace('\n', ",\n").into(),
        "name;x;code\nZoë;1,5;007\nA, B;-1.250;\n".into(),
        "sep=;\nname;x;code\nZoë;1,5;007\nA, B;−1\u{a0}250;\n".into(),
        "name\tx\tcode\nZoë\t1.5\t007\nA, B\t-1,250\t\n".into(),
        "\"name\", \"x\", \"code\"\n\"Zoë\",\"1,5\", 007\n\"A, B\",-1250 ,\n".into(),
        format!("# a 5\" disk, \"sic\n#by a script\n\n{plain}# the end\n").into(),
        format!("Results\n{plain}").into(),
        format!("Results, March\n\n{plain}").into(),
        format!("Results,,\nsecond try,,\n,,\n{plain},,\n\n").into(),
    ];
    files.into_iter().for_each(|file| assert_reads(file, "csv(\"a.txt\")", wanted));
}

#[test]
fn unusual_tables_lose_no_row() {
    for (file, wanted) in [
        ("x,y\n", "[]"),
        ("x\n1\n\n2\n", "[record { x: 1 }, record { x: 2 }]"),
        ("color\n#note\n#ff0000\n", "[record { color: \"#ff0000\" }]"),
        (
            "#,color\n1,red\n#2,blue\n",
            "[record { \"#\": \"1\", color: \"red\" }, record { \"#\": \"#2\", color: \"blue\" }]",
        ),
        ("# x,y\n1.000e+00,2\n", "[record { x: 1, y: 2 }]"),
        (",2020\n0,5\n", "[record { \"\": 0, \"2020\": 5 }]"),
        ("x,y\n1,\n2,3\n", "[record { x: 1, y: \"\" }, record { x: 2, y: 3 }]"),
        ("x;y\n1,250;1\n", "[record { x: 1.25, y: 1 }]"),
        ("x;y\n1.250;1\n", "[record { x: 1.25, y: 1 }]"),
        ("host,x\n192.168.100.200,inf\n", "[record { host: \"192.168.100.200\", x: \"inf\" }]"),
    ] {
        assert_reads(file, "csv(\"a.txt\")", wanted);
    }
    assert_reads("Bob,,\nAnn,1,2\n", "csv(\"a.txt\", header: false)", "[[\"Bob\", \"\", \"\"], [\"Ann\", 1, 2]]");
    assert_reads("1,5;2\n3;4,5\n", "csv(\"a.txt\", header: false)", "[[1.5, 2], [3, 4.5]]");
    assert_reads("x,y\n\"a\n\"\"b\",2\n", "len(csv(\"a.txt\")[0].x)", "4");
}

#[test]
fn a_wrong_table_shows_its_own_line_and_the_scenes() {
    for (file, words) in [
        ("x,y\r\n1,2\r\n\r\n3,4,5\r\n6,7", ["a.csv:4:1", "3 cells, but the header has 2"]),
        ("x,y\n1,2\n3\n4,5", ["a.csv:3:1", "1 cell,"]),
        ("x,y\na,1,2\nb,3,4\n", ["a.csv:2:1", "3 cells"]),
        ("1,2\n3,4", ["a.csv:1:1", "header: false"]),
        ("x,x\n1,2", ["a.csv:1:1", "named `x`"]),
        ("x,y\n1,\"2\n3,4\n", ["a.csv:2:3", "never closed"]),
        ("x,y\n1,\"1,250\"\n", ["a.csv:2:4", "thousands"]),
        ("x;y\n1,5;1.250\n", ["a.csv:2:5", "thousands"]),
        ("1 2 3\n4 5 6\n", ["a.csv:1:1", "split(line)"]),
        ("\r\n", ["no rows", "export"]),
        ("PK\x03\x04", ["spreadsheet", "CSV"]),
    ] {
        assert_refused(
            Folder::with("print(csv(\"a.csv\"))").write("a.csv", file),
            &[words[0], words[1], "scene.rts:1:11"],
        );
    }
}

#[test]
fn json_keeps_its_order_and_shows_where_it_is_wrong() {
    let file = "\u{feff}{\"z\": [1, 2.5, -3e0], \"a\": null, \"m\": {\"on\": true}, \"a\": \"\\u00eb\"}";
    assert_reads(file, "values(json(\"a.txt\"))", "[[1, 2.5, -3], \"ë\", record { on: true }]");
    for (file, words) in [
        ("[1,\n \"é\", NaN]", ["a.json:2:7", "`null`"]),
        ("{\"a\": 1}\n{\"a\": 2}", ["a.json:2:1", "one value"]),
        ("[1, 2", ["a.json:1:5", "cut short"]),
        (&"[".repeat(100_000), ["a.json:1:", "limit"]),
    ] {
        assert_refused(Folder::with("print(json(\"a.json\"))").write("a.json", file), &words);
    }
}

#[test]
fn lines_have_no_ends() {
    for file in ["a\n\n b", "\u{feff}a\r\n\r\n b\r\n", "a\r\r b\r"] {
        assert_reads(file, "lines(\"a.txt\")", "[\"a\", \"\", \" b\"]");
    }
}

#[test]
fn an_empty_cell_can_be_told_from_a_number() {
    assert_reads("x,y\n1,\n2,3\n", "[row.x for row in csv(\"a.txt\") if row.y != \"\"]", "[2]");
    assert_reads("[[1], null]", "[\"\" == item for item in json(\"a.txt\")]", "[false, true]");
}

#[test]
fn cells_that_are_named_as_missing_are_empty() {
    let file = "x;NA\nNA;-999\n1,5;2\n";
    for (call, wanted) in [
        (r#"map(csv("a.txt", missing: "NA"), values)"#, r#"[["", -999], [1.5, 2]]"#),
        (r#"csv("a.txt", missing: ["NA", "-999"])[0]"#, r#"record { x: "", NA: "" }"#),
        (r#"[csv("a.txt", missing: marks)[0].x for marks in [[], "NA", "?"]]"#, r#"["NA", "", "NA"]"#),
        (r#"[number(row.NA) for row in csv("a.txt")]"#, "[-999, 2]"),
    ] {
        assert_reads(file, call, wanted);
    }
    assert_reads("1,NA\n2,NA\n", r#"csv("a.txt", header: false, missing: "NA")"#, r#"[[1, ""], [2, ""]]"#);
    let folder = Folder::with(r#"print(csv("a.csv", missing: "NA"))"#);
    assert_refused(folder.write("a.csv", "x,y\n1,2\n3\n"), &["a.csv:3:1", "1 cell,"]);
}

#[test]
fn a_title_as_wide_as_the_table_is_told_by_the_empty_row_below_it() {
    for (file, wanted) in [
        ("Title, with comma\n\nx,y\n1,2\n", r#"["x", "y"]"#),
        ("Title, 2024\r\n,\r\nx,y\r\na,NA\r\nb,2\r\n", r#"["x", "y"]"#),
        ("Heights\n\nx\n1\n2\n", r#"["x"]"#),
        // In these, the first row is the header.
        ("x,y\n\n1,2\n3,4\n", r#"["x", "y"]"#),
        ("x,y\n\na,b\nc,d\n", r#"["x", "y"]"#),
        ("x,y\n\na,NA\nb,2\n", r#"["x", "y"]"#),
        ("x,y\n\na,-\nb,2\n", r#"["x", "y"]"#),
        ("x\r\r\nunknown\r\r\n1\r\r\n", r#"["x"]"#),
        ("x\r\nunknown\r\n1\r\n", r#"["x"]"#),
    ] {
        assert_reads(file, "keys(csv(\"a.txt\")[0])", wanted);
    }
}
