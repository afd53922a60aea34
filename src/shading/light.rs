use crate::math::Rgb;
use glam::{DAffine3, DVec3};

#[derive(Clone)]
pub enum Light {
    Point { position: DVec3, color: Rgb, falloff: bool },
    Sun { direction: DVec3, color: Rgb },
}

/// How a light reaches a point, if nothing is in the way.
pub struct Reach {
    /// Towards the light.
    pub direction: DVec3,
    pub distance: f64,
    /// What a white matte surface that faces the light shows.
    pub value: Rgb,
}

impl Light {
    #[inline]
    pub fn reach(&self, point: DVec3) -> Reach {
        match *self {
            Self::Point { position, color, falloff } => {
                let distance = position.distance(point);
                let value = if falloff { color / (distance * distance) as f32 } else { color };
                Reach { direction: (position - point) * distance.recip(), distance, value }
            }
            Self::Sun { direction, color } => Reach { direction: -direction, distance: f64::INFINITY, value: color },
        }
    }

    pub fn transformed(&self, transform: &DAffine3) -> Self {
        let mut light = self.clone();
        match &mut light {
            Self::Point { position, .. } => *position = transform.transform_point3(*position),
            Self::Sun { direction, .. } => *direction = transform.transform_vector3(*direction).normalize(),
        }
        light
    }
}
