use super::{METHODS, assert_refused, assert_within, mean_of};
use crate::support::{Folder, picture, scene};
use rts::language::eval::Options;
use rts::tracer::integrator::Shutter;

/// While its shutter is open, `time` runs from 0 to 0.5.
fn film(render: &str, aim: &str, text: &str) -> String {
    format!(
        "image {{ width: 2, height: 2 }}\nanimation {{ frames: 4, fps: 1 }}\nrender {{ {render} }}
        camera {{ position: [{aim}, 0, 5], look_at: [{aim}, 0, 0], projection: \"orthographic\", height: 0.001, shutter: 0.5 }}
        {text}"
    )
}

#[test]
fn whatever_depends_on_the_time_blurs() {
    let wall = "plane { normal: [0, 0, 1], color: 1 }\nbackground { color: 0 }";
    let cases = [
        ("0", "background { color: 0 }\nbox { center: [4 * time, 0, 0], material: unlit { color: 1 } }".into(), 0.25),
        ("4 * time", "background { color: 0 }\nbox { material: unlit { color: 1 } }".into(), 0.25),
        ("0", "sphere { material: unlit { color: frame } }".into(), 0.25),
        ("0", "background { color: progress }".into(), 0.0625),
        ("0", format!("{wall}\nsun {{ direction: [0, 0, -1], intensity: time }}"), 0.25),
        (
            "0",
            format!("{wall}\nsun {{ direction: [0, 0, -1] }}\nif time < 0.125 {{ box {{ center: [0, 0, 9] }} }}"),
            0.75,
        ),
        ("0", "background { color: 0 }\nbox { material: volume { density: 0, emission: time } }".into(), 0.25),
    ];
    for ((aim, text, want), method) in cases.iter().flat_map(|case| METHODS.map(|method| (case, method))) {
        for sampling in ["", ", samples: 96", ", noise: 0.1"] {
            let text = film(&format!("method: \"{method}\"{sampling}"), aim, text);
            assert_within(0.01, mean_of(&picture(&text)).x, *want, &text);
        }
    }
}

#[test]
fn the_shutter_opens_at_the_frames_own_time() {
    let folder = Folder::with(film("", "0", "background { color: time }"));
    let third = folder.evaluate(&Options { frame: 2, ..Options::default() }).scene.unwrap();
    assert_within(0.001, mean_of(&third.shot().render()).x, 2.25, "frame 2");
}

#[test]
fn what_stands_still_is_compiled_once_and_keeps_its_place_in_the_order() {
    let text = film(
        "",
        "0",
        "for i in 0..500 { sphere { center: [9, i, 0] } }
        box { center: [time / 9, 0, 0], material: unlit { color: 1 } }
        box { material: unlit { color: 0.5 } }",
    );
    let scene = scene(&text);
    let Shutter::Open(moments) = scene.shot().shutter else { panic!("nothing moves") };
    assert_eq!(moments[0].world.parts.primitives.len(), 501 + moments.len());
    assert_eq!(mean_of(&scene.shot().render()).x, 0.5);
    assert!(matches!(crate::support::scene(&film("", "0", "sphere {}")).shot().shutter, Shutter::Still));
}

#[test]
fn a_mistake_between_two_frames_says_why_it_is_one() {
    assert_refused(&film("", "0", "sphere { radius: [1, 2, 3, 4][frame] }"), "`floor(frame)`");
}

#[test]
fn too_many_moving_shapes_are_refused_and_not_shown_still() {
    let crowd = "var crowd = sphere {}\nfor i in 0..29 { crowd = group { crowd, crowd } }";
    assert_refused(&film("", "0", &format!("{crowd}\ncrowd.translate([time, 0, 0])")), "`shutter`");
}

#[test]
fn too_many_volumes_at_one_moment_are_refused() {
    let crowd = "var crowd = sphere { material: volume {} }
        for i in 0..20 { crowd = group { crowd, crowd.translate([2 ^ (i + 1), 0, 0]) } }";
    assert_refused(&film("samples: 2", "0", &format!("{crowd}\nif time > 0.25 {{ crowd }}")), "1,000,000 volumes");
}

#[test]
fn what_a_render_finds_at_any_moment_is_reported() {
    let endless_glass = "plane { normal: [0, 0, 1], color: 1 }\nsun { direction: [0, 0, -1] }
        sdf { distance: |p| max(sin(p.z * 3), 9 + time - p.z), material: glass { color: 0.99, distance: 100 } }";
    let not_finite = "sphere { color: |hit| sqrt(time - hit.position.z) }";
    let codes = [endless_glass, not_finite].map(|text| {
        let scene = scene(&film("samples: 2", "0", text));
        scene.shot().render();
        scene.late_reports().iter().map(|report| report.code.name()).collect::<Vec<_>>()
    });
    assert_eq!(codes, [["limit"], ["not-finite"]]);
}
