use super::Op::*;
use super::*;
use crate::math::{random::Sequence, simd};

const OPS: [Op; 35] = [
    Neg, Abs, Sign, Floor, Ceil, Round, Fract, Square, Sqrt, Exp, Log, Sin, Cos, Tan, Asin, Acos, Atan, Add, Sub, Mul,
    Div, Mod, Pow, Min, Max, Atan2, Less, AtMost, Equal, Select, Hash, Length, SmoothMin, Noise, Voronoi,
];

/// One operation on the three inputs, kept to the operands that the language can give it.
fn tape_of(op: Op) -> Tape {
    let [x, y, z] = [0, 1, 2].map(Term::input);
    let term = match op {
        Select => x.binary(Less, 0.3).select(y, z),
        SmoothMin => Term::apply(op, x, y, z.unary(Abs)),
        Hash | Length | Noise | Voronoi => Term::apply(op, x, y, z),
        _ => x.binary(op, y),
    };
    Tape::new(3, &[term]).unwrap()
}

fn at(tape: &Tape, point: glam::DVec3) -> f64 {
    tape.run(&point.to_array(), &mut vec![])
}

#[test]
fn every_instruction_set_gives_what_plain_numbers_do() {
    let mut random = Sequence(1);
    for op in OPS {
        for (scale, shift) in
            [(1.0, 0.0), (1.0, 1.0), (30.0, 0.0), (300.0, 300.0), (1e-9, 1e-9), (1e5, 0.0), (1e9, 0.0), (0.0, 0.0)]
        {
            let (tape, points) = (tape_of(op), [0; LANES].map(|_| random.point() * scale + shift));
            for (name, level) in simd::levels() {
                let got = tape.run_lanes(level, &[0, 1, 2].map(|axis| Lanes(points.map(|p| p[axis]))), &mut vec![]);
                for (got, want) in got.0.into_iter().zip(points.map(|point| at(&tape, point))) {
                    let is_same = got == want
                        || got.is_nan() && want.is_nan()
                        || (got - want).abs() <= 1e-12 * want.abs() + 1e-15;
                    assert!(is_same, "{op:?} with {name}: {got} is not {want}");
                }
            }
        }
    }
}

#[test]
fn intervals_hold_every_value_and_slope_and_slopes_match_differences() {
    let mut random = Sequence(2);
    for op in OPS {
        let tape = tape_of(op);
        for turn in 0..300 {
            let (center, half) = (random.point() * 3.0, random.point().abs() * [0.01, 0.25, 4.0][turn % 3]);
            let region = [0, 1, 2].map(|i| Interval::new(center[i] - half[i], center[i] + half[i]));
            let mut slots = vec![];
            let bound = tape.run(&Jet::point(region), &mut slots);
            let point = center + half * random.point();
            let jet = tape.run(&Jet::point(point.to_array()), &mut vec![]);
            if !jet.value.is_finite() {
                continue;
            }
            let holds = |range: Interval, value: f64| Interval::new(range.low - 1e-9, range.high + 1e-9).holds(value);
            assert!(holds(bound.value, jet.value), "{op:?} {region:?}");
            for axis in 0..3 {
                let step = glam::DVec3::AXES[axis] * 1e-7;
                let difference = (at(&tape, point + step) - at(&tape, point - step)) / 2e-7;
                assert!(holds(bound.slope[axis], jet.slope[axis]), "{op:?} {region:?}");
                assert!(
                    op == Hash || (difference - jet.slope[axis]).abs() < 1e-4 * (1.0 + difference.abs()),
                    "{op:?} {point}"
                );
            }
            if let Some(pruned) = tape.pruned(|slot| slots[slot].value) {
                assert!(pruned.size() < tape.size() && at(&pruned, point) == jet.value, "{op:?}");
            }
        }
    }
}

#[test]
fn what_is_computed_twice_stands_once() {
    let part = || (Term::input(0) * 1.0 + Term::input(1) * 0.0 + 2.0).unary(Sin);
    assert_eq!(Tape::new(2, &[part() + part()]).unwrap().size(), 3);
}
