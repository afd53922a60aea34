//! The glow of cloth at a slant: Estevez and Kulla's "Charlie" fibres, with Ashikhmin's visibility.

use crate::tracer::lanes::{Color, Float, Lanes, Mask, One, Vector, branch, record, series::power};
use crate::tracer::materials::Frame;
use crate::tracer::materials::albedo::Slice;
use glam::Vec3A;
use std::f32::consts::PI;
use std::sync::LazyLock;

/// Smoother fibres glow only at the very rim, where no sample would find it.
const SMOOTHEST: f32 = 0.2;

static ALBEDOS: LazyLock<Slice> = LazyLock::new(|| Slice::of(integrate));

record! {
    pub(super) struct Sheen {
        pub color: Color<L>,
        pub roughness: Float<L>,
    }
}

impl<L: Lanes> Sheen<L> {
    #[inline(always)]
    pub fn exists(&self) -> Mask<L> {
        self.color.is_any()
    }

    /// What white fibres would give back of even light. It passes 1 at a slant, and they are then scaled down to that.
    #[inline(always)]
    pub fn raw_albedo(&self, at: &Frame<L>) -> Float<L> {
        branch!(self.exists(), self.roughness.constant(0.0), ALBEDOS.at(at.cosine(), self.roughness))
    }

    #[inline(always)]
    pub fn value(&self, at: &Frame<L>, raw_albedo: Float<L>, direction: Vector<L>) -> Color<L> {
        branch!(self.exists(), self.color, self.color * (white(at, self.roughness, direction) / raw_albedo.max(1.0)))
    }
}

#[inline(always)]
fn white<L: Lanes>(at: &Frame<L>, roughness: Float<L>, direction: Vector<L>) -> Float<L> {
    let sharpness = roughness.max(SMOOTHEST).square().recip();
    let sine_squared = (1.0 - (at.view + direction).normalize().dot(at.normal).square()).max(0.0);
    let (view, light) = (at.cosine(), at.normal.dot(direction).max(0.0));
    (2.0 + sharpness) * power(sine_squared, sharpness * 0.5) * light / (8.0 * (light + view - light * view))
}

/// Over half of the sky, since the other half is its mirror image. The rows crowd towards the horizon, as the light does.
fn integrate(cosine: f32, roughness: f32) -> f32 {
    const STEPS: u16 = 24;
    let at = Frame::plain(Vec3A::new((1.0 - cosine * cosine).sqrt(), 0.0, cosine).into());
    let steps = || (0..STEPS).map(|step| (f32::from(step) + 0.5) / f32::from(STEPS));
    let mut sum = 0.0;
    for (y, x) in steps().map(|round| (round * PI).sin_cos()) {
        for root in steps() {
            let level = (1.0 - root.powi(4)).sqrt();
            sum +=
                white::<One>(&at, roughness.into(), Vec3A::new(x * level, y * level, root * root).into()).get() * root;
        }
    }
    sum * 4.0 / f32::from(STEPS).powi(2)
}
