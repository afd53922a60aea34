use super::*;
use crate::tracer::film::{Encoding, Guide, ImageSettings, Tonemap};
use crate::tracer::math::random::{stir, unit};

const SAMPLES: u32 = 16;

/// A wall that faces the camera. `sample` gives the albedo and the light for a pixel and a random number.
fn wall(width: u32, height: u32, sample: impl Fn(u32, u32, f32) -> (f32, f32)) -> Film {
    let mut film = Film::new(width, height);
    for tile in &mut film.tiles {
        let pixel = |(x, y): (u32, u32)| {
            (0..SAMPLES).fold((Vec4::ZERO, Guide::default()), |(sum, guide), index| {
                let (albedo, light) = sample(x, y, unit(stir(u64::from((y * width + x) * SAMPLES + index))) as f32);
                let color = Vec4::splat(albedo * light).with_w(1.0);
                (
                    sum + color,
                    guide.with(&Guide { albedo: Vec4::splat(albedo), normal: Vec4::new(0.0, 0.0, 1.0, 5.0) }, color),
                )
            })
        };
        let (sums, guides): (Vec<_>, _) = tile.pixels().map(pixel).unzip();
        (tile.samples, tile.sums, tile.guides) = (SAMPLES, sums.into(), guides);
    }
    film
}

fn develop(film: &Film, denoise: bool) -> Picture {
    let (tonemap, encoding) = (Tonemap::Clamp, Encoding::Linear);
    let look =
        ImageSettings { width: 0, height: 0, exposure: 0.0, tonemap, encoding, transparent: false, dither: false };
    film.develop(look, denoise)
}

/// The root mean square of the error.
fn error(picture: &Picture, truth: impl Fn(u32, u32) -> f32) -> f32 {
    let ImageSettings { width, height, .. } = picture.look;
    let squares = (0..height)
        .flat_map(|y| (0..width).map(move |x| (x, y)))
        .map(|(x, y)| (picture.pixel(x, y).x - truth(x, y)).powi(2));
    (squares.sum::<f32>() / (width * height) as f32).sqrt()
}

#[test]
fn a_fine_pattern_and_the_edge_of_a_shadow_stay_while_the_noise_goes() {
    let albedo = |x: u32, y: u32| if (x / 2 + y / 3).is_multiple_of(2) { 0.2 } else { 0.8 };
    let light = |x: u32, y: u32| if 2 * x + y < 100 { 0.1 } else { 1.0 };
    let film = wall(75, 50, |x, y, chance| (albedo(x, y), light(x, y) * 2.0 * chance));
    let [noisy, clean] =
        [false, true].map(|denoise| error(&develop(&film, denoise), |x, y| albedo(x, y) * light(x, y)));
    assert!(clean * 2.0 < noisy, "{clean} {noisy}");
}

#[test]
fn a_lone_firefly_leaves_no_trace() {
    let mut film = wall(64, 64, |_, _, chance| (0.5, 0.8 + 0.4 * chance));
    let (tile, firefly) = (&mut film.tiles[0], Vec4::splat(1e4).with_w(0.0));
    std::sync::Arc::make_mut(&mut tile.sums)[700] += firefly;
    tile.guides[700].albedo.w += 1e8;
    let worst = develop(&film, true).pixels().map(|pixel| (pixel.x - 0.5).abs()).fold(0.0, f32::max);
    assert!(worst < 0.02, "{worst}");
}

#[test]
fn light_that_comes_in_rare_bright_samples_is_kept() {
    // Most pixels have none of them.
    let film = wall(96, 96, |_, _, chance| (0.5, if chance < 0.02 { 50.0 } else { 0.0 }));
    let [noisy, clean] = [false, true].map(|denoise| develop(&film, denoise));
    let energy = |picture: &Picture| picture.pixels().map(|pixel| pixel.x).sum::<f32>();
    assert!((energy(&clean) / energy(&noisy) - 1.0).abs() < 0.05, "{} {}", energy(&clean), energy(&noisy));
    assert!(error(&clean, |_, _| 0.5) * 10.0 < error(&noisy, |_, _| 0.5));
}

#[test]
fn regions_leave_no_seam() {
    let film = wall(200, 170, |x, y, chance| (0.5, (x + y) as f32 / 200.0 * chance));
    let mut in_pieces = develop(&film, false);
    with_wide!(lanes => denoise_in(lanes, UVec2::splat(3 * TILE), &film, &mut in_pieces, &AtomicBool::new(false)));
    assert!(in_pieces.pixels().eq(develop(&film, true).pixels()));
}

#[test]
fn the_apron_is_as_wide_as_the_stages_reach() {
    let widest = |pass: &wavelets::Pass| pass.taps.iter().map(|tap| tap.x.abs().max(tap.y.abs())).max().unwrap();
    let (fireflies, outlines) = (2, 4);
    // Each pass also looks at the patches round its taps.
    let wavelets: i32 = wavelets::PASSES.iter().map(|pass| widest(pass) + 1).sum();
    assert!(fireflies + wavelets + outlines <= APRON as i32);
}

#[test]
fn any_light_gives_finite_pixels_and_tiles_with_no_sample_darken_nothing() {
    let extremes = [0.0, 1e-30, 1.0, 1e19, 1e37];
    let wild = wall(40, 33, |x, y, chance| {
        (extremes[(x % 5) as usize], extremes[(y % 5) as usize].min(1e37 / extremes[(x % 5) as usize]) * chance)
    });
    assert!(develop(&wild, true).pixels().all(|pixel| pixel.is_finite()));

    let mut half = wall(64, 1, |_, _, chance| (0.5, 0.9 + 0.2 * chance));
    half.tiles[1] = Film::new(64, 1).tiles[1].clone();
    let picture = develop(&half, true);
    assert!((picture.pixel(31, 0).x - 0.5).abs() < 0.02 && picture.pixel(32, 0) == Vec4::ZERO);
}
