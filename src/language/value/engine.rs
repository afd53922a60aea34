//! How a built-in is called, how it fails, and how it calls back.

use super::{Arg, Decode, Decoded, Decoder, Field, FileError, Given, Host, Limits, ModelUse, Value};
use crate::language::diag::{Code, Diagnostic, words::grouped};
use crate::language::source::Span;
use crate::tracer::tape::Compiled;
use crate::tracer::world::Body;
use std::path::Path;
use std::sync::Arc;

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Stop {
    /// A mistake has been reported. What does not depend on it may go on.
    Failed,
    /// Nothing more may run.
    Halt,
}

pub enum Fault {
    /// Yet to be reported: at the argument or field with this index, else where it says, else at the call or node.
    Mistake(Box<Diagnostic>, Option<usize>),
    /// A budget is spent. This is reported at the loop that spent it.
    Overrun(Box<Diagnostic>),
    Stop(Stop),
}

pub type Outcome<T = Value> = Result<T, Fault>;

impl Fault {
    pub fn new(code: Code, message: impl Into<String>, help: impl Into<String>) -> Self {
        Diagnostic::error(code, message, help).into()
    }

    pub fn overrun(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Overrun(Box::new(Diagnostic::error(Code::Limit, message, help)))
    }

    /// Blames an argument or a field.
    pub fn about(self, index: usize) -> Self {
        if let Self::Mistake(mistake, _) = self { Self::Mistake(mistake, Some(index)) } else { self }
    }

    /// Likewise, unless it blames one already.
    pub fn or_about(self, index: usize) -> Self {
        if let Self::Mistake(_, None) = self { self.about(index) } else { self }
    }

    /// Refuses a list of this weight if it is past the limit.
    #[inline]
    pub fn check_items(weight: u64) -> Outcome<()> {
        if weight <= Limits::ITEMS {
            return Ok(());
        }
        let message = format!("a list would hold more than the limit of {} items", grouped(Limits::ITEMS));
        Err(Self::overrun(message, "loop over a range, as in `for i in 0..n`, which needs no list"))
    }
}

impl From<Diagnostic> for Fault {
    fn from(mistake: Diagnostic) -> Self {
        Self::Mistake(Box::new(mistake), None)
    }
}

impl From<Stop> for Fault {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

/// What a function in a field takes and gives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// From a hit to a colour.
    Color,
    /// From a hit to a number, which is given three times. A colour counts as its mean.
    Amount,
    /// From a hit to the colour of a normal map, which is turned into the normal.
    Normal,
    /// From a hit to an angle, which is turned into a direction in tangent space.
    Bearing,
    /// From a direction to a colour.
    Sky,
    /// From a point to a number.
    Distance,
    /// From a point to a number, which is given three times. A colour counts as its mean.
    Density,
    /// From a point to a colour.
    Tint,
}

impl Purpose {
    pub fn is_of_hit(self) -> bool {
        !matches!(self, Self::Sky | Self::Distance | Self::Density | Self::Tint)
    }
}

/// Takes the place where the file's path is written, which the strings in it count as their own.
pub type ReadData<'a> = &'a dyn Fn(&dyn Host, &Path, Span) -> Result<Value, FileError>;

/// The evaluator, as a built-in sees it.
pub trait Engine {
    /// Calls a function of the scene's, on behalf of the built-in at `span`.
    fn call(&mut self, function: &Value, arguments: &[Value], span: Span) -> Result<Value, Stop>;

    /// Likewise, for a point of a shape.
    fn call_for_point(&mut self, function: &Value, arguments: &[Value], span: Span) -> Result<Value, Stop>;

    /// Whether such a call is under way.
    fn is_for_point(&self) -> bool;

    /// Counts work against the budgets.
    fn spend(&mut self, steps: u64) -> Outcome<()>;

    fn warn(&mut self, warning: Diagnostic);

    fn print(&mut self, line: &str) -> Outcome<()>;

    /// `span` is where the function is given.
    fn compile(&mut self, function: &Value, purpose: Purpose, span: Span) -> Outcome<Arc<Compiled>>;

    /// That of the function which is being compiled, if one is.
    fn purpose(&self) -> Option<Purpose>;

    /// The value of `time`.
    fn time(&self) -> f64;

    /// `path` is a string, which is relative to the file that it was written in.
    fn decoded(&mut self, path: &Value, decoder: Decoder) -> Outcome<Decoded>;

    /// `path` is likewise. What is wrong with the model's materials goes with the node that is being built.
    fn model(&mut self, path: &Value, how: &ModelUse) -> Outcome<Body>;

    /// The value of a file of data, which is made once in a run. `path` is likewise, and `form` names the reader and its options.
    fn data(&mut self, path: &Value, form: &str, read: ReadData) -> Outcome;

    /// The next number of the scene's one random sequence.
    fn random(&mut self) -> Outcome<f64>;
}

/// A call of a built-in function, or a node to be built. Each argument has the type that was declared.
pub struct Call<'a> {
    pub engine: &'a mut dyn Engine,
    pub fields: &'static [Field],
    pub given: &'a [Given],
    pub span: Span,
}

impl<'a> Call<'a> {
    /// The tape of a field that was given a function.
    pub fn compile(&mut self, arg: Arg, purpose: Purpose) -> Outcome<Arc<Compiled>> {
        let span = arg.given.map_or(self.span, |given| given.span);
        self.engine.compile(&arg.value(), purpose, span).map_err(|fault| fault.about(arg.index))
    }

    /// What is in the file that a field names.
    pub fn decode<T: Decode>(&mut self, path: Arg) -> Outcome<Arc<T>> {
        self.decode_at(&path.value()).map_err(|fault| fault.about(path.index))
    }

    /// Likewise for a path that is no argument.
    pub fn decode_at<T: Decode>(&mut self, path: &Value) -> Outcome<Arc<T>> {
        Decoder::run(|decoder| self.engine.decoded(path, decoder))
    }

    /// The first `N` parameters or fields, in the order of the declaration.
    #[inline(always)]
    pub fn args<const N: usize>(&self) -> [Arg<'a>; N] {
        std::array::from_fn(|index| self.arg(index))
    }

    #[inline(always)]
    pub fn arg(&self, index: usize) -> Arg<'a> {
        Arg { index, field: &self.fields[index], given: self.given.iter().find(|given| given.index == index) }
    }
}
