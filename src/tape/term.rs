use super::Op;
use std::rc::Rc;

/// A number that is known, or a formula for one that is not yet.
#[derive(Clone)]
pub enum Term {
    Real(f64),
    Formula(Rc<Formula>),
}

pub enum Formula {
    /// One of the numbers that a compiled function is given.
    Input(u8),
    Step {
        op: Op,
        operands: [Term; 3],
        depth: u32,
    },
}

impl Term {
    pub const ZERO: Self = Self::Real(0.0);

    #[inline(always)]
    pub fn apply(op: Op, a: Self, b: Self, c: Self) -> Self {
        match (&a, &b, &c) {
            (Self::Real(a), Self::Real(b), Self::Real(c)) => Self::Real(op.apply(*a, *b, *c)),
            _ => Self::record(op, [a, b, c]),
        }
    }

    fn record(op: Op, operands: [Self; 3]) -> Self {
        let depth = 1 + operands.iter().map(Self::depth).max().unwrap_or(0);
        Self::Formula(Rc::new(Formula::Step { op, operands, depth }))
    }

    /// The longest chain of steps in it.
    pub fn depth(&self) -> u32 {
        match self {
            Self::Formula(formula) if let Formula::Step { depth, .. } = **formula => depth,
            _ => 0,
        }
    }

    #[inline]
    pub fn real(&self) -> Option<f64> {
        if let Self::Real(value) = self { Some(*value) } else { None }
    }

    #[inline(always)]
    pub fn unary(self, op: Op) -> Self {
        Self::apply(op, self, Self::ZERO, Self::ZERO)
    }

    #[inline(always)]
    pub fn binary(self, op: Op, other: impl Into<Self>) -> Self {
        Self::apply(op, self, other.into(), Self::ZERO)
    }

    pub fn min(self, other: impl Into<Self>) -> Self {
        self.binary(Op::Min, other)
    }

    pub fn max(self, other: impl Into<Self>) -> Self {
        self.binary(Op::Max, other)
    }

    pub fn select(self, yes: Self, no: Self) -> Self {
        Self::apply(Op::Select, self, yes, no)
    }

    pub fn dot(a: &[Self], b: &[Self]) -> Self {
        a.iter().zip(b).map(|(a, b)| a * b).reduce(|sum, term| sum + term).unwrap_or(Self::ZERO)
    }

    pub fn length(v: &[Self]) -> Self {
        Self::dot(v, v).unary(Op::Sqrt)
    }
}

impl From<f64> for Term {
    #[inline]
    fn from(value: f64) -> Self {
        Self::Real(value)
    }
}

impl From<&Term> for Term {
    #[inline]
    fn from(term: &Term) -> Self {
        term.clone()
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<T: Into<Term>> std::ops::$name<T> for Term {
            type Output = Term;

            #[inline]
            fn $method(self, other: T) -> Term {
                self.binary(Op::$name, other)
            }
        }

        impl<T: Into<Term>> std::ops::$name<T> for &Term {
            type Output = Term;

            #[inline]
            fn $method(self, other: T) -> Term {
                self.clone().binary(Op::$name, other)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);
