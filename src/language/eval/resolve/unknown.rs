//! What to say of a name that means nothing.

use super::Resolver;
use super::scope::Role;
use crate::language::diag::{Code, Diagnostic, words::nearest};
use crate::language::library::{self, habits};
use crate::language::source::Span;
use crate::language::syntax::ast::{Pattern, StmtKind};
use crate::language::syntax::scan;
use crate::language::value::{Build, Kind, Type};

/// A generated file may have millions of names, and each misspelling is compared with at most this many.
const MOST_COMPARED: usize = 5_000;
/// Advice is dear, and most doubts come to nothing. A call past so many is reported only if it runs and fails.
const MOST_DOUBTS: usize = 20 * crate::language::diag::MOST_REPORTS;

impl Resolver<'_, '_> {
    /// Whether a mistake that has been reported may have taken this name's definition with it.
    fn may_be_lost(&self, name: &str) -> bool {
        let mentions = |hole: &Span| scan::tokens(self.text(*hole), 0).any(|token| token.text == name);
        self.partial || self.loader.reports.is_full() || self.script.file.holes.iter().any(mentions)
    }

    /// What is said of an unknown name before anything else: nothing if that would follow from another report, or that
    /// it is defined too late. Otherwise `advise` completes the report. Its spans are those of the AST.
    fn unknown(
        &self,
        span: Span,
        message: String,
        advise: impl FnOnce(Diagnostic) -> Diagnostic,
    ) -> Option<Diagnostic> {
        let name = self.text(span);
        if self.may_be_lost(name) {
            return None;
        }
        let mistake = Diagnostic::error(Code::UnknownName, message, "").at(span);
        Some(match self.defined_later(name, span) {
            Some(later) => mistake.helped("move its definition above this line").also(later, "defined only here"),
            None => advise(mistake),
        })
    }

    fn nearest_own(&self, name: &str) -> Option<&str> {
        let own = self.scopes.iter().flat_map(|scope| scope.names.keys()).map(|name| &**name);
        nearest(name, own.take(MOST_COMPARED))
    }

    /// For a name that is read.
    pub fn unknown_value(&self, span: Span) -> Option<Diagnostic> {
        let name = self.text(span);
        self.unknown(span, format!("`{name}` is not defined"), |mistake| {
            let write = |mistake: Diagnostic, lead: &str, meant: String| {
                mistake.helped(format!("{lead}write `{meant}`")).replaced_by(meant)
            };
            let field = self.field_before(span);
            let material = habits::kind(name).filter(|kind| matches!(kind.build, Build::Material(_)));
            let constants = library::CONSTANTS.iter().map(|constant| constant.name);
            if field.is_some_and(|field| is_choice(field, name)) {
                write(mistake, "a choice is a string: ", format!("\"{name}\""))
            } else if library::kind(name).is_some() {
                write(needs_braces(mistake, name), "", format!("{name} {{}}"))
            } else if let Some(own) = self.nearest_own(name) {
                mistake.suggesting(own)
            } else if let Some(material) = material.filter(|_| field == Some("material")) {
                write(mistake, "", format!("{} {{}}", material.name))
            } else if let Some(advice) = self.instead_of_keyword(span).or(habits::instead_of_value(name)) {
                mistake.helped(advice)
            } else if let Some(predefined) = habits::constant(name).or(nearest(name, constants)) {
                mistake.suggesting(predefined)
            } else if name.len() == 6 && name.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                write(mistake, "a colour starts with `#`: ", format!("#{name}"))
            } else {
                mistake.helped(format!("define it above this line with `let {name} = …`"))
            }
        })
    }

    /// For a name that is called, as `name(…)` or as `thing.name(…)`.
    pub fn unknown_function(&self, span: Span, is_method: bool) -> Option<Diagnostic> {
        if is_method && self.loader.doubts.len() > MOST_DOUBTS {
            return None;
        }
        let name = self.text(span);
        self.unknown(span, format!("there is no function `{name}`"), |mistake| {
            // Of the kinds, only an operation on shapes can be meant after a `.`.
            let could_be_meant = |kind: &&Kind| !is_method || kind.holds_statements();
            let functions = library::functions().map(|function| function.name);
            if let Some(kind) = library::kind(name).filter(could_be_meant) {
                needs_braces(mistake, name).helped(format!("write `{}`", outline(kind)))
            } else if let Some(advice) = habits::instead_of_function(name) {
                mistake.helped(advice)
            } else if let Some(meant) = self.nearest_own(name).or(habits::function(name)) {
                mistake.suggesting(meant)
            } else if let Some(kind) = habits::kind(name).filter(could_be_meant) {
                mistake.helped(format!("this is a node, which needs braces: write `{}`", outline(kind)))
            } else if let Some(advice) = habits::instead_of_kind(name) {
                mistake.helped(advice)
            } else if let Some(field) = as_field(name).filter(|_| is_method) {
                mistake.helped(format!("give it in the node's braces, as `{field}`"))
            } else if let Some(meant) = nearest(name, functions) {
                mistake.suggesting(meant)
            } else {
                mistake.helped(format!("define it with `fn {name}(…) {{ … }}`, or import the file that does"))
            }
        })
    }

    /// The field whose value starts here.
    fn field_before(&self, span: Span) -> Option<&str> {
        let before = self.script.source.text[..span.start as usize].trim_end().strip_suffix(':')?.trim_end();
        before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next()
    }

    /// For another language's keyword on a line of its own. Anywhere else, `end` is a fine name.
    fn instead_of_keyword(&self, span: Span) -> Option<&'static str> {
        let source = &self.script.source;
        match self.text(source.line(source.line_of(span.start))).trim().trim_end_matches(';') {
            "end" | "endif" | "endfor" | "done" => Some("remove it: a block ends with `}`"),
            "pass" => Some("remove it: a block may be empty, as in `{}`"),
            _ => None,
        }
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
            let help = match self.nearest_own(name) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("define it with `let {name} = …`, or with `var {name} = …` if it is to change"),
            };
            self.report(Diagnostic::error(Code::UnknownName, format!("`{name}` is not defined"), help).at(span));
        }
        self.declare(span, Role::Let);
        self.bindings.last_mut().into_iter().for_each(|binding| binding.role = Role::Lost);
    }
}

fn needs_braces(mistake: Diagnostic, kind: &str) -> Diagnostic {
    Diagnostic { message: format!("`{kind}` is a kind of node, so it needs braces"), ..mistake }
}

/// As `sphere { center: …, radius: … }`: a kind with the fields that it needs, or with its first two.
fn outline(kind: &Kind) -> String {
    let is_wanted = |(index, field): &(usize, &crate::language::value::Field)| {
        let is_look =
            matches!(field.name, "shadow" | "visible" | "material" | "bump") || field.name == "color" && *index > 0;
        field.is_required() || *index < 2 && !is_look
    };
    let fields = kind.fields.iter().enumerate().filter(is_wanted);
    let fields: Vec<String> = fields.map(|(_, field)| format!("{}: …", field.name)).collect();
    let inside = if fields.is_empty() { "…".into() } else { fields.join(", ") };
    format!("{} {{ {inside} }}", kind.name)
}

/// As `radius: …` or `material: glass {}`, for a word that names a field or a material.
fn as_field(word: &str) -> Option<String> {
    if library::kind(word).is_some_and(|kind| matches!(kind.build, Build::Material(_))) {
        return Some(format!("material: {word} {{}}"));
    }
    library::kinds().any(|kind| kind.index_of(word).is_some()).then(|| format!("{word}: …"))
}

/// Whether a field of this name, in any kind, has this among its choices.
fn is_choice(field: &str, word: &str) -> bool {
    let mut fields = library::kinds().flat_map(|kind| kind.fields).filter(|other| other.name == field);
    fields.any(|field| matches!(field.ty, Type::Choice(choices) if choices.contains(&word)))
}
