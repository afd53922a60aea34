//! Points with no faces, as a scanner gives them. Each shows as a ball.

use super::{Crossing, Extent, Formulas, Patch, Search, Sphere, Spot, Uv};
use crate::sync::lock;
use crate::tracer::bvh::{Bvh, Walks};
use crate::tracer::lanes::{Double, Lanes, Mask, One, Point, Stamp, Vector, Word, kernel};
use crate::tracer::materials::Material;
use crate::tracer::math::Bounds;
use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;
use std::sync::{Arc, Mutex, OnceLock};

/// The default radius as a share of the spacing. It is over a half, since the points of a scan are uneven.
const TOUCHING: f32 = 0.6;
/// The spacing is the median over so many points, or fewer if that takes more distances than the budget.
const MOST_PROBES: usize = 255;
const FEWEST_PROBES: usize = 15;
const DISTANCES: usize = 100_000_000;

/// What all the clouds of one file share. There is at least one point.
pub struct Points {
    /// What the positions are relative to.
    origin: DVec3,
    positions: Vec<Vec3>,
    /// Linear, one for each position; or none.
    colors: Vec<Vec3>,
    bounds: Bounds,
    stamp: Stamp,
    spacing: OnceLock<f32>,
    /// The tree that was last built, and the radius that it is for.
    last_tree: Mutex<Option<(f64, Arc<Bvh>)>>,
}

pub struct Cloud {
    points: Arc<Points>,
    radius: f64,
    tree: Arc<Bvh>,
    material: Material,
}

impl Points {
    pub fn new(origin: DVec3, positions: Vec<Vec3>, colors: Vec<Vec3>) -> Self {
        let bounds = Bounds::of_points(positions.iter().map(|position| position.as_dvec3() + origin));
        let (stamp, spacing, last_tree) = Default::default();
        Self { origin, positions, colors, bounds, stamp, spacing, last_tree }
    }

    /// The typical distance to the second nearest point, which is the step of a row or a grid.
    fn find_spacing(&self) -> f32 {
        let count = self.positions.len();
        let step = count.div_ceil((DISTANCES / count).clamp(FEWEST_PROBES, MOST_PROBES));
        let from = |probe: &Vec3| {
            let mut nearest = [f32::INFINITY; 2];
            for square in self.positions.iter().map(|other| other.distance_squared(*probe)) {
                if square < nearest[1] && square > 0.0 {
                    nearest = [square.min(nearest[0]), square.max(nearest[0])];
                }
            }
            // Among a handful of points, the second nearest is no neighbour.
            nearest[usize::from(count > FEWEST_PROBES && nearest[1].is_finite())].sqrt()
        };
        // A depth camera puts all the pixels that it could not measure in one place.
        let mut probes: Vec<Vec3> = self.positions.iter().step_by(step).copied().collect();
        probes.sort_by_key(|probe| probe.to_array().map(f32::to_bits));
        probes.dedup();
        let mut spacings: Vec<f32> = probes.par_iter().map(from).collect();
        spacings.sort_by(f32::total_cmp);
        Some(spacings[spacings.len() / 2]).filter(|spacing| spacing.is_finite()).unwrap_or(1.0)
    }

    fn tree(&self, radius: f64) -> Arc<Bvh> {
        // One for another radius is let go first, since two of them may take gigabytes.
        let known = lock(&self.last_tree).take().filter(|(last, _)| *last == radius);
        let around =
            |index: usize| Bounds::around(self.positions[index].as_dvec3() + self.origin, DVec3::splat(radius));
        let tree = known.map_or_else(|| Arc::new(Bvh::build(self.positions.len(), around)), |(_, tree)| tree);
        *lock(&self.last_tree) = Some((radius, tree.clone()));
        tree
    }
}

impl Cloud {
    /// Without a radius, the balls about touch.
    pub fn new(points: Arc<Points>, radius: Option<f64>) -> Self {
        let share = if points.positions.len() > FEWEST_PROBES { TOUCHING } else { 0.5 };
        let radius = radius.unwrap_or_else(|| f64::from(share * points.spacing.get_or_init(|| points.find_spacing())));
        let material = if points.colors.is_empty() { Material::DEFAULT } else { Material::of_vertex_colors() };
        Self { tree: points.tree(radius), points, radius, material }
    }

    /// What it is made of where the scene does not say.
    pub fn material(&self) -> &Material {
        &self.material
    }

    /// The position or the colour of a point for each active lane.
    #[inline(always)]
    fn row<L: Lanes>(&self, (part, values): (u8, &[Vec3]), indices: Word<L>, active: Mask<L>) -> Point<L> {
        let all = (self.points.stamp.part(part), values.len());
        let of_point = |index: usize| Vector::splat(One, values[index]);
        active.lanes().tabulated::<Vector<L>>(all, active.select(indices, 0), active, of_point).widen()
    }

    #[inline(always)]
    fn ball<L: Lanes>(&self, indices: Word<L>, active: Mask<L>) -> Sphere<L> {
        let lanes = active.lanes();
        let center = self.row((0, &self.points.positions), indices, active) + lanes.given(self.points.origin);
        Sphere { center, radius: lanes.given(self.radius) }
    }
}

impl<L: Walks> Formulas<L> for Cloud {
    #[inline(always)]
    fn cross(&self, search: &Search<L>) -> Crossing<L> {
        let lanes = search.active.lanes();
        kernel!(lanes, {
            let mut best = Crossing::none(lanes);
            L::walk(
                &self.tree,
                &search.ray,
                [search.near, search.far],
                (search.active, true),
                &mut best,
                #[inline(always)]
                |best, index, active| {
                    let own = self.ball(index, active).cross(&Search { active, ..*search }).on(index);
                    *best = active.select(best.nearer(own), *best);
                    (best.exists() & lanes.mask(search.any_will_do)).select(lanes.double(-1.0), best.t.min(search.far))
                },
            );
            best
        })
    }

    #[inline(always)]
    fn patch(&self, spot: &Spot<L>) -> Patch<L> {
        let Patch { normal, error } = self.ball(spot.part, spot.active).patch(spot);
        Patch { normal, error: error + spot.point.magnitude() * L::ROUNDING }
    }

    #[inline(always)]
    fn uv(&self, spot: &Spot<L>) -> Uv<L> {
        self.ball(spot.part, spot.active).uv(spot)
    }

    #[inline(always)]
    fn color(&self, spot: &Spot<L>) -> Option<(Point<L>, Double<L>)> {
        if self.points.colors.is_empty() {
            return None;
        }
        Some((self.row((1, &self.points.colors), spot.part, spot.active), spot.active.lanes().double(1.0)))
    }
}

impl Extent for Cloud {
    fn bounds(&self) -> Bounds {
        Bounds { min: self.points.bounds.min - self.radius, max: self.points.bounds.max + self.radius }
    }

    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        let Points { origin, positions, .. } = &*self.points;
        let centers = Bounds::of_points(positions.iter().map(|it| transform.transform_point3(it.as_dvec3() + origin)));
        let ball = Sphere::new(DVec3::ZERO, self.radius).bounds_under(&DAffine3::from_mat3(transform.matrix3));
        Bounds { min: centers.min + ball.min, max: centers.max + ball.max }
    }

    fn rough_bounds_under(&self, transform: &DAffine3) -> Bounds {
        self.tree.bounds_under(transform)
    }

    fn finest(&self) -> f64 {
        2.0 * self.radius
    }

    fn is_solid(&self) -> bool {
        false
    }
}
