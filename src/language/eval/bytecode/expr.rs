//! Compiles expressions.

use super::statement::Tail;
use super::{Arithmetic, Compiler, Instruction, Loop, NONE, Operand, Orderings, RegionKind, Register};
use crate::language::eval::code::{Access, Assign, Call, Callee, Comprehension, Expr, Form, Item, Node};
use crate::language::eval::signature::Signature;
use crate::language::syntax::ast::Operator;
use crate::language::value::{Build, Value};
use crate::tracer::tape::Op;
use smallvec::SmallVec;

pub type Operands = SmallVec<[Operand; 4]>;

impl<'p> Compiler<'_, 'p> {
    /// A name or a constant is read where it is. Anything else takes a temporary.
    pub(super) fn operand(&mut self, expr: &'p Expr) -> Operand {
        match &expr.form {
            Form::Constant(value) => self.constant(value.clone(), expr.span),
            Form::Get(Access::Global(global)) => Operand::shared(*global),
            Form::Get(Access::Local(slot)) if expr.is_last_use.get() => Operand::taken(*slot),
            Form::Get(Access::Local(slot)) => Operand::named(*slot),
            _ => self.computed(expr),
        }
    }

    pub(super) fn computed(&mut self, expr: &'p Expr) -> Operand {
        let to = self.temporary();
        self.compute(expr, to);
        Operand::taken(to)
    }

    /// As [`Self::operand`], for one that is not read until some later ones have been worked out.
    pub(super) fn operand_before(&mut self, expr: &'p Expr, later: &[&'p Expr]) -> Operand {
        let is_moved = |slot: u32| move |read: &Expr| read.is_last_use.get() && read.local() == Some(slot);
        // A later name is read later too, so it takes nothing away.
        let compound = later.iter().copied().filter(|other| other.local().is_none());
        match expr.local() {
            Some(slot) if later.len() > Expr::SEARCHED || Expr::may_have(compound, is_moved(slot)) => {
                self.computed(expr)
            }
            _ => self.operand(expr),
        }
    }

    pub(super) fn operands(&mut self, exprs: impl IntoIterator<Item = &'p Expr>) -> Operands {
        let exprs: SmallVec<[&Expr; 4]> = exprs.into_iter().collect();
        (0..exprs.len()).map(|place| self.operand_before(exprs[place], &exprs[place + 1..])).collect()
    }

    pub(super) fn pair(&mut self, [a, b]: &'p [Expr; 2]) -> [Operand; 2] {
        [self.operand_before(a, &[b]), self.operand(b)]
    }

    /// Only the last instruction that runs writes to `to`, so the expression may read that.
    pub(super) fn compute(&mut self, expr: &'p Expr, to: Register) {
        self.briefly(|this| match &expr.form {
            Form::Constant(_) | Form::Get(Access::Local(_) | Access::Global(_)) => {
                let from = this.operand(expr);
                this.emit(Instruction::Move { to, from, expr });
            }
            Form::Get(_) | Form::Closure(_) => _ = this.emit(Instruction::Load { to, expr }),
            Form::Block(block) => this.at_next_level(|this| this.block(block, Tail::Value(to, expr))),
            Form::If(choice) => this.at_next_level(|this| this.branch(choice, Tail::Value(to, expr))),
            Form::Binary(operator @ (Operator::And | Operator::Or), pair) => {
                let own = this.temporary();
                this.compute(&pair[0], own);
                let skip = this.emit(Instruction::ShortCircuit {
                    is_or: *operator == Operator::Or,
                    to: own,
                    target: NONE,
                    expr,
                });
                let b = this.operand(&pair[1]);
                this.emit(Instruction::Logic { to: own, b, expr });
                this.land(skip);
                this.emit(Instruction::Move { to, from: Operand::taken(own), expr });
            }
            Form::Comprehension(comprehension) => {
                let list = this.temporary();
                this.clauses(comprehension, 0, list, expr);
                this.emit(Instruction::Close { to, from: list, expr });
            }
            Form::Node(node) => this.at_next_level(|this| this.node(node, to, expr)),
            Form::Call(call) if let Some(code) = this.known_routine(call) => this.invoke(code, call, (to, expr), None),
            Form::Index(outer) if let [row @ Expr { form: Form::Index(inner), .. }, x] = &**outer => {
                let [of, y, x] = this.operands([&inner[0], &inner[1], x])[..] else { unreachable!("there are three") };
                let own = this.temporary();
                this.emit(Instruction::IndexTwice { to, of, indices: [y, x], expr });
                this.emit(Instruction::Index { to: own, of, index: y, expr: row });
                this.emit(Instruction::Index { to, of: Operand::taken(own), index: x, expr });
            }
            Form::Broken(parts) => {
                parts.iter().for_each(|part| _ = this.part(part));
                this.emit(Instruction::Fail);
            }
            _ => {
                let operands = this.operands(expr.operands());
                this.operation(expr, &operands, to);
            }
        });
    }

    /// The instruction for an expression whose [`Expr::operands`] have been worked out.
    pub(super) fn operation(&mut self, expr: &'p Expr, operands: &[Operand], to: Register) {
        let instruction = match (&expr.form, operands) {
            (Form::Each(op, ..), &[a, b]) => match op {
                Op::Add => Instruction::Add(Arithmetic { to, a, b, expr }),
                Op::Sub => Instruction::Subtract(Arithmetic { to, a, b, expr }),
                Op::Mul => Instruction::Multiply(Arithmetic { to, a, b, expr }),
                Op::Div => Instruction::Divide(Arithmetic { to, a, b, expr }),
                Op::Mod => Instruction::Remainder(Arithmetic { to, a, b, expr }),
                _ => Instruction::Each { op: *op, to, a, b, expr },
            },
            (Form::Binary(operator, _), &[a, b]) => match Orderings::of(*operator) {
                Some(test) => Instruction::Compare { test, to, a, b, expr },
                None => Instruction::Range { to, a, b, expr },
            },
            (Form::Not(_), &[a]) => Instruction::Not { to, a, expr },
            (Form::Triple(_), &[x, y, z]) => Instruction::Triple { to, items: [x, y, z], expr },
            (Form::List(items), &[list, item])
                if let [Item { spread: true, .. }, Item { spread: false, .. }] = items[..] =>
            {
                Instruction::Append { to, list, item, expr }
            }
            (Form::List(items), _) => {
                let has_spread = items.iter().any(|item| item.spread);
                Instruction::List { has_spread, to, operands: self.list(operands), count: items.len() as u32, expr }
            }
            (Form::Record(_), _) => Instruction::Record { to, operands: self.list(operands), expr },
            (Form::Member(_, member), &[of]) => Instruction::Member { to, of, expr, member },
            (Form::Index(_), &[of, index]) => Instruction::Index { to, of, index, expr },
            (Form::Slice(slice), &[of, ref given @ ..]) => {
                let mut given = given.iter().copied();
                let ends = [(&slice.ends[0], 0.0), (&slice.ends[1], f64::MAX)].map(|(end, open)| {
                    end.as_ref()
                        .and_then(|_| given.next())
                        .unwrap_or_else(|| self.constant(Value::Number(open), expr.span))
                });
                Instruction::Slice { to, of, ends, expr }
            }
            (Form::Call(call), &[of]) if call.is_of_builtin("len") => Instruction::Count { to, of, expr },
            (Form::Call(call), &[a, b, c])
                if call.is_of_builtin("get") && call.arguments.iter().all(|it| it.name.is_none()) =>
            {
                Instruction::Get { to, arguments: [a, b, c], expr }
            }
            (Form::Call(_), _) => Instruction::Call { to, operands: self.list(operands), expr },
            _ => unreachable!("no other form has operands"),
        };
        self.emit(instruction);
    }

    /// The function that a call is sure to go to, if that takes its arguments as they come and captures nothing.
    pub(super) fn known_routine(&self, call: &Call) -> Option<u32> {
        let Callee::Named(names, _) = &call.callee else { return None };
        let (Access::Routine(code) | Access::Sibling(code)) = *names.first()? else { return None };
        let routine = &self.program.functions[code as usize];
        let fits = call.method.is_none() && Signature::Routine(routine).takes_in_order(&call.arguments);
        (fits && self.program.captures[routine.captures as usize].is_empty()).then_some(code)
    }

    /// `assign` is the assignment to a whole variable that it is the right side of.
    pub(super) fn invoke(
        &mut self,
        code: u32,
        call: &'p Call,
        (to, expr): (Register, &'p Expr),
        assign: Option<&'p Assign>,
    ) {
        let first = self.top;
        call.arguments.iter().for_each(|argument| _ = self.computed(&argument.value));
        assign.into_iter().for_each(|assign| self.let_go(assign, 0, None));
        self.emit(Instruction::Invoke { to, code, first, expr });
    }

    fn clauses(&mut self, all: &'p Comprehension, index: usize, list: Register, expr: &'p Expr) {
        self.briefly(|this| match all.clauses.get(index) {
            None => {
                let item = this.operand(&all.value);
                this.emit(Instruction::Collect { to: list, item, expr });
            }
            Some((None, condition)) => {
                let operand = this.operand(condition);
                let skip = this.emit(Instruction::Filter { condition: operand, target: NONE, expr: condition });
                this.clauses(all, index + 1, list, expr);
                this.land(skip);
            }
            Some((Some(pattern), over)) => {
                if index == 0 && all.clauses.len() > 1 {
                    this.emit(Instruction::Open { to: list, state: NONE });
                }
                this.repeat(Loop::Clause(over), pattern, (all.clauses.len() == 1).then_some(list), |this| {
                    this.clauses(all, index + 1, list, expr);
                    Vec::new()
                });
            }
        });
    }

    /// Works an expression out in a temporary, which a mistake leaves broken.
    fn part(&mut self, expr: &'p Expr) -> Operand {
        if let Form::Constant(_) = expr.form {
            return self.operand(expr);
        }
        let to = self.temporary();
        self.within(RegionKind::Part(to, self.level()), |this| this.compute(expr, to));
        Operand::taken(to)
    }

    fn node(&mut self, node: &'p Node, to: Register, expr: &'p Expr) {
        let mut body = NONE;
        if let Build::Group(operation) = node.kind.build {
            body = self.temporary();
            self.within(RegionKind::Part(body, self.level()), |this| {
                this.block(&node.body, if operation.is_some() { Tail::Operands } else { Tail::Plain });
                this.set(body, Value::Nothing, expr);
            });
        }
        let mut operands: Operands = node.fields.iter().map(|(_, field)| self.part(field)).collect();
        operands.extend(self.operands(node.bases.iter().rev()));
        let operands = self.list(&operands);
        self.emit(Instruction::Node { to, operands, body, level: self.level(), expr });
    }
}
