//! Following a render from another thread.

use crate::sync::lock;
use crate::tracer::integrator::{self, Shot};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// Follows and cancels the work that [`Options::progress`](super::Options::progress) gives it to. Its clones are all one.
#[derive(Clone, Default)]
pub struct Progress {
    stop: Arc<AtomicBool>,
    latest: Arc<Mutex<Latest>>,
}

/// The render that began last, and the most samples that it may take.
#[derive(Default)]
struct Latest {
    counts: Arc<integrator::Progress>,
    most: f64,
}

impl Progress {
    /// One that has followed nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// How far the latest render has come, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        let Latest { counts, most } = &*lock(&self.latest);
        counts.share_of(*most)
    }

    /// Soon ends the scripts and the renders that it has been given to, and any that it is given to later.
    pub fn cancel(&self) {
        self.stop.store(true, Relaxed);
    }

    /// This tells a script that was cancelled from one with a mistake.
    pub fn is_cancelled(&self) -> bool {
        self.stop.load(Relaxed)
    }

    pub(super) fn stop(&self) -> Arc<AtomicBool> {
        self.stop.clone()
    }

    pub(super) fn begin(&self, shot: &Shot) -> Arc<integrator::Progress> {
        let counts = Arc::new(integrator::Progress { stop: self.stop(), ..Default::default() });
        let most = f64::from(shot.image.width) * f64::from(shot.image.height) * f64::from(shot.settings.samples());
        *lock(&self.latest) = Latest { counts: counts.clone(), most };
        counts
    }
}
