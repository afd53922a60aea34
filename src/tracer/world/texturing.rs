//! The material at a surface: its fixed fields, those that are functions of the hit, and how it bends the normal.

use super::chart::Sight;
use super::inputs::{Inputs, UV_SETS};
use super::{Parts, SurfaceHit};
use crate::tracer::lanes::{
    Color, Double, Float, Lanes, Mask, Point, Ray, Record, Vector, Word, branch, by_axis, each_key, inlined, kernel,
    when,
};
use crate::tracer::materials::pattern::{self, Function, Reads, evaluate_color};
use crate::tracer::materials::{AnyBsdf, Field, Fields, MaterialId, MaterialKind, Materials, pbr};
use crate::tracer::shapes::Device;

/// Some lanes whose materials are of one class: the class, their [`MaterialId`]s, and the lanes.
type Batch<L> = (u32, Word<L>, Mask<L>);
/// The shading normal, and where that is not the true one.
type Bent<L> = (Vector<L>, Mask<L>);

/// The functions that give one field of a batch's materials.
struct Painter<'a, L: Lanes> {
    materials: &'a Materials,
    place: (MaterialKind, usize),
    functions: Word<L>,
    /// The lanes that have one.
    active: Mask<L>,
    /// The lanes in which it is a [`Field::MULTIPLE`] instead.
    multiples: Mask<L>,
}

impl<'a, L: Device> Painter<'a, L> {
    #[inline(always)]
    fn new(materials: &'a Materials, place: (MaterialKind, usize), ids: Word<L>, active: Mask<L>) -> Self {
        let active = active & active.lanes().mask(materials.may_vary(place));
        let functions = branch!(active, ids, materials.field(ids, place.1, active).function);
        let multiples = active & functions.eq(Field::MULTIPLE);
        Self { materials, place, functions, active: active & functions.lt(Field::MULTIPLE), multiples }
    }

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

    /// There is nothing if no lane has a function.
    #[inline(always)]
    fn reads(&self) -> Option<Reads> {
        let mut reads = None;
        self.each(
            &mut (),
            inlined!(|(): &mut (), function: &Function, _| reads.get_or_insert(Reads(0)).0 |= function.reads.0),
        );
        reads
    }

    #[inline(always)]
    fn number(&self, inputs: &Inputs<L>) -> Double<L> {
        let mut number = self.active.lanes().double(0.0);
        self.each(
            &mut number,
            #[inline(always)]
            |number, function, alike| {
                let [own] = L::evaluate(&function.compiled, function.reads, &inputs.values, alike);
                *number = alike.select(own, *number);
            },
        );
        number
    }

    /// Changes the lanes that have a function.
    #[inline(always)]
    fn paint(&self, value: &mut Color<L>, inputs: &Inputs<L>) {
        kernel!(self.active.lanes(), {
            self.each(
                value,
                #[inline(always)]
                |value, function, alike| {
                    let [low, high] = [alike.lanes().given(function.range[0]), alike.lanes().given(function.range[1])];
                    let own = evaluate_color(&function.compiled, function.reads, &inputs.values, alike).narrow();
                    *value = alike.select(by_axis!(channel = own => channel.clamp(low, high)), *value);
                },
            );
        })
    }
}

impl Parts {
    /// Sets `bsdf` to that at a surface, and gives the normal that its material leaves.
    #[inline(always)]
    pub fn find_bsdf<L: Device>(
        &self,
        bsdf: &mut AnyBsdf<L>,
        batch @ (class, materials, active): Batch<L>,
        sight: Sight<L>,
        surface: &SurfaceHit<L>,
    ) -> Bent<L> {
        let kind = MaterialId::kind_of(class);
        if !MaterialId::is_patterned(class) {
            bsdf.load(&self.materials, kind, materials, active);
            return (surface.shading, surface.is_bent);
        }
        kernel!(active.lanes(), {
            let mut fields = self.materials.fixed_fields(kind, materials, active);
            let bent = self.paint(&mut fields, batch, sight, surface);
            bsdf.set(kind, &fields);
            bent
        })
    }

    /// A material's colour at a surface, and the normal that it leaves.
    #[inline(always)]
    pub fn find_color<L: Device>(
        &self,
        batch @ (class, materials, active): Batch<L>,
        sight: Sight<L>,
        surface: &SurfaceHit<L>,
    ) -> (Color<L>, Vector<L>) {
        let kind = MaterialId::kind_of(class);
        let mut fields = self.materials.fixed_fields(kind, materials, active);
        let is_patterned = MaterialId::is_patterned(class);
        let normal = if is_patterned { self.paint(&mut fields, batch, sight, surface).0 } else { surface.shading };
        (fields[kind.color()], normal)
    }

    /// The share of the second material in each active lane's mix. It has no footprint, since a cut-out that is blurred
    /// would make every ray go both ways.
    #[inline(always)]
    pub(super) fn amount<L: Device>(
        &self,
        mixes: Word<L>,
        active: Mask<L>,
        ray: &Ray<L>,
        surface: &SurfaceHit<L>,
    ) -> Float<L> {
        let mut amount = self.materials.field(mixes, 0, active).value;
        let painter = Painter::new(&self.materials, (MaterialKind::Mix, 0), mixes, active);
        if let Some(reads) = painter.reads() {
            let mut inputs = Inputs::new(surface);
            self.find_inputs(&mut inputs, reads.without_widths(), Sight::unfiltered(ray), surface);
            inputs.values[pattern::WIDTHS].fill(active.lanes().double(0.0));
            painter.paint(&mut amount, &inputs);
        }
        amount.x
    }

    /// Works out the fields that vary, and the bump and the normal map that follow them.
    #[inline(always)]
    fn paint<L: Device>(
        &self,
        fields: &mut Fields<L>,
        (class, materials, active): Batch<L>,
        sight @ Sight { ray, .. }: Sight<L>,
        surface: &SurfaceHit<L>,
    ) -> Bent<L> {
        let lanes = active.lanes();
        kernel!(lanes, {
            let kind = MaterialId::kind_of(class);
            let active = active & MaterialId::classes(materials).has(1);
            let painter = inlined!(|field: usize| Painter::new(&self.materials, (kind, field), materials, active));
            let varying = || (0..kind.fields()).filter(|field| self.materials.may_vary((kind, *field)));
            let (heights, normals) = (painter(kind.fields()), painter(kind.fields() + 1));
            let mut is_directed = normals.active;
            if kind.has_directions() && self.materials.has_directions {
                for field in pbr::DIRECTIONS {
                    is_directed =
                        is_directed | active & (fields[field].length_squared().gt(0.0) | painter(field).active);
                }
            }

            let of_bump = heights.reads();
            let mut reads = of_bump.unwrap_or_default().with_widths().0 | normals.reads().unwrap_or_default().0;
            for field in varying() {
                reads |= painter(field).reads().unwrap_or_default().0;
            }
            // The widths bring the gradients, which tangent space is made of.
            reads |= if is_directed.may_be_any() { Reads::of_range(pattern::UV_WIDTHS).0 } else { 0 };
            let mut inputs = Inputs::new(surface);
            self.find_inputs(&mut inputs, Reads(reads), sight, surface);
            let mut last = Color::even(lanes.float(0.0));
            for field in varying() {
                let (painter, value) = (painter(field), &mut fields[field]);
                painter.paint(value, &inputs);
                if self.materials.has_multiples {
                    *value = painter.multiples.select(*value * last, *value);
                    last = (painter.active | painter.multiples).select(*value, last);
                }
            }

            let mut normal = surface.local_normal;
            if is_directed.may_be_any() {
                let directions = kind.has_directions() && self.materials.has_directions;
                let mut state = (normal, [fields[pbr::GRAIN], fields[pbr::COAT_NORMAL]]);
                when!(is_directed, &mut state, |(normal, [grain, coat])| kernel!(lanes, {
                    let [x, y, z] = self.tangent_space(inputs.gradients[0], surface);
                    let in_shape = inlined!(|v: Vector<L>| x * v.x.widen() + y * v.y.widen() + z * v.z.widen());
                    let mut mapped = Vector::splat(lanes, [0.0, 0.0, 1.0]);
                    normals.paint(&mut mapped, &inputs);
                    // A map that is damaged may point into the surface.
                    *normal = (normals.active & mapped.z.gt(0.0)).select(in_shape(mapped), *normal);
                    if directions {
                        let zero = Point::even(lanes.double(0.0));
                        *grain = surface.placed.vector_in_world(in_shape(*grain)).normalize_or(zero).narrow();
                        *coat = surface.placed.normal_in_world(in_shape(*coat)).normalize_or(zero).narrow();
                    }
                }));
                (normal, [fields[pbr::GRAIN], fields[pbr::COAT_NORMAL]]) = state;
            }
            if let Some(reads) = of_bump {
                normal = branch!(
                    heights.active,
                    normal,
                    kernel!(lanes, bump((&heights, reads), normal, &inputs, ray, surface))
                );
            }
            let is_tilted = heights.active | normals.active;
            branch!(is_tilted, (surface.shading, surface.is_bent), {
                let tilted = surface.placed.normal_in_world(normal).normalize();
                let is_sound = tilted.length_squared().gt(0.5);
                (is_sound.select(tilted.narrow(), surface.shading), is_sound | surface.is_bent)
            })
        })
    }
}

/// Tilts a normal in the shape's own space, as if the surface were raised by a height. The slope is that over a tiny step.
#[inline(always)]
fn bump<L: Device>(
    (heights, reads): (&Painter<L>, Reads),
    normal: Point<L>,
    inputs: &Inputs<L>,
    ray: &Ray<L>,
    surface: &SurfaceHit<L>,
) -> Point<L> {
    let step = surface.tiny_step(ray);
    let own = heights.number(inputs);
    let mut tilted = normal.normalize();
    let mut moved = *inputs;
    for tangent in surface.local_normal.normalize().tangents() {
        moved.put(pattern::POSITION, inputs.take(pattern::POSITION) + tangent * step);
        moved.put(pattern::WORLD, inputs.take(pattern::WORLD) + surface.placed.vector_in_world(tangent * step));
        for (set, gradients) in UV_SETS.into_iter().zip(&inputs.gradients).filter(|(set, _)| reads.any(set.clone())) {
            for (input, gradient) in set.zip(gradients) {
                moved.values[input] = inputs.values[input] + gradient.dot(tangent) * step;
            }
        }
        tilted = tilted - tangent * ((heights.number(&moved) - own) / step);
    }
    tilted
}
