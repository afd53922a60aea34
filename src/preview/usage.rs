//! Which `param`s a script uses as whole numbers, and which as colours; and where it writes what can be tuned.
//!
//! Some places demand one or the other: an index, the end of a loop, a field of that type. The demand is handed back from
//! there, through sums and products, `let`s and the arguments of functions. It is a guess that only picks a control, so
//! names are told apart by the `fn` that they are in and no finer.

use super::edits::{Signatures, Tunable, signatures};
use crate::language::library;
use crate::language::source::Span;
use crate::language::syntax::Script;
use crate::language::syntax::ast::{Argument, Clause, Expr, ExprKind, Operator, Pattern, Stmt, StmtKind};
use crate::language::value::{Field, Kind, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub whole: FxHashSet<String>,
    pub colors: FxHashSet<String>,
    pub(super) signatures: Signatures,
}

/// Something that a value goes into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sink<'s> {
    Whole,
    /// A side of `==`. That is a sign of a whole number, unless it also goes where any number will do.
    Equality,
    Smooth,
    Color,
    /// The `fn` that it belongs to, which is empty for the top of a file; and the name.
    Name(&'s str, &'s str),
    /// A `fn`, and the place of an argument.
    Argument(&'s str, usize),
}

/// For each sink, those whose values go into it.
type Flows<'s> = FxHashMap<Sink<'s>, FxHashSet<Sink<'s>>>;

#[derive(Default)]
struct Found<'s> {
    flows: Flows<'s>,
    written: Vec<(Tunable, &'s str)>,
}

impl Usage {
    /// It recurses as deep as the scripts nest.
    pub fn of(scripts: &[Arc<Script>]) -> Self {
        let mut found = Found::default();
        for script in scripts {
            let mut reader = Reader { text: &script.source.text, function: "", locals: Vec::new(), found: &mut found };
            reader.statements(&script.file.statements, None);
        }
        let [mut whole, compared, smooth, colors] =
            [Sink::Whole, Sink::Equality, Sink::Smooth, Sink::Color].map(|sink| sources_of(sink, &found.flows));
        whole.extend(compared.difference(&smooth).cloned());
        Self { whole, colors, signatures: signatures(&found.written, scripts) }
    }
}

fn sources_of(sink: Sink, flows: &Flows) -> FxHashSet<String> {
    let mut reached = FxHashSet::default();
    let mut waiting = vec![sink];
    while let Some(sink) = waiting.pop() {
        waiting.extend(flows.get(&sink).into_iter().flatten().filter(|source| reached.insert(**source)));
    }
    reached
        .into_iter()
        .filter_map(|sink| if let Sink::Name("", name) = sink { Some(name.into()) } else { None })
        .collect()
}

fn demand_of(field: Option<&Field>) -> Option<Sink<'static>> {
    match field?.ty {
        Type::Whole(_) => Some(Sink::Whole),
        Type::Number(_) | Type::Size => Some(Sink::Smooth),
        Type::Color => Some(Sink::Color),
        _ => None,
    }
}

struct Reader<'s, 'f> {
    text: &'s str,
    function: &'s str,
    /// The names that belong to that function.
    locals: Vec<&'s str>,
    found: &'f mut Found<'s>,
}

impl<'s> Reader<'s, '_> {
    fn word(&self, span: Span) -> &'s str {
        &self.text[span.range()]
    }

    fn name(&self, span: Span) -> Sink<'s> {
        let name = self.word(span);
        Sink::Name(if self.locals.contains(&name) { self.function } else { "" }, name)
    }

    fn declare(&mut self, pattern: &Pattern) -> Option<Sink<'s>> {
        let Pattern::Name(span) = pattern else { return None };
        if !self.function.is_empty() {
            self.locals.push(self.word(*span));
        }
        Some(self.name(*span))
    }

    /// `kind` is that of the node that they are in.
    fn statements(&mut self, statements: &[Stmt], kind: Option<&Kind>) {
        for statement in statements {
            match &statement.kind {
                StmtKind::Define { pattern, value, .. } => {
                    let sink = self.declare(pattern);
                    self.expr(value, sink);
                }
                StmtKind::Param { name, value, range } => {
                    self.found.written.push((Tunable::Param(self.word(*name).into()), self.word(value.span)));
                    let ends = match range.as_deref().map(|range| &range.kind) {
                        Some(ExprKind::Binary(_, _, ends)) => ends.as_slice(),
                        _ => &[],
                    };
                    ends.iter().chain([value]).for_each(|expr| self.expr(expr, Some(self.name(*name))));
                }
                StmtKind::Function { name, parameters, body } => {
                    let function = self.word(*name);
                    let mut inner = Reader { text: self.text, function, locals: Vec::new(), found: self.found };
                    for (place, parameter) in parameters.iter().enumerate() {
                        let Some(sink) = inner.declare(&parameter.pattern) else { continue };
                        inner.found.flows.entry(sink).or_default().insert(Sink::Argument(function, place));
                        parameter.default.iter().for_each(|default| inner.expr(default, Some(sink)));
                    }
                    inner.statements(&body.statements, None);
                }
                StmtKind::Assign { target, value, .. } => {
                    self.expr(target, None);
                    self.expr(value, matches!(target.kind, ExprKind::Name).then(|| self.name(target.span)));
                }
                StmtKind::For { pattern, over: head, body } => {
                    self.expr(head, None);
                    self.declare(pattern);
                    self.statements(&body.statements, kind);
                }
                StmtKind::While { condition, body } => {
                    self.expr(condition, None);
                    self.statements(&body.statements, kind);
                }
                StmtKind::Field { name, value } => {
                    let name = self.word(*name);
                    let tunable = kind.and_then(|kind| Tunable::of_field(kind.name, name));
                    self.found.written.extend(tunable.map(|tunable| (tunable, &self.text[value.span.range()])));
                    self.expr(
                        value,
                        demand_of(kind.and_then(|kind| kind.fields.iter().find(|field| field.name == name))),
                    );
                }
                StmtKind::Expr(value) | StmtKind::Return(Some(value)) => self.expr(value, None),
                StmtKind::Break | StmtKind::Continue | StmtKind::Return(None) | StmtKind::Import { .. } => {}
            }
        }
    }

    /// `sink` is what its value goes into.
    fn expr(&mut self, expr: &Expr, sink: Option<Sink<'s>>) {
        match &expr.kind {
            ExprKind::Name if let Some(sink) = sink => {
                let source = self.name(expr.span);
                self.found.flows.entry(sink).or_default().insert(source);
            }
            ExprKind::Negate(inner) | ExprKind::Parentheses(inner) | ExprKind::Closure(_, inner) => {
                self.expr(inner, sink)
            }
            ExprKind::Not(inner) | ExprKind::Spread(inner) | ExprKind::Member(inner, _) => self.expr(inner, None),
            ExprKind::Binary(operator, _, operands) => {
                let sinks = match operator {
                    Operator::Add | Operator::Subtract | Operator::Multiply => [sink; 2],
                    Operator::Until | Operator::Through => [Some(Sink::Whole); 2],
                    Operator::Equal | Operator::NotEqual => [Some(Sink::Equality); 2],
                    _ => [None; 2],
                };
                operands.iter().zip(sinks).for_each(|(operand, sink)| self.expr(operand, sink));
            }
            ExprKind::Index(operands) => {
                self.expr(&operands[0], None);
                // An index often wraps round.
                match &operands[1].kind {
                    ExprKind::Binary(Operator::Remainder, _, sides) => {
                        sides.iter().for_each(|side| self.expr(side, Some(Sink::Whole)));
                    }
                    _ => self.expr(&operands[1], Some(Sink::Whole)),
                }
            }
            ExprKind::List(items) => items.iter().for_each(|item| self.expr(item, None)),
            ExprKind::Comprehension(value, clauses) => {
                clauses.iter().for_each(|(Clause::For(_, head) | Clause::If(head))| self.expr(head, None));
                self.expr(value, None);
            }
            ExprKind::Node(kind, body) => {
                self.statements(&body.statements, library::kind(self.word(*kind)));
            }
            ExprKind::Block(block) => self.statements(&block.statements, None),
            ExprKind::If(condition, then, otherwise) => {
                self.expr(condition, None);
                self.statements(&then.statements, None);
                otherwise.iter().for_each(|otherwise| self.expr(otherwise, None));
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, sink),
            _ => {}
        }
    }

    fn call(&mut self, callee: &Expr, arguments: &[Argument], sink: Option<Sink<'s>>) {
        let (function, receiver) = match &callee.kind {
            ExprKind::Name => (self.word(callee.span), None),
            ExprKind::Member(receiver, name) => (self.word(*name), Some((None, &**receiver))),
            _ => ("", None),
        };
        let parameters = library::function(function).map(|builtin| builtin.parameters);
        let arguments = receiver.into_iter().chain(arguments.iter().map(|own| (own.name, &own.value)));
        for (place, (name, value)) in arguments.enumerate() {
            let name = name.map(|name| self.word(name));
            let own = match (parameters, name) {
                _ if function == self.function && self.counts_down(value) => Some(Sink::Whole),
                _ if ["min", "max", "abs", "clamp"].contains(&function) || function == "mix" && place < 2 => sink,
                (Some(parameters), Some(name)) => demand_of(parameters.iter().find(|field| field.name == name)),
                (Some(parameters), None) => demand_of(parameters.get(place)),
                (None, Some(name)) => Some(Sink::Name(function, name)),
                (None, None) => Some(Sink::Argument(function, place)),
            };
            self.expr(value, own);
        }
    }

    /// Whether it is like the `depth - 1` of a function that calls itself.
    fn counts_down(&self, argument: &Expr) -> bool {
        matches!(&argument.kind, ExprKind::Binary(Operator::Subtract, _, sides) if self.word(sides[1].span) == "1")
    }
}
