//! The files as one check sees them: the open texts in place of their files, and reading that an edit can walk away from.

use super::buffers::{Buffers, identity};
use crossbeam_channel::{RecvTimeoutError, bounded};
use rts::disk::Disk;
use rts::language::syntax::Script;
use rts::language::value::{Decoded, Decoder, FileError, Host};
use rts::sync::lock;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// How often a check that waits for a file asks whether it is still wanted.
const GLANCE: Duration = Duration::from_millis(2);

/// Scripts by the identity of their files, with `None` for a file that could not be read.
pub type Scripts = HashMap<PathBuf, Option<Arc<Script>>>;

/// What a checker keeps from one check to the next.
#[derive(Default)]
pub struct Store {
    pub disk: Disk,
    /// Each is held while its file is read, so that the next check waits for that and does not read it again.
    gates: Mutex<HashMap<PathBuf, Arc<Mutex<()>>>>,
}

pub struct Overlay<'a> {
    store: &'a Arc<Store>,
    buffers: &'a Buffers,
    is_cancelled: &'a (dyn Fn() -> bool + Sync),
    scripts: Mutex<Scripts>,
    /// The files other than scripts that this check has asked for.
    asked: Mutex<HashSet<PathBuf>>,
}

impl<'a> Overlay<'a> {
    pub fn new(store: &'a Arc<Store>, buffers: &'a Buffers, is_cancelled: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self { store, buffers, is_cancelled, scripts: Mutex::default(), asked: Mutex::default() }
    }

    /// The scripts that this check has asked for.
    pub fn scripts(&self) -> Scripts {
        lock(&self.scripts).clone()
    }

    /// Reads on another thread, which goes on alone if the check is cancelled.
    fn load<T: Send + 'static>(
        &self,
        path: &Path,
        read: impl FnOnce(&Disk, &Path) -> Result<T, FileError> + Send + 'static,
    ) -> Result<T, FileError> {
        let cancelled = || Err(FileError::new("the check was cancelled", "wait for the next"));
        if self.is_cancelled() {
            return cancelled();
        }
        if !lock(&self.asked).insert(path.into()) {
            return read(&self.store.disk, path);
        }
        let gate = lock(&self.store.gates).entry(path.into()).or_default().clone();
        let (give, result) = bounded(1);
        let store = self.store.clone();
        let path = path.to_owned();
        std::thread::spawn(move || {
            let _held = lock(&gate);
            drop(give.send(rts::language::eval::with_deep_stack(|| read(&store.disk, &path))));
        });
        loop {
            match result.recv_timeout(GLANCE) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Timeout) if self.is_cancelled() => return cancelled(),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(FileError::new("rts failed on it", "this is a bug in rts; please report it"));
                }
            }
        }
    }
}

impl Host for Overlay<'_> {
    fn script(&self, path: &Path) -> Result<Arc<Script>, FileError> {
        let script = self.buffers.get(path).map_or_else(|| self.store.disk.script(path), |buffer| Ok(buffer.script()));
        lock(&self.scripts).insert(identity(path), script.clone().ok());
        script
    }

    fn read(&self, path: &Path, decoder: Decoder) -> Result<Decoded, FileError> {
        self.load(path, move |disk, path| disk.read(path, decoder))
    }

    fn find(&self, naming: &Path, written: &str) -> PathBuf {
        self.store.disk.find(naming, written)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        identity(path)
    }

    /// Drops the line, which would be shown again at every keystroke.
    fn print(&self, _: &str) {}

    fn memory_used(&self) -> u64 {
        self.store.disk.memory_used()
    }

    fn is_cancelled(&self) -> bool {
        (self.is_cancelled)()
    }
}

#[test]
fn a_cancelled_check_does_not_wait_for_a_file() {
    let store = Arc::default();
    let buffers = Buffers::default();
    let (start, started) = bounded(1);
    let (_finish, finished) = bounded::<()>(0);
    let endless = move |_: &Disk, _: &Path| {
        start.send(()).unwrap();
        Ok(finished.recv_timeout(Duration::from_secs(60)))
    };
    let outcome = Overlay::new(&store, &buffers, &|| !started.is_empty()).load(Path::new("large.obj"), endless);
    assert_eq!(outcome.unwrap_err().reason, "the check was cancelled");
}
