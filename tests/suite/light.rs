//! Materials and lamps against their own densities and closed forms.

use crate::support::{assert_near, picture, pixel, scene};
use glam::{DVec3, Vec2, Vec3, Vec3A};
use rts::tracer::film::Film;
use rts::tracer::lanes::{self, Native, One, Wide};
use rts::tracer::lights::{Emitter, LightSample, Site};
use rts::tracer::materials::{AnyBsdf, BsdfSample, Frame};
use rts::tracer::math::{Ray, random::Sequence};
use rts::tracer::world::World;
use std::f64::consts::{PI, TAU};

/// Pearson's test on a grid over the sphere. What `draw` does not give is left out, as it is of the density.
fn follows(name: &str, mut draw: impl FnMut(Vec3) -> Option<DVec3>, pdf: impl Fn(DVec3) -> f32) {
    const SIDE: usize = 12;
    const FINE: usize = 48;
    const COUNT: f64 = 20_000.0;
    let (mut random, mut seen, mut expected) = (Sequence(9), [0.0; SIDE * SIDE], [0.0; SIDE * SIDE]);
    let cell = |d: DVec3| {
        ((d.z.clamp(-1.0, 1.0).acos() / PI * 0.999_999 * SIDE as f64) as usize) * SIDE
            + ((d.y.atan2(d.x) / TAU + 0.5) * 0.999_999 * SIDE as f64) as usize
    };
    (0..COUNT as u32)
        .filter_map(|_| draw((random.point() * 0.499_999 + 0.5).as_vec3()))
        .for_each(|d| seen[cell(d)] += 1.0);
    let steps = || (0..SIDE * FINE).map(|i| (i as f64 + 0.5) / (SIDE * FINE) as f64);
    for (sine, cosine) in steps().map(|v| (v * PI).sin_cos()) {
        for d in steps().map(|u| DVec3::new(sine * (u * TAU).cos(), sine * (u * TAU).sin(), cosine)) {
            expected[cell(d)] += f64::from(pdf(d)) * sine * PI * TAU / (SIDE * FINE).pow(2) as f64 * COUNT;
        }
    }
    assert_counts_fit(name, &seen, &expected);
}

/// Pearson's test. The cells in which little is expected count as one.
pub fn assert_counts_fit(name: &str, seen: &[f64], expected: &[f64]) {
    let (mut chi, mut cells, mut rare) = (0.0, 1f64, (0.0, 1.0));
    for (seen, expected) in seen.iter().copied().zip(expected.iter().copied()) {
        if expected < 5.0 {
            rare = (rare.0 + seen, rare.1 + expected)
        } else {
            (chi, cells) = (chi + (seen - expected).powi(2) / expected, cells + 1.0)
        }
    }
    chi += (rare.0 - rare.1).powi(2) / rare.1;
    assert!(cells > 2.0 && chi < cells + 5.0 * (2.0 * cells).sqrt(), "{name}: {chi} over {cells} cells");
}

pub fn bsdf(material: &str) -> AnyBsdf<One> {
    let square = "corners: [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]";
    bsdf_in(&scene(&format!("quad {{ {square}, material: {material} }}")).world)
}

/// That of the plane z = 0, near the origin.
pub fn bsdf_in(world: &World) -> AnyBsdf<One> {
    world.trace(&Ray::new(DVec3::new(0.1, 0.2, 1.0), -DVec3::Z), 9.0).unwrap().material
}

/// A point whose normal is z.
pub fn facing(cosine: f32, ior_ratio: f32) -> Frame<One> {
    Frame {
        normal: Vec3A::Z.into(),
        view: Vec3A::new((1.0 - cosine * cosine).sqrt(), 0.0, cosine).into(),
        ior_ratio: ior_ratio.into(),
        gain: (ior_ratio * ior_ratio).into(),
        is_outside: (ior_ratio < 1.0).into(),
        follows_diffuse: true,
    }
}

pub fn sample(bsdf: &AnyBsdf<One>, at: &Frame<One>, u: Vec3) -> BsdfSample {
    bsdf.sample(at, &u.to_array().map(Into::into))
}

/// At the origin, facing z.
fn site() -> Site {
    Site { position: DVec3::ZERO.into(), normal: Vec3A::Z.into() }
}

/// A sample of the world's first emitter, with the radiance that a ray finds where the emitter leaves that to the ray.
fn from_emitter(world: &World, u: Vec2) -> Option<LightSample> {
    fn in_lane<L: Wide>(lanes: L, world: &World, u: Vec2) -> LightSample {
        let emitters = &world.lamps.emitters;
        let emitter: Emitter<L> = emitters.all.splat(lanes, 0);
        let u = [lanes.float(u.x), lanes.float(u.y)];
        L::lane(emitters.sample(&world.parts.shapes, &emitter, &lanes.splat(site()), u, lanes.mask_of(1 << 2)), 2)
    }
    let sample = fearless_simd::dispatch!(fearless_simd::Level::baseline(), simd => in_lane(Native(simd), world, u));
    let surface = world.trace(&Ray::new(DVec3::ZERO, sample.direction.get()), f64::INFINITY)?;
    let is_hidden = sample.distance.get().is_finite() && surface.distance < sample.distance.get() * 0.999_99;
    let value = if world.lamps.emitters.all.get(0).is_even.get() {
        sample.value
    } else {
        sample.value * lanes::Color::from(surface.emission)
    };
    (sample.pdf.get() > 0.0 && !is_hidden).then_some(LightSample { value, ..sample })
}

#[test]
fn each_materials_samples_follow_its_density() {
    let materials = [
        "matte {}",
        "metal { roughness: 0.5 }",
        "metal { roughness: 1 }",
        "glass { roughness: 0.6 }",
        "glass { roughness: 1 }",
        "plastic { roughness: 0.4 }",
        "plastic { roughness: 0 }",
        "phong { specular: 4, shininess: 12, reflect: 0.3 }",
        "matte { translucency: 0.3 }",
        "plastic { roughness: 0.4, translucency: 0.6 }",
        "pbr { metallic: 0.5, coat: 0.7, coat_roughness: 0.4, sheen: [1, 0.5, 0] }",
        "pbr { roughness: 0, coat: 1, specular: 0.5 }",
        "pbr { metallic: 1, roughness: 0.4, anisotropy: 0.9, anisotropy_angle: 35deg }",
        "pbr { metallic: 0.2, transmission: 0.7, roughness: 0.6, coat: 1 }",
        "subsurface { roughness: 0.5 }",
    ];
    materials.into_iter().for_each(|material| assert_follows_its_density(material, &bsdf(material)));
}

pub fn assert_follows_its_density(name: &str, bsdf: &AnyBsdf<One>) {
    for at in [facing(0.9, 1.0 / 1.5), facing(0.3, 1.0 / 1.5), facing(0.7, 1.5)] {
        let draw = |u| {
            Some(sample(bsdf, &at, u)).filter(|drawn| drawn.pdf.get() > 0.0).map(|drawn| drawn.direction.widen().get())
        };
        follows(name, draw, |d| bsdf.eval(&at, d.as_vec3a().into()).pdf.get());
    }
}

const EMITTERS: [&str; 14] = [
    "sphere { center: [0, 0, 2] }",
    "sphere { radius: 3 }",
    "sphere {}.scale([1, 0.4, 0.6]).translate([0.5, 0, 1.5])",
    "quad { corners: [[-1, -1, 0.5], [1, -1, 1], [0.6, 1, 0.9], [-1, 1, 0.5]] }",
    "quad { corners: [[-1, -1, 3], [1, -1, 3], [1, 1, 3], [-1, 1, 3]] }",
    "triangle { corners: [[-1, -1, 0.5], [2, -1, 1], [0, 1, 1]] }",
    "triangle { corners: [[-1, -1, 3.5], [1, -1, 4], [0, 1, 4]] }",
    "disk { center: [0, 0.3, 1.5], normal: [0, 1, 3] }",
    "box { size: [1, 2, 0.5] }.rotate_x(20deg).translate([0, 0, 1.5])",
    "cone { from: [-1, 0, 1.5], to: [1, 0, 2], radius: 0.6, end_radius: 0.2 }",
    "torus { tube: 0.4 }.rotate_x(60deg).translate([0, 0, 2])",
    "mesh { vertices: [[-1, 0, 1], [1, 0, 1], [0, 2, 2], [0, -1, 1.5]], faces: [[0, 1, 2], [1, 0, 3]] }",
    "difference { box { center: [0, 0, 1.5] }, sphere { center: [0.5, 0, 1], radius: 0.4 } }",
    "plane { point: [0, 0, 2], normal: [0.5, 0, -1] }",
];

#[test]
fn each_lamps_samples_follow_its_density_and_find_the_light_that_bounces_do() {
    let ray = |d: DVec3| Ray::new(DVec3::ZERO, d);
    for (index, shape) in EMITTERS.iter().enumerate() {
        let color = if index % 2 == 0 { "1" } else { "|hit| 1 + sin(3 * hit.world.x)" };
        let world = scene(&format!("group {{ material: emissive {{ color: {color} }}, {shape} }}")).world;
        // At a silhouette the density has no bound, and cannot be summed on a grid.
        let head_on = |d: DVec3| world.trace(&ray(d), 1e9).filter(|surface| surface.normal.dot(d).abs() > 0.2);
        let pdf = |d: DVec3| {
            let surface = head_on(d)?;
            let emitters = &world.lamps.emitters;
            Some(
                emitters
                    .pdf(0.into(), &site(), [d.into(), surface.normal.into()], surface.distance.into(), true.into())
                    .get(),
            )
        };
        let draw =
            |u: Vec3| Some(from_emitter(&world, u.truncate())?.direction.get()).filter(|d| head_on(*d).is_some());
        follows(shape, draw, |d| pdf(d).unwrap_or(0.0));

        let grid = || (0..90_000).map(|i| (Vec2::new((i % 300) as f32, (i / 300) as f32) + 0.5) / 300.0);
        let irradiance = |sample: LightSample| sample.value.x.get() * sample.direction.z.get().max(0.0) as f32;
        let by_lamp: f32 = grid().filter_map(|u| from_emitter(&world, u)).map(irradiance).sum();
        let matte = bsdf("matte {}");
        let bounces = grid().map(|u| ray(sample(&matte, &facing(1.0, 1.0), u.extend(0.0)).direction.widen().get()));
        let by_bounce: f32 = bounces.filter_map(|ray| Some(world.trace(&ray, 1e9)?.emission.x)).sum();
        assert!((by_lamp / by_bounce - 1.0).abs() < 0.02, "{shape}: {by_lamp} and {by_bounce}");
    }
    for light in [
        "light { position: [1, 0, 2], radius: 1 }",
        "spot { position: [1, 0, 2], radius: 1.5 }",
        "sun { direction: [1, 0, -1], angle: 70deg }",
    ] {
        let light = scene(light).world.lamps.lights.all.get(0);
        let draw = |u: Vec3| light.sample(site().position, [u.x.into(), u.y.into()]);
        let seen = |d: DVec3| light.seen(&lanes::Ray::new(DVec3::ZERO, d), 0.0.into(), f64::INFINITY.into());
        follows("a light", |u| Some(draw(u).direction.get()), |d| seen(d).1.get());
        let drawn = draw(Vec3::splat(0.3));
        assert_near(
            (drawn.value * drawn.pdf * PI as f32).get().into(),
            seen(drawn.direction.get()).0.get().into(),
            1e-4,
        );
    }
    let world = scene("background { color: |d| exp(6 * d.x + 3 * d.y) }").world;
    let map = world.background.survey().1.unwrap();
    let draw = |u: Vec3| map.sample::<lanes::One>([u.x.into(), u.y.into()], true.into());
    follows("a sky", |u| Some(draw(u).direction.get()), |d| map.pdf(d.into(), true.into()).get());
    let drawn = draw(Vec3::splat(0.3));
    assert!((drawn.pdf / map.pdf(drawn.direction, true.into()) - 1.0).abs().get() < 1e-4);
}

#[test]
fn the_tree_draws_each_lamp_as_often_as_it_says() {
    let world = scene("for i in 0..300 { light { position: random([-5, -5, -1], [5, 5, 5]), intensity: random(1, 9), falloff: i % 9 > 0 } }").world;
    let lights = &world.lamps.lights;
    let view = lights.tree.seen_from(&site());
    let mut counts = [0.0; 300];
    for step in 0..200_000 {
        let pick = view.pick(((step as f32 + 0.5) / 200_000.0).into(), true.into());
        if pick.chance.get() > 0.0 {
            counts[pick.lamp.get() as usize] += 1.0;
            let frequency = lights.tree.frequency(pick.lamp, &site(), 1.into(), true.into());
            assert!((frequency.get() / pick.chance.get() - 2.0).abs() < 0.02);
        }
    }
    for (lamp, light) in (0..).zip(lights.all.iter()) {
        let chance = lights.tree.frequency(lamp.into(), &site(), 1.into(), true.into()).get() / 2.0;
        let is_below = light.sample(site().position, [0.0.into(); 2]).direction.z.get() <= 0.0;
        assert!((counts[lamp as usize] / 200_000.0 - chance).abs() < 5e-5 && (chance > 0.0 || is_below));
    }
}

const WALL: &str = "plane { normal: [0, 0, 1], color: 1 }\n";

#[test]
fn direct_light_matches_between_the_methods() {
    let lamps = [
        "light { position: [2, 0, 3], radius: 0.5, falloff: true }",
        "spot { position: [1, 0, 3], look_at: [0, 1.5, 0] }",
        "sun { direction: [1, 0, -1], angle: 20deg }",
        "for i in 1..9 { light { position: [i - 4, 1, 2], intensity: 0.1, radius: 0.2 * (i % 2) } }",
        "for i in 1..9 { box { center: [i - 4, 1, 1], size: 0.5, material: emissive { intensity: i } } }",
    ];
    for lamp in lamps {
        let [whitted, path] = ["whitted", "path"].map(|method| {
            pixel(&format!(
                "{WALL}{lamp}\nbackground {{ color: 0 }}\nrender {{ method: \"{method}\", depth: 1, samples: 4096 }}"
            ))
        });
        assert!(whitted[0] > 0.01, "{lamp}");
        assert_near(path, whitted, 0.01 * whitted[0]);
    }
}

#[test]
fn a_bright_sky_lights_as_its_integral_says() {
    let got = pixel(&format!(
        "{WALL}background {{ color: |d| max(d.z, 0)^40 * 21 }}\nrender {{ method: \"path\", samples: 4096 }}"
    ));
    assert_near(got, [1.0; 3], 0.01);
}

#[test]
fn the_later_glass_fills_an_overlap_and_faces_may_be_flush() {
    let slab = |low: f64, high: f64, fields: &str| {
        format!(
            "box {{ center: [0, 0, {}], size: [9, 9, {}], material: glass {{ {fields} }} }}\n",
            (low + high) / 2.0,
            high - low
        )
    };
    let through = |slabs: String| {
        pixel(&format!(
            "{slabs}plane {{ normal: [0, 0, 1], material: unlit {{ color: 1 }} }}\nbackground {{ color: 0 }}"
        ))[0]
    };
    let (dark, clear) = ("ior: 1, color: 0.5, distance: 1", "ior: 1");
    assert!((through(slab(1.0, 3.0, dark) + &slab(2.0, 4.0, clear)) - 0.5).abs() < 1e-3);
    assert!((through(slab(2.0, 4.0, clear) + &slab(1.0, 3.0, dark)) - 0.25).abs() < 1e-3);
    assert!((through(slab(0.0, 1.0, dark) + &slab(1.0, 2.0, clear) + &slab(2.0, 3.0, dark)) - 0.25).abs() < 1e-3);
    // Two flush slabs of one index are one slab: (1 - R) / (1 + R) comes through.
    assert!((through(slab(1.0, 2.0, "") + &slab(2.0, 3.0, "")) - 0.96 / 1.04).abs() < 1e-3);
    // From inside, too.
    assert!((through(slab(1.0, 7.0, dark)) - 0.0625).abs() < 1e-3);
}

#[test]
fn glass_casts_a_tinted_shadow_from_a_point_under_both_methods() {
    for method in ["whitted", "path"] {
        let text = format!("{WALL}light {{ position: [3, 0, 4] }}\nsphere {{ center: [1.5, 0, 2], radius: 0.5, material: glass {{ color: [1, 0.5, 0.1] }} }}
            background {{ color: 0 }}\nrender {{ method: \"{method}\", depth: 1 }}");
        assert_near(pixel(&text), [0.8, 0.2, 0.008], 1e-3);
    }
}

#[test]
fn denoising_brings_a_picture_nearer_the_truth() {
    let text = std::fs::read_to_string("examples/cornell.rts").unwrap();
    let scene = scene(&text);
    let render = |samples, denoise| {
        let mut shot = scene.shot().within(64);
        (shot.settings.samples, shot.settings.denoise) = (Some(samples), denoise);
        shot.render().to_rgb8()
    };
    let truth = render(256, false);
    let error = |bytes: Vec<u8>| bytes.iter().zip(&truth).map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>();
    assert!(error(render(4, true)) * 3 < error(render(4, false)) * 2);
}

#[test]
fn denoising_keeps_a_glint_small_and_a_caustic_out_of_the_albedo() {
    let scene = scene(
        "image { width: 64, height: 48 }\nrender { method: \"path\", samples: 16 }\nbackground { color: 0.1 }
        camera { position: [0, 3, 8], look_at: [0, 0.8, 0] }\nsun { direction: [1, -1, -0.5], angle: 12deg }
        plane { color: 0.3 }\nsphere { center: [-1.2, 1, 0], material: metal {} }
        sphere { center: [1.2, 1, 0], material: glass {} }",
    );
    let shot = scene.shot();
    let mut film = Film::new(64, 48);
    shot.expose(&mut film, 16, &Default::default(), None);
    let white = |denoise| film.develop(shot.look(), denoise).pixels().filter(|pixel| pixel.x > 1.0).count();
    assert!((1..=white(false)).contains(&white(true)), "{} {}", white(false), white(true));
    // The lowest tiles show only the floor.
    assert!(
        film.tiles[2..].iter().flat_map(|tile| &tile.guides).all(|guide| (guide.albedo.x / 16.0 - 0.3).abs() < 1e-4)
    );
}

#[test]
fn denoising_keeps_the_outline_of_something_black_on_a_transparent_ground() {
    let scene =
        scene("image { width: 64, height: 48, transparent: true }\nrender { samples: 16 }\nsphere { color: 0 }");
    let soft = |denoise| {
        let mut shot = scene.shot();
        shot.settings.denoise = denoise;
        shot.render().pixels().filter(|pixel| (0.1..0.9).contains(&pixel.w)).count()
    };
    assert!(soft(true) < soft(false) * 3 / 2, "{} {}", soft(true), soft(false));
}

#[test]
fn a_lens_blurs_what_is_out_of_focus() {
    let lit = |focus: f64| {
        let text = format!(
            "image {{ width: 40, height: 40 }}\nbackground {{ color: 0 }}\nsphere {{ radius: 0.3, material: unlit {{ color: 1 }} }}\ncamera {{ position: [0, 0, 5], aperture: 1, focus: {focus} }}"
        );
        picture(&text).pixels().filter(|pixel| pixel.x > 0.0).count()
    };
    assert!(lit(3.0) > 4 * lit(5.0));
}

#[test]
fn a_shadow_takes_the_colour_of_the_glass_that_fills_each_stretch() {
    let slab = |size: f64, fields: &str| {
        format!("box {{ center: [3, 0, 3], size: [4, 9, {size}], material: glass {{ ior: 1, {fields} }} }}\n")
    };
    let (outer, inner) =
        (slab(2.0, "color: [0.5, 0.3, 1], distance: 1.25"), slab(1.0, "color: [1, 0.7, 0.2], distance: 1.25"));
    assert_near(
        pixel(&format!("{WALL}{outer}{inner}sun {{ direction: [-3, 0, -4] }}\nbackground {{ color: 0 }}")),
        [0.4, 0.168, 0.16],
        1e-3,
    );
}

#[test]
fn what_lies_under_clear_glass_or_a_pane_is_as_bright_from_either_side() {
    let pane = "quad { corners: [[-9, -9, 1], [9, -9, 1], [9, 9, 1], [-9, 9, 1]], material: glass {} }";
    for glass in [
        pane,
        &format!("{pane}.rotate_y(180deg).translate([0, 0, 2])"),
        "box { center: [0, 0, 0.5], size: [9, 9, 1], material: glass {} }",
    ] {
        assert_near(
            pixel(&format!("{WALL}{glass}\nsun {{ direction: [0, 0, -1] }}\nbackground {{ color: 0 }}")),
            [0.96; 3],
            1e-3,
        );
    }
}

#[test]
fn a_sun_of_any_size_stays_out_of_a_closed_room() {
    for (method, angle) in [("whitted", 180), ("path", 180), ("path", 1)] {
        let text = format!(
            "render {{ method: \"{method}\", samples: 64 }}\nbackground {{ color: 0 }}\nbox {{ size: 20 }}
sun {{ direction: [1, -1, -1], angle: {angle}deg }}"
        );
        assert_eq!(pixel(&text), [0.0; 3], "{method} {angle}");
    }
}

#[test]
fn a_slab_of_glass_mirrors_and_passes_what_the_series_gives() {
    // Seen head on, each face mirrors ((2.4 - 1) / (2.4 + 1))^2.
    let face = (1.4f32 / 3.4).powi(2);
    let mirrored = 2.0 * face / (1.0 + face);
    let seen = pixel(
        "render { method: \"path\", samples: 8192 }\nbox { size: [9, 9, 1], material: glass { ior: 2.4 } }
background { color: |dir| if dir.z > 0 { [1, 0, 0] } else { [0, 1, 0] } }",
    );
    assert_near(seen, [mirrored, 1.0 - mirrored, 0.0], 0.003);
}
