//! STL, as text and binary. Its normals are ignored: the order of the corners says the same, and is more often right.

use super::contents::{Contents, Looks, check_size};
use super::words::{EXPORT_AGAIN, FETCH_AGAIN, Read, Words, flaw};
use crate::language::diag::words::{counted, grouped};
use crate::language::value::Limits;
use crate::tracer::shapes::mesh::MeshData;
use glam::DVec3;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

const HEADER: usize = 84;
const FACET: usize = 50;

/// The count of triangles that a binary file claims, and the bytes after it.
fn split(bytes: &[u8]) -> Option<(usize, &[u8])> {
    let (&[.., a, b, c, d], body) = bytes.split_first_chunk::<HEADER>()?;
    Some((u32::from_le_bytes([a, b, c, d]) as usize, body))
}

/// A binary file may begin with anything, `solid` included, so its length is what shows it.
pub fn is_whole_binary(bytes: &[u8]) -> bool {
    split(bytes).is_some_and(|(count, body)| count.checked_mul(FACET) == Some(body.len()))
}

pub fn binary(bytes: &[u8]) -> Read<Contents> {
    let (count, body) = split(bytes).ok_or_else(|| flaw("it ends within the header of a binary STL", FETCH_AGAIN))?;
    let (facets, _) = body.as_chunks::<FACET>();
    let is_padding = |rest: &[[u8; FACET]]| rest.as_flattened().iter().all(|byte| matches!(byte, 0 | b' '));
    if !facets.get(count..).is_some_and(is_padding) {
        let claimed = counted(count, "triangle");
        let held = grouped(facets.len() as u64);
        let help = if count > facets.len() { FETCH_AGAIN } else { EXPORT_AGAIN };
        return Err(flaw(format!("its header counts {claimed}, but it holds {held}"), help));
    }
    check_size(count)?;
    let mut welder = Welder::default();
    let mut triangles = Vec::with_capacity(count);
    welder.indices.reserve(count / 2);
    for (index, facet) in facets[..count].iter().enumerate() {
        let numbers = &facet.as_chunks().0[3..];
        let corners =
            [0, 3, 6].map(|at| DVec3::from([0, 1, 2].map(|axis| f32::from_le_bytes(numbers[at + axis]).into())));
        if !corners.iter().all(|corner| corner.abs().cmple(DVec3::splat(Limits::COORDINATE)).all()) {
            let which = format!("triangle {} of {}", grouped(index as u64 + 1), grouped(count as u64));
            return Err(flaw(format!("in {which}, a number {}", super::UNFIT), EXPORT_AGAIN));
        }
        triangles.push(corners.map(|corner| welder.index(corner)));
    }
    Ok(Contents { data: MeshData { triangles, ..welder.finish() }, looks: Looks::default() })
}

/// It may hold several solids, and a facet may have more than three corners.
pub fn text(text: &str) -> Read<Contents> {
    let mut words = Words::new(text);
    let mut welder = Welder::default();
    // The corners of all the facets, and where each facet ends among them.
    let mut corners = Vec::new();
    let mut ends = vec![0];
    let mut in_solid = false;
    let mut in_facet = false;
    while let Some(word) = words.any_word() {
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
        let begins = |keyword: &str| word.get(..keyword.len()).is_some_and(|it| it.eq_ignore_ascii_case(keyword));
        match in_facet {
            true if is("vertex") => corners.push(welder.index(words.point()?)),
            true if is("normal") => (0..3).for_each(|_| _ = words.word()),
            true if is("outer") || is("loop") || is("endloop") => {}
            true if is("endfacet") => {
                if corners.len() - ends[ends.len() - 1] < 3 {
                    return Err(words.flaw("a facet has fewer than 3 vertices", EXPORT_AGAIN));
                }
                ends.push(corners.len());
                in_facet = false;
            }
            false if is("facet") => (in_solid, in_facet) = (true, true),
            false if begins("solid") || begins("endsolid") || is("end") => {
                in_solid = begins("solid");
                words.skip_line();
            }
            false if is("color") => words.skip_line(),
            _ => {
                let due = if in_facet { "`vertex` or `endfacet`" } else { "`facet` or `endsolid`" };
                let help = if words.left() == 0 { FETCH_AGAIN } else { EXPORT_AGAIN };
                return Err(words.flaw(format!("`{}` stands where {due} is due", words.last()), help));
            }
        }
    }
    if in_solid {
        return Err(words.lacks(if in_facet { "a facet is not finished" } else { "`endsolid` is missing" }));
    }
    let mut data = welder.finish();
    ends.windows(2).for_each(|ends| data.add_face(&corners[ends[0]..ends[1]]));
    check_size(data.triangles.len())?;
    Ok(Contents { data, looks: Looks::default() })
}

/// Makes one vertex of the corners that are at one place.
#[derive(Default)]
struct Welder {
    points: Vec<DVec3>,
    /// By a hash of the point, and on a collision by the next number that is free.
    indices: FxHashMap<u64, u32>,
}

impl Welder {
    #[inline]
    fn index(&mut self, point: DVec3) -> u32 {
        // Adding zero turns -0 into 0.
        let mut key = xxh3_64((point + 0.0).to_array().map(f64::to_le_bytes).as_flattened());
        loop {
            let index = *self.indices.entry(key).or_insert_with(|| {
                self.points.push(point);
                self.points.len() as u32 - 1
            });
            if self.points[index as usize] == point {
                return index;
            }
            key = key.wrapping_add(1);
        }
    }

    fn finish(self) -> MeshData {
        drop(self.indices);
        MeshData::at(&self.points)
    }
}
