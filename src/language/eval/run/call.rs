use super::statement::Role;
use super::{Flow, Machine, Midway, Placed, stack_position};
use crate::language::diag::{Code, Diagnostic, words::grouped};
use crate::language::eval::STACK;
use crate::language::eval::code::{self, Access, Argument, Callee, Expr, Routine};
use crate::language::eval::signature::Signature;
use crate::language::source::Span;
use crate::language::value::{
    Call, Fault, Function, Given, Limits, Outcome, Painter, Run, Slot, Stop, Value, arithmetic,
};
use smallvec::SmallVec;
use std::rc::Rc;

enum Target {
    Builtin(&'static Function),
    Routine(u32, Rc<[Slot]>),
    Painter(Rc<Painter>),
}

impl Target {
    fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Builtin(function) => Some(Self::Builtin(function)),
            Value::Closure(closure) => Some(Self::Routine(closure.code, closure.captured.clone())),
            Value::Painter(painter) => Some(Self::Painter(painter.clone())),
            _ => None,
        }
    }
}

impl Machine<'_> {
    pub(super) fn call(&mut self, call: &code::Call, span: Span, midway: &mut impl Midway<Self>) -> Flow {
        let mut given = SmallVec::<[Given; 4]>::new();
        for (index, Argument { value: expr, .. }) in call.arguments.iter().enumerate() {
            let value = self.eval(expr)?;
            given.push(Given { index, value, span: expr.span });
        }
        let own = match (&call.method, given.first().map(|first| &first.value)) {
            (Some(name), Some(Value::Record(record))) => record.get(name).and_then(Target::of),
            _ => None,
        };
        let skip = usize::from(own.is_some());
        let target = own.map_or_else(|| self.target(call, &given), Ok)?;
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
        midway(self)?;
        match target {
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
                self.routine(&program.functions[code as usize], captured, given, call.name)
            }
        }
    }

    fn target(&mut self, call: &code::Call, given: &[Given]) -> Flow<Target> {
        let (names, builtin) = match &call.callee {
            Callee::Named(names, builtin) => (names, *builtin),
            Callee::Value(expr) => {
                let value = self.eval(expr)?;
                let help = "to multiply, write `*`";
                return Target::of(&value)
                    .ok_or_else(|| self.wrong_type("only a function can be called", &value, expr, help));
            }
        };
        for name in names {
            match (*name, self.slot(*name).map(|slot| &slot.value)) {
                (Access::Routine(code), _) => return Ok(Target::Routine(code, self.capture(code))),
                (Access::Sibling(code), _) => return Ok(Target::Routine(code, self.captured.clone())),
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
        let mistake = match name.map(|name| (name, self.load(name))) {
            Some((name, Slot { value: Value::Unset, .. })) => return self.unset(name, call.name),
            Some((_, Slot { value, made })) => {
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
                self.routine(routine, captured, &mut given, span)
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
        call.engine.spend(if result.is_shared() { 8 } else { super::operators::work(&result) }).map(|()| result)
    }

    /// Each given span is where that value was made. `span` is the call.
    fn routine(&mut self, routine: &Routine, captured: Rc<[Slot]>, given: &mut [Given], span: Span) -> Flow {
        self.tick(20 + u64::from(routine.slots), span)?;
        if self.calls >= Limits::CALLS || self.stack_top.abs_diff(stack_position()) > STACK / 4 * 3 {
            return Err(self.too_many_calls(routine, span));
        }
        let (first, mut placed) = (self.reports.list.len(), Placed::default());
        let base = std::mem::replace(&mut self.base, self.stack.len());
        let captured = std::mem::replace(&mut self.captured, captured);
        self.grow_frame(routine.slots);
        for given in given {
            self.stack[self.base + given.index] = Slot { value: std::mem::take(&mut given.value), made: given.span };
        }
        self.calls += 1;
        let last = self.until(Stop::Return, |this| {
            match this.prepare(routine).and_then(|()| this.statements(&routine.body, &mut placed, Role::Valued)) {
                Err(Stop::Return) => Ok(this.returned.take()),
                last => last,
            }
        });
        let result = last.and_then(|last| self.conclude(placed, last, span));
        self.calls -= 1;
        self.stack.truncate(std::mem::replace(&mut self.base, base));
        self.captured = captured;
        if self.reports.list.len() > first {
            let text = || {
                routine
                    .name
                    .as_ref()
                    .map_or("in a function called here".into(), |name| format!("in this call of `{name}`"))
            };
            self.reports.trace(first, span, text);
        }
        result
    }

    /// Fills in the defaults, and takes apart the arguments that have a pattern.
    #[inline]
    fn prepare(&mut self, routine: &Routine) -> Flow<()> {
        for (index, parameter) in routine.parameters.iter().enumerate() {
            if let Some(default) = &parameter.default
                && matches!(self.stack[self.base + index].value, Value::Unset)
            {
                let value = self.eval(default)?;
                self.set(Access::Local(index as u32), value, self.origin(default));
            }
            if let Some(pattern) = &parameter.unpack {
                let Slot { value, made } = self.stack[self.base + index].clone();
                self.bind(pattern, value, made)?;
            }
        }
        Ok(())
    }

    #[cold]
    fn too_many_calls(&mut self, routine: &Routine, span: Span) -> Stop {
        let name = routine.name.as_ref().map_or("this function".into(), |name| format!("`{name}`"));
        let message =
            format!("{name} is called too deep: the limit is {} calls within calls", grouped(self.calls as u64));
        let help = match self.functions.deadline {
            None => "give it a case that ends the recursion, such as `if level == 0 { return }`",
            Some(_) => "the depth of a recursion cannot depend on the point: count the levels, and stop at a fixed one",
        };
        self.fail(Diagnostic::error(Code::Limit, message, help).at(span));
        Stop::Halt
    }
}
