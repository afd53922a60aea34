//! What one run of a scene leaves for the next: the results of its top-level statements, and its compiled shapes.

use super::Param;
use super::notes::Lookup;
use crate::language::source::{Sources, Span};
use crate::language::value::{Slot, Value};
use crate::tracer::math::Bounds;
use crate::tracer::tape::Compiled;
use crate::tracer::world::World;
use rustc_hash::FxHashMap;
use std::path::Path;
use std::sync::Arc;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

/// A run with it gives what a run without would. Its values stay on one thread, which needs [`super::with_deep_stack`].
#[derive(Default)]
pub struct Memory {
    addresses: Addresses,
    /// By the address of each statement.
    kept: FxHashMap<u32, Kept>,
    versions: u128,
    /// Each with the version of the shapes that it is of.
    pub(super) world: Option<(u128, Arc<World>)>,
    pub(super) subject: Option<(u128, Bounds)>,
    /// How many statements have run, and not been recalled.
    pub statements_run: u64,
}

/// The result of a top-level statement.
pub struct Kept {
    /// What it depended on. The state of `random` is that before it, and that after.
    pub key: u128,
    pub random: Option<[u64; 2]>,
    pub time: Option<f64>,
    pub options: u128,
    pub lookups: Vec<Lookup>,
    /// What it did.
    pub version: u128,
    pub steps: u64,
    pub writes: Vec<Slot>,
    pub placed: Value,
    pub printed: Vec<String>,
    pub params: Vec<Param>,
    pub functions: Vec<(Arc<Compiled>, Span)>,
}

/// Where each top-level statement starts among the [`Sources`]' aliases. It stays there while its text is the same.
#[derive(Default)]
pub struct Addresses {
    /// By a hash of the file's path and the text: those of the statements with that text, and how many this run has met.
    known: FxHashMap<u128, (Vec<u32>, usize)>,
    used: u32,
}

impl Addresses {
    /// One run takes less than what is left past this.
    const MOST_USED: u32 = 1 << 30;

    pub fn of(&mut self, file: &Path, text: &str) -> u32 {
        let hash = xxh3_128_with_seed(text.as_bytes(), xxh3_64(file.as_os_str().as_encoded_bytes()));
        let (all, met) = self.known.entry(hash).or_default();
        if *met == all.len() {
            all.push(Sources::FIRST_ALIAS + self.used);
            self.used += text.len() as u32 + 1;
        }
        *met += 1;
        all[*met - 1]
    }
}

impl Memory {
    pub(super) fn begin_run(&mut self) -> &mut Addresses {
        if self.addresses.used > Addresses::MOST_USED {
            *self = Self::default();
        }
        self.addresses.known.values_mut().for_each(|(_, met)| *met = 0);
        &mut self.addresses
    }

    /// Lets go of the statements that the last run did not meet. A file that is half typed would lose too many.
    pub(super) fn forget_the_rest(&mut self) {
        self.addresses.known.retain(|_, (all, met)| {
            all.drain(*met..).for_each(|address| _ = self.kept.remove(&address));
            *met > 0
        });
    }

    pub(super) fn new_version(&mut self) -> u128 {
        self.versions += 1;
        self.versions
    }

    pub(super) fn take(&mut self, address: u32) -> Option<Kept> {
        self.kept.remove(&address)
    }

    pub(super) fn keep(&mut self, address: u32, kept: Kept) {
        self.kept.insert(address, kept);
    }
}
