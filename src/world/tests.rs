use super::*;
use crate::geometry::mesh::{Mesh, MeshData, Triangles};
use crate::geometry::{Plane, Quad, Shape, Sphere, Triangle};
use crate::math::random::Sequence;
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
    match (random.draw() * 4.0) as u32 {
        3 => {
            let data = MeshData {
                positions: (0..30).map(|_| random.point().as_vec3()).collect(),
                triangles: (0..28).map(|i| [i, i + 1, i + 2]).collect(),
                ..Default::default()
            };
            Mesh::new(Triangles::new(data).into(), None, vec![]).into()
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
        let (mut random, mut wave, mut orders) = (Sequence(seed + 100), Wave::default(), Vec::new());
        for _ in 0..rays {
            let origin = random.point() * 4.0;
            let ray = Ray::new(origin, (random.point() - origin).normalize());
            let (want, got) = (plain.trace(&ray, 20.0), fast.trace(&ray, 20.0));
            assert_eq!(want.as_ref().map(|s| s.order), got.as_ref().map(|s| s.order));
            assert_eq!(fast.is_blocked(&ray, 20.0), want.is_some());
            orders.push(want.as_ref().map(|s| s.order));
            wave.rays.push(ray);
            if wave.rays.len() == 40 {
                wave.fars = vec![20.0; 40];
                fast.hit_wave(&mut wave);
                assert!(
                    (0..40)
                        .map(|at| (wave.class(at) != MISS).then(|| wave.facet(at, |surface| surface.order)))
                        .eq(orders.iter().copied())
                );
                wave.fars = vec![20.0; 40];
                fast.block_wave(&mut wave);
                assert!(wave.fars.iter().map(|far| *far < 0.0).eq(orders.drain(..).map(|order| order.is_some())));
                wave.clear();
            }
            if let (Some(want), Some(got)) = (want, got) {
                assert!((want.distance - got.distance).abs() < 1e-9 && want.normal.abs_diff_eq(got.normal, 1e-6));
            }
        }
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
