//! What holds for a whole film, and is found before any frame of it is made.

use super::code::{Access, Action, Pattern};
use super::{Clock, Evaluation, Loader, Machine, Options, run_frame};
use crate::language::source::Span;
use crate::language::syntax::Script;
use crate::language::value::{Animation, Assembly, Decoded, Decoder, FileError, Host, Setting};
use crate::tracer::integrator::CameraSettings;
use crate::tracer::math::Bounds;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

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

    pub(super) fn clock(&self, frame: u32) -> Clock {
        let frame = f64::from(frame);
        let progress = self.animation.map_or(0.0, |animation| frame / f64::from(animation.frames));
        Clock { frame, time: frame / self.fps(), progress }
    }

    /// Runs frame 0, whose clock does not depend on the `animation`. Mistakes are left for the frames that have them.
    pub(super) fn survey(path: &Path, host: &dyn Host, options: &Options) -> Self {
        let host = &Silent(host);
        let trial = |frame: u32, reel: Option<Self>| -> Evaluation {
            run_frame(path, host, &Options { frame, reel, ..options.clone() }, &mut |_, _| {})
        };
        let mut first = trial(0, None).scene;
        let animation = first.as_ref().map_or_else(|| salvage(path, host, options), |scene| scene.reel.animation);
        let (last, bare) = (animation.map_or(0, |it| u64::from(it.frames) - 1), Self { animation, ..Self::default() });
        let mut reel = bare;
        for frame in (0..=STRETCHES).map(|step| (step * last / STRETCHES) as u32).collect::<BTreeSet<_>>() {
            let Some(scene) = (if frame == 0 { first.take() } else { trial(frame, Some(bare)).scene }) else {
                continue;
            };
            if !is_framing(reel.opening.get_or_insert(scene.camera.settings)) {
                break;
            }
            if scene.world.count > 0 {
                reel.subject = Some(reel.subject.unwrap_or(Bounds::EMPTY).union(scene.world.subject));
            }
        }
        reel
    }
}

pub(super) fn is_framing(camera: &CameraSettings) -> bool {
    camera.position.is_none() || camera.look_at.is_none()
}

pub(super) fn animation_in(placed: &Assembly) -> Option<Animation> {
    placed.settings.iter().find_map(|(setting, _)| if let Setting::Animation(it) = setting { Some(*it) } else { None })
}

/// The `animation` of a scene whose frame 0 has a mistake. A failed run places nothing, so each expression at the top
/// of the file is given a name to keep its value in.
fn salvage(path: &Path, host: &dyn Host, options: &Options) -> Option<Animation> {
    let Loader { mut program, sources, reports, .. } = Loader::load(host, Clock::default(), &host.script(path).ok()?);
    let first = program.globals as usize;
    for statement in &mut program.modules[0].body.statements {
        statement.action = match std::mem::replace(&mut statement.action, Action::Break) {
            Action::Expr(value) => {
                program.globals += 1;
                Action::Define(Pattern::Slot(Access::Global(program.globals - 1)), value)
            }
            other => other,
        };
    }
    let mut found = None;
    Machine::new(&program, &sources, host, options, reports).run(|globals| {
        found = globals[first..].iter().filter(|slot| slot.value.is_placeable()).find_map(|slot| {
            let mut placed = Assembly::default();
            placed.place(&slot.value, Span::default(), &options.limits).ok().and_then(|()| animation_in(&placed))
        });
    });
    found
}

/// A host for trial runs, which shows nothing that they print.
pub struct Silent<'h>(pub &'h dyn Host);

impl Host for Silent<'_> {
    fn script(&self, path: &Path) -> Result<Arc<Script>, FileError> {
        self.0.script(path)
    }

    fn read(&self, path: &Path, decoder: Decoder) -> Result<Decoded, FileError> {
        self.0.read(path, decoder)
    }

    fn find(&self, naming: &Path, written: &str) -> PathBuf {
        self.0.find(naming, written)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.0.identity(path)
    }

    fn print(&self, _: &str) {}

    fn memory_used(&self) -> u64 {
        self.0.memory_used()
    }

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}
