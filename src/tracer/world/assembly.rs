//! Primitives that share a space and a tree: the root of a world, a shared group, or the operands of a solid.

use super::filling::Filling;
use super::primitive::{IDENTITY, SOLID};
use super::{Group, Parts};
use crate::tracer::bvh::{Bvh, is_within_reach};
use crate::tracer::lanes::{Word, record};
use crate::tracer::math::{Bounds, magnitude, scale_of};
use crate::tracer::shapes::ShapeKind;
use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use std::ops::Range;

/// A shape whose box has this share of the area of the box round everything is met by too many rays to gain from a tree.
const GIANT: f64 = 0.2;
/// The most giants that stay out of a tree.
const MOST_GIANTS: usize = 12;
/// So few operands are all tested.
const FEW_OPERANDS: usize = 2;
/// The most pieces of one shape, and the most that cutting may add to a tree beyond doubling it.
const MOST_PIECES: usize = 32;
const SPARE_PIECES: usize = 200_000;
/// One thread looks at so many primitives in one go.
const SERIAL: usize = 4096;

record! {
    /// An instance among an assembly's primitives.
    pub struct Instance {
        /// The order of the first shape in it, and the end of them.
        pub orders: [Word<L>; 2],
        pub primitive: Word<L>,
    }
}

/// An assembly that has no tree yet.
pub struct Draft {
    pub members: Range<u32>,
    /// For a solid: how many of the first members are intersected. The rest are cut away or, if there are none, united.
    pub intersected: Option<u32>,
    /// [`Parts::assemble`] moves them to the world's table first.
    pub instances: Vec<Instance>,
    /// The members that are lamps or hold some.
    pub lamps: Vec<u32>,
    /// That of its shapes, with no instance yet.
    pub filling: Filling,
    /// An assembly is deeper than those that it holds instances of.
    depth: u32,
}

impl Draft {
    pub fn new(group: &Group, first: u32) -> Self {
        Self {
            members: first..first,
            intersected: None,
            instances: Vec::new(),
            lamps: Vec::new(),
            filling: Filling::NONE,
            depth: group.depth(),
        }
    }
}

#[derive(Clone)]
pub struct Assembly {
    pub is_solid: bool,
    pub members: Range<u32>,
    /// The members of a solid that are intersected. They are neither in the tree nor outside it.
    pub intersected: Range<u32>,
    pub tree: Option<Bvh>,
    /// The members that every ray is tested against.
    pub outside: Vec<u32>,
    pub lamps: Vec<u32>,
    pub filling: Filling,
    pub bounds: Bounds,
    /// The width of its narrowest shape, and of the narrowest part that a shape may have.
    pub widths: DVec2,
    /// In a solid, faces that are closer than this count as flush.
    pub tolerance: f64,
}

/// What is known of some members together.
#[derive(Clone, Copy)]
struct Survey {
    bounds: Bounds,
    widths: DVec2,
    grain: f64,
}

impl Survey {
    const EMPTY: Self = Self { bounds: Bounds::EMPTY, widths: DVec2::INFINITY, grain: 0.0 };

    fn join(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            widths: self.widths.min(other.widths),
            grain: self.grain.max(other.grain),
        }
    }
}

fn area(bounds: Bounds) -> f64 {
    bounds.size().dot(bounds.size().yzx())
}

impl Assembly {
    const EMPTY: Self = Self {
        is_solid: false,
        members: 0..0,
        intersected: 0..0,
        tree: None,
        outside: Vec::new(),
        lamps: Vec::new(),
        filling: Filling::NONE,
        bounds: Bounds::EMPTY,
        widths: DVec2::INFINITY,
        tolerance: 0.0,
    };

    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        let loose = self.bounds.transformed(transform);
        let tree = self.tree.as_ref().filter(|_| self.outside.is_empty() && self.intersected.is_empty());
        tree.map_or(loose, |tree| tree.bounds_under(transform).intersection(loose))
    }
}

impl Parts {
    /// Builds the trees, the innermost first. Without `has_trees`, every ray is tested against everything.
    pub(super) fn assemble(&mut self, mut drafts: Vec<Draft>, has_trees: bool) {
        for draft in &mut drafts {
            let first = self.instances.len() as u32;
            draft.instances.sort_unstable_by_key(|instance| instance.orders[0].get());
            std::mem::take(&mut draft.instances).into_iter().for_each(|instance| _ = self.instances.push(instance));
            self.instance_rows.push([first.into(), (self.instances.len() as u32).into()]);
        }
        self.assemblies = drafts.iter().map(|_| Assembly::EMPTY).collect();
        let mut drafts: Vec<(usize, Draft)> = drafts.into_iter().enumerate().collect();
        drafts.sort_by_key(|(_, draft)| std::cmp::Reverse(draft.depth));
        while let Some(&(_, Draft { depth, .. })) = drafts.last() {
            let level = drafts.split_off(drafts.partition_point(|(_, draft)| draft.depth > depth));
            let build = |(index, draft)| (index, self.assembly(index, draft, has_trees));
            for (index, assembly) in level.into_par_iter().map(build).collect::<Vec<_>>() {
                self.assemblies[index] = assembly;
            }
        }
    }

    /// The members of an assembly that are instances, by their orders. Each comes with the assembly that it is one of.
    pub(super) fn instances_in(&self, assembly: usize) -> impl Iterator<Item = (u32, usize)> {
        let [first, end] = self.instance_rows.get(assembly as u32);
        let members = (first.get()..end.get()).map(|row| self.instances.get(row).primitive.get());
        members.map(|member| (member, self.primitives.get(member).shape_id().index() as usize))
    }

    /// From a primitive's own space to its assembly's.
    #[inline]
    pub fn placing(&self, primitive: u32) -> Option<DAffine3> {
        let to_local = self.primitives.get(primitive).to_local.get();
        (to_local != IDENTITY).then(|| self.transforms.get(to_local).get().inverse())
    }

    /// A box round a primitive, in its assembly's space.
    #[inline]
    pub fn bounds_of(&self, index: u32) -> Bounds {
        let primitive = self.primitives.get(index);
        match (primitive.assembly().map(|inner| &self.assemblies[inner]), self.placing(index)) {
            (Some(inner), None) => inner.bounds,
            (Some(inner), Some(placing)) => inner.bounds_under(&placing),
            (None, None) => self.shapes.with_extent(primitive.shape_id(), |shape| shape.bounds()),
            (None, Some(placing)) if let Some(bounds) = self.bounds_of_billboard(index, &placing) => bounds,
            (None, Some(placing)) => {
                self.shapes.with_extent(primitive.shape_id(), |shape| shape.rough_bounds_under(&placing))
            }
        }
    }

    pub fn is_plane(&self, index: u32) -> bool {
        self.primitives.get(index).shape_id().code() == ShapeKind::Plane as u32
    }

    /// The most pieces that a primitive is worth cutting into.
    pub fn most_pieces(&self, index: u32) -> usize {
        let primitive = self.primitives.get(index);
        if primitive.assembly().is_some() {
            1
        } else {
            self.shapes.with_extent(primitive.shape_id(), |shape| shape.most_pieces())
        }
    }

    /// The box round one of `count` pieces of a primitive.
    pub fn piece_of(&self, index: u32, piece: usize, count: usize) -> Bounds {
        if count == 1 {
            return self.bounds_of(index);
        }
        let placing = self.placing(index).unwrap_or(DAffine3::IDENTITY);
        self.shapes
            .with_extent(self.primitives.get(index).shape_id(), |shape| shape.piece_under(&placing, piece, count))
    }

    /// As [`Assembly::widths`] for a primitive, in its assembly's units.
    pub fn widths_of(&self, index: u32) -> DVec2 {
        let primitive = self.primitives.get(index);
        let own = match primitive.assembly() {
            Some(inner) => self.assemblies[inner].widths,
            None => self.shapes.with_extent(primitive.shape_id(), |shape| DVec2::new(shape.width(), shape.finest())),
        };
        own * self.placing(index).map_or(1.0, |placing| scale_of(&placing).min_element())
    }

    fn grain_of(&self, index: u32) -> f64 {
        let primitive = self.primitives.get(index);
        let own = match primitive.assembly() {
            Some(inner) => self.assemblies[inner].tolerance,
            None => self.shapes.with_extent(primitive.shape_id(), |shape| shape.grain()),
        };
        own * self.placing(index).map_or(1.0, |placing| magnitude(placing.matrix3.abs() * DVec3::ONE))
    }

    fn assembly(&self, assembly: usize, draft: Draft, has_trees: bool) -> Assembly {
        let Draft { members, intersected, mut lamps, filling, .. } = draft;
        let is_root = assembly <= self.moments;
        let is_solid = intersected.is_some();
        let intersected = members.start..members.start + intersected.unwrap_or(0);
        let with_lamps = self.instances_in(assembly).filter(|(_, inner)| !self.assemblies[*inner].lamps.is_empty());
        lamps.extend(with_lamps.map(|(member, _)| member));

        let filling = if is_solid {
            self.filling_of_solid(assembly, filling, &members, &intersected)
        } else {
            self.filling_of_group(assembly, filling)
        };
        let is_traced = |index: u32| is_solid || filling.has_surface(index);

        let rest = intersected.end..members.end;
        let (tree, outside) = if has_trees && !(is_solid && rest.len() <= FEW_OPERANDS) {
            self.tree_over((rest, is_traced), is_root, !is_solid)
        } else {
            (None, rest.filter(|index| is_traced(*index)).collect())
        };
        // Nothing asks about the root as a whole, and it may have millions of members.
        let surveyed = if is_root { 0..0 } else { members.clone() };
        let survey = |index| Survey {
            bounds: self.bounds_of(index),
            widths: self.widths_of(index),
            grain: self.grain_of(index),
        };
        let Survey { bounds, widths, grain } =
            surveyed.into_par_iter().with_min_len(SERIAL).map(survey).reduce(|| Survey::EMPTY, Survey::join);
        let bounds =
            intersected.clone().map(|index| self.bounds_of(index)).reduce(Bounds::intersection).unwrap_or(bounds);
        let bounds = if bounds.is_empty() { Bounds::EMPTY } else { bounds };
        let size = if bounds.is_finite() { bounds.size().min_element() } else { 0.0 };
        let tolerance = if is_solid { grain.max(size * 1e-9) } else { 0.0 };
        Assembly { is_solid, members, intersected, tree, outside, lamps, filling, bounds, widths, tolerance }
    }

    /// The tree over those of some members that are traced, and those that stay outside it.
    fn tree_over(
        &self,
        (members, is_traced): (Range<u32>, impl Fn(u32) -> bool + Sync),
        is_root: bool,
        may_cut: bool,
    ) -> (Option<Bvh>, Vec<u32>) {
        let count = members.len();
        let sample = members.clone().step_by(count / 4096 + 1).map(|index| self.bounds_of(index));
        let whole = area(sample.filter(is_within_reach).fold(Bounds::EMPTY, Bounds::union));
        let is_closed_form = |index: u32| self.primitives.get(index).shape_id().code() < ShapeKind::CLOSED_FORMS;
        // Each is a member that stays outside, with 0, or one that is cut into so many pieces.
        let exception = |index: u32| {
            if !is_traced(index) {
                return None;
            }
            let bounds = self.bounds_of(index);
            if !is_within_reach(&bounds) {
                return Some((index, 0));
            }
            let pieces = if may_cut { self.pieces_for(index, area(bounds) * count as f64 / whole) } else { 1 };
            let is_giant = is_root && pieces == 1 && area(bounds) > GIANT * whole && is_closed_form(index);
            (is_giant || pieces > 1).then_some((index, if is_giant { 0 } else { pieces }))
        };
        let mut exceptions: Vec<(u32, usize)> =
            members.clone().into_par_iter().with_min_len(SERIAL).filter_map(exception).collect();
        if exceptions.iter().filter(|(_, pieces)| *pieces == 0).count() > MOST_GIANTS {
            exceptions.retain(|(index, pieces)| *pieces > 0 || !is_within_reach(&self.bounds_of(*index)));
        }
        let added: usize = exceptions.iter().map(|(_, pieces)| pieces).sum();
        let crowding = added.div_ceil(count + SPARE_PIECES).max(1);
        let pieces: Vec<(u32, u8, u8)> = exceptions
            .iter()
            .map(|(index, pieces)| (*index, pieces.div_ceil(crowding) as u8))
            .flat_map(|(index, pieces)| (0..pieces).map(move |piece| (index, piece, pieces)))
            .collect();
        let tree = Bvh::over(count + pieces.len(), |place| match place.checked_sub(count) {
            Some(extra) => {
                let (index, piece, pieces) = pieces[extra];
                Some((self.piece_of(index, piece.into(), pieces.into()), index))
            }
            None => {
                let index = members.start + place as u32;
                let is_plain = exceptions.binary_search_by_key(&index, |(index, _)| *index).is_err();
                (is_plain && is_traced(index)).then(|| (self.bounds_of(index), index))
            }
        });
        let outside = exceptions.iter().filter(|(_, pieces)| *pieces == 0).map(|(index, _)| *index);
        // A solid with nothing in it is met by no ray.
        let is_empty =
            |index: &u32| self.primitives.get(*index).shape_id().code() == SOLID && self.bounds_of(*index).is_empty();
        (Some(tree).filter(|tree| !tree.is_empty()), outside.filter(|index| !is_empty(index)).collect())
    }

    /// Into how many pieces to cut a member. `overlap` is about how many boxes like its own a ray would meet.
    #[inline]
    fn pieces_for(&self, index: u32, overlap: f64) -> usize {
        // The boxes of a slanting rod's pieces together have an area that falls as their number grows.
        const OVERLAP_WANTED: f64 = 4.0;
        if overlap < 2.0 * OVERLAP_WANTED {
            return 1;
        }
        let pieces = self.most_pieces(index).min(MOST_PIECES).min((overlap / OVERLAP_WANTED) as usize).max(1);
        let pays =
            || area(self.piece_of(index, pieces / 2, pieces)) * (pieces as f64) < 0.7 * area(self.bounds_of(index));
        if pieces > 1 && pays() { pieces } else { 1 }
    }
}
