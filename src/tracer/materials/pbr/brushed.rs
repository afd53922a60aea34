//! GGX facets that are rougher along a grain than across it.

use crate::tracer::lanes::{Float, Lanes, Mask, Vec3, Vector, branch, record};
use crate::tracer::materials::ggx::{Ggx, Reflection, SMOOTH};
use crate::tracer::materials::{Draws, Frame, albedo};
use crate::tracer::sampling::on_sphere;
use std::f32::consts::PI;

record! {
    pub(super) struct Brushed {
        along: Ggx<L>,
        across: Ggx<L>,
        /// It may be anything where the two are alike.
        grain: Vector<L>,
    }
}

/// The facets at a point, in the space whose axes are the grain, the way across it and the normal.
pub(super) struct Oriented<L: Lanes> {
    facets: Brushed<L>,
    axes: [Vector<L>; 3],
    view: Vector<L>,
}

impl<L: Lanes> Brushed<L> {
    #[inline(always)]
    pub fn new(roughness: Float<L>, anisotropy: Float<L>, grain: Vector<L>) -> Self {
        let alpha = roughness.square();
        let along = alpha + (1.0 - alpha) * anisotropy.square();
        Self { along: Ggx { alpha: along }, across: Ggx { alpha: alpha.max(SMOOTH).min(along) }, grain }
    }

    #[inline(always)]
    pub fn is_smooth(&self) -> Mask<L> {
        self.along.is_smooth()
    }

    #[inline(always)]
    pub fn is_polished(&self) -> Mask<L> {
        self.along.is_polished()
    }

    /// Those that a surface with no grain has in their place.
    #[inline(always)]
    pub fn plain(&self) -> Ggx<L> {
        self.across
    }

    #[inline(always)]
    pub fn at(&self, at: &Frame<L>) -> Oriented<L> {
        let any = at.normal.tangents()[0];
        let grain = branch!(self.along.alpha.gt(self.across.alpha), any, {
            (self.grain - at.normal * self.grain.dot(at.normal)).normalize_or(any)
        });
        let across = at.normal.cross(grain);
        let view = Vec3::new(at.view.dot(grain), at.view.dot(across), at.cosine());
        Oriented { facets: *self, axes: [grain, across, at.normal], view }
    }
}

impl<L: Lanes> Oriented<L> {
    #[inline(always)]
    fn stretched(&self, v: Vector<L>) -> Vector<L> {
        Vec3::new(v.x * self.facets.along.alpha, v.y * self.facets.across.alpha, v.z)
    }

    /// As [`Ggx::unmasked`].
    #[inline(always)]
    fn unmasked(&self, direction: Vector<L>) -> Float<L> {
        2.0 * direction.z / (direction.z + self.stretched(direction).length())
    }

    /// As [`albedo::of_mirrors`], and the roughness of the facets with no grain that are most like these.
    #[inline(always)]
    pub fn albedo(&self) -> (Float<L>, Float<L>) {
        let Brushed { along, across, .. } = self.facets;
        let plain = (albedo::of_mirrors(self.view.z, along.roughness()), along.roughness());
        branch!(along.alpha.gt(across.alpha), plain, {
            let roughness = ((along.alpha.square() + across.alpha.square()) * 0.5).sqrt().sqrt();
            let heading = self.view.x.square() / (self.view.x.square() + self.view.y.square()).max(1e-12);
            (albedo::of_brushed(self.view.z, [along.roughness(), across.roughness()], heading), roughness)
        })
    }

    /// As [`Ggx::reflection`].
    #[inline(always)]
    pub fn reflection(&self, direction: Vector<L>) -> Reflection<L> {
        let [x, y, z] = self.axes;
        let Brushed { along, across, .. } = self.facets;
        let light = Vec3::new(direction.dot(x), direction.dot(y), direction.dot(z));
        let facet = (self.view + light).normalize();
        let spread = Vec3::new(facet.x / along.alpha, facet.y / across.alpha, facet.z).length_squared();
        let pdf = self.unmasked(self.view) / (4.0 * PI * along.alpha * across.alpha * spread.square() * self.view.z);
        let is_mirrored = light.z.gt(0.0) & !self.facets.is_smooth();
        Reflection {
            cosine: is_mirrored.select(facet.dot(self.view), 1.0),
            pdf: is_mirrored.select(pdf, 0.0),
            value: is_mirrored.select(PI * pdf * self.unmasked(light), 0.0),
        }
    }

    /// As [`Ggx::sample`].
    #[inline(always)]
    pub fn sample(&self, u: &Draws<L>) -> Vector<L> {
        let [x, y, z] = self.axes;
        branch!(!self.facets.is_smooth(), z, {
            let view = self.stretched(self.view).normalize();
            let height = 1.0 - u[0] * (1.0 + view.z);
            let facet = self.stretched(on_sphere(height, (1.0 - height.square()).safe_sqrt(), u[1]) + view).normalize();
            x * facet.x + y * facet.y + z * facet.z
        })
    }
}
