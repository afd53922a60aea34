//! Slurm's commands.

use crate::program::failure::{Done, Failure};
use rts::disk::reason;
use rts::language::diag::Code;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// The default `MaxArraySize`.
pub const USUAL_ARRAY_SIZE: u32 = 1001;

fn failed(program: &str, why: &str) -> Failure {
    let help = "run this where Slurm's commands work; `--dry-run` prints the scripts without them";
    Failure::new(Code::Scheduler, format!("`{program}` {why}"), help)
}

/// Whether an environment variable would change which jobs are listed or cancelled, or how one is submitted. People set
/// these for their own use of the commands, and no option turns them off.
fn interferes(variable: &str) -> bool {
    variable.starts_with("SQUEUE_")
        || variable.starts_with("SCANCEL_")
        || matches!(variable, "SBATCH_ARRAY_INX" | "SBATCH_WAIT")
}

/// What Slurm has to say of a failure goes straight to standard error.
fn start(program: &str, arguments: &[impl AsRef<std::ffi::OsStr>]) -> Done<Child> {
    let mut command = Command::new(program);
    for (variable, _) in std::env::vars_os() {
        if variable.to_str().is_some_and(interferes) {
            command.env_remove(variable);
        }
    }
    // The jobs must be looked for where they are sent, and only `sbatch` reads the first of these.
    if let Some(cluster) = std::env::var_os("SBATCH_CLUSTERS") {
        command.env("SLURM_CLUSTERS", cluster);
    }
    let child = command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
    child.map_err(|error| failed(program, &format!("cannot be run: {}", reason(&error))))
}

fn ask(program: &str, arguments: &[&str]) -> Done<String> {
    let output = start(program, arguments)?.wait_with_output().ok().filter(|output| output.status.success());
    output.map(|output| String::from_utf8_lossy(&output.stdout).into()).ok_or_else(|| failed(program, "failed"))
}

/// The most tasks that one array may have, if they are numbered from 0.
pub fn array_size() -> Done<u32> {
    let config = ask("scontrol", &["show", "config"])?.to_lowercase();
    let number = |name: &str| {
        let value = config.split_once(name)?.1.trim_start().strip_prefix('=')?.trim_start();
        value.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok()
    };
    match number("maxarraysize").unwrap_or(USUAL_ARRAY_SIZE).min(number("max_array_tasks").unwrap_or(u32::MAX)) {
        0 => {
            Err(Failure::new(Code::Scheduler, "this cluster allows no job arrays", "submit `--shard` renders yourself"))
        }
        size => Ok(size),
    }
}

/// A job, or a task of an array, that has yet to end.
pub struct Queued {
    pub job: u64,
    pub task: Option<u32>,
    pub is_pending: bool,
}

/// The user's jobs. One that is completing has ended, and is only being cleared away.
pub fn queue() -> Done<Vec<Queued>> {
    let queued = |line: &str| {
        let [job, task, state] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        let job = job.parse().ok()?;
        let task = task.parse().ok();
        (state != "COMPLETING").then_some(Queued { job, task, is_pending: state == "PENDING" })
    };
    let listed = ask("squeue", &["--me", "--all", "--noheader", "--array", "--format=%F %K %T"])?;
    Ok(listed.lines().filter_map(queued).collect())
}

pub fn cancel(job: u64) -> Done {
    ask("scancel", &[&job.to_string()]).map(drop)
}

/// A job that Slurm has taken, and its `sbatch`, which under `--wait` runs until the job ends.
pub struct Submission {
    pub job: u64,
    sbatch: Child,
}

/// Runs `sbatch --parsable` until it gives the job's number. `stop` is set by Ctrl-C.
pub fn submit(arguments: &[String], stop: &AtomicBool) -> Done<Submission> {
    if stop.load(Relaxed) {
        return Err(cut_short());
    }
    let mut sbatch = start("sbatch", arguments)?;
    let output = sbatch.stdout.take().into_iter();
    let mut lines = output.flat_map(|output| BufReader::new(output).split(b'\n').map_while(Result::ok));
    // The cluster's name may follow the number, and a site's own notices may come before it.
    let job = lines.find_map(|line| String::from_utf8_lossy(&line).split(';').next()?.trim().parse().ok());
    if let Some(job) = job {
        // `sbatch` must not block on what else it has to say.
        std::thread::spawn(move || lines.for_each(drop));
        return Ok(Submission { job, sbatch });
    }
    let status = sbatch.wait().ok();
    if stop.load(Relaxed) || status.is_some_and(was_signalled) {
        return Err(cut_short());
    }
    Err(if status.is_some_and(|status| status.success()) {
        let help = "check the options after `--`; if `squeue --me` shows a new job, cancel it before you try again";
        Failure::new(Code::Scheduler, "`sbatch` gave no job's number", help)
    } else {
        let help = "check the options after `--`; the same command then submits what is missing";
        Failure::new(Code::Scheduler, "`sbatch` took no job", help)
    })
}

fn cut_short() -> Failure {
    rts::stderr::say("interrupted; the same command submits what is missing");
    Failure::Interrupted
}

/// Ctrl-C reaches `sbatch` too, and may end it before rts has heard of it.
fn was_signalled(status: ExitStatus) -> bool {
    status.code().is_none()
}

/// How `sbatch` ended. Under `--wait`, it succeeds or fails as its job does.
pub enum Ending {
    Success,
    Failure,
    /// The job is not affected.
    Interrupted,
}

impl Submission {
    pub fn finish(mut self, stop: &AtomicBool) -> Ending {
        loop {
            match self.sbatch.try_wait() {
                Ok(Some(status)) if status.success() => return Ending::Success,
                Ok(Some(status)) if was_signalled(status) => return Ending::Interrupted,
                _ if stop.load(Relaxed) => {
                    // If that fails, it has ended already.
                    let _ = self.sbatch.kill().and_then(|()| self.sbatch.wait());
                    return Ending::Interrupted;
                }
                Ok(None) => std::thread::sleep(Duration::from_millis(10)),
                _ => return Ending::Failure,
            }
        }
    }
}
