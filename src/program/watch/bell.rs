//! Tells the thread that renders what has happened, and cancels its work where that is of no more use.

use rts::sync::lock;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// How long a control that has moved waits for the picture of its last place.
pub const PATIENCE: Duration = Duration::from_secs(1);

pub enum Event {
    Changed(Vec<PathBuf>),
    /// The script must be run with other values.
    Tuned,
    /// Any other action, such as an orbit.
    Steered,
    Quit,
}

/// How the work in hand is kept from being cancelled by a control. A save always cancels it.
#[derive(Clone, Copy, Default, PartialEq)]
enum Shield {
    /// While the files are read, which no control can spare.
    #[default]
    Whole,
    /// Up to the first picture, or a drag would never show any. It gives way to new values after [`PATIENCE`].
    Brief,
    None,
}

#[derive(Default)]
struct Guard {
    shield: Shield,
    /// Whether there is an action that the work in hand knows nothing of, and since when one that gives new values.
    is_behind: bool,
    waiting_since: Option<Instant>,
}

#[derive(Clone)]
pub struct Bell {
    pub(super) cancel: Arc<AtomicBool>,
    events: Sender<Event>,
    guard: Arc<Mutex<Guard>>,
}

impl Bell {
    pub fn new() -> (Self, Receiver<Event>) {
        let (events, heard) = channel();
        (Self { cancel: Arc::default(), events, guard: Arc::default() }, heard)
    }

    pub fn ring(&self, event: Event) {
        let is_urgent = matches!(event, Event::Changed(_) | Event::Quit);
        let has_values = matches!(event, Event::Tuned);
        // Nobody listens once the watch has ended. The event goes first, so that cancelled work always finds it.
        let _ = self.events.send(event);
        if is_urgent {
            return self.cancel.store(true, SeqCst);
        }
        let mut guard = lock(&self.guard);
        guard.is_behind = true;
        guard.waiting_since = guard.waiting_since.or(has_values.then(Instant::now));
        drop(guard);
        self.insist();
    }

    /// Cancels the work in hand if it is behind, and the shield allows it. Whoever rang calls this again after [`PATIENCE`].
    pub fn insist(&self) {
        let guard = lock(&self.guard);
        let is_due = match guard.shield {
            Shield::Whole => false,
            Shield::Brief => guard.waiting_since.is_some_and(|since| since.elapsed() >= PATIENCE),
            Shield::None => guard.is_behind,
        };
        if is_due {
            self.cancel.store(true, SeqCst);
        }
    }

    /// For new work, before the events are read.
    pub(super) fn start_over(&self) {
        let mut guard = lock(&self.guard);
        *guard = Guard::default();
        self.cancel.store(false, SeqCst);
    }

    /// For new work, before the controls are read.
    pub(super) fn catch_up(&self) {
        *lock(&self.guard) = Guard { shield: Shield::Brief, ..Guard::default() };
    }

    pub(super) fn lower_shield(&self) {
        lock(&self.guard).shield = Shield::None;
        self.insist();
    }
}
