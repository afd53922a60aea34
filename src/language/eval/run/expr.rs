use super::statement::Role;
use super::{Flow, Machine, Midway};
use crate::language::eval::code::{Access, Expr, Form, Habit};
use crate::language::source::Span;
use crate::language::value::{Stop, Value, arithmetic};
use crate::tracer::tape::Op;

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn eval(&mut self, expr: &Expr) -> Flow {
        self.eval_into(expr, |_, value| value)
    }

    /// A number or a vector is made where `take` puts it, which spares a copy that the processor would wait for.
    #[inline(always)]
    pub(super) fn eval_into<T>(&mut self, expr: &Expr, take: impl FnOnce(&mut Self, Value) -> T) -> Flow<T> {
        let value = match expr.habit.get() {
            Habit::Number
                if let value = self.number(expr)
                    && !value.is_nan() =>
            {
                return Ok(take(self, Value::Number(value)));
            }
            Habit::Vector
                if let vector = self.vector(expr)
                    && !vector.is_nan() =>
            {
                return Ok(take(self, Value::Vector(vector)));
            }
            Habit::Other => self.compound(expr),
            _ => self.eval_anew(expr),
        }?;
        Ok(take(self, value))
    }

    /// `place` must hold nothing that has to be dropped.
    #[inline(always)]
    pub(super) fn eval_to(&mut self, expr: &Expr, place: &mut Value) -> Flow<()> {
        self.eval_into(
            expr,
            #[inline(always)]
            |_, value| std::mem::forget(std::mem::replace(place, value)),
        )
    }

    /// For the first time, or after it has broken its habit. That happens once, so no part is tried again and again.
    #[cold]
    fn eval_anew(&mut self, expr: &Expr) -> Flow {
        let is_first = expr.habit.replace(Habit::Other) == Habit::Unknown;
        self.compound(expr).inspect(|value| {
            if is_first {
                Self::learn(expr, value);
                self.doubt_angle(expr);
            }
        })
    }

    #[inline(always)]
    pub(super) fn each(
        &mut self,
        (op, name): (Op, &str),
        operands: &[Expr; 2],
        span: Span,
        midway: &mut impl Midway<Self>,
    ) -> Flow {
        let (a, b) = (self.eval(&operands[0])?, self.eval(&operands[1])?);
        midway(self)?;
        match arithmetic::quickly(op, &a, &b) {
            Some(result) => Ok(result),
            None => self
                .arithmetic(op, name, a, &b)
                .map_err(|fault| self.raise(fault, span, &operands.each_ref().map(Some))),
        }
    }

    fn compound(&mut self, expr: &Expr) -> Flow {
        let span = expr.span;
        let go_on = &mut |_: &mut Self| Ok(());
        match &expr.form {
            Form::Constant(value) => Ok(value.clone()),
            // While a function is compiled, both of a branch's ways run.
            Form::Get(Access::Local(slot))
                if expr.is_last_use.get()
                    && self.functions.deadline.is_none()
                    && let value = &mut self.stack[self.base + *slot as usize].value
                    && value.is_growable() =>
            {
                Ok(std::mem::replace(value, Value::Unset))
            }
            Form::Get(access) => match self.slot(*access).map(|slot| &slot.value) {
                Some(Value::Unset | Value::Broken) => Err(self.unset(*access, span)),
                Some(value) => Ok(value.clone()),
                None => Ok(self.load(*access).value),
            },
            Form::Triple(items) => self.triple(items, span),
            Form::List(items) => self.list(items, span, go_on),
            Form::Comprehension(comprehension) => self.comprehension(comprehension, span),
            Form::Node(node) => self.node(node, span),
            Form::Record(entries) => self.record(entries, span),
            Form::Closure(code) => {
                self.steps += 10;
                self.within_limits(self.load(Access::Routine(*code)).value, span)
            }
            Form::Block(block) => self.valued(span, |this, placed| this.statements(block, placed, Role::Valued)),
            Form::If(choice) => self.valued(span, |this, placed| this.branch(choice, placed, Role::Valued)),
            Form::Each(op, name, operands) => self.each((*op, name), operands, span, go_on),
            Form::Not(inner) => self.not(inner),
            Form::Binary(operator, operands) => self.binary(*operator, operands, span),
            Form::Call(call) => self.call(call, span, go_on),
            Form::Member(target, member) => {
                let value = self.eval(target)?;
                self.member(&value, member)
            }
            Form::Index(parts) => {
                let list = self.eval(&parts[0])?;
                let index = self.eval(&parts[1])?;
                self.index(list, &index, parts)
            }
            Form::Slice(slice) => self.slice(slice, span, go_on),
            Form::Broken(parts) => {
                parts.iter().try_for_each(|part| self.eval_on(part).map(drop))?;
                Err(Stop::Failed)
            }
        }
    }

    /// Gives `None` for a mistake, so that the expressions beside this one can be tried too.
    #[inline(always)]
    pub(super) fn eval_on(&mut self, expr: &Expr) -> Flow<Option<Value>> {
        match self.eval(expr) {
            Err(Stop::Failed) => Ok(None),
            other => other.map(Some),
        }
    }
}
