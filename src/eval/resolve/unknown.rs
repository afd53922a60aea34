//! What to say of a name that means nothing.

use super::Resolver;
use super::scope::Role;
use crate::diag::{Code, Diagnostic, words::nearest};
use crate::library::{self, habits};
use crate::source::Span;
use crate::syntax::ast::{Pattern, StmtKind};
use crate::syntax::scan;

/// A generated file may have millions of names, and each misspelling is compared with at most this many.
const MOST_COMPARED: usize = 5_000;

impl Resolver<'_, '_> {
    /// Whether a mistake that has been reported may have taken this name's definition with it.
    fn may_be_lost(&self, name: &str) -> bool {
        let mentions = |hole: &Span| scan::tokens(self.text(*hole), 0).any(|token| token.text == name);
        self.partial || self.loader.reports.is_full() || self.script.file.holes.iter().any(mentions)
    }

    /// The report, with spans of the AST; or none, if it would follow from another.
    pub fn unknown_name(&mut self, span: Span, is_called: bool) -> Option<Diagnostic> {
        let name = self.text(span);
        if self.may_be_lost(name) || self.loader.doubts.len() > crate::diag::MOST_REPORTS * 20 {
            return None;
        }
        let message =
            if is_called { format!("there is no function `{name}`") } else { format!("`{name}` is not defined") };
        let error = |help: String| Diagnostic::error(Code::UnknownName, &message, help).at(span);
        let own = self.scopes.iter().flat_map(|scope| scope.names.keys()).map(|name| &**name);
        let constants = library::CONSTANTS.iter().filter(|_| !is_called).map(|constant| constant.name);
        let predefined = library::functions().filter(|_| is_called).map(|function| function.name).chain(constants);
        let meant = |meant: &str| error(format!("did you mean `{meant}`?")).replaced_by(meant);
        Some(if let Some(later) = self.defined_later(name, span) {
            error("move its definition above this line".into()).also(later, "defined only here")
        } else if let Some(kind) =
            library::kind(name).or_else(|| library::kind(habits::kind(name).filter(|_| is_called)?))
        {
            let help = match kind.fields.first().filter(|_| is_called) {
                Some(field) => format!("write `{} {{ {}: {} }}`", kind.name, field.name, field.ty.example()),
                None => format!("write `{} {{}}`", kind.name),
            };
            let message = format!("`{}` is a kind of node, so it needs braces", kind.name);
            let mistake = Diagnostic { message, ..error(help) };
            if is_called { mistake } else { mistake.replaced_by(format!("{name} {{}}")) }
        } else if let Some(choice) = choice_named(name).filter(|_| !is_called) {
            error(format!("a choice is a string: write `\"{choice}\"`")).replaced_by(format!("\"{choice}\""))
        } else if let Some(own) = nearest(name, own.take(MOST_COMPARED)) {
            meant(own)
        } else if let Some(advice) = habits::instead_of_name(name) {
            error(advice.into())
        } else if let Some(predefined) = habits::name(name).or(nearest(name, predefined)) {
            meant(predefined)
        } else if !is_called && name.len() == 6 && name.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            error(format!("a colour starts with `#`: write `#{name}`")).replaced_by(format!("#{name}"))
        } else if is_called {
            error(format!("define it with `fn {name}(…) {{ … }}`, or import the file that does"))
        } else {
            error(format!("define it above this line with `let {name} = …`"))
        })
    }

    fn defined_later(&self, name: &str, span: Span) -> Option<Span> {
        self.script.file.statements.iter().filter(|statement| statement.span.start > span.start).find_map(|statement| {
            let (StmtKind::Define { pattern: Pattern::Name(other), .. } | StmtKind::Param { name: other, .. }) =
                statement.kind
            else {
                return None;
            };
            (self.text(other) == name).then_some(other)
        })
    }

    /// `x = 1` with no `x`. The name is defined from here on, so that its uses are not reported too.
    pub fn assigned_before_defined(&mut self, span: Span) {
        let name = self.text(span);
        if !self.may_be_lost(name) {
            let own = self.scopes.iter().flat_map(|scope| scope.names.keys()).map(|name| &**name);
            let help = match nearest(name, own) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("define it with `let {name} = …`, or with `var {name} = …` if it is to change"),
            };
            self.report(Diagnostic::error(Code::UnknownName, format!("`{name}` is not defined"), help).at(span));
        }
        self.declare(span, Role::Let);
        self.bindings.last_mut().into_iter().for_each(|binding| binding.role = Role::Lost);
    }
}

fn choice_named(name: &str) -> Option<&'static str> {
    let choices = library::kinds().flat_map(|kind| kind.fields).flat_map(|field| match field.ty {
        crate::value::Type::Choice(choices) => choices,
        _ => &[],
    });
    choices.copied().find(|choice| *choice == name)
}
