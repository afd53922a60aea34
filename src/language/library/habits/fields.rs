//! Fields of other languages.

use super::{Table, is_among, look_up};
use crate::language::value::Kind;

/// The field of `kind` that goes by this word elsewhere. A row gives the likeliest first.
pub fn field(kind: &Kind, word: &str) -> Option<&'static str> {
    const FIELDS: Table = &[
        ("position pos location loc origin center centre at point", "center position point"),
        ("eye from look_from lookfrom", "position"),
        ("target lookat look point_at to", "look_at"),
        ("r rad", "radius"),
        ("colour col pigment albedo rgb diffuse base_color tint", "color diffuse"),
        ("color", "diffuse"),
        ("mat texture finish surface bsdf shader", "material"),
        ("vfov field_of_view fovy", "fov"),
        ("power strength brightness energy", "intensity"),
        ("points vertices verts", "corners outline profile vertices"),
        ("indices triangles polygons", "faces"),
        ("reflection reflectivity mirror", "reflect"),
        ("refraction", "refract ior"),
        ("transparency transmit filter", "refract"),
        ("alpha dissolve", "opacity"),
        ("metalness metal", "metallic"),
        ("clearcoat clear_coat", "coat"),
        ("clearcoat_roughness", "coat_roughness"),
        ("emissive glow", "emission"),
        ("normal normals normalmap", "normal_map"),
        ("eta index refractive_index refraction_index", "ior"),
        ("turbidity", "haze"),
        ("g anisotropy eccentricity", "forward"),
        ("interior media medium", "inside"),
        ("phong", "specular"),
        ("phong_size exponent", "shininess"),
        ("fuzz rough", "roughness"),
        ("spp aa antialias antialiasing", "samples"),
        ("noise_threshold adaptive_threshold", "noise"),
        ("max_depth max_trace_level bounces", "depth"),
        ("integrator mode", "method"),
        ("w", "width"),
        ("h", "height"),
        ("dir direction", "direction normal"),
        ("sky vup", "up"),
        ("path filename src url image", "file"),
        ("start base bottom", "from"),
        ("end cap top tip apex", "to"),
        ("minor minor_radius", "tube"),
        ("text label", "string"),
        ("rounding fillet", "round"),
        ("chamfer", "bevel"),
        ("cast_shadow casts_shadow shadows", "shadow"),
        ("major major_radius r1 radius1", "radius"),
        ("r2 radius2", "end_radius tube"),
        ("function f map sdf", "distance"),
        ("contained_by", "bounds"),
    ];
    let meant = look_up(FIELDS, word)?.split(' ').find(|meant| kind.index_of(meant).is_some());
    meant.filter(|_| in_this_kind(kind, word).is_none())
}

/// What to do in place of a field that `kind` has no other word for.
pub fn instead_of_field(kind: &Kind, word: &str) -> Option<&'static str> {
    const OF_SHAPES: Table = &[
        (
            "position pos location loc origin center centre",
            "to move it, follow the node with a transform: `.translate([1, 0, 0])`",
        ),
        ("segments sides steps resolution", "remove it: round shapes are exact; for flat sides, use a `prism`"),
        ("no_shadow", "write `shadow: false`"),
        ("no_image hidden", "write `visible: false`"),
        ("max_gradient accuracy max_steps epsilon convexity", "remove it: there is nothing to tune"),
    ];
    const OF_ANY: Table = &[
        ("translate translation offset", "a transform follows the node: `sphere {}.translate([1, 0, 0])`"),
        ("rotate rotation", "a transform follows the node: `box {}.rotate_y(45deg)`"),
        ("scale", "a transform follows the node: `sphere {}.scale([2, 1, 1])`"),
        (
            "alpha opacity transparency transmit",
            "to see through it, write `material: matte { opacity: 0.5 }`, or `material: glass {}`",
        ),
        (
            "metallic metalness reflective",
            "for a shape that mirrors, write `material: metal {}` or `material: pbr { metallic: 1 }`",
        ),
    ];
    let has = |field: &str| kind.index_of(field).is_some();
    let as_radius = is_among(word, "diameter d size") && has("radius");
    in_this_kind(kind, word)
        .or(as_radius.then_some("write `radius`, which is half the diameter"))
        .or(look_up(OF_SHAPES, word).filter(|_| has("material")))
        .or(look_up(OF_ANY, word))
}

/// Words that describe these kinds in another way than rts does, so that no one field can take their place.
fn in_this_kind(kind: &Kind, word: &str) -> Option<&'static str> {
    const ADVICE: &[(&str, Table)] = &[
        (
            "box",
            &[
                (
                    "from to min max start end corner corner1 corner2 corners lower upper low high p0 p1 p2",
                    "for a box between the corners `a` and `b`, write `center: (a + b) / 2, size: abs(b - a)`",
                ),
                ("width height depth length w h d l dimensions", "write `size: [width, height, depth]`"),
                ("radius r half_size half_extents", "write `size`, which gives whole sides and so is twice as much"),
            ],
        ),
        (
            "cylinder cone",
            &[(
                "height h length center centre position pos location origin axis direction",
                "give the middles of its two ends, as in `from: [0, 0, 0], to: [0, height, 0]`",
            )],
        ),
        (
            "cylinder",
            &[(
                "r1 r2 d1 d2 radius1 radius2 end_radius",
                "for two radii, use a `cone`, with `radius` and `end_radius`",
            )],
        ),
        ("render", &[("denoise denoiser denoising", "give the command `--denoise`")]),
        (
            "torus",
            &[
                ("thickness", "write `tube`, which is half the thickness"),
                (
                    "inner inner_radius outer outer_radius",
                    "write `radius: (outer + inner) / 2, tube: (outer - inner) / 2`",
                ),
            ],
        ),
        (
            "plane",
            &[
                ("size width length", "a plane is endless; a `quad`, a `disk` or a flat `box` has edges"),
                ("distance d height y offset", "give a point on it, as in `point: [0, -1, 0]`"),
            ],
        ),
        (
            "camera",
            &[
                ("at center centre point", "write `position` for where it stands, or `look_at` for what it faces"),
                ("angle hfov fovx", "write `fov`, which is the angle from top to bottom, not from side to side"),
                (
                    "right aspect aspect_ratio",
                    "remove it: the picture's shape follows from `image { width: …, height: … }`",
                ),
            ],
        ),
        (
            "camera spot",
            &[("direction dir forward", "write `look_at`, which is a point: the position plus the direction")],
        ),
        (
            "light",
            &[(
                "direction dir look_at point_at target angle",
                "a `light` shines every way; a `spot` has `look_at` and `angle`, and a `sun` has `direction`",
            )],
        ),
        (
            "sun",
            &[(
                "position pos location from look_at target to",
                "a sun has only the `direction` in which its light travels: from above, that is `[0, -1, 0]`",
            )],
        ),
        (
            "text",
            &[
                (
                    "bold italic weight style font_weight font_style",
                    "each weight and slant has a file of its own: give it as `font`, as in `font: \"NotoSans-Bold.ttf\"`",
                ),
                (
                    "valign va vertical_align baseline",
                    "a text stands on y = 0: to centre its capitals, follow it with `.translate([0, -0.35 * size, 0])`",
                ),
            ],
        ),
        ("fog", &[("density", "write `distance`, which is 1 over the density")]),
        ("sky", &[("time hour direction sun", "place the sun with `elevation` and `azimuth`")]),
        ("image", &[("size resolution", "write `width: 800, height: 600`")]),
        ("animation", &[("duration seconds length", "write `frames`, which is the seconds times `fps`")]),
    ];
    let mut tables = ADVICE.iter().filter(|(kinds, _)| is_among(kind.name, kinds));
    tables.find_map(|(_, table)| look_up(table, word))
}
