//! Nodes: their kinds and the names of their fields.

use super::Resolver;
use crate::language::diag::words::{excerpt, listing, nearest};
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::code::*;
use crate::language::eval::missing_field;
use crate::language::library::{self, habits};
use crate::language::source::Span;
use crate::language::syntax::ast::{self, ExprKind, StmtKind};
use crate::language::value::{Build, Key, Keys, Kind, Value};
use std::rc::Rc;

fn is_entry(statement: &ast::Stmt) -> bool {
    matches!(statement.kind, StmtKind::Field { .. } | StmtKind::Expr(ast::Expr { kind: ExprKind::Spread(_), .. }))
}

impl Resolver<'_, '_> {
    pub fn node(&mut self, name: Span, body: &ast::Block) -> Form {
        let Some(kind) = library::kind(self.text(name)) else {
            let mistake = self.unknown_kind(name, body);
            self.report(mistake);
            let values = body.statements.iter().filter_map(|statement| match &statement.kind {
                StmtKind::Field { value, .. } => Some(self.expr(value)),
                _ => None,
            });
            return Form::Broken(values.collect());
        };
        self.scoped(|this| {
            let mut node = Node {
                kind,
                name: this.at(name),
                bases: vec![],
                fields: vec![],
                body: Block::default(),
                broken: false,
            };
            let others = body.statements.iter().filter(|statement| !is_entry(statement));
            if kind.holds_statements() {
                node.body = this.statements(others);
            } else {
                // Values without names are one habit, however many there are.
                let mut unnamed = 0;
                others.for_each(|statement| {
                    let is_value =
                        matches!(&statement.kind, StmtKind::Expr(value) if !matches!(value.kind, ExprKind::Node(..)));
                    unnamed += usize::from(is_value);
                    if !is_value || unnamed == 1 {
                        this.not_a_field(kind, statement);
                    }
                    node.broken = true;
                });
            }
            node.broken |= this.has_repeats(kind, body);
            if matches!(kind.build, Build::Record) { this.record(body, node.broken) } else { this.fields(node, body) }
        })
    }

    fn has_repeats(&mut self, kind: &Kind, body: &ast::Block) -> bool {
        let (mut seen, mut found) = (rustc_hash::FxHashMap::default(), false);
        for statement in &body.statements {
            if let StmtKind::Field { name, .. } = statement.kind
                && let Some(first) = seen.insert(self.text(name).trim_matches('"'), name)
            {
                let message = format!("`{}` is given twice in this `{}`", self.text(name), kind.name);
                let mistake = Diagnostic::error(Code::Repeated, message, "remove one of them").at(name);
                self.report(mistake.also(first, "first given here"));
                found = true;
            }
        }
        found
    }

    fn record(&mut self, body: &ast::Block, broken: bool) -> Form {
        let (mut keys, mut entries) = (Keys::default(), Vec::new());
        for statement in &body.statements {
            match &statement.kind {
                StmtKind::Field { name: written, value } => {
                    let name = self.text(*written).trim_matches('"');
                    self.loader.record_fields.insert(name.into());
                    keys.insert(Key(Value::text(name, self.at(*written))));
                    entries.push(Item { value: self.expr(value), spread: false });
                }
                StmtKind::Expr(ast::Expr { kind: ExprKind::Spread(base), .. }) => {
                    entries.push(Item { value: self.expr(base), spread: true })
                }
                _ => {}
            }
        }
        if broken {
            return Form::Broken(entries.into_iter().map(|item| item.value).collect());
        }
        Form::Record(Box::new(Record { keys: Rc::new(keys), entries }))
    }

    fn fields(&mut self, mut node: Node, body: &ast::Block) -> Form {
        let mut last_advice = None;
        for statement in &body.statements {
            match &statement.kind {
                StmtKind::Field { name, value } => match (node.kind.index_of(self.text(*name)), self.expr(value)) {
                    (Some(index), value) => node.fields.push((index, value)),
                    (None, _)
                        if let Some(bare) = self.text(*name).strip_prefix('"').and_then(|it| it.strip_suffix('"')) =>
                    {
                        let message = "a field's name has no quotes, except in a `record`";
                        let mistake = Diagnostic::error(Code::Syntax, message, format!("write `{}:`", excerpt(bare)));
                        self.report(mistake.at(*name).replaced_by(bare));
                        node.broken = true;
                    }
                    (None, _) => {
                        // A box's `from` and `to` are one mistake, with one piece of advice.
                        let advice = habits::instead_of_field(node.kind, self.text(*name));
                        if advice.is_none() || advice != last_advice {
                            self.report(unknown_field(node.kind, self.text(*name), *name));
                        }
                        last_advice = advice;
                        node.broken = true;
                    }
                },
                StmtKind::Expr(ast::Expr { kind: ExprKind::Spread(base), .. }) => node.bases.push(self.expr(base)),
                _ => {}
            }
        }
        if !node.broken
            && node.bases.is_empty()
            && let Some(mistake) =
                missing_field(node.kind, |index| node.fields.iter().any(|(given, _)| *given == index))
        {
            self.loader.reports.add(mistake.at(node.name));
            node.broken = true;
        }
        Form::Node(Box::new(node))
    }

    fn not_a_field(&mut self, kind: &Kind, statement: &ast::Stmt) {
        let (span, name) = (statement.span, kind.name);
        let misplaced = |help: String| Diagnostic::error(Code::Misplaced, format!("`{name}` holds only fields"), help);
        let mistake = match &statement.kind {
            StmtKind::Expr(ast::Expr { kind: ExprKind::Hole, .. }) => return,
            StmtKind::Assign { target, op: None, sign, value } => {
                let help = format!("write `{}: {}`", excerpt(self.text(target.span)), excerpt(self.text(value.span)));
                let mistake = Diagnostic::error(Code::Syntax, "a field takes `:`, not `=`", help).at(*sign);
                mistake.fixed_by(Span { start: target.span.end, end: sign.end }, ":")
            }
            StmtKind::Expr(ast::Expr { kind: ExprKind::Node(inner, _), .. }) => {
                let inner_kind = library::kind(self.text(*inner)).or_else(|| habits::kind(self.text(*inner)));
                let help = match inner_kind.map(|inner| (inner.name, inner.build)) {
                    Some((inner, Build::Material(_))) => format!("write `material: {inner} {{ … }}`"),
                    _ => format!("close the `{name}` with `}}` before this; `group {{ … }}` holds several shapes"),
                };
                misplaced(help).at(*inner)
            }
            StmtKind::Expr(value) => {
                let field = kind.fields.first().map_or("name", |field| field.name);
                let example = kind.fields.first().map_or("1".into(), |field| field.ty.example());
                misplaced(format!("each value needs its name, as in `{field}: {example}`"))
                    .at(value.span)
                    .labelled("this has no name")
            }
            _ => misplaced(format!("move this statement before the `{name}`")).at(span),
        };
        self.report(mistake);
    }

    fn unknown_kind(&self, span: Span, body: &ast::Block) -> Diagnostic {
        let name = self.text(span);
        let help = "`rts doc` lists the kinds; a part of your own is a `fn`, and is called with parentheses";
        let mistake = Diagnostic::error(Code::UnknownKind, format!("there is no kind `{name}`"), help).at(span);
        let holds_nodes = body.statements.iter().any(|statement| {
            matches!(&statement.kind, StmtKind::Expr(ast::Expr { kind: ExprKind::Node(..) | ExprKind::Call(..), .. }))
        });
        let advice = if holds_nodes { habits::instead_of_group(name) } else { habits::instead_of_kind(name) };
        let meant = habits::kind(name).map(|kind| kind.name).or(nearest(name, library::kinds().map(|kind| kind.name)));
        let call_it = format!("`{name}` is a function: call it, as in `{name}(…)`");
        match (self.meanings(name).next(), advice, meant) {
            (Some(id), ..) if matches!(self.bindings[id].role, super::scope::Role::Fn(_)) => mistake.helped(call_it),
            (Some(_), _, None) => {
                mistake.helped(format!("`{name}` is a value: to start from its fields, write `kind {{ ..{name}, … }}`"))
            }
            (_, Some(advice), _) => mistake.helped(advice),
            (.., Some(meant)) => mistake.suggesting(meant),
            _ if library::function(name).is_some() => mistake.helped(call_it),
            _ => mistake,
        }
    }
}

pub fn unknown_field(kind: &Kind, name: &str, span: Span) -> Diagnostic {
    let message = format!("`{}` has no field `{name}`", kind.name);
    let fields = kind.fields.iter().map(|field| field.name);
    let mistake = Diagnostic::error(Code::UnknownField, message, "").at(span).labelled("unknown field");
    if let Some(meant) = habits::field(kind, name) {
        mistake.suggesting(meant)
    } else if let Some(advice) = habits::instead_of_field(kind, name) {
        mistake.helped(with_its_cost(kind, advice))
    } else if let Some(advice) = belongs_elsewhere(kind, name) {
        mistake.helped(with_its_cost(kind, &advice))
    } else if kind.fields.is_empty() {
        mistake.helped("it has no fields: read those of what it was made from")
    } else if let Some(meant) = nearest(name, fields.clone()) {
        mistake.suggesting(meant)
    } else {
        mistake.helped(format!("its fields are {}", listing(fields, "and")))
    }
}

/// Advice to give a model a `material` must say what is lost by that.
fn with_its_cost(kind: &Kind, advice: &str) -> String {
    if kind.index_of("materials").is_none() || !advice.contains("`material: ") {
        return advice.into();
    }
    format!(
        "{advice}; that replaces all of a file's own materials and textures, and `materials` only those that it names"
    )
}

/// For a material's field in a shape, or one setting's field in another.
fn belongs_elsewhere(kind: &Kind, field: &str) -> Option<String> {
    let is_shape = kind.index_of("material").is_some();
    let could_own = |other: &&Kind| match other.build {
        Build::Material(_) => is_shape,
        Build::Setting(_) => matches!(kind.build, Build::Setting(_)),
        _ => false,
    };
    let owners = library::kinds().filter(could_own).filter(|other| other.index_of(field).is_some());
    // `phong` has a field for nearly everything, so any other owner is the likelier.
    let owner = owners.min_by_key(|owner| owner.name == "phong")?.name;
    Some(if is_shape {
        format!("it belongs to a material: `material: {owner} {{ {field}: … }}`")
    } else {
        format!("it belongs to another setting: `{owner} {{ {field}: … }}`")
    })
}
