//! Any shape as a script holds it, and all the shapes of a world as flat arrays.

use super::*;
use crate::tracer::lanes::{Lanes, Table, Word};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A kind in the top five bits, and a place in that kind's array in the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ShapeId(pub u32);

impl ShapeId {
    const INDEX_BITS: u32 = 27;
    /// The most shapes of one kind.
    pub const MOST: u32 = 1 << Self::INDEX_BITS;

    #[inline(always)]
    pub const fn new(code: u32, index: u32) -> Self {
        debug_assert!(index < Self::MOST);
        Self(code << Self::INDEX_BITS | index)
    }

    /// Its [`ShapeKind`] as a number. A world has two more codes of its own.
    #[inline(always)]
    pub const fn code(self) -> u32 {
        self.0 >> Self::INDEX_BITS
    }

    #[inline(always)]
    pub const fn index(self) -> u32 {
        self.0 % Self::MOST
    }

    #[inline(always)]
    pub fn codes<L: Lanes>(ids: Word<L>) -> Word<L> {
        ids >> Self::INDEX_BITS
    }

    #[inline(always)]
    pub fn indices<L: Lanes>(ids: Word<L>) -> Word<L> {
        ids & (Self::MOST - 1)
    }

    /// Small numbers that are equal where lanes can be worked out together: a closed-form kind, or one stored shape.
    #[inline(always)]
    pub fn batches<L: Lanes>(ids: Word<L>) -> Word<L> {
        let codes = Self::codes(ids);
        codes.lt(ShapeKind::CLOSED_FORMS).select(codes, codes + Self::indices(ids) * ShapeKind::STORED)
    }

    /// The first shape of one of the [`Self::batches`].
    #[inline(always)]
    pub fn of_batch(batch: u32) -> Self {
        let index = batch.saturating_sub(ShapeKind::CLOSED_FORMS) / ShapeKind::STORED;
        Self::new(batch - index * ShapeKind::STORED, index)
    }
}

macro_rules! declare {
    (
        closed_form { $($closed:ident $table:ident: $holder:ty,)* }
        stored { $($stored:ident $list:ident,)* }
    ) => {
        /// Any shape. It is cheap to clone.
        #[derive(Clone)]
        pub enum Shape {
            $($closed($holder),)*
            $($stored(Arc<$stored>),)*
        }

        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum ShapeKind {
            $($closed,)*
            $($stored,)*
        }

        /// The shapes of a world, by [`ShapeId`].
        #[derive(Clone, Default)]
        pub struct Shapes {
            $(pub $table: Table<$closed>,)*
            $(pub $list: Vec<Arc<$stored>>,)*
            /// The stored shapes by address, so that each is added once.
            known: FxHashMap<usize, ShapeId>,
        }

        impl ShapeKind {
            const ALL: &[Self] = &[$(Self::$closed,)* $(Self::$stored,)*];
            /// The closed-form kinds have the codes below this.
            pub const CLOSED_FORMS: u32 = [$(Self::$closed),*].len() as u32;
            pub const COUNT: u32 = Self::ALL.len() as u32;
            const STORED: u32 = Self::COUNT - Self::CLOSED_FORMS;

            #[inline(always)]
            pub fn of(id: ShapeId) -> Self {
                Self::ALL[id.code() as usize]
            }
        }

        $(impl From<$closed> for Shape {
            #[inline]
            fn from(shape: $closed) -> Self {
                Self::$closed(shape.into())
            }
        })*

        $(impl From<$stored> for Shape {
            fn from(shape: $stored) -> Self {
                Self::$stored(shape.into())
            }
        })*

        impl std::ops::Deref for Shape {
            type Target = dyn Extent;

            #[inline(always)]
            fn deref(&self) -> &Self::Target {
                match self {
                    $(Self::$closed(shape) => std::borrow::Borrow::<$closed>::borrow(shape),)*
                    $(Self::$stored(shape) => &**shape,)*
                }
            }
        }

        impl Shapes {
            #[inline]
            pub fn add(&mut self, shape: &Shape) -> ShapeId {
                match shape {
                    $(Shape::$closed(own) => {
                        let index = self.$table.push(*std::borrow::Borrow::<$closed>::borrow(own));
                        ShapeId::new(ShapeKind::$closed as u32, index)
                    })*
                    $(Shape::$stored(own) => *self.known.entry(Arc::as_ptr(own).addr()).or_insert_with(|| {
                        self.$list.push(own.clone());
                        ShapeId::new(ShapeKind::$stored as u32, self.$list.len() as u32 - 1)
                    }),)*
                }
            }

            /// All the [`ShapeId::batches`] that it has.
            #[inline(always)]
            pub fn batches(&self) -> impl Iterator<Item = u32> {
                ShapeKind::ALL.iter().flat_map(|kind| {
                    let count = match kind {
                        $(ShapeKind::$closed => self.$table.len().min(1),)*
                        $(ShapeKind::$stored => self.$list.len(),)*
                    };
                    (0..count as u32).map(|index| *kind as u32 + index * ShapeKind::STORED)
                })
            }

            /// Makes room for so many more that are like this one.
            pub fn reserve(&mut self, like: &Shape, more: usize) {
                match like {
                    $(Shape::$closed(_) => self.$table.reserve(more),)*
                    $(Shape::$stored(_) => {})*
                }
            }

            #[inline]
            pub fn with_extent<T>(&self, id: ShapeId, ask: impl FnOnce(&dyn Extent) -> T) -> T {
                match ShapeKind::of(id) {
                    $(ShapeKind::$closed => ask(&self.$table.get(id.index())),)*
                    $(ShapeKind::$stored => ask(&*self.$list[id.index() as usize]),)*
                }
            }
        }
    };
}
with_kinds!(declare! {});

/// `with_shape!(lanes, shapes, id, |shape| work)` does the work with one shape in all the lanes, in a kernel for its kind.
macro_rules! with_shape {
    (
        closed_form { $($closed:ident $table:ident: $holder:ty,)* }
        stored { $($stored:ident $list:ident,)* }
        $lanes:expr, $shapes:expr, $id:expr, |$shape:ident| $work:expr
    ) => {{
        use $crate::tracer::{lanes::kernel, shapes};
        let id: shapes::ShapeId = $id;
        match shapes::ShapeKind::of(id) {
            $(shapes::ShapeKind::$closed => kernel!($lanes, {
                let $shape: &shapes::$closed<_> = &$shapes.$table.splat($lanes, id.index());
                $work
            }),)*
            $(shapes::ShapeKind::$stored => kernel!($lanes, {
                let $shape = &*$shapes.$list[id.index() as usize];
                $work
            }),)*
        }
    }};
    ($($arguments:tt)*) => {
        $crate::tracer::shapes::with_kinds!($crate::tracer::shapes::with_shape! { $($arguments)* })
    };
}
pub(crate) use with_shape;

/// `by_shape!(shapes, ids, active, &mut state, |state, shape, lanes| work)` does the work for each kind of shape among the
/// active lanes.
macro_rules! by_shape {
    (
        closed_form { $($closed:ident $table:ident: $holder:ty,)* }
        stored { $($stored:ident $list:ident,)* }
        $shapes:expr, $ids:expr, $active:expr, $state:expr, |$own:ident, $shape:ident, $alike:ident| $work:expr
    ) => {{
        use $crate::tracer::lanes::{each_key, kernel};
        use $crate::tracer::shapes::{self, ShapeId};
        let ids = $ids;
        let lanes = ids.lanes();
        each_key!(ShapeId::batches(ids), $active, $shapes.batches(), $state, |$own, batch, $alike| {
            let id = ShapeId::of_batch(batch);
            match shapes::ShapeKind::of(id) {
                $(shapes::ShapeKind::$closed => kernel!(lanes, {
                    let $shape: &shapes::$closed<_> = &lanes.gather(&$shapes.$table, ShapeId::indices(ids), $alike);
                    $work
                }),)*
                $(shapes::ShapeKind::$stored => kernel!(lanes, {
                    let $shape = &*$shapes.$list[id.index() as usize];
                    $work
                }),)*
            }
        })
    }};
    ($($arguments:tt)*) => {
        $crate::tracer::shapes::with_kinds!($crate::tracer::shapes::by_shape! { $($arguments)* })
    };
}
pub(crate) use by_shape;
