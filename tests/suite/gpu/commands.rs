//! `--device`, through the real program.

use super::gpu;
use crate::support::Folder;

const SCENE: &str =
    "image { width: 70, height: 40 }\nanimation { frames: 2 }\nplane {}\nsphere { center: [frame, 1, 0] }";

#[test]
fn a_device_that_is_not_there_is_named() {
    let folder = Folder::with(SCENE);
    assert!(folder.says("render scene.rts --device tpu", 2).contains("write `cpu` or `gpu`"));
    let said = folder.says("render scene.rts --device gpu:no-such-card", 2);
    assert!(said.contains("no adapter is `no-such-card`") || said.contains("no GPU was found"), "{said}");
    assert_eq!(folder.names(), ["scene.rts"]);
}

#[cfg(target_os = "linux")]
#[test]
fn only_the_gpu_needs_a_driver() {
    let folder = Folder::with(SCENE);
    let run = |arguments: &str| {
        let mut command = folder.command(arguments);
        command.env("VK_ICD_FILENAMES", "/none").env("VK_DRIVER_FILES", "/none").env("RTS_DEVICE", "gpu");
        let output = command.env("LD_DEBUG", "files").env("LD_DEBUG_OUTPUT", "loaded").output().unwrap();
        // The loader adds the number of the process to the name.
        let name = folder.names().into_iter().find(|name| name.starts_with("loaded")).unwrap();
        let loaded = folder.read(&name);
        std::fs::remove_file(folder.path(&name)).unwrap();
        (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr, loaded].concat()).into_owned())
    };
    let (status, said) = run("render scene.rts");
    assert!(status == Some(2) && said.contains("no GPU was found") && said.contains("libvulkan"), "{said}");
    let (status, said) = run("render scene.rts --device cpu --stats");
    assert!(status == Some(0) && said.contains("device cpu") && !said.contains("libvulkan"), "{said}");
    assert!(run("devices").1.contains("no GPU was found"));
}

#[test]
fn shards_and_films_name_their_device_and_give_the_same_bytes() {
    let Some(gpu) = gpu() else { return };
    let folder = Folder::with(SCENE);
    let listed = String::from_utf8(folder.run("devices", 0).stdout).unwrap();
    assert!(listed.contains(&format!("gpu:1  {}", gpu.name)), "{listed}");

    let said = folder.says("render scene.rts --device gpu --frames all -o whole-#.pfm --stats", 0);
    assert!(said.contains(&format!("device gpu {}\n", gpu.name)) && said.contains("shaders 1,"), "{said}");
    for shard in 1..=3 {
        assert_eq!(
            folder.says(&format!("render scene.rts --device gpu:1 --frame 1 --shard {shard}/3 -o {shard}.part -q"), 0),
            ""
        );
    }
    assert!(String::from_utf8_lossy(&folder.read("2.part")).contains(&format!("\"devices\":[\"gpu {}\"]", gpu.name)));
    folder.run("merge 1.part 2.part 3.part -o merged.pfm", 0);
    assert_eq!(folder.read("merged.pfm"), folder.read("whole-1.pfm"));
}

#[test]
fn a_scene_that_goes_to_the_processor_says_why_once() {
    if gpu().is_none() {
        return;
    }
    let folder = Folder::with(format!("{SCENE}\nbox {{ color: |hit| hash(sin(floor(hit.position.x * 9))) }}"));
    let said = folder.says("render scene.rts --device gpu --frames all -o gpu-#.ppm --stats", 0);
    assert_eq!(said.matches("rendering on the processor: `hash`").count(), 1, "{said}");
    assert!(said.contains("device cpu\n"), "{said}");
    folder.run("render scene.rts --frame 1", 0);
    assert_eq!(folder.read("gpu-1.ppm"), folder.read("scene.ppm"));
}

#[test]
fn a_farm_hands_the_device_on_and_starts_none() {
    let output = Folder::with(SCENE).run("farm scene.rts --jobs 2 --device gpu:elsewhere --dry-run -o out.png", 0);
    assert!(String::from_utf8_lossy(&output.stdout).contains("--device=gpu:elsewhere"));
}
