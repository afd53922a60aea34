//! What a wave of rays has hit, and the surfaces there.

use super::hit::DEFAULT_MATERIAL;
use super::spaces::Spaces;
use super::{Hit, MISS, Object, Surface};
use crate::bvh::PairList;
use crate::geometry::{Crossing, Mesh, Patches, Quick, Shape, if_quick};
use crate::math::wide::{self, Column, Doubles, LANES, Mask, Points, Rows, WAVE, Words, kernel};
use crate::math::{ROUNDING, RayList, Rays};
use crate::shading::Material;
use fearless_simd::prelude::*;

#[derive(Default)]
pub struct Wave<'w> {
    /// For each ray: how far its hit is, on which object, and on which part of that.
    pub(super) distances: Column<f64>,
    pub(super) items: Column<u32>,
    pub(super) parts: Column<u32>,
    /// For the rays whose hit takes more than that to tell.
    pub(super) hits: Vec<Option<Hit<'w>>>,
    pub(super) objects: &'w [Object],
    pub(super) classes: &'w [u8],
    /// Room for a sweep.
    pub(super) sorted: Option<Box<PairList>>,
    pub(super) inner: Option<Box<InMesh>>,
}

/// The rays that go through a mesh, with the distances and the parts that they find.
pub(super) type InMesh = (RayList, Column<f64>, Column<u32>);

pub(super) const NOTHING: u32 = u32::MAX;
/// In place of a part: the hit is stored; or two surfaces lie in one place, and the ray has to be traced by itself.
pub(super) const STORED: u32 = u32::MAX - 1;
pub(super) const TIED: u32 = u32::MAX - 2;

/// The chief parts of eight [`Surface`]s.
pub struct Surfaces<'w, S: Simd> {
    pub distance: Doubles<S>,
    pub position: Points<S>,
    pub normal: Points<S>,
    pub error: Doubles<S>,
    pub materials: [&'w Material; LANES],
    /// The lanes that are yet to be filled in from their [`Hit`]: those that are curved facets, patterned, or rare.
    pub unknown: Mask<S>,
}

impl<'w, S: Simd> Surfaces<'w, S> {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, surface: &Surface<'w>) {
        self.position.set(lane, surface.position);
        self.normal.set(lane, surface.normal);
        (self.distance[lane], self.error[lane], self.materials[lane]) =
            (surface.distance, surface.error, surface.material);
    }
}

impl<'w> Wave<'w> {
    /// Hands `take` the rays eight at a time, like with like: their rows, how many count, and whether they hit anything.
    #[inline(always)]
    pub fn by_class<S: Simd>(
        &self,
        simd: S,
        count: usize,
        mut take: impl FnMut(&Rows, usize, bool) -> Option<()>,
    ) -> Option<()> {
        let (mut classes, mut rows, mut used) = (Column::<u32>::default(), Column::<u32>::default(), 0u64);
        for (class, item) in classes.iter_mut().zip(&self.items[..count]) {
            *class = (*self.classes.get(*item as usize).unwrap_or(&MISS)).into();
            used |= 1 << (*class % 64);
        }
        classes.store(count, Words::splat(simd, u32::MAX));
        for class in wide::each_bit(used) {
            let mut found = 0;
            for row in (0..count).step_by(LANES) {
                let is_in = classes.load::<S, Words<S>>(simd, row).simd_eq(class as u32);
                rows.store(found % WAVE, (wide::numbers(simd) + row as u32).compress(is_in));
                found += is_in.to_bitmask().count_ones() as usize;
            }
            rows.store(found, Words::splat(simd, rows[found - 1]));
            for first in (0..found).step_by(LANES) {
                let batch = Rows(rows.load::<S, Words<S>>(simd, first).to_array());
                take(&batch, LANES.min(found - first), class != usize::from(MISS))?;
            }
        }
        Some(())
    }

    /// For a ray that hit something.
    #[inline(always)]
    pub fn with_hit<T>(&self, row: usize, take: impl FnOnce(&Hit<'w>) -> T) -> T {
        let (object, crossing) =
            (&self.objects[self.items[row] as usize], Crossing { t: self.distances[row], part: self.parts[row] });
        let simple = object.shape().filter(|_| crossing.part != STORED).map(|shape| Hit::new(object, shape, crossing));
        take(simple.as_ref().or(self.hits[row].as_ref()).expect("a ray with an object has a hit"))
    }

    /// As [`Hit::facet`], for rays of one class that hit something.
    pub fn surfaces<S: Simd>(&self, rows: &Rows, rays: &Rays<S>) -> Surfaces<'w, S> {
        let simd = rays.origin.x.simd;
        kernel!(simd, {
            let objects: [&Object; LANES] =
                std::array::from_fn(|lane| &self.objects[self.items[rows.of(lane)] as usize]);
            let (distance, mut parts) = (self.distances.gather(simd, rows), [0; LANES]);
            let (position, mut materials, mut unknown) = (rays.at(distance), [&DEFAULT_MATERIAL; LANES], 0);
            for (lane, object) in objects.into_iter().enumerate() {
                let part = self.parts[rows.of(lane)];
                if part == STORED {
                    unknown |= 1 << lane;
                    continue;
                }
                parts[lane] = part;
                materials[lane] =
                    object.material.as_ref().or_else(|| object.shape()?.material(part)).unwrap_or(&DEFAULT_MATERIAL);
                unknown |= u64::from(matches!(materials[lane], Material::Pattern(_))) << lane;
            }
            let spaces = Spaces::of(simd, &objects);
            let points = if let Some(spaces) = &spaces { spaces.points(position) } else { position };
            let mut patches = Patches { normal: position, error: distance };
            match objects[0].shape().filter(|_| unknown != 0xff) {
                Some(Shape::Mesh(first)) => {
                    let all = std::array::from_fn(|lane| {
                        if let Some(Shape::Mesh(mesh)) = objects[lane].shape() { &**mesh } else { first }
                    });
                    unknown |= wide::bits_where(|lane| !all[lane].is_flat());
                    patches = Mesh::patches(&all, &parts, points);
                }
                Some(shape) => if_quick!(shape, |first| patches = quick_patches(first, &objects, points), {}),
                None => {}
            }
            let Patches { normal, error } =
                if let Some(spaces) = &spaces { spaces.back(patches, points) } else { patches };
            let error = error + (rays.origin.magnitude() + distance) * ROUNDING;
            Surfaces { distance, position, normal, error, materials, unknown: Mask::from_bitmask(simd, unknown) }
        })
    }
}

#[inline(always)]
fn quick_patches<S: Simd, T: Quick>(first: &T, objects: &[&Object; LANES], points: Points<S>) -> Patches<S> {
    T::patches(&std::array::from_fn(|lane| objects[lane].shape().and_then(T::of).unwrap_or(first)), points)
}
