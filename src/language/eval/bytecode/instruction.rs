//! The instructions.

use super::{Pc, Register};
use crate::language::eval::code::{Assign, Expr, Member, Param, Pattern, Stmt};
use crate::language::source::Span;
use crate::language::syntax::ast::Operator;
use crate::tracer::tape::Op;

/// A register, a global or a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Operand(u32);

impl Operand {
    const SHARED: u32 = 1 << 31;
    const TAKEN: u32 = 1 << 30;

    pub fn named(register: Register) -> Self {
        Self(register)
    }

    /// Nothing reads the register again, so its value may be moved out. That leaves a list with one holder.
    pub fn taken(register: Register) -> Self {
        Self(register | Self::TAKEN)
    }

    pub fn shared(place: u32) -> Self {
        Self(place | Self::SHARED)
    }

    /// The same, for a reading that is not the last.
    pub fn kept(self) -> Self {
        Self(self.0 & !Self::TAKEN)
    }

    #[inline(always)]
    pub fn is_shared(self) -> bool {
        self.0 & Self::SHARED != 0
    }

    #[inline(always)]
    pub fn is_taken(self) -> bool {
        self.0 & Self::TAKEN != 0
    }

    #[inline(always)]
    pub fn place(self) -> usize {
        (self.0 % Self::TAKEN) as usize
    }
}

/// A comparison, as a bit for each of less, equal and greater that makes it true.
#[derive(Clone, Copy)]
pub struct Orderings(u8);

impl Orderings {
    pub fn of(operator: Operator) -> Option<Self> {
        Some(Self(match operator {
            Operator::Less => 0b001,
            Operator::Equal => 0b010,
            Operator::Greater => 0b100,
            Operator::AtMost => 0b011,
            Operator::NotEqual => 0b101,
            Operator::AtLeast => 0b110,
            _ => return None,
        }))
    }

    #[inline(always)]
    pub fn hold<T: PartialOrd + ?Sized>(self, a: &T, b: &T) -> bool {
        self.0 >> (u8::from(a >= b) + u8::from(a > b)) & 1 == 1
    }
}

/// `to = a · b`, for an operator or a function that works per element.
#[derive(Clone, Copy)]
pub struct Arithmetic<'p> {
    pub to: Register,
    pub a: Operand,
    pub b: Operand,
    pub expr: &'p Expr,
}

/// `operands` is the place of the first in [`super::Bytecode::operands`], and the tree tells how many there are.
/// `result` is the register that an `if` gives its value in, if any. A `level` is as in [`super::Compiler::levels`].
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Instruction<'p> {
    /// The value keeps the place where it was made.
    Move {
        to: Register,
        from: Operand,
        expr: &'p Expr,
    },
    /// Makes a closure, or reads a captured name or a `fn`.
    Load {
        to: Register,
        expr: &'p Expr,
    },
    /// Gives a pattern its value, or a global.
    Unpack {
        from: Operand,
        pattern: &'p Pattern,
    },
    /// Leaves some registers unset.
    Forget {
        first: Register,
        count: u32,
    },

    Add(Arithmetic<'p>),
    Subtract(Arithmetic<'p>),
    Multiply(Arithmetic<'p>),
    Divide(Arithmetic<'p>),
    Remainder(Arithmetic<'p>),
    /// Any other of those.
    Each {
        op: Op,
        to: Register,
        a: Operand,
        b: Operand,
        expr: &'p Expr,
    },
    Compare {
        test: Orderings,
        to: Register,
        a: Operand,
        b: Operand,
        expr: &'p Expr,
    },
    Range {
        to: Register,
        a: Operand,
        b: Operand,
        expr: &'p Expr,
    },
    Not {
        to: Register,
        a: Operand,
        expr: &'p Expr,
    },
    /// Jumps if `to`, which is the left side of an `&&` or `||`, decides it.
    ShortCircuit {
        is_or: bool,
        to: Register,
        target: Pc,
        expr: &'p Expr,
    },
    /// Joins the right side to it.
    Logic {
        to: Register,
        b: Operand,
        expr: &'p Expr,
    },

    Jump {
        target: Pc,
    },
    Unless {
        condition: Operand,
        target: Pc,
        result: Register,
        expr: &'p Expr,
    },
    /// [`Self::Compare`] and [`Self::Unless`] in one.
    UnlessOrdered {
        test: Orderings,
        a: Operand,
        b: Operand,
        target: Pc,
        result: Register,
        expr: &'p Expr,
    },
    /// As [`Self::Unless`], for the condition of a comprehension, which must be known.
    Filter {
        condition: Operand,
        target: Pc,
        expr: &'p Expr,
    },
    /// Skips the default of a parameter.
    IfGiven {
        slot: Register,
        target: Pc,
    },
    /// Begins a loop over the sequence in `state`, whose turns the next register counts. It jumps to the [`Self::Next`].
    Enter {
        state: Register,
        target: Pc,
        expr: &'p Expr,
    },
    /// If there is one more item, takes it and jumps back.
    Next {
        state: Register,
        item: Register,
        target: Pc,
        head: Span,
    },
    /// Counts a turn of a `while`, and jumps back.
    Again {
        turns: Register,
        target: Pc,
        head: Span,
    },

    Triple {
        to: Register,
        items: [Operand; 3],
        expr: &'p Expr,
    },
    List {
        has_spread: bool,
        to: Register,
        operands: u32,
        count: u32,
        expr: &'p Expr,
    },
    /// `[..list, item]`
    Append {
        to: Register,
        list: Operand,
        item: Operand,
        expr: &'p Expr,
    },
    /// These three make the list of a comprehension. It makes room for the items of the loop at `state`, if that is given.
    Open {
        to: Register,
        state: Register,
    },
    Collect {
        to: Register,
        item: Operand,
        expr: &'p Expr,
    },
    Close {
        to: Register,
        from: Register,
        expr: &'p Expr,
    },
    Record {
        to: Register,
        operands: u32,
        expr: &'p Expr,
    },
    /// Its operands are its fields, and then its bases from the last. It takes what its body has placed at `level`.
    /// `body` is a register that is broken if the body has failed.
    Node {
        to: Register,
        operands: u32,
        body: Register,
        level: u32,
        expr: &'p Expr,
    },
    Index {
        to: Register,
        of: Operand,
        index: Operand,
        expr: &'p Expr,
    },
    /// Stands before the two instructions of `of[y][x]`, and skips them if it can do that at once.
    IndexTwice {
        to: Register,
        of: Operand,
        indices: [Operand; 2],
        expr: &'p Expr,
    },
    Slice {
        to: Register,
        of: Operand,
        ends: [Operand; 2],
        expr: &'p Expr,
    },
    Member {
        to: Register,
        of: Operand,
        expr: &'p Expr,
        member: &'p Member,
    },

    /// `slot += value` and its like.
    Update {
        slot: Register,
        value: Operand,
        assign: &'p Assign,
    },
    /// Assigns to a part. Its operands are the indices on the way, and `depth` counts them if it has no other steps.
    Store {
        depth: u8,
        operands: u32,
        value: Operand,
        assign: &'p Assign,
    },
    /// Stands before the instructions of `list[index] = [..list[index], item]`, and jumps over them if it can do that at once.
    AppendWithin {
        slot: Register,
        index: Operand,
        item: Operand,
        target: Pc,
    },
    /// Drops what an assignment is about to replace. If its right side is a sum, `left` is the first term, and there is no
    /// need if that is a mere number.
    LetGo {
        depth: u8,
        slot: Register,
        operands: u32,
        left: Operand,
        assign: &'p Assign,
    },

    /// Calls a function that is known to fit and to capture nothing. Its frame begins at its first argument.
    Invoke {
        to: Register,
        code: u32,
        first: Register,
        expr: &'p Expr,
    },
    /// Any other call. Its operands are its arguments, and then the function if that is no name.
    Call {
        to: Register,
        operands: u32,
        expr: &'p Expr,
    },
    /// A call of `get`.
    Get {
        to: Register,
        arguments: [Operand; 3],
        expr: &'p Expr,
    },
    /// A call of `len`.
    Count {
        to: Register,
        of: Operand,
        expr: &'p Expr,
    },
    /// `span` is the statement or the value, and there is no `expr` for a constant.
    Return {
        from: Operand,
        expr: Option<&'p Expr>,
        span: Span,
    },

    Place {
        from: Operand,
        level: u32,
        expr: &'p Expr,
    },
    /// The value of a block, from what it has placed and from its last expression, which is in `to` and is written at `last`.
    Conclude {
        to: Register,
        level: u32,
        last: Span,
        whole: &'p Expr,
    },
    /// Hands what the blocks above a level have placed down to that, when a jump leaves them.
    Carry {
        level: u32,
        span: Span,
    },
    /// Places what one statement of a set operation has placed, at the level above, as one thing.
    Operand {
        level: u32,
        statement: &'p Stmt,
    },

    /// Its operands are its default and its limits.
    Param {
        operands: u32,
        param: &'p Param,
    },
    /// For a mistake that has been reported.
    Fail,
    /// Ends a top-level statement.
    End,
}

const _: () = assert!(size_of::<Instruction>() <= 32);

impl Instruction<'_> {
    pub(super) fn aim_at(&mut self, place: Pc) {
        match self {
            Self::ShortCircuit { target, .. }
            | Self::Jump { target }
            | Self::Unless { target, .. }
            | Self::UnlessOrdered { target, .. }
            | Self::Filter { target, .. }
            | Self::IfGiven { target, .. }
            | Self::AppendWithin { target, .. }
            | Self::Enter { target, .. } => *target = place,
            _ => unreachable!("only a jump forwards waits for its target"),
        }
    }
}
