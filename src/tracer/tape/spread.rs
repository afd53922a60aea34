//! How far a formula's value spreads when its inputs do, which tells a texture how wide to filter.

use super::{Formula, Op, Term};
use rustc_hash::FxHashMap;
use std::rc::Rc;

impl Term {
    /// The width of its values, to the first order, where each input has the width that `of_input` gives. A jump adds
    /// nothing, so that a seam stays sharp; nor does an operation that has no rule here. It recurses as deep as the formula.
    pub fn spread(&self, of_input: &dyn Fn(usize) -> Self) -> Self {
        Spreads { of_input, known: FxHashMap::default() }.of(self)
    }
}

struct Spreads<'a> {
    of_input: &'a dyn Fn(usize) -> Term,
    known: FxHashMap<*const Formula, Term>,
}

impl Spreads<'_> {
    fn of(&mut self, term: &Term) -> Term {
        let Term::Formula(formula) = term else { return Term::ZERO };
        if let Some(known) = self.known.get(&Rc::as_ptr(formula)) {
            return known.clone();
        }
        let spread = match &**formula {
            Formula::Input(index) => (self.of_input)(usize::from(*index)),
            Formula::Step { op, operands, .. } => self.of_step(*op, operands, term),
            Formula::Texel { .. } => Term::ZERO,
        };
        self.known.insert(Rc::as_ptr(formula), spread.clone());
        spread
    }

    fn of_step(&mut self, op: Op, [a, b, c]: &[Term; 3], value: &Term) -> Term {
        let size = |term: &Term| term.clone().unary(Op::Abs);
        match op {
            Op::Neg | Op::Abs | Op::Fract | Op::Mod | Op::Sin | Op::Cos | Op::Asin | Op::Acos => self.of(a),
            // Coordinates that are added mostly vary across one another, as those of a turned pattern do.
            Op::Add | Op::Sub | Op::Min | Op::Max => wider(self.of(a), self.of(b)),
            Op::Length => wider(wider(self.of(a), self.of(b)), self.of(c)),
            Op::Mul => wider(self.of(a) * size(b), self.of(b) * size(a)),
            Op::Div => wider(self.of(a), self.of(b) * size(value)) / size(b),
            Op::Square => self.of(a) * size(a) * 2.0,
            Op::Atan2 => wider(self.of(a), self.of(b)) / Term::length(&[a.clone(), b.clone()]),
            Op::Select => a.clone().select(self.of(b), self.of(c)),
            _ => Term::ZERO,
        }
    }
}

fn wider(a: Term, b: Term) -> Term {
    match (a.real(), b.real()) {
        (Some(0.0), _) => b,
        (_, Some(0.0)) => a,
        _ => a.max(b),
    }
}
