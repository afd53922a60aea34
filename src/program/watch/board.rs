//! What the watch has to show. A reader gets the latest, and may miss what came between.

use super::previewing::Loaded;
use rts::language::diag::{Diagnostic, words::printable};
use rts::language::source::Sources;
use rts::preview::{Action, Tuning, shortened};
use rts::report;
use rts::stderr::{self, say};
use rts::sync::lock;
use rts::tracer::film::Picture;
use serde_json::Value;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::time::Instant;
use tokio::sync::watch;

/// The most lines from `print` that stay in the terminal.
const PRINTED: usize = 8;

#[derive(Clone)]
pub struct View {
    pub loaded: Loaded,
    /// The pictures of one scene from one place have the same number.
    pub shot: u64,
    pub picture: Arc<Picture>,
    /// How far the render has come, from 0 to 1.
    pub progress: f64,
    /// The first page that wants it makes it.
    pub png: Arc<OnceLock<axum::body::Bytes>>,
}

/// What a run of the script had to say, for the page.
#[derive(Clone, Default)]
pub struct Remarks {
    pub has_errors: bool,
    pub reports: Vec<Value>,
    pub printed: Vec<String>,
}

impl Remarks {
    fn add(&mut self, reports: &[Diagnostic], sources: &Sources) {
        self.has_errors |= reports.iter().any(Diagnostic::is_error);
        self.reports.extend(reports.iter().map(|one| report::pieces(one, sources)));
    }
}

#[derive(Clone, Default)]
pub struct Posted {
    /// Goes up at every change, and `pictures` at every new view.
    pub version: u64,
    pub pictures: u64,
    /// How often the files have been read.
    saves: u64,
    pub view: Option<View>,
    pub status: String,
    /// Whether the files have changed since the output was written, or given up.
    pub is_busy: bool,
    pub tuning: Tuning,
    /// How many of the page's actions the picture has caught up with.
    pub settled: u64,
    /// Of the files as they are; and with the page's values, if it has any.
    pub saved: Arc<Remarks>,
    pub tuned: Option<Arc<Remarks>>,
    /// For the terminal.
    pub colored_reports: String,
    pub printed: Vec<String>,
}

impl Posted {
    /// Changes with every edit, and with the scene or the camera on show.
    pub fn subject(&self) -> [u64; 2] {
        [self.saves, self.view.as_ref().map_or(0, |view| view.shot)]
    }
}

pub struct Board {
    /// Whether reports, and whether all else, also go to standard error as plain lines.
    logs_reports: bool,
    logs_all: bool,
    /// What a film's clock counts from.
    pub opened: Instant,
    posted: Mutex<Posted>,
    /// These wake the terminal's thread, and the tasks of the pages.
    changed: Condvar,
    news: watch::Sender<()>,
}

impl Board {
    pub fn new(logs: bool, quiet: bool) -> Self {
        Self {
            logs_reports: logs,
            logs_all: logs && !quiet,
            opened: Instant::now(),
            posted: Mutex::new(Posted { is_busy: true, ..Posted::default() }),
            changed: Condvar::new(),
            news: watch::Sender::new(()),
        }
    }

    fn post<T>(&self, change: impl FnOnce(&mut Posted) -> T) -> T {
        let mut posted = lock(&self.posted);
        let result = change(&mut posted);
        posted.version += 1;
        self.changed.notify_all();
        self.news.send_replace(());
        result
    }

    pub fn latest(&self) -> Posted {
        lock(&self.posted).clone()
    }

    /// Waits until there is something newer than `version`.
    pub fn after(&self, version: u64) -> Posted {
        let waited = self.changed.wait_while(lock(&self.posted), |posted| posted.version == version);
        waited.unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// For a page, for as long as it is open.
    pub(super) fn subscribe(&self) -> watch::Receiver<()> {
        self.news.subscribe()
    }

    pub(super) fn has_pages(&self) -> bool {
        self.news.receiver_count() > 0
    }

    /// Gives whether the script must be run again.
    pub(super) fn act(&self, action: Action) -> bool {
        self.post(|posted| {
            let before = posted.tuning.inputs();
            posted.tuning.act(action, self.opened.elapsed());
            posted.tuning.inputs() != before
        })
    }

    /// What it changes shows with the next post, which is that of the picture that goes with it.
    pub(super) fn with_tuning<T>(&self, work: impl FnOnce(&mut Tuning) -> T) -> T {
        work(&mut lock(&self.posted).tuning)
    }

    pub(super) fn settle(&self, actions: u64) {
        self.post(|posted| posted.settled = actions);
    }

    pub(super) fn begin(&self) {
        self.post(|posted| {
            posted.is_busy = true;
            posted.saves += 1;
            posted.printed.clear();
        });
    }

    pub(super) fn show(&self, view: View) {
        self.post(|posted| (posted.view, posted.pictures) = (Some(view), posted.pictures + 1));
    }

    pub(super) fn status(&self, line: String) {
        if self.logs_all {
            say(&line);
        }
        self.post(|posted| (posted.status, posted.is_busy) = (printable(&line), false));
    }

    /// For the terminal.
    pub fn print(&self, line: &str) {
        if self.logs_all {
            return say(line);
        }
        self.post(|posted| {
            posted.printed.drain(..posted.printed.len().saturating_sub(PRINTED - 1));
            posted.printed.push(shortened(line));
        });
    }

    pub(super) fn keep_printed(&self, printed: Vec<String>) {
        self.post(|posted| Arc::make_mut(&mut posted.saved).printed = printed);
    }

    pub(super) fn report(&self, reports: &[Diagnostic], sources: &Sources) {
        self.post_reports(reports, sources, |posted| {
            posted.saved = Arc::new(Remarks { printed: posted.saved.printed.clone(), ..Remarks::default() });
            (posted.tuned, posted.colored_reports) = Default::default();
        });
    }

    pub(super) fn report_more(&self, reports: &[Diagnostic], sources: &Sources) {
        self.post_reports(reports, sources, |_| {});
    }

    fn post_reports(&self, reports: &[Diagnostic], sources: &Sources, first: impl FnOnce(&mut Posted)) {
        if self.logs_reports {
            stderr::show(reports, sources);
        }
        let colored: String =
            reports.iter().map(|one| report::text(one, sources, stderr::wants_color()) + "\n").collect();
        self.post(|posted| {
            first(posted);
            Arc::make_mut(&mut posted.saved).add(reports, sources);
            posted.colored_reports += &colored;
        });
    }

    /// For a run with the page's values.
    pub(super) fn tune(&self, reports: &[Diagnostic], sources: &Sources, printed: Vec<String>) {
        let mut remarks = Remarks { printed, ..Remarks::default() };
        remarks.add(reports, sources);
        self.post(|posted| posted.tuned = Some(Arc::new(remarks)));
    }

    pub(super) fn untune(&self) {
        self.post(|posted| posted.tuned = None);
    }
}
