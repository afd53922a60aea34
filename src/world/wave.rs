//! Traces a wave of rays together. Like objects are tested one after another, and a mesh gets all its rays at once.

use super::hit::TIE;
use super::{Body, Group, Hit, MISS, Object, Surface, World};
use crate::bvh::{Pair, STREAM};
use crate::geometry::{Crossing, Mesh, Shape};
use crate::math::{Ray, classes, simd, unless};
use fearless_simd::dispatch;
use std::hint::select_unpredictable as pick;

/// Fewer rays go through a mesh one by one.
const FEW: usize = 6;

/// Up to [`STREAM`] rays, and what they found.
#[derive(Default)]
pub struct Wave<'w> {
    pub rays: Vec<Ray>,
    /// How far each looks.
    pub fars: Vec<f64>,
    found: Vec<Found>,
    /// For the rays whose hit takes more than a [`Found`] to tell.
    hits: Vec<Option<Hit<'w>>>,
    objects: &'w [Object],
    classes: &'w [u8],
    sorted: Vec<Pair>,
    /// For each pair that is being tested: its ray in the object's own space, and its crossing.
    local: Vec<Ray>,
    distances: Vec<f64>,
    parts: Vec<Option<u32>>,
}

#[derive(Clone, Copy)]
struct Found {
    t: f64,
    item: u32,
    part: u32,
}

const NOTHING: u32 = u32::MAX;
/// In place of a part: the hit is stored; or two surfaces lie in one place, and the ray has to be traced by itself.
/// A prism takes the two numbers above these.
const STORED: u32 = u32::MAX - 2;
const TIED: u32 = u32::MAX - 3;

impl<'w> Wave<'w> {
    pub const MOST: usize = STREAM;

    /// That of the object that a ray hit, or [`MISS`].
    #[inline(always)]
    pub fn class(&self, at: usize) -> u8 {
        *self.classes.get(self.found[at].item as usize).unwrap_or(&MISS)
    }

    /// The hit of a ray that has one, unless it is stored.
    #[inline(always)]
    fn simple(&self, at: usize) -> Option<Hit<'w>> {
        let Found { t, item, part } = self.found[at];
        let object = &self.objects[item as usize];
        if let Body::Shape(shape) = &object.body
            && part != STORED
        {
            Some(Hit::new(object, shape, Crossing { t, part }))
        } else {
            None
        }
    }

    #[inline(never)]
    pub fn with_hit<T>(&self, at: usize, take: impl FnOnce(&Hit<'w>) -> T) -> T {
        take(self.simple(at).as_ref().or(self.hits[at].as_ref()).expect("a ray with a class has a hit"))
    }

    /// Whether a ray that hit something has a [`Self::facet`] that says all.
    #[inline(always)]
    pub fn is_plain(&self, at: usize) -> bool {
        self.simple(at).is_some_and(|hit| hit.is_plain())
    }

    /// Hands `take` what [`Hit::facet`] gives for a ray that hit something.
    #[inline(always)]
    pub fn facet<T>(&self, at: usize, take: impl Fn(Surface<'w>) -> T) -> T {
        match self.simple(at) {
            Some(hit) => take(hit.facet(&self.rays[at])),
            None => self.with_hit(at, |hit| take(hit.shown().facet(&self.rays[at]))),
        }
    }

    pub fn clear(&mut self) {
        self.rays.clear();
        self.fars.clear();
    }
}

impl World {
    /// Finds the first hit of each ray.
    pub fn hit_wave<'w>(&'w self, wave: &mut Wave<'w>) {
        wave.found.clear();
        wave.found.extend(wave.fars.iter().map(|far| Found { t: *far, item: NOTHING, part: 0 }));
        wave.hits.resize_with(STREAM, || None);
        wave.sweep::<false>(&self.root);
        for (at, found) in wave.found.iter_mut().enumerate().filter(|(_, found)| found.part == TIED) {
            wave.hits[at] = self.hit(&wave.rays[at], found.t * (1.0 + 4.0 * TIE));
            (found.item, found.part) = (if wave.hits[at].is_some() { found.item } else { NOTHING }, STORED);
        }
    }

    /// Makes `far` negative for each ray that meets anything before it.
    pub fn block_wave<'w>(&'w self, wave: &mut Wave<'w>) {
        wave.sweep::<true>(&self.root);
    }
}

impl<'w> Wave<'w> {
    fn sweep<const ANY: bool>(&mut self, root: &'w Group) {
        (self.objects, self.classes) = (&root.objects, &root.classes);
        let (rays, mut fars, mut sorted) =
            (std::mem::take(&mut self.rays), std::mem::take(&mut self.fars), std::mem::take(&mut self.sorted));
        for item in root.in_tree..root.objects.len() {
            sorted.clear();
            sorted.extend((0..rays.len() as u32).map(|ray| Pair { ray, item: item as u32 }));
            self.test::<ANY>(&sorted, &rays, &mut fars);
        }
        let class = |pair: &Pair| root.classes[pair.item as usize];
        let mut visit = |pairs: &mut [Pair], fars: &mut [f64]| {
            if pairs.iter().fold(true, |all, pair| all & (class(pair) == class(&pairs[0]))) {
                return self.test::<ANY>(pairs, &rays, fars);
            }
            sorted.clear();
            classes::sort_into(pairs, class, &mut sorted);
            sorted.chunk_by(|a, b| class(a) == class(b)).for_each(|run| self.test::<ANY>(run, &rays, fars));
        };
        root.tree.iter().for_each(|tree| tree.stream(&rays, &mut fars, &mut visit));
        (self.rays, self.fars, self.sorted) = (rays, fars, sorted);
    }

    /// For pairs whose objects are of one class.
    #[inline(never)]
    fn test<const ANY: bool>(&mut self, pairs: &[Pair], rays: &[Ray], fars: &mut [f64]) {
        let objects = self.objects;
        let shape_of =
            |pair: &Pair| if let Body::Shape(shape) = &objects[pair.item as usize].body { Some(shape) } else { None };
        macro_rules! quickly {
            ($kind:ident) => {
                self.test_simple::<ANY>(
                    pairs,
                    rays,
                    fars,
                    #[inline(always)]
                    |pair, ray| match shape_of(pair) {
                        Some(Shape::$kind(shape)) => shape.distance(ray, 0.0),
                        _ => f64::NAN,
                    },
                )
            };
        }
        let mesh_of = |pair: &Pair| if let Some(Shape::Mesh(mesh)) = shape_of(pair) { Some(&**mesh) } else { None };
        match pairs.first().and_then(shape_of) {
            Some(Shape::Sphere(_)) => quickly!(Sphere),
            Some(Shape::Quad(quad)) if quad.is_even() => quickly!(Quad),
            Some(Shape::Cuboid(_)) => quickly!(Cuboid),
            Some(Shape::Plane(_)) => quickly!(Plane),
            Some(Shape::Mesh(_)) => {
                for run in pairs
                    .chunk_by(|a, b| a.item == b.item || mesh_of(a).zip(mesh_of(b)).is_some_and(|(a, b)| a.is_twin(b)))
                {
                    match mesh_of(&run[0]).filter(|_| run.len() >= FEW) {
                        Some(mesh) => self.test_mesh::<ANY>(mesh, run, rays, fars),
                        None => self.test_singly::<ANY>(run, rays, fars),
                    }
                }
            }
            _ => self.test_singly::<ANY>(pairs, rays, fars),
        }
    }

    #[inline(always)]
    fn test_simple<const ANY: bool>(
        &mut self,
        pairs: &[Pair],
        rays: &[Ray],
        fars: &mut [f64],
        cross: impl Fn(&Pair, &Ray) -> f64,
    ) {
        let (mut distances, objects) = (std::mem::take(&mut self.distances), self.objects);
        distances.resize(STREAM, 0.0);
        dispatch!(simd::level(), _simd => {
            for (pair, distance) in pairs.iter().zip(&mut distances) {
                let ray = &rays[pair.ray as usize];
                *distance = match &objects[pair.item as usize].to_local {
                    Some(to_local) => cross(pair, &ray.transformed(to_local)),
                    None => cross(pair, ray),
                };
            }
            for (pair, t) in pairs.iter().zip(&distances) {
                self.offer::<ANY>(pair, Crossing { t: unless(*t <= 0.0, *t), part: 0 }, fars);
            }
        });
        self.distances = distances;
    }

    fn test_mesh<const ANY: bool>(&mut self, mesh: &Mesh, pairs: &[Pair], rays: &[Ray], fars: &mut [f64]) {
        self.local.clear();
        self.local.extend(pairs.iter().map(|pair| {
            let ray = &rays[pair.ray as usize];
            self.objects[pair.item as usize].to_local.as_ref().map_or(*ray, |to_local| ray.transformed(to_local))
        }));
        self.distances.clear();
        self.distances.extend(pairs.iter().map(|pair| fars[pair.ray as usize]));
        mesh.cross_wave::<ANY>(&mut self.local, &mut self.distances, &mut self.parts);
        for (index, pair) in pairs.iter().enumerate() {
            let (t, part) = (self.distances[index], self.parts[index]);
            self.offer::<ANY>(pair, Crossing { t: unless(part.is_none(), t), part: part.unwrap_or(0) }, fars);
        }
    }

    fn test_singly<const ANY: bool>(&mut self, pairs: &[Pair], rays: &[Ray], fars: &mut [f64]) {
        for pair in pairs {
            let (at, object, mut hit) = (pair.ray as usize, &self.objects[pair.item as usize], None);
            if ANY {
                if fars[at] > 0.0 && object.blocks(&rays[at], fars[at]) {
                    fars[at] = -1.0;
                }
                continue;
            }
            object.hit(&rays[at], 0.0, fars[at], &mut hit);
            if let Some(found) = &hit {
                self.offer::<false>(pair, Crossing { t: found.distance(), part: STORED }, fars);
                self.hits[at] = hit;
            }
        }
    }

    /// A distance that is no number is no crossing.
    #[inline(always)]
    fn offer<const ANY: bool>(&mut self, pair: &Pair, Crossing { t, part }: Crossing, fars: &mut [f64]) {
        let far = &mut fars[pair.ray as usize];
        if ANY {
            *far = f64::from_bits(far.to_bits() | u64::from(t < *far) << 63);
            return;
        }
        let (found, is_nearer) = (&mut self.found[pair.ray as usize], t < *far);
        let part = pick((t > found.t * (1.0 - TIE)) & (found.item != NOTHING), TIED, part);
        (found.item, found.part) = (pick(is_nearer, pair.item, found.item), pick(is_nearer, part, found.part));
        let nearer = |a: f64, b: f64| if a < b { a } else { b };
        (found.t, *far) = (nearer(t, found.t), nearer(t * (1.0 + TIE), *far));
    }
}
