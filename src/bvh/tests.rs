use super::*;
use crate::math::{Bounds, Ray, random::Sequence, simd};

fn entry(bounds: &Bounds, ray: &Ray) -> Option<f64> {
    let (a, b) = ((bounds.min - ray.origin) / ray.direction, (bounds.max - ray.origin) / ray.direction);
    let enter = a.min(b).max_element().max(0.0);
    (enter <= a.max(b).min_element()).then_some(enter)
}

fn agrees_with_brute_force(boxes: &[Bounds], rays: &[Ray]) {
    let mut tree = Bvh::build(boxes.len(), |i| boxes[i]);
    let wanted: Vec<_> =
        rays.iter().map(|ray| boxes.iter().filter_map(|b| entry(b, ray)).fold(f64::INFINITY, f64::min)).collect();
    for (name, level) in simd::levels() {
        let mut fars = crate::math::wide::Column::default();
        fars.fill(f64::INFINITY);
        tree.level = level;
        tree.stream(&rays.iter().copied().collect(), &mut fars, &mut |pairs, fars| {
            for (&ray, &item) in pairs.rays().iter().zip(pairs.items()) {
                fars[ray as usize] =
                    fars[ray as usize].min(entry(&boxes[item as usize], &rays[ray as usize]).unwrap_or(f64::INFINITY));
            }
        });
        assert_eq!(fars[..rays.len()], wanted, "{name}");
    }
    for (ray, want) in rays.iter().zip(wanted) {
        for (name, level) in simd::levels() {
            tree.level = level;
            let mut got = f64::INFINITY;
            tree.nearest(ray, 0.0, got, |i, far| {
                got = entry(&boxes[i], ray).map_or(far, |t| t.min(far));
                got
            });
            assert_eq!(got, want, "{name}");
            assert_eq!(tree.any(ray, 0.0, f64::INFINITY, |i| entry(&boxes[i], ray).is_some()), want.is_finite());
        }
    }
}

#[test]
fn random_boxes_at_any_scale_and_place() {
    let mut random = Sequence(1);
    for (count, scale, away) in [(0, 1.0, 0.0), (1, 1.0, 0.0), (9, 1e-4, 0.0), (500, 1.0, 1e5), (70_000, 1e5, 0.0)] {
        let boxes: Vec<_> = (0..count)
            .map(|_| Bounds::around(random.point() * scale + away, random.point().abs().powf(4.0) * 0.1 * scale))
            .collect();
        let rays: Vec<_> = (0..200)
            .map(|i| {
                let origin = random.point() * scale * if i % 2 == 0 { 1.0 } else { 1e4 } + away;
                // Rays through corners are the ones that rounding would lose.
                let target = boxes.get(i).map_or(random.point() * scale + away, |b: &Bounds| b.max);
                Ray::new(origin, (target - origin).normalize())
            })
            .collect();
        agrees_with_brute_force(&boxes, &rays);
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
