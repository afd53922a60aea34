//! `rts devices`.

use crate::program::failure::Done;
use crate::program::{device, session};
use rts::language::diag::words::printable;

pub fn run() -> Done {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let mut lines = vec![format!("cpu    {cores} threads, {}", rts::tracer::math::simd::level_name())];
    let adapters = device::adapters();
    for (number, (name, details)) in (1..).zip(&adapters) {
        lines.push(format!("gpu:{number}  {}: {}", printable(name), printable(details)));
    }
    if adapters.is_empty() {
        lines.push("no GPU was found".into());
    }
    session::print(lines.join("\n") + "\n")
}
