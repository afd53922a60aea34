//! Writing the preview's controls into a script.

use crate::support::{Folder, scene};
use glam::DVec3;
use rts::language::diag::Fix;
use rts::language::eval::Options;
use rts::language::source::{Source, Span};
use rts::language::syntax::Script;
use rts::preview::rewriting::{self, Refusal};
use rts::tracer::integrator::Viewpoint;

const POSITION: DVec3 = DVec3::new(3.0, 2.0, -4.0);
const LOOK_AT: DVec3 = DVec3::new(0.0, 0.5, 1.0);

fn edited(text: &str, mut edits: Vec<Fix>) -> String {
    let mut text = text.to_owned();
    edits.sort_by_key(|edit| edit.span);
    edits.iter().rev().for_each(|edit| text.replace_range(edit.span.range(), &edit.text));
    text
}

fn with_param(text: &str, typed: &str) -> Result<String, Refusal> {
    let edit = rewriting::param(&Script::new(Source::new("scene.rts", text)), "size", typed)?;
    Ok(edited(text, vec![edit]))
}

fn with_camera(text: &str) -> Result<String, Refusal> {
    let folder = Folder::with(text);
    folder.write("rig.rts", "let view = camera { position: [0, 0, 9] }");
    let evaluation = folder.evaluate(&Options::default());
    let main = evaluation.sources.locate(Span::default()).0;
    let viewpoint = Viewpoint { position: Some(POSITION), look_at: Some(LOOK_AT), height: None };
    Ok(edited(text, rewriting::camera(&evaluation.scene.unwrap(), &evaluation.sources, main, viewpoint)?))
}

#[test]
fn a_param_gets_its_value_and_keeps_the_rest_of_its_line() {
    assert_eq!(with_param("param size = 1 + 2 in 0..9 // big", "4").unwrap(), "param size = 4 in 0..9 // big");
    assert_eq!(with_param("param size = 8.0", "9").unwrap(), "param size = 9.0");
    assert_eq!(with_param("param size = \"a\"", "\"b; // c\"").unwrap(), "param size = \"b; // c\"");
    assert_eq!(with_param("let size = 1", "2"), Err(Refusal::Elsewhere));
    for typed in ["", "[1, 2", "1; box {}", "1 // note", "\"a\"b\"", "let a = 1"] {
        assert_eq!(with_param("param size = 1", typed), Err(Refusal::Malformed), "{typed}");
    }
}

#[test]
fn a_camera_is_moved_wherever_and_however_it_is_written() {
    let cameras = [
        "",
        "// no line end",
        "camera {}",
        "camera { /* é */ }",
        "camera { fov: 20deg }",
        "camera { look_at: [0, 0, 0], position: [1, 2, 3] * 2 }",
        "camera {\r\n    position: [0, 0, 5] // far\r\n}",
        "camera { position: [0, 0, 5] }.rotate_y(40deg).scale(2).translate([1, 0, 0])",
        "if true { camera { position: [0, 0, 5] } } else { camera {} }",
        "fn rig(z) { camera { position: [0, 0, z] } }\nrig(5)",
        "let rigs = [camera { position: [0, 0, 5] }, camera {}]\nrigs[0]",
    ];
    for camera in cameras {
        let text = with_camera(&format!("sphere {{}}\n{camera}")).expect(camera);
        let moved = scene(&text).camera;
        assert!(moved.position.distance(POSITION) < 1e-3 && moved.look_at.distance(LOOK_AT) < 1e-3, "{text}");
    }
}

#[test]
fn moving_a_camera_keeps_its_other_fields_and_its_layout() {
    let text = with_camera("box {}\ncamera {\n  position: [5, 5, 5] // far\n  fov: 20deg\n}\n").unwrap();
    assert_eq!(text, "box {}\ncamera {\n  look_at: [0, 0.5, 1]\n  position: [3, 2, -4] // far\n  fov: 20deg\n}\n");
    assert_eq!(with_camera("import \"rig.rts\"\nbox {}\nview"), Err(Refusal::Elsewhere));
}
