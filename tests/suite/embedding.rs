//! The Rust library's public face.

use crate::support::Folder;
use rts::{Options, Progress, Scene};

const FILM: &str = "param radius = 1
param tint = red
animation { frames: 10, fps: 5 }
render { method: \"path\" }
sphere { radius: radius, color: tint, center: [progress, 0, 0] }
box { center: [0, -1, 0] }";

fn refusal(options: Options) -> String {
    Scene::from_script_with(FILM, &options).err().unwrap().to_string()
}

#[test]
fn options_give_the_picture_that_the_commands_do() {
    let folder = Folder::with(FILM);
    let flags = "--set radius=0.5 --set tint=#0080ff --frame 7 --size 40x30 --samples 20 --denoise";
    let ppm = folder.run(&format!("render scene.rts -o - {flags}"), 0).stdout;
    let options = Options::new().param("radius", 0.5).param("tint", "#0080ff").frame(7).size(40, 30);
    let scene = Scene::open_with(folder.path("scene.rts"), &options.samples(20).denoise(true)).unwrap();
    assert_eq!([b"P6\n40 30\n255\n", &scene.render().to_rgb8()[..]].concat(), ppm);
    assert_eq!(scene.params().collect::<Vec<_>>(), ["radius", "tint"]);
    assert_eq!(scene.animation(), Some((10, 5.0)));
}

#[test]
fn options_that_do_not_fit_are_errors() {
    assert!(refusal(Options::new().param("raduis", 1)).contains("did you mean `radius`"));
    assert!(refusal(Options::new().frame(10)).contains("there is no frame 10"));
    assert!(refusal(Options::new().size(4, 0)).contains("0 for the height"));
    assert!(refusal(Options::new().samples(0)).contains("0 for the samples"));
}

/// The test runs itself in another process, whose standard error it can read.
#[test]
fn a_script_prints_whether_it_is_text_or_a_file() {
    const IS_CHILD: &str = "RTS_TEST_PRINTS";
    if std::env::var_os(IS_CHILD).is_some() {
        Scene::from_script("print(\"from text\")").unwrap();
        Scene::open(Folder::with("print(\"from a file\")").path("scene.rts")).unwrap();
        return;
    }
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    child.arg("a_script_prints_whether_it_is_text_or_a_file").env(IS_CHILD, "1");
    assert_eq!(String::from_utf8(child.output().unwrap().stderr).unwrap(), "from text\nfrom a file\n");
}

#[test]
fn a_cancelled_render_gives_its_picture_so_far() {
    let progress = Progress::new();
    let options = Options::new().size(32, 32).samples(1_000_000).progress(&progress);
    let scene = Scene::from_script_with(FILM, &options).unwrap();
    let picture = std::thread::scope(|scope| {
        scope.spawn(|| {
            while progress.fraction() == 0.0 {
                std::thread::yield_now();
            }
            progress.cancel();
        });
        scene.render()
    });
    assert!(!picture.is_finished() && progress.fraction() < 1.0);
    assert!(picture.linear().any(|[red, green, _]| red > 2.0 * green));
}

#[test]
fn a_cancelled_script_ends_before_its_budget() {
    let progress = Progress::new();
    progress.cancel();
    let error = Scene::from_script_with("while true {}", &Options::new().progress(&progress)).err().unwrap();
    assert_eq!(error.to_string(), "the script was cancelled\n");
}

#[cfg(feature = "gpu")]
#[test]
fn one_gpu_serves_frames_that_are_rendered_side_by_side() {
    use rayon::prelude::*;
    assert!(rts::Gpu::named("no such adapter").is_err());
    let Ok(gpu) = rts::Gpu::best() else { return };
    let pixels = |script: &str, options: &Options| Scene::from_script_with(script, options).unwrap().render().to_rgb8();
    let script = "animation { frames: 6 }\nsphere { center: [progress, 0, 0] }\nbox {}";
    let small = Options::new().size(40, 30).samples(1);
    (0..6).into_par_iter().for_each(|frame| {
        let options = small.clone().frame(frame);
        let (exact, rounded) = (pixels(script, &options), pixels(script, &options.clone().gpu(&gpu)));
        assert!(exact.iter().zip(rounded).filter(|(exact, rounded)| exact.abs_diff(*rounded) > 2).count() < 30);
    });
    assert_eq!(gpu.refusal(), None);
    pixels("sphere { color: |hit| hash(sqrt(floor(hit.position.x * 9) + 20)) }", &small.gpu(&gpu));
    assert!(gpu.refusal().unwrap().contains("`hash`"));
}
