//! Materials and lamps against their own densities, the conservation of energy, and closed forms.

use crate::support::{assert_near, picture, pixel, scene};
use fearless_simd::{dispatch, prelude::*};
use glam::{DVec3, Vec2, Vec3, Vec3A};
use rts::math::wide::{Floats, Mask, Points, Vectors};
use rts::math::{Ray, random::Sequence, simd};
use rts::shading::{Facing, Finish, Finishes, Light, Reach};
use rts::world::lamps::{Emitter, Site, Sites};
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
    let (mut chi, mut cells, mut rare) = (0.0, 1f64, (0.0, 1.0));
    for (seen, expected) in seen.into_iter().zip(expected) {
        if expected < 5.0 {
            rare = (rare.0 + seen, rare.1 + expected)
        } else {
            (chi, cells) = (chi + (seen - expected).powi(2) / expected, cells + 1.0)
        }
    }
    chi += (rare.0 - rare.1).powi(2) / rare.1;
    assert!(cells > 2.0 && chi < cells + 5.0 * (2.0 * cells).sqrt(), "{name}: {chi} over {cells} cells");
}

fn finish(material: &str) -> Finish {
    scene(&format!("sphere {{ material: {material} }}")).world.root.objects()[0].material.as_ref().unwrap().finish()
}

/// A point whose normal is z, in all eight lanes.
#[derive(Clone, Copy)]
struct At {
    cosine: f32,
    ratio: f32,
}

fn facing(cosine: f32, ratio: f32) -> At {
    At { cosine, ratio }
}

struct Bounce {
    direction: Vec3A,
    weight: f32,
    pdf: f32,
}

impl At {
    #[inline(always)]
    fn wide<S: Simd>(self, simd: S, finish: &Finish) -> (Finishes<'_, S>, Facing<S>) {
        let at = Facing {
            normal: Vectors::splat(simd, Vec3A::Z),
            view: Vectors::splat(simd, [(1.0 - self.cosine * self.cosine).sqrt(), 0.0, self.cosine]),
            ratio: Floats::splat(simd, self.ratio),
            gain: Floats::splat(simd, self.ratio * self.ratio),
            is_outside: Mask::splat(simd, self.ratio < 1.0),
            follows_all: true,
        };
        (Finishes::like(0, &[finish; 8], at.is_outside).0, at)
    }

    fn bounce(self, finish: &Finish, u: Vec3) -> Bounce {
        dispatch!(simd::level(), simd => {
            let (finishes, at) = self.wide(simd, finish);
            let bounce = finishes.bounce(&at, &u.to_array().map(|u| Floats::splat(simd, u)));
            Bounce { direction: bounce.direction.lane(3), weight: bounce.weight.x[3], pdf: bounce.pdf[3] }
        })
    }

    fn pdf(self, finish: &Finish, direction: DVec3) -> f32 {
        dispatch!(simd::level(), simd => {
            let (finishes, at) = self.wide(simd, finish);
            finishes.respond(&at, &Vectors::splat(simd, direction.as_vec3())).pdf[3]
        })
    }
}

/// What eight lanes at once find, having checked that against one alone.
fn same_reach(eight: Reach, one: Reach) -> Reach {
    let is_near = |a: f64, b: f64| a == b || (a / b - 1.0).abs() < 2e-3;
    // Alone, a sample may just miss a ball that it grazes.
    if one.pdf > 0.0 {
        assert!(eight.direction.abs_diff_eq(one.direction, 1e-5) && is_near(eight.distance, one.distance));
        assert!(is_near(eight.pdf.into(), one.pdf.into()));
    }
    assert!(eight.value.abs_diff_eq(one.value, 1e-4) || one.distance == 0.0);
    eight
}

fn from_emitter(emitter: &Emitter, site: &Site, u: Vec2) -> Reach {
    let eight = dispatch!(simd::level(), simd => {
        let sites = Sites { position: Points::splat(simd, site.position), normal: Vectors::splat(simd, site.normal) };
        let u = u.to_array().map(|u| Floats::splat(simd, u));
        Emitter::reaches(&[emitter; 8], &sites, &u, Mask::from_bitmask(simd, 1 << 5)).lane(5)
    });
    same_reach(eight, emitter.reach(site, u).unwrap_or(Reach::NONE))
}

fn from_light(light: &Light, u: Vec2) -> Reach {
    let eight = dispatch!(simd::level(), simd => {
        light.reaches(&Points::splat(simd, DVec3::ZERO), &u.to_array().map(|u| Floats::splat(simd, u))).lane(5)
    });
    same_reach(eight, light.reach(DVec3::ZERO, u))
}

#[test]
fn each_materials_bounces_follow_its_density() {
    let materials = [
        "matte {}",
        "metal { roughness: 0.5 }",
        "metal { roughness: 1 }",
        "glass { roughness: 0.6 }",
        "plastic { roughness: 0.4 }",
        "plastic { roughness: 0 }",
        "phong { specular: 4, shininess: 12, reflect: 0.3 }",
    ];
    for material in materials {
        let finish = finish(material);
        for at in [facing(0.9, 1.0 / 1.5), facing(0.3, 1.0 / 1.5), facing(0.7, 1.5)] {
            let draw = |u| {
                Some(at.bounce(&finish, u)).filter(|bounce| bounce.pdf > 0.0).map(|bounce| bounce.direction.as_dvec3())
            };
            follows(material, draw, |d| at.pdf(&finish, d));
        }
    }
}

#[test]
fn no_physical_material_gains_energy() {
    for roughness in [0.0, 0.1, 0.4, 1.0] {
        for material in ["metal {", "glass {", "plastic {", "plastic { ior: 1.1,", "plastic { ior: 3,"] {
            let finish = finish(&format!("{material} color: 1, roughness: {roughness} }}"));
            for at in [facing(1.0, 0.6), facing(0.6, 0.6), facing(0.1, 0.6), facing(0.8, 1.5)] {
                let mut random = Sequence(2);
                let bounces = (0..30_000).map(|_| at.bounce(&finish, (random.point() * 0.499_999 + 0.5).as_vec3()));
                let energy = bounces
                    .map(|b| f64::from(b.weight / if b.direction.z < 0.0 { at.ratio * at.ratio } else { 1.0 }))
                    .sum::<f64>()
                    / 30_000.0;
                assert!(energy < 1.01 && (roughness > 0.0 || energy > 0.9), "{material} {roughness}: {energy}");
            }
        }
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
    let site = Site { position: DVec3::ZERO, normal: Vec3A::Z };
    for (index, shape) in EMITTERS.iter().enumerate() {
        let color = if index % 2 == 0 { "1" } else { "|hit| 1 + sin(3 * hit.world.x)" };
        let world = scene(&format!("group {{ material: emissive {{ color: {color} }}, {shape} }}")).world;
        let (emitter, ray) = (&world.lamps.emitters[0], |d: DVec3| Ray::new(DVec3::ZERO, d));
        let seen = |u: Vec2| {
            Some(from_emitter(emitter, &site, u))
                .filter(|reach| reach.pdf > 0.0 && !world.is_blocked(&ray(reach.direction), reach.distance * 0.999_99))
        };
        // At a silhouette the density has no bound, and cannot be summed on a grid.
        let head_on = |d: DVec3| world.trace(&ray(d), 1e9).filter(|surface| surface.normal.dot(d).abs() > 0.2);
        follows(
            shape,
            |u| seen(u.truncate()).map(|reach| reach.direction).filter(|d| head_on(*d).is_some()),
            |d| head_on(d).map_or(0.0, |surface| emitter.pdf(&site, d, surface.distance, surface.normal) as f32),
        );
        let grid = || (0..90_000).map(|i| (Vec2::new((i % 300) as f32, (i / 300) as f32) + 0.5) / 300.0);
        let by_lamp: f32 = grid().filter_map(seen).map(|reach| reach.value.x * reach.direction.z.max(0.0) as f32).sum();
        let bounces = grid()
            .map(|u| ray(facing(1.0, 1.0).bounce(&Finish::Matte(Vec3A::ONE), u.extend(0.0)).direction.as_dvec3()));
        let by_bounce: f32 = bounces.filter_map(|ray| Some(world.hit(&ray, 1e9)?.finished(&ray).1.glow(true).x)).sum();
        assert!((by_lamp / by_bounce - 1.0).abs() < 0.02, "{shape}: {by_lamp} and {by_bounce}");
    }
    for light in [
        "light { position: [1, 0, 2], radius: 1 }",
        "spot { position: [1, 0, 2], radius: 1.5 }",
        "sun { direction: [1, 0, -1], angle: 70deg }",
    ] {
        let light = &scene(light).world.lamps.lights[0];
        let (draw, seen) = (
            |u: Vec3| from_light(light, u.truncate()),
            |d: DVec3| light.seen(&Ray::new(DVec3::ZERO, d), 0.0, f64::INFINITY),
        );
        follows("a light", |u| Some(draw(u).direction), |d| seen(d).map_or(0.0, |(_, pdf)| pdf));
        let reach = draw(Vec3::splat(0.3));
        assert_near((reach.value * reach.pdf * PI as f32).into(), seen(reach.direction).unwrap().0.into(), 1e-4);
    }
    let world = scene("background { color: |d| exp(6 * d.x + 3 * d.y) }").world;
    let map = world.background.survey().1.unwrap();
    follows("a sky", |u| Some(map.sample(u.truncate()).0), |d| map.pdf(d));
}

#[test]
fn the_tree_draws_each_lamp_as_often_as_it_says() {
    let world = scene("for i in 0..300 { light { position: random([-5, -5, -1], [5, 5, 5]), intensity: random(1, 9), falloff: i % 9 > 0 } }").world;
    let (choice, site, mut counts) =
        (&world.lamps.among_lights, Site { position: DVec3::ZERO, normal: Vec3A::Z }, [0.0; 300]);
    (0..20_000)
        .for_each(|i| choice.draw(&site, 4, (i as f32 + 0.5) / 20_000.0, |lamp, _| counts[lamp] += 1.0 / 20_000.0));
    for (lamp, light) in world.lamps.lights.iter().enumerate() {
        let chance = choice.chance(&site, 4, lamp);
        assert!(
            (counts[lamp] - chance).abs() < 2e-4 && (chance > 0.0 || from_light(light, Vec2::ZERO).direction.z <= 0.0)
        );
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
fn a_lens_blurs_what_is_out_of_focus() {
    let lit = |focus: f64| {
        let text = format!(
            "image {{ width: 40, height: 40 }}\nbackground {{ color: 0 }}\nsphere {{ radius: 0.3, material: unlit {{ color: 1 }} }}\ncamera {{ position: [0, 0, 5], aperture: 1, focus: {focus} }}"
        );
        picture(&text).pixels.iter().filter(|pixel| pixel.x > 0.0).count()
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
