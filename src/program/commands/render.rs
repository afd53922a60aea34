//! `rts render`.

use crate::program::failure::{Done, Failure};
use crate::program::jobs::still::{self, Still};
use crate::program::jobs::{film, shard};
use crate::program::options::{FilmOptions, PictureOptions};
use rts::language::diag::Code;
use rts::stderr::say;
use rts::tracer::film::Shard;
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    film: FilmOptions,
    #[command(flatten)]
    sharding: ShardOptions,
    #[command(flatten)]
    picture: PictureOptions,
    /// Render for this long, as in 30s, 5m or 1h; with --samples, at most that many
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    time: Option<Duration>,
    /// Go on from the work that an unfinished run kept [default: the output's name, .part]
    #[arg(long, value_name = "FILE", require_equals = true)]
    resume: Option<Option<PathBuf>>,
    /// Show the picture in the terminal too
    #[arg(long)]
    show: bool,
}

#[derive(clap::Args)]
#[group(skip)]
struct ShardOptions {
    /// Render one of N shares of the work, counted from 1, to a part for `rts merge`
    #[arg(long, value_name = "I/N", value_parser = shard, requires = "output", conflicts_with = "plain")]
    shard: Option<Shard>,
    /// Whether the merged output will have alpha. Without this, a `transparent` scene is rendered both ways
    #[arg(long, requires = "shard", value_name = "true|false", hide_possible_values = true)]
    alpha: Option<bool>,
    /// Read the scene's files from the copy that `rts farm` made
    #[arg(long, requires = "shard", value_name = "FOLDER")]
    frozen: Option<PathBuf>,
}

fn shard(text: &str) -> Result<Shard, String> {
    let numbers = text.split_once('/').and_then(|(which, of)| which.trim().parse().ok().zip(of.trim().parse().ok()));
    let shard = numbers.map(|(which, of)| Shard { which, of });
    shard.filter(|shard| (1..=shard.of).contains(&shard.which) && shard.of <= Shard::MOST).ok_or_else(|| {
        format!("write which share, from 1, and of how many, up to {}, as in `--shard 3/8`", Shard::MOST)
    })
}

pub fn run(arguments @ Arguments { picture: options, .. }: &Arguments) -> Done {
    options.device.start(if options.quiet { drop } else { say })?;
    let frames = arguments.film.frames(options);
    let shard = arguments.sharding.shard;
    if frames.is_none() && shard.is_none() {
        let resume = arguments.resume.clone();
        return still::run(&Still { picture: options, time: arguments.time, resume, show: arguments.show });
    }
    let for_stills = [
        ("--time", arguments.time.is_some()),
        ("--show", arguments.show),
        ("--resume=FILE", matches!(arguments.resume, Some(Some(_)))),
    ];
    if let Some((option, _)) = for_stills.into_iter().find(|(_, is_given)| *is_given) {
        let help = "leave it out: `--samples` sets the time that a frame takes, and a bare `--resume` goes on";
        return Err(Failure::new(Code::Usage, format!("`{option}` is for a whole still, not a film or a shard"), help));
    }
    let resumes = arguments.resume.is_some();
    let alpha = arguments.sharding.alpha;
    let frozen = arguments.sharding.frozen.as_deref();
    match shard {
        Some(shard) => shard::run(shard::Request { picture: options, frames, shard, alpha, frozen, resumes }),
        None => frames.map_or(Ok(()), |frames| film::run(options, frames, resumes)),
    }
}
