//! The light of an invocation's sample so far, and the sums of its finished ones: what the processor has a
//! [`crate::tracer::integrator::sample_buffer`] for.

use crate::tracer::integrator::RenderSettings;
use crate::tracer::lanes::{Color, Float, Lanes, Mask, Variable, Vec3, Vector, Wgsl, Word, by_axis, record, when};

/// The slot of the fork that is being followed. It ends before the path that it came from goes on.
pub const FORK: u32 = 1;

record! {
    pub struct Slot {
        pub light: Color<L>,
        pub albedo: Color<L>,
        pub normal: Vector<L>,
        /// It is 0 until a surface has given the guides.
        pub distance: Float<L>,
    }
}

impl Slot<Wgsl> {
    fn empty() -> Self {
        let zero = Color::even(Wgsl.float(0.0));
        Self { light: zero, albedo: zero, normal: zero, distance: zero.x }
    }

    /// As [`crate::tracer::film::Guide::albedo_or`].
    fn settled(self) -> Self {
        Self { albedo: self.distance.eq(0.0).select(self.light, self.albedo), ..self }
    }

    fn joined(self, other: Self) -> Self {
        let guiding = self.distance.eq(0.0).select(other, self);
        Self { light: self.light + other.light, albedo: self.albedo + other.albedo, ..guiding }
    }
}

pub struct Sample {
    own: Variable<Slot<Wgsl>>,
    /// If paths may fork: the last fork, and all those before it together.
    forks: Option<[Variable<Slot<Wgsl>>; 2]>,
    pub cover: Variable<Float<Wgsl>>,
}

impl Sample {
    pub fn new(may_fork: bool) -> Self {
        let slot = || Variable::new(Slot::empty());
        Self { own: slot(), forks: may_fork.then(|| [slot(), slot()]), cover: Variable::new(Wgsl.float(1.0)) }
    }

    pub fn reset(&self) {
        self.forks.iter().flatten().chain([&self.own]).for_each(|slot| slot.set(Slot::empty()));
        self.cover.set(Wgsl.float(1.0));
    }

    pub fn update(&self, slot: Word<Wgsl>, mask: Mask<Wgsl>, change: impl Fn(Slot<Wgsl>) -> Slot<Wgsl>) {
        let Some([fork, _]) = &self.forks else { return when!(mask, self.own.update(change)) };
        when!(mask & slot.ne(FORK), self.own.update(&change));
        when!(mask & slot.eq(FORK), fork.update(&change));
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
        let own = self.own.get().settled();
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
        let Slot { light, mut albedo, normal, distance } = sample.whole();
        let mut light: Color<Wgsl> = by_axis!(channel = light => channel.has_finite_bits().select(channel, 0.0));
        if let Some(most) = settings.clamp.filter(|_| !settings.method.is_data()) {
            let most = Wgsl.given(most);
            light = light * (most / light.max_element().max(most));
            albedo = by_axis!(channel = albedo => channel.min(most.max(1.0)));
        }
        let brightness = light.element_sum() * (1.0 / 3.0);
        let albedo: Vec3<Wgsl, f32> = distance.eq(0.0).select(light, albedo);
        let own = [(light, sample.cover.get()), (albedo, brightness.square()), (normal, distance)];
        for (total, (vector, number)) in self.0.iter().zip(own) {
            total.update(|(vectors, numbers)| (vectors + vector, numbers + number));
        }
    }
}
