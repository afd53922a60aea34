//! `noise`: each part of a picture stops once it is clean.

use crate::support::{Folder, scene};
use rts::language::formats::part::{self, Part};
use rts::tracer::film::Film;
use rts::tracer::integrator::{Method, Progress, Shot};

/// The top row of tiles has only sky. The bottom row has a ball in its own shade.
const SCENE: &str = "image { width: 64, height: 64 }\nrender { method: \"path\", noise: 0.01 }
camera { position: [0, 2, 7], look_at: [0, 2.1, 0] }\nbackground { color: 0.9 }\nplane {}
sphere { center: [0.8, 0.7, 0], radius: 0.7 }\n";

fn exposed(shot: &Shot, progress: &Progress) -> Film {
    let mut film = Film::new(shot.image.width, shot.image.height);
    assert!(shot.refine(&mut film, progress, None));
    film
}

fn counts(shot: &Shot) -> Vec<u32> {
    exposed(shot, &Progress::default()).tiles.iter().map(|tile| tile.samples).collect()
}

#[test]
fn samples_go_where_the_noise_is_until_it_is_as_small_as_was_asked() {
    let scene = scene(SCENE);
    let mut shot = scene.shot();
    let progress = Progress::default();
    let film = exposed(&shot, &progress);
    let [sky, ball] = [0, 3].map(|tile| film.tiles[tile].samples);
    assert!(sky == 64 && (2 * sky..4096).contains(&ball), "{sky} {ball}");
    assert_eq!(progress.share_of(64.0 * 64.0 * 4096.0), 1.0);

    let bytes = shot.develop(&film).to_rgb8();
    (shot.settings.noise, shot.settings.samples, shot.settings.seed) = (None, Some(1024), 1);
    let truth = shot.render().to_rgb8();
    for (row, truth) in bytes.chunks(3 * 64).zip(truth.chunks(3 * 64)) {
        let squares = row.iter().zip(truth).map(|(a, b)| (f64::from(a.abs_diff(*b)) / 255.0).powi(2));
        assert!((squares.sum::<f64>() / (3.0 * 64.0)).sqrt() < 0.01);
    }
}

#[test]
fn noise_is_judged_as_it_is_shown_and_samples_are_the_most() {
    let scene = scene(SCENE);
    let mut shot = scene.shot();
    shot.settings.samples = Some(70);
    assert_eq!(counts(&shot)[3], 70);
    for exposure in [-12.0, 12.0] {
        shot.image.exposure = exposure;
        assert_eq!(counts(&shot)[3], 64, "black and white hide their noise");
    }
}

#[test]
fn a_tile_whose_first_samples_are_black_goes_on() {
    // The speck fills a fiftieth of the only pixel.
    let scene = scene(
        "image { width: 1, height: 1 }\nrender { method: \"path\", noise: 0.005 }\nbackground { color: 0 }
        camera { position: [0, 0, 5], look_at: [0, 0, 0], projection: \"orthographic\", height: 1 }
        sphere { radius: 0.08, material: unlit { color: 1 } }",
    );
    let mut shot = scene.shot();
    for seed in 0..8 {
        shot.settings.seed = seed;
        assert!((shot.render().pixel(0, 0).x - 0.0201).abs() < 0.004, "{seed}");
    }
}

#[test]
fn the_bytes_do_not_depend_on_threads_passes_shards_or_resuming() {
    let folder = Folder::with(SCENE);
    for method in ["path", "whitted"] {
        let render = format!("render scene.rts --method {method} --noise 0.02");
        let bytes = |options: &str| {
            folder.run(&format!("{render} -o a.pfm {options}"), 0);
            folder.read("a.pfm")
        };
        let whole = bytes("--threads 1");
        assert!(whole == bytes("--threads 3") && whole == bytes("--time 1h"));

        folder.run(&format!("{render} --shard 1/2 -o 1.part"), 0);
        folder.run(&format!("{render} --shard 2/2 -o 2.part"), 0);
        folder.run("merge 1.part 2.part -o merged.pfm", 0);
        assert!(whole == folder.read("merged.pfm"));

        // After 37 samples, some tiles are clean and others are between two checks.
        let scene = folder.evaluate(&Default::default()).scene.unwrap();
        let mut shot = scene.shot();
        (shot.settings.method, shot.settings.noise) = (Method::named(method).unwrap(), Some(0.02));
        let mut frame = part::Frame::of(&shot, 0);
        shot.expose(&mut frame.film, 37, &Progress::default(), None);
        let kept = part::pack(&Default::default(), &[frame]).unwrap();
        let mut film = Part::open(&kept[..]).unwrap().0.frame().unwrap().film;
        assert!(shot.refine(&mut film, &Progress::default(), None));
        assert!(shot.develop(&film).pixels().eq(shot.render().pixels()));
    }
}

#[test]
fn a_noise_that_is_no_share_is_refused() {
    let folder = Folder::with(SCENE);
    for noise in ["0", "2", "NaN", "low"] {
        assert!(folder.says(&format!("render scene.rts --noise {noise}"), 2).contains("from 0.0001 to 1"));
    }
}
