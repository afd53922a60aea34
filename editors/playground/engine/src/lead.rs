//! The worker that the page's state comes from.

use crate::job::{Job, Runner};
use crate::offsets::Offsets;
use crate::{from_json, reports};
use rts::language::eval::{Evaluation, Scene};
use rts::language::formats::{Format, part};
use rts::language::source::{Source, Sources};
use rts::language::value::Host;
use rts::preview::sketching::{self, Budget, Pace};
use rts::preview::{self, Action, Inputs, Tuning, Usage, rewriting};
use rts::tools::ide::hover;
use rts::tracer::film::{Film, Picture};
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::Duration;
use wasm_bindgen::prelude::*;

/// A second sketch is worth making if the picture's first rays alone would take longer.
const PATIENCE: Duration = Duration::from_millis(250);

/// The last scene that had no mistake, and its picture.
struct Staged {
    scene: Scene,
    sources: Sources,
    main: Arc<Source>,
    tuning: Tuning,
    film: Film,
    sketch: Option<Picture>,
    shown: Option<Picture>,
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Lead {
    runner: Runner,
    staged: Option<Staged>,
    pace: Option<Pace>,
}

#[wasm_bindgen]
impl Lead {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the `Outcome` of a `Job`.
    pub fn run(&mut self, job: &str) -> String {
        let job: Job = from_json(job);
        let mut values = Vec::new();
        let evaluation = self.runner.run(&job, &mut |name, value| values.push((name, hover::shown(value))));
        let Evaluation { scene, sources, reports, .. } = evaluation;
        let value_in_main =
            |(name, value): (_, Option<String>)| Some((reports::in_main(&sources, name)?.start, value?));
        let mut outcome = json!({
            "reports": reports::describe(&reports, &sources, &job.text),
            "printed": self.runner.shelf.take_printed(),
            "values": values.into_iter().filter_map(value_in_main).collect::<Vec<_>>(),
            "scene": null,
        });
        if let Some(scene) = scene {
            outcome["scene"] = self.stage(scene, sources, &job);
        }
        outcome.to_string()
    }

    fn stage(&mut self, scene: Scene, sources: Sources, job: &Job) -> Value {
        let scripts: Vec<_> = sources.paths().filter_map(|path| self.runner.shelf.script(path).ok()).collect();
        let mut tuning = Tuning::default();
        tuning.hear_of_save(Usage::of(&scripts), Some(&scene), 0);
        for (name, text) in &job.tuned {
            tuning.act(Action::Set(name.clone(), text.clone()), Duration::ZERO);
        }
        tuning.hear_of_run(&Inputs { values: job.tuned.clone(), ..Inputs::default() }, &scene);
        if self.staged.as_ref().is_some_and(|old| old.scene.settings != scene.settings) {
            self.pace = None;
        }
        let (width, height) = (scene.image.width, scene.image.height);
        let controls = tuning.describe();
        let main = self.runner.shelf.set_script(&job.text).source.clone();
        let film = Film::new(width, height);
        self.staged = Some(Staged { scene, sources, main, tuning, film, sketch: None, shown: None });
        json!({ "width": width, "height": height, "controls": controls, "bytes": crate::ALLOCATOR.allocated() })
    }

    /// The PNG of a quick picture. While a film plays, it is given how long a frame lasts.
    pub fn sketch(&mut self, frame_seconds: Option<f64>) -> Option<Vec<u8>> {
        let frame = frame_seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let staged = self.staged.as_mut()?;
        let (png, pace) = staged.sketch(frame.map_or(Budget::DRAG, Budget::playing).side_after(self.pace))?;
        self.pace = Some(pace);
        Some(png)
    }

    /// That of a finer one, if the painters will be slow to cover the first. It is kept to about [`PATIENCE`].
    #[wasm_bindgen(js_name = sketchFiner)]
    pub fn sketch_finer(&mut self) -> Option<Vec<u8>> {
        let (staged, pace) = (self.staged.as_mut()?, self.pace?);
        let side = pace.finer_side(&staged.scene.shot(), PATIENCE)?.min(pace.side_in(PATIENCE));
        Some(staged.sketch(side)?.0)
    }

    /// Takes a painter's tiles. Where the workers and the GPU have both made one, that with more samples counts.
    pub fn take(&mut self, part: &[u8]) {
        let Some(Staged { film, .. }) = &mut self.staged else { return };
        let frames = part::unpack(part, 1).expect("a painter sends a whole part");
        for (own, tile) in film.tiles.iter_mut().zip(frames.into_iter().flat_map(|frame| frame.film.tiles)) {
            if tile.samples > own.samples {
                *own = tile;
            }
        }
    }

    /// The PNG of the tiles so far. When those are finished, it is the file that the command would write.
    pub fn develop(&mut self, is_finished: bool) -> Option<Vec<u8>> {
        let Staged { scene, film, sketch, shown, .. } = self.staged.as_mut()?;
        let picture = match is_finished {
            true => scene.shot().develop(film),
            false => sketching::unfinished(&scene.shot(), film, sketch.as_ref(), &false.into())?,
        };
        Some(png_of(shown.insert(picture)))
    }

    /// What is at a pixel, as `Picked`.
    pub fn pick(&self, x: u32, y: u32) -> Option<String> {
        let Staged { scene, sources, sketch, shown, .. } = self.staged.as_ref()?;
        Some(preview::pick(scene, sources, shown.as_ref().or(sketch.as_ref())?, [x, y].into())?.to_string())
    }

    /// The `Edit`s that do to the script what some requests ask of its camera and its method, unless it places those
    /// where they cannot be written.
    pub fn steer(&self, actions: &str) -> Option<String> {
        let Staged { scene, sources, main, tuning, .. } = self.staged.as_ref()?;
        let mut tuning = tuning.clone();
        for action in from_json::<Vec<Action>>(actions) {
            tuning.act(action, Duration::ZERO);
        }
        let mut edits = rewriting::camera(scene, sources, main, tuning.viewpoint()).ok()?;
        if let Some(method) = tuning.inputs().method {
            edits.extend(rewriting::method(scene, sources, main, method).ok()?);
        }
        let offsets = Offsets::of(&main.text);
        Some(edits.iter().map(|edit| offsets.edit(edit)).collect::<Value>().to_string())
    }
}

impl Staged {
    fn sketch(&mut self, side: u32) -> Option<(Vec<u8>, Pace)> {
        let (sketch, pace) = sketching::sketch(self.scene.shot(), side, &Arc::default())?;
        Some((png_of(self.sketch.insert(sketch)), pace))
    }
}

fn png_of(picture: &Picture) -> Vec<u8> {
    let mut png = Vec::new();
    Format::Png.write(picture, &mut png).expect("a picture of any size can be written to memory");
    png
}
