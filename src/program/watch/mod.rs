//! `rts watch`: renders again whenever a file that the scene read changes.
//!
//! One thread evaluates and renders, and posts what it has on the [`Board`]. The terminal and the page each read the
//! board at their own pace. The follower and the page cancel the work in hand, and send an [`Event`].

mod board;
mod follow;
mod refine;
mod route;
mod server;
mod state;
pub mod terminal;

pub use board::Board;
pub use server::serve;

use board::View;
use follow::Follower;
use glam::DVec3;
use rts::disk::{Destination, Disk};
use rts::language::diag::{Diagnostic, words::duration};
use rts::language::eval::{self, Evaluation, Options, Scene, evaluate};
use rts::language::source::Sources;
use rts::tracer::film::Picture;
use rts::tracer::integrator::{Camera, Shot};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;

pub enum Event {
    Changed(Vec<PathBuf>),
    Controls(Controls),
    Quit,
}

/// What the page has changed. It holds for the preview only.
#[derive(Clone, Default, PartialEq)]
pub struct Controls {
    pub set: Vec<(String, String)>,
    pub frame: Option<u32>,
    /// The camera's position, and what it looks at.
    pub orbit: Option<[DVec3; 2]>,
}

/// Cancels the work in hand, and says why.
#[derive(Clone)]
pub struct Bell {
    cancel: Arc<AtomicBool>,
    events: Sender<Event>,
}

impl Bell {
    pub fn new() -> (Self, Receiver<Event>) {
        let (events, heard) = channel();
        (Self { cancel: Arc::default(), events }, heard)
    }

    pub fn ring(&self, event: Event) {
        // Nobody listens once the watch has ended. The event goes first, so that cancelled work always finds it.
        let _ = self.events.send(event);
        self.cancel.store(true, SeqCst);
    }
}

pub struct Job {
    pub scene: PathBuf,
    pub options: Options,
    pub destination: Destination,
    pub poll: bool,
    pub stats: bool,
    /// Whether anyone looks at unfinished pictures.
    pub is_viewed: bool,
}

/// A scene, and the files that it came from.
pub struct Loaded {
    scene: Scene,
    sources: Sources,
}

struct Watch<'a> {
    job: &'a Job,
    board: &'a Board,
    disk: Arc<Disk>,
    controls: Controls,
    /// What changed and when, until the files have been evaluated and their picture written.
    cause: Option<(String, Instant)>,
    /// As the files say, unless they have changed or hold a mistake.
    saved: Option<Arc<Loaded>>,
    /// The scene with the page's frame, and its values for the `param`s.
    tuned: Option<Arc<Loaded>>,
    preview_is_due: bool,
}

/// Watches until [`Event::Quit`].
pub fn run(job: &Job, board: &Arc<Board>, bell: &Bell, events: &Receiver<Event>) {
    let follower = Follower::new(job.poll, board.clone());
    let mut disk = Disk::new(bell.cancel.clone());
    let following = follower.clone();
    let printing = board.clone();
    disk.on_read = Some(Box::new(move |path| following.add(path)));
    disk.on_print = Some(Box::new(move |line| printing.print(line)));
    let disk = Arc::new(disk);
    follower.start(disk.clone(), bell.clone());
    let cause = Some((job.scene.display().to_string(), Instant::now()));
    let mut watch = Watch {
        job,
        board,
        disk,
        controls: Controls::default(),
        cause,
        saved: None,
        tuned: None,
        preview_is_due: true,
    };
    let mut waited = None;
    loop {
        bell.cancel.store(false, SeqCst);
        for event in waited.into_iter().chain(events.try_iter()) {
            match event {
                Event::Quit => return,
                Event::Changed(paths) => watch.hear_of(&paths),
                Event::Controls(controls) => watch.adopt(controls),
            }
        }
        waited = watch.work().and_then(|()| {
            follower.keep_only(watch.disk.reading().keys().map(|path| watch.disk.locate(path)));
            events.recv().ok()
        });
    }
}

impl Watch<'_> {
    fn hear_of(&mut self, paths: &[PathBuf]) {
        // The news may have crossed with the reading.
        if self.cause.is_some() || !self.disk.changed().is_empty() {
            let names: Vec<String> = paths.iter().take(3).map(|path| path.display().to_string()).collect();
            let cause = format!("{}{} changed", names.join(", "), if paths.len() > 3 { " and more" } else { "" });
            (self.cause, self.saved, self.tuned, self.preview_is_due) =
                (Some((cause, Instant::now())), None, None, true);
        }
    }

    fn adopt(&mut self, controls: Controls) {
        if controls.set != self.controls.set || controls.frame != self.controls.frame {
            self.tuned = None;
        }
        (self.controls, self.preview_is_due) = (controls, true);
    }

    /// Does what is due, the preview first. Gives `None` if it is cancelled.
    fn work(&mut self) -> Option<()> {
        if self.cause.is_some() && self.saved.is_none() {
            self.load()?;
        }
        let Some(saved) = self.saved.clone() else { return self.finish_last_good() };
        let mut picture = None;
        if self.preview_is_due {
            picture = self.preview(&saved)?.filter(|_| self.controls == Controls::default());
            self.preview_is_due = false;
        }
        if let Some((cause, since)) = &self.cause {
            let picture = picture.or_else(|| refine::render(&saved.scene.shot(), &self.disk.cancel, None))?;
            self.board.report_more(&saved.scene.late_reports(), &saved.sources);
            let name = self.job.destination.output.path().display();
            let look = picture.look;
            match self.job.destination.write_or_rescue(&picture) {
                Ok(()) => self.board.status(format!(
                    "{cause}: wrote {name} ({}x{}) in {}",
                    look.width,
                    look.height,
                    duration(since.elapsed())
                )),
                Err(unwritten) => self.give_up(&[*unwritten.report], &saved.sources),
            }
            self.cause = None;
        }
        Some(())
    }

    /// A save with a mistake may have cancelled the picture that is to stay on show.
    fn finish_last_good(&self) -> Option<()> {
        let Some(view) = self.board.latest().view.filter(|view| view.progress < 1.0) else { return Some(()) };
        let picture =
            refine::render(&Shot { camera: view.camera, ..view.loaded.scene.shot() }, &self.disk.cancel, None)?;
        self.board.show(View { picture, progress: 1.0, ..view });
        Some(())
    }

    fn load(&mut self) -> Option<()> {
        self.board.begin();
        self.disk.start_over();
        let evaluation = self.evaluate(&self.job.options)?;
        if self.job.stats {
            self.board.print(&evaluation.stats().join(", "));
        }
        let Evaluation { scene, sources, mut reports, .. } = evaluation;
        reports.extend(self.job.destination.output.approve(&self.disk).err().map(|mistake| *mistake));
        match scene.filter(|_| !reports.iter().any(Diagnostic::is_error)) {
            Some(scene) => {
                self.board.report(&reports, &sources);
                self.disk.forget_the_rest();
                self.controls.set.retain(|(name, _)| scene.params.iter().any(|param| param.name == *name));
                self.saved = Some(Arc::new(Loaded { scene, sources }));
            }
            None => {
                self.give_up(&reports, &sources);
                self.cause = None;
            }
        }
        Some(())
    }

    fn evaluate(&self, options: &Options) -> Option<Evaluation> {
        Some(evaluate(&self.job.scene, &*self.disk, options)).filter(|_| !self.disk.cancel.load(SeqCst))
    }

    fn give_up(&self, reports: &[Diagnostic], sources: &Sources) {
        self.board.report(reports, sources);
        let mistakes =
            rts::language::diag::words::counted(reports.iter().filter(|report| report.is_error()).count(), "mistake");
        let cause = self.cause.as_ref().map_or("", |(cause, _)| cause);
        self.board.status(format!("{cause}: {mistakes}; waiting for the next save"));
    }

    /// Gives the finished picture, unless the page's values make a mistake.
    fn preview(&mut self, saved: &Arc<Loaded>) -> Option<Option<Arc<Picture>>> {
        let is_tuned = !self.controls.set.is_empty() || self.controls.frame.is_some();
        if is_tuned && self.tuned.is_none() {
            let mut options =
                Options { set: [&self.job.options.set[..], &self.controls.set].concat(), ..self.job.options.clone() };
            if saved.scene.reel.animation.is_some() {
                // A `param` may change the film, and the frame on show may then lie past its end.
                let survey = || eval::survey(&self.job.scene, &*self.disk, &options);
                let reel = if self.controls.set.is_empty() { saved.scene.reel } else { survey() };
                let last = reel.animation.map_or(0, |animation| animation.frames - 1);
                (options.frame, options.reel) = (self.controls.frame.unwrap_or(options.frame).min(last), Some(reel));
            }
            let Evaluation { scene, sources, reports, .. } = self.evaluate(&options)?;
            self.board.report_preview(&reports, &sources);
            let Some(scene) = scene else { return Some(None) };
            self.tuned = Some(Arc::new(Loaded { scene, sources }));
        } else if !is_tuned {
            self.board.report_preview(&[], &saved.sources);
        }
        let loaded = self.tuned.as_ref().unwrap_or(saved);
        let moved = |[position, look_at]: [DVec3; 2]| loaded.scene.camera.moved(position, look_at);
        let camera: Camera = self.controls.orbit.map_or(loaded.scene.camera, moved);
        let show = |picture: Arc<Picture>, progress: f64| {
            self.board.show(View {
                loaded: loaded.clone(),
                controls: self.controls.clone(),
                camera,
                picture,
                progress,
            });
        };
        let shot = Shot { camera, ..loaded.scene.shot() };
        refine::render(&shot, &self.disk.cancel, self.job.is_viewed.then_some(&show)).map(Some)
    }
}
