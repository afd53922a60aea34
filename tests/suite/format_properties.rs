//! Formatting any script keeps its tree and its comments, and a second time changes nothing.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use rts::language::syntax::parse;
use rts::language::syntax::scan::{Class, tokens};
use rts::tools::format::format;
use std::cell::Cell;

/// In these, `E` is an expression, `S` statements, `~` any blanks, and a space is blanks within a line.
#[rustfmt::skip]
const EXPRESSIONS: &[&str] = &[
    "E~+~E", "E~- E", "E-E", "E~*~E", "E~^~E", "E~.. E", "E..=~E", "E~&&~E", "E~<~E", "-~E", "!~E", "(~E~)", "x[~E~]",
    "[~]", "[~E~]", "[~E~,~..E~,~E,~]", "[~1~,~-~2,~3,4,~5~]", "[~[1,~2]~,~[3],~[]~]", "[~E ~for [a~,~b] ~in ~E ~if ~E~]",
    "f(~)", "f(~E~)", "f(~a,~E~)", "f(~E~,~size :~E,~)", "E~.x", "E~.e1", "E~.f(~E~)", "E~.f()~.g(E)~.x",
    "|~|~E", "|~a~,~b~=~1~|~E", "{~S~}", "box~{~}", "box~{~S~}", "if ~(E)~{~S~}", "if a~{S}~else ~if b {}~else~{~S~}",
];
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "E", "E", "S ;~S", "S ,~S", "S \n~S", "S\n\nS", "let a =~E", "var [~a,[b]~] =~E", "a +=~E", "size :~E", "..a",
    "param a = E in ~E", "fn f (~a~,~b~=~E~)~{~S~}", "for a ~in ~(E)~{~S~}", "while ~a~{~S~}", "return E",
];
#[rustfmt::skip]
const WORDS: &[&str] = &[
    "a", "1", "2.", ".5", "1.e3", "40deg", "#F80", "\"// a\"", "true", "반지름", "[0,1,0]", "a_name_that_takes_a_third_of_a_line_or_so",
];
const SHORT_STATEMENTS: &[&str] = &["a", "a: 1", "break", "continue", "return", "import \"a\" as b"];
const SPACES: &[&str] = &[" ", "\t ", " /* a */ ", "/* b\n  c */"];
const BLANKS: &[&str] = &[" ", "\n", "\n\n\n", " // d \n", "\n// e\n\n", "/* f */", "\n/* g */ /* h */\n"];

/// Fills in a form as `choices` say. Once they run out, it takes the plainest way.
fn expand(form: &str, depth: u32, noise: usize, choices: &mut impl Iterator<Item = usize>) -> String {
    let fill = |c: char| {
        let choice = choices.next().unwrap_or(0);
        let pick = |forms: &[&'static str]| forms[choice / 16 % forms.len()];
        let is_noisy = 15 - choice % 16 < noise;
        match c {
            'E' if depth == 0 || choice.is_multiple_of(4) => pick(WORDS).into(),
            'S' if depth == 0 || choice.is_multiple_of(8) => pick(SHORT_STATEMENTS).into(),
            'E' => expand(pick(EXPRESSIONS), depth - 1, noise, choices),
            'S' => expand(pick(STATEMENTS), depth - 1, noise, choices),
            ' ' if is_noisy => pick(SPACES).into(),
            '~' => if is_noisy { pick(BLANKS) } else { "" }.into(),
            _ => c.to_string(),
        }
    };
    form.chars().map(fill).collect()
}

/// The tree without its places, and the words that those places held.
fn meaning(text: &str) -> (String, String) {
    let tree = format!("{:?}", parse(text).statements);
    let shape = tree.split("Span {").map(|part| part.split_once('}').map_or(part, |(_, rest)| rest)).collect();
    let code = tokens(text, 0).filter(|token| !matches!(token.class, Class::Comment | Class::LineEnd));
    (shape, code.map(|token| token.text).filter(|text| !matches!(*text, "," | ";")).collect())
}

fn comments(text: &str) -> Vec<&str> {
    tokens(text, 0).filter(|token| token.class == Class::Comment).map(|token| token.text.trim_end()).collect()
}

/// Runs `cases` texts, of which those that parse must hold. Gives how many did.
fn hold(cases: u32, texts: impl Strategy<Value = String>) -> u32 {
    let parsed = Cell::new(0);
    let config = Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&texts, |text| {
        let formatted = format(&text);
        prop_assert_eq!(formatted.is_some(), parse(&text).mistakes.is_empty());
        let Some(once) = formatted else { return Ok(()) };
        parsed.set(parsed.get() + 1);
        prop_assert_eq!(format(&once), Some(once.clone()));
        prop_assert!(meaning(&once) == meaning(&text), "it became {once:?}");
        prop_assert_eq!(comments(&once), comments(&text));
        prop_assert!(once.lines().all(|line| line == line.trim_end()), "it became {once:?}");
        Ok(())
    });
    outcome.unwrap();
    parsed.get()
}

#[test]
fn a_generated_script_keeps_its_meaning() {
    let texts = (select(&[0, 1, 3, 8][..]), prop::collection::vec(0..1usize << 16, 0..300))
        .prop_map(|(noise, choices)| expand("~S\nS~", 5, noise, &mut choices.into_iter()));
    assert!(hold(10_000, texts) > 5_000);
}

#[test]
fn an_example_with_blanks_put_in_keeps_its_meaning() {
    let paths = rts::disk::scripts_in(&["examples".into()]);
    let examples: Vec<String> = paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let additions = prop::collection::vec((any::<prop::sample::Index>(), select(BLANKS)), 0..4);
    let texts = (select(examples), additions).prop_map(|(mut text, additions)| {
        for (place, blank) in additions {
            let starts: Vec<u32> = tokens(&text, 0).map(|token| token.span.start).collect();
            text.insert_str(*place.get(&starts) as usize, blank);
        }
        text
    });
    assert!(hold(1_000, texts) > 500);
}
