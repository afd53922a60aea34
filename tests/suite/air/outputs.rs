//! What the rest of the program makes of a medium.

use super::{METHODS, assert_within};
use crate::support::{Folder, picture, scene};
use glam::DVec2;
use rts::language::eval::Options;

const CLOUD: &str = "image { width: 48, height: 40 }
    camera { position: [0, 1, 6], look_at: [0, 0, 0], shutter: 1 }
    sky {}
    sphere { radius: 1.5, material: volume { density: |p| 2 + 2 * noise(p) } }";

#[test]
fn a_transparent_picture_is_as_opaque_as_the_medium() {
    for method in METHODS {
        let picture = picture(&format!(
            "image {{ width: 1, height: 1, transparent: true }}\nrender {{ method: \"{method}\" }}
            camera {{ position: [0, 0, 5], look_at: [0, 0, 0], fov: 0.01deg }}
            sphere {{ material: volume {{ density: 0.5 }} }}"
        ));
        assert_within(0.001, picture.pixel(0, 0).w, 1.0 - (-1f64).exp(), method);
    }
}

#[test]
fn the_methods_that_give_data_see_through_media() {
    for method in ["normals", "depth", "albedo"] {
        let clear = format!(
            "image {{ width: 8, height: 8 }}\nrender {{ method: \"{method}\" }}\ncamera {{ position: [0, 0, 5], look_at: [0, 0, 0] }}\nsphere {{}}"
        );
        let misty = format!("{clear}\nfog {{ distance: 1 }}\nsphere {{ radius: 2, material: volume {{}} }}");
        assert_eq!(picture(&misty).to_rgb8(), picture(&clear).to_rgb8());
    }
}

#[test]
fn a_click_picks_a_volume_that_hides_what_is_behind_it() {
    let picked = |density: f64, far: f64| {
        let scene = scene(&format!("fog {{ distance: 0.1 }}\nsphere {{ material: volume {{ density: {density} }} }}"));
        scene.world.volume_before(&scene.shot().ray(DVec2::new(400.0, 300.0)), far).map(|(_, point)| point.length())
    };
    assert!(picked(5.0, 99.0).is_some_and(|radius| (0.8..0.9).contains(&radius)));
    assert!(picked(0.1, 99.0).is_none() && picked(0.1, f64::INFINITY).is_some() && picked(5.0, 1.0).is_none());
}

#[test]
fn the_denoiser_cleans_a_cloud_before_the_sky() {
    let folder = Folder::with(format!("{CLOUD}\nrender {{ method: \"path\" }}"));
    let render = |samples: u32, denoise: bool| {
        let options = Options { samples: Some(samples), denoise, ..Options::default() };
        folder.evaluate(&options).scene.unwrap().shot().render()
    };
    let clean = render(256, false);
    let error = |denoise: bool| {
        render(8, denoise).pixels().zip(clean.pixels()).map(|(a, b)| a.distance_squared(b)).sum::<f32>()
    };
    assert!(error(true) < error(false) / 3.0, "{} against {}", error(true), error(false));
}

#[test]
fn threads_lanes_and_shards_give_the_same_bytes() {
    let folder = Folder::with(format!(
        "{CLOUD}\nrender {{ method: \"path\", samples: 4 }}\nfog {{ distance: 40 }}\nspot {{ position: [0, 3, 0] }}
        for i in 0..9 {{ box {{ center: [i / 2 - 2, 0, 1], material: volume {{ emission: 0.1 }} }} }}
        sphere {{ center: [2, time * 9, 1], material: subsurface {{}} }}"
    ));
    folder.run("render scene.rts -o whole.pfm", 0);
    let narrow = folder.command("render scene.rts -o narrow.pfm --threads 1").env("RTS_SIMD", "baseline").status();
    assert!(narrow.unwrap().success());
    folder.run("render scene.rts -o 1.part --shard 1/2", 0);
    folder.run("render scene.rts -o 2.part --shard 2/2", 0);
    folder.run("merge 1.part 2.part -o merged.pfm", 0);
    assert!(
        folder.read("whole.pfm") == folder.read("narrow.pfm") && folder.read("whole.pfm") == folder.read("merged.pfm")
    );
}
