//! The `mesh` kind: a model from a file, or polygons from lists.

use super::shapes::{COLOR, MATERIAL, SHADOW, VISIBLE};
use super::{POSITIVE, field, path};
use crate::language::diag::Code;
use crate::language::diag::words::{counted, grouped, number};
use crate::language::formats::models::MODELS;
use crate::language::value::{
    Arg, Bound, Build, Call, Fault, Kind, Limits, Made, ModelUse, Outcome, Preset, Type, Value,
};
use crate::tracer::materials::Material;
use crate::tracer::math::magnitude;
use crate::tracer::shapes::mesh::{Mesh, MeshData, Triangles};
use crate::tracer::world::Body;
use glam::DVec3;
use std::rc::Rc;
use std::sync::Arc;

/// What a vertex or a corner costs, with its share of the tree and the normals.
pub const STEPS_EACH: u64 = 10;

pub const KINDS: &[Kind] = &[Kind {
    name: "mesh",
    doc: "A surface of polygons, from a `file` or from `vertices` and `faces`. If it is closed, it is also a solid.",
    example: "mesh {\n    vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1], [0, 1.5, 0]]\n    \
              faces: [[0, 1, 2, 3], [0, 4, 1], [1, 4, 2], [2, 4, 3], [3, 4, 0]]\n}",
    fields: &[
        path(
            "file",
            &MODELS,
            Preset::Auto("none"),
            "A glTF, GLB, OBJ, PLY or STL file, with the materials that it gives.",
        ),
        field("vertices", Type::List, Preset::Auto("none"), "A list of points."),
        field(
            "faces",
            Type::List,
            Preset::Auto("none"),
            "A list of polygons. Each lists its vertices by index from 0, counter-clockwise from the front.",
        ),
        field(
            "smooth",
            Type::Bool,
            Preset::Auto("the file's normals, else smooth except at creases"),
            "`false` is flat, and `true` smooths every edge.",
        ),
        // These four stand where `Asked` says.
        field(
            "part",
            Type::Text,
            Preset::Auto("all"),
            "The name of one node or OBJ object, which is taken where it stands.",
        ),
        field(
            "materials",
            Type::Materials,
            Preset::Auto("the file's"),
            "Replaces the file's materials by their names.",
        ),
        field(
            "animation",
            Type::Text,
            Preset::Auto("none"),
            "The name of one of a glTF file's animations, which poses it.",
        ),
        field(
            "point_radius",
            POSITIVE,
            Preset::Auto("so that they about touch"),
            "That of the balls, for a file that has points with no faces.",
        ),
        field(
            "time",
            Type::Number(Bound::Any),
            Preset::Auto("the scene's `time`"),
            "The seconds into the `animation`, which stands still before its start and after its end. \
             `animations(file)` gives its length.",
        ),
        SHADOW,
        VISIBLE,
        MATERIAL,
        COLOR,
    ],
    build: Build::Model(build),
}];

fn build(call: &mut Call) -> Outcome<Body> {
    let [file, vertices, faces, smooth, part, materials, animation, point_radius, time, _, _, material, color] =
        call.args();
    let smooth = smooth.given().map(Arg::flag);
    let lacks = |what: &str, example: &str| {
        Fault::new(Code::MissingField, format!("`mesh` needs {what}"), format!("add it, as in `{example}`"))
    };
    let needs = |own: Arg, other: Arg| match (own.given, other.given) {
        (Some(_), None) => {
            let message = format!("`{}` goes with `{}`, which is not given", own.field.name, other.field.name);
            Err(own.refuse(Code::MissingField, message, format!("add `{}`, or remove this", other.field.name)))
        }
        _ => Ok(()),
    };
    [part, materials, animation, point_radius].into_iter().try_for_each(|own| needs(own, file))?;
    needs(time, animation)?;
    match (file.given, vertices.given(), faces.given()) {
        (Some(given), None, None) => {
            let whole = material.given().or(color.given());
            if let Some(whole) = whole.filter(|_| materials.given.is_some()) {
                let message = format!("both `materials` and `{}` are given", whole.field.name);
                return Err(whole.refuse(
                    Code::Repeated,
                    message,
                    "this one replaces all the materials: keep one of them",
                ));
            }
            // A statement that asks for the scene's time runs again in every frame, so only an animation asks.
            let seconds = || time.given().map_or_else(|| call.engine.time(), Arg::number);
            let how = ModelUse {
                span: given.span,
                smooth,
                with_materials: whole.is_none(),
                replaced: replacements(&materials.value()),
                part: part.given().map(|part| part.text().to_owned()),
                animation: animation.given().map(|animation| (animation.text().to_owned(), seconds())),
                point_radius: point_radius.given().map(Arg::number),
            };
            call.engine.model(&given.value, &how).map_err(|fault| fault.or_about(file.index))
        }
        (Some(_), Some(list), _) | (Some(_), _, Some(list)) => {
            let message = format!("both `file` and `{}` are given", list.field.name);
            Err(list.refuse(Code::Repeated, message, "keep `file`, or else `vertices` and `faces`"))
        }
        (None, Some(_), Some(_)) => {
            let mut data = MeshData::at(&points(call, vertices, 3)?);
            add_faces(call, faces, &mut data)?;
            Ok(Body::Shape(Mesh::new(Arc::new(Triangles::new(data)), smooth, &[]).into()))
        }
        (None, Some(_), None) => Err(lacks("the field `faces` to go with `vertices`", "faces: [[0, 1, 2]]")),
        (None, None, Some(_)) => {
            Err(lacks("the field `vertices` to go with `faces`", "vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 0]]"))
        }
        (None, None, None) => Err(lacks("the field `file`, or `vertices` and `faces`", "file: \"teapot.obj\"")),
    }
}

fn replacements(record: &Value) -> Vec<(Rc<str>, Material)> {
    let Value::Record(record) = record else { return Vec::new() };
    let replacement = |(name, value): (&Value, &Value)| match &value.node()?.made {
        Made::Material(material) => Some((name.as_str()?.into(), material.clone())),
        _ => None,
    };
    record.entries().filter_map(replacement).collect()
}

/// A list of at least so many.
pub fn points(call: &mut Call, vertices: Arg, least: usize) -> Outcome<Vec<DVec3>> {
    let name = vertices.field.name;
    let point = |(index, item): (usize, Value)| match item {
        Value::Vector(point) if magnitude(point) <= Limits::COORDINATE => Ok(point),
        Value::Vector(_) => {
            let message = format!("`{name}[{index}]` is {}, which is too far out", item.show());
            Err(vertices.refuse(Code::OutOfRange, message, format!("keep within {}", number(Limits::COORDINATE))))
        }
        _ => {
            let message = format!("`{name}[{index}]` must be a vector of 3 numbers, but it is {}", item.describe());
            let help = "give one list of points, as in `[[0, 0, 0], [1, 0, 0], [0, 1, 0]]`; `[..a, ..b]` joins two";
            Err(vertices.refuse(Code::WrongType, message, help))
        }
    };
    let list = vertices.value();
    let points: Vec<_> =
        list.items().iter().flat_map(|items| items.iter()).enumerate().map(point).collect::<Outcome<_>>()?;
    if points.len() < least {
        let message = format!("`{name}` has {}, and needs at least {least}", counted(points.len(), "point"));
        return Err(vertices.refuse(Code::BadShape, message, "check the range of the loop that makes them"));
    }
    call.engine.spend(STEPS_EACH * points.len() as u64)?;
    Ok(points)
}

fn add_faces(call: &mut Call, faces: Arg, data: &mut MeshData) -> Outcome<()> {
    let (list, mut corners) = (faces.value(), Vec::new());
    for (index, face) in list.items().iter().flat_map(|items| items.iter()).enumerate() {
        let Some(items) = face.items() else {
            let message = format!("`faces[{index}]` must be a list of indices, but it is {}", face.describe());
            return Err(faces.refuse(
                Code::WrongType,
                message,
                "give each face a list, as in `[[0, 1, 2], [0, 2, 3]]`",
            ));
        };
        corners.clear();
        for item in items.iter() {
            corners.push(vertex(&item, index, data.positions.len()).map_err(|fault| fault.about(faces.index))?);
        }
        if corners.len() < 3 {
            let message = format!("`faces[{index}]` has {}, and needs at least 3", counted(corners.len(), "corner"));
            return Err(faces.refuse(Code::BadShape, message, "list its vertices round its edge, as in `[0, 1, 2]`"));
        }
        call.engine.spend(STEPS_EACH * corners.len() as u64)?;
        data.add_face(&corners);
    }
    if data.triangles.is_empty() {
        return Err(faces.refuse(Code::BadShape, "this mesh has no faces", "give it some, as in `[[0, 1, 2]]`"));
    }
    Ok(())
}

/// One corner of `faces[face]`, which must be the index of one of `count` vertices.
fn vertex(item: &Value, face: usize, count: usize) -> Outcome<u32> {
    let Some(index) = item.number().filter(|index| index.fract() == 0.0) else {
        let help = match item {
            Value::Number(_) => "`floor(…)` makes a number whole",
            _ => "a face lists places in `vertices`, as in `[0, 1, 2]`; `[..a, ..b]` joins two lists of faces",
        };
        let message = format!("`faces[{face}]` must hold whole numbers, but it holds {}", item.describe());
        return Err(Fault::new(Code::WrongType, message, help));
    };
    if (0.0..count as f64).contains(&index) {
        return Ok(index as u32);
    }
    let message =
        format!("`faces[{face}]` has the index {}, but there are {} vertices", number(index), grouped(count as u64));
    Err(Fault::new(Code::BadIndex, message, format!("indices run from 0 to {}", count - 1)))
}
