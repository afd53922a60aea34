use super::*;
use crate::tracer::lanes::{self, Columns, Double, One, Wide, with_wide};
use crate::tracer::math::{Ray, random::Sequence};

fn entry(bounds: &Bounds, ray: &Ray) -> f64 {
    let low = (bounds.min - ray.origin) / ray.direction;
    let high = (bounds.max - ray.origin) / ray.direction;
    let enter = low.min(high).max_element().max(0.0);
    if enter <= low.max(high).min_element() { enter } else { f64::INFINITY }
}

/// The nearest box on each ray, as a wave finds it and as its batches do.
fn nearest<L: Wide>(lanes: L, tree: &Bvh, boxes: &[Bounds], rays: &[Ray]) -> [Vec<f64>; 2] {
    let mut columns = Columns::default();
    let mut fars = Columns::<Double<One>>::default();
    for (row, ray) in rays.iter().enumerate() {
        columns.set(row, lanes::Ray::new(ray.origin, ray.direction));
        fars.set(row, f64::INFINITY.into());
    }
    let packets: Vec<Packet> = Packet::covering::<L>(rays.len()).collect();
    tree.walk_wave(lanes, &columns, &packets, &mut fars, &mut Walk::default(), &mut |visit, fars| {
        let mut test =
            |row: usize, item: u32| fars.set(row, fars.get(row).min(entry(&boxes[item as usize], &rays[row])));
        match visit {
            Visit::Packets { item, packets } => {
                packets.iter().flat_map(|packet| packet.rows()).for_each(|row| test(row, item))
            }
            Visit::Pairs { rows, items, count } => (0..count).for_each(|pair| test(rows[pair] as usize, items[pair])),
        }
    });

    let mut by_batch = vec![f64::INFINITY; rays.len().next_multiple_of(L::WIDTH)];
    for packet in &packets {
        let row = usize::from(packet.row);
        let range = [lanes.double(0.0), lanes.double(f64::INFINITY)];
        tree.walk_batch(
            &columns.load(lanes, row),
            range,
            (lanes.mask_of(packet.lanes.into()), true),
            |item, active| {
                for row in active.each().map(|lane| row + lane) {
                    by_batch[row] = by_batch[row].min(entry(&boxes[item as usize], &rays[row]));
                }
                lanes.load_doubles(&by_batch[row..])
            },
        );
    }
    by_batch.truncate(rays.len());
    [(0..rays.len()).map(|row| fars.get(row).get()).collect(), by_batch]
}

fn agrees_with_brute_force(boxes: &[Bounds], rays: &[Ray]) {
    let tree = Bvh::build(boxes.len(), |item| boxes[item]);
    let wanted: Vec<f64> =
        rays.iter().map(|ray| boxes.iter().map(|own| entry(own, ray)).fold(f64::INFINITY, f64::min)).collect();
    assert_eq!(with_wide!(lanes => nearest(lanes, &tree, boxes, rays)), [wanted.clone(), wanted.clone()]);
    for (ray, want) in rays.iter().zip(wanted).filter(|(ray, _)| ray.direction.element_product() != 0.0) {
        let mut got = f64::INFINITY;
        tree.each_along(ray, |item| got = got.min(entry(&boxes[item], ray)));
        assert_eq!(got, want);
    }
}

#[test]
fn random_boxes_at_any_scale_and_place() {
    let mut random = Sequence(1);
    for (count, scale, away) in [(0, 1.0, 0.0), (1, 1.0, 0.0), (9, 1e-4, 0.0), (500, 1.0, 1e5), (70_000, 1e5, 0.0)] {
        let boxes: Vec<_> = (0..count)
            .map(|_| Bounds::around(random.point() * scale + away, random.point().abs().powf(4.0) * 0.1 * scale))
            .collect();
        // Rays from one far point stay together, and rays from all over go apart.
        for is_scattered in [false, true] {
            let ray = |index: usize| {
                let origin = if is_scattered {
                    random.point() * if index.is_multiple_of(2) { 1.0 } else { 1e4 }
                } else {
                    DVec3::splat(9.0)
                };
                let origin = origin * scale + away;
                // Rays through corners are the ones that rounding would lose.
                let target = boxes.get(index).map_or(random.point() * scale + away, |own: &Bounds| own.max);
                Ray::new(origin, (target - origin).normalize())
            };
            agrees_with_brute_force(&boxes, &(0..203).map(ray).collect::<Vec<_>>());
        }
    }
}

#[test]
fn equal_and_ever_growing_boxes_keep_the_tree_shallow() {
    let equal = vec![Bounds::around(DVec3::ONE, DVec3::ONE); 3000];
    let growing: Vec<_> = (0..3000).map(|i| Bounds::around(DVec3::X * 1.012f64.powi(i), DVec3::splat(0.001))).collect();
    let rays = [Ray::new(DVec3::new(-5.0, 0.0001, 0.0001), DVec3::X), Ray::new(DVec3::splat(9.0), DVec3::NEG_ONE)];
    agrees_with_brute_force(&equal, &rays);
    agrees_with_brute_force(&growing, &rays);
}
