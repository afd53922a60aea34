use super::*;
use crate::tracer::bvh::Packet;
use crate::tracer::lanes::{self, Columns, Double, Lanes, One, Wide, with_wide};
use crate::tracer::math::{Ray, Rgb, random::Sequence};
use crate::tracer::shapes::mesh::{Mesh, MeshData, Triangles};
use crate::tracer::shapes::{Cone, Cuboid, Disk, Lathe, Plane, Prism, Quad, Shape, Sphere, Torus, Triangle};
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

fn random_solid(random: &mut Sequence) -> Shape {
    match (random.draw() * 7.0) as u32 {
        0 => Sphere::new(random.point(), random.draw() * 0.6).into(),
        1 => Cuboid::new(Bounds::around(random.point(), random.point().abs() * 0.6)).into(),
        2 => Cone::new(random.point(), random.point(), [random.draw() * 0.5, random.draw() * 0.2]).into(),
        // A long, thin one is cut among several boxes.
        3 => Cone::new(random.point() * 4.0, random.point() * 4.0, [0.02; 2]).into(),
        4 => Torus::new(random.point(), 0.2 + random.draw(), 0.02 + random.draw().powi(4) * 0.5).into(),
        5 => Lathe::new((0..9).map(|i| glam::DVec2::new(random.draw(), f64::from(i) * 0.1)).collect(), false).into(),
        _ => Prism::new((0..7).map(|_| random.point().truncate()).collect(), 0.5).into(),
    }
}

fn random_body(random: &mut Sequence) -> Body {
    Body::Shape(match (random.draw() * 10.0) as u32 {
        0 => {
            let [a, b, c] = std::array::from_fn(|_| random.point());
            Quad::through([a, b, c, a + c - b])
        }
        1 => {
            let data = MeshData {
                positions: (0..30).map(|_| random.point().as_vec3()).collect(),
                triangles: (0..28).map(|i| [i, i + 1, i + 2]).collect(),
                ..Default::default()
            };
            Mesh::new(Triangles::new(data).into(), Some(false), &[]).into()
        }
        2 => Triangle::new(std::array::from_fn(|_| random.point())).into(),
        3 => Quad::through(std::array::from_fn(|_| random.point())),
        4 => Disk::new(random.point(), random.point(), 0.5).into(),
        5 => {
            let mut solid = Group::default();
            solid.operation = Some(if random.draw() < 0.5 { Operation::Difference } else { Operation::Union });
            (0..6).for_each(|_| solid.push(Object::new(Body::Shape(random_solid(random)), None)));
            return Body::Group(solid.into());
        }
        _ => random_solid(random),
    })
}

/// Groups in groups, each placed `copies` times, and with so many grains of `dust`.
fn random_scene(seed: u64, [levels, copies, dust]: [u32; 3]) -> Group {
    let mut random = Sequence(seed);
    let mut group = Group::default();
    for level in 0..levels {
        let inner = Arc::new(std::mem::take(&mut group));
        for _ in 0..if level == 0 { 0 } else { copies } {
            group.push(Object::new(Body::Group(inner.clone()), None).transformed(&random_transform(&mut random)));
        }
        for _ in 0..dust {
            group.push(Object::new(Body::Shape(Sphere::new(random.point() * 2.0, 0.003).into()), None));
        }
        for _ in 0..9 {
            group.push(Object::new(random_body(&mut random), None).transformed(&random_transform(&mut random)));
        }
    }
    group.push(Object::new(Body::Shape(Plane::new(DVec3::Y * -2.0, DVec3::Y).into()), None));
    group
}

/// The distance and the order of each ray's hit, and whether it is blocked, when they are all traced together.
fn traced_together<L: Wide>(lanes: L, world: &World, rays: &[Ray]) -> Vec<(f64, u32, bool)> {
    let mut columns = Columns::default();
    let mut fars: [Columns<Double<One>>; 2] = Default::default();
    let mut hits = Columns::default();
    let mut filters = Columns::default();
    for (row, ray) in rays.iter().enumerate() {
        columns.set(row, lanes::Ray::new(ray.origin, ray.direction));
        fars.iter_mut().for_each(|fars| fars.set(row, One.double(20.0)));
    }
    let packets: Vec<Packet> = Packet::covering::<L>(rays.len()).collect();
    let mut traversal = Traversal::new(lanes);
    traversal.trace(
        world,
        &columns,
        &[(RayKind::PLAIN, &packets)],
        &mut fars[0],
        Goal::Closest { hits: &mut hits, ceilings: None },
    );
    traversal.trace(world, &columns, &[(RayKind::PLAIN, &packets)], &mut fars[1], Goal::Any { filters: &mut filters });
    let result =
        |row: usize| (hits.get(row).t.get(), Rank::order(hits.get(row).rank).get(), fars[1].get(row).get() < 0.0);
    (0..rays.len()).map(result).collect()
}

#[test]
fn the_trees_agree_with_brute_force_and_no_ray_depends_on_its_neighbours() {
    // The last scene is too large to be dissolved, so it has instances within instances.
    for (seed, size, count) in [(1, [1, 0, 0], 500), (2, [3, 4, 0], 500), (3, [30, 1, 0], 500), (4, [3, 4, 4100], 200)]
    {
        let black = Background::Plain(Rgb::ZERO);
        let plain = World::without_trees(random_scene(seed, size), &[], black.clone()).unwrap();
        let fast = World::new(random_scene(seed, size), &[], black).unwrap();
        let is_nested = |own: &usize| {
            fast.parts.assemblies[*own].intersected.is_empty()
                && fast.parts.instances_in(*own).count() >= size[1] as usize
        };
        assert!(seed < 4 || (0..fast.parts.assemblies.len()).filter(is_nested).count() > 1);
        let mut random = Sequence(seed + 100);
        for spread in [4.0, 0.02] {
            let middle = random.point() * 2.0;
            let ray = |_| {
                let origin = middle + random.point() * spread;
                Ray::new(origin, (random.point() * spread.min(1.0) * 9.0 - origin).normalize())
            };
            let rays: Vec<Ray> = (0..count).map(ray).collect();
            let wanted = with_wide!(lanes => traced_together(lanes, &plain, &rays));
            assert_eq!(with_wide!(lanes => traced_together(lanes, &fast, &rays)), wanted);
            for (ray, (distance, _, is_blocked)) in rays.iter().zip(wanted) {
                assert_eq!(is_blocked, distance.is_finite());
                assert_eq!(fast.trace(ray, 20.0).map_or(f64::INFINITY, |surface| surface.distance), distance);
            }
        }
    }
}

#[test]
fn a_shape_in_nested_instances_stands_where_its_transforms_put_it() {
    let mut random = Sequence(5);
    let mut group = Group::default();
    group.push(Object::new(Body::Shape(Sphere::new(DVec3::ZERO, 1e-3).into()), None));
    // The order and the transform of one of its placements.
    let mut order = 0;
    let mut whole = DAffine3::IDENTITY;
    for _ in 0..4 {
        let inner = Arc::new(std::mem::take(&mut group));
        let transforms: Vec<DAffine3> = (0..130).map(|_| random_transform(&mut random)).collect();
        transforms
            .iter()
            .for_each(|transform| group.push(Object::new(Body::Group(inner.clone()), None).transformed(transform)));
        order += 77 * inner.count() as u32;
        whole = transforms[77] * whole;
    }
    let world = World::new(group, &[], Background::Plain(Rgb::ZERO)).unwrap();
    assert!(world.parts.assemblies.len() > 2);
    for _ in 0..20 {
        let way = random.point().normalize();
        let normal = (whole.matrix3.inverse().transpose() * way).normalize();
        let surface = world.trace(&Ray::new(whole.transform_point3(way * 1e-3) + normal * 1e-7, -normal), 1.0).unwrap();
        assert_eq!(surface.owner, order);
        assert!((surface.distance - 1e-7).abs() < 1e-12 && surface.normal.abs_diff_eq(normal, 1e-6));
    }
}

#[test]
fn a_ray_never_meets_the_surface_that_it_leaves() {
    let mut random = Sequence(7);
    for (radius, away, distance) in [(1.0, 0.0, 5.0), (1e-4, 1e5, 1e-3), (1e8, 0.0, 2e8), (1.0, 0.0, 1e7)] {
        let up = DVec3::Y * radius;
        for shape in [Sphere::new(DVec3::ZERO, radius).into(), Cone::new(-up, up, [radius, radius / 3.0]).into()] {
            let mut group = Group::default();
            let squash =
                DAffine3::from_translation(DVec3::splat(away)) * DAffine3::from_scale(DVec3::new(1.0, 0.2, 1.0));
            group.push(Object::new(Body::Shape(shape), None).transformed(&squash));
            let world = World::new(group, &[], Background::Plain(Rgb::ZERO)).unwrap();
            for _ in 0..2000 {
                let from = random.point().normalize();
                let surface = world.trace(&Ray::new(from * distance + away, -from), f64::INFINITY).unwrap();
                let direction = random.point().normalize();
                let outwards = direction * direction.dot(surface.normal).signum();
                assert!(!world.is_blocked(&surface.spawn(outwards), f64::INFINITY));
            }
        }
    }
}

#[test]
fn a_solid_in_a_shared_group_is_not_copied_for_each_placement_as_an_operand() {
    let union_of = |objects: &mut dyn Iterator<Item = Object>| {
        let mut union = Group::default();
        union.operation = Some(Operation::Union);
        objects.for_each(|object| union.push(object));
        Object::new(Body::Group(union.into()), None)
    };
    let alone = |object: Object| {
        let mut group = Group::default();
        group.push(object);
        group
    };
    let mut random = Sequence(1);
    let ball = |_| Object::new(Body::Shape(Sphere::new(random.point(), 0.1).into()), None);
    let part = Arc::new(alone(union_of(&mut (0..300).map(ball))));
    let whole = union_of(&mut (0..300).map(|_| Object::new(Body::Group(part.clone()), None)));
    assert!(World::new(alone(whole), &[], Background::Plain(Rgb::ZERO)).unwrap().parts.primitives.len() < 1000);
}

#[test]
fn a_ray_within_a_chain_of_balls_comes_out_at_its_far_end() {
    let mut chain = Group::default();
    chain.operation = Some(Operation::Union);
    (0..200)
        .for_each(|x| chain.push(Object::new(Body::Shape(Sphere::new(DVec3::X * f64::from(x), 0.75).into()), None)));
    let mut group = Group::default();
    group.push(Object::new(Body::Group(chain.into()), None));
    let world = World::new(group, &[], Background::Plain(Rgb::ZERO)).unwrap();
    for (start, way, distance) in [(-5.0, 1.0, 4.25), (0.0, 1.0, 199.75), (100.0, -1.0, 100.75), (205.0, -1.0, 5.25)] {
        let surface = world.trace(&Ray::new(DVec3::X * start, DVec3::X * way), f64::INFINITY).unwrap();
        assert!((surface.distance - distance).abs() < 1e-9, "{start}");
    }
}
