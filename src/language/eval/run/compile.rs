//! Turns a function in a field into a tape, by running it once on numbers that are not known.

use super::Machine;
use crate::language::diag::{Code, words::grouped};
use crate::language::source::Span;
use crate::language::value::{Fault, Key, Limits, Outcome, Purpose, Record, Unit, Value, arithmetic::is_same};
use crate::tracer::materials::pattern::{HIT, HIT_INPUTS};
use crate::tracer::tape::{Compiled, Op, Tape, Term};
use std::rc::Rc;
use std::sync::Arc;

/// How many of the latest functions are looked through for one that has been compiled already.
const REMEMBERED: usize = 16;

#[derive(Default)]
pub struct Functions {
    /// Each with the place where it was given.
    pub all: Vec<(Arc<Compiled>, Span)>,
    latest: std::collections::VecDeque<(Value, Purpose, Arc<Compiled>)>,
    /// While one is being compiled: the count of steps at which that is given up.
    pub deadline: Option<u64>,
    pub purpose: Option<Purpose>,
    /// Whether one is being run, on known numbers, for a point of a shape.
    pub is_for_point: bool,
}

impl Machine<'_> {
    pub(super) fn compile_function(
        &mut self,
        function: &Value,
        purpose: Purpose,
        span: Span,
    ) -> Outcome<Arc<Compiled>> {
        if let Some((.., known)) =
            self.functions.latest.iter().find(|(other, used, _)| *used == purpose && is_same(other, function))
        {
            return Ok(known.clone());
        }
        self.refuse_in_function("a material or an `sdf` with a function of its own", "make it outside the function")?;
        let inputs = |range: std::ops::Range<usize>| {
            if range.len() == 1 { Term::input(range.start).into() } else { Value::from_terms(range.map(Term::input)) }
        };
        let (argument, count) = if purpose.is_of_hit() {
            let keys = HIT.iter().map(|(name, _)| Key::named(name)).collect();
            (Record::new(Rc::new(keys), HIT.map(|(_, range)| inputs(range)).into()).into(), HIT_INPUTS)
        } else {
            (inputs(0..3), 3)
        };
        self.functions.purpose = Some(purpose);
        self.functions.deadline = Some(self.steps + Limits::COMPILING);
        let result = self.call_value(function, &[argument], span);
        self.functions.deadline = None;
        self.functions.purpose = None;
        self.forks = Default::default();
        let tape = Tape::new(count, &outputs(&result?, purpose)?).ok_or_else(too_long)?;
        self.steps += 200 + 30 * tape.size() as u64;
        let compiled = Compiled::new(tape);
        self.functions.all.push((compiled.clone(), span));
        self.functions.latest.truncate(REMEMBERED - 1);
        self.functions.latest.push_front((function.clone(), purpose, compiled.clone()));
        Ok(compiled)
    }

    pub(super) fn refuse_in_function(&self, what: &str, help: &str) -> Outcome<()> {
        if self.functions.deadline.is_none() {
            return Ok(());
        }
        Err(Fault::new(
            Code::NotCompilable,
            format!("{what} cannot be used in a function that runs for every ray"),
            help,
        ))
    }
}

pub(super) fn too_long() -> Fault {
    let message =
        format!("this function is too long to compile: the limit is {} operations", grouped(Tape::MOST_STEPS as u64));
    Fault::overrun(
        message,
        "its loops are written out in full, so give them a fixed and smaller count, as in `for i in 0..100`, and leave early with `break`",
    )
}

fn outputs(result: &Value, purpose: Purpose) -> Outcome<Vec<Term>> {
    let (wanted, example) = match (purpose, result.term(), result.terms().as_deref()) {
        (Purpose::Distance, Some(number), _) => return Ok(vec![number]),
        (Purpose::Normal, _, Some(color @ [_, _, _])) => {
            return Ok(color.iter().map(|part| part * 2.0 - 1.0).collect());
        }
        (Purpose::Normal, ..) => ("the colour of a normal map", "texture(\"normals.png\")"),
        (Purpose::Bearing, ..) => match result.scalar() {
            Some((Unit::Angle, degrees)) => {
                let radians = degrees * 1f64.to_radians();
                return Ok(vec![radians.clone().unary(Op::Cos), radians.unary(Op::Sin), Term::ZERO]);
            }
            _ => ("an angle", "|hit| atan2(hit.position.z, hit.position.x)"),
        },
        (_, Some(number), _) => return Ok(vec![number; 3]),
        (Purpose::Amount | Purpose::Density, _, Some([r, g, b])) => return Ok(vec![(r + g + b) / 3.0; 3]),
        (Purpose::Color | Purpose::Sky | Purpose::Tint, _, Some(color @ [_, _, _])) => return Ok(color.to_vec()),
        (Purpose::Distance, ..) => ("a number", "|p| length(p) - 1"),
        (Purpose::Amount, ..) => ("a number", "|hit| 0.1 * noise(hit.position)"),
        (Purpose::Color, ..) => ("a colour", "|hit| mix(red, blue, hit.uv.x)"),
        (Purpose::Density, ..) => ("a number", "|p| 4 * max(noise(p), 0)"),
        (Purpose::Tint, ..) => ("a colour", "|p| mix(red, yellow, p.y)"),
        (Purpose::Sky, ..) => ("a colour", "|dir| mix(white, blue, dir.y)"),
    };
    Err(Fault::new(
        Code::WrongType,
        format!("this function must give {wanted}, but it gives {}", result.describe()),
        format!("for example, `{example}`"),
    ))
}
