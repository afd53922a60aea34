//! The settings and the lights that a script has placed, and how they light a world.

use super::run::Machine;
use crate::language::library;
use crate::language::value::{Assembly, Made, Setting};
use crate::tracer::film::ImageSettings;
use crate::tracer::integrator::{Camera, CameraSettings, Method, RenderSettings};
use crate::tracer::lights::{Background, Light, Lights};
use crate::tracer::math::Rgb;
use crate::tracer::world::{Fog, World};

pub struct Staging {
    pub camera: CameraSettings,
    pub image: ImageSettings,
    pub settings: RenderSettings,
    background: Background,
    /// Whether the script gives that.
    has_background: bool,
    fog: Option<Fog>,
    lights: Vec<Light>,
}

impl Staging {
    /// What was not placed has its default.
    pub fn of(placed: &Assembly, machine: &mut Machine) -> Option<Self> {
        let (mut camera, mut image, mut settings, mut background, mut fog) = (None, None, None, None, None);
        let kinds = ["camera", "image", "render", "background"].into_iter().filter_map(library::kind);
        let defaults = kinds.filter_map(|kind| match machine.by_default(kind) {
            Ok(Made::Setting(setting)) => Some(*setting),
            _ => None,
        });
        for setting in defaults.chain(placed.settings.iter().map(|(setting, _)| setting.clone())) {
            match setting {
                Setting::Camera(given) => camera = Some(*given),
                Setting::Image(given) => image = Some(given),
                Setting::Render(given) => settings = Some(given),
                Setting::Background(given, backdrop) => background = Some((given, backdrop)),
                Setting::Fog(given) => fog = Some(given),
                Setting::Animation(_) => {}
            }
        }
        let (background, backdrop) = background?;
        Some(Self {
            camera: camera?,
            image: image?,
            settings: RenderSettings { backdrop, ..settings? },
            has_background: placed.settings.iter().any(|(setting, _)| matches!(setting, Setting::Background(..))),
            lights: placed.lights.iter().map(|(light, _)| light).chain(background.sun()).cloned().collect(),
            background,
            fog,
        })
    }

    /// Some shapes in its light and its air. Also gives whether that is the default light, which stands by `opening`.
    pub fn light(&self, shapes: &World, method: Method, opening: &Camera) -> (World, bool) {
        let mut world = shapes.relit(&self.lights, self.background.clone());
        world.fog = self.fog;
        let is_lit_by_sky = method == Method::Path && self.has_background;
        if let Some(suns) = (method == Method::Whitted).then(|| self.background.suns()).flatten() {
            world.lamps.lights = Lights::with_suns(&self.lights, suns);
        } else if self.lights.is_empty() && world.lamps.emitters.all.is_empty() && !is_lit_by_sky {
            world.lamps.lights = Lights::new(&[default_light(opening)]);
            return (world, true);
        }
        (world, false)
    }
}

/// From over the viewer's left shoulder.
pub fn default_light(camera: &Camera) -> Light {
    let direction = (camera.forward * 0.7 + camera.right * 0.5 - camera.up * 0.6).normalize();
    Light::Sun { direction, color: Rgb::ONE, sine: 0.0 }
}
