//! Branches, loops and variables.

use super::memory::Loads;
use super::text::{Block, GIVEN, Line, Name};
use super::{RECORDER, Wgsl, declare, effect, fresh_name, put};
use crate::tracer::lanes::{Double, Float, Lanes, Mask, Real, Record, Sink, Source, Word};
use rustc_hash::FxHashMap;
use std::marker::PhantomData;

const ASSIGNMENT: &str = "@ = $0;";

/// The names of a record's fields.
#[derive(Default, PartialEq, Eq, Hash)]
struct Names(Vec<Name>);

impl Names {
    fn of(record: impl Record<Wgsl>) -> Self {
        let mut names = Self::default();
        record.write(&mut names);
        names
    }

    fn record<R: Record<Wgsl>>(mut self) -> R {
        self.0.reverse();
        R::read(&mut self)
    }

    fn take(&mut self) -> Name {
        self.0.pop().expect("each field has a name")
    }
}

impl Sink<Wgsl> for Names {
    fn word(&mut self, value: Word<Wgsl>) {
        self.0.push(value.raw);
    }

    fn double(&mut self, value: Double<Wgsl>) {
        self.0.push(value.raw);
    }

    fn float(&mut self, value: Float<Wgsl>) {
        self.0.push(value.raw);
    }

    fn mask(&mut self, value: Mask<Wgsl>) {
        self.0.push(value.raw);
    }
}

impl Source<Wgsl> for Names {
    fn word(&mut self) -> Word<Wgsl> {
        Word::new(Wgsl, self.take())
    }

    fn double(&mut self) -> Double<Wgsl> {
        Real::new(Wgsl, self.take())
    }

    fn float(&mut self) -> Float<Wgsl> {
        Real::new(Wgsl, self.take())
    }

    fn mask(&mut self) -> Mask<Wgsl> {
        Mask::new(Wgsl, self.take())
    }
}

fn variable(first: Name) -> Name {
    declare("var @ = $0;", &[first], 0)
}

fn assign(variable: Name, value: Name) {
    put(Line::new(ASSIGNMENT, Some(variable), &[value], 0));
}

fn value_of(variable: Name) -> Name {
    declare("let @ = $0;", &[variable], 0)
}

/// A record that an invocation can change, within the branch or the loop in which it was made.
pub struct Variable<R>(Names, PhantomData<R>);

impl<R: Record<Wgsl>> Variable<R> {
    pub fn new(first: R) -> Self {
        Self(Names(Names::of(first).0.into_iter().map(variable).collect()), PhantomData)
    }

    /// With all its bits zero.
    pub fn zero() -> Self {
        Self::new(super::super::record::Loose::EMPTY.read(Wgsl))
    }

    pub fn get(&self) -> R {
        Names(self.0.0.iter().copied().map(value_of).collect()).record()
    }

    pub fn set(&self, record: R) {
        self.0.0.iter().zip(Names::of(record).0).for_each(|(variable, value)| assign(*variable, value));
    }

    pub fn update(&self, change: impl FnOnce(R) -> R) {
        self.set(change(self.get()));
    }
}

/// The lines of a branch, and what it leaves in the state.
#[derive(PartialEq, Eq, Hash)]
struct Body {
    lines: Vec<Line>,
    after: Names,
}

/// Records a branch apart from the rest, with the numbers that it reads.
fn aside<R: Record<Wgsl>>(mut state: R, work: impl FnOnce(&mut R)) -> (Body, Vec<u32>) {
    let outer = RECORDER.with_borrow_mut(|recorder| std::mem::take(&mut recorder.block));
    work(&mut state);
    let Block { lines, numbers } = RECORDER.with_borrow_mut(|recorder| std::mem::replace(&mut recorder.block, outer));
    (Body { lines, after: Names::of(state) }, numbers)
}

/// Where a branch finds its numbers.
enum Numbers {
    Own(Vec<u32>),
    /// In the heap, from this word on.
    InRow(Name),
}

/// Writes branches, of which an invocation takes at most one. Only the fields that some branch changes get a variable.
fn join<R: Record<Wgsl>>(state: &mut R, branches: Vec<(Mask<Wgsl>, Body, Numbers)>) {
    let Names(before) = Names::of(*state);
    let is_changed = |field: usize| branches.iter().any(|(_, body, _)| body.after.0[field] != before[field]);
    let variables: Vec<Option<Name>> =
        (0..before.len()).map(|field| is_changed(field).then(|| variable(before[field]))).collect();
    for (when, Body { lines, after }, numbers) in branches {
        effect("if $0 {", &[when.raw], 0);
        RECORDER.with_borrow_mut(|recorder| {
            let block = &mut recorder.block;
            let first = block.numbers.len() as u32;
            block.lines.extend(lines.into_iter().map(|line| match &numbers {
                _ if line.form != GIVEN => line,
                Numbers::Own(_) => Line { number: first + line.number, ..line },
                Numbers::InRow(row) => Line::new("let @ = heap($0 + # / 4)[# % 4];", line.name, &[*row], line.number),
            }));
            if let Numbers::Own(own) = numbers {
                block.numbers.extend(own);
            }
        });
        for ((variable, value), old) in variables.iter().zip(after.0).zip(&before) {
            variable.iter().filter(|_| value != *old).for_each(|variable| assign(*variable, value));
        }
        effect("}", &[], 0);
    }
    *state =
        Names(variables.iter().zip(before).map(|(variable, old)| variable.map_or(old, value_of)).collect()).record();
}

pub(super) fn when<R: Record<Wgsl>>(mask: Mask<Wgsl>, state: &mut R, work: impl FnOnce(&mut R)) {
    match mask.raw {
        Name::FALSE => {}
        Name::TRUE => work(state),
        _ => {
            let (body, numbers) = aside(*state, work);
            join(state, vec![(mask, body, Numbers::Own(numbers))]);
        }
    }
}

pub(super) fn until_none<R: Record<Wgsl>>(
    going: Mask<Wgsl>,
    state: &mut R,
    mut step: impl FnMut(&mut R, Mask<Wgsl>) -> Mask<Wgsl>,
) {
    if going.raw == Name::FALSE {
        return;
    }
    let carried = Variable::new(*state);
    // Mesa's software adapter runs the body once for each time that it comes to the top, so the test is at the bottom.
    effect("if $0 { loop {", &[going.raw], 0);
    let mut own = carried.get();
    let goes_on = step(&mut own, Wgsl.mask(true));
    carried.set(own);
    effect("fuel -= 1; if !$0 | (fuel <= 0) { break; } } }", &[goes_on.raw], 0);
    *state = carried.get();
}

/// The keys whose work is the same but for its numbers share one branch, which reads those from a row of the heap. So a
/// thousand lathes, or materials that call one function with other arguments, cost a shader no more than two do.
pub(super) fn each_key<R: Record<Wgsl>>(
    (keys, active): (Word<Wgsl>, Mask<Wgsl>),
    possible: impl Iterator<Item = u32>,
    state: &mut R,
    mut work: impl FnMut(&mut R, u32, Mask<Wgsl>),
) {
    if active.raw == Name::FALSE {
        return;
    }
    let first_name = fresh_name().0;
    let mut last_name = first_name;
    let mut known = FxHashMap::<Body, usize>::default();
    let mut members: Vec<Vec<(u32, Vec<u32>)>> = Vec::new();
    for key in possible {
        RECORDER.with_borrow_mut(|recorder| recorder.names = first_name);
        let (body, numbers) = aside(*state, |state| work(state, key, Wgsl.mask(true)));
        last_name = last_name.max(fresh_name().0);
        let group = *known.entry(body).or_insert(members.len());
        members.resize_with(members.len().max(group + 1), Vec::new);
        members[group].push((key, numbers));
    }
    RECORDER.with_borrow_mut(|recorder| recorder.names = last_name);
    let mut bodies: Vec<(Body, usize)> = known.into_iter().collect();
    bodies.sort_by_key(|(_, group)| *group);

    let before = Names::of(*state);
    bodies.retain(|(body, _)| {
        body.after != before || body.lines.iter().any(|line| line.name.is_none() || line.form == ASSIGNMENT)
    });
    let is_shared = |group: usize| members[group].len() > 1;
    // By key: one more than its group, and its row.
    let mut directory: Vec<[u32; 2]> = Vec::new();
    for (_, group) in bodies.iter().filter(|(_, group)| is_shared(*group)) {
        for (key, numbers) in &members[*group] {
            directory.resize(directory.len().max(*key as usize + 2), [0; 2]);
            directory[*key as usize] = [*group as u32 + 1, Wgsl.append(numbers)];
        }
    }
    let last_entry = Wgsl.given(directory.len().saturating_sub(1) as u32);
    let [own_group, row]: [Word<Wgsl>; 2] = Loads::row(
        Wgsl.given(Wgsl.append(directory.as_flattened())),
        (active & keys.lt(last_entry)).select(keys, last_entry),
    );
    let branch = |(body, group): (Body, usize)| match &members[group][..] {
        [(key, numbers)] => (active & keys.eq(Wgsl.given(*key)), body, Numbers::Own(numbers.clone())),
        _ => (own_group.eq(group as u32 + 1), body, Numbers::InRow(row.raw)),
    };
    join(state, bodies.into_iter().map(branch).collect());
}
