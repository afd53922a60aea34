//! `rts render`, `rts check` and `rts test`, as a user runs them.

use crate::support::Folder;

const SCENE: &str = "param size = 1 in 0.5..3\nimage { width: 40, height: 30 }\nsphere { radius: size, color: red }\nplane { point: [0, -1, 0] }";

#[test]
fn every_format_holds_the_same_picture() {
    let folder = Folder::with(SCENE);
    assert_eq!(folder.says("render scene.rts --quiet", 0), "");
    let open = |name: &str| image::open(folder.path(name)).unwrap();
    for arguments in ["-o a.PNG", "-o plain.ppm --plain", "-o a.exr", "-o a.pfm"] {
        folder.run(&format!("render scene.rts {arguments}"), 0);
    }
    assert_eq!(open("a.PNG"), open("scene.ppm"));
    assert_eq!(open("plain.ppm"), open("scene.ppm"));
    assert!(folder.read("plain.ppm").starts_with(b"P3"));
    assert_eq!(folder.run("render scene.rts -o -", 0).stdout, folder.read("scene.ppm"));
    let upside_down = open("a.exr").flipv().into_rgb32f().into_raw();
    assert!(
        folder.read("a.pfm").ends_with(&upside_down.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())
    );
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let folder = Folder::with(format!(
        "{SCENE}\nfor i in 0..20000 {{ sphere {{ center: random([-3, 0, -3], 3), radius: 0.02 }} }}"
    ));
    let [one, two, seven] =
        [1, 2, 7].map(|n| folder.run(&format!("render scene.rts -o - --size 90x70 --threads {n}"), 0).stdout);
    assert!(one == two && one == seven);
}

#[test]
fn every_instruction_set_and_any_shards_give_the_same_bytes_for_every_material() {
    let folder = Folder::with(
        "let materials = [matte {}, phong { reflect: 0.3 }, metal {}, metal { roughness: 0.3 }, glass {},
    glass { roughness: 0.3 }, plastic {}, emissive {}, unlit { color: 0.5 }]
for i in 0..60 {
    group {
        material: materials[i % 9]
        sphere { center: random(-3, [3, 3, 3]), radius: 0.5 }
        box { center: random(-3, [3, 3, 3]), size: 0.6 }
        box {}.scale(0.4).rotate_y(i * 9deg).translate(random(-3, [3, 3, 3]))
    }
}
mesh { vertices: [[0, 0, 4], [2, 0, 3], [0, 2, 3]], faces: [[0, 1, 2]] }
let lump = sdf { distance: |p| length(p) - 0.6 + 0.1 * abs(p.x) }
for i in 0..12 { lump.translate(random([-2, -2, 3], [2, 2, 4])) }
plane { point: [0, -3, 0] }
camera { position: [0, 1, 12] }
light { position: [2, 9, 4], radius: 1 }
image { width: 70, height: 45 }",
    );
    for options in ["--method whitted", "--method path --samples 19"] {
        folder.run(&format!("render scene.rts -o whole.pfm {options}"), 0);
        for (level, part) in ["avx512", "avx2", "baseline"].into_iter().zip(1..) {
            let mut command = folder.command(&format!("render scene.rts --shard {part}/3 -o {part}.part {options}"));
            assert!(command.env("RTS_SIMD", level).output().unwrap().status.success());
        }
        folder.run("merge 1.part 2.part 3.part -o merged.pfm", 0);
        assert!(folder.read("whole.pfm") == folder.read("merged.pfm"), "{options}");
    }
}

#[test]
fn options_override_the_scene() {
    let folder = Folder::with(SCENE);
    let render = |arguments: &str| folder.run(&format!("render scene.rts -o - {arguments}"), 0).stdout;
    for arguments in ["--set size=2", "--samples 1", "--method normals", "--seed 1"] {
        assert_ne!(render(arguments), render(""), "{arguments}");
    }
    assert!(render("--size 8x4").starts_with(b"P6\n8 4\n255\n"));
    assert!(folder.says("render scene.rts --stats", 0).contains("million a second"));
}

#[test]
fn wrong_usage_says_what_to_type() {
    let folder = Folder::with(SCENE);
    for (arguments, hint) in [
        ("scene.rts", "rts render scene.rts"),
        ("render scene.rts --set sise=2", "did you mean `size`"),
        ("render scene.rts --set size=big", "--set 'size=1'"),
        ("render scene.rts --set size=9", "from 0.5 to 3"),
        ("render scene.rts --size 640", "640x480"),
        ("render scene.rts --width 640", "--size 640x480"),
        ("render scene.rts a.png", "-o scene.png"),
        ("render scene.rts -o a.bmp", ".png"),
        ("render scene.rts -o a.png --plain", "PPM only"),
        ("render scene.rts -o scene.rts", "input of the scene"),
    ] {
        assert!(folder.says(arguments, 2).contains(hint), "{arguments}");
    }
    assert!(folder.says("render scene", 1).contains("scene.rts"));
    assert_eq!(folder.names(), ["scene.rts"]);
}

#[test]
fn a_failed_render_leaves_the_old_picture() {
    let folder = Folder::with("sphere { radius: -1 }");
    folder.write("scene.ppm", "old").write("parts.ppm", "let r = 1");
    assert!(folder.says("render scene.rts", 1).contains("sphere { radius: -1 }"));
    folder.write("scene.rts", "import \"parts.ppm\"\nsphere { radius: r }\nrender { samples: 1000000 }");
    assert!(folder.says("render scene.rts -o parts.ppm", 2).contains("input of the scene"));
    assert!(folder.says("render scene.rts -o missing/a.png", 1).contains("folder does not exist"));
    assert_eq!((folder.read("scene.ppm"), folder.read("parts.ppm")), (b"old".into(), b"let r = 1".into()));
}

#[cfg(unix)]
#[test]
fn an_interrupted_render_leaves_the_old_picture_and_no_stray_file() {
    use std::io::Read;
    let folder = Folder::with("print(1)\nsphere {}\nrender { samples: 1000000 }");
    let mut child = folder
        .write("scene.ppm", "old")
        .command("render scene.rts")
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    crate::support::interrupt(&child);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(folder.read("scene.ppm"), b"old");
    assert!(folder.names().iter().all(|name| ["scene.ppm", "scene.rts", "scene.ppm.part"].contains(&&**name)));
}

#[cfg(unix)]
#[test]
fn an_output_that_is_a_link_stays_one() {
    let folder = Folder::with(SCENE);
    std::os::unix::fs::symlink("real.ppm", folder.path("scene.ppm")).unwrap();
    folder.run("render scene.rts", 0);
    assert!(folder.path("scene.ppm").is_symlink() && folder.read("real.ppm").starts_with(b"P6"));
}

#[test]
fn check_prints_one_json_object_for_each_report() {
    let folder = Folder::with("let 공 = sphere { raduis: 1 }\n공");
    let report: serde_json::Value =
        serde_json::from_slice(&folder.run("check scene.rts --format json", 1).stdout).unwrap();
    let fields = ["severity", "code", "file", "line", "column"].map(|field| report[field].to_string());
    assert_eq!(fields.join(" "), r#""error" "unknown-field" "scene.rts" 1 18"#);
    assert_eq!(report["fix"]["text"], "radius");
    assert_eq!(folder.write("scene.rts", SCENE).says("check scene.rts", 0), "");
}

#[test]
fn test_compares_with_goldens() {
    let folder = Folder::with(SCENE);
    assert!(folder.says("test", 1).contains("no golden"));
    folder.run("test --update", 0);
    folder.run("test", 0);
    folder.write("scene.rts", SCENE.replace("red", "blue")).run("test .", 1);
    for what in ["expected", "actual", "difference"] {
        assert!(folder.path(&format!("goldens/failed/scene.{what}.png")).exists());
    }
}

#[test]
fn new_writes_a_starter_or_any_example_and_never_over_a_file() {
    let folder = Folder::with("mine");
    assert!(folder.says("new", 1).contains("exists") && folder.read("scene.rts") == b"mine");
    assert!(folder.says("new cornel", 2).contains("did you mean `cornell`?"));
    folder.run("new other.rts", 0);
    assert_eq!(folder.read("other.rts"), std::fs::read("examples/starter.rts").unwrap());
    for path in rts::disk::scripts_in(&["examples".into()]) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        folder.run(&format!("new {name}"), 0);
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(folder.read(&format!("{name}.rts")) == text.as_bytes() && text.lines().count() < 80, "{name}");
        folder.run(&format!("check {name}.rts"), 0);
    }
}

#[test]
fn new_writes_the_data_of_an_example_beside_it_and_never_over_other_data() {
    let folder = Folder::with("");
    folder.write("theirs/plot.csv", "mine").run("new plot -o -", 0);
    assert_eq!(folder.names(), ["scene.rts", "theirs"]);
    assert!(folder.says("new plot -o theirs/a.rts", 1).contains("plot.csv` cannot be written"));
    assert!(folder.read("theirs/plot.csv") == b"mine" && !folder.path("theirs/a.rts").exists());
    folder.run("new plot", 0);
    folder.run("new plot -o again.rts", 0);
    assert_eq!(folder.read("plot.csv"), std::fs::read("examples/plot.csv").unwrap());
}

#[test]
fn each_command_has_an_example_and_is_completed() {
    let folder = Folder::with("");
    let said = |arguments: &str| String::from_utf8(folder.run(arguments, 0).stdout).unwrap();
    let (help, script) = (said("--help"), said("completions fish"));
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.starts_with("  help"));
    let commands: Vec<_> =
        listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next()).collect();
    assert!(commands.len() >= 10);
    for command in commands {
        assert!(
            said(&format!("{command} --help")).split("Example").nth(1).unwrap().contains(&format!("rts {command}"))
        );
        assert!(script.contains(&format!("-a \"{command}\"")), "{command}");
    }
}
