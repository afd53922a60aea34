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
        ("if n != 0 { sphere { radius: n } }", false),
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

fn save(tuning: &mut Tuning, text: &str) {
    let scene = (!text.contains("oops")).then(|| scene(text));
    tuning.hear_of_save(usage(text), scene.as_ref(), tuning.actions);
}

fn set(tuning: &mut Tuning, names: &[&str]) {
    names.iter().for_each(|name| tuning.act(Action::Set(name.to_string(), "9".into()), Duration::ZERO));
}

fn tuned(tuning: &Tuning) -> Vec<String> {
    tuning.inputs().values.into_iter().map(|(name, _)| name).collect()
}

#[test]
fn an_edit_wins_over_an_earlier_move_of_that_value_alone() {
    let script = "let base = 2\nparam a = base + 1\nparam b = 2 * a\nif a > 0 { param c = 1 }";
    for (old, new, kept) in [
        ("base + 1", "base+1", &["a", "b", "c"][..]),
        ("base + 1", "-5", &["b", "c"]),
        ("base = 2", "base = 3", &["b", "c"]),
        ("c = 1", "c = 2", &["a", "b"]),
        ("param b", "let b", &["a", "c"]),
        ("param b = 2 * a", "oops", &["a", "b", "c"]),
    ] {
        let mut tuning = Tuning::default();
        save(&mut tuning, script);
        set(&mut tuning, &["a", "b", "c"]);
        save(&mut tuning, &script.replace(old, new));
        assert_eq!(tuned(&tuning), kept, "{new}");
    }
}

#[test]
fn a_move_wins_over_an_earlier_edit_that_took_effect_later() {
    let script =
        |value: u32| format!("param a = {value}\ncamera {{ position: [0, 0, {value}], look_at: [0, 0, 0] }}\n");
    let mut tuning = Tuning::default();
    save(&mut tuning, &script(1));
    save(&mut tuning, &(script(2) + "oops"));
    set(&mut tuning, &["a"]);
    tuning.act(Action::Zoom(5.0), Duration::ZERO);
    save(&mut tuning, &script(2));
    assert_eq!(tuned(&tuning), ["a"]);
    assert_eq!(tuning.viewpoint().position, Some(glam::DVec3::Z * 5.0));
    // This save came before all the actions, and was slow to run.
    tuning.hear_of_save(usage(&script(3)), Some(&scene(&script(3))), 0);
    assert_eq!(tuned(&tuning), ["a"]);
}

#[test]
fn a_param_that_moves_the_camera_wins_over_an_earlier_orbit() {
    let script =
        |far: u32| scene(&format!("param far = {far}\ncamera {{ position: [0, 0, far], look_at: [0, 0, 0] }}"));
    let mut tuning = Tuning::default();
    tuning.hear_of_save(Usage::default(), Some(&script(5)), 0);
    tuning.act(Action::Orbit([std::f64::consts::FRAC_PI_2, 0.0]), Duration::ZERO);
    assert_eq!(tuning.viewpoint().position, Some(glam::DVec3::X * 5.0));
    assert_eq!(tuning.inputs(), Default::default(), "an orbit needs no new run");
    tuning.act(Action::Set("far".into(), "9".into()), Duration::ZERO);
    tuning.hear_of_run(&tuning.inputs(), &script(9));
    assert_eq!(tuning.viewpoint().position, None);
}
