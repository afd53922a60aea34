//! The sets of glasses that an invocation's rays are in: linked lists, as in [`crate::tracer::integrator::medium`].
//!
//! A set links only to those with lower numbers, so all above the highest that is still in use can be forgotten.

use super::lists::Lists;
use crate::tracer::integrator::boundary::{Boundary, MOST_CROSSINGS};
use crate::tracer::integrator::medium::{AIR, Medium, way_out};
use crate::tracer::integrator::stages::Stages;
use crate::tracer::lanes::{
    Fault, Lanes, Mask, Point, Ray, Shelf, Table, Variable, Wgsl, Word, count_to, repeat, until_none, when,
};
use crate::tracer::world::{Parts, Quest};

pub struct Pool {
    /// There is none in a world without glass.
    all: Option<Shelf<Medium<Wgsl>>>,
    air: Medium,
    count: Variable<Word<Wgsl>>,
    /// How many of the first are never forgotten.
    kept: Word<Wgsl>,
    pub absorbs: bool,
}

impl Pool {
    pub fn new(capacity: u32, first: &[Medium], parts: &Parts) -> Self {
        let kept = Wgsl.given(first.len() as u32);
        let all = parts.has_glass.then(|| Shelf::new(capacity + first.len() as u32, Fault::Media));
        if let Some(all) = &all {
            let table: Table<Medium> = first.iter().copied().collect();
            count_to!(kept, &mut (), |(), index| all.set(index, Wgsl.gather(&table, index, Wgsl.mask(true))));
        }
        Self {
            all,
            air: first[AIR as usize],
            count: Variable::new(kept),
            kept,
            absorbs: parts.has_tinted_glass || parts.has_turbid,
        }
    }

    pub fn get(&self, medium: Word<Wgsl>) -> Medium<Wgsl> {
        self.all.as_ref().map_or_else(|| Wgsl.splat(self.air), |all| all.get(medium))
    }

    pub fn highest(&self) -> Word<Wgsl> {
        self.count.get() - 1
    }

    pub fn forget_above(&self, highest: Word<Wgsl>) {
        self.count.set((highest + 1).sorted(self.kept)[1]);
    }

    /// Passes the latest glasses of a set while something holds. Gives how many, and the set of the rest.
    fn pass_while(&self, from: Word<Wgsl>, holds: impl Fn(&Medium<Wgsl>) -> Mask<Wgsl>) -> [Word<Wgsl>; 2] {
        repeat!(from.ne(AIR), [Wgsl.word(0), from], |[passed, set], _| {
            let latest = self.get(set);
            let goes_on = holds(&latest);
            (goes_on.select([passed + 1, latest.rest], [passed, set]), goes_on & latest.rest.ne(AIR))
        })
    }

    /// As [`crate::tracer::integrator::medium::Media`] does.
    pub fn cross(&self, from: Word<Wgsl>, glass: Medium<Wgsl>, is_entering: Mask<Wgsl>) -> Word<Wgsl> {
        let Some(all) = &self.all else { return from };
        let mut found =
            self.pass_while(from, |other| is_entering.select(other.owner.gt(glass.owner), other.owner.ne(glass.owner)));
        when!(!is_entering & found[1].eq(AIR), &mut found, |found| {
            *found = self.pass_while(from, |other| !other.ior.eq(glass.ior));
        });
        let [later, rest] = found;
        let mut beyond = from;
        when!(is_entering | rest.ne(AIR), &mut beyond, |beyond| {
            let rest = is_entering.select(rest, self.get(rest).rest);
            let first = self.count.get();
            let added = is_entering.select(later + 1, later);
            // The later glasses are copied, from the top of the new set down.
            let mut set = from;
            count_to!(added, &mut set, |set, place| {
                let own = place.lt(later).select(self.get(*set), glass);
                let index = first + added - 1 - place;
                all.set(index, Medium { rest: index.eq(first).select(rest, index - 1), ..own });
                *set = own.rest;
            });
            self.count.set(first + added);
            *beyond = added.eq(0).select(rest, first + added - 1);
        });
        beyond
    }
}

impl Stages<'_, '_, Wgsl, Lists> {
    /// A point is in the glasses that a ray from it leaves without having entered them.
    pub(super) fn medium_at(&self, point: Point<Wgsl>) -> Word<Wgsl> {
        let (parts, pool) = (&self.shot.world.parts, &self.queues.media);
        let yes = Wgsl.mask(true);
        let direction = Point::splat(Wgsl, way_out());
        let anew = Quest::closest(Wgsl.double(f64::INFINITY));
        // The ray's origin and its next, what it has spent, the glasses that it has only left, and those that it is in.
        let mut state = (([point; 2], anew), Wgsl.word(0), [Wgsl.word(AIR); 2]);
        until_none!(yes, &mut state, |(([origin, onward], quest), spent, sets), _| {
            let ray = Ray { origin: *origin, direction };
            let hit = self.shot.world.trace_recorded(ray, *quest).hit;
            let boundary = Boundary::of(parts, &ray, &hit, hit.exists());
            when!(hit.exists() & boundary.has_inside() & !boundary.is_pane, sets, |[left, entered]| {
                let was_entered = pool.pass_while(*entered, |other| other.owner.ne(boundary.owner))[1].ne(AIR);
                let is_own = !boundary.is_entering & !was_entered;
                let crossed =
                    pool.cross(is_own.select(*left, *entered), boundary.glass(), is_own | boundary.is_entering);
                [*left, *entered] = is_own.select([crossed, *entered], [*left, crossed]);
                pool.forget_above(left.sorted(*entered)[1]);
            });
            let was_rival = quest.is_for_rival();
            *onward = was_rival.select(*onward, boundary.onward);
            *spent = *spent + boundary.cost();
            (*origin, *quest) = hit.is_tied_glass().select((*origin, Quest::rival_of(&ray, &hit)), (*onward, anew));
            (hit.exists() | was_rival) & spent.lt(MOST_CROSSINGS)
        });
        state.2[0]
    }
}
