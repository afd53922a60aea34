use glam::{DAffine3, DVec3};

/// A box along the axes. Any of its sides may lie at infinity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };
    pub const ENDLESS: Self = Self { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY };

    #[inline]
    pub fn around(center: DVec3, half_size: DVec3) -> Self {
        Self { min: center - half_size, max: center + half_size }
    }

    #[inline]
    pub fn of_points(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, p| all.union(Self { min: p, max: p }))
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// False for an endless box and for an empty one.
    #[inline]
    pub fn is_finite(&self) -> bool {
        self.min.is_finite() && self.max.is_finite() && !self.is_empty()
    }

    #[inline]
    pub fn center(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    #[inline]
    pub fn size(&self) -> DVec3 {
        self.max - self.min
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    #[inline]
    pub fn holds(&self, point: DVec3) -> bool {
        (self.min.cmple(point) & point.cmple(self.max)).all()
    }

    /// The low and the high part, cut at a share of the way along an axis.
    pub fn split(self, axis: usize, share: f64) -> [Self; 2] {
        let (mut low, mut high) = (self, self);
        low.max[axis] = self.min[axis] + self.size()[axis] * share;
        high.min[axis] = low.max[axis];
        [low, high]
    }

    /// The box round a transformed shape. `reach` is the most that the shape's points give in a dot product.
    pub fn of_reach(transform: &DAffine3, reach: impl Fn(DVec3) -> f64) -> Self {
        let side = |sign: f64| {
            DVec3::from([0, 1, 2].map(|axis| sign * reach(transform.matrix3.row(axis) * sign))) + transform.translation
        };
        Self { min: side(-1.0), max: side(1.0) }
    }

    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|i| DVec3::select(glam::BVec3::new(i & 1 > 0, i & 2 > 0, i & 4 > 0), self.max, self.min))
    }

    /// A box round the transformed box.
    pub fn transformed(&self, transform: &DAffine3) -> Self {
        if self.is_empty() {
            Self::EMPTY
        } else if self.is_finite() {
            Self::around(transform.transform_point3(self.center()), transform.matrix3.abs() * (self.size() / 2.0))
        } else {
            Self::ENDLESS
        }
    }
}
