//! All that a user has changed in a preview, beside what the script says.
//!
//! The last thing that the user did wins, for that value alone: a control over the script, and a later edit of the same
//! value in the script over the control. Each action has a number, since a save takes time to be understood, and an action
//! that comes meanwhile is the later of the two.

use super::control::Control;
use super::edits::{Signatures, Tunable};
use super::{Usage, steering};
use crate::language::eval::{Param, ParamValue, Scene};
use crate::language::value::Animation;
use crate::tracer::integrator::{Camera, CameraSettings, Method, Viewpoint};
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::Duration;

/// What the page sends.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    /// A `param`, and its value as `--set` takes it.
    Set(String, String),
    Reset(String),
    Method(String),
    /// As [`steering`] takes them.
    Orbit([f64; 2]),
    Pan([f64; 2]),
    Zoom(f64),
    ResetCamera,
    ResetMethod,
    ResetAll,
    Frame(u32),
    Play(bool),
}

/// What the script must be run with. A change of the viewpoint needs no new run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inputs {
    pub values: Vec<(String, String)>,
    pub method: Option<Method>,
    pub frame: Option<u32>,
}

/// What a scene says of the things that can be tuned.
#[derive(Clone)]
struct Outline {
    params: Arc<[Param]>,
    camera: Camera,
    method: Method,
    frame: u32,
    animation: Option<Animation>,
}

impl Outline {
    fn of(scene: &Scene) -> Self {
        let Scene { camera, frame, .. } = *scene;
        let params = scene.params.as_slice().into();
        Self { params, camera, method: scene.settings.method, frame, animation: scene.reel.animation }
    }
}

#[derive(Clone)]
struct Tuned {
    name: String,
    text: String,
    action: u64,
}

#[derive(Clone, Default)]
pub struct Tuning {
    /// The number of the last action; and that of the last which gave the script other values, or came before a save.
    pub actions: u64,
    last_cause: u64,
    values: Vec<Tuned>,
    /// These two have the numbers of their actions beside them.
    viewpoint: (Viewpoint, u64),
    method: (Option<Method>, u64),
    frame: Option<u32>,
    /// When play began, and at which frame.
    play: Option<(Duration, u32)>,
    /// As the files have it; and as it was last run, with the values of that run.
    saved: Option<Outline>,
    staged: Option<(Outline, Vec<(String, String)>)>,
    usage: Arc<Usage>,
    signatures: Signatures,
    /// How many actions there had been when the files last stopped giving a scene.
    first_failed_save: Option<u64>,
}

impl Tuning {
    /// `now` may count from any time, always the same.
    pub fn act(&mut self, action: Action, now: Duration) {
        self.actions += 1;
        match action {
            Action::Set(name, text) => {
                let is_known = self.params().iter().any(|param| param.name == name);
                self.forget(&name);
                self.values.extend(is_known.then_some(Tuned { name, text, action: self.actions }));
            }
            Action::Reset(name) => self.forget(&name),
            Action::Method(name) => self.method = (Method::named(&name), self.actions),
            Action::Orbit(angles) => self.steer(|camera| steering::orbit(camera, angles)),
            Action::Pan(steps) => self.steer(|camera| steering::pan(camera, steps)),
            Action::Zoom(factor) => self.steer(|camera| steering::zoom(camera, factor)),
            Action::ResetCamera => self.viewpoint = Default::default(),
            Action::ResetMethod => self.method = Default::default(),
            Action::ResetAll => {
                self.values.clear();
                (self.viewpoint, self.method) = Default::default();
            }
            Action::Frame(frame) => (self.frame, self.play) = (Some(frame), None),
            Action::Play(is_on) => self.play = (is_on && self.animation().is_some()).then_some((now, self.frame())),
        }
    }

    fn forget(&mut self, name: &str) {
        self.values.retain(|tuned| tuned.name != name);
        self.last_cause = self.actions;
    }

    fn steer(&mut self, step: impl Fn(&Camera) -> Viewpoint) {
        let Some(Viewpoint { position, look_at, height }) = self.camera().as_ref().map(step) else { return };
        if [position, look_at].into_iter().flatten().all(|point| point.length_squared().is_finite()) {
            let old = self.viewpoint.0;
            let new = Viewpoint {
                position: position.or(old.position),
                look_at: look_at.or(old.look_at),
                height: height.or(old.height),
            };
            self.viewpoint = (new, self.actions);
        }
    }

    /// Takes in the files as they are now, with their scene unless they have a mistake. `actions` is how many there had
    /// been when they changed.
    pub fn hear_of_save(&mut self, usage: Usage, scene: Option<&Scene>, actions: u64) {
        let known = std::mem::take(&mut self.signatures);
        // A mistake may hide a value that is still there.
        self.signatures = if scene.is_some() { Signatures::default() } else { known.clone() };
        self.signatures.extend(usage.signatures.clone());
        let is_kept =
            |tunable: Tunable, action: u64| action > actions || known.get(&tunable) == self.signatures.get(&tunable);
        self.values.retain(|tuned| {
            let tunable = Tunable::Param(tuned.name.clone());
            self.signatures.contains_key(&tunable) && is_kept(tunable, tuned.action)
        });
        let (viewpoint, action) = &mut self.viewpoint;
        viewpoint.position = viewpoint.position.filter(|_| is_kept(Tunable::Position, *action));
        viewpoint.look_at = viewpoint.look_at.filter(|_| is_kept(Tunable::LookAt, *action));
        viewpoint.height = viewpoint.height.filter(|_| is_kept(Tunable::Height, *action));
        self.method.0 = self.method.0.filter(|_| is_kept(Tunable::Method, self.method.1));

        let first_save = *self.first_failed_save.get_or_insert(actions);
        let Some(scene) = scene else { return };
        self.first_failed_save = None;
        // What only a run shows, such as a camera's transform, may have come with any of the saves since the last good one.
        self.last_cause = self.last_cause.max(first_save);
        let saved = Outline::of(scene);
        // Until the script has been run with the user's values, or if those make a mistake, its own controls stand.
        let mut staged = saved.clone();
        if let Some((old, _)) = self.staged.take() {
            staged.camera = old.camera;
            staged.frame = old.frame;
            staged.animation = staged.animation.or(old.animation);
        }
        self.staged = Some((staged, Vec::new()));
        if let Some(old) = self.saved.replace(saved) {
            self.give_way(&old.camera.settings, &scene.camera.settings);
        }
        self.usage = Arc::new(usage);
    }

    /// Takes in the scene that some inputs gave.
    pub fn hear_of_run(&mut self, inputs: &Inputs, scene: &Scene) {
        let new = Outline::of(scene);
        // A camera that moves with the time has not been moved by the user.
        if let Some((old, _)) = self.staged.take().filter(|(old, _)| old.frame == new.frame) {
            self.give_way(&old.camera.settings, &new.camera.settings);
        }
        if new.animation.is_none() {
            (self.frame, self.play) = (None, None);
        }
        self.staged = Some((new, inputs.values.clone()));
    }

    /// Drops those parts of the viewpoint that the script has changed since.
    fn give_way(&mut self, old: &CameraSettings, new: &CameraSettings) {
        let (viewpoint, action) = &mut self.viewpoint;
        if *action <= self.last_cause {
            let is_in_place = old.transform == new.transform;
            viewpoint.position = viewpoint.position.filter(|_| is_in_place && old.position == new.position);
            viewpoint.look_at = viewpoint.look_at.filter(|_| is_in_place && old.look_at == new.look_at);
            viewpoint.height =
                viewpoint.height.filter(|_| (old.height, old.projection) == (new.height, new.projection));
        }
    }

    /// Moves a film that is playing on. It keeps to the clock, and so skips the frames that there was no time for. Gives
    /// the time at which the next frame is due.
    pub fn keep_time(&mut self, now: Duration) -> Option<Duration> {
        let ((since, from), Animation { frames, fps }) = self.play.zip(self.animation())?;
        let passed = (now.saturating_sub(since).as_secs_f64() * fps).floor();
        self.frame = Some(((f64::from(from) + passed) % f64::from(frames)) as u32);
        Some(since + Duration::try_from_secs_f64((passed + 1.0) / fps).ok()?)
    }

    /// What is the same as in the files is left out.
    pub fn inputs(&self) -> Inputs {
        let Some(saved) = &self.saved else { return Inputs::default() };
        Inputs {
            values: self.values.iter().map(|tuned| (tuned.name.clone(), tuned.text.clone())).collect(),
            method: self.method.0.filter(|method| *method != saved.method),
            frame: self.frame.filter(|frame| *frame != saved.frame),
        }
    }

    /// Likewise.
    pub fn viewpoint(&self) -> Viewpoint {
        let Some((Outline { camera, .. }, _)) = &self.staged else { return Viewpoint::default() };
        let Viewpoint { position, look_at, height } = self.viewpoint.0;
        Viewpoint {
            position: position.filter(|position| *position != camera.position),
            look_at: look_at.filter(|look_at| *look_at != camera.look_at),
            height: height.filter(|height| Some(*height) != camera.settings.height),
        }
    }

    pub fn is_playing(&self) -> bool {
        self.play.is_some()
    }

    fn camera(&self) -> Option<Camera> {
        self.staged.as_ref().map(|(staged, _)| staged.camera.at(self.viewpoint.0))
    }

    fn animation(&self) -> Option<Animation> {
        self.staged.as_ref()?.0.animation
    }

    /// The frame that is wanted, as far as the film has it.
    pub fn frame(&self) -> u32 {
        let own = self.saved.as_ref().map_or(0, |saved| saved.frame);
        self.animation().map_or(own, |animation| self.frame.unwrap_or(own).min(animation.frames - 1))
    }

    fn params(&self) -> &[Param] {
        self.staged.as_ref().map_or(&[], |(staged, _)| &staged.params)
    }

    fn standings(&self) -> impl Iterator<Item = Standing<'_>> {
        self.params().iter().map(|param| {
            let control = Control { param, usage: &self.usage };
            let wanted = self.values.iter().find(|tuned| tuned.name == param.name).map(|tuned| &tuned.text);
            let run = self.staged.iter().flat_map(|(_, values)| values).find(|(name, _)| *name == param.name);
            let is_answered = wanted == run.map(|(_, text)| text);
            let is_refused = is_answered && param.is_refused;
            let default = control.text(&param.default);
            let text = match wanted {
                // What was typed stays in its box, to be mended.
                _ if is_answered && !is_refused => control.text(&param.value),
                Some(text) => text.clone(),
                None => default.clone(),
            };
            Standing { control, text, default, is_tuned: wanted.is_some(), is_refused }
        })
    }

    /// The values that `--set` needs, to give the same picture.
    pub fn changed_values(&self) -> Vec<(String, String)> {
        self.standings().filter(Standing::counts).map(|own| (own.control.param.name.clone(), own.text)).collect()
    }

    /// What the page draws its controls from. There is nothing before the first good scene.
    pub fn describe(&self) -> Option<Value> {
        let Inputs { method, .. } = self.inputs();
        let film = |Animation { frames, fps }: Animation| {
            let frame = self.frame();
            json!({ "frames": frames, "fps": fps, "frame": frame, "isPlaying": self.is_playing() })
        };
        let lines = self.standings().filter(Standing::counts).map(|own| own.control.line(&own.text) + "\n");
        Some(json!({
            "params": self.standings().map(|own| own.describe()).collect::<Value>(),
            "lines": lines.collect::<String>(),
            "camera": steering::line(&self.camera()?),
            "isCameraChanged": self.viewpoint() != Viewpoint::default(),
            "method": method.unwrap_or(self.saved.as_ref()?.method).name(),
            "methods": Method::NAMES,
            "isMethodChanged": method.is_some(),
            "film": self.animation().map(film),
        }))
    }
}

/// Where a control stands. One that has been moved since the last run stands where it was put.
struct Standing<'t> {
    control: Control<'t>,
    text: String,
    default: String,
    /// One that is not may still have been pushed off its default, by a range that follows another.
    is_tuned: bool,
    is_refused: bool,
}

impl Standing<'_> {
    /// Whether it makes a difference to the picture.
    fn counts(&self) -> bool {
        self.text != self.default && !self.is_refused
    }

    fn describe(&self) -> Value {
        json!({
            "name": self.control.param.name,
            "form": self.control.form(),
            "text": self.text,
            "default": self.default,
            "isString": matches!(self.control.param.default, ParamValue::Text(_)),
            "isChanged": self.text != self.default,
            "isTuned": self.is_tuned,
            "isRefused": self.is_refused,
        })
    }
}
