use super::shapes::{COLOR, MATERIAL};
use crate::value::{Build, Kind};

/// What a block that places several things gives.
pub static GROUP: &Kind = &KINDS[0];

pub static KINDS: [Kind; 2] = [
    Kind {
        name: "group",
        doc: "Holds statements, and can be transformed and placed as one. Its material goes to the shapes inside that \
              name none. A group that is placed many times is stored once.",
        example: "group { color: orange, sphere {}, sphere { center: [0, 1.5, 0], radius: 0.6 } }",
        fields: &[MATERIAL, COLOR],
        build: Build::Group,
    },
    Kind {
        name: "record",
        doc: "Holds any fields, to be read back by name.",
        example: "let mars = record { name: \"Mars\", radius: 0.53 }\nsphere { radius: mars.radius }",
        fields: &[],
        build: Build::Record,
    },
];
