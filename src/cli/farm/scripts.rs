//! The scripts that Slurm runs, and the arguments that submit them. All that a user wrote is quoted.

use crate::files::shards::runs;

pub const RENDER: &str = "render.sh";
pub const MERGE: &str = "merge.sh";

/// Arguments and paths hold no NUL, which is all that cannot be quoted.
pub fn quoted(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

/// The paths are absolute.
pub struct Scripts<'a> {
    pub program: String,
    pub folder: String,
    pub jobs: u32,
    /// The user's options for `sbatch`.
    pub passed: &'a [String],
}

impl Scripts<'_> {
    fn start(&self) -> String {
        let [folder, program] = [&self.folder, &self.program].map(|path| quoted(std::slice::from_ref(path)));
        format!("#!/bin/sh\nset -eu\ncd {folder}\nrts={program}\n")
    }

    /// It takes the shard of its array's task 0.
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
        [&usual[..], self.passed, &["--parsable".into()], &own].concat()
    }

    /// The arrays that render these shards, which are in order, each with the shard of its task 0.
    pub fn arrays(&self, shards: &[u32], size: u32) -> Vec<(u32, Vec<String>)> {
        let array = |shards: &[u32]| {
            let first = (shards[0] - 1) / size * size + 1;
            let tasks = runs(&shards.iter().map(|shard| shard - first).collect::<Vec<_>>(), ",");
            let own = vec![format!("--array={tasks}"), format!("{}/{RENDER}", self.folder), first.to_string()];
            (first, self.sbatch("rts-render", "render-%A_%a", own))
        };
        shards.chunk_by(|a, b| (a - 1) / size == (b - 1) / size).map(array).collect()
    }

    /// With `afterany` it runs however the tasks end, and names what is missing. With `afterok`, one failed task would
    /// leave it pending for ever.
    pub fn merging(&self, after: &[String], waits: bool) -> Vec<String> {
        let dependency = (!after.is_empty()).then(|| format!("--dependency=afterany:{}", after.join(":")));
        let own = dependency.into_iter().chain(waits.then(|| "--wait".into()));
        self.sbatch("rts-merge", "merge-%j", own.chain([format!("{}/{MERGE}", self.folder)]).collect())
    }
}
