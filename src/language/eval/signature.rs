//! Matches arguments to parameters, for built-ins and for the scene's own functions alike.

use super::code::{Argument, Routine};
use super::misspelt;
use crate::language::diag::{Code, Diagnostic, words::counted};
use crate::language::source::Span;
use crate::language::value::{Function, Run};

#[derive(Clone, Copy)]
pub enum Signature<'a> {
    Builtin(&'static Function),
    Routine(&'a Routine),
    Painter,
}

impl<'a> Signature<'a> {
    fn len(self) -> usize {
        match self {
            Self::Builtin(function) => function.parameters.len(),
            Self::Routine(routine) => routine.parameters.len(),
            Self::Painter => 1,
        }
    }

    /// The name of a parameter, and whether it must be given.
    fn parameter(self, index: usize) -> (&'a str, bool) {
        match self {
            Self::Builtin(function) => (function.parameters[index].name, function.parameters[index].is_required()),
            Self::Routine(routine) => (&routine.parameters[index].name, routine.parameters[index].default.is_none()),
            Self::Painter => ("hit", true),
        }
    }

    fn names(self) -> Vec<&'a str> {
        (0..self.len()).map(|index| self.parameter(index).0).collect()
    }

    fn error(self, problem: String, span: Span) -> Box<Diagnostic> {
        let (name, form) = match self {
            Self::Builtin(function) => (format!("`{}`", function.name), function.signature()),
            Self::Routine(Routine { name: Some(name), .. }) => {
                (format!("`{name}`"), format!("{name}({})", self.names().join(", ")))
            }
            Self::Routine(_) | Self::Painter => ("this function".into(), format!("|{}| …", self.names().join(", "))),
        };
        let mistake =
            Diagnostic::error(Code::Arguments, format!("{name} {problem}"), format!("it is `{form}`")).at(span);
        Box::new(if let Self::Routine(routine) = self { mistake.also(routine.span, "defined here") } else { mistake })
    }

    /// The parameter that an argument goes to, if the call has been checked.
    #[inline]
    pub fn index(self, position: usize, argument: &Argument) -> usize {
        let named =
            |(name, _): &(std::rc::Rc<str>, Span)| (0..self.len()).find(|&index| self.parameter(index).0 == &**name);
        argument.name.as_ref().map_or(Some(position), named).unwrap_or(usize::MAX)
    }

    /// For `count` arguments without names.
    #[inline]
    pub fn check_count(self, count: usize, span: Span) -> Result<(), Box<Diagnostic>> {
        self.check_given(count, |index| index < count, span, span).map_err(|mut mistake| {
            if count == 1 && self.len() > 1 && matches!(self, Self::Routine(_)) {
                let names = self.names().join(", ");
                mistake.help = format!("it is given one value here; to take a list apart, write `|[{names}]|`");
            }
            mistake
        })
    }

    fn check_given(
        self,
        count: usize,
        given: impl Fn(usize) -> bool,
        span: Span,
        last: Span,
    ) -> Result<(), Box<Diagnostic>> {
        if count > self.len() && !matches!(self, Self::Builtin(Function { run: Run::Variadic(_), .. })) {
            let mut mistake =
                self.error(format!("takes {}, but is given {count}", counted(self.len(), "argument")), last);
            match self {
                Self::Builtin(Function { name: name @ ("translate" | "scale"), .. }) => {
                    mistake.message = format!("`{name}` takes one vector, but is given {} values", count - 1);
                    mistake.help = "put the numbers in a vector: `[x, y, z]`".into()
                }
                Self::Builtin(Function { name: "atan", .. }) => mistake.help = "write `atan2(y, x)`".into(),
                _ => {}
            }
            return Err(mistake);
        }
        match (0..self.len()).find(|&index| !given(index) && self.parameter(index).1) {
            Some(index) => Err(self.error(format!("needs a value for `{}`", self.parameter(index).0), span)),
            None => Ok(()),
        }
    }

    /// Whether each parameter is given by its position.
    #[inline]
    pub fn takes_in_order(self, arguments: &[Argument]) -> bool {
        arguments.len() == self.len() && arguments.iter().all(|argument| argument.name.is_none())
    }

    /// `span` is the function's name in the call.
    #[inline]
    pub fn check(self, arguments: &[Argument], span: Span) -> Result<(), Box<Diagnostic>> {
        if arguments.iter().all(|argument| argument.name.is_none()) {
            let (count, last) = (arguments.len(), arguments.last().map_or(span, |argument| argument.value.span));
            return if count == self.len() {
                Ok(())
            } else {
                self.check_given(count, |index| index < count, span, last)
            };
        }
        self.check_closely(arguments, span)
    }

    fn check_closely(self, arguments: &[Argument], span: Span) -> Result<(), Box<Diagnostic>> {
        let given_among =
            |count: usize, index: usize| (0..count).any(|other| self.index(other, &arguments[other]) == index);
        for (position, argument) in arguments.iter().enumerate() {
            let index = self.index(position, argument);
            match &argument.name {
                Some((name, at)) if index == usize::MAX => {
                    let message = self.error(format!("has no parameter `{name}`"), *at).message;
                    return Err(Box::new(misspelt(Code::Arguments, message, name, *at, &self.names(), "it takes")));
                }
                Some((name, at)) if given_among(position, index) => {
                    return Err(self.error(format!("is given `{name}` twice"), *at));
                }
                None if position > 0 && arguments[position - 1].name.is_some() => {
                    return Err(self.error("needs its named arguments after the others".into(), argument.value.span));
                }
                _ => {}
            }
        }
        let last = arguments.last().map_or(span, |argument| argument.value.span);
        self.check_given(arguments.len(), |index| given_among(arguments.len(), index), span, last)
    }
}
