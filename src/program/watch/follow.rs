//! Notices when a file that the scene read has changed.
//!
//! It watches folders, since a watch on a file dies at the first save by rename. An event only makes it look: what
//! counts is whether the bytes differ from those that were read.

use super::{Bell, Board, Event, route};
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use rts::disk::Disk;
use rts::sync::lock;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// One save is a burst of events. It is over after this much quiet.
const QUIET: Duration = Duration::from_millis(8);
/// A file that is missing or empty is probably in the middle of being saved.
const GRACE: Duration = Duration::from_millis(150);
const POLL: Duration = Duration::from_millis(150);

/// The paths that an event names. None means that anything may have changed.
type Hint = Vec<PathBuf>;

pub struct Follower {
    watched: Mutex<Watched>,
    hints: Mutex<Receiver<Hint>>,
    hint: Sender<Hint>,
    board: Arc<Board>,
}

#[derive(Default)]
struct Watched {
    /// There is none when polling.
    watcher: Option<RecommendedWatcher>,
    files: BTreeSet<PathBuf>,
    entries: BTreeSet<PathBuf>,
    folders: BTreeSet<PathBuf>,
}

impl Follower {
    pub fn new(poll: bool, board: Arc<Board>) -> Arc<Self> {
        let (hint, hints) = channel();
        let events = hint.clone();
        let hear = move |event: notify::Result<notify::Event>| {
            drop(events.send(event.map(|event| event.paths).unwrap_or_default()))
        };
        // Under any other mask, reading a file raises an event.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = if poll { None } else { RecommendedWatcher::new(hear, config).ok() };
        Arc::new(Self {
            watched: Mutex::new(Watched { watcher, ..Watched::default() }),
            hints: Mutex::new(hints),
            hint,
            board,
        })
    }

    /// Called before the file is read, so that no change after the reading is missed.
    pub fn add(&self, file: &Path) {
        let mut watched = lock(&self.watched);
        if watched.files.insert(file.to_owned()) {
            self.cover(&mut watched, route::entries(file));
        }
    }

    pub fn keep_only(&self, files: impl Iterator<Item = PathBuf>) {
        lock(&self.watched).files = files.collect();
        self.renew(&[]);
    }

    /// Works the routes out again. The folders under `touched` may be new ones with old names.
    fn renew(&self, touched: &[PathBuf]) {
        let watched = &mut *lock(&self.watched);
        // A folder that is made while this runs raises no event in one that is not yet watched, so look until all is still.
        let routes =
            |watched: &Watched| watched.files.iter().flat_map(|file| route::entries(file)).collect::<BTreeSet<_>>();
        let mut entries = routes(watched);
        let wanted: BTreeSet<&Path> = entries.iter().filter_map(|entry| entry.parent()).collect();
        let is_stale =
            |folder: &PathBuf| !wanted.contains(&**folder) || touched.iter().any(|path| folder.starts_with(path));
        for folder in watched.folders.extract_if(.., is_stale) {
            // A folder that is gone has lost its watch already.
            let _ = watched.watcher.as_mut().map(|watcher| watcher.unwatch(&folder));
        }
        watched.entries.clear();
        while !entries.is_subset(&watched.entries) {
            self.cover(watched, entries);
            entries = routes(watched);
        }
    }

    fn cover(&self, watched: &mut Watched, entries: BTreeSet<PathBuf>) {
        for folder in entries.iter().filter_map(|entry| entry.parent()) {
            let Some(watcher) = watched.watcher.as_mut().filter(|_| !watched.folders.contains(folder)) else {
                continue;
            };
            match watcher.watch(folder, RecursiveMode::NonRecursive) {
                Ok(()) => drop(watched.folders.insert(folder.to_owned())),
                Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                    self.board.print("the system allows no more watches, so rts polls");
                    watched.watcher = None;
                    let _ = self.hint.send(Vec::new());
                }
                // It is gone, which its parent tells of, or it is one on the way that may not be listed.
                Err(_) => {}
            }
        }
        watched.entries.extend(entries);
    }

    /// Waits for an event that matters, and gives its paths.
    fn wait(&self, hints: &Receiver<Hint>, patience: Duration) -> Option<Hint> {
        let start = Instant::now();
        loop {
            let mut hint = hints.recv_timeout(patience.checked_sub(start.elapsed())?).ok()?;
            let watched = lock(&self.watched);
            let named = hint.len();
            hint.retain(|path| watched.entries.contains(path));
            if named == 0 || !hint.is_empty() {
                return Some(hint);
            }
        }
    }

    pub fn start(self: &Arc<Self>, disk: Arc<Disk>, bell: Bell) {
        let this = self.clone();
        std::thread::spawn(move || {
            let hints = lock(&this.hints);
            let is_hollow = |path: &PathBuf| !disk.locate(path).metadata().is_ok_and(|about| about.len() > 0);
            loop {
                let patience = if lock(&this.watched).watcher.is_some() { Duration::MAX } else { POLL };
                let mut touched = this.wait(&hints, patience).unwrap_or_default();
                let start = Instant::now();
                let changed = loop {
                    while start.elapsed() < GRACE
                        && let Some(more) = this.wait(&hints, QUIET)
                    {
                        touched.extend(more);
                    }
                    this.renew(&std::mem::take(&mut touched));
                    let changed = disk.changed();
                    if start.elapsed() >= GRACE || !changed.iter().any(is_hollow) {
                        break changed;
                    }
                };
                if !changed.is_empty() {
                    bell.ring(Event::Changed(changed));
                }
            }
        });
    }
}
