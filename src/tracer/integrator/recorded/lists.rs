//! An invocation's queues. The first entry of each is in variables, so that a plain path never touches memory.

use super::Pass;
use super::media::Pool;
use super::sample::{CATCHER_SLOTS, FORK, OWN, Sample, Slot};
use crate::tracer::integrator::Method;
use crate::tracer::integrator::catching::{CatcherSlots, ROUNDS};
use crate::tracer::integrator::medium::Medium;
use crate::tracer::integrator::path::Path;
use crate::tracer::integrator::shadow::Shadow;
use crate::tracer::integrator::shafts;
use crate::tracer::integrator::stages::Queues;
use crate::tracer::lanes::{
    Color, Double, Fault, Float, Lanes, Mask, Obstacle, Ray, Record, Shelf, Variable, Vector, Wgsl, Word, record, when,
};
use crate::tracer::lights::LightTree;
use crate::tracer::shapes::Search;
use crate::tracer::world::{Parts, Sweeper};

/// How much room an invocation has. Few scenes need much, so it starts small, and grows when a dispatch runs out.
#[derive(Clone, Copy)]
pub struct Capacities {
    /// In pairs of words. It alone is a part of the shader's text.
    pub(super) stack: u32,
    paths: u32,
    media: u32,
}

impl Capacities {
    const MOST_STACK: u32 = 1024;

    pub fn of(pass: &Pass) -> Self {
        let has_instances = pass.shot.world.parts.assemblies.len() > 1;
        Self { stack: if has_instances { 128 } else { 32 }, paths: 8, media: 8 }
    }

    pub fn at_least(self, least: Self) -> Self {
        Self { stack: self.stack.max(least.stack), ..self }
    }

    /// With more of whatever a dispatch with these faults has run out of. There is none if that was only fuel.
    pub fn grown(self, faults: u32) -> Option<Result<Self, Obstacle>> {
        let grow =
            |fault: Fault, capacity: u32| if faults & fault.bit() == 0 { capacity } else { capacity.saturating_mul(4) };
        let stack = grow(Fault::Stack, self.stack);
        let grown = Self {
            stack: stack.min(Self::MOST_STACK),
            paths: grow(Fault::Paths, self.paths),
            media: grow(Fault::Media, self.media),
        };
        let is_too_deep = stack > self.stack && self.stack == Self::MOST_STACK;
        (faults != Fault::Fuel.bit()).then_some(if is_too_deep { Err(Obstacle::Nesting) } else { Ok(grown) })
    }
}

/// The entry that is pushed first is taken first, and then the others from the last on. A branch is pushed before the path
/// that it comes from, and so is over before that goes on.
pub struct List<R> {
    first: Variable<R>,
    has_first: Variable<Mask<Wgsl>>,
    rest: Shelf<R>,
    shelved: Variable<Word<Wgsl>>,
    /// Whether any line so far puts an entry on the shelf.
    uses_shelf: bool,
}

impl<R: Record<Wgsl>> List<R> {
    fn new(capacity: u32, fault: Fault) -> Self {
        Self {
            first: Variable::zero(),
            has_first: Variable::zero(),
            rest: Shelf::new(capacity, fault),
            shelved: Variable::zero(),
            uses_shelf: false,
        }
    }

    /// `may_have_first` is false where it is known not to.
    fn push(&mut self, entry: R, may_have_first: bool) {
        self.uses_shelf |= may_have_first;
        let is_taken = self.has_first.get() & Wgsl.mask(may_have_first);
        when!(is_taken, {
            self.rest.set(self.shelved.get(), entry);
            self.shelved.update(|count| count + 1);
        });
        when!(!is_taken, self.first.set(entry));
        self.has_first.set(Wgsl.mask(true));
    }

    /// Makes the next entry the first, if there is no first. Gives whether there is one then.
    pub fn bring_up(&self) -> Mask<Wgsl> {
        when!(Wgsl.mask(self.uses_shelf) & !self.has_first.get() & self.shelved.get().ne(0), {
            self.shelved.update(|count| count - 1);
            self.first.set(self.rest.get(self.shelved.get()));
            self.has_first.set(Wgsl.mask(true));
        });
        self.has_first.get()
    }

    /// There must be a first.
    pub fn take(&self) -> R {
        self.has_first.set(Wgsl.mask(false));
        self.first.get()
    }
}

record! {
    pub struct Cast {
        pub ray: Ray<L>,
        pub far: Double<L>,
        pub filter: Word<L>,
        pub shadow: Shadow<L>,
    }

    struct Waiting {
        ray: Ray<L>,
        path: Path<L>,
        /// The highest medium of the paths that wait beneath it.
        beneath: Word<L>,
    }
}

pub struct Lists {
    pub sample: Sample,
    paths: List<Waiting<Wgsl>>,
    /// Whether a line before this one in the turn may have pushed a path.
    may_have_path: bool,
    /// The highest medium of the paths on the shelf. Those above it and above the current path's are forgotten.
    highest: Variable<Word<Wgsl>>,
    pub shadows: List<Cast<Wgsl>>,
    /// If there can be any: one for each shadow ray.
    pub probes: Option<List<Path<Wgsl>>>,
    pub most_shadows: u32,
    pub media: Pool,
}

impl Lists {
    pub fn new(pass: &Pass, capacities: Capacities, first_media: &[Medium]) -> Self {
        let world = pass.shot.world;
        let is_path = pass.shot.settings.method == Method::Path;
        let draws = |tree: &LightTree| {
            let always: u32 = tree.always.iter().map(|[_, tries]| tries.get()).sum();
            always + if tree.has_choice() { LightTree::MOST_PICKS } else { 0 }
        };
        let most_shadows = if is_path { draws(&world.lamps.lights.tree) } else { world.lamps.lights.all.len() as u32 }
            + draws(&world.lamps.emitters.tree)
            + u32::from(pass.setup.sky_map.is_some())
            + u32::from(pass.foresight.photons.is_some());
        // In a medium, a turn has a collision, the halos and the shafts beside its surface.
        let suns = world.lamps.lights.all.iter().filter(|light| light.is_sun.get()).count() as u32;
        let has_media = world.has_air() || world.parts.has_turbid;
        let of_media = if has_media { 2 * most_shadows + 2 + shafts::POINTS * suns } else { 0 };
        let most_shadows = if is_path && world.parts.has_catchers { ROUNDS * (most_shadows + 1) } else { most_shadows };
        let most_shadows = most_shadows * if is_path { 1 } else { world.parts.materials.most_layers } + of_media;
        let has_probes = world.parts.has_glass && pass.foresight.caustics.is_some();
        Self {
            sample: Sample::new(is_path && world.parts.has_glass, world.parts.has_catchers),
            paths: List::new(capacities.paths, Fault::Paths),
            may_have_path: false,
            highest: Variable::zero(),
            shadows: List::new(most_shadows, Fault::Fuel),
            probes: has_probes.then(|| List::new(most_shadows, Fault::Fuel)),
            most_shadows,
            media: Pool::new(capacities.media, first_media, &world.parts),
        }
    }

    pub fn begin_sample(&mut self) {
        self.sample.reset();
        self.media.forget_above(Wgsl.word(0));
        self.expect_paths(true);
    }

    pub fn take_path(&self) -> (Ray<Wgsl>, Path<Wgsl>) {
        let Waiting { ray, path, .. } = self.paths.take();
        self.media.forget_above(path.medium.sorted(self.highest.get())[1]);
        (ray, path)
    }

    /// Gives whether the sample has another.
    pub fn bring_up_path(&self) -> Mask<Wgsl> {
        let had_first = self.paths.has_first.get();
        let has_first = self.paths.bring_up();
        when!(has_first & !had_first, self.highest.set(self.paths.first.get().beneath));
        has_first
    }
}

impl Sweeper<Wgsl> for Lists {
    fn sweep(&mut self, parts: &Parts, solid: Word<Wgsl>, search: &Search<Wgsl>) -> (Double<Wgsl>, Mask<Wgsl>) {
        let (hit, is_inside) = parts.cross_solid(solid, search);
        (hit.t, is_inside)
    }
}

impl Queues<Wgsl> for Lists {
    fn add_covering(&mut self, slot: Word<Wgsl>, light: Color<Wgsl>, cover: Float<Wgsl>, mask: Mask<Wgsl>) {
        self.sample.update(slot, mask, |own| Slot { light: own.light + light, cover: own.cover + cover, ..own });
    }

    fn note_glint(&mut self, slot: Word<Wgsl>, light: Color<Wgsl>, mask: Mask<Wgsl>) {
        self.sample.update(slot, mask, |own| Slot { albedo: own.albedo + light, ..own });
    }

    fn note_guide(
        &mut self,
        slot: Word<Wgsl>,
        (albedo, normal, distance): (Color<Wgsl>, Vector<Wgsl>, Float<Wgsl>),
        mask: Mask<Wgsl>,
    ) {
        self.sample.update(slot, mask, |own| {
            own.distance.eq(0.0).select(Slot { albedo: own.albedo + albedo, normal, distance, ..own }, own)
        });
    }

    /// A sample with too many rays runs out of fuel first.
    fn spend(&mut self, _: Word<Wgsl>, mask: Mask<Wgsl>) -> Mask<Wgsl> {
        mask
    }

    fn is_request(&self, slot: Word<Wgsl>) -> Mask<Wgsl> {
        slot.eq(OWN)
    }

    fn catcher_slots(&self, _: Word<Wgsl>) -> CatcherSlots<Word<Wgsl>> {
        let [arrived, unshadowed, behind] = CATCHER_SLOTS.map(|slot| Wgsl.word(slot));
        CatcherSlots { arrived, unshadowed, behind }
    }

    fn fork(&mut self, _: Word<Wgsl>, mask: Mask<Wgsl>) -> Word<Wgsl> {
        when!(mask, self.sample.begin_fork());
        Wgsl.word(FORK)
    }

    fn push(&mut self, ray: &Ray<Wgsl>, path: &Path<Wgsl>, mask: Mask<Wgsl>) {
        when!(mask, {
            let beneath = self.highest.get();
            when!(self.paths.has_first.get(), self.highest.set(path.medium.sorted(beneath)[1]));
            let may_have_first = std::mem::replace(&mut self.may_have_path, true);
            self.paths.push(Waiting { ray: *ray, path: *path, beneath }, may_have_first);
        });
    }

    fn cast_shadows(
        &mut self,
        ray: Ray<Wgsl>,
        far: Double<Wgsl>,
        filter: Word<Wgsl>,
        (shadow, probe): (Shadow<Wgsl>, Option<&Path<Wgsl>>),
        mask: Mask<Wgsl>,
    ) {
        when!(mask, {
            self.shadows.push(Cast { ray, far, filter, shadow }, self.most_shadows > 1);
            if let Some(probes) = &mut self.probes {
                probes.push(probe.copied().unwrap_or_else(|| probes.first.get()), self.most_shadows > 1);
            }
        });
    }

    fn expect_paths(&mut self, are_first: bool) {
        self.may_have_path = !are_first;
    }

    fn medium(&self, medium: Word<Wgsl>, _: Mask<Wgsl>) -> Medium<Wgsl> {
        self.media.get(medium)
    }

    fn absorbs(&self) -> bool {
        self.media.absorbs
    }

    fn cross(
        &mut self,
        from: Word<Wgsl>,
        glass: Medium<Wgsl>,
        is_entering: Mask<Wgsl>,
        mask: Mask<Wgsl>,
    ) -> Word<Wgsl> {
        let mut beyond = from;
        when!(mask, &mut beyond, |beyond| *beyond = self.media.cross(from, glass, is_entering));
        beyond
    }
}
