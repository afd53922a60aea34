//! What a surface shows: its coordinates, its texture's edges, its material where faces lie flush, and its depth.

use super::{Folder, assert_all, differing, from_above, render, render_in};

const BLOCK: &str = "vertices: [[x, y, z] for x in [-2, 2] for y in [-1, top] for z in [-2, 2]]
faces: [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]";

#[test]
fn a_hit_on_a_flat_face_has_that_faces_coordinate() {
    // Each has a level face at `top`.
    for shape in [
        "plane { point: [0, top, 0] }",
        "box { center: [0, top - 0.35, 0], size: [4, 0.7, 4] }",
        "disk { center: [0, top, 0], radius: 3 }",
        "quad { corners: [[-2, top, -2], [-2, top, 2], [2, top, 2], [3, top, -2]] }",
        "triangle { corners: [[-9, top, -4], [0, top, 9], [9, top, -4]] }",
        "cylinder { from: [0, -1, 0], to: [0, top, 0], radius: 3 }",
        "cone { from: [0, top, 0], to: [0, -1, 0], radius: 3 }",
        "lathe { profile: [[2, -1], [3, top]] }",
        "prism { outline: [[-2, -2], [2, -2], [2, 2], [-2, 2]], height: top }",
        &format!("mesh {{ {BLOCK} }}"),
        "sdf { distance: |p| sd_box(p - [0, top - 1, 0], [2, 1, 2]) }",
        "sdf { distance: |p| length(p) - 4, bounds: [[-4, -4, -4], [4, top, 4]] }",
        "difference { box { size: 4 }, box { center: [0, top + 2, 0], size: [5, 4, 5] } }",
    ] {
        for (top, moved, world) in [
            (1.0, "", 1.0),
            (0.3, ".rotate_y(17deg)", 0.3),
            (0.7, ".scale([1.1, 3, 0.9]).translate([0.2, -0.1, 0])", 2.0),
            (0.1, ".rotate_y(40deg).translate([0, -0.1, 0])", 0.0),
        ] {
            let scene = format!(
                "let top = {top}\nimage {{ width: 12, height: 12 }}
camera {{ position: [4, 7, 8], look_at: [0, {world}, 0], fov: 4deg }}
fn count(is_so) {{ if is_so {{ 1 }} else {{ 0 }} }}
let exact = unlit {{ color: |hit| [count(hit.position.y == top), count(hit.world.y == {world}), 1] }}
group {{ material: exact, {shape} }}{moved}"
            );
            assert_all(&render(&scene), [1.0; 3], 0.0, &scene);
        }
    }
}

#[test]
fn a_face_keeps_its_own_coordinate_however_it_is_turned_and_whatever_the_number() {
    let scene = "image { width: 16, height: 16 }\ncamera { position: [1, 2, 9], look_at: [0, 0, 0], fov: 3deg }
let half = sqrt(2) / 3
let exact = unlit { color: |hit| if max(abs(hit.position)) == half { 1 } else { 0 } }
box { size: 2 * half, material: exact }.rotate([1, 2, 3], 50deg)";
    assert_all(&render(scene), [1.0; 3], 0.0, "a turned box");
}

#[test]
fn a_flush_face_that_bounds_nothing_paints_nothing() {
    let parts = format!(
        "image {{ width: 48, height: 36 }}\ncamera {{ position: [0, 5, 4], look_at: [0, 0.8, 0] }}
let top = 1\nlet block = box {{ center: [0, 0.5, 0], size: [3, 1, 3], color: white }}
fn rod(radius, above = 0) {{ cylinder {{ from: [0, 0.8, 0], to: [0, 1 + above, 0], radius: radius }} }}
fn bar(side, above = 0) {{ box {{ center: [0, 0.9 + above / 2, 0], size: [side, 0.2 + above, side] }} }}
fn ring(outer, inner) {{ difference {{ color: red, outer, inner }} }}
let slab = mesh {{ color: white, {BLOCK} }}\n"
    );
    // With some to `spare`, the faces that must not show are clear of the others.
    for solid in [
        "difference { block, ring(rod(1, spare), rod(0.6, spare)) }",
        "difference { block, ring(bar(2, spare), bar(1, spare)).rotate_y(20deg) }.scale([1, -1, 1]).rotate_x(180deg)",
        "difference { block, for i in 1..12 { ring(rod(i / 10, spare), rod(i / 10 - 0.05, spare)) } }",
        "difference { slab, ring(rod(1, spare), rod(0.6, spare)) }.translate([0, -0.3, 0])",
        "let low = 0.7\ndifference { slab.scale([1, low, 1]), ring(rod(1, spare), rod(0.6, spare)).scale([1, low, 1]) }",
        "difference { block, intersection { color: red, rod(1, spare), bar(1, spare).translate([0.7, 0, 0]) } }",
        "difference { block, box { center: [0, 1.5 + spare, 0], color: red } }",
        "intersection { block, difference { color: red, box { size: 9 }, ring(rod(1, spare), rod(0.6, spare)) } }",
        "union { block, ring(rod(1), rod(0.6, spare)) }",
        "union { difference { block, rod(1, spare) }, group { color: blue, rod(0.5) } }",
    ] {
        let [flush, clear] = ["0", "0.05"].map(|spare| render(&format!("let spare = {spare}\n{parts}{solid}")));
        assert!(differing(&flush, &clear, 0.01) < 0.002, "{solid}");
    }
}

#[test]
fn a_depth_map_holds_only_the_depths_of_surfaces() {
    for samples in ["", ", samples: 16"] {
        let shapes =
            format!("render {{ method: \"depth\"{samples} }}\ndisk {{ center: [0, 8, 0] }}\ndisk {{ radius: 1.7 }}");
        let mut depths: Vec<f32> = render(&(from_above(32, 4.0) + &shapes)).iter().map(|pixel| pixel[0]).collect();
        depths.sort_by(f32::total_cmp);
        depths.dedup();
        assert_eq!(depths, [0.0, 1.0, 9.0]);
    }
}

/// Four by four and black, but for a red top row and a green left column.
fn with_edged_picture(scene: &str) -> Folder {
    let folder = Folder::with(scene);
    let pixel = |x, y| image::Rgb([255 * u8::from(y == 0), 255 * u8::from(x == 0), 0]);
    image::RgbImage::from_fn(4, 4, pixel).save(folder.path("edged.png")).unwrap();
    folder
}

#[test]
fn a_texture_does_not_leak_across_a_pole_or_an_edge() {
    let ball = "mesh { vertices: [[1, 0, 0], [0, 0, 1], [-1, 0, 0], [0, 0, -1], [0, 1, 0], [0, -1, 0]]
faces: [[i, (i + 1) % 4, tip] for i in 0..4 for tip in [4, 5]] }";
    for shape in [
        "sphere {}",
        "box {}",
        "cylinder { from: [0, -1, 0], to: [0, 1, 0] }",
        "lathe { profile: [[0, -1], [1, 0], [0, 1]] }",
        "quad { corners: [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]] }",
        "sdf { distance: |p| length(p) - 1 }",
        ball,
    ] {
        for (lookup, is_low) in
            [("hit", "< 0.25"), ("hit.uv * [3, 1]", "< 0.25"), ("[hit.uv.x, 1 - hit.uv.y]", "> 0.75")]
        {
            let scene = format!(
                "image {{ width: 32, height: 32 }}\ncamera {{ position: [1, -3, 3] }}\nbackground {{ color: 0 }}
let leak = |hit| if hit.uv.y {is_low} {{ texture(\"edged.png\")({lookup}).r }} else {{ 0 }}
group {{ material: unlit {{ color: leak }}, {shape} }}"
            );
            assert_all(&render_in(&with_edged_picture(&scene)), [0.0; 3], 0.0, &scene);
        }
    }
    let sky = "image { width: 8, height: 8 }\ncamera { position: [0, 0, 0], look_at: [0, -1, 0] }\nbackground ";
    for background in ["file: \"edged.png\"", "color: |d| texture(\"edged.png\")([d.x, asin(d.y) / pi + 0.5])"] {
        let pixels = render_in(&with_edged_picture(&format!("{sky}{{ {background} }}")));
        assert!(pixels.iter().all(|pixel| pixel[0] == 0.0), "{background}");
    }
}

#[test]
fn a_texture_still_blends_where_it_goes_round_or_repeats() {
    let paint = "material: unlit { color: texture(\"edged.png\") }";
    for (shape, want) in [
        (format!("plane {{ {paint} }}"), [0.5, 0.5, 0.0]),
        (format!("sphere {{ {paint} }}.rotate_x(90deg)"), [0.0, 0.5, 0.0]),
        (format!("torus {{ {paint} }}.rotate_x(-90deg).translate([0, 9, 0])"), [0.5, 0.5, 0.0]),
    ] {
        let scene = from_above(1, 1e-3) + "render { samples: 1 }\n" + &shape;
        assert_all(&render_in(&with_edged_picture(&scene)), want, 0.01, &shape);
    }
}
