use super::shapes::{COLOR, MATERIAL, SHADOW, VISIBLE};
use crate::language::value::{Build, Kind};
use crate::tracer::world::Operation;

/// What a block that places several things gives.
pub static GROUP: &Kind = &KINDS[0];

pub static KINDS: [Kind; 5] = [
    Kind {
        name: "group",
        doc: "Holds statements, and can be transformed and placed as one. Its material goes to the shapes inside that \
              name none. A group that is placed many times is stored once.",
        example: "group { color: orange, sphere {}, sphere { center: [0, 1.5, 0], radius: 0.6 } }",
        fields: &[SHADOW, VISIBLE, MATERIAL, COLOR],
        build: Build::Group(None),
    },
    Kind {
        name: "union",
        doc: "As `group`, over solids, without the surfaces that lie inside. That matters for glass.",
        example: "union { sphere {}, box { center: [1, 0, 0] } }",
        fields: &[SHADOW, VISIBLE, MATERIAL, COLOR],
        build: Build::Group(Some(Operation::Union)),
    },
    Kind {
        name: "intersection",
        doc: "What lies inside all of its solids. Each statement is one of them.",
        example: "intersection { sphere { radius: 0.65 }, box {} }",
        fields: &[SHADOW, VISIBLE, MATERIAL, COLOR],
        build: Build::Group(Some(Operation::Intersection)),
    },
    Kind {
        name: "difference",
        doc: "Its first solid without the rest. A cut shows the cutter's material, and one that ends exactly on a face leaves no skin.",
        example: "difference { box {}, sphere { radius: 0.62, color: red } }",
        fields: &[SHADOW, VISIBLE, MATERIAL, COLOR],
        build: Build::Group(Some(Operation::Difference)),
    },
    Kind {
        name: "record",
        doc: "Holds any fields, to be read back by name. As a table, `r[key]` reads it and adds to it.",
        example: "let mars = record { name: \"Mars\", radius: 0.53 }\nsphere { radius: mars.radius }",
        fields: &[],
        build: Build::Record,
    },
];
