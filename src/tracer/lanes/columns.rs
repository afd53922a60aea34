//! The records of a wave of rays, with a column for each field, so that a batch of lanes is one load for each.

use super::{Double, Lanes, MOST_LANES, Mask, One, Record, Sink, Source, Wide, Word};
use std::marker::PhantomData;

/// The most rays in a wave.
pub const WAVE: usize = 1024;

/// A batch can be read and written at any row, so there is room for one past the end.
#[derive(Clone)]
#[repr(C, align(64))]
struct Column<T>([T; WAVE + MOST_LANES]);

pub struct Columns<R> {
    words: Box<[Column<u32>]>,
    doubles: Box<[Column<f64>]>,
    record: PhantomData<R>,
}

impl<R: Record<One>> Default for Columns<R> {
    fn default() -> Self {
        let words = vec![Column([0; _]); R::WORDS].into();
        let doubles = vec![Column([0.0; _]); R::DOUBLES].into();
        Self { words, doubles, record: PhantomData }
    }
}

/// How lanes are taken from a column.
trait Load<L: Lanes> {
    fn word(&self, column: &Column<u32>) -> Word<L>;
    fn double(&self, column: &Column<f64>) -> Double<L>;
}

/// How lanes are put into a column.
trait Store<L: Lanes> {
    fn word(&self, value: Word<L>, column: &mut Column<u32>);
    fn double(&self, value: Double<L>, column: &mut Column<f64>);
}

/// The columns that are still to come, and what is done with each.
struct Cursor<Words, Doubles, How> {
    words: Words,
    doubles: Doubles,
    how: How,
}

impl<L: Lanes, How: Load<L>> Source<L> for Cursor<&[Column<u32>], &[Column<f64>], How> {
    #[inline(always)]
    fn word(&mut self) -> Word<L> {
        self.how.word(self.words.split_off_first().expect("each field has a column"))
    }

    #[inline(always)]
    fn double(&mut self) -> Double<L> {
        self.how.double(self.doubles.split_off_first().expect("each field has a column"))
    }
}

impl<L: Lanes, How: Store<L>> Sink<L> for Cursor<&mut [Column<u32>], &mut [Column<f64>], How> {
    #[inline(always)]
    fn word(&mut self, value: Word<L>) {
        self.how.word(value, self.words.split_off_first_mut().expect("each field has a column"));
    }

    #[inline(always)]
    fn double(&mut self, value: Double<L>) {
        self.how.double(value, self.doubles.split_off_first_mut().expect("each field has a column"));
    }
}

/// One row.
struct At(usize);
/// As many rows as there are lanes, from one on.
struct From<L>(L, usize);
/// A row for each lane.
struct Scattered<L>(L, [u32; MOST_LANES]);
/// The lanes that are on, one after another from a row on.
struct Packed<L: Lanes>(Mask<L>, usize);

impl Load<One> for At {
    #[inline(always)]
    fn word(&self, column: &Column<u32>) -> Word<One> {
        column.0[self.0].into()
    }

    #[inline(always)]
    fn double(&self, column: &Column<f64>) -> Double<One> {
        column.0[self.0].into()
    }
}

impl Store<One> for At {
    #[inline(always)]
    fn word(&self, value: Word<One>, column: &mut Column<u32>) {
        column.0[self.0] = value.get();
    }

    #[inline(always)]
    fn double(&self, value: Double<One>, column: &mut Column<f64>) {
        column.0[self.0] = value.get();
    }
}

impl<L: Wide> Load<L> for From<L> {
    #[inline(always)]
    fn word(&self, column: &Column<u32>) -> Word<L> {
        self.0.load_words(&column.0[self.1..])
    }

    #[inline(always)]
    fn double(&self, column: &Column<f64>) -> Double<L> {
        self.0.load_doubles(&column.0[self.1..])
    }
}

impl<L: Wide> Store<L> for From<L> {
    #[inline(always)]
    fn word(&self, value: Word<L>, column: &mut Column<u32>) {
        L::store_words(value, &mut column.0[self.1..]);
    }

    #[inline(always)]
    fn double(&self, value: Double<L>, column: &mut Column<f64>) {
        L::store_doubles(value, &mut column.0[self.1..]);
    }
}

impl<L: Wide> Scattered<L> {
    #[inline(always)]
    fn values<T: Copy + Default>(&self, column: &Column<T>) -> [T; MOST_LANES] {
        let mut values = [T::default(); MOST_LANES];
        for (value, row) in values.iter_mut().zip(&self.1[..L::WIDTH]) {
            *value = column.0[*row as usize % WAVE];
        }
        values
    }
}

impl<L: Wide> Load<L> for Scattered<L> {
    #[inline(always)]
    fn word(&self, column: &Column<u32>) -> Word<L> {
        self.0.load_words(&self.values(column))
    }

    #[inline(always)]
    fn double(&self, column: &Column<f64>) -> Double<L> {
        self.0.load_doubles(&self.values(column))
    }
}

impl<L: Wide> Store<L> for Packed<L> {
    #[inline(always)]
    fn word(&self, value: Word<L>, column: &mut Column<u32>) {
        L::pack_words(value, self.0, &mut column.0[self.1..]);
    }

    #[inline(always)]
    fn double(&self, value: Double<L>, column: &mut Column<f64>) {
        L::pack_doubles(value, self.0, &mut column.0[self.1..]);
    }
}

/// Rows are taken modulo [`WAVE`], which tells the compiler that they are in range.
impl<R: Record<One>> Columns<R> {
    #[inline(always)]
    fn read<L: Lanes, W: Record<L>>(&self, how: impl Load<L>) -> W {
        W::read(&mut Cursor { words: &self.words[..R::WORDS], doubles: &self.doubles[..R::DOUBLES], how })
    }

    #[inline(always)]
    fn write<L: Lanes>(&mut self, record: impl Record<L>, how: impl Store<L>) {
        record.write(&mut Cursor { words: &mut self.words[..R::WORDS], doubles: &mut self.doubles[..R::DOUBLES], how });
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> R {
        self.read(At(row % WAVE))
    }

    #[inline(always)]
    pub fn set(&mut self, row: usize, record: R) {
        self.write(record, At(row % WAVE));
    }

    /// The batch that starts at a row.
    #[inline(always)]
    pub fn load<L: Wide, W: Record<L, Single = R>>(&self, lanes: L, row: usize) -> W {
        self.read(From(lanes, row % WAVE))
    }

    #[inline(always)]
    pub fn store<L: Wide, W: Record<L, Single = R>>(&mut self, lanes: L, row: usize, batch: W) {
        self.write(batch, From(lanes, row % WAVE));
    }

    /// Stores the lanes that are on one after another, from a row on. It spoils the rest of that batch's rows.
    #[inline(always)]
    pub fn pack<L: Wide, W: Record<L, Single = R>>(&mut self, row: usize, batch: W, mask: Mask<L>) {
        self.write(batch, Packed(mask, row % WAVE));
    }

    #[inline(always)]
    pub fn gather<L: Wide, W: Record<L, Single = R>>(&self, rows: Word<L>) -> W {
        self.read(Scattered(rows.lanes(), rows.to_array()))
    }
}

/// Columns that fill from the top.
pub struct Queue<R> {
    pub columns: Columns<R>,
    pub count: usize,
}

impl<R: Record<One>> Default for Queue<R> {
    fn default() -> Self {
        Self { columns: Columns::default(), count: 0 }
    }
}

impl<R: Record<One>> Queue<R> {
    /// Adds the lanes that are on. They must fit.
    #[inline(always)]
    pub fn push<L: Wide, W: Record<L, Single = R>>(&mut self, batch: W, mask: Mask<L>) {
        debug_assert!(self.has_room(mask.count()));
        if mask.any() {
            self.columns.pack(self.count, batch, mask);
            self.count += mask.count();
        }
    }

    #[inline(always)]
    pub fn has_room(&self, more: usize) -> bool {
        self.count + more <= WAVE
    }

    /// The first row of each batch.
    #[inline(always)]
    pub fn rows<L: Wide>(&self) -> impl Iterator<Item = usize> + use<L, R> {
        (0..self.count).step_by(L::WIDTH)
    }
}
