//! Each runaway is refused at its place, with the name of its limit.

use crate::support::{Folder, reports, shown};
use rts::language::eval::Options;
use rts::language::value::Limits;

#[track_caller]
fn refused(text: &str, limits: Limits, line: usize, words: &str) {
    let evaluation = Folder::with(text).evaluate(&Options { limits, ..Options::default() });
    let said = shown(&evaluation);
    assert!(evaluation.scene.is_none() && evaluation.reports.len() == 1, "{said}");
    assert!(
        said.starts_with("limit") && said.contains(words) && said.contains(&format!("scene.rts:{line}:")),
        "{said}"
    );
}

#[test]
fn a_budget_is_reported_at_the_loop_that_spent_it() {
    let limits = Limits { steps: 1_000_000, shapes: 1000, pixels: 100, ..Limits::default() };
    refused("for i in 0..3 {\n while true {\n  for j in 0..3 {}\n }\n}", limits, 2, "--max-steps");
    refused("fn ball() { sphere {} }\nwhile true {\n ball()\n}", limits, 2, "--max-shapes");
    refused("sphere {}\nimage { width: 11, height: 10 }", limits, 2, "--max-pixels");
    let limits = Limits { memory: 1_000_000, ..Limits::default() };
    refused("var all = []\nwhile true { all = [..all, sphere {}] }", limits, 2, "--max-memory");
}

#[test]
fn work_on_a_large_value_is_counted_by_its_size() {
    let limits = Limits { steps: 1_000_000, ..Limits::default() };
    let record = format!("record {{ {} }}", (0..5000).map(|i| format!("a{i}: 1, ")).collect::<String>());
    for (value, work) in [
        ("[sphere {} for i in 0..5000]", "group { big }"),
        ("linspace(0, 1, 500)", "dot(big, big)"),
        ("linspace(0, 1, 500)", "big * 2"),
        (&record, "record { ..big }"),
    ] {
        refused(&format!("let big = {value}\nfor i in 0..400 {{ let x = {work} }}"), limits, 2, "steps");
    }
}

#[test]
fn a_built_in_that_gives_little_pays_for_what_it_reads() {
    let limits = Limits { steps: 1_000_000, ..Limits::default() };
    let is_free = |work: &&str| {
        let text = format!("let big = linspace(0, 1, 5000)\nfor i in 0..2000 {{ let x = {work} }}");
        Folder::with(text).evaluate(&Options { limits, ..Options::default() }).scene.is_some()
    };
    let works = ["sd_sphere(big, 1)", "sd_box(big, 1)", "bounds([big, sphere {}])", "contains(record {}, big)"];
    assert_eq!(works.into_iter().filter(is_free).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_range_is_not_searched_for_shapes() {
    assert_eq!(reports("print(bounds(0..1e15))"), [("wrong-type", 1)]);
}

#[test]
fn a_fixed_limit_names_itself() {
    for (text, words) in [
        ("[".repeat(100_000), "limit of 1,000"),
        ("-".repeat(100_000) + "1", "10,000 operators"),
        ("fn f(n) { f(n + 1) }; f(0)".into(), "10,000 calls"),
        ("var a = []; while true { a = [a] }".into(), "limit of 20,000"),
        ("var a = [1]; while true { a = [a, a] }".into(), "25,000,000 items"),
        ("var s = \"a\"; while true { s += s }".into(), "100,000,000 bytes"),
        ("var g = sphere {}; while true { g = group { g, g } }".into(), "1,000,000,000 shapes"),
        ("while true { light { position: [0, 1, 0] } }".into(), "100,000 lights"),
        ("image { width: 70000 }".into(), "65535"),
    ] {
        refused(&text, Limits::default(), 1, words);
    }
}

#[test]
fn a_long_statement_is_not_read_again_for_every_mistake() {
    let text = format!("group {{\n// {}\n{}}}", "-".repeat(2_000_000), "sphere { radius 1 }\n".repeat(40));
    assert_eq!(reports(text), [("syntax", 3), ("syntax", 4), ("syntax", 5)]);
}

#[test]
fn a_flood_of_stray_characters_ends_the_reading() {
    let file = rts::language::syntax::parse(&"@".repeat(100_000));
    assert!(file.mistakes.len() == 1 && file.holes.len() < 10_000);
}

#[test]
fn a_flag_raises_a_budget() {
    let folder = Folder::with("for i in 0..1_000_000 {}");
    assert!(folder.says("check scene.rts --max-steps 1", 1).contains("1,000,000 steps"));
    assert_eq!(folder.says("check scene.rts --max-steps 100", 0), "");
}

#[test]
fn a_script_that_is_too_large_is_not_read() {
    let folder = Folder::with("");
    std::fs::File::create(folder.path("scene.rts")).unwrap().set_len(Limits::SCRIPT_BYTES + 1).unwrap();
    assert!(folder.says("check scene.rts", 1).contains("limit of 128 MB"));
}

#[test]
fn recursion_through_a_built_in_goes_as_deep_as_any() {
    assert_eq!(reports("fn f(n) { if n == 0 { 0 } else { 1 + sum(map([n - 1], f)) } }\nassert(f(9990) == 9990)"), []);
}
