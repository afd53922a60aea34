//! `rts merge`.

use crate::program::failure::Done;
use crate::program::jobs::merge::{self, Merge};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// All the shards of one job, or one interrupted render
    #[arg(required = true)]
    parts: Vec<PathBuf>,
    /// Where to write, as for `rts render`
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Write PPM as text (P3)
    #[arg(long)]
    plain: bool,
    /// Smooth the noise away, keeping edges and patterns
    #[arg(long)]
    denoise: bool,
}

pub fn run(Arguments { parts, output, plain, denoise }: &Arguments) -> Done {
    merge::run(&Merge { parts, output, plain: *plain, denoise: *denoise })
}
