//! The values of the language, and what a built-in needs from the evaluator.

pub mod arithmetic;
mod assembly;
pub mod cells;
mod declare;
mod engine;
mod host;
mod list;
mod material;
mod model;
mod node;
mod record;
mod show;
mod text;
mod types;

pub use assembly::Assembly;
pub use declare::{Arg, Build, Field, FileKind, Function, Kind, Preset, Run};
pub use engine::{Call, Engine, Fault, Outcome, Purpose, ReadData, Stop};
pub use host::{Decode, Decoded, Decoder, FileError, Host, Limits, load, source_of, text_of};
pub use list::{Items, List, Store};
pub use model::ModelUse;
pub use node::{Animation, Caveats, Given, Made, Moved, Node, Parts, Setting};
pub use record::{Key, Keys, Record};
pub use text::Text;
pub use types::{Bound, Type};

use crate::language::source::Span;
use crate::tracer::tape::{Formula, Term};
use glam::DVec3;
use std::rc::Rc;

/// A list of exactly three known numbers is always a `Vector`, which needs no allocation.
#[derive(Clone, Default)]
// With a narrower tag, values are copied in odd pieces that the processor has to wait for.
#[repr(u64)]
pub enum Value {
    /// What a block without a value gives. It acts as an empty group.
    #[default]
    Nothing,
    /// In the slot of a name whose definition has not run.
    Unset,
    /// In the slot of a name whose definition failed. Reading it fails without a second report.
    Broken,
    /// In the register that counts a loop's turns.
    Turns(u64),
    Bool(bool),
    Number(f64),
    /// In degrees, so that sums of round angles are exact.
    Angle(f64),
    Vector(DVec3),
    /// The first number, and how many there are.
    Range(f64, u64),
    Builtin(&'static Function),
    /// Depends on the argument of a function that is being compiled.
    Unknown(Unit, Rc<Formula>),
    List(Rc<List>),
    Text(Rc<Text>),
    Closure(Rc<Closure>),
    /// A function of a hit or a point that a built-in made, as `checker` does.
    Painter(Rc<Painter>),
    Record(Rc<Record>),
    Node(Rc<Node>),
    Moved(Rc<Moved>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Number,
    Angle,
    Truth,
}

/// A value and the place where it was made.
#[derive(Clone, Default)]
pub struct Slot {
    pub value: Value,
    pub made: Span,
}

impl Slot {
    pub const UNSET: Self = Self { value: Value::Unset, made: Span { start: 0, end: 0 } };
}

pub struct Painter {
    /// Takes the values that it holds, and its argument.
    pub paint: Box<Paint>,
    pub held: Value,
    /// For a texture that has one: the function that gives its alpha.
    pub alpha: Option<Value>,
}

pub type Paint = dyn Fn(&mut dyn Engine, &Value, &Value, Span) -> Outcome;

pub struct Closure {
    /// Which of the program's functions.
    pub code: u32,
    pub captured: Rc<[Slot]>,
    pub depth: u32,
}

impl Value {
    #[inline]
    pub fn from_term(unit: Unit, term: Term) -> Self {
        match (unit, term) {
            (Unit::Number, Term::Real(value)) => Self::Number(value),
            (Unit::Angle, Term::Real(value)) => Self::Angle(value),
            (Unit::Truth, Term::Real(value)) => Self::Bool(value != 0.0),
            (unit, Term::Formula(formula)) => Self::Unknown(unit, formula),
        }
    }

    /// A number, an angle or a bool, known or not.
    #[inline]
    pub fn scalar(&self) -> Option<(Unit, Term)> {
        Some(match self {
            Self::Number(value) => (Unit::Number, Term::Real(*value)),
            Self::Angle(value) => (Unit::Angle, Term::Real(*value)),
            Self::Bool(value) => (Unit::Truth, Term::Real((*value).into())),
            Self::Unknown(unit, formula) => (*unit, Term::Formula(formula.clone())),
            _ => return None,
        })
    }

    /// A number, known or not.
    #[inline]
    pub fn term(&self) -> Option<Term> {
        self.scalar().filter(|(unit, _)| *unit == Unit::Number).map(|(_, term)| term)
    }

    #[inline]
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(value) = self { Some(*value) } else { None }
    }

    pub fn is_function(&self) -> bool {
        matches!(self, Self::Closure(_) | Self::Builtin(_) | Self::Painter(_))
    }

    /// Whether it holds no reference, so that nothing needs to be done to drop it.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        use Value::{Angle, Bool, Broken, Builtin, Nothing, Number, Range, Turns, Unset, Vector};
        matches!(
            self,
            Nothing | Unset | Broken | Turns(_) | Bool(_) | Number(_) | Angle(_) | Vector(_) | Range(..) | Builtin(_)
        )
    }

    /// Whether it is of a kind that is changed in place while nothing else holds it.
    #[inline]
    pub fn is_growable(&self) -> bool {
        matches!(self, Self::List(_) | Self::Text(_) | Self::Record(_))
    }

    /// Whether changing it would take a copy.
    #[inline]
    pub fn is_shared(&self) -> bool {
        match self {
            Self::List(list) => Rc::strong_count(list) > 1,
            Self::Text(text) => Rc::strong_count(text) > 1,
            Self::Record(record) => Rc::strong_count(record) > 1,
            _ => false,
        }
    }

    /// How deep other values lie in this one.
    #[inline]
    pub fn depth(&self) -> u32 {
        match self {
            Self::List(list) => list.depth(),
            Self::Closure(closure) => closure.depth,
            Self::Painter(painter) => painter.held.depth() + 1,
            Self::Record(record) => record.depth + 1,
            Self::Node(node) => node.depth,
            Self::Moved(moved) => moved.node.depth,
            _ => 0,
        }
    }

    /// The work of going through all of it, counting what is shared as often as it occurs.
    #[inline]
    pub fn weight(&self) -> u64 {
        match self {
            Self::List(list) => list.weight(),
            Self::Record(record) => record.weight.saturating_add(1),
            Self::Text(text) => 1 + text.len() as u64 / 32,
            _ => 1,
        }
    }
}

impl From<Term> for Value {
    #[inline]
    fn from(term: Term) -> Self {
        Self::from_term(Unit::Number, term)
    }
}
