use super::{METHODS, assert_within, beam};
use crate::support::picture;

#[test]
fn white_stays_white() {
    for method in METHODS {
        let got = beam(
            &format!("method: \"{method}\""),
            "background { color: 1 }\nsphere { material: glass { dispersion: 2 } }",
        );
        got.to_array().into_iter().for_each(|channel| assert_within(0.01, channel, 1.0, method));
    }
}

#[test]
fn each_color_is_bent_by_its_own_index() {
    // The beam meets a glass at 45 degrees, and the sky shows the sine of the angle at which it goes on.
    let text = "background { color: |dir| abs(dot(dir, normalize([1, 0, -1]))) }
        plane { normal: [1, 0, 1], material: glass { dispersion: 2, ior: 1.5 } }";
    let got = beam("samples: 64", text);
    // At an Abbe number of 10, glTF's formula gives these for 630, 540 and 460 nanometres.
    for (channel, ior) in [(got.x, 1.497), (got.y, 1.514), (got.z, 1.549)] {
        let reflectance = 0.05 + (ior - 1.5) * 0.14;
        assert_within(0.004, channel, 0.5f64.sqrt() * ((1.0 - reflectance) / ior + reflectance), "a channel");
    }
}

#[test]
fn a_prism_casts_a_spectrum() {
    let picture = picture(
        "image { width: 24, height: 1 }
        render { method: \"path\", samples: 256 }
        camera { position: [-1.85, 0.5, 0], look_at: [-1.85, 0, 0], projection: \"orthographic\", height: 0.04 }
        background { color: 0 }
        sun { direction: [0, -1, 0], angle: 0.5deg }
        plane {}
        intersection {
            material: glass { dispersion: 2 }
            box { size: [0.1, 0.2, 1] }
            plane { normal: [0.5, 0.866, 0] }
        }.translate([0, 6, 0])",
    );
    let place = |channel: usize| {
        let floor = picture.pixels().map(|pixel| pixel[channel]).fold(f32::INFINITY, f32::min);
        let above = || picture.pixels().map(move |pixel| pixel[channel] - floor);
        above().zip(0u8..).map(|(light, x)| light * f32::from(x)).sum::<f32>() / above().sum::<f32>()
    };
    assert!(place(2) + 1.0 < place(1) && place(1) + 0.5 < place(0), "{:?}", [0, 1, 2].map(place));
}
