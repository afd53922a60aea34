//! What several commands do alike.

use super::failure::{Done, Failure};
use rts::disk::{Disk, Output, scripts_in};
use rts::language::diag::Code;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub fn start_threads(count: Option<u16>) -> Done {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count.unwrap_or(0).into()).stack_size(64 << 20);
    pool.build_global().map_err(|error| {
        Failure::new(Code::Usage, format!("the threads cannot be started: {error}"), "give fewer with `--threads`")
    })
}

/// The last lines of `--stats`.
pub fn show_devices() {
    super::device::stats().into_iter().for_each(rts::stderr::say);
    rts::stderr::say(format!("threads {}, {}", rayon::current_num_threads(), rts::tracer::math::simd::level_name()));
}

/// What a scene prints goes to standard error, unless `quiet`.
pub fn disk(cancel: Arc<AtomicBool>, quiet: bool) -> Disk {
    let mut disk = Disk::new(cancel);
    if !quiet {
        disk.on_print = Some(Box::new(|line| rts::stderr::say(line)));
    }
    disk
}

/// Writes to standard output. A reader that has gone away, as `head` does, wants no more.
pub fn print(text: impl AsRef<[u8]>) -> Done {
    match Output::Stdout.write(|out| out.write_all(text.as_ref())) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Output::Stdout.unwritable(&error).into()),
        _ => Ok(()),
    }
}

pub fn scripts(paths: &[PathBuf]) -> Done<Vec<PathBuf>> {
    let none = || Failure::new(Code::Unreadable, "there is no `.rts` file there", "name a script, or a folder of them");
    Some(scripts_in(paths)).filter(|scripts| !scripts.is_empty()).ok_or_else(none)
}
