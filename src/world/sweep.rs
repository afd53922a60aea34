//! Traces a wave of rays together. Like objects are tested eight at a time, and a mesh gets all its rays at once.

use super::class::traced_as;
use super::hit::TIE;
use super::spaces::Spaces;
use super::wave::{NOTHING, STORED, TIED};
use super::{Group, Wave, World};
use crate::bvh::{Batch, Pairs};
use crate::geometry::{Mesh, Quick, Shape, if_quick, mesh::NONE};
use crate::math::wide::{self, Affines, Column, Doubles, Either, LANES, Points, WAVE, Words, kernel};
use crate::math::{RayList, Rays};
use fearless_simd::prelude::*;
use std::hint::select_unpredictable as pick;

impl World {
    /// Finds the first hit of each ray, up to its distance in `fars`, which it spoils.
    pub fn hit_wave<'w, S: Simd>(&'w self, simd: S, rays: &RayList, fars: &mut Column<f64>, wave: &mut Wave<'w>) {
        wave.hits.resize_with(WAVE, || None);
        kernel!(simd, wave.meet_all(simd, &self.root, rays, fars));
        Sweep { simd, any: false, rays, wave, root: &self.root }.run(fars);
        for row in (0..rays.count).step_by(LANES) {
            if wave.parts[row..row + LANES].iter().fold(false, |any, part| any | (*part == TIED)) {
                for row in row..rays.count.min(row + LANES) {
                    if wave.parts[row] == TIED {
                        wave.hits[row] = self.hit(&rays.get(row), wave.distances[row] * (1.0 + 4.0 * TIE));
                        (wave.items[row], wave.parts[row]) =
                            (pick(wave.hits[row].is_some(), wave.items[row], NOTHING), STORED);
                    }
                }
            }
        }
    }

    /// Turns the sign of each distance in `fars` before which its ray meets anything.
    pub fn block_wave<'w, S: Simd>(&'w self, simd: S, rays: &RayList, fars: &mut Column<f64>, wave: &mut Wave<'w>) {
        kernel!(simd, {
            for row in (0..rays.count).step_by(LANES) {
                let (rays, far) = (rays.load(simd, row), fars.load::<S, Doubles<S>>(simd, row));
                let mut is_blocked = far.simd_lt(0.0);
                self.root.each_outside(
                    &rays,
                    #[inline(always)]
                    |_, t| is_blocked |= t.simd_gt(0.0) & t.simd_lt(far),
                );
                fars.store(row, is_blocked.select(-far, far));
            }
        });
        Sweep { simd, any: true, rays, wave, root: &self.root }.run(fars);
    }
}

impl Group {
    /// Hands `take` each quick object outside the tree, with its distances.
    #[inline(always)]
    fn each_outside<S: Simd>(&self, rays: &Rays<S>, mut take: impl FnMut(u32, Doubles<S>)) {
        for (object, item) in self.objects[self.in_tree..].iter().zip(self.in_tree as u32..) {
            let (Some(shape), moved) = (object.shape(), &mut None) else { continue };
            let rays = match &object.to_local {
                Some(to_local) => moved.insert(rays.transformed(&Affines::splat(rays.origin.x.simd, to_local))),
                None => rays,
            };
            take(item, if_quick!(shape, |own| Quick::distances(&[own; LANES], rays), continue));
        }
    }
}

impl<'w> Wave<'w> {
    /// Starts each ray off with the first of the quick objects outside the tree.
    #[inline(always)]
    fn meet_all<S: Simd>(&mut self, simd: S, root: &'w Group, rays: &RayList, fars: &mut Column<f64>) {
        (self.objects, self.classes) = (&root.objects, &root.classes);
        for row in (0..rays.count).step_by(LANES) {
            let far: Doubles<S> = fars.load(simd, row);
            let (mut first, mut second, mut items) = (far, far * 2.0, Words::splat(simd, NOTHING));
            root.each_outside(
                &rays.load(simd, row),
                #[inline(always)]
                |item, t| {
                    let t = t.or(f64::INFINITY, t.simd_gt(0.0));
                    items = items.or(item, !wide::narrow_mask(t.simd_lt(first)));
                    (first, second) = (first.min(t), second.min(first.max(t)));
                },
            );
            let is_tied = wide::narrow_mask(second.simd_lt(first * (1.0 + TIE))) & items.simd_ne(NOTHING);
            self.distances.store(row, first);
            self.items.store(row, items);
            self.parts.store(row, Words::splat(simd, TIED).or(0, is_tied));
            fars.store(row, far.min(first * (1.0 + TIE)));
        }
    }
}

/// The rest of the objects.
struct Sweep<'a, 'w, S> {
    simd: S,
    /// Whether any hit will do.
    any: bool,
    rays: &'a RayList,
    wave: &'a mut Wave<'w>,
    root: &'w Group,
}

impl<'w, S: Simd> Sweep<'_, 'w, S> {
    fn run(mut self, fars: &mut Column<f64>) {
        let (simd, root, rays, mut sorted) =
            (self.simd, self.root, self.rays, self.wave.sorted.take().unwrap_or_default());
        for item in (root.in_tree..root.objects.len()).filter(|item| !root.objects[*item].is_quick()) {
            (0..rays.count).for_each(|row| (sorted.rays[row], sorted.items[row]) = (row as u32, item as u32));
            sorted.count = rays.count;
            self.test(sorted.all(), fars);
        }
        let class = |item: u32| u32::from(traced_as(root.classes[item as usize]));
        let mut visit = |pairs: Pairs, fars: &mut Column<f64>| {
            let classes =
                if root.is_uniform { 1 } else { pairs.items().iter().fold(0u64, |all, item| all | 1 << class(*item)) };
            if classes.is_power_of_two() {
                return self.test(pairs, fars);
            }
            for wanted in wide::each_bit(classes) {
                sorted.count = 0;
                kernel!(simd, {
                    for Batch { rows, items, count } in pairs.batches(simd) {
                        let is_in = Words::from_fn(simd, |lane| class(items[lane])).simd_eq(wanted as u32)
                            & wide::first(simd, count);
                        sorted.pack(Words::load_array(simd, rows.0), Words::load_array(simd, items), is_in);
                    }
                });
                self.test(sorted.all(), fars);
            }
        };
        root.tree.iter().for_each(|tree| tree.stream(rays, fars, &mut visit));
        self.wave.sorted = Some(sorted);
    }

    /// For one pair or more, whose objects are traced in one way.
    fn test(&mut self, mut pairs: Pairs, fars: &mut Column<f64>) {
        let objects = &self.root.objects;
        let shape_of = |item: u32| objects[item as usize].shape();
        let mesh_of = |item: u32| if let Some(Shape::Mesh(mesh)) = shape_of(item) { Some(&**mesh) } else { None };
        match shape_of(pairs.items()[0]) {
            Some(Shape::Mesh(_)) => {
                while let Some((&first, mesh)) = pairs.items().first().and_then(|first| Some((first, mesh_of(*first)?)))
                {
                    let is_twin =
                        |item: &&u32| **item == first || mesh_of(**item).is_some_and(|other| other.is_twin(mesh));
                    self.test_mesh(mesh, pairs.take(pairs.items().iter().take_while(is_twin).count()), fars);
                }
            }
            Some(shape) => if_quick!(shape, |own| self.test_quick(own, pairs, fars), self.test_singly(pairs, fars)),
            None => self.test_singly(pairs, fars),
        }
    }

    /// The objects of a batch, and its rays in their spaces.
    #[inline(always)]
    fn open(&self, batch: &Batch) -> ([&'w super::Object; LANES], Rays<S>) {
        let objects = std::array::from_fn(|lane| &self.root.objects[batch.items[lane] as usize]);
        let mut rays = self.rays.gather(self.simd, &batch.rows);
        if let Some(spaces) = Spaces::of(self.simd, &objects) {
            rays = spaces.rays(&rays);
        }
        (objects, rays)
    }

    fn test_quick<T: Quick>(&mut self, first: &T, pairs: Pairs, fars: &mut Column<f64>) {
        kernel!(self.simd, {
            for batch in pairs.batches(self.simd) {
                let (objects, rays) = self.open(&batch);
                let shapes = std::array::from_fn(|lane| objects[lane].shape().and_then(T::of).unwrap_or(first));
                let t = T::distances(&shapes, &rays);
                let hits = t.simd_gt(0.0) & t.simd_lt(fars.gather::<S, Doubles<S>>(self.simd, &batch.rows));
                for lane in wide::each_bit(hits.to_bitmask() & batch.lanes()).map(|lane| lane % LANES) {
                    self.offer(batch.rows.0[lane], batch.items[lane], (t[lane], 0), fars);
                }
            }
        })
    }

    fn test_mesh(&mut self, mesh: &Mesh, pairs: Pairs, fars: &mut Column<f64>) {
        let (simd, mut inner) = (self.simd, self.wave.inner.take().unwrap_or_default());
        let (rays, distances, parts) = &mut *inner;
        rays.count = 0;
        kernel!(simd, {
            for batch in pairs.batches(simd) {
                let mut local = self.open(&batch).1;
                local.origin = local.origin - Points::splat(simd, mesh.origin());
                distances.store(rays.count, fars.gather::<S, Doubles<S>>(simd, &batch.rows));
                rays.extend(&local, batch.count);
            }
        });
        mesh.cross_wave(simd, self.any, rays, distances, parts);
        for ((ray, item), (t, part)) in pairs.rays().iter().zip(pairs.items()).zip(distances.iter().zip(parts.iter())) {
            self.offer(*ray, *item, (crate::math::unless(*part == NONE, *t), *part), fars);
        }
        self.wave.inner = Some(inner);
    }

    fn test_singly(&mut self, pairs: Pairs, fars: &mut Column<f64>) {
        for (&ray, &item) in pairs.rays().iter().zip(pairs.items()) {
            let (row, object, mut hit) = (ray as usize, &self.root.objects[item as usize], None);
            if self.any {
                if fars[row] > 0.0 && object.blocks(&self.rays.get(row), fars[row]) {
                    fars[row] = -fars[row];
                }
                continue;
            }
            object.hit(&self.rays.get(row), 0.0, fars[row], &mut hit);
            if let Some(found) = &hit {
                self.offer(ray, item, (found.distance(), STORED), fars);
                self.wave.hits[row] = hit;
            }
        }
    }

    /// A distance that is no number is no crossing.
    #[inline(always)]
    fn offer(&mut self, ray: u32, item: u32, (t, part): (f64, u32), fars: &mut Column<f64>) {
        let (row, Wave { distances, items, parts, .. }) = (ray as usize % WAVE, &mut *self.wave);
        let (far, is_nearer) = (fars[row], t < fars[row]);
        if self.any {
            fars[row] = f64::from_bits(far.to_bits() | u64::from(is_nearer) << 63);
            return;
        }
        let part = pick((t > distances[row] * (1.0 - TIE)) & (items[row] != NOTHING), TIED, part);
        (items[row], parts[row]) = (pick(is_nearer, item, items[row]), pick(is_nearer, part, parts[row]));
        let nearer = |a: f64, b: f64| if a < b { a } else { b };
        (distances[row], fars[row]) = (nearer(t, distances[row]), nearer(t * (1.0 + TIE), far));
    }
}
