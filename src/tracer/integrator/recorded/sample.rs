//! The light of an invocation's sample so far, and the sums of its finished ones: what the processor has a
//! [`crate::tracer::integrator::sample_buffer`] for.

use crate::tracer::integrator::RenderSettings;
use crate::tracer::integrator::catching::caught;
use crate::tracer::lanes::{Color, Float, Lanes, Mask, Variable, Vec3, Vector, Wgsl, Word, by_axis, record, when};

pub const OWN: u32 = 0;
/// The slot of the fork that is being followed. It ends before the path that it came from goes on.
pub const FORK: u32 = 1;
/// In the order of [`crate::tracer::integrator::catching::CatcherSlots`].
pub const CATCHER_SLOTS: [u32; 3] = [2, 3, 4];

record! {
    pub struct Slot {
        pub light: Color<L>,
        /// What it adds to the share of the sample that hit something, which starts at 1.
        pub cover: Float<L>,
        pub albedo: Color<L>,
        pub normal: Vector<L>,
        /// It is 0 until a surface has given the guides.
        pub distance: Float<L>,
    }
}

impl Slot<Wgsl> {
    fn empty() -> Self {
        let zero = Color::even(Wgsl.float(0.0));
        Self { light: zero, cover: zero.x, albedo: zero, normal: zero, distance: zero.x }
    }

    /// As [`crate::tracer::film::Guide::albedo_or`].
    fn settled(self) -> Self {
        Self { albedo: self.distance.eq(0.0).select(self.light, self.albedo), ..self }
    }

    fn joined(self, other: Self) -> Self {
        let guiding = self.distance.eq(0.0).select(other, self);
        Self {
            light: self.light + other.light,
            cover: self.cover + other.cover,
            albedo: self.albedo + other.albedo,
            ..guiding
        }
    }
}

pub struct Sample {
    own: Variable<Slot<Wgsl>>,
    /// If paths may fork: the last fork, and all those before it together.
    forks: Option<[Variable<Slot<Wgsl>>; 2]>,
    catcher: Option<[Variable<Slot<Wgsl>>; 3]>,
}

impl Sample {
    pub fn new(may_fork: bool, has_catchers: bool) -> Self {
        let slot = || Variable::new(Slot::empty());
        Self {
            own: slot(),
            forks: may_fork.then(|| [slot(), slot()]),
            catcher: has_catchers.then(|| [slot(), slot(), slot()]),
        }
    }

    pub fn reset(&self) {
        let others = self.forks.iter().flatten().chain(self.catcher.iter().flatten());
        others.chain([&self.own]).for_each(|slot| slot.set(Slot::empty()));
    }

    pub fn update(&self, slot: Word<Wgsl>, mask: Mask<Wgsl>, change: impl Fn(Slot<Wgsl>) -> Slot<Wgsl>) {
        if self.forks.is_none() && self.catcher.is_none() {
            return when!(mask, self.own.update(change));
        }
        let fork = self.forks.iter().map(|[fork, _]| (FORK, fork));
        let others = fork.chain(CATCHER_SLOTS.into_iter().zip(self.catcher.iter().flatten()));
        for (number, own) in others.chain([(OWN, &self.own)]) {
            when!(mask & slot.eq(number), own.update(&change));
        }
    }

    /// A fork of a path that has its surface already looks for no other.
    pub fn begin_fork(&self) {
        if let Some([fork, earlier]) = &self.forks {
            earlier.update(|earlier| earlier.joined(fork.get().settled()));
            let Slot { normal, distance, .. } = self.own.get();
            fork.set(Slot { normal, distance, ..Slot::empty() });
        }
    }

    fn whole(&self) -> Slot<Wgsl> {
        let mut own = self.own.get();
        if let Some([arrived, unshadowed, behind]) =
            self.catcher.as_ref().map(|slots| slots.each_ref().map(Variable::get))
        {
            let (light, cover) = caught([arrived.light, unshadowed.light], (behind.light, behind.cover));
            own = Slot { light: own.light + light, cover: own.cover + cover, ..own };
        }
        let own = own.settled();
        self.forks.as_ref().map_or(own, |[fork, earlier]| own.joined(earlier.get()).joined(fork.get().settled()))
    }
}

/// An invocation's outputs.
pub struct Totals(Vec<Variable<(Vector<Wgsl>, Float<Wgsl>)>>);

impl Totals {
    pub fn load(count: u32) -> Self {
        Self((0..count).map(|place| Variable::new(Wgsl.output(place, count))).collect())
    }

    pub fn store(&self) {
        (0..).zip(&self.0).for_each(|(place, total)| Wgsl.set_output(place, self.0.len() as u32, total.get()));
    }

    /// Takes out what is not finite, and dims a sample that is brighter than the clamp.
    pub fn add(&self, sample: &Sample, settings: RenderSettings) {
        let Slot { light, cover, mut albedo, normal, distance } = sample.whole();
        let mut light: Color<Wgsl> = by_axis!(channel = light => channel.has_finite_bits().select(channel, 0.0));
        if let Some(most) = settings.clamp.filter(|_| !settings.method.is_data()) {
            let most = Wgsl.given(most);
            light = light * (most / light.max_element().max(most));
            albedo = by_axis!(channel = albedo => channel.min(most.max(1.0)));
        }
        let brightness = light.element_sum() * (1.0 / 3.0);
        let albedo: Vec3<Wgsl, f32> = distance.eq(0.0).select(light, albedo);
        let own = [(light, cover + 1.0), (albedo, brightness.square()), (normal, distance)];
        for (total, (vector, number)) in self.0.iter().zip(own) {
            total.update(|(vectors, numbers)| (vectors + vector, numbers + number));
        }
    }
}
