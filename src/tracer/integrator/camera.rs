//! The camera, and the first stage: a ray for each sample of a pixel.

use super::path::{Path, PathQueue};
use super::sampler::Sampler;
use super::stages::Stages;
use super::wavefront::{Request, Wavefront};
use crate::tracer::lanes::series::{circle, cos_sin};
use crate::tracer::lanes::{Double, Float, Lanes, Point, Ray, Wide, Word, branch, kernel, record, when};
use crate::tracer::math::{Bounds, magnitude};
use glam::{DAffine3, DMat3, DVec2, DVec3};
use std::f64::consts::{PI, TAU};

/// Where a pixel's only sample lies. It is a hair off the centre, since scenes of round numbers would else have whole
/// columns of rays run exactly along a face or an edge.
const CENTER: [f32; 2] = [0.500_011, 0.500_007];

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
    /// The share of a frame for which it is open.
    pub shutter: f64,
    pub transform: DAffine3,
}

/// What a user says over a scene's camera, in the world's space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewpoint {
    pub position: Option<DVec3>,
    pub look_at: Option<DVec3>,
    /// Of an orthographic view.
    pub height: Option<f64>,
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
    /// `subject` is what to frame, if the settings leave that open. `aspect` is width over height.
    pub fn new(settings: CameraSettings, aspect: f64, subject: Bounds) -> Self {
        let span = 2.0 * (settings.fov / 2.0).tan();
        let moved = |point: DVec3| settings.transform.transform_point3(point);
        let (position, look_at) = match (settings.position, settings.look_at) {
            (Some(position), Some(look_at)) => (moved(position), moved(look_at)),
            (Some(position), None) => (moved(position), subject.center()),
            (None, look_at) => {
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
            Projection::Panorama => PI * distance,
        }
    }

    /// The same camera, with what a viewpoint gives in place of its own.
    pub fn at(&self, viewpoint: Viewpoint) -> Self {
        let up = self.settings.transform.transform_vector3(self.settings.up.unwrap_or(DVec3::Y));
        let settings = CameraSettings {
            position: Some(viewpoint.position.unwrap_or(self.position)),
            look_at: Some(viewpoint.look_at.unwrap_or(self.look_at)),
            height: viewpoint.height.or(self.settings.height),
            up: Some(up).filter(|up| self.settings.up.is_some() || !up.normalize().abs_diff_eq(DVec3::Y, 1e-12)),
            transform: DAffine3::IDENTITY,
            ..self.settings
        };
        Self::new(settings, self.aspect, Bounds::EMPTY)
    }

    /// Those of a billboard that faces it.
    pub fn axes(&self) -> DMat3 {
        DMat3::from_cols(self.right, self.up, -self.forward)
    }

    /// The same view of a world that has been moved.
    pub fn moved(&self, by: DVec3) -> Self {
        Self { position: self.position + by, look_at: self.look_at + by, ..*self }
    }

    /// For a picture of this size.
    pub fn lens(&self, width: u32, height: u32) -> Lens {
        let size = DVec2::new(width.into(), height.into());
        let middle = size / 2.0 + self.settings.shift * DVec2::new(-size.y, size.y);
        let scale = match self.settings.projection {
            Projection::Panorama => DVec2::new(TAU / self.aspect, PI),
            _ => DVec2::splat(self.height_at(1.0)),
        };
        Lens {
            position: self.position.into(),
            right: self.right.into(),
            up: self.up.into(),
            forward: self.forward.into(),
            middle: middle.to_array().map(Into::into),
            pixel: (scale / size.y).to_array().map(Into::into),
            aperture: self.settings.aperture.into(),
            focus: self.settings.focus.unwrap_or(self.distance).into(),
        }
    }
}

record! {
    /// The numbers that a camera's rays are made from.
    pub struct Lens {
        position: Point<L>,
        right: Point<L>,
        up: Point<L>,
        forward: Point<L>,
        /// The point of the picture that lies straight ahead, in pixels from the top left corner.
        pub middle: [Double<L>; 2],
        /// The width and the height of a pixel: one unit in front of the camera or, in a panorama, in radians.
        pub pixel: [Double<L>; 2],
        pub aperture: Double<L>,
        pub focus: Double<L>,
    }
}

impl<L: Lanes> Lens<L> {
    /// The ray through a point of the picture, given in pixels from its top left corner. Two numbers in [0, 1) pick a point
    /// of the lens: the middle, if they are zero.
    #[inline(always)]
    pub fn ray(&self, projection: Projection, [x, y]: [Double<L>; 2], [u, turn]: [Float<L>; 2]) -> Ray<L> {
        let x = (x - self.middle[0]) * self.pixel[0];
        let y = (self.middle[1] - y) * self.pixel[1];
        let pinhole = match projection {
            Projection::Perspective => {
                Ray { origin: self.position, direction: self.forward + self.right * x + self.up * y }
            }
            Projection::Orthographic => {
                Ray { origin: self.position + self.right * x + self.up * y, direction: self.forward }
            }
            Projection::Panorama => {
                let [ahead, east] = cos_sin(x);
                let [level, rise] = cos_sin(y);
                let direction = (self.right * east + self.forward * ahead) * level + self.up * rise;
                return Ray { origin: self.position, direction };
            }
        };
        let Ray { origin, direction } = branch!(self.aperture.gt(0.0), pinhole, {
            let [x, y] = circle(turn);
            let offset = (self.right * x.widen() + self.up * y.widen()) * (u.sqrt().widen() * self.aperture);
            Ray { origin: pinhole.origin + offset, direction: pinhole.direction * self.focus - offset }
        });
        Ray { origin, direction: direction.normalize() }
    }
}

impl<L: Lanes, Q> Stages<'_, '_, L, Q> {
    /// The first ray and the path of a sample, which is given by its pixel and its index.
    #[inline(always)]
    pub(super) fn start_path(&self, [x, y, index]: [Word<L>; 3], slot: Word<L>, medium: Word<L>) -> (Ray<L>, Path<L>) {
        let lanes = self.lanes;
        let settings = self.shot.settings;
        let zero = lanes.float(0.0);
        let mut drawn =
            (Sampler::new(x, y, index, settings.seed), [lanes.float(CENTER[0]), lanes.float(CENTER[1]), zero, zero]);
        when!(lanes.given(settings.samples() > 1), &mut drawn, |(sampler, u)| *u = sampler.draw(lanes.mask(true)));
        let (sampler, [across, down, on_lens @ ..]) = drawn;
        let point = [x.to_float().widen() + across.widen(), y.to_float().widen() + down.widen()];
        let path = Path::new(sampler, slot, medium);
        let lens: Lens<L> = lanes.splat(self.setup.lens);
        (lens.ray(self.shot.camera.settings.projection, point, on_lens), path)
    }
}

impl<L: Wide> Wavefront<'_, L> {
    /// Starts a path from the camera for each request. Their slots in the sample buffer count from `first_slot`.
    pub(super) fn start_paths(&mut self, requests: &[Request], first_slot: u32, queue: &mut PathQueue) {
        let lanes = self.lanes;
        let projection = self.shot.camera.settings.projection;
        let medium = self.camera_medium;
        kernel!(lanes, {
            for (row, batch) in (0..).step_by(L::WIDTH).zip(requests.chunks(L::WIDTH)) {
                let [x, y, index, _] = lanes.fours(
                    #[inline(always)]
                    |lane| batch[lane.min(batch.len() - 1)].words(),
                );
                let slots = lanes.numbers() + (first_slot + row as u32);
                let (ray, path) = self.stages().start_path([x, y, index], slots, lanes.word(medium));
                queue.rays.store(lanes, row, ray);
                queue.paths.store(lanes, row, path);
            }
        });
        queue.count = requests.len();
        // Each ray of this view starts in another place, which may be in glass.
        if projection == Projection::Orthographic && self.shot.world.parts.has_glass {
            let origins: Vec<DVec3> = (0..queue.count).map(|row| queue.rays.get(row).origin.get()).collect();
            for (row, medium) in self.media_at(&origins).into_iter().enumerate() {
                queue.paths.set(row, Path { medium: medium.into(), ..queue.paths.get(row) });
            }
        }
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
