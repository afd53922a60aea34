//! Running again only what changed, against running everything.

use crate::support::{Folder, shown};
use rts::disk::Disk;
use rts::language::eval::{Evaluation, Memory, Options, with_deep_stack};
use rts::tracer::math::random::Sequence;
use std::sync::{Arc, Mutex};

/// A script takes one line of each. `#` stands for a digit.
const CHOICES: &[&[&str]] = &[
    &["", "// A comment that moves all the rest #", "print(random())"],
    &["image { width: 12, height: 9 }\nanimation { frames: 4 }"],
    &["import \"parts.rts\""],
    &["param size = 0.#", "let size = 0.# + progress / 4", "let size = random(0.2, 0.4)", "let size = heights[0]"],
    &["let heights = [row.h for row in csv(\"table.csv\")]", "let heights = [0.#, 1]", "let heights = shuffle(0..4)"],
    &["fn lift(x) { x * size }", "fn lift(x) { print(x); x + random() }", "fn lift(x) { x + time * # }"],
    &["var all = [1, 2]", "var all = heights", "var all = [random() for i in 0..#]"],
    &["all = [..all, #]", "for h in heights { all = [..all, lift(h)] }", "", "all[0] += frame", "all = all[1..]"],
    &[
        "let ball = sphere { radius: 0.1 + size }",
        "let ball = part(#)",
        "let ball = box { color: |hit| hit.uv.x * size }",
    ],
    &["for x in all { ball.translate([x, lift(x), 0]) }", "ball", "if frame == 2 { ball } else { print(all) }"],
    &["ball.translate([0, 0, random()])", "", "sphere { color: [255, 12#, 0] }", "ball.scale(1 / (frame - 1))"],
    &[
        "ball.translate([0, 0, random()])",
        "print(all, size)",
        "all = [0]\nprint(all)",
        "all = [0]\nall = [0]",
        "sphere {",
    ],
    &["", "camera { position: [#, 2, 9], look_at: [0, 0, 0] }", "camera {}.rotate_y(progress * 90deg)"],
    &["", "light { position: [#, 5, 5] }", "background { color: 0.# }", "sphere { material: emissive {} }"],
];
const PARTS: &[&str] =
    &["fn part(n) { sphere { radius: n / 9 + 0.# } }", "let wide = random()\nfn part(n) { box { size: wide + n } }"];

fn one_of(lines: &[&str], random: &mut Sequence) -> String {
    let line = lines[(random.draw() * lines.len() as f64) as usize];
    line.replace('#', &(1 + (random.draw() * 3.0) as u8).to_string())
}

/// All that a user can tell of a run.
fn outcome(run: impl FnOnce(&Disk) -> Evaluation) -> (String, Option<Vec<u8>>) {
    let printed = Arc::new(Mutex::new(String::new()));
    let mut disk = Disk::default();
    let lines = printed.clone();
    disk.on_print = Some(Box::new(move |line| *lines.lock().unwrap() += &format!("{line}\n")));
    let evaluation = run(&disk);
    let params = evaluation.scene.as_ref().map(|scene| &scene.params);
    let said = format!("{}{}{params:?}", printed.lock().unwrap(), shown(&evaluation));
    (said, evaluation.scene.map(|scene| scene.shot().render().to_rgb8()))
}

#[test]
fn edits_and_frames_give_what_a_fresh_run_gives() {
    with_deep_stack(|| {
        let (folder, mut random, mut memory) = (Folder::with(""), Sequence(7), Memory::default());
        let mut lines: Vec<String> = CHOICES.iter().map(|lines| lines[0].replace('#', "2")).collect();
        folder.write("parts.rts", one_of(PARTS, &mut random)).write("table.csv", "h\n0.5\n");
        let (path, mut options, mut pictures) = (folder.path("scene.rts"), Options::default(), 0);
        for _ in 0..600 {
            let before = lines.clone();
            match (random.draw() * (CHOICES.len() + 6) as f64) as usize {
                0 => _ = folder.write("parts.rts", one_of(PARTS, &mut random)),
                1 => _ = folder.write("table.csv", one_of(&["h\n0.#\n", "h\n0.#\n1\n"], &mut random)),
                2 => options.tuned = vec![("size".into(), one_of(&["0.#"], &mut random))],
                3..6 => options.frame = (random.draw() * 4.0) as u32,
                other => lines[other - 6] = one_of(CHOICES[other - 6], &mut random),
            }
            folder.write("scene.rts", lines.join("\n"));
            let recalled = outcome(|disk| memory.evaluate(&path, disk, &options));
            let fresh = outcome(|disk| rts::language::eval::evaluate_with(&path, disk, &options, &mut |_, _| {}));
            assert_eq!(recalled.0, fresh.0, "frame {}\n{}", options.frame, lines.join("\n"));
            assert!(recalled.1 == fresh.1, "frame {}\n{}", options.frame, lines.join("\n"));
            pictures += usize::from(fresh.1.is_some());
            if fresh.1.is_none() {
                lines = before;
            }
        }
        assert!((300..590).contains(&pictures), "{pictures} runs gave a picture");
    });
}

#[test]
fn moving_the_camera_runs_one_statement() {
    with_deep_stack(|| {
        let script = |camera: &str| {
            format!(
                "animation {{ frames: 9 }}\ncamera {{ position: {camera}, look_at: [0, 0, 0] }}
                light {{ position: [0, 9, 0] }}\nfor i in 0..50 {{ sphere {{ center: [random(), i, 0] }} }}"
            )
        };
        let (folder, mut memory) = (Folder::with(""), Memory::default());
        let mut run = |camera: &str, frame: u32| {
            folder.write("scene.rts", script(camera));
            let before = memory.statements_run;
            let (path, disk) = (folder.path("scene.rts"), Disk::default());
            let reel = Some(memory.survey(&path, &disk, &Options::default()));
            memory.evaluate(&path, &disk, &Options { frame, reel, ..Options::default() }).scene.unwrap();
            memory.statements_run - before
        };
        assert!(run("[0, 0, 5]", 0) >= 4);
        assert_eq!(run("[0, 0, 5]", 3), 0);
        assert_eq!(run("[0, 10, 5]", 3), 1);
    });
}

#[test]
fn a_model_runs_in_every_frame_only_if_the_scenes_time_poses_it() {
    with_deep_stack(|| {
        for (fields, wanted) in [("", 0), ("animation: \"Walk\", time: 2", 0), ("animation: \"Walk\"", 1)] {
            let folder = crate::assets::file::Gltf::robot().folder();
            folder.write("scene.rts", format!("animation {{ frames: 9 }}\nmesh {{ file: \"a.glb\", {fields} }}"));
            let path = folder.path("scene.rts");
            let disk = Disk::default();
            let mut memory = Memory::default();
            let reel = Some(memory.survey(&path, &disk, &Options::default()));
            let mut run = |frame: u32| {
                let before = memory.statements_run;
                memory.evaluate(&path, &disk, &Options { frame, reel, ..Options::default() }).scene.unwrap();
                memory.statements_run - before
            };
            run(1);
            assert_eq!(run(2), wanted, "{fields}");
        }
    });
}
