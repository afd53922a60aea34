//! Wavefront OBJ. One pass reads the vertices and another the faces, so a face may come before its vertices.

use super::contents::{Contents, Look, Looks, check_size, make_linear, white_of};
use super::words::{EXPORT_AGAIN, Read, Words, flaw, unescaped};
use crate::language::diag::words::{counted, grouped};
use crate::language::value::FileError;
use crate::tracer::math::color::linear_to_srgb;
use crate::tracer::shapes::mesh::{MeshData, NONE, Smoothing};
use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

const MOST_LIBRARIES: usize = 1000;

/// What the three parts of a corner such as `1/2/3` count.
const PARTS: [&str; 3] = ["vertex", "texture coordinate", "normal"];

pub fn read(text: &str) -> Read<Contents> {
    let mut words = Words::new(text).joining_lines();
    let data = vertices(words.clone())?;
    let totals = [data.positions.len(), data.uvs.values.len(), data.normals.values.len()];
    let mut faces = Faces { data, totals, ..Faces::default() };
    let mut free_form = None;
    let mut has_lines = false;
    let mut corners = Default::default();
    while let Some(keyword) = words.any_word() {
        match keyword {
            "v" => faces.so_far[0] += 1,
            "vt" => faces.so_far[1] += 1,
            "vn" => faces.so_far[2] += 1,
            "f" | "fo" => faces.face(&mut words, &mut corners)?,
            "s" => faces.smoothing_group(words.name()),
            "usemtl" => faces.chosen = Some((words.name(), words.clone())),
            "mtllib" => faces.libraries(&mut words)?,
            "o" => faces.begin_part(0, words.name()),
            "g" => faces.begin_part(1, words.name()),
            "l" => has_lines = true,
            "surf" => free_form = Some(words.clone()),
            _ => {}
        }
        words.skip_line();
    }
    (0..2).for_each(|level| faces.begin_part(level, ""));
    let Faces { mut data, looks, .. } = faces;
    if let Some(words) = free_form.filter(|_| data.triangles.is_empty()) {
        return Err(words.flaw("there is a free-form surface, and rts reads only polygons", "export it as polygons"));
    }
    // A cloud of points has no use for texture coordinates.
    if data.triangles.is_empty() && !data.positions.is_empty() && (has_lines || !data.uvs.values.is_empty()) {
        let help = "if it is a set of curves, make a surface of it first; else it is cut short";
        return Err(flaw(format!("it holds {} but no faces", counted(data.positions.len(), "point")), help));
    }
    if looks.list.len() == 1 {
        data.materials = Vec::new();
    }
    Ok(Contents { data, looks })
}

fn vertices(mut words: Words) -> Read<MeshData> {
    let mut points = Vec::new();
    let mut colors = Vec::new();
    let mut uvs = Vec::new();
    let mut normals = Vec::new();
    while let Some(keyword) = words.any_word() {
        match keyword {
            "v" => {
                points.push(words.point()?);
                check_size(points.len())?;
                if let Some(color) = color(&mut words)? {
                    colors.resize(points.len() - 1, Vec3::NEG_ONE);
                    colors.push(color.max(Vec3::ZERO));
                }
            }
            "vt" => {
                let u = words.number()?.ok_or_else(|| words.lacks("a texture coordinate has no numbers"))?;
                uvs.push(Vec2::new(u as f32, words.number()?.unwrap_or(0.0) as f32));
            }
            "vn" => {
                let mut part = || words.number()?.ok_or_else(|| words.lacks("a normal has fewer than 3 numbers"));
                normals.push(Vec3::new(part()? as f32, part()? as f32, part()? as f32));
            }
            "f" => {}
            _ if is_statement(keyword) => {}
            _ => return Err(words.flaw(format!("`{}` is not an OBJ statement", words.last()), EXPORT_AGAIN)),
        }
        words.skip_line();
    }
    if !colors.is_empty() {
        let white = white_of(&colors);
        colors.resize(points.len(), Vec3::NEG_ONE);
        let unsaid = colors.iter_mut().filter(|color| color.x < 0.0);
        unsaid.for_each(|color| *color = Vec3::splat(linear_to_srgb(0.8) as f32 * white));
        make_linear(&mut colors, white);
    }
    let mut data = MeshData { colors, ..MeshData::at(&points) };
    (data.uvs.values, data.normals.values) = (uvs, normals);
    Ok(data)
}

/// Programs add statements of their own, which are passed over. A damaged vertex or face must not be.
fn is_statement(keyword: &str) -> bool {
    let is_damaged = matches!(keyword.as_bytes(), [b'V' | b'F'] | [b'v' | b'f', b'0'..=b'9', ..]);
    let is_name = keyword.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_name && !is_damaged && keyword.starts_with(|first: char| first.is_ascii_alphabetic())
}

/// What follows a vertex's position: nothing, a weight that only curves use, or a colour with or without alpha.
#[inline]
fn color(words: &mut Words) -> Read<Option<Vec3>> {
    let Some(red) = words.number()? else { return Ok(None) };
    let Some(green) = words.number()? else { return Ok(None) };
    let blue = words.number()?.ok_or_else(|| words.lacks("a vertex has 5 numbers, and takes 3, or 6 with a colour"))?;
    Ok(Some(Vec3::new(red as f32, green as f32, blue as f32)))
}

#[derive(Default)]
struct Faces<'a> {
    data: MeshData,
    looks: Looks,
    /// How many there are of each of the [`PARTS`]: in the file, and above this line.
    totals: [usize; 3],
    so_far: [usize; 3],
    /// The last `usemtl`, until a face uses it.
    chosen: Option<(&'a str, Words<'a>)>,
    material: u32,
    materials: FxHashMap<&'a str, u32>,
    smoothing_groups: FxHashMap<&'a str, u32>,
    /// The last object and the last group, each with its first triangle.
    parts: [(&'a str, usize); 2],
}

impl<'a> Faces<'a> {
    /// Ends the last object or group. A group's line may be one name with spaces, or several names.
    fn begin_part(&mut self, level: usize, name: &'a str) {
        let end = self.data.triangles.len();
        let (last, first) = std::mem::replace(&mut self.parts[level], (name, end));
        let words = last.split_whitespace().filter(|word| level == 1 && *word != last && !last.contains('\\'));
        for name in words.chain([last]).filter(|name| first < end && !name.is_empty()) {
            let ranges = self.looks.parts.entry(unescaped(name)).or_default();
            // An object and the groups in it often have one name.
            ranges.truncate(ranges.partition_point(|other| other.start < first));
            ranges.push(first.max(ranges.last().map_or(0, |before| before.end))..end);
        }
    }

    /// Groups are meant to be numbers, but some programs write `on`.
    fn smoothing_group(&mut self, line: &'a str) {
        let name = line.split(['#', ' ', '\t']).next().unwrap_or(line);
        let count = self.smoothing_groups.len() as u32;
        self.data.set_smoothing(match name {
            "" => Smoothing::Unsaid,
            _ if name.eq_ignore_ascii_case("off") || name.parse() == Ok(0) => Smoothing::Off,
            _ => Smoothing::Group(*self.smoothing_groups.entry(name).or_insert(count)),
        });
    }

    /// `corners` is room for the indices of each of the [`PARTS`].
    fn face(&mut self, words: &mut Words, corners: &mut [Vec<u32>; 3]) -> Read {
        corners.iter_mut().for_each(Vec::clear);
        while let Some(word) = words.word() {
            let mut rest = word.as_bytes();
            for (part, indices) in corners.iter_mut().enumerate() {
                match rest {
                    [] if part > 0 => break,
                    [b'/', after @ ..] if part > 0 => rest = after,
                    _ => {
                        let (index, after) = integer(rest).ok_or_else(|| bad_corner(words))?;
                        indices.extend(self.index(part, index, words)?);
                        rest = after;
                    }
                }
            }
            if !rest.is_empty() {
                return Err(bad_corner(words));
            }
        }
        let [positions, uvs, normals] = &*corners;
        if positions.len() < 3 {
            return if words.left() == 0 { Err(words.lacks("a face has fewer than 3 corners")) } else { Ok(()) };
        }
        self.choose_material();
        let data = &mut self.data;
        let material = self.material;
        for cut in data.cut(positions) {
            let pick = |indices: &[u32]| {
                if indices.len() == positions.len() { cut.map(|corner| indices[corner as usize]) } else { [NONE; 3] }
            };
            data.triangles.push(pick(positions));
            data.materials.push(material);
            if !data.uvs.values.is_empty() {
                data.uvs.indices.push(pick(uvs));
            }
            if !data.normals.values.is_empty() {
                data.normals.indices.push(pick(normals));
            }
        }
        check_size(data.triangles.len())
    }

    /// Some programs number the normals or texture coordinates of a file that has none, or write 0 for none.
    #[inline]
    fn index(&self, part: usize, written: i64, words: &Words) -> Read<Option<u32>> {
        let index = if written < 0 { self.so_far[part] as i64 + written } else { written - 1 };
        if (0..self.totals[part] as i64).contains(&index) {
            Ok(Some(index as u32))
        } else if part > 0 && (written == 0 || self.totals[part] == 0) {
            Ok(None)
        } else {
            Err(self.bad_index(part, written, words))
        }
    }

    #[cold]
    fn bad_index(&self, part: usize, written: i64, words: &Words) -> Box<FileError> {
        let (why, help) = match written {
            0 => ("OBJ counts from 1".into(), "add 1 to every index"),
            ..0 => (format!("only {} come before it", grouped(self.so_far[part] as u64)), EXPORT_AGAIN),
            _ => (format!("the file has only {}", grouped(self.totals[part] as u64)), EXPORT_AGAIN),
        };
        words.flaw(format!("a face has the {} index {written}, but {why}", PARTS[part]), help)
    }

    #[inline]
    fn choose_material(&mut self) {
        let list = &mut self.looks.list;
        if let Some((name, place)) = self.chosen.take() {
            self.material = *self.materials.entry(name).or_insert_with(|| {
                list.push(Look::Named(place.mention(name).into()));
                list.len() as u32 - 1
            });
        } else if list.is_empty() {
            list.push(Look::Unsaid);
        }
    }

    /// Spaces separate the names, and also stand within them: a name ends at `.mtl`.
    fn libraries(&mut self, words: &mut Words) -> Read {
        let mut rest = words.name();
        let libraries = &mut self.looks.libraries;
        for _ in 0..MOST_LIBRARIES {
            let is_end =
                |five: &[u8]| five[..4].eq_ignore_ascii_case(b".mtl") && matches!(five[4], b' ' | b'\t' | b'"');
            let (name, after) =
                rest.split_at(rest.as_bytes().windows(5).position(is_end).map_or(rest.len(), |at| at + 4));
            let name = name.trim_matches([' ', '\t', '"']);
            if !name.is_empty() && libraries.iter().all(|other| other.name != name) {
                libraries.push(words.mention(name));
            }
            rest = after;
            if rest.is_empty() && libraries.len() <= MOST_LIBRARIES {
                return Ok(());
            }
        }
        let limit = grouped(MOST_LIBRARIES as u64);
        Err(words.flaw(format!("the MTL files pass the limit of {limit}"), "join them into one"))
    }
}

/// A whole number, and what follows the slash after it.
#[inline]
fn integer(bytes: &[u8]) -> Option<(i64, &[u8])> {
    let (sign, mut rest) = match bytes {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] => (1, rest),
        _ => (1, bytes),
    };
    let mut value = 0i64;
    let length = rest.len();
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        (value, rest) = (value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0')), after);
    }
    match rest {
        _ if !(1..=18).contains(&(length - rest.len())) => None,
        [] => Some((sign * value, rest)),
        [b'/', after @ ..] => Some((sign * value, after)),
        _ => None,
    }
}

#[cold]
fn bad_corner(words: &Words) -> Box<FileError> {
    let help = "a corner is one to three whole numbers, as in `7`, `7/2`, `7//3` or `7/2/3`";
    words.flaw(format!("`{}` is not the corner of a face", words.last()), help)
}
