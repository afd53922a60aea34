//! The form of lanes that computes nothing, and writes a shader in its place.
//!
//! A value is the name of the `let` that holds it. A GPU has no 64 bits, so doubles are `f32` there too. A constant stands
//! in the text. What is [`Lanes::given`] or gathered is data, so scenes that differ only in that have the same shader.

mod control;
mod memory;
mod obstacle;
mod text;

pub use control::Variable;
pub use memory::{Heap, Shelf};
pub use obstacle::Obstacle;

use super::backend::{Conversions, RealOps, WordOps};
use super::one::methods;
use super::{Double, Lanes, Mask, Real, Record, Stamp, Table, Word};
use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use text::{Block, Line, Name};
use web_time::Instant;

/// It writes into the recording that [`Self::record`] has begun on this thread.
#[derive(Clone, Copy)]
pub struct Wgsl;

/// What an invocation may run out of. The results of a dispatch that has a fault are of no use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    Fuel,
    Stack,
    Paths,
    Media,
}

impl Fault {
    pub const fn bit(self) -> u32 {
        1 << self as u32
    }
}

/// A compute shader, and what it needs beside the [`Heap`]. `frame.wgsl` says what is bound where.
pub struct Recording {
    pub text: String,
    pub numbers: Vec<u32>,
    /// How many vectors of four words each invocation needs in the scratch buffer.
    pub scratch: u32,
}

impl Recording {
    /// The invocations of a workgroup.
    pub const GROUP: u32 = 64;
    /// WebGPU has room for so many in a uniform buffer.
    pub const MOST_NUMBERS: usize = 16_384;
    /// A driver takes minutes over a shader that is much longer. A browser gives up sooner, and then takes the GPU from
    /// all its pages for a while.
    const MOST_LINES: usize = if cfg!(target_family = "wasm") { 80_000 } else { 150_000 };
    /// The turns of all an invocation's loops together.
    const FUEL: u32 = 500_000;
}

/// What a recording is for, and how long it may take.
#[derive(Clone, Default)]
pub struct Terms {
    pub is_software: bool,
    pub stop: Arc<AtomicBool>,
    pub until: Option<Instant>,
}

#[derive(Default)]
struct Recorder {
    block: Block,
    /// The last name that was given out.
    names: u32,
    heap: Heap,
    scratch: u32,
    obstacle: Option<Obstacle>,
    terms: Terms,
    is_cut_short: bool,
}

thread_local! {
    /// Values stay `Copy` and small by finding their shader here.
    static RECORDER: RefCell<Recorder> = RefCell::default();
}

#[inline(never)]
fn put(line: Line) {
    RECORDER.with_borrow_mut(|recorder| recorder.block.lines.push(line));
}

fn fresh_name() -> Name {
    RECORDER.with_borrow_mut(|recorder| {
        recorder.names += 1;
        Name(recorder.names)
    })
}

/// Every operation of every formula calls this. Inlined, it would add minutes to the build.
#[inline(never)]
fn declare(form: &'static str, operands: &[Name], number: u32) -> Name {
    let name = fresh_name();
    put(Line::new(form, Some(name), operands, number));
    name
}

#[inline(never)]
fn effect(form: &'static str, operands: &[Name], number: u32) {
    put(Line::new(form, None, operands, number));
}

macro_rules! value {
    ($expression:literal $(, $operand:expr)* $(; $number:expr)?) => {
        declare(concat!("let @ = ", $expression, ";"), &[$($operand),*], 0 $(+ $number)?)
    };
}

/// Gives doubles WGSL's own functions, which tapes need and formulas do without.
macro_rules! functions {
    ($($name:ident($($other:ident),*) = $expression:literal;)*) => {
        impl Double<Wgsl> {$(
            pub fn $name(self $(, $other: Self)*) -> Self {
                Real::new(Wgsl, value!($expression, self.raw $(, $other.raw)*))
            }
        )*}
    };
}

functions! {
    floor() = "floor($0)";
    exp() = "exp($0)";
    ln() = "log($0)";
    sin() = "sin($0)";
    cos() = "cos($0)";
    powf(exponent) = "pow($0, $1)";
    mul_add(factor, term) = "fma($0, $1, $2)";
}

impl Double<Wgsl> {
    /// A whole number, as a signed word.
    pub fn to_word(self) -> Word<Wgsl> {
        Word::new(Wgsl, value!("bitcast<u32>(i32($0))", self.raw))
    }
}

impl Word<Wgsl> {
    /// The lesser and the greater.
    pub fn sorted(self, other: Self) -> [Self; 2] {
        [value!("min($0, $1)", self.raw, other.raw), value!("max($0, $1)", self.raw, other.raw)]
            .map(|name| Self::new(Wgsl, name))
    }
}

impl Wgsl {
    /// The shader whose invocations do what `work` does, with a stack of so many pairs of words. There is none if the
    /// recording is cut short.
    pub fn record(
        heap: &mut Heap,
        stack: u32,
        terms: &Terms,
        work: impl FnOnce(),
    ) -> Result<Option<Recording>, Obstacle> {
        let (names, own_terms) = (Name::INFINITY.0, terms.clone());
        RECORDER.set(Recorder { names, heap: std::mem::take(heap), terms: own_terms, ..Recorder::default() });
        work();
        let Recorder { block, names, heap: grown, scratch, obstacle, is_cut_short, .. } = RECORDER.take();
        *heap = grown;
        if is_cut_short {
            return Ok(None);
        }
        obstacle.map_or(Ok(()), Err)?;
        let (body, numbers) = block.finish(names, terms.is_software);
        if numbers.len() > Recording::MOST_NUMBERS || body.lines().count() > Recording::MOST_LINES {
            return Err(Obstacle::Length);
        }
        let constants = [
            ("STACK", stack),
            ("GROUP", Recording::GROUP),
            ("HEAP_WIDTH", Heap::WIDTH),
            ("FUEL", Recording::FUEL),
            ("OUT_OF_FUEL", Fault::Fuel.bit()),
        ];
        let constants = constants.map(|(name, value)| format!("const {name} = {value};\n")).concat();
        Ok(Some(Recording { text: include_str!("frame.wgsl").replace("BODY", &body) + &constants, numbers, scratch }))
    }

    /// Makes the recording fail. What is recorded after this may be anything.
    pub fn refuse(self, obstacle: Obstacle) {
        RECORDER.with_borrow_mut(|recorder| recorder.obstacle = recorder.obstacle.take().or(Some(obstacle)));
    }

    /// Long work on a table asks this now and then. Once it holds, the recording is of no use.
    pub fn is_cut_short(self) -> bool {
        RECORDER.with_borrow_mut(|Recorder { terms, is_cut_short, .. }| {
            *is_cut_short |= terms.stop.load(Relaxed) || terms.until.is_some_and(|until| Instant::now() > until);
            *is_cut_short
        })
    }

    /// Adds one to what the dispatch has counted.
    pub fn count(self) {
        effect("counted += 1u;", &[], 0);
    }
}

#[inline(never)]
fn both(a: Name, b: Name) -> Name {
    match (a, b) {
        (Name::FALSE, _) | (_, Name::FALSE) => Name::FALSE,
        (Name::TRUE, other) | (other, Name::TRUE) => other,
        _ => value!("$0 & $1", a, b),
    }
}

#[inline(never)]
fn either(a: Name, b: Name) -> Name {
    match (a, b) {
        (Name::TRUE, _) | (_, Name::TRUE) => Name::TRUE,
        (Name::FALSE, other) | (other, Name::FALSE) => other,
        _ => value!("$0 | $1", a, b),
    }
}

#[inline(never)]
fn choose(mask: Name, yes: Name, no: Name) -> Name {
    match mask {
        Name::FALSE => no,
        _ if mask == Name::TRUE || yes == no => yes,
        _ => value!("select($0, $1, $2)", no, yes, mask),
    }
}

impl WordOps for Wgsl {
    type Bool = Name;
    type U32 = Name;

    methods! {
        splat_mask(self, value: bool) -> Name = if value { Name::TRUE } else { Name::FALSE };
        and_masks(self, a: Name, b: Name) -> Name = both(a, b);
        or_masks(self, a: Name, b: Name) -> Name = either(a, b);
        xor_masks(self, a: Name, b: Name) -> Name = value!("$0 != $1", a, b);
        not_mask(self, a: Name) -> Name = match a {
            Name::FALSE => Name::TRUE,
            Name::TRUE => Name::FALSE,
            _ => value!("!$0", a),
        };
        splat_word(self, value: u32) -> Name = value!("#"; value);
        add_words(self, a: Name, b: Name) -> Name = value!("$0 + $1", a, b);
        sub_words(self, a: Name, b: Name) -> Name = value!("$0 - $1", a, b);
        mul_words(self, a: Name, b: Name) -> Name = value!("$0 * $1", a, b);
        and_words(self, a: Name, b: Name) -> Name = value!("$0 & $1", a, b);
        or_words(self, a: Name, b: Name) -> Name = value!("$0 | $1", a, b);
        xor_words(self, a: Name, b: Name) -> Name = value!("$0 ^ $1", a, b);
        shift_left(self, a: Name, by: u32) -> Name = value!("$0 << #", a; by);
        shift_right(self, a: Name, by: u32) -> Name = value!("$0 >> #", a; by);
        words_equal(self, a: Name, b: Name) -> Name = value!("$0 == $1", a, b);
        words_less(self, a: Name, b: Name) -> Name = value!("$0 < $1", a, b);
        select_word(self, mask: Name, yes: Name, no: Name) -> Name = choose(mask, yes, no);
    }
}

/// A GPU may flush tiny numbers to zero, so a finite constant keeps its meaning by staying within the range.
#[inline(never)]
fn literal(value: f64) -> Name {
    if value.is_infinite() {
        return if value > 0.0 { Name::INFINITY } else { value!("-$0", Name::INFINITY) };
    }
    let size = if value == 0.0 { 0.0 } else { (value.abs() as f32).clamp(f32::MIN_POSITIVE, f32::MAX) };
    value!("bitcast<f32>(#)"; size.copysign(value as f32).to_bits())
}

impl<E: Into<f64>> RealOps<E> for Wgsl {
    type Raw = Name;

    methods! {
        splat_real(self, value: E) -> Name = literal(value.into());
        add(self, a: Name, b: Name) -> Name = value!("$0 + $1", a, b);
        sub(self, a: Name, b: Name) -> Name = value!("$0 - $1", a, b);
        mul(self, a: Name, b: Name) -> Name = value!("$0 * $1", a, b);
        div(self, a: Name, b: Name) -> Name = value!("$0 / $1", a, b);
        neg(self, a: Name) -> Name = value!("-$0", a);
        abs(self, a: Name) -> Name = value!("abs($0)", a);
        sqrt(self, a: Name) -> Name = value!("sqrt($0)", a);
        copysign(self, a: Name, sign: Name) -> Name = {
            value!("bitcast<f32>((bitcast<u32>($0) & 0x7fffffffu) | (bitcast<u32>($1) & 0x80000000u))", a, sign)
        };
        min(self, a: Name, b: Name) -> Name = value!("min($0, $1)", a, b);
        max(self, a: Name, b: Name) -> Name = value!("max($0, $1)", a, b);
        less(self, a: Name, b: Name) -> Name = value!("$0 < $1", a, b);
        at_most(self, a: Name, b: Name) -> Name = value!("$0 <= $1", a, b);
        equal(self, a: Name, b: Name) -> Name = value!("$0 == $1", a, b);
        select(self, mask: Name, yes: Name, no: Name) -> Name = choose(mask, yes, no);
    }
}

impl Conversions for Wgsl {
    methods! {
        widen(self, a: Name) -> Name = a;
        narrow(self, a: Name) -> Name = a;
        bits_of(self, a: Name) -> Name = value!("bitcast<u32>($0)", a);
        with_bits(self, a: Name) -> Name = value!("bitcast<f32>($0)", a);
        to_float(self, a: Name) -> Name = value!("f32(bitcast<i32>($0))", a);
    }
}

impl Lanes for Wgsl {
    const IS_NARROW: bool = true;

    fn may_be_any(self, mask: Mask<Self>) -> bool {
        mask.raw != Name::FALSE
    }

    fn branch<R: Record<Self>>(self, when: Mask<Self>, mut otherwise: R, then: impl FnOnce() -> R) -> R {
        control::when(when, &mut otherwise, |result| *result = then());
        otherwise
    }

    fn repeat<R: Record<Self>>(
        self,
        going: Mask<Self>,
        mut state: R,
        mut step: impl FnMut(R, Mask<Self>) -> (R, Mask<Self>),
    ) -> R {
        control::until_none(going, &mut state, |state, going| {
            let goes_on;
            (*state, goes_on) = step(*state, going);
            goes_on
        });
        state
    }

    fn when<R: Record<Self>>(self, mask: Mask<Self>, state: &mut R, work: impl FnOnce(&mut R)) {
        control::when(mask, state, work);
    }

    fn until_none<R: Record<Self>>(
        self,
        going: Mask<Self>,
        state: &mut R,
        step: impl FnMut(&mut R, Mask<Self>) -> Mask<Self>,
    ) {
        control::until_none(going, state, step);
    }

    fn each_key<R: Record<Self>>(
        self,
        lanes: (Word<Self>, Mask<Self>),
        possible: impl Iterator<Item = u32>,
        state: &mut R,
        work: impl FnMut(&mut R, u32, Mask<Self>),
    ) {
        control::each_key(lanes, possible, state, work);
    }

    fn gather<R: Record<Self>>(self, table: &Table<R::Single>, index: Word<Self>, active: Mask<Self>) -> R {
        // An empty table has a spare row.
        if table.len() <= 1 {
            return self.splat(table.get(0));
        }
        self.tabulated((table.stamp, table.len()), index, active, |row| table.get(row as u32))
    }

    fn tabulated<R: Record<Self>>(
        self,
        (stamp, count): (Stamp, usize),
        index: Word<Self>,
        active: Mask<Self>,
        row: impl Fn(usize) -> R::Single,
    ) -> R {
        self.load(self.given(self.place(stamp, || (0..count).map(row))), active.select(index, 0))
    }

    fn splat<R: Record<Self>>(self, single: R::Single) -> R {
        memory::given(single)
    }

    fn splat_row<R: Record<Self>>(self, table: &Table<R::Single>, index: u32) -> R {
        self.splat(table.get(index))
    }

    fn round(self, value: Double<Self>) -> Double<Self> {
        Real::new(self, value!("round($0)", value.raw))
    }
}
