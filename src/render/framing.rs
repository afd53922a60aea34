//! What a camera should show when the scene does not say.

use crate::math::Bounds;
use crate::world::{Object, World};
use glam::DVec3;

/// A floor is at least this many times as wide as what stands on it.
const HUGE: f64 = 4.0;
/// The most floors and walls that are looked for.
const BACKDROPS: usize = 6;

/// The box round the scene without its endless shapes, huge floors and walls.
pub fn subject(world: &World) -> Bounds {
    let width = |bounds: &Bounds| bounds.size().length();
    let (mut largest, mut rest) = (Vec::<Bounds>::new(), Bounds::EMPTY);
    for bounds in world.root.objects().iter().map(Object::bounds).filter(Bounds::is_finite) {
        largest.insert(largest.partition_point(|other| width(other) >= width(&bounds)), bounds);
        if largest.len() > BACKDROPS {
            rest = largest.pop().map_or(rest, |smallest| rest.union(smallest));
        }
    }
    while let Some(next) = largest.pop() {
        if rest.is_empty() || width(&next) < HUGE * width(&rest) || !is_backdrop(next, rest) {
            rest = rest.union(next);
        }
    }
    if rest.is_finite() && width(&rest) > 0.0 { rest } else { Bounds::around(DVec3::ZERO, DVec3::ONE) }
}

/// Whether something much larger than `rest` is a floor under it, a wall beside it, or a sky round it.
fn is_backdrop(large: Bounds, rest: Bounds) -> bool {
    let (size, center) = (large.size(), rest.center());
    let spans = (0..3).filter(|&axis| large.min[axis] < rest.min[axis] && rest.max[axis] < large.max[axis]).count();
    let under = large.max.y <= center.y && spans >= 2;
    let flat =
        size.min_element() < size.max_element() / 20.0 && size.cmpgt(rest.size() * 2.0).bitmask().count_ones() >= 2;
    let sky = spans == 3 && size.min_element() > 20.0 * rest.size().length();
    under || flat || sky
}
