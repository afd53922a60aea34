use crate::math::{Bounds, Ray, magnitude};
use glam::{DAffine3, DVec2, DVec3};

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
        Self { position, look_at, right, up: right.cross(forward), forward, settings, span }
    }

    /// How much the picture shows from top to bottom, at a distance.
    pub fn height_at(&self, distance: f64) -> f64 {
        self.span * distance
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
        Self::new(settings, 1.0, || Bounds::EMPTY)
    }

    /// The ray through a point of the picture, given from its centre, right and up, in picture heights.
    #[inline]
    pub fn ray(&self, point: DVec2) -> Ray {
        let point = (point + self.settings.shift) * self.span;
        Ray::new(self.position, (self.forward + self.right * point.x + self.up * point.y).normalize())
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
