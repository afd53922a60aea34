use crate::math::wide::{Doubles, Floats, LANES, Points, widen};
use crate::math::{Bounds, Rays, magnitude, sampling};
use fearless_simd::prelude::*;
use glam::{DAffine3, DVec2, DVec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    Perspective,
    Orthographic,
    Panorama,
}

/// A camera as a scene describes it. What is `None` is worked out from the scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraSettings {
    pub position: Option<DVec3>,
    pub look_at: Option<DVec3>,
    pub up: Option<DVec3>,
    /// From top to bottom, in radians.
    pub fov: f64,
    pub shift: DVec2,
    pub far: f64,
    pub projection: Projection,
    /// Of an orthographic view.
    pub height: Option<f64>,
    /// The radius of the lens.
    pub aperture: f64,
    pub focus: Option<f64>,
    pub transform: DAffine3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub position: DVec3,
    pub look_at: DVec3,
    pub right: DVec3,
    pub up: DVec3,
    pub forward: DVec3,
    pub settings: CameraSettings,
    /// The height of the picture, one unit in front of the camera.
    span: f64,
    aspect: f64,
    /// From `position` to `look_at`.
    distance: f64,
}

/// From the front and a little above.
const FRAMING: DVec3 = DVec3::new(0.0, 0.342_020_143_325_668_7, 0.939_692_620_785_908_4);

impl Camera {
    /// `subject` is what to frame, and is only called if that is needed. `aspect` is width over height.
    pub fn new(settings: CameraSettings, aspect: f64, subject: impl FnOnce() -> Bounds) -> Self {
        let span = 2.0 * (settings.fov / 2.0).tan();
        let moved = |point: DVec3| settings.transform.transform_point3(point);
        let (position, look_at) = match (settings.position, settings.look_at) {
            (Some(position), Some(look_at)) => (moved(position), moved(look_at)),
            (Some(position), None) => (moved(position), subject().center()),
            (None, look_at) => {
                let subject = subject();
                let look_at = look_at.unwrap_or(subject.center());
                let back = framing_distance(subject, look_at, DVec2::new(aspect, 1.0) * span / 2.0);
                (moved(look_at + FRAMING * back), moved(look_at))
            }
        };
        let apart = position.distance(look_at) > magnitude(position) * 1e-14;
        let forward = if apart { (look_at - position).normalize_or(DVec3::NEG_Z) } else { DVec3::NEG_Z };
        let turned = |up: DVec3| settings.transform.transform_vector3(up).normalize_or_zero();
        let ups = [turned(settings.up.unwrap_or(DVec3::Y)), turned(DVec3::Z * forward.y.signum()), DVec3::X, DVec3::Y];
        let right = ups.map(|up| forward.cross(up)).into_iter().find(|right| right.length() > 1e-9);
        let right = right.map_or(DVec3::X, DVec3::normalize);
        Self {
            position,
            look_at,
            right,
            up: right.cross(forward),
            forward,
            settings,
            span,
            aspect,
            distance: if apart { position.distance(look_at) } else { 1.0 },
        }
    }

    /// How much the picture shows from top to bottom, at a distance.
    pub fn height_at(&self, distance: f64) -> f64 {
        match self.settings.projection {
            Projection::Perspective => self.span * distance,
            Projection::Orthographic => self.settings.height.unwrap_or(self.span * self.distance),
            Projection::Panorama => std::f64::consts::PI * distance,
        }
    }

    /// The same camera, standing and looking elsewhere.
    pub fn moved(&self, position: DVec3, look_at: DVec3) -> Self {
        let up = self.settings.up.map(|up| self.settings.transform.transform_vector3(up));
        let settings = CameraSettings {
            position: Some(position),
            look_at: Some(look_at),
            up,
            transform: DAffine3::IDENTITY,
            ..self.settings
        };
        Self::new(settings, self.aspect, || Bounds::EMPTY)
    }

    #[inline(always)]
    fn across<S: Simd>(&self, x: Doubles<S>, y: Doubles<S>) -> Points<S> {
        Points::splat(x.simd, self.right) * x + Points::splat(x.simd, self.up) * y
    }

    /// The rays through points of the picture, given from its centre, right and up, in picture heights.
    /// `lens` picks points of the lens: the middle, if it is zero.
    #[inline(always)]
    pub fn rays<S: Simd>(&self, [x, y]: [Doubles<S>; 2], lens: &[Floats<S>; 2]) -> Rays<S> {
        let (x, y) = (x + self.settings.shift.x, y + self.settings.shift.y);
        let (mut origin, mut ahead) = (Points::splat(x.simd, self.position), Points::splat(x.simd, self.forward));
        match self.settings.projection {
            Projection::Perspective => ahead = ahead + self.across(x * self.span, y * self.span),
            Projection::Orthographic => origin = origin + self.across(x * self.height_at(0.0), y * self.height_at(0.0)),
            Projection::Panorama => {
                for lane in 0..LANES {
                    let way = crate::shading::direction_at(DVec2::new(x[lane] / self.aspect, y[lane]) + 0.5);
                    ahead.set(lane, self.right * way.x + self.up * way.y - self.forward * way.z);
                }
                return Rays { origin, direction: ahead };
            }
        }
        if self.settings.aperture != 0.0 {
            let ([x, y], radius) = (sampling::circle(lens[1]), widen(lens[0].sqrt()) * self.settings.aperture);
            let (offset, focus) =
                (self.across(widen(x) * radius, widen(y) * radius), self.settings.focus.unwrap_or(self.distance));
            (origin, ahead) = (origin + offset, ahead * Doubles::splat(x.simd, focus) - offset);
        }
        Rays { origin, direction: ahead.normalize() }
    }
}

/// How far back from `look_at` all of `subject` is in view, with a margin. `slope` is that of the view's edges.
fn framing_distance(subject: Bounds, look_at: DVec3, slope: DVec2) -> f64 {
    let up = FRAMING.cross(DVec3::X);
    let needed = |corner: DVec3| {
        let offset = corner - look_at;
        offset.dot(FRAMING) + 1.1 * (DVec2::new(offset.x, offset.dot(up)).abs() / slope).max_element()
    };
    subject.corners().map(needed).into_iter().fold(0.0, f64::max)
}
