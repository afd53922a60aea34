//! The words that people bring from POV-Ray, OpenSCAD, GLSL, Python and other renderers.

use crate::value::Kind;

/// Each row: the words that people write, and the words of rts that they may mean, the likeliest first.
type Table = &'static [(&'static str, &'static str)];

fn look_up(table: Table, word: &str) -> Option<&'static str> {
    let word = word.to_lowercase();
    table.iter().find(|(others, _)| others.split(' ').any(|other| other == word)).map(|(_, meant)| *meant)
}

/// The field of `kind` that goes by this word elsewhere.
pub fn field(kind: &Kind, word: &str) -> Option<&'static str> {
    const FIELDS: Table = &[
        (
            "position pos location loc origin center centre at point eye from look_from lookfrom",
            "center position point from",
        ),
        ("target lookat look to", "look_at to direction"),
        ("r rad size", "radius size"),
        ("colour col pigment albedo rgb diffuse base_color tint", "color diffuse"),
        ("color", "diffuse"),
        ("mat texture finish surface bsdf shader", "material"),
        ("angle vfov field_of_view fovy", "fov"),
        ("power strength brightness energy", "intensity"),
        ("points vertices verts", "corners outline profile"),
        ("indices triangles polygons", "faces"),
        ("reflection reflectivity mirror", "reflect"),
        ("refraction transparency transmit filter", "refract"),
        ("eta index refractive_index", "ior"),
        ("phong", "specular"),
        ("phong_size exponent", "shininess"),
        ("fuzz rough", "roughness"),
        ("spp aa antialias antialiasing", "samples"),
        ("max_depth max_trace_level bounces", "depth"),
        ("integrator mode", "method"),
        ("w", "width"),
        ("h", "height"),
        ("dir", "direction normal"),
        ("sky vup", "up"),
        ("path filename src url", "file"),
        ("start base", "from"),
        ("end cap top", "to"),
        ("minor minor_radius thickness", "tube"),
        ("major major_radius r1", "radius"),
        ("r2", "end_radius tube"),
        ("function f map sdf", "distance"),
        ("contained_by", "bounds"),
    ];
    look_up(FIELDS, word)?.split(' ').find(|meant| kind.index_of(meant).is_some())
}

/// What to do in place of a field that no kind has.
pub fn instead_of_field(word: &str) -> Option<&'static str> {
    const ADVICE: Table = &[
        ("translate translation offset", "a transform follows the node: `sphere {}.translate([1, 0, 0])`"),
        ("rotate rotation", "a transform follows the node: `box {}.rotate_y(45deg)`"),
        ("scale", "a transform follows the node: `sphere {}.scale([2, 1, 1])`"),
        ("max_gradient accuracy max_steps epsilon segments", "remove it: there is nothing to tune"),
        ("diameter d", "give half of it as `radius`"),
    ];
    look_up(ADVICE, word)
}

/// The kind that goes by this word elsewhere.
pub fn kind(word: &str) -> Option<&'static str> {
    const KINDS: Table = &[
        ("ball", "sphere"),
        ("cube cuboid block", "box"),
        ("disc circle", "disk"),
        ("rectangle rect square polygon", "quad"),
        ("floor ground", "plane"),
        ("light_source point_light pointlight lamp point", "light"),
        ("spotlight spot_light", "spot"),
        ("directional directional_light sunlight", "sun"),
        ("diffuse lambert lambertian pigment material texture", "matte"),
        ("finish", "phong"),
        ("dielectric", "glass"),
        ("conductor mirror", "metal"),
        ("emission emitter area_light", "emissive"),
        ("object", "group"),
        ("merge", "union"),
        ("isosurface", "sdf"),
        ("mesh2 polyhedron model obj", "mesh"),
        ("sor rotate_extrude", "lathe"),
        ("linear_extrude extrude", "prism"),
        ("sky sky_sphere environment world", "background"),
        ("global_settings integrator settings", "render"),
        ("film output", "image"),
        ("sensor", "camera"),
    ];
    look_up(KINDS, word).filter(|meant| super::kind(meant).is_some())
}

/// The predefined name or function that goes by this word elsewhere.
pub fn name(word: &str) -> Option<&'static str> {
    const NAMES: Table = &[
        ("true", "true"),
        ("false", "false"),
        ("π m_pi", "pi"),
        ("grey", "gray"),
        ("itime", "time"),
        ("clock", "progress"),
        ("iframe frame_number", "frame"),
        ("lerp", "mix"),
        ("frac", "fract"),
        ("norm vlength magnitude", "length"),
        ("vnormalize normalise normalized unit", "normalize"),
        ("vdot", "dot"),
        ("vcross", "cross"),
        ("rand", "random"),
        ("echo println debug", "print"),
        ("ln", "log"),
        ("fmod", "mod"),
        ("int trunc", "floor"),
        ("count size", "len"),
        ("move", "translate"),
        ("smin opsmoothunion", "smooth_min"),
        ("smax", "smooth_max"),
        ("sdsphere", "sd_sphere"),
        ("sdbox", "sd_box"),
        ("sdtorus", "sd_torus"),
        ("sdcapsule", "sd_capsule"),
    ];
    look_up(NAMES, word)
}

/// What to write in place of a name or function that rts has no word for.
pub fn instead_of_name(word: &str) -> Option<&'static str> {
    const ADVICE: Table = &[
        ("vec3 float3 vector vector3 point3 vec", "a vector is a list: write `[x, y, z]`"),
        ("vec2 float2", "a vector is a list: write `[x, y]`"),
        ("vec4 float4 rgba", "a colour has three values and no alpha: write `[r, g, b]`"),
        ("float double", "every number is a float already: remove it"),
        ("range", "write `0..10`, or `linspace(a, b, count)` for other steps"),
        ("radians", "an angle has its unit: write `45deg` or `x * 1deg`"),
        ("degrees", "write `x * 1rad / 1deg`"),
        ("append push concat", "write `list = [..list, item]`"),
        ("math np numpy", "functions need no prefix: write `sin(x)` and `pi`"),
        ("end endif endfor done", "remove it: a block ends with `}`"),
        ("pass", "remove it: a block may be empty, as in `{}`"),
        ("saturate", "write `clamp(x, 0, 1)`"),
        ("none null nil undef", "there is no such value: use `[]`, `0` or `false`"),
        ("mat2 mat3", "turn a vector with `v.rotate(angle)` or `v.rotate_y(angle)`"),
        ("mirror", "scale by a negative number, as in `.scale([-1, 1, 1])`"),
        (
            "x y z",
            "define it with `let`; the axes are `[1, 0, 0]`, `[0, 1, 0]` and `[0, 0, 1]`, and a vector's parts `p.x`",
        ),
    ];
    look_up(ADVICE, word)
}
