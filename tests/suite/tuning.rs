//! Choices for a `param`, the camera's options, and the preview's state without its page.

use crate::support::{Folder, scene};
use rts::language::source::Source;
use rts::language::syntax::Script;
use rts::preview::{Action, Tuning, Usage};
use std::sync::Arc;
use std::time::Duration;

fn usage(text: &str) -> Usage {
    Usage::of(&[Arc::new(Script::new(Source::new("scene.rts", text)))])
}

fn said(folder: &Folder, arguments: &str, status: i32) -> String {
    let output = folder.run(arguments, status);
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn a_param_takes_only_its_choices() {
    let folder = Folder::with(
        "let steel = metal {}
let sizes = [1 / 3, 2]
param finish = \"oak\" in [\"oak\", \"slate\"]
param stuff = matte {} in [matte {}, steel]
param size = 2 in sizes
print(finish, stuff, size * 3)
sphere {}",
    );
    let printed = said(&folder, "check scene.rts --set finish=slate --set stuff=steel --set size=0.333333333333333", 0);
    assert!(printed.contains("slate metal {} 1\n"), "{printed}");
    assert!(said(&folder, "check scene.rts --set finish=slat", 2).contains("did you mean `\"slate\"`?"));
    assert!(said(&folder, "check scene.rts --set size=big", 2).contains("give `0.333333333333333` or `2`"));
    folder.write("scene.rts", "param n = 3 in [1, 2]");
    assert!(said(&folder, "check scene.rts", 1).contains("`n` is 3, which is none of its choices"));
    folder.write("scene.rts", "param n = 3 in []");
    assert!(said(&folder, "check scene.rts", 1).contains("a range or a list of choices must follow `in`"));
}

#[test]
fn the_cameras_options_give_the_picture_of_such_a_camera() {
    let shapes = "image { width: 40, height: 30 }\nbox {}\nsphere { center: [1, 0, 1] }\n";
    let flat = "projection: \"orthographic\"";
    let folder = Folder::with(format!("{shapes}camera {{ {flat} }}"));
    folder.write(
        "moved.rts",
        format!("{shapes}camera {{ {flat}, position: [-3, 2, 5], look_at: [0, 0.5, 0], height: 3 }}"),
    );
    let moved = folder.run("render scene.rts -o - --position -3,2,5 --look-at [0,0.5,0] --view-height 3", 0);
    assert_eq!(moved.stdout, folder.run("render moved.rts -o -", 0).stdout);
    assert!(said(&folder, "render scene.rts --position 1,nan,2", 2).contains("three numbers"));
}

#[test]
fn a_number_is_whole_where_the_script_counts_with_it() {
    for (text, is_whole) in [
        ("for i in 0..n { sphere {} }", true),
        ("let all = 2 * n + 1\nprint([i for i in 0..all])", true),
        ("fn ring(size, count) { for i in 0..count {} }\nring(1, n)", true),
        ("fn ring(size, count) { for i in 0..count {} }\nring(n, count: 3)", false),
        ("fn ring(n) { for i in 0..n {} }\nsphere { radius: n }", false),
        ("fn tree(depth) { if depth > 0 { tree(depth - 1) } }\ntree(n)", true),
        ("print([red, blue][(n + 1) % 2])", true),
        ("if n == 2 { sphere {} }", true),
        ("if n > 2 { sphere {} }", false),
        ("for i in 0..floor(n) {}", false),
        ("render { depth: n }", true),
        ("param m = 1 in 1..n\nprint(linspace(0, 1, m))", true),
    ] {
        assert_eq!(usage(text).whole.contains("n"), is_whole, "{text}");
    }
    let colors = usage("let paint = tint * 0.5\nsphere { center: place, color: paint }").colors;
    assert!(colors.contains("tint") && !colors.contains("place"));
}

/// The values that are still tuned after `a` and `b` have been moved in one script, and another is saved.
fn kept(before: &str, after: &str, actions_at_the_save: u64) -> Vec<String> {
    let mut tuning = Tuning::default();
    tuning.hear_of_save(&scene(before), Usage::default(), 0);
    for name in ["a", "b"] {
        tuning.act(Action::Set(name.into(), "9".into()), Duration::ZERO);
    }
    tuning.hear_of_save(&scene(after), Usage::default(), actions_at_the_save);
    tuning.inputs().values.into_iter().map(|(name, _)| name).collect()
}

#[test]
fn an_edit_wins_over_an_earlier_move_of_that_value_alone() {
    let script = "let base = 2\nparam a = base + 1\nparam b = 2 * a";
    assert_eq!(kept(script, &script.replace("base + 1", "base+1"), 2), ["a", "b"]);
    assert_eq!(kept(script, &script.replace("base + 1", "5"), 2), ["b"]);
    assert_eq!(kept(script, &script.replace("base + 1", "5"), 0), ["a", "b"]);
    let script = script.replace("2 * a", "1");
    assert_eq!(kept(&script, &script.replace("base = 2", "base = 3"), 2), ["b"]);
}

#[test]
fn a_param_that_moves_the_camera_wins_over_an_earlier_orbit() {
    let script =
        |far: u32| scene(&format!("param far = {far}\ncamera {{ position: [0, 0, far], look_at: [0, 0, 0] }}"));
    let mut tuning = Tuning::default();
    tuning.hear_of_save(&script(5), Usage::default(), 0);
    tuning.act(Action::Orbit([std::f64::consts::FRAC_PI_2, 0.0]), Duration::ZERO);
    assert_eq!(tuning.viewpoint().position, Some(glam::DVec3::X * 5.0));
    assert_eq!(tuning.inputs(), Default::default(), "an orbit needs no new run");
    tuning.act(Action::Set("far".into(), "9".into()), Duration::ZERO);
    tuning.hear_of_run(&tuning.inputs(), &script(9));
    assert_eq!(tuning.viewpoint().position, None);
}
