//! What a block has placed, and the value that this gives it.

use super::{Flow, Machine, faults::too_deep};
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::code;
use crate::language::library;
use crate::language::source::Span;
use crate::language::value::{Assembly, Limits, Made, Node, Outcome, Stop, Value};
use crate::tracer::shapes::Shape;
use crate::tracer::world::{Body, Group, Object, Operation};
use std::rc::Rc;

/// A loop that has placed so many shapes, one in each turn, will go on so.
const STEADY: usize = 1000;

#[derive(Default)]
enum Placed {
    #[default]
    Nothing,
    /// With the statement that placed it.
    One(Value, Span),
    Several(Box<Assembly>),
}

/// What has been placed at one level of a frame. There is none until something is.
pub struct Pile {
    /// How many frames there are, up to its own.
    pub depth: usize,
    level: u32,
    placed: Placed,
}

impl Machine<'_> {
    /// What has been placed at a level of the current frame.
    #[inline]
    fn take_placed(&mut self, level: u32) -> Placed {
        let depth = self.frames.len();
        self.placed
            .pop_if(|pile| pile.depth == depth && pile.level == level)
            .map_or(Placed::Nothing, |pile| pile.placed)
    }

    /// Drops what has been placed from a level on.
    pub(super) fn discard_placed(&mut self, level: u32) {
        let depth = self.frames.len();
        while self.placed.pop_if(|pile| pile.depth == depth && pile.level >= level).is_some() {}
    }

    #[inline]
    pub(super) fn place_at(&mut self, level: u32, value: Value, span: Span) -> Flow<()> {
        if let Value::Nothing = value {
            return Ok(());
        }
        let depth = self.frames.len();
        // A long loop adds to the same pile each time.
        if let Some(Pile { placed: Placed::Several(all), .. }) =
            self.placed.last_mut().filter(|pile| pile.depth == depth && pile.level == level)
            && all.shapes.objects().len() > STEADY
        {
            let steps = place_in(all, &value, span, &self.options.limits);
            return steps.map_err(|fault| self.raise(fault, span, &[])).and_then(|steps| self.tick(steps, span));
        }
        let placed = match self.take_placed(level) {
            Placed::Nothing => Placed::One(value, span),
            earlier => {
                let mut all = self.assemble(earlier)?;
                self.add(&mut all, &value, span)?;
                // Growing the list bit by bit would copy it often.
                if all.shapes.objects().len() == STEADY {
                    all.shapes.expect(self.turns_left_after(STEADY / 2).min(self.options.limits.shapes as usize));
                }
                Placed::Several(all)
            }
        };
        self.placed.push(Pile { depth, level, placed });
        Ok(())
    }

    #[inline]
    pub(super) fn add(&mut self, assembly: &mut Assembly, value: &Value, span: Span) -> Flow<()> {
        let steps = place_in(assembly, value, span, &self.options.limits);
        steps.map_err(|fault| self.raise(fault, span, &[])).and_then(|steps| self.tick(steps, span))
    }

    #[inline]
    fn assemble(&mut self, placed: Placed) -> Flow<Box<Assembly>> {
        match placed {
            Placed::Nothing => Ok(Box::default()),
            Placed::Several(several) => Ok(several),
            Placed::One(value, span) => {
                let mut assembly = Box::default();
                self.add(&mut assembly, &value, span).map(|()| assembly)
            }
        }
    }

    pub(super) fn take_assembly(&mut self, level: u32) -> Flow<Assembly> {
        let placed = self.take_placed(level);
        Ok(*self.assemble(placed)?)
    }

    fn value_of(&mut self, placed: Placed, span: Span) -> Flow {
        match placed {
            Placed::Nothing => Ok(Value::Nothing),
            Placed::One(value, _) => Ok(value),
            Placed::Several(assembly) => self.group_of(*assembly, span),
        }
    }

    /// The value of a block, from what it has placed and from its last expression.
    pub(super) fn conclude(&mut self, level: u32, (last, written): (Value, Span), span: Span) -> Flow {
        if last.is_placeable() {
            self.place_at(level, last, written)?;
            let placed = self.take_placed(level);
            return self.value_of(placed, span);
        }
        match self.take_placed(level) {
            Placed::Nothing => Ok(last),
            Placed::One(empty, _) if empty.items().is_some_and(|items| items.is_empty()) => Ok(last),
            _ => Err(self.dropped(&last, written)),
        }
    }

    /// Hands what the blocks above a level have placed down to that.
    pub(super) fn carry(&mut self, level: u32, span: Span) -> Flow<()> {
        let depth = self.frames.len();
        let above = self.placed.iter().rev().take_while(|pile| pile.depth == depth && pile.level > level).count();
        self.placed.split_off(self.placed.len() - above).into_iter().try_for_each(|pile| {
            let value = self.value_of(pile.placed, span)?;
            self.place_at(level, value, span)
        })
    }

    /// What the top-level statement at `span` has placed, as one node. Placing that again takes no time.
    pub(super) fn bundle(&mut self, span: Span) -> Flow {
        match self.take_placed(0) {
            Placed::Nothing => Ok(Value::Nothing),
            Placed::One(value, written) if written == span && value.node().is_some() => Ok(value),
            placed => self.assemble(placed).and_then(|all| self.group_of(*all, span)),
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
    pub(super) fn place_operand(&mut self, level: u32, statement: &code::Stmt) -> Flow<()> {
        let mut all = match self.take_placed(level + 1) {
            Placed::One(value, span) if value.node().is_some_and(|node| matches!(node.made, Made::Shape(_))) => {
                return self.place_at(level, value, span);
            }
            Placed::Nothing if !may_place(statement) => return Ok(()),
            own => *self.assemble(own)?,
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
        self.place_at(level, group, statement.span)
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
        let (fault, help) = if is_open_mesh_to_blame(&all.shapes) {
            (
                "this mesh has holes and thus no inside",
                "use a `part` of it that is closed, or close it in a modelling program; or `group` it with a plate that is \
                 cut in its place, or with a `text` as a label",
            )
        } else {
            (
                "this shape has no inside",
                "what is flat, a cloud of points, or a `text` that faces the camera is no solid: use a thin `box` or \
                 `cylinder`, a `plane`, or a `text` with `depth`; `group` joins any shapes",
            )
        };
        let article = if operation == Some(Operation::Intersection) { "an" } else { "a" };
        let message = format!("{fault}, so it cannot be part of {article} `{}`", node.kind.name);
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

/// Whether the first shape with no inside is a mesh with holes. A flat `text` is a mesh too, and is told by its box.
fn is_open_mesh_to_blame(mut group: &Group) -> bool {
    while let Some(object) = group.objects().iter().find(|object| object.first_hollow().is_some()) {
        match &object.body {
            Body::Group(inner) => group = inner,
            Body::Shape(shape) => {
                return matches!(shape, Shape::Mesh(_)) && !object.role.faces_camera && shape.bounds().size().z > 0.0;
            }
        }
    }
    false
}

/// Gives the steps that it is counted as.
#[inline(always)]
fn place_in(assembly: &mut Assembly, value: &Value, span: Span, limits: &Limits) -> Outcome<u64> {
    let lights = assembly.lights.len();
    assembly.place(value, span, limits)?;
    Ok(16 * value.weight() + (assembly.lights.len() - lights) as u64)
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
