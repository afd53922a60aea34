//! Work outlasts signals, kills and full disks, through the real program.

use crate::support::{Folder, signal};
use rts::language::formats::part::{self, Frame, Part};
use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const SCENE: &str = "print(1)\nsphere { material: glass {} }\nplane { point: [0, -1, 0] }
camera { position: [0, 0, 5], look_at: [0, 0, 0] }
image { width: 70, height: 40, transparent: true }\nrender { method: \"path\" }\n";
const ENDLESS: &str = "render scene.rts -o a.pfm --samples 1000000";

/// A run of `rts`, which does not outlive a test that fails.
struct Run(Child);

impl Run {
    /// Returns once the scene has printed, by when the program listens for signals.
    fn start(command: &mut Command) -> Self {
        let mut run = Self(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
        run.0.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        run
    }

    /// With a checkpoint many times a second.
    fn saving_often(folder: &Folder, arguments: &str) -> Self {
        Self::start(folder.command(arguments).env("RTS_CHECKPOINT", "20ms"))
    }

    #[track_caller]
    fn wait_until(&mut self, is_ready: impl Fn() -> bool) {
        let start = Instant::now();
        while !is_ready() {
            assert!(self.0.try_wait().unwrap().is_none(), "it ended first");
            assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    /// Sends signals in quick succession, and gives the exit status.
    fn end_with(mut self, signals: &[&str]) -> Option<i32> {
        signal(&self.0, signals);
        self.0.wait().unwrap().code()
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn frame_in(folder: &Folder, name: &str) -> Option<Frame> {
    part::unpack(&std::fs::read(folder.path(name)).ok()?, 1).ok()?.pop()
}

fn samples_in(folder: &Folder, name: &str) -> f64 {
    frame_in(folder, name).map_or(0.0, |frame| frame.film.samples())
}

/// The rays that a run which succeeds has traced.
#[track_caller]
fn rays(folder: &Folder, arguments: &str) -> u64 {
    let said = folder.says(&format!("{arguments} --stats"), 0).replace(',', "");
    said.lines().find_map(|line| line.strip_prefix("rays ")?.split(' ').next()?.parse().ok()).unwrap()
}

/// `rts`, started by a shell that has run `prelude`.
fn after(prelude: &str, folder: &Folder, arguments: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{prelude}; exec \"$0\" {arguments}"), env!("CARGO_BIN_EXE_rts")]);
    command.current_dir(folder.path(""));
    command
}

#[test]
fn under_nohup_a_render_goes_on_after_a_hang_up() {
    let folder = Folder::with(SCENE);
    let mut run = Run::start(after("trap '' HUP", &folder, ENDLESS).env("RTS_CHECKPOINT", "20ms"));
    for _ in 0..4 {
        signal(&run.0, &["HUP"]);
        let before = samples_in(&folder, "a.pfm.part");
        run.wait_until(|| samples_in(&folder, "a.pfm.part") > before);
    }
    assert_eq!(run.end_with(&["TERM"]), Some(130));
}

#[test]
fn a_burst_of_signals_keeps_the_part_though_the_terminal_is_gone() {
    for signals in [&["HUP", "HUP", "HUP"][..], &["TERM", "HUP", "TERM"], &["INT", "INT"]] {
        let folder = Folder::with(SCENE);
        // A large part takes long enough to write for the later signals to find it unfinished.
        let mut run = Run::start(&mut folder.command(&format!("{ENDLESS} --size 900x900 --threads 1")));
        drop(run.0.stderr.take());
        std::thread::sleep(Duration::from_millis(if signals[0] == "INT" { 2000 } else { 700 }));
        assert_eq!(run.end_with(signals), Some(130), "{signals:?}");
        assert!(samples_in(&folder, "a.pfm.part") > 0.0, "{signals:?}");
        assert_eq!(folder.names(), ["a.pfm.part", "scene.rts"]);
    }
}

#[test]
fn a_killed_render_goes_on_from_its_own_part_and_spares_an_earlier_one() {
    let folder = Folder::with(SCENE);
    for (options, part) in [("--seed 1", "a.pfm.part"), ("", "a.pfm.2.part")] {
        let mut run = Run::saving_often(&folder, &format!("{ENDLESS} {options}"));
        run.wait_until(|| folder.path(part).exists());
        assert_eq!(run.end_with(&["KILL"]), None);
    }
    let earlier = folder.read("a.pfm.part");
    let most = frame_in(&folder, "a.pfm.2.part").unwrap().film.tiles.iter().map(|tile| tile.samples).max().unwrap();
    let render = format!("render scene.rts --samples {}", most + 9);
    assert!(rays(&folder, &format!("{render} -o a.pfm --resume")) < rays(&folder, &format!("{render} -o b.pfm")));
    assert!(folder.read("a.pfm") == folder.read("b.pfm") && folder.read("a.pfm.part") == earlier);
    assert_eq!(folder.names(), ["a.pfm", "a.pfm.part", "b.pfm", "scene.rts"]);
}

#[test]
fn merging_an_interrupted_render_says_what_it_does_not_hold() {
    let folder = Folder::with("print(1)\nsphere {}\nimage { width: 70, height: 40, transparent: true }");
    let mut run = Run::saving_often(&folder, "render scene.rts -o a.png --samples 1000000");
    run.wait_until(|| folder.path("a.png.part").exists());
    run.end_with(&["INT"]);

    assert!(folder.says("merge a.png.part -o b.png --denoise", 0).contains("nothing for the denoiser"));
    assert!(folder.says("merge a.png.part -o b.ppm", 0).contains("lies on black"));
    assert_eq!(folder.names(), ["a.png.part", "b.png", "b.ppm", "scene.rts"]);
    assert_eq!(folder.says("merge a.png.part -o b.png", 0).lines().count(), 1);
}

#[test]
fn a_render_does_not_go_on_after_its_files_have_changed_places() {
    let folder = Folder::with(format!("{SCENE}box {{ size: json(\"a.json\") / json(\"b.json\") }}"));
    folder.write("a.json", "1").write("b.json", "2");
    Run::saving_often(&folder, ENDLESS).wait_until(|| folder.path("a.pfm.part").exists());
    folder.write("a.json", "2").write("b.json", "1");
    let said = folder.says("render scene.rts -o a.pfm --samples 2 --resume", 1);
    assert!(said.contains("another state of the scene's files"), "{said}");
}

#[test]
fn checkpoints_change_no_byte_and_are_gone_at_the_end() {
    let folder = Folder::with(SCENE);
    let render = "render scene.rts --samples 600 --threads 1";
    let mut run = Run::saving_often(&folder, &format!("{render} -o a.pfm"));
    run.wait_until(|| folder.path("a.pfm.part").exists());
    assert!(run.0.wait().unwrap().success());
    folder.run(&format!("{render} -o b.pfm"), 0);
    assert!(folder.read("a.pfm") == folder.read("b.pfm"));
    assert_eq!(folder.names(), ["a.pfm", "b.pfm", "scene.rts"]);
}

#[test]
fn a_shard_or_a_film_goes_on_within_a_frame_and_leaves_no_hidden_file() {
    for (output, options, ending) in
        [("a.part", "--shard 2/2", "KILL"), ("a.part", "--shard 1/2", "TERM"), ("a.apng", "--frames 0..1", "KILL")]
    {
        let folder = Folder::with(SCENE);
        let render = format!("render scene.rts --samples 1500 --threads 1 {options} -o {output}");
        let mut run = Run::saving_often(&folder, &render);
        run.wait_until(|| folder.path(&format!("{output}.resume/0.unfinished")).exists());
        assert_ne!(run.end_with(&[ending]), Some(0));
        assert!(!folder.path(output).exists());

        let rest = rays(&folder, &format!("{render} --resume"));
        assert_eq!(folder.names(), [output, "scene.rts"]);
        let resumed = folder.read(output);
        assert!(rest < rays(&folder, &render) && resumed == folder.read(output), "{options}");
    }
}

#[test]
fn ctrl_c_ends_denoising_and_keeps_the_samples() {
    let folder = Folder::with(SCENE);
    let render = "render scene.rts -o a.pfm --size 1024x1024 --samples 4 --denoise --threads 1";
    Run::saving_often(&folder, render).wait_until(|| folder.path("a.pfm.part").exists());
    // With every tile finished, a run that resumes has only the denoising left to do.
    let (mut place, header) = Part::open(std::io::Cursor::new(folder.read("a.pfm.part"))).unwrap();
    let mut frame = place.frame().unwrap();
    let first = frame.film.tiles[0].clone();
    for tile in &mut frame.film.tiles {
        (tile.samples, tile.sums, tile.guides) = (first.samples, first.sums.clone(), first.guides.clone());
    }
    folder.write("a.pfm.part", part::pack(&header, &[frame]).unwrap());

    let run = Run::start(&mut folder.command(&format!("{render} --resume")));
    std::thread::sleep(Duration::from_millis(200));
    assert_eq!(run.end_with(&["INT"]), Some(130));
    assert!(!folder.path("a.pfm").exists() && samples_in(&folder, "a.pfm.part") == 4.0);
}

/// Every write to `/dev/full` fails as on a full disk.
#[cfg(target_os = "linux")]
#[test]
fn finished_work_that_cannot_be_written_is_kept_elsewhere() {
    for (options, file) in
        [("-o a.png", "a.png"), ("--frames 0..2 -o #.exr", "1.exr"), ("--shard 1/2 -o a.part", "a.part")]
    {
        let folder = Folder::with(SCENE);
        let render = format!("render scene.rts --samples 2 {options}");
        folder.run(&render, 0);
        let wanted = folder.read(file);
        std::fs::remove_file(folder.path(file)).unwrap();
        std::os::unix::fs::symlink("/dev/full", folder.path(file)).unwrap();
        let said = folder.says(&render, 1);
        let kept = said.split("kept in `").nth(1).and_then(|rest| rest.split('`').next()).expect(&said);
        assert!(said.contains("no space") && std::fs::read(kept).unwrap() == wanted, "{said}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn text_that_cannot_be_printed_is_a_failure_unless_its_reader_has_left() {
    let folder = Folder::with("let unused = 1\nsphere {}");
    for arguments in ["check scene.rts --format json", "farm scene.rts --jobs 2 --dry-run", "completions bash", "doc"] {
        let status_with = |stdout: Stdio| folder.command(arguments).stdout(stdout).output().unwrap().status.code();
        assert_eq!(status_with(std::fs::File::create("/dev/full").unwrap().into()), Some(1), "{arguments}");
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(status_with(writer.into()), Some(0), "{arguments}");
    }
}

#[test]
fn a_part_whose_folder_is_gone_is_kept_elsewhere() {
    let folder = Folder::with(SCENE);
    std::fs::create_dir(folder.path("out")).unwrap();
    let mut run = Run::saving_often(&folder, "render scene.rts -o out/a.pfm --samples 1000000");
    run.wait_until(|| folder.path("out/a.pfm.part").exists());
    std::fs::rename(folder.path("out"), folder.path("moved")).unwrap();
    signal(&run.0, &["TERM"]);
    let said = std::io::read_to_string(run.0.stderr.take().unwrap()).unwrap();
    let kept = said.split("--resume=").nth(1).and_then(|rest| rest.split('`').next()).expect(&said);
    assert!(samples_in(&folder, kept) >= samples_in(&folder, "moved/a.pfm.part"));
}

#[test]
fn frames_that_cannot_be_kept_beside_a_film_are_kept_elsewhere() {
    let (folder, spare) = (Folder::with(format!("{SCENE}assert(frame < 2)")), Folder::with(""));
    folder.write("a.gif.resume", "in the way").write("sub/empty", "");
    let render = |options: &str| {
        let mut command = folder.command(&format!("render scene.rts --samples 2 {options}"));
        String::from_utf8(command.env("TMPDIR", spare.path("")).output().unwrap().stderr).unwrap()
    };
    let said = render("-o a.gif --frames 0..3");
    assert!(said.contains(&format!("kept in {}", spare.path(&spare.names()[0]).display())), "{said}");
    assert!(render("-o sub/../a.gif --frames 0..2 --resume").contains("2 of them kept"));
    assert_eq!((spare.names(), folder.read("a.gif.resume")), (vec!["scene.rts".into()], b"in the way".into()));
}

#[test]
fn with_no_room_new_leaves_no_file_and_fmt_leaves_the_script() {
    let folder = Folder::with("box{}");
    folder.write("alone.rts", "box{}");
    std::fs::hard_link(folder.path("scene.rts"), folder.path("twin.rts")).unwrap();
    for arguments in ["new other.rts", "fmt scene.rts", "fmt alone.rts"] {
        let output = after("ulimit -f 0", &folder, arguments).output().unwrap();
        assert!(String::from_utf8(output.stderr).unwrap().contains("cannot be written"), "{arguments}");
        assert_eq!(output.status.code(), Some(1));
    }
    assert_eq!(folder.names(), ["alone.rts", "scene.rts", "twin.rts"]);
    assert!(folder.names().iter().all(|name| folder.read(name) == b"box{}"));
}
