//! Keeps the picture on show true to the files and to the page's controls, doing no more than has changed.

use super::board::View;
use super::refine::Rendering;
use super::{OUTPUTS_TURN, Watch};
use rts::language::eval::{Options, Reel, Scene};
use rts::language::source::Sources;
use rts::preview::Inputs;
use rts::preview::sketching::{Budget, Pace};
use rts::tracer::film::Picture;
use rts::tracer::integrator::Viewpoint;
use std::sync::Arc;
use std::time::Instant;

/// A scene, and the files that it came from.
#[derive(Clone)]
pub struct Loaded {
    pub scene: Arc<Scene>,
    pub sources: Sources,
}

#[derive(Default)]
pub struct Preview {
    /// What the saved files were last run with, whether that gave a scene or a mistake.
    inputs: Option<Inputs>,
    /// The last good scene.
    staged: Option<Loaded>,
    /// Its picture, and the viewpoint of that.
    shown: Option<(Rendering, Viewpoint)>,
    /// Counts the renderings.
    shots: u64,
    pace: Option<Pace>,
    /// The film that some values give, which is slow to find.
    reel: Option<(Vec<(String, String)>, Reel)>,
}

impl Preview {
    /// For when the files have changed.
    pub fn forget_runs(&mut self) {
        (self.inputs, self.pace, self.reel) = (None, None, None);
    }

    /// The finished picture on show, if it is of this very scene.
    pub fn picture_of(&self, scene: &Arc<Scene>) -> Option<Arc<Picture>> {
        self.shown.as_ref().filter(|(own, _)| Arc::ptr_eq(&own.scene, scene))?.0.finished.clone()
    }
}

/// Whatever gives `None` here does so if it is cancelled.
impl Watch<'_> {
    /// Runs the script with the page's values, if those are new.
    pub(super) fn stage(&mut self, inputs: Inputs) -> Option<()> {
        let Some(saved) = self.saved.clone().filter(|_| self.preview.inputs.as_ref() != Some(&inputs)) else {
            return Some(());
        };
        let loaded = if inputs == Inputs::default() {
            self.board.untune();
            Some(saved)
        } else {
            let options = self.options_for(&inputs, &saved.scene)?;
            let (evaluation, printed) = self.evaluate(&options, false)?;
            self.board.tune(&evaluation.reports, &evaluation.sources, printed);
            evaluation.scene.map(|scene| Loaded { scene: Arc::new(scene), sources: evaluation.sources })
        };
        if let Some(loaded) = loaded {
            self.board.with_tuning(|tuning| tuning.hear_of_run(&inputs, &loaded.scene));
            if self.preview.staged.as_ref().is_some_and(|old| old.scene.settings != loaded.scene.settings) {
                self.preview.pace = None;
            }
            (self.preview.staged, self.preview.shown) = (Some(loaded), None);
        }
        self.preview.inputs = Some(inputs);
        Some(())
    }

    fn options_for(&mut self, inputs: &Inputs, saved: &Scene) -> Option<Options> {
        let own = &self.job.options;
        let mut options = Options { tuned: inputs.values.clone(), method: inputs.method.or(own.method), ..own.clone() };
        if saved.reel.animation.is_none() && inputs.frame.is_none() {
            return Some(options);
        }
        let reel = match &self.preview.reel {
            Some((values, reel)) if *values == inputs.values => *reel,
            _ if inputs.values.is_empty() => saved.reel,
            _ => {
                let reel = self.memory.survey(&self.job.scene, &*self.disk, &options);
                self.unless_cancelled(reel)?
            }
        };
        self.preview.reel = Some((inputs.values.clone(), reel));
        // A `param` may change the film, and the frame on show may then lie past its end.
        options.frame =
            inputs.frame.unwrap_or(own.frame).min(reel.animation.map_or(0, |animation| animation.frames - 1));
        options.reel = Some(reel);
        Some(options)
    }

    /// Shows a first picture, if the scene or the viewpoint is new. A frame of a film that is playing has until `end`.
    pub(super) fn sketch(&mut self, end: Option<Instant>) -> Option<()> {
        let viewpoint = self.board.with_tuning(|tuning| tuning.viewpoint());
        let is_on_show = self.preview.shown.as_ref().is_some_and(|(_, own)| *own == viewpoint);
        let Some(Loaded { scene, .. }) = self.preview.staged.clone().filter(|_| !is_on_show) else { return Some(()) };
        let scene = if viewpoint == Viewpoint::default() { scene } else { Arc::new(scene.seen_from(viewpoint)) };
        let mut rendering = Rendering::new(scene, &self.disk.cancel);
        let budget = end.map_or(Budget::DRAG, |end| Budget::playing(end.saturating_duration_since(Instant::now())));
        let (sketch, pace) = rendering.sketch(self.preview.pace.take(), budget)?;
        self.preview.pace = Some(pace);
        if end.is_some() && sketch.look.width == rendering.scene.image.width {
            rendering.advance(end)?;
        }
        let (picture, progress) = rendering.finished.clone().map_or((sketch, 0.0), |picture| (picture, 1.0));
        self.preview.shown = Some((rendering, viewpoint));
        self.preview.shots += 1;
        self.show(picture, progress);
        Some(())
    }

    /// Shows ever finer pictures, up to the finished one. If that is not the output's, the two take turns.
    pub(super) fn refine(&mut self) -> Option<()> {
        while let Some((rendering, _)) = self.preview.shown.as_mut().filter(|(own, _)| own.finished.is_none()) {
            let (picture, progress) = rendering.next_picture()?;
            let scene = rendering.scene.clone();
            self.show(picture, progress);
            if self.saved.as_ref().is_some_and(|saved| !Arc::ptr_eq(&saved.scene, &scene)) {
                self.write(Some(Instant::now() + OUTPUTS_TURN))?;
            }
        }
        Some(())
    }

    fn show(&self, picture: Arc<Picture>, progress: f64) {
        let Preview { staged: Some(staged), shown: Some((rendering, _)), shots, .. } = &self.preview else { return };
        let loaded = Loaded { scene: rendering.scene.clone(), sources: staged.sources.clone() };
        self.board.show(View { loaded, shot: *shots, picture, progress, png: Default::default() });
    }
}
