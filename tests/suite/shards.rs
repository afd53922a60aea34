//! Shards and their merging, through the real program.

use crate::films::FILM;
use crate::support::Folder;

const STILL: &str = "sphere { material: glass {} }\nplane { point: [0, -1, 0] }\ncamera { position: [0, 0, 5] }
image { width: 100, height: 70, transparent: true }\n";

/// Gives the parts' names, last first.
fn split(folder: &Folder, count: u32, options: &str) -> String {
    let part = |which: u32| {
        folder.run(&format!("render scene.rts --shard {which}/{count} -o {which}.part {options}"), 0);
        format!("{which}.part ")
    };
    (1..=count).rev().map(part).collect()
}

#[track_caller]
fn assert_same(folder: &Folder, parts: &str, options: &str, extension: &str) {
    folder.run(&format!("merge {parts} -o merged.{extension}"), 0);
    folder.run(&format!("render scene.rts {options} -o whole.{extension}"), 0);
    let [merged, whole] = ["merged", "whole"].map(|name| folder.read(&format!("{name}.{extension}")));
    assert!(merged == whole, "{parts} {options} {extension}");
}

#[test]
fn a_merged_still_has_the_bytes_of_one_render_in_every_format() {
    let folder = Folder::with(STILL);
    for (count, options) in [(3, ""), (13, "--denoise"), (1, "--samples 1"), (5, "--method path --samples 9")] {
        let parts = split(&folder, count, options);
        ["png", "ppm", "pfm", "exr"].iter().for_each(|extension| assert_same(&folder, &parts, options, extension));
    }
    assert_same(&folder, "1.part 2.part 3.part 4.part 5.part --denoise", "--method path --samples 9 --denoise", "pfm");
    let parts = split(&folder, 2, "--alpha true");
    assert_same(&folder, &parts, "", "png");
    assert!(folder.says(&format!("merge {parts} -o a.ppm"), 1).contains("with alpha"));
    assert!(folder.says(&format!("merge {parts} -o a.png --denoise"), 1).contains("shards with `--denoise`"));
}

#[test]
fn a_merged_film_has_the_bytes_of_one_render() {
    let folder = Folder::with(FILM);
    for (count, options) in [(2, "--frames all"), (7, "--frames 1..4 --method path --samples 4 --denoise")] {
        let parts = split(&folder, count, options);
        ["gif", "apng"].iter().for_each(|extension| assert_same(&folder, &parts, options, extension));
        folder.run(&format!("merge {parts} -o m#.pfm"), 0);
        folder.run(&format!("render scene.rts {options} -o w#.pfm"), 0);
        assert!(folder.read("m3.pfm") == folder.read("w3.pfm"));
    }
}

#[test]
fn every_part_that_does_not_belong_is_named() {
    let folder = Folder::with(STILL);
    split(&folder, 9, "");
    folder.write("again.part", folder.read("1.part")).write("4.part", &folder.read("4.part")[..999]);
    folder.run("render scene.rts --shard 5/9 -o 5.part --samples 3", 0);
    folder.run("render scene.rts --shard 7/8 -o 7.part", 0);
    folder.write("scene.rts", format!("{STILL}box {{}}")).run("render scene.rts --shard 6/9 -o 6.part", 0);
    let header = r#"{"release":"0.0.1","scene":"","settings":"","shard":[8,9],"count":1,"frames":[0,1]}"#;
    let mut old = Vec::new();
    let frame = rts::language::formats::part::unpack(&folder.read("8.part"), 1).unwrap().remove(0);
    let mut part =
        rts::language::formats::part::Part::create(&mut old, &serde_json::from_str(header).unwrap()).unwrap();
    (0..2).try_for_each(|_| part.add(&frame)).unwrap();
    let parts = "1.part again.part 2.part 4.part 5.part 6.part 7.part 8.part 9.part";
    let said = folder.write("8.part", old).says(&format!("merge {parts} -o a.png"), 1);
    for words in [
        "doubled: `1.part` and `again.part`",
        "`4.part` cannot be read: it is cut short",
        "`5.part` is of other settings",
        "`6.part` is of another scene",
        "`7.part` is of a job of 8 shards",
        "`8.part` is of another version",
        "shards 3-8 of 9 are missing",
    ] {
        assert!(said.contains(words), "{said} lacks {words}");
    }
    assert!(folder.says("merge 1.part -o a.png", 1).contains("shards 2-9 of 9"));
    assert!(!folder.path("a.png").exists());
}

#[test]
fn a_file_that_only_late_frames_read_must_not_change_between_shards() {
    let folder = Folder::with(
        "animation { frames: 4 }\nimage { width: 4, height: 4 }\ncamera { position: [0, 0, 5], look_at: [0, 0, 0] }
        if frame > 1 { box { color: texture(\"t.ppm\") } }",
    );
    for which in 1..=2 {
        folder.write("t.ppm", format!("P3 1 1 255 {which} 0 0\n"));
        folder.run(&format!("render scene.rts --frames all --shard {which}/2 -o {which}.part"), 0);
    }
    assert!(folder.says("merge 1.part 2.part -o a.gif", 1).contains("another state of the scene's files"));
}

#[test]
fn a_shard_needs_its_numbers_and_a_part_to_write() {
    let folder = Folder::with(STILL);
    for options in ["0/2 -o a.part", "3/2 -o a.part", "1 -o a.part", "1/2", "1/2 -o a.png", "1/2 -o scene.rts"] {
        folder.run(&format!("render scene.rts --shard {options}"), 2);
    }
    assert_eq!((folder.names(), folder.read("scene.rts")), (vec!["scene.rts".into()], STILL.into()));
}

#[test]
fn merged_passes_have_the_bytes_of_one_render() {
    let folder = Folder::with(STILL);
    for options in ["--passes shape,normals,albedo,depth", "--passes normals --method path --samples 5"] {
        let parts = split(&folder, 3, options);
        assert_same(&folder, &parts, options, "exr");
    }
    assert_same(&folder, "1.part 2.part 3.part", "--method path --samples 5", "ppm");
    folder.run("render scene.rts --shard 1/3 -o 1.part --passes depth --method path --samples 5", 0);
    assert!(folder.says("merge 1.part 2.part 3.part -o a.exr", 1).contains("`1.part` is of other settings"));

    let options = "--frames 0..3 --passes albedo,depth";
    let parts = split(folder.write("scene.rts", FILM), 2, options);
    folder.run(&format!("merge {parts} -o m#.exr"), 0);
    folder.run(&format!("render scene.rts {options} -o w#.exr"), 0);
    assert!((0..3).all(|frame| folder.read(&format!("m{frame}.exr")) == folder.read(&format!("w{frame}.exr"))));
}
