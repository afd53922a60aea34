//! The register bytecode, and how the resolved tree is compiled to it.
//!
//! A frame's registers are its named slots, and then its temporaries. An instruction keeps a reference to the piece of the
//! tree that it came from, which has all that a report needs.

mod assign;
mod expr;
mod instruction;
mod statement;

pub use instruction::{Arithmetic, Instruction, Operand, Orderings};

use super::code::{Expr, Program, Routine, Stmt};
use crate::language::source::Span;
use crate::language::value::{Slot, Value};
use statement::Tail;
use std::ops::Range;

/// A place among the instructions.
pub type Pc = u32;
/// A place in a frame.
pub type Register = u32;
/// In place of either, or of a region.
pub const NONE: u32 = u32::MAX;

/// That of all the functions, followed by that of the top-level statement which is running.
#[derive(Default)]
pub struct Bytecode<'p> {
    pub instructions: Vec<Instruction<'p>>,
    /// By instruction, the innermost region that it is in.
    pub region_of: Vec<u32>,
    pub regions: Vec<Region<'p>>,
    /// The lists of operands that instructions have.
    pub operands: Vec<Operand>,
    /// The globals, and then the constants.
    pub shared: Vec<Slot>,
    /// By function.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub start: Pc,
    /// Its last instruction, which returns the first register.
    pub exit: Pc,
    pub registers: u32,
}

/// How long each list of the bytecode is.
#[derive(Clone, Copy)]
pub struct Extent([usize; 4]);

/// Some instructions, for which a mistake has a meaning.
pub struct Region<'p> {
    pub outer: u32,
    pub end: Pc,
    pub kind: RegionKind<'p>,
}

#[derive(Clone, Copy)]
pub enum RegionKind<'p> {
    /// Its statements are the regions directly in it.
    Block { start: Pc },
    /// With the level that it places at.
    Statement(&'p Stmt, u32),
    /// A part of a node, whose mistake leaves the other parts to be tried. It has a register, and a level.
    Part(Register, u32),
    /// With the register that counts its turns. That of a `for` or a comprehension has the sequence just before it.
    Loop(Loop<'p>, Register),
}

#[derive(Clone, Copy)]
pub enum Loop<'p> {
    /// These two have the span of the whole statement, and the expression in its head.
    For(Span, &'p Expr),
    While(Span, &'p Expr),
    Clause(&'p Expr),
}

impl<'p> Bytecode<'p> {
    pub fn new(program: &'p Program) -> Self {
        let mut code = Self { shared: vec![Slot::UNSET; program.globals as usize], ..Self::default() };
        for routine in &program.functions {
            let entry = Compiler::new(&mut code, program, routine.slots).routine(routine);
            code.entries.push(entry);
        }
        code
    }

    /// Adds a statement at the top of a file with so many slots. It leaves what it placed at level 0.
    pub fn add_statement(&mut self, program: &'p Program, statement: &'p Stmt, slots: u32) -> Entry {
        let mut compiler = Compiler::new(self, program, slots);
        let start = compiler.here();
        compiler.statement(statement, Tail::Plain);
        Entry { start, exit: compiler.emit(Instruction::End), registers: compiler.most }
    }

    pub fn extent(&self) -> Extent {
        Extent([self.instructions.len(), self.regions.len(), self.operands.len(), self.shared.len()])
    }

    /// Takes away what has been added since.
    pub fn cut_back(&mut self, Extent([instructions, regions, operands, shared]): Extent) {
        self.instructions.truncate(instructions);
        self.region_of.truncate(instructions);
        self.regions.truncate(regions);
        self.operands.truncate(operands);
        self.shared.truncate(shared);
    }

    /// The regions that an instruction is in, from the innermost.
    pub fn regions_round(&self, pc: Pc) -> impl Iterator<Item = &Region<'p>> {
        let region = |index: u32| self.regions.get(index as usize);
        std::iter::successors(region(self.region_of[pc as usize]), move |inner| region(inner.outer))
    }
}

/// A loop whose body is being compiled, and the jumps out of that.
#[derive(Default)]
struct Exits {
    level: u32,
    breaks: Vec<Pc>,
    continues: Vec<Pc>,
}

/// Compiles one function, or one top-level statement.
struct Compiler<'c, 'p> {
    code: &'c mut Bytecode<'p>,
    program: &'p Program,
    /// The first free register, and the most that have been in use.
    top: Register,
    most: u32,
    region: u32,
    loops: Vec<Exits>,
    /// What a block places becomes its value, so each block that has one collects at a level of its own. By level, this
    /// tells whether any instruction so far places there.
    levels: Vec<bool>,
}

impl<'c, 'p> Compiler<'c, 'p> {
    fn new(code: &'c mut Bytecode<'p>, program: &'p Program, slots: u32) -> Self {
        Self { code, program, top: slots, most: slots.max(1), region: NONE, loops: Vec::new(), levels: vec![false] }
    }

    fn routine(mut self, routine: &'p Routine) -> Entry {
        let start = self.here();
        for (parameter, slot) in routine.parameters.iter().zip(0..) {
            if let Some(default) = &parameter.default {
                let skip = self.emit(Instruction::IfGiven { slot, target: NONE });
                self.compute(default, slot);
                self.land(skip);
            }
            if let Some(pattern) = &parameter.unpack {
                self.emit(Instruction::Unpack { from: Operand::named(slot), pattern });
            }
        }
        self.block(&routine.body, Tail::Return);
        let exit = self.emit(Instruction::Return { from: Operand::taken(0), expr: None, span: routine.span });
        Entry { start, exit, registers: self.most }
    }

    fn here(&self) -> Pc {
        self.code.instructions.len() as Pc
    }

    fn emit(&mut self, instruction: Instruction<'p>) -> Pc {
        self.code.instructions.push(instruction);
        self.code.region_of.push(self.region);
        self.here() - 1
    }

    /// Makes a jump lead to the next instruction.
    fn land(&mut self, jump: Pc) {
        let here = self.here();
        self.code.instructions[jump as usize].aim_at(here);
    }

    fn temporary(&mut self) -> Register {
        self.top += 1;
        self.most = self.most.max(self.top);
        self.top - 1
    }

    /// Frees the temporaries that `work` takes.
    fn briefly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let top = self.top;
        let result = work(self);
        self.top = top;
        result
    }

    fn constant(&mut self, value: Value, made: Span) -> Operand {
        self.code.shared.push(Slot { value, made });
        Operand::shared(self.code.shared.len() as u32 - 1)
    }

    /// Gives the place of the first.
    fn list(&mut self, operands: &[Operand]) -> u32 {
        self.code.operands.extend(operands);
        (self.code.operands.len() - operands.len()) as u32
    }

    fn within<T>(&mut self, kind: RegionKind<'p>, work: impl FnOnce(&mut Self) -> T) -> T {
        let own = self.code.regions.len();
        self.code.regions.push(Region { outer: self.region, end: NONE, kind });
        let outer = std::mem::replace(&mut self.region, own as u32);
        let result = work(self);
        self.code.regions[own].end = self.here();
        self.region = outer;
        result
    }

    fn level(&self) -> u32 {
        self.levels.len() as u32 - 1
    }

    /// Gives the level, and notes that something is placed there.
    fn placing_at(&mut self, level: u32) -> u32 {
        self.levels[level as usize] = true;
        level
    }

    fn at_next_level<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.levels.push(false);
        let result = work(self);
        self.levels.pop();
        result
    }
}

impl Region<'_> {
    /// Its instructions, if it is a block.
    pub fn as_block(&self) -> Option<Range<Pc>> {
        if let RegionKind::Block { start } = self.kind { Some(start..self.end) } else { None }
    }
}
