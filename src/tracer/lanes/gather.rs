//! How the processor's vectors read a row of a table for each lane.

use super::record::Loose;
use super::{Double, MOST_LANES, Mask, Native, One, Real, Record, Source, Table, Wide, Word, kernel};
use fearless_simd::{Simd, prelude::*};

#[inline(always)]
pub fn gather<S: Simd, R: Record<Native<S>>>(
    table: &Table<R::Single>,
    index: Word<Native<S>>,
    active: Mask<Native<S>>,
) -> R {
    let lanes = active.lanes();
    let index = active.select(index, 0);
    if Native::<S>::WIDTH == MOST_LANES && table.len() <= MOST_LANES {
        return R::read(&mut Permuted { index, words: &table.first_words, doubles: &table.first_doubles });
    }
    // Neighbouring rays mostly want the same row, which is quicker to spread than to gather.
    let first = Native::first_of(index, active);
    if (active & index.ne(first)).any() {
        kernel!(lanes, R::read(&mut Rows::new(lanes, table, index)))
    } else {
        table.splat(lanes, first)
    }
}

#[inline(always)]
pub fn tabulated<L: Wide, R: Record<L>>(index: Word<L>, active: Mask<L>, row: impl Fn(usize) -> R::Single) -> R {
    const { assert!(R::WORDS <= 12 && R::DOUBLES <= 2) };
    let lanes = index.lanes();
    let first = L::first_of(index, active);
    if !(active & index.ne(first)).any() {
        return lanes.splat(row(first as usize));
    }
    if R::WORDS == 1 && R::DOUBLES == 0 {
        let mut words = index.to_array();
        for word in &mut words[..L::WIDTH] {
            let mut own = Loose::EMPTY;
            row(*word as usize).write(&mut own);
            *word = own.words[0];
        }
        return R::read(&mut Transposed { words: &[lanes.load_words(&words)], doubles: &[] });
    }
    let mut fours = [[[0; 4]; MOST_LANES]; 3];
    let mut twos = [[0.0; 2]; MOST_LANES];
    for (lane, index) in index.to_array()[..L::WIDTH].iter().enumerate() {
        let mut own = Loose::EMPTY;
        row(*index as usize).write(&mut own);
        for (fours, four) in fours[..R::WORDS.div_ceil(4)].iter_mut().zip(own.words.as_chunks().0) {
            fours[lane] = *four;
        }
        twos[lane] = [own.doubles[0], own.doubles[1]];
    }
    let words = [lanes.transpose_fours(&fours[0]), lanes.transpose_fours(&fours[1]), lanes.transpose_fours(&fours[2])];
    R::read(&mut Transposed { words: words.as_flattened(), doubles: &lanes.transpose_twos(&twos) })
}

/// The fields that are still to come.
struct Transposed<'a, L: Wide> {
    words: &'a [Word<L>],
    doubles: &'a [Double<L>],
}

impl<L: Wide> Source<L> for Transposed<'_, L> {
    #[inline(always)]
    fn word(&mut self) -> Word<L> {
        *self.words.split_off_first().expect("there is room for each field")
    }

    #[inline(always)]
    fn double(&mut self) -> Double<L> {
        *self.doubles.split_off_first().expect("there is room for each field")
    }
}

/// The columns that are still to come, of a table so short that a column fits in the lanes.
struct Permuted<'a, S: Simd> {
    index: Word<Native<S>>,
    words: &'a [[u32; MOST_LANES]],
    doubles: &'a [[f64; MOST_LANES]],
}

impl<S: Simd> Source<Native<S>> for Permuted<'_, S> {
    #[inline(always)]
    fn word(&mut self) -> Word<Native<S>> {
        let lanes = self.index.lanes();
        let column = lanes.load_words(self.words.split_off_first().expect("each field has a column"));
        let bytes = self.index * 0x0404_0404 + 0x0302_0100;
        Word::new(lanes, column.raw.swizzle_dyn(bytes.raw.to_bytes()))
    }

    #[inline(always)]
    fn double(&mut self) -> Double<Native<S>> {
        let lanes = self.index.lanes();
        let [low, high] = lanes.load_doubles(self.doubles.split_off_first().expect("each field has a column")).raw;
        let bytes = self.index * 0x0808_0808 + 0x0302_0100;
        let (first, second) = bytes.raw.interleave((bytes + 0x0404_0404).raw);
        let first = low.concat_swizzle_dyn(high, first.to_bytes());
        Real::new(lanes, [first, low.concat_swizzle_dyn(high, second.to_bytes())])
    }
}

/// A row of a table for each lane. Loading several fields of each row and transposing them beats the processor's gather.
struct Rows<'a, L: Wide> {
    lanes: L,
    word_rows: [&'a [u32]; MOST_LANES],
    double_rows: [&'a [f64]; MOST_LANES],
    /// The fields that were last loaded.
    words: [Word<L>; 4],
    doubles: [Double<L>; 2],
    /// How many words and doubles have been given.
    given: (usize, usize),
}

impl<'a, L: Wide> Rows<'a, L> {
    #[inline(always)]
    fn new<R: Record<One>>(lanes: L, table: &'a Table<R>, index: Word<L>) -> Self {
        let mut word_rows: [&[u32]; _] = [&[]; MOST_LANES];
        let mut double_rows: [&[f64]; _] = [&[]; MOST_LANES];
        for (lane, index) in index.to_array()[..L::WIDTH].iter().enumerate() {
            if R::WORDS > 0 {
                let start = *index as usize * R::WORDS;
                word_rows[lane] = &table.words[start..start + R::WORDS.next_multiple_of(4)];
            }
            if R::DOUBLES > 0 {
                let start = *index as usize * R::DOUBLES;
                double_rows[lane] = &table.doubles[start..start + R::DOUBLES.next_multiple_of(2)];
            }
        }
        let words = [lanes.word(0); 4];
        let doubles = [lanes.double(0.0); 2];
        Self { lanes, word_rows, double_rows, words, doubles, given: (0, 0) }
    }
}

impl<L: Wide> Source<L> for Rows<'_, L> {
    #[inline(always)]
    fn word(&mut self) -> Word<L> {
        let at = self.given.0;
        if at.is_multiple_of(4) {
            let mut fours = [[0; 4]; MOST_LANES];
            for (four, row) in fours.iter_mut().zip(&self.word_rows[..L::WIDTH]) {
                four.copy_from_slice(&row[at..at + 4]);
            }
            self.words = self.lanes.transpose_fours(&fours);
        }
        self.given.0 += 1;
        self.words[at % 4]
    }

    #[inline(always)]
    fn double(&mut self) -> Double<L> {
        let at = self.given.1;
        if at.is_multiple_of(2) {
            let mut twos = [[0.0; 2]; MOST_LANES];
            for (two, row) in twos.iter_mut().zip(&self.double_rows[..L::WIDTH]) {
                two.copy_from_slice(&row[at..at + 2]);
            }
            self.doubles = self.lanes.transpose_twos(&twos);
        }
        self.given.1 += 1;
        self.doubles[at % 2]
    }
}
