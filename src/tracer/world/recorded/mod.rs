//! A shader's way through a world: one ray, and one loop, however deep the instances lie.

mod few;
mod solid;

use super::primitive::{GROUP, SOLID};
use super::trace::Entry;
use super::{Hit, Parts, Primitive, RayKind, ShadowFilter, World, tie};
use crate::tracer::bvh::{Bvh, Cursor};
use crate::tracer::lanes::{Double, Lanes, Mask, Ray, Stamp, Wgsl, Word, record, until_none, when};
use crate::tracer::math::{Bounds, magnitude};
use crate::tracer::shapes::{Search, ShapeId};

record! {
    /// What one ray is traced for, and what it has found. It serves for either [`super::Goal`].
    pub struct Quest {
        /// Whether it only asks if anything stops it. It then has a [`ShadowFilter`], and else a ceiling for the ranks.
        pub is_shadow: Mask<L>,
        pub word: Word<L>,
        /// A [`RayKind`].
        pub kind: Word<L>,
        /// It is negative once a shadow ray is stopped.
        pub far: Double<L>,
        pub hit: Hit<L>,
    }

    /// An assembly.
    struct Room {
        /// The address of its tree, which begins with the members that are outside it.
        tree: Word<L>,
        /// The end of the members that are intersected, or 0 if there are none.
        intersected: Word<L>,
        tolerance: Double<L>,
    }
}

/// The error of a short distance is that of the ray's origin, which in 32 bits is far more than a share of the distance. A
/// ray in the thin foot of a glass must still find that its base and the table lie in one place.
fn slack(ray: &Ray<Wgsl>) -> Double<Wgsl> {
    ray.origin.magnitude() * (Wgsl::ROUNDING / 2.0)
}

impl Quest<Wgsl> {
    /// For the first hit.
    pub fn closest(far: Double<Wgsl>) -> Self {
        Self {
            is_shadow: Wgsl.mask(false),
            word: Wgsl.word(Hit::NO_CEILING),
            kind: Wgsl.word(RayKind::PLAIN),
            far,
            hit: Hit::none(Wgsl),
        }
    }

    /// For the surface that lies in the same place as a hit, and comes next in rank.
    pub fn rival_of(ray: &Ray<Wgsl>, hit: &Hit<Wgsl>) -> Self {
        Self { word: hit.rank, ..Self::closest(hit.reach_of_rivals(ray)) }
    }

    pub fn is_for_rival(&self) -> Mask<Wgsl> {
        self.word.ne(Hit::NO_CEILING)
    }

    /// The ray is that in the world.
    fn offer(&mut self, ray: &Ray<Wgsl>, found: Hit<Wgsl>, is_found: Mask<Wgsl>) {
        let shows = is_found & !self.is_shadow & found.rank.lt(self.word);
        self.hit = self.hit.or_better(found, shows, slack(ray));
        self.far = shows.select((found.t * (1.0 + tie::<Wgsl>()) + slack(ray)).min(self.far), self.far);
        (self.word, self.far) = ShadowFilter::apply(self.word, self.far, found.rank, is_found & self.is_shadow);
    }
}

impl World {
    /// Traces a ray in a shader.
    pub fn trace_recorded(&self, ray: Ray<Wgsl>, quest: Quest<Wgsl>) -> Quest<Wgsl> {
        self.parts.trace_recorded(self.roots.get(1).copied(), ray, quest)
    }
}

impl Parts {
    fn room(&self, assembly: Word<Wgsl>) -> Room<Wgsl> {
        let rooms = || {
            let few = self.few_members();
            let rooms = self.assemblies.iter().enumerate().map(|(index, assembly)| {
                let (tree, outside) = match &few {
                    Some((_, rest)) if index == 0 => (None, rest),
                    _ => (assembly.tree.as_ref(), &assembly.outside),
                };
                // A ray that misses an operand which is intersected must learn that too.
                let intersected = assembly.intersected.clone().map(|member| (Bounds::ENDLESS, member));
                let listed: Vec<_> =
                    intersected.chain(outside.iter().map(|member| (self.bounds_of(*member), *member))).collect();
                let corners = [assembly.bounds.min, assembly.bounds.max].map(magnitude);
                let reach = if assembly.bounds.is_finite() { corners[0].max(corners[1]) } else { 0.0 };
                Room {
                    tree: Bvh::placed(tree, &listed, Stamp::default()).into(),
                    intersected: if assembly.intersected.is_empty() { 0 } else { assembly.intersected.end }.into(),
                    // The operands' own numbers are narrowed.
                    tolerance: assembly.tolerance.max(reach * Wgsl::ROUNDING / 4.0).into(),
                }
            });
            rooms.collect::<Vec<_>>().into_iter()
        };
        Wgsl.load(Wgsl.given(Wgsl.place(self.stamp, rooms)), assembly)
    }

    /// Whether any primitive is an instance with one of the two codes. The root of a moment counts as a group.
    fn has(&self, code: u32) -> Mask<Wgsl> {
        Wgsl.mask(self.assemblies[1..].iter().any(|assembly| assembly.is_solid == (code == SOLID)))
    }

    /// `moving` is the root of a moment, if the world is one.
    fn trace_recorded(&self, moving: Option<usize>, ray: Ray<Wgsl>, mut quest: Quest<Wgsl>) -> Quest<Wgsl> {
        Wgsl.count();
        if let Some((closed_forms, rest)) = self.few_members() {
            self.test_each(&closed_forms, ray, &mut quest);
            if rest.is_empty() && moving.is_none() {
                return quest;
            }
        }
        let yes = Wgsl.mask(true);
        let (has_groups, has_solids) = (self.has(GROUP), self.has(SOLID));
        let bottom = Wgsl.height();
        let level_of = |root: Word<Wgsl>| (Cursor::new(self.room(root).tree), ray, Entry::root(Wgsl));
        moving.into_iter().for_each(|root| Wgsl.push(level_of(Wgsl.given(root as u32))));
        let mut state = (level_of(Wgsl.word(0)), quest);
        until_none!(quest.far.ge(0.0), &mut state, |(level, quest), _| {
            when!(has_groups & !level.0.has_more(), level, |level| *level = Wgsl.pop());
            let (index, is_found) = level.0.next_item(&level.1, [Wgsl.double(0.0), quest.far]);
            let is_found = self.are_met(index, quest.kind, is_found);
            let primitive: Primitive<Wgsl> = Wgsl.gather(&self.primitives, index, is_found);
            let own_ray = self.in_own_space(level.1, &primitive, is_found);
            let entry = level.2.then(index, &primitive);
            let (code, inner) = (ShapeId::codes(primitive.shape), ShapeId::indices(primitive.shape));
            let search = Search { far: quest.far, ..Search::all_of(own_ray, yes) };
            let mut found = Hit::none(Wgsl);
            when!(is_found & code.lt(GROUP), &mut found, |found| {
                *found = entry.hit(self.shapes.cross(primitive.shape, &search));
            });
            when!(has_solids & is_found & code.eq(SOLID), &mut found, |found| {
                *found = entry.hit_within(self.cross_solid(inner, &search).0);
            });
            quest.offer(&ray, found, found.t.lt(quest.far));
            when!(has_groups & is_found & code.eq(GROUP), level, |level| {
                when!(level.0.has_more(), Wgsl.push(*level));
                *level = (Cursor::new(self.room(inner).tree), own_ray, entry);
            });
            (level.0.has_more() | Wgsl.height().gt(bottom)) & quest.far.ge(0.0)
        });
        Wgsl.cut_stack(bottom);
        state.1
    }
}
