use super::*;
use crate::geometry::mesh::{Mesh, MeshData, Triangles};
use crate::geometry::{Cuboid, Plane, Quad, Shape, Sphere, Triangle};
use crate::math::wide::{Column, each, first};
use crate::math::{Bounds, RayList, random::Sequence, simd};
use glam::{DAffine3, DQuat, DVec3};
use std::sync::Arc;

fn random_transform(random: &mut Sequence) -> DAffine3 {
    let scale =
        if random.draw() < 0.5 { DVec3::splat(0.6) } else { random.point().map(|v| v * 0.3 + 0.4 * v.signum()) };
    DAffine3::from_scale_rotation_translation(
        scale,
        DQuat::from_scaled_axis(random.point() * 3.0),
        random.point() * 2.0,
    )
}

fn random_shape(random: &mut Sequence) -> Shape {
    match (random.draw() * 6.0) as u32 {
        4 => Cuboid(Bounds::around(random.point(), random.point().abs() * 0.4)).into(),
        5 => {
            let [a, b, c] = std::array::from_fn(|_| random.point());
            Quad::new([a, b, c, a + c - b]).into()
        }
        3 => {
            let data = MeshData {
                positions: (0..30).map(|_| random.point().as_vec3()).collect(),
                triangles: (0..28).map(|i| [i, i + 1, i + 2]).collect(),
                ..Default::default()
            };
            Mesh::new(Triangles::new(data).into(), Some(false), vec![]).into()
        }
        0 => Sphere { center: random.point(), radius: random.draw() * 0.4 }.into(),
        1 => Triangle { corners: std::array::from_fn(|_| random.point()) }.into(),
        _ => Quad::new(std::array::from_fn(|_| random.point())).into(),
    }
}

/// Groups in groups, each placed `copies` times.
fn random_scene(seed: u64, levels: u32, copies: u32) -> Group {
    let (mut random, mut group) = (Sequence(seed), Group::default());
    for level in 0..levels {
        let inner = Arc::new(std::mem::take(&mut group));
        for _ in 0..if level == 0 { 0 } else { copies } {
            group.push(Object::new(Body::Group(inner.clone()), None).transformed(&random_transform(&mut random)));
        }
        for _ in 0..5 {
            let object = Object::new(Body::Shape(random_shape(&mut random)), None);
            group.push(object.transformed(&random_transform(&mut random)));
        }
    }
    group.push(Object::new(Body::Shape(Plane { point: DVec3::Y * -2.0, normal: DVec3::Y }.into()), None));
    group
}

#[test]
fn the_trees_agree_with_brute_force() {
    // The last scene is too large to be dissolved, so it is instanced.
    for (seed, levels, copies, rays) in [(1, 1, 0, 500), (2, 3, 4, 500), (3, 30, 1, 500), (4, 6, 8, 40)] {
        let plain = World {
            root: random_scene(seed, levels, copies),
            ..World::new(Group::default(), vec![], Background::Plain(glam::Vec3A::ZERO))
        };
        let fast = World::new(random_scene(seed, levels, copies), vec![], Background::Plain(glam::Vec3A::ZERO));
        let (mut random, mut all) = (Sequence(seed + 100), Vec::new());
        for _ in 0..rays {
            let origin = random.point() * 4.0;
            let ray = Ray::new(origin, (random.point() - origin).normalize());
            let (want, got) = (plain.trace(&ray, 20.0), fast.trace(&ray, 20.0));
            assert_eq!(want.as_ref().map(|s| s.order), got.as_ref().map(|s| s.order));
            assert_eq!(fast.is_blocked(&ray, 20.0), want.is_some());
            all.push(ray);
            if let (Some(want), Some(got)) = (want, got) {
                assert!((want.distance - got.distance).abs() < 1e-9 && want.normal.abs_diff_eq(got.normal, 1e-6));
            }
        }
        // A few rays take other ways than many.
        [&all[..3], &all[..]].into_iter().for_each(|rays| waves_agree_with_single_rays(&fast, rays));
    }
}

fn waves_agree_with_single_rays(world: &World, rays: &[Ray]) {
    let list = RayList::from_iter(rays.iter().copied());
    for (name, level) in simd::levels() {
        let (mut wave, mut fars, mut seen) = (Wave::default(), Column::default(), 0);
        fars.fill(20.0);
        fearless_simd::dispatch!(level, simd => {
            world.hit_wave(simd, &list, &mut fars, &mut wave);
            wave.by_class(simd, rays.len(), |rows, count, are_hits| {
                seen += count;
                let surfaces = are_hits.then(|| wave.surfaces(rows, &list.gather(simd, rows)));
                for (lane, row) in each(first(simd, count)).map(|lane| (lane, rows.of(lane))) {
                    let want = world.trace(&rays[row], 20.0);
                    assert_eq!(want.is_some(), are_hits, "{name}");
                    let Some((want, got)) = want.zip(surfaces.as_ref()) else { continue };
                    assert_eq!((got.distance[lane], wave.with_hit(row, |hit| hit.owner().order)), (want.distance, want.order), "{name}");
                    if each(got.unknown).all(|unknown| unknown != lane) {
                        assert!(want.normal.abs_diff_eq(got.normal.lane(lane), 1e-9), "{name}");
                        assert!((got.error[lane] / want.error - 1.0).abs() < 1e-6, "{name}");
                    }
                }
                Some(())
            });
            fars.fill(20.0);
            world.block_wave(simd, &list, &mut fars, &mut wave);
        });
        assert_eq!(seen, rays.len());
        assert!(
            rays.iter().zip(fars.iter()).all(|(ray, far)| (*far == -20.0) == world.is_blocked(ray, 20.0)),
            "{name}"
        );
    }
}

#[test]
fn a_ray_never_meets_the_surface_that_it_leaves() {
    let mut random = Sequence(7);
    for (radius, away, distance) in [(1.0, 0.0, 5.0), (1e-4, 1e5, 1e-3), (1e8, 0.0, 2e8), (1.0, 0.0, 1e7)] {
        let mut group = Group::default();
        let ball = Object::new(Body::Shape(Sphere { center: DVec3::ZERO, radius }.into()), None);
        let squash = DAffine3::from_translation(DVec3::splat(away)) * DAffine3::from_scale(DVec3::new(1.0, 0.2, 1.0));
        group.push(ball.transformed(&squash));
        let world = World::new(group, vec![], Background::Plain(glam::Vec3A::ZERO));
        for _ in 0..2000 {
            let from = random.point().normalize();
            let surface = world.trace(&Ray::new(from * distance + away, -from), f64::INFINITY).unwrap();
            let direction = random.point().normalize();
            let outwards = direction * direction.dot(surface.normal).signum();
            assert!(!world.is_blocked(&surface.spawn(outwards), f64::INFINITY));
        }
    }
}
