//! Functions that work per element, as in GLSL.

use super::{each, native, takes};
use crate::language::diag::Code;
use crate::language::value::arithmetic::{apply, common_unit, spread};
use crate::language::value::{
    Call, Fault, Function, Outcome, Run,
    Type::{Mixable, Numeric},
    Unit, Value,
};
use crate::tracer::tape::{Op, Term};

pub const FUNCTIONS: &[Function] = &[
    each("abs", Op::Abs, "`x` without its sign.", "abs(-2) == 2"),
    each("sign", Op::Sign, "-1, 0 or 1.", "sign(-5) == -1"),
    each("floor", Op::Floor, "Rounds down.", "floor(-0.5) == -1"),
    each("ceil", Op::Ceil, "Rounds up.", "ceil(0.2) == 1"),
    each("round", Op::Round, "The nearest whole number; a half goes away from zero.", "round(2.5) == 3"),
    each("fract", Op::Fract, "`x - floor(x)`.", "fract(-0.25) == 0.75"),
    each("sqrt", Op::Sqrt, "The square root.", "sqrt([4, 9]) == [2, 3]"),
    each("exp", Op::Exp, "e to the power `x`.", "exp(0) == 1"),
    each("log", Op::Log, "The natural logarithm.", "log(1) == 0"),
    each("sin", Op::Sin, "The sine of an angle, or of a number of radians.", "sin(90deg) == 1"),
    each("cos", Op::Cos, "The cosine of an angle, or of a number of radians.", "cos(pi) == -1"),
    each("tan", Op::Tan, "The tangent of an angle, or of a number of radians.", "tan(0) == 0"),
    each("asin", Op::Asin, "The inverse of `sin`, as a number of radians.", "asin(1) == pi / 2"),
    each("acos", Op::Acos, "The inverse of `cos`, as a number of radians.", "acos(-1) == pi"),
    each("atan", Op::Atan, "The inverse of `tan`, as a number of radians.", "atan(1) == pi / 4"),
    Function {
        name: "atan2",
        doc: "The direction of the point (x, y), as a number of radians from -pi to pi.",
        example: "atan2(1, 0) == pi / 2",
        parameters: &[takes("y", Numeric), takes("x", Numeric)],
        run: Run::Each(Op::Atan2),
    },
    Function {
        name: "pow",
        doc: "`x ^ y`.",
        example: "pow(2, 3) == 8",
        parameters: &[takes("x", Numeric), takes("y", Numeric)],
        run: Run::Each(Op::Pow),
    },
    Function {
        name: "mod",
        doc: "`x % y`: the remainder, with the sign of `y`.",
        example: "mod(-1, 3) == 2",
        parameters: &[takes("x", Numeric), takes("y", Numeric)],
        run: Run::Each(Op::Mod),
    },
    Function {
        name: "min",
        doc: "The least of its arguments, per element; or the least item of one list.",
        example: "min(3, 2) == 2 && min([4, 1, 5]) == 1",
        parameters: &[takes("values", Numeric)],
        run: Run::Variadic(|call| extreme(call, Op::Min, "min")),
    },
    Function {
        name: "max",
        doc: "The greatest of its arguments, per element; or the greatest item of one list.",
        example: "max([1, 2, 3], 2) == [2, 2, 3]",
        parameters: &[takes("values", Numeric)],
        run: Run::Variadic(|call| extreme(call, Op::Max, "max")),
    },
    native(
        "clamp",
        &[takes("x", Numeric), takes("low", Numeric), takes("high", Numeric)],
        "`x`, kept from `low` to `high`.",
        "clamp(5, 0, 1) == 1",
        |call| {
            per_element(call, "clamp", |[(a, x), (b, low), (c, high)]| {
                Ok((common_unit("clamp", &[(a, &x), (b, &low), (c, &high)])?, x.max(low).min(high)))
            })
        },
    ),
    native(
        "mix",
        &[takes("a", Mixable), takes("b", Mixable), takes("t", Numeric).varying()],
        "`a` where `t` is 0, `b` where it is 1, and a blend between. Of two materials, `t` may be a function of a hit.",
        "mix(2, 4, 0.5) == 3",
        |call| {
            let is_plain = call.given.iter().all(|given| given.value.node().is_none() && !given.value.is_function());
            if is_plain { per_element(call, "mix", mix) } else { super::materials::mix(call) }
        },
    ),
    native(
        "step",
        &[takes("edge", Numeric), takes("x", Numeric)],
        "0 where `x` is below `edge`, else 1.",
        "step(1, [0, 1, 2]) == [0, 1, 1]",
        |call| {
            per_element(call, "step", |[(a, edge), (b, x)]| {
                common_unit("step", &[(a, &edge), (b, &x)])?;
                Ok((Unit::Number, edge.binary(Op::AtMost, x)))
            })
        },
    ),
    native(
        "smoothstep",
        &[takes("from", Numeric), takes("to", Numeric), takes("x", Numeric)],
        "Rises smoothly from 0 to 1 as `x` goes from `from` to `to`.",
        "smoothstep(0, 2, 1) == 0.5",
        |call| {
            per_element(call, "smoothstep", |[(a, from), (b, to), (c, x)]| {
                common_unit("smoothstep", &[(a, &from), (b, &to), (c, &x)])?;
                let t = ((x - &from) / (to - from)).max(0.0).min(1.0);
                Ok((Unit::Number, t.clone().unary(Op::Square) * (t * -2.0 + 3.0)))
            })
        },
    ),
];

/// Runs `leaf` on the numbers that stand in the same place in each argument.
pub fn per_element<const N: usize>(
    call: &Call,
    name: &str,
    leaf: impl Fn([(Unit, Term); N]) -> Outcome<(Unit, Term)>,
) -> Outcome {
    spread(name, call.args::<N>().map(|arg| arg.value()).each_ref(), &leaf)
}

pub fn mix([(unit, a), (other, b), (plain, t)]: [(Unit, Term); 3]) -> Outcome<(Unit, Term)> {
    if plain != Unit::Number {
        return Err(Fault::new(Code::AngleUnit, "`t` must be a number, not an angle", "divide it by an angle").about(2));
    }
    Ok((common_unit("mix", &[(unit, &a), (other, &b)])?, a * (Term::Real(1.0) - &t) + b * t))
}

fn extreme(call: &mut Call, op: Op, name: &str) -> Outcome {
    let [only] = call.given else {
        return call.given[1..]
            .iter()
            .try_fold(call.given[0].value.clone(), |best, next| apply(op, name, &best, &next.value));
    };
    call.engine.spend(5 * only.value.weight())?;
    let mut items = only.value.items().into_iter().flat_map(|items| items.iter());
    let first: Option<Value> = items.next();
    let Some(first) = first else {
        let message =
            format!("`{name}` needs two values, or a list with something in it, but this is {}", only.value.describe());
        return Err(
            Fault::new(Code::Arguments, message, format!("write `{name}(a, b)` or `{name}([a, b, c])`")).about(0)
        );
    };
    items.try_fold(first, |best, next| apply(op, name, &best, &next).map_err(|fault| fault.about(0)))
}
