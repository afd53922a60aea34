//! Compiles assignments.
//!
//! In `b[k] = [..b[k], x]` the old list is about to be dropped. So it is let go as soon as the operands have been read, which
//! leaves it to the operation alone, to change in place.

use super::expr::Operands;
use super::{Compiler, Instruction, NONE, Operand};
use crate::language::eval::code::{Assign, Expr, Form, Item, Step};
use crate::language::value::Value;
use crate::tracer::tape::Op;
use smallvec::SmallVec;

impl<'p> Compiler<'_, 'p> {
    /// The right side is worked out first, and then the indices.
    pub(super) fn assign(&mut self, assign: &'p Assign) {
        let Assign { slot, value, .. } = assign;
        match (&assign.path[..], assign.op, &value.form) {
            ([], None, Form::Call(call)) if let Some(code) = self.known_routine(call) => {
                // An argument that is the variable's last use has taken it already.
                let is_taken =
                    call.arguments.iter().any(|it| it.value.local() == Some(*slot) && it.value.is_last_use.get());
                self.invoke(code, call, (*slot, value), Some(assign).filter(|_| !is_taken && may_regrow(assign)));
            }
            ([Step::Index(index)], None, Form::List(items))
                if let [Item { value: old, spread: true }, Item { value: item, spread: false }] = &items[..]
                    && let Form::Index(pair) = &old.form
                    && pair[0].local() == Some(*slot)
                    && is_same(&pair[1], index)
                    && !reads([item, index], *slot) =>
            {
                self.append_within(assign, [index, old, item]);
            }
            _ if may_regrow(assign) => self.regrow(assign),
            ([], None, _) => self.compute(value, *slot),
            ([], Some(_), _) => {
                let value = self.operand(value);
                self.emit(Instruction::Update { slot: *slot, value, assign });
            }
            _ => {
                let operands = self.operands(std::iter::once(value).chain(assign.indices()));
                let keys = self.list(&operands[1..]);
                self.store(assign, keys, operands[0]);
            }
        }
    }

    /// `list[index] = [..list[index], item]`, whose index is worked out once.
    fn append_within(&mut self, assign: &'p Assign, [index, old, item]: [&'p Expr; 3]) {
        let slot = assign.slot;
        let item = self.operand_before(item, &[index]);
        let index = self.operand(index);
        let keys = self.list(&[index]);
        let skip = self.emit(Instruction::AppendWithin { slot, index, item, target: NONE });
        let own = self.temporary();
        self.emit(Instruction::Index { to: own, of: Operand::named(slot), index: index.kept(), expr: old });
        self.let_go(assign, keys, None);
        self.emit(Instruction::Append { to: own, list: Operand::taken(own), item, expr: &assign.value });
        self.store(assign, keys, Operand::taken(own));
        self.land(skip);
    }

    fn regrow(&mut self, assign: &'p Assign) {
        let own = assign.value.operands();
        let all: SmallVec<[&Expr; 4]> = own.iter().copied().chain(assign.indices()).collect();
        let mut is_taken = false;
        let mut operands = Operands::new();
        for (place, expr) in all.iter().enumerate() {
            let later = &all[place + 1..];
            operands.push(if expr.local() != Some(assign.slot) {
                self.operand_before(expr, later)
            } else if assign.path.is_empty()
                && later.len() <= Expr::SEARCHED
                && !reads(later.iter().copied(), assign.slot)
            {
                is_taken = true;
                Operand::taken(assign.slot)
            } else {
                self.computed(expr)
            });
        }
        let keys = self.list(&operands[own.len()..]);
        if !is_taken {
            self.let_go(assign, keys, matches!(assign.value.form, Form::Each(..)).then(|| operands[0]));
        }
        let to = if assign.path.is_empty() { assign.slot } else { self.temporary() };
        self.operation(&assign.value, &operands[..own.len()], to);
        if !assign.path.is_empty() {
            self.store(assign, keys, Operand::taken(to));
        }
    }

    pub(super) fn let_go(&mut self, assign: &'p Assign, keys: u32, left: Option<Operand>) {
        let left = left.unwrap_or_else(|| self.constant(Value::Nothing, assign.span));
        self.emit(Instruction::LetGo { depth: depth_of(assign), slot: assign.slot, operands: keys, left, assign });
    }

    fn store(&mut self, assign: &'p Assign, keys: u32, value: Operand) {
        self.emit(Instruction::Store { depth: depth_of(assign), operands: keys, value, assign });
    }
}

fn depth_of(assign: &Assign) -> u8 {
    u8::try_from(assign.path.len()).ok().filter(|_| assign.indices().count() == assign.path.len()).unwrap_or(0)
}

/// Whether two expressions are the same plain arithmetic.
fn is_same(a: &Expr, b: &Expr) -> bool {
    match (&a.form, &b.form) {
        (Form::Get(a), Form::Get(b)) => a == b,
        (Form::Constant(Value::Number(a)), Form::Constant(Value::Number(b))) => a == b,
        (Form::Each(op, _, a), Form::Each(other, _, b)) => {
            op == other && is_same(&a[0], &b[0]) && is_same(&a[1], &b[1])
        }
        _ => false,
    }
}

fn reads<'e>(exprs: impl IntoIterator<Item = &'e Expr>, slot: u32) -> bool {
    Expr::may_have(exprs, |expr| expr.local() == Some(slot))
}

/// Whether the right side may be the old value, made longer or shorter.
fn may_regrow(assign: &Assign) -> bool {
    let may_grow = match &assign.value.form {
        Form::List(_) | Form::Slice(_) => true,
        Form::Each(Op::Add, _, pair) => {
            !matches!(pair[0].form, Form::Constant(_) | Form::Each(Op::Sub | Op::Mul | Op::Div, ..))
        }
        // The indices are then worked out before the function runs, which must not show.
        Form::Call(_) => {
            assign.path.iter().all(|step| if let Step::Index(index) = step { is_quiet(index) } else { true })
        }
        _ => false,
    };
    // The part may also have been given a name first.
    may_grow && assign.op.is_none() && (!assign.path.is_empty() || reads([&assign.value], assign.slot))
}

/// Whether working it out does nothing but give a value.
fn is_quiet(expr: &Expr) -> bool {
    !Expr::may_have([expr], |part| matches!(&part.form, Form::Call(call) if !call.is_of_builtin("len")))
}
