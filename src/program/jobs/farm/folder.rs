//! A farm's folder: the frozen scene, the scripts, the parts, the logs, and a note of what has been submitted.

use super::scripts::{MERGE, RENDER};
use crate::program::failure::{Done, Failure};
use crate::program::parts::gathering::Checked;
use rts::disk::{Disk, Frozen, Output, reason};
use rts::language::diag::Code;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::PathBuf;

/// This file marks the folder as a farm's, and is locked while jobs are submitted.
const LOCK: &str = "rts-farm.lock";
const PLAN: &str = "plan.json";

/// What has been submitted. Its file is there from when the folder is ready until the merge has succeeded.
#[derive(Default, Serialize, Deserialize)]
pub struct Plan {
    /// A hash of the scripts and of the scene's files.
    pub key: String,
    pub jobs: u32,
    /// For each job array, the shard of its task 0.
    pub arrays: BTreeMap<u64, u32>,
    pub merge: Option<u64>,
}

pub struct Folder {
    pub path: PathBuf,
    lock: File,
}

fn unwritable(path: &std::path::Path, error: &io::Error) -> Failure {
    let message = format!("`{}` cannot be written: {}", path.display(), reason(error));
    Failure::new(Code::Unwritable, message, "`--folder` names another place, which every node must see")
}

impl Folder {
    pub fn open(path: PathBuf) -> Done<Self> {
        let open = || {
            if !path.join(LOCK).exists() && path.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
                return Err(io::Error::other("it holds files that are not a farm's"));
            }
            std::fs::create_dir_all(&path)?;
            let lock = File::create(path.join(LOCK))?;
            std::fs::create_dir_all(path.join("logs"))?;
            // Some shared file systems have no locks, which is no reason to stop.
            match lock.try_lock() {
                Err(std::fs::TryLockError::WouldBlock) => Err(io::Error::other("another `rts farm` is at work there")),
                _ => Ok(lock),
            }
        };
        open().map_err(|error| unwritable(&path, &error)).map(|lock| Self { path, lock })
    }

    pub fn unlock(&self) {
        // The lock goes with the process in any case.
        let _ = self.lock.unlock();
    }

    pub fn plan(&self) -> Option<Plan> {
        let plan = serde_json::from_slice(&std::fs::read(self.path.join(PLAN)).ok()?).ok();
        // A quick merge may have cleared the folder just before its own number was noted.
        plan.filter(|_| self.path.join("files").exists())
    }

    pub fn note(&self, plan: &Plan) -> Done {
        let written = Output::new(&self.path.join(PLAN)).write(|out| Ok(serde_json::to_writer(out, plan)?));
        written.map_err(|error| unwritable(&self.path, &error))
    }

    /// Replaces whatever an earlier job left, but for its logs.
    pub fn prepare(&self, disk: &Disk, [render, merge]: &[String; 2], plan: &Plan) -> Done {
        let gone = |removed: io::Result<()>| removed.err().filter(|error| error.kind() != io::ErrorKind::NotFound);
        let prepare = || {
            gone(std::fs::remove_file(self.path.join(PLAN))).map_or(Ok(()), Err)?;
            for name in ["parts", "files"] {
                gone(std::fs::remove_dir_all(self.path.join(name))).map_or(Ok(()), Err)?;
            }
            std::fs::create_dir(self.path.join("parts"))?;
            Frozen::make(disk, &self.path.join("files"))?;
            std::fs::write(self.path.join(RENDER), render).and_then(|()| std::fs::write(self.path.join(MERGE), merge))
        };
        prepare().map_err(|error| unwritable(&self.path, &error)).and_then(|()| self.note(plan))
    }

    /// Whether a shard's part is there, and whole.
    pub fn has(&self, shard: u32, plan: &Plan) -> bool {
        let part = Checked::open(&self.path.join(format!("parts/{shard}.part")));
        part.is_ok_and(|part| {
            part.header.shard == [shard, plan.jobs] && part.header.release == env!("CARGO_PKG_VERSION")
        })
    }
}
