//! The lines of a shader while it is being recorded, and its text once it is.

use std::fmt::Write;
use std::hash::{Hash, Hasher};

/// A `let` or a `var` of the shader.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(pub u32);

impl Name {
    /// Truths that are known while recording, so that what hangs on a false one is left out.
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
    /// WGSL has no way to write it, so it is the first of the shader's numbers.
    pub const INFINITY: Self = Self(2);
}

/// The form of a line that reads one of the scene's numbers. Until the text is written, `#` counts them all.
pub const GIVEN: &str = "let @ = numbers[# / 4][# % 4];";

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Line {
    /// WGSL, with `@` for the name, `$0` to `$4` for the operands and `#` for the number.
    pub form: &'static str,
    /// What it declares or assigns. A line without one is there for its effect.
    pub name: Option<Name>,
    pub operands: [Name; 5],
    pub number: u32,
}

impl Line {
    pub fn new(form: &'static str, name: Option<Name>, given: &[Name], number: u32) -> Self {
        let mut operands = [Name::FALSE; _];
        operands[..given.len()].copy_from_slice(given);
        Self { form, name, operands, number }
    }

    fn write(&self, text: &mut String) -> std::fmt::Result {
        let mut letters = self.form.bytes();
        while let Some(letter) = letters.next() {
            match (letter, self.name) {
                (b'@', Some(name)) => write!(text, "v{}", name.0)?,
                (b'#', _) => write!(text, "{}u", self.number)?,
                (b'$', _) => {
                    let place = letters.next().map_or(0, |digit| usize::from(digit - b'0'));
                    write!(text, "v{}", self.operands[place].0)?;
                }
                _ => text.push(letter.into()),
            }
        }
        writeln!(text)
    }
}

impl Hash for Line {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.form.len(), self.operands[0], self.operands[1], self.number).hash(state);
    }
}

/// Some lines, and the scene's numbers that they read.
#[derive(Default)]
pub struct Block {
    pub lines: Vec<Line>,
    pub numbers: Vec<u32>,
}

impl Block {
    /// The body of the shader's function, with only the lines that have an effect or lead to one; and the numbers that
    /// those read. Mesa's software adapter reads a number lane by lane within a branch or a loop, so for that they are all
    /// `read_first`.
    pub fn finish(self, names: u32, read_first: bool) -> (String, Vec<u32>) {
        let is_needed = self.needed(names);
        let (mut head, mut text) = (String::new(), String::new());
        let mut numbers = vec![f32::INFINITY.to_bits()];
        for mut line in self.lines.into_iter().filter(|line| line.name.is_none_or(|name| is_needed[name.0 as usize])) {
            if line.form == GIVEN {
                numbers.push(self.numbers[line.number as usize]);
                line.number = numbers.len() as u32 - 1;
                if read_first {
                    let early = Name(names + line.number);
                    Line { name: Some(early), ..line }.write(&mut head).expect("a string takes any text");
                    line = Line::new("let @ = $0;", line.name, &[early], 0);
                }
            }
            line.write(&mut text).expect("a string takes any text");
        }
        (head + &text, numbers)
    }

    /// By name.
    fn needed(&self, names: u32) -> Vec<bool> {
        let mut assignments: Vec<(u32, &Line)> =
            self.lines.iter().filter_map(|line| Some((line.name?.0, line))).collect();
        assignments.sort_by_key(|(name, _)| *name);
        let mut is_needed = vec![false; names as usize + 1];
        let mut waiting: Vec<&Line> = self.lines.iter().filter(|line| line.name.is_none()).collect();
        while let Some(line) = waiting.pop() {
            for Name(operand) in line.operands {
                if !std::mem::replace(&mut is_needed[operand as usize], true) {
                    let own = &assignments[assignments.partition_point(|(name, _)| *name < operand)..];
                    waiting.extend(own.iter().take_while(|(name, _)| *name == operand).map(|(_, line)| *line));
                }
            }
        }
        is_needed
    }
}
