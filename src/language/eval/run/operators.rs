use super::{Flow, Machine};
use crate::language::diag::{Code, words::grouped};
use crate::language::eval::code::Expr;
use crate::language::source::Span;
use crate::language::syntax::ast::Operator;
use crate::language::value::{Engine, Fault, Items, Limits, Outcome, Unit, Value, arithmetic};
use crate::tracer::tape::{Op, Term};

impl Machine<'_> {
    /// Any operation that works per element, and `+` on strings.
    pub(super) fn arithmetic(&mut self, op: Op, name: &str, a: &Value, b: &Value) -> Outcome {
        self.spend(6 + work(a).max(work(b)))?;
        match (op, a, b) {
            (Op::Add, Value::Text(a), Value::Text(b)) if a.text.len() + b.text.len() > Limits::TEXT => {
                let message =
                    format!("a string would be longer than the limit of {} bytes", grouped(Limits::TEXT as u64));
                Err(Fault::overrun(message, "check that the loop ends"))
            }
            (Op::Add, Value::Text(a), Value::Text(b)) => Ok(Value::text([&*a.text, &b.text].concat(), a.written)),
            _ => arithmetic::apply(op, name, a, b),
        }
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
        if let (Value::Record(a), Value::Record(b)) = (&a, &b) {
            self.tick((a.fields.len() * b.fields.len()) as u64, span)?;
        }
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
        (Operator::Equal, ..) => return arithmetic::equal(a, b),
        (Operator::NotEqual, ..) => return Ok(Term::Real(1.0) - arithmetic::equal(a, b)?),
        (_, Value::Number(a), Value::Number(b)) => (Term::Real(*a), Term::Real(*b)),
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
        None => "compare one number with another, such as `v.x` or `length(v)`",
    };
    let message = format!("`{}` compares numbers, but this is {}", operator.sign(), value.describe());
    Err(Fault::new(Code::WrongType, message, help).about(index))
}
