//! What each instruction means. [`super::quick`] takes the commonest cases first.

use super::{Flow, Machine};
use crate::language::eval::bytecode::{Arithmetic, Instruction, NONE, Operand, Register};
use crate::language::eval::code::{Access, Expr, Form};
use crate::language::source::Span;
use crate::language::value::{Given, Slot, Stop, Value};
use smallvec::{Array, SmallVec};

/// What an instruction is counted as if it comes here, beside its work.
const STEPS: u64 = 4;

impl<'p> Machine<'p> {
    #[inline(always)]
    pub(super) fn register(&mut self, register: Register) -> &mut Slot {
        &mut self.stack[self.base + register as usize]
    }

    #[inline(always)]
    pub(super) fn peek(&self, operand: Operand) -> &Slot {
        if operand.is_shared() { &self.code.shared[operand.place()] } else { &self.stack[self.base + operand.place()] }
    }

    /// What an operand holds, even if that is no value.
    #[inline(always)]
    pub(super) fn fetch(&mut self, operand: Operand) -> Value {
        if operand.is_taken() && !self.peek(operand).value.is_plain() {
            return std::mem::replace(&mut self.register(operand.place() as Register).value, Value::Unset);
        }
        self.peek(operand).value.clone()
    }

    /// Adds what an operand holds to some fields or arguments. It is written piece by piece, which the processor need not wait for.
    #[inline(always)]
    pub(super) fn give<'g>(
        &mut self,
        all: &'g mut SmallVec<impl Array<Item = Given>>,
        index: usize,
        operand: Operand,
        expr: &Expr,
    ) -> &'g Value {
        let place = all.len();
        all.push(const { Given { index: 0, value: Value::Unset, span: Span { start: 0, end: 0 } } });
        let given = &mut all[place];
        (given.index, given.span) = (index, expr.span);
        let mut put = |value| std::mem::forget(std::mem::replace(&mut given.value, value));
        match self.peek(operand).value {
            Value::Number(number) => put(Value::Number(number)),
            Value::Vector(vector) => put(Value::Vector(vector)),
            _ => put(self.fetch(operand)),
        }
        &given.value
    }

    /// The value of the operand that `expr` became.
    #[inline(always)]
    pub(super) fn read(&mut self, operand: Operand, expr: &Expr) -> Flow {
        match self.peek(operand) {
            slot @ Slot { value: Value::Unset | Value::Broken, .. } => Err(self.unset(slot.clone(), expr.span)),
            _ => Ok(self.fetch(operand)),
        }
    }

    /// The values of an operation that takes two.
    pub(super) fn read_pair(&mut self, [a, b]: [Operand; 2], exprs: &[Expr; 2]) -> Flow<[Value; 2]> {
        Ok([self.read(a, &exprs[0])?, self.read(b, &exprs[1])?])
    }

    /// Runs the next instruction.
    pub(super) fn step(&mut self) -> Flow<()> {
        let instruction = self.code.instructions[self.pc as usize];
        self.pc += 1;
        self.steps += STEPS;
        let (to, value, expr) = match instruction {
            Instruction::Add(Arithmetic { to, a, b, expr })
            | Instruction::Subtract(Arithmetic { to, a, b, expr })
            | Instruction::Multiply(Arithmetic { to, a, b, expr })
            | Instruction::Divide(Arithmetic { to, a, b, expr })
            | Instruction::Remainder(Arithmetic { to, a, b, expr })
            | Instruction::Each { to, a, b, expr, .. }
            | Instruction::Compare { to, a, b, expr, .. }
            | Instruction::Range { to, a, b, expr }
            | Instruction::Index { to, of: a, index: b, expr } => (to, self.binary([a, b], expr)?, expr),
            Instruction::Not { to, a, expr } => (to, self.not(a, expr.operands()[0])?, expr),
            Instruction::Logic { to, b, expr } => (to, self.logic(Operand::named(to), b, expr)?, expr),
            Instruction::Triple { to, items, expr } => (to, self.list(|_, place| items[place], expr)?, expr),
            Instruction::Append { to, list, item, expr } => {
                (to, self.list(|_, place| [list, item][place], expr)?, expr)
            }
            Instruction::List { to, operands, expr, .. } => {
                (to, self.list(|code, place| code.operands[operands as usize + place], expr)?, expr)
            }
            Instruction::Close { to, from, expr } => (to, self.close(from, expr.span)?, expr),
            Instruction::Record { to, operands, expr } => (to, self.record(operands, expr)?, expr),
            Instruction::Slice { to, of, ends, expr } => (to, self.slice(of, ends, expr)?, expr),
            Instruction::Member { to, of, expr, member } => {
                let whole = self.read(of, expr.operands()[0])?;
                (to, self.member(&whole, member)?, expr)
            }
            Instruction::Conclude { to, level, last, whole } => {
                let value = self.fetch(Operand::taken(to));
                (to, self.conclude(level, (value, last), whole.span)?, whole)
            }
            other => return self.act(other),
        };
        *self.register(to) = Slot { value, made: expr.span };
        Ok(())
    }

    /// Runs an instruction that does more than to give a register the value of its expression.
    #[inline(always)]
    fn act(&mut self, instruction: Instruction<'p>) -> Flow<()> {
        match instruction {
            Instruction::Move { to, from, expr } => {
                let made = self.peek(from).made;
                *self.register(to) = Slot { value: self.read(from, expr)?, made };
            }
            Instruction::Node { to, operands, body, level, expr } => {
                let node = self.node(operands, (body, level), expr)?;
                super::quick::put(self.register(to), expr.span, || Value::Node(node));
            }
            Instruction::Load { to, expr } => *self.register(to) = self.load_expr(expr)?,
            Instruction::Unpack { from, pattern } => {
                let made = self.peek(from).made;
                let value = self.fetch(from);
                self.bind(pattern, value, made)?;
            }
            Instruction::Forget { first, count } => {
                (first..first + count).for_each(|own| *self.register(own) = Slot::UNSET)
            }

            Instruction::Jump { target } => self.pc = target,
            Instruction::ShortCircuit { is_or, to, target, expr } => {
                let left = self.peek(Operand::named(to)).value.clone();
                if self.truth(&left, expr.operands()[0])?.real() == Some(is_or.into()) {
                    self.pc = target;
                }
            }
            Instruction::Unless { condition, target, result, expr } => {
                let condition = self.read(condition, expr)?;
                self.unless(&condition, (target, result), expr)?;
            }
            Instruction::UnlessOrdered { a, b, target, result, expr, .. } => {
                let condition = self.binary([a, b], expr)?;
                self.unless(&condition, (target, result), expr)?;
            }
            Instruction::Filter { condition, target, expr } => {
                self.pc = if self.filter(condition, expr)? { self.pc } else { target };
            }
            Instruction::IfGiven { slot, target } => {
                self.pc = if let Value::Unset = self.register(slot).value { self.pc } else { target };
            }
            Instruction::Enter { state, target, expr } => {
                self.enter_loop(state, expr)?;
                self.pc = target;
            }
            Instruction::Next { state, item, target, head } => {
                self.tick(0, head)?;
                self.pc = if self.next_item(state, item) { target } else { self.pc };
            }
            Instruction::Again { turns, target, head } => {
                self.tick(0, head)?;
                self.register(turns).value = Value::Turns(self.turns_in(self.base + turns as usize) as u64 + 1);
                self.pc = target;
            }

            Instruction::Open { to, state } => self.open(to, Some(state).filter(|state| *state != NONE)),
            Instruction::Collect { to, item, expr } => self.collect(to, item, expr)?,
            Instruction::Update { value, assign, .. } => self.update(value, assign)?,
            Instruction::Store { operands, value, assign, .. } => self.store(operands, value, assign)?,
            Instruction::LetGo { operands, assign, .. } => self.let_go(operands, assign),

            Instruction::Invoke { to, code, first, expr } => self.invoke(code, first, (to, expr))?,
            Instruction::Call { to, operands, expr } => {
                self.call(|code, place| code.operands[operands as usize + place], (to, expr))?
            }
            Instruction::Get { to, arguments, expr } => self.call(|_, place| arguments[place], (to, expr))?,
            Instruction::Count { to, of, expr } => self.call(|_, _| of, (to, expr))?,
            Instruction::Return { from, expr, span } => {
                let value = match expr {
                    Some(expr) => self.read(from, expr)?,
                    None => self.fetch(from),
                };
                self.give_back(value, span)?;
            }

            Instruction::Place { from, level, expr } => match self.read(from, expr)? {
                value if value.is_placeable() => self.place_at(level, value, expr.span)?,
                value => return Err(self.dropped(&value, expr.span)),
            },
            Instruction::Carry { level, span } => self.carry(level, span)?,
            Instruction::Operand { level, statement } => self.place_operand(level, statement)?,
            Instruction::Param { operands, param } => self.param(operands, param)?,
            Instruction::IndexTwice { .. } | Instruction::AppendWithin { .. } => {}
            Instruction::Fail => return Err(Stop::Failed),
            Instruction::End => self.pc = NONE,
            _ => unreachable!("the others give a value"),
        }
        Ok(())
    }

    fn load_expr(&mut self, expr: &Expr) -> Flow<Slot> {
        let access = match expr.form {
            Form::Closure(code) => Access::Routine(code),
            Form::Get(access) => access,
            _ => unreachable!("only these are loaded"),
        };
        match self.load(access) {
            slot @ Slot { value: Value::Unset | Value::Broken, .. } => Err(self.unset(slot, expr.span)),
            slot if self.slot(access).is_some() => Ok(slot),
            Slot { value, .. } => {
                self.steps += 20;
                Ok(Slot { value: self.within_limits(value, expr.span)?, made: expr.span })
            }
        }
    }

    pub(super) fn set(&mut self, access: Access, value: Value, made: Span) {
        match access {
            Access::Global(index) => self.code.shared[index as usize] = Slot { value, made },
            Access::Local(index) => *self.register(index) = Slot { value, made },
            _ => {}
        }
    }
}
