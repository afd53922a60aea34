//! Pictures as textures: their formats, their colour spaces and their filtering.

use super::{BLUE, DECODED_HALF, GREEN, RED, WHITE, color, encoded, png, seen};
use crate::support::{Folder, assert_near, shown};
use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage, attribute::Chromaticities};
use image::codecs::{jpeg::JpegEncoder, png::PngEncoder};
use image::{ExtendedColorType, ImageEncoder, ImageFormat, RgbImage, RgbaImage};
use rts::language::eval::Options;

const SQUARE: &str = "corners: [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]";
/// The centres of four pixels, by rows from the top.
const QUARTERS: [[f64; 2]; 4] = [[-0.5, 0.5], [0.5, 0.5], [-0.5, -0.5], [0.5, -0.5]];

#[track_caller]
fn texel(name: &str, bytes: &[u8], place: [f64; 2]) -> [f32; 3] {
    seen(
        Folder::with("").write(name, bytes),
        "albedo",
        place,
        &format!("quad {{ {SQUARE}, color: texture(\"{name}\") }}"),
    )
}

#[track_caller]
fn assert_quarters(name: &str, bytes: &[u8], wanted: [[u8; 4]; 4]) {
    QUARTERS.into_iter().zip(wanted).for_each(|(at, wanted)| assert_near(texel(name, bytes, at), color(wanted), 0.01));
}

#[test]
fn every_format_gives_the_same_picture() {
    let pixels = [RED, GREEN, BLUE, WHITE];
    for name in ["a.png", "a.TGA", "a.bmp", "a.tiff", "a.webp", "a.gif"] {
        let picture = RgbaImage::from_raw(2, 2, pixels.concat()).unwrap();
        assert_quarters(name, &encoded(picture, ImageFormat::from_path(name).unwrap()), pixels);
    }
    assert_quarters("misnamed.jpg", &png(2, &pixels), pixels);
}

#[test]
fn an_hdr_file_may_have_either_signature_and_any_orientation() {
    let [red, green, blue, white] = [[128, 0, 0, 129], [0, 128, 0, 129], [0, 0, 128, 129], [128, 128, 128, 129u8]];
    for (size, stored) in [
        ("-Y 2 +X 2", [red, green, blue, white]),
        ("-Y 2 -X 2", [green, red, white, blue]),
        ("+Y 2 +X 2", [blue, white, red, green]),
        ("+Y 2 -X 2", [white, blue, green, red]),
        ("+X 2 -Y 2", [red, blue, green, white]),
        ("+X 2 +Y 2", [blue, red, white, green]),
        ("-X 2 -Y 2", [green, white, red, blue]),
        ("-X 2 +Y 2", [white, green, blue, red]),
    ] {
        let header = format!("#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n{size}\n");
        assert_quarters("a.hdr", &[header.as_bytes(), stored.as_flattened()].concat(), [RED, GREEN, BLUE, WHITE]);
    }
}

#[test]
fn an_exr_file_may_be_grey_or_have_other_primaries() {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let grey = SpecificChannels::build().with_channel("Y").with_pixel_fn(|_| (0.3f32,));
    Image::from_channels((1, 1), grey).write().to_buffered(&mut bytes).unwrap();
    assert_near(texel("a.exr", bytes.get_ref(), [0.0; 2]), [0.3; 3], 1e-5);

    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut aces = Image::from_channels((1, 1), SpecificChannels::rgb(|_| (0.4f32, 0.3f32, 0.2f32)));
    let [red, green, blue, white] = [Vec2(0.713, 0.293), Vec2(0.165, 0.83), Vec2(0.128, 0.044), Vec2(0.32168, 0.33767)];
    aces.attributes.chromaticities = Some(Chromaticities { red, green, blue, white });
    aces.write().to_buffered(&mut bytes).unwrap();
    // The published matrix from ACEScg to sRGB.
    let rows = [[1.70505, -0.62179, -0.08326], [-0.13026, 1.1408, -0.01055], [-0.024, -0.12897, 1.15297]];
    assert_near(texel("a.exr", bytes.get_ref(), [0.0; 2]), rows.map(|[r, g, b]| 0.4 * r + 0.3 * g + 0.2 * b), 1e-3);
}

#[test]
fn a_colour_profile_counts() {
    let mut bytes = Vec::new();
    let mut encoder = PngEncoder::new(&mut bytes);
    encoder.set_icc_profile(moxcms::ColorProfile::new_display_p3().encode().unwrap()).unwrap();
    // sRGB's red, in Display P3.
    encoder.write_image(&[234, 51, 35], 1, 1, ExtendedColorType::Rgb8).unwrap();
    assert_near(texel("a.png", &bytes, [0.0; 2]), [1.0, 0.0, 0.0], 0.01);
}

/// Black on the left and white on the right, with a tag that says that it is upside down.
fn photo() -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, 100);
    encoder.set_exif_metadata(b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x03\0\0\0\0\0\0\0".into()).unwrap();
    encoder.encode_image(&RgbImage::from_fn(64, 64, |x, _| [if x < 32 { 0 } else { 255 }; 3].into())).unwrap();
    bytes
}

#[test]
fn a_photos_orientation_counts_in_a_scene_and_not_on_a_model() {
    assert_near(texel("a.jpg", &photo(), [-0.5, 0.0]), [1.0; 3], 0.02);
    let folder = Folder::with("");
    folder.write("a.jpg", photo()).write("a.mtl", "newmtl m\nmap_Kd a.jpg");
    folder.write("a.obj", "mtllib a.mtl\nusemtl m\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nvt 0.25 0.5\nf 1/1 2/1 3/1");
    assert_near(seen(&folder, "albedo", [0.0; 2], "background { color: 1 }\nmesh { file: \"a.obj\" }"), [0.0; 3], 0.02);
}

#[test]
fn a_jpeg_that_is_cut_short_is_an_error() {
    let (folder, whole) = (Folder::with("sphere { color: texture(\"a.jpg\") }"), photo());
    folder.write("a.jpg", [&whole[..], b"what a phone appends"].concat()).scene();
    let said = shown(&folder.write("a.jpg", &whole[..whole.len() - 30]).evaluate(&Options::default()));
    assert!(said.contains("cut short"), "{said}");
}

#[test]
fn it_is_decoded_only_on_its_way_to_a_colour() {
    const STORED: f32 = 128.0 / 255.0;
    let folder = Folder::with("");
    folder.write("a.png", png(1, &[[128, 128, 128, 255]])).write("veil.png", png(1, &[[255, 0, 128, 51]]));
    for (fields, wanted) in [
        ("color: texture(\"a.png\")", DECODED_HALF),
        ("color: texture(\"a.png\", linear: true)", STORED),
        ("color: 1, opacity: texture(\"a.png\")", STORED),
        ("color: 1, opacity: |hit| texture(\"a.png\")(hit.uv).x", STORED),
        ("color: 1, opacity: texture(\"a.png\", linear: false)", DECODED_HALF),
        ("color: 1, opacity: texture(\"veil.png\", channel: \"b\")", STORED),
        ("color: texture(\"veil.png\", channel: \"alpha\")", 0.2),
        ("color: texture(\"veil.png\")", 0.2),
        ("color: texture(\"veil.png\"), opacity: 1", 1.0),
        ("color: |hit| texture(\"veil.png\")(hit)", 1.0),
    ] {
        let got = seen(&folder, "albedo", [0.0; 2], &format!("quad {{ {SQUARE}, material: matte {{ {fields} }} }}"));
        assert!((got[0] - wanted).abs() < 1e-3, "{fields}: {got:?}");
    }
}

#[test]
fn at_a_known_point_it_is_decoded_unless_it_gives_a_height_or_one_channel() {
    let folder = Folder::with(
        r#"let grey = texture("a.png")
        fn top(map) { bounds(surface { at: |[u, v]| [u, map([u, v]).r, -v], steps: 1 })[1].y }
        fn is_stored(x) { abs(x - 0.502) < 0.001 }
        fn is_decoded(x) { abs(x - 0.216) < 0.001 }
        assert(is_stored(top(grey)))
        assert(is_decoded(top(texture("a.png", linear: false))))
        assert(is_decoded(grey([0.5, 0.5]).r))
        assert(is_stored(texture("a.png", linear: true)([0.5, 0.5]).r))
        assert(is_stored(texture("a.png", channel: "r")([0.5, 0.5])))
        assert(is_decoded(texture("a.png", channel: "r", linear: false)([0.5, 0.5])))
        sphere {}"#,
    );
    folder.write("a.png", png(1, &[[128, 128, 128, 255]])).run("check scene.rts", 0);
}

#[test]
fn it_repeats_or_clamps_or_mirrors() {
    let folder = Folder::with("");
    folder.write("a.png", png(4, &[RED, GREEN, BLUE, WHITE]));
    for (wrap, wanted) in [("repeat", GREEN), ("clamp", WHITE), ("mirror", BLUE)] {
        let scene =
            format!("sphere {{ color: |hit| texture(\"a.png\", wrap: \"{wrap}\")([1.375 + 0 * hit.uv.x, 0.5]) }}");
        assert_near(seen(&folder, "albedo", [0.0; 2], &scene), color(wanted), 1e-3);
    }
}

#[test]
fn a_far_texture_shows_its_mean_light_at_one_sample() {
    let board: Vec<_> = (0..4096).map(|at| if (at + at / 64) % 2 == 0 { WHITE } else { [0, 0, 0, 255] }).collect();
    let folder = Folder::with(
        "image { width: 24, height: 24 }\nrender { samples: 1 }\ncamera { position: [0, 9, 9], fov: 20deg }
plane { material: unlit { color: texture(\"a.png\") } }",
    );
    let picture = folder.write("a.png", png(64, &board)).scene().shot().render();
    picture.pixels().for_each(|pixel| assert_near(pixel.truncate().into(), [0.5; 3], 0.01));
}

#[test]
fn the_colour_under_a_cut_out_does_not_tint_it_from_afar() {
    let folder = Folder::with(
        "image { width: 4, height: 4 }\nrender { method: \"albedo\", samples: 1 }\nbackground { color: 0 }
camera { position: [0, 99, 9], fov: 20deg }\nplane { color: texture(\"a.png\") }",
    );
    let picture = folder.write("a.png", png(2, &[GREEN, [255, 0, 0, 0]])).scene().shot().render();
    assert!(picture.pixels().all(|pixel| pixel.x == 0.0) && picture.pixels().any(|pixel| pixel.y > 0.1));
}
