//! A mesh's arithmetic. A wave of rays takes its tree by itself, and comes here only for the triangles.

use super::areas::Areas;
use super::shells::Closure;
use super::{Mesh, WAY_OUT};
use crate::tracer::bvh::Walks;
use crate::tracer::lanes::{
    Double, Float, Lanes, Mask, One, Point, Ray, Record, Vector, Word, branch, inlined, kernel,
};
use crate::tracer::sampling::pick_among;
use crate::tracer::shapes::{
    Chart, Crossing, Extent, Formulas, NO_PART, Patch, Rounded, Search, Spot, Triangle, Uv, mapping,
};
use glam::Vec4;

/// The tables that have a row for each triangle.
#[derive(Clone, Copy)]
enum Rows {
    Corners,
    Materials,
    Uvs,
    Colors,
    /// As the data gives them, and smooth everywhere.
    Normals,
    SmoothNormals,
    SecondUvs,
    /// The first of three, which go by [`Mesh::shading`].
    Tangents,
}

#[inline(always)]
fn single([a, b, c]: [glam::Vec3; 3]) -> [Vector<One>; 3] {
    [Vector::splat(One, a), Vector::splat(One, b), Vector::splat(One, c)]
}

#[inline(always)]
fn widened<L: Lanes>([a, b, c]: [Vector<L>; 3]) -> [Point<L>; 3] {
    [a.widen(), b.widen(), c.widen()]
}

#[inline(always)]
fn blend<L: Lanes>([a, b, c]: [Point<L>; 3], weights: [Double<L>; 3]) -> Point<L> {
    a * weights[0] + b * weights[1] + c * weights[2]
}

impl Mesh {
    #[inline(always)]
    fn row<L: Lanes, R: Record<L>>(
        &self,
        rows: u8,
        (triangles, active): (Word<L>, Mask<L>),
        of_triangle: impl Fn(usize) -> R::Single,
    ) -> R {
        active.lanes().tabulated((self.shared.stamp.part(rows), self.count()), triangles, active, of_triangle)
    }

    /// The triangle of each active lane, relative to [`Self::origin`].
    #[inline(always)]
    pub fn triangles<L: Lanes>(&self, indices: Word<L>, active: Mask<L>) -> Triangle<L> {
        let data = &self.shared.data;
        let corners = self.row(
            Rows::Corners as u8,
            (indices, active),
            #[inline(always)]
            |index| {
                let [a, b, c] = data.triangles[index];
                single([data.positions[a as usize], data.positions[b as usize], data.positions[c as usize]])
            },
        );
        Triangle { corners: widened(corners) }
    }

    /// The places of some triangles among [`Self::materials`].
    #[inline(always)]
    pub fn material_indices<L: Lanes>(&self, triangles: Word<L>, active: Mask<L>) -> Word<L> {
        let (lanes, named) = (active.lanes(), &self.shared.data.materials);
        if named.is_empty() {
            return lanes.word(0);
        }
        let index: Word<L> = self.row(Rows::Materials as u8, (triangles, active), |index| named[index].into());
        let last = lanes.given(self.materials.len() as u32 - 1);
        index.lt(last).select(index, last)
    }

    #[inline(always)]
    fn relative<L: Lanes>(&self, point: Point<L>) -> Point<L> {
        point - point.lanes().given(self.origin())
    }

    /// What `of_triangle` gives at the corners of each active lane's triangle, and the lanes for which it gives any.
    #[inline(always)]
    fn at_corners<L: Lanes>(
        &self,
        rows: Rows,
        spot: &Spot<L>,
        of_triangle: impl Fn(usize) -> Option<[glam::Vec3; 3]>,
    ) -> ([Point<L>; 3], Mask<L>) {
        let (values, has_any) = self.row(rows as u8, (spot.part, spot.active), |index| {
            let values = of_triangle(index);
            (single(values.unwrap_or_default()), values.is_some().into())
        });
        (widened(values), spot.active & has_any)
    }

    /// The blend of four numbers that each corner has.
    #[inline(always)]
    fn blend_fours<L: Lanes>(
        &self,
        rows: u8,
        spot: &Spot<L>,
        of_triangle: impl Fn(usize) -> [Vec4; 3],
    ) -> (Point<L>, Double<L>) {
        let (vectors, last): ([Vector<L>; 3], Vector<L>) = self.row(rows, (spot.part, spot.active), |index| {
            let fours = of_triangle(index);
            (single(fours.map(Vec4::truncate)), Vector::splat(One, fours.map(|four| four.w)))
        });
        let weights @ [a, b, c] = self.barycentric(spot);
        (blend(widened(vectors), weights), last.widen().dot(Point::new(a, b, c)))
    }

    #[inline(always)]
    fn barycentric<L: Lanes>(&self, spot: &Spot<L>) -> [Double<L>; 3] {
        kernel!(spot.active.lanes(), self.triangles(spot.part, spot.active).barycentric(self.relative(spot.point)))
    }
}

impl<L: Walks> Formulas<L> for Mesh {
    #[inline(always)]
    fn cross(&self, search: &Search<L>) -> Crossing<L> {
        let lanes = search.active.lanes();
        kernel!(lanes, {
            let ray = Ray { origin: self.relative(search.ray.origin), ..search.ray };
            let mut best = Crossing::none(lanes);
            L::walk(
                self.tree(),
                &ray,
                [search.near, search.far],
                (search.active, true),
                &mut best,
                #[inline(always)]
                |best, index, active| {
                    *best =
                        best.nearer(self.triangles(index, active).cross(&Search { ray, active, ..*search }).on(index));
                    best.t.min(search.far)
                },
            );
            best
        })
    }

    /// It counts the crossings on a way out.
    #[inline(always)]
    fn contains(&self, point: Point<L>, active: Mask<L>) -> Option<Mask<L>> {
        let lanes = active.lanes();
        let search =
            Search::all_of(Ray { origin: self.relative(point), direction: Point::splat(lanes, WAY_OUT) }, active);
        let mut winding = lanes.word(0);
        L::walk(
            self.tree(),
            &search.ray,
            [search.near, search.far],
            (active, false),
            &mut winding,
            #[inline(always)]
            |winding, index, active| {
                let triangle = self.triangles(index, active);
                let turned = triangle.normal().dot(search.ray.direction).gt(0.0).select(*winding + 1, *winding - 1);
                *winding = triangle.cross(&Search { active, ..search }).exists().select(turned, *winding);
                search.far
            },
        );
        Some(if self.shared.closure == Closure::Wound { winding.ne(0) } else { winding.has(1) })
    }

    #[inline(always)]
    fn patch(&self, spot: &Spot<L>) -> Patch<L> {
        self.triangles(spot.part, spot.active).patch(spot)
    }

    #[inline(always)]
    fn rounded(&self, spot: &Spot<L>) -> Option<Rounded<L>> {
        if self.smooth == Some(false) {
            return None;
        }
        kernel!(spot.active.lanes(), {
            let rows = if self.smooth.is_none() { Rows::Normals } else { Rows::SmoothNormals };
            let (normals, has_normals) = self.at_corners(rows, spot, |index| self.normals_of(index));
            let triangle = self.triangles(spot.part, spot.active);
            let point = self.relative(spot.point);
            let zero = Point::even(point.lanes().double(0.0));
            let flat = triangle.normal().normalize_or(zero);
            let mut rounded = Rounded { normal: zero, lifts: [zero; 2] };
            // Hanika's way: from under the plane that touches each corner, up to that plane.
            for ((normal, corner), weight) in normals.iter().zip(&triangle.corners).zip(triangle.barycentric(point)) {
                let normal = normal.normalize_or(flat);
                let normal = normal * normal.dot(flat).sign();
                let depth = (*corner - point).dot(normal);
                rounded.normal = rounded.normal + normal * weight;
                rounded.lifts[0] = rounded.lifts[0] + normal * (weight * depth.max(0.0));
                rounded.lifts[1] = rounded.lifts[1] + normal * (weight * depth.min(0.0));
            }
            Some(Rounded { normal: has_normals.select(rounded.normal, 0.0), ..rounded })
        })
    }

    /// Where the data has none, the picture is wrapped round the mesh as round a ball.
    #[inline(always)]
    fn uv(&self, spot: &Spot<L>) -> Uv<L> {
        let data = &self.shared.data;
        let lanes = spot.active.lanes();
        let wrapped =
            inlined!(|| mapping::globe(spot.point - lanes.given(self.shared.whole.bounds.center() + self.origin)));
        if data.uvs.values.is_empty() {
            return Uv::new(wrapped(), [false, self.shared.v_ends]);
        }
        let (uvs, has_uvs) =
            self.at_corners(Rows::Uvs, spot, |index| Some(data.uvs.at(data, index)?.map(|uv| uv.extend(0.0))));
        let given = blend(uvs, self.barycentric(spot));
        let at = branch!(spot.active & !has_uvs, [given.x, given.y], wrapped());
        Uv::new(at, [false, self.shared.v_ends])
    }

    #[inline(always)]
    fn chart(&self, spot: &Spot<L>, set: usize) -> Option<(Chart<L>, Mask<L>)> {
        let data = &self.shared.data;
        if [data.uvs.values.is_empty(), data.second_uvs.is_empty()][set] {
            return None;
        }
        let (uvs, has_uvs) = self.at_corners([Rows::Uvs, Rows::SecondUvs][set], spot, |index| {
            let second = || data.triangles[index].map(|corner| data.second_uvs[corner as usize]);
            Some(if set == 0 { data.uvs.at(data, index)? } else { second() }.map(|uv| uv.extend(0.0)))
        });
        let triangle = self.triangles(spot.part, spot.active);
        let [to_second, to_third] = triangle.barycentric_gradients();
        let offset = self.relative(spot.point) - triangle.corners[0];
        let (second, third) = (uvs[1] - uvs[0], uvs[2] - uvs[0]);
        let gradients = [to_second * second.x + to_third * third.x, to_second * second.y + to_third * third.y];
        let at = [uvs[0].x + gradients[0].dot(offset), uvs[0].y + gradients[1].dot(offset)];
        Some((Chart { uv: Uv::new(at, [false, self.shared.v_ends]), gradients }, has_uvs))
    }

    #[inline(always)]
    fn tangent(&self, spot: &Spot<L>) -> Option<(Point<L>, Double<L>)> {
        let data = &self.shared.data;
        if data.uvs.values.is_empty() {
            return None;
        }
        let tangents = self.tangents();
        let rows = Rows::Tangents as u8 + self.shading() as u8;
        Some(self.blend_fours(rows, spot, |index| tangents.at(data, index).unwrap_or_default()))
    }

    #[inline(always)]
    fn anchor(&self, spot: &Spot<L>) -> (Point<L>, f64) {
        (self.triangles(spot.part, spot.active).corners[0] + spot.active.lanes().given(self.origin()), self.grain())
    }

    #[inline(always)]
    fn color(&self, spot: &Spot<L>) -> Option<(Point<L>, Double<L>)> {
        let data = &self.shared.data;
        if data.colors.is_empty() {
            return None;
        }
        let of_vertex =
            |vertex: u32| data.colors[vertex as usize].extend(*data.alphas.get(vertex as usize).unwrap_or(&1.0));
        Some(self.blend_fours(Rows::Colors as u8, spot, |index| data.triangles[index].map(of_vertex)))
    }

    #[inline(always)]
    fn sample_area(&self, [u, v]: [Float<L>; 2], active: Mask<L>) -> Option<(Point<L>, Word<L>)> {
        let lanes = active.lanes();
        let Areas { sums, triangles } = self.areas();
        let (rows, rest, _) = pick_among(sums, [lanes.word(0), lanes.given(sums.len() as u32)], u.widen(), active);
        let indices = triangles.as_ref().map_or(rows, inlined!(|triangles| lanes.gather(triangles, rows, active)));
        let point = self.triangles(indices, active & indices.ne(NO_PART)).point_at([rest, v.widen()]);
        Some((point + lanes.given(self.origin()), indices))
    }
}
