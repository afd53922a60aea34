//! Ctrl-C, and the system's requests to end.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(unix), allow(dead_code))]
enum Request {
    CtrlC,
    Terminate,
    HangUp,
}

impl Request {
    /// How long after the first request this one may end the program at once, with its work unsaved.
    ///
    /// One event often sends several signals. A terminal that closes hangs up, and so does its shell. `timeout` signals
    /// both its child and their group, and a logout sends SIGTERM and SIGHUP together.
    fn grace(self) -> Duration {
        match self {
            Self::CtrlC => Duration::from_millis(500),
            Self::Terminate => Duration::from_secs(30),
            Self::HangUp => Duration::MAX,
        }
    }
}

static FIRST: OnceLock<(Request, Instant)> = OnceLock::new();

/// A flag that is set when the program is asked to end, after which `also` is called.
pub fn interruption(also: impl Fn() + Send + 'static) -> Arc<AtomicBool> {
    let flag = Arc::new(AtomicBool::new(false));
    let set = flag.clone();
    listen(move |request| {
        let (_, since) = FIRST.get_or_init(|| (request, Instant::now()));
        if !set.swap(true, Relaxed) {
            also();
        } else if since.elapsed() > request.grace() {
            std::process::exit(130);
        }
    });
    flag
}

/// Whether the program was asked to end, and not by someone at its keyboard.
pub fn is_ended_by_system() -> bool {
    FIRST.get().is_some_and(|(request, _)| *request != Request::CtrlC)
}

#[cfg(unix)]
fn listen(hear: impl Fn(Request) + Send + 'static) {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXCPU};
    // `nohup` works by starting a program with SIGHUP ignored, which a handler would undo.
    let hang_up = (!is_ignored(SIGHUP)).then_some(SIGHUP);
    let wanted = [SIGINT, SIGTERM, SIGXCPU].into_iter().chain(hang_up);
    // Without a handler, a signal still ends the program.
    let Ok(mut signals) = signal_hook::iterator::Signals::new(wanted) else { return };
    std::thread::spawn(move || {
        for signal in signals.forever() {
            hear(match signal {
                SIGINT => Request::CtrlC,
                SIGHUP => Request::HangUp,
                _ => Request::Terminate,
            });
        }
    });
}

#[cfg(unix)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only fills in the present one.
    // Neither the standard library nor signal-hook can ask this.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
fn listen(hear: impl Fn(Request) + Send + 'static) {
    // Without a handler, Ctrl-C still ends the program.
    let _ = ctrlc::set_handler(move || hear(Request::CtrlC));
}

/// Makes a write past `ulimit -f` fail as on a full disk. By default it would kill the program.
pub fn survive_size_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

/// Ends the program without the libraries' exit handlers, in which a GPU's driver would wait for its compiler.
pub fn leave_at_once(status: u8) -> ! {
    #[cfg(unix)]
    signal_hook::low_level::exit(status.into());
    #[cfg(not(unix))]
    std::process::exit(status.into())
}
