use super::{CHANNELS, Op, Texture};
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
    /// Its operands are those of [`Op::Texel`].
    Texel {
        texture: Texture,
        channel: u8,
        operands: [Term; 3],
        depth: u32,
    },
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

    pub fn input(index: usize) -> Self {
        Self::Formula(Rc::new(Formula::Input(index as u8)))
    }

    /// The channels of a texture at a place, over a footprint that is so many of its pixels wide.
    pub fn texel(texture: &Texture, [u, v]: [Self; 2], footprint: Self) -> [Self; CHANNELS] {
        let depth = 1 + u.depth().max(v.depth()).max(footprint.depth());
        std::array::from_fn(|channel| match (&u, &v) {
            (Self::Real(u), Self::Real(v)) => Self::Real(texture.sample_one(channel, *u, *v).0),
            _ => {
                let operands = [u.clone(), v.clone(), footprint.clone()];
                Self::Formula(Rc::new(Formula::Texel {
                    texture: texture.clone(),
                    channel: channel as u8,
                    operands,
                    depth,
                }))
            }
        })
    }

    /// Whether the two are plainly the same.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Real(a), Self::Real(b)) => a == b,
            (Self::Formula(a), Self::Formula(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// The operands of its last step, if that is `wanted`.
    fn operands(&self, wanted: Op) -> Option<&[Self; 3]> {
        let Self::Formula(formula) = self else { return None };
        if let Formula::Step { op, operands, .. } = &**formula
            && *op == wanted
        {
            Some(operands)
        } else {
            None
        }
    }

    fn root_of_square(&self) -> Option<Self> {
        // The root of 3 does not square to 3 again, which would leave `sqrt(1 + 3)` short of 2.
        let has_root = |x: &f64| *x >= 0.0 && (x.sqrt() * x.sqrt() == *x || (x * 1024.0).fract() != 0.0);
        self.operands(Op::Square)
            .map(|[x, ..]| x.clone())
            .or_else(|| self.real().filter(has_root).map(|x| x.sqrt().into()))
    }

    /// A shorter form, or one whose intervals are tighter.
    fn simplified(op: Op, [a, b, c]: &[Self; 3]) -> Option<Self> {
        Some(match (op, a.real(), b.real()) {
            (Op::Add | Op::Sub, _, Some(0.0)) | (Op::Mul | Op::Div | Op::Pow, _, Some(1.0)) => a.clone(),
            (Op::Add, Some(0.0), _) | (Op::Mul, Some(1.0), _) => b.clone(),
            (Op::Mul, Some(0.0), _) | (Op::Mul, _, Some(0.0)) => Self::ZERO,
            (Op::Mul, ..) if a.is(b) => a.clone().unary(Op::Square),
            (Op::Select, Some(truth), _) => if truth != 0.0 { b } else { c }.clone(),
            (Op::Select, ..) if b.is(c) => b.clone(),
            (Op::Pow, _, Some(power)) if power.fract() == 0.0 && power.abs() <= 64.0 => match power as i32 {
                0 => Self::Real(1.0),
                ..0 => Self::Real(1.0) / a.clone().binary(Op::Pow, -power),
                even if even % 2 == 0 => a.clone().binary(Op::Pow, power / 2.0).unary(Op::Square),
                _ => a.clone().binary(Op::Pow, power - 1.0) * a,
            },
            (Op::Sqrt, ..) => {
                let [rest, last, _] = a.operands(Op::Add)?;
                let (x, y) = rest.operands(Op::Add).map_or((rest, &Self::ZERO), |[x, y, _]| (x, y));
                Self::apply(Op::Length, x.root_of_square()?, y.root_of_square()?, last.root_of_square()?)
            }
            _ => return None,
        })
    }

    fn record(op: Op, operands: [Self; 3]) -> Self {
        if let Some(simple) = Self::simplified(op, &operands) {
            return simple;
        }
        let depth = 1 + operands.iter().map(Self::depth).max().unwrap_or(0);
        Self::Formula(Rc::new(Formula::Step { op, operands, depth }))
    }

    /// The longest chain of steps in it.
    pub fn depth(&self) -> u32 {
        match self {
            Self::Formula(formula) if let Formula::Step { depth, .. } | Formula::Texel { depth, .. } = **formula => {
                depth
            }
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
