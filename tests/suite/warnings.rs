//! Scenes that are legal but surely not meant, and the reasonable scenes nearest to them.

use crate::support::reports;

#[track_caller]
fn check(code: &str, frame: &str, warned: &[&str], clean: &[&str]) {
    for text in warned {
        assert_eq!(reports(format!("{text}\n{frame}")), [(code, 1)], "{text}");
    }
    for text in clean {
        assert_eq!(reports(format!("{text}\n{frame}")), [], "{text}");
    }
}

#[test]
fn a_colour_in_bytes() {
    let warned = [
        "sphere { color: [0, 0, 128] }",
        "sphere { color: 200 }",
        "group { sphere {}, color: [40, 30, 20] }",
        "for i in 0..100 { sphere { material: phong { diffuse: [255, i, 0] } } }",
        "background { color: [135, 206, 235] }",
        "light { position: [0, 9, 0], color: [255, 240, 200] }",
    ];
    let clean = [
        "sphere { color: rgb(255, 128, 0) }",
        "sphere { color: [2, 1, 1] }",
        "sphere { material: phong { specular: 10 } }",
        "sphere { material: unlit { color: [17, 12, 4] } }",
        "background { color: [18.4, 14, 6.8] }",
        "light { position: [0, 9, 0], color: [100, 80, 60] }",
        "light { position: [0, 9, 0], color: [255, 240, 200], falloff: true }",
    ];
    check("color-in-bytes", "", &warned, &clean);
}

#[test]
fn a_crossed_quad() {
    let warned = [
        "quad { corners: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]] }",
        "quad { corners: [[0, 0, 0], [1, 1, 0.02], [1, 0, 0], [0, 1, 0]] * 0.0001 }",
        "quad { corners: [[0, 0, 0], [1, 1, 0], [2, 0, 0], [1, 3, 0]] }",
    ];
    let clean = [
        "quad { corners: [[1, 1, 0], [2, 0, 0], [1, 3, 0], [0, 0, 0]] }",
        "quad { corners: [[0, 0, 0], [1, 3, 0], [1, 0, 1], [0, 3, 1]] }",
        "quad { corners: [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1e-16, 0, 0]] }",
    ];
    check("bad-shape", "", &warned, &clean);
}

#[test]
fn nothing_in_view() {
    let view = |fields: &str, shapes: &str| format!("camera {{ position: [0, 1, 5], {fields} }}; {shapes}");
    let warned = [
        view("look_at: [0, 1, 9]", "sphere {}"),
        view("look_at: [0, 1, 0]", "sphere { center: [9, 0, 0] }; sphere { center: [-9, 0, 0] }"),
        view("look_at: [0, 9, 0]", "plane {}; sphere {}"),
        view("look_at: [0, 0, 0], far: 2", "sphere {}"),
        view("look_at: [0, 0, 0], shift: [3, 0]", "sphere {}"),
    ];
    let clean = [
        view("look_at: [0, 1, 0]", "sphere { center: [0.123, 1.234, 0], radius: 0.0001 }"),
        view("look_at: [0, 1, 0]", "sphere { center: [3.4, 1, 0] }"),
        view("look_at: [0, 2.7, 0]", "plane {}"),
        view("look_at: [0, 1, 0], shift: [3, 0]", "sphere { center: [11, 1, 0], radius: 0.01 }"),
        view("look_at: [0, 1, 0]", "background { color: blue }"),
    ];
    check("nothing-in-view", "", &warned.each_ref().map(String::as_str), &clean.each_ref().map(String::as_str));
}

#[test]
fn a_light_shut_away() {
    let warned = [
        "light { position: [0, 0.5, 0] }; sphere {}",
        "light { position: [0, 0.5, 0] }; sphere { radius: 2 }; sphere { center: [0, 1, 1], radius: 0.2 }",
        "light { position: [3, 1, 0] }; sphere {}.scale([-1, 2, 1]).translate([3, 0, 0])",
    ];
    let clean = [
        "light { position: [0, 0.5, 0] }; sphere { radius: 100 }",
        "light { position: [0, 0.5, 0] }; sphere { material: phong { refract: 1 } }",
        "light { position: [0, 0.5, 0] }; sphere {}; render { method: \"normals\" }",
        "light { position: [0, 0.5, -3] }; sphere {}",
        "light { position: [0, 1, 0] }; sphere {}",
        "light { position: [0, -1, 0] }",
    ];
    check("hidden-light", "camera { position: [0, 2, 7], look_at: [0, 0, 0] }\nplane {}", &warned, &clean);
}

#[test]
fn an_unused_name() {
    let warned = ["let r = 1; sphere {}", "let ball = sphere {}; camera {}"];
    check("unused", "", &warned, &["let ball = sphere {}", "let _r = 1; sphere {}"]);
    assert_eq!(reports("let r = 1\nsphere { radius: 0 }"), [("out-of-range", 2)]);
}

#[test]
fn degrees_taken_as_radians() {
    let warned = [
        "sphere { radius: 2 + sin(30) }",
        "sphere { radius: 2 + cos(-22.5) }",
        "let tilt = 45; sphere { radius: 2 + tan(tilt) }",
        "fn ball(angle) { sphere { radius: 2 + sin(angle) } }; ball(60)",
        "for i in 0..8 { sphere { radius: 2 + cos(i * 360 / 8) } }",
        "for i in 0..8 { let a = 360 / 8 * i; sphere { radius: 2 + cos(a) } }",
        "for a in [0, 45, 90] { sphere { radius: 2 + cos(a) } }",
        "for a in 0..360 { sphere { radius: 2 + cos(a) } }",
        "let n = 5; sphere { radius: sin(180 / n) + 2 }",
        "sdf { distance: |p| length(p) - cos(45) }",
    ];
    let clean = [
        "sphere { radius: 2 + sin(30deg) + sin(30rad) + sin(0) + cos(3) + sin(10 * pi) + sin(43758.5) }",
        "let seed = 42; sphere { radius: 2 + sin(seed) }",
        "for i in 0..90 { sphere { radius: 2 + sin(i) * cos(i * 30) } }",
        "for i in 0..8 { sphere { radius: 2 + cos(i * 360 / 8 * pi / 180) + sin(i * 360deg / 8) } }",
        "let k = pi / 180; for i in 0..8 { sphere { radius: 2 + cos(i * 360 / 8 * k) * sin(360 / 8 * k) } }",
        "sphere { radius: 2 + sin(time * 60) }",
        "sphere { color: |hit| 0.5 + 0.5 * sin(hit.position.x * 360) }",
    ];
    check("angle-unit", "", &warned, &clean);
}

#[test]
fn fractions_taken_as_bytes() {
    let warned = ["sphere { color: rgb(1, 0, 0) }", "sphere { color: rgb(0.5, 0.5, 0.5) }"];
    let clean = [
        "sphere { color: rgb(0, 0, 0) }",
        "sphere { color: rgb(0, 1, 20) }",
        "for i in 0..9 { sphere { color: rgb(i, 0, 0) } }",
    ];
    check("other-language", "", &warned, &clean);
}

#[test]
fn an_escape_taken_as_a_line_break() {
    let warned = [r#"text { string: "a\nb" }"#, r#"for i in 0..3 { text { string: ["Peak", "Mass:\n" + str(i)] } }"#];
    let clean = [r#"text { string: ["a", "b"] }"#, r#"text { string: "a\b" }"#, r#"text { string: "C:\new" }"#];
    check("other-language", "", &warned, &clean);
}
