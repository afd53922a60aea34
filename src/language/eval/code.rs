//! The program as it runs: the AST with every name turned into a slot.

use crate::language::source::Span;
use crate::language::syntax::ast::Operator;
use crate::language::value::{Function, Keys, Kind, Value};
use crate::tracer::tape::Op;
use std::rc::Rc;

#[derive(Default)]
pub struct Program {
    pub functions: Vec<Routine>,
    /// What each closure, or each block's `fn`s together, capture from the frame that makes them.
    pub captures: Vec<Vec<Access>>,
    pub modules: Vec<Module>,
    pub globals: u32,
}

#[derive(Default)]
pub struct Module {
    pub body: Block,
    pub slots: u32,
    /// The global that holds what it places.
    pub scene: u32,
}

#[derive(Default)]
pub struct Routine {
    /// A closure has none.
    pub name: Option<Rc<str>>,
    /// They take the first slots.
    pub parameters: Vec<Parameter>,
    pub body: Block,
    pub slots: u32,
    pub captures: u32,
    /// The name of a `fn`, or all of a closure.
    pub span: Span,
}

pub struct Parameter {
    pub name: Rc<str>,
    pub default: Option<Expr>,
    pub unpack: Option<Pattern>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Local(u32),
    Global(u32),
    Captured(u32),
    /// A `fn` of this frame or of a file.
    Routine(u32),
    /// A `fn` that shares the captures of the running one.
    Sibling(u32),
}

#[derive(Default)]
pub struct Block {
    pub statements: Vec<Stmt>,
    /// The steps that one run of it is counted as, without the blocks inside it.
    pub cost: u32,
}

pub struct Stmt {
    pub action: Action,
    pub span: Span,
    /// The names that it gives values to, which are spoilt if it fails.
    pub sets: Box<[Access]>,
    /// Whether it may skip or guard the statements after it, so that they must not run if it fails.
    pub guards: bool,
}

pub enum Action {
    Define(Pattern, Expr),
    Param(Box<Param>),
    Assign(Box<Assign>),
    /// Forgets the last turn's values, which a `fn` of the block could otherwise read too early.
    Forget(std::ops::Range<u32>),
    For(Pattern, Box<Expr>, Block),
    While(Box<Expr>, Block),
    Break,
    Continue,
    Return(Option<Expr>),
    Import(usize),
    Expr(Expr),
}

pub enum Pattern {
    Slot(Access),
    List(Vec<Pattern>, Span),
}

pub struct Param {
    pub name: Rc<str>,
    pub span: Span,
    pub slot: Access,
    pub default: Expr,
    pub written: Span,
    /// What follows `in`, and where that is written.
    pub limits: Option<(Limits, Span)>,
}

pub enum Limits {
    Range([Expr; 2]),
    /// If the list is written out, its items' places are known.
    Choices(Expr, Vec<Span>),
}

pub struct Assign {
    pub slot: u32,
    pub name: Span,
    /// The way from the variable to the part that is assigned.
    pub path: Vec<Step>,
    pub op: Option<Operator>,

    pub value: Expr,
}

pub enum Step {
    Index(Expr),
    Member(Member),
}

pub struct Member {
    pub name: Rc<str>,
    pub span: Span,
    /// The places that it picks, if it is made of `xyzw` or `rgba`.
    pub swizzle: Option<Box<[usize]>>,
}

pub struct Expr {
    pub form: Form,
    pub span: Span,
    pub habit: std::cell::Cell<Habit>,
    /// For a name: whether nothing reads its value after this.
    pub is_last_use: std::cell::Cell<bool>,
}

/// What an expression has given so far.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Habit {
    #[default]
    Unknown,
    /// By plain arithmetic, and so did all its parts.
    Number,
    Vector,
    Other,
}

impl Expr {
    pub fn new(form: Form, span: Span) -> Self {
        Self { form, span, habit: Default::default(), is_last_use: false.into() }
    }
}

pub enum Form {
    Constant(Value),
    Get(Access),
    /// A list of three, which is usually a vector.
    Triple(Box<[Expr; 3]>),
    List(Vec<Item>),
    Comprehension(Box<Comprehension>),
    Node(Box<Node>),
    Record(Box<Record>),
    Closure(u32),
    Block(Block),
    If(Box<If>),
    /// An operator or function that works per element, and how it was written.
    Each(Op, &'static str, Box<[Expr; 2]>),
    Not(Box<Expr>),
    /// Comparisons, logic and ranges.
    Binary(Operator, Box<[Expr; 2]>),
    Call(Box<Call>),
    Member(Box<Expr>, Box<Member>),
    Index(Box<[Expr; 2]>),
    Slice(Box<Slice>),
    /// Has been reported. What it holds still runs, for the sake of its own mistakes.
    Broken(Vec<Expr>),
}

pub struct Item {
    pub value: Expr,
    pub spread: bool,
}

pub struct Record {
    /// One for each entry that is no spread.
    pub keys: Rc<Keys>,
    pub entries: Vec<Item>,
}

pub struct Slice {
    pub of: Expr,
    pub ends: [Option<Expr>; 2],
    pub includes_end: bool,
}

pub struct Comprehension {
    /// A loop has a pattern and a condition has none.
    pub clauses: Vec<(Option<Pattern>, Expr)>,
    pub value: Expr,
    pub cost: u32,
}

pub struct If {
    pub condition: Expr,
    pub then: Block,
    pub otherwise: Block,
}

pub struct Node {
    pub kind: &'static Kind,
    pub name: Span,
    pub bases: Vec<Expr>,
    pub fields: Vec<(usize, Expr)>,
    pub body: Block,
    /// A mistake in it has been reported.
    pub broken: bool,
}

pub struct Call {
    pub callee: Callee,
    pub name: Span,
    /// Written `a.f(b)`, where `a` may be a record that has the function.
    pub method: Option<Rc<str>>,
    pub arguments: Vec<Argument>,
}

pub enum Callee {
    /// The first of these that holds a function, else the built-in.
    Named(Vec<Access>, Option<&'static Function>),
    Value(Expr),
}

pub struct Argument {
    pub name: Option<(Rc<str>, Span)>,
    pub value: Expr,
}
