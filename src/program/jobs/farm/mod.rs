//! A farm: a job array of shards on Slurm, and a merge that depends on it.

mod folder;
mod passed;
mod scripts;
mod slurm;

use super::sequence::Sequence;
use crate::program::failure::{Done, Failure};
use crate::program::movie::Movie;
use crate::program::options::{Frames, PictureOptions};
use crate::program::parts::fingerprint;
use crate::program::{session, signals};
use folder::{Folder, Plan};
use passed::Passed;
use rts::disk::{Output, reason};
use rts::language::diag::{Code, words::counted};
use rts::stderr::say;
use scripts::{Scripts, quoted};
use slurm::{Ending, Queued};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

pub struct Farm<'a> {
    pub picture: &'a PictureOptions,
    /// The frames of a film. A still has none.
    pub frames: Option<Frames>,
    /// How many shards the work is split into.
    pub jobs: u32,
    /// Where the farm's files go, unless it is beside the output.
    pub folder: Option<PathBuf>,
    /// Whether only to print what would be submitted.
    pub dry_run: bool,
    /// Whether to wait for the merge.
    pub wait: bool,
    /// Whether to finish the job that is in the folder, without reading the scene.
    pub resume: bool,
    /// The user's options for `sbatch`.
    pub sbatch: &'a [String],
}

fn usage(message: impl Into<String>, help: &str) -> Failure {
    Failure::new(Code::Usage, message, help)
}

fn nothing_to_resume(folder: &Path) -> Failure {
    usage(format!("`{}` holds no unfinished job", folder.display()), "leave out `--resume`")
}

fn text(path: &Path) -> Done<String> {
    let refuse = || usage(format!("`{}` is not UTF-8, so no script can name it", path.display()), "rename it");
    path.to_str().map(String::from).ok_or_else(refuse)
}

fn absolute(path: std::io::Result<PathBuf>) -> Done<String> {
    let lost =
        |error| usage(format!("a full path cannot be found: {}", reason(&error)), "give one that starts with `/`");
    text(&path.map_err(lost)?)
}

pub fn run(farm @ Farm { picture, .. }: &Farm) -> Done {
    let movie = picture.movie(farm.frames.is_some())?;
    let Output::File { name, path } = &movie.output else {
        return Err(usage("a farm writes to a file, not to a stream", "name one, as in `-o film.apng`"));
    };
    let place = farm.folder.clone().unwrap_or_else(|| name.with_added_extension("farm"));
    let passed = Passed::sift(farm.sbatch)?;
    let mut scripts = Scripts {
        program: absolute(std::env::current_exe())?,
        folder: absolute(std::path::absolute(&place))?,
        jobs: farm.jobs,
        passed: &passed,
    };
    if scripts.folder.contains('\\') {
        return Err(usage(
            "Slurm cannot write logs under a path with `\\` in it",
            "name another place with `--folder`",
        ));
    }
    let read = || read(farm, &movie, path, &scripts);
    if farm.dry_run {
        return read().and_then(|(_, texts, _)| print(&scripts, &texts));
    }
    let fresh = (!farm.resume).then(read).transpose()?;
    let stop = match &fresh {
        Some((sequence, ..)) => sequence.disk.cancel.clone(),
        None => signals::interruption(|| {}),
    };
    let size = slurm::array_size()?;
    // Opening a folder makes it.
    if farm.resume && !place.exists() {
        return Err(nothing_to_resume(&place));
    }
    let folder = Folder::open(place)?;
    // The queue comes first, so that a task which has left it has written its part by the time that is looked for.
    let queue = slurm::queue()?;
    let mut plan = match (folder.plan(), fresh) {
        (Some(plan), None) => plan,
        (Some(plan), Some((_, _, key))) if plan.key == key => plan,
        (None, None) => return Err(nothing_to_resume(&folder.path)),
        (Some(plan), _) if has_work(&folder, &plan, &queue) => {
            let name = folder.path.display();
            let message = format!("`{name}` holds work on another state of the scene, or with other options");
            let help = "add `--resume` to finish that; to start afresh, cancel its jobs and remove the folder";
            return Err(Failure::new(Code::Mismatch, message, help));
        }
        (_, Some((sequence, texts, key))) => {
            let plan = Plan { key, jobs: farm.jobs, ..Plan::default() };
            folder.prepare(&sequence.disk, &texts, &plan).map(|()| plan)?
        }
    };
    scripts.jobs = plan.jobs;
    submit(farm, &scripts, &folder, &mut plan, &queue, size, &stop)
}

/// Runs every frame, which finds the mistakes and the files. Gives those, the two scripts, and a hash of it all.
fn read<'a>(
    Farm { picture, frames, .. }: &'a Farm,
    movie: &Movie,
    output: &Path,
    scripts: &Scripts,
) -> Done<(Sequence<'a>, [String; 2], String)> {
    let sequence = Sequence::new(picture, frames.clone(), !movie.has_alpha(), None)?;
    let frames = sequence.frames.clone();
    movie.has_room_for(frames.len())?;
    sequence.read_ahead(true)?;
    sequence.approve_numbered(movie)?;
    movie.output.approve(&sequence.disk)?;

    let mut words = picture.words();
    match sequence.options.reel {
        Some(_) => words.push(format!("--frames={}..{}", frames.start, frames.end)),
        None => words.push(format!("--frame={}", frames.start)),
    }
    words.extend([format!("--alpha={}", movie.has_alpha()), "--".into(), text(&picture.scene)?]);
    let merging: Vec<_> =
        ["-o".into(), text(output)?].into_iter().chain(picture.plain.then(|| "--plain".into())).collect();
    let texts = [scripts.render(&words, picture.threads.is_some()), scripts.merge(&merging)];
    let key = fingerprint::hash(format!("{} {texts:?} {:?}", env!("CARGO_PKG_VERSION"), sequence.disk.reading()));
    Ok((sequence, texts, key))
}

fn print(scripts: &Scripts, [render, merge]: &[String; 2]) -> Done {
    let shards: Vec<u32> = (1..=scripts.jobs).collect();
    let mut commands = Vec::new();
    let mut jobs = Vec::new();
    for (first, shards) in scripts::arrays(&shards, slurm::USUAL_ARRAY_SIZE) {
        commands.push(scripts.rendering(first, shards, &jobs));
        jobs.push(format!("JOB{}", commands.len()));
    }
    commands.push(scripts.merging(&jobs, false));
    let commands: String = commands.iter().map(|words| format!("sbatch {}\n", quoted(words))).collect();
    let first = scripts::RENDER;
    let second = scripts::MERGE;
    session::print(format!("# {first}\n{render}\n# {second}\n{merge}\n# submitted with\n{commands}"))
}

fn has_work(folder: &Folder, plan: &Plan, queue: &[Queued]) -> bool {
    queue.iter().any(|one| plan.arrays.contains_key(&one.job) || plan.merge == Some(one.job))
        || (1..=plan.jobs).any(|shard| folder.has(shard, plan))
}

/// Submits the shards that are neither finished nor queued, and a merge after all that are queued.
fn submit(
    farm: &Farm,
    scripts: &Scripts,
    folder: &Folder,
    plan: &mut Plan,
    queue: &[Queued],
    size: u32,
    stop: &AtomicBool,
) -> Done {
    match queue.iter().find(|one| plan.merge == Some(one.job)) {
        Some(merge) if merge.is_pending => slurm::cancel(merge.job)?,
        Some(Queued { job, .. }) => {
            let message = format!("the merge is running, as job {job}");
            return Err(Failure::new(Code::Scheduler, message, "wait for it; if it fails, run this again"));
        }
        None => {}
    }
    plan.arrays.retain(|job, _| queue.iter().any(|one| one.job == *job));
    let queued: BTreeSet<u32> = queue.iter().filter_map(|one| Some(plan.arrays.get(&one.job)? + one.task?)).collect();
    let missing: Vec<u32> = (1..=plan.jobs).filter(|it| !queued.contains(it) && !folder.has(*it, plan)).collect();
    let arrays_of = |plan: &Plan| plan.arrays.keys().map(u64::to_string).collect::<Vec<_>>();
    for (first, shards) in scripts::arrays(&missing, size) {
        let array = slurm::submit(&scripts.rendering(first, shards, &arrays_of(plan)), stop)?;
        plan.arrays.insert(array.job, first);
        folder.note(plan)?;
        // The job is taken however `sbatch` ends, and the next submission notices an interruption.
        array.finish(stop);
    }
    let waits = farm.wait || scripts.passed.waits;
    let merge = slurm::submit(&scripts.merging(&arrays_of(plan), waits), stop)?;
    let job = merge.job;
    plan.merge = Some(job);
    folder.note(plan)?;
    folder.unlock();
    let logs = folder.path.join("logs");
    if !farm.picture.quiet {
        let shards = counted(plan.jobs as usize, "shard");
        let logs = logs.display();
        say(format!("submitted {} of {shards}, and the merge as job {job}; logs go to {logs}", missing.len()));
    }
    let ending = merge.finish(stop);
    if waits { conclude(ending, job, &logs) } else { Ok(()) }
}

/// Says how the wait for the merge, which is `job`, has ended.
fn conclude(ending: Ending, job: u64, logs: &Path) -> Done {
    match ending {
        Ending::Success => Ok(()),
        Ending::Interrupted => {
            say(format!("stopped waiting; the jobs go on, with the merge as job {job}"));
            Err(Failure::Interrupted)
        }
        // `sbatch` also fails when it loses touch with the controller.
        Ending::Failure if slurm::queue()?.iter().any(|one| one.job == job) => {
            let message = format!("`sbatch` stopped waiting, but the merge is still in the queue, as job {job}");
            Err(Failure::new(Code::Scheduler, message, "the jobs go on; `squeue --me` shows them"))
        }
        Ending::Failure => {
            let message = format!("the merge failed; the logs are in `{}`", logs.display());
            Err(Failure::new(Code::Scheduler, message, "run this again to submit what is missing"))
        }
    }
}
