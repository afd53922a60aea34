//! From light to bytes: tone maps, dither, and what a PNG says of its encoding.

use crate::support::{Folder, picture};
use rts::language::formats::{Format, from_png};
use rts::tracer::math::color::linear_to_srgb;

/// The bytes of an even background.
fn shown(tonemap: &str, color: &str) -> Vec<u8> {
    let image = format!("image {{ width: 1, height: 1, tonemap: \"{tonemap}\" }}");
    picture(&format!("{image}\nbackground {{ color: {color} }}\n{UNSEEN}")).to_rgb8()
}

/// A scene needs a shape, and this one is too small to show.
const UNSEEN: &str = "camera { position: [0, 0, 5], look_at: [0, 0, 0] }\nsphere { radius: 1e-6, center: [0.1, 0, 0] }";

#[test]
fn neutral_shows_a_base_colour_as_it_is_and_rolls_off_to_white() {
    assert_eq!(shown("neutral", "#cc6640 + 0.04"), [0xcc, 0x66, 0x40]);
    // By the specification, white is 1 - 0.24² / (0.96 + 1 - 1.52) = 0.869.
    assert_eq!(shown("neutral", "1"), [240; 3]);
    assert_eq!(shown("neutral", "[4, 1, 0]"), [253, 183, 150]);
    assert_eq!(shown("neutral", "[1e30, 0, 0]"), [255; 3]);
    assert_eq!(shown("neutral", "0"), [0; 3]);
}

#[test]
fn agx_puts_middle_grey_in_the_middle_and_fades_pure_colours_to_white() {
    assert_eq!(shown("agx", "0"), [0; 3]);
    assert_eq!(shown("agx", "0.18"), [128, 128, 128]);
    // From the shader in three.js, worked out in 64 bits.
    assert_eq!(shown("agx", "[1, 0.25, 0.05]"), [210, 148, 106]);
    assert!(shown("agx", "[0, 0, 1e30]").iter().all(|byte| *byte >= 254));
}

/// A sky that darkens by a few levels from the top of the picture to its foot.
fn gradient(method: &str, encoding: &str) -> String {
    format!(
        "image {{ width: 96, height: 64, encoding: \"{encoding}\" }}\nrender {{ method: \"{method}\", samples: 4 }}
        background {{ color: |dir| 0.2 + 0.02 * dir.y }}\n{UNSEEN}"
    )
}

#[test]
fn each_row_of_a_gradient_has_its_true_level_under_path_and_whitted_is_only_rounded() {
    let worst = |method: &str, encoding: &str| {
        let picture = picture(&gradient(method, encoding));
        let level = |value: f32| 255.0 * if encoding == "srgb" { linear_to_srgb(value.into()) } else { value.into() };
        let bytes = picture.to_rgb8();
        let drift = |(row, y): (&[u8], u32)| {
            let errors =
                row.iter().step_by(3).zip(picture.row(y)).map(|(byte, pixel)| f64::from(*byte) - level(pixel.x));
            (errors.sum::<f64>() / 96.0).abs()
        };
        bytes.chunks(3 * 96).zip(0..).map(drift).fold(0.0, f64::max)
    };
    for encoding in ["srgb", "linear"] {
        assert!(worst("path", encoding) < 0.08);
        assert!((0.3..=0.5).contains(&worst("whitted", encoding)));
    }
}

#[test]
fn dither_leaves_flat_colours_and_exact_ones_alone() {
    let bytes = |color: &str| {
        let settings = "image { width: 41, height: 35 }\nrender { method: \"path\", samples: 5 }";
        picture(&format!("{settings}\nbackground {{ color: {color} }}\n{UNSEEN}")).to_rgb8()
    };
    assert_eq!(bytes("0.5"), [188; 3 * 41 * 35]);
    assert_eq!(bytes("|dir| #0166ff * (1 + 1e-4 * dir.x)"), [0x01, 0x66, 0xff].repeat(41 * 35));
}

#[test]
fn png_and_apng_say_which_encoding_they_have() {
    for encoding in ["srgb", "linear"] {
        let folder = Folder::with(gradient("path", encoding));
        for name in ["a.png", "a.apng"] {
            folder.run(&format!("render scene.rts -o {name}"), 0);
            let reader = png::Decoder::new(std::io::Cursor::new(folder.read(name))).read_info().unwrap();
            assert_eq!(reader.info().srgb.is_some(), encoding == "srgb");
            assert_eq!(reader.info().gamma().unwrap().into_scaled(), if encoding == "srgb" { 45_455 } else { 100_000 });
        }
        // A film that is resumed reads its finished frames back.
        let mut again = Vec::new();
        Format::Png.write(&from_png(&folder.read("a.png")).unwrap(), &mut again).unwrap();
        assert!(again == folder.read("a.png"));
    }
}
