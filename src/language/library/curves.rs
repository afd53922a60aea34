//! Shapes that run through points: `tube` and `surface`.

use super::field;
use super::mesh::{STEPS_EACH, points};
use super::shapes::{COLOR, MATERIAL, SHADOW, VISIBLE};
use crate::language::diag::Code;
use crate::language::diag::words::{counted, grouped, number};
use crate::language::value::{Arg, Build, Call, Kind, Limits, Outcome, Preset, Type, Value};
use crate::tracer::math::magnitude;
use crate::tracer::shapes::mesh::{Mesh, MeshData, Triangles};
use crate::tracer::shapes::tube::{Ball, links};
use crate::tracer::world::{Body, Group, Object};
use glam::{DVec2, DVec3};
use std::sync::Arc;

/// What a link of a tube costs.
const LINK_STEPS: u64 = 100;

pub const KINDS: &[Kind] = &[
    Kind {
        name: "tube",
        doc: "A solid along some points, with round joints and ends. `uv.x` runs from 0 to 1 along it, and `uv.y` round it.",
        example: "tube { points: [[cos(t), t / 8, sin(t)] for t in 0..16], radius: 0.15, smooth: true }",
        fields: &[
            field("points", Type::List, Preset::Required, "Those that its middle runs through."),
            field("radius", Type::Numeric, Preset::Number(0.1), "One for all the points, or one for each."),
            field("smooth", Type::Bool, Preset::Bool(false), "`true` runs a curve through them."),
            field("closed", Type::Bool, Preset::Bool(false), "`true` goes on from the last to the first."),
            SHADOW,
            VISIBLE,
            MATERIAL,
            COLOR,
        ],
        build: Build::Model(tube),
    },
    Kind {
        name: "surface",
        doc: "A smooth mesh with the `uv` that it is made from. Its front faces along ∂u × ∂v. If it is closed, it is a solid, \
              and its front is its outside.",
        example: "surface { at: |[u, v]| [4 * u - 2, 0.3 * sin(9 * u) * cos(7 * v), 2 - 4 * v] }",
        fields: &[
            field("at", Type::Function, Preset::Required, "From `[u, v]`, each from 0 to 1, to a point."),
            field(
                "steps",
                Type::Numeric,
                Preset::Number(128.0),
                "How many cells it has each way, or `[along u, along v]`.",
            ),
            SHADOW,
            VISIBLE,
            MATERIAL,
            COLOR,
        ],
        build: Build::Shape(|call| Ok(Mesh::new(Arc::new(Triangles::new(surface(call)?)), Some(true), &[]).into())),
    },
];

/// The numbers of a field that takes one for all of `count` things, or one for each.
fn one_or_each(arg: Arg, count: usize, things: &str) -> Outcome<Vec<f64>> {
    let value = arg.value();
    let numbers = match value.items() {
        Some(items) => items.iter().map(|item| item.number()).collect(),
        None => value.number().map(|all| vec![all; count]),
    };
    numbers.filter(|numbers| numbers.len() == count).ok_or_else(|| {
        let name = arg.field.name;
        let message = format!(
            "`{name}` must be a number, or a list of {}, but this is {}",
            grouped(count as u64),
            value.describe()
        );
        arg.refuse(Code::ListMismatch, message, format!("give one number, or one for each of {things}"))
    })
}

fn tube(call: &mut Call) -> Outcome<Body> {
    let [centers, radius, smooth, closed] = call.args();
    let centers = points(call, centers, 1)?;
    let radii = one_or_each(radius, centers.len(), &format!("the {}", counted(centers.len(), "point")))?;
    let wrong = radii.iter().find(|radius| !(0.0..=Limits::COORDINATE).contains(*radius));
    if let Some(wrong) = wrong.or(radii.iter().all(|radius| *radius == 0.0).then_some(&0.0)) {
        let message = format!("`radius` of `tube` cannot be {}", number(*wrong));
        return Err(radius.refuse(Code::OutOfRange, message, "give a number above 0; in a list, some may be 0"));
    }
    let balls = centers.into_iter().zip(radii).map(|(center, radius)| Ball { center, radius }).collect();
    let mut chain = Group::default();
    chain.is_chain = true;
    for link in links(balls, smooth.flag(), closed.flag()) {
        call.engine.spend(LINK_STEPS)?;
        let mut object = Object::new(Body::Shape(link.into()), None);
        object.tag = call.span.start;
        chain.push(object);
    }
    Ok(Body::Group(chain.into()))
}

fn surface(call: &mut Call) -> Outcome<MeshData> {
    let [at, steps] = call.args();
    let counts = DVec2::from_slice(&one_or_each(steps, 2, "`u` and `v`")?);
    if counts != counts.round() || counts.min_element() < 1.0 {
        let message = format!("`steps` must be whole and at least 1, but this is {}", steps.value().describe());
        return Err(steps.refuse(Code::OutOfRange, message, "for example, `64` or `[200, 20]`"));
    }
    if counts.element_product() > Limits::CELLS as f64 {
        let message = format!("this surface has more than the limit of {} cells", grouped(Limits::CELLS));
        return Err(steps.refuse(Code::Limit, message, "use fewer `steps`"));
    }
    let function = at.value();
    let span = at.given.map_or(call.span, |given| given.span);
    let point_at = |uv: DVec2| -> Outcome<DVec3> {
        call.engine.spend(6 * STEPS_EACH)?;
        let argument: Value = uv.to_array().map(Value::Number).into_iter().collect();
        match call.engine.call_for_point(&function, std::slice::from_ref(&argument), span)? {
            Value::Vector(point) if magnitude(point) <= Limits::COORDINATE => Ok(point),
            far @ Value::Vector(_) => {
                let message = format!("at {}, `at` gives {}, which is too far out", argument.show(), far.show());
                Err(at.refuse(Code::OutOfRange, message, "check for a division by nearly zero, or `clamp` the height"))
            }
            other => {
                let message =
                    format!("`at` must give a point, but at {} it gives {}", argument.show(), other.describe());
                Err(at.refuse(Code::WrongType, message, "for a height map, write `|[u, v]| [u, height(u, v), -v]`"))
            }
        }
    };
    MeshData::grid(counts.as_uvec2(), point_at)
}
