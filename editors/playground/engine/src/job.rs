//! What is to be rendered. The lead and every painter make the same scene of it.

use crate::shelf::{File, MAIN, Shelf};
use rts::language::eval::{Evaluation, Memory, Options, Reel};
use rts::language::source::Span;
use rts::language::value::{Limits, Value};
use serde::Deserialize;
use std::path::Path;

/// WebAssembly has four gigabytes in all, and the world and the film come on top of a script's values.
const MOST_BYTES: u64 = 1_500_000_000;
const MOST_PIXELS: u64 = 17_000_000;

#[derive(Clone, Deserialize, PartialEq)]
pub struct Job {
    pub text: String,
    pub files: Vec<File>,
    /// The values of the `param`s of imports, which the editor cannot write.
    pub tuned: Vec<(String, String)>,
    pub frame: u32,
    /// The most pixels on the picture's longer side, and the most samples.
    side: Option<u32>,
    samples: Option<u32>,
}

/// What a worker keeps from one job to the next.
#[derive(Default)]
pub struct Runner {
    pub shelf: Shelf,
    memory: Memory,
    /// The film of a job's frame 0, which is slow to find.
    reel: Option<(Job, Reel)>,
}

impl Runner {
    /// `inspect` is shown each name at the top of a file, with its value.
    pub fn run(&mut self, job: &Job, inspect: &mut dyn FnMut(Span, &Value)) -> Evaluation {
        self.shelf.set_files(&job.files);
        self.shelf.set_script(&job.text);
        let limits = Limits { memory: MOST_BYTES, pixels: MOST_PIXELS, ..Limits::default() };
        let mut options = Options { tuned: job.tuned.clone(), limits, ..Options::default() };
        if job.frame > 0 {
            let reel = self.reel_of(Job { frame: 0, ..job.clone() }, &options);
            // An edit may shorten the film, or end it.
            options.frame = reel.animation.map_or(0, |animation| job.frame.min(animation.frames - 1));
            options.reel = reel.animation.and(Some(reel));
        }
        self.shelf.take_printed();
        let mut evaluation = self.memory.evaluate_with(Path::new(MAIN), &self.shelf, &options, inspect);
        if let Some(scene) = &mut evaluation.scene {
            let shot =
                scene.shot().within(job.side.unwrap_or(Limits::SIDE)).with_at_most(job.samples.unwrap_or(u32::MAX));
            (scene.image, scene.settings) = (shot.image, shot.settings);
        }
        evaluation
    }

    fn reel_of(&mut self, job: Job, options: &Options) -> Reel {
        self.reel.take_if(|(known, _)| *known != job);
        self.reel.get_or_insert_with(|| (job, self.memory.survey(Path::new(MAIN), &self.shelf, options))).1
    }
}
