//! The progress bar.

use indicatif::{ProgressBar, ProgressStyle};
use std::io::IsTerminal;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

/// Work that ends sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(500);

/// Runs `work`, showing on a terminal how far it has come. `share` tells that, from 0 to 1.
pub fn with_bar<T>(quiet: bool, share: impl Fn() -> f64 + Send, work: impl FnOnce() -> T) -> T {
    if quiet || !std::io::stderr().is_terminal() {
        return work();
    }
    let (working, ended) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {eta} left")
                .unwrap_or(ProgressStyle::default_bar());
            let bar = ProgressBar::new(1_000_000).with_style(style.progress_chars("━╸ "));
            let mut wait = PATIENCE;
            while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                bar.set_position((share() * 1e6) as u64);
                wait = Duration::from_millis(100);
            }
            bar.finish_and_clear();
        });
        let _working = working;
        work()
    })
}
