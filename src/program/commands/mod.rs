//! The command line. Each command reads its arguments and hands the work on.

mod check;
mod devices;
mod doc;
mod farm;
mod fmt;
mod lsp;
mod merge;
mod new;
mod render;
mod test;
mod watch;

use super::failure::Done;
use super::session;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};

#[derive(Parser)]
#[command(
    name = "rts",
    version,
    about,
    after_help = "Example:\n  rts render scene.rts -o scene.png",
    max_term_width = 110
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write a starter scene, or one of the examples; never over a file
    #[command(after_help = "Example:\n  rts new\n  rts new cornell")]
    New(new::Arguments),
    /// Render a scene to a picture or a film
    #[command(
        after_help = "Example:\n  rts render scene.rts -o scene.png --size 1920x1080 --set count=12\n  rts render scene.rts --frames all -o film.gif"
    )]
    Render(render::Arguments),
    /// Render a scene again whenever it is saved
    #[command(after_help = "Example:\n  rts watch scene.rts --serve")]
    Watch(watch::Arguments),
    /// Join shards into a picture or a film, or make a picture of a partial render
    #[command(after_help = "Example:\n  rts merge *.part -o scene.png\n  rts merge scene.png.part -o so-far.png")]
    Merge(merge::Arguments),
    /// Render on a Slurm cluster
    #[command(after_help = "Example:\n  rts farm scene.rts --jobs 64 -o film.apng -- --cpus-per-task=16 --time=30")]
    Farm(farm::Arguments),
    /// List the processor and the GPUs, for `--device`
    #[command(after_help = "Example:\n  rts devices")]
    Devices,
    /// Report the mistakes in scenes, without rendering
    #[command(after_help = "Example:\n  rts check scene.rts --format json")]
    Check(check::Arguments),
    /// Lay scripts out in the one style
    #[command(after_help = "Example:\n  rts fmt scenes --check")]
    Fmt(fmt::Arguments),
    /// Explain a kind, a function, a constant or a keyword
    #[command(after_help = "Example:\n  rts doc sphere")]
    Doc(doc::Arguments),
    /// Serve an editor with reports, completion and more, over standard input and output
    #[command(after_help = "Example:\n  rts lsp")]
    Lsp(lsp::Arguments),
    /// Compare small renders of scenes with their golden pictures
    #[command(after_help = "Example:\n  rts test scenes --update")]
    Test(test::Arguments),
    /// Print a script that makes a shell complete rts's commands
    #[command(after_help = "Example:\n  source <(rts completions bash)")]
    Completions { shell: clap_complete::Shell },
}

pub fn run() -> Done {
    match parse() {
        Command::Render(arguments) => render::run(&arguments),
        Command::Watch(arguments) => watch::run(&arguments),
        Command::Merge(arguments) => merge::run(&arguments),
        Command::Farm(arguments) => farm::run(&arguments),
        Command::Devices => devices::run(),
        Command::Check(arguments) => check::run(&arguments),
        Command::Fmt(arguments) => fmt::run(&arguments),
        Command::Doc(arguments) => doc::run(&arguments),
        Command::New(arguments) => new::run(&arguments),
        Command::Completions { shell } => complete(shell),
        Command::Lsp(_) => lsp::run(),
        Command::Test(arguments) => test::run(&arguments),
    }
}

fn complete(shell: clap_complete::Shell) -> Done {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "rts", &mut script);
    session::print(script)
}

fn parse() -> Command {
    let first = std::env::args_os().nth(1).unwrap_or_default().to_string_lossy().into_owned();
    if first.to_lowercase().ends_with(".rts") {
        let message = format!(
            "say what to do with the scene, as in `rts render {}`",
            rts::language::diag::words::printable(&first)
        );
        Cli::command().error(ErrorKind::InvalidSubcommand, message).exit();
    }
    Cli::try_parse().unwrap_or_else(|error| with_tip(error).exit()).command
}

/// Other renderers take the output, and its size, in other ways.
fn with_tip(mut error: clap::Error) -> clap::Error {
    let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidArg) else { return error };
    let word = word.to_lowercase();
    let tip = match word.rsplit_once('.') {
        _ if error.kind() != ErrorKind::UnknownArgument => return error,
        Some((_, "png" | "ppm" | "pfm" | "exr" | "jpg" | "gif")) => "the output follows `-o`, as in `-o scene.png`",
        _ if matches!(&*word, "-w" | "--width" | "--height") || word.starts_with("+w") || word.starts_with("+h") => {
            "the picture's size is given as `--size 640x480`"
        }
        _ => return error,
    };
    error.remove(ContextKind::SuggestedArg);
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    error
}
