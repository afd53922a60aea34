//! Walks a ray through the octrees, and gathers the stretches of it that have to be searched.

use super::cell::{Cell, Fork, Leaf};
use super::search::{Found, Search, Stretch};
use super::{SURFACE, Sdf};
use crate::geometry::{Crossing, cuboid};
use crate::math::{Bounds, Ray};
use crate::tape::with_slots;
use glam::DVec3;
use std::hint::select_unpredictable as pick;
use std::ops::ControlFlow::{Break, Continue};

/// The most leaves in one stretch.
const JOINED: u32 = 4;
/// The most rounds of samples for one ray.
const MOST_ROUNDS: u32 = 300_000;
/// Every ray that skims an endless solid to the horizon takes all that it is given.
const MOST_ROUNDS_IF_ENDLESS: u32 = 3000;

struct March<'a> {
    sdf: &'a Sdf,
    ray: &'a Ray,
    far: f64,
    inverse: DVec3,
    /// A bit for each axis along which the ray runs backwards.
    backwards: usize,
    search: Search<'a>,
    /// With its count of leaves.
    open: Option<(Stretch<'a>, u32)>,
}

/// Unless `is_exact`, the distance is rough.
pub fn first_crossing(sdf: &Sdf, ray: &Ray, near: f64, far: f64, is_exact: bool) -> Option<Crossing> {
    let outermost = sdf.cubes.len() - 1;
    let (enter, leave) =
        cuboid::span(&sdf.bounds.intersection(Bounds::around(sdf.center, DVec3::splat(sdf.cubes[outermost].0))), ray)?;
    // An exact root must not move with `far`, which depends on what else has been hit so far.
    let (start, end) = (enter.t.max(near), if is_exact { leave.t } else { leave.t.min(far) });
    if start >= end.min(far) {
        return None;
    }
    let is_face = |face: Crossing| {
        face.t > near
            && face.t < far
            && [sdf.bounds.min, sdf.bounds.max][face.part as usize & 1][face.part as usize / 2].is_finite()
    };
    with_slots(|slots| {
        let search = Search {
            function: &sdf.function,
            ray,
            slots,
            inside: is_face(enter).then_some(false),
            rounds_left: if sdf.radius().is_some() { MOST_ROUNDS } else { MOST_ROUNDS_IF_ENDLESS },
            is_exact,
        };
        let inverse = ray.direction.recip().clamp(DVec3::splat(-1e200), DVec3::splat(1e200));
        let mut march =
            March { sdf, ray, far, inverse, backwards: inverse.is_negative_bitmask() as usize, search, open: None };
        let found = march.cube(outermost, start, end);
        match if found.is_break() { found } else { march.close() } {
            Break(Some(t)) if t == enter.t && is_face(enter) => Some(enter),
            Break(t) => Crossing::within(t?, SURFACE, near, far),
            Continue(()) => (march.search.inside == Some(true) && is_face(leave)).then_some(leave),
        }
    })
}

impl<'a> March<'a> {
    fn cube(&mut self, cube: usize, start: f64, end: f64) -> Found {
        let inner = cube.checked_sub(1).map(|inner| {
            let (middle, reach) =
                ((self.sdf.center - self.ray.origin) * self.inverse, self.inverse.abs() * self.sdf.cubes[inner].0);
            ((middle - reach).max_element().max(start), (middle + reach).min_element().min(end))
        });
        let Some((enter, leave)) = inner.filter(|(enter, leave)| enter < leave) else {
            return self.cell(self.sdf.root(cube), start, end);
        };
        if start < enter {
            self.cell(self.sdf.root(cube), start, enter)?;
        }
        self.cube(cube - 1, enter, leave)?;
        if leave < end { self.cell(self.sdf.root(cube), leave, end) } else { Continue(()) }
    }

    #[inline(always)]
    fn cell(&mut self, cell: &'a Cell, start: f64, end: f64) -> Found {
        match cell {
            Cell::Uniform(inside) => {
                self.close_at(start)?;
                self.search.arrive(start, *inside)
            }
            Cell::Leaf(leaf) => self.leaf(leaf, start, end),
            Cell::Fork(fork) => self.fork(fork, start, end),
        }
    }

    fn fork(&mut self, fork: &'a Fork, mut start: f64, end: f64) -> Found {
        // When the ray passes each of the three planes between the children.
        let (children, passes) = (fork.children(self.sdf), (fork.center - self.ray.origin) * self.inverse);
        let behind = |start: f64| {
            usize::from(passes.x <= start) | usize::from(passes.y <= start) << 1 | usize::from(passes.z <= start) << 2
        };
        loop {
            let next = |pass: f64| pick((pass > start) & (pass < end), pass, end);
            let earlier = |a: f64, b: f64| if a < b { a } else { b };
            let until = earlier(earlier(next(passes.x), next(passes.y)), next(passes.z));
            self.cell(&children[(behind(start) ^ self.backwards) & 7], start, until)?;
            if until >= end {
                return Continue(());
            }
            start = until;
        }
    }

    #[inline(always)]
    fn leaf(&mut self, leaf: &'a Leaf, start: f64, end: f64) -> Found {
        let (slope, spread) = (leaf.slope.dot(self.ray.direction), leaf.spread.dot(self.ray.direction.abs()));
        let next = Stretch {
            tape: &leaf.tape,
            start,
            end,
            least: slope - spread,
            most: slope + spread,
            has_choices: leaf.has_choices,
            is_tempered: leaf.is_tempered,
        };
        match &mut self.open {
            Some((open, count)) if std::ptr::eq(open.tape, next.tape) && *count < JOINED => {
                (open.end, open.least, open.most, *count) =
                    (end, open.least.min(next.least), open.most.max(next.most), *count + 1);
                (open.has_choices, open.is_tempered) =
                    (open.has_choices | next.has_choices, open.is_tempered | next.is_tempered);
            }
            _ => {
                self.close_at(start)?;
                self.open = Some((next, 1));
            }
        }
        Continue(())
    }

    /// Searches the open stretch, and gives up if what follows it is too far away.
    #[inline(always)]
    fn close_at(&mut self, start: f64) -> Found {
        self.close()?;
        if start < self.far { Continue(()) } else { Break(None) }
    }

    #[inline(always)]
    fn close(&mut self) -> Found {
        let Some((stretch, _)) = &self.open else { return Continue(()) };
        if let Break(found) = self.search.within(stretch, [stretch.start, stretch.end], 0, 0) {
            return Break(found);
        }
        self.open = None;
        Continue(())
    }
}
