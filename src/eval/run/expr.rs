use super::statement::Role;
use super::{Flow, Machine};
use crate::eval::code::{Access, Expr, Form};
use crate::tape::Op;
use crate::value::{Stop, Value, arithmetic};

impl Machine<'_> {
    /// Numbers that are written out or held by a name, the commonest operands, cost no call.
    #[inline(always)]
    pub(super) fn eval(&mut self, expr: &Expr) -> Flow {
        let held = match &expr.form {
            Form::Constant(value) => value,
            Form::Get(Access::Local(index)) => &self.stack[self.base + *index as usize].value,
            Form::Each(op, name, operands) => return self.each(*op, name, operands, expr),
            _ => return self.compound(expr),
        };
        match held {
            Value::Number(value) => Ok(Value::Number(*value)),
            Value::Vector(value) => Ok(Value::Vector(*value)),
            _ => self.compound(expr),
        }
    }

    fn each(&mut self, op: Op, name: &str, operands: &[Expr; 2], expr: &Expr) -> Flow {
        let (a, b) = (self.eval(&operands[0])?, self.eval(&operands[1])?);
        match arithmetic::quickly(op, &a, &b) {
            Some(result) => Ok(result),
            None => self
                .arithmetic(op, name, &a, &b)
                .map_err(|fault| self.raise(fault, expr.span, &operands.each_ref().map(Some))),
        }
    }

    fn compound(&mut self, expr: &Expr) -> Flow {
        let span = expr.span;
        match &expr.form {
            Form::Constant(value) => Ok(value.clone()),
            Form::Get(access) => match self.slot(*access).map(|slot| &slot.value) {
                Some(Value::Unset | Value::Broken) => Err(self.unset(*access, span)),
                Some(value) => Ok(value.clone()),
                None => Ok(self.load(*access).value),
            },
            Form::Triple(items) => self.triple(items, span),
            Form::List(items) => self.list(items, span),
            Form::Comprehension(comprehension) => self.comprehension(comprehension, span),
            Form::Node(node) => self.node(node, span),
            Form::Record(entries) => self.record(entries, span),
            Form::Closure(code) => {
                self.steps += 10;
                self.within_limits(self.load(Access::Routine(*code)).value, span)
            }
            Form::Block(block) => self.valued(span, |this, placed| this.statements(block, placed, Role::Valued)),
            Form::If(choice) => self.valued(span, |this, placed| this.branch(choice, placed, Role::Valued)),
            Form::Each(op, name, operands) => self.each(*op, name, operands, expr),
            Form::Not(inner) => self.not(inner),
            Form::Binary(operator, operands) => self.binary(*operator, operands, span),
            Form::Call(call) => self.call(call, span),
            Form::Member(target, member) => {
                let value = self.eval(target)?;
                if let Value::Record(record) = &value {
                    self.steps += record.fields.len() as u64;
                }
                self.member(&value, member)
            }
            Form::Index(parts) => {
                let list = self.eval(&parts[0])?;
                let index = self.eval(&parts[1])?;
                self.index(&list, &index, parts)
            }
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
