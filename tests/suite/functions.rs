//! Functions in fields: compiled against interpreted, and `sdf` against brute force.

use crate::support::{Folder, assert_near, pixel, reports, scene};
use glam::DVec3;
use rts::tracer::lights::Background;
use rts::tracer::math::{Ray, random::Sequence};

/// Bodies of a function of `p`, which between them use every built-in that takes numbers.
const BODIES: &[&str] = &[
    "abs(p) + sign(p) + floor(p) + ceil(p) + round(p) + fract(p)",
    "sqrt(abs(p)) + exp(p) + log(abs(p)) + sin(p) + cos(p * 40deg) + tan(p / 3)",
    "asin(p / 4) + acos(p / 4) + atan(p) + atan2(p, p.yzx)",
    "pow(abs(p), p.zxy) + p^3 + (4 + p)^-2 + mod(p, 0.7) + p % -1.1 + min(p) + max(p, 0.3, p.yzx)",
    "clamp(p, -1, 1) + mix(p, 2, p.x) + step(0.2, p) + smoothstep(-1, 2, p)",
    "normalize(p) * length(p.xy) + distance(p, [1, 2, 3]) + dot(p, p) * cross(p, [1, 2, 3]) + reflect(p, [0, 1, 0])",
    "sum(map(p, |x| x * x)) + len(p) + reverse(p) + linspace(p.x, p.y, 3) + filter(p, |x| true) + [a * b for [a, b] in zip(p, p.zxy)] + enumerate(p)[1][1]",
    "rgb(p.x * 30 + 99, 9, 200) + hsv(p.y * 90deg, 0.5, abs(p.z))",
    "[hash(floor(p)), noise(p) + fbm(p.xy, octaves: 3), voronoi(p)] + checker(red, 0.3, size: 0.7)(p) + texture(\"t.ppm\")(p.xy)",
    "[sd_sphere(p, 1) + sd_box(p, [1, 2, 0.5]), sd_torus(p, 2, 0.3) + sd_capsule(p, [0, 0, 0], p.yzx, 1), sd_cylinder(p, [1, 0, 0], [0, 2, 0], 0.5)]",
    "smooth_min(p, p.yzx, 0.8) + smooth_max(p, 0, 2) + repeat(p, [1, 0, 2.5])",
    "p.translate(p.zyx).scale([1, 2, p.x]).rotate_x(p.y * 1rad).rotate_y(9deg).rotate_z(p.x * 1deg).rotate(p, 30deg) + [..p.xy.rotate(p.z * 1rad), 0]",
    "ease_in(p) + ease_out(p / 2) + ease_in_out(p / 3) + ease_back(p) + ease_bounce(p / 3) + keyframes(p.x, [[-2, p], [0, 1], [1, red]], ease_in)",
    "if p.x > 0 && p.y < 1 || !(p.z >= -2) { p } else if p.y != 0 { 0.5 } else { 1 }",
    "var v = p\n if p.x < 0 { v.xz *= 2\n let w = [1, 2]\n v.y += w.y } else { v = 3 * v }\n v",
    "var s = 0\n for i in 0..6 { if p.x > i - 3 { continue }\n s += i\n if p.y > i - 3 { break }\n s *= 2 }\n s",
    "var s = 0\n for i in 0..4 { for j in 0..3 { if p.x < j - 1 { break }\n if p.y + i > 3 { return s + p }\n s += j }\n if p.z > i { continue } else { s += 10 } }\n s",
    "var s = 1\n for i in 0..3 { if p.x > 1 { s = 5\n break }\n if p.y > 0 { s = 7\n continue }\n return 9 }\n s",
    "var z = p\n var i = 0\n while length(z) < 9 && i < 5 { z = z * 1.7 + 1\n i += 1 }\n z + i",
    "fn depth(x, n) { if n == 0 || x < 0 { return n }\n depth(x - 0.7, n - 1) }\n depth(p.x, 4)",
    "[red, 0.5, p, p.zyx][floor(p.x)] + (if p.y > 0 { record { a: 1 } } else { record { a: p } }).a",
    "viridis(p.x / 3) + magma(p.y) + turbo(p.z) + coolwarm(p.x + 0.5) + ramp(p.y / 2, [red, p, 0.5, blue]) + p.mirror([1, p.y, 2])",
    "let r = record { a: p.x, b: 2 }\n sum(flatten([values(r), range(0, 3), p[1..]])) + get(r, keys(r)[0], 0)",
    "if any([p.x > 1, p.y > 1]) && !all([p.z > 0, true]) || contains([1, 2], floor(p.z)) { p } else { 0 }",
    "if p.x > 0 { sqrt(p.x) } else { log(-p.x) }",
];

#[test]
fn a_function_gives_the_same_compiled_as_interpreted() {
    let unfit = ["random", "print", "assert", "bounds", "fit", "sort", "shuffle", "unique", "index_of"];
    let of_numbers =
        rts::language::library::FUNCTIONS.iter().filter(|(heading, _)| !["Strings", "Files"].contains(heading));
    for function in of_numbers.flat_map(|(_, all)| *all).filter(|function| !unfit.contains(&function.name)) {
        assert!(
            BODIES.iter().any(|body| body.contains(&format!("{}(", function.name))),
            "{} is not tried",
            function.name
        );
    }
    let (folder, mut random) = (Folder::with(""), Sequence(5));
    folder.write("t.ppm", "P3 2 2 255 255 0 0 0 200 0 0 0 90 7 7 7\n");
    for body in BODIES {
        let points = [0; 64].map(|_| random.point() * 3.0);
        let f = format!("fn f(p) {{ {body} }}\n");
        let (mut checks, sky) = (
            f.clone(),
            folder.write("scene.rts", f + "background { color: |p| abs(f(p) + 200) }").scene().world.background.clone(),
        );
        let Background::Sky(sky) = sky else { panic!("{body} gives a plain background") };
        sky.function.for_each(
            &points,
            |p| p.to_array(),
            |p, color| checks += &format!("assert(length(abs(f({p}) + 200) / {color} - 1) < 3e-7, \"at {p}\")\n"),
        );
        folder.write("scene.rts", checks).scene();
    }
}

#[test]
fn what_cannot_be_compiled_is_reported_at_its_place() {
    for (body, code) in [
        ("random()", "not-compilable"),
        ("if p.x > 0 { [1, 2] } else { p }", "not-compilable"),
        ("sum([x for x in p if x > 0])", "not-compilable"),
        ("var v = p; if p.x > 0 { v = \"a\" }; v.x", "not-compilable"),
        ("var s = 0; for i in 0..p.x { s += 1 }; s", "wrong-type"),
        ("var s = p.x; while s > 0 { s -= 1 }; s", "limit"),
        ("if p.x > 0 { f(p - 1) } else { 0 }", "limit"),
    ] {
        assert_eq!(reports(format!("sdf {{ distance: f }}\nfn f(p) {{ {body} }}")), [(code, 2)], "{body}");
    }
}

#[test]
fn a_value_that_is_not_finite_is_black_and_reported_once() {
    let folder =
        Folder::with("for i in 0..3 { sphere { center: [i, 0, 0], color: |hit| sqrt(hit.position.y + 0 * i) } }");
    assert_eq!(folder.says("render scene.rts --size 32x32 -o a.pfm", 0).matches("no finite number").count(), 1);
    assert!(folder.scene().shot().within(32).render().pixels().all(|pixel| pixel.is_finite()));
}

#[test]
fn an_sdf_agrees_with_tiny_steps_whatever_its_gain() {
    type Truth = fn(DVec3) -> f64;
    let cases: [(&str, Truth); 6] = [
        ("abs(length(p) - 1) - 0.001", |p| (p.length() - 1.0).abs() - 0.001),
        ("sum(p^4) - sum(p^2)", |p| (p * p).length_squared() - p.length_squared()),
        ("p.y + 0.3 * sin(5 * p.x) * sin(4 * p.z)", |p| p.y + 0.3 * (5.0 * p.x).sin() * (4.0 * p.z).sin()),
        ("length(repeat(p, 0.5)) - 0.1", |p| (p - (p * 2.0).round() / 2.0).length() - 0.1),
        ("min(p.y + 1, 30 * sd_box(p, [1, 0.002, 1]))", |p| {
            (p.y + 1.0).min((p.abs() - DVec3::new(1.0, 0.002, 1.0)).max_element())
        }),
        ("0.5 - exp(-20 * dot(p, p)) - exp(-9 * dot(p - 1, p - 1))", |p| {
            0.5 - (-20.0 * p.length_squared()).exp() - (-9.0 * (p - 1.0).length_squared()).exp()
        }),
    ];
    let mut random = Sequence(3);
    for (text, truth) in cases {
        for gain in [1e-4, 1.0, 500.0] {
            let world =
                scene(&format!("camera {{ position: [0, 3, 5] }}\nsdf {{ distance: |p| {gain} * ({text}) }}")).world;
            for _ in 0..150 {
                let origin = random.point() * 2.0;
                let ray = Ray::new(origin, (random.point() * 0.6 - origin).normalize());
                let want = (1..10_000)
                    .map(|i| f64::from(i) * 4e-4)
                    .find(|t| (truth(ray.at(*t)) < 0.0) != (truth(origin) < 0.0));
                let got = world.trace(&ray, 3.9996);
                assert_eq!(world.is_blocked(&ray, 3.9996), got.is_some(), "{text} {ray:?}");
                assert_eq!(want.is_some(), got.is_some(), "{text} {ray:?}");
                if let Some((want, got)) = want.zip(got) {
                    assert!((got.distance - want).abs() < 5e-4, "{text} {ray:?}");
                    assert!(!world.is_blocked(&got.spawn(-ray.direction), got.distance), "{text} {ray:?}");
                }
            }
        }
    }
}

#[test]
fn a_very_thin_shell_has_no_pinhole_and_an_unsigned_function_is_warned_of() {
    let (world, mut random) = (scene("sdf { distance: |p| abs(length(p) - 1) - 0.0002 }").world, Sequence(8));
    assert!((0..20_000).all(|_| world.is_blocked(&Ray::new(random.point() * 0.5, random.point().normalize()), 9.0)));
    assert_eq!(reports("sdf { distance: |p| length(max(abs(p) - 0.8, 0)) }"), [("bad-shape", 1)]);
}

#[test]
fn bounds_cut_an_sdf_and_close_it() {
    let normal =
        pixel("render { method: \"normals\" }\nsdf { distance: |p| p.y - 1, bounds: [[-1, -1, -1], [1, 2, 1]] }");
    assert_near(normal, [0.5, 0.5, 1.0], 1e-6);
}

#[test]
fn a_pattern_moves_with_its_shape_and_a_bump_tilts_the_normal() {
    let paint = "let paint = unlit { color: |hit| abs(hit.position) }\n";
    assert_near(
        pixel(&format!("{paint}group {{ material: paint, sphere {{}}.scale(2).rotate_y(90deg) }}")),
        [1.0, 0.0, 0.0],
        1e-4,
    );
    for height in ["hit.position.x", "hit.uv.x", "hit.world.x / 2"] {
        let text = format!(
            "render {{ method: \"normals\" }}\nplane {{ normal: [0, 0, 1], material: matte {{ bump: |hit| {height} }} }}.scale(2)"
        );
        assert_near(pixel(&text), [0.5 - 0.125f32.sqrt(), 0.5, 0.5 + 0.125f32.sqrt()], 1e-4);
    }
}

#[test]
fn a_texture_is_made_linear_once_in_every_format() {
    let folder = Folder::with("background { color: rgb(200, 100, 30) }\nimage { width: 16, height: 16 }");
    let want = folder.scene().shot().render().pixel(0, 0).truncate();
    for name in ["t.png", "t.ppm", "t.exr"] {
        folder.run(&format!("render scene.rts -o {name}"), 0);
    }
    let [bytes, floats] = ["t.png", "t.exr"].map(|name| image::open(folder.path(name)).unwrap());
    bytes
        .save(folder.path("t.JPG"))
        .and(floats.save(folder.path("t.hdr")))
        .and(bytes.to_rgb16().save(folder.path("deep.png")))
        .unwrap();
    for name in ["t.png", "t.ppm", "t.exr", "t.JPG", "t.hdr", "deep.png"] {
        for text in [
            format!("background {{ file: \"{name}\" }}"),
            format!("sphere {{ material: unlit {{ color: texture(\"{name}\") }} }}"),
        ] {
            let picture = folder.write("scene.rts", text).scene().shot().within(9).render();
            assert_near(picture.at(0.5, 0.5).truncate().into(), want.into(), 0.01);
        }
        let whole = folder.read(name);
        folder.write(name, &whole[..whole.len() - 24]);
        assert!(folder.says("check scene.rts", 1).contains("scene.rts:1:"), "{name}");
    }
    assert!(folder.write("deep.png", "P6 60000 60000 255 ").says("check scene.rts", 1).contains("60000 by 60000"));
}

#[test]
fn of_two_equal_sdfs_the_later_shows_everywhere() {
    let shown = crate::support::picture(
        "image { width: 40, height: 30 }\nbackground { color: 0 }
let lump = sdf { distance: |p| length(p) - 0.5 + 0.05 * noise(p * 5) }
for color in [[1, 0, 0], [0, 1, 0]] { group { material: unlit { color: color }, lump } }",
    );
    assert!(shown.pixels().all(|pixel| pixel.x == 0.0) && shown.pixels().any(|pixel| pixel.y == 1.0));
}
