//! What a function in a material's field is given.

use super::{Class, Entry};

/// Each with its meaning. A hit's `color` is left out, since it is for the materials that a model's file makes.
pub const PARTS: &[(&str, &str)] = &[
    ("position", "The point in the shape's own space, so that a pattern moves with the shape."),
    ("world", "The point in the world."),
    ("normal", "The outward normal in the world, of length 1."),
    ("uv", "The two coordinates on the surface, by which a `texture` is laid on it."),
    ("view", "The direction towards the ray's origin, of length 1."),
    ("distance", "How far the point is from the ray's origin."),
];

pub fn entry() -> Entry {
    Entry {
        class: Class::Argument,
        heading: "Functions in fields",
        name: "hit",
        form: "|hit| …".into(),
        doc: "Where a ray meets a surface. A function in a material's field is given one, under any name.".into(),
        fields: &[],
        parts: PARTS,
        example: Some("sphere { color: |hit| mix(red, blue, smoothstep(-1, 1, hit.position.y)) }"),
    }
}
