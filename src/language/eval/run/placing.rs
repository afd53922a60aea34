//! What a block has placed, and the value that this gives it.

use super::{Flow, Machine, faults::too_deep};
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::code;
use crate::language::library;
use crate::language::source::Span;
use crate::language::value::{Assembly, Limits, Made, Node, Stop, Value};
use crate::tracer::world::{Body, Object, Operation};
use std::rc::Rc;

#[derive(Default)]
pub enum Placed {
    #[default]
    Nothing,
    /// With the statement that placed it.
    One(Value, Span),
    Several(Box<Assembly>),
}

impl Machine<'_> {
    #[inline]
    pub(super) fn place(&mut self, value: Value, span: Span, placed: &mut Placed) -> Flow<()> {
        match (&mut *placed, &value) {
            (_, Value::Nothing) => Ok(()),
            (Placed::Several(assembly), _) => self.add(assembly, &value, span),
            (Placed::Nothing, _) => {
                *placed = Placed::One(value, span);
                Ok(())
            }
            (Placed::One(..), _) => {
                *placed = Placed::Several(Box::new(self.assemble(std::mem::take(placed))?));
                self.place(value, span, placed)
            }
        }
    }

    #[inline]
    fn add(&mut self, assembly: &mut Assembly, value: &Value, span: Span) -> Flow<()> {
        let lights = assembly.lights.len();
        assembly.place(value, span, &self.options.limits).map_err(|fault| self.raise(fault, span, &[]))?;
        self.tick(8 * value.weight() + (assembly.lights.len() - lights) as u64, span)
    }

    pub(super) fn assemble(&mut self, placed: Placed) -> Flow<Assembly> {
        let mut assembly = Assembly::default();
        match placed {
            Placed::Nothing => {}
            Placed::One(value, span) => self.add(&mut assembly, &value, span)?,
            Placed::Several(several) => assembly = *several,
        }
        Ok(assembly)
    }

    /// The value of a block that placed this, and whose last expression, if it placed nothing, gave `last`.
    #[inline]
    pub(super) fn conclude(&mut self, placed: Placed, last: Option<(Value, Span)>, span: Span) -> Flow {
        match (placed, last) {
            (Placed::Nothing, last) => Ok(last.map_or(Value::Nothing, |(value, _)| value)),
            (Placed::One(empty, _), Some((value, _))) if empty.items().is_some_and(|items| items.is_empty()) => {
                Ok(value)
            }
            (_, Some((value, span))) => Err(self.dropped(&value, span)),
            (Placed::One(value, _), None) => Ok(value),
            (Placed::Several(assembly), None) => self.group_of(*assembly, span),
        }
    }

    pub(super) fn group_of(&mut self, assembly: Assembly, span: Span) -> Flow {
        let depth = self.depth_of(&assembly, span)?;
        let made = Made::Parts(Box::new(assembly.into_parts(None, Default::default())));
        Ok(Value::Node(Rc::new(Node {
            kind: library::GROUP,
            given: Default::default(),
            made,
            depth,
            span,
            caveats: None,
        })))
    }

    /// Places what one statement placed as one thing, even if that came to nothing.
    pub(super) fn place_operand(&mut self, own: Placed, statement: &code::Stmt, placed: &mut Placed) -> Flow<()> {
        let mut all = match own {
            Placed::One(value, span) if value.node().is_some_and(|node| matches!(node.made, Made::Shape(_))) => {
                return self.place(value, span, placed);
            }
            Placed::Nothing if !may_place(statement) => return Ok(()),
            own => self.assemble(own)?,
        };
        let is_empty = all.shapes.count() == 0 && all.lights.is_empty() && all.settings.is_empty();
        let shapes = match all.shapes.objects() {
            [only] => Some(only.clone()),
            [] if !is_empty => None,
            _ => Some(Object::new(Body::Group(std::mem::take(&mut all.shapes).into()), None)),
        };
        let mut group = self.group_of(Assembly { shapes: Default::default(), ..all }, statement.span)?;
        if let Value::Node(node) = &mut group
            && let Some(Node { made: Made::Parts(parts), .. }) = Rc::get_mut(node)
        {
            parts.shapes = shapes;
        }
        self.place(group, statement.span, placed)
    }

    /// Makes what was placed the operands of `operation`, if there is one.
    pub(super) fn operate(
        &mut self,
        mut all: Assembly,
        operation: Option<Operation>,
        node: &code::Node,
    ) -> Flow<Assembly> {
        all.shapes.operation = operation;
        let Some(start) = operation.and_then(|_| all.shapes.first_hollow()) else { return Ok(all) };
        let (source, at) = self.sources.locate(Span { start, end: start });
        let length = crate::language::syntax::scan::tokens(&source.text, at.start as usize)
            .next()
            .map_or(0, |token| token.text.len() as u32);
        let message = format!(
            "this shape has no inside, so it cannot be part of {} `{}`",
            if operation == Some(Operation::Intersection) { "an" } else { "a" },
            node.kind.name
        );
        let help = "a `quad`, `triangle`, `disk`, cloud of points, mesh with holes, or `text` that is flat or faces the camera is no solid: use a thin `box` or `cylinder`, or a `plane`; `group` joins any shapes";
        Err(self.fail(
            Diagnostic::error(Code::BadShape, message, help)
                .at(Span { start, end: start + length })
                .also(node.name, "this takes solids"),
        ))
    }

    pub(super) fn depth_of(&mut self, assembly: &Assembly, span: Span) -> Flow<u32> {
        self.steps += 30;
        let depth = assembly.shapes.depth() + 1;
        if depth > Limits::DEPTH { Err(self.raise(too_deep(), span, &[])) } else { Ok(depth) }
    }

    #[cold]
    pub(super) fn dropped(&mut self, value: &Value, span: Span) -> Stop {
        let help = match value {
            Value::Node(node) => format!("give it to a shape: `sphere {{ material: {} {{ … }} }}`", node.kind.name),
            Value::Closure(_) | Value::Builtin(_) => "to call it, add `()`".into(),
            Value::Bool(_) => "to assign, write `=`; to check, `assert(…)`".into(),
            _ if self.sources.text(span).starts_with('-') => {
                "to subtract from the line above, put a space after the `-`".into()
            }
            Value::List(_) if value.items().is_some_and(|items| items.iter().any(|item| item.node().is_some())) => {
                "a list is placed only if all of it is shapes and lights".into()
            }
            _ => "name it with `let`, or show it with `print(…)`; a transform gives a new value and changes nothing"
                .into(),
        };
        let message = format!("{} is computed and then dropped", value.describe());
        self.fail(Diagnostic::error(Code::DroppedValue, message, help).at(span))
    }
}

/// Whether a statement is written to place something, and not only to compute or to check.
fn may_place(statement: &code::Stmt) -> bool {
    use code::{Action, Callee, Form};
    let any_in = |block: &code::Block| block.statements.iter().any(may_place);
    match &statement.action {
        Action::For(.., body) | Action::While(_, body) => any_in(body),
        Action::Expr(expr) => match &expr.form {
            Form::If(choice) => any_in(&choice.then) || any_in(&choice.otherwise),
            Form::Call(call) => {
                !matches!(call.callee, Callee::Named(_, Some(function)) if matches!(function.name, "print" | "assert"))
            }
            _ => true,
        },
        _ => false,
    }
}
