//! `rts fmt`.

use crate::program::failure::{Done, Failure};
use crate::program::scripts;
use crate::program::scripts::Text;
use crate::program::session;
use rts::disk::Output;
use rts::language::diag::{Code, Diagnostic};
use rts::language::source::{Source, Sources};
use rts::language::syntax::Script;
use rts::language::value::{FileError, Limits};
use rts::stderr::{self, say};
use rts::tools::format::format;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// Scripts, or folders of them. `-` reads standard input and writes standard output
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Write nothing; name the scripts that would change, and fail if there are any
    #[arg(long)]
    check: bool,
}

pub fn run(arguments: &Arguments) -> Done {
    let scripts = session::scripts(&arguments.paths)?;
    let outcomes: Vec<Done> = scripts.iter().map(|path| tidy(path, arguments.check)).collect();
    outcomes.into_iter().collect()
}

fn tidy(path: &Path, check: bool) -> Done {
    let is_piped = path == Path::new("-");
    let (name, text) =
        if is_piped { (Path::new("standard input"), Text::from_stdin()) } else { (path, Text::open(path)) };
    let text = text.map_err(|error| unreadable(name, error))?;
    let Some(formatted) = format(&text.content) else { return Err(broken(Source::new(name, text.content))) };
    if formatted == text.content && (check || !is_piped) {
        return Ok(());
    }
    if check {
        let same = text.content.split_inclusive('\n').zip(formatted.split_inclusive('\n')).take_while(|(a, b)| a == b);
        say(format!("{}:{}: not formatted", name.display(), same.count() + 1));
        return Err(Failure::Mistake);
    }
    let bytes = text.encode(&formatted);
    if bytes.len() as u64 > Limits::SCRIPT_BYTES {
        let megabytes = Limits::SCRIPT_BYTES / 1_000_000;
        let message = format!("`{}` would grow past the limit of {megabytes} MB", name.display());
        return Err(Failure::new(Code::Limit, message, "split it, or leave it as it is"));
    }
    let output = Output::new(path);
    let written = if is_piped { output.write(|out| out.write_all(&bytes)) } else { scripts::rewrite(path, &bytes) };
    written.map_err(|error| {
        Box::new(Diagnostic { help: "check its permissions, and its folder's".into(), ..*output.unwritable(&error) })
            .into()
    })
}

fn unreadable(name: &Path, error: FileError) -> Failure {
    let help =
        error.meant.map_or(error.help, |meant| format!("did you mean `{}`?", name.with_file_name(meant).display()));
    Failure::new(Code::Unreadable, format!("`{}` cannot be read: {}", name.display(), error.reason), help)
}

/// Shows the mistakes of a script that is left as it is.
fn broken(source: Source) -> Failure {
    let script = Script::new(source);
    let mut sources = Sources::default();
    sources.add(script.source);
    stderr::show(&script.file.mistakes, &sources);
    Failure::Mistake
}
