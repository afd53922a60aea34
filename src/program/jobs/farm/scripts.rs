//! The scripts that Slurm runs, and the arguments that submit them. All that a user wrote is quoted.

use super::passed::Passed;
use crate::program::parts::gathering::runs;

pub const RENDER: &str = "render.sh";
pub const MERGE: &str = "merge.sh";

/// Arguments and paths hold no NUL, which is all that cannot be quoted.
pub fn quoted(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

/// Splits shards, which are in order, among arrays of at most `size` tasks. Each comes with the shard of its task 0.
pub fn arrays(shards: &[u32], size: u32) -> impl Iterator<Item = (u32, &[u32])> {
    let first_of = move |shard: u32| (shard - 1) / size * size + 1;
    shards.chunk_by(move |a, b| first_of(*a) == first_of(*b)).map(move |shards| (first_of(shards[0]), shards))
}

/// With `afterany`, a job runs however the others end. With `afterok`, one failed task would leave it pending for ever.
fn dependency(after: &[String]) -> Option<String> {
    (!after.is_empty()).then(|| format!("--dependency=afterany:{}", after.join(":")))
}

/// The paths are absolute.
pub struct Scripts<'a> {
    pub program: String,
    pub folder: String,
    pub jobs: u32,
    pub passed: &'a Passed,
}

impl Scripts<'_> {
    fn start(&self) -> String {
        let [folder, program] = [&self.folder, &self.program].map(|path| quoted(std::slice::from_ref(path)));
        format!("#!/bin/sh\nset -eu\ncd {folder}\nrts={program}\n")
    }

    /// The script that renders a shard. It takes the shard of its array's task 0.
    pub fn render(&self, words: &[String], has_threads: bool) -> String {
        let threads = if has_threads { "" } else { " --threads \"${SLURM_CPUS_ON_NODE:-1}\"" };
        format!(
            "{}shard=$(($1 + SLURM_ARRAY_TASK_ID))\n\
             exec \"$rts\" render --shard \"$shard/{}\" -o \"parts/$shard.part\" --frozen files --resume{threads} {}\n",
            self.start(),
            self.jobs,
            quoted(words)
        )
    }

    pub fn merge(&self, words: &[String]) -> String {
        format!("{}\"$rts\" merge parts/*.part {}\nrm -r plan.json parts files\n", self.start(), quoted(words))
    }

    /// The user's options come after those that they may override, and before those that they may not.
    fn sbatch(&self, name: &str, log: &str, own: Vec<String>) -> Vec<String> {
        let log = format!("--output={}/logs/{log}.log", self.folder.replace('%', "%%"));
        let usual = [format!("--job-name={name}"), format!("--chdir={}", self.folder), log];
        [&usual[..], &self.passed.words, &["--parsable".into()], &own].concat()
    }

    /// One of [`arrays`]. `earlier` are the farm's other arrays that are in the queue.
    pub fn rendering(&self, first: u32, shards: &[u32], earlier: &[String]) -> Vec<String> {
        let tasks = runs(&shards.iter().map(|shard| shard - first).collect::<Vec<_>>(), ",");
        let mut own = Vec::new();
        match self.passed.throttle {
            None => own.push(format!("--array={tasks}")),
            Some(throttle) => {
                own.push(format!("--array={tasks}%{throttle}"));
                // Slurm throttles each array by itself, so they take turns.
                own.extend(dependency(earlier));
            }
        }
        own.extend([format!("{}/{RENDER}", self.folder), first.to_string()]);
        self.sbatch("rts-render", "render-%A_%a", own)
    }

    /// The merge runs even if a shard has failed, and then names what is missing.
    pub fn merging(&self, after: &[String], waits: bool) -> Vec<String> {
        let own = dependency(after).into_iter().chain(waits.then(|| "--wait".into()));
        self.sbatch("rts-merge", "merge-%j", own.chain([format!("{}/{MERGE}", self.folder)]).collect())
    }
}
