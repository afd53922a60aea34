//! The material at a surface: its fixed fields, those that are functions of the hit, and its bump.

use super::{Parts, SurfaceHit};
use crate::tracer::lanes::series::log2;
use crate::tracer::lanes::{
    Double, Lanes, Mask, One, Point, Ray, Record, Table, Vec3, Vector, Word, branch, by_axis, each_key, inlined,
    kernel, when,
};
use crate::tracer::materials::pattern::{self, Function, HIT_INPUTS, Reads, evaluate_color};
use crate::tracer::materials::{AnyBsdf, Field, Fields, MaterialId, MaterialKind, Materials};
use crate::tracer::shapes::{Device, Spot, Uv};
use std::ops::Range;
use std::sync::LazyLock;

type Inputs<L> = [Double<L>; HIT_INPUTS];

/// A 64-bit number holds the powers of ten up to this one exactly.
const MOST_DECIMALS: u8 = 22;

static POWERS_OF_TEN: LazyLock<Table<Double<One>>> =
    LazyLock::new(|| (0..=MOST_DECIMALS).map(|decimals| 10f64.powi(decimals.into()).into()).collect());

#[inline(always)]
fn put<L: Lanes>(inputs: &mut Inputs<L>, place: Range<usize>, Vec3 { x, y, z }: Point<L>) {
    inputs[place].copy_from_slice(&[x, y, z]);
}

#[inline(always)]
fn take<L: Lanes>(inputs: &Inputs<L>, place: Range<usize>) -> Point<L> {
    Vec3::new(inputs[place.start], inputs[place.start + 1], inputs[place.start + 2])
}

/// The functions that give one field of a batch's materials.
struct Painter<'a, L: Lanes> {
    materials: &'a Materials,
    place: (MaterialKind, usize),
    functions: Word<L>,
    /// The lanes that have one.
    active: Mask<L>,
}

impl<L: Device> Painter<'_, L> {
    #[inline(always)]
    fn each<R: Record<L>>(&self, state: &mut R, mut work: impl FnMut(&mut R, &Function, Mask<L>)) {
        each_key!(
            self.functions,
            self.active,
            self.materials.functions_for(self.place),
            state,
            |state, index, alike| {
                work(state, &self.materials.functions[index as usize], alike);
            }
        );
    }

    #[inline(always)]
    fn number(&self, inputs: &Inputs<L>) -> Double<L> {
        let mut number = self.active.lanes().double(0.0);
        self.each(
            &mut number,
            #[inline(always)]
            |number, function, alike| {
                let [own] = L::evaluate(&function.compiled, function.reads, inputs, alike);
                *number = alike.select(own, *number);
            },
        );
        number
    }
}

impl Parts {
    /// Sets `bsdf` to that at a surface whose materials are of one class in the active lanes. Gives the shading normal
    /// and where that is bent, as a bump leaves them.
    #[inline(always)]
    pub fn find_bsdf<L: Device>(
        &self,
        bsdf: &mut AnyBsdf<L>,
        (class, materials, active): (u32, Word<L>, Mask<L>),
        ray: &Ray<L>,
        surface: &SurfaceHit<L>,
    ) -> (Vector<L>, Mask<L>) {
        let lanes = materials.lanes();
        kernel!(lanes, {
            let kind = MaterialId::kind_of(class);
            let mut fields = self.materials.fixed_fields(kind, materials, active);
            let mut bent = (surface.shading, surface.is_bent);
            if MaterialId::is_patterned(class) {
                kernel!(lanes, self.paint((&mut fields, &mut bent), (kind, materials, active), ray, surface));
            }
            bsdf.set(kind, &fields);
            bent
        })
    }

    /// Works out the fields that vary, and the bump that follows them.
    #[inline(always)]
    fn paint<L: Device>(
        &self,
        (fields, bent): (&mut Fields<L>, &mut (Vector<L>, Mask<L>)),
        (kind, materials, active): (MaterialKind, Word<L>, Mask<L>),
        ray: &Ray<L>,
        surface: &SurfaceHit<L>,
    ) {
        let active = active & MaterialId::classes(materials).has(1);
        let painter = inlined!(|field: usize| {
            let functions = self.materials.field(materials, field, active).function;
            Painter {
                materials: &self.materials,
                place: (kind, field),
                functions,
                active: active & functions.ne(Field::FIXED),
            }
        });
        let mut reads = Reads::default();
        for field in 0..=kind.fields() {
            painter(field).each(&mut (), inlined!(|(): &mut (), function: &Function, _| reads.0 |= function.reads.0));
        }
        let inputs = self.inputs(reads, ray, surface);
        for (field, value) in fields[..kind.fields()].iter_mut().enumerate() {
            painter(field).each(
                value,
                #[inline(always)]
                |value, function, alike| {
                    let [low, high] = [alike.lanes().given(function.range[0]), alike.lanes().given(function.range[1])];
                    let own = evaluate_color(&function.compiled, function.reads, &inputs, alike).narrow();
                    *value = alike.select(by_axis!(channel = own => channel.clamp(low, high)), *value);
                },
            );
        }
        let heights = painter(kind.fields());
        let mut reads = None;
        heights.each(
            &mut (),
            inlined!(|(): &mut (), function: &Function, _| reads.get_or_insert(Reads(0)).0 |= function.reads.0),
        );
        let Some(reads) = reads else { return };
        when!(heights.active, bent, |(shading, is_bent)| {
            let tilted = kernel!(active.lanes(), self.bump((&heights, reads), &inputs, ray, surface));
            let is_tilted = heights.active & tilted.length_squared().gt(0.5);
            *shading = is_tilted.select(tilted.narrow(), *shading);
            *is_bent = *is_bent | is_tilted;
        });
    }

    /// What functions are given, as far as they read it.
    #[inline(always)]
    fn inputs<L: Device>(&self, reads: Reads, ray: &Ray<L>, surface: &SurfaceHit<L>) -> Inputs<L> {
        let SurfaceHit { placed, spot, .. } = surface;
        let lanes = spot.active.lanes();
        let mut inputs = [surface.distance; HIT_INPUTS];
        if reads.any(pattern::POSITION) || reads.any(pattern::WORLD) {
            let [position, world] = kernel!(lanes, self.positions(surface));
            put(&mut inputs, pattern::POSITION, position);
            put(&mut inputs, pattern::WORLD, world);
        }
        let normal = surface.is_bent.select(placed.normal_in_world(surface.local_normal).normalize(), surface.normal);
        put(&mut inputs, pattern::NORMAL, normal);
        put(&mut inputs, pattern::VIEW, -ray.direction);
        if reads.any(pattern::UV) || reads.any(pattern::UV_ENDS) {
            let Uv { at, ends } = self.shapes.uv(placed.shape, spot);
            inputs[pattern::UV].copy_from_slice(&at);
            inputs[pattern::UV_ENDS]
                .copy_from_slice(&[ends[0].select(lanes.double(1.0), 0.0), ends[1].select(lanes.double(1.0), 0.0)]);
        }
        if reads.any(pattern::COLOR) {
            put(&mut inputs, pattern::COLOR, self.shapes.color(placed.shape, spot));
        }
        inputs
    }

    /// Where a hit lies in the shape's own space, and in the world.
    ///
    /// A ray's arithmetic leaves each hit a hair before or behind a face. A function that jumps at that very coordinate, as
    /// a checker does, would turn the difference into speckle. So a hit on a face that lies across an axis is put on it.
    #[inline(always)]
    fn positions<L: Device>(&self, surface: &SurfaceHit<L>) -> [Point<L>; 2] {
        let SurfaceHit { placed, spot, .. } = surface;
        let is_across = is_across_an_axis(surface.normal);
        let Some((to_local, is_moved)) = placed.way_in() else {
            let position = branch!(spot.active & is_across, surface.position, {
                let (anchor, grain) = self.shapes.anchor(placed.shape, spot);
                onto_face(surface.position, surface.normal, anchor, surface.error + grain)
            });
            return [position; 2];
        };
        let (anchor, grain) = self.shapes.anchor(placed.shape, spot);
        let normal = to_local.normal(surface.normal);
        let stretch = is_moved.select(normal.length(), 1.0);
        let normal = is_moved.select(normal * stretch.recip(), surface.normal);
        let position = onto_face(spot.point, normal, anchor, surface.error / stretch + grain);
        let anchor = is_moved.select(to_local.vector_back(anchor - to_local.translation), anchor);
        let world = onto_face(surface.position, surface.normal, anchor, surface.error + grain * stretch);
        [is_across_an_axis(normal).select(position, spot.point), is_across.select(world, surface.position)]
    }

    /// The shading normal of a surface that is raised by a height. The slope is that over a tiny step.
    #[inline(always)]
    fn bump<L: Device>(
        &self,
        (heights, reads): (&Painter<L>, Reads),
        inputs: &Inputs<L>,
        ray: &Ray<L>,
        surface: &SurfaceHit<L>,
    ) -> Point<L> {
        let SurfaceHit { placed, spot, .. } = surface;
        let active = heights.active;
        let normal = surface.local_normal.normalize();
        let way = match placed.way_in() {
            Some((to_local, is_moved)) => is_moved.select(to_local.vector(ray.direction), ray.direction),
            None => ray.direction,
        };
        let [of_distance, of_place] = if L::IS_NARROW { [3e-5, 5e-5] } else { [1e-7, 1e-11] };
        let step = way.magnitude() * surface.distance * of_distance + spot.point.magnitude() * of_place;
        let own = heights.number(inputs);
        let mut tilted = normal;
        for tangent in normal.tangents() {
            let mut moved = *inputs;
            put(&mut moved, pattern::POSITION, take(inputs, pattern::POSITION) + tangent * step);
            put(&mut moved, pattern::WORLD, take(inputs, pattern::WORLD) + placed.vector_in_world(tangent * step));
            if reads.any(pattern::UV) {
                let uv = self.shapes.uv(placed.shape, &Spot { point: spot.point + tangent * step, active, ..*spot });
                for (input, there) in moved[pattern::UV].iter_mut().zip(uv.at) {
                    // Across a seam, uv jumps by a whole number.
                    *input = there - active.lanes().round(there - *input);
                }
            }
            let there = heights.number(&moved);
            tilted = tilted - tangent * ((there - own) / step);
        }
        placed.normal_in_world(tilted).normalize()
    }
}

#[inline(always)]
fn is_across_an_axis<L: Lanes>(normal: Point<L>) -> Mask<L> {
    let Vec3 { x, y, z } = normal.abs();
    (x + y).min(y + z).min(z + x).lt(L::ROUNDING.max(1e-12))
}

/// For a face that lies across an axis. `anchor` is a point of its plane, and `slack` is how far that may be from where
/// its maker meant.
#[inline(always)]
fn onto_face<L: Lanes>(point: Point<L>, normal: Point<L>, anchor: Point<L>, slack: Double<L>) -> Point<L> {
    let is_x = normal.x.abs().gt(0.5);
    let is_y = normal.y.abs().gt(0.5);
    let level = as_written(is_x.select(anchor.x, is_y.select(anchor.y, anchor.z)), slack);
    Vec3::new(is_x.select(level, point.x), is_y.select(level, point.y), (is_x | is_y).select(point.z, level))
}

/// The short decimal within `slack` of a value, if there is one: transforms and 32-bit vertices spoil the last digits.
#[inline(always)]
fn as_written<L: Lanes>(value: Double<L>, slack: Double<L>) -> Double<L> {
    let lanes = value.lanes();
    let is_round = lanes.round(value * 1024.0).eq(value * 1024.0);
    // Adding zero turns -0 into 0.
    branch!(!is_round, value + 0.0, {
        // The decimals are a thousand slacks apart, so that a value which is not meant as one is seldom near one.
        let decimals = log2((slack * 1000.0).narrow().max(f32::MIN_POSITIVE)) * -std::f32::consts::LOG10_2 - 0.5;
        let decimals = decimals.clamp(0.0, f32::from(MOST_DECIMALS)).nearest_word();
        let scale: Double<L> = lanes.gather(&POWERS_OF_TEN, decimals, !is_round);
        let decimal = lanes.round(value * scale) / scale;
        (decimal - value).abs().le(slack).select(decimal, value)
    })
}
