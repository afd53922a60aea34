use super::{Flow, Machine};
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::bytecode::{Bytecode, Operand, Register};
use crate::language::eval::code::{self, Access, Callee, Expr, Form};
use crate::language::eval::signature::Signature;
use crate::language::source::Span;
use crate::language::value::{
    Call, Fault, Function, Given, Items, Outcome, Painter, Run, Slot, Stop, Value, arithmetic,
};
use smallvec::SmallVec;
use std::rc::Rc;

enum Target {
    Builtin(&'static Function),
    Routine(u32, Option<Rc<[Slot]>>),
    Painter(Rc<Painter>),
}

impl Target {
    fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Builtin(function) => Some(Self::Builtin(function)),
            Value::Closure(closure) => Some(Self::Routine(closure.code, Some(closure.captured.clone()))),
            Value::Painter(painter) => Some(Self::Painter(painter.clone())),
            _ => None,
        }
    }
}

impl Machine<'_> {
    /// A function of the scene's is only begun.
    pub(super) fn call(
        &mut self,
        operand_at: impl Fn(&Bytecode, usize) -> Operand,
        (to, expr): (Register, &Expr),
    ) -> Flow<()> {
        let (Form::Call(call), span) = (&expr.form, expr.span) else { unreachable!("it is a call") };
        let mut given = SmallVec::<[Given; 4]>::new();
        for (index, argument) in call.arguments.iter().enumerate() {
            let value = self.read(operand_at(&self.code, index), &argument.value)?;
            given.push(Given { index, value, span: argument.value.span });
        }
        let own = match (&call.method, given.first().map(|first| &first.value)) {
            (Some(name), Some(Value::Record(record))) => record.get(name).and_then(Target::of),
            _ => None,
        };
        let skip = usize::from(own.is_some());
        let target = match (own, &call.callee) {
            (Some(own), _) => own,
            (None, Callee::Named(names, builtin)) => self.named_target(call, (names, *builtin), &given)?,
            (None, Callee::Value(callee)) => {
                let value = self.read(operand_at(&self.code, given.len()), callee)?;
                let help = "to multiply, write `*`";
                Target::of(&value)
                    .ok_or_else(|| self.wrong_type("only a function can be called", &value, callee, help))?
            }
        };
        let (arguments, given, program) = (&call.arguments[skip..], &mut given[skip..], self.program);
        let signature = match &target {
            Target::Painter(_) => Signature::Painter,
            Target::Builtin(function) => Signature::Builtin(function),
            Target::Routine(code, _) => Signature::Routine(&program.functions[*code as usize]),
        };
        signature.check(arguments, call.name).map_err(|mistake| self.fail(*mistake))?;
        for (position, (given, argument)) in given.iter_mut().zip(arguments).enumerate() {
            given.index = signature.index(position, argument);
        }
        let value = match target {
            Target::Painter(painter) => self.paint(&painter, &given[0].value, span),
            Target::Builtin(function) => match self.builtin(function, given, call.name) {
                Ok(value) => self.within_limits(value, span),
                Err(fault) => {
                    let written =
                        |index: usize| Some(&arguments[given.iter().position(|given| given.index == index)?].value);
                    let operands: Vec<Option<&Expr>> =
                        (0..given.len().max(function.parameters.len())).map(written).collect();
                    Err(self.raise(fault, call.name, &operands))
                }
            },
            Target::Routine(code, captured) => {
                given.iter_mut().zip(arguments).for_each(|(given, argument)| given.span = self.origin(&argument.value));
                return self.enter_with((code, captured), given, Some(to), [span, call.name]);
            }
        }?;
        *self.register(to) = Slot { value, made: span };
        Ok(())
    }

    fn named_target(
        &mut self,
        call: &code::Call,
        (names, builtin): (&[Access], Option<&'static Function>),
        given: &[Given],
    ) -> Flow<Target> {
        for name in names {
            match (*name, self.slot(*name).map(|slot| &slot.value)) {
                (Access::Routine(code), _) => return Ok(Target::Routine(code, self.capture(code))),
                (Access::Sibling(code), _) => return Ok(Target::Routine(code, self.captured().cloned())),
                (_, Some(Value::Broken)) => return Err(Stop::Failed),
                (_, Some(value)) if let Some(target) = Target::of(value) => return Ok(target),
                _ => {}
            }
        }
        builtin.map(Target::Builtin).ok_or_else(|| self.no_function(call, names.first().copied(), given))
    }

    #[cold]
    fn no_function(&mut self, call: &code::Call, name: Option<Access>, given: &[Given]) -> Stop {
        let text = self.sources.text(call.name);
        let mistake = match name.map(|name| self.load(name)) {
            Some(slot @ Slot { value: Value::Unset, .. }) => return self.unset(slot, call.name),
            Some(Slot { value, made }) => {
                let message = format!("`{text}` is {}, not a function", value.describe());
                Diagnostic::error(Code::WrongType, message, "remove the parentheses; to multiply, write `*`")
                    .also(made, "the value is made here")
            }
            None => {
                let message = format!("{} has no function `{text}`", given[0].value.describe());
                Diagnostic::error(Code::UnknownName, message, "a field is read without parentheses")
            }
        };
        self.fail(mistake.at(call.name))
    }

    /// Calls a function with arguments that have no names.
    pub(super) fn call_value(&mut self, function: &Value, arguments: &[Value], span: Span) -> Flow {
        let given = |(index, value): (usize, &Value)| Given { index, value: value.clone(), span };
        let mut given: SmallVec<[Given; 4]> = arguments.iter().enumerate().map(given).collect();
        match Target::of(function) {
            Some(Target::Builtin(function)) => {
                Signature::Builtin(function).check_count(given.len(), span).map_err(|mistake| self.fail(*mistake))?;
                self.builtin(function, &given, span).map_err(|fault| self.raise(fault, span, &[]))
            }
            Some(Target::Routine(code, captured)) => {
                let routine = &self.program.functions[code as usize];
                Signature::Routine(routine).check_count(given.len(), span).map_err(|mistake| self.fail(*mistake))?;
                self.call_routine((code, captured), &mut given, span)
            }
            Some(Target::Painter(painter)) => {
                Signature::Painter.check_count(given.len(), span).map_err(|mistake| self.fail(*mistake))?;
                self.paint(&painter, &arguments[0], span)
            }
            None => Ok(function.clone()),
        }
    }

    fn paint(&mut self, painter: &Painter, at: &Value, span: Span) -> Flow {
        self.tick(60, span)?;
        (painter.paint)(self, &painter.held, at, span).map_err(|fault| self.raise(fault, span, &[]))
    }

    fn builtin(&mut self, function: &'static Function, given: &[Given], span: Span) -> Outcome {
        let fields = function.parameters;
        for given in given {
            let field = &fields[given.index.min(fields.len() - 1)];
            if !field.admits(&given.value) {
                return Err(Fault::from(field.refusal(function.name, &given.value)).about(given.index));
            }
        }
        let mut call = Call { engine: self, fields, given, span };
        let result = match function.run {
            Run::Native(run) | Run::Variadic(run) => run(&mut call)?,
            Run::Each(op) => {
                let second = if fields.len() > 1 { call.arg(1).value() } else { arithmetic::UNUSED };
                arithmetic::apply(op, function.name, &call.arg(0).value(), &second)?
            }
        };
        // What was only picked out of something took no making.
        let making = match result.items() {
            _ if result.is_shared() => 0,
            Some(items @ (Items::Numbers(_) | Items::Bools(_))) => items.copying(items.len()),
            _ => super::operators::work(&result) / 2,
        };
        call.engine.spend(2 + 6 * given.len() as u64 + making).map(|()| result)
    }
}
