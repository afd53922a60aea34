//! From what a script placed to a scene that can be rendered.

use super::reel::{Reel, animation_in};
use super::run::{Machine, Placings};
use super::staging::{Staging, default_light};
use super::{Memory, Options, Param, warnings};
use crate::language::diag::{Code, Diagnostic, words::grouped};
use crate::language::library;
use crate::language::source::Span;
use crate::language::value::{Assembly, Made, Setting};
use crate::tracer::film::ImageSettings;
use crate::tracer::integrator::{Camera, CameraSettings, LastSurvey, Moment, RenderSettings, Shot, Shutter, Viewpoint};
use crate::tracer::lights::Background;
use crate::tracer::math::Rgb;
use crate::tracer::tape::Compiled;
use crate::tracer::world::{Group, MOST_VOLUMES, Misfill, TooLarge, World};
use rustc_hash::FxHashSet;
use std::sync::Arc;

pub struct Scene {
    pub world: Arc<World>,
    pub camera: Camera,
    pub image: ImageSettings,
    pub settings: RenderSettings,
    pub params: Vec<Param>,
    /// Which frame it is, and of what film.
    pub frame: u32,
    pub reel: Reel,
    /// Where the words `camera` and `render` stand, of the settings that it has placed.
    pub camera_word: Option<Span>,
    pub render_word: Option<Span>,
    /// The functions in its fields, and where each is given.
    functions: Vec<(Arc<Compiled>, Span)>,
    /// The camera that the default light stands by, if the scene has that light.
    lighting_camera: Option<Camera>,
    /// There are none unless its shutter is open and something changes.
    moments: Vec<Moment>,
    last_survey: LastSurvey,
}

impl Scene {
    pub fn shot(&self) -> Shot<'_> {
        Shot {
            world: &self.world,
            camera: self.camera,
            image: self.image,
            settings: self.settings,
            shutter: if self.moments.is_empty() { Shutter::Still } else { Shutter::Open(&self.moments) },
            last_survey: Some(&self.last_survey),
            accelerator: None,
        }
    }

    /// The scene that a script with such a camera would give. It shares the shapes, and so costs next to nothing.
    pub fn seen_from(&self, viewpoint: Viewpoint) -> Self {
        let lighting_camera = self.lighting_camera.map(|camera| camera.at(viewpoint));
        let seen = |world: &Arc<World>, camera: Camera| {
            let relit = |camera: Camera| Arc::new(world.relit(&[default_light(&camera)], world.background.clone()));
            let world = lighting_camera.map_or_else(|| world.clone(), relit);
            Moment::new(world, camera.at(viewpoint))
        };
        let Moment { world, camera, .. } = seen(&self.world, self.camera);
        Self {
            world,
            camera,
            moments: self.moments.iter().map(|moment| seen(&moment.world, moment.camera)).collect(),
            params: self.params.clone(),
            functions: self.functions.clone(),
            lighting_camera,
            last_survey: LastSurvey::default(),
            ..*self
        }
    }

    /// Takes the shapes and the staging of each moment.
    pub(super) fn set_moments<'m>(&mut self, moments: impl Iterator<Item = (&'m World, &'m Staging)>) {
        let aspect = f64::from(self.image.width) / f64::from(self.image.height);
        let moment = |(shapes, staging): (&World, &Staging)| {
            let camera = Camera::new(staging.camera, aspect, self.reel.subject.unwrap_or(self.world.subject));
            let (world, _) = staging.light(shapes, self.settings.method, &self.lighting_camera.unwrap_or(self.camera));
            Moment::new(Arc::new(world), camera)
        };
        self.moments = moments.map(moment).collect();
        // A pixel that looks calm at one moment may not at another, so none is spared.
        self.settings.samples = Some(self.settings.samples());
    }

    /// Adds the functions that a moment has compiled anew, so that they are reported on too.
    pub(super) fn add_functions(&mut self, functions: impl Iterator<Item = (Arc<Compiled>, Span)>) {
        let mut known: FxHashSet<_> = self.functions.iter().map(|(function, _)| Arc::as_ptr(function)).collect();
        self.functions.extend(functions.filter(|(function, _)| known.insert(Arc::as_ptr(function))));
    }

    /// Its own, and those of its moments.
    pub(super) fn worlds(&self) -> impl Iterator<Item = &World> {
        std::iter::once(&*self.world).chain(self.moments.iter().map(|moment| &*moment.world))
    }

    /// What rendering has found out so far.
    pub fn late_reports(&self) -> Vec<Diagnostic> {
        let misfired = self.functions.iter().filter(|(function, _)| function.has_misfired());
        let places: std::collections::BTreeSet<Span> = misfired.map(|(_, span)| *span).collect();
        let message = "this function gave no finite number at some points, which count as black or as empty";
        let help = "look for a division by zero, or for `sqrt`, `log`, `acos` or `^` of a number out of range, and guard it with `max` or `if`";
        let not_finite = places.into_iter().map(|span| Diagnostic::warning(Code::NotFinite, message, help).at(span));
        not_finite.chain(warnings::of_render(self, &self.functions)).collect()
    }

    pub(super) fn build(placings: Placings, machine: &mut Machine, options: &Options) -> Option<Self> {
        let Placings { assembly: placed, shapes_version, .. } = placings;
        let staging = Staging::of(&placed, machine)?;
        let Staging { mut image, mut settings, .. } = staging;
        (image.width, image.height) = options.size.unwrap_or((image.width, image.height));
        image.transparent &= !options.opaque;
        settings.denoise = options.denoise;
        settings.method = options.method.unwrap_or(settings.method);
        settings.samples = options.samples.or(settings.samples);
        settings.noise = options.noise.or(settings.noise);
        settings.seed = options.seed.unwrap_or(settings.seed);
        if u64::from(image.width) * u64::from(image.height) > options.limits.pixels {
            let node = placed.node("image").filter(|_| options.size.is_none());
            let message = format!(
                "{} by {} is more than the limit of {} pixels",
                image.width,
                image.height,
                grouped(options.limits.pixels)
            );
            let mistake =
                Diagnostic::error(Code::Limit, message, "make the picture smaller; `--max-pixels` raises the limit");
            machine.reports.add(mistake.at(node.map_or(Span::default(), |node| node.span)));
            return None;
        }

        let animation = animation_in(&placed);
        let reel = options.reel.unwrap_or(Reel { animation, ..Reel::default() });
        if animation != reel.animation {
            let help =
                "an `animation` is the same all through a film: let it depend on no `frame`, `time` or `progress`";
            let mistake = Diagnostic::error(Code::Mismatch, "the `animation` differs from that of frame 0", help);
            machine.reports.add(mistake.at(placed.node("animation").map_or(Span::default(), |node| node.span)));
            return None;
        }
        // In a film, things come into view and leave it.
        let camera_node = placed.node("camera").filter(|_| animation.is_none() && options.reel.is_none());
        let [camera_word, render_word] = ["camera", "render"].map(|kind| placed.node(kind).map(|node| node.span));
        let compiled = world_of((placed.shapes, shapes_version), machine.memory()).map_err(too_many_shapes);
        let checked = compiled.and_then(|shapes| check_volumes(&shapes).map(|()| shapes));
        let shapes = checked.map_err(|mistake| machine.reports.add(*mistake)).ok()?;
        let aspect = f64::from(image.width) / f64::from(image.height);
        let aim = |camera| Camera::new(camera, aspect, reel.subject.unwrap_or(shapes.subject));
        let camera = aim(staging.camera);
        let opening = reel.opening.map_or(camera, aim);
        let (world, has_default_light) = staging.light(&shapes, settings.method, &opening);
        let scene = Self {
            world: Arc::new(world.facing(camera.axes()).unwrap_or(world)),
            camera,
            image,
            settings,
            params: machine.take_params(),
            frame: options.frame,
            reel: options.reel.unwrap_or(Reel { opening: Some(camera.settings), ..reel }),
            camera_word,
            render_word,
            functions: std::mem::take(&mut machine.functions.all),
            lighting_camera: has_default_light.then_some(opening),
            moments: Vec::new(),
            last_survey: LastSurvey::default(),
        };
        for warning in warnings::of_scene(&scene, camera_node.as_deref(), &placed.lights) {
            machine.reports.add(warning);
        }
        Some(scene)
    }
}

pub(super) fn too_many_shapes(_: TooLarge) -> Box<Diagnostic> {
    let most = grouped(TooLarge::MOST_ROWS.into());
    let message = format!("the scene has more than {most} separate shapes, or fields of materials");
    let help = "name a group or a material with `let`, and use it many times: its copies cost nothing";
    Box::new(Diagnostic::error(Code::Limit, message, help))
}

/// A world leaves out the volumes that are past its limit.
pub(super) fn check_volumes(world: &World) -> Result<(), Box<Diagnostic>> {
    if !world.volumes.is_overfull {
        return world.misfill().map_or(Ok(()), |misfill| Err(Box::new(report_of(misfill))));
    }
    let message = format!("the scene has more than the limit of {} volumes", grouped(MOST_VOLUMES as u64));
    let help = "fill one shape with a `volume` whose `density` is a function";
    Err(Box::new(Diagnostic::error(Code::Limit, message, help)))
}

/// The camera that was placed, or else the default one.
pub(super) fn camera_in(placed: &Assembly, machine: &mut Machine) -> Option<CameraSettings> {
    let camera = |setting: &Setting| if let Setting::Camera(camera) = setting { Some(**camera) } else { None };
    placed.settings.iter().find_map(|(setting, _)| camera(setting)).or_else(|| {
        match machine.by_default(library::kind("camera")?) {
            Ok(Made::Setting(setting)) => camera(&setting),
            _ => None,
        }
    })
}

/// Shapes of the same version as last time keep their arrays and their trees.
fn world_of((shapes, version): (Group, u128), memory: Option<&mut Memory>) -> Result<Arc<World>, TooLarge> {
    let unlit = |shapes| World::new(shapes, &[], Background::Plain(Rgb::ZERO)).map(Arc::new);
    let Some(memory) = memory else { return unlit(shapes) };
    let known = match memory.world.take().filter(|(known, _)| *known == version) {
        Some((_, known)) => known,
        None => unlit(shapes)?,
    };
    known.parts.overruns.clear();
    memory.world = Some((version, known.clone()));
    Ok(known)
}

fn report_of(misfill: Misfill) -> Diagnostic {
    let place = |tag: u32| Span { start: tag, end: tag };
    match misfill {
        Misfill::Hollow(shape) => {
            let message = "this shape has no inside for its group's `volume` to fill";
            let help =
                "give it a `material` of its own, or use a solid, such as a thin `box` or a `mesh` with no holes";
            Diagnostic::error(Code::BadShape, message, help).at(place(shape))
        }
        Misfill::PartOfUnion { filled, unfilled } => {
            let message = "this shape has a `volume`, but other operands of its `union` have none";
            let help = "a `union` is filled as a whole: give every operand the material, or join them with `group`";
            Diagnostic::error(Code::BadShape, message, help).at(place(filled)).also(place(unfilled), "this has none")
        }
    }
}
