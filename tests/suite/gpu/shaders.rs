//! What is recorded, which takes no adapter.

use crate::support::scene;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use rts::disk::{Disk, scripts_in};
use rts::language::eval::{Options, Scene, evaluate};
use rts::tracer::film::Film;
use rts::tracer::integrator::{Capacities, Progress};
use rts::tracer::lanes::{Heap, Obstacle, Recording, Terms};

fn record(scene: &Scene, heap: &mut Heap) -> Result<Recording, Obstacle> {
    record_on(&Terms::default(), scene, heap).map(Option::unwrap)
}

fn record_on(terms: &Terms, scene: &Scene, heap: &mut Heap) -> Result<Option<Recording>, Obstacle> {
    let shot = scene.shot().within(32);
    let mut film = Film::new(shot.image.width, shot.image.height);
    let mut recording = None;
    shot.by_passes((&mut film, 1), &Progress::default(), None, |pass, _, _| {
        recording = Some(pass.record(heap, Capacities::of(pass), terms));
        None
    });
    recording.unwrap()
}

fn recorded(text: &str) -> Result<Recording, Obstacle> {
    record(&scene(text), &mut Heap::new(1 << 28))
}

#[test]
fn every_example_is_a_shader_that_webgpu_takes_everywhere() {
    for script in scripts_in(&["examples".into()]) {
        let scene = evaluate(&script, &Disk::default(), &Options::default()).scene.unwrap();
        let text = record(&scene, &mut Heap::new(1 << 28)).unwrap().text;
        let module = naga::front::wgsl::parse_str(&text).unwrap_or_else(|error| panic!("{script:?}: {error}"));
        let verdict = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
        assert!(verdict.is_ok(), "{script:?}: {verdict:?}");
    }
}

#[test]
fn numbers_and_the_camera_are_data() {
    let script = |x: f64, count: u32, method: &str| {
        format!(
            "let x = {x}
            image {{ width: 40 + {count}, height: 30 }}
            render {{ method: \"{method}\", samples: {count}, depth: {count}, seed: {count}, clamp: 9 * x, ambient: x / 9 }}
            camera {{ position: [x, 3, 9], look_at: [0, x, 0], fov: x * 30deg, aperture: x / 99 }}
            background {{ color: |d| x * 0.21 + d.y * 0.13 }}
            for i in 0..{count} / 20 + 1 {{ light {{ position: [x, 5, i], color: x }} }}
            plane {{ color: |hit| noise(hit.position * x) * 0.3 + hash(floor(hit.position.x) + x / 7) * 0.4 }}
            sdf {{ distance: |p| length(p - [0, x * 0.37, 0]) - x * 0.43 }}
            for i in 0..{count} {{
                sphere {{ center: [i * x, 1, -4], material: plastic {{ color: |hit| hit.uv.x * (i + x) / 999 }} }}
                lathe {{ profile: [[x, 0], [x / 2, i + 1], [x, i + 2]] }}.translate([i, 0, -9])
                prism {{ outline: [[0, 0], [x, i], [0, i + x]], height: x, material: metal {{ roughness: x / 9 + 0.4 }} }}
                mesh {{ vertices: [[0, 0, i], [x, 0, i], [0, x, i]], faces: [[0, 1, 2]] }}
                difference {{ box {{ size: x }}, torus {{ radius: x, tube: x / 4 }} }}.translate([i, 3, -20])
            }}
            for i in 0..{count} / 20 + 1 {{ sphere {{ center: [i * 9, 9, 0], radius: x, material: emissive {{ intensity: x / 9 }} }} }}"
        )
    };
    for method in ["whitted", "path", "normals"] {
        let [one, other] = [(1.1, 21), (1.7, 39)].map(|(x, count)| recorded(&script(x, count, method)).unwrap());
        let difference = one.text.lines().zip(other.text.lines()).find(|(a, b)| a != b);
        assert_eq!((difference, one.text.len()), (None, other.text.len()), "{method}");
        assert_ne!(one.numbers, other.numbers);
    }
    let few = |count: u32| {
        recorded(&format!("for i in 1..={count} {{ box {{ size: i / {count} }}.rotate_y(i * 9deg) }}")).unwrap()
    };
    assert!(few(5).text == few(8).text);
}

#[test]
fn a_shader_holds_only_what_the_scene_uses() {
    let lines = |more: &str| recorded(&format!("sphere {{}}\n{more}")).unwrap().text.lines().count();
    let plain = lines("");
    assert!(plain < 2500, "{plain}");
    for more in [
        "torus {}",
        "box { material: glass {} }",
        "sdf { distance: |p| length(p) - 2 }",
        "plane { color: |hit| noise(hit.position) }",
    ] {
        assert!(lines(more) > plain + 300, "{more}");
    }
}

#[test]
fn a_world_is_sent_once_however_often_it_is_recorded() {
    let scene = scene("for i in 0..2000 { sphere { center: [i, 0, 0] } }");
    let mut heap = Heap::new(1 << 28);
    record(&scene, &mut heap).unwrap();
    let first = heap.words();
    record(&scene, &mut heap).unwrap();
    assert!(heap.words() - first < first / 100, "{first}, then {}", heap.words());
    assert_eq!(record(&scene, &mut Heap::new(first / 2)).err(), Some(Obstacle::Size));
}

#[test]
fn a_recording_that_is_stopped_leaves_no_half_made_table() {
    let scene = scene("sdf { distance: |p| length(p) - 1 + sin(p.x * 9) / 9 }");
    let [mut heap, mut fresh] = [(); 2].map(|()| Heap::new(1 << 28));
    let stopped = Terms { stop: std::sync::Arc::new(true.into()), ..Terms::default() };
    assert!(record_on(&stopped, &scene, &mut heap).unwrap().is_none());
    assert_eq!(record(&scene, &mut heap).unwrap().numbers, record(&scene, &mut fresh).unwrap().numbers);
    assert!(heap.fresh == fresh.fresh);
}

#[test]
fn what_a_shader_cannot_hold_is_refused_with_its_reason() {
    let hashed = recorded("plane { color: |hit| hash(sin(floor(hit.position.x))) }");
    assert_eq!(hashed.err(), Some(Obstacle::Hash));
    let stars = recorded("sphere {}\nbackground { color: |d| fract(sin(floor(d.x * 99)) * 43758.5453) }");
    assert_eq!(stars.err(), Some(Obstacle::Scales));
    let long = "fn f(p) {\nvar d = 9\nfor i in 0..2000 { d = min(d, length(p - [i, i / 3, i / 7]) - 1) }\nd\n}\nsdf { distance: f }";
    assert_eq!(recorded(long).err(), Some(Obstacle::Length));
}

#[test]
fn the_docs_give_every_reason_and_the_lines_that_are_written_by_hand() {
    use Obstacle::*;
    let page = std::fs::read_to_string("docs/gpu.md").unwrap();
    for obstacle in [Size, Length, Nesting, Scales, Hash, Patience, Lost("…".into())] {
        assert!(page.contains(&format!("| {obstacle} |")), "{obstacle}");
    }
    let files = walkdir::WalkDir::new("src/tracer").into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let by_hand = files.filter(|file| {
        ["recorded", "/gpu/", "binary64"].iter().any(|word| file.path().to_string_lossy().contains(word))
    });
    let code = |file: walkdir::DirEntry| {
        std::fs::read_to_string(file.path()).unwrap().split("#[cfg(test)]").next().unwrap().lines().count()
    };
    let lines: usize = by_hand.map(code).sum();
    let stated = page.split(" lines are written for the GPU alone").next().unwrap().split_whitespace().last().unwrap();
    assert!(stated.replace(',', "").parse::<usize>().unwrap().abs_diff(lines) < 150, "there are {lines}");
}
