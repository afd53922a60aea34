//! What the watch has to show. A reader gets the latest, and may miss what came between.

use super::{Controls, Loaded};
use rts::language::diag::{Diagnostic, words::printable};
use rts::language::source::Sources;
use rts::report;
use rts::stderr::{self, say};
use rts::sync::lock;
use rts::tracer::film::Picture;
use rts::tracer::integrator::Camera;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

/// The most lines from `print` that stay on the screen.
const PRINTED: usize = 8;

#[derive(Clone)]
pub struct View {
    pub loaded: Arc<Loaded>,
    pub controls: Controls,
    pub camera: Camera,
    pub picture: Arc<Picture>,
    /// How far the render has come, from 0 to 1.
    pub progress: f64,
}

#[derive(Clone, Default)]
pub struct Posted {
    /// Goes up at every change, and `pictures` at every new view.
    pub version: u64,
    pub pictures: u64,
    pub view: Option<View>,
    pub status: String,
    pub is_busy: bool,
    pub has_errors: bool,
    /// As plain text, and for the terminal.
    pub reports: String,
    pub colored_reports: String,
    /// The reports that only the page's values cause.
    pub preview_reports: String,
    pub printed: Vec<String>,
}

#[derive(Default)]
pub struct Board {
    /// Whether reports, and whether all else, also go to standard error as plain lines.
    logs_reports: bool,
    logs_all: bool,
    posted: Mutex<Posted>,
    changed: Condvar,
}

fn texts<'a>(reports: impl IntoIterator<Item = &'a Diagnostic>, sources: &Sources, color: bool) -> String {
    reports.into_iter().map(|one| report::text(one, sources, color) + "\n").collect()
}

impl Board {
    pub fn new(logs: bool, quiet: bool) -> Self {
        Self { logs_reports: logs, logs_all: logs && !quiet, ..Self::default() }
    }

    fn post(&self, change: impl FnOnce(&mut Posted)) {
        let mut posted = lock(&self.posted);
        change(&mut posted);
        posted.version += 1;
        self.changed.notify_all();
    }

    pub fn latest(&self) -> Posted {
        lock(&self.posted).clone()
    }

    /// Waits until there is something newer than `version`, or for `patience`.
    pub fn after(&self, version: u64, patience: Duration) -> Posted {
        let waited = self.changed.wait_timeout_while(lock(&self.posted), patience, |posted| posted.version == version);
        waited.unwrap_or_else(std::sync::PoisonError::into_inner).0.clone()
    }

    pub(super) fn begin(&self) {
        self.post(|posted| (posted.is_busy, posted.printed) = (true, Vec::new()));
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

    pub(super) fn print(&self, line: &str) {
        if self.logs_all {
            return say(line);
        }
        self.post(|posted| {
            posted.printed.drain(..posted.printed.len().saturating_sub(PRINTED - 1));
            posted.printed.push(printable(&line.chars().take(500).collect::<String>()));
        });
    }

    pub(super) fn report(&self, reports: &[Diagnostic], sources: &Sources) {
        self.post(|posted| {
            posted.has_errors = reports.iter().any(Diagnostic::is_error);
            (posted.reports, posted.colored_reports, posted.preview_reports) = Default::default();
        });
        self.report_more(reports, sources);
    }

    pub(super) fn report_more(&self, reports: &[Diagnostic], sources: &Sources) {
        if self.logs_reports {
            stderr::show(reports, sources);
        }
        self.post(|posted| {
            posted.reports += &texts(reports, sources, false);
            posted.colored_reports += &texts(reports, sources, stderr::wants_color());
        });
    }

    pub(super) fn report_preview(&self, reports: &[Diagnostic], sources: &Sources) {
        self.post(|posted| posted.preview_reports = texts(reports.iter().filter(|one| one.is_error()), sources, false));
    }
}
