//! What a camera should show when the scene does not say.

use super::sharing::Sharing;
use super::{Body, Group, Object, RayKind};
use crate::tracer::math::Bounds;
use glam::{DAffine3, DVec3};

/// A floor is at least this many times as wide as what stands on it.
const HUGE: f64 = 4.0;
/// The most floors and walls that are looked for.
const BACKDROPS: usize = 6;
/// In a scene of more shapes than this, a group that is placed more than once counts as one box.
const MOST_OPENED: u64 = 100_000;

/// The boxes of a scene's shapes: the few largest each by itself, the largest first, and one round the rest.
struct Boxes {
    largest: Vec<Bounds>,
    rest: Bounds,
}

fn width(bounds: &Bounds) -> f64 {
    bounds.size().length()
}

impl Boxes {
    #[inline]
    fn add(&mut self, bounds: Bounds) {
        let squared = bounds.size().length_squared();
        let is_larger = |other: &Bounds| squared > other.size().length_squared();
        if self.largest.get(BACKDROPS - 1).is_some_and(|smallest| !is_larger(smallest)) {
            self.rest = self.rest.union(bounds);
            return;
        }
        self.largest.insert(self.largest.partition_point(|other| !is_larger(other)), bounds);
        if self.largest.len() > BACKDROPS {
            self.rest = self.largest.pop().map_or(self.rest, |smallest| self.rest.union(smallest));
        }
    }
}

/// The box round the scene without its endless and invisible shapes, huge floors and walls.
pub fn subject(root: &Group) -> Bounds {
    let mut boxes = Boxes { largest: Vec::new(), rest: Bounds::EMPTY };
    let sharing = (root.count() > MOST_OPENED).then(|| Sharing::new(root));
    let mut waiting: Vec<(&Group, Option<DAffine3>, bool)> = vec![(root, None, false)];
    while let Some((group, outer, is_patterned)) = waiting.pop() {
        for object in group.objects().iter().filter(|object| u32::from(object.role.unseen_by) & RayKind::CAMERA == 0) {
            let to_local = object.entered_through(outer.as_ref());
            let is_patterned = object.material.as_ref().map_or(is_patterned, |material| material.pattern().is_some());
            match &object.body {
                Body::Group(inner) if is_opened(inner, sharing.as_ref()) => {
                    waiting.push((inner, to_local, is_patterned))
                }
                _ => Some(placed_bounds(object, to_local, is_patterned))
                    .filter(Bounds::is_finite)
                    .into_iter()
                    .for_each(|own| boxes.add(own)),
            }
        }
    }
    let Boxes { mut largest, mut rest } = boxes;
    while let Some(next) = largest.pop() {
        if rest.is_empty() || width(&next) < HUGE * width(&rest) || !is_backdrop(next, rest) {
            rest = rest.union(next);
        }
    }
    if rest.is_finite() && width(&rest) > 0.0 { rest } else { Bounds::around(DVec3::ZERO, DVec3::ONE) }
}

/// Whether the group's objects count each by itself. There is a `sharing` for a large scene.
fn is_opened(group: &Group, sharing: Option<&Sharing>) -> bool {
    let is_cheap = sharing.is_none_or(|sharing| sharing.is_placed_once(group)) || group.objects().len() <= 1;
    group.operation.is_none() && (is_cheap || !group.bounds().is_finite())
}

/// It is loose for a turned shape that keeps its own space. Users' default cameras stand where this puts them.
#[inline]
fn placed_bounds(object: &Object, to_local: Option<DAffine3>, is_patterned: bool) -> Bounds {
    let Some(to_world) = to_local.map(|to_local| to_local.inverse()) else { return object.own_bounds() };
    match &object.body {
        Body::Shape(shape) if !is_patterned && let Some(baked) = shape.baked(&to_world) => baked.bounds(),
        _ => object.own_bounds().transformed(&to_world),
    }
}

/// Whether something much larger than `rest` is a floor under it, a wall beside it, or a sky round it.
fn is_backdrop(large: Bounds, rest: Bounds) -> bool {
    let size = large.size();
    let spans = (0..3).filter(|&axis| large.min[axis] < rest.min[axis] && rest.max[axis] < large.max[axis]).count();
    let under = large.max.y <= rest.center().y && spans >= 2;
    let flat =
        size.min_element() < size.max_element() / 20.0 && size.cmpgt(rest.size() * 2.0).bitmask().count_ones() >= 2;
    let sky = spans == 3 && size.min_element() > 20.0 * rest.size().length();
    under || flat || sky
}
