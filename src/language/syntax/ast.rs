//! The tree of a file. A name is the span of its text.

use crate::language::diag::Diagnostic;
use crate::language::source::Span;

pub struct File {
    pub statements: Vec<Stmt>,
    /// Text that could not be read, and may have defined names.
    pub holes: Vec<Span>,
    pub mistakes: Vec<Diagnostic>,
}

#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StmtKind {
    Define {
        assignable: bool,
        pattern: Pattern,
        value: Expr,
    },
    Param {
        name: Span,
        value: Expr,
        range: Option<Box<Expr>>,
    },
    Function {
        name: Span,
        parameters: Vec<Parameter>,
        body: Block,
    },
    /// `op` is that of `+=` and its like.
    Assign {
        target: Box<Expr>,
        op: Option<Operator>,
        sign: Span,
        value: Expr,
    },
    For {
        pattern: Pattern,
        over: Box<Expr>,
        body: Block,
    },
    While {
        condition: Expr,
        body: Block,
    },
    Break,
    Continue,
    Return(Option<Expr>),
    /// The path has its quotes.
    Import {
        path: Span,
        alias: Option<Span>,
    },
    Field {
        name: Span,
        value: Expr,
    },
    Expr(Expr),
}

#[derive(Debug)]
pub struct Block {
    pub statements: Vec<Stmt>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Pattern {
    Name(Span),
    List(Vec<Pattern>, Span),
}

impl Pattern {
    pub fn span(&self) -> Span {
        let (Self::Name(span) | Self::List(_, span)) = self;
        *span
    }
}

#[derive(Debug)]
pub struct Parameter {
    pub pattern: Pattern,
    pub default: Option<Expr>,
}

#[derive(Debug)]
pub struct Argument {
    pub name: Option<Span>,
    pub value: Expr,
}

#[derive(Debug)]
pub enum Clause {
    For(Pattern, Expr),
    If(Expr),
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

impl Expr {
    /// Whether it is a number or an angle that is written out, with any signs.
    pub fn is_number(&self) -> bool {
        match &self.kind {
            ExprKind::Negate(inner) => inner.is_number(),
            kind => matches!(kind, ExprKind::Number(_) | ExprKind::Angle(_)),
        }
    }
}

#[derive(Debug)]
pub enum ExprKind {
    Number(f64),
    /// In degrees.
    Angle(f64),
    /// In sRGB.
    Color([u8; 3]),
    Text,
    Bool(bool),
    Name,
    List(Vec<Expr>),
    Spread(Box<Expr>),
    Comprehension(Box<Expr>, Vec<Clause>),
    Node(Span, Box<Block>),
    Closure(Vec<Parameter>, Box<Expr>),
    Block(Box<Block>),
    /// What follows `else` is a block or another `if`.
    If(Box<Expr>, Box<Block>, Option<Box<Expr>>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Operator, Span, Box<[Expr; 2]>),
    Call(Box<Expr>, Vec<Argument>),
    Member(Box<Expr>, Span),
    Index(Box<[Expr; 2]>),
    /// The end that is left out in `v[2..]`.
    Open,
    Parentheses(Box<Expr>),
    /// A mistake that has been reported.
    Hole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Until,
    Through,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

impl Operator {
    /// In the order of the variants: each with its sign, and how tightly it binds.
    const TABLE: [(Self, &str, u8); 16] = [
        (Self::Or, "||", 1),
        (Self::And, "&&", 2),
        (Self::Equal, "==", 3),
        (Self::NotEqual, "!=", 3),
        (Self::Less, "<", 3),
        (Self::AtMost, "<=", 3),
        (Self::Greater, ">", 3),
        (Self::AtLeast, ">=", 3),
        (Self::Until, "..", 4),
        (Self::Through, "..=", 4),
        (Self::Add, "+", 5),
        (Self::Subtract, "-", 5),
        (Self::Multiply, "*", 6),
        (Self::Divide, "/", 6),
        (Self::Remainder, "%", 6),
        (Self::Power, "^", 8),
    ];
    /// How tightly `-` and `!` in front of a value bind.
    pub const PREFIX: u8 = 7;

    pub fn from_sign(sign: &str) -> Option<Self> {
        Self::TABLE.iter().find(|row| row.1 == sign).map(|row| row.0)
    }

    pub fn sign(self) -> &'static str {
        Self::TABLE[self as usize].1
    }

    pub fn tightness(self) -> u8 {
        Self::TABLE[self as usize].2
    }
}
