//! `rts watch`: renders again whenever a file that the scene read changes.
//!
//! One thread evaluates and renders, and posts what it has on the [`Board`]. The terminal and the page each read the
//! board at their own pace. The follower and the page ring the [`Bell`].

mod bell;
mod board;
mod follow;
mod previewing;
mod printer;
mod refine;
mod route;
mod server;
mod socket;
mod state;
pub mod terminal;

pub use bell::{Bell, Event};
pub use board::Board;
pub use server::serve;

use super::device;
use follow::Follower;
use previewing::{Loaded, Preview};
use printer::Printer;
use refine::Rendering;
use rts::disk::{Destination, Disk};
use rts::language::diag::Diagnostic;
use rts::language::diag::words::{counted, duration};
use rts::language::eval::{Evaluation, Memory, Options, with_deep_stack};
use rts::language::source::Sources;
use rts::language::value::Host;
use rts::preview::Usage;
use rts::tracer::film::Pass;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

/// While the output is due and is not the picture on show, it gets at least this long after each of those.
const OUTPUTS_TURN: Duration = Duration::from_millis(150);
/// A control must rest this long before its picture is refined. In a drag that work would be lost, and slow the browser.
const LULL: Duration = Duration::from_millis(60);

pub struct Job {
    pub scene: PathBuf,
    pub options: Options,
    pub destination: Destination,
    pub passes: Vec<Pass>,
    pub poll: bool,
    pub stats: bool,
    /// Whether anyone looks at unfinished pictures.
    pub is_viewed: bool,
    pub has_page: bool,
}

/// Why the files must be evaluated, and their picture written.
struct Cause {
    what: String,
    when: Instant,
    /// How many actions the page had sent by then.
    actions: u64,
}

struct Watch<'a> {
    job: &'a Job,
    board: &'a Board,
    bell: &'a Bell,
    disk: Arc<Disk>,
    memory: Memory,
    printer: Arc<Printer>,
    cause: Option<Cause>,
    /// As the files say, unless they have changed or hold a mistake.
    saved: Option<Loaded>,
    preview: Preview,
    /// How many of the page's actions it has shown a picture for.
    actions: u64,
    /// The output's picture, where that is not the one on show.
    output: Option<Rendering>,
}

/// Watches until [`Event::Quit`].
pub fn run(job: &Job, board: &Arc<Board>, bell: &Bell, events: &Receiver<Event>) {
    let follower = Follower::new(job.poll, board.clone());
    let printer = Arc::new(Printer::new(board.clone()));
    let mut disk = Disk::new(bell.cancel.clone());
    let following = follower.clone();
    let printing = printer.clone();
    disk.on_read = Some(Box::new(move |path| following.add(path)));
    disk.on_print = Some(Box::new(move |line| printing.print(line)));
    let disk = Arc::new(disk);
    follower.start(disk.clone(), bell.clone());
    let cause = Some(Cause { what: job.scene.display().to_string(), when: Instant::now(), actions: 0 });
    let preview = Preview::default();
    let memory = Memory::default();
    let mut watch =
        Watch { job, board, bell, disk, memory, printer, cause, saved: None, preview, actions: 0, output: None };
    let mut waited = None;
    loop {
        bell.start_over();
        for event in waited.into_iter().chain(events.try_iter()) {
            match event {
                Event::Quit => return,
                Event::Changed(paths) => watch.hear_of(&paths),
                Event::Tuned | Event::Steered => {}
            }
        }
        waited = watch.work().and_then(|pause| match pause {
            Some(due) => events.recv_timeout(due.saturating_duration_since(Instant::now())).ok(),
            None => {
                follower.keep_only(watch.disk.reading().keys().map(|path| watch.disk.locate(path)));
                events.recv().ok()
            }
        });
    }
}

/// Whatever gives `None` here does so if it is cancelled.
impl Watch<'_> {
    fn hear_of(&mut self, paths: &[PathBuf]) {
        // The news may have crossed with the reading.
        if self.cause.is_some() || !self.disk.changed().is_empty() {
            let names: Vec<String> = paths.iter().take(3).map(|path| path.display().to_string()).collect();
            let what = format!("{}{} changed", names.join(", "), if paths.len() > 3 { " and more" } else { "" });
            let actions = self.board.with_tuning(|tuning| tuning.actions);
            self.cause = Some(Cause { what, when: Instant::now(), actions });
            (self.saved, self.output) = (None, None);
        }
    }

    /// Does what is due, the preview first. It gives the time at which to go on, if a film is playing or a control moving.
    fn work(&mut self) -> Option<Option<Instant>> {
        if self.cause.is_some() && self.saved.is_none() {
            self.load()?;
        }
        self.bell.catch_up();
        let (next_frame, inputs, actions) = self.board.with_tuning(|tuning| {
            let next_frame = tuning.keep_time(self.board.opened.elapsed());
            (next_frame.and_then(|due| self.board.opened.checked_add(due)), tuning.inputs(), tuning.actions)
        });
        if self.job.is_viewed {
            self.stage(inputs)?;
            self.sketch(next_frame)?;
        }
        self.bell.lower_shield();
        let is_moving = std::mem::replace(&mut self.actions, actions) != actions;
        if next_frame.is_none() {
            if is_moving {
                return Some(Some(Instant::now() + LULL));
            }
            self.refine()?;
        }
        self.board.settle(actions);
        self.write(next_frame.map(|due| due.max(Instant::now() + OUTPUTS_TURN)))?;
        Some(next_frame)
    }

    /// Writes the output, if that is due and its picture is finished by some time.
    fn write(&mut self, until: Option<Instant>) -> Option<()> {
        let (Some(cause), Some(Loaded { scene, sources })) = (&self.cause, &self.saved) else { return Some(()) };
        let mut picture = self.preview.picture_of(scene);
        if picture.is_none() {
            let output = self.output.get_or_insert_with(|| Rendering::new(scene.clone(), &self.disk.cancel));
            output.advance(until)?;
            picture = output.finished.clone();
        }
        let Some(picture) = picture else { return Some(()) };
        let picture =
            device::shot(scene).with_layers(Arc::unwrap_or_clone(picture), &self.job.passes, &self.disk.cancel)?;
        self.board.report_more(&scene.late_reports(), sources);
        if self.job.stats {
            self.board.print(&device::stats().join(", "));
        }
        let name = self.job.destination.output.path().display();
        let size = format!("{}x{}", picture.look.width, picture.look.height);
        match self.job.destination.write_or_rescue(&picture) {
            Ok(()) => self.board.status(format!(
                "{}: wrote {name} ({size}) in {}",
                cause.what,
                duration(cause.when.elapsed())
            )),
            Err(unwritten) => self.give_up(&[*unwritten.report], sources),
        }
        (self.cause, self.output) = (None, None);
        Some(())
    }

    fn load(&mut self) -> Option<()> {
        self.board.begin();
        self.disk.start_over();
        self.preview.forget_runs();
        let (evaluation, printed) = self.evaluate(&self.job.options, true)?;
        self.board.keep_printed(printed);
        if self.job.stats {
            self.board.print(&evaluation.stats().join(", "));
        }
        let Evaluation { scene, sources, mut reports, .. } = evaluation;
        reports.extend(self.job.destination.output.approve(&self.disk).err().map(|mistake| *mistake));
        let scene = scene.filter(|_| !reports.iter().any(Diagnostic::is_error));
        if self.job.has_page {
            let scripts: Vec<_> = sources.paths().filter_map(|path| self.disk.script(path).ok()).collect();
            let usage = with_deep_stack(|| Usage::of(&scripts));
            let actions = self.cause.as_ref().map_or(0, |cause| cause.actions);
            self.board.with_tuning(|tuning| tuning.hear_of_save(usage, scene.as_ref(), actions));
        }
        let Some(scene) = scene else {
            self.give_up(&reports, &sources);
            self.cause = None;
            return Some(());
        };
        self.board.report(&reports, &sources);
        self.disk.forget_the_rest();
        self.saved = Some(Loaded { scene: Arc::new(scene), sources });
        Some(())
    }

    /// Gives what the script printed too, which the terminal gets if that is aloud.
    fn evaluate(&mut self, options: &Options, is_aloud: bool) -> Option<(Evaluation, Vec<String>)> {
        let outcome = self.printer.during(is_aloud, || self.memory.evaluate(&self.job.scene, &*self.disk, options));
        self.unless_cancelled(outcome)
    }

    fn unless_cancelled<T>(&self, result: T) -> Option<T> {
        (!self.disk.cancel.load(SeqCst)).then_some(result)
    }

    fn give_up(&self, reports: &[Diagnostic], sources: &Sources) {
        self.board.report(reports, sources);
        let mistakes = counted(reports.iter().filter(|report| report.is_error()).count(), "mistake");
        let cause = self.cause.as_ref().map_or("", |cause| &cause.what);
        self.board.status(format!("{cause}: {mistakes}; waiting for the next save"));
    }
}
