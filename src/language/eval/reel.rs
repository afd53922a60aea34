//! What holds for a whole film, and is found before any frame of it is made.

use super::scene::camera_in;
use super::{Clock, Options, Relay, Runner};
use crate::language::value::{Animation, Assembly, Setting};
use crate::tracer::integrator::CameraSettings;
use crate::tracer::math::Bounds;
use crate::tracer::world::subject;
use std::collections::BTreeSet;

/// A camera that frames a film looks at its first and last frames, and at the ends of this many stretches between.
const STRETCHES: u64 = 8;

/// It depends on the scene alone, so a frame is the same whichever others are rendered with it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reel {
    pub animation: Option<Animation>,
    /// The first frame's camera, by which the default light stands.
    pub(super) opening: Option<CameraSettings>,
    /// What to frame, if that camera leaves it open.
    pub(super) subject: Option<Bounds>,
}

impl Reel {
    pub fn fps(&self) -> f64 {
        self.animation.map_or(Animation::FPS, |animation| animation.fps)
    }

    pub(super) fn clock(&self, frame: f64) -> Clock {
        let progress = self.animation.map_or(0.0, |animation| frame / f64::from(animation.frames));
        Clock { frame, time: frame / self.fps(), progress }
    }
}

/// What a trial run tells of a frame. One with a mistake tells only its `animation`.
#[derive(Default)]
struct Glimpse {
    animation: Option<Animation>,
    camera: Option<CameraSettings>,
    /// It is found only if it is wanted, and if there are shapes.
    subject: Option<Bounds>,
}

impl Runner<'_> {
    /// Runs frame 0, whose clock does not depend on the `animation`. Mistakes are left for the frames that have them.
    pub(super) fn survey(&mut self, options: &Options) -> Reel {
        let mut first = Some(self.glimpse(&Options { frame: 0, reel: None, ..options.clone() }, None));
        let animation = first.as_ref().and_then(|first| first.animation);
        let last = animation.map_or(0, |it| u64::from(it.frames) - 1);
        let bare = Reel { animation, ..Reel::default() };
        let mut reel = bare;
        for frame in (0..=STRETCHES).map(|step| (step * last / STRETCHES) as u32).collect::<BTreeSet<_>>() {
            let options = Options { frame, reel: Some(bare), ..options.clone() };
            let Glimpse { camera, subject, .. } = first.take().unwrap_or_else(|| self.glimpse(&options, reel.opening));
            reel.opening = reel.opening.or(camera);
            if reel.opening.is_some_and(|opening| !is_framing(&opening)) {
                break;
            }
            reel.subject = reel.subject.into_iter().chain(subject).reduce(Bounds::union);
        }
        reel
    }

    /// It builds no world.
    fn glimpse(&mut self, options: &Options, opening: Option<CameraSettings>) -> Glimpse {
        let mut glimpse = Glimpse::default();
        let mut silent =
            Runner { path: self.path, host: &Relay::silent(self.host), memory: self.memory.as_deref_mut() };
        silent.run(options, &mut |_, _| {}, |placed, is_sound, machine| {
            glimpse.animation = animation_in(&placed.assembly);
            glimpse.camera = camera_in(&placed.assembly, machine).filter(|_| is_sound);
            let shapes = &placed.assembly.shapes;
            if is_framing(&opening.unwrap_or(glimpse.camera?)) && shapes.count() > 0 {
                let known = machine
                    .memory()
                    .and_then(|memory| memory.subject)
                    .filter(|(version, _)| *version == placed.shapes_version);
                glimpse.subject = Some(known.map_or_else(|| subject(shapes), |(_, known)| known));
                machine.memory()?.subject = glimpse.subject.map(|subject| (placed.shapes_version, subject));
            }
            None
        });
        glimpse
    }
}

pub(super) fn is_framing(camera: &CameraSettings) -> bool {
    camera.position.is_none() || camera.look_at.is_none()
}

pub(super) fn animation_in(placed: &Assembly) -> Option<Animation> {
    placed.settings.iter().find_map(|(setting, _)| if let Setting::Animation(it) = setting { Some(*it) } else { None })
}
