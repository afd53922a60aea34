//! From formulas to a tape, in which each distinct step stands once.

use super::{Channel, Formula, Op, Step, Tape, Term};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Marks the number of a step until the constants, which come before it, are counted.
const STEP: u32 = 1 << 31;

struct Builder {
    tape: Tape,
    by_address: FxHashMap<*const Formula, u32>,
    by_bits: FxHashMap<u64, u32>,
    by_step: FxHashMap<Step, u32>,
}

impl Tape {
    /// Gives `None` past [`Self::MOST_STEPS`]. It recurses as deep as the formulas are.
    pub fn new(inputs: usize, outputs: &[Term]) -> Option<Self> {
        let tape = Self {
            inputs,
            constants: Vec::new(),
            steps: Vec::new(),
            outputs: Default::default(),
            textures: Vec::new(),
        };
        let (by_address, by_bits, by_step) = Default::default();
        let mut builder = Builder { tape, by_address, by_bits, by_step };
        builder.constant(0.0);
        let slot = |term: &Term| if term.depth() as usize > Self::MOST_STEPS { None } else { builder.slot(term) };
        let outputs = outputs.iter().map(slot).collect::<Option<_>>()?;
        let mut tape = Self { outputs, ..builder.tape };
        let first = (inputs + tape.constants.len()) as u32;
        // Steps that do not wait for one another stand together, so that the processor overlaps them.
        let mut depths: Vec<u32> = Vec::with_capacity(tape.steps.len());
        for step in &tape.steps {
            let earlier =
                step.operands.iter().filter(|slot| *slot & STEP != 0).map(|slot| depths[(slot & !STEP) as usize] + 1);
            depths.push(earlier.max().unwrap_or(0));
        }
        let (mut order, mut moved): (Vec<usize>, _) = ((0..depths.len()).collect(), vec![0; depths.len()]);
        // So do the channels of one lookup, which is then made once.
        order.sort_by_key(|index| (depths[*index], tape.steps[*index].lookup(), tape.steps[*index].op));
        order.iter().zip(first..).for_each(|(index, slot)| moved[*index] = slot);
        tape.steps = order.iter().map(|index| tape.steps[*index]).collect();
        for slot in tape.steps.iter_mut().flat_map(|step| &mut step.operands).chain(&mut tape.outputs) {
            *slot = if *slot & STEP == 0 { *slot } else { moved[(*slot & !STEP) as usize] };
        }
        Some(tape)
    }
}

impl Builder {
    fn constant(&mut self, value: f64) -> u32 {
        *self.by_bits.entry(value.to_bits()).or_insert_with(|| {
            self.tape.constants.push(value);
            (self.tape.inputs + self.tape.constants.len() - 1) as u32
        })
    }

    fn step(&mut self, step: Step) -> u32 {
        *self.by_step.entry(step).or_insert_with(|| {
            self.tape.steps.push(step);
            STEP | (self.tape.steps.len() - 1) as u32
        })
    }

    fn slot(&mut self, term: &Term) -> Option<u32> {
        let formula = match term {
            Term::Real(value) => return Some(self.constant(*value)),
            Term::Formula(formula) => formula,
        };
        if let Some(slot) = self.by_address.get(&Rc::as_ptr(formula)) {
            return Some(*slot);
        }
        let slot = match &**formula {
            Formula::Input(index) => u32::from(*index),
            Formula::Texel { texture, channel, operands: [u, v, footprint], .. } => {
                let operands = [self.slot(u)?, self.slot(v)?, self.slot(footprint)?];
                let textures = &mut self.tape.textures;
                let place = textures.iter().position(|other| other == texture).unwrap_or_else(|| {
                    textures.push(texture.clone());
                    textures.len() - 1
                });
                self.step(Step {
                    op: Op::Texel(Channel { texture: place.try_into().ok()?, channel: *channel }),
                    operands,
                })
            }
            Formula::Step { op, operands: [a, b, c], .. } => {
                let mut step = Step { op: *op, operands: [self.slot(a)?, self.slot(b)?, self.slot(c)?] };
                match step {
                    Step { op: Op::Mul, operands: [a, b, zero] } if a == b => {
                        step = Step { op: Op::Square, operands: [a, zero, zero] }
                    }
                    Step { op: Op::Add | Op::Mul, .. } => step.operands[..2].sort_unstable(),
                    _ => {}
                }
                self.step(step)
            }
        };
        self.by_address.insert(Rc::as_ptr(formula), slot);
        (self.tape.steps.len() <= Tape::MOST_STEPS).then_some(slot)
    }
}
