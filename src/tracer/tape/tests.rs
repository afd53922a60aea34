use super::Op::*;
use super::*;
use crate::tracer::math::{random::Sequence, simd};
use fearless_simd::{Level, dispatch};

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

/// The first output at each point.
fn in_lanes(program: &Program, level: Level, points: &[glam::DVec3; LANES]) -> Lanes {
    let mut registers = Registers::default();
    for (axis, input) in registers.first(3).iter_mut().enumerate() {
        (0..LANES).for_each(|lane| input[lane] = points[lane][axis]);
    }
    program.run(level, &mut registers, first_lanes(LANES));
    let mut values = Lanes::default();
    dispatch!(level, simd => (0..2).for_each(|half| values.store(half, program.output(simd, &registers, 0, half))));
    values
}

#[test]
fn every_instruction_set_gives_what_plain_numbers_do() {
    let mut random = Sequence(1);
    for op in OPS {
        for (scale, shift) in
            [(1.0, 0.0), (1.0, 1.0), (30.0, 0.0), (300.0, 300.0), (1e-9, 1e-9), (1e5, 0.0), (1e9, 0.0), (0.0, 0.0)]
        {
            let tape = tape_of(op);
            let points = [0; LANES].map(|_| random.point() * scale + shift);
            for program in [Program::new(&tape), Program::loose(&tape)] {
                for (name, level) in simd::levels() {
                    let got = in_lanes(&program, level, &points);
                    for (&got, want) in got.as_slice().iter().zip(points.map(|point| at(&tape, point))) {
                        let is_same = got == want
                            || got.is_nan() && want.is_nan()
                            || (got - want).abs() <= 1e-12 * want.abs() + 1e-15;
                        assert!(is_same, "{op:?} with {name}: {got} is not {want}");
                    }
                }
            }
        }
    }
}

#[test]
fn a_program_of_random_arithmetic_gives_the_bits_of_its_tape() {
    let mut random = Sequence(4);
    for _ in 0..300 {
        let mut terms: Vec<Term> = (0..3).map(Term::input).collect();
        for _ in 0..40 {
            let mut pick = |count: usize| (random.draw() * count as f64) as usize;
            let recent = terms[terms.len() - 1 - pick(3)].clone();
            let other = [terms[pick(terms.len())].clone(), [0.1, -1.0, 4.0, 3.0][pick(4)].into()][pick(2)].clone();
            let [a, b] = if pick(2) == 0 { [recent, other] } else { [other, recent] };
            terms.push(match [Add, Sub, Mul, Div, Neg, Abs][pick(6)] {
                op @ (Neg | Abs) => a.unary(op),
                op => a.binary(op, b),
            });
        }
        let tape = Tape::new(3, &terms[terms.len() - 1..]).unwrap();
        let points = [0; LANES].map(|_| random.point());
        let got = in_lanes(&Program::new(&tape), simd::level(), &points);
        for (got, want) in got.as_slice().iter().zip(points.map(|point| at(&tape, point))) {
            assert!(got.to_bits() == want.to_bits() || got.is_nan() && want.is_nan(), "{got} is not {want}");
        }
    }
}

#[test]
fn voronoi_in_lanes_finds_sites_two_cells_away() {
    let tape = tape_of(Voronoi);
    let program = Program::new(&tape);
    let mut random = Sequence(5);
    let far_from_all = std::iter::repeat_with(|| random.point() * 50.0).filter(|point| at(&tape, *point) > 1.0);
    for point in far_from_all.take(200) {
        assert!((in_lanes(&program, simd::level(), &[point; LANES])[0] - at(&tape, point)).abs() < 1e-12);
    }
}

#[test]
fn evaluating_needs_no_unread_input_and_zeroes_a_point_that_is_not_finite() {
    let x = Term::input(1);
    let function = Compiled::new(Tape::new(2, &[&x + 1.0, Term::from(1.0) / &x, 7.0.into()]).unwrap());
    let mut found = [[9.0; 3]; 3];
    function.evaluate(2, &[&[], &[2.0, 4.0]], &mut found.each_mut().map(|output| &mut output[..2]));
    assert_eq!(found, [[3.0, 5.0, 9.0], [0.5, 0.25, 9.0], [7.0, 7.0, 9.0]]);
    assert!(!function.has_misfired());
    function.evaluate(3, &[&[], &[2.0, 0.0, 1.0]], &mut found.each_mut().map(|output| &mut output[..]));
    assert_eq!(found, [[3.0, 0.0, 2.0], [0.5, 0.0, 1.0], [7.0, 0.0, 7.0]]);
    assert!(function.has_misfired());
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

#[test]
fn a_multiple_is_told_whatever_the_order_of_its_constants() {
    let tape = |factors: [f64; 3], shift: f64| {
        let wave = (Term::input(0) * 0.5 + shift).unary(Sin);
        Tape::new(1, &[Term::from(factors[0]) * &wave, wave * 4.0 * factors[1], factors[2].into()]).unwrap()
    };
    assert_eq!(tape([3.0, 0.5, 2.0], 3.0).multiple_of(&tape([1.0, 2.0, 4.0], 3.0)), Some([3.0, 0.25, 0.5]));
    assert_eq!(tape([1.0; 3], 3.0).multiple_of(&tape([1.0; 3], 2.0)), None);
}
