//! The `rts` command. What only it needs is in this target, so that an edit there does not rebuild the library.

#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "input and output are its job")]

mod program;

/// A script makes millions of small values, and the system's allocator is slow at that.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    rts::language::eval::with_deep_stack(program::main)
}
