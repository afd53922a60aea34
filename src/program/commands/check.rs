//! `rts check`.

use crate::program::failure::{Done, Failure};
use crate::program::options::ScriptOptions;
use crate::program::session;
use rts::language::eval::evaluate;
use rts::report;
use rts::stderr;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Scripts, or folders of them
    #[arg(required = true)]
    scenes: Vec<PathBuf>,
    /// `json` prints one object a line on standard output
    #[arg(long, value_enum, default_value = "text")]
    format: Style,
    #[command(flatten)]
    script: ScriptOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Style {
    Text,
    Json,
}

pub fn run(arguments: &Arguments) -> Done {
    session::start_threads(None)?;
    let mut outcome = Ok(());
    for path in session::scripts(&arguments.scenes)? {
        let evaluation = evaluate(&path, &session::disk(Default::default(), false), &arguments.script.options());
        match arguments.format {
            Style::Text => stderr::show(&evaluation.reports, &evaluation.sources),
            Style::Json => {
                let line = |one| format!("{}\n", report::json(one, &evaluation.sources, &path));
                session::print(evaluation.reports.iter().map(line).collect::<String>())?;
            }
        }
        if evaluation.scene.is_none() {
            outcome = outcome.and(Err(Failure::of(&evaluation)));
        }
    }
    outcome
}
