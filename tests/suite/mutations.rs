//! Any text gives a picture or a report, and never a panic or a hang.

use crate::trial::{FUZZING_STEPS, picture_or_reports};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use rts::language::syntax::scan::{Class, tokens};

#[derive(Clone, Copy, Debug)]
enum Slip {
    Delete,
    Double,
    SwapWithNext,
    SwapWith(Index),
}

fn slipped(text: &str, place: Index, slip: Slip) -> String {
    let spans: Vec<_> = tokens(text, 0).filter(|token| token.class != Class::Comment).map(|t| t.span.range()).collect();
    let at = place.index(spans.len());
    let (mut result, token) = (text.to_owned(), &text[spans[at].clone()]);
    let mut swap = |other: usize| {
        let (first, last) = (spans[at.min(other)].clone(), spans[at.max(other)].clone());
        result.replace_range(last.clone(), &text[first.clone()]);
        result.replace_range(first, &text[last]);
    };
    match slip {
        Slip::SwapWithNext => swap((at + 1) % spans.len()),
        Slip::SwapWith(other) => swap(other.index(spans.len())),
        Slip::Delete => result.replace_range(spans[at].clone(), ""),
        Slip::Double => result.insert_str(spans[at].end, &format!(" {token}")),
    }
    result
}

#[test]
fn an_example_with_one_slip_gives_a_picture_or_a_report() {
    let paths = rts::disk::scripts_in(&["examples".into()]);
    let examples: Vec<String> = paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let slips = prop_oneof![
        Just(Slip::Delete),
        Just(Slip::Double),
        Just(Slip::SwapWithNext),
        any::<Index>().prop_map(Slip::SwapWith)
    ];
    let texts = (prop::sample::select(examples), any::<Index>(), slips)
        .prop_map(|(text, place, slip)| slipped(&text, place, slip));
    let config = Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&texts, |text| {
        picture_or_reports(&text, &[], 200_000);
        Ok(())
    });
    outcome.unwrap();
}

/// Otherwise the fuzzer would stop at the report, and never see what lies behind it.
#[test]
fn the_fuzzers_seeds_give_pictures() {
    for path in rts::disk::scripts_in(&["fuzz/seeds".into()]) {
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(picture_or_reports(&text, &[], FUZZING_STEPS), "{}", path.display());
    }
}
