//! The `vertex` element.

use super::header::{Element, Property};
use super::rows::{Row, Rows};
use crate::language::formats::models::UNFIT;
use crate::language::formats::models::words::{EXPORT_AGAIN, Read};
use crate::language::value::Limits;
use crate::tracer::shapes::mesh::MeshData;
use glam::{DVec2, DVec3};
use std::ops::Range;

/// Where the parts of a vertex stand among its numbers.
const POSITION: Range<usize> = 0..3;
const NORMAL: Range<usize> = 3..6;
const COLOR: Range<usize> = 6..9;
const UV: Range<usize> = 9..11;

fn slot(property: &Property) -> Option<usize> {
    Some(match property.name {
        _ if property.length.is_some() => return None,
        "x" => 0,
        "y" => 1,
        "z" => 2,
        "nx" | "normal_x" => 3,
        "ny" | "normal_y" => 4,
        "nz" | "normal_z" => 5,
        "u" | "s" | "texture_u" | "texture_s" => 9,
        "v" | "t" | "texture_v" | "texture_t" => 10,
        name => COLOR.start + super::channel(name)?,
    })
}

/// In a cloud, a point that is no number is one that the scanner could not measure, and is left out.
pub fn read(element: &Element, rows: &mut impl Rows, is_cloud: bool) -> Read<MeshData> {
    let slots: Vec<Option<usize>> = element.properties.iter().map(slot).collect();
    let [has_position, has_normal, has_color, has_uv] =
        [POSITION, NORMAL, COLOR, UV].map(|mut part| part.all(|slot| slots.contains(&Some(slot))));
    if !has_position {
        return Err(element
            .quote
            .clone()
            .flaw("the vertices lack one of the properties `x`, `y` and `z`", EXPORT_AGAIN));
    }
    let room = |is_there: bool| if is_there { element.count } else { 0 };
    let mut points = Vec::with_capacity(element.count);
    let mut normals = Vec::with_capacity(room(has_normal));
    let mut colors = Vec::with_capacity(room(has_color));
    let mut uvs = Vec::with_capacity(room(has_uv));
    let mut numbers = [0.0; UV.end];
    for row in (0..element.count).map(|index| Row(element, index)) {
        rows.begin_row(row)?;
        for (property, slot) in element.properties.iter().zip(&slots) {
            let Some(slot) = *slot else {
                rows.skip(property, row)?;
                continue;
            };
            numbers[slot] = rows.number(property.scalar, row)?;
            let is_fit = slot >= POSITION.end || numbers[slot].abs() <= Limits::COORDINATE;
            if !(is_fit || is_cloud && numbers[slot].is_nan()) {
                return Err(rows.flaw(format!("`{}` of {row} {UNFIT}", property.name), EXPORT_AGAIN));
            }
        }
        rows.end_row(row)?;
        if numbers[POSITION].iter().any(|number| number.is_nan()) {
            continue;
        }
        points.push(DVec3::from_slice(&numbers[POSITION]));
        normals.extend(has_normal.then(|| DVec3::from_slice(&numbers[NORMAL]).as_vec3()));
        colors.extend(has_color.then(|| DVec3::from_slice(&numbers[COLOR]).as_vec3()));
        uvs.extend(has_uv.then(|| DVec2::from_slice(&numbers[UV]).as_vec2()));
    }
    super::finish_colors(element, &mut colors);
    let mut data = MeshData { colors, ..MeshData::at(&points) };
    (data.normals.values, data.uvs.values) = (normals, uvs);
    Ok(data)
}
