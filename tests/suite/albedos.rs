//! The tables of `materials/albedo.rs` hold what a quadrature gives. With `RTS_UPDATE=1`, this test writes them.
//!
//! It shares no code with the materials, and draws its facets in another way.

use glam::{DVec2, DVec3};
use std::f64::consts::TAU;

const PATH: &str = "src/tracer/materials/albedo.bin";
/// The points of a Fibonacci lattice, and its step.
const POINTS: u32 = 4181;
const STRIDE: u32 = 2584;

/// A facet that the view sees, from a point of the disc that the stretched hemisphere shows to it (Heitz, 2018).
fn visible_facet(alpha: f64, [sine, cosine]: [f64; 2], [u, turn]: [f64; 2]) -> [f64; 3] {
    let length = (alpha * sine).hypot(cosine);
    let (sine, cosine) = (alpha * sine / length, cosine / length);
    let (across, up) = (u.sqrt() * (turn * TAU).cos(), u.sqrt() * (turn * TAU).sin());
    let up = (1.0 - cosine) / 2.0 * (1.0 - across * across).sqrt() + (1.0 + cosine) / 2.0 * up;
    let out = (1.0 - across * across - up * up).max(0.0).sqrt();
    let facet = [alpha * (out * sine - up * cosine), alpha * across, out * cosine + up * sine];
    facet.map(|part| part / facet.iter().map(|part| part * part).sum::<f64>().sqrt())
}

/// The shares of the light that get away after one facet has mirrored them, and after one has refracted them.
fn albedos(cosine: f64, alpha: f64, ior_ratio: f64) -> [f64; 2] {
    let sine = (1.0 - cosine * cosine).sqrt();
    let unmasked = |z: f64| if z > 0.0 { 2.0 / (1.0 + (1.0 + alpha * alpha * (z.powi(-2) - 1.0)).sqrt()) } else { 0.0 };
    let mut sums = [0.0; 2];
    for point in 0..POINTS {
        let [x, _, z] = visible_facet(alpha, [sine, cosine], lattice(point));
        let cos_in = x * sine + z * cosine;
        let cos_out = (1.0 - ior_ratio * ior_ratio * (1.0 - cos_in * cos_in)).max(0.0).sqrt();
        let polarised = |a: f64, b: f64| ((a - b) / (a + b)).powi(2);
        let reflectance = polarised(ior_ratio * cos_in, cos_out).midpoint(polarised(cos_in, ior_ratio * cos_out));
        sums[0] += reflectance * unmasked(2.0 * cos_in * z - cosine);
        sums[1] += (1.0 - reflectance) * unmasked(ior_ratio * cosine - (ior_ratio * cos_in - cos_out) * z);
    }
    sums.map(|sum| sum / f64::from(POINTS))
}

/// The share that gets away from mirrors whose alphas differ along x and y. Stretched, they are those of alpha 1.
fn brushed_albedo(view: DVec3, alphas: DVec2) -> f64 {
    let stretched = |v: DVec3| v * alphas.extend(1.0);
    let seen = stretched(view).normalize();
    let heading = seen.truncate().normalize_or(DVec2::X);
    let unmasked = |point: u32| {
        let [x, y, z] = visible_facet(1.0, [seen.truncate().length(), seen.z], lattice(point));
        let light = -view.reflect(stretched(heading.rotate(DVec2::new(x, y)).extend(z)).normalize());
        2.0 * light.z.max(0.0) / (light.z.abs() + stretched(light).length())
    };
    (0..POINTS).map(unmasked).sum::<f64>() / f64::from(POINTS)
}

fn lattice(point: u32) -> [f64; 2] {
    [point, point * STRIDE % POINTS].map(|step| (f64::from(step) + 0.5) / f64::from(POINTS))
}

/// 33 slices for glass, 17 for a coat, and then 6 by 6 for brushed mirrors.
fn entry(index: usize) -> u16 {
    let [root, roughness] = [index % 16, index / 16 % 16].map(|step| step as f64 / 15.0);
    if let Some(slice) = (index / 256).checked_sub(33 + 17) {
        let [heading, ratio] = [slice % 6, slice / 6].map(|step| step as f64 / 5.0);
        let cosine = root.powi(2).max(1e-4);
        let level = DVec2::new(heading, (1.0 - heading * heading).sqrt()) * (1.0 - cosine * cosine).sqrt();
        let alphas = (DVec2::new(1.0, ratio) * roughness).powf(2.0).max(DVec2::splat(1e-3));
        return (brushed_albedo(level.extend(cosine), alphas) * f64::from(u16::MAX)).round() as u16;
    }
    let (slice, is_coat) = (index / 256 % 33, index / 256 >= 33);
    let place = slice as f64 / 16.0 - 1.0;
    let contrast = place * place.abs() * (1.0 - 1e-9);
    let ior_ratio = (1.0 + contrast) / (1.0 - contrast);
    let [mirrored, refracted] = albedos(root.powi(2).max(1e-4), roughness.powi(2).max(1e-3), ior_ratio);
    (if is_coat { mirrored } else { mirrored + refracted } * f64::from(u16::MAX)).round() as u16
}

#[test]
fn the_tables_hold_the_albedos_of_one_bounce() {
    const ENTRIES: usize = (33 + 17 + 36) * 256;
    if std::env::var_os("RTS_UPDATE").is_some() {
        std::fs::write(PATH, (0..ENTRIES).flat_map(|index| entry(index).to_le_bytes()).collect::<Vec<_>>()).unwrap();
    }
    let bytes = std::fs::read(PATH).unwrap();
    let stored = |index: usize| u16::from_le_bytes([bytes[2 * index], bytes[2 * index + 1]]);
    assert_eq!(bytes.len(), 2 * ENTRIES);
    for index in (0..ENTRIES).step_by(7) {
        assert!(stored(index).abs_diff(entry(index)) <= 2, "{PATH} is stale: run `RTS_UPDATE=1 cargo test albedos`");
    }
    // Seen head on, mirrors of roughness 1 have a closed form.
    assert!((f64::from(stored(255)) / f64::from(u16::MAX) - (1.0 - 2f64.ln())).abs() < 1e-3);
}
