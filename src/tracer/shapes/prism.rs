use super::outline::{Outline, Segment};
use super::region::Region;
use super::{Crossing, Extent, Formulas, Patch, Search, Spot, Uv, polygon};
use crate::tracer::lanes::{Double, Lanes, Mask, Point, Ray, Vec3, inlined, kernel};
use crate::tracer::math::{Bounds, magnitude};
use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

/// The parts that are its ends. The walls have the numbers of their segments, plus [`WALLS`].
const BOTTOM: u32 = 0;
const TOP: u32 = 1;
const WALLS: u32 = 2;

/// An outline of `[x, z]` points, raised from y = 0.
pub struct Prism {
    /// Clockwise, but for the holes. The last point of each line is its first again.
    outline: Outline,
    height: f64,
    bounds: Bounds,
}

fn corners(outline: &[DVec2], height: f64) -> impl Iterator<Item = DVec3> {
    outline.iter().flat_map(move |point| [0.0, height].map(|y| DVec3::new(point.x, y, point.y)))
}

#[inline(always)]
fn from_above<L: Lanes>(point: Point<L>) -> [Double<L>; 2] {
    [point.x, point.z]
}

impl Prism {
    /// It takes at least one point.
    pub fn new(mut points: Vec<DVec2>, height: f64) -> Self {
        points.push(points[0]);
        points.dedup();
        if polygon::signed_area(&points) > 0.0 {
            points.reverse();
        }
        Self::within(&[points], height)
    }

    /// The region must not be empty.
    pub fn over(region: &Region, height: f64) -> Self {
        let closed = |ring: &Vec<DVec2>| ring.first().into_iter().chain(ring.iter().rev()).copied().collect();
        Self::within(&region.rings().map(closed).collect::<Vec<_>>(), height)
    }

    fn within(lines: &[Vec<DVec2>], height: f64) -> Self {
        let bounds = Bounds::of_points(lines.iter().flat_map(|line| corners(line, height)));
        Self { outline: Outline::new(lines, bounds.center().xz()), height, bounds }
    }

    #[inline(always)]
    fn wall_at<L: Lanes>(&self, spot: &Spot<L>) -> (Mask<L>, Segment<L>) {
        let is_wall = !spot.part.lt(WALLS);
        (is_wall, is_wall.lanes().gather(&self.outline.segments, spot.part - WALLS, spot.active & is_wall))
    }

    /// The first crossing of a wall, within a stretch that lies between the two ends.
    #[inline(always)]
    fn cross_walls<L: Lanes>(&self, search: &Search<L>) -> Crossing<L> {
        let lanes = search.active.lanes();
        let Ray { origin, direction } = search.ray;
        let Outline { center, size, .. } = self.outline;
        // The walk starts where the ray passes the centre, and counts in units of the outline's size.
        let speed = (direction.x.square() + direction.z.square()).sqrt();
        let pace = speed * lanes.given(size.recip());
        let [middle_x, middle_z] = [lanes.given(center.x), lanes.given(center.y)];
        let shift = ((middle_x - origin.x) * direction.x + (middle_z - origin.z) * direction.z) / speed.square();
        let start = self.outline.scaled(from_above(search.ray.at(shift)));
        let slope_x = (speed / direction.x).narrow().clamp(-1e18, 1e18);
        let slope_z = (speed / direction.z).narrow().clamp(-1e18, 1e18);
        let near = ((search.near - shift) * pace).narrow() - 1e-5;
        let reach_of = inlined!(|far: Double<L>| ((far - shift) * pace).narrow() + 1e-5);
        let (crossing, _) = self.outline.fold(
            search.active & speed.gt(0.0) & search.near.lt(search.far),
            (Crossing::none(lanes), reach_of(search.far)),
            #[inline(always)]
            |cell, (_, far)| {
                let [left, right] = [(cell.min[0] - start[0]) * slope_x, (cell.max[0] - start[0]) * slope_x];
                let [back, front] = [(cell.min[1] - start[1]) * slope_z, (cell.max[1] - start[1]) * slope_z];
                left.min(right).max(back.min(front)).max(near).le(left.max(right).min(back.max(front)).min(*far))
            },
            #[inline(always)]
            |(best, far), wall, index| {
                let a = [wall.from[0] - origin.x, wall.from[1] - origin.z];
                let b = [wall.to[0] - origin.x, wall.to[1] - origin.z];
                let side_of_a = direction.x * a[1] - direction.z * a[0];
                let side_of_b = direction.x * b[1] - direction.z * b[0];
                let [x, z] = wall.way();
                let t = (a[0] * z - a[1] * x) / (direction.x * z - direction.z * x);
                let best = best.nearer(search.accept(t, (side_of_a * side_of_b).le(0.0)).on(index + WALLS));
                (best, far.min(reach_of(best.t)))
            },
        );
        crossing
    }
}

impl<L: Lanes> Formulas<L> for Prism {
    #[inline(always)]
    fn cross(&self, search: &Search<L>) -> Crossing<L> {
        kernel!(search.active.lanes(), {
            let Ray { origin, direction } = search.ray;
            let bottom = -origin.y / direction.y;
            let top = (search.active.lanes().given(self.height) - origin.y) / direction.y;
            let enter = bottom.min(top);
            let exit = bottom.max(top);
            // A ray from outside the slab can meet only the nearer end before a wall, and one from inside only the farther.
            let t = enter.gt(search.near).select(enter, exit);
            let on_plane = search.accept(t, search.active);
            let is_on_end = self.outline.encloses(from_above(search.ray.at(t)), on_plane.exists());
            let on_end = search.accept(t, is_on_end).on(t.eq(top).select(t.lanes().word(TOP), BOTTOM));
            let active = search.active & !(is_on_end & t.eq(enter));
            on_end.nearer(self.cross_walls(&Search {
                near: enter.max(search.near),
                far: exit.min(search.far),
                active,
                ..*search
            }))
        })
    }

    #[inline(always)]
    fn contains(&self, point: Point<L>, active: Mask<L>) -> Option<Mask<L>> {
        Some(
            self.outline
                .encloses(from_above(point), active & point.y.ge(0.0) & point.y.le(active.lanes().given(self.height))),
        )
    }

    #[inline(always)]
    fn patch(&self, spot: &Spot<L>) -> Patch<L> {
        let lanes = spot.part.lanes();
        let (is_wall, wall) = self.wall_at(spot);
        let [x, z] = wall.normal();
        let zero = lanes.double(0.0);
        let end = Vec3::new(zero, spot.part.eq(TOP).select(lanes.double(1.0), -1.0), zero);
        let error = lanes.given(magnitude(self.bounds.min).max(magnitude(self.bounds.max)) * L::ROUNDING);
        Patch { normal: is_wall.select(Vec3::new(-x, zero, -z), end), error }
    }

    /// The picture goes once round the walls, and fills the box of each end.
    #[inline(always)]
    fn uv(&self, spot: &Spot<L>) -> Uv<L> {
        let lanes = spot.part.lanes();
        let is_wall = !spot.part.lt(WALLS);
        let scaled = (spot.point - lanes.given(self.bounds.min)) * lanes.given(self.bounds.size().recip());
        let round = self.outline.share_before(from_above(spot.point), spot.part - WALLS, spot.active & is_wall);
        let on_end = [scaled.x, spot.part.eq(TOP).select(1.0 - scaled.z, scaled.z)];
        is_wall.select(Uv::new([round, scaled.y], [false, true]), Uv::new(on_end, [true; 2]))
    }

    #[inline(always)]
    fn anchor(&self, spot: &Spot<L>) -> (Point<L>, f64) {
        let (_, wall) = self.wall_at(spot);
        let height = spot.part.eq(TOP).select(spot.part.lanes().given(self.height), 0.0);
        (Vec3::new(wall.from[0], height, wall.from[1]), 0.0)
    }
}

impl Extent for Prism {
    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        Bounds::of_points(corners(&self.outline.points, self.height).map(|corner| transform.transform_point3(corner)))
    }

    fn rough_bounds_under(&self, transform: &DAffine3) -> Bounds {
        self.bounds.transformed(transform)
    }
}
