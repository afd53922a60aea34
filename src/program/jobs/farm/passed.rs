//! The user's options for `sbatch`. Most are passed on as they are, but a few would undo what rts relies on.

use super::usage;
use crate::program::failure::Done;

/// The one-letter options that take no value, so that several can share a word, as in `-HQ`.
const FLAGS: &str = "HOQWsv";

#[derive(Default)]
pub struct Passed {
    /// What every `sbatch` is given.
    pub words: Vec<String>,
    /// The most shards that may run at once.
    pub throttle: Option<u32>,
    /// Given to an array, `--wait` would hold back the merge, so it counts as the farm's own.
    pub waits: bool,
}

impl Passed {
    pub fn sift(given: &[String]) -> Done<Self> {
        let mut passed = Self::default();
        let mut rest = given.iter().map(String::as_str);
        while let Some(word) = rest.next() {
            if word.starts_with("--") {
                passed.long_option(word, &mut rest)?;
            } else if let Some(letters) = word.strip_prefix('-') {
                passed.short_options(letters, &mut rest)?;
            } else {
                passed.words.push(word.into());
            }
        }
        Ok(passed)
    }

    fn long_option<'a>(&mut self, word: &'a str, rest: &mut impl Iterator<Item = &'a str>) -> Done {
        let (name, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        // `sbatch` takes any start of a name that no other option shares.
        let is = |shortest: &str, whole: &str| name.starts_with(shortest) && whole.starts_with(name);
        if is("--ar", "--array") {
            self.array(value.or_else(|| rest.next()))?;
        } else if is("--cluster", "--clusters") {
            return refuse_cluster();
        } else if name == "--wait" {
            self.waits = true;
        } else if !is("--qu", "--quiet") {
            // A quiet `sbatch` would keep the job's number to itself.
            self.words.push(word.into());
        }
        Ok(())
    }

    /// `letters` are any flags, and then at most one option with its value.
    fn short_options<'a>(&mut self, letters: &'a str, rest: &mut impl Iterator<Item = &'a str>) -> Done {
        let last = letters.trim_start_matches(|letter| FLAGS.contains(letter));
        for flag in letters[..letters.len() - last.len()].chars() {
            match flag {
                'Q' => {}
                'W' => self.waits = true,
                _ => self.words.push(format!("-{flag}")),
            }
        }
        if let Some(value) = last.strip_prefix('a') {
            self.array(if value.is_empty() { rest.next() } else { Some(value) })?;
        } else if last.starts_with('M') {
            return refuse_cluster();
        } else if !last.is_empty() {
            self.words.push(format!("-{last}"));
            // The next word is its value, whatever that looks like. Only `-k` can do without one.
            if last.len() == 1 && last != "k" {
                self.words.extend(rest.next().map(String::from));
            }
        }
        Ok(())
    }

    /// The indices follow from `--jobs` and from which shards are missing, so only the throttle is kept.
    fn array(&mut self, value: Option<&str>) -> Done {
        let throttle = value.and_then(|value| value.split_once('%')?.1.parse().ok());
        let Some(throttle) = throttle else {
            let help = "`--jobs` sets the number of tasks; to run at most 4 at once, write `--array=%4`";
            return Err(usage("a farm numbers its own tasks, so `--array` can only throttle them", help));
        };
        // To Slurm, 0 means no limit.
        self.throttle = (throttle > 0).then_some(throttle);
        Ok(())
    }
}

/// A later run would look for the jobs on the local cluster, and submit them all again.
fn refuse_cluster() -> Done {
    let help = "set `SLURM_CLUSTERS` to the cluster's name instead, which `squeue` and `scancel` obey too";
    Err(usage("a farm cannot follow jobs that `--clusters` sends elsewhere", help))
}
