//! The form of lanes that computes nothing, and writes a shader in its place.
//!
//! A value is the number of the `let` that holds it. A GPU has no 64 bits, so doubles are `f32` there too.

use super::backend::{Conversions, RealOps, WordOps};
use super::one::methods;
use super::{Double, Lanes, Mask, Real, Record, Sink, Source, Table, Word};
use std::cell::RefCell;
use std::fmt::{self, Write};

/// It cannot be made outside [`Self::record`], which gives it somewhere to write.
#[derive(Clone, Copy)]
pub struct Wgsl(());

#[derive(Clone, Copy)]
pub struct Name(u32);

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "v{}", self.0)
    }
}

#[derive(Default)]
struct Shader {
    body: String,
    names: u32,
    /// The addresses of the tables that it reads, by binding.
    tables: Vec<usize>,
}

thread_local! {
    /// Values stay `Copy` and small by finding their shader here.
    static SHADER: RefCell<Shader> = RefCell::default();
}

fn line(text: fmt::Arguments) {
    SHADER.with_borrow_mut(|shader| writeln!(shader.body, "{text}").expect("a string takes any text"));
}

/// `keyword` is `let` or `var`.
fn declare(keyword: &str, value: fmt::Arguments) -> Name {
    let name = SHADER.with_borrow_mut(|shader| {
        shader.names += 1;
        Name(shader.names)
    });
    line(format_args!("{keyword} {name} = {value};"));
    name
}

macro_rules! value {
    ($($text:tt)*) => { declare("let", format_args!($($text)*)) };
}

impl Wgsl {
    /// A compute shader in which each invocation reads one `In`, and writes the `Out` that `function` makes of it.
    ///
    /// Records are stored as in a [`Table`]: binding `2n` holds the words of table `n`, and `2n + 1` its doubles. Table 0
    /// is the input, table 1 the output, and the rest are those that `function` gathers from, in the order of first use.
    pub fn record<In: Record<Self>, Out: Record<Self>>(function: impl FnOnce(In) -> Out) -> String {
        SHADER.set(Shader { tables: vec![0, 0], ..Shader::default() });
        let invocation = value!("id.x");
        let input = In::read(&mut Row::of::<In>(0, invocation));
        function(input).write(&mut Row::of::<Out>(1, invocation));
        let Shader { body, tables, .. } = SHADER.take();
        let bindings = (0..tables.len()).flat_map(|table| {
            let access = if table == 1 { "read_write" } else { "read" };
            [(0, "words", "u32"), (1, "doubles", "f32")].map(|(half, name, element)| {
                let binding = 2 * table + half;
                format!("@group(0) @binding({binding}) var<storage, {access}> {name}{table}: array<{element}>;\n")
            })
        });
        let head = "@compute @workgroup_size(64)\nfn main(@builtin(global_invocation_id) id: vec3u)";
        format!("{}{head} {{\n{body}}}\n", bindings.collect::<String>())
    }
}

/// A record in a table.
struct Row {
    table: usize,
    /// Where its words and its doubles start, and how many of each have been dealt with.
    words: (Name, usize),
    doubles: (Name, usize),
}

impl Row {
    fn of<R: Record<Wgsl>>(table: usize, index: Name) -> Self {
        let words = (value!("{index} * {}u", R::WORDS), 0);
        let doubles = (value!("{index} * {}u", R::DOUBLES), 0);
        Self { table, words, doubles }
    }

    fn next_word(&mut self) -> String {
        self.words.1 += 1;
        format!("words{}[{} + {}u]", self.table, self.words.0, self.words.1 - 1)
    }

    fn next_double(&mut self) -> String {
        self.doubles.1 += 1;
        format!("doubles{}[{} + {}u]", self.table, self.doubles.0, self.doubles.1 - 1)
    }
}

/// The `var`s that carry a record out of a branch or round a loop.
#[derive(Default)]
struct Variables {
    names: Vec<Name>,
    next: usize,
}

impl Variables {
    fn holding(record: impl Record<Wgsl>) -> Self {
        let mut variables = Self::default();
        record.write(&mut variables);
        variables
    }

    fn get<R: Record<Wgsl>>(&mut self) -> R {
        self.next = 0;
        R::read(self)
    }

    fn set(&mut self, record: impl Record<Wgsl>) {
        self.next = 0;
        record.write(self);
    }

    fn load(&mut self) -> Name {
        self.next += 1;
        value!("{}", self.names[self.next - 1])
    }

    fn store(&mut self, value: Name) {
        match self.names.get(self.next) {
            Some(name) => line(format_args!("{name} = {value};")),
            None => self.names.push(declare("var", format_args!("{value}"))),
        }
        self.next += 1;
    }
}

impl Source<Wgsl> for Row {
    fn word(&mut self) -> Word<Wgsl> {
        Word::new(Wgsl(()), value!("{}", self.next_word()))
    }

    fn double(&mut self) -> Double<Wgsl> {
        Real::new(Wgsl(()), value!("{}", self.next_double()))
    }
}

impl Sink<Wgsl> for Row {
    fn word(&mut self, value: Word<Wgsl>) {
        line(format_args!("{} = {};", self.next_word(), value.raw));
    }

    fn double(&mut self, value: Double<Wgsl>) {
        line(format_args!("{} = {};", self.next_double(), value.raw));
    }
}

impl Source<Wgsl> for Variables {
    fn word(&mut self) -> Word<Wgsl> {
        Word::new(Wgsl(()), self.load())
    }

    fn double(&mut self) -> Double<Wgsl> {
        Real::new(Wgsl(()), self.load())
    }
}

impl Sink<Wgsl> for Variables {
    fn word(&mut self, value: Word<Wgsl>) {
        self.store(value.raw);
    }

    fn double(&mut self, value: Double<Wgsl>) {
        self.store(value.raw);
    }
}

impl WordOps for Wgsl {
    type Bool = Name;
    type U32 = Name;

    methods! {
        splat_mask(self, value: bool) -> Name = value!("{value}");
        and_masks(self, a: Name, b: Name) -> Name = value!("{a} & {b}");
        or_masks(self, a: Name, b: Name) -> Name = value!("{a} | {b}");
        xor_masks(self, a: Name, b: Name) -> Name = value!("{a} != {b}");
        not_mask(self, a: Name) -> Name = value!("!{a}");
        splat_word(self, value: u32) -> Name = value!("{value}u");
        add_words(self, a: Name, b: Name) -> Name = value!("{a} + {b}");
        sub_words(self, a: Name, b: Name) -> Name = value!("{a} - {b}");
        mul_words(self, a: Name, b: Name) -> Name = value!("{a} * {b}");
        and_words(self, a: Name, b: Name) -> Name = value!("{a} & {b}");
        or_words(self, a: Name, b: Name) -> Name = value!("{a} | {b}");
        xor_words(self, a: Name, b: Name) -> Name = value!("{a} ^ {b}");
        shift_left(self, a: Name, by: u32) -> Name = value!("{a} << {by}u");
        shift_right(self, a: Name, by: u32) -> Name = value!("{a} >> {by}u");
        words_equal(self, a: Name, b: Name) -> Name = value!("{a} == {b}");
        words_less(self, a: Name, b: Name) -> Name = value!("{a} < {b}");
        select_word(self, mask: Name, yes: Name, no: Name) -> Name = value!("select({no}, {yes}, {mask})");
    }
}

/// WGSL has no infinity and may flush tiny numbers to zero, so a constant keeps its meaning by staying within the range.
fn literal(value: f64) -> Name {
    let size = if value == 0.0 { 0.0 } else { (value.abs() as f32).clamp(f32::MIN_POSITIVE, f32::MAX) };
    value!("{:e}f", size.copysign(value as f32))
}

impl<E: Into<f64>> RealOps<E> for Wgsl {
    type Raw = Name;

    methods! {
        splat_real(self, value: E) -> Name = literal(value.into());
        add(self, a: Name, b: Name) -> Name = value!("{a} + {b}");
        sub(self, a: Name, b: Name) -> Name = value!("{a} - {b}");
        mul(self, a: Name, b: Name) -> Name = value!("{a} * {b}");
        div(self, a: Name, b: Name) -> Name = value!("{a} / {b}");
        neg(self, a: Name) -> Name = value!("-{a}");
        abs(self, a: Name) -> Name = value!("abs({a})");
        sqrt(self, a: Name) -> Name = value!("sqrt({a})");
        copysign(self, a: Name, sign: Name) -> Name = {
            value!("bitcast<f32>((bitcast<u32>({a}) & 0x7fffffffu) | (bitcast<u32>({sign}) & 0x80000000u))")
        };
        min(self, a: Name, b: Name) -> Name = value!("select({b}, {a}, ({a} < {b}))");
        max(self, a: Name, b: Name) -> Name = value!("select({b}, {a}, ({a} > {b}))");
        less(self, a: Name, b: Name) -> Name = value!("{a} < {b}");
        at_most(self, a: Name, b: Name) -> Name = value!("{a} <= {b}");
        equal(self, a: Name, b: Name) -> Name = value!("{a} == {b}");
        select(self, mask: Name, yes: Name, no: Name) -> Name = value!("select({no}, {yes}, {mask})");
    }
}

impl Conversions for Wgsl {
    methods! {
        widen(self, a: Name) -> Name = a;
        narrow(self, a: Name) -> Name = a;
        bits_of(self, a: Name) -> Name = value!("bitcast<u32>({a})");
        with_bits(self, a: Name) -> Name = value!("bitcast<f32>({a})");
        to_float(self, a: Name) -> Name = value!("f32(bitcast<i32>({a}))");
    }
}

impl Lanes for Wgsl {
    fn branch<R: Record<Self>>(self, when: Mask<Self>, otherwise: R, then: impl FnOnce() -> R) -> R {
        let mut result = Variables::holding(otherwise);
        line(format_args!("if {} {{", when.raw));
        result.set(then());
        line(format_args!("}}"));
        result.get()
    }

    fn repeat<R: Record<Self>>(
        self,
        going: Mask<Self>,
        state: R,
        mut step: impl FnMut(R, Mask<Self>) -> (R, Mask<Self>),
    ) -> R {
        let mut state = Variables::holding(state);
        let going = declare("var", format_args!("{}", going.raw));
        line(format_args!("while {going} {{"));
        let (next, goes_on) = step(state.get(), self.mask(true));
        state.set(next);
        line(format_args!("{going} = {};\n}}", goes_on.raw));
        state.get()
    }

    fn gather<R: Record<Self>>(self, table: &Table<R::Single>, index: Word<Self>, active: Mask<Self>) -> R {
        let address = std::ptr::from_ref(table).addr();
        let table = SHADER.with_borrow_mut(|Shader { tables, .. }| {
            tables.iter().position(|known| *known == address).unwrap_or_else(|| {
                tables.push(address);
                tables.len() - 1
            })
        });
        R::read(&mut Row::of::<R>(table, active.select(index, 0).raw))
    }
}
