//! The resolved tree: the AST with every name turned into a slot.

use crate::language::source::Span;
use crate::language::syntax::ast::Operator;
use crate::language::value::{Function, Keys, Kind, Value};
use crate::tracer::tape::Op;
use smallvec::{SmallVec, smallvec};
use std::cell::Cell;
use std::rc::Rc;

#[derive(Default)]
pub struct Program {
    pub functions: Vec<Routine>,
    /// What each closure, or each block's `fn`s together, capture from the frame that makes them.
    pub captures: Vec<Vec<Access>>,
    pub modules: Vec<Module>,
    pub globals: u32,
    /// Those of each `fn` at the top of a file, likewise.
    pub mentions: rustc_hash::FxHashMap<u32, Mentions>,
}

/// What a statement at the top of a file has to do with the others.
#[derive(Default)]
pub struct Mentions {
    /// The names at the top of any file that it reads or assigns, as that top level reaches them.
    pub names: Vec<Access>,
    /// The names of that kind which it defines or assigns.
    pub writes: Vec<Access>,
    pub reads_clock: bool,
    /// The functions that are written in it.
    pub routines: std::ops::Range<u32>,
    /// Where it starts.
    pub address: u32,
}

impl Mentions {
    /// Whether a name is a `let` or a `param` of its own.
    pub fn defines(&self, name: Access) -> bool {
        matches!(name, Access::Global(_)) && self.writes.contains(&name)
    }
}

#[derive(Default)]
pub struct Module {
    pub body: Block,
    /// One for each statement of the body, if the run is to be remembered.
    pub mentions: Vec<Mentions>,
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
    /// Forgets the values of an earlier turn or call, which a `fn` of the block could otherwise read too early.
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
    /// From the name to the end of the value.
    pub span: Span,
}

impl Assign {
    pub fn indices(&self) -> impl DoubleEndedIterator<Item = &Expr> {
        self.path.iter().filter_map(|step| if let Step::Index(index) = step { Some(index) } else { None })
    }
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
    /// Its place in the record that it was last found in. The next one mostly has the same keys.
    pub hint: Cell<usize>,
}

pub struct Expr {
    pub form: Form,
    pub span: Span,
    /// For a name: whether nothing reads its value after this.
    pub is_last_use: Cell<bool>,
    /// For `sin`, `cos` and `tan`: whether it has yet to run. Its first argument is looked at for degrees.
    pub is_untried: Cell<bool>,
}

impl Expr {
    /// The most expressions that [`Self::may_have`] looks at.
    pub const SEARCHED: usize = 64;

    pub fn new(form: Form, span: Span) -> Self {
        let is_untried = matches!(form, Form::Each(Op::Sin | Op::Cos | Op::Tan, ..)).into();
        Self { form, span, is_last_use: false.into(), is_untried }
    }

    /// The slot that it names.
    pub fn local(&self) -> Option<u32> {
        if let Form::Get(Access::Local(slot)) = self.form { Some(slot) } else { None }
    }

    /// The place among the captured values that it names.
    #[inline(always)]
    pub fn captured(&self) -> Option<usize> {
        if let Form::Get(Access::Captured(place)) = self.form { Some(place as usize) } else { None }
    }

    /// The expressions that an operation works on, in the order in which they are worked out.
    pub fn operands(&self) -> SmallVec<[&Self; 4]> {
        match &self.form {
            Form::Triple(items) => items.iter().collect(),
            Form::List(items) => items.iter().map(|item| &item.value).collect(),
            Form::Record(record) => record.entries.iter().map(|item| &item.value).collect(),
            Form::Each(_, _, pair) | Form::Binary(_, pair) | Form::Index(pair) => pair.iter().collect(),
            Form::Not(inner) | Form::Member(inner, _) => smallvec![&**inner],
            Form::Slice(slice) => [&slice.of].into_iter().chain(slice.ends.iter().flatten()).collect(),
            Form::Call(call) => {
                let callee = if let Callee::Value(callee) = &call.callee { Some(callee) } else { None };
                call.arguments.iter().map(|argument| &argument.value).chain(callee).collect()
            }
            _ => SmallVec::new(),
        }
    }

    /// Whether any part of some expressions is of a kind. It says so too if they hold statements, or are long.
    pub fn may_have<'e>(exprs: impl IntoIterator<Item = &'e Self>, is_of_kind: impl Fn(&Self) -> bool) -> bool {
        let mut waiting: SmallVec<[&Self; 8]> = exprs.into_iter().collect();
        for _ in 0..Self::SEARCHED {
            let Some(expr) = waiting.pop() else { return false };
            let is_opaque = matches!(
                expr.form,
                Form::Comprehension(_) | Form::Node(_) | Form::Block(_) | Form::If(_) | Form::Broken(_)
            );
            if is_opaque || is_of_kind(expr) {
                return true;
            }
            waiting.extend(expr.operands());
        }
        true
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

impl Call {
    /// Whether it is sure to be a call of this built-in, whose arguments have then been checked.
    pub fn is_of_builtin(&self, name: &str) -> bool {
        self.method.is_none()
            && matches!(&self.callee, Callee::Named(others, Some(own)) if others.is_empty() && own.name == name)
    }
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
