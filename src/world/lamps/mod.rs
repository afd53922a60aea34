//! Everything that gives light, and how to pick among it.

mod emitter;
mod spherical;
mod tree;

pub use emitter::Emitter;
pub use tree::{Choice, Site, Sites};

use super::{Body, Group, Object};
use crate::bvh::{Bvh, REACH};
use crate::math::{Bounds, Ray, magnitude};
use crate::shading::{Finish, Light, Material};
use glam::DVec3;
use rustc_hash::FxHashMap;
use tree::Source;

/// Emissive shapes past this many are found by bounces alone.
pub const MOST_EMITTERS: usize = 2_000_000;

pub struct Lamps {
    pub lights: Vec<Light>,
    pub among_lights: Choice,
    /// Those of `lights` that have a size: a tree over some, and the rest.
    bulbs: (Bvh, Vec<usize>),
    pub discs: Vec<usize>,
    /// By their `order`.
    pub emitters: Vec<Emitter>,
    pub among_emitters: Choice,
    pub has_glass: bool,
}

impl Lamps {
    pub(super) fn new(root: &Group, lights: Vec<Light>) -> Self {
        let mut search = Search::default();
        search.collect(root, None);
        search.emitters.sort_by_key(|emitter| emitter.order);
        let among_emitters = Choice::new(search.emitters.iter().map(Emitter::source).collect());
        let bulbs = (Bvh::build(0, |_| Bounds::EMPTY), Vec::new());
        let mut lamps = Self {
            lights: Vec::new(),
            among_lights: Choice::new(Vec::new()),
            bulbs,
            discs: Vec::new(),
            emitters: search.emitters,
            among_emitters,
            has_glass: search.has_glass,
        };
        lamps.set_lights(lights);
        lamps
    }

    pub fn set_lights(&mut self, lights: Vec<Light>) {
        let source = |light: &Light| match *light {
            Light::Point { position, color, falloff, radius, .. } if magnitude(position) + radius < REACH => {
                Some(Source {
                    center: position,
                    radius,
                    power: color.element_sum().into(),
                    falls_off: falloff,
                    is_vague: false,
                })
            }
            _ => None,
        };
        let sources: Vec<_> = lights.iter().map(source).collect();
        let (bulbs, discs): (Vec<_>, _) =
            (0..lights.len()).filter(|index| lights[*index].has_size()).partition(|index| sources[*index].is_some());
        let around = |bulb: usize| {
            sources[bulbs[bulb]]
                .map_or(Bounds::EMPTY, |source| Bounds::around(source.center, DVec3::splat(source.radius)))
        };
        (self.bulbs, self.discs) = ((Bvh::build(bulbs.len(), around), bulbs), discs);
        (self.among_lights, self.lights) = (Choice::new(sources), lights);
    }

    #[inline]
    pub fn has_sized_lights(&self) -> bool {
        !self.bulbs.1.is_empty() || !self.discs.is_empty()
    }

    /// Calls `visit` for the lights with a size that the ray may pass through.
    pub fn along(&self, ray: &Ray, far: f64, mut visit: impl FnMut(usize)) {
        self.discs.iter().copied().for_each(&mut visit);
        self.bulbs.0.any(ray, 0.0, far, |bulb| {
            visit(self.bulbs.1[bulb]);
            false
        });
    }

    #[inline]
    pub fn emitter_of(&self, order: u32) -> Option<usize> {
        self.emitters.binary_search_by_key(&order, |emitter| emitter.order).ok()
    }
}

#[derive(Default)]
struct Search {
    emitters: Vec<Emitter>,
    has_glass: bool,
    /// By a group's address: the brightest material that is named in it.
    brightest: FxHashMap<*const Group, f32>,
}

impl Search {
    #[inline]
    fn brightness(&mut self, material: &Material) -> f32 {
        let finish = if let Material::Matte(_) = material { return 0.0 } else { material.finish() };
        self.has_glass |= matches!(finish, Finish::Glass(_));
        if let Finish::Emissive(color, _) = finish { color.element_sum() } else { 0.0 }
    }

    #[inline]
    fn brightest_in(&mut self, object: &Object) -> f32 {
        let own = object.material.as_ref().map_or(0.0, |material| self.brightness(material));
        let group: &Group = match &object.body {
            Body::Shape(_) => return own,
            Body::Group(group) => group,
            Body::Solid(solid) => &solid.skin,
        };
        if !self.brightest.contains_key(&std::ptr::from_ref(group)) {
            let inner = group.objects().iter().map(|object| self.brightest_in(object)).fold(0.0, f32::max);
            self.brightest.insert(group, inner);
        }
        own.max(self.brightest[&std::ptr::from_ref(group)])
    }

    fn collect(&mut self, group: &Group, outer: Option<&Object>) {
        let inherited =
            outer.and_then(|outer| outer.material.as_ref()).map_or(0.0, |material| self.brightness(material));
        for object in group.objects() {
            let brightness = self.brightest_in(object).max(if object.material.is_none() { inherited } else { 0.0 });
            if brightness > 0.0 && self.emitters.len() < MOST_EMITTERS {
                let placed = outer.map_or_else(|| object.clone(), |outer| object.clone().within(outer));
                match &object.body {
                    Body::Group(inner) => self.collect(inner, Some(&placed)),
                    _ => self.emitters.push(Emitter::new(placed, brightness)),
                }
            }
        }
    }
}
