use crate::math::{Bounds, Ray, magnitude};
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

    /// The ray through a point of the picture, given from its centre, right and up, in picture heights.
    /// `lens` picks a point of the lens: the middle, if it is zero.
    #[inline(always)]
    pub fn ray(&self, point: DVec2, lens: glam::Vec2) -> Ray {
        let (point, across) = (point + self.settings.shift, |v: DVec2| self.right * v.x + self.up * v.y);
        let (origin, ahead) = match self.settings.projection {
            Projection::Perspective => (self.position, self.forward + across(point * self.span)),
            Projection::Orthographic => (self.position + across(point * self.height_at(0.0)), self.forward),
            Projection::Panorama => {
                let way = crate::shading::direction_at(DVec2::new(point.x / self.aspect, point.y) + 0.5);
                return Ray::new(self.position, across(way.truncate()) - self.forward * way.z);
            }
        };
        if self.settings.aperture == 0.0 {
            return Ray::new(origin, ahead.normalize());
        }
        let offset = across(crate::math::sampling::disc(lens).as_dvec2() * self.settings.aperture);
        Ray::new(origin + offset, (ahead * self.settings.focus.unwrap_or(self.distance) - offset).normalize())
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
