//! The arrays that a compiled world is made of.

use super::record::{Loose, Row};
use super::{Lanes, MOST_LANES, Mask, One, Record, Word, repeat};
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Tells some data from all other, so that a GPU that has it is not sent it again. It must not change once it has been.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stamp(u64);

impl Stamp {
    const PARTS: u64 = 16;

    /// For one of several tables that are made from the same data.
    #[inline(always)]
    pub fn part(self, part: u8) -> Self {
        debug_assert!(u64::from(part) < Self::PARTS);
        Self(self.0 + u64::from(part))
    }
}

/// Each is new.
impl Default for Stamp {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(Self::PARTS, Relaxed))
    }
}

/// A flat array of records, which any form of lanes can gather from.
pub struct Table<R> {
    pub(super) stamp: Stamp,
    /// Both have a spare row and [`Self::PADDING`] more at their end.
    pub(super) words: Vec<u32>,
    pub(super) doubles: Vec<f64>,
    /// The first rows once more, with a column for each field. A short table is gathered from these by permuting.
    pub(super) first_words: Box<[[u32; MOST_LANES]]>,
    pub(super) first_doubles: Box<[[f64; MOST_LANES]]>,
    count: usize,
    record: PhantomData<R>,
}

impl<R: Record<One>> Default for Table<R> {
    fn default() -> Self {
        let words = vec![0; R::WORDS + Self::PADDING];
        let doubles = vec![0.0; R::DOUBLES + Self::PADDING];
        let first_words = vec![[0; MOST_LANES]; R::WORDS].into();
        let first_doubles = vec![[0.0; MOST_LANES]; R::DOUBLES].into();
        Self { stamp: Stamp::default(), words, doubles, first_words, first_doubles, count: 0, record: PhantomData }
    }
}

/// The copy has a stamp of its own, so it may be changed.
impl<R: Record<One>> Clone for Table<R> {
    fn clone(&self) -> Self {
        self.iter().collect()
    }
}

impl<R: Record<One>> Table<R> {
    /// A gather loads several fields at a time. It may also read row 0 of an empty table, for lanes that are off.
    const PADDING: usize = 3;

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Makes room for so many more, which spares the copies of growing.
    pub fn reserve(&mut self, more: usize) {
        self.words.reserve(more * R::WORDS);
        self.doubles.reserve(more * R::DOUBLES);
    }

    /// Gives the new row's index.
    #[inline]
    pub fn push(&mut self, record: R) -> u32 {
        self.words.resize(self.words.len() + R::WORDS, 0);
        self.doubles.resize(self.doubles.len() + R::DOUBLES, 0.0);
        self.count += 1;
        self.set(self.count as u32 - 1, record);
        self.count as u32 - 1
    }

    /// Keeps the first `count` rows.
    pub fn truncate(&mut self, count: usize) {
        self.count = self.count.min(count);
        self.words.truncate((self.count + 1) * R::WORDS + Self::PADDING);
        self.doubles.truncate((self.count + 1) * R::DOUBLES + Self::PADDING);
    }

    #[inline]
    pub fn set(&mut self, index: u32, record: R) {
        let mut loose = Loose::EMPTY;
        record.write(&mut loose);
        self.words[index as usize * R::WORDS..][..R::WORDS].copy_from_slice(&loose.words[..R::WORDS]);
        self.doubles[index as usize * R::DOUBLES..][..R::DOUBLES].copy_from_slice(&loose.doubles[..R::DOUBLES]);
        let row = index as usize;
        if row < MOST_LANES {
            self.first_words.iter_mut().zip(loose.words).for_each(|(column, word)| column[row] = word);
            self.first_doubles.iter_mut().zip(loose.doubles).for_each(|(column, double)| column[row] = double);
        }
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> R {
        R::read(&mut self.row(One, index))
    }

    /// One row, in every lane.
    #[inline(always)]
    pub fn splat<L: Lanes, W: Record<L, Single = R>>(&self, lanes: L, index: u32) -> W {
        lanes.splat_row(self, index)
    }

    pub fn iter(&self) -> impl Iterator<Item = R> {
        (0..self.count as u32).map(|index| self.get(index))
    }

    #[inline(always)]
    pub(super) fn row<L>(&self, lanes: L, index: u32) -> Row<'_, L> {
        let words = if R::WORDS == 0 { &[] } else { &self.words[index as usize * R::WORDS..][..R::WORDS] };
        let doubles = if R::DOUBLES == 0 { &[] } else { &self.doubles[index as usize * R::DOUBLES..][..R::DOUBLES] };
        Row { lanes, words, doubles }
    }
}

/// The first row from `first` up to `end` that is not before what is sought, or else `end`: a binary search.
#[inline(always)]
pub fn partition_point<L: Lanes, R: Record<L>>(
    table: &Table<R::Single>,
    [first, end]: [Word<L>; 2],
    active: Mask<L>,
    is_before: impl Fn(R) -> Mask<L>,
) -> Word<L> {
    let [found, _] = repeat!(active & first.lt(end), [first, end], |[first, end], active| {
        let middle = first + ((end - first) >> 1);
        let [first, end] =
            is_before(active.lanes().gather(table, middle, active)).select([middle + 1, end], [first, middle]);
        ([first, end], first.lt(end))
    });
    found
}

impl<R: Record<One>> FromIterator<R> for Table<R> {
    fn from_iter<T: IntoIterator<Item = R>>(records: T) -> Self {
        let records = records.into_iter();
        let mut table = Self::default();
        table.reserve(records.size_hint().0);
        for record in records {
            table.push(record);
        }
        table
    }
}
