use super::Resolver;
use super::expr::each;
use super::scope::Role;
use crate::language::diag::{Code, Diagnostic, words::number};
use crate::language::eval::code::*;
use crate::language::eval::signature::Signature;
use crate::language::library::{self, habits};
use crate::language::source::Span;
use crate::language::syntax::ast::{self, ExprKind};
use crate::language::value::Run;
use crate::tracer::tape::Op;

/// A call looks past at most this many names that may hold no function.
const MOST_HIDDEN: usize = 16;

impl Resolver<'_, '_> {
    pub fn call(&mut self, callee: &ast::Expr, written: &[ast::Argument]) -> Form {
        let (mut arguments, mut method, mut name) = (Vec::new(), None, callee.span);
        let callee = match &callee.kind {
            ExprKind::Name => self.callee(name, false),
            ExprKind::Member(target, member) => {
                name = *member;
                if let Some(module) = self.module_named(target) {
                    self.export(module, name).map(|access| Callee::Named(vec![access], None))
                } else {
                    arguments.push(Argument { name: None, value: self.expr(target) });
                    method = Some(self.text(name).into());
                    self.callee(name, true)
                }
            }
            _ => Some(Callee::Value(self.expr(callee))),
        };
        for argument in written {
            let name = argument.name.map(|name| (self.text(name).into(), self.at(name)));
            arguments.push(Argument { name, value: self.expr(&argument.value) });
        }
        let Some(callee) = callee else { return Form::Broken(Vec::new()) };
        if let Callee::Named(others, Some(function)) = &callee
            && others.is_empty()
            && method.is_none()
        {
            self.frame().guards += u32::from(function.name == "assert");
            let by_position = arguments.iter().all(|argument| argument.name.is_none());
            if let Err(mut mistake) = Signature::Builtin(function).check(&arguments, self.at(name)) {
                let texts: Vec<&str> = written.iter().map(|argument| self.text(argument.value.span)).collect();
                if let Some(advice) = habits::instead_of_call(function.name, &texts).filter(|_| by_position) {
                    mistake.help = advice;
                }
                self.loader.reports.add(*mistake);
                return Form::Broken(Vec::new());
            }
            if function.name == "rgb" && by_position {
                self.doubt_fractions(written);
            }
            let op = match (function.run, function.name, arguments.len()) {
                (Run::Each(op), ..) => Some(op),
                (_, "min", 2) => Some(Op::Min),
                (_, "max", 2) => Some(Op::Max),
                _ => None,
            };
            if let Some(op) = op.filter(|_| by_position) {
                let second = arguments.drain(1..).next().map(|argument| argument.value);
                return each(op, function.name, arguments.remove(0).value, second);
            }
        }
        Form::Call(Box::new(Call { callee, name: self.at(name), method, arguments }))
    }

    /// Warns of POV-Ray's `rgb(1, 0.5, 0)`, which is all but black here. A very dark grey is taken as meant.
    fn doubt_fractions(&mut self, written: &[ast::Argument]) {
        let fraction = |argument: &ast::Argument| match argument.value.kind {
            ExprKind::Number(value @ 0.0..=1.0) => Some(value),
            _ => None,
        };
        let [r, g, b] = written else { return };
        let [Some(red), Some(green), Some(blue)] = [r, g, b].map(fraction) else { return };
        if red == green && green == blue && red.fract() == 0.0 {
            return;
        }
        let linear = [red, green, blue].map(number).join(", ");
        let bytes = [red, green, blue].map(|channel| number((channel * 255.0).round())).join(", ");
        let message = "`rgb` takes values from 0 to 255, so this is almost black";
        let help = format!("write `[{linear}]` for linear values, or `rgb({bytes})` for sRGB");
        self.report(Diagnostic::warning(Code::OtherLanguage, message, help).at(r.value.span.to(b.value.span)));
    }

    fn callee(&mut self, span: Span, is_method: bool) -> Option<Callee> {
        let name = self.text(span);
        let mut ids: Vec<usize> = self.meanings(name).take(MOST_HIDDEN).collect();
        let out_of_reach = ids.iter().copied().find(|id| self.is_out_of_reach(*id));
        ids.retain(|id| !self.is_out_of_reach(*id) && !matches!(self.bindings[*id].role, Role::Module(_)));
        let certain = ids.iter().position(|id| matches!(self.bindings[*id].role, Role::Fn(_)));
        ids.truncate(certain.map_or(ids.len(), |last| last + 1));
        let builtin = library::function(name).filter(|_| certain.is_none());
        if ids.is_empty() && builtin.is_none() {
            match (out_of_reach, self.unknown_function(span, is_method)) {
                (_, Some(mistake)) if is_method => self.loader.doubts.push((name.into(), mistake.shifted(self.base))),
                (Some(id), _) => self.out_of_reach(id, span),
                (None, mistake) => mistake.into_iter().for_each(|mistake| self.report(mistake)),
            }
            if !is_method {
                return None;
            }
        }
        Some(Callee::Named(ids.into_iter().map(|id| self.reach(id)).collect(), builtin))
    }
}
