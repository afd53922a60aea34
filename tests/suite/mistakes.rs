//! Ordinary mistakes, and the habits of other languages: one report each, on the right line, that says what to type.

use crate::support::{Folder, shown};
use rts::eval::Options;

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
    ] {
        let evaluation = Folder::with(text).evaluate(&Options::default());
        let fix = evaluation.reports[0].fix.as_ref().unwrap_or_else(|| panic!("no fix in {}", shown(&evaluation)));
        let mut mended = text.to_owned();
        mended.replace_range(fix.span.range(), &fix.text);
        assert_eq!(shown(&Folder::with(mended).evaluate(&Options::default())), "", "{text}");
    }
}
