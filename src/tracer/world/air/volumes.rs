//! The volumes of a world, each in its place, as flat tables.

use super::majorants::{self, Grid, REACH};
use super::placed::Placed;
use crate::tracer::lanes::{Affine, Color, Float, Mask, One, Point, Table, Word, branch, by_axis, each_key, record};
use crate::tracer::lights::Lamp;
use crate::tracer::materials::pattern::{Reads, evaluate_color};
use crate::tracer::math::Bounds;
use crate::tracer::shapes::{Device, ShapeId};
use crate::tracer::tape::Compiled;
use crate::tracer::world::{NONE, Parts, SOLID};
use indexmap::IndexMap;
use rayon::prelude::*;
use std::sync::Arc;

/// The most that a world may have, counted through instancing.
pub const MOST_VOLUMES: usize = 1_000_000;

/// The quantities of a substance, in the order of [`crate::tracer::materials::Substance::quantities`].
pub const DENSITY: usize = 0;
pub const COLOR: usize = 1;
pub const EMISSION: usize = 2;
/// In place of a function.
pub const FIXED: u32 = u32::MAX;
const POINT: Reads = Reads(0b111);

record! {
    /// The nodes of the tree stand in the order of a walk through it, which therefore needs no stack.
    pub struct Node {
        pub corners: [Point<L>; 2],
        /// The row after all that it holds.
        pub after: Word<L>,
        /// It is [`NONE`] but for a leaf.
        pub volume: Word<L>,
    }

    /// Where a volume is.
    pub struct Body {
        /// A [`ShapeId`], which may name a solid.
        pub shape: Word<L>,
        pub to_shape: Affine<L>,
        /// As [`crate::tracer::world::SurfaceHit::owner`].
        pub owner: Word<L>,
        pub unseen_by: Word<L>,
        pub is_in_glass: Mask<L>,
    }

    /// What a volume is made of.
    pub struct Stuff {
        pub values: [Color<L>; 3],
        /// Each is its place among those for its quantity, or [`FIXED`].
        pub functions: [Word<L>; 3],
        pub forward: Float<L>,
    }
}

#[derive(Default)]
pub struct Volumes {
    pub(super) nodes: Table<Node>,
    /// These go by volume.
    pub(super) bodies: Table<Body>,
    pub(super) stuffs: Table<Stuff>,
    pub(super) grids: Table<Grid>,
    /// From the world to the space of its functions.
    pub(super) own_spaces: Table<Affine>,
    pub(in crate::tracer::world) tags: Vec<u32>,
    pub(super) majorants: Table<Float<One>>,
    /// By quantity, and by their addresses.
    functions: [IndexMap<usize, Arc<Compiled>>; 3],
    pub(super) has_solids: bool,
    pub has_glow: bool,
    /// Whether the world has more than [`MOST_VOLUMES`], so that some are left out.
    pub is_overfull: bool,
}

impl Volumes {
    /// Those in some assemblies, and the lamps that the glowing ones are.
    pub fn new(parts: &Parts, roots: &[usize]) -> (Self, Vec<Lamp>) {
        let mut placed = parts.placed_volumes(roots);
        let mut volumes = Self { is_overfull: placed.len() > MOST_VOLUMES, ..Self::default() };
        placed.truncate(MOST_VOLUMES);
        if !placed.is_empty() {
            volumes.add_nodes(&mut placed, 0);
        }
        volumes.add_grids(&placed);
        let mut lamps = Vec::new();
        for own in &placed {
            let quantities = own.substance.quantities();
            let functions = std::array::from_fn(|quantity| match quantities[quantity].function() {
                Some(function) => {
                    (volumes.functions[quantity].insert_full(Arc::as_ptr(function).addr(), function.clone()).0 as u32)
                        .into()
                }
                None => FIXED.into(),
            });
            let values = quantities.map(|quantity| quantity.typical().into());
            let index = volumes.stuffs.push(Stuff { values, functions, forward: own.substance.forward.into() });
            volumes.bodies.push(own.body);
            volumes.own_spaces.push(Affine::from(&own.to_own));
            volumes.tags.push(own.tag);
            volumes.has_solids |= ShapeId(own.body.shape.get()).code() == SOLID;
            volumes.has_glow |= own.substance.glows();
            lamps.extend(
                own.substance.glows().then(|| Lamp::of_volume(own.body.owner.get(), index, own.ball, own.power())),
            );
        }
        (volumes, lamps)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Whether any density is a function.
    #[inline(always)]
    pub fn has_functions(&self) -> bool {
        !self.majorants.is_empty()
    }

    /// Sorts some volumes into the order of the tree over them. The first of them has the number `first`.
    fn add_nodes(&mut self, placed: &mut [Placed], first: usize) {
        let bounds = placed.iter().map(|own| own.bounds).fold(Bounds::EMPTY, Bounds::union);
        self.nodes.push(Node {
            corners: [bounds.min.into(), bounds.max.into()],
            after: ((self.nodes.len() + 2 * placed.len() - 1) as u32).into(),
            volume: if placed.len() == 1 { first as u32 } else { NONE }.into(),
        });
        if placed.len() > 1 {
            let axis = Bounds::of_points(placed.iter().map(|own| own.bounds.center())).size().max_position();
            let half = placed.len() / 2;
            placed.select_nth_unstable_by(half, |a, b| a.bounds.center()[axis].total_cmp(&b.bounds.center()[axis]));
            let (low, high) = placed.split_at_mut(half);
            self.add_nodes(low, first);
            self.add_nodes(high, first + half);
        }
    }

    /// Volumes with one function and one box share their majorants.
    fn add_grids(&mut self, placed: &[Placed]) {
        let mut distinct = IndexMap::new();
        let place_of = |own| {
            let &Placed { substance, own_bounds, bounds, .. }: &Placed = own;
            let function = substance.density.function()?;
            let corners = [own_bounds.min, own_bounds.max].map(|corner| corner.to_array().map(f64::to_bits));
            let entry = distinct.entry((Arc::as_ptr(function).addr(), corners));
            let place = entry.index();
            entry.or_insert((function, own_bounds, bounds.size().length().min(4.0 * REACH)));
            Some(place)
        };
        let places: Vec<Option<usize>> = placed.iter().map(place_of).collect();
        let wanted: Vec<_> = distinct.into_values().collect();
        let surveys = wanted
            .par_iter()
            .map(|(function, bounds, width)| majorants::survey(&function.tape, *bounds, *width, wanted.len()));
        let mut grids = Vec::new();
        for (grid, majorants) in surveys.collect::<Vec<_>>() {
            grids.push(Grid { first: (self.majorants.len() as u32).into(), ..grid });
            majorants.into_iter().for_each(|majorant| _ = self.majorants.push(majorant.into()));
        }
        if !grids.is_empty() {
            self.grids = places.into_iter().map(|place| grids[place.unwrap_or(0)]).collect();
        }
    }

    /// One quantity of each active lane's volume, at a point of the world.
    #[inline(always)]
    pub(super) fn quantity_at<L: Device>(
        &self,
        quantity: usize,
        (volume, stuff): (Word<L>, &Stuff<L>),
        point: Point<L>,
        active: Mask<L>,
    ) -> Color<L> {
        let lanes = active.lanes();
        let functions = &self.functions[quantity];
        let varies = active & stuff.functions[quantity].ne(FIXED) & lanes.mask(!functions.is_empty());
        branch!(varies, stuff.values[quantity], {
            let point = lanes.gather::<Affine<L>>(&self.own_spaces, volume, varies).point(point);
            let mut value = stuff.values[quantity];
            each_key!(
                stuff.functions[quantity],
                varies,
                0..functions.len() as u32,
                &mut value,
                |value, index, alike| {
                    let own = evaluate_color(&functions[index as usize], POINT, &[point.x, point.y, point.z], alike);
                    *value = alike.select(by_axis!(channel = own.narrow() => channel.clamp(0.0, 1e30)), *value);
                }
            );
            value
        })
    }

    /// What each active lane's function gives at a point of its own space. Tracking asks at every step, so unlike
    /// [`Self::quantity_at`] it gathers and applies no transform, and has one channel.
    #[inline(always)]
    pub(super) fn density_of<L: Device>(&self, function: Word<L>, point: Point<L>, active: Mask<L>) -> Float<L> {
        let functions = &self.functions[DENSITY];
        let mut density = active.lanes().float(0.0);
        each_key!(function, active, 0..functions.len() as u32, &mut density, |density, index, alike| {
            let [own] = L::evaluate(&functions[index as usize], POINT, &[point.x, point.y, point.z], alike);
            *density = alike.select(own.narrow().clamp(0.0, 1e30), *density);
        });
        density
    }
}
