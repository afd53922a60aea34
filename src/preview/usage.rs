//! Which `param`s a script uses as whole numbers, and which as colours.
//!
//! Some places demand one or the other: an index, the end of a loop, a field of that type. The demand is handed back from
//! there, through sums and products, `let`s and the arguments of functions. It is a guess that only picks a control, so
//! names are told apart by the `fn` that they are in and no finer.

use crate::language::library;
use crate::language::source::Span;
use crate::language::syntax::Script;
use crate::language::syntax::ast::{Argument, Clause, Expr, ExprKind, Operator, Pattern, Stmt, StmtKind};
use crate::language::value::{Field, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub whole: FxHashSet<String>,
    pub colors: FxHashSet<String>,
}

/// Something that a value goes into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sink<'s> {
    Whole,
    Color,
    /// The `fn` that it belongs to, which is empty for the top of a file; and the name.
    Name(&'s str, &'s str),
    /// A `fn`, and the place of an argument.
    Argument(&'s str, usize),
}

/// For each sink, those whose values go into it.
type Flows<'s> = FxHashMap<Sink<'s>, FxHashSet<Sink<'s>>>;

impl Usage {
    /// It recurses as deep as the scripts nest.
    pub fn of(scripts: &[Arc<Script>]) -> Self {
        let mut flows = Flows::default();
        for script in scripts {
            let mut reader = Reader { text: &script.source.text, function: "", locals: Vec::new(), flows: &mut flows };
            reader.statements(&script.file.statements, &[]);
        }
        Self { whole: sources_of(Sink::Whole, &flows), colors: sources_of(Sink::Color, &flows) }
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
        Type::Color => Some(Sink::Color),
        _ => None,
    }
}

struct Reader<'s, 'f> {
    text: &'s str,
    function: &'s str,
    /// The names that belong to that function.
    locals: Vec<&'s str>,
    flows: &'f mut Flows<'s>,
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

    /// `fields` are those of the node that they are in.
    fn statements(&mut self, statements: &[Stmt], fields: &[Field]) {
        for statement in statements {
            match &statement.kind {
                StmtKind::Define { pattern, value, .. } => {
                    let sink = self.declare(pattern);
                    self.expr(value, sink);
                }
                StmtKind::Param { name, value, range } => {
                    let ends = match range.as_deref().map(|range| &range.kind) {
                        Some(ExprKind::Binary(_, _, ends)) => ends.as_slice(),
                        _ => &[],
                    };
                    ends.iter().chain([value]).for_each(|expr| self.expr(expr, Some(self.name(*name))));
                }
                StmtKind::Function { name, parameters, body } => {
                    let function = self.word(*name);
                    let mut inner = Reader { text: self.text, function, locals: Vec::new(), flows: self.flows };
                    for (place, parameter) in parameters.iter().enumerate() {
                        let Some(sink) = inner.declare(&parameter.pattern) else { continue };
                        inner.flows.entry(sink).or_default().insert(Sink::Argument(function, place));
                        parameter.default.iter().for_each(|default| inner.expr(default, Some(sink)));
                    }
                    inner.statements(&body.statements, &[]);
                }
                StmtKind::Assign { target, value, .. } => {
                    self.expr(target, None);
                    self.expr(value, matches!(target.kind, ExprKind::Name).then(|| self.name(target.span)));
                }
                StmtKind::For { pattern, over: head, body } => {
                    self.expr(head, None);
                    self.declare(pattern);
                    self.statements(&body.statements, fields);
                }
                StmtKind::While { condition, body } => {
                    self.expr(condition, None);
                    self.statements(&body.statements, fields);
                }
                StmtKind::Field { name, value } => {
                    self.expr(value, demand_of(fields.iter().find(|field| field.name == self.word(*name))));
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
                self.flows.entry(sink).or_default().insert(source);
            }
            ExprKind::Negate(inner) | ExprKind::Parentheses(inner) | ExprKind::Closure(_, inner) => {
                self.expr(inner, sink)
            }
            ExprKind::Not(inner) | ExprKind::Spread(inner) | ExprKind::Member(inner, _) => self.expr(inner, None),
            ExprKind::Binary(operator, _, operands) => {
                let sinks = match operator {
                    Operator::Add | Operator::Subtract | Operator::Multiply => [sink; 2],
                    Operator::Until | Operator::Through | Operator::Equal | Operator::NotEqual => {
                        [Some(Sink::Whole); 2]
                    }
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
                self.statements(&body.statements, library::kind(self.word(*kind)).map_or(&[], |kind| kind.fields));
            }
            ExprKind::Block(block) => self.statements(&block.statements, &[]),
            ExprKind::If(condition, then, otherwise) => {
                self.expr(condition, None);
                self.statements(&then.statements, &[]);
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
