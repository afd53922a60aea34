//! A thread that checks one open script, and then watches the files that it read.

use super::buffers::{Buffer, Buffers, identity};
use super::findings::{self, Finding};
use super::overlay::{Overlay, Store};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};
use rts::language::eval::{self, Options};
use rts::language::value::{Host, Value};
use rts::tools::ide::hover;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Most runs end within this. Waiting for them keeps their reports from blinking at each keystroke.
const HEAD_START: Duration = Duration::from_millis(25);
const POLL: Duration = Duration::from_millis(300);
/// A stack of this size has room to drop the deepest tree.
const STACK: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Parses and resolves, which always ends soon.
    Names,
    /// Does all that `rts check` does.
    Run,
}

#[derive(Clone)]
pub struct Job {
    /// No two jobs of a server share one.
    pub serial: u64,
    pub main: Arc<Buffer>,
    pub buffers: Arc<Buffers>,
}

pub struct Checked {
    pub stage: Stage,
    pub findings: Vec<Finding>,
    /// The identities of the scripts that were asked for.
    pub scripts: HashSet<PathBuf>,
    /// The values to show on hover, by the identity of a file and the offset of a name in it.
    pub values: HashMap<PathBuf, HashMap<u32, String>>,
}

/// What a checker has to tell. Each item has the serial of its job.
pub enum News {
    Checked(u64, Checked),
    /// A file that it read has changed on the disk.
    Stale(u64),
}

pub struct Checker {
    jobs: Sender<Job>,
    wanted: Arc<AtomicU64>,
}

impl Checker {
    pub fn start(stage: Stage, tell: Sender<News>) -> Self {
        let (jobs, queue) = unbounded();
        let wanted = Arc::<AtomicU64>::default();
        let worker = Worker { stage, queue, tell, wanted: wanted.clone(), store: Arc::default() };
        std::thread::Builder::new().stack_size(STACK).spawn(move || worker.work()).expect("a thread can be started");
        Self { jobs, wanted }
    }

    /// Cancels the job before.
    pub fn submit(&self, job: Job) {
        self.wanted.store(job.serial, Relaxed);
        // The thread ends only once this is dropped.
        let _ = self.jobs.send(job);
    }
}

impl Drop for Checker {
    fn drop(&mut self) {
        self.wanted.store(u64::MAX, Relaxed);
    }
}

struct Worker {
    stage: Stage,
    queue: Receiver<Job>,
    tell: Sender<News>,
    wanted: Arc<AtomicU64>,
    store: Arc<Store>,
}

impl Worker {
    fn work(&self) -> Option<()> {
        let mut done = None;
        loop {
            match self.queue.recv_timeout(POLL) {
                Ok(job) if self.wanted.load(Relaxed) == job.serial => {
                    let start = Instant::now();
                    let checked = self.check(&job);
                    if self.stage == Stage::Names {
                        std::thread::sleep(HEAD_START.saturating_sub(start.elapsed()));
                    }
                    self.tell.send(News::Checked(job.serial, checked)).ok()?;
                    done = Some(job.serial);
                }
                Ok(_) => done = None,
                Err(RecvTimeoutError::Timeout) => {
                    if let Some(serial) = done.take_if(|_| !self.store.disk.changed().is_empty()) {
                        self.tell.send(News::Stale(serial)).ok()?;
                    }
                }
                Err(RecvTimeoutError::Disconnected) => return None,
            }
        }
    }

    fn check(&self, job: &Job) -> Checked {
        self.store.disk.start_over();
        let is_cancelled = || self.wanted.load(Relaxed) != job.serial;
        let host = Overlay::new(&self.store, &job.buffers, &is_cancelled);
        let mut shown = Vec::new();
        let mut show = |name, value: &Value| shown.extend(hover::shown(value).map(|text| (name, text)));
        let evaluation = super::guarded(|| match self.stage {
            Stage::Names => eval::resolve(&eval::with_deep_stack(|| job.main.script()), &host),
            Stage::Run => eval::evaluate_with(&job.main.source.path, &host, &Options::default(), &mut show),
        });
        let scripts = host.scripts();
        let mut values = HashMap::<&Path, HashMap<_, _>>::new();
        let findings = match &evaluation {
            Ok(evaluation) => {
                // A mesh whose line is broken for a moment stays loaded.
                if evaluation.reports.iter().all(|report| !report.is_error()) && !host.is_cancelled() {
                    self.store.disk.forget_the_rest();
                }
                for (name, value) in shown {
                    let (source, name) = evaluation.sources.locate(name);
                    values.entry(&source.path).or_default().insert(name.start, value);
                }
                super::guarded(|| findings::of(evaluation, job, &scripts))
            }
            Err(panic) => Err(panic.clone()),
        };
        Checked {
            stage: self.stage,
            findings: findings.unwrap_or_else(|panic| vec![Finding::of_panic(job, panic)]),
            scripts: scripts.keys().cloned().collect(),
            values: values.into_iter().map(|(path, values)| (identity(path), values)).collect(),
        }
    }
}

#[test]
fn a_run_that_is_no_longer_wanted_stops_before_its_limit() {
    let path = std::env::temp_dir().join("runaway.rts");
    let tell = unbounded().0;
    let source = Arc::new(rts::language::source::Source::new(&path, "let before = 1\nwhile true {}"));
    let main = Buffer::new(gen_lsp_types::Uri::from_file_path(&path).unwrap(), 1, source);
    let job = Job { serial: 1, main: main.clone(), buffers: Arc::new(Buffers([(identity(&path), main)].into())) };
    let (jobs, queue) = unbounded();
    let checker = Checker { jobs, wanted: Arc::new(job.serial.into()) };
    let worker = Worker { stage: Stage::Run, queue, tell, wanted: checker.wanted.clone(), store: Arc::default() };
    checker.submit(Job { serial: 2, ..job.clone() });
    let checked = worker.check(&job);
    assert_eq!((checked.values[&identity(&path)][&4].as_str(), checked.findings.len()), ("1", 0));
}
