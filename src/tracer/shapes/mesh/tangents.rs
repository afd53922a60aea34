//! The tangents that normal maps are baked against, by Mikkelsen's rule (MikkTSpace): at each vertex, the mean of its
//! faces' ways along `u`, each laid into the plane of the normal and weighted by its angle there.
//!
//! The crate `bevy_mikktspace`, which the tests compare it with, takes over two seconds for a million triangles.

use super::{Corners, MeshData, NONE};
use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

/// Corners are averaged where all this is the same: the position, the normal, the uv, and whether those are mirrored.
type Vertex = ([u32; 3], [u32; 3], [u32; 2], bool);

/// The data's own where it has them. They are for the normals on each triangle's front, which `normals_of` need not give.
pub fn compute(data: &MeshData, normals_of: impl Fn(usize) -> Option<[Vec3; 3]>) -> Corners<Vec4> {
    let mut tangents = Corners { values: data.tangents.clone(), indices: Vec::with_capacity(data.triangles.len()) };
    let mut places = FxHashMap::<Vertex, u32>::default();
    // By position: the vertex that it was last a part of, which is mostly the next one too.
    let mut latest: Vec<Option<(Vertex, u32)>> = Vec::new();
    for (triangle, &corners) in data.triangles.iter().enumerate() {
        let front = data.triangle(triangle).normal().get().normalize_or_zero().as_vec3();
        let normals = normals_of(triangle).unwrap_or([front; 3]).map(|normal| normal.normalize_or(front));
        let side = if normals.iter().sum::<Vec3>().dot(front) < 0.0 { -1.0 } else { 1.0 };
        let Corners { values, indices } = &mut tangents;
        let mut add = |value: Vec4| {
            values.push(value);
            values.len() as u32 - 1
        };
        if corners.iter().all(|corner| data.tangents.get(*corner as usize).is_some_and(|given| *given != Vec4::ZERO)) {
            indices.push(if side > 0.0 { corners } else { corners.map(|corner| add(-data.tangents[corner as usize])) });
            continue;
        }
        let points = corners.map(|corner| data.positions[corner as usize]);
        let Some((uvs, (along, is_mirrored))) =
            data.uvs.at(data, triangle).and_then(|uvs| Some((uvs, way_along_u(points, uvs)?)))
        else {
            indices.push([NONE; 3]);
            continue;
        };
        latest.resize(data.positions.len(), None);
        let own = [0, 1, 2].map(|corner| {
            let bits = |vector: Vec3| (vector + 0.0).to_array().map(f32::to_bits);
            let vertex =
                (bits(points[corner]), bits(normals[corner]), uvs[corner].to_array().map(f32::to_bits), is_mirrored);
            let last = &mut latest[corners[corner] as usize];
            let place = match last {
                Some((known, place)) if *known == vertex => *place,
                _ => *places.entry(vertex).or_insert_with(|| add(Vec4::W * if is_mirrored { -1.0 } else { 1.0 })),
            };
            *last = Some((vertex, place));
            place
        });
        for (corner, place) in own.into_iter().enumerate() {
            let flat = |vector: Vec3| vector.reject_from_normalized(normals[corner]).normalize_or_zero();
            let [next, previous] = [1, 2].map(|step| flat(points[(corner + step) % 3] - points[corner]));
            values[place as usize] += (flat(along) * (side * next.dot(previous).clamp(-1.0, 1.0).acos())).extend(0.0);
        }
        indices.push(own);
    }
    tangents.values.iter_mut().for_each(|sum| *sum = sum.truncate().normalize_or_zero().extend(sum.w));
    tangents
}

/// The way in which `u` grows while `v` stays, and whether the picture is mirrored as seen from the front.
fn way_along_u([a, b, c]: [Vec3; 3], uvs: [Vec2; 3]) -> Option<(Vec3, bool)> {
    let (second, third) = (uvs[1] - uvs[0], uvs[2] - uvs[0]);
    let area = second.perp_dot(third);
    let along = ((b - a) * third.y - (c - a) * second.y).try_normalize()?;
    (area != 0.0).then_some((along * area.signum(), area < 0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A wavy sheet whose picture is stretched unevenly, and mirrored down the middle.
    fn sheet() -> MeshData {
        const SIDE: u32 = 9;
        let mut data = MeshData::default();
        for (x, y) in (0..SIDE * SIDE).map(|at| ((at % SIDE) as f32 - 4.0, (at / SIDE) as f32)) {
            data.positions.push(Vec3::new(x + 0.2 * y.sin(), y, (x * 0.7).sin() * y.cos()));
            data.normals
                .values
                .push(Vec3::new(-0.7 * (x * 0.7).cos() * y.cos(), (x * 0.7).sin() * y.sin(), 1.0).normalize());
            data.uvs.values.push(Vec2::new(x.abs() + 0.1 * y * y, y + 0.3 * x.abs()));
        }
        for at in (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE < SIDE - 1) {
            data.triangles.extend([[at, at + 1, at + SIDE + 1], [at, at + SIDE + 1, at + SIDE]]);
        }
        data
    }

    struct Peer<'a>(&'a MeshData, Vec<[Vec4; 3]>);

    impl bevy_mikktspace::Geometry for Peer<'_> {
        fn num_faces(&self) -> usize {
            self.0.triangles.len()
        }

        fn num_vertices_of_face(&self, _: usize) -> usize {
            3
        }

        fn position(&self, face: usize, corner: usize) -> [f32; 3] {
            self.0.positions[self.0.triangles[face][corner] as usize].into()
        }

        fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
            self.0.normals.at(self.0, face).unwrap()[corner].into()
        }

        fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
            self.0.uvs.at(self.0, face).unwrap()[corner].into()
        }

        fn set_tangent(&mut self, space: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
            self.1[face][corner] = space.unwrap().tangent_encoded().into();
        }
    }

    #[test]
    fn they_are_those_of_mikktspace() {
        let data = sheet();
        let mut peer = Peer(&data, vec![[Vec4::ZERO; 3]; data.triangles.len()]);
        bevy_mikktspace::generate_tangents(&mut peer).unwrap();
        let own = compute(&data, |triangle| data.normals.at(&data, triangle));
        assert!(peer.1.as_flattened().iter().any(|it| it.w < 0.0) && peer.1.as_flattened().iter().any(|it| it.w > 0.0));
        for (triangle, theirs) in peer.1.iter().enumerate() {
            let ours = own.at(&data, triangle).unwrap();
            assert!((0..3).all(|corner| ours[corner].abs_diff_eq(theirs[corner], 1e-4)), "{ours:?} are not {theirs:?}");
        }
    }
}
