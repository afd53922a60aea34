//! A mesh's arithmetic. A wave of rays takes its tree by itself, and comes here only for the triangles.

use super::shells::Closure;
use super::{Mesh, WAY_OUT};
use crate::tracer::lanes::{
    Double, Float, Lanes, MOST_LANES, Mask, Point, Ray, Vec3, Wide, Word, branch, inlined, kernel,
};
use crate::tracer::sampling::pick;
use crate::tracer::shapes::{Crossing, Extent, Formulas, Patch, Rounded, Search, Spot, Triangle, Uv, mapping};

/// A value at each corner of a triangle for each lane.
#[inline(always)]
fn gather_corners<L: Wide>(lanes: L, of_lane: impl Fn(usize) -> [glam::Vec3; 3]) -> [Point<L>; 3] {
    let mut fours = [[[0; 4]; MOST_LANES]; 3];
    for lane in 0..L::WIDTH {
        for (fours, corner) in fours.iter_mut().zip(of_lane(lane)) {
            fours[lane] = corner.extend(0.0).to_array().map(f32::to_bits);
        }
    }
    let point = inlined!(|corner: usize| {
        let [x, y, z, _] = lanes.transpose_fours(&fours[corner]);
        Vec3::new(x.as_float(), y.as_float(), z.as_float()).widen()
    });
    [point(0), point(1), point(2)]
}

#[inline(always)]
fn blend<L: Lanes>([a, b, c]: [Point<L>; 3], weights: [Double<L>; 3]) -> Point<L> {
    a * weights[0] + b * weights[1] + c * weights[2]
}

impl Mesh {
    /// The triangle of each active lane, relative to [`Self::origin`].
    #[inline(always)]
    pub fn triangles<L: Wide>(&self, indices: Word<L>, active: Mask<L>) -> Triangle<L> {
        let data = &self.shared.data;
        let indices = active.select(indices, 0).to_array();
        let corners = gather_corners(
            active.lanes(),
            #[inline(always)]
            |lane| {
                let [a, b, c] = data.triangles[indices[lane] as usize];
                [data.positions[a as usize], data.positions[b as usize], data.positions[c as usize]]
            },
        );
        Triangle { corners }
    }

    #[inline(always)]
    fn relative<L: Lanes>(&self, point: Point<L>) -> Point<L> {
        point - Point::splat(point.lanes(), self.origin())
    }

    /// What `of_triangle` gives at the corners of each active lane's triangle, and the lanes for which it gives any.
    #[inline(always)]
    fn at_corners<L: Wide>(
        &self,
        spot: &Spot<L>,
        of_triangle: impl Fn(usize) -> Option<[glam::Vec3; 3]>,
    ) -> ([Point<L>; 3], Mask<L>) {
        let lanes = spot.active.lanes();
        let indices = spot.part.to_array();
        let mut values = [[glam::Vec3::ZERO; 3]; MOST_LANES];
        let mut found = 0;
        for lane in spot.active.each() {
            if let Some(own) = of_triangle(indices[lane] as usize) {
                values[lane] = own;
                found |= 1 << lane;
            }
        }
        (gather_corners(lanes, |lane| values[lane]), lanes.mask_of(found))
    }

    #[inline(always)]
    fn barycentric<L: Wide>(&self, spot: &Spot<L>) -> [Double<L>; 3] {
        kernel!(spot.active.lanes(), self.triangles(spot.part, spot.active).barycentric(self.relative(spot.point)))
    }
}

impl<L: Wide> Formulas<L> for Mesh {
    #[inline(always)]
    fn cross(&self, search: &Search<L>) -> Crossing<L> {
        let lanes = search.active.lanes();
        kernel!(lanes, {
            let ray = Ray { origin: self.relative(search.ray.origin), ..search.ray };
            let mut best = Crossing::none(lanes);
            self.tree().walk_batch(
                &ray,
                [search.near, search.far],
                (search.active, true),
                #[inline(always)]
                |index, active| {
                    let triangle: Triangle<L> = lanes.splat(self.triangle(index));
                    best = best.nearer(triangle.cross(&Search { ray, active, ..*search }).on(lanes.word(index)));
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
        self.tree().walk_batch(
            &search.ray,
            [search.near, search.far],
            (active, false),
            #[inline(always)]
            |index, active| {
                let single = self.triangle(index);
                let turn: i32 = if single.normal().get().dot(WAY_OUT) > 0.0 { 1 } else { -1 };
                let is_crossed = lanes.splat::<Triangle<L>>(single).cross(&Search { active, ..search }).exists();
                winding = is_crossed.select(winding + turn.cast_unsigned(), winding);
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
            let data = &self.shared.data;
            let (normals, has_normals) = self.at_corners(spot, |index| {
                let given = data.normals.at(data, index).filter(|_| self.smooth.is_none());
                given.or_else(|| self.shared.computed_normals(self.smooth.is_some()).at(data, index))
            });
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
        let (uvs, has_uvs) = self.at_corners(spot, |index| Some(data.uvs.at(data, index)?.map(|uv| uv.extend(0.0))));
        let given = blend(uvs, self.barycentric(spot));
        let at = branch!(spot.active & !has_uvs, [given.x, given.y], {
            mapping::globe(spot.point - Point::splat(has_uvs.lanes(), self.bounds().center()))
        });
        Uv::new(at, [false, self.shared.v_ends])
    }

    #[inline(always)]
    fn anchor(&self, spot: &Spot<L>) -> (Point<L>, f64) {
        (
            self.triangles(spot.part, spot.active).corners[0] + Point::splat(spot.active.lanes(), self.origin()),
            self.grain(),
        )
    }

    #[inline(always)]
    fn color(&self, spot: &Spot<L>) -> Option<Point<L>> {
        let data = &self.shared.data;
        if data.colors.is_empty() {
            return None;
        }
        let (colors, _) =
            self.at_corners(spot, |index| Some(data.triangles[index].map(|corner| data.colors[corner as usize])));
        Some(blend(colors, self.barycentric(spot)))
    }

    #[inline(always)]
    fn sample_area(&self, [u, v]: [Float<L>; 2], active: Mask<L>) -> Option<(Point<L>, Word<L>)> {
        let lanes = active.lanes();
        let mut rests = u.widen().to_array();
        let mut indices = [0; MOST_LANES];
        for lane in active.each() {
            let (index, rest) = pick(self.shared.areas(), rests[lane]);
            (indices[lane], rests[lane]) = (index as u32, rest);
        }
        let indices = lanes.load_words(&indices);
        let point = self.triangles(indices, active).point_at([lanes.load_doubles(&rests), v.widen()]);
        Some((point + Point::splat(lanes, self.origin()), indices))
    }
}
