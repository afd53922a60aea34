use super::{Flow, Machine};
use crate::language::diag::Code;
use crate::language::eval::code::Expr;
use crate::language::source::Span;
use crate::language::syntax::ast::Operator;
use crate::language::value::{Engine, Fault, Items, Outcome, Text, Unit, Value, arithmetic};
use crate::tracer::tape::{Op, Term};

impl Machine<'_> {
    /// Any operation that works per element, and `+` on strings.
    pub(super) fn arithmetic(&mut self, op: Op, name: &str, mut a: Value, b: &Value) -> Outcome {
        let copied = if a.is_shared() { work(&a) } else { 0 };
        if let (Op::Add, Value::Text(first), Value::Text(second)) = (op, &mut a, b) {
            self.spend(6 + copied + work(b))?;
            Text::check_length(first.len() + second.len())?;
            std::rc::Rc::make_mut(first).append(second);
            return Ok(a);
        }
        self.spend(6 + work(&a).max(work(b)))?;
        arithmetic::apply(op, name, &a, b)
    }

    #[inline]
    pub(super) fn truth(&mut self, expr: &Expr) -> Flow<Term> {
        let value = self.eval(expr)?;
        match value.scalar() {
            Some((Unit::Truth, term)) => Ok(term),
            _ => Err(self.not_a_condition(&value, expr)),
        }
    }

    pub(super) fn not(&mut self, inner: &Expr) -> Flow {
        Ok(Value::from_term(Unit::Truth, Term::Real(1.0) - self.truth(inner)?))
    }

    pub(super) fn binary(&mut self, operator: Operator, operands: &[Expr; 2], span: Span) -> Flow {
        if let Operator::And | Operator::Or = operator {
            let (left, is_or) = (self.truth(&operands[0])?, operator == Operator::Or);
            let result = match left.real() {
                Some(known) if (known != 0.0) == is_or => left,
                Some(_) => self.truth(&operands[1])?,
                None => match (is_or, self.truth(&operands[1])?) {
                    (true, right) => left.select(Term::Real(1.0), right),
                    (false, right) => left * right,
                },
            };
            return Ok(Value::from_term(Unit::Truth, result));
        }
        let (a, b) = (self.eval(&operands[0])?, self.eval(&operands[1])?);
        self.steps += 9 * a.weight().min(b.weight()) - 8;
        let result = match operator {
            Operator::Until | Operator::Through => range(&a, &b, operator == Operator::Through),
            _ => compare(operator, &a, &b).map(|term| Value::from_term(Unit::Truth, term)),
        };
        result.map_err(|fault| self.raise(fault, span, &operands.each_ref().map(Some)))
    }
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
        (Value::List(_), _) => 20,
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
        (Operator::Equal | Operator::NotEqual, Value::Number(a), Value::Number(b)) => {
            return Ok(Term::Real(((a == b) == (operator == Operator::Equal)).into()));
        }
        (Operator::Equal | Operator::NotEqual, Value::Text(a), Value::Text(b)) => {
            return Ok(Term::Real(((***a == ***b) == (operator == Operator::Equal)).into()));
        }
        (Operator::Equal, ..) => return arithmetic::equal(a, b),
        (Operator::NotEqual, ..) => return Ok(Term::Real(1.0) - arithmetic::equal(a, b)?),
        (_, Value::Number(a), Value::Number(b)) => (Term::Real(*a), Term::Real(*b)),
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
