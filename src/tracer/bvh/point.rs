//! Questions of a tree about one point or one ray, which setting a scene up has.

use super::probe::SLACK;
use super::{Bvh, ITEM, STACK};
use crate::tracer::math::{Bounds, Ray};
use arrayvec::ArrayVec;
use glam::DVec3;

impl Bvh {
    /// Hands `take` the items whose boxes may hold the point.
    pub fn each_at(&self, point: DVec3, take: impl FnMut(usize)) {
        self.each_where(|bounds| bounds.holds(point - self.origin), take);
    }

    /// Hands `take` the items whose boxes the ray may meet. No coordinate of its direction is zero.
    pub fn each_along(&self, ray: &Ray, take: impl FnMut(usize)) {
        let origin = ray.origin - self.origin;
        let slope = ray.direction.recip();
        let slack = 1.0 + f64::from(SLACK) * f64::from(f32::EPSILON);
        let is_met = |bounds: Bounds| {
            let low = (bounds.min - origin) * slope;
            let high = (bounds.max - origin) * slope;
            low.min(high).max_element().max(0.0) <= low.max(high).min_element() * slack
        };
        self.each_where(is_met, take);
    }

    fn each_where(&self, is_wanted: impl Fn(Bounds) -> bool, mut take: impl FnMut(usize)) {
        let mut stack = ArrayVec::<u32, STACK>::from_iter([0]);
        while let Some(index) = stack.pop() {
            let node = &self.nodes[index as usize];
            for slot in (0..node.count()).filter(|slot| is_wanted(node.bounds(*slot))) {
                match node.children[slot] {
                    child if child & ITEM == 0 => stack.push(child),
                    item => take((item & !ITEM) as usize),
                }
            }
        }
    }
}
