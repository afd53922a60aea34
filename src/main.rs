/// A script makes millions of small values, and the system's allocator is slow at that.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    rts::eval::with_deep_stack(rts::cli::main)
}
