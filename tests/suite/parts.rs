//! Partial renders, through the real program.

use crate::support::Folder;

const SCENE: &str = "sphere { material: glass {} }\nplane { point: [0, -1, 0] }\nimage { width: 70, height: 40 }\nrender { method: \"path\" }";

#[cfg(unix)]
#[test]
fn an_interrupted_render_goes_on_to_the_same_bytes_unless_the_scene_changed() {
    let folder = Folder::with(SCENE);
    let child = folder
        .write("a.pfm", "old")
        .command("render scene.rts -o a.pfm --samples 1000000")
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    std::thread::sleep(std::time::Duration::from_millis(2500));
    crate::support::interrupt(&child);
    let said = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    let samples = said.split(' ').nth(1).unwrap().parse::<u32>().expect(&said) + 70;
    assert_eq!(folder.read("a.pfm"), b"old");
    folder.run("merge a.pfm.part -o so-far.png --denoise", 0);

    let (resume, whole) =
        (format!("render scene.rts -o a.pfm --denoise --samples {samples} --resume"), folder.read("a.pfm.part"));
    assert!(folder.says(&format!("{resume} --seed 1"), 1).contains("other settings"));
    assert!(folder.write("scene.rts", SCENE.replace("-1", "-2")).says(&resume, 1).contains("another scene"));
    assert!(
        folder
            .write("scene.rts", SCENE)
            .write("a.pfm.part", &whole[..whole.len() - 99])
            .says(&resume, 1)
            .contains("cut short")
    );
    let mut damaged = whole.clone();
    damaged[999] ^= 1;
    assert!(folder.write("a.pfm.part", damaged).says(&resume, 1).contains("damaged"));

    folder.write("a.pfm.part", whole).run(&resume, 0);
    folder.run(&format!("render scene.rts -o b.pfm --denoise --samples {samples} --threads 3"), 0);
    assert!(folder.read("a.pfm") == folder.read("b.pfm") && !folder.path("a.pfm.part").exists());
}

#[test]
fn a_time_limit_ends_with_a_whole_picture() {
    let folder = Folder::with(SCENE);
    let bytes = folder.run("render scene.rts --time 1ms -o -", 0).stdout;
    assert!(bytes[bytes.len() - 210..].iter().all(|byte| *byte > 0));
    assert_eq!(folder.names(), ["scene.rts"]);
}

/// Each format's sample is a render of `background { color: #c86432 }`, and stays as it is for ever.
#[test]
fn a_part_of_every_format_version_opens() {
    let folder = Folder::with("");
    let bytes =
        folder.write("old.part", include_bytes!("../parts/version-1.part")).run("merge old.part -o -", 0).stdout;
    assert_eq!(bytes, [&b"P6\n3 2\n255\n"[..], &[200, 100, 50].repeat(6)].concat());
}
