//! What a shader reads and writes: the scene's numbers and tables, an invocation's lists, and its stack.
//!
//! A record is stored as words in the order of its fields, with its doubles narrowed. Memory is read four words at a time.

use super::text::{GIVEN, Name};
use super::{Fault, Obstacle, RECORDER, Wgsl, declare, effect};
use crate::tracer::lanes::{Double, Lanes, Mask, One, Record, Sink, Source, Stamp, Word, when};
use rustc_hash::FxHashMap;
use std::marker::PhantomData;

/// The tables that shaders have read so far. It outlives a recording, so that each is sent to the GPU once.
#[derive(Default)]
pub struct Heap {
    places: FxHashMap<Stamp, u32>,
    /// How many words the GPU has, and those that have been added since.
    pub sent: usize,
    pub fresh: Vec<u32>,
    pub most_words: usize,
}

impl Heap {
    /// How many vectors of four words a row of its texture has.
    pub const WIDTH: u32 = 8192;

    pub fn new(most_words: usize) -> Self {
        Self { most_words, ..Self::default() }
    }

    pub fn rows(&self) -> u32 {
        self.words().div_ceil(4 * Self::WIDTH as usize) as u32
    }

    pub fn words(&self) -> usize {
        self.sent + self.fresh.len()
    }
}

const fn fields<L: Lanes, R: Record<L>>() -> usize {
    R::WORDS + R::DOUBLES
}

/// A row of one or two words shares its four with its neighbours.
const fn stride<L: Lanes, R: Record<L>>() -> usize {
    if fields::<L, R>() <= 2 { fields::<L, R>() } else { fields::<L, R>().next_multiple_of(4) }
}

impl Sink<One> for Vec<u32> {
    fn word(&mut self, value: Word<One>) {
        self.push(value.get());
    }

    fn double(&mut self, value: Double<One>) {
        self.push((value.get() as f32).to_bits());
    }
}

/// The words of a record in the shader, to be stored or just loaded.
#[derive(Default)]
pub(super) struct Loads(std::collections::VecDeque<Word<Wgsl>>);

impl Source<Wgsl> for Loads {
    fn word(&mut self) -> Word<Wgsl> {
        self.0.pop_front().expect("each field has a word")
    }

    fn double(&mut self) -> Double<Wgsl> {
        Source::word(self).as_float().widen()
    }
}

impl Sink<Wgsl> for Loads {
    fn word(&mut self, value: Word<Wgsl>) {
        self.0.push_back(value);
    }

    fn double(&mut self, value: Double<Wgsl>) {
        self.0.push_back(value.narrow().to_bits());
    }
}

impl Loads {
    /// From vectors of `width` words, which `load` gives in turn.
    fn read<R: Record<Wgsl>>(width: usize, load: impl FnMut(u32) -> Name) -> R {
        let vectors: Vec<Name> = (0..fields::<Wgsl, R>().div_ceil(width) as u32).map(load).collect();
        let word = |field: usize| declare("let @ = $0[#];", &[vectors[field / width]], (field % width) as u32);
        R::read(&mut Self((0..fields::<Wgsl, R>()).map(|field| Word::new(Wgsl, word(field))).collect()))
    }

    /// Hands `store` the number and the words of each vector.
    fn write(record: impl Record<Wgsl>, width: usize, mut store: impl FnMut(u32, &[Name])) {
        let mut words = Self::default();
        record.write(&mut words);
        words.0.resize(words.0.len().next_multiple_of(width), Wgsl.word(0));
        let names: Vec<Name> = words.0.iter().map(|word| word.raw).collect();
        (0..).zip(names.chunks(width)).for_each(|(vector, names)| store(vector, names));
    }

    /// A row of the table that starts at an address of the heap.
    pub(super) fn row<R: Record<Wgsl>>(address: Word<Wgsl>, index: Word<Wgsl>) -> R {
        let stride = stride::<Wgsl, R>() as u32;
        if stride > 2 {
            let first = address + index * (stride / 4);
            return Self::read(4, |vector| declare("let @ = heap($0 + #);", &[first.raw], vector));
        }
        let first = index * stride;
        let four = declare("let @ = heap($0);", &[(address + (first >> 2)).raw], 0);
        let [x, y, z, w] = [0, 1, 2, 3].map(|place| Word::new(Wgsl, declare("let @ = $0[#];", &[four], place)));
        let [low, high] = first.has(2).select([z, w], [x, y]);
        R::read(&mut Self([first.has(1).select(high, low), high].into()))
    }
}

/// Reads a record from the shader's numbers, so that its text does not depend on the value.
pub(super) fn given<R: Record<Wgsl>>(single: R::Single) -> R {
    let mut words = Vec::new();
    single.write(&mut words);
    let read = |word: u32| {
        let place = RECORDER.with_borrow_mut(|recorder| {
            recorder.block.numbers.push(word);
            recorder.block.numbers.len() as u32 - 1
        });
        Word::new(Wgsl, declare(GIVEN, &[], place))
    };
    R::read(&mut Loads(words.into_iter().map(read).collect()))
}

impl Wgsl {
    /// Adds words to the heap. Gives their address, which counts in fours.
    pub(super) fn append(self, words: &[u32]) -> u32 {
        RECORDER.with_borrow_mut(|recorder| {
            let heap = &mut recorder.heap;
            let address = heap.words() / 4;
            heap.fresh.extend(words);
            heap.fresh.resize(heap.fresh.len().next_multiple_of(4), 0);
            address as u32
        })
    }

    /// The address of a table, which is made if the heap lacks it. Making it may place other tables.
    pub fn place<R: Record<One>, Rows: ExactSizeIterator<Item = R>>(
        self,
        stamp: Stamp,
        rows: impl FnOnce() -> Rows,
    ) -> u32 {
        if let Some(address) = RECORDER.with_borrow(|recorder| recorder.heap.places.get(&stamp).copied()) {
            return address;
        }
        if self.is_cut_short() {
            return 0;
        }
        let rows = rows();
        // The rows may be incomplete, and must not be taken for the table later.
        if RECORDER.with_borrow(|recorder| recorder.is_cut_short) {
            return 0;
        }
        let length = rows.len() * stride::<One, R>();
        if RECORDER.with_borrow(|recorder| recorder.heap.words() + length > recorder.heap.most_words) {
            self.refuse(Obstacle::Size);
            return 0;
        }
        let mut words = Vec::with_capacity(length);
        for row in rows {
            row.write(&mut words);
            words.resize(words.len().next_multiple_of(stride::<One, R>()), 0);
        }
        let address = self.append(&words);
        RECORDER.with_borrow_mut(|recorder| recorder.heap.places.insert(stamp, address));
        address
    }

    /// A row of the table that [`Self::place`] has put at an address.
    pub fn load<R: Record<Self>>(self, address: Word<Self>, index: Word<Self>) -> R {
        Loads::row(address, index)
    }

    /// This invocation's record among the inputs, which takes four words.
    pub fn input<R: Record<Self>>(self) -> R {
        Loads::read(4, |_| declare("let @ = inputs[id.x];", &[], 0))
    }

    /// One of the `count` records of four words that this invocation has among the outputs.
    pub fn output<R: Record<Self>>(self, place: u32, count: u32) -> R {
        Loads::read(4, |_| declare("let @ = outputs[id.x * $0 + #];", &[self.word(count).raw], place))
    }

    pub fn set_output(self, place: u32, count: u32, record: impl Record<Self>) {
        Loads::write(record, 4, |_, words| {
            effect("outputs[id.x * $4 + #] = vec4u($0, $1, $2, $3);", &[words, &[self.word(count).raw]].concat(), place)
        });
    }

    /// How many pairs of words are on the stack, which all the walks of an invocation share.
    pub fn height(self) -> Word<Self> {
        Word::new(self, declare("let @ = height;", &[], 0))
    }

    pub fn cut_stack(self, height: Word<Self>) {
        effect("height = $0;", &[height.raw], 0);
    }

    pub fn push(self, record: impl Record<Self>) {
        Loads::write(record, 2, |_, words| effect("stack[height] = vec2u($0, $1); height += 1u;", words, 0));
        effect("if height > STACK { faults |= #; fuel = 0; }", &[], Fault::Stack.bit());
    }

    pub fn pop<R: Record<Self>>(self) -> R {
        effect("height -= #;", &[], fields::<Self, R>().div_ceil(2) as u32);
        Loads::read(2, |vector| declare("let @ = stack[height + #];", &[], vector))
    }
}

/// Room for some records of each invocation, in the scratch buffer.
pub struct Shelf<R> {
    first: Word<Wgsl>,
    capacity: Word<Wgsl>,
    /// What an invocation reports if that is too little.
    fault: Fault,
    record: PhantomData<R>,
}

impl<R: Record<Wgsl>> Shelf<R> {
    const VECTORS: u32 = fields::<Wgsl, R>().div_ceil(4) as u32;

    pub fn new(capacity: u32, fault: Fault) -> Self {
        let first = RECORDER.with_borrow_mut(|recorder| {
            let end = recorder.scratch.saturating_add(capacity.saturating_mul(Self::VECTORS));
            std::mem::replace(&mut recorder.scratch, end)
        });
        Self { first: Wgsl.given(first), capacity: Wgsl.given(capacity), fault, record: PhantomData }
    }

    pub fn get(&self, index: Word<Wgsl>) -> R {
        let first = self.first + index * Self::VECTORS;
        Loads::read(4, |vector| declare("let @ = scratch[($0 + #) * invocations + id.x];", &[first.raw], vector))
    }

    pub fn set(&self, index: Word<Wgsl>, record: R) {
        let fits: Mask<Wgsl> = index.lt(self.capacity);
        let first = self.first + fits.select(index, 0) * Self::VECTORS;
        when!(!fits, effect("faults |= #; fuel = 0;", &[], self.fault.bit()));
        Loads::write(record, 4, |vector, words| {
            let form = "scratch[($4 + #) * invocations + id.x] = vec4u($0, $1, $2, $3);";
            effect(form, &[words, &[first.raw]].concat(), vector);
        });
    }
}
