//! Compiled functions: their exact values, their independence of other rays, and the boxes of their solids.

use super::{Folder, assert_all, differing, render};

/// A row of pixels, in each of which `body` is worked out for `k`, the number of the column.
fn by_column(count: usize, body: &str) -> String {
    format!(
        "image {{ width: {count}, height: 1 }}\nrender {{ samples: 1 }}
camera {{ position: [{count} / 2, 5, 0], look_at: [{count} / 2, 0, 0], projection: \"orthographic\", height: 1 }}
fn value(k) {{ {body} }}\n"
    )
}

#[test]
fn a_compiled_function_gives_the_scripts_very_number_where_that_is_round() {
    for formula in [
        "2 ^ k",
        "10 ^ k",
        "3 ^ (k + 15)",
        "10 ^ -k",
        "0.5 ^ k",
        "(-2) ^ k",
        "k ^ k",
        "(k * k) ^ 0.5",
        "(k * k * k) ^ (1 / 3)",
        "log(2 ^ k) / log(2)",
        "log(10 ^ (k - 4)) / log(10)",
        "exp(k * 0.5 - k / 2)",
        "sin(90deg + k * 180deg)",
        "sin(30deg + k * 360deg)",
        "cos(k * pi)",
        "acos(k % 5 / 2 - 1) / pi * 180",
        "asin(k % 5 / 2 - 1) / pi * 180",
        "atan2(k % 3 - 1, floor(k / 3) % 3 - 1) / pi * 4",
        "sqrt(k ^ 2 + 3)",
        "sqrt(k ^ 2 + 12)",
        "smooth_min(k, k, k + 1)",
        "round(k - 7.5)",
    ] {
        let script = by_column(16, formula)
            + "let known = [value(k) for k in 0..16]
fn agrees(k) { if value(k) == known[k] { 1 } else { 0 } }
plane { material: unlit { color: |hit| agrees(floor(hit.position.x)) } }";
        assert_all(&render(&script), [1.0; 3], 0.0, formula);
    }
}

#[test]
fn a_number_out_of_range_leaves_the_rays_beside_it_alone() {
    for (formula, stray) in [
        ("x ^ 1.7", "0"),
        ("sin(x)", "1e9"),
        ("cos(x)", "1e9"),
        ("min(exp(x), 1e300)", "701"),
        ("log(x)", "1e-305"),
        ("atan(x)", "1e305"),
        ("atan2(x, x * x)", "0"),
        ("asin(x / 99)", "200"),
        ("acos(x / 99)", "200"),
    ] {
        // The hash shows a change in the last digit.
        let [with, without] = [stray, "1"].map(|odd| {
            let body = format!("let x = if k % 4 == 0 {{ {odd} }} else {{ sqrt(k + 0.3) }}\nif k % 4 == 0 {{ 0 }} else {{ hash({formula}) }}");
            render(&(by_column(64, &body) + "plane { material: unlit { color: |hit| value(floor(hit.position.x)) } }"))
        });
        assert_eq!(differing(&with, &without, 0.0), 0.0, "{formula}");
    }
}

#[test]
fn shards_give_the_bytes_of_one_render_where_a_power_meets_zero() {
    let folder = Folder::with(
        "image { width: 96, height: 64 }\nrender { method: \"path\", samples: 24 }
camera { position: [0, 3, 6], look_at: [0, 0, 0] }
plane { color: |hit| hash(abs(floor(hit.position.x * 4) * pi) ^ 1.5) }
sphere { center: [0, 1, 0], material: metal { roughness: 0.3 } }",
    );
    folder.run("render scene.rts -o whole.pfm", 0);
    for shard in 1..=3 {
        folder.run(&format!("render scene.rts --shard {shard}/3 -o {shard}.part"), 0);
    }
    folder.run("merge 1.part 2.part 3.part -o merged.pfm", 0);
    assert!(folder.read("whole.pfm") == folder.read("merged.pfm"));
}

const TURNS: &str = "let bar = [2, 0.3, 0.4]
fn twist(p, rate) { p.rotate_y(p.y * rate) }
fn bend(p, rate) { p.rotate_z(p.x * rate) }
fn by_hand(p) {
    let [c, s] = [cos(0.4 * p.x), sin(0.4 * p.x)]
    [c * p.x - s * p.y, s * p.x + c * p.y, p.z]
}\n";

#[test]
fn a_twisted_or_bent_solid_has_a_box_that_holds_it_closely() {
    // Each solid lies within the distance of the origin that is given with it.
    for (distance, radius) in [
        ("max(length(p.xz.rotate(p.y * 30deg)) - 1, abs(p.y) - 2)", 2.3),
        ("sd_box(twist(p, 400deg), [0.5, 2, 0.2])", 2.1),
        ("sd_box(bend(p, 20deg), bar) - 0.1", 2.2),
        ("sd_box(by_hand(p), bar)", 2.1),
        ("sd_box(by_hand(p - [3, 1, 0]), bar)", 5.3),
        ("sd_box(bend(p * 1000, 20deg), bar)", 0.0021),
        ("sd_torus(twist(p, 90deg).xzy, 1, 0.3)", 1.3),
        ("sd_box(p.rotate([1, 1, 0], length(p) * 20deg), bar)", 2.1),
        ("sd_box(twist(bend(p, 20deg), 50deg), bar)", 2.1),
        ("0.5 * min([sd_box(bend(p - [0, i / 2, 0], 20deg + i * 5deg), bar) for i in 0..5]) - 0.01", 4.1),
        ("smooth_min(sd_box(bend(p, 20deg), bar), sd_box(twist(p, 50deg), bar.yxz), 0.3)", 2.2),
    ] {
        let view = format!(
            "{TURNS}image {{ width: 32, height: 32 }}\nrender {{ method: \"depth\" }}
camera {{ position: [1, 1, 3] * {radius}, look_at: [0, 0, 0] }}\n"
        );
        let free = render(&format!(
            "{view}let solid = sdf {{ distance: |p| {distance} }}\nsolid
let [low, high] = bounds(solid)\nassert(max(max(-low, high)) < 1.6 * {radius}, str([low, high]))"
        ));
        let cut =
            render(&format!("{view}sdf {{ distance: |p| {distance}, bounds: [[-1, -1, -1], [1, 1, 1]] * {radius} }}"));
        assert!(free.iter().any(|pixel| pixel[0] > 0.0), "{distance}");
        assert_eq!(differing(&free, &cut, 1e-3 * radius), 0.0, "{distance}");
    }
}

#[test]
fn a_twisted_column_without_an_end_stays_endless() {
    let script = format!("{TURNS}print(bounds(sdf {{ distance: |p| max(abs(twist(p, 30deg).xz)) - 1 }}))");
    assert!(rts::Scene::from_script(&script).err().unwrap().to_string().contains("endless"));
}
