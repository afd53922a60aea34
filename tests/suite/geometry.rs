//! Shapes and set operations, against inside tests that are written out here.

use crate::support::{Folder, assert_near, picture, pixel, reports, scene};
use glam::{DVec3, Vec3Swizzles};
use rts::language::{library, value::Build};
use rts::tracer::math::{Ray, random::Sequence};

type Inside = fn(DVec3) -> bool;

const OCTAHEDRON: &str = "mesh { vertices: [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]]
    faces: [[0, 2, 4], [2, 1, 4], [1, 3, 4], [3, 0, 4], [2, 0, 5], [1, 2, 5], [3, 1, 5], [0, 3, 5]] }";

const SOLIDS: [(&str, Inside); 17] = [
    ("sphere { center: [0.2, 0, 0], radius: 0.8 }", |p| p.distance(DVec3::X * 0.2) < 0.8),
    ("box { size: [1.5, 1, 0.6] }", |p| p.x.abs() < 0.75 && p.y.abs() < 0.5 && p.z.abs() < 0.3),
    ("plane { point: [0, 0.1, 0], normal: [1, 2, 0] }", |p| p.x + 2.0 * p.y < 0.2),
    ("cylinder { from: [-1, 0, 0], to: [0.7, 0, 0], radius: 0.4 }", |p| {
        p.x > -1.0 && p.x < 0.7 && p.yz().length() < 0.4
    }),
    ("cone { from: [0, 0, 1], to: [0, 0, -1], radius: 0.9 }", |p| p.z < 1.0 && p.xy().length() < 0.45 * (p.z + 1.0)),
    ("torus { radius: 0.7, tube: 0.2 }", |p| (p.xz().length() - 0.7).hypot(p.y) < 0.2),
    ("torus { radius: 0.3, tube: 0.5 }", |p| (p.xz().length() - 0.3).hypot(p.y) < 0.5),
    ("lathe { profile: [[1, 1], [0.2, 0], [0.6, 0], [0.6, -1]] }", |p| {
        p.y.abs() < 1.0 && p.xz().length() < if p.y < 0.0 { 0.6 } else { 0.2 + 0.8 * p.y }
    }),
    ("prism { outline: [[-1, -1], [1, -1], [1, 0], [0, 0], [0, 1], [-1, 1]], height: 0.5 }", |p| {
        p.y > 0.0 && p.y < 0.5 && p.xz().abs().max_element() < 1.0 && p.x.min(p.z) < 0.0
    }),
    ("sdf { distance: |p| sum(p^4) - 0.3 }", |p| (p * p).length_squared() < 0.3),
    ("sphere {}.scale([-1, 0.3, 0.6]).rotate_z(90deg)", |p| (p / DVec3::new(0.3, 1.0, 0.6)).length() < 1.0),
    (OCTAHEDRON, |p| p.abs().element_sum() < 1.0),
    ("box { size: [1.6, 1, 0.8], round: 0.3 }", |p| {
        (p.abs() - DVec3::new(0.5, 0.2, 0.1)).max(DVec3::ZERO).length() < 0.3
    }),
    ("cylinder { from: [0, -0.5, 0], to: [0, 0.5, 0], radius: 0.8, round: 0.2 }", |p| {
        (p.xz().length() - 0.6).max(0.0).hypot((p.y.abs() - 0.3).max(0.0)) < 0.2
    }),
    ("tube { points: [[-1, 0, 0], [0, 0, 0], [0, 0.8, 0]], radius: 0.3, material: glass {} }", |p| {
        p.distance(DVec3::X * p.x.clamp(-1.0, 0.0)).min(p.distance(DVec3::Y * p.y.clamp(0.0, 0.8))) < 0.3
    }),
    ("prism { outline: [[-1, -1], [1, -1], [1, 1], [-1, 1]], holes: [[[0, 0], [0.5, 0], [0, 0.5]]] }", |p| {
        p.y > 0.0 && p.y < 1.0 && p.xz().abs().max_element() < 1.0 && !(p.x.min(p.z) > 0.0 && p.x + p.z < 0.5)
    }),
    ("prism { outline: [[-1, -0.5], [1, -0.5], [1, 1], [-1, 1]], bevel: 0.25 }", |p| {
        let within = [(1.0 - p.x.abs()).min(0.75 - (p.z - 0.25).abs()), 0.5 - (p.y - 0.5).abs()];
        within[0].min(within[1]) > 0.0 && within[0] + within[1] > 0.25
    }),
];

/// Follows rays through every crossing: the side must change there and nowhere else, and the normal must point out.
fn agrees(text: &str, inside: impl Fn(DVec3) -> bool, random: &mut Sequence, rays: usize) {
    let world = Folder::with(format!("{text}.rotate_y(90deg)")).evaluate(&Default::default()).scene.expect(text).world;
    let inside = |p: DVec3| inside(DVec3::new(-p.z, p.y, p.x));
    for _ in 0..rays {
        let origin = random.point() * 1.5;
        let (mut ray, mut is_inside, mut left) =
            (Ray::new(origin, (random.point() * 0.5 - origin).normalize()), inside(origin), 5.0);
        loop {
            let surface = world.trace(&ray, left);
            let reach = surface.as_ref().map_or(left, |surface| surface.distance);
            assert_eq!(world.is_blocked(&ray, left), surface.is_some(), "{text}");
            assert!((1..100).all(|i| inside(ray.at(reach * f64::from(i) / 100.0)) == is_inside), "{text} {ray:?}");
            let Some(surface) = surface else { break };
            let [behind, before] = [-1e-6, 1e-6].map(|step| inside(surface.position + surface.normal * step));
            assert!(behind && !before && is_inside == (surface.normal.dot(ray.direction) > 0.0), "{text} {ray:?}");
            (ray, is_inside, left) = (surface.spawn(ray.direction), !is_inside, left - reach);
        }
    }
}

#[test]
fn each_solid_agrees_with_its_inside() {
    SOLIDS.iter().for_each(|(text, inside)| agrees(text, inside, &mut Sequence(1), 400));
}

/// The compiler cannot tell that a solid has neither `span` nor `contains`.
#[test]
fn every_kind_of_shape_is_an_operand_or_is_refused_as_one() {
    let mut random = Sequence(3);
    for kind in library::kinds().filter(|kind| matches!(kind.build, Build::Shape(_) | Build::Model(_))) {
        let uncut = format!("difference {{ group {{ {} }}, sphere {{ center: [0, 900, 0] }} }}", kind.example);
        if reports(&uncut) == [("bad-shape", 1)] {
            continue;
        }
        let [alone, operand] = [kind.example, &uncut].map(|text| scene(text).world);
        let around = alone.subject;
        let mut hits = 0;
        for _ in 0..50 {
            let origin = around.center() + random.point().abs().normalize() * around.size().length();
            let target = around.center() + random.point() * around.size() / 2.0;
            let ray = Ray::new(origin, (target - origin).normalize());
            let [want, got] = [&alone, &operand].map(|world| world.trace(&ray, 99.0).map_or(0.0, |it| it.distance));
            assert!((got - want).abs() < 1e-6, "`{}` must give its `span` or `contains`, or be no solid", kind.name);
            hits += usize::from(want > 0.0);
        }
        assert!(hits > 0, "{}", kind.name);
    }
}

#[test]
fn nested_operations_agree_with_their_insides() {
    fn random_solid(random: &mut Sequence, depth: u32) -> (String, Box<dyn Fn(DVec3) -> bool>) {
        let pick = (random.draw() * 3.0 * SOLIDS.len() as f64) as usize;
        if depth == 0 {
            let offset = random.point() * 0.3;
            return (
                format!("{}.translate({offset})", SOLIDS[pick / 3].0),
                Box::new(move |p| SOLIDS[pick / 3].1(p - offset)),
            );
        }
        let [(a, first), (b, second), (c, third)] = [depth - 1, 0, depth - 1].map(|depth| random_solid(random, depth));
        let text = format!("{} {{\n{a}\n{b}\n{c}\n}}", ["union", "intersection", "difference"][pick % 3]);
        (
            text,
            Box::new(move |p| match pick % 3 {
                0 => first(p) || second(p) || third(p),
                1 => first(p) && second(p) && third(p),
                _ => first(p) && !second(p) && !third(p),
            }),
        )
    }
    let mut random = Sequence(2);
    for turn in 0..90 {
        let (text, inside) = random_solid(&mut random, 1 + turn % 3);
        agrees(&text, inside, &mut random, 40);
    }
}

#[test]
fn a_loop_is_one_operand_and_a_long_chain_is_no_trouble() {
    let text = "intersection { box { size: 2 }, for x in [-1, 1] { sphere { center: [x, 0, 0], radius: 0.6 } } }";
    agrees(
        text,
        |p| p.abs().max_element() < 1.0 && p.with_x(p.x.abs()).distance(DVec3::X) < 0.6,
        &mut Sequence(3),
        100,
    );
    let text = "var part = box {}\nfor i in 0..5000 { part = difference { part, box { center: [i / 9999, 0, 0], size: [0.01, 2, 0.2] } } }\npart";
    agrees(text, |p| p.abs().max_element() < 0.5 && (p.x < -0.005 || p.z.abs() > 0.1), &mut Sequence(3), 20);
}

#[test]
fn a_flush_cutter_leaves_no_skin_at_any_scale() {
    let cube = "mesh { vertices: [[x, y, z] for x in [-1, 1] for y in [0.1, 0.7] for z in [-1, 1]]
        faces: [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]] }";
    for plate in [
        "box { center: [0, 0.4, 0], size: [2, 0.6, 2] }",
        cube,
        "sdf { distance: |p| sd_box(p - [0, 0.4, 0], [1, 0.3, 1]) }",
    ] {
        for (size, away) in [(1.0, 0.0), (1e-4, 0.0), (1e5, 0.0), (1.0, 1e5)] {
            let moved = format!(".scale({size}).rotate_y(9deg).translate([{away}, {away}, 0])");
            let world = scene(&format!(
                "difference {{ {plate}{moved}, cylinder {{ from: [0, 0.1, 0], to: [0, 0.7, 0], radius: 0.5 }}{moved} }}"
            ))
            .world;
            let mut random = Sequence(4);
            let mut down = |x: f64| {
                Ray::new(
                    (random.point() * 0.2 + DVec3::new(x, 3.0, 0.0)) * size + DVec3::new(away, away, 0.0),
                    (random.point() * 0.01 - DVec3::Y).normalize(),
                )
            };
            assert!(
                (0..100).all(|_| !world.is_blocked(&down(0.0), 1e9) && world.is_blocked(&down(0.74), 1e9)),
                "{plate} {size} {away}"
            );
        }
    }
}

#[test]
fn no_ray_escapes_a_closed_mesh_even_through_its_edges() {
    let (world, mut random) = (scene(&format!("{OCTAHEDRON}.scale([3, -0.5, 1])")).world, Sequence(5));
    for turn in 0..6000 {
        let (origin, share) = (random.point() * 0.1, random.draw() * f64::from(turn % 2));
        let target = [
            DVec3::new(3.0 * share, 0.5 * (1.0 - share), 0.0),
            DVec3::new(3.0 * share, 0.0, 1.0 - share),
            DVec3::NEG_Z,
        ][turn as usize % 3];
        assert!(world.trace(&Ray::new(origin, (target - origin).normalize()), 9.0).is_some());
    }
}

#[test]
fn a_coarse_smooth_ball_has_no_black_facets() {
    let ball = "mesh { vertices: [[0, 1, 0].rotate_x(j * 22.5deg).rotate_y(i * 30deg) for j in 0..=8 for i in 0..12], smooth: true
        faces: [[12 * j + i, 12 * j + i + 12, 12 * j + (i + 1) % 12 + 12, 12 * j + (i + 1) % 12] for j in 0..8 for i in 0..12] }";
    let frame = "image { width: 40, height: 40 }\ncamera { position: [0, 0, 5], projection: \"orthographic\", height: 1.2 }\nsun { direction: [-1, -0.3, -0.2] }\n";
    let truth = picture(&format!("{frame}sphere {{}}"));
    for mirror in ["1", "[1, -1, 1]"] {
        let got = picture(&format!("{frame}{ball}.scale({mirror})"));
        got.pixels()
            .zip(truth.pixels())
            .for_each(|(got, want)| assert_near(got.truncate().into(), want.truncate().into(), 0.04));
    }
}

#[test]
fn a_surface_is_no_solid() {
    assert_eq!(reports("difference {\n box {}\n group {\n disk {}\n }\n}"), [("bad-shape", 4)]);
    assert_eq!(
        reports("union {\n mesh { vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 0]], faces: [[0, 1, 2]] }\n}"),
        [("bad-shape", 2)]
    );
}

#[test]
fn bounds_are_tight_under_rotation() {
    scene(
        "fn near(a, b) { assert(length(a - b) < 1e-9) }
        near(bounds(group { sphere {}.rotate_y(30deg) }.rotate_x(40deg))[1], 1)
        near(bounds(torus {}.rotate_x(30deg))[1], [1, 0.5, cos(30deg)] + 0.25)
        near(bounds(cone { from: [0, 0, 0], to: [0, 3, 0] }.rotate_y(45deg).rotate_z(-90deg))[1], [3, 1, 1])",
    );
}

#[test]
fn a_panorama_can_be_a_background() {
    let folder = Folder::with(
        "background { color: |d| d / 2 + 0.5 }\ncamera { position: [0, 0, 0], look_at: [0, 0, -1], projection: \"panorama\" }",
    );
    folder.run("render scene.rts --size 128x64 -o sky.exr", 0);
    let picture = folder
        .write(
            "scene.rts",
            "background { file: \"sky.exr\" }\ncamera { position: [0, 0, 0], look_at: [2, 1, 2], fov: 1deg }",
        )
        .scene()
        .shot()
        .within(4)
        .render();
    assert_near(picture.at(0.5, 0.5).truncate().into(), [0.833, 0.667, 0.833], 0.01);
}

#[test]
fn a_transparent_png_has_straight_alpha_and_a_ppm_keeps_its_background() {
    let folder = Folder::with(
        "image { width: 32, height: 32, transparent: true }\nbackground { color: blue }\nsphere { material: unlit { color: #c86432 } }",
    );
    folder.run("render scene.rts -o a.png", 0);
    let png = image::open(folder.path("a.png")).unwrap().into_rgba8();
    assert!(png[(0, 0)][3] == 0 && png[(16, 16)][3] == 255 && png.pixels().any(|pixel| (1..255).contains(&pixel[3])));
    assert!(png.pixels().all(|pixel| pixel[3] == 0 || pixel.0[..3] == [200, 100, 50]));
    assert!(folder.run("render scene.rts -o -", 0).stdout.ends_with(&[0, 0, 255]));
}

#[test]
fn an_empty_operand_is_still_one() {
    let shows = |text: &str| {
        Folder::with(text)
            .evaluate(&Default::default())
            .scene
            .unwrap()
            .world
            .is_blocked(&Ray::new(DVec3::Z * 5.0, DVec3::NEG_Z), 9.0)
    };
    for empty in ["group {}", "for i in 0..0 { sphere {} }", "none()", "[]"] {
        assert!(
            !shows(&format!(
                "fn none() {{}}\ndifference {{ {empty}, box {{}} }}\nintersection {{ box {{}}, {empty} }}"
            )),
            "{empty}"
        );
    }
    assert!(shows("difference { var n = 0; for i in 0..3 { n += 1 }; assert(n == 3); box {}; group {} }"));
}

#[test]
fn an_empty_operand_leaves_the_next_its_material() {
    let text = "union {
        union { sphere { center: [9, 0, 0] }, if false { box {} } }
        difference { material: unlit { color: [1, 0, 0] }, sphere {}, box { center: [0, 4, 0] } }
    }";
    assert_near(pixel(text), [1.0, 0.0, 0.0], 1e-6);
}

#[test]
fn one_sample_shows_no_seam_between_flush_boxes() {
    let shown = crate::support::picture(
        "image { width: 5, height: 5 }\nrender { samples: 1, method: \"normals\" }
camera { position: [0, 0, 5], look_at: [0, 0, 0], fov: 5deg }
for x in [-0.5, 0.5] { for y in [-0.5, 0.5] { box { center: [x, y, 0], size: 1 } } }",
    );
    assert!(shown.pixels().all(|pixel| pixel.truncate().to_array() == [0.5, 0.5, 1.0]));
}
