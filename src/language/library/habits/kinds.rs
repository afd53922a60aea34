//! Shapes, lights and materials of other languages.

use super::{MIRROR, Table, look_up};
use crate::language::value::Kind;

/// The kind that goes by this word elsewhere.
pub fn kind(word: &str) -> Option<&'static Kind> {
    const KINDS: Table = &[
        ("ball", "sphere"),
        ("cube cuboid block", "box"),
        ("disc circle", "disk"),
        ("rectangle rect square", "quad"),
        ("floor ground plain", "plane"),
        ("ring donut doughnut", "torus"),
        ("light_source point_light pointlight lamp", "light"),
        ("spotlight spot_light", "spot"),
        ("directional directional_light sunlight", "sun"),
        ("diffuse lambert lambertian pigment material texture", "matte"),
        ("finish", "phong"),
        ("dielectric", "glass"),
        ("principled disney physical standard", "pbr"),
        ("conductor mirror", "metal"),
        ("emission emitter", "emissive"),
        ("label", "text"),
        ("object", "group"),
        ("merge", "union"),
        ("subtract subtraction minus", "difference"),
        ("intersect", "intersection"),
        ("isosurface", "sdf"),
        ("mesh2 polyhedron model obj", "mesh"),
        ("sor rotate_extrude revolve", "lathe"),
        ("linear_extrude extrude", "prism"),
        ("sky_sphere environment world", "background"),
        ("daylight sunsky", "sky"),
        ("mist haze atmosphere", "fog"),
        ("media medium smoke cloud", "volume"),
        ("sss wax skin", "subsurface"),
        ("global_settings integrator settings", "render"),
        ("film output", "image"),
        ("sensor", "camera"),
        ("dict struct", "record"),
    ];
    crate::language::library::kind(look_up(KINDS, word)?)
}

/// What to write in place of a kind that rts has no word for.
pub fn instead_of_kind(word: &str) -> Option<&'static str> {
    const ADVICE: Table = &[
        ("hull", "rts has no convex hull; a `cone` joins two circles, and a `tube` two balls"),
        ("minkowski offset", "a `box` and a `cylinder` take `round`; to round an `sdf`, subtract from its distance"),
        ("blob metaball", "blend distances with `smooth_min`, in an `sdf`"),
        ("capsule", "write `tube { points: [from, to], radius: 0.5 }`"),
        ("ellipsoid", "stretch a sphere: `sphere {}.scale([2, 1, 1])`"),
        ("polygon", "a `triangle` or a `quad` takes `corners`, and a `prism` raises any `outline`"),
        ("pyramid tetrahedron", "write a `mesh`, with `vertices` and `faces`"),
        (
            "line pipe rod curve sphere_sweep",
            "a `tube` runs through `points`, and a `cylinder` runs `from` one `to` another",
        ),
        ("height_field heightfield terrain parametric", "write `surface { at: |[u, v]| [u, height(u, v), -v] }`"),
        ("point", "a point is a vector, as in `[0, 1, 0]`; a point light is a `light`"),
        ("area_light arealight", "give a `light` a `radius`, or a shape `material: emissive {}`"),
        ("ambient ambient_light", "write `render { ambient: 0.1 }`"),
        ("radiosity photons", "write `render { method: \"path\" }`"),
        ("scene", "remove it: a file's statements are the scene"),
        ("translate rotate scale transform", "a transform follows the shape: `group { … }.translate([1, 0, 0])`"),
    ];
    look_up(ADVICE, word)
}

/// Likewise where its braces hold shapes. `mirror { sphere {} }` is a transform, and `mirror { color: red }` a material.
pub fn instead_of_group(word: &str) -> Option<&'static str> {
    look_up(&[("mirror", MIRROR)], word).or(instead_of_kind(word))
}
