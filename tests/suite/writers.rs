//! No command writes over a script, a read-only file, an input of the scene, or whatever a stray link leads to.

use crate::support::Folder;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

const SCENE: &str = "animation { frames: 3 }\nimage { width: 8, height: 6 }\nsphere { color: red }\n";
const TEXTURE: &str = "P3 1 1 255 1 2 3\n";

/// Each command, and a file that it writes.
const WRITERS: [(&str, &str); 11] = [
    ("render scene.rts", "scene.ppm"),
    ("render scene.rts -o a.gif", "a.gif"),
    ("render scene.rts -o f##.png", "f02.png"),
    ("render scene.rts --shard 1/1 -o a.part", "a.part"),
    ("render scene.rts --shard 1/1 --frames all -o a.part", "a.part"),
    ("watch scene.rts -o a.png", "a.png"),
    ("merge still.part -o a.png", "a.png"),
    ("merge film.part -o a.apng", "a.apng"),
    ("merge film.part -o f##.png", "f02.png"),
    ("test scene.rts --update", "goldens/scene.png"),
    ("test scene.rts", "goldens/failed/scene.actual.png"),
];

/// With what `merge` needs, and a golden that does not match unless `file` is to be the golden.
fn prepared(scene: &str, file: &str) -> Folder {
    let folder = Folder::with(SCENE.replace("red", "blue"));
    if file.contains("failed") {
        folder.run("test --update", 0);
    }
    folder.write("scene.rts", scene).write(file, TEXTURE);
    folder.run("render scene.rts --shard 1/1 -o still.part", 0);
    folder.run("render scene.rts --shard 1/1 --frames all -o film.part", 0);
    folder
}

/// It must fail for this reason, before it has written any other frame.
#[track_caller]
fn assert_refused(folder: &Folder, command: &str, reason: &str) {
    let names = folder.names();
    let output = folder.command(command).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && said.contains(reason), "{command}: {said}");
    assert_eq!(folder.names(), names, "{command}");
}

#[test]
fn no_writer_replaces_a_read_only_file() {
    for (command, file) in WRITERS {
        let folder = prepared(SCENE, file);
        std::fs::set_permissions(folder.path(file), PermissionsExt::from_mode(0o444)).unwrap();
        assert_refused(&folder, command, "read-only");
        assert_eq!(folder.read(file), TEXTURE.as_bytes(), "{command}");
    }
}

#[test]
fn no_writer_follows_a_link_to_another_kind_of_file() {
    for (command, file) in WRITERS {
        let folder = prepared(SCENE, file);
        for victim in ["other.rts", "notes.txt"] {
            folder.write(victim, "mine");
            std::fs::remove_file(folder.path(file)).unwrap();
            symlink(folder.path(victim), folder.path(file)).unwrap();
            assert_refused(&folder, command, "cannot be written");
            assert_eq!(folder.read(victim), b"mine", "{command}");
        }
    }
}

#[test]
fn no_writer_replaces_a_file_that_the_scene_reads() {
    // A watch says so too, but then waits for the next save.
    for (command, file) in WRITERS.into_iter().filter(|(command, _)| !command.starts_with("watch")) {
        let folder = prepared(&format!("{SCENE}box {{ color: texture(\"{file}\") }}"), file);
        assert_refused(&folder, command, "is an input");
        assert_eq!(folder.read(file), TEXTURE.as_bytes(), "{command}");
    }
}

#[test]
fn the_library_has_the_same_checks() {
    let folder = Folder::with(format!("{SCENE}box {{ color: texture(\"t.ppm\") }}"));
    folder.write("t.ppm", TEXTURE).write("kept.ppm", TEXTURE);
    std::fs::set_permissions(folder.path("kept.ppm"), PermissionsExt::from_mode(0o444)).unwrap();
    let picture = rts::Scene::open(folder.path("scene.rts")).unwrap().render();
    for (file, reason) in [("t.ppm", "is an input"), ("kept.ppm", "read-only")] {
        assert!(picture.save(folder.path(file)).unwrap_err().to_string().contains(reason));
        assert_eq!(folder.read(file), TEXTURE.as_bytes());
    }
    picture.save(folder.path("new.ppm")).unwrap();
}

#[test]
fn a_shard_replaces_only_a_part() {
    let folder = Folder::with(SCENE);
    for (file, reason) in [("other.rts", "not a script"), ("model.obj", "not a part")] {
        folder.write(file, "mine");
        assert_refused(&folder, &format!("render scene.rts --shard 1/1 -o {file}"), reason);
        assert_eq!(folder.read(file), b"mine");
    }
    for _ in 0..2 {
        folder.run("render scene.rts --shard 1/1 -o any.name", 0);
    }
}

#[test]
fn no_link_is_followed_from_a_name_that_rts_chose() {
    let folder = prepared(SCENE, "goldens/failed/scene.actual.png");
    let victims = ["theirs/scene.actual.png", "theirs/scene.png", "theirs/0.frame"];
    for victim in victims {
        folder.write(victim, "mine");
    }
    std::fs::remove_dir_all(folder.path("goldens/failed")).unwrap();
    symlink(folder.path("theirs"), folder.path("goldens/failed")).unwrap();
    assert_refused(&folder, "test scene.rts", "symbolic link");
    std::fs::remove_dir_all(folder.path("goldens")).unwrap();
    symlink("theirs", folder.path("goldens")).unwrap();
    assert_refused(&folder, "test scene.rts --update", "symbolic link");

    symlink("theirs", folder.path("a.gif.resume")).unwrap();
    std::fs::create_dir(folder.path("b.gif.resume")).unwrap();
    symlink("../theirs/0.frame", folder.path("b.gif.resume/0.frame")).unwrap();
    folder.run("render scene.rts -o a.gif", 0);
    folder.run("render scene.rts -o b.gif", 0);
    assert!(victims.iter().all(|victim| folder.read(victim) == b"mine"));
}

#[test]
fn fmt_keeps_hard_links_together() {
    for text in ["box{}", "box      {      }\n\n\n"] {
        let folder = Folder::with(text);
        std::fs::hard_link(folder.path("scene.rts"), folder.path("twin.rts")).unwrap();
        folder.run("fmt scene.rts", 0);
        assert_eq!(folder.read("twin.rts"), b"box {}\n");
        assert_eq!(folder.path("scene.rts").metadata().unwrap().nlink(), 2);
        assert_eq!(folder.names(), ["scene.rts", "twin.rts"]);
    }
}
