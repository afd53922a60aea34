use super::wide::{Affines, Column, Doubles, LANES, Mask, Packing, Points, Rows, Triple, WAVE};
use fearless_simd::Simd;
use glam::{DAffine3, DVec3};

/// A half line. In world space its direction has length 1; in a shape's own space it need not.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
}

impl Ray {
    #[inline]
    pub fn new(origin: DVec3, direction: DVec3) -> Self {
        Self { origin, direction }
    }

    #[inline]
    pub fn at(&self, t: f64) -> DVec3 {
        self.origin + self.direction * t
    }

    /// The same ray in another space. A given `t` names the same point in both.
    #[inline]
    pub fn transformed(&self, transform: &DAffine3) -> Self {
        Self::new(transform.transform_point3(self.origin), transform.transform_vector3(self.direction))
    }
}

/// Eight rays.
#[derive(Clone, Copy)]
pub struct Rays<S: Simd> {
    pub origin: Points<S>,
    pub direction: Points<S>,
}

impl<S: Simd> Rays<S> {
    #[inline(always)]
    pub fn at(&self, t: Doubles<S>) -> Points<S> {
        self.origin + self.direction * t
    }

    #[inline(always)]
    pub fn transformed(&self, transforms: &Affines<S>) -> Self {
        Self { origin: transforms.points(self.origin), direction: transforms.vectors(self.direction) }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Ray {
        Ray::new(self.origin.lane(lane), self.direction.lane(lane))
    }
}

/// The rays of a wave: up to [`super::wide::WAVE`].
#[derive(Default)]
pub struct RayList {
    origins: Triple<Column<f64>>,
    directions: Triple<Column<f64>>,
    pub count: usize,
}

impl RayList {
    #[inline(always)]
    pub fn get(&self, row: usize) -> Ray {
        Ray::new(self.origins.at(row), self.directions.at(row))
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, row: usize) -> Rays<S> {
        Rays { origin: self.origins.load(simd, row), direction: self.directions.load(simd, row) }
    }

    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, rows: &Rows) -> Rays<S> {
        Rays { origin: self.origins.pick(simd, rows), direction: self.directions.pick(simd, rows) }
    }

    /// Adds the first `count` of eight rays.
    #[inline(always)]
    pub fn extend<S: Simd>(&mut self, rays: &Rays<S>, count: usize) {
        self.origins.store(self.count, rays.origin);
        self.directions.store(self.count, rays.direction);
        self.count += count;
    }

    /// Adds the rays that are on, and gives the way to add what goes with them to other columns.
    #[inline(always)]
    pub fn pack<S: Simd>(&mut self, rays: &Rays<S>, mask: Mask<S>) -> Packing<S> {
        let packing = Packing::new(mask, &mut self.count);
        packing.put_points(rays.origin, &mut self.origins);
        packing.put_points(rays.direction, &mut self.directions);
        packing
    }

    /// Whether eight more rays might not fit.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.count + LANES > WAVE
    }
}

#[cfg(test)]
impl FromIterator<Ray> for RayList {
    fn from_iter<T: IntoIterator<Item = Ray>>(rays: T) -> Self {
        let mut list = Self::default();
        for Ray { origin, direction } in rays {
            for (columns, value) in [(&mut list.origins, origin), (&mut list.directions, direction)] {
                [columns.x[list.count], columns.y[list.count], columns.z[list.count]] = value.into();
            }
            list.count += 1;
        }
        list
    }
}
