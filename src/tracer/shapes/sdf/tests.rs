use super::*;
use crate::tracer::math::random::Sequence;
use crate::tracer::tape::{Op, Tape, Term};

fn point() -> [Term; 3] {
    [0, 1, 2].map(Term::input)
}

fn ball(center: DVec3, radius: f64) -> Term {
    Term::length(&[0, 1, 2].map(|axis| Term::input(axis) - center[axis])) - radius
}

fn noise(frequency: f64) -> Term {
    let [x, y, z] = point().map(|x| x * frequency + 0.37);
    Term::apply(Op::Noise, x, y, z)
}

fn solid(function: Term, cut: Option<Bounds>) -> Sdf {
    Sdf::new(Compiled::new(Tape::new(3, &[function]).unwrap()), cut)
}

/// One function of each kind that the march treats in a way of its own.
fn kinds() -> Vec<(&'static str, Term)> {
    let [x, y, z] = point();
    let mut random = Sequence(1);
    let sines = point().map(|x| (x * 7.0).unary(Op::Sin));
    let cosines = [&y, &z, &x].map(|x| (x * 7.0).unary(Op::Cos));
    let blend = |all, _| Term::apply(Op::SmoothMin, all, ball(random.point(), 0.2), 0.1.into());
    let hill = ((&x * &x + &z * &z) * -30.0).unary(Op::Exp);
    let tile = |x: &Term| (x * 4.0).unary(Op::Floor);
    vec![
        ("gyroid", (Term::dot(&sines, &cosines).unary(Op::Abs) - 0.3).max(ball(DVec3::ZERO, 1.0))),
        ("pebble", ball(DVec3::ZERO, 1.0) + noise(2.0) * 0.3),
        ("blend", (0..40).fold(ball(DVec3::ZERO, 0.3), blend)),
        ("endless hills", &y - noise(1.0) * 0.5 - noise(4.0) * 0.1),
        ("one rough hill on a plain", (&y - hill * (noise(12.0) + 1.0)).max(ball(DVec3::ZERO, 3.0))),
        ("a few spikes on a plain", (&y - (noise(2.0) - 0.4).max(Term::ZERO) * 4.0).max(ball(DVec3::ZERO, 5.0))),
        (
            "a pebble on a huge sheet",
            (y.clone().unary(Op::Abs) - 0.05)
                .max(ball(DVec3::ZERO, 1e3))
                .min(ball(DVec3::ZERO, 0.5) + noise(6.0) * 0.1),
        ),
        ("balls on the ground", (&y + 0.5).min(ball(DVec3::ZERO, 0.5)).min(ball(DVec3::splat(0.6), 0.1))),
        ("lattice", Term::length(&point().map(|x| x.binary(Op::Mod, 0.5) - 0.25)) - 0.1),
        ("no number outside", Term::from(0.3) - ball(DVec3::ZERO, 1.0).unary(Op::Neg).unary(Op::Sqrt)),
        ("towers", (&y - Term::apply(Op::Hash, tile(&x), tile(&z), Term::ZERO)).max(ball(DVec3::ZERO, 1.0))),
    ]
}

fn queries(random: &mut Sequence) -> [Query; LANES] {
    [(); LANES].map(|_| {
        let origin = random.point() * 2.0;
        Query { ray: Ray::new(origin, (random.point() * 0.6 - origin).normalize()), near: 0.0, far: 4.0 }
    })
}

fn cross(sdf: &Sdf, query: Query, is_exact: bool) -> Option<(f64, u32)> {
    let mut found = [None];
    sdf.cross_all(&[query], is_exact, &mut found);
    found[0]
}

#[test]
fn crossings_agree_with_tiny_steps() {
    const STEP: f64 = 1e-3;
    let mut random = Sequence(2);
    let slots = &mut Vec::new();
    for (name, function) in kinds() {
        let sdf = solid(function, None);
        let mut is_inside = |point: DVec3| sdf.function.tape.run(&point.to_array(), slots) < 0.0;
        let mut missed = 0;
        for query in (0..12).flat_map(|_| queries(&mut random)) {
            let side = is_inside(query.ray.origin);
            let got = cross(&sdf, query, true).map(|(t, _)| t);
            if let Some(t) = got {
                assert_ne!(is_inside(query.ray.at(t - 1e-6)), is_inside(query.ray.at(t + 1e-6)), "{name} {query:?}");
            }
            let before = (1..).map(|step| f64::from(step) * STEP).take_while(|t| *t < got.unwrap_or(query.far) - 1e-6);
            missed += usize::from(before.into_iter().any(|t| is_inside(query.ray.at(t)) != side));
        }
        // The corner of a tower is a jump, which may lie between two samples.
        assert!(missed <= if name == "towers" { 4 } else { 0 }, "{name}: {missed} rays passed through");
    }
}

#[test]
fn a_thin_plate_that_lies_between_two_jumps_stops_every_ray() {
    let [x, ..] = point();
    let is_in_plate = x.clone().unary(Op::Abs).binary(Op::Less, 0.005);
    let by_choice = Term::apply(Op::Select, is_in_plate, ball(DVec3::ZERO, 1.0), ball(DVec3::Y * 0.9, 0.1));
    let by_wrap = ((&x + 0.005).binary(Op::Mod, 5.0) - 0.01).max(ball(DVec3::ZERO, 1.0));
    let mut random = Sequence(6);
    for sdf in [by_choice, by_wrap].map(|function| solid(function, None)) {
        for _ in 0..500 {
            let origin = random.point() - DVec3::X * 3.0;
            let ray = Ray::new(origin, (random.point() * 0.5).with_x(0.0) - origin);
            let (t, _) = cross(&sdf, Query { ray, near: 0.0, far: f64::INFINITY }, true).expect("a ray passed through");
            assert!((ray.at(t).x + 0.005).abs() < 1e-6);
        }
    }
}

#[test]
fn only_a_symmetric_shape_repeats_without_seams() {
    let repeated = |shift: f64| Term::length(&point().map(|x| x.binary(Op::Mod, 0.5) - shift)) - 0.1;
    assert!(solid(repeated(0.25), None).field.is_seamless);
    assert!(!solid(repeated(0.2), None).field.is_seamless);
    // No probe lands on this part.
    assert!(!solid(repeated(0.2).max(ball(DVec3::splat(50.0), 1.0)), None).field.is_seamless);
}

#[test]
fn a_ray_finds_the_same_alone_in_any_batch_and_up_to_any_distance() {
    let mut random = Sequence(3);
    for (name, function) in kinds() {
        let batches: Vec<_> = (0..20).map(|_| queries(&mut random)).collect();
        let mut together = vec![[None; LANES]; batches.len()];
        let sdf = solid(function.clone(), None);
        batches.iter().zip(&mut together).for_each(|(batch, found)| sdf.cross_all(batch, true, found));
        // The cells are worked out anew, and in another order.
        drop(sdf);
        let sdf = solid(function, None);
        for (query, want) in batches.as_flattened().iter().zip(together.as_flattened()).rev() {
            assert_eq!(cross(&sdf, *query, true), *want, "{name}");
            assert_eq!(cross(&sdf, *query, false).is_some(), want.is_some(), "{name}");
            let Some((t, _)) = *want else { continue };
            assert_eq!(cross(&sdf, Query { far: t.next_up(), ..*query }, true), *want, "{name}");
            assert_eq!(cross(&sdf, Query { far: t, ..*query }, false), None, "{name}");
        }
    }
}

#[test]
fn a_small_part_of_a_large_solid_is_met() {
    let pea = DVec3::new(3.0, 0.15, -2.0);
    let sdf = solid(Term::input(1).min(ball(pea, 0.15)), Some(Bounds::around(DVec3::ZERO, DVec3::splat(50.0))));
    let mut random = Sequence(4);
    for _ in 0..2000 {
        let origin = random.point() * 5.0 + DVec3::Y * 6.0;
        let ray = Ray::new(origin, pea + random.point() * 0.07 - origin);
        let (t, _) = cross(&sdf, Query { ray, near: 0.0, far: f64::INFINITY }, true).unwrap();
        assert!((ray.at(t).distance(pea) - 0.15).abs() < 1e-6, "{ray:?}");
    }
}

#[test]
fn a_ball_has_its_normals_and_errors_at_any_scale() {
    let mut random = Sequence(5);
    for (radius, away) in [(1.0, 0.0), (1e-6, 0.0), (1e6, 0.0), (1.0, 1e4)] {
        let center = DVec3::splat(away);
        let sdf = solid(ball(center, radius), None);
        let points = [(); 13].map(|_| {
            let ray = Ray::new(center + random.point() * radius * 0.5, random.point());
            let (t, part) = cross(&sdf, Query { ray, near: 0.0, far: f64::INFINITY }, true).unwrap();
            (ray.at(t), part)
        });
        let mut found = [(DVec3::ZERO, 0.0); 13];
        sdf.normals(&points, &mut found);
        for ((point, _), (normal, error)) in points.into_iter().zip(found) {
            assert!(normal.distance((point - center) / radius) < 1e-4, "{radius} {away}");
            assert!((point.distance(center) - radius).abs() < error && error < 1e-5 * radius, "{radius} {away}");
        }
    }
}

#[test]
fn only_equal_functions_with_equal_cuts_share_their_cells() {
    let of_radius = |radius: f64, cut| solid(ball(DVec3::X, radius), cut);
    let first = of_radius(0.7, None);
    assert!(Arc::ptr_eq(&first.field, &of_radius(0.7, None).field));
    assert!(!Arc::ptr_eq(&first.field, &of_radius(0.8, None).field));
    assert!(!Arc::ptr_eq(&first.field, &of_radius(0.7, Some(Bounds::around(DVec3::X, DVec3::ONE))).field));
}

#[test]
fn the_ground_ends_at_its_height() {
    for height in [-40.0, 0.001, 3e5] {
        let top = solid(Term::input(1) - height, None).bounds().max.y;
        assert!(top > height && top < height + 0.03 * f64::abs(height), "{top}");
    }
}
