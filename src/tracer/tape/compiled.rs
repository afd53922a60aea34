//! A scene's function, ready to be evaluated during a render.

use super::{HALF, LANES, Lanes, Program, Registers, Tape, each_lane, first_lanes, halves, to_lanes};
use crate::tracer::math::simd;
use fearless_simd::{dispatch, prelude::*};
use glam::Vec3A;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

/// A scene's function, which remembers what went wrong while it was rendered.
pub struct Compiled {
    pub tape: Tape,
    /// Made when it is first needed, with the inputs that it reads. A field runs programs of its own.
    program: OnceLock<(Program, Vec<usize>)>,
    /// Whether it ever gave a value that was not finite.
    misfired: AtomicBool,
    /// Whether a ray ever gave up the search for its roots.
    pub exhausted: AtomicBool,
}

impl Compiled {
    pub fn new(tape: Tape) -> Arc<Self> {
        let misfired = AtomicBool::new(false);
        Arc::new(Self { tape, program: OnceLock::new(), misfired, exhausted: AtomicBool::new(false) })
    }

    #[cold]
    pub fn misfire(&self) {
        if !self.has_misfired() {
            self.misfired.store(true, Relaxed);
        }
    }

    pub fn has_misfired(&self) -> bool {
        self.misfired.load(Relaxed)
    }

    fn program(&self) -> &(Program, Vec<usize>) {
        self.program.get_or_init(|| {
            let read = (0..self.tape.inputs).filter(|input| self.tape.reads(*input)).collect();
            (Program::new(&self.tape), read)
        })
    }

    /// Evaluates up to [`LANES`] points. There is a slice of `count` numbers for each input, which may be empty if the
    /// tape does not read it, and one for each of the first outputs. A point with an output that is not finite gets zeros.
    pub fn evaluate(&self, count: usize, inputs: &[&[f64]], outputs: &mut [&mut [f64]]) {
        Registers::with(|registers| {
            let given = registers.first(self.tape.inputs);
            for input in &self.program().1 {
                copy(count, inputs[*input], given[*input].as_mut_slice());
            }
            self.evaluate_in(registers, count, outputs);
        })
    }

    /// As [`Self::evaluate`], with the inputs in the first registers.
    pub fn evaluate_in(&self, registers: &mut Registers, count: usize, outputs: &mut [&mut [f64]]) {
        let (program, _) = self.program();
        let wanted = first_lanes(count);
        let faulty = dispatch!(simd::level(), simd => {
            program.run(simd.level(), registers, wanted);
            let mut faulty = 0;
            for (index, output) in outputs.iter_mut().enumerate() {
                let mut values = Lanes::default();
                for half in halves(wanted) {
                    let found = program.output(simd, registers, index, half);
                    faulty |= to_lanes(!found.is_finite(), half);
                    values.store(half, found);
                }
                copy(count, values.as_slice(), output);
            }
            faulty & wanted
        });
        for lane in each_lane(faulty) {
            self.misfire();
            outputs.iter_mut().for_each(|output| output[lane] = 0.0);
        }
    }

    /// Evaluates a function with three outputs for each item. What is not finite becomes 0.
    pub fn for_each<T, const N: usize>(
        &self,
        items: &[T],
        inputs: impl Fn(&T) -> [f64; N],
        mut take: impl FnMut(&T, Vec3A),
    ) {
        let (_, read) = self.program();
        let mut given = [[0.0; LANES]; N];
        let mut found = [[0.0; LANES]; 3];
        for batch in items.chunks(LANES) {
            for (lane, item) in batch.iter().enumerate() {
                let values = inputs(item);
                read.iter().for_each(|input| given[*input][lane] = values[*input]);
            }
            let outputs = &mut found.each_mut().map(|output| &mut output[..]);
            self.evaluate(batch.len(), &given.each_ref().map(|input| &input[..]), outputs);
            for (lane, item) in batch.iter().enumerate() {
                let mut value = Vec3A::from(found.each_ref().map(|output| output[lane] as f32));
                // A number may be finite in 64 bits and not in 32.
                if !value.is_finite() {
                    self.misfire();
                    value = Vec3A::ZERO;
                }
                take(item, value);
            }
        }
    }
}

/// A full batch is copied as vectors, with no call.
#[inline(always)]
fn copy(count: usize, from: &[f64], to: &mut [f64]) {
    match count {
        LANES => to[..LANES].copy_from_slice(&from[..LANES]),
        HALF => to[..HALF].copy_from_slice(&from[..HALF]),
        _ => to[..count].copy_from_slice(&from[..count]),
    }
}
