//! The tracer's limits: each is out of reach, or is reported.

use super::{Folder, assert_all, assert_within, from_above, mean, render};

const SUNLIT_FLOOR: &str = "image { width: 2, height: 2 }\ncamera { position: [0, 1, 0], look_at: [0, 0, 0] }
render { ambient: 0, samples: 1 }\nsun { direction: [0, -1, 0] }\nplane { color: 1 }\n";

#[test]
fn a_shadow_crosses_any_number_of_panes() {
    let panes = "for i in 0..2000 { box { center: [0, 2 + i * 0.1, 0], size: [9, 0.05, 9], material: glass { color: 0.9999 } } }";
    assert_all(&render(&format!("{SUNLIT_FLOOR}{panes}")), [0.9999f32.powi(4000); 3], 1e-3, "a stack");
    let panes = "for i in 0..20 { box { center: [0, 2, 0], size: [9, 0.05, 9], material: glass { color: 0.99 } } }";
    assert_all(&render(&format!("{SUNLIT_FLOOR}{panes}")), [0.99f32.powi(40); 3], 1e-3, "in one place");
}

#[test]
fn a_camera_knows_its_glass_under_any_number_of_surfaces() {
    let scene = "image { width: 1, height: 1 }\ncamera { position: [0, 2, 0], look_at: [0, 0, 0], fov: 1deg }
box { size: 200, material: glass { ior: 1, color: 0.5, distance: 1 } }\nplane { material: unlit { color: 1 } }
for i in 0..400 { disk { center: [0, 3 + i * 0.1, 0], radius: 9 } }";
    assert_within(mean(&render(scene)), 0.25, 1e-3, "two units of glass");
}

#[test]
fn a_ray_is_in_any_number_of_glasses() {
    // The latest fills the place, and is the first that the ray enters and the first that it leaves.
    let scene = from_above(1, 0.1)
        + "render { depth: 256 }\nbackground { color: 1 }
box { center: [0, 2.5, 0], size: [9, 3, 9], material: glass { ior: 1, color: 0.5, distance: 1 } }
for i in 0..40 { box { center: [0, 4 + i * 0.02, 0], size: [8, 2, 8], material: glass { ior: 1 } } }";
    assert_within(mean(&render(&scene)), 0.25, 1e-3, "staggered");
    // The earliest is left first, from under all the others, and must not come back when they have been left.
    let scene = from_above(1, 0.1)
        + "render { depth: 256 }\nplane { material: unlit { color: 1 } }
box { center: [0, 6, 0], size: [9, 4, 9], material: glass { ior: 1, color: 0.5, distance: 1 } }
for i in 0..40 { box { center: [0, 4, 0], size: [8, 4 - i * 0.05, 8], material: glass { ior: 1 } } }";
    assert_within(mean(&render(&scene)), 0.25, 1e-3, "nested");
}

#[test]
fn a_sample_passes_thousands_of_surfaces_that_a_later_glass_hides() {
    for method in ["whitted", "path"] {
        let scene = from_above(1, 0.1)
            + &format!("render {{ method: \"{method}\", samples: 1 }}\n")
            + "plane { material: unlit { color: 1 } }
for i in 0..3000 { box { center: [0, 2 + i * 0.001, 0], size: [1, 0.0005, 1], material: glass {} } }
box { center: [0, 4, 0], size: 6, material: glass { ior: 1 } }";
        assert_within(mean(&render(&scene)), 1.0, 1e-3, method);
    }
}

#[test]
fn a_limit_that_cuts_a_ray_short_is_reported() {
    let doubling = "image { width: 1, height: 1 }\nrender { depth: 60, samples: 1 }
camera { position: [0, 0, 0], look_at: [0, 0, -1] }
for i in 1..60 { sphere { radius: i, material: phong { diffuse: 0, reflect: 1, refract: 1, fresnel: false } } }";
    // A shadow ray has no need to follow clear glass.
    let tinted = "glass { color: 0.99, distance: 100 }";
    let layers = format!("{SUNLIT_FLOOR}sdf {{ distance: |p| max(sin(p.y * 3), 2 - p.y), material: {tinted} }}");
    for (scene, limit) in [(doubling, "65,536 surfaces"), (&layers, "250 of an endless")] {
        let said = Folder::with(scene).says("render scene.rts", 0);
        assert!(said.split_whitespace().collect::<Vec<_>>().join(" ").replace("│ ", "").contains(limit), "{said}");
    }
}
