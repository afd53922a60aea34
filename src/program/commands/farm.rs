//! `rts farm`.

use crate::program::failure::Done;
use crate::program::jobs::farm::{self, Farm};
use crate::program::options::{FilmOptions, PictureOptions};
use rts::tracer::film::Shard;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// How many shards to split the work into
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(Shard::MOST)))]
    jobs: u32,
    /// Where the frozen scene, the parts and the logs go. Every node must see it [default: the output's name, .farm]
    #[arg(long, value_name = "FOLDER")]
    folder: Option<PathBuf>,
    /// Print the scripts and the commands that would submit them, and change nothing
    #[arg(long, conflicts_with_all = ["wait", "resume"])]
    dry_run: bool,
    /// Wait for the merge, and fail if it does
    #[arg(long)]
    wait: bool,
    /// Finish the job that is in the folder, from its frozen scene, though the scene has been edited since
    #[arg(long)]
    resume: bool,
    #[command(flatten)]
    film: FilmOptions,
    #[command(flatten)]
    picture: PictureOptions,
    /// Options for sbatch
    #[arg(last = true, value_name = "SBATCH_OPTIONS")]
    sbatch: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Done {
    farm::run(&Farm {
        picture: &arguments.picture,
        frames: arguments.film.frames(&arguments.picture),
        jobs: arguments.jobs,
        folder: arguments.folder.clone(),
        dry_run: arguments.dry_run,
        wait: arguments.wait,
        resume: arguments.resume,
        sbatch: &arguments.sbatch,
    })
}
