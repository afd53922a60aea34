//! Slurm's commands.

use crate::cli::failure::{Done, Failure};
use crate::diag::Code;
use crate::files::reason;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

/// The default `MaxArraySize`.
pub const USUAL_ARRAY_SIZE: u32 = 1001;

fn failed(program: &str, why: &str) -> Failure {
    let help = "run this where Slurm's commands work; `--dry-run` prints the scripts without them";
    Failure::new(Code::Scheduler, format!("`{program}` {why}"), help)
}

/// What Slurm has to say of a failure goes straight to standard error.
fn start(program: &str, arguments: &[impl AsRef<std::ffi::OsStr>]) -> Done<Child> {
    let child = Command::new(program).args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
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
        let (job, task) = (job.parse().ok()?, task.parse().ok());
        (state != "COMPLETING").then_some(Queued { job, task, is_pending: state == "PENDING" })
    };
    let listed = ask("squeue", &["--me", "--all", "--noheader", "--array", "--format=%F %K %T"])?;
    Ok(listed.lines().filter_map(queued).collect())
}

pub fn cancel(job: u64) -> Done {
    ask("scancel", &[&job.to_string()]).map(drop)
}

/// Runs `sbatch --parsable`, and gives `noted` the job's number at once. Gives whether `sbatch` then ends well, which
/// under `--wait` is whether the job does.
pub fn submit(arguments: &[String], noted: impl FnOnce(u64) -> Done) -> Done<bool> {
    let mut child = start("sbatch", arguments)?;
    // The cluster's name may follow the number, and a site's own notices may come before it.
    let mut lines = child.stdout.take().into_iter().flat_map(|out| BufReader::new(out).lines().map_while(Result::ok));
    let job = lines.find_map(|line| line.split(';').next()?.trim().parse().ok());
    let outcome = job.map(noted);
    lines.for_each(drop);
    let is_good = child.wait().is_ok_and(|status| status.success());
    let help = "check the options after `--`; the same command then submits what is missing";
    outcome.unwrap_or_else(|| Err(Failure::new(Code::Scheduler, "`sbatch` took no job", help))).map(|()| is_good)
}
