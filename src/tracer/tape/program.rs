//! A tape as instructions over registers, which is the form that runs on many points at once.
//!
//! Half of a typical tape only adds a constant to a value or multiplies it by one. Each operand of an instruction does
//! both as it is read, so those steps cost no instruction. The product is rounded before the sum, as the steps would
//! have it, so a program gives the very numbers that its tape does, unless it is asked to be loose.

use super::{CHANNELS, Op, Step, Tape, Texture};

/// The registers are the inputs, then one that holds zero, then the channels of the last lookup if it has textures, and then
/// those that instructions write.
pub struct Program {
    pub(super) inputs: usize,
    pub(super) registers: usize,
    /// Whether the last digit of a result is of no account.
    pub(super) is_loose: bool,
    pub(super) instructions: Vec<Instruction>,
    pub(super) outputs: smallvec::SmallVec<[Operand; 3]>,
    pub(super) textures: Vec<Texture>,
}

pub(super) struct Instruction {
    pub op: Op,
    pub target: u32,
    pub operands: [Operand; 3],
    /// Whether it takes another channel of the lookup that was made last.
    pub is_repeat: bool,
}

/// Stands for `register * scale + shift`.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub register: u32,
    pub scale: f64,
    pub shift: f64,
}

impl Operand {
    /// Adding -0 changes no number, whereas adding 0 would turn -0 into 0.
    const NO_SHIFT: f64 = -0.0;

    fn plain(register: usize) -> Self {
        Self { register: register as u32, scale: 1.0, shift: Self::NO_SHIFT }
    }

    fn is_shifted(self) -> bool {
        self.shift.to_bits() != Self::NO_SHIFT.to_bits()
    }

    /// The product, if an operand can stand for it. Unless `is_loose`, it must round just as the steps do.
    fn times(self, factor: f64, is_loose: bool) -> Option<Self> {
        let scale = self.scale * factor;
        let shift = if self.is_shifted() { self.shift * factor } else { self.shift };
        let is_exact = !self.is_shifted() && (self.scale.abs() == 1.0 || factor.abs() == 1.0);
        (is_exact || is_loose && scale.is_normal() && shift.is_finite()).then_some(Self { scale, shift, ..self })
    }

    fn plus(self, term: f64, is_loose: bool) -> Option<Self> {
        (is_loose || !self.is_shifted()).then_some(Self { shift: self.shift + term, ..self })
    }
}

impl Program {
    pub fn new(tape: &Tape) -> Self {
        Self::lowered(tape, false)
    }

    /// For points that lie anywhere in space, and so hardly ever on a round number. There the last digit shows only if
    /// the tape makes round numbers of its own.
    pub fn loose(tape: &Tape) -> Self {
        let rounds = |op| matches!(op, Op::Floor | Op::Ceil | Op::Round | Op::Sign | Op::Equal | Op::Hash);
        Self::lowered(tape, tape.count(rounds) == 0)
    }

    fn lowered(tape: &Tape, is_loose: bool) -> Self {
        // Until the registers are handed out, each instruction writes one of its own.
        let zero = tape.inputs;
        let constant = |value: &f64| Operand { register: zero as u32, scale: -0.0, shift: *value };
        let mut slots: Vec<Operand> =
            (0..zero).map(Operand::plain).chain(tape.constants.iter().map(constant)).collect();
        let mut instructions = Vec::new();
        let fixed = zero + 1 + if tape.textures.is_empty() { 0 } else { CHANNELS };
        let mut last_lookup = None;
        for step in &tape.steps {
            let operand = absorbed(tape, step, &slots, is_loose).unwrap_or_else(|| {
                let target = fixed + instructions.len();
                let operands = step.operands.map(|slot| slots[slot as usize]);
                let is_repeat = step.lookup().is_some_and(|lookup| last_lookup.replace(lookup) == Some(lookup));
                instructions.push(Instruction { op: step.op, target: target as u32, operands, is_repeat });
                Operand::plain(target)
            });
            slots.push(operand);
        }
        instructions.shrink_to_fit();
        let outputs = tape.outputs.iter().map(|slot| slots[*slot as usize]).collect();
        let textures = tape.textures.clone();
        let mut program = Self { inputs: zero, registers: fixed, is_loose, instructions, outputs, textures };
        program.reuse_registers();
        program
    }

    /// Gives each register to a later instruction once it has been read for the last time, so that a long tape stays
    /// within the processor's nearest cache. The inputs are never written, so several programs can run on the same.
    fn reuse_registers(&mut self) {
        let fixed = self.registers;
        let mut last_reader = vec![usize::MAX; fixed + self.instructions.len()];
        for (index, instruction) in self.instructions.iter().enumerate() {
            instruction.operands.iter().for_each(|operand| last_reader[operand.register as usize] = index);
        }
        self.outputs.iter().for_each(|output| last_reader[output.register as usize] = usize::MAX);
        last_reader[..fixed].fill(usize::MAX);

        let mut renamed: Vec<u32> = (0..fixed as u32).collect();
        let mut free = Vec::new();
        for (index, instruction) in self.instructions.iter_mut().enumerate() {
            for operand in &mut instruction.operands {
                let old = operand.register as usize;
                operand.register = renamed[old];
                if last_reader[old] == index {
                    last_reader[old] = usize::MAX;
                    free.push(operand.register);
                }
            }
            instruction.target = free.pop().unwrap_or(self.registers as u32);
            self.registers = self.registers.max(instruction.target as usize + 1);
            renamed.push(instruction.target);
        }
        self.outputs.iter_mut().for_each(|output| output.register = renamed[output.register as usize]);
    }
}

/// The operand that stands for a step's result, if the step needs no instruction.
fn absorbed(tape: &Tape, step: &Step, slots: &[Operand], is_loose: bool) -> Option<Operand> {
    let [a, b, _] = step.operands.map(|slot| slots[slot as usize]);
    let is_power_of_two = |x: f64| x.is_normal() && x.recip().is_normal() && x.to_bits() << 12 == 0;
    match (step.op, tape.constant(step.operands[0]), tape.constant(step.operands[1])) {
        (_, Some(_), Some(_)) => None,
        (Op::Add, Some(term), _) => b.plus(term, is_loose),
        (Op::Add, _, Some(term)) => a.plus(term, is_loose),
        (Op::Sub, Some(term), _) => b.times(-1.0, is_loose)?.plus(term, is_loose),
        (Op::Sub, _, Some(term)) => a.plus(-term, is_loose),
        (Op::Mul, Some(factor), _) => b.times(factor, is_loose),
        (Op::Mul, _, Some(factor)) => a.times(factor, is_loose),
        (Op::Div, _, Some(divisor)) if is_loose || is_power_of_two(divisor) => a.times(divisor.recip(), is_loose),
        (Op::Neg, ..) => a.times(-1.0, is_loose),
        _ => None,
    }
}
