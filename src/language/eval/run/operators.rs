use super::{Flow, Machine};
use crate::language::diag::Code;
use crate::language::eval::bytecode::Operand;
use crate::language::eval::code::{Expr, Form};
use crate::language::syntax::ast::Operator;
use crate::language::value::{Engine, Fault, Items, Outcome, Text, Unit, Value, arithmetic, cells};
use crate::tracer::tape::{Op, Term};

impl Machine<'_> {
    /// Any operation that works per element, and `+` on strings.
    pub(super) fn arithmetic(&mut self, op: Op, name: &str, mut a: Value, b: &Value) -> Outcome {
        let copied = if a.is_shared() { work(&a) } else { 0 };
        if let (Op::Add, Value::Text(first), Value::Text(second)) = (op, &mut a, b) {
            self.copied += copied;
            self.spend(2 + copied + work(b))?;
            Text::check_length(first.len() + second.len())?;
            std::rc::Rc::make_mut(first).append(second);
            return Ok(a);
        }
        if op == Op::Add
            && let Some(fault) = unjoinable([&a, b])
        {
            return Err(fault);
        }
        self.spend(10 + work(&a).max(work(b)))?;
        arithmetic::apply(op, name, &a, b)
    }

    pub(super) fn not(&mut self, operand: Operand, inner: &Expr) -> Flow {
        let value = self.read(operand, inner)?;
        Ok(Value::from_term(Unit::Truth, Term::Real(1.0) - self.truth(&value, inner)?))
    }

    /// For an `&&` or an `||` that its left side has not decided.
    pub(super) fn logic(&mut self, left: Operand, right: Operand, expr: &Expr) -> Flow {
        let Form::Binary(operator, exprs) = &expr.form else { unreachable!("it is a binary operator") };
        let [left, right] = self.read_pair([left, right], exprs)?;
        let [left, right] = [self.truth(&left, &exprs[0])?, self.truth(&right, &exprs[1])?];
        let result = match (left.real(), operator) {
            (Some(_), _) => right,
            (None, Operator::Or) => left.select(Term::Real(1.0), right),
            (None, _) => left * right,
        };
        Ok(Value::from_term(Unit::Truth, result))
    }

    /// Arithmetic, a comparison, a range or an index.
    pub(super) fn binary(&mut self, operands: [Operand; 2], expr: &Expr) -> Flow {
        let (Form::Each(_, _, exprs) | Form::Binary(_, exprs) | Form::Index(exprs)) = &expr.form else {
            unreachable!("no other form has two operands")
        };
        let [a, b] = self.read_pair(operands, exprs)?;
        let result = match expr.form {
            Form::Each(op, name, _) => {
                if expr.is_untried.replace(false) {
                    self.doubt_angle(name, (&a, &exprs[0]));
                }
                self.arithmetic(op, name, a, &b)
            }
            Form::Binary(operator @ (Operator::Until | Operator::Through), _) => {
                range(&a, &b, operator == Operator::Through)
            }
            Form::Binary(operator, _) => {
                self.steps += 9 * a.weight().min(b.weight());
                compare(operator, &a, &b).map(|term| Value::from_term(Unit::Truth, term))
            }
            _ => return self.index(a, &b, exprs),
        };
        result.map_err(|fault| self.raise(fault, expr.span, &exprs.each_ref().map(Some)))
    }
}

/// Blames what is added to a string, unless the string seems meant as a number itself.
fn unjoinable(operands: [&Value; 2]) -> Option<Fault> {
    let (text, other) = operands[0].as_str().map(|text| (text, 1)).or_else(|| Some((operands[1].as_str()?, 0)))?;
    cells::advice(text).is_none().then(|| {
        let message = format!("`+` joins a string only to another, but this is {}", operands[other].describe());
        Fault::new(Code::WrongType, message, "write `str(…)` round it").about(other)
    })
}

/// The steps that it takes to make a value element by element.
#[inline]
pub(super) fn work(value: &Value) -> u64 {
    let mut leaf = value;
    while let Some(Items::List([first, ..])) = leaf.items() {
        leaf = first;
    }
    let each = match (value, leaf) {
        (Value::List(_), Value::Vector(_)) => 64,
        (Value::List(_), Value::Text(_)) => 12,
        (Value::List(_), _) => 18,
        (Value::Text(_), _) => 2,
        _ => 8,
    };
    value.weight().saturating_mul(each)
}

fn range(start: &Value, end: &Value, with_end: bool) -> Outcome {
    let (Some(first), Some(last)) = (start.number(), end.number()) else {
        let (index, value) = if start.number().is_none() { (0, start) } else { (1, end) };
        let help = match value {
            Value::Unknown(..) => {
                "the most turns of a loop must be fixed: count to a fixed number, and leave early with `break`"
            }
            _ => "count with numbers and scale in the loop, as in `i * 10deg`; or use `linspace(a, b, count)`",
        };
        return Err(Fault::new(
            Code::WrongType,
            format!("a range's ends must be numbers, but this is {}", value.describe()),
            help,
        )
        .about(index));
    };
    let count = if with_end { (last - first).floor() + 1.0 } else { (last - first).ceil() };
    Ok(Value::Range(first, count.min(2f64.powi(53)) as u64))
}

#[inline]
fn compare(operator: Operator, a: &Value, b: &Value) -> Outcome<Term> {
    let (x, y) = match (operator, a, b) {
        (Operator::Equal, ..) => return arithmetic::equal(a, b),
        (Operator::NotEqual, ..) => return Ok(Term::Real(1.0) - arithmetic::equal(a, b)?),
        (_, Value::Text(a), Value::Text(b)) => (Term::Real((str::cmp(a, b) as i8).into()), Term::ZERO),
        _ => {
            let ((unit, x), (other, y)) = (ordered(operator, a, 0)?, ordered(operator, b, 1)?);
            arithmetic::common_unit(operator.sign(), &[(unit, &x), (other, &y)])?;
            (x, y)
        }
    };
    Ok(match operator {
        Operator::Less => x.binary(Op::Less, y),
        Operator::AtMost => x.binary(Op::AtMost, y),
        Operator::Greater => y.binary(Op::Less, x),
        _ => y.binary(Op::AtMost, x),
    })
}

fn ordered(operator: Operator, value: &Value, index: usize) -> Outcome<(Unit, Term)> {
    let help = match value.scalar() {
        Some((Unit::Truth, _)) => "comparisons do not chain: write `a < x && x < b`",
        Some(scalar) => return Ok(scalar),
        None if value.as_str().is_some() => "compare two strings, or read a number from one with `number(…)`",
        None => "compare one number with another, such as `v.x` or `length(v)`",
    };
    let message = format!("`{}` compares numbers, but this is {}", operator.sign(), value.describe());
    Err(Fault::new(Code::WrongType, message, help).about(index))
}
