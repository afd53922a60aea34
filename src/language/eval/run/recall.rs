//! Decides whether a top-level statement may keep its result from an earlier run, and remembers what it did.
//!
//! Each name has a version, which changes with its value. A statement's key is made of its text and the versions of the names
//! that it mentions. What else it turns out to depend on is noted as it runs: files, `random`, `time` and the `param`s' options.

use super::{Flow, Machine};
use crate::language::eval::code::{Access, Mentions};
use crate::language::eval::memory::{Kept, Memory};
use crate::language::value::{Slot, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

/// A run that is remembered.
pub struct Recall<'p> {
    pub memory: &'p mut Memory,
    /// A `var` is known by its file's frame too.
    versions: FxHashMap<(usize, Access), u128>,
    /// Keeping a `var`'s list makes the next change to it a copy. This is the work that may yet go into such copies.
    spare: u64,
}

impl<'p> Recall<'p> {
    pub fn new(memory: &'p mut Memory) -> Self {
        Self { memory, versions: FxHashMap::default(), spare: 1 << 16 }
    }
}

pub fn combined(first: u128, second: u128) -> u128 {
    xxh3_128([first.to_le_bytes(), second.to_le_bytes()].as_flattened())
}

fn of_numbers(numbers: &[f64], seed: u64) -> u128 {
    xxh3_128_with_seed(bytemuck::cast_slice(numbers), seed)
}

/// The version of a small value is that value, so that working it out again changes nothing after it.
fn by_value(Slot { value, made }: &Slot) -> Option<u128> {
    let own = match *value {
        Value::Bool(truth) => of_numbers(&[truth.into()], 0),
        Value::Number(number) => of_numbers(&[number], 1),
        Value::Angle(degrees) => of_numbers(&[degrees], 2),
        Value::Vector(vector) => of_numbers(&vector.to_array(), 3),
        _ => return None,
    };
    Some(combined(own, u128::from(made.start) << 32 | u128::from(made.end)))
}

impl<'p> Machine<'p> {
    fn version_key(&self, name: Access) -> (usize, Access) {
        (if let Access::Local(_) = name { self.frames.len() } else { 0 }, name)
    }

    pub(super) fn note_version(&mut self, name: Access, version: u128) {
        let key = self.version_key(name);
        self.recall.iter_mut().for_each(|recall| _ = recall.versions.insert(key, version));
    }

    /// There is none if a `fn` that it leads to reads a `let` which has not run yet, and so may come to mean anything.
    fn key_of(&self, statement: &Mentions) -> Option<u128> {
        let versions = &self.recall.as_ref()?.versions;
        let clock = self.clock();
        let mut key = 0;
        let mut seen = FxHashSet::default();
        let mut waiting = vec![statement];
        while let Some(Mentions { names, reads_clock, routines, address, .. }) = waiting.pop() {
            // A closure is known by the number of its function.
            let first = if routines.is_empty() { 0 } else { routines.start };
            key = combined(key, u128::from(*address) << 32 | u128::from(first));
            if *reads_clock {
                key = combined(key, of_numbers(&[clock.frame, clock.time, clock.progress], 0));
            }
            for name in names.iter().filter(|name| !statement.defines(**name)) {
                let version = match *name {
                    Access::Routine(code) => {
                        waiting.extend(seen.insert(code).then(|| &self.program.mentions[&code]));
                        code.into()
                    }
                    _ => *versions.get(&self.version_key(*name))?,
                };
                key = combined(key, version);
            }
        }
        Some(key)
    }

    /// The texts from outside that some `param`s go by.
    fn options_for(&self, kept: &[super::Param]) -> u128 {
        let is_own = |(name, _): &&(String, String)| kept.iter().any(|param| param.name == *name);
        let given = [&self.options.set, &self.options.tuned].map(|all| all.iter().filter(is_own).collect::<Vec<_>>());
        if kept.is_empty() { 0 } else { xxh3_128(format!("{given:?} {}", self.options.tuned.is_empty()).as_bytes()) }
    }

    fn still_holds(&self, kept: &Kept, key: u128) -> bool {
        kept.key == key
            && kept.random.is_none_or(|[before, _]| before == self.random.0)
            && kept.time.is_none_or(|time| time == self.clock().time)
            && kept.options == self.options_for(&kept.params)
            && self.steps + kept.steps < self.options.limits.steps
            && kept.lookups.iter().all(|lookup| lookup.still_holds(self.host.inner()))
    }

    /// Gives what a statement places, and the version of that.
    pub(super) fn recall_or(
        &mut self,
        mentions: &Mentions,
        run: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow<(Value, u128)> {
        let key = self.key_of(mentions);
        let recall = self.recall.as_mut().expect("a run that has mentions is remembered");
        let fresh = recall.memory.new_version();
        let earlier = recall.memory.take(mentions.address);
        let (kept, may_keep) = match earlier.filter(|kept| key.is_some_and(|key| self.still_holds(kept, key))) {
            Some(kept) => (self.replay(kept, mentions), true),
            None => {
                // If it fails, its names have changed all the same.
                mentions.writes.iter().for_each(|name| self.note_version(*name, fresh));
                self.record_run(mentions, (key, fresh), run)?
            }
        };
        for (name, slot) in mentions.writes.iter().zip(&kept.writes) {
            self.note_version(*name, by_value(slot).unwrap_or(kept.version));
        }
        let placed = (kept.placed.clone(), kept.version);
        if let Some(recall) = self.recall.as_mut().filter(|_| may_keep) {
            recall.memory.keep(mentions.address, kept);
        }
        Ok(placed)
    }

    fn replay(&mut self, kept: Kept, mentions: &Mentions) -> Kept {
        mentions
            .writes
            .iter()
            .zip(&kept.writes)
            .for_each(|(name, slot)| self.set(*name, slot.value.clone(), slot.made));
        kept.printed.iter().for_each(|line| self.host.inner().print(line));
        self.params.extend(kept.params.iter().cloned());
        self.functions.all.extend(kept.functions.iter().cloned());
        self.random.0 = kept.random.map_or(self.random.0, |[_, after]| after);
        self.steps += kept.steps;
        self.recall.iter_mut().for_each(|recall| recall.spare += kept.steps);
        kept
    }

    /// Also gives whether the result may be kept.
    fn record_run(
        &mut self,
        mentions: &Mentions,
        (key, version): (Option<u128>, u128),
        run: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow<(Kept, bool)> {
        self.memory().into_iter().for_each(|memory| memory.statements_run += 1);
        let (steps, copied, random) = (self.steps, self.copied, self.random.0);
        let (reports, params, functions) = (self.reports.offered, self.params.len(), self.functions.all.len());
        self.has_read_time.set(false);
        self.host.take_notes();
        let placed = run(self)?;
        let (lookups, printed) = self.host.take_notes();
        let kept = Kept {
            key: key.unwrap_or(0),
            version,
            random: (self.random.0 != random).then_some([random, self.random.0]),
            time: self.has_read_time.get().then(|| self.clock().time),
            options: self.options_for(&self.params[params..]),
            lookups,
            steps: self.steps - steps,
            writes: mentions.writes.iter().map(|name| self.load(*name)).collect(),
            placed,
            printed,
            params: self.params[params..].to_vec(),
            functions: self.functions.all[functions..].to_vec(),
        };
        let of_vars = mentions.writes.iter().zip(&kept.writes).filter(|(name, _)| matches!(name, Access::Local(_)));
        let weight: u64 = of_vars.map(|(_, slot)| slot.value.weight()).sum();
        let mut may_keep = key.is_some() && self.reports.offered == reports;
        if let Some(recall) = &mut self.recall {
            recall.spare += kept.steps.saturating_sub(self.copied - copied);
            may_keep &= recall.spare >= weight;
            recall.spare -= if may_keep { weight } else { 0 };
        }
        Ok((kept, may_keep))
    }
}
