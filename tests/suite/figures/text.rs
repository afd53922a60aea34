//! The numbers are those of DejaVu Sans, whose em has 2,048 units.

use super::{assert_crosses, assert_refused, crossings};
use crate::support::{Folder, picture, scene};

const UNIT: f64 = 1.0 / 2048.0;

/// The least and the greatest x at which something is in the way at a height.
fn ends(script: &str, y: f64) -> [f64; 2] {
    let world = scene(script).world;
    let mut inked = (-3000..3000).map(|i| f64::from(i) / 1000.0).filter(|x| !crossings(&world, *x, y).is_empty());
    [inked.next().unwrap(), inked.next_back().unwrap()]
}

#[test]
fn a_letter_has_its_fonts_outline() {
    // The `I` runs from 201 to 403, is 1,493 high, and advances by 604.
    let world = scene("text { string: \"I\", size: 2048, depth: 3 }").world;
    for inside in [[202.0, 1.0], [402.0, 1492.0]] {
        assert_crosses(&world, inside, &[0.0, -3.0]);
    }
    for outside in [[200.0, 700.0], [404.0, 700.0], [300.0, -1.0], [300.0, 1494.0]] {
        assert_crosses(&world, outside, &[]);
    }
    let [left, _] = ends("text { string: \"I\", align: \"right\" }", 0.3);
    assert!((left - (201.0 - 604.0) * UNIT).abs() < 2e-3, "{left}");
}

#[test]
fn a_bevel_falls_at_45_degrees_and_makes_a_ridge_of_a_thin_stroke() {
    let world = scene("text { string: \"I\", size: 2.048, depth: 0.5, bevel: 0.05 }").world;
    assert_crosses(&world, [0.221, 0.7], &[-0.03, -0.47]);
    assert_crosses(&world, [0.3, 0.7], &[0.0, -0.5]);
    let world = scene("text { string: \"I\", size: 2.048, depth: 0.5, bevel: 0.2 }").world;
    assert_crosses(&world, [0.281, 0.7], &[-0.12, -0.38]);
}

#[test]
fn text_engraves_and_keeps_the_counter_of_an_o() {
    let plate = "box { center: [0, 0, -1], size: [4, 4, 2] }";
    let world = scene(&format!("difference {{ {plate}, text {{ string: \"O\", depth: 0.25 }} }}")).world;
    assert_crosses(&world, [0.1, 0.36], &[-0.25, -2.0]);
    assert_crosses(&world, [0.39, 0.36], &[0.0, -2.0]);
    assert_refused(&format!("difference {{ {plate}, text {{ string: \"O\" }} }}"), "no inside");
}

#[test]
fn letters_are_kerned_and_lines_go_down() {
    let right_end = |string: &str, y| ends(&format!("text {{ string: {string} }}"), y)[1];
    // The `A` advances by 1,401.
    let closer = right_end("\"V\"", 0.7) + 1401.0 * UNIT - right_end("\"AV\"", 0.7);
    assert!((0.03..0.1).contains(&closer), "{closer}");
    assert_eq!(right_end("[\"\", \"I\"]", -0.8), right_end("\"I\"", 0.3));
}

#[test]
fn arabic_is_joined_and_runs_from_the_right() {
    // The same word in presentation forms, which need no shaping: an initial beh, a final alef and a lone beh.
    let drawn = |string: &str| {
        let camera = "camera { position: [0.7, 0.2, 3], look_at: [0.7, 0.2, 0] }\nimage { width: 60, height: 40 }";
        picture(&format!("{camera}\ntext {{ string: \"{string}\" }}")).to_rgb8()
    };
    assert!(drawn("\u{628}\u{627}\u{628}") == drawn("\u{fe91}\u{fe8e}\u{fe8f}"));
    assert!(drawn("\u{628}\u{627}\u{628}") != drawn("\u{fe8f}\u{fe8d}\u{fe8f}"));
    // Only the alef is this tall, and it is the first letter.
    let [alef, _] = ends("text { string: \"\u{627}\u{628}\" }", 0.6);
    assert!(alef > 0.9, "{alef}");
}

#[test]
fn a_font_file_is_used_and_a_wrong_one_is_named() {
    let folder = Folder::with("text { string: \"I\", font: \"Bold.TTF\" }");
    folder.write("Bold.TTF", dejavu::sans::bold());
    assert_crosses(&folder.scene().world, [500.0 * UNIT, 0.3], &[0.0]);
    folder.write("Bold.TTF", &dejavu::sans::bold()[..100]);
    assert!(folder.says("check scene.rts", 1).contains("Bold.TTF"));
    assert_refused("text { string: \"a\", font: \"Arial\" }", "takes a file");
    assert_refused("text { string: \"a한\" }", "U+D55C");
    assert_refused("text { string: join([\"a\" for i in 0..4001]), depth: 1 }", "4,000 characters");
}

#[test]
fn a_label_that_faces_the_camera_looks_the_same_from_every_side() {
    let seen_from = |position: &str, facing: &str| {
        let label = format!("text {{ string: \"F\", facing: \"{facing}\", material: unlit {{ color: 1 }} }}");
        let stage = format!("camera {{ position: {position}, look_at: [0, 0, 0] }}\nbackground {{ color: 0 }}");
        picture(&format!("image {{ width: 40, height: 40 }}\n{stage}\n{label}")).to_rgb8()
    };
    let front = seen_from("[0, 0, 3]", "front");
    let differing = |other: Vec<u8>| front.iter().zip(other).filter(|(a, b)| a.abs_diff(*b) > 40).count();
    assert!(differing(seen_from("[-2, 2, -1]", "camera")) < 7);
    assert!(differing(seen_from("[-2, 2, -1]", "front")) > 70);
}
