//! Finds where a name is read for the last time. Its value is moved from there, and so can be changed without a copy.
//!
//! It goes backwards through a frame's code with the set of slots that are live: those that may still be read.

use crate::language::eval::code::*;

/// A bit for each of a frame's first slots. The values of later ones are never moved.
type Slots = u128;

fn bit(slot: u32) -> Slots {
    Slots::checked_shl(1, slot).unwrap_or(0)
}

/// For the body of a file or a function, once the functions within it are resolved. What a statement with `mentions` writes
/// is kept for later runs, in which more may read it.
pub fn mark(program: &Program, body: &Block, mentions: &[Mentions]) {
    let mut pass = Pass { program, marks: true, exits: [0; 2] };
    let mut live = 0;
    for (place, statement) in body.statements.iter().enumerate().rev() {
        let writes = mentions.get(place).into_iter().flat_map(|own| &own.writes);
        let after = writes.fold(live, |live, name| live | pass.read(*name));
        live = pass.action(&statement.action, after);
    }
}

/// Each method takes the slots that are live after a piece of code, and gives those that are live before it.
struct Pass<'p> {
    program: &'p Program,
    marks: bool,
    /// What is live where `break` and `continue` lead.
    exits: [Slots; 2],
}

impl Pass<'_> {
    fn block(&mut self, block: &Block, after: Slots) -> Slots {
        block.statements.iter().rev().fold(after, |live, statement| self.action(&statement.action, live))
    }

    fn action(&mut self, action: &Action, after: Slots) -> Slots {
        match action {
            Action::Define(pattern, value) => self.expr(value, after & !bound_by(pattern)),
            Action::Assign(assign) => {
                let is_whole = assign.path.is_empty() && assign.op.is_none();
                let live = if is_whole { after & !bit(assign.slot) } else { after | bit(assign.slot) };
                self.in_order(std::iter::once(&assign.value).chain(assign.indices()), live)
            }
            Action::For(pattern, over, body) => {
                let head = self.repeated(after, |this, head| this.loop_body(body, [after, head]) & !bound_by(pattern));
                self.expr(over, head)
            }
            Action::While(condition, body) => self.repeated(after, |this, head| {
                let live = this.loop_body(body, [after, head]) | after;
                // A `break` in the condition ends this loop.
                let outer = std::mem::replace(&mut this.exits, [after, head]);
                let live = this.expr(condition, live);
                this.exits = outer;
                live
            }),
            Action::Break => self.exits[0],
            Action::Continue => self.exits[1],
            Action::Return(value) => self.in_order(value.iter(), 0),
            Action::Expr(expr) => self.expr(expr, after),
            Action::Param(_) => Slots::MAX,
            Action::Forget(_) | Action::Import(_) => after,
        }
    }

    fn loop_body(&mut self, body: &Block, exits: [Slots; 2]) -> Slots {
        let outer = std::mem::replace(&mut self.exits, exits);
        let live = self.block(body, exits[1]);
        self.exits = outer;
        live
    }

    /// What is live at the head of a loop. One turn finds all that is read before it is set, and a second marks.
    fn repeated(&mut self, after: Slots, turn: impl Fn(&mut Self, Slots) -> Slots) -> Slots {
        let marks = std::mem::replace(&mut self.marks, false);
        let head = after | turn(self, after);
        self.marks = marks;
        if marks {
            turn(self, head);
        }
        head
    }

    fn in_order<'e>(&mut self, exprs: impl DoubleEndedIterator<Item = &'e Expr>, after: Slots) -> Slots {
        exprs.rev().fold(after, |live, expr| self.expr(expr, live))
    }

    /// A function reads what it captures wherever it is named.
    fn read(&self, access: Access) -> Slots {
        match access {
            Access::Local(slot) => bit(slot),
            Access::Routine(code) => {
                let captures = &self.program.captures[self.program.functions[code as usize].captures as usize];
                let of_one = |access: &Access| match access {
                    Access::Local(slot) => bit(*slot),
                    // What that captures in turn is not worth following.
                    Access::Routine(_) => Slots::MAX,
                    _ => 0,
                };
                captures.iter().map(of_one).fold(0, |all, one| all | one)
            }
            Access::Global(_) | Access::Captured(_) | Access::Sibling(_) => 0,
        }
    }

    fn expr(&mut self, expr: &Expr, after: Slots) -> Slots {
        match &expr.form {
            Form::Constant(_) => after,
            Form::Get(access) => {
                let read = self.read(*access);
                if self.marks && matches!(access, Access::Local(_)) {
                    expr.is_last_use.set(read & !after != 0);
                }
                after | read
            }
            Form::Closure(code) => after | self.read(Access::Routine(*code)),
            Form::Comprehension(all) => self.clauses(&all.clauses, &all.value, after),
            Form::Node(node) => {
                let fields = node.fields.iter().map(|(_, value)| value);
                let live = self.in_order(fields.chain(node.bases.iter().rev()), after);
                self.block(&node.body, live)
            }
            Form::Block(block) => self.block(block, after),
            Form::If(choice) => {
                let live = self.block(&choice.then, after) | self.block(&choice.otherwise, after);
                self.expr(&choice.condition, live)
            }
            // The right side of `&&` and `||` may not run.
            Form::Binary(_, pair) => {
                let live = self.expr(&pair[1], after) | after;
                self.expr(&pair[0], live)
            }
            Form::Call(call) => {
                let live = match &call.callee {
                    Callee::Named(names, _) => names.iter().fold(after, |live, name| live | self.read(*name)),
                    Callee::Value(callee) => self.expr(callee, after),
                };
                self.in_order(call.arguments.iter().map(|argument| &argument.value), live)
            }
            Form::Broken(parts) => self.in_order(parts.iter(), after),
            _ => self.in_order(expr.operands().into_iter(), after),
        }
    }

    fn clauses(&mut self, clauses: &[(Option<Pattern>, Expr)], value: &Expr, after: Slots) -> Slots {
        let live = match clauses {
            [] => return self.expr(value, after),
            [(None, _), rest @ ..] => self.clauses(rest, value, after) | after,
            [(Some(pattern), _), rest @ ..] => {
                self.repeated(after, |this, head| this.clauses(rest, value, head) & !bound_by(pattern))
            }
        };
        self.expr(&clauses[0].1, live)
    }
}

fn bound_by(pattern: &Pattern) -> Slots {
    match pattern {
        Pattern::Slot(Access::Local(slot)) => bit(*slot),
        Pattern::Slot(_) => 0,
        Pattern::List(parts, _) => parts.iter().map(bound_by).fold(0, |all, one| all | one),
    }
}
