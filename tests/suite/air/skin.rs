use super::{NO_LIGHT, assert_within, beam};

const PATH: &str = "method: \"path\", samples: 512";

#[test]
fn a_thick_piece_looks_its_color() {
    for shape in ["box { size: 8, material: wax }", "plane { normal: [0, 0, 1], material: wax }"] {
        for (color, distance) in [([0.8, 0.5, 0.2], "0.1"), ([0.1, 0.95, 0.6], "[0.2, 0.05, 0.01]")] {
            let text = format!(
                "{NO_LIGHT}\nbackground {{ color: 1 }}\nlet wax = subsurface {{ color: {color:?}, distance: {distance} }}\n{shape}"
            );
            for render in [PATH, "ambient: 1, samples: 64"] {
                let got = beam(render, &text).to_array();
                (0..3).for_each(|channel| {
                    assert_within(0.05, got[channel], color[channel], &format!("{text}, {render}"))
                });
            }
        }
    }
}

#[test]
fn the_color_that_gets_farthest_shines_through_a_thin_piece() {
    let lit = |light: &str, size: f64| {
        let wax = "subsurface { color: 0.7, distance: [0.2, 0.05, 0.02] }";
        beam(PATH, &format!("background {{ color: 0 }}\n{light}\nbox {{ size: [9, 9, {size}], material: {wax} }}"))
    };
    let behind = "sun { direction: [0, 0, 1] }";
    let thin = lit(behind, 0.2);
    assert!(thin.x > 0.3 && thin.x > 1.5 * thin.y && thin.y > 2.0 * thin.z, "{thin}");
    assert!(lit(behind, 8.0).x < 0.001);
    assert!(lit("light { position: [0.3, 0, 0], falloff: true, intensity: 0.1 }", 1.0).x > 0.02);
}
